#include "core/analysis/placement/migration.h"

namespace toposcope {

ThreadMigration computeMigration(const Placement& placement, const NodeLayout& layout, Index thread)
{
    const std::span<const Placement::CpuShare> cpuShares = placement.getCpuShares(thread);
    if (cpuShares.size() <= layout.getMaxUnknownSiblingCount())
        return {};
    const Index dominantSlot = layout.findThreadSlot(placement, thread);
    const int dominantSocket = layout.getCpus()[dominantSlot].socket;
    ThreadMigration migration;
    for (const Placement::CpuShare& cpuShare : cpuShares) {
        const Index slot = layout.getSlotIndex(cpuShare.cpu);
        if (layout.getCoreIndex(slot) != layout.getCoreIndex(dominantSlot))
            migration.offCoreFraction += cpuShare.share;
        if (const int socket = layout.getCpus()[slot].socket;
            socket >= 0 && dominantSocket >= 0 && socket != dominantSocket)
            migration.offSocketFraction += cpuShare.share;
    }
    return migration;
}

} // namespace toposcope
