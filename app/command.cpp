#include "app/command.h"

#include "app/console.h"
#include "core/analysis/functions/frame_search.h"
#include "core/io/read_error.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/function_text.h"
#include "core/util/format.h"

#include <cmath>

namespace toposcope {

ExitStatus getThresholdStatus(const QString& option, bool isExceeded, const Diagnostics& diagnostics)
{
    if (isExceeded)
        return ExitStatus::ThresholdExceeded;
    if (!diagnostics.hasDataLoss())
        return ExitStatus::Success;
    printMessage("--" + option + " cannot pass, because part of the input is missing or unreadable");
    return ExitStatus::IoError;
}

QCommandLineOption createRunOption()
{
    return {"run", "A run's name, or its position from 0.", "RUN"};
}

QCommandLineOption createThresholdOption()
{
    return {"gap", "The least distance of an outlier from its peers. Default: 5.", "PERCENT"};
}

QCommandLineOption createScalingOption()
{
    return {"scaling", "strong or weak. Default: what the report declares or the data implies.", "KIND"};
}

QCommandLineOption createJsonOption()
{
    return {"json", "Print JSON."};
}

Options createMetricOptions()
{
    return {
        {"metric", "The metric to show, such as active_time or mpi_time.", "KEY"},
        {"function", "Show a function's time as the metric, or that of the loop at FILE:FROM-TO.", "NAME"}};
}

std::optional<double> Arguments::getFraction(const QString& option) const
{
    if (!hasOption(option))
        return {};
    bool isNumber = false;
    const double value = getValue(option).remove('%').replace(',', '.').toDouble(&isNumber);
    if (!isNumber || !std::isfinite(value) || value < 0)
        throw UsageError("--" + option + " takes a percentage, such as 5, not \"" + getValue(option) + '"');
    return value / 100;
}

std::optional<std::size_t> Arguments::getPositiveInteger(const QString& option) const
{
    if (!hasOption(option))
        return {};
    const std::size_t value = getValue(option).toUInt();
    if (value == 0)
        throw UsageError("--" + option + " takes a whole number from 1, not \"" + getValue(option) + '"');
    return value;
}

int Arguments::getChoiceIndex(const QString& option, const QStringList& choices) const
{
    const qsizetype choiceIndex = hasOption(option) ? choices.indexOf(getValue(option)) : 0;
    if (choiceIndex < 0)
        throw UsageError("--" + option + " takes one of: " + choices.join(", "));
    return static_cast<int>(choiceIndex);
}

QString Arguments::getOutputPath(const QStringList& suffixes) const
{
    QString path = getValue("output");
    if (std::ranges::none_of(
            suffixes, [&](const QString& suffix) { return path.endsWith(suffix, Qt::CaseInsensitive); }))
        throw UsageError("give -o with a file name that ends with " + suffixes.join(" or "));
    return path;
}

std::shared_ptr<const Report> Arguments::importReport(const QString& path) const
{
    return importReportWithProgress(path, parseImportOptions(*this));
}

std::optional<std::size_t> Arguments::getRunIndex(const Report& report, const QString& option) const
{
    if (!hasOption(option))
        return {};
    if (const std::optional<std::size_t> runIndex = report.findRun(getValue(option)))
        return runIndex;
    if (report.runs.front().diagnostics.hasLostRun()) {
        printDiagnostics(collectDiagnostics(report.getRunPointers()));
        throw ReadError("there is no readable run \"" + getValue(option) + '"').withFileName(report.path);
    }
    QStringList names;
    for (const Run& run : std::span(report.runs).first(std::min<std::size_t>(12, report.runs.size())))
        names << run.name;
    throw UsageError("there is no run \"" + getValue(option) + "\"; the report has " +
                     formatList(names, std::ssize(report.runs)));
}

std::vector<const Run*> Arguments::getRuns(const Report& report) const
{
    if (const std::optional<std::size_t> selected = getRunIndex(report))
        return {&report.runs[*selected]};
    return report.getRunPointers();
}

const Column* Arguments::getMetricColumn(const std::vector<const Column*>& columns) const
{
    if (!hasOption("metric"))
        return nullptr;
    QStringList keys;
    for (const Column* column : columns) {
        if (column->metric.key == getValue("metric"))
            return column;
        keys << column->metric.key;
    }
    keys.removeDuplicates();
    throw UsageError("there is no metric \"" + getValue("metric") + "\"; the run has " + formatList(keys));
}

std::optional<ScalingKind> Arguments::getScaling() const
{
    return hasOption("scaling")
               ? std::optional(static_cast<ScalingKind>(getChoiceIndex("scaling", {"strong", "weak"})))
               : std::nullopt;
}

QString Arguments::getMetricKey() const
{
    if (hasOption("function") && hasOption("metric"))
        throw UsageError("give --function or --metric, not both");
    return hasOption("function") ? createFrameKeyFromName(getValue("function")) : getValue("metric");
}

void Arguments::validateFunction(const std::vector<const FlatProfile*>& profiles) const
{
    if (!hasOption("function"))
        return;
    const QString key = getMetricKey();
    const FlatProfile* lastProfile = nullptr;
    for (const FlatProfile* profile : profiles) {
        if (profile && findFrameByKey(*profile, key) != noIndex)
            return;
        lastProfile = profile ? profile : lastProfile;
    }
    throw UsageError(lastProfile ? formatFrameLookupError(*lastProfile, getValue("function"))
                                 : "--function needs a profile of the functions, which this run lacks");
}

void Arguments::validateMetric(const ViewSnapshot& snapshot) const
{
    getMetricColumn(snapshot.getColumns());
    if (hasOption("function"))
        validateFunction({snapshot.getMetricProfile()});
}

ViewSnapshot Arguments::createSnapshot(const RunRef& source, const RunRef& baseline) const
{
    ViewSnapshot snapshot = ViewSnapshot::create(
        source,
        {.relativeThreshold = getRelativeThreshold(), .scaling = getScaling(), .metricKey = getMetricKey()},
        baseline);
    validateMetric(snapshot);
    return snapshot;
}

ViewSnapshot Arguments::loadSnapshot() const
{
    const std::shared_ptr<const Report> report = importReport(getReportPaths().front());
    const std::size_t runIndex = getRunIndex(*report).value_or(report->getDefaultRunIndex());
    // Study charts and the PDF show all runs, whichever one is selected.
    printDiagnostics(collectDiagnostics(report->getRunPointers()));
    return createSnapshot({report, runIndex});
}

Options createImportOptions()
{
    return {
        {"columns",
         "Say which column of a table holds what, as in process=rank,time=3:ms. The roles are " +
             ColumnMapping::getRoleNames().join(", ") + "; a column is a name, or a position from 1.",
         "ROLE=COLUMN[:UNIT],..."},
        {"waiting",
         "Count the functions of this name as waiting, not as work; * stands for any text. May be repeated.",
         "PATTERN"}};
}

ImportOptions parseImportOptions(const Arguments& arguments)
{
    ImportOptions options;
    options.waitingPatterns = arguments.getValues("waiting");
    try {
        options.columns = ColumnMapping::parse(arguments.getValues("columns").join(','));
    } catch (const std::invalid_argument& error) {
        throw UsageError(QString("--columns: ") + error.what());
    }
    return options;
}

} // namespace toposcope
