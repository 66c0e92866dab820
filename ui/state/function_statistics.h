#pragma once

#include "core/analysis/comparison/function_changes.h"
#include "core/analysis/functions/frame_balance.h"
#include "core/analysis/layout/thread_columns.h"

#include <memory>
#include <mutex>

namespace toposcope {

/// The data of the functions view and its heat map: per-frame statistics of a run or, in a comparison, the
/// change of each function.
struct FunctionStatistics {
    /// `comparison` may be null. The run must have a profile.
    FunctionStatistics(const Analysis& analysis, const Comparison* comparison);

    /// The run's profile, or the per-thread differences. The vectors below are indexed by its frame IDs.
    std::shared_ptr<const FlatProfile> profile;
    bool isChange = false;
    std::vector<FrameBalance> balances;         ///< empty if `isChange`
    std::vector<FunctionChange> changes;        ///< only if `isChange`
    std::vector<ThreadChange> maxThreadChanges; ///< only if `isChange`
    QStringList names;                          ///< short names
    /// Frame IDs with compute before waiting, each sorted by imbalance or absolute change.
    std::vector<Index> functions;
    /// The columns of the sparkline in each table row.
    ThreadColumns sparklineColumns;

    const Frame& getFrame(Index frameId) const { return profile->frames[frameId]; }
    /// Returns true if the imbalance or change of `frameId` is significant.
    bool isSignificant(Index frameId) const
    {
        return isChange ? changes[frameId].isSignificant : balances[frameId].isSignificant;
    }
};

/// Computes `FunctionStatistics` on the first thread that requests it, so that the initial display does not
/// wait for it.
class LazyFunctionStatistics {
public:
    /// Every call must pass the same arguments.
    const FunctionStatistics& getOrCompute(const Analysis& analysis, const Comparison* comparison) const
    {
        std::call_once(m_onceFlag,
                       [&] { m_statistics = std::make_unique<FunctionStatistics>(analysis, comparison); });
        return *m_statistics;
    }

private:
    mutable std::once_flag m_onceFlag;
    mutable std::unique_ptr<FunctionStatistics> m_statistics;
};

} // namespace toposcope
