#include "core/report/writers/comparison_writer.h"

#include "core/model/display_names.h"
#include "core/report/messages/comparison_text.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/tables/comparison_tables.h"
#include "core/report/tables/function_tables.h"
#include "core/report/writers/json_writer.h"
#include "core/report/writers/study_writer.h"
#include "core/report/writers/summary_writer.h"
#include "core/report/writers/terminal_text.h"
#include "core/util/format.h"
#include <ranges>

namespace toposcope {
namespace {

QJsonObject createDeltaJson(double before, double after)
{
    return {{"before", before}, {"after", after}, {"change", after - before}};
}

QJsonArray createFunctionChangesJson(std::span<const FunctionChange> changes)
{
    const auto timeColumns = selectColumns(defineFrameColumns(), {"before", "after", "change"});
    auto columns = selectColumns(defineFrameColumns(), {"name", "module"});
    columns.push_back({{"time_s"}, [&](const FrameRecord& record) {
                           return QJsonValue(createRecordJson(timeColumns, record));
                       }});
    return createTableJson(createTable(columns, changes | std::views::transform(createChangeRecord)));
}

QJsonArray createFindingKindsJson(const std::vector<const Finding*>& findings)
{
    QStringList kinds;
    for (const Finding* finding : findings)
        kinds << getJsonKey(finding->kind);
    kinds.removeDuplicates();
    return QJsonArray::fromStringList(kinds);
}

QJsonValue createBreakdownChangeJson(const RunChange& change)
{
    if (!change.before.breakdown || !change.after.breakdown)
        return {};
    QJsonObject components;
    for (const TimeComponent component : timeComponents)
        components.insert(getJsonKey(component) + "_s",
                          createDeltaJson(getComponentSeconds(*change.before.breakdown, component),
                                          getComponentSeconds(*change.after.breakdown, component)));
    return components;
}

QJsonObject createChangesJson(const Comparison& comparison, std::span<const FunctionChange> functions)
{
    const Analysis& before = comparison.before;
    const Analysis& after = comparison.after;
    const RunChange& change = comparison.change;
    const std::vector<TimeComponent> changedComponents = change.getChangedComponents();
    const QJsonArray significanceKeys = {QJsonValue(), "noise", "repeats"};
    return {{"length_s", createDeltaJson(change.before.durationSeconds, change.after.durationSeconds)},
            {"length_percent", 100 * change.getRelativeChange()},
            {"within", significanceKeys[static_cast<int>(change.getSignificance())]},
            {"noise_s", change.getNoiseSeconds()},
            {"repeat_spread_s", change.getRepeatRange()},
            {"budget", createBreakdownChangeJson(change)},
            {"moved", changedComponents.empty() ? QJsonValue() : getJsonKey(changedComponents.front())},
            {"longest_s", createDeltaJson(before.balance.max, after.balance.max)},
            {"load_balance", createDeltaJson(before.balance.loadBalance, after.balance.loadBalance)},
            {"waiting_percent", createDeltaJson(100 * before.efficiency.waitingFraction,
                                                100 * after.efficiency.waitingFraction)},
            {"outliers", createDeltaJson(before.getOutlierCount(), after.getOutlierCount())},
            {"functions", createFunctionChangesJson(functions)},
            {"findings", QJsonObject{{"went", createFindingKindsJson(comparison.getResolvedFindings())},
                                     {"stayed", createFindingKindsJson(comparison.getUnchangedFindings())},
                                     {"came", createFindingKindsJson(comparison.getNewFindings())}}}};
}

QString formatFindingsByStatus(const Comparison& comparison)
{
    QString text;
    for (const FindingStatusGroup& group : groupFindingsByStatus(comparison)) {
        text += '\n' + applyTextStyle(group.heading, TerminalStyle::Bold) + '\n';
        for (const QString& finding : group.findings)
            text += wrapText(finding, "  - ");
    }
    return text;
}

} // namespace

QJsonObject createComparisonJson(const Comparison& comparison, std::span<const FunctionChange> functions)
{
    const ComparisonText messages = formatComparison(comparison);
    const QJsonArray criterionKeys = {QJsonValue(), "rank", "cpu", "id", "position"};
    return {{"verdict", messages.headline},
            {"details", QJsonArray::fromStringList(messages.details)},
            {"notes", QJsonArray::fromStringList(messages.notes)},
            {"diagnostics",
             createDiagnosticsJson(collectDiagnostics(*comparison.before.run, *comparison.after.run))},
            {"before", createRunJson(comparison.before)},
            {"after", createRunJson(comparison.after)},
            {"basis", comparison.after.primaryMetric->metric.key},
            {"length_metric", getJsonKey(comparison.after.durationSource)},
            {"matched_by", criterionKeys[static_cast<int>(comparison.pairing.criterion)]},
            {"matched_threads", qint64{comparison.pairing.pairCount}},
            {"changes", createChangesJson(comparison, functions)}};
}

QString formatComparisonText(const Comparison& comparison, std::span<const FunctionChange> functions,
                             const QString& beforeTitle, const QString& afterTitle)
{
    const ComparisonText messages = formatComparison(comparison);
    QString text = wrapText(applyTextStyle(
        messages.headline + '.', messages.isNormal ? TerminalStyle::Success : TerminalStyle::Warning));
    for (const QString& detail : messages.details)
        text += wrapText(detail, "  - ");
    return text + '\n' +
           wrapText(beforeTitle + " (" + formatRunShape(*comparison.before.run) + ')', "Before: ") +
           wrapText(afterTitle + " (" + formatRunShape(*comparison.after.run) + ')', "After:  ") +
           formatDiagnostics(collectDiagnostics(*comparison.before.run, *comparison.after.run)) +
           formatNotes(messages.notes) + formatTable(createChangesTable(comparison)) +
           formatTable(createFunctionChangesTable(functions)) + formatFindingsByStatus(comparison);
}

} // namespace toposcope
