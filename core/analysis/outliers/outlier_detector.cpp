#include "core/analysis/outliers/outlier_detector.h"

#include "core/analysis/outliers/contrast.h"
#include "core/analysis/statistics.h"
#include "core/util/cancellation.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

constexpr int maxIterationCount = 8;
constexpr double idleFraction = 0.02;

class OutlierDetector {
public:
    OutlierDetector(const Run& run, const ThreadRoles& roles, const Column& column,
                    std::span<const Index> threads, const DetectionCriteria& criteria)
        : m_run(run), m_roles(roles), m_column(column), m_threadCount(threads.size()),
          m_candidates{
              {threads.begin(), threads.end()}, gatherValues(column.values, threads), criteria.noiseModel},
          m_mean(criteria.mean)
    {
    }

    /// Classifies threads with negligible time as idle, unless they are the majority and measurably active:
    /// then the others are stragglers.
    void extractIdleThreads()
    {
        constexpr double minMeasurableMultiple = 10;
        const auto [minValue, maxValue] = std::ranges::minmax(m_candidates.values);
        const double idleThreshold = idleFraction * maxValue;
        if (minValue >= idleThreshold)
            return;
        std::vector<Index> entries;
        std::ranges::copy_if(getAllEntries(), std::back_inserter(entries),
                             [&](Index entry) { return m_candidates.values[entry] < idleThreshold; });
        if (idleThreshold < idleFraction *
                                m_candidates.noiseModel.getMinSignificantDistance(0, m_threadCount) *
                                minMeasurableMultiple)
            return;
        OutlierGroup idleGroup = createGroup(GroupingKind::Threads, OutlierClass::Low, entries, 0);
        const bool areMajority = 3 * entries.size() > 2 * m_threadCount;
        if (areMajority && idleGroup.median > minMeasurableMultiple * m_candidates.noiseModel.resolution)
            return;
        std::vector<double> activeValues;
        std::ranges::copy_if(m_candidates.values, std::back_inserter(activeValues),
                             [&](double value) { return value >= idleThreshold; });
        idleGroup.reference = selectMedian(activeValues);
        if (idleGroup.median > 2.5 * idleFraction * idleGroup.reference)
            return;
        idleGroup.isIdle = true;
        m_groups.push_back(std::move(idleGroup));
        if (!areMajority)
            removeEntries(entries);
    }

    void extractContrasts(const std::stop_token& stopToken)
    {
        GroupingKind firstKind = groupingKinds.front();
        for (int iteration = 0; iteration < maxIterationCount; ++iteration) {
            throwIfStopRequested(stopToken);
            const std::optional<Contrast> contrast = findContrast(m_run, m_roles, m_candidates, firstKind);
            if (!contrast)
                return;
            addGroup(createGroup(contrast->groupingKind, classifyContrast(*contrast), contrast->entries,
                                 contrast->reference));
            // A few threads among very many cannot have masked a contrast in the preceding groupings.
            firstKind = 200 * contrast->entries.size() < m_threadCount ? contrast->groupingKind
                                                                       : groupingKinds.front();
            if (contrast->groupingKind == GroupingKind::Threads &&
                contrast->entries.size() < minTailSampleSize)
                removeEntries(contrast->entries);
            else
                removeEffect(*contrast);
        }
    }

    /// Analyzes the residual, which has no gap. It still counts as uneven work for few threads, for a linear
    /// trend, or if the spread is more than a tail.
    std::optional<ResidualSpread> analyzeResidual()
    {
        const auto [low, high] = std::ranges::minmax(m_candidates.values);
        const ResidualSpread residual{
            low, computeSum(m_candidates.values) / static_cast<double>(m_candidates.values.size()), high};
        const NoiseModel& noiseModel = m_candidates.noiseModel;
        if (high - residual.mean <= noiseModel.getMinSignificantDistance(residual.mean, m_threadCount))
            return {};
        const OutlierGroup::Trend trend = computeResidualTrend();
        const bool isLargeSpread =
            high - residual.mean > 2 * noiseModel.relativeThreshold * std::abs(residual.mean);
        if (!isLargeSpread || (trend == OutlierGroup::Trend::Unordered &&
                               m_threadCount >= minTailSampleSize && !hasWideInterquartileRange()))
            return residual;
        std::vector<Index> overloadedEntries;
        std::ranges::copy_if(getAllEntries(), std::back_inserter(overloadedEntries), [&](Index entry) {
            return m_candidates.values[entry] > (residual.mean + high) / 2;
        });
        OutlierGroup overloadedGroup =
            createGroup(GroupingKind::Threads, OutlierClass::Overloaded, overloadedEntries, residual.mean);
        overloadedGroup.trend = trend;
        addGroup(std::move(overloadedGroup));
        return {};
    }

