#pragma once

#include "core/importers/cube/metric_rows.h"

namespace toposcope::cube {

/// Reports the call paths of `anchor` to `builder`, with the rows of the time metric and of every other
/// metric that can be summed. Throws ReadError if there is no time metric.
void importCallPaths(const Container& container, const Anchor& anchor, RunBuilder& builder);

/// Returns the name of the executable, or an empty string if the profile does not have it.
QString findProgramName(const Anchor& anchor);

} // namespace toposcope::cube
