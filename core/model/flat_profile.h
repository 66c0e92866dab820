#pragma once

#include "core/model/call_tree.h"
#include "core/model/ids.h"

namespace toposcope {

/// The time of each frame on each thread. Memory grows with the entries, not with threads times frames.
struct FlatProfile {
    std::vector<Frame> frames;
    /// For each thread, the thread on which its profile was measured: itself; a similar thread, if the
    /// profiler kept one profile for both; or `noIndex` if the profile is missing, which is not a time of
    /// zero.
    std::vector<Index> sourceThreads;

    /// Returns the function that contains the loop `frame`, or `frame` itself if it is a function.
    const Frame& getEnclosingFunction(const Frame& frame) const
    {
        return *(frame.isLoop() ? &frames[frame.enclosingFunction] : &frame);
    }

    bool hasProfile(Index thread) const { return sourceThreads[thread] != noIndex; }
    bool isMeasured(Index thread) const { return sourceThreads[thread] == thread; }
    bool isBorrowed(Index thread) const { return hasProfile(thread) && !isMeasured(thread); }

    /// Returns one value per thread, `noValue` for those without a profile.
    std::vector<double> getFrameTimes(Index frameId) const;
    /// Like `getFrameTimes`, summed over the functions that satisfy `predicate`.
    template <typename Predicate>
    std::vector<double> sumFunctionTimes(const Predicate& predicate) const
    {
        std::vector<double> sums = createZeroColumn();
        for (const Frame& frame : frames) {
            if (!frame.isLoop() && predicate(frame))
                frame.times.forEach([&](Index thread, double seconds) { sums[thread] += seconds; });
        }
        return sums;
    }

private:
    std::vector<double> createZeroColumn() const;
};

/// Sums the nodes of `tree` by frame. The result has the frames with time, their callers, and the functions
/// that contain them.
FlatProfile deriveFlatProfile(const CallTree& tree, std::vector<Index> sourceThreads);

} // namespace toposcope
