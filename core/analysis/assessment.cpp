#include "core/analysis/assessment.h"

#include <algorithm>

namespace toposcope {
namespace {

/// Returns the index of the finding that represents `finding`. Threads are not reported as slow if their
/// excess may be a spin-wait.
std::size_t getReportedIndex(const Analysis& analysis, const Finding& finding)
{
    const Finding* reportedFinding =
        analysis.isPossibleSpinWait(finding) ? analysis.getFinding(FindingKind::PossibleSpin) : &finding;
    return static_cast<std::size_t>(reportedFinding - analysis.findings.data());
}

Assessment assessLosses(const Analysis& analysis)
{
    const Finding& primaryFinding = analysis.findings.front();
    const auto isIndependentLoss = [&](const Finding& finding) {
        const bool isEffect = finding.kind == FindingKind::Waiting &&
                              primaryFinding.component == TimeComponent::StartupAndOffCpu &&
                              primaryFinding.kind != FindingKind::OffCpu;
        const bool isSameSerialTime =
            primaryFinding.kind == FindingKind::Serial && isImbalanceKind(finding.kind);
        return finding.component != primaryFinding.component &&
               finding.costSeconds >= primaryFinding.costSeconds / 4 &&
               analysis.isSignificantCost(finding.costSeconds) && !isEffect && !isSameSerialTime;
    };
    Assessment assessment{Assessment::Kind::Loss, {getReportedIndex(analysis, primaryFinding)}};
    if (const auto secondaryFinding = std::ranges::find_if(analysis.findings, isIndependentLoss);
        secondaryFinding != analysis.findings.end())
        assessment.findingIndices.push_back(getReportedIndex(analysis, *secondaryFinding));
    else
        assessment.causesWaiting =
            isSlowThreadKind(primaryFinding.kind) && analysis.getFinding(FindingKind::Waiting);
    return assessment;
}

Assessment assessRunWithoutMainLoss(const Analysis& analysis)
{
    constexpr double minLoadBalance = 0.9;
    if (analysis.roles.computeThreadCount == 1)
        return {Assessment::Kind::SingleThread};
    const auto minorFinding = std::ranges::find_if(analysis.findings, [](const Finding& finding) {
        return (isImbalanceKind(finding.kind) && finding.kind != FindingKind::Spread) ||
               finding.kind == FindingKind::PossibleSpin;
    });
    const bool hasMinorFinding = minorFinding != analysis.findings.end();
    Assessment assessment{Assessment::Kind::Balanced};
    if (hasMinorFinding)
        assessment.findingIndices.push_back(getReportedIndex(analysis, *minorFinding));
    if (analysis.isHealthy == true)
        assessment.kind = Assessment::Kind::Healthy;
    else if (analysis.isHealthy == false)
        assessment.kind = hasMinorFinding ? Assessment::Kind::Loss : Assessment::Kind::UnexplainedLoss;
    else if (!hasMinorFinding && analysis.balance.loadBalance < minLoadBalance)
        assessment.kind = Assessment::Kind::WithinNoise;
    return assessment;
}

} // namespace

Assessment assessRun(const Analysis& analysis)
{
    if (!(analysis.durationSeconds > 0))
        return {Assessment::Kind::NoTime};
    if (!analysis.breakdown) {
        if (const Finding* serial = analysis.getFinding(FindingKind::Serial))
            return {Assessment::Kind::Loss, {getReportedIndex(analysis, *serial)}};
        return {Assessment::Kind::ShortLivedThreads};
    }
    // With a wall clock, this loss is part of the useful time, so the finding has no cost.
    if (const Finding* oversubscription = analysis.getFinding(FindingKind::Oversubscribed);
        oversubscription && !analysis.isSignificantCost(oversubscription->costSeconds))
        return {Assessment::Kind::Loss, {getReportedIndex(analysis, *oversubscription)}};
    const bool explainsLoss = !analysis.findings.empty() && analysis.findings.front().costSeconds >
                                                                analysis.breakdown->getMaxLossSeconds() / 3;
    return analysis.isHealthy == false && explainsLoss ? assessLosses(analysis)
                                                       : assessRunWithoutMainLoss(analysis);
}

std::optional<DetectionLimit> findDetectionLimit(const Analysis& analysis)
{
    const double median = analysis.outliers.median;
    if (!analysis.run->measurement.isSampled() || analysis.roles.computeThreadCount < 2 || !(median > 0))
        return {};
    NoiseModel noiseModel = NoiseModel::fromColumn(*analysis.run, *analysis.primaryMetric,
                                                   analysis.getComputeThreads(), analysis.relativeThreshold);
    noiseModel.absoluteThreshold = 0;
    const double minRelativeDifference =
        noiseModel.getMinSignificantDistance(median, analysis.roles.computeThreadCount) / median;
    if (minRelativeDifference < 2 * std::max(analysis.relativeThreshold, defaultRelativeThreshold))
        return {};
    return DetectionLimit{median / noiseModel.samplingPeriod, minRelativeDifference};
}

bool hasReportableCost(const Analysis& analysis, const Finding& finding)
{
    constexpr double minCostFraction = 0.005;
    return finding.costSeconds >= minCostFraction * analysis.durationSeconds &&
           (finding.kind != FindingKind::Waiting || !analysis.isWaitingDueToImbalance());
}

bool excludesIdlePeers(const Analysis& analysis, const Finding& finding)
{
    const Finding* idleFinding = analysis.getFinding(FindingKind::IdleComputeThreads);
    return isSlowThreadKind(finding.kind) && idleFinding &&
           idleFinding->threads.size() + finding.threads.size() < analysis.roles.computeThreadCount;
}

} // namespace toposcope
