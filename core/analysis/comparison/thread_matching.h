#pragma once

#include "core/analysis/thread_roles.h"

namespace toposcope {

/// Maps each thread of a later run to the corresponding thread of an earlier run.
struct ThreadPairing {
    enum class MatchCriterion {
        None,
        Rank,
        Cpu,
        Id,       ///< user-defined IDs, or the same run imported twice
        Position, ///< the thread index in the only process
    };

    MatchCriterion criterion = MatchCriterion::None;
    /// For each thread of the later run, its paired thread or `noIndex`. Empty if `criterion` is `None`.
    std::vector<Index> partners = {};
    Index pairCount = 0;

    explicit operator bool() const { return pairCount > 0; }
};

/// Pairs the processes of two runs with the same configuration by rank, or else by pinned CPU, and then the
/// threads of each pair. PID order is not used, since ranks start in any order.
ThreadPairing matchThreads(const Run& before, const ThreadRoles& rolesBefore, const Run& after,
                           const ThreadRoles& rolesAfter);

} // namespace toposcope
