#include "core/report/writers/study_writer.h"

#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/study_text.h"
#include "core/report/tables/study_tables.h"
#include "core/report/writers/json_writer.h"
#include "core/report/writers/terminal_text.h"

#include <algorithm>

namespace toposcope {
namespace {

template <typename Enum>
QJsonValue getEnumKey(const QJsonArray& keys, Enum value)
{
    return keys[static_cast<int>(value)];
}

qint64 toJsonInteger(std::size_t value)
{
    return static_cast<qint64>(value);
}

QJsonArray createEntriesJson(const ScalingStudy& study)
{
    const QStringList keys = {"name",          "label",
                              "configuration", "processes",
                              "threads",       "working_threads",
                              "length_s",      "speedup",
                              "efficiency",    "parallel_efficiency",
                              "load_balance",  "communication_efficiency",
                              "work_growth"};
    return createTableJson(createTable(selectColumns(defineScalingColumns(study), keys), study.entries));
}

QJsonValue createLossJson(const ScalingStudy& study)
{
    const ScalingStudy::ScalingLoss loss = study.computeLoss(study.entries[study.largestIndex]);
    if (!study.isScaling() || !loss.component || loss.seconds <= 0)
        return {};
    return QJsonObject{{"run", toJsonInteger(study.largestIndex)},
                       {"lost_s", loss.seconds},
                       {"part", getJsonKey(*loss.component)},
                       {"part_s", loss.componentSeconds}};
}

QJsonArray createFunctionScalingJson(const ScalingStudy& study)
{
    const QStringList keys = {"name", "module", "waiting", "reference_s", "largest_s", "lost_s"};
    return createTableJson(createTable(selectColumns(defineFunctionScalingColumns(study), keys),
                                       study.findNonScalingFunctions()));
}

QJsonValue createSpreadJson(const ScalingStudy& study)
{
    if (study.kind != StudyKind::Repeats)
        return {};
    const RepeatSpread& spread = study.entries.front().repeats;
    return QJsonObject{
        {"min_s", spread.minSeconds}, {"median_s", spread.medianSeconds}, {"max_s", spread.maxSeconds}};
}

QJsonValue createStragglerJson(const ScalingStudy& study)
{
    if (!study.stragglers)
        return {};
    const auto getLocationKey = [](StragglerRecurrence::LocationKind locationKind) {
        return getEnumKey({"rank", "thread", "node", "cpu"}, locationKind);
    };
    return QJsonObject{
        {"runs", createJsonArray(study.stragglers->slowestThreads,
                                 [](const auto& slowest) { return toJsonInteger(slowest.first); })},
        {"stays_with",
         createJsonArray(study.stragglers->recurringLocations,
                         [&](const auto& location) { return getLocationKey(location.locationKind); })},
        {"changes", createJsonArray(study.stragglers->varyingKinds, getLocationKey)}};
}

/// Adds a name column if a label does not contain its run's name, which `--run` requires.
Table addNameColumn(Table table)
{
    if (std::ranges::all_of(table.rows, [](const Table::Row& row) {
            return row.cells.front().toText().contains(row.description);
        }))
        return table;
    table.columns.push_back({"name", "Name"});
    for (Table::Row& row : table.rows)
        row.cells.emplace_back(row.description);
    return table;
}

} // namespace

QString getJsonKey(DurationSource source)
{
    return getEnumKey({"wall_time", "elapsed_time", "steps", "active_time"}, source).toString();
}

QString getJsonKey(TimeComponent component)
{
    return getEnumKey({"useful", "imbalance", "runtime", "outside"}, component).toString();
}

QJsonObject createScalingJson(const ScalingStudy& study)
{
    const StudyText messages = formatStudy(study);

    return {{"kind", getEnumKey({"strong", "weak", "repeats", "variants"}, study.kind)},
            {"kind_is_assumed", study.isKindUndeclared()},
            {"may_be_weak", study.isPossiblyWeakScaling()},
            {"verdict", messages.headline},
            {"details", QJsonArray::fromStringList(messages.details)},
            {"notes", QJsonArray::fromStringList(messages.notes)},
            {"diagnostics", createDiagnosticsJson(collectDiagnostics(study.report->getRunPointers()))},
            {"length_metric", getJsonKey(study.durationSource)},
            {"reference", study.entries[study.referenceIndex].run->name},
            {"best", toJsonInteger(study.fastestIndex)},
            {"best_of_each_size", createJsonArray(study.fastestRunPerSize, toJsonInteger)},
            {"largest_efficient",
             study.isScaling() ? QJsonValue(toJsonInteger(study.findLargestEfficientRun())) : QJsonValue()},
            {"loss", createLossJson(study)},
            {"functions", createFunctionScalingJson(study)},
            {"spread", createSpreadJson(study)},
            {"straggler", createStragglerJson(study)},
            {"runs", createEntriesJson(study)}};
}

QString formatScalingText(const ScalingStudy& study)
{
    const StudyText messages = formatStudy(study);
    QString text =
        wrapText(applyTextStyle(study.report->title + ": " + messages.heading, TerminalStyle::Dim)) + '\n' +
        wrapText(applyTextStyle(messages.headline + '.',
                                messages.isNormal ? TerminalStyle::Success : TerminalStyle::Warning));
    for (const QString& detail : messages.details)
        text += wrapText(detail, "  - ");
    return text + formatDiagnostics(collectDiagnostics(study.report->getRunPointers())) +
           formatNotes(messages.notes) + formatTable(addNameColumn(createScalingTable(study))) +
           formatTable(createFunctionScalingTable(study));
}

} // namespace toposcope
