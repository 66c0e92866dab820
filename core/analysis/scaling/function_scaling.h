#pragma once

#include "core/model/run.h"

#include <span>

namespace toposcope {

/// A function's seconds in a small and a large run. Computation uses the maximum over the compute threads,
/// since a mean would hide a serial function. Waiting uses their mean.
struct FunctionScaling {
    std::shared_ptr<const Frame> frame; ///< in the large run's profile
    double smallRunSeconds = 0;
    double largeRunSeconds = 0;

    /// Returns the excess over ideal scaling. `idealTimeRatio` is the ideal time in the large run per second
    /// in the small run.
    double getLostSeconds(double idealTimeRatio) const
    {
        return largeRunSeconds - smallRunSeconds * idealTimeRatio;
    }
};

/// Returns every function of `largeRun`. Empty unless both runs have a profile from the same profiler.
std::vector<FunctionScaling> matchFunctionTimes(const Run& smallRun, const Run& largeRun);

/// Returns up to five functions by descending loss. Each loss exceeds `minLostSeconds` and the sampling
/// noise.
std::vector<FunctionScaling> selectWorstScaling(std::span<const FunctionScaling> functions,
                                                double idealTimeRatio, double minLostSeconds,
                                                const Measurement& measurement);

} // namespace toposcope
