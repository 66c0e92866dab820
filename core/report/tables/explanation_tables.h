#pragma once

#include "core/analysis/functions/explanation.h"
#include "core/report/tables/table.h"

namespace toposcope {

// Tables that compare a thread, process or node with its peers.

/// The keys are "name", "unit", "title", "value", "peers_median" and "excess".
ColumnDefinitions<Explanation::MetricComparison>
defineMetricComparisonColumns(const Explanation& explanation);
/// The keys are "name", "unit", "title", "time_s", "peers_median_s" and "excess_s".
ColumnDefinitions<Explanation::MetricComparison>
defineCategoryComparisonColumns(const Explanation& explanation);
ColumnDefinitions<Explanation::FunctionComparison>
defineFunctionComparisonColumns(const Explanation& explanation);
/// The definitions refer to `run`.
ColumnDefinitions<Explanation::CpuUsage> defineCpuColumns(const Run& run);

Table createMetricsTable(const Explanation& explanation);
Table createCategoriesTable(const Explanation& explanation);
/// Returns all functions by descending excess.
Table createFunctionComparisonTable(const Explanation& explanation);
/// Returns the ten most used CPUs.
Table createCpuTable(const Run& run, const Explanation& explanation);

} // namespace toposcope
