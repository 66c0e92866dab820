#pragma once

#include "core/analysis/placement/node_layout.h"
#include "core/analysis/thread_roles.h"

#include <optional>
#include <span>

namespace toposcope {

/// Groups the threads of one node by the CPU that has more than half of their time. One instance serves all
/// nodes in turn without further allocation.
class NodeOccupancy {
public:
    NodeOccupancy(const Placement& placement, const NodeLayout& layout);

    /// Replaces the threads. Those without such a CPU are ignored.
    void assignThreads(std::span<const Index> threads);

    std::span<const Index> getOccupiedSlots() const { return m_occupiedSlots; }
    std::span<const Index> getOccupiedCores() const { return m_occupiedCores; }
    std::span<const Index> getSlotThreads(Index slot) const { return m_threadsBySlot[slot]; }
    Index getCoreThreadCount(Index core) const { return m_coreLoads[core].threadCount; }
    Index getOccupiedSlotCount(Index core) const { return m_coreLoads[core].slotCount; }

private:
    struct CoreLoad {
        Index threadCount = 0;
        Index slotCount = 0;
    };

    const Placement& m_placement;
    const NodeLayout& m_layout;
    std::vector<std::vector<Index>> m_threadsBySlot;
    std::vector<CoreLoad> m_coreLoads;
    std::vector<Index> m_occupiedSlots;
    std::vector<Index> m_occupiedCores;
};

/// Returns the number of cores that the compute threads occupy on all nodes, or nullopt unless each thread
/// has more than half of its time on one CPU of a known core.
std::optional<Index> countOccupiedCores(const Run& run, const ThreadRoles& roles);

} // namespace toposcope
