#include "core/analysis/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace toposcope {
namespace {

double selectOrderStatistic(std::span<double> values, double position)
{
    const auto lowerElement = values.begin() + static_cast<std::ptrdiff_t>(position);
    std::nth_element(values.begin(), lowerElement, values.end());
    const double fraction = position - std::floor(position);
    return fraction > 0
               ? std::lerp(*lowerElement, *std::min_element(lowerElement + 1, values.end()), fraction)
               : *lowerElement;
}

/// Like `selectOrderStatistic`, but selects only among the values between two bounds estimated from a sample.
/// Returns `noValue` if the bounds miss `position`.
double selectOrderStatisticBySampling(std::span<const double> values, double position)
{
    constexpr double margin = 0.015;
    std::vector<double> sample = sampleValues(values);
    const double probability = position / static_cast<double>(values.size() - 1);
    const double low = selectQuantile(sample, std::max(0.0, probability - margin));
    const double high = selectQuantile(sample, std::min(1.0, probability + margin));
    std::vector<double> candidates;
    std::size_t lowerCount = 0;
    for (const double value : values) {
        lowerCount += static_cast<std::size_t>(value < low);
        // One comparison instead of two, of which the first would be an unpredictable branch.
        if (std::min(value - low, high - value) >= 0)
            candidates.push_back(value);
    }
    position -= static_cast<double>(lowerCount);
    return position >= 0 && position + 1 < static_cast<double>(candidates.size())
               ? selectOrderStatistic(candidates, position)
               : noValue;
}

} // namespace

Statistics computeStatistics(std::vector<double> values)
{
    std::erase_if(values, [](double value) { return std::isnan(value); });
    Statistics result;
    if (values.empty())
        return result;

    result.count = static_cast<Index>(values.size());
    result.min = result.max = values.front();
    for (const double value : values) {
        result.min = std::min(result.min, value);
        result.max = std::max(result.max, value);
    }
    result.mean = std::clamp(computeSum(values) / result.count, result.min, result.max);
    double sumOfSquares = 0;
    for (const double value : values)
        sumOfSquares += (value - result.mean) * (value - result.mean);
    result.stddev = std::sqrt(sumOfSquares / result.count);
    if (result.min >= 0 && result.max > 0) {
        result.coefficientOfVariation = result.stddev / result.mean;
        result.loadBalance = result.count > 1 ? result.mean / result.max : noValue;
    }
    result.median = selectMedian(values);
    result.lowerQuartile = selectQuantile(values, 0.25);
    result.upperQuartile = selectQuantile(values, 0.75);
    return result;
}

double selectQuantile(std::span<double> values, double probability)
{
    constexpr std::size_t samplingThreshold = 100'000;
    if (values.empty())
        return noValue;
    const double position = probability * static_cast<double>(values.size() - 1);
    const double sampledResult =
        values.size() > samplingThreshold ? selectOrderStatisticBySampling(values, position) : noValue;
    return std::isnan(sampledResult) ? selectOrderStatistic(values, position) : sampledResult;
}

double selectMedian(std::span<double> values)
{
    return selectQuantile(values, 0.5);
}

double computeMedian(std::vector<double> values)
{
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return selectMedian(values);
}

double computeSum(std::span<const double> values)
{
    double sum = 0;
    for (const double value : values)
        sum += std::isnan(value) ? 0 : value;
    return sum;
}

Statistics computeSubsetStatistics(const std::vector<double>& values, std::span<const Index> indices)
{
    return computeStatistics(gatherValues(values, indices));
}

double computeSubsetMedian(const std::vector<double>& values, std::span<const Index> indices)
{
    return computeMedian(gatherValues(values, indices));
}

double computeSubsetMean(const std::vector<double>& values, std::span<const Index> indices)
{
    double sum = 0;
    double count = 0;
    for (const Index index : indices) {
        if (!std::isnan(values[index])) {
            sum += values[index];
            count += 1;
        }
    }
    return count > 0 ? sum / count : 0;
}

double computeSubsetMax(const std::vector<double>& values, std::span<const Index> indices)
{
    double maxValue = 0;
    for (const Index index : indices)
        maxValue = values[index] > maxValue ? values[index] : maxValue;
    return maxValue;
}

std::vector<Index> sampleIndices(std::size_t count)
{
    constexpr std::size_t maxSampleSize = 20'000;
    std::vector<Index> indices(std::min(count, maxSampleSize));
    for (std::size_t i = 0; i < indices.size(); ++i) {
        // One index from each equal stratum. A constant stride could select the same thread of every process.
        const std::size_t first = i * count / indices.size();
        const std::size_t stratumSize = (i + 1) * count / indices.size() - first;
        indices[i] = static_cast<Index>(first + (i * 2'654'435'761U >> 16U) % stratumSize);
    }
    return indices;
}

std::vector<double> sampleValues(std::span<const double> values)
{
    std::vector<double> sample;
    for (const Index index : sampleIndices(values.size()))
        sample.push_back(values[index]);
    return sample;
}

double computeSampleStddev(std::span<const double> values)
{
    const auto count = static_cast<double>(values.size());
    const double mean = computeSum(values) / count;
    double sumOfSquares = 0;
    for (const double value : values)
        sumOfSquares += (value - mean) * (value - mean);
    return count > 1 ? std::sqrt(sumOfSquares / (count - 1)) : 0;
}

double computeCorrelation(std::span<const double> left, std::span<const double> right)
{
    const auto count = static_cast<double>(left.size());
    const double leftMean = computeSum(left) / count;
    const double rightMean = computeSum(right) / count;
    double sumOfProducts = 0;
    for (std::size_t i = 0; i < left.size(); ++i)
        sumOfProducts += (left[i] - leftMean) * (right[i] - rightMean);
    const double scale = (count - 1) * computeSampleStddev(left) * computeSampleStddev(right);
    return scale > 0 ? sumOfProducts / scale : 0;
}

double computeLogBinomial(std::size_t totalCount, std::size_t chosenCount)
{
    double sum = 0;
    for (std::size_t i = 0; i < std::min(chosenCount, totalCount - chosenCount); ++i)
        sum += std::log(static_cast<double>(totalCount - i) / static_cast<double>(i + 1));
    return sum;
}

double computeOverlapProbability(std::size_t totalCount, std::size_t firstCount, std::size_t secondCount,
                                 std::size_t overlapCount)
{
    return std::exp(computeLogBinomial(firstCount, overlapCount) +
                    computeLogBinomial(secondCount, overlapCount) -
                    computeLogBinomial(totalCount, overlapCount));
}

double computeNormalUpperQuantile(double tailProbability)
{
    double low = 0;
    double high = 10;
    for (int step = 0; step < 40; ++step) {
        const double middle = (low + high) / 2;
        (0.5 * std::erfc(middle / std::numbers::sqrt2) > tailProbability ? low : high) = middle;
    }
    return low;
}

double detectResolution(std::span<const double> values)
{
    const bool hasFinerValue = std::ranges::any_of(sampleValues(values), [](double value) {
        return std::abs(value * 100 - std::rint(value * 100)) > 1e-6;
    });
    return hasFinerValue ? 0 : 0.01;
}

} // namespace toposcope
