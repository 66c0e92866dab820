#include "core/analysis/comparison/comparison.h"

#include "core/analysis/scaling/straggler_recurrence.h"
#include "core/analysis/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace toposcope {

RepeatSpread RepeatSpread::fromDurations(std::vector<double> durations)
{
    const Statistics statistics = computeStatistics(std::move(durations));
    return {statistics.count, statistics.min, statistics.median, statistics.max};
}

bool haveSameProfiler(const Measurement& left, const Measurement& right)
{
    // The version follows the name after a space.
    return left.tool.section(' ', 0, 0) == right.tool.section(' ', 0, 0);
}

// The total sample count varies between two runs, unlike within one run (`NoiseModel`).
double estimateSamplingNoise(const Measurement& measurement, double seconds)
{
    return measurement.resolution / 2 + std::sqrt(measurement.samplingPeriod * std::max(seconds, 0.0));
}

RunTiming RunTiming::fromAnalysis(const Analysis& analysis)
{
    const Measurement& measurement = analysis.run->measurement;
    const RunConfiguration configuration = getRunConfiguration(*analysis.run, analysis.roles);
    const double durationSeconds = analysis.durationSeconds;
    // A clock has an error of at most one tick, whereas active time is a sample count.
    const double noiseSeconds = analysis.durationSource == DurationSource::ActiveTime
                                    ? estimateSamplingNoise(measurement, durationSeconds)
                                    : measurement.resolution / 2 + measurement.samplingPeriod;
    return {analysis.run,
            configuration,
            analysis.balance.mean * configuration.computeThreadCount,
            durationSeconds,
            noiseSeconds,
            {1, durationSeconds, durationSeconds, durationSeconds},
            analysis.breakdown,
            analysis.busiestThreadOverhead};
}

RunChange::Significance RunChange::getSignificance() const
{
    const double distance = std::abs(getDeltaSeconds());
    if (distance <= getNoiseSeconds())
        return Significance::WithinNoise;
    return distance <= getRepeatRange() ? Significance::WithinRepeats : Significance::Significant;
}

bool RunChange::isNegligible() const
{
    constexpr double minRelativeChange = 0.001;
    return getSignificance() == Significance::WithinNoise ||
           std::abs(getRelativeChange()) < minRelativeChange;
}

bool RunChange::isRegression() const
{
    return getSignificance() == Significance::Significant && !isNegligible() && getDeltaSeconds() > 0;
}

bool RunChange::needsRepeats(double relativeThreshold) const
{
    return before.repeats.count <= 1 && after.repeats.count <= 1 && !isNegligible() &&
           std::abs(getRelativeChange()) < relativeThreshold;
}

bool RunChange::maySolveDifferentProblems() const
{
    constexpr double minWorkRatio = 1.5;
    return before.configuration == after.configuration && getDeltaSeconds() < 0 &&
           getWorkRatio() >= minWorkRatio && std::isfinite(getWorkRatio());
}

double RunChange::getMinSignificantFraction() const
{
    constexpr double minFraction = 0.01;
    return std::max(minFraction, getNoiseSeconds() / std::max(before.durationSeconds, after.durationSeconds));
}

bool RunChange::hasComparableBreakdowns() const
{
    return before.breakdown && after.breakdown &&
           (before.run->measurement.clock == after.run->measurement.clock || hasUserTimers(*before.run) ||
            hasUserTimers(*after.run));
}

double RunChange::getComponentDelta(TimeComponent component) const
{
    return before.breakdown && after.breakdown ? getComponentSeconds(*after.breakdown, component) -
                                                     getComponentSeconds(*before.breakdown, component)
                                               : noValue;
}

bool RunChange::areTimesDifferent(double beforeSeconds, double afterSeconds) const
{
    const double noiseSeconds = std::hypot(estimateSamplingNoise(before.run->measurement, beforeSeconds),
                                           estimateSamplingNoise(after.run->measurement, afterSeconds));
    return std::abs(afterSeconds - beforeSeconds) > std::max(noiseSeconds, getRepeatRange());
}

bool RunChange::hasComponentChanged(TimeComponent component) const
{
    return before.breakdown && after.breakdown && hasComparableBreakdowns() &&
           areTimesDifferent(getComponentSeconds(*before.breakdown, component),
                             getComponentSeconds(*after.breakdown, component));
}

std::vector<TimeComponent> RunChange::getChangedComponents() const
{
    if (getSignificance() != Significance::Significant)
        return {};
    const auto getExplainedFraction = [&](TimeComponent component) {
        return getComponentDelta(component) / getDeltaSeconds();
    };
    std::vector<TimeComponent> components;
    std::ranges::copy_if(timeComponents, std::back_inserter(components), [&](TimeComponent component) {
        return hasComponentChanged(component) && std::abs(getExplainedFraction(component)) >= 0.2;
    });
    std::ranges::sort(components, std::greater(), getExplainedFraction);
    return components.empty() || getExplainedFraction(components.front()) < 0 ? std::vector<TimeComponent>()
                                                                              : components;
}

