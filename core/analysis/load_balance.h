#pragma once

#include "core/analysis/statistics.h"
#include "core/analysis/thread_roles.h"

namespace toposcope {

/// The load balance of the compute threads. Undefined for a single thread.
struct Balance {
    Index threadCount = 0;
    double mean = noValue;
    double max = noValue;
    /// mean / max, and the three factors whose product it is.
    double loadBalance = noValue;
    double betweenNodes = noValue;
    double betweenProcesses = noValue;
    double betweenThreads = noValue;
    /// max - mean: the maximum saving from perfect load balance.
    double imbalanceTime = noValue;
    double imbalancePercent = noValue;
};

Balance computeBalance(const Run& run, const Column& column, const ThreadRoles& roles);

struct CentralTendency {
    double median = noValue;
    double mean = noValue;
};

/// Returns the median and mean of `column` over the compute threads in `threads`.
CentralTendency computeCentralTendency(const Column& column, const ThreadRoles& roles, IndexRange threads);

/// Ratios over the compute threads.
struct Efficiency {
    double activityRatio = noValue;
    double affinityStability = noValue;
    double waitingFraction = noValue;
    double speedupWithoutWaiting = noValue;
    /// At most the inverse of the parallel efficiency.
    double speedupWithoutWaitingOrImbalance = noValue;
};

Efficiency computeEfficiency(const Run& run, std::span<const Index> computeThreads, double durationSeconds);

/// Returns the useful time column if the run has any useful time, else the active time column.
const Column& selectPrimaryMetric(const Run& run);

} // namespace toposcope
