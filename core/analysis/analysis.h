#pragma once

#include "core/analysis/finding.h"
#include "core/analysis/load_balance.h"
#include "core/analysis/time_breakdown.h"
#include "core/model/report.h"
#include "core/util/cancellation.h"

namespace toposcope {

/// The minimum parallel efficiency of a healthy run, and the minimum efficiency of a run that scales well.
inline constexpr double targetEfficiency = 0.8;
/// A loss is significant from this fraction of the run's duration.
inline constexpr double significantCostFraction = 0.05;

/// The analysis result of one run. It shares ownership of the run, so it is valid on any thread for as long
/// as it exists.
struct Analysis {
    std::shared_ptr<const Run> run;
    const Column* primaryMetric = nullptr; ///< a column of `run`
    double relativeThreshold = defaultRelativeThreshold;
    ThreadRoles roles;
    Balance balance;
    Efficiency efficiency;
    RuntimeOverhead runtimeOverhead;
    /// The compute thread with the highest primary metric. The others wait for it; its own waiting is
    /// communication overhead.
    Index busiestThread = 0;
    RuntimeOverhead busiestThreadOverhead;
    DurationSource durationSource = DurationSource::ActiveTime;
    double durationSeconds = 0;
    Concurrency concurrency;
    /// Empty if the threads are short-lived, since a breakdown over all of them would be misleading.
    std::optional<TimeBreakdown> breakdown;
    /// Empty if the data cannot decide.
    std::optional<bool> isHealthy;
    Outliers outliers;             ///< in the primary metric
    std::vector<Finding> findings; ///< by descending cost

    /// Returns the threads that every displayed mean and ratio covers, in ascending order: all except the
    /// helper threads.
    std::span<const Index> getComputeThreads() const { return roles.computeThreads; }
    /// Returns those of them that are in `threads`.
    std::span<const Index> getComputeThreads(IndexRange threads) const
    {
        return roles.getComputeThreads(threads);
    }

    bool isSignificantCost(double seconds) const
    {
        return seconds >= significantCostFraction * durationSeconds;
    }
    /// Returns the costliest finding of `kind`, or null.
    const Finding* getFinding(FindingKind kind) const;
    bool hasCpuContention() const
    {
        return getFinding(FindingKind::Oversubscribed) || getFinding(FindingKind::SharedCpu);
    }
    /// Returns true if the threads of `finding` lose their time in a function that is a suspected spin-wait.
    bool isPossibleSpinWait(const Finding& finding) const;
    /// Returns true if the waiting time is only a consequence of the load imbalance.
    bool isWaitingDueToImbalance() const;
    /// Returns true if the data separates computation from waiting.
    bool hasUsefulTime() const;
    /// Returns the compute thread to inspect first: the worst outlier, or else the busiest thread.
    Index getWorstThread() const;
    /// Returns the number of high and low outliers, excluding the class `Overloaded`.
    Index getOutlierCount() const;
};

/// The quantities on which an analysis is based.
struct AnalysisBasis {
    QStringView primaryMetricKey = metric::activeTime;
    DurationSource durationSource = DurationSource::ActiveTime;
};

/// Returns the best basis that all `runs` have, so that their results are comparable.
AnalysisBasis selectCommonBasis(std::span<const Run* const> runs);

/// Returns a pointer to `run`, a run of `report`, that shares ownership of `report`.
inline std::shared_ptr<const Run> shareRun(const std::shared_ptr<const Report>& report, const Run& run)
{
    return {report, &run};
}

/// Analyzes `run`, by default on its own best `basis`. Throws `OperationCanceled` after a stop request on
/// `stopToken`.
Analysis analyzeRun(const std::shared_ptr<const Run>& run,
                    double relativeThreshold = defaultRelativeThreshold,
                    const std::stop_token& stopToken = {}, std::optional<AnalysisBasis> basis = {});

} // namespace toposcope
