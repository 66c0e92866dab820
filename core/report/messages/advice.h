#pragma once

#include "core/analysis/analysis.h"

namespace toposcope {

/// Returns the likely cause of `finding` and a suggested fix. It mentions a runtime only if the run uses it,
/// and a launcher option only with the launcher's name.
QString formatAdvice(const Analysis& analysis, const Finding& finding);

} // namespace toposcope
