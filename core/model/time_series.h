#pragma once

#include "core/model/ids.h"

#include <QStringList>

#include <span>

namespace toposcope {

/// Each thread's time in each iteration of the program, or in each equal slice of the run's wall time.
struct TimeSeries {
    enum class Kind { Iterations, TimeSlices };

    Kind kind = Kind::Iterations;
    Index stepCount = 0;
    /// The names of the iterations in the input.
    QStringList stepNames;
    double sliceSeconds = 0;
    /// `stepCount` values per thread: the useful time in each step if known, otherwise the active time.
    std::vector<float> seconds;

    std::span<const float> getThreadSeconds(Index thread) const
    {
        return std::span(seconds).subspan(std::size_t{thread} * stepCount, stepCount);
    }
};

} // namespace toposcope
