#pragma once

#include "core/analysis/comparison/function_changes.h"
#include "core/analysis/functions/frame_balance.h"
#include "core/report/tables/table.h"

#include <span>

namespace toposcope {

/// The number of significant digits that a profile stores. More would show only representation error.
inline constexpr int profileDigitCount = 7;

/// The data of one row in a table of functions and loops. A column needs only the members that it shows.
struct FrameRecord {
    const Frame* frame = nullptr;
    const Run* run = nullptr;
    const FrameBalance* balance = nullptr;
    const FunctionChange* change = nullptr;
    /// The thread with the highest time or, in a comparison, with the largest change.
    Index maxThread = noIndex;
};

/// Returns all columns, from which each output selects its own. `decimals` applies to the displayed times.
ColumnDefinitions<FrameRecord> defineFrameColumns(int decimals = 2);
std::vector<FrameRecord> createFrameRecords(const Run& run, std::span<const FrameBalance> balances,
                                            std::span<const Index> frameIds);
FrameRecord createChangeRecord(const FunctionChange& change);

/// Returns the top `maxFunctionCount` compute functions, or waiting functions if `selectsWaiting` is true,
/// each followed by its main loops.
Table createFunctionTable(const Run& run, std::span<const FrameBalance> balances, bool selectsWaiting,
                          std::size_t maxFunctionCount);
/// Returns the table of compute functions. It has no rows without a profile.
Table createTopFunctionsTable(const Analysis& analysis, std::size_t maxFunctionCount);
/// Returns a table of the first ten `changes`.
Table createFunctionChangesTable(std::span<const FunctionChange> changes);

} // namespace toposcope
