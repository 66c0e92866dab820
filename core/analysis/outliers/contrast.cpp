#include "core/analysis/outliers/contrast.h"

#include "core/analysis/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace toposcope {
namespace {

/// The number of spacings below a gap from which the tail scale is estimated.
constexpr std::size_t maxTailSpacingCount = 30;

struct ValueGap {
    double boundary = 0;
    double width = 0;
};

/// Returns, in descending order, the values above `threshold` and enough of the others to estimate their
/// tail.
std::vector<double> collectUpperTail(std::span<const double> values, double sign, double threshold)
{
    std::vector<double> tailValues;
    std::vector<double> nearValues; // a min-heap
    for (const double value : values) {
        if (sign * value > threshold) {
            tailValues.push_back(sign * value);
        } else if (nearValues.size() <= maxTailSpacingCount || sign * value > nearValues.front()) {
            nearValues.push_back(sign * value);
            std::ranges::push_heap(nearValues, std::greater());
            if (nearValues.size() > maxTailSpacingCount + 1) {
                std::ranges::pop_heap(nearValues, std::greater());
                nearValues.pop_back();
            }
        }
    }
    tailValues.insert(tailValues.end(), nearValues.begin(), nearValues.end());
    std::sort(tailValues.begin(), tailValues.end(), std::greater());
    return tailValues;
}

/// In an exponential tail, k times the spacing below the k-th largest value has the same mean for every k.
/// Returns that mean below the `aboveCount` largest of `count` values, or the standard deviation for a small
/// sample.
double estimateTailScale(std::span<const double> sortedValues, std::size_t aboveCount, std::size_t count)
{
    const std::span<const double> remainingValues = sortedValues.subspan(aboveCount);
    if (count - aboveCount < minTailSampleSize)
        return computeSampleStddev(remainingValues);
    const std::size_t spacingCount = std::min(maxTailSpacingCount, (count - aboveCount) / 2);
    double sum = 0;
    for (std::size_t i = 0; i < spacingCount; ++i)
        sum += static_cast<double>(aboveCount + i + 1) * (remainingValues[i] - remainingValues[i + 1]);
    return sum / static_cast<double>(spacingCount);
}

/// Returns the widest gap on the `sign` side of `median` that the tail does not explain.
ValueGap findWidestGap(std::span<const double> values, double sign, double median,
                       const NoiseModel& noiseModel, double unitSize)
{
    const double distance = noiseModel.getMinSignificantDistance(median, values.size(), unitSize);
    const double threshold = sign * median + distance;
    const std::vector<double> sortedValues = collectUpperTail(values, sign, threshold);
    ValueGap widestGap;
    for (std::size_t aboveCount = 1;
         aboveCount < sortedValues.size() && sortedValues[aboveCount - 1] > threshold; ++aboveCount) {
        const double width = sortedValues[aboveCount - 1] - sortedValues[aboveCount];
        const auto k = static_cast<double>(aboveCount);
        if (width <= std::max(widestGap.width, 1.5 * noiseModel.resolution) ||
            k * width < 0.9 * noiseModel.relativeThreshold * std::abs(median))
            continue;
        // The false positive rate is about 1%, over all k together.
        if (k * width > (5 + 3.5 * std::log(k)) * estimateTailScale(sortedValues, aboveCount, values.size()))
            widestGap = {sign * (sortedValues[aboveCount] + width / 2), width};
    }
    return widestGap;
}

/// A unit is an outlier as a whole if at least this fraction of its threads is affected.
constexpr double minAffectedFraction = 0.75;
/// The standard error of a median relative to that of a mean.
constexpr double medianErrorFactor = 1.25;

struct UnitStatistics {
    std::vector<Index> sizes;
    std::vector<double> medians; ///< `noValue` for an empty unit
};

/// A single-pass precheck that avoids computing medians for most groupings: a unit's median deviates only if
/// most of its threads do.
bool hasDeviatingUnit(const Grouping& grouping, const CandidateSet& candidates, double median)
{
    struct UnitCounts {
        Index totalCount = 0;
        Index aboveCount = 0;
        Index belowCount = 0;
    };
    const double minDeviation = std::max(candidates.noiseModel.relativeThreshold * std::abs(median),
                                         candidates.noiseModel.absoluteThreshold) /
                                2;
    std::vector<UnitCounts> unitCounts(grouping.unitCount);
    for (std::size_t entry = 0; entry < candidates.values.size();) {
        // Adjacent entries mostly share a unit, so they are counted in registers.
        const Index unit = grouping.unitOfEntry[entry];
        UnitCounts counts = unitCounts[unit];
        for (; entry < candidates.values.size() && grouping.unitOfEntry[entry] == unit; ++entry) {
            ++counts.totalCount;
            counts.aboveCount += candidates.values[entry] > median + minDeviation ? 1 : 0;
            counts.belowCount += candidates.values[entry] < median - minDeviation ? 1 : 0;
        }
        unitCounts[unit] = counts;
    }
    return std::ranges::any_of(unitCounts, [](const UnitCounts& counts) {
        return counts.totalCount > 0 && std::max(counts.aboveCount, counts.belowCount) >=
                                            counts.totalCount / 2.0 + std::min(counts.totalCount / 4.0, 2.0);
    });
}

UnitStatistics computeUnitStatistics(const Grouping& grouping, const CandidateSet& candidates)
{
    UnitStatistics units{std::vector<Index>(grouping.unitCount), std::vector<double>(grouping.unitCount)};
    for (const Index unit : grouping.unitOfEntry)
        ++units.sizes[unit];
    std::vector<Index> endOffsets(grouping.unitCount);
    std::exclusive_scan(units.sizes.begin(), units.sizes.end(), endOffsets.begin(), Index{0});
    std::vector<double> valuesByUnit(candidates.values.size());
    for (std::size_t entry = 0; entry < valuesByUnit.size(); ++entry)
        valuesByUnit[endOffsets[grouping.unitOfEntry[entry]]++] = candidates.values[entry];
    for (Index unit = 0; unit < grouping.unitCount; ++unit)
        units.medians[unit] = selectMedian(
            std::span(valuesByUnit).subspan(endOffsets[unit] - units.sizes[unit], units.sizes[unit]));
    return units;
}

/// Returns the sign of the outlier side of `boundary`, and the median of the other side. High outliers may be
/// many, low outliers only few.
std::pair<double, double> selectOutlierSide(const CandidateSet& candidates, double boundary,
                                            const auto& getUnitMedian)
{
    std::vector<double> lowerValues;
    std::vector<double> upperValues;
    for (const Index entry : sampleIndices(candidates.values.size()))
        (getUnitMedian(entry) > boundary ? upperValues : lowerValues).push_back(candidates.values[entry]);
    return upperValues.size() <= 2 * lowerValues.size() ? std::pair(1.0, selectMedian(lowerValues))
                                                        : std::pair(-1.0, selectMedian(upperValues));
}

/// Returns true if a cluster of threads outside `contrast` has the same values as its members: then the
/// grouping is not the cause.
bool hasSimilarNonMembers(const Contrast& contrast, const CandidateSet& candidates)
{
    const double effect = computeMedian(sampleValues(contrast.medians)) - contrast.reference;
    // A tail has more threads at half of the effect than at the full effect.
    const auto computeVote = [&](double value) {
        const double effectFraction = (value - contrast.reference) / effect;
        return effectFraction > 0.75 && effectFraction < 1.25   ? 1
               : effectFraction > 0.5 && effectFraction <= 0.75 ? -1
                                                                : 0;
    };
    qint64 votes = 0;
    for (const double value : candidates.values)
        votes += computeVote(value);
    for (const Index entry : contrast.entries)
        votes -= computeVote(candidates.values[entry]);
    const auto isEquallyDistant = [&](double value) { return (value - contrast.reference) / effect > 0.75; };
    const qint64 equallyDistantCount =
        std::ranges::count_if(candidates.values, isEquallyDistant) - std::ssize(contrast.entries);
    return 4 * votes > std::ssize(contrast.entries) ||
           4 * equallyDistantCount > std::ssize(candidates.values) - std::ssize(contrast.entries);
}

/// The units on one side of a gap between the unit medians.
class UnitPartition {
public:
    UnitPartition(const Grouping& grouping, const CandidateSet& candidates, const UnitStatistics& units,
                  double boundary)
        : m_grouping(grouping), m_candidates(candidates), m_units(units), m_boundary(boundary)
    {
        std::tie(m_sign, m_reference) =
            selectOutlierSide(candidates, boundary, [&](Index entry) { return getUnitMedian(entry); });
        m_noise = estimateBaselineNoise();
    }

