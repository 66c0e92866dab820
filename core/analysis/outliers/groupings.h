#pragma once

#include "core/analysis/outliers/noise_model.h"
#include "core/analysis/outliers/outliers.h"
#include "core/analysis/thread_roles.h"

#include <array>

namespace toposcope {

/// The compute threads of one peer group that are still under test, with the effects found so far removed
/// from `values`.
struct CandidateSet {
    std::vector<Index> threads; ///< ascending
    std::vector<double> values;
    NoiseModel noiseModel;
};

/// A partition of the candidates into units.
struct Grouping {
    std::vector<Index> unitOfEntry; ///< one per candidate; empty if the run has no such units
    Index unitCount = 0;
    /// True if unit 0 holds all remaining threads. That unit is never an outlier.
    bool hasRemainderUnit = false;
};

/// Values whose correlation with their position exceeds this follow a linear trend.
inline constexpr double minTrendCorrelation = 0.8;

/// Ordered from the simplest.
inline constexpr std::array groupingKinds = {GroupingKind::Nodes,          GroupingKind::Processes,
                                             GroupingKind::MainThreads,    GroupingKind::ThreadIndices,
                                             GroupingKind::Sockets,        GroupingKind::NumaDomains,
                                             GroupingKind::ContiguousBlock};

Grouping createGrouping(GroupingKind kind, const Run& run, const ThreadRoles& roles,
                        const CandidateSet& candidates);

} // namespace toposcope
