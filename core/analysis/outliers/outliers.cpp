#include "core/analysis/outliers/outliers.h"

#include "core/analysis/outliers/outlier_detector.h"
#include "core/analysis/statistics.h"
#include "core/util/group_by.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

bool isWorkloadMetric(const Column& column)
{
    return column.metric.key == metric::usefulTime || column.metric.key == metric::activeTime;
}

/// Returns the threads to test. If only main threads have nonzero values, as is common for MPI time, only
/// they are compared.
std::vector<Index> selectCandidateThreads(const Run& run, const Column& column, const ThreadRoles& roles)
{
    std::vector<Index> threads = roles.computeThreads;
    std::erase_if(threads, [&](Index thread) { return !std::isfinite(column[thread]); });
    const auto isMainOrZero = [&](Index thread) { return roles.isMainThread(thread) || column[thread] == 0; };
    if (!isWorkloadMetric(column) && run.getProcessCount() > 1 && std::ranges::all_of(threads, isMainOrZero))
        std::erase_if(threads, [&](Index thread) { return !roles.isMainThread(thread); });
    return threads;
}

/// Returns the slowest peer group if it is significantly slower: groups may differ by design, but the others
/// still wait for it.
std::optional<OutlierGroup> findOverloadedPeerGroup(const std::vector<std::vector<Index>>& peerGroups,
                                                    const Column& column, const NoiseModel& noiseModel)
{
    const auto computeGroupMedian = [&](const std::vector<Index>& threads) {
        return std::fmax(computeSubsetMedian(column.values, threads), 0);
    };
    const std::vector<Index>& slowestGroup = *std::ranges::max_element(peerGroups, {}, computeGroupMedian);
    std::vector<Index> otherThreads;
    for (const std::vector<Index>& peerGroup : peerGroups) {
        if (&peerGroup != &slowestGroup)
            otherThreads.insert(otherThreads.end(), peerGroup.begin(), peerGroup.end());
    }
    OutlierGroup group{GroupingKind::PeerGroup, OutlierClass::Overloaded, slowestGroup,
                       computeGroupMedian(slowestGroup), computeGroupMedian(otherThreads)};
    const double otherFraction = static_cast<double>(otherThreads.size()) /
                                 static_cast<double>(otherThreads.size() + slowestGroup.size());
    // If the spread within the group is larger than its excess, that spread is the finding.
    const double excessSeconds = group.median - group.reference;
    if (otherFraction * excessSeconds <= noiseModel.getMinSignificantDistance(group.median, 1) ||
        excessSeconds < computeSubsetMax(column.values, slowestGroup) - group.median)
        return {};
    return group;
}

void setNormalRange(Outliers& outliers, const Column& column, std::span<const Index> threads,
                    const NoiseModel& noiseModel)
{
    double minOutlierDistance = std::numeric_limits<double>::infinity();
    double maxNormalDistance = 0;
    for (const Index thread : threads) {
        const double distance = std::abs(column[thread] - outliers.median);
        if (outliers.classes[thread] == OutlierClass::Normal)
            maxNormalDistance = std::max(maxNormalDistance, distance);
        else
            minOutlierDistance = std::min(minOutlierDistance, distance);
    }
    outliers.margin =
        std::max(maxNormalDistance, noiseModel.getMinSignificantDistance(outliers.median, threads.size()));
    outliers.isSeparatedByRange = outliers.margin < minOutlierDistance && !outliers.spread;
}

} // namespace

double Outliers::getRelativeExcess(const Column& column, Index thread) const
{
    return peerMedians[thread] > 0 && !column.metric.mayBeNegative ? column[thread] / peerMedians[thread] - 1
                                                                   : noValue;
}

Outliers findOutliers(const Run& run, const Column& column, const ThreadRoles& roles,
                      double relativeThreshold, const std::stop_token& stopToken)
{
    Outliers outliers;
    outliers.classes.assign(run.getThreadCount(), OutlierClass::Normal);
    outliers.peerMedians.assign(run.getThreadCount(), noValue);
    const std::vector<Index> threads = selectCandidateThreads(run, column, roles);
    if (threads.size() < 2) {
        outliers.median = threads.empty() ? noValue : column[threads.front()];
        return outliers;
    }
    const NoiseModel noiseModel = NoiseModel::fromColumn(run, column, threads, relativeThreshold);
    const auto peerGroups = groupBy(threads, [&](Index thread) { return roles.peerGroupOfThread[thread]; }) |
                            std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();

    if (const auto overloadedGroup = peerGroups.size() > 1 && isWorkloadMetric(column)
                                         ? findOverloadedPeerGroup(peerGroups, column, noiseModel)
                                         : std::nullopt)
        outliers.groups.push_back(*overloadedGroup);
    const DetectionCriteria criteria{noiseModel, computeSubsetMean(column.values, threads),
                                     isWorkloadMetric(column), stopToken};
    for (const std::vector<Index>& peerGroup : peerGroups)
        detectGroupOutliers(run, roles, column, peerGroup, criteria, outliers);
    for (const OutlierGroup& group : outliers.groups) {
        for (const Index thread : group.threads)
            outliers.classes[thread] = group.outlierClass;
    }
    outliers.median = outliers.peerMedians[peerGroups.front().front()];
    setNormalRange(outliers, column, threads, noiseModel);
    return outliers;
}

} // namespace toposcope
