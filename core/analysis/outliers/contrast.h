#pragma once

#include "core/analysis/outliers/groupings.h"
#include "core/analysis/outliers/noise_model.h"

#include <optional>

namespace toposcope {

/// A smaller sample has no tail: each thread is treated individually.
inline constexpr std::size_t minTailSampleSize = 16;

// Tests whether values, of threads or of groups of threads, form separate sets. Each function returns the
// boundary between the lower and the upper set.

/// Finds a gap between some of `values` and the tail of the others. Each value is the median of `unitSize`
/// threads.
std::optional<double> findGapBoundary(std::span<const double> values, const NoiseModel& noiseModel,
                                      double unitSize = 1);

/// Finds two large clusters, whose tails may overlap.
std::optional<double> findClusterBoundary(std::span<const double> values, const NoiseModel& noiseModel);

/// A subset of the candidates that differs from the others.
struct Contrast {
    GroupingKind groupingKind = GroupingKind::Threads;
    std::vector<Index> entries = {};  ///< indices into the candidates, ascending
    std::vector<double> medians = {}; ///< for each entry, the median of its unit
    double reference = 0;             ///< the median of the other candidates
    Index unitCount = 0;

    bool isHigh() const { return medians.front() > reference; }
};

/// Tests each grouping from `firstKind` on, and then individual threads, for a difference. Returns the first,
/// which is the simplest, contrast found.
std::optional<Contrast> findContrast(const Run& run, const ThreadRoles& roles, const CandidateSet& candidates,
                                     GroupingKind firstKind);

} // namespace toposcope
