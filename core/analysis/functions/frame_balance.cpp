#include "core/analysis/functions/frame_balance.h"
#include "core/analysis/functions/frame_aggregator.h"
#include "core/util/group_by.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

/// Returns an aggregator with the peer groups, followed by one group for the helper threads.
FrameAggregator createPeerGroupAggregator(const Analysis& analysis)
{
    const Index helperGroup = analysis.roles.getPeerGroupCount();
    std::vector<Index> groupOfThread(analysis.run->getThreadCount(), helperGroup);
    for (const Index thread : analysis.getComputeThreads())
        groupOfThread[thread] = analysis.roles.peerGroupOfThread[thread];
    return {*analysis.run->profile, std::move(groupOfThread), helperGroup + 1};
}

FrameBalance computeFrameBalance(const Frame& frame, FrameAggregator& aggregator,
                                 const NoiseModel& noiseModel)
{
    const std::span<const FrameAggregator::GroupTime> groupTimes = aggregator.aggregateFrame(frame);
    FrameBalance balance;
    Index profiledThreadCount = 0;
    for (Index group = 0; group + 1 < groupTimes.size(); ++group) {
        const FrameAggregator::GroupTime& time = groupTimes[group];
        profiledThreadCount += aggregator.getProfiledThreadCount(group);
        balance.total += time.sum;
        if (time.max > balance.max) {
            balance.max = time.max;
            balance.busiestThread = time.maxThread;
        }
        if (time.mean > balance.dominantGroupMean) {
            balance.dominantGroupMean = time.mean;
            balance.dominantPeerGroup = group;
        }
        if (time.max - time.mean > balance.imbalance) {
            balance.imbalance = time.max - time.mean;
            balance.slowestThread = time.maxThread;
            balance.isSignificant =
                balance.imbalance >
                noiseModel.getMinSignificantDistance(time.mean, aggregator.getProfiledThreadCount(group));
        }
    }
    balance.mean = balance.total / std::max<Index>(1, profiledThreadCount);
    balance.total += groupTimes.back().sum;
    if (balance.dominantPeerGroup == noIndex)
        balance.dominantGroupMean = groupTimes.back().mean;
    return balance;
}

std::vector<Index> rankFrames(const FlatProfile& profile, std::span<const FrameBalance> balances,
                              bool selectsLoops)
{
    std::vector<Index> frameIds = IndexRange{0, static_cast<Index>(profile.frames.size())}.toVector();
    std::erase_if(frameIds, [&](Index frameId) { return profile.frames[frameId].isLoop() != selectsLoops; });
    std::ranges::stable_sort(frameIds, std::greater(), [&](Index frameId) {
        return std::tuple(!isWaiting(profile.frames[frameId].activity), balances[frameId].imbalance,
                          balances[frameId].mean);
    });
    return frameIds;
}

} // namespace

std::vector<FrameBalance> computeFrameBalances(const Analysis& analysis)
{
    if (!analysis.run->profile)
        return {};
    FrameAggregator aggregator = createPeerGroupAggregator(analysis);
    const NoiseModel noiseModel = createFrameNoiseModel(analysis);
    std::vector<FrameBalance> balances;
    balances.reserve(analysis.run->profile->frames.size());
    for (const Frame& frame : analysis.run->profile->frames)
        balances.push_back(computeFrameBalance(frame, aggregator, noiseModel));
    return balances;
}

std::vector<Index> rankFunctions(const FlatProfile& profile, std::span<const FrameBalance> balances)
{
    return rankFrames(profile, balances, false);
}

std::vector<Index> rankLoops(const FlatProfile& profile, std::span<const FrameBalance> balances)
{
    return rankFrames(profile, balances, true);
}

Index findMostImbalancedFunction(const FlatProfile& profile, std::span<const FrameBalance> balances)
{
    for (const Index function : rankFunctions(profile, balances)) {
        if (!isWaiting(profile.frames[function].activity) && balances[function].isSignificant)
            return function;
    }
    return noIndex;
}

std::map<Index, std::vector<Index>> selectMainLoops(const FlatProfile& profile,
                                                    std::span<const FrameBalance> balances)
{
    constexpr std::size_t maxLoopCount = 2;
    constexpr double minLoopFraction = 0.2;
    auto loopsByFunction = groupBy(rankLoops(profile, balances),
                                   [&](Index loop) { return profile.frames[loop].enclosingFunction; });
    for (auto& [function, loops] : loopsByFunction) {
        const auto cost = balances[function].isSignificant ? &FrameBalance::imbalance : &FrameBalance::mean;
        const double minCost = minLoopFraction * (balances[function].*cost);
        std::erase_if(loops, [&](Index loop) { return balances[loop].*cost <= minCost; });
        loops.resize(std::min(loops.size(), maxLoopCount));
    }
    return loopsByFunction;
}

std::vector<std::pair<Index, double>> getTopCallers(const Frame& function)
{
    constexpr std::size_t maxCallerCount = 3;
    constexpr double minTimeFraction = 0.05;
    const double totalSeconds = function.callers.empty() ? 0 : computeTotalSeconds(function);
    std::vector<std::pair<Index, double>> callers;
    for (const Frame::Caller& caller : function.callers) {
        if (callers.size() < maxCallerCount && totalSeconds > 0 &&
            (callers.empty() || caller.seconds >= minTimeFraction * totalSeconds))
            callers.emplace_back(caller.frameId, caller.seconds / totalSeconds);
    }
    return callers;
}

double computeTotalSeconds(const Frame& frame)
{
    double totalSeconds = 0;
    frame.times.forEach([&](Index, double seconds) { totalSeconds += std::abs(seconds); });
    return totalSeconds;
}

NoiseModel createFrameNoiseModel(const Analysis& analysis)
{
    return NoiseModel::fromActiveTime(*analysis.run, analysis.getComputeThreads(),
                                      analysis.relativeThreshold);
}

} // namespace toposcope
