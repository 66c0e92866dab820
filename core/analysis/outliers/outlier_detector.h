#pragma once

#include "core/analysis/outliers/outliers.h"

namespace toposcope {

struct DetectionCriteria {
    NoiseModel noiseModel;
    double mean = 0; ///< over all peer groups
    /// True if the column is the threads' total work, so that values near zero mean idle threads.
    bool detectsIdleThreads = false;
    std::stop_token stopToken;
};

/// Iteratively finds a contrast among `threads` and removes its effect. Adds the groups, the peer median and
/// the residual spread to `outliers`.
void detectGroupOutliers(const Run& run, const ThreadRoles& roles, const Column& column,
                         std::span<const Index> threads, const DetectionCriteria& criteria,
                         Outliers& outliers);

} // namespace toposcope
