#include "app/application.h"
#include "app/chart_request.h"
#include "app/console.h"
#include "core/analysis/comparison/function_changes.h"
#include "core/io/read_error.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/writers/comparison_writer.h"
#include "core/report/writers/json_writer.h"
#include "core/util/format.h"

#include <QFileInfo>
#include <future>

namespace toposcope {
namespace {

/// Returns the run that `option` selects, or else the run at `defaultIndex`. If a run of `report` is
/// unreadable, defaults and indices could select another run than the intended one, so `option` must give a
/// name.
RunRef selectRun(const Arguments& arguments, const std::shared_ptr<const Report>& report,
                 const QString& option, std::size_t defaultIndex)
{
    const std::optional<std::size_t> index = arguments.getRunIndex(*report, option);
    const Run& run = report->runs[index.value_or(defaultIndex)];
    const bool isNamed =
        index && (run.name == arguments.getValue(option) || run.alias == arguments.getValue(option));
    if (run.diagnostics.hasLostRun() && !isNamed) {
        printDiagnostics(collectDiagnostics(report->getRunPointers()));
        throw ReadError("a run is unreadable; select a readable one by name with --" + option)
            .withFileName(report->path);
    }
    return {report, index.value_or(defaultIndex)};
}

std::pair<RunRef, RunRef> selectRunsOfTwoReports(const Arguments& arguments)
{
    const QStringList paths = arguments.getReportPaths();
    if (paths.count("-") == 2)
        throw UsageError("only one report can come from standard input");
    auto pendingReport = std::async(std::launch::async, [&] { return arguments.importReport(paths[1]); });
    const std::shared_ptr<const Report> before = arguments.importReport(paths[0]);
    const std::shared_ptr<const Report> after = pendingReport.get();
    return {selectRun(arguments, before, "before-run", before->getDefaultRunIndex()),
            selectRun(arguments, after, "after-run", after->getDefaultRunIndex())};
}

std::pair<RunRef, RunRef> selectRunsOfOneReport(const Arguments& arguments)
{
    const std::shared_ptr<const Report> report = arguments.importReport(arguments.getReportPaths().front());
    const auto [beforeIndex, afterIndex] = report->selectRunsToCompare();
    const RunRef before = selectRun(arguments, report, "before-run", beforeIndex);
    const RunRef after = selectRun(arguments, report, "after-run", afterIndex);
    if (report->runs.size() < 2)
        throw UsageError("the report has only one run; give a second report to compare it with");
    if (before.index == after.index)
        throw UsageError(
            "\"" + after.getRun().name +
            "\" would be compared with itself; select two runs with --before-run and --after-run");
    return {before, after};
}

bool isSameRun(const RunRef& before, const RunRef& after)
{
    return before.index == after.index && !before.report->path.isEmpty() &&
           QFileInfo(before.report->path) == QFileInfo(after.report->path);
}

ExitStatus runCompareCommand(const Arguments& arguments)
{
    const std::optional<double> threshold = arguments.getFraction("fail-over");
    const auto chart = arguments.hasOption("output") ? std::optional<ChartRequest>(arguments) : std::nullopt;
    const auto application = chart ? createHeadlessApplication() : nullptr;
    const auto [before, after] = arguments.getReportPaths().size() == 2 ? selectRunsOfTwoReports(arguments)
                                                                        : selectRunsOfOneReport(arguments);
    if (isSameRun(before, after))
        printMessage("warning: both reports are the same, so a run is compared with itself");
    const Diagnostics diagnostics = collectDiagnostics(before.getRun(), after.getRun());
    if (arguments.hasOption("json"))
        printDiagnostics(diagnostics);
    const ViewSnapshot snapshot = arguments.createSnapshot(after, before);
    const Comparison& comparison = *snapshot.comparison;
    if (chart)
        chart->write(snapshot);
    const std::vector<FunctionChange> functions = findSignificantChanges(comparison);
    printOutput(arguments.hasOption("json")
                    ? serializeJson(createComparisonJson(comparison, functions))
                    : formatComparisonText(comparison, functions, snapshot.getBaselineTitle(),
                                           snapshot.getCurrentTitle())
                          .toUtf8());
    if (!threshold)
        return ExitStatus::Success;
    const RunChange& change = comparison.change;
    const bool isExceeded =
        change.after.durationSeconds > change.before.durationSeconds * (1 + *threshold + 1e-12);
    if (isExceeded)
        printMessage("the run grew from " + formatSeconds(change.before.durationSeconds) + " to " +
                     formatSeconds(change.after.durationSeconds) + ", by more than " +
                     formatPercent(*threshold, 2));
    return getThresholdStatus("fail-over", isExceeded, diagnostics);
}

} // namespace

Command createCompareCommand()
{
    const Options options = {
        {"before-run", "The earlier run.", "RUN"},
        {"after-run", "The later run.", "RUN"},
        {"fail-over", "Exit with 1 if the run grew by more than this.", "PERCENT"},
        createJsonOption(),
        createThresholdOption(),
    };
    return {"compare",
            "BEFORE [AFTER] [--json] [-o FILE] [--fail-over PERCENT]",
            "Says what got better or worse. With one report, takes its first and last runs.",
            options + ChartRequest::getOptions() + createMetricOptions(),
            1,
            2,
            runCompareCommand};
}

} // namespace toposcope
