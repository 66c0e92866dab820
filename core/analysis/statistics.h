#pragma once

#include "core/model/run.h"

#include <span>

namespace toposcope {

/// Descriptive statistics of a sample. A statistic that is undefined for the sample is `noValue`.
struct Statistics {
    Index count = 0;
    double min = noValue;
    double lowerQuartile = noValue;
    double median = noValue;
    double mean = noValue;
    double upperQuartile = noValue;
    double max = noValue;
    double stddev = noValue; ///< population standard deviation, since a run includes all of its threads
    double coefficientOfVariation = noValue;
    double loadBalance = noValue;
};

/// Returns `numerator` / `denominator`, or `noValue` unless `denominator` is positive.
inline double computeRatio(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : noValue;
}

/// Skips NaN.
Statistics computeStatistics(std::vector<double> values);

template <typename Predicate>
Statistics computeFilteredStatistics(const Column& column, IndexRange threads, const Predicate& predicate)
{
    std::vector<double> values;
    values.reserve(threads.size());
    for (const Index thread : threads) {
        if (predicate(thread))
            values.push_back(column[thread]);
    }
    return computeStatistics(std::move(values));
}

/// Returns the quantile, interpolated between the two nearest values. Reorders `values`, which must not
/// contain NaN.
double selectQuantile(std::span<double> values, double probability);
double selectMedian(std::span<double> values);

/// Skips NaN.
double computeMedian(std::vector<double> values);
/// Skips NaN.
double computeSum(std::span<const double> values);

template <typename Value>
std::vector<Value> gatherValues(const std::vector<Value>& values, std::span<const Index> indices)
{
    std::vector<Value> gathered(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i)
        gathered[i] = values[indices[i]];
    return gathered;
}

/// Returns the statistics of the `values` at `indices`. Skips NaN.
Statistics computeSubsetStatistics(const std::vector<double>& values, std::span<const Index> indices);
/// These three skip NaN, and return `noValue`, 0 and 0 for an empty subset.
double computeSubsetMedian(const std::vector<double>& values, std::span<const Index> indices);
double computeSubsetMean(const std::vector<double>& values, std::span<const Index> indices);
double computeSubsetMax(const std::vector<double>& values, std::span<const Index> indices);

/// Returns all indices below `count` or, for a large `count`, a stratified sample that suffices to estimate a
/// median or a deviation.
std::vector<Index> sampleIndices(std::size_t count);
std::vector<double> sampleValues(std::span<const double> values);

/// Returns 0 for fewer than two values.
double computeSampleStddev(std::span<const double> values);
/// Returns the Pearson correlation, from -1 to 1, or 0 if either input is constant.
double computeCorrelation(std::span<const double> left, std::span<const double> right);

double computeLogBinomial(std::size_t totalCount, std::size_t chosenCount);
/// Returns an upper bound on the probability that two random subsets of `totalCount` elements share at least
/// `overlapCount`.
double computeOverlapProbability(std::size_t totalCount, std::size_t firstCount, std::size_t secondCount,
                                 std::size_t overlapCount);

/// Returns the value that a standard normal variable exceeds with `tailProbability`.
double computeNormalUpperQuantile(double tailProbability);

/// Returns 0.01 if no value has more than two decimals, else 0.
double detectResolution(std::span<const double> values);

} // namespace toposcope