namespace {

bool areEquivalentFindings(const ThreadPairing& pairing, const Finding& beforeFinding,
                           const Finding& afterFinding)
{
    if (beforeFinding.kind != afterFinding.kind)
        return false;
    if (!isImbalanceKind(afterFinding.kind) || !pairing || beforeFinding.threads.empty() ||
        afterFinding.threads.empty())
        return true;
    return std::ranges::any_of(afterFinding.threads, [&](Index thread) {
        return std::ranges::binary_search(beforeFinding.threads, pairing.partners[thread]);
    });
}

/// Returns the findings of one run that have, or lack, an equivalent in the other run.
std::vector<const Finding*> filterFindings(const Comparison& comparison, bool isEarlier, bool otherHasIt)
{
    std::vector<const Finding*> findings;
    for (const Finding& finding : (isEarlier ? comparison.before : comparison.after).findings) {
        const auto isEquivalent = [&](const Finding& otherFinding) {
            return isEarlier ? areEquivalentFindings(comparison.pairing, finding, otherFinding)
                             : areEquivalentFindings(comparison.pairing, otherFinding, finding);
        };
        if (std::ranges::any_of((isEarlier ? comparison.after : comparison.before).findings, isEquivalent) ==
            otherHasIt)
            findings.push_back(&finding);
    }
    return findings;
}

} // namespace

std::vector<const Finding*> Comparison::getResolvedFindings() const
{
    return filterFindings(*this, /*isEarlier=*/true, /*otherHasIt=*/false);
}

std::vector<const Finding*> Comparison::getUnchangedFindings() const
{
    return filterFindings(*this, /*isEarlier=*/false, /*otherHasIt=*/true);
}

std::vector<const Finding*> Comparison::getNewFindings() const
{
    return filterFindings(*this, /*isEarlier=*/false, /*otherHasIt=*/false);
}

Comparison::SlowPairs Comparison::findSlowPairs() const
{
    const auto createSlowMask = [](const Analysis& analysis) {
        std::vector<bool> mask(analysis.run->getThreadCount());
        for (const Index thread : collectSlowThreads(analysis).threads)
            mask[thread] = true;
        return mask;
    };
    const std::vector<bool> slowBefore = createSlowMask(before);
    const std::vector<bool> slowAfter = createSlowMask(after);
    SlowPairs pairs;
    for (Index thread = 0; thread < pairing.partners.size(); ++thread) {
        const Index partner = pairing.partners[thread];
        if (partner == noIndex)
            continue;
        const bool wasSlow = slowBefore[partner];
        const bool isSlow = slowAfter[thread];
        if (wasSlow && isSlow)
            pairs.slowInBoth.push_back(thread);
        pairs.onlyBeforeCount += wasSlow && !isSlow;
        pairs.onlyAfterCount += isSlow && !wasSlow;
    }
    return pairs;
}

std::optional<MeanChange> Comparison::computeMeanChange(QStringView key) const
{
    const Column* beforeColumn = before.run->findColumn(key);
    const Column* afterColumn = after.run->findColumn(key);
    if (!beforeColumn || !afterColumn)
        return {};
    const double beforeSeconds = computeSubsetMean(beforeColumn->values, before.getComputeThreads());
    const double afterSeconds = computeSubsetMean(afterColumn->values, after.getComputeThreads());
    return MeanChange{beforeSeconds, afterSeconds, change.areTimesDifferent(beforeSeconds, afterSeconds)};
}

std::vector<double> Comparison::getBaselineValues(QStringView key) const
{
    const Column* column = before.run->findColumn(key);
    std::vector<double> values(column ? pairing.partners.size() : 0);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = pairing.partners[i] == noIndex ? noValue : (*column)[pairing.partners[i]];
    return values;
}

std::vector<double> Comparison::computeThreadDeltas() const
{
    std::vector<double> values = getBaselineValues(after.primaryMetric->metric.key);
    for (Index thread = 0; thread < values.size(); ++thread)
        values[thread] = (*after.primaryMetric)[thread] - values[thread];
    return values;
}

Comparison compareRuns(const std::shared_ptr<const Run>& before, const std::shared_ptr<const Run>& after,
                       double relativeThreshold, const std::stop_token& stopToken)
{
    const AnalysisBasis basis = selectCommonBasis(std::array{before.get(), after.get()});
    Comparison comparison;
    comparison.before = analyzeRun(before, relativeThreshold, stopToken, basis);
    comparison.after = analyzeRun(after, relativeThreshold, stopToken, basis);
    comparison.change = {RunTiming::fromAnalysis(comparison.before),
                         RunTiming::fromAnalysis(comparison.after)};
    comparison.pairing = matchThreads(*before, comparison.before.roles, *after, comparison.after.roles);
    return comparison;
}

Comparison compareRuns(const std::shared_ptr<const Report>& beforeReport, const Run& before,
                       const std::shared_ptr<const Report>& afterReport, const Run& after,
                       double relativeThreshold, const std::stop_token& stopToken)
{
    Comparison comparison = compareRuns(shareRun(beforeReport, before), shareRun(afterReport, after),
                                        relativeThreshold, stopToken);
    comparison.change.before.repeats =
        RepeatSpread::fromDurations(collectRepeatDurations(*beforeReport, comparison.before, stopToken));
    comparison.change.after.repeats =
        RepeatSpread::fromDurations(collectRepeatDurations(*afterReport, comparison.after, stopToken));
    return comparison;
}

} // namespace toposcope
