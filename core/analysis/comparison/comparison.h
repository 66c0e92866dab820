#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/comparison/repeats.h"
#include "core/analysis/comparison/thread_matching.h"
#include "core/model/report.h"

namespace toposcope {

/// The range of durations of the repeats of one configuration.
struct RepeatSpread {
    std::size_t count = 1;
    double minSeconds = 0;
    double medianSeconds = 0;
    double maxSeconds = 0;

    static RepeatSpread fromDurations(std::vector<double> durations);
    double getRange() const { return maxSeconds - minSeconds; }
};

/// A run's duration, its uncertainty, and its time breakdown.
struct RunTiming {
    std::shared_ptr<const Run> run;
    RunConfiguration configuration;
    double totalUsefulSeconds = 0; ///< the primary metric, summed over the compute threads
    double durationSeconds = 0;
    /// The measurement uncertainty of `durationSeconds`.
    double noiseSeconds = 0;
    RepeatSpread repeats;
    std::optional<TimeBreakdown> breakdown;
    /// The runtimes that make up the communication overhead.
    RuntimeOverhead busiestThreadOverhead;

    static RunTiming fromAnalysis(const Analysis& analysis);
    double getMeanUsefulSeconds() const { return totalUsefulSeconds / configuration.computeThreadCount; }
};

/// Returns true if the same profiler, in any version, made both measurements.
bool haveSameProfiler(const Measurement& left, const Measurement& right);
/// Returns the sampling and quantization error of a time of `seconds` measured on one thread.
double estimateSamplingNoise(const Measurement& measurement, double seconds);

/// The difference between two runs in duration and time breakdown.
struct RunChange {
    enum class Significance { Significant, WithinNoise, WithinRepeats };

    RunTiming before;
    RunTiming after;

    double getDeltaSeconds() const { return after.durationSeconds - before.durationSeconds; }
    /// Returns the relative increase of the duration, or `noValue` if the earlier duration is 0.
    double getRelativeChange() const
    {
        return before.durationSeconds > 0 ? getDeltaSeconds() / before.durationSeconds : noValue;
    }
    double getNoiseSeconds() const { return before.noiseSeconds + after.noiseSeconds; }
    double getRepeatRange() const { return std::max(before.repeats.getRange(), after.repeats.getRange()); }
    Significance getSignificance() const;
    /// Returns true if the change is within the measurement noise or below 0.1%.
    bool isNegligible() const;
    /// Returns true if the later run is significantly slower.
    bool isRegression() const;
    /// Returns true if the change is below `relativeThreshold` and no repeats show the variation between
    /// runs.
    bool needsRepeats(double relativeThreshold) const;
    /// Returns the total useful time of the later run relative to that of the earlier run.
    double getWorkRatio() const { return after.totalUsefulSeconds / before.totalUsefulSeconds; }
    /// Returns true if the later run is faster in the same configuration, although it does far more work.
    bool maySolveDifferentProblems() const;
    /// Returns the smallest significant change of a fraction of the duration, such as the parallel
    /// efficiency.
    double getMinSignificantFraction() const;

    /// Returns false if the clocks differ: a CPU clock counts sleep as off-CPU time, and a wall clock as
    /// thread time.
    bool hasComparableBreakdowns() const;
    double getComponentDelta(TimeComponent component) const;
    /// Returns true if sampling, quantization and the spread of repeats do not explain the difference between
    /// two times per thread.
    bool areTimesDifferent(double beforeSeconds, double afterSeconds) const;
    bool hasComponentChanged(TimeComponent component) const;
    /// Returns the components that explain a significant change, the main one first, and large changes in the
    /// opposite direction.
    std::vector<TimeComponent> getChangedComponents() const;
};

/// The mean of a time metric over the compute threads of two runs.
struct MeanChange {
    double beforeSeconds = 0;
    double afterSeconds = 0;
    bool isSignificant = false;
};

/// The comparison of two runs. It shares ownership of both.
struct Comparison {
    /// Both use a primary metric and a duration source that the two runs have in common.
    Analysis before;
    Analysis after;
    RunChange change;
    ThreadPairing pairing;

    /// Return the findings of only the earlier run, of both runs, and of only the later run. If threads are
    /// paired, an imbalance finding is unchanged only if it has some of the same threads.
    std::vector<const Finding*> getResolvedFindings() const;
    std::vector<const Finding*> getUnchangedFindings() const;
    std::vector<const Finding*> getNewFindings() const;

    /// The thread pairs that are slow in one or both runs.
    struct SlowPairs {
        std::vector<Index> slowInBoth; ///< threads of the later run
        Index onlyBeforeCount = 0;
        Index onlyAfterCount = 0;
    };
    SlowPairs findSlowPairs() const;

    /// Returns nullopt unless both runs have the time metric `key`.
    std::optional<MeanChange> computeMeanChange(QStringView key) const;
    /// Returns the earlier run's values of metric `key`, indexed by the paired thread of the later run. Empty
    /// without pairs.
    std::vector<double> getBaselineValues(QStringView key) const;
    /// Returns after minus before in the primary metric, for each thread of the later run.
    std::vector<double> computeThreadDeltas() const;
};

/// Throws `OperationCanceled` after a stop request on `stopToken`.
Comparison compareRuns(const std::shared_ptr<const Run>& before, const std::shared_ptr<const Run>& after,
                       double relativeThreshold = defaultRelativeThreshold,
                       const std::stop_token& stopToken = {});
/// Also compares the change with the spread of each run's repeats. `before` and `after` are runs of their
/// reports.
Comparison compareRuns(const std::shared_ptr<const Report>& beforeReport, const Run& before,
                       const std::shared_ptr<const Report>& afterReport, const Run& after,
                       double relativeThreshold = defaultRelativeThreshold,
                       const std::stop_token& stopToken = {});

} // namespace toposcope
