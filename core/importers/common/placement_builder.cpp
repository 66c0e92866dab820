#include "core/importers/common/placement_builder.h"

#include <algorithm>
#include <functional>

namespace toposcope {

void PlacementBuilder::add(Index thread, int cpu, double weight)
{
    if (weight > 0)
        m_entries.push_back({thread, cpu, std::min(weight, 1e100)});
}

Placement PlacementBuilder::build(Index threadCount)
{
    Placement placement;
    if (m_entries.empty())
        return placement;
    const auto getSortKey = [](const Entry& entry) { return std::pair(entry.thread, entry.cpu); };
    if (!std::ranges::is_sorted(m_entries, {}, getSortKey))
        std::ranges::sort(m_entries, {}, getSortKey);
    std::vector<Placement::CpuShare>& cpuShares = placement.cpuShares;
    auto first = m_entries.begin();
    for (Index thread = 0; thread < threadCount; ++thread) {
        const auto start = std::ssize(cpuShares);
        placement.threadOffsets.push_back(static_cast<Index>(start));
        double total = 0;
        auto last = first;
        for (; last != m_entries.end() && last->thread == thread; ++last)
            total += last->weight;
        for (; first != last; ++first) {
            if (std::ssize(cpuShares) == start || cpuShares.back().cpu != first->cpu)
                cpuShares.push_back({first->cpu, 0});
            cpuShares.back().share += static_cast<float>(first->weight / total);
        }
        std::ranges::sort(
            cpuShares.begin() + start, cpuShares.end(), {},
            [](const Placement::CpuShare& cpuShare) { return std::pair(-cpuShare.share, cpuShare.cpu); });
    }
    placement.threadOffsets.push_back(static_cast<Index>(cpuShares.size()));
    return placement;
}

} // namespace toposcope
