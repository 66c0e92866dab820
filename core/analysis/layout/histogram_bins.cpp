#include "core/analysis/layout/histogram_bins.h"

#include "core/analysis/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace toposcope {
int Bins::getDecimalCount() const
{
    return computeStepDecimals(width);
}

SampleExtent SampleExtent::fromSamples(std::initializer_list<std::span<const double>> samples)
{
    constexpr double infinity = std::numeric_limits<double>::infinity();
    SampleExtent extent{infinity, -infinity, 0.01};
    for (const std::span<const double> values : samples) {
        for (const double value : values) {
            extent.min = value < extent.min ? value : extent.min;
            extent.max = value > extent.max ? value : extent.max;
        }
        extent.resolution = std::min(extent.resolution, detectResolution(values));
        extent.count = std::max(extent.count, values.size());
    }
    return extent.min <= extent.max ? extent : SampleExtent();
}

/// Depends only on `sampleSize`. Spread-based rules, such as Freedman-Diaconis, give hundreds of bins for a
/// narrow distribution with one straggler.
int computeDefaultBinCount(std::size_t sampleSize)
{
    return static_cast<int>(std::clamp(8 * std::sqrt(static_cast<double>(sampleSize)), 24.0, 80.0));
}

Bins chooseBins(const SampleExtent& extent, int requestedCount)
{
    if (requestedCount <= 0)
        requestedCount = computeDefaultBinCount(extent.count);
    const double magnitude = std::max(std::abs(extent.min), std::abs(extent.max));
    const double valueRange = extent.max > extent.min ? extent.max - extent.min : magnitude / 10;
    Bins bins{
        0, roundUpStep(std::max({valueRange / requestedCount, extent.resolution, magnitude * 1e-6, 1e-12}))};
    bins.start = std::floor(bins.getPosition(extent.min)) * bins.width;
    bins.count = static_cast<int>(bins.getPosition(extent.max)) + 1;
    return bins;
}

double roundUpStep(double step)
{
    const double power = std::pow(10.0, std::floor(std::log10(step)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= step * (1 - 1e-9))
            return factor * power;
    }
    return 10 * power;
}

int computeStepDecimals(double step)
{
    return std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
}

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// In body widths. Without a break, a more distant tail would leave the body less than a third of the axis.
constexpr double maxTailDistanceRatio = 2;
constexpr int minBodyBinCount = 9;

void extendExtent(SampleExtent& extent, double min, double max)
{
    extent.min = std::min(extent.min, min);
    extent.max = std::max(extent.max, max);
}

double getExtentWidth(const SampleExtent& extent)
{
    return std::max(extent.max - extent.min, 4 * extent.resolution);
}

/// Adds empty bins at both ends, at least one each and up to `count` in total, within `lowerLimit` and
/// `upperLimit`.
Bins padBins(Bins bins, int count, double lowerLimit, double upperLimit)
{
    const double paddingCount = std::max(1.0, std::ceil((count - bins.count) / 2.0));
    const auto countFittingBins = [&](double availableWidth) {
        return static_cast<int>(std::clamp(availableWidth / bins.width + 1e-6, 0.0, paddingCount));
    };
    const int lowerPadding = countFittingBins(bins.start - lowerLimit);
    bins.count += lowerPadding + countFittingBins(upperLimit - bins.getEdge(bins.count));
    bins.start -= lowerPadding * bins.width;
    return bins;
}

/// Returns bins as wide as those of `body` if `maxBinCount` of them suffice. They never overlap the body.
Bins createTailBins(const SampleExtent& tail, const Bins& body, int maxBinCount, double lowerLimit)
{
    const bool isHigh = tail.min > body.start;
    const double limit = isHigh ? body.getEdge(body.count) : body.start;
    Bins bins{
        0, std::max(body.width, roundUpStep(std::max((tail.max - tail.min) / maxBinCount, body.width / 2)))};
    bins.start = std::floor(bins.getPosition(tail.min)) * bins.width;
    if (isHigh)
        bins.start = std::max(bins.start, limit);
    bins.count = static_cast<int>(bins.getPosition(tail.max)) + 1;
    if (!isHigh)
        bins.start = std::min(bins.start, limit - bins.count * bins.width);
    return padBins(bins, body.count / 5, isHigh ? limit : lowerLimit, isHigh ? infinity : limit);
}

