#pragma once

#include "core/analysis/analysis.h"
#include "core/model/report.h"

#include <span>

namespace toposcope {

/// The size of a run: its processes and its total number of compute threads.
struct RunConfiguration {
    Index processCount = 1;
    Index computeThreadCount = 1;

    /// Returns the mean, rounded if the processes differ.
    Index getThreadsPerProcess() const
    {
        return std::max<Index>(1, (computeThreadCount + processCount / 2) / processCount);
    }
    bool operator==(const RunConfiguration&) const = default;
};

/// Returns the configuration of `run`. Launched processes that the profiler missed are included, and assumed
/// to be like the others.
RunConfiguration getRunConfiguration(const Run& run, const ThreadRoles& roles);

/// The properties that determine whether runs are repeats. It is a function parameter, and does not own
/// `run`.
struct RunTraits {
    const Run* run = nullptr;
    RunConfiguration configuration;
    double meanUsefulSeconds = 0; ///< over the compute threads
};

/// Returns true if the settings of `runs` request different sizes, but the launcher or the program ignored
/// them.
bool areRequestedSizesIgnored(std::span<const RunTraits> runs);

/// Returns the indices of `runs`, grouped into repeats in order of appearance. Repeats have the same
/// configuration, about the same work, and names that differ only in a counter or a timestamp.
std::vector<std::vector<std::size_t>> groupRepeats(std::span<const RunTraits> runs);

/// Returns the durations of the analyzed run, which is in `report`, and of its repeats with the same duration
/// source.
std::vector<double> collectRepeatDurations(const Report& report, const Analysis& analysis,
                                           const std::stop_token& stopToken);

} // namespace toposcope
