#pragma once

#include "core/analysis/thread_roles.h"

#include <optional>

namespace toposcope {

/// One flag per thread.
using ThreadMask = std::vector<std::uint8_t>;

/// A syntax or lookup error in a filter expression.
struct FilterError {
    enum class Kind { MissingNumber, UnknownMetric, MissingRanks, MissingPlacement };

    Kind kind = Kind::MissingNumber;
    QString term;
};

struct FilterResult {
    ThreadMask matches;
    std::optional<FilterError> error; ///< if set, `matches` is empty
};

/// Returns the threads that match every term of `text`. A term is a substring of a name, an ID, a role, a
/// location ("rank 3", "rank 0-7", "node cn1", "cpu 8-15", "socket 1") or a condition ("time > 50", "mpi <=
/// 2"). "time" means `displayedColumn` if that is a time, and else active time.
FilterResult filterThreads(const Run& run, const ThreadRoles& roles, const Column& displayedColumn,
                           const QString& text);

} // namespace toposcope
