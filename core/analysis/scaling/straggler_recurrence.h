#pragma once

#include "core/analysis/analysis.h"

#include <array>
#include <span>
#include <variant>

namespace toposcope {

/// The threads that delay one run.
struct SlowThreads {
    std::shared_ptr<const Run> run;
    std::vector<Index> threads; ///< the slowest comes first
    /// For each of `threads`, its number within its process, which is stable across runs.
    std::vector<int> threadNumbers;
};

SlowThreads collectSlowThreads(const Analysis& analysis);

/// Whether the slow threads of runs with the same configuration recur at the same location.
struct StragglerRecurrence {
    /// `Thread` is the thread index in a run's only process.
    enum class LocationKind { Rank, Thread, Node, Cpu };
    static constexpr std::array locationKinds = {LocationKind::Rank, LocationKind::Thread, LocationKind::Node,
                                                 LocationKind::Cpu};

    /// A node's name, or the number of a rank, thread or CPU.
    using Location = std::variant<int, QString>;

    /// The ranks, nodes or CPUs that are slow most often.
    struct RecurringLocation {
        LocationKind locationKind = LocationKind::Rank;
        std::size_t runCount = 0;             ///< the number of runs in which each of them is slow
        std::vector<Location> locations = {}; ///< ascending
    };

    /// The indices of the runs that have a straggler, each with its slowest thread.
    std::vector<std::pair<std::size_t, Index>> slowestThreads;
    /// Of the location kinds that the reports record: those that recur in most of these runs, and those that
    /// vary.
    std::vector<RecurringLocation> recurringLocations;
    std::vector<LocationKind> varyingKinds;
};

StragglerRecurrence analyzeStragglerRecurrence(std::span<const SlowThreads> runs);

} // namespace toposcope
