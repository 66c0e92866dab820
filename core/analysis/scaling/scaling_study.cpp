#include "core/analysis/scaling/scaling_study.h"

#include "core/util/group_by.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace toposcope {
namespace {

using Entry = ScalingStudy::Entry;

/// The useful time per thread counts as constant if it changes by less than the size to this power, in either
/// direction: by 19% per doubling. Both weak scaling and fully replicated work produce such times.
constexpr double constantTimeExponent = 0.25;
constexpr double percentRoundingError = 0.005;

Entry createEntry(const Analysis& analysis)
{
    Entry entry{RunTiming::fromAnalysis(analysis)};
    for (const Finding& finding : analysis.findings) {
        std::optional<FindingKind>& cause = entry.causes.at(static_cast<std::size_t>(finding.component));
        if (!cause && finding.costSeconds > 0)
            cause = finding.kind;
    }
    entry.mayCountWaitingAsWork = !analysis.hasUsefulTime() || analysis.hasCpuContention() ||
                                  analysis.getFinding(FindingKind::PossibleSpin);
    return entry;
}

/// Analyzes one run at a time, and keeps only its entry and its slow threads.
std::vector<SlowThreads> analyzeRuns(ScalingStudy& study, const std::stop_token& stopToken)
{
    const AnalysisBasis basis = selectCommonBasis(study.report->getRunPointers());
    study.durationSource = basis.durationSource;
    study.hasUsefulTime = basis.primaryMetricKey == metric::usefulTime;
    std::vector<SlowThreads> slowThreads;
    for (const Run& run : study.report->runs) {
        const Analysis analysis =
            analyzeRun(shareRun(study.report, run), study.relativeThreshold, stopToken, basis);
        study.entries.push_back(createEntry(analysis));
        slowThreads.push_back(collectSlowThreads(analysis));
    }
    return slowThreads;
}

void findRepeats(ScalingStudy& study)
{
    std::vector<RunTraits> traits;
    traits.reserve(study.entries.size());
    for (const Entry& entry : study.entries)
        traits.push_back({entry.run.get(), entry.configuration, entry.getMeanUsefulSeconds()});
    study.hasIgnoredSizes = areRequestedSizesIgnored(traits);
    for (std::vector<std::size_t> group : groupRepeats(traits)) {
        const auto getDuration = [&](std::size_t index) { return study.entries[index].durationSeconds; };
        std::ranges::stable_sort(group, {}, getDuration);
        std::vector<double> durations(group.size());
        std::ranges::transform(group, durations.begin(), getDuration);
        const RepeatSpread spread = RepeatSpread::fromDurations(std::move(durations));
        for (const std::size_t index : group) {
            study.entries[index].repeatGroup = study.medianRuns.size();
            study.entries[index].repeats = spread;
        }
        study.medianRuns.push_back(group[(group.size() - 1) / 2]);
    }
}

/// Returns infinity for a duration of 0, so that a run without measurements is never the fastest.
double getRankingDuration(const Entry& entry)
{
    return entry.durationSeconds > 0 ? entry.durationSeconds : std::numeric_limits<double>::infinity();
}

/// Returns the fastest of `runIndices` for each compute thread count.
std::map<Index, std::size_t> findFastestBySize(const std::vector<Entry>& entries, const auto& runIndices)
{
    std::map<Index, std::size_t> fastestBySize;
    for (const auto& [size, indices] : groupBy(
             runIndices, [&](std::size_t index) { return entries[index].configuration.computeThreadCount; }))
        fastestBySize[size] = std::ranges::min(
            indices, {}, [&](std::size_t index) { return getRankingDuration(entries[index]); });
    return fastestBySize;
}

void selectKeyRuns(ScalingStudy& study)
{
    const std::vector<Entry>& entries = study.entries;
    const auto getEntryIndex = [&](auto it) { return static_cast<std::size_t>(it - entries.begin()); };
    const auto fastestBySize = findFastestBySize(entries, std::views::iota(std::size_t{0}, entries.size()));
    study.fastestRunPerSize = {std::from_range, fastestBySize | std::views::values};
    study.largestIndex = study.fastestRunPerSize.back();
    study.fastestIndex = getEntryIndex(std::ranges::min_element(entries, {}, getRankingDuration));
    study.referenceIndex = fastestBySize.size() == 1
                               ? study.report->selectRunsToCompare().first
                               : getEntryIndex(std::ranges::min_element(entries, {}, [](const Entry& entry) {
                                     return entry.configuration.computeThreadCount;
                                 }));
}

template <typename Projection>
bool hasVaryingValue(const std::vector<Entry>& entries, const Projection& projection)
{
    return std::ranges::any_of(entries, [&](const Entry& entry) {
        return std::invoke(projection, entry.configuration) !=
               std::invoke(projection, entries.front().configuration);
    });
}

} // namespace

