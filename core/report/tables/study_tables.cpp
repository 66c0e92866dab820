#include "core/report/tables/study_tables.h"
#include "core/report/messages/function_text.h"
#include "core/report/messages/study_text.h"
#include "core/util/format.h"

#include <ranges>

namespace toposcope {

namespace {

using Entry = ScalingStudy::Entry;

TableCell createEfficiencyCell(double fraction)
{
    return TableCell(fraction).withText(fraction < 1 && fraction >= 0.99 ? formatLoadBalance(fraction)
                                                                         : formatFraction(fraction));
}

ColumnDefinitions<Entry> defineRunColumns(const ScalingStudy& study)
{
    using enum CellFormat::Type;
    const auto getIndex = [&study](const Entry& entry) { return &entry - study.entries.data(); };
    const QStringList labels = createRunLabels(study);
    const int decimals = selectDecimalCount(study.entries[study.fastestIndex].durationSeconds);
    return {
        // Sorts in report order.
        {{"index", "Run"},
         [=](const Entry& entry) { return TableCell(getIndex(entry)).withText(labels[getIndex(entry)]); }},
        {{"label"}, [=](const Entry& entry) { return labels[getIndex(entry)]; }},
        {{"name"}, [](const Entry& entry) { return entry.run->name; }},
        {{"configuration"}, &Entry::repeatGroup},
        {{"threads"}, [](const Entry& entry) { return entry.run->getObservedThreadCount(); }},
        {{"processes", "Ranks", {Count}, "The processes."},
         [](const Entry& entry) { return entry.configuration.processCount; }},
        {{"working_threads",
          capitalize(getComputeUnitNoun(study)) + 's',
          {Count},
          "The workers of all processes; helper threads do not count."},
         [](const Entry& entry) { return entry.configuration.computeThreadCount; }},
        {{"length_s",
          "Time (s)",
          {Number, decimals},
          "The run's " + getDurationSourceName(study.durationSource) + '.'},
         &Entry::durationSeconds},
    };
}

ColumnDefinitions<Entry> defineSpeedupColumns(const ScalingStudy& study)
{
    using enum CellFormat::Type;
    const QString referenceName = formatRunName(study, study.referenceIndex);
    return {
        {{"change", "Change", {Fraction, 1, true}, "The length against that of " + referenceName + '.'},
         [&study](const Entry& entry) {
             return RunChange{study.entries[study.referenceIndex], entry}.getRelativeChange();
         }},
        {{"speedup", "Speed-up", {Number}, "How many times as fast as on " + referenceName + '.'},
         [&study](const Entry& entry) { return study.getSpeedup(entry); }},
        {{"efficiency",
          "Efficiency",
          {Fraction},
          study.kind == StudyKind::Strong ? "The speed-up against the ideal one."
                                          : "The length on " + referenceName + " against this run's."},
         [&study](const Entry& entry) { return createEfficiencyCell(study.getEfficiency(entry)); }},
    };
}

ColumnDefinitions<Entry> definePopColumns(const ScalingStudy& study)
{
    using enum CellFormat::Type;
    using PopFactors = ScalingStudy::PopFactors;
    const auto createFactorGetter = [&study](double PopFactors::* member) {
        return [&study, member](const Entry& entry) {
            return createEfficiencyCell(study.computePopFactors(entry).*member);
        };
    };
    const QString metricName = study.hasUsefulTime ? "useful time" : "active time";
    return {
        {{"parallel_efficiency",
          "Parallel eff.",
          {Fraction},
          "Parallel efficiency: the mean useful time against the run's length. It is load balance times "
          "communication efficiency."},
         createFactorGetter(&PopFactors::parallelEfficiency)},
        {{"load_balance",
          "Balance",
          {Fraction},
          "Load balance: the workers' mean " + metricName + " against the longest."},
         createFactorGetter(&PopFactors::loadBalance)},
        {{"communication_efficiency",
          "Comm. eff.",
          {Fraction},
          "Communication efficiency: the longest useful time against the run's length. The rest is spent in "
          "runtimes and outside the threads."},
         createFactorGetter(&PopFactors::communicationEfficiency)},
        {{"work_growth",
          "Work",
          {Factor},
          (study.kind == StudyKind::Weak ? "The mean " : "The total ") + metricName + " against that of " +
              formatRunName(study, study.referenceIndex) + '.'},
         [&study](const Entry& entry) { return study.computePopFactors(entry).workRatio; }},
    };
}

/// Returns the keys of the columns that are meaningful for the kind of `study` and add to its run labels.
QStringList selectDisplayedKeys(const ScalingStudy& study)
{
    const bool labelsShowConfiguration = std::ranges::equal(
        createRunLabels(study), study.entries, [&](const QString& label, const Entry& entry) {
            return label.startsWith(formatConfiguration(study, entry.configuration));
        });
    const bool showsRanksAndThreads =
        study.isHybrid || (study.isScaling() && !study.isSizedByRanks() &&
                           study.entries[study.largestIndex].configuration.processCount > 1);
    const std::initializer_list<std::pair<const char*, bool>> candidates = {
        {"index", true},
        {"processes", showsRanksAndThreads && !labelsShowConfiguration},
        {"working_threads", study.isScaling() && (showsRanksAndThreads || !labelsShowConfiguration)},
        {"length_s", true},
        {"change", !study.isScaling()},
        {"speedup", study.kind == StudyKind::Strong},
        {"efficiency", study.isScaling()},
        {"parallel_efficiency", study.hasUsefulTime},
        {"load_balance", true},
        {"communication_efficiency", study.hasUsefulTime},
        {"work_growth", true},
    };
    QStringList keys;
    for (const auto& [key, isDisplayed] : candidates) {
        if (isDisplayed)
            keys << key;
    }
    return keys;
}

} // namespace

ColumnDefinitions<Entry> defineScalingColumns(const ScalingStudy& study)
{
    ColumnDefinitions<Entry> columns = defineRunColumns(study);
    columns.append_range(defineSpeedupColumns(study));
    columns.append_range(definePopColumns(study));
    return columns;
}

Table createScalingTable(const ScalingStudy& study)
{
    Table table =
        createTable(selectColumns(defineScalingColumns(study), selectDisplayedKeys(study)), study.entries);
    for (const auto& [row, entry] : std::views::zip(table.rows, study.entries))
        row.description = entry.run->name;
    return table;
}

ColumnDefinitions<FunctionScaling> defineFunctionScalingColumns(const ScalingStudy& study)
{
    using enum CellFormat::Type;
    const double idealTimeRatio = study.getIdealTimeRatio(study.entries[study.largestIndex]);
    const auto createTimeCell = [](const FunctionScaling& function, double seconds) {
        return TableCell(seconds).withText(
            formatFixed(seconds, selectDecimalCount(function.largeRunSeconds)) + " s");
    };
    return {
        {{"name"}, [](const FunctionScaling& function) { return function.frame->name; }},
        {{"module"}, [](const FunctionScaling& function) { return function.frame->module; }},
        {{"waiting"}, [](const FunctionScaling& function) { return isWaiting(function.frame->activity); }},
        {{"short_name", "Code that scales worst"},
         [](const FunctionScaling& function) { return formatFrameNameWithActivity(*function.frame); }},
        {{"aggregate", "Time of"},
         [](const FunctionScaling& function) {
             return isWaiting(function.frame->activity) ? "mean worker" : "slowest worker";
         }},
        {{"reference_s", formatRunName(study, study.referenceIndex), {Seconds}},
         [=](const FunctionScaling& function) { return createTimeCell(function, function.smallRunSeconds); }},
        {{"largest_s", formatRunName(study, study.largestIndex), {Seconds}},
         [=](const FunctionScaling& function) { return createTimeCell(function, function.largeRunSeconds); }},
        {{"ideal_s", "Ideal", {Seconds}},
         [=](const FunctionScaling& function) {
             return createTimeCell(function, function.smallRunSeconds * idealTimeRatio);
         }},
        {{"lost_s"},
         [=](const FunctionScaling& function) { return function.getLostSeconds(idealTimeRatio); }},
    };
}

Table createFunctionScalingTable(const ScalingStudy& study)
{
    return createTable(selectColumns(defineFunctionScalingColumns(study),
                                     {"short_name", "aggregate", "reference_s", "largest_s", "ideal_s"}),
                       study.isPossiblyWeakScaling() ? std::vector<FunctionScaling>()
                                                     : study.findNonScalingFunctions());
}

} // namespace toposcope
