#include "core/analysis/rules/rules.h"
#include "core/analysis/statistics.h"
#include "core/analysis/time_series_statistics.h"

#include <cmath>
#include <numeric>
#include <set>

namespace toposcope {
namespace {

FindingKind getFindingKind(const OutlierGroup& group)
{
    switch (group.outlierClass) {
    case OutlierClass::Low:
        return group.isIdle ? FindingKind::IdleComputeThreads : FindingKind::Underloaded;
    case OutlierClass::BusyMainThread:
        return FindingKind::BusyMainThread;
    case OutlierClass::Overloaded:
        return group.threads.size() > 1 ? FindingKind::UnevenWork : FindingKind::Straggler;
    default:
        return FindingKind::Straggler;
    }
}

/// Returns the saving from perfect balance if `group` were the only problem, capped at the total imbalance.
double estimateCost(const Analysis& analysis, const OutlierGroup& group)
{
    const double threadFraction =
        static_cast<double>(group.threads.size()) / analysis.roles.computeThreadCount;
    const double maxCost =
        analysis.breakdown ? analysis.breakdown->imbalanceSeconds : analysis.balance.imbalanceTime;
    if (!isHighOutlier(group.outlierClass))
        return group.isIdle ? std::min(maxCost, threadFraction * (group.reference - group.median)) : 0;
    // A thread that is in two groups is slower than either cause alone would make it.
    std::vector<Index> threads = group.threads;
    for (const OutlierGroup& otherGroup : analysis.outliers.groups) {
        if (&otherGroup != &group && isHighOutlier(otherGroup.outlierClass))
            std::erase_if(threads, [&](Index thread) {
                return std::ranges::binary_search(otherGroup.threads, thread);
            });
    }
    const double maxValue = std::max(group.median, computeSubsetMax(analysis.primaryMetric->values, threads));
    return std::min(maxCost, std::max(maxValue - analysis.balance.mean,
                                      (1 - threadFraction) * (group.median - group.reference)));
}

Finding createFinding(const Analysis& analysis, const OutlierGroup& group)
{
    const double sign = isHighOutlier(group.outlierClass) ? 1 : -1;
    const Index extremeThread = std::ranges::max(
        group.threads, {}, [&](Index thread) { return sign * (*analysis.primaryMetric)[thread]; });
    Finding finding{getFindingKind(group), group.groupingKind, group.threads,
                    evidence::PeerDifference{group.median, (*analysis.primaryMetric)[extremeThread],
                                             group.reference, group.trend},
                    estimateCost(analysis, group)};
    if (isHighOutlier(group.outlierClass)) {
        finding.worstThread = extremeThread;
        attributeToFrame(analysis, finding);
    }
    return finding;
}

Finding createFinding(const Analysis& analysis, const ResidualSpread& spread)
{
    Finding finding{FindingKind::Spread,
                    GroupingKind::WholeRun,
                    {},
                    spread,
                    std::min(analysis.breakdown->imbalanceSeconds, spread.high - spread.mean)};
    // The slowest threads show in which function the times differ, although none of them is an outlier.
    finding.threads = filterComputeThreads(analysis, [&](Index thread) {
        return (*analysis.primaryMetric)[thread] > (spread.mean + spread.high) / 2;
    });
    if (!finding.threads.empty())
        attributeToFrame(analysis, finding);
    finding.threads.clear();
    return finding;
}

/// Returns true if `group` needs no finding. For example, threads that lack a CPU do less work, which is not
/// a load imbalance.
bool isAlreadyExplained(const Analysis& analysis, const OutlierGroup& group)
{
    if (isHighOutlier(group.outlierClass))
        return !analysis.breakdown && group.outlierClass != OutlierClass::High;
    // A group that is below the slow threads but above their reference is not a finding.
    const auto hasLowerReference = [&](const OutlierGroup& slowGroup) {
        return isHighOutlier(slowGroup.outlierClass) && slowGroup.reference < group.median;
    };
    return !analysis.breakdown || std::ranges::any_of(analysis.outliers.groups, hasLowerReference) ||
           std::ranges::any_of(analysis.findings, [&](const Finding& earlierFinding) {
               return std::ranges::includes(earlierFinding.threads, group.threads);
           });
}

} // namespace

Findings findImbalance(const Analysis& analysis)
{
    Findings findings;
    for (const OutlierGroup& group : analysis.outliers.groups) {
        if (isAlreadyExplained(analysis, group))
            continue;
        Finding finding = createFinding(analysis, group);
        std::optional<Finding> placementFinding =
            isHighOutlier(group.outlierClass) ? attributeToHardware(analysis, finding) : std::nullopt;
        // If the threads are also consecutive by number, the work distribution is an equally likely cause.
        if (!placementFinding || areConsecutiveThreads(*analysis.run, analysis.roles, finding.threads)) {
            findings.push_back(std::move(finding));
            if (placementFinding) {
                placementFinding->frameId = noIndex;
                std::get<evidence::PeerDifference>(placementFinding->evidence).supplementsFinding = true;
            }
        }
        if (placementFinding)
            findings.push_back(std::move(*placementFinding));
    }
    const std::optional<ResidualSpread>& spread = analysis.outliers.spread;
    if (spread && analysis.breakdown &&
        spread->high - spread->mean > 0.6 * analysis.breakdown->imbalanceSeconds)
        findings.push_back(createFinding(analysis, *spread));
    return findings;
}

Findings findMovingStraggler(const Analysis& analysis)
{
    const TimeSeries* timeSeries = analysis.run->timeSeries.get();
    if (!timeSeries || timeSeries->kind != TimeSeries::Kind::Iterations || !analysis.breakdown ||
        analysis.roles.computeThreadCount < 2)
        return {};
    const StepStatistics stepStatistics =
        computeStepStatistics(*analysis.run, analysis.roles, analysis.run->getThreads());
    double maxThreadTotal = 0;
    for (const Index thread : analysis.getComputeThreads())
        maxThreadTotal =
            std::fmax(maxThreadTotal, std::accumulate(timeSeries->getThreadSeconds(thread).begin(),
                                                      timeSeries->getThreadSeconds(thread).end(), 0.0));
    // The sum of each step's max - mean, minus the max - mean of the totals: the means cancel.
    const double hiddenSeconds = computeSum(stepStatistics.max) - maxThreadTotal;
    const TimeBreakdown& breakdown = *analysis.breakdown;
    const double noise = timeSeries->stepCount * analysis.run->measurement.resolution;
    if (hiddenSeconds <= std::max(analysis.relativeThreshold * analysis.durationSeconds, noise))
        return {};
    std::set<Index> slowestThreads(stepStatistics.slowestThreads.begin(),
                                   stepStatistics.slowestThreads.end());
    slowestThreads.erase(noIndex);
    return {{FindingKind::MovingStraggler,
             GroupingKind::WholeRun,
             {},
             evidence::PerStepImbalance{timeSeries->stepCount, static_cast<Index>(slowestThreads.size()),
                                        hiddenSeconds + breakdown.imbalanceSeconds},
             std::min(hiddenSeconds, breakdown.communicationSeconds + breakdown.startupAndOffCpuSeconds),
             breakdown.communicationSeconds > breakdown.startupAndOffCpuSeconds
                 ? TimeComponent::Communication
                 : TimeComponent::StartupAndOffCpu}};
}

} // namespace toposcope
