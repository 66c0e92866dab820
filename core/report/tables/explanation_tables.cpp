#include "core/report/tables/explanation_tables.h"
#include "core/model/display_names.h"
#include "core/report/messages/function_text.h"
#include "core/report/writers/json_writer.h"
#include "core/util/format.h"

#include <cmath>
#include <ranges>

namespace toposcope {

namespace {

using MetricComparison = Explanation::MetricComparison;
using FunctionComparison = Explanation::FunctionComparison;

/// Returns one decimal count for all rows, suited to the largest time among them.
template <typename Entries, typename Predicate>
int computeColumnDecimals(const Entries& entries, const Predicate& isIncluded)
{
    double maxValue = 0;
    for (const auto& entry : entries)
        maxValue = std::fmax(maxValue, isIncluded(entry) ? std::fmax(entry.value, entry.peerMedian) : 0);
    return selectDecimalCount(maxValue);
}

/// `keys` are those of the value, the peer median and the excess.
ColumnDefinitions<MetricComparison> definePeerMetricColumns(const QString& title,
                                                            const std::vector<MetricComparison>& comparisons,
                                                            const QStringList& keys)
{
    using enum CellFormat::Type;
    const int decimals = computeColumnDecimals(
        comparisons, [](const auto& comparison) { return comparison.metric->isTime(); });
    const auto createCell = [decimals](const MetricComparison& comparison, double value, bool isSigned) {
        const bool isCount =
            !comparison.metric->isTime() && std::fmax(comparison.value, comparison.peerMedian) >= 1000;
        return TableCell(value, CellFormat{isCount ? Count : Number, decimals, isSigned});
    };
    return {
        {{"name"}, [](const MetricComparison& comparison) { return comparison.metric->label; }},
        {{"unit"}, [](const MetricComparison& comparison) { return comparison.metric->unit; }},
        {{"title", title},
         [](const MetricComparison& comparison) { return comparison.metric->formatTitle(); }},
        {{keys[0], "This", {Number}},
         [=](const MetricComparison& comparison) { return createCell(comparison, comparison.value, false); }},
        {{keys[1], "Peers", {Number}},
         [=](const MetricComparison& comparison) {
             return createCell(comparison, comparison.peerMedian, false);
         }},
        {{keys[2], "Excess", {Number}},
         [=](const MetricComparison& comparison) {
             return createCell(comparison, comparison.getExcess(), true);
         }},
    };
}

QString formatSharingThreads(const Run& run, const std::vector<Index>& threads)
{
    constexpr int maxNameCount = 3;
    QStringList names;
    for (const Index thread : threads | std::views::take(maxNameCount))
        names << formatShortName(run, getDisplayElement(run, thread));
    return names.isEmpty() ? formatFixed(noValue) : formatList(names, std::ssize(threads));
}

} // namespace

ColumnDefinitions<MetricComparison> defineMetricComparisonColumns(const Explanation& explanation)
{
    return definePeerMetricColumns("Figure", explanation.metrics, {"value", "peers_median", "excess"});
}

ColumnDefinitions<MetricComparison> defineCategoryComparisonColumns(const Explanation& explanation)
{
    return definePeerMetricColumns("Category", explanation.categories,
                                   {"time_s", "peers_median_s", "excess_s"});
}

ColumnDefinitions<FunctionComparison> defineFunctionComparisonColumns(const Explanation& explanation)
{
    using enum CellFormat::Type;
    const int decimals = computeColumnDecimals(explanation.functions, [](const auto&) { return true; });
    const auto createTimeCell = [decimals, isEstimated = explanation.elementCoverage.estimatedCount >
                                                         0](const FunctionComparison& function) {
        const TableCell cell = function.value;
        return isEstimated ? cell.withText("≈" + formatFixed(function.value, decimals)) : cell;
    };
    return {
        {{"name"}, [](const FunctionComparison& function) { return function.frame->name; }},
        {{"short_name", "Function"},
         [](const FunctionComparison& function) { return formatFrameNameWithActivity(*function.frame); }},
        {{"module", "Module"}, [](const FunctionComparison& function) { return function.frame->module; }},
        {{"waiting"}, [](const FunctionComparison& function) { return isWaiting(function.frame->activity); }},
        {{"time_s", "This (s)", {Number, decimals}}, createTimeCell},
        {{"peers_median_s", "Peers (s)", {Number, decimals}}, &FunctionComparison::peerMedian},
        {{"excess_s", "Excess (s)", {Number, decimals, true}}, &FunctionComparison::getExcess},
    };
}

ColumnDefinitions<Explanation::CpuUsage> defineCpuColumns(const Run& run)
{
    using CpuUsage = Explanation::CpuUsage;
    return {
        {{"cpu", "CPU", {CellFormat::Type::Text, 0}}, &CpuUsage::number},
        {{"shared_with"},
         [&run](const CpuUsage& cpu) { return QJsonValue(createThreadsJson(run, cpu.sharingThreads)); }},
        {{"shared_with_names", "Also used by"},
         [&run](const CpuUsage& cpu) { return formatSharingThreads(run, cpu.sharingThreads); }},
        {{"share", "Share", {CellFormat::Type::Fraction, 1}}, &CpuUsage::timeFraction},
    };
}

Table createMetricsTable(const Explanation& explanation)
{
    return createTable(selectColumns(defineMetricComparisonColumns(explanation),
                                     {"title", "value", "peers_median", "excess"}),
                       explanation.metrics);
}

Table createCategoriesTable(const Explanation& explanation)
{
    return createTable(selectColumns(defineCategoryComparisonColumns(explanation),
                                     {"title", "time_s", "peers_median_s", "excess_s"}),
                       explanation.categories);
}

Table createFunctionComparisonTable(const Explanation& explanation)
{
    Table table = createTable(selectColumns(defineFunctionComparisonColumns(explanation),
                                            {"short_name", "module", "time_s", "peers_median_s", "excess_s"}),
                              explanation.functions);
    for (const auto& [row, function] : std::views::zip(table.rows, explanation.functions))
        row.description = function.frame->name +
                          (function.frame->module.isEmpty() ? "" : " (" + function.frame->module + ')');
    return table;
}

Table createCpuTable(const Run& run, const Explanation& explanation)
{
    constexpr int maxRowCount = 10;
    return createTable(selectColumns(defineCpuColumns(run), {"cpu", "shared_with_names", "share"}),
                       explanation.cpus | std::views::take(maxRowCount));
}

} // namespace toposcope