    Contrast buildContrast() const
    {
        const auto count = static_cast<Index>(m_candidates.values.size());
        std::vector<Index> affectedCounts(m_grouping.unitCount);
        for (Index entry = 0; entry < count; ++entry)
            affectedCounts[m_grouping.unitOfEntry[entry]] += isAffected(entry, 2) ? 1 : 0;
        Contrast contrast{.reference = m_reference};
        const double noiseBound = computeCriticalZScore(m_grouping.unitCount) * medianErrorFactor * m_noise;
        std::vector<bool> isOutlierUnit(m_grouping.unitCount);
        for (Index unit = 0; unit < m_grouping.unitCount; ++unit) {
            const double size = m_units.sizes[unit];
            isOutlierUnit[unit] = (m_grouping.hasRemainderUnit ? unit > 0 : size > 1) &&
                                  affectedCounts[unit] >= minAffectedFraction * size &&
                                  std::abs(m_units.medians[unit] - m_reference) >
                                      noiseBound * std::sqrt(1 / size + 1 / (count - size));
            contrast.unitCount += isOutlierUnit[unit] ? 1 : 0;
        }
        for (Index entry = 0; entry < count; ++entry) {
            if (isOutlierUnit[m_grouping.unitOfEntry[entry]] && isAffected(entry, 3.5)) {
                contrast.entries.push_back(entry);
                contrast.medians.push_back(getUnitMedian(entry));
            }
        }
        return contrast;
    }

private:
    double getUnitMedian(Index entry) const { return m_units.medians[m_grouping.unitOfEntry[entry]]; }
    bool isBeyondBoundary(Index entry) const { return m_sign * (getUnitMedian(entry) - m_boundary) > 0; }

