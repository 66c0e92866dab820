#pragma once

#include "core/analysis/thread_roles.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <span>

namespace toposcope {

/// The parallel runtimes that a run uses, and the time that its compute threads spend in them.
struct RuntimeOverhead {
    bool usesOpenMp = false;
    /// Mean seconds per compute thread, excluding startup. Unclassified waiting is stored under the compute
    /// activity.
    std::map<Activity, double> waitingSeconds;
    /// Mean seconds per compute thread for copying messages, which counts as useful time.
    double transferSeconds = 0;
    /// The total waiting time as a fraction of the compute threads' active time.
    double waitingFraction = 0;

    /// Returns the activities with more than 10% of the waiting time, in descending order.
    std::vector<Activity> getDominantActivities() const;
};

RuntimeOverhead computeRuntimeOverhead(const Run& run, std::span<const Index> computeThreads);

/// The measurement that gives a run's duration, in order of preference.
enum class DurationSource { WallTime, ElapsedTime, Steps, ActiveTime };

/// Returns the preferred source that all `runs` have, so that their durations are comparable.
DurationSource selectDurationSource(std::span<const Run* const> runs);
/// Returns the wall time, or a duration that is derived from the compute threads.
double getRunDuration(const Run& run, const ThreadRoles& roles, DurationSource source);

enum class TimeComponent { Useful, Imbalance, Communication, StartupAndOffCpu };
inline constexpr std::array timeComponents = {TimeComponent::Useful, TimeComponent::Imbalance,
                                              TimeComponent::Communication, TimeComponent::StartupAndOffCpu};

/// The breakdown of a run's duration over its compute threads. The four components add up to
/// `durationSeconds`.
struct TimeBreakdown {
    double durationSeconds = 0;
    double usefulSeconds = 0;    ///< the mean useful time
    double imbalanceSeconds = 0; ///< the maximum useful time minus the mean
    /// The communication overhead: the time that even the busiest thread spends in MPI, OpenMP and locks. The
    /// mean time in those runtimes is larger, since it includes waiting for the busiest thread.
    double communicationSeconds = 0;
    double startupAndOffCpuSeconds = 0; ///< launch, startup, sleep, or waiting for a CPU

    double getParallelEfficiency() const
    {
        return durationSeconds > 0 ? usefulSeconds / durationSeconds : noValue;
    }
    double getMaxLossSeconds() const
    {
        return std::max({imbalanceSeconds, communicationSeconds, startupAndOffCpuSeconds});
    }
};

double getComponentSeconds(const TimeBreakdown& breakdown, TimeComponent component);

TimeBreakdown computeTimeBreakdown(const Run& run, const Column& primaryMetric, const ThreadRoles& roles,
                                   double durationSeconds);

/// How many compute threads exist at the same time.
struct Concurrency {
    /// The total useful time divided by the run's duration.
    double averageParallelism = 0;
    /// The maximum over all nodes.
    Index maxConcurrentThreads = 0;
    /// True if the lifetimes of a process's threads mostly do not overlap, so that their mean does not
    /// describe the run.
    bool hasShortLivedThreads = false;
};

Concurrency computeConcurrency(const Run& run, const Column& primaryMetric, const ThreadRoles& roles,
                               const RuntimeOverhead& runtimeOverhead, double durationSeconds);

} // namespace toposcope