bool ScalingStudy::isSizedByRanks() const
{
    return entries[largestIndex].configuration.processCount > 1 &&
           std::ranges::all_of(entries, [](const Entry& entry) {
               return entry.configuration.computeThreadCount == entry.configuration.processCount;
           });
}

bool ScalingStudy::isNormal() const
{
    if (findEmptyRun())
        return false;
    if (isScaling())
        return !isPossiblyWeakScaling() && findLargestEfficientRun() == largestIndex;
    if (kind == StudyKind::Repeats)
        return entries.front().repeats.getRange() <=
               relativeThreshold * entries.front().repeats.medianSeconds;
    if (medianRuns.size() > 2)
        return true;
    const auto [beforeIndex, afterIndex] = getVariantPair();
    return !RunChange{entries[beforeIndex], entries[afterIndex]}.isRegression();
}

std::optional<std::size_t> ScalingStudy::findEmptyRun() const
{
    for (const std::size_t runIndex : {referenceIndex, largestIndex}) {
        if (!(entries[runIndex].durationSeconds > 0))
            return runIndex;
    }
    return {};
}

std::pair<std::size_t, std::size_t> ScalingStudy::getVariantPair() const
{
    const std::size_t referenceGroup = entries[referenceIndex].repeatGroup;
    return {medianRuns[referenceGroup], medianRuns[1 - referenceGroup]};
}

ScalingStudy ScalingStudy::reinterpretScaling(ScalingKind scaling) const
{
    ScalingStudy study = *this;
    if (isScaling()) {
        study.kind = scaling == ScalingKind::Strong ? StudyKind::Strong : StudyKind::Weak;
        study.kindSource =
            scaling == report->declaredScaling ? KindSource::Declared : KindSource::UserSelected;
    }
    return study;
}

double ScalingStudy::getIdealSpeedup(const Entry& entry) const
{
    return static_cast<double>(entry.configuration.computeThreadCount) /
           entries[referenceIndex].configuration.computeThreadCount;
}

double ScalingStudy::getIdealTimeRatio(const Entry& entry) const
{
    return kind == StudyKind::Strong ? 1 / getIdealSpeedup(entry) : 1;
}

double ScalingStudy::getEfficiency(const Entry& entry) const
{
    return entries[referenceIndex].durationSeconds > 0
               ? computeRatio(entries[referenceIndex].durationSeconds * getIdealTimeRatio(entry),
                              entry.durationSeconds)
               : noValue;
}

double ScalingStudy::getSpeedup(const Entry& entry) const
{
    return getEfficiency(entry) * getIdealSpeedup(entry);
}

ScalingStudy::PopFactors ScalingStudy::computePopFactors(const Entry& entry) const
{
    PopFactors factors;
    factors.workRatio = computeRatio(entry.totalUsefulSeconds, entries[referenceIndex].totalUsefulSeconds) /
                        (kind == StudyKind::Weak ? getIdealSpeedup(entry) : 1);
    if (!entry.breakdown)
        return factors;
    const double maxUsefulSeconds = entry.breakdown->usefulSeconds + entry.breakdown->imbalanceSeconds;
    factors.loadBalance = computeRatio(entry.breakdown->usefulSeconds, maxUsefulSeconds);
    if (hasUsefulTime) {
        factors.parallelEfficiency = entry.breakdown->getParallelEfficiency();
        factors.communicationEfficiency = computeRatio(maxUsefulSeconds, entry.breakdown->durationSeconds);
    }
    return factors;
}

ScalingStudy::ScalingLoss ScalingStudy::computeLoss(const Entry& entry) const
{
    const Entry& referenceEntry = entries[referenceIndex];
    ScalingLoss loss{entry.durationSeconds - referenceEntry.durationSeconds * getIdealTimeRatio(entry)};
    if (!referenceEntry.breakdown || !entry.breakdown ||
        !RunChange{referenceEntry, entry}.hasComparableBreakdowns())
        return loss;
    for (const TimeComponent component : timeComponents) {
        const double lostSeconds =
            getComponentSeconds(*entry.breakdown, component) -
            getComponentSeconds(*referenceEntry.breakdown, component) * getIdealTimeRatio(entry);
        if (lostSeconds > loss.componentSeconds)
            loss = {loss.seconds, component, lostSeconds};
    }
    return loss;
}

bool ScalingStudy::hasSignificantLoss(const Entry& entry) const
{
    return computeLoss(entry).seconds > relativeThreshold * entry.durationSeconds;
}

