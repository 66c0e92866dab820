#pragma once

#include "core/model/run.h"

namespace toposcope {

/// The CPUs of a node in hardware order, as far as the report describes them. A slot is an index in this
/// order.
class NodeLayout {
public:
    /// Adjacent cores of one socket and NUMA domain. Either number is -1 if unknown.
    struct Section {
        int socket = -1;
        int numaDomain = -1;
        IndexRange cores;
    };

    /// Also includes every CPU that a thread ran on and that the hardware topology lacks.
    explicit NodeLayout(const Run& run);

    const std::vector<HardwareTopology::Cpu>& getCpus() const { return m_cpus; }
    const std::vector<Section>& getSections() const { return m_sections; }
    Index getSlotCount() const { return static_cast<Index>(m_cpus.size()); }
    Index getCoreCount() const { return static_cast<Index>(m_coreStarts.size() - 1); }
    /// Returns the slots of `core`. A CPU whose core is unknown counts as a separate core.
    IndexRange getCoreSlots(Index core) const { return {m_coreStarts[core], m_coreStarts[core + 1]}; }
    Index getCoreIndex(Index slot) const { return m_coreOfSlot[slot]; }
    Index getSlotIndex(int cpu) const { return m_slotOfCpu[static_cast<std::size_t>(cpu)]; }
    bool hasCoreInfo() const { return m_hasCoreInfo; }
    /// Returns how many CPUs that the layout shows as separate cores may be the hardware threads of one core.
    Index getMaxUnknownSiblingCount() const { return m_maxUnknownSiblingCount; }

    /// Returns the slot of `Placement::getMostUsedCpu`, or `noIndex`. It orders threads by hardware.
    Index findThreadSlot(const Placement& placement, Index thread, float minShare = 0) const
    {
        const int cpu = placement.getMostUsedCpu(thread, minShare);
        return cpu == noCpu ? noIndex : getSlotIndex(cpu);
    }
    /// Returns the core, socket or NUMA domain of that slot, as selected by `field`, or -1 if it is unknown.
    int getThreadUnit(const Placement& placement, Index thread, int HardwareTopology::Cpu::* field,
                      float minShare = 0) const
    {
        const Index slot = findThreadSlot(placement, thread, minShare);
        return slot == noIndex ? -1 : m_cpus[slot].*field;
    }

private:
    void addMissingCpus(const Run& run);

    std::vector<HardwareTopology::Cpu> m_cpus;
    std::vector<Section> m_sections;
    std::vector<Index> m_coreStarts;
    std::vector<Index> m_coreOfSlot;
    std::vector<Index> m_slotOfCpu;
    bool m_hasCoreInfo = false;
    Index m_maxUnknownSiblingCount = 1;
};

} // namespace toposcope
