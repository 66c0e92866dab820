#pragma once

#include "core/model/ids.h"

#include <QString>

#include <span>

namespace toposcope {

/// The hardware of one node. Reports describe only one, so all nodes are assumed identical. An unknown count
/// is 0.
struct HardwareTopology {
    /// A hardware thread. An unknown core, socket or NUMA domain is -1.
    struct Cpu {
        int number = 0; ///< assigned by the operating system
        int core = -1;  ///< unique within the node; SMT siblings share it
        int socket = -1;
        int numaDomain = -1;
    };

    QString cpuModel;
    int socketCount = 0;
    int coresPerSocket = 0;
    int coreCount = 0;
    int hardwareThreadCount = 0;
    /// Sorted by socket, NUMA domain and core, which may differ from the order of the CPU numbers. Empty if
    /// the report has no layout; may list only the job's CPUs.
    std::vector<Cpu> cpus;
};

/// The CPUs of its node on which each thread ran.
struct Placement {
    struct CpuShare {
        int cpu = 0;     ///< assigned by the operating system
        float share = 0; ///< fraction of the thread's time
    };

    /// More than half of a thread's time: enough to attribute the thread's speed to that CPU.
    static constexpr float majorityShare = 0.5F + std::numeric_limits<float>::epsilon() / 2;
    /// Enough to identify a thread by its CPU in another run.
    static constexpr float pinnedShare = 0.9F;

    /// Each thread's first index in `cpuShares`, then the total count; empty if unknown.
    std::vector<Index> threadOffsets;
    std::vector<CpuShare> cpuShares;

    bool isKnown() const { return !threadOffsets.empty(); }
    /// Returns the CPUs of `thread` in descending order of share.
    std::span<const CpuShare> getCpuShares(Index thread) const
    {
        return isKnown() ? std::span(cpuShares).subspan(threadOffsets[thread],
                                                        threadOffsets[thread + 1] - threadOffsets[thread])
                         : std::span<const CpuShare>();
    }
    /// Returns the CPU of `thread`: the one with the largest share. Returns `noCpu` if the placement is
    /// unknown or that share is below `minShare`.
    int getMostUsedCpu(Index thread, float minShare = 0) const
    {
        const std::span<const CpuShare> shares = getCpuShares(thread);
        return !shares.empty() && shares.front().share >= minShare ? shares.front().cpu : noCpu;
    }
};

} // namespace toposcope
