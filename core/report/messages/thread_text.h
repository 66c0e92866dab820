#pragma once

#include "core/analysis/outliers/outliers.h"
#include "core/analysis/thread_filter.h"
#include "core/analysis/thread_roles.h"
#include "core/model/run.h"

namespace toposcope {

/// A sentence gives only the count of a longer list of ranks, CPUs or other numbered units.
inline constexpr std::size_t maxListedNumberCount = 6;

/// Returns where `threads` ran: "on socket 1", "on the last 5 cores in use".
QString formatHardwareLocation(const Run& run, const ThreadRoles& roles, GroupingKind groupingKind,
                               std::span<const Index> threads);
/// Returns "CPU 3", "CPUs 22, 24 and 26", or "40 CPUs".
QString formatCpuList(const Run& run, std::span<const Index> threads);
/// Returns "16 of 76 cores", or "76 cores" if the placement is unknown; empty if the core count is unknown.
QString formatCoreUsage(const Run& run, const ThreadRoles& roles);

/// The name of a set of threads, as one phrase.
struct ThreadSetName {
    QString fullText;  ///< "node cn17 (all 128 threads)", "12 ranks (3, 5, 9 and 9 more)"
    QString shortText; ///< "node cn17", "12 ranks"
    bool isPlural = true;
    /// True if `shortText` is only a number of compute units, such as "12 ranks".
    bool isBareCount = false;

    /// Returns the name followed by `verb`, which is given in the plural: "take" gives "node cn17 takes".
    QString formatShortWithVerb(const QString& verb) const { return shortText + ' ' + conjugateVerb(verb); }
    QString formatFullWithVerb(const QString& verb) const { return fullText + ' ' + conjugateVerb(verb); }
    QString conjugateVerb(const QString& verb) const;
};

/// Returns the name of `threads`, which must be ascending. If only some can be listed, `primaryThread` is
/// among them.
ThreadSetName formatThreadSet(const Run& run, const ThreadRoles& roles, GroupingKind groupingKind,
                              std::span<const Index> threads, Index primaryThread = noIndex);

/// Returns "rank" or "process" if each process has one compute thread, else "thread".
QString getComputeUnitNoun(const Run& run, const ThreadRoles& roles);
/// Returns "rank" or "process".
QString getProcessNoun(const Run& run);
/// Returns a name such as "rank 3" or "thread 4712 of rank 3 on cn17".
QString formatComputeUnitName(const Run& run, const ThreadRoles& roles, Index thread);

/// Returns the error message for `result`, or an empty string if the filter is valid.
QString formatFilterError(const FilterResult& result);

} // namespace toposcope
