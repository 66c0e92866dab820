#pragma once

#include "core/importers/common/call_tree_builder.h"
#include "core/importers/common/id_gaps.h"
#include "core/importers/common/topology_builder.h"

#include <cmath>

namespace toposcope {

/// Builds a run from the facts that an importer reports: threads, call nodes, costs and CPUs. It derives the
/// thread order, the exclusive costs, the flat profile, and the columns that the input does not have.
class RunBuilder : public TopologyBuilder, public CallTreeBuilder {
public:
    /// `threadMetrics` are those that the input gives per thread, active time first. If there are none, the
    /// time columns and the wall time are derived from the call tree. `line` is for error messages.
    RunBuilder(ResourceLimiter& limiter, IdKind idKind, TopologyOrder order,
               const std::vector<Metric>& threadMetrics = {}, qint64 line = 0);
    /// Continues `run`, whose call tree is in separate files. The ID of each thread is its index.
    explicit RunBuilder(Run run) : TopologyBuilder(std::move(run)) {}

    /// Records that `thread` was bound to `cpu`, which may be `noCpu`.
    void setThreadCpu(ThreadId thread, int cpu);
    /// Records a location that has a thread number but is not a CPU thread, so that the number is not
    /// reported as missing.
    void skipThreadNumber(Id pid, Id tid) { m_skippedThreads.emplace_back(pid, tid); }
    /// Records GPU streams whose costs are not imported.
    void skipGpuStreams(qint64 count) { m_gpuStreamCount += count; }

    /// May be called once. Throws ReadError or OperationCanceled.
    Run build(Progress& progress);
    Run build();

private:
    std::vector<std::pair<ThreadId, int>> m_threadCpus;
    std::vector<std::pair<Id, Id>> m_skippedThreads;
    qint64 m_gpuStreamCount = 0;
    std::optional<IdKind> m_idKind; ///< nullopt if the topology is already built
};

/// Rounds a derived time to nanoseconds, so that 1.87 is not exported as 1.8699999999999997.
inline double clampRoundingError(double seconds)
{
    return std::rint(seconds * 1e9) / 1e9;
}

/// Inserts the columns of useful and waiting time after the active time of `run`.
void addUsefulTime(Run& run, std::vector<double> waitingSeconds);

} // namespace toposcope
