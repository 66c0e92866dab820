#pragma once

#include "core/analysis/analysis.h"

namespace toposcope {

/// The most likely cause of a finding. Unlike the finding, it is not proven by the data.
enum class LikelyCause {
    ImpliedByKind, ///< the finding's kind has only one cause

    // Slow threads
    SpinWait,
    CpuContention,
    MessageCopying,
    Io,
    Kernel,
    MainThreadShare,
    MainThreadSerialWork,
    PeerGroupSizes,
    SlowNode,
    ThreadIndexPattern,
    IncreasingWork,
    DecreasingWork,
    ExclusiveWork,
    FewerThreadsInProcess,
    DataDecomposition,
    WorkDistribution,

    // Placement
    HardwareOrRankOrder,
    SharedCores,
    SlowHardware,

    // Waiting
    WaitingForCpuContention,
    WaitingForOffCpuThread,
    WaitingForImbalance,
    Runtime,
    RuntimeBesideImbalance,

    // Serial time
    SequentialThreads,
    SerialIdleTime,
    SerialRegion,

    // Off-CPU time
    BlockedThread,
    UntimedCode,
    ParallelLaunch,
    LaunchOrBlocking,
    Blocking,
};

LikelyCause findLikelyCause(const Analysis& analysis, const Finding& finding);

/// Returns the activities that make up the communication overhead, by descending time. If the busiest thread
/// does not wait, it returns those of the mean waiting time.
std::vector<Activity> findOverheadActivities(const Analysis& analysis);

} // namespace toposcope
