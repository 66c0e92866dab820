#pragma once

#include "core/analysis/comparison/comparison.h"
#include "core/report/tables/table.h"

namespace toposcope {

/// Returns a table of the duration, the time breakdown components and the load balance.
Table createChangesTable(const Comparison& comparison);

} // namespace toposcope
