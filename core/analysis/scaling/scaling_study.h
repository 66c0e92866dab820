#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/comparison/comparison.h"
#include "core/analysis/comparison/repeats.h"
#include "core/analysis/scaling/function_scaling.h"
#include "core/analysis/scaling/straggler_recurrence.h"

namespace toposcope {

/// Repeats and variants have a single size. Variants differ in another respect, such as before and after a
/// fix.
enum class StudyKind { Strong, Weak, Repeats, Variants };

/// The scaling analysis of a report's runs. It stores a few values per run, and shares ownership of the
/// report.
struct ScalingStudy {
    /// The source of the choice between strong and weak scaling.
    enum class KindSource {
        Assumed,  ///< strong, as the default
        Inferred, ///< weak, because the data contradicts strong scaling
        Declared,
        UserSelected,
    };

    struct Entry : RunTiming {
        std::size_t repeatGroup = 0; ///< shared by repeats
        /// For each component of the time breakdown, the kind of the costliest finding that explains it.
        std::array<std::optional<FindingKind>, timeComponents.size()> causes = {};
        /// True if the useful time may include spin-waits, or time in which a thread waited for a CPU.
        bool mayCountWaitingAsWork = false;
    };

    /// The factors of the POP model. Parallel efficiency is load balance times communication efficiency.
    struct PopFactors {
        double parallelEfficiency = noValue;
        double loadBalance = noValue;
        double communicationEfficiency = noValue;
        /// Total useful time relative to the reference run; per compute thread under weak scaling.
        double workRatio = noValue;
    };

    /// The seconds by which a run misses ideal scaling, and the component that holds most of them.
    struct ScalingLoss {
        double seconds = 0;
        std::optional<TimeComponent> component = {};
        double componentSeconds = 0;
    };

    /// The cause of an efficiency above 100%.
    struct SuperlinearSpeedup {
        enum class Cause { Noise, InefficientReference, LessWork };

        std::size_t runIndex = 0;
        Cause cause = Cause::Noise;
    };

    static constexpr double targetEfficiency = toposcope::targetEfficiency;

    std::shared_ptr<const Report> report;
    std::vector<Entry> entries; ///< in the report's order
    StudyKind kind = StudyKind::Strong;
    KindSource kindSource = KindSource::Assumed;
    DurationSource durationSource = DurationSource::ActiveTime;
    bool hasUsefulTime = false; ///< true if every run has it; else the primary metric is active time
    double relativeThreshold = defaultRelativeThreshold;

    std::size_t referenceIndex = 0; ///< the first run with the fewest compute threads
    std::size_t fastestIndex = 0;   ///< the run with the shortest duration
    std::size_t largestIndex = 0;   ///< the fastest of the runs with the most compute threads
    /// The fastest run of each size, by ascending size.
    std::vector<std::size_t> fastestRunPerSize;
    /// The run of median duration of each repeat group, in report order.
    std::vector<std::size_t> medianRuns;
    /// True if both the process count and the threads per process vary.
    bool isHybrid = false;
    /// True if the settings request different sizes, but all runs have the same size.
    bool hasIgnoredSizes = false;

    /// Times in the reference run and the largest run. Empty for a single size, or without profiles.
    std::vector<FunctionScaling> functions;
    /// Set only if all runs have the same configuration.
    std::optional<StragglerRecurrence> stragglers;

    bool isScaling() const { return kind == StudyKind::Strong || kind == StudyKind::Weak; }
    /// Returns true if the runs differ in size, and neither the report nor the user chose strong or weak
    /// scaling.
    bool isKindUndeclared() const
    {
        return isScaling() && (kindSource == KindSource::Assumed || kindSource == KindSource::Inferred);
    }
    /// Returns true if every run has one compute thread per process, and the largest has several processes.
    bool isSizedByRanks() const;
    /// Returns false if the largest run misses `targetEfficiency` or may be weak scaling, if repeats vary by
    /// more than the outlier threshold, or if the second of two variants is a regression.
    bool isNormal() const;
    /// Returns the reference run or the largest run if its duration is 0, so that no ratio is defined.
    std::optional<std::size_t> findEmptyRun() const;
    /// Returns the median runs of the reference's repeat group and of the other one. Requires two groups.
    std::pair<std::size_t, std::size_t> getVariantPair() const;
    /// Returns a copy of the study interpreted as `scaling`. This has no effect for runs of a single size.
    ScalingStudy reinterpretScaling(ScalingKind scaling) const;

    double getIdealSpeedup(const Entry& entry) const;
    /// Returns the ideal duration of `entry` as a fraction of the reference duration.
    double getIdealTimeRatio(const Entry& entry) const;
    /// Returns the speedup; under weak scaling, the scaled speedup.
    double getSpeedup(const Entry& entry) const;
    double getEfficiency(const Entry& entry) const;
    PopFactors computePopFactors(const Entry& entry) const;
    ScalingLoss computeLoss(const Entry& entry) const;
    /// Returns true if `entry` misses ideal scaling by more than the outlier threshold.
    bool hasSignificantLoss(const Entry& entry) const;
    /// Returns the component that explains most of the extra duration of the run `slowIndex`, if that exceeds
    /// the outlier threshold.
    std::optional<TimeComponent> findMainDifference(std::size_t fastIndex, std::size_t slowIndex) const;
    /// Returns the seconds of mean useful time in excess of ideal scaling.
    double computeAddedWork(const Entry& entry) const;

    /// Returns those of `fastestRunPerSize` whose size was also run in another configuration.
    std::vector<std::size_t> findBestConfigurations() const;
    /// Returns the fastest run of the largest size that reaches `targetEfficiency`, or else that of the
    /// reference size.
    std::size_t findLargestEfficientRun() const;
    /// Returns the fastest run of an intermediate size whose efficiency is poor and clearly below that of the
    /// largest run.
    std::optional<std::size_t> findEfficiencyDip() const;
    /// Returns the most efficient run if its efficiency is above 100%.
    std::optional<SuperlinearSpeedup> findSuperlinearSpeedup() const;
    /// Returns the median runs of the two repeat groups of equal size whose durations differ most, the faster
    /// one first, if the difference is significant.
    std::optional<std::pair<std::size_t, std::size_t>> findLargestSameSizeDifference() const;
    /// Returns true if the useful time grows by more than any problem of a fixed size explains.
    bool contradictsStrongScaling() const;
    /// Returns true if strong scaling is only assumed and the total work grows almost linearly with the size.
    bool isPossiblyWeakScaling() const;
    /// Returns the few functions that miss ideal scaling by the most, the worst first.
    std::vector<FunctionScaling> findNonScalingFunctions() const;
    /// Returns the first of them that can explain the main loss of the largest run.
    std::optional<FunctionScaling> findMainLossFunction() const;
};

/// Analyzes the runs of `report`. `scaling` overrides the kind that the report declares or the data implies.
/// Throws `OperationCanceled` after a stop request on `stopToken`.
ScalingStudy analyzeScaling(const std::shared_ptr<const Report>& report,
                            double relativeThreshold = defaultRelativeThreshold,
                            std::optional<ScalingKind> scaling = {}, const std::stop_token& stopToken = {});

} // namespace toposcope
