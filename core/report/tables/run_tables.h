#pragma once

#include "core/analysis/analysis.h"
#include "core/report/tables/table.h"

namespace toposcope {

/// Returns a table with one column for each of `samples`. The header is the title of `metric`, followed by
/// `headings`.
Table createStatisticsTable(const Metric& metric, const QStringList& headings,
                            std::span<const Statistics> samples);
Table createBalanceTable(const Analysis& analysis);
/// Returns the efficiency table, without the rows for which the run has no data.
Table createEfficiencyTable(const Efficiency& efficiency);
Table createSettingsTable(const Run& run);

/// `decimals` applies to the values in the metric's unit.
ColumnDefinitions<Statistics> defineStatisticsColumns(int decimals = 2);
ColumnDefinitions<Balance> defineBalanceColumns();
ColumnDefinitions<Efficiency> defineEfficiencyColumns();

} // namespace toposcope
