#include "app/command.h"
#include "app/console.h"
#include "core/io/read_error.h"
#include "core/model/display_names.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/function_text.h"
#include "core/report/writers/function_writer.h"
#include "core/report/writers/json_writer.h"

#include <algorithm>

namespace toposcope {
namespace {

ExitStatus runFunctionsCommand(const Arguments& arguments)
{
    const bool asJson = arguments.hasOption("json");
    const bool asCsv = arguments.hasOption("csv");
    if (asJson && asCsv)
        throw UsageError("give --json or --csv, not both");
    constexpr std::size_t defaultTextRowCount = 15;
    const std::size_t maxFunctionCount =
        arguments.getPositiveInteger("top").value_or(asJson || asCsv ? unlimitedCount : defaultTextRowCount);
    const std::shared_ptr<const Report> report = arguments.importReport(arguments.getReportPaths().front());
    const std::vector<const Run*> runs = arguments.getRuns(*report);
    const bool hasProfile = std::ranges::any_of(runs, [](const Run* run) { return run->profile != nullptr; });
    if (asJson || asCsv || !hasProfile)
        printDiagnostics(collectDiagnostics(runs));
    if (!asJson && !hasProfile)
        throw ReadError(getNoProfileMessage()).withFileName(report->path);

    CsvWriter csv(getStandardOutput());

    QJsonArray runsJson;
    for (const Run* run : runs) {

        const Analysis analysis = analyzeRun(shareRun(report, *run));
        if (asJson)
            runsJson << createFunctionsJson(analysis, maxFunctionCount);
        else if (asCsv)
            writeFunctionsCsv(csv, analysis, maxFunctionCount);
        else
            printOutput((run == runs.front() ? "" : "\n") + formatRunTitle(*report, *run) + " (" +
                        formatRunShape(*run) + ")\n" + formatFunctionsText(analysis, maxFunctionCount));
        if (asCsv && run->profile)
            std::ranges::for_each(createProfileNotes(*run->profile), printMessage);
    }
    if (asJson)
        printOutput(serializeJson({{"runs", runsJson}}));
    return ExitStatus::Success;
}

} // namespace

Command createFunctionsCommand()
{
    const Options options = {
        {"top", "List only the first N. Default: 15, or all for --json and --csv.", "N"},
        {"csv", "Print CSV."},
        createJsonOption(),
        createRunOption(),
    };
    return {"functions",
            "REPORT [--top N] [--json | --csv]",
            "Ranks functions and loops by what their imbalance across the threads costs.",
            options,
            1,
            1,
            runFunctionsCommand};
}

} // namespace toposcope
