#include "core/analysis/layout/hardware_usage.h"

#include "core/analysis/placement/node_occupancy.h"

#include <algorithm>
#include <utility>

namespace toposcope {

HardwareUsage computeHardwareUsage(const Run& run, const ActiveThreadFilter& activeThreads,
                                   const NodeLayout& layout, IndexRange nodes)
{
    HardwareUsage usage;
    NodeOccupancy occupancy(run.placement, layout);
    std::vector<Index> lastNodeOfCore(layout.getCoreCount(), noIndex);
    std::vector<Index> threads;
    for (const Index node : nodes) {
        threads.clear();
        std::ranges::copy_if(run.getElementThreads({Level::Node, node}), std::back_inserter(threads),
                             [&](Index thread) { return activeThreads.isActive(thread); });
        for (const Index thread : threads) {
            usage.migratingThreadCount += isMigrating(run.placement, layout, thread) ? 1 : 0;
            for (const Placement::CpuShare& cpuShare : run.placement.getCpuShares(thread)) {
                if (cpuShare.share < minResidencyFraction &&
                    cpuShare.cpu != run.placement.getMostUsedCpu(thread))
                    break;
                const Index core = layout.getCoreIndex(layout.getSlotIndex(cpuShare.cpu));
                usage.usedCoreCount += std::exchange(lastNodeOfCore[core], node) != node ? 1 : 0;
            }
        }
        occupancy.assignThreads(threads);
        for (const Index slot : occupancy.getOccupiedSlots()) {
            if (occupancy.getSlotThreads(slot).size() > 1)
                usage.sharedCpus.push_back({node, slot});
        }
        for (const Index core : occupancy.getOccupiedCores()) {
            if (occupancy.getOccupiedSlotCount(core) > 1)
                usage.sharedCores.push_back({node, core});
        }
    }
    return usage;
}

} // namespace toposcope
