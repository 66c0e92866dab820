#pragma once

#include "core/model/flat_profile.h"

#include <span>

namespace toposcope {

/// The part of the active time in which an excess was measured. Only frames of that part can explain it.
enum class ExcessKind {
    UsefulTime,
    WaitingTime, ///< without the startup of a runtime
    ActiveTime,
};

/// Returns the function that best explains an excess of `kind`: the one with the largest entry in
/// `excessByFrame`. With `enclosingFunction`, it selects among the loops of that function instead. Returns
/// `noIndex` if no entry exceeds `minExcessSeconds`.
Index findExplainingFrame(const FlatProfile& profile, std::span<const double> excessByFrame, ExcessKind kind,
                          double minExcessSeconds, Index enclosingFunction = noIndex);

} // namespace toposcope
