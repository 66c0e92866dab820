#pragma once

#include "core/analysis/thread_roles.h"

namespace toposcope {

/// Per-step statistics of a run over its compute threads.
struct StepStatistics {
    std::vector<double> sum;
    std::vector<double> max;
    std::vector<Index> slowestThreads; ///< `noIndex` for a step in which all times are zero
    Index computeThreadCount = 0;

    double getMean(Index step) const { return computeThreadCount == 0 ? 0 : sum[step] / computeThreadCount; }
};

/// Returns the statistics over the compute threads in `threads`. `run` must have a time series.
StepStatistics computeStepStatistics(const Run& run, const ThreadRoles& roles, IndexRange threads);

/// Returns the ranges of `slices` in which about one thread per process is active, although the processes
/// have more.
std::vector<IndexRange> findSerialPhases(const TimeSeries& slices, const StepStatistics& statistics,
                                         Index processCount);

} // namespace toposcope