    double getResidualMedian() const { return computeMedian(sampleValues(m_candidates.values)); }
    std::vector<OutlierGroup>& getGroups() { return m_groups; }

private:
    IndexRange getAllEntries() const { return {0, static_cast<Index>(m_candidates.threads.size())}; }

    OutlierGroup createGroup(GroupingKind groupingKind, OutlierClass outlierClass,
                             std::span<const Index> entries, double reference) const
    {
        std::vector<Index> threads = gatherValues(m_candidates.threads, entries);
        const double median = computeSubsetMedian(m_column.values, threads);
        return {groupingKind, outlierClass, std::move(threads), median, reference};
    }

    bool isBusyMainThread(Index thread) const
    {
        const IndexRange processThreads = m_run.getProcessThreads(m_run.processByThread[thread]);
        const auto isSiblingThread = [&](Index otherThread) {
            return otherThread != thread && m_roles.isComputeThread(otherThread);
        };
        const auto hasSimilarTime = [&](Index otherThread) {
            return isSiblingThread(otherThread) &&
                   m_column[otherThread] > (1 - m_candidates.noiseModel.relativeThreshold) * m_column[thread];
        };
        return m_roles.isMainThread(thread) && std::ranges::any_of(processThreads, isSiblingThread) &&
               std::ranges::none_of(processThreads, hasSimilarTime);
    }

    OutlierClass classifyContrast(const Contrast& contrast) const
    {
        if (!contrast.isHigh())
            return OutlierClass::Low;
        if (contrast.groupingKind == GroupingKind::MainThreads ||
            std::ranges::all_of(contrast.entries,
                                [&](Index entry) { return isBusyMainThread(m_candidates.threads[entry]); }))
            return OutlierClass::BusyMainThread;
        const bool isOneUnit =
            contrast.unitCount == 1 && contrast.groupingKind != GroupingKind::ContiguousBlock;
        return isOneUnit || 3 * contrast.entries.size() <= m_threadCount ? OutlierClass::High
                                                                         : OutlierClass::Overloaded;
    }

    /// Adds `group`. A thread that is already in a group is repeated only if it is far slower than that
    /// group.
    void addGroup(OutlierGroup group)
    {
        for (const OutlierGroup& earlierGroup : m_groups) {
            if (group.groupingKind != GroupingKind::Threads && group.outlierClass != OutlierClass::Low)
                break;
            const double severeThreshold =
                earlierGroup.median + 2 * std::abs(earlierGroup.median - earlierGroup.reference);
            std::erase_if(group.threads, [&](Index thread) {
                return m_column[thread] < severeThreshold &&
                       std::ranges::binary_search(earlierGroup.threads, thread);
            });
        }
        group.median = computeSubsetMedian(m_column.values, group.threads);
        // Next to slower threads, those that are no slower than the run's mean do not delay the run.
        const bool isOffCriticalPath =
            isHighOutlier(group.outlierClass) &&
            group.median < m_mean + m_candidates.noiseModel.relativeThreshold * std::abs(m_mean) / 4;
        if (!group.threads.empty() && !isOffCriticalPath)
            m_groups.push_back(std::move(group));
    }

    void removeEffect(const Contrast& contrast)
    {
        // Noise is proportional to the time, so slow threads are scaled down. Scaling fast threads up would
        // amplify their noise.
        const bool isMultiplicative =
            contrast.isHigh() && contrast.reference > 0 && !m_column.metric.mayBeNegative;
        for (std::size_t i = 0; i < contrast.entries.size(); ++i) {
            double& value = m_candidates.values[contrast.entries[i]];
            value = isMultiplicative ? value * contrast.reference / contrast.medians[i]
                                     : value + contrast.reference - contrast.medians[i];
        }
    }

    void removeEntries(std::span<const Index> entries)
    {
        for (const Index entry : entries) {
            m_candidates.threads[entry] = noIndex;
            m_candidates.values[entry] = noValue;
        }
        std::erase(m_candidates.threads, noIndex);
        std::erase_if(m_candidates.values, [](double value) { return std::isnan(value); });
    }

    /// Returns true if even the interquartile range is far larger than the noise.
    bool hasWideInterquartileRange() const
    {
        constexpr double minRelativeRange = 0.3;
        const Statistics residual = computeStatistics(sampleValues(m_candidates.values));
        return residual.upperQuartile - residual.lowerQuartile >
               minRelativeRange * std::abs(residual.median) +
                   3 * m_candidates.noiseModel.getStandardError(residual.median);
    }

