#pragma once

#include "core/model/run.h"

#include <span>

namespace toposcope {

/// The role of each thread (compute, main or helper), and the peer groups of the compute threads.
struct ThreadRoles {
    std::vector<ThreadRole> roleOfThread;
    /// The index of each compute thread within its process, in creation order.
    std::vector<Index> indexInProcess;
    /// Compute threads that run different code by design are in different peer groups. Group 0 is the
    /// largest.
    std::vector<Index> peerGroupOfThread;
    /// The function in which each peer group spends the most time; `noIndex` without a profile.
    std::vector<Index> dominantFrameOfGroup;
    std::vector<Index> computeThreads; ///< ascending; includes the main threads
    Index computeThreadCount = 0;

    bool isComputeThread(Index thread) const { return roleOfThread[thread] != ThreadRole::Helper; }
    bool isMainThread(Index thread) const { return roleOfThread[thread] == ThreadRole::Main; }
    Index getPeerGroupCount() const { return static_cast<Index>(dominantFrameOfGroup.size()); }

    /// Returns the part of `computeThreads` that is in `threads`.
    std::span<const Index> getComputeThreads(IndexRange threads) const;
};

ThreadRoles assignRoles(const Run& run);

/// Returns true if the PID of `process` is a rank or another counter, and not one of the operating system.
inline bool hasOrdinalPid(const Run& run, Index process)
{
    // In a large run, some of the system's PIDs are small or equal a rank by chance, but not the first one.
    const bool startsWithOrdinal = run.pids.front() <= 1 || run.pids.front() == run.ranks.front();
    const Id pid = run.pids[process];
    return startsWithOrdinal && pid >= 0 && (pid == run.ranks[process] || pid <= run.getProcessCount());
}

/// Returns true if the times come from the program's own timers. They cover only threads that run the
/// program, under IDs that the user chose.
inline bool hasUserTimers(const Run& run)
{
    return run.measurement.tool.isEmpty();
}

/// Returns true if `run` has several processes, and no more compute threads than processes. A compute thread
/// is then identified by its process.
inline bool areProcessesSingleThreaded(const Run& run, const ThreadRoles& roles)
{
    return run.getProcessCount() > 1 && roles.computeThreadCount <= run.getProcessCount();
}

/// Returns true if `run` has several processes and evidence that they are MPI ranks.
inline bool areProcessesRanks(const Run& run)
{
    return run.getProcessCount() > 1 && (run.ranks.front() != noRank || run.findColumn(metric::mpiTime));
}

/// Returns a number for `thread` that is stable across runs: its OpenMP thread number, its
/// TID if that is a counter, or else its index in the process, which for a compute thread skips the helper
/// threads.
int getThreadNumber(const Run& run, const ThreadRoles& roles, Index thread);

/// Returns a key that orders compute threads by rank, then by index within the process.
inline std::pair<Id, Index> getRankOrderKey(const Run& run, const ThreadRoles& roles, Index thread)
{
    const Index process = run.processByThread[thread];
    return {run.ranks[process] != noRank ? Id{run.ranks[process]} : Id{process},
            roles.indexInProcess[thread]};
}

/// Returns true if `threads` are consecutive by `getRankOrderKey`. PIDs are unordered, so only ranks make
/// processes consecutive.
bool areConsecutiveThreads(const Run& run, const ThreadRoles& roles, std::span<const Index> threads);

} // namespace toposcope
