#include "core/report/writers/summary_writer.h"

#include "core/analysis/layout/histogram_bins.h"
#include "core/model/display_names.h"
#include "core/report/messages/breakdown_text.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/finding_text.h"
#include "core/report/messages/verdict.h"
#include "core/report/tables/run_tables.h"
#include "core/report/writers/json_writer.h"
#include "core/report/writers/terminal_text.h"
#include "core/util/format.h"

#include <QRegularExpression>

#include <array>
#include <cmath>

namespace toposcope {
namespace {

QJsonValue createFindingFrameJson(const Run& run, Index frameId)
{
    if (frameId == noIndex)
        return {};
    const Frame& frame = run.profile->frames[frameId];
    const Frame& function = frame.isLoop() ? run.profile->frames[frame.enclosingFunction] : frame;
    return QJsonObject{{"function", function.name},
                       {"module", function.module},
                       {"source", frame.source.file.isEmpty() ? QJsonValue() : frame.source.toString()}};
}

QJsonObject createFindingJson(const Analysis& analysis, const Finding& finding)
{
    // These findings cover nearly every thread of a run, which can be a million, so the list is truncated.
    constexpr std::size_t maxListedThreadCount = 1000;
    const bool concernsWholeRun =
        finding.groupingKind == GroupingKind::WholeRun || finding.kind == FindingKind::Migration;
    const std::span<const Index> threads = finding.threads;
    const FindingText messages = formatFinding(analysis, finding);
    return {{"kind", getJsonKey(finding.kind)},
            {"title", messages.title},
            {"text", (messages.evidence + ' ' + messages.cause).trimmed()},
            {"advice", messages.advice},
            {"cost_s", finding.costSeconds},
            {"code", createFindingFrameJson(*analysis.run, finding.frameId)},
            {"thread_count", qint64{std::ssize(threads)}},
            {"threads", createThreadsJson(*analysis.run,
                                          concernsWholeRun
                                              ? threads.first(std::min(maxListedThreadCount, threads.size()))
                                              : threads)}};
}

/// Data loss has no list of its own in schema 1, so it is in both `notes` and `warnings`.
QJsonArray createMessagesJson(const Run& run, Diagnostic::Severity severity)
{
    return QJsonArray::fromStringList(run.diagnostics.getMessages(Diagnostic::Severity::DataLoss) +
                                      run.diagnostics.getMessages(severity));
}

QJsonObject createMetricJson(const Column& column)
{
    QJsonObject object = createRecordJson(defineStatisticsColumns(), computeStatistics(column.values));
    object.insert("label", column.metric.label);
    object.insert("unit", column.metric.unit);
    return object;
}

QJsonObject createBalanceJson(const Balance& balance)
{
    QJsonObject object = createRecordJson(defineBalanceColumns(), balance);
    object.remove("load_balance"); // a field of the run itself
    return object;
}

QJsonValue createBreakdownJson(const std::optional<TimeBreakdown>& breakdown)
{
    if (!breakdown)
        return {};
    return QJsonObject{{"length_s", breakdown->durationSeconds},
                       {"useful_s", breakdown->usefulSeconds},
                       {"imbalance_s", breakdown->imbalanceSeconds},
                       {"runtime_s", breakdown->communicationSeconds},
                       {"outside_s", breakdown->startupAndOffCpuSeconds}};
}

QJsonValue createHardwareJson(const HardwareTopology& hardware)
{
    if (hardware.cpuModel.isEmpty() && hardware.coreCount == 0 && hardware.hardwareThreadCount == 0)
        return {};
    const auto toOptionalCount = [](int count) { return count > 0 ? QJsonValue(count) : QJsonValue(); };
    return QJsonObject{{"cpu_model", hardware.cpuModel.isEmpty() ? QJsonValue() : hardware.cpuModel},
                       {"sockets", toOptionalCount(hardware.socketCount)},
                       {"cores", toOptionalCount(hardware.coreCount)},
                       {"hardware_threads", toOptionalCount(hardware.hardwareThreadCount)}};
}

QJsonObject createEfficiencyJson(const Analysis& analysis)
{
    QJsonObject object = createRecordJson(defineEfficiencyColumns(), analysis.efficiency);
    const bool hasUsefulTime = analysis.breakdown && analysis.hasUsefulTime();
    object.insert("parallel_efficiency",
                  hasUsefulTime ? analysis.breakdown->getParallelEfficiency() : noValue);
    object.insert("average_parallelism", analysis.concurrency.averageParallelism);
    return object;
}

/// Returns a command line for pasting into a shell. A name from the report is included only if it needs no
/// quoting.
QString formatExplainCommand(const Report& report, const Run& run, Index thread)
{
    const auto formatOption = [](const char* name, const QString& value, const QString& placeholder) {
        static const QRegularExpression shellSafePattern(R"(^\w[\w./-]*$)");
        return QString(" --%1 %2").arg(name, value.contains(shellSafePattern) ? value : placeholder);
    };
    QString command = "toposcope explain REPORT --thread " + run.formatId(run.tids[thread]);
    const Index process = run.processByThread[thread];
    const bool isPidOrdinal = hasOrdinalPid(run, process);
    if (run.getProcessCount() > 1 && (isPidOrdinal || std::ranges::count(run.tids, run.tids[thread]) > 1))
        command += formatOption("process", run.formatId(run.pids[process]), "PID");
    if (run.getNodeCount() > 1 && (!isPidOrdinal || std::ranges::count(run.pids, run.pids[process]) > 1))
        command += formatOption("node", run.nodeNames[run.getThreadNode(thread)], "NAME");
    if (report.runs.size() > 1)
        command += formatOption("run", run.name, QString::number(&run - report.runs.data()));
    return command;
}

/// Returns a one-line bar with one shade per component, and a legend below it.
QString formatBreakdownBar(const Analysis& analysis)
{
    constexpr double barWidth = 72;
    static const QString shades = "█▓▒░";
    constexpr std::array styles = {TerminalStyle::Info, TerminalStyle::Error, TerminalStyle::Warning,
                                   TerminalStyle::Dim};
    QString bar;
    QStringList legendEntries;
    double sum = 0;
    for (const BreakdownEntry& entry : createBreakdownEntries(analysis)) {
        const auto component = static_cast<qsizetype>(entry.component);
        const qint64 startColumn = std::llround(barWidth * sum / analysis.durationSeconds);
        sum += entry.seconds;
        bar += applyTextStyle(
            QString(std::llround(barWidth * sum / analysis.durationSeconds) - startColumn, shades[component]),
            styles.at(component));
        if (entry.seconds >= 0.0005 * analysis.durationSeconds)
            legendEntries << applyTextStyle(shades[component], styles.at(component)) + ' ' + entry.label +
                                 ' ' + formatSeconds(entry.seconds);
    }
    return bar.isEmpty() ? bar
                         : "  " + bar + ' ' + formatSeconds(analysis.durationSeconds) + "\n  " +
                               legendEntries.join("   ") + '\n';
}

QString formatFindings(const Report& report, const Analysis& analysis)
{
    if (analysis.findings.empty())
        return wrapText(formatNoFindingsMessage(analysis));
    QString text;
    int findingNumber = 0;
    for (const Finding& finding : analysis.findings) {
        const FindingText messages = formatFinding(analysis, finding);
        text += wrapText(applyTextStyle(messages.title, TerminalStyle::Bold) +
                             (messages.cost.isEmpty() ? "" : ": " + messages.cost + " to gain"),
                         QString::number(++findingNumber) + ". ");
        text += wrapText((messages.evidence + ' ' + messages.cause).trimmed(), "   ") +
                wrapText(applyTextStyle(messages.advice, TerminalStyle::Dim), "   ");
    }
    if (analysis.run->profile && std::ranges::any_of(analysis.findings, isSlowThreadKind, &Finding::kind))
        text += applyTextStyle("For the functions: " +
                                   formatExplainCommand(report, *analysis.run, analysis.getWorstThread()),
                               TerminalStyle::Dim) +
                '\n';
    return text;
}

QString formatHistogram(const Analysis& analysis, const Column& column)
{
    constexpr int barWidth = 40;
    const std::span<const Index> computeThreads = analysis.getComputeThreads();
    const std::vector<double> values = gatherValues(column.values, computeThreads);
    const Bins bins = chooseBins(SampleExtent::fromSamples({values}), 8);
    std::vector<qint64> counts(static_cast<std::size_t>(bins.count));
    std::vector<QString> markers(counts.size());
    for (const Index thread : computeThreads) {
        if (std::isnan(column[thread]))
            continue;
        const auto bin = static_cast<std::size_t>(bins.getBinIndex(column[thread]));
        ++counts[bin];
        const OutlierClass outlierClass =
            &column == analysis.primaryMetric ? analysis.outliers.classes[thread] : OutlierClass::Normal;
        if (outlierClass != OutlierClass::Normal && markers[bin].isEmpty())
            markers[bin] = isHighOutlier(outlierClass) ? " ▲" : " ▼";
    }
    const qint64 maxBinCount = std::max<qint64>(1, std::ranges::max(counts));
    const qsizetype edgeWidth =
        std::max(formatFixed(bins.getEdge(0), bins.getDecimalCount()).size(),
                 formatFixed(bins.getEdge(bins.count), bins.getDecimalCount()).size());
    const auto formatEdge = [&](int bin) {
        return formatFixed(bins.getEdge(bin), bins.getDecimalCount()).rightJustified(edgeWidth);
    };
    QString text =
        (computeThreads.size() < analysis.run->getThreadCount() ? "\nWorking threads by " : "\nThreads by ") +
        column.metric.formatInlineLabel() + column.metric.formatTitle().mid(column.metric.label.size()) +
        '\n';
    for (int bin = 0; bin < bins.count; ++bin) {
        const qint64 count = counts[static_cast<std::size_t>(bin)];
        const QString bar((count * barWidth + maxBinCount - 1) / maxBinCount, u'█');
        text += "  " + formatEdge(bin) + " to " + formatEdge(bin + 1) + " │" +
                (count > 0 ? bar + ' ' + formatInteger(count) + markers[static_cast<std::size_t>(bin)]
                           : QString()) +
                '\n';
    }
    return text;
}

QString formatStatisticsLine(const Analysis& analysis, const Column& column)
{
    const Statistics statistics =
        computeFilteredStatistics(column, analysis.run->getThreads(),
                                  [&](Index thread) { return analysis.roles.isComputeThread(thread); });
    const auto formatValue = [&](double value) { return column.metric.formatValue(value); };
    return QString("  min %1, median %2, mean %3, max %4\n")
        .arg(formatValue(statistics.min), formatValue(statistics.median), formatValue(statistics.mean),
             formatValue(statistics.max));
}

} // namespace

QJsonObject createRunJson(const Analysis& analysis)
{
    const Run& run = *analysis.run;
    QJsonObject settings;
    for (const Setting& setting : run.settings)
        settings.insert(setting.key, setting.value);
    QJsonObject metrics;
    for (const Column& column : run.columns)
        metrics.insert(column.metric.key, createMetricJson(column));
    return {{"name", run.name},
            {"format", run.formatKey},
            {"settings", settings},
            {"wall_time_s", run.wallTime},
            {"machine", createHardwareJson(run.hardware)},
            {"healthy", analysis.isHealthy ? QJsonValue(*analysis.isHealthy) : QJsonValue()},
            {"budget", createBreakdownJson(analysis.breakdown)},
            {"nodes", qint64{run.getNodeCount()}},
            {"processes", qint64{run.getProcessCount()}},
            {"threads", qint64{run.getObservedThreadCount()}},
            {"per_process_only", run.isPerProcess()},
            {"verdict", createVerdict(analysis).headline},
            {"basis", analysis.primaryMetric->metric.key},
            {"load_balance", analysis.balance.loadBalance},
            {"balance", createBalanceJson(analysis.balance)},
            {"metrics", metrics},
            {"efficiency", createEfficiencyJson(analysis)},
            {"findings",
             createJsonArray(analysis.findings,
                             [&](const Finding& finding) { return createFindingJson(analysis, finding); })},
            {"reading", run.interpretation.isEmpty() ? QJsonValue() : run.interpretation},
            {"warnings", createMessagesJson(run, Diagnostic::Severity::Warning)},
            {"notes", createMessagesJson(run, Diagnostic::Severity::Note)},
            {"diagnostics", createDiagnosticsJson(collectDiagnostics(run))}};
}

QString formatSummaryText(const Report& report, const Analysis& analysis, const Column& column)
{
    const Run& run = *analysis.run;
    const Verdict verdict = createVerdict(analysis);
    QStringList metricTexts;
    for (const Verdict::KeyMetric& keyMetric : verdict.keyMetrics)
        metricTexts << keyMetric.value + ' ' + keyMetric.caption;
    const TerminalStyle style = !analysis.isHealthy   ? TerminalStyle::Bold
                                : *analysis.isHealthy ? TerminalStyle::Success
                                                      : TerminalStyle::Error;
    return wrapText(applyTextStyle(formatRunTitle(report, run), TerminalStyle::Bold) + ": " +
                    verdict.context.join(", ")) +
           wrapText(applyTextStyle(run.interpretation, TerminalStyle::Dim)) + '\n' +
           wrapText(applyTextStyle(verdict.headline + '.', style)) + formatBreakdownBar(analysis) +
           wrapText(metricTexts.join(", "), "  ") + formatDiagnostics(collectDiagnostics(run)) +
           formatNotes({verdict.caveat}) + '\n' + formatFindings(report, analysis) +
           (analysis.roles.computeThreadCount > 1
                ? formatHistogram(analysis, column) + formatStatisticsLine(analysis, column)
                : QString());
}

} // namespace toposcope
