#include "core/analysis/time_series_statistics.h"

namespace toposcope {

StepStatistics computeStepStatistics(const Run& run, const ThreadRoles& roles, IndexRange threads)
{
    const Index stepCount = run.timeSeries->stepCount;
    StepStatistics statistics{std::vector<double>(stepCount), std::vector<double>(stepCount),
                              std::vector(stepCount, noIndex)};
    for (const Index thread : roles.getComputeThreads(threads)) {
        ++statistics.computeThreadCount;
        const std::span<const float> seconds = run.timeSeries->getThreadSeconds(thread);
        for (Index step = 0; step < stepCount; ++step) {
            statistics.sum[step] += seconds[step] > 0 ? seconds[step] : 0;
            if (seconds[step] > statistics.max[step]) {
                statistics.max[step] = seconds[step];
                statistics.slowestThreads[step] = thread;
            }
        }
    }
    return statistics;
}

std::vector<IndexRange> findSerialPhases(const TimeSeries& slices, const StepStatistics& statistics,
                                         Index processCount)
{
    std::vector<IndexRange> phases;
    for (Index slice = 0; slice < slices.stepCount && statistics.computeThreadCount >= 2 * processCount;
         ++slice) {
        const double activeThreadsPerProcess = statistics.sum[slice] / slices.sliceSeconds / processCount;
        if (activeThreadsPerProcess < 0.25 || activeThreadsPerProcess > 1.5)
            continue;
        if (phases.empty() || phases.back().last != slice)
            phases.push_back({slice, slice});
        ++phases.back().last;
    }
    return phases;
}

} // namespace toposcope
