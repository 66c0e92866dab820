#pragma once

#include "core/model/run.h"

#include <span>

namespace toposcope {

inline constexpr double defaultRelativeThreshold = 0.05;

/// Determines the minimum significant difference between two values of one column.
struct NoiseModel {
    double relativeThreshold = defaultRelativeThreshold; ///< as a fraction of the reference level
    double absoluteThreshold = 0; ///< smaller differences are negligible relative to the run
    double resolution = 0;        ///< the sampling period, or the quantization step of the values
    double samplingPeriod = 0;
    /// The threads' mean active time if the column is a sampled part of it; else 0.
    double meanActiveSeconds = 0;

    static NoiseModel fromColumn(const Run& run, const Column& column, std::span<const Index> threads,
                                 double relativeThreshold);
    /// Returns the model for a part of the active time, such as the time in one function.
    static NoiseModel fromActiveTime(const Run& run, std::span<const Index> threads,
                                     double relativeThreshold);

    /// Returns the standard error of measurement of one thread's value near `level`.
    double getStandardError(double level) const;
    /// Returns the minimum significant distance from `level`, for one of `count` values that are each the
    /// median of `unitSize` threads.
    double getMinSignificantDistance(double level, std::size_t count, double unitSize = 1) const;
};

/// Returns the number of standard errors that the most extreme of `count` values is unlikely to exceed.
double computeCriticalZScore(std::size_t count);

} // namespace toposcope
