#pragma once

#include "core/importers/table/row_aggregator.h"
#include "core/importers/table/schema/table_schema.h"
#include "core/model/run.h"

namespace toposcope {

/// Adds useful time to a `run` whose table has waiting only as a percentage of the time, such as "MPI (%)".
void deriveUsefulTimeFromPercentages(Run& run);

/// Builds a run, with its time series and profile, from the sums in `aggregator`, which is consumed. Appends
/// to `importNotes` how the rows were aggregated.
Run assembleRun(RowAggregator& aggregator, const TableSchema& schema, QStringList& importNotes);

} // namespace toposcope