    /// Returns true if the unit of `entry` is beyond the boundary, and the entry has at least half of its
    /// effect or is within `deviationCount` standard deviations of it.
    bool isAffected(Index entry, double deviationCount) const
    {
        const double unitMedian = getUnitMedian(entry);
        return isBeyondBoundary(entry) &&
               m_sign * (unitMedian - m_candidates.values[entry]) <=
                   std::max(m_sign * (unitMedian - m_reference) / 2, deviationCount * m_noise);
    }

    /// Returns a robust standard deviation of the other threads from the median of their unit.
    double estimateBaselineNoise() const
    {
        constexpr double madToStddevFactor = 1.4826;
        std::vector<double> distances;
        for (const Index entry : sampleIndices(m_candidates.values.size())) {
            if (!isBeyondBoundary(entry) && m_units.sizes[m_grouping.unitOfEntry[entry]] > 1)
                distances.push_back(std::abs(m_candidates.values[entry] - getUnitMedian(entry)));
        }
        return distances.empty() ? 0 : madToStddevFactor * selectMedian(distances);
    }

    const Grouping& m_grouping;
    const CandidateSet& m_candidates;
    const UnitStatistics& m_units;
    double m_boundary;
    double m_sign = 1;
    double m_reference = 0;
    double m_noise = 0;
};

std::optional<Contrast> findUnitContrast(const Grouping& grouping, const CandidateSet& candidates)
{
    const UnitStatistics units = computeUnitStatistics(grouping, candidates);
    std::vector<double> medians = units.medians;
    std::erase_if(medians, [](double unitMedian) { return std::isnan(unitMedian); });
    const double typicalUnitSize = grouping.hasRemainderUnit ? units.sizes.back()
                                                             : static_cast<double>(candidates.values.size()) /
                                                                   static_cast<double>(medians.size());
    const std::optional<double> boundary = findGapBoundary(medians, candidates.noiseModel, typicalUnitSize);
    if (!boundary)
        return {};
    Contrast contrast = UnitPartition(grouping, candidates, units, *boundary).buildContrast();
    if (contrast.entries.empty() || hasSimilarNonMembers(contrast, candidates))
        return {};
    return contrast;
}

Contrast createThreadContrast(const CandidateSet& candidates, double boundary)
{
    const auto [sign, reference] =
        selectOutlierSide(candidates, boundary, [&](Index entry) { return candidates.values[entry]; });
    Contrast contrast{.reference = reference};
    for (Index entry = 0; entry < candidates.values.size(); ++entry) {
        if (sign * (candidates.values[entry] - boundary) > 0) {
            contrast.entries.push_back(entry);
            contrast.medians.push_back(candidates.values[entry]);
        }
    }
    std::ranges::fill(contrast.medians, computeMedian(contrast.medians));
    contrast.unitCount = static_cast<Index>(contrast.entries.size());
    return contrast;
}

} // namespace

