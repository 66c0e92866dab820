#pragma once

#include "core/model/report.h"

namespace toposcope {

/// Removes login names and secrets from the title of `report`, and from the names, settings and diagnostics
/// of its runs. Only values known to be harmless are kept. Settings that differ between runs stay different.
void redactReport(Report& report);

} // namespace toposcope
