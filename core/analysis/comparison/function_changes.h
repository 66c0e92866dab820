#pragma once

#include "core/analysis/comparison/comparison.h"

// Functions are matched by name only: a rebuilt program or library often has a different file name.
namespace toposcope {

/// A function's mean seconds per compute thread in two runs.
struct FunctionChange {
    Frame function; ///< without times
    double beforeSeconds = 0;
    double afterSeconds = 0;
    /// True if the change exceeds the error of both measurements and is relevant to the run's duration.
    bool isSignificant = false;

    double getDeltaSeconds() const { return afterSeconds - beforeSeconds; }
};

/// Returns every function of either run, by descending absolute change. Empty unless both runs have a
/// profile.
std::vector<FunctionChange> computeFunctionChanges(const Comparison& comparison);
/// Returns the significant entries of `computeFunctionChanges`.
std::vector<FunctionChange> findSignificantChanges(const Comparison& comparison);

/// Returns after minus before for each thread of the later run, with one frame for each of `changes`. A
/// thread is covered if it is paired and both threads have a profile, and measured if neither profile is
/// estimated.
FlatProfile computeDeltaProfile(const Comparison& comparison, std::span<const FunctionChange> changes);

struct ThreadChange {
    Index thread = noIndex;
    double seconds = 0;
};

/// Returns, for each function of a `computeDeltaProfile` result, the measured thread with the largest
/// absolute change.
std::vector<ThreadChange> findLargestThreadChanges(const FlatProfile& changes);

} // namespace toposcope
