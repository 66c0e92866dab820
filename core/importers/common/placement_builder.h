#pragma once

#include "core/model/hardware_topology.h"

namespace toposcope {

/// Collects the CPUs on which threads ran, in any order. Entries for one thread and CPU are summed.
class PlacementBuilder {
public:
    static constexpr int maxCpuNumber = 65'535;

    /// `weight` has any unit: each thread's weights are normalized to shares.
    void add(Index thread, int cpu, double weight);
    /// Returns an unknown placement if nothing was added.
    Placement build(Index threadCount);

private:
    struct Entry {
        Index thread;
        int cpu;
        double weight;
    };

    std::vector<Entry> m_entries;
};

} // namespace toposcope
