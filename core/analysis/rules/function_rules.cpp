#include "core/analysis/functions/excess_attribution.h"
#include "core/analysis/functions/frame_aggregator.h"
#include "core/analysis/rules/rules.h"
#include "core/analysis/statistics.h"

#include <cmath>

namespace toposcope {
namespace {

/// Returns the function with the largest entry in `excessByFrame`, if that is a large part of `excessSeconds`
/// and exceeds the sampling noise of `threadCount` threads with the times `meanByFrame`. Else returns
/// `noIndex`.
Index findDominantFunction(const Run& run, ExcessKind kind, double excessSeconds,
                           std::span<const double> excessByFrame, std::span<const double> meanByFrame,
                           std::size_t threadCount)
{
    const double samplingPeriod = run.measurement.samplingPeriod;
    const Index function = findExplainingFrame(*run.profile, excessByFrame, kind,
                                               std::max(excessSeconds / 6, 3 * samplingPeriod));
    if (function == noIndex)
        return noIndex;
    const double variance = samplingPeriod * meanByFrame[function] / static_cast<double>(threadCount);
    return excessByFrame[function] >= 3 * std::sqrt(variance) ? function : noIndex;
}

std::vector<Index> selectPeers(const Analysis& analysis, const Finding& finding)
{
    const ThreadRoles& roles = analysis.roles;
    const Index peerGroup = roles.peerGroupOfThread[finding.threads.front()];
    std::vector<Index> peers = filterComputeThreads(analysis, [&](Index thread) {
        const bool isPeer = finding.groupingKind == GroupingKind::PeerGroup
                                ? roles.peerGroupOfThread[thread] != peerGroup
                                : roles.peerGroupOfThread[thread] == peerGroup &&
                                      !isHighOutlier(analysis.outliers.classes[thread]);
        return isPeer && analysis.run->profile->hasProfile(thread);
    });
    const auto isLowOutlier = [&](Index thread) {
        return analysis.outliers.classes[thread] == OutlierClass::Low;
    };
    if (!std::ranges::all_of(peers, isLowOutlier))
        std::erase_if(peers, isLowOutlier);
    return peers;
}

/// Returns the functions that take at least 5% of the useful time of `computeThreads`.
std::vector<Index> findLargeFunctions(const Analysis& analysis, std::span<const Index> computeThreads)
{
    const FlatProfile& profile = *analysis.run->profile;
    // A sample of a few hundred evenly spaced threads suffices to find a function that large.
    const std::size_t stride = (computeThreads.size() / 512) | 1U;
    std::vector<Index> functions;
    for (Index frameId = 0; frameId < profile.frames.size(); ++frameId) {
        const Frame& frame = profile.frames[frameId];
        if (frame.isLoop() || isWaiting(frame.activity))
            continue;
        double surplus = 0;
        for (std::size_t index = 0; index < computeThreads.size(); index += stride)
            surplus += frame.times.getValue(computeThreads[index]) - analysis.balance.mean / 20;
        if (surplus > 0)
            functions.push_back(frameId);
    }
    return functions;
}

/// Returns the compute threads of the largest peer group that have a measured profile, except busy main
/// threads.
std::vector<Index> selectComparableThreads(const Analysis& analysis)
{
    if (!analysis.run->profile || !analysis.breakdown)
        return {};
    return filterComputeThreads(analysis, [&](Index thread) {
        return analysis.roles.peerGroupOfThread[thread] == 0 && analysis.run->profile->isMeasured(thread) &&
               analysis.outliers.classes[thread] != OutlierClass::BusyMainThread;
    });
}

bool hasProportionalExcess(const Frame& function, const Finding& finding,
                           const evidence::PeerDifference& difference)
{
    const double peerFraction = finding.peerFunctionSeconds / difference.reference;
    return function.activity == Activity::Compute && peerFraction > 0 &&
           (isOpenMpFrame(function) || peerFraction > finding.functionSeconds / difference.median / 2);
}

/// Returns true if `functionTimes` is anticorrelated with the remaining work and near zero on the busiest
/// thread.
bool isAnticorrelatedWithWork(const std::vector<double>& functionTimes, std::vector<double> remainingTimes,
                              const NoiseModel& noiseModel)
{
    constexpr std::size_t minThreadCount = 4;
    std::ranges::transform(remainingTimes, functionTimes, remainingTimes.begin(), std::minus());
    const auto [minSeconds, maxSeconds] = std::ranges::minmax(functionTimes);
    return functionTimes.size() >= minThreadCount && minSeconds < maxSeconds / 4 &&
           maxSeconds - minSeconds >
               2 * noiseModel.getMinSignificantDistance(maxSeconds, functionTimes.size()) &&
           std::ranges::min(remainingTimes) > std::ranges::max(remainingTimes) / 4 &&
           computeCorrelation(functionTimes, remainingTimes) < -0.9;
}

} // namespace

void attributeToFrame(const Analysis& analysis, Finding& finding)
{
    if (!analysis.run->profile)
        return;
    const FlatProfile& profile = *analysis.run->profile;
    std::vector<Index> threads = finding.threads;
    const bool hasMeasuredProfile =
        std::ranges::any_of(threads, [&](Index thread) { return profile.isMeasured(thread); });
    std::erase_if(threads, [&](Index thread) {
        return hasMeasuredProfile ? !profile.isMeasured(thread) : !profile.hasProfile(thread);
    });
    const std::vector<Index> peers = selectPeers(analysis, finding);
    if (threads.empty() || peers.empty())
        return;
    const std::vector<double> means = computeFrameMeans(profile, threads);
    const std::vector<double> peerMeans = computeFrameMeans(profile, peers);
    std::vector<double> excesses(means.size());
    std::ranges::transform(means, peerMeans, excesses.begin(), std::minus());
    const std::vector<double>& times = analysis.primaryMetric->values;
    const Index function = findDominantFunction(
        *analysis.run, ExcessKind::UsefulTime,
        computeSubsetMean(times, threads) - computeSubsetMean(times, peers), excesses, means, threads.size());
    if (function == noIndex)
        return;
    const Index loop =
        findExplainingFrame(profile, excesses, ExcessKind::UsefulTime, excesses[function] / 8, function);
    finding.frameId = loop != noIndex && !profile.frames[loop].source.file.isEmpty() ? loop : function;
    finding.functionSeconds = means[function];
    finding.peerFunctionSeconds = peerMeans[function];
    finding.isProfileEstimated = !hasMeasuredProfile;
    if (auto* difference = std::get_if<evidence::PeerDifference>(&finding.evidence))
        difference->isProportionalExcess =
            hasProportionalExcess(profile.frames[function], finding, *difference);
}

Index findWaitingFunction(const Analysis& analysis, std::span<const Index> threads)
{
    const Run& run = *analysis.run;
    if (!run.profile)
        return noIndex;
    const std::vector<double> means = computeFrameMeans(*run.profile, threads);
    const double waitingSeconds = computeSubsetMean(run.getActiveTime().values, threads) -
                                  computeSubsetMean(analysis.primaryMetric->values, threads);
    const Index function =
        findDominantFunction(run, ExcessKind::WaitingTime, waitingSeconds, means, means, threads.size());
    return function != noIndex && hasReliableName(run.profile->frames[function]) ? function : noIndex;
}

Findings findHiddenImbalance(const Analysis& analysis)
{
    const std::vector<Index> computeThreads = selectComparableThreads(analysis);
    if (computeThreads.size() < 2 || analysis.getFinding(FindingKind::PossibleSpin) ||
        std::ranges::any_of(analysis.findings, isSlowThreadKind, &Finding::kind))
        return {};
    const NoiseModel noiseModel =
        NoiseModel::fromActiveTime(*analysis.run, computeThreads, analysis.relativeThreshold);
    evidence::FunctionImbalance imbalance;
    std::vector<Index> threads;
    double sum = 0;
    for (const Index function : findLargeFunctions(analysis, computeThreads)) {
        const std::vector<double> times = analysis.run->profile->getFrameTimes(function);
        const Index busiestThread =
            std::ranges::max(computeThreads, {}, [&](Index thread) { return times[thread]; });
        const double mean = computeSubsetMean(times, computeThreads);
        const auto inactiveThreadCount =
            std::ranges::count_if(computeThreads, [&](Index thread) { return times[thread] < mean / 4; });
        const double excess = times[busiestThread] - mean;
        if (4 * inactiveThreadCount <= std::ssize(computeThreads) &&
            excess > 2 * noiseModel.getMinSignificantDistance(mean, computeThreads.size())) {
            imbalance.entries.push_back({function, busiestThread, excess});
            threads.push_back(busiestThread);
            sum += excess;
        }
    }
    std::ranges::sort(threads);
    threads.erase(std::unique(threads.begin(), threads.end()), threads.end());
    const double hiddenSeconds = sum - analysis.breakdown->imbalanceSeconds;
    if (threads.size() < 2 || hiddenSeconds < analysis.relativeThreshold * analysis.durationSeconds)
        return {};
    std::ranges::stable_sort(imbalance.entries, std::greater(),
                             &evidence::FunctionImbalance::Entry::excessSeconds);
    // The cost is limited to the time that the threads wait for each other between those functions.
    return {{FindingKind::HiddenImbalance, GroupingKind::Threads, std::move(threads), imbalance,
             std::min(hiddenSeconds, analysis.breakdown->communicationSeconds), TimeComponent::Communication,
             imbalance.entries.front().busiestThread, imbalance.entries.front().frameId}};
}

Findings findPossibleSpin(const Analysis& analysis)
{
    constexpr double minTimeFraction = 0.1;
    const std::vector<Index> computeThreads = selectComparableThreads(analysis);
    if (computeThreads.size() < 2)
        return {};
    const FlatProfile& profile = *analysis.run->profile;
    const NoiseModel noiseModel =
        NoiseModel::fromActiveTime(*analysis.run, computeThreads, analysis.relativeThreshold);
    Finding finding{
        FindingKind::PossibleSpin, GroupingKind::WholeRun, {}, evidence::SpinWait{minTimeFraction}};
    auto& spinWait = std::get<evidence::SpinWait>(finding.evidence);
    for (const Index function : findLargeFunctions(analysis, computeThreads)) {
        const std::vector<double> times = profile.getFrameTimes(function);
        const double timeFraction = computeSubsetMean(times, computeThreads) /
                                    computeSubsetMean(analysis.primaryMetric->values, computeThreads);
        const bool isAnticorrelated = isAnticorrelatedWithWork(
            gatherValues(times, computeThreads), gatherValues(analysis.primaryMetric->values, computeThreads),
            noiseModel);
        if (timeFraction > spinWait.usefulTimeFraction &&
            profile.frames[function].activity == Activity::Compute &&
            (isAnticorrelated || isWaitLoopName(profile.frames[function].name))) {
            spinWait = {timeFraction, isAnticorrelated};
            finding.frameId = function;
        }
    }
    return finding.frameId == noIndex ? Findings() : Findings{finding};
}

} // namespace toposcope
