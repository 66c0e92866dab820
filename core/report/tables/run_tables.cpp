#include "core/report/tables/run_tables.h"
#include "core/util/format.h"

#include <cmath>
#include <span>

namespace toposcope {

ColumnDefinitions<Statistics> defineStatisticsColumns(int decimals)
{
    using enum CellFormat::Type;
    const CellFormat number{Number, decimals};
    return {
        {{"count", "Threads", {Count}, "The number of threads that these statistics cover."},
         &Statistics::count},
        {{"min", "Minimum", number, "The smallest value."}, &Statistics::min},
        {{"q1", "Lower quartile", number, "A quarter of the threads lie below this."},
         &Statistics::lowerQuartile},
        {{"median", "Median", number, "Half of the threads lie below this."}, &Statistics::median},
        {{"mean", "Mean", number, "The sum divided by the number of threads."}, &Statistics::mean},
        {{"q3", "Upper quartile", number, "A quarter of the threads lie above this."},
         &Statistics::upperQuartile},
        {{"max", "Maximum", number, "The largest value."}, &Statistics::max},
        {{"stddev", "Std. deviation", number, "The root of the mean squared distance from the mean."},
         &Statistics::stddev},
        {{"cv",
          "Variation",
          {Fraction, 1},
          "The coefficient of variation: the standard deviation divided by the mean."},
         &Statistics::coefficientOfVariation},
        {{"load_balance", "Mean / maximum", {Fraction, 1}, "The load balance of this metric."},
         &Statistics::loadBalance},
    };
}

ColumnDefinitions<Balance> defineBalanceColumns()
{
    using enum CellFormat::Type;
    return {
        {{"threads", "Threads counted", {Count}, "All threads but the helpers."}, &Balance::threadCount},
        {{"load_balance",
          "Load balance",
          {Fraction, 1},
          "The mean divided by the maximum: the product of the next three."},
         &Balance::loadBalance},
        {{"between_nodes",
          "Between nodes",
          {Fraction, 1},
          "The run's mean divided by the largest mean of a node."},
         &Balance::betweenNodes},
        {{"between_processes",
          "Between processes",
          {Fraction, 1},
          "The largest mean of a node divided by the largest mean of a process."},
         &Balance::betweenProcesses},
        {{"between_threads",
          "Between threads",
          {Fraction, 1},
          "The largest mean of a process divided by the maximum."},
         &Balance::betweenThreads},
        {{"imbalance_s",
          "Imbalance time",
          {Seconds},
          "The maximum minus the mean: the most that even work could save."},
         &Balance::imbalanceTime},
        {{"imbalance_percent",
          "Imbalance",
          {Percentage, 1},
          "(max − mean) / max × N / (N − 1): 100% when one thread does all the work."},
         &Balance::imbalancePercent},
    };
}

ColumnDefinitions<Efficiency> defineEfficiencyColumns()
{
    using enum CellFormat::Type;
    return {
        {{"activity_ratio_percent",
          "Activity ratio",
          {Percentage, 1},
          "The compute threads' active time divided by their elapsed time."},
         [](const Efficiency& efficiency) { return 100 * efficiency.activityRatio; }},
        {{"affinity_stability_percent",
          "Affinity stability",
          {Percentage, 1},
          "The threads' longest stays on one CPU, divided by all elapsed time."},
         [](const Efficiency& efficiency) { return 100 * efficiency.affinityStability; }},
        {{"waiting_percent",
          "Waiting",
          {Percentage, 1},
          "The share of the compute threads' active time inside MPI, OpenMP, Pthread and TBB."},
         [](const Efficiency& efficiency) { return 100 * efficiency.waitingFraction; }},
        {{"speedup_without_waiting",
          "Speed-up without waiting",
          {Factor},
          "The longest active time divided by the longest useful time."},
         &Efficiency::speedupWithoutWaiting},
        {{"speedup_without_waiting_or_imbalance",
          "The same, with even work",
          {Factor},
          "The longest active time divided by the mean useful time."},
         &Efficiency::speedupWithoutWaitingOrImbalance},
    };
}

Table createStatisticsTable(const Metric& metric, const QStringList& headings,
                            std::span<const Statistics> samples)
{
    return transposeTable(
        createTable(defineStatisticsColumns(selectDecimalCount(samples.front().max)), samples),
        QStringList(metric.formatTitle()) + headings);
}

Table createBalanceTable(const Analysis& analysis)
{
    return transposeTable(createTable(defineBalanceColumns(), {analysis.balance}),
                          {"Balance of " + analysis.primaryMetric->metric.formatInlineLabel(), "Whole run"});
}

Table createEfficiencyTable(const Efficiency& efficiency)
{
    Table table =
        transposeTable(createTable(defineEfficiencyColumns(), {efficiency}), {"Efficiency", "Whole run"});
    std::erase_if(table.rows, [](const Table::Row& row) { return std::isnan(row.cells.back().toNumber()); });
    return table;
}

Table createSettingsTable(const Run& run)
{
    return createTable<Setting>({{{"key", "Setting"}, &Setting::key}, {{"value", "Value"}, &Setting::value}},
                                run.settings);
}

} // namespace toposcope