std::optional<TimeComponent> ScalingStudy::findMainDifference(std::size_t fastIndex,
                                                              std::size_t slowIndex) const
{
    RunChange change{entries[fastIndex], entries[slowIndex]};
    change.before.repeats = change.after.repeats = {};
    const std::vector<TimeComponent> components = change.getChangedComponents();
    return !components.empty() && change.getRelativeChange() > relativeThreshold
               ? std::optional(components.front())
               : std::nullopt;
}

double ScalingStudy::computeAddedWork(const Entry& entry) const
{
    const double workRatio = computePopFactors(entry).workRatio;
    const bool isLarger =
        entry.configuration.computeThreadCount > entries[referenceIndex].configuration.computeThreadCount;
    return isLarger && entry.breakdown && workRatio > 1 && !isPossiblyWeakScaling()
               ? entry.breakdown->usefulSeconds * (1 - 1 / workRatio)
               : 0;
}

std::vector<std::size_t> ScalingStudy::findBestConfigurations() const
{
    std::vector<std::size_t> bestIndices;
    std::ranges::copy_if(fastestRunPerSize, std::back_inserter(bestIndices), [this](std::size_t index) {
        const RunConfiguration& configuration = entries[index].configuration;
        return std::ranges::any_of(entries, [&](const Entry& otherEntry) {
            return otherEntry.configuration.computeThreadCount == configuration.computeThreadCount &&
                   otherEntry.configuration != configuration;
        });
    });
    return bestIndices;
}

std::size_t ScalingStudy::findLargestEfficientRun() const
{
    // Compares at the printed precision: a run shown as 80% must not be reported as missing 80%.
    const auto it =
        std::find_if(fastestRunPerSize.rbegin(), fastestRunPerSize.rend(), [&](std::size_t index) {
            return getEfficiency(entries[index]) >= targetEfficiency - percentRoundingError;
        });
    return it == fastestRunPerSize.rend() ? fastestRunPerSize.front() : *it;
}

std::optional<std::size_t> ScalingStudy::findEfficiencyDip() const
{
    const auto getCappedEfficiency = [this](std::size_t index) {
        return std::fmin(getEfficiency(entries[index]), 1);
    };
    const std::size_t lowestIndex = std::ranges::min(fastestRunPerSize, {}, getCappedEfficiency);
    const bool isDip = getCappedEfficiency(lowestIndex) <
                       std::min(targetEfficiency, getCappedEfficiency(largestIndex) - 2 * relativeThreshold);
    return isDip ? std::optional(lowestIndex) : std::nullopt;
}

std::optional<ScalingStudy::SuperlinearSpeedup> ScalingStudy::findSuperlinearSpeedup() const
{
    using enum SuperlinearSpeedup::Cause;
    const auto getScaledEfficiency = [this](const Entry& entry) {
        return getIdealSpeedup(entry) > 1 ? std::fmax(getEfficiency(entry), 0) : 0;
    };
    const auto entry = std::ranges::max_element(entries, {}, getScaledEfficiency);
    if (getScaledEfficiency(*entry) < 1 + percentRoundingError)
        return {};
    const auto runIndex = static_cast<std::size_t>(entry - entries.begin());
    const Entry& reference = entries[referenceIndex];
    const auto getUncertainty = [](const Entry& run) { return run.noiseSeconds + run.repeats.getRange(); };
    if (-computeLoss(*entry).seconds <=
        getUncertainty(*entry) + getUncertainty(reference) * getIdealTimeRatio(*entry))
        return SuperlinearSpeedup{runIndex, Noise};
    // The efficiency is the product of two factors: 1 / workRatio, and the gain in parallel efficiency.
    const double workRatio = computePopFactors(*entry).workRatio;
    const bool isGainLargerFactor = workRatio * getEfficiency(*entry) > 1 / workRatio;
    return SuperlinearSpeedup{runIndex,
                              isGainLargerFactor && reference.breakdown ? InefficientReference : LessWork};
}

std::optional<std::pair<std::size_t, std::size_t>> ScalingStudy::findLargestSameSizeDifference() const
{
    const std::map<Index, std::size_t> fastestBySize = findFastestBySize(entries, medianRuns);
    const auto getFastestIndex = [&](std::size_t index) {
        return fastestBySize.at(entries[index].configuration.computeThreadCount);
    };
    const auto getChange = [&](std::size_t index) {
        return RunChange{entries[getFastestIndex(index)], entries[index]};
    };
    const std::size_t slowIndex = std::ranges::max(medianRuns, {}, [&](std::size_t index) {
        return std::fmax(getChange(index).getRelativeChange(), 0);
    });
    const RunChange change = getChange(slowIndex);
    if (change.getRelativeChange() > relativeThreshold &&
        change.getSignificance() == RunChange::Significance::Significant)
        return std::pair(getFastestIndex(slowIndex), slowIndex);
    return {};
}

