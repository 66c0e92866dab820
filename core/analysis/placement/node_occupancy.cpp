#include "core/analysis/placement/node_occupancy.h"

#include <algorithm>

namespace toposcope {

NodeOccupancy::NodeOccupancy(const Placement& placement, const NodeLayout& layout)
    : m_placement(placement), m_layout(layout), m_threadsBySlot(layout.getSlotCount()),
      m_coreLoads(layout.getCoreCount())
{
}

void NodeOccupancy::assignThreads(std::span<const Index> threads)
{
    for (const Index slot : m_occupiedSlots) {
        m_threadsBySlot[slot].clear();
        m_coreLoads[m_layout.getCoreIndex(slot)] = {};
    }
    m_occupiedSlots.clear();
    m_occupiedCores.clear();
    for (const Index thread : threads) {
        const Index slot = m_layout.findThreadSlot(m_placement, thread, Placement::majorityShare);
        if (slot == noIndex)
            continue;
        const Index core = m_layout.getCoreIndex(slot);
        if (m_coreLoads[core].threadCount++ == 0)
            m_occupiedCores.push_back(core);
        if (m_threadsBySlot[slot].empty()) {
            m_occupiedSlots.push_back(slot);
            ++m_coreLoads[core].slotCount;
        }
        m_threadsBySlot[slot].push_back(thread);
    }
}

std::optional<Index> countOccupiedCores(const Run& run, const ThreadRoles& roles)
{
    const NodeLayout layout(run);
    const auto hasKnownCore = [&](Index thread) {
        return layout.getThreadUnit(run.placement, thread, &HardwareTopology::Cpu::core,
                                    Placement::majorityShare) >= 0;
    };
    if (!std::ranges::all_of(roles.computeThreads, hasKnownCore))
        return {};
    NodeOccupancy occupancy(run.placement, layout);
    std::size_t coreCount = 0;
    for (const Index node : run.getNodes()) {
        occupancy.assignThreads(roles.getComputeThreads(run.getElementThreads({Level::Node, node})));
        coreCount += occupancy.getOccupiedCores().size();
    }
    return static_cast<Index>(coreCount);
}

} // namespace toposcope
