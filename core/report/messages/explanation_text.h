#pragma once

#include "core/analysis/functions/explanation.h"

namespace toposcope {

/// Returns sentences that compare the element with its peers and name the function with the largest excess.
QString formatExplanationSummary(const Analysis& analysis, const Explanation& explanation);
/// Returns notes on estimated and missing profiles.
QStringList createExplanationNotes(const Run& run, const Explanation& explanation);

} // namespace toposcope
