#pragma once

#include "core/model/ids.h"

#include <QString>

namespace toposcope {

/// How a run's times were measured, which determines the smallest significant difference.
struct Measurement {
    /// A CPU clock stops while a thread sleeps or is preempted; a wall clock does not.
    enum class Clock { Cpu, Wall };

    /// The display name and version of the profiler. Empty for the user's own timers.
    QString tool;
    Clock clock = Clock::Wall;
    /// Seconds between samples; 0 for exact timers.
    double samplingPeriod = 0;
    /// Empty if `samplingPeriod` applies to every thread.
    std::vector<float> samplingPeriodByThread;
    /// True if the report omits the sampling period and the tool's default is used.
    bool isSamplingPeriodAssumed = false;
    /// The rounding step of the printed times, in seconds; 0 if they are not rounded.
    double resolution = 0;

    bool isSampled() const { return samplingPeriod > 0; }
    double getSamplingPeriod(Index thread) const
    {
        return samplingPeriodByThread.empty() ? samplingPeriod : samplingPeriodByThread[thread];
    }
};

} // namespace toposcope
