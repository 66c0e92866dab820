#include "core/analysis/functions/frame_aggregator.h"

#include <algorithm>

namespace toposcope {
namespace {

std::vector<Index> createSingleGroup(std::size_t threadCount, std::span<const Index> threads)
{
    std::vector<Index> groupOfThread(threadCount, noIndex);
    for (const Index thread : threads)
        groupOfThread[thread] = 0;
    return groupOfThread;
}

} // namespace

FrameAggregator::FrameAggregator(const FlatProfile& profile, std::vector<Index> groupOfThread,
                                 Index groupCount)
    : m_profile(profile), m_groupOfThread(std::move(groupOfThread)), m_profiledThreadCounts(groupCount)
{
    for (Index thread = 0; thread < m_groupOfThread.size(); ++thread) {
        if (m_groupOfThread[thread] < groupCount && profile.hasProfile(thread))
            ++m_profiledThreadCounts[m_groupOfThread[thread]];
    }
}

FrameAggregator::FrameAggregator(const FlatProfile& profile, std::span<const Index> threads)
    : FrameAggregator(profile, createSingleGroup(profile.sourceThreads.size(), threads), 1)
{
}

std::span<const FrameAggregator::GroupTime> FrameAggregator::aggregateFrame(const Frame& frame)
{
    const std::size_t groupCount = m_profiledThreadCounts.size();
    m_groupTimes.assign(groupCount, {});
    frame.times.forEach([&](Index thread, double seconds) {
        if (m_groupOfThread[thread] >= groupCount || !(seconds > 0))
            return;
        GroupTime& time = m_groupTimes[m_groupOfThread[thread]];
        time.sum += seconds;
        if (seconds > time.max && m_profile.isMeasured(thread)) {
            time.max = seconds;
            time.maxThread = thread;
        }
    });
    for (auto&& [time, threadCount] : std::views::zip(m_groupTimes, m_profiledThreadCounts))
        time.mean = time.sum / std::max<Index>(1, threadCount);
    return m_groupTimes;
}

std::vector<double> computeFrameMeans(const FlatProfile& profile, std::span<const Index> threads)
{
    std::vector<double> means(profile.frames.size());
    // One lookup per frame is much faster than a pass over the entries of all threads.
    if (threads.size() == 1) {
        std::ranges::transform(profile.frames, means.begin(),
                               [&](const Frame& frame) { return frame.times.getValue(threads.front()); });
        return means;
    }
    FrameAggregator aggregator(profile, threads);
    std::ranges::transform(profile.frames, means.begin(),
                           [&](const Frame& frame) { return aggregator.aggregateFrame(frame).front().mean; });
    return means;
}

} // namespace toposcope
