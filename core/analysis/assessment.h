#pragma once

#include "core/analysis/analysis.h"

namespace toposcope {

/// The main result of an analysis, which the headline states.
struct Assessment {
    enum class Kind {
        NoTime,
        ShortLivedThreads,
        Loss, ///< findings explain the lost time
        SingleThread,
        Healthy,
        UnexplainedLoss, ///< the efficiency is low, but no finding explains that
        WithinNoise,     ///< the load balance is low, but no difference is significant
        Balanced,        ///< nothing delays the run, but the data cannot show that it is healthy
    };

    Kind kind = Kind::NoTime;
    /// Indices into `Analysis::findings`. For `Loss`: the largest loss, and the largest one that is
    /// independent of it. For `Healthy` and `Balanced`: a minor finding, if there is one.
    std::vector<std::size_t> findingIndices = {};
    /// True if the only loss consists of slow threads, and the other threads wait for them.
    bool causesWaiting = false;
};

Assessment assessRun(const Analysis& analysis);

/// The smallest difference between threads that the number of samples can show.
struct DetectionLimit {
    double medianSampleCount = 0;
    double minRelativeDifference = 0;
};

/// Returns the limit if the sampling noise, and not the outlier threshold, limits the detection.
std::optional<DetectionLimit> findDetectionLimit(const Analysis& analysis);

/// Returns false if the cost of `finding` is negligible, or if its waiting is only an effect of the
/// imbalance.
bool hasReportableCost(const Analysis& analysis, const Finding& finding);
/// Returns true if the reference value of the slow threads of `finding` leaves out idle compute threads.
bool excludesIdlePeers(const Analysis& analysis, const Finding& finding);

} // namespace toposcope