/// Returns true if `tail` holds over a fifth of the values. `body.count` is the size of the whole sample.
bool isLargeTail(const std::optional<SampleExtent>& tail, const SampleExtent& body)
{
    return tail && 5 * tail->count > body.count;
}

BrokenAxisBins::Partition partitionSamples(BrokenAxisBins::Samples samples, const SampleExtent& normalRange,
                                           const SampleExtent& fullExtent)
{
    const double margin = getExtentWidth(normalRange) / 3;
    std::array<SampleExtent, 3> segments;
    segments.fill({infinity, -infinity, fullExtent.resolution});
    for (const std::span<const double> values : samples) {
        for (const double value : values) {
            SampleExtent& segment = segments[value < normalRange.min - margin   ? 0
                                             : value > normalRange.max + margin ? 2
                                                                                : 1];
            segment.min = value < segment.min ? value : segment.min;
            segment.max = value > segment.max ? value : segment.max;
            ++segment.count;
        }
    }
    BrokenAxisBins::Partition partition{segments[0], segments[1], segments[2]};
    partition.body.count = fullExtent.count;
    // Merging a tail widens the body, so the other tail is tested again.
    for (std::optional<SampleExtent>* tail : {&partition.lowTail, &partition.highTail, &partition.lowTail}) {
        if (*tail && std::max((*tail)->max - partition.body.max, partition.body.min - (*tail)->min) <=
                         maxTailDistanceRatio * getExtentWidth(partition.body)) {
            extendExtent(partition.body, (*tail)->min, (*tail)->max);
            tail->reset();
        }
    }
    return partition;
}

std::vector<Bins> createSegmentBins(const BrokenAxisBins::Partition& partition, int requestedCount)
{
    const auto& [lowTail, body, highTail] = partition;
    const double lowerLimit = lowTail.value_or(body).min >= 0 ? 0 : -infinity;
    const int tailCount = (lowTail ? 1 : 0) + (highTail ? 1 : 0);
    if (requestedCount <= 0)
        requestedCount = computeDefaultBinCount(body.count);
    const Bins unpaddedBins = chooseBins(body, std::max(1, requestedCount * 4 / (4 + tailCount)));
    const Bins bodyBins =
        padBins(unpaddedBins, minBodyBinCount, lowTail ? lowTail->max + unpaddedBins.width / 2 : lowerLimit,
                highTail ? highTail->min : infinity);
    // A tail that falls into the body's outermost bin, which happens only with very few bins, is merged into
    // the body.
    const auto isSeparateTail = [&](const std::optional<SampleExtent>& tail) {
        return tail && !bodyBins.containsValue(tail->min) && !bodyBins.containsValue(tail->max);
    };
    if ((lowTail && !isSeparateTail(lowTail)) || (highTail && !isSeparateTail(highTail))) {
        SampleExtent fullExtent = body;
        extendExtent(fullExtent, lowTail.value_or(body).min, highTail.value_or(body).max);
        return createSegmentBins({{}, fullExtent, {}}, requestedCount);
    }
    const auto createBinsForTail = [&](const SampleExtent& tail) {
        return createTailBins(
            tail, bodyBins,
            std::max(3, bodyBins.count / (isLargeTail(tail, partition.body) ? 1 : 1 + tailCount)),
            lowerLimit);
    };
    std::vector<Bins> segments = {bodyBins};
    if (lowTail)
        segments.insert(segments.begin(), createBinsForTail(*lowTail));
    if (highTail)
        segments.push_back(createBinsForTail(*highTail));
    return segments;
}

} // namespace

