#include "core/analysis/analysis.h"

#include "core/analysis/rules/rules.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

std::optional<bool> evaluateHealth(const Analysis& analysis)
{
    if (!analysis.breakdown)
        return analysis.getFinding(FindingKind::Serial) ? std::optional(false) : std::nullopt;
    const double efficiency = analysis.breakdown->getParallelEfficiency();
    // By a wall clock, threads that wait for a CPU look useful.
    if (efficiency < targetEfficiency || analysis.getFinding(FindingKind::Oversubscribed) ||
        std::ranges::any_of(
            analysis.findings,
            [&](const Finding& finding) {
                return isImbalanceKind(finding.kind) && analysis.isSignificantCost(finding.costSeconds);
            }))
        return false;
    const Finding* spinFinding = analysis.getFinding(FindingKind::PossibleSpin);
    const double suspectedSpinFraction =
        spinFinding ? std::get<evidence::SpinWait>(spinFinding->evidence).usefulTimeFraction : 0;
    return analysis.hasUsefulTime() && !analysis.run->diagnostics.hasDataLoss() &&
                   efficiency * (1 - suspectedSpinFraction) >= targetEfficiency
               ? std::optional(true)
               : std::nullopt;
}

} // namespace

const Finding* Analysis::getFinding(FindingKind kind) const
{
    const auto it = std::ranges::find(findings, kind, &Finding::kind);
    return it == findings.end() ? nullptr : &*it;
}

bool Analysis::isPossibleSpinWait(const Finding& finding) const
{
    const Finding* spinFinding = getFinding(FindingKind::PossibleSpin);
    return spinFinding && isSlowThreadKind(finding.kind) && finding.frameId != noIndex &&
           &run->profile->getEnclosingFunction(run->profile->frames[finding.frameId]) ==
               &run->profile->frames[spinFinding->frameId];
}

bool Analysis::isWaitingDueToImbalance() const
{
    return breakdown && !isSignificantCost(breakdown->communicationSeconds) &&
           breakdown->communicationSeconds < breakdown->imbalanceSeconds;
}

bool Analysis::hasUsefulTime() const
{
    return run->findColumn(metric::usefulTime) && primaryMetric == &selectPrimaryMetric(*run);
}

Index Analysis::getWorstThread() const
{
    for (const Finding& finding : findings) {
        if (finding.worstThread)
            return *finding.worstThread;
    }
    if (const auto lowGroup =
            std::ranges::find(outliers.groups, OutlierClass::Low, &OutlierGroup::outlierClass);
        lowGroup != outliers.groups.end())
        return lowGroup->threads.front();
    return busiestThread;
}

Index Analysis::getOutlierCount() const
{
    return static_cast<Index>(std::ranges::count_if(outliers.classes, [](OutlierClass outlierClass) {
        return outlierClass != OutlierClass::Normal && outlierClass != OutlierClass::Overloaded;
    }));
}

AnalysisBasis selectCommonBasis(std::span<const Run* const> runs)
{
    const bool haveUsefulTime = std::ranges::all_of(
        runs, [](const Run* run) { return selectPrimaryMetric(*run).metric.key == metric::usefulTime; });
    return {haveUsefulTime ? metric::usefulTime : metric::activeTime, selectDurationSource(runs)};
}

Analysis analyzeRun(const std::shared_ptr<const Run>& run, double relativeThreshold,
                    const std::stop_token& stopToken, std::optional<AnalysisBasis> basis)
{
    if (!basis)
        basis = selectCommonBasis(std::array{run.get()});
    Analysis analysis;
    analysis.run = run;
    analysis.primaryMetric = run->findColumn(basis->primaryMetricKey);
    analysis.durationSource = basis->durationSource;
    analysis.relativeThreshold = relativeThreshold;
    analysis.roles = assignRoles(*run);
    throwIfStopRequested(stopToken);

    const std::span<const Index> computeThreads = analysis.getComputeThreads();
    analysis.balance = computeBalance(*run, *analysis.primaryMetric, analysis.roles);
    analysis.runtimeOverhead = computeRuntimeOverhead(*run, computeThreads);
    analysis.busiestThread = std::ranges::max(
        computeThreads, {}, [&](Index thread) { return std::max(0.0, (*analysis.primaryMetric)[thread]); });
    analysis.busiestThreadOverhead = computeRuntimeOverhead(*run, {&analysis.busiestThread, 1});
    throwIfStopRequested(stopToken);

    const Column& usefulTime =
        analysis.hasUsefulTime() ? *run->findColumn(metric::usefulTime) : *analysis.primaryMetric;
    const TimeBreakdown breakdown = computeTimeBreakdown(
        *run, usefulTime, analysis.roles, getRunDuration(*run, analysis.roles, analysis.durationSource));
    analysis.durationSeconds = breakdown.durationSeconds;
    analysis.efficiency = computeEfficiency(*run, computeThreads, analysis.durationSeconds);
    analysis.concurrency = computeConcurrency(*run, usefulTime, analysis.roles, analysis.runtimeOverhead,
                                              analysis.durationSeconds);
    if (!analysis.concurrency.hasShortLivedThreads && breakdown.durationSeconds > 0)
        analysis.breakdown = breakdown;
    analysis.outliers =
        findOutliers(*run, *analysis.primaryMetric, analysis.roles, relativeThreshold, stopToken);
    applyRules(analysis, stopToken);
    analysis.isHealthy = evaluateHealth(analysis);
    return analysis;
}

} // namespace toposcope