    /// Returns the trend along the thread index within each process, or else along the ranks.
    OutlierGroup::Trend computeResidualTrend() const
    {
        constexpr Index minPositionCount = 6;
        const std::vector<Index> entries = sampleIndices(m_candidates.threads.size());
        std::vector<double> positions;
        std::vector<double> ranks;
        for (const Index thread : gatherValues(m_candidates.threads, entries)) {
            positions.push_back(m_roles.indexInProcess[thread]);
            ranks.push_back(m_run.ranks[m_run.processByThread[thread]]);
        }
        for (const std::vector<double>& coordinates : {positions, ranks}) {
            const double coefficient =
                computeCorrelation(coordinates, gatherValues(m_candidates.values, entries));
            if (std::ranges::max(coordinates) + 1 >= minPositionCount &&
                std::abs(coefficient) > minTrendCorrelation)
                return coefficient > 0 ? OutlierGroup::Trend::Increasing : OutlierGroup::Trend::Decreasing;
        }
        return OutlierGroup::Trend::Unordered;
    }

    const Run& m_run;
    const ThreadRoles& m_roles;
    const Column& m_column;
    std::size_t m_threadCount;
    CandidateSet m_candidates;
    double m_mean;
    std::vector<OutlierGroup> m_groups;
};

/// Merges similar groups, since each iteration extracts only one gap. Only far slower groups stay separate.
void mergeSimilarGroups(std::vector<OutlierGroup>& groups, const Column& column)
{
    for (auto laterGroup = groups.begin(); laterGroup != groups.end(); ++laterGroup) {
        int dissimilarCount = 0;
        const auto earlierGroup = std::find_if(groups.begin(), laterGroup, [&](const OutlierGroup& group) {
            if (group.threads.empty() || group.groupingKind != laterGroup->groupingKind ||
                group.outlierClass != laterGroup->outlierClass || group.isIdle ||
                group.groupingKind == GroupingKind::ContiguousBlock)
                return false;
            const double ratio =
                (group.median - laterGroup->reference) / (laterGroup->median - laterGroup->reference);
            return !isHighOutlier(group.outlierClass) || (ratio > 0.5 && ratio < 2) || ++dissimilarCount > 1;
        });
        if (earlierGroup == laterGroup)
            continue;
        std::vector<Index> mergedThreads;
        std::ranges::set_union(earlierGroup->threads, std::exchange(laterGroup->threads, {}),
                               std::back_inserter(mergedThreads));
        earlierGroup->threads = std::move(mergedThreads);
        earlierGroup->median = computeSubsetMedian(column.values, earlierGroup->threads);
    }
    std::erase_if(groups, [](const OutlierGroup& group) { return group.threads.empty(); });
}

/// Returns the median of `column` over the `threads` that are in no group for which `isExcluded` is true.
double computeMedianExcluding(const std::vector<OutlierGroup>& groups, const Column& column,
                              std::span<const Index> threads, const auto& isExcluded)
{
    std::vector<double> values;
    for (const Index index : sampleIndices(threads.size())) {
        if (std::ranges::none_of(groups, [&](const OutlierGroup& group) {
                return isExcluded(group) && std::ranges::binary_search(group.threads, threads[index]);
            }))
            values.push_back(column[threads[index]]);
    }
    return selectMedian(values);
}

/// Sets each reference to the measured median of the other threads, which users can verify. The detector
/// itself compares values with effects removed.
void setReferences(std::vector<OutlierGroup>& groups, const Column& column, std::span<const Index> threads)
{
    for (OutlierGroup& group : groups) {
        const double reference =
            computeMedianExcluding(groups, column, threads, [&](const OutlierGroup& otherGroup) {
                return &otherGroup == &group || otherGroup.isIdle;
            });
        if ((group.median - reference) / (group.median - group.reference) > 0.25)
            group.reference = reference;
    }
}

} // namespace

void detectGroupOutliers(const Run& run, const ThreadRoles& roles, const Column& column,
                         std::span<const Index> threads, const DetectionCriteria& criteria,
                         Outliers& outliers)
{
    OutlierDetector detector(run, roles, column, threads, criteria);
    if (criteria.detectsIdleThreads)
        detector.extractIdleThreads();
    detector.extractContrasts(criteria.stopToken);
    const std::optional<ResidualSpread> spread = detector.analyzeResidual();
    if (spread && (!outliers.spread || spread->high > outliers.spread->high))
        outliers.spread = spread;
    mergeSimilarGroups(detector.getGroups(), column);
    const double normalMedian = computeMedianExcluding(detector.getGroups(), column, threads,
                                                       [](const OutlierGroup&) { return true; });
    const double peerMedian = std::isnan(normalMedian) ? detector.getResidualMedian() : normalMedian;
    for (const Index thread : threads)
        outliers.peerMedians[thread] = peerMedian;
    setReferences(detector.getGroups(), column, threads);
    std::ranges::move(detector.getGroups(), std::back_inserter(outliers.groups));
}

} // namespace toposcope
