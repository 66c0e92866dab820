#include "core/analysis/load_balance.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

struct MeanAccumulator {
    double sum = 0;
    Index count = 0;

    void add(const MeanAccumulator& other)
    {
        sum += other.sum;
        count += other.count;
    }
    double getMean() const { return count > 0 ? sum / count : 0; }
};

/// Returns sum(`numerator`) / sum(`denominator`) over those `threads` that have both values.
double computeRatioOfSums(const Column* numerator, const Column* denominator, std::span<const Index> threads)
{
    if (!numerator || !denominator)
        return noValue;
    double numeratorSum = 0;
    double denominatorSum = 0;
    for (const Index thread : threads) {
        if (!std::isnan((*numerator)[thread] + (*denominator)[thread])) {
            numeratorSum += (*numerator)[thread];
            denominatorSum += (*denominator)[thread];
        }
    }
    return computeRatio(numeratorSum, denominatorSum);
}

} // namespace

Balance computeBalance(const Run& run, const Column& column, const ThreadRoles& roles)
{
    MeanAccumulator runTotal;
    double max = 0;
    double maxNodeMean = 0;
    double maxProcessMean = 0;
    for (const Index node : run.getNodes()) {
        MeanAccumulator nodeTotal;
        for (const Index process : run.getNodeProcesses(node)) {
            MeanAccumulator processTotal;
            for (const Index thread : run.getProcessThreads(process)) {
                if (roles.isComputeThread(thread) && !std::isnan(column[thread])) {
                    processTotal.add({column[thread], 1});
                    max = std::max(max, column[thread]);
                }
            }
            maxProcessMean = std::max(maxProcessMean, processTotal.getMean());
            nodeTotal.add(processTotal);
        }
        maxNodeMean = std::max(maxNodeMean, nodeTotal.getMean());
        runTotal.add(nodeTotal);
    }

    Balance balance{runTotal.count, std::min(runTotal.getMean(), max), max};
    if (runTotal.count < 2 || max <= 0)
        return balance;
    balance.loadBalance = balance.mean / max;
    balance.betweenNodes = balance.mean / maxNodeMean;
    balance.betweenProcesses = maxNodeMean / maxProcessMean;
    balance.betweenThreads = maxProcessMean / max;
    balance.imbalanceTime = max - balance.mean;
    balance.imbalancePercent = 100 * balance.imbalanceTime / max * runTotal.count / (runTotal.count - 1);
    return balance;
}

CentralTendency computeCentralTendency(const Column& column, const ThreadRoles& roles, IndexRange threads)
{
    std::vector<double> values = gatherValues(column.values, roles.getComputeThreads(threads));
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const double mean = computeRatio(computeSum(values), static_cast<double>(values.size()));
    return {selectMedian(values), mean};
}

Efficiency computeEfficiency(const Run& run, std::span<const Index> computeThreads, double durationSeconds)
{
    const Column& activeTime = run.getActiveTime();
    const Column* elapsedTime = run.findColumn(metric::elapsedTime);
    Efficiency result{computeRatioOfSums(&activeTime, elapsedTime, computeThreads),
                      computeRatioOfSums(run.findColumn(metric::sameCpuTime), elapsedTime, computeThreads)};
    if (const Column* usefulTime = run.findColumn(metric::usefulTime)) {
        // Sampled times can exceed the duration, but no fix saves more than the run takes.
        const double maxActiveSeconds =
            std::min(computeSubsetMax(activeTime.values, computeThreads), durationSeconds);
        result.waitingFraction = 1 - computeRatioOfSums(usefulTime, &activeTime, computeThreads);
        result.speedupWithoutWaiting =
            computeRatio(maxActiveSeconds, computeSubsetMax(usefulTime->values, computeThreads));
        result.speedupWithoutWaitingOrImbalance =
            computeRatio(maxActiveSeconds, computeSubsetMean(usefulTime->values, computeThreads));
    }
    return result;
}

const Column& selectPrimaryMetric(const Run& run)
{
    const Column* usefulTime = run.findColumn(metric::usefulTime);
    // Percentages that add up to 100% can leave a rounding error as useful time.
    const double roundingError = 1e-3 * run.getActiveTime().computeMaximum(run.getThreads());
    return usefulTime && usefulTime->computeMaximum(run.getThreads()) > roundingError ? *usefulTime
                                                                                      : run.getActiveTime();
}

} // namespace toposcope
