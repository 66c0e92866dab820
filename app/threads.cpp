#include "app/command.h"
#include "app/console.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/writers/csv_writer.h"

namespace toposcope {
namespace {

ExitStatus runThreadsCommand(const Arguments& arguments)
{
    const double relativeThreshold = arguments.getRelativeThreshold();
    const std::shared_ptr<const Report> report = arguments.importReport(arguments.getReportPaths().front());
    const std::vector<const Run*> runs = arguments.getRuns(*report);
    printDiagnostics(collectDiagnostics(runs));
    ThreadTableWriter writer(getStandardOutput(), runs);
    for (const Run* run : runs)
        writer.write(analyzeRun(shareRun(report, *run), relativeThreshold), run->getThreads().toVector());
    return ExitStatus::Success;
}

} // namespace

Command createThreadsCommand()
{
    return {"threads",
            "REPORT",
            "Prints CSV with one row per thread.",
            {createRunOption(), createThresholdOption()},
            1,
            1,
            runThreadsCommand};
}

} // namespace toposcope