BrokenAxisBins::Partition
BrokenAxisBins::Partition::fromSamples(Samples samples, const std::optional<SampleExtent>& normalRange)
{
    const SampleExtent fullExtent = SampleExtent::fromSamples(samples);
    if (!normalRange)
        return {{}, fullExtent, {}};
    SampleExtent widenedRange = {normalRange->min, normalRange->max, fullExtent.resolution};
    Partition partition = partitionSamples(samples, widenedRange, fullExtent);
    // A wide tail with many of the values is significant, so it is never compressed.
    const auto isWideTail = [&](const std::optional<SampleExtent>& tail) {
        return isLargeTail(tail, partition.body) && tail->max - tail->min > getExtentWidth(partition.body);
    };
    if (!isWideTail(partition.lowTail) && !isWideTail(partition.highTail))
        return partition;
    for (const std::span<const double> values : samples) {
        std::vector<double> sample = sampleValues(values);
        std::erase_if(sample, [](double value) { return std::isnan(value); });
        if (!sample.empty())
            extendExtent(widenedRange, selectQuantile(sample, 0.05), selectQuantile(sample, 0.95));
    }
    return partitionSamples(samples, widenedRange, fullExtent);
}

BrokenAxisBins::BrokenAxisBins(const Partition& partition, int requestedCount)
    : BrokenAxisBins(createSegmentBins(partition, requestedCount))
{
}

BrokenAxisBins::BrokenAxisBins(const std::vector<Bins>& segments)
{
    int totalBinCount = 0;
    for (const Bins& bins : segments)
        totalBinCount += bins.count;
    const double breakWidth = 0.04 * totalBinCount;
    Segment nextSegment;
    for (const Bins& bins : segments) {
        nextSegment.bins = bins;
        m_segments.push_back(nextSegment);
        nextSegment.firstBin += bins.count;
        nextSegment.position += bins.count + breakWidth;
    }
}

BrokenAxisBins BrokenAxisBins::zoomToRange(double from, double to, double resolution) const
{
    std::vector<Bins> segments;
    for (const Segment& segment : m_segments) {
        const double first = std::max(from, segment.position) - segment.position;
        const double last = std::min(to, segment.getEndPosition()) - segment.position;
        const SampleExtent extent{segment.bins.start + first * segment.bins.width,
                                  segment.bins.start + last * segment.bins.width, resolution};
        if (last > first)
            segments.push_back(chooseBins(
                extent, std::max(2, static_cast<int>(1.5 * getBinCount() * (last - first) / (to - from)))));
    }
    if (segments.empty()) // only an axis break is visible
        segments.push_back(
            {getLowerEdge(findNearestBin(from)), getSegment(findNearestBin(from)).bins.width, 1});
    return BrokenAxisBins(segments);
}

const BrokenAxisBins::Segment& BrokenAxisBins::getSegment(int bin) const
{
    return *std::prev(std::ranges::upper_bound(m_segments, bin, {}, &Segment::firstBin));
}

double BrokenAxisBins::getLowerEdge(int bin) const
{
    return getSegment(bin).bins.getEdge(bin - getSegment(bin).firstBin);
}

double BrokenAxisBins::getUpperEdge(int bin) const
{
    return getSegment(bin).bins.getEdge(bin - getSegment(bin).firstBin + 1);
}

int BrokenAxisBins::getDecimalCount() const
{
    return std::ranges::max(m_segments, {},
                            [](const Segment& segment) { return segment.bins.getDecimalCount(); })
        .bins.getDecimalCount();
}

double BrokenAxisBins::getBinPosition(int bin) const
{
    return getSegment(bin).position + bin - getSegment(bin).firstBin;
}

std::optional<double> BrokenAxisBins::getValuePosition(double value) const
{
    const int bin = getBinIndex(value);
    return bin < 0 ? std::nullopt : std::optional(getSegment(bin).getValuePosition(value));
}

int BrokenAxisBins::findNearestBin(double position) const
{
    const Segment segment = std::ranges::min(m_segments, {}, [&](const Segment& candidate) {
        return std::max(candidate.position - position, position - candidate.getEndPosition());
    });
    return segment.firstBin +
           static_cast<int>(std::clamp(position - segment.position, 0.0, segment.bins.count - 1.0));
}

} // namespace toposcope
