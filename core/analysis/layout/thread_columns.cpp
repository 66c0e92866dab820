#include "core/analysis/layout/thread_columns.h"

#include "core/analysis/functions/frame_balance.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

/// One peer group, or the helper threads.
struct ThreadGroup {
    Index threadCount = 0;
    IndexRange visibleRange; ///< positions within the group
    IndexRange columns;
    Index assignedCount = 0;
};

/// Returns one entry per peer group, followed by one for the helper threads.
std::vector<ThreadGroup> createThreadGroups(const Analysis& analysis, IndexRange threads)
{
    std::vector<ThreadGroup> groups;
    ThreadGroup helperGroup;
    for (const Index thread : threads) {
        const Index peerGroup = getPeerGroup(analysis, thread);
        if (peerGroup != noIndex && peerGroup >= groups.size())
            groups.resize(peerGroup + 1);
        ++(peerGroup == noIndex ? helperGroup : groups[peerGroup]).threadCount;
    }
    groups.push_back(helperGroup);
    return groups;
}

void allocateColumns(std::vector<ThreadGroup>& groups, IndexRange visiblePositions, Index maxColumnCount)
{
    // The minimum width keeps a few I/O ranks among thousands visible.
    const Index minColumnCount =
        std::max<Index>(1, maxColumnCount / std::max<Index>(25, 2 * static_cast<Index>(groups.size())));
    Index groupOffset = 0;
    Index column = 0;
    for (ThreadGroup& group : groups) {
        const auto toGroupPosition = [&](Index position) {
            return std::clamp(position, groupOffset, groupOffset + group.threadCount) - groupOffset;
        };
        group.visibleRange = {toGroupPosition(visiblePositions.first),
                              toGroupPosition(visiblePositions.last)};
        const auto proportionalCount =
            static_cast<Index>(quint64{group.visibleRange.size()} * maxColumnCount / visiblePositions.size());
        group.columns = {column, column + std::min(group.visibleRange.size(),
                                                   std::max(proportionalCount, minColumnCount))};
        groupOffset += group.threadCount;
        column = group.columns.last;
    }
}

} // namespace

ThreadColumns::ThreadColumns(const Analysis& analysis, IndexRange threads, Index maxColumnCount, double from,
                             double to)
    : m_columnOfThread(analysis.run->getThreadCount(), noIndex)
{
    const auto toPosition = [&](double fraction) {
        return static_cast<Index>(std::lround(fraction * threads.size()));
    };
    const Index first = std::min(toPosition(from), threads.size() - 1);
    std::vector<ThreadGroup> groups = createThreadGroups(analysis, threads);
    allocateColumns(groups, {first, std::max(toPosition(to), first + 1)}, maxColumnCount);
    m_firstThreads.assign(groups.back().columns.last, noIndex);
    for (const Index thread : threads) {
        ThreadGroup& group = groups[std::min<std::size_t>(getPeerGroup(analysis, thread), groups.size() - 1)];
        const Index position = group.assignedCount++;
        if (!group.visibleRange.contains(position))
            continue;
        const double fraction = (position - group.visibleRange.first + 0.5) / group.visibleRange.size();
        const Index column = group.columns.first + static_cast<Index>(fraction * group.columns.size());
        m_columnOfThread[thread] = column;
        m_firstThreads[column] = std::min(m_firstThreads[column], thread);
    }
    for (Index index = 0; index < groups.size(); ++index) {
        const ThreadGroup& group = groups[index];
        if (group.columns.size() > 0)
            m_blocks.push_back(
                {index + 1 == groups.size() ? noIndex : index, group.threadCount, group.columns});
    }
}

std::vector<ThreadColumns::Peak> ThreadColumns::computePeaks(const ThreadValues& times) const
{
    std::vector<Peak> peaks(getColumnCount());
    for (Index column = 0; column < getColumnCount(); ++column)
        peaks[column].thread = m_firstThreads[column];
    times.forEach([&](Index thread, double seconds) {
        const Index column = m_columnOfThread[thread];
        if (column != noIndex && std::abs(seconds) > std::abs(peaks[column].seconds))
            peaks[column] = {seconds, thread};
    });
    return peaks;
}

} // namespace toposcope