// With a fixed problem, more processes leave each thread at most the same useful time: that is the limit of
// replicated work and of a saturated memory bus. Only contention within a node adds to it.
bool ScalingStudy::contradictsStrongScaling() const
{
    const Entry& reference = entries[referenceIndex];
    const Entry& largest = entries[largestIndex];
    // Spin-waits grow without limit, and so does false sharing among more threads per process.
    const auto mayGrowWithFixedProblem = [&](const Entry& entry) {
        return entry.mayCountWaitingAsWork || !entry.breakdown ||
               entry.configuration.getThreadsPerProcess() != reference.configuration.getThreadsPerProcess();
    };
    // A fall between two sizes shows that the threads divide a fixed amount of work.
    const auto hasFallingTime = [&](std::size_t smallIndex, std::size_t largeIndex) {
        return entries[largeIndex].getMeanUsefulSeconds() <
               (1 - relativeThreshold) * entries[smallIndex].getMeanUsefulSeconds();
    };
    if (!isScaling() || std::ranges::any_of(entries, mayGrowWithFixedProblem) ||
        std::ranges::adjacent_find(fastestRunPerSize, hasFallingTime) != fastestRunPerSize.end())
        return false;
    const double threadsPerNodeRatio =
        getIdealSpeedup(largest) * reference.run->getNodeCount() / largest.run->getNodeCount();
    const double maxContentionFactor = std::pow(std::max(1.0, threadsPerNodeRatio), constantTimeExponent);
    const double referenceSeconds = reference.getMeanUsefulSeconds();
    const double noiseSeconds = estimateSamplingNoise(reference.run->measurement, referenceSeconds);
    return referenceSeconds > 0 && largest.getMeanUsefulSeconds() > (referenceSeconds + noiseSeconds) *
                                                                        (1 + relativeThreshold) *
                                                                        maxContentionFactor;
}

bool ScalingStudy::isPossiblyWeakScaling() const
{
    const Entry& largestEntry = entries[largestIndex];
    return kind == StudyKind::Strong && kindSource == KindSource::Assumed &&
           computePopFactors(largestEntry).workRatio >=
               std::pow(getIdealSpeedup(largestEntry), 1 - constantTimeExponent);
}

std::vector<FunctionScaling> ScalingStudy::findNonScalingFunctions() const
{
    const Entry& largestEntry = entries[largestIndex];
    if (!hasSignificantLoss(largestEntry))
        return {};
    return selectWorstScaling(functions, getIdealTimeRatio(largestEntry),
                              relativeThreshold * computeLoss(largestEntry).seconds,
                              largestEntry.run->measurement);
}

std::optional<FunctionScaling> ScalingStudy::findMainLossFunction() const
{
    const std::optional<TimeComponent> lossComponent = computeLoss(entries[largestIndex]).component;
    for (const FunctionScaling& function : findNonScalingFunctions()) {
        const Activity activity = function.frame->activity;
        const TimeComponent waitingComponent =
            activity == Activity::Startup ? TimeComponent::StartupAndOffCpu : TimeComponent::Communication;
        if (!isWaiting(activity) || lossComponent == waitingComponent)
            return function;
    }
    return {};
}

ScalingStudy analyzeScaling(const std::shared_ptr<const Report>& report, double relativeThreshold,
                            std::optional<ScalingKind> scaling, const std::stop_token& stopToken)
{
    ScalingStudy study;
    study.report = report;
    study.relativeThreshold = relativeThreshold;
    const std::vector<SlowThreads> slowThreads = analyzeRuns(study, stopToken);
    findRepeats(study);
    selectKeyRuns(study);
    const bool processesVary = hasVaryingValue(study.entries, &RunConfiguration::processCount);
    study.isHybrid = processesVary && hasVaryingValue(study.entries, &RunConfiguration::getThreadsPerProcess);
    if (study.fastestRunPerSize.size() == 1) {
        study.kind = study.medianRuns.size() == 1 ? StudyKind::Repeats : StudyKind::Variants;
        if (!processesVary)
            study.stragglers = analyzeStragglerRecurrence(slowThreads);
        return study;
    }
    study.functions =
        matchFunctionTimes(*study.entries[study.referenceIndex].run, *study.entries[study.largestIndex].run);
    if (const std::optional<ScalingKind> chosenScaling = scaling ? scaling : report->declaredScaling)
        return study.reinterpretScaling(*chosenScaling);
    if (study.contradictsStrongScaling()) {
        study.kind = StudyKind::Weak;
        study.kindSource = ScalingStudy::KindSource::Inferred;
    }
    return study;
}

} // namespace toposcope
