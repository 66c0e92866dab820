#include "core/analysis/outliers/noise_model.h"

#include "core/analysis/functions/frame_search.h"
#include "core/analysis/statistics.h"

#include <cmath>

namespace toposcope {
namespace {

constexpr double minRelevantFraction = 0.01;
constexpr double falsePositiveRate = 0.002;

bool isPartOfActiveTime(const Metric& metric)
{
    static const QList<QStringView> excludedKeys = {metric::activeTime, metric::elapsedTime,
                                                    metric::sameCpuTime};
    return !metric.mayBeNegative && !excludedKeys.contains(metric.key);
}

} // namespace

NoiseModel NoiseModel::fromActiveTime(const Run& run, std::span<const Index> threads,
                                      double relativeThreshold)
{
    const Column& activeTime = run.getActiveTime();
    NoiseModel noiseModel{relativeThreshold};
    double maxActiveSeconds = 0;
    for (const Index thread : threads) {
        noiseModel.samplingPeriod =
            std::max(noiseModel.samplingPeriod, run.measurement.getSamplingPeriod(thread));
        noiseModel.meanActiveSeconds += activeTime[thread];
        maxActiveSeconds = std::max(maxActiveSeconds, activeTime[thread]);
    }
    noiseModel.meanActiveSeconds /= static_cast<double>(threads.size());
    noiseModel.absoluteThreshold = minRelevantFraction * maxActiveSeconds;
    noiseModel.resolution = std::max(noiseModel.samplingPeriod, run.measurement.resolution);
    return noiseModel;
}

NoiseModel NoiseModel::fromColumn(const Run& run, const Column& column, std::span<const Index> threads,
                                  double relativeThreshold)
{
    if (!column.metric.isTime())
        return {relativeThreshold};
    NoiseModel noiseModel = fromActiveTime(run, threads, relativeThreshold);
    if (!isPartOfActiveTime(column.metric))
        noiseModel.meanActiveSeconds = 0;
    // If the user selects one function, the threshold is relative to that function, however small it is in
    // the run.
    if (isFrameKey(column.metric.key) && !column.metric.mayBeNegative)
        noiseModel.absoluteThreshold = std::fmin(
            noiseModel.absoluteThreshold, minRelevantFraction * computeSubsetMax(column.values, threads));
    return noiseModel;
}

double NoiseModel::getStandardError(double level) const
{
    // The sample count of a part is binomial; the total has only quantization error.
    const double binomialVariance = meanActiveSeconds > 0 ? samplingPeriod * std::abs(level) *
                                                                std::max(0.0, 1 - level / meanActiveSeconds)
                                                          : 0;
    return std::sqrt(binomialVariance + resolution * resolution / 6);
}

double NoiseModel::getMinSignificantDistance(double level, std::size_t count, double unitSize) const
{
    // Quantization alone separates two values by at most one step.
    if (samplingPeriod == 0)
        return std::max({relativeThreshold * std::abs(level), absoluteThreshold, 1.01 * resolution});
    // Small sample counts have a skewed distribution, so the error is evaluated at half of the distance.
    const double zScore = computeCriticalZScore(count) / std::sqrt(unitSize);
    const double noise = zScore * std::max(getStandardError(level),
                                           getStandardError(level + zScore * getStandardError(level) / 2));
    return std::max({relativeThreshold * std::abs(level), absoluteThreshold, 1.5 * resolution, noise});
}

double computeCriticalZScore(std::size_t count)
{
    return computeNormalUpperQuantile(falsePositiveRate / static_cast<double>(count));
}

} // namespace toposcope