std::optional<double> findGapBoundary(std::span<const double> values, const NoiseModel& noiseModel,
                                      double unitSize)
{
    if (values.size() < 2)
        return {};
    // Each side uses the farther of the two middle values, so that a split into equal halves is found too.
    std::vector<double> sample = sampleValues(values);
    const auto lowerMedian = sample.begin() + (std::ssize(sample) - 1) / 2;
    std::nth_element(sample.begin(), lowerMedian, sample.end());
    const double upperMedian =
        sample.size() % 2 == 1 ? *lowerMedian : *std::min_element(lowerMedian + 1, sample.end());
    for (const auto& [sign, median] : {std::pair(1.0, *lowerMedian), std::pair(-1.0, upperMedian)}) {
        if (const ValueGap valueGap = findWidestGap(values, sign, median, noiseModel, unitSize);
            valueGap.width > 0)
            return valueGap.boundary;
    }
    return {};
}

std::optional<double> findClusterBoundary(std::span<const double> values, const NoiseModel& noiseModel)
{
    // The halves of a uniform distribution are 3.5 of their standard deviations apart, and those of a normal
    // distribution 2.7.
    constexpr double minSeparation = 4.2;
    if (values.size() < minTailSampleSize)
        return {};
    std::vector<double> sortedValues = sampleValues(values);
    std::ranges::sort(sortedValues);
    const auto count = static_cast<double>(sortedValues.size());
    const double total = computeSum(sortedValues);
    double lowerSum = 0;
    double maxBetweenVariance = 0;
    double distance = 0;
    std::size_t cutIndex = 0;
    for (std::size_t lowerCount = 1; lowerCount < sortedValues.size(); ++lowerCount) {
        lowerSum += sortedValues[lowerCount - 1];
        const double lowerFraction = static_cast<double>(lowerCount) / count;
        const double meanDifference =
            (total - lowerSum) / (count * (1 - lowerFraction)) - lowerSum / (count * lowerFraction);
        if (const double betweenVariance =
                lowerFraction * (1 - lowerFraction) * meanDifference * meanDifference;
            betweenVariance > maxBetweenVariance)
            std::tie(maxBetweenVariance, distance, cutIndex) =
                std::tuple(betweenVariance, meanDifference, lowerCount);
    }
    const double withinStddev =
        std::sqrt(std::max(0.0, std::pow(computeSampleStddev(sortedValues), 2) - maxBetweenVariance));
    const bool areLarge = std::min(cutIndex, sortedValues.size() - cutIndex) >=
                          std::max<std::size_t>(4, sortedValues.size() / 20);
    if (!areLarge || distance <= (minSeparation + 3 / std::sqrt(count)) * withinStddev ||
        distance <= noiseModel.getMinSignificantDistance(sortedValues[cutIndex / 2], 1))
        return {};
    return (sortedValues[cutIndex - 1] + sortedValues[cutIndex]) / 2;
}

std::optional<Contrast> findContrast(const Run& run, const ThreadRoles& roles, const CandidateSet& candidates,
                                     GroupingKind firstKind)
{
    if (candidates.values.size() < 2)
        return {};
    const double median = computeMedian(sampleValues(candidates.values));
    for (const GroupingKind kind :
         std::span(std::ranges::find(groupingKinds, firstKind), groupingKinds.end())) {
        const Grouping grouping = createGrouping(kind, run, roles, candidates);
        if (grouping.unitCount < 2 || !hasDeviatingUnit(grouping, candidates, median))
            continue;
        if (std::optional<Contrast> contrast = findUnitContrast(grouping, candidates)) {
            contrast->groupingKind = kind;
            return contrast;
        }
    }
    std::optional<double> boundary = findGapBoundary(candidates.values, candidates.noiseModel);
    if (!boundary)
        boundary = findClusterBoundary(candidates.values, candidates.noiseModel);
    return boundary ? std::optional(createThreadContrast(candidates, *boundary)) : std::nullopt;
}

} // namespace toposcope
