#include "core/analysis/outliers/groupings.h"

#include "core/analysis/placement/node_layout.h"
#include "core/analysis/statistics.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

Grouping createUnitGrouping(const CandidateSet& candidates, const auto& getUnit)
{
    Grouping grouping{std::vector<Index>(candidates.threads.size())};
    std::ranges::transform(candidates.threads, grouping.unitOfEntry.begin(), getUnit);
    grouping.unitCount = std::ranges::max(grouping.unitOfEntry) + 1;
    return grouping;
}

Grouping groupByDomain(const Run& run, const CandidateSet& candidates, int HardwareTopology::Cpu::* domain)
{
    if (!run.placement.isKnown() || run.hardware.cpus.empty())
        return {};
    const NodeLayout layout(run);
    const auto getDomain = [&](Index thread) {
        return layout.getThreadUnit(run.placement, thread, domain, Placement::majorityShare);
    };
    if (std::ranges::any_of(candidates.threads, [&](Index thread) { return getDomain(thread) < 0; }))
        return {};
    const auto domainsPerNode =
        static_cast<Index>(std::ranges::max(run.hardware.cpus, {}, domain).*domain + 1);
    return createUnitGrouping(candidates, [&](Index thread) {
        return run.getThreadNode(thread) * domainsPerNode + getDomain(thread);
    });
}

/// Returns the contiguous range of `orderedEntries` with the largest sum of deviations from `median`.
IndexRange findMaxSumRange(const Run& run, const CandidateSet& candidates,
                           std::span<const Index> orderedEntries, double median)
{
    const double minDistance = candidates.noiseModel.getMinSignificantDistance(median, 1);
    IndexRange bestRange;
    double bestSum = 0;
    double sum = 0;
    for (Index first = 0, position = 0; position < orderedEntries.size(); ++position) {
        const Index process = run.processByThread[candidates.threads[orderedEntries[position]]];
        const bool isContiguous = run.ranks[process] != noRank ||
                                  process == run.processByThread[candidates.threads[orderedEntries[first]]];
        if (sum <= 0 || !isContiguous)
            std::tie(first, sum) = std::pair(position, 0.0);
        // Clamped, so that one extreme straggler does not pull its neighbors into the range.
        sum += std::clamp(candidates.values[orderedEntries[position]] - median - minDistance, -minDistance,
                          minDistance);
        if (sum > bestSum)
            std::tie(bestRange, bestSum) = std::pair(IndexRange{first, position + 1}, sum);
    }
    return bestRange;
}

bool isPartOfTrend(const CandidateSet& candidates, std::span<const Index> orderedEntries, IndexRange block)
{
    std::vector<double> positions;
    std::vector<double> values;
    for (const Index position : sampleIndices(orderedEntries.size())) {
        if (!block.contains(position)) {
            positions.push_back(position);
            values.push_back(candidates.values[orderedEntries[position]]);
        }
    }
    return positions.size() >= 8 && std::abs(computeCorrelation(positions, values)) > minTrendCorrelation;
}

Grouping groupByBlock(const Run& run, const ThreadRoles& roles, const CandidateSet& candidates)
{
    constexpr Index minBlockSize = 8;
    constexpr double significanceLevel = 1e-3;
    const auto count = static_cast<Index>(candidates.threads.size());
    const double median = computeMedian(sampleValues(candidates.values));
    const double highThreshold = median + candidates.noiseModel.getMinSignificantDistance(median, 1);
    if (std::ranges::count_if(candidates.values, [&](double value) { return value > highThreshold; }) <
        minBlockSize / 2)
        return {};
    std::vector<Index> orderedEntries = IndexRange{0, count}.toVector();
    const auto getOrderKey = [&](Index entry) {
        return getRankOrderKey(run, roles, candidates.threads[entry]);
    };
    if (!std::ranges::is_sorted(orderedEntries, {}, getOrderKey))
        std::ranges::sort(orderedEntries, {}, getOrderKey);
    const IndexRange block = findMaxSumRange(run, candidates, orderedEntries, median);
    if (block.size() < minBlockSize || isPartOfTrend(candidates, orderedEntries, block))
        return {};

    Grouping grouping{std::vector<Index>(count), 2, true};
    std::vector<double> blockValues;
    for (const Index position : block) {
        grouping.unitOfEntry[orderedEntries[position]] = 1;
        blockValues.push_back(candidates.values[orderedEntries[position]]);
    }
    // The block was selected for being high, so the probability is corrected for the number of possible
    // positions.
    const double lowerQuartile = selectQuantile(blockValues, 0.25);
    const auto countHighValues = [&](const std::vector<double>& values) {
        return static_cast<std::size_t>(
            std::ranges::count_if(values, [&](double value) { return value >= lowerQuartile; }));
    };
    const double probability = count * computeOverlapProbability(count, countHighValues(candidates.values),
                                                                 block.size(), countHighValues(blockValues));
    return probability < significanceLevel ? grouping : Grouping();
}

} // namespace

Grouping createGrouping(GroupingKind kind, const Run& run, const ThreadRoles& roles,
                        const CandidateSet& candidates)
{
    const bool isMultithreaded = roles.computeThreadCount > run.getProcessCount();
    switch (kind) {
    case GroupingKind::Nodes:
        return run.getNodeCount() > 1 && run.getProcessCount() > run.getNodeCount()
                   ? createUnitGrouping(candidates, [&](Index thread) { return run.getThreadNode(thread); })
                   : Grouping();
    case GroupingKind::Processes:
        return isMultithreaded && run.getProcessCount() > 1
                   ? createUnitGrouping(candidates, [&](Index thread) { return run.processByThread[thread]; })
                   : Grouping();
    case GroupingKind::MainThreads: {
        Grouping mainThreadGrouping =
            isMultithreaded
                ? createUnitGrouping(candidates,
                                     [&](Index thread) { return roles.isMainThread(thread) ? 1 : 0; })
                : Grouping();
        mainThreadGrouping.hasRemainderUnit = true;
        return mainThreadGrouping;
    }
    case GroupingKind::ThreadIndices:
        return isMultithreaded && run.getProcessCount() > 1
                   ? createUnitGrouping(candidates,
                                        [&](Index thread) { return roles.indexInProcess[thread]; })
                   : Grouping();
    case GroupingKind::Sockets:
        return groupByDomain(run, candidates, &HardwareTopology::Cpu::socket);
    case GroupingKind::NumaDomains:
        return groupByDomain(run, candidates, &HardwareTopology::Cpu::numaDomain);
    default:
        return groupByBlock(run, roles, candidates);
    }
}

} // namespace toposcope
