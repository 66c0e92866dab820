#pragma once

#include "core/model/flat_profile.h"

#include <span>

namespace toposcope {

/// Aggregates the time in a frame over disjoint groups of threads, in time linear in the frame's entries.
class FrameAggregator {
public:
    struct GroupTime {
        double sum = 0;
        /// Over the threads with a profile, including estimated ones. A thread that never ran the frame
        /// counts as zero.
        double mean = 0;
        /// Over the threads with a measured profile. `maxThread` is `noIndex` if none of them ran the frame.
        double max = 0;
        Index maxThread = noIndex;
    };

    /// Threads whose entry in `groupOfThread` is not below `groupCount` are ignored.
    FrameAggregator(const FlatProfile& profile, std::vector<Index> groupOfThread, Index groupCount);
    /// Aggregates over `threads` as the only group.
    FrameAggregator(const FlatProfile& profile, std::span<const Index> threads);

    Index getProfiledThreadCount(Index group) const { return m_profiledThreadCounts[group]; }
    /// Returns one entry per group. The result is valid until the next call.
    std::span<const GroupTime> aggregateFrame(const Frame& frame);

private:
    const FlatProfile& m_profile;
    std::vector<Index> m_groupOfThread;
    std::vector<Index> m_profiledThreadCounts;
    std::vector<GroupTime> m_groupTimes;
};

/// Returns the `FrameAggregator::GroupTime::mean` of `threads` for each frame of `profile`.
std::vector<double> computeFrameMeans(const FlatProfile& profile, std::span<const Index> threads);

} // namespace toposcope
