#pragma once

#include "core/analysis/scaling/scaling_study.h"
#include "core/report/tables/table.h"

namespace toposcope {

/// Returns one row per run, in report order, with its duration, scaling and POP factors. A row's description
/// is the run's name.
Table createScalingTable(const ScalingStudy& study);
/// Returns all columns for the runs of `study`, including those that `createScalingTable` omits for its kind.
/// The definitions refer to `study`.
ColumnDefinitions<ScalingStudy::Entry> defineScalingColumns(const ScalingStudy& study);

/// Returns the functions that do not scale; the table has no rows if there are none.
Table createFunctionScalingTable(const ScalingStudy& study);
ColumnDefinitions<FunctionScaling> defineFunctionScalingColumns(const ScalingStudy& study);

} // namespace toposcope
