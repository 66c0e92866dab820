#pragma once

#include "core/analysis/comparison/function_changes.h"
#include "core/analysis/functions/frame_balance.h"

namespace toposcope {

/// Returns a function's short name, or "loop at solver.c:12-30".
QString formatFrameName(const Frame& frame);
/// Returns a name such as "MPI_Wait (waiting)", for tables that do not list waiting separately.
QString formatFrameNameWithActivity(const Frame& frame);
/// Returns the unabbreviated name; for a loop, with its function.
QString formatFullFrameName(const FlatProfile& profile, Index frameId);
/// Returns the source lines and the module of `frame`, as far as they are known.
QString formatFrameLocation(const Frame& frame);
/// Returns a metric for the time in `frameId`, or for its change if `isChange` is true.
Metric createFrameMetric(const FlatProfile& profile, Index frameId, bool isChange);
/// Formats `source` without its directory: "solver.c:12-30".
QString formatShortSource(const SourceRange& source);
/// Returns a name such as "rank 11", or an en dash for `noIndex`.
QString formatThreadName(const Run& run, Index thread);

QString getNoProfileMessage();
QString formatMissingProfilesNote(Index threadCount);
/// Returns a note that names the thread from whose profile that of `thread` is estimated.
QString formatEstimatedProfileNote(const Run& run, const FlatProfile& profile, Index thread);
/// Returns notes on the number of estimated and missing profiles.
QStringList createProfileNotes(const FlatProfile& profile);

/// Returns a sentence that names the slowest thread in the frame and its excess.
QString formatFrameImbalance(const Run& run, const FrameBalance& balance);
QString formatFunctionChange(const Run& run, const FunctionChange& entry, const ThreadChange& largestChange);
/// Returns the error message for a `name` for which `findFramesByName` found no frame or several.
QString formatFrameLookupError(const FlatProfile& profile, const QString& name);

/// Returns a sentence on the costliest imbalance in computation, or one that says there is none.
QString formatFunctionsHeadline(const Run& run, std::span<const FrameBalance> balances);

} // namespace toposcope
