#pragma once

#include "core/analysis/placement/migration.h"
#include "core/analysis/statistics.h"
#include "core/analysis/thread_roles.h"

namespace toposcope {

/// Selects the compute threads that need a CPU. A nearly idle thread causes no contention on any CPU.
class ActiveThreadFilter {
public:
    ActiveThreadFilter(const Run& run, const ThreadRoles& roles)
        : m_roles(roles), m_activeTime(run.getActiveTime()),
          m_minActiveSeconds(0.05 * computeSubsetMax(m_activeTime.values, roles.computeThreads))
    {
    }

    bool isActive(Index thread) const
    {
        return m_roles.isComputeThread(thread) && m_activeTime[thread] >= m_minActiveSeconds;
    }

private:
    const ThreadRoles& m_roles;
    const Column& m_activeTime;
    double m_minActiveSeconds;
};

/// The distribution of the active compute threads of some nodes over their CPUs. A thread occupies the CPU
/// that has more than half of its time.
struct HardwareUsage {
    struct Location {
        Index node = 0;
        Index position = 0; ///< a slot or core index
    };

    /// Includes cores that a thread uses for at least `minResidencyFraction` of its time.
    qint64 usedCoreCount = 0;
    std::vector<Location> sharedCpus;  ///< CPUs that several threads occupy
    std::vector<Location> sharedCores; ///< cores with several occupied CPUs
    Index migratingThreadCount = 0;
};

HardwareUsage computeHardwareUsage(const Run& run, const ActiveThreadFilter& activeThreads,
                                   const NodeLayout& layout, IndexRange nodes);

} // namespace toposcope
