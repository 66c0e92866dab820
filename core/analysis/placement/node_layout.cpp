#include "core/analysis/placement/node_layout.h"

#include <algorithm>

namespace toposcope {

NodeLayout::NodeLayout(const Run& run) : m_cpus(run.hardware.cpus)
{
    addMissingCpus(run);
    for (Index slot = 0; slot < getSlotCount(); ++slot) {
        const HardwareTopology::Cpu& cpu = m_cpus[slot];
        const auto core = static_cast<Index>(m_coreStarts.size());
        if (m_sections.empty() || m_sections.back().socket != cpu.socket ||
            m_sections.back().numaDomain != cpu.numaDomain)
            m_sections.push_back({cpu.socket, cpu.numaDomain, {core, core}});
        IndexRange& cores = m_sections.back().cores;
        if (cores.size() == 0 || cpu.core < 0 || cpu.core != m_cpus[slot - 1].core) {
            m_coreStarts.push_back(slot);
            ++cores.last;
        }
        m_coreOfSlot.push_back(cores.last - 1);
    }
    m_coreStarts.push_back(getSlotCount());
    const HardwareTopology& hardware = run.hardware;
    m_hasCoreInfo =
        (hardware.coreCount > 0 && hardware.coreCount == hardware.hardwareThreadCount) ||
        std::ranges::all_of(m_cpus, [](const HardwareTopology::Cpu& cpu) { return cpu.core >= 0; });
    constexpr int defaultThreadsPerCore = 2;
    if (hardware.cpus.empty())
        m_maxUnknownSiblingCount =
            static_cast<Index>(hardware.coreCount > 0 && hardware.hardwareThreadCount > 0
                                   ? std::max(1, hardware.hardwareThreadCount / hardware.coreCount)
                                   : defaultThreadsPerCore);
}

void NodeLayout::addMissingCpus(const Run& run)
{
    std::vector<bool> isCpuRequired;
    for (const Placement::CpuShare& cpuShare : run.placement.cpuShares) {
        const auto cpu = static_cast<std::size_t>(cpuShare.cpu);
        if (cpu >= isCpuRequired.size())
            isCpuRequired.resize(cpu + 1);
        isCpuRequired[cpu] = true;
    }
    // Without a topology, the CPU count still identifies the unused CPUs.
    if (m_cpus.empty() && std::ssize(isCpuRequired) <= run.hardware.hardwareThreadCount)
        isCpuRequired.assign(static_cast<std::size_t>(run.hardware.hardwareThreadCount), true);
    m_slotOfCpu.assign(isCpuRequired.size(), noIndex);
    for (Index slot = 0; slot < getSlotCount(); ++slot) {
        if (const auto cpu = static_cast<std::size_t>(m_cpus[slot].number); cpu < m_slotOfCpu.size())
            m_slotOfCpu[cpu] = slot;
    }
    for (std::size_t cpu = 0; cpu < isCpuRequired.size(); ++cpu) {
        if (isCpuRequired[cpu] && m_slotOfCpu[cpu] == noIndex) {
            m_slotOfCpu[cpu] = getSlotCount();
            m_cpus.push_back({static_cast<int>(cpu)});
        }
    }
}

} // namespace toposcope
