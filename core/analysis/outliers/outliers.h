#pragma once

#include "core/analysis/outliers/noise_model.h"
#include "core/analysis/thread_roles.h"

#include <cstdint>
#include <optional>
#include <stop_token>

namespace toposcope {

/// The property that a set of threads has in common, which determines how it is named.
enum class GroupingKind : std::uint8_t {
    WholeRun, ///< all compute threads
    Threads,  ///< no common property
    PeerGroup,
    Nodes,
    Processes,
    MainThreads,
    ThreadIndices,   ///< the same thread indices in each process
    ContiguousBlock, ///< consecutive by rank, or within a process
    Sockets,
    NumaDomains,
    CpuBlock,    ///< adjacent in hardware order
    SharedCores, ///< hardware threads whose siblings are also busy
};

/// The classification of a thread relative to its peers, for one metric.
enum class OutlierClass : std::uint8_t {
    Normal,
    High,
    BusyMainThread, ///< high relative to the compute threads of its own process
    Overloaded,     ///< not an individual outlier, but in the slower part of an unevenly loaded run
    Low,
};
inline constexpr std::size_t outlierClassCount = 5;

constexpr bool isHighOutlier(OutlierClass outlierClass)
{
    return outlierClass != OutlierClass::Normal && outlierClass != OutlierClass::Low;
}

/// Threads that deviate from their peers together.
struct OutlierGroup {
    /// The shape of the distribution if no gap separates the threads from the others.
    enum class Trend { None, Increasing, Decreasing, Unordered };

    GroupingKind groupingKind = GroupingKind::Threads;
    OutlierClass outlierClass = OutlierClass::High;
    std::vector<Index> threads; ///< ascending
    double median = 0;          ///< their median
    double reference = 0;       ///< the median of their peers
    bool isIdle = false;
    Trend trend = Trend::None;
};

/// The distribution that remains after all groups are removed: a continuous tail without outliers.
struct ResidualSpread {
    double low = 0;
    double mean = 0;
    double high = 0;
};

struct Outliers {
    std::vector<OutlierClass> classes;
    /// The reference value of each thread; `noValue` for helper threads and for a thread without peers.
    std::vector<double> peerMedians;
    std::vector<OutlierGroup> groups;
    /// Set only if it exceeds both the outlier threshold and the measurement noise.
    std::optional<ResidualSpread> spread;
    /// The normal threads of the largest peer group lie within `median` plus or minus `margin`.
    double median = noValue;
    double margin = noValue;
    /// True if that range alone separates the outliers from the normal threads.
    bool isSeparatedByRange = false;

    /// Returns the excess of `thread` over its peer median as a fraction, or `noValue` if that is undefined.
    double getRelativeExcess(const Column& column, Index thread) const;
};

/// Throws `OperationCanceled` after a stop request on `stopToken`.
Outliers findOutliers(const Run& run, const Column& column, const ThreadRoles& roles,
                      double relativeThreshold, const std::stop_token& stopToken = {});

} // namespace toposcope
