#pragma once

#include "core/analysis/analysis.h"

namespace toposcope {

/// Why one thread, process or node differs from its peers. For a process or node, each value is the mean over
/// its compute threads.
struct Explanation {
    struct PeerComparison {
        double value = noValue;
        double peerMedian = noValue;

        double getExcess() const { return value - peerMedian; }
    };
    struct MetricComparison : PeerComparison {
        const Metric* metric = nullptr;
    };
    struct FunctionComparison : PeerComparison {
        const Frame* frame = nullptr;
    };
    struct CpuUsage {
        int number = 0;
        double timeFraction = 0;
        std::vector<Index> sharingThreads = {};
    };
    /// Profile counts for the threads of the element, or for those of its peers.
    struct ProfileCoverage {
        Index threadCount = 0;
        Index estimatedCount = 0;
        Index missingCount = 0;
    };

    /// Owns the metrics and frames of the comparisons.
    std::shared_ptr<const Run> run;
    TopologyElement element;
    /// The threads that the element's values cover.
    Index threadCount = 0;
    Index peerCount = 0;
    /// True if some compute threads are excluded from the peers because they belong to another peer group.
    bool hasOtherPeerGroups = false;

    PeerComparison primaryMetric;
    /// Set if the element is off-CPU much longer than its peers, which no function's time shows.
    std::optional<PeerComparison> offCpu;
    std::vector<MetricComparison> metrics;
    std::vector<MetricComparison> categories; ///< by descending excess
    /// All functions that the element or its median peer runs, by descending excess.
    std::vector<FunctionComparison> functions;
    /// The index of the first of `functions` that can explain the primary metric, if its excess is above the
    /// noise.
    std::optional<std::size_t> causeIndex;
    ProfileCoverage elementCoverage;
    ProfileCoverage peerCoverage;
    std::vector<CpuUsage> cpus; ///< by descending time
};

Explanation explainElement(const Analysis& analysis, TopologyElement element);
/// Returns `explanation` with only `maxFunctionCount` functions: those with the largest absolute excess or
/// the longest time.
Explanation selectMainFunctions(Explanation explanation, std::size_t maxFunctionCount);

} // namespace toposcope
