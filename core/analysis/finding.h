#pragma once

#include "core/analysis/outliers/outliers.h"
#include "core/analysis/time_breakdown.h"

#include <optional>
#include <variant>

namespace toposcope {

/// The order breaks ties in cost.
enum class FindingKind {
    Oversubscribed,
    SharedCpu,
    Serial,
    OffCpu,
    Startup,
    Waiting,
    BusyMainThread,
    Straggler,
    UnevenWork,
    Placement,
    IdleComputeThreads,
    MovingStraggler,
    Spread,
    HiddenImbalance,
    PossibleSpin,
    Underloaded,
    Migration,
    MissingThreads,
    IdleThreads,
};

/// The data that supports a finding. Times are seconds per thread.
namespace evidence {

/// The primary metric of some threads compared with that of their peers.
struct PeerDifference {
    double median = 0;
    double extremeValue = 0;
    double reference = 0;
    OutlierGroup::Trend trend = OutlierGroup::Trend::None;
    /// For a placement finding: the order of ranks or threads explains it as well as the hardware does.
    bool mayBeRankOrder = false;
    /// The excess is in functions that the peers also run, in about the same proportion.
    bool isProportionalExcess = false;
    /// For a placement finding: another finding already reports the same threads as slow.
    bool supplementsFinding = false;
};

/// Threads that were on a CPU for `activeSeconds` of `lifetimeSeconds`, and their peers, if any, for
/// `peerActiveSeconds`.
struct OffCpuTime {
    double activeSeconds = 0;
    double lifetimeSeconds = 0;
    double peerActiveSeconds = noValue;
    double launchSeconds = noValue; ///< the part of the duration in which no thread existed
    bool isLaunchRelevant = false;  ///< `launchSeconds` is over a quarter of the cost
};

struct Oversubscription {
    OffCpuTime time;
    Index threadCount = 0; ///< on the most oversubscribed node or CPU
    Index cpuCount = 0;
};

struct SerialTime {
    bool isSequential = false; ///< the active thread changes over time
    double serialSeconds = 0;
    double idleSeconds = 0;
    /// With time slices: the number of serial phases, and the bounds of the longest if it is a large part of
    /// the serial time.
    Index phaseCount = 0;
    double startSeconds = noValue;
    double endSeconds = noValue;
};

/// Time in parallel runtimes. The finding's cost is the communication overhead.
struct WaitingTime {
    double meanActiveSeconds = 0;
    /// True if the communication overhead is a significant loss. The finding's frame is then the one in which
    /// the busiest thread waits longest; otherwise it equals `largestMeanFrameId`.
    bool isCommunicationOverhead = false;
    /// The function with the largest mean waiting time, or `noIndex` if none dominates.
    Index largestMeanFrameId = noIndex;
    /// True if copying messages, which counts as useful time, takes a relevant part of the active time.
    bool hasRelevantTransferTime = false;
};

struct PerStepImbalance {
    Index stepCount = 0;
    Index slowestThreadCount = 0;
    double imbalanceSeconds = 0; ///< the sum of each step's max - mean
};

struct FunctionImbalance {
    struct Entry {
        Index frameId = 0;
        Index busiestThread = 0;
        double excessSeconds = 0;
    };
    std::vector<Entry> entries;
};

struct SpinWait {
    double usefulTimeFraction = 0;
    bool isAnticorrelated = false;
};

struct Migration {
    double offCoreFraction = 0;
    bool crossesSockets = false;
};

/// The counts that the launch requested, where fewer were observed; else 0.
struct ExpectedCounts {
    qint64 nodeCount = 0;
    qint64 processCount = 0;
    qint64 threadCount = 0;
};

} // namespace evidence

using Evidence = std::variant<std::monostate, evidence::PeerDifference, evidence::OffCpuTime,
                              evidence::Oversubscription, evidence::SerialTime, evidence::WaitingTime,
                              evidence::PerStepImbalance, evidence::FunctionImbalance, evidence::SpinWait,
                              evidence::Migration, evidence::ExpectedCounts, ResidualSpread>;

struct Finding {
    FindingKind kind = FindingKind::Straggler;
    GroupingKind groupingKind = GroupingKind::WholeRun;
    std::vector<Index> threads = {}; ///< ascending
    Evidence evidence = {};
    /// The maximum saving from a fix; 0 for kinds without a cost.
    double costSeconds = 0;
    /// The component of the time breakdown that the finding mainly explains.
    TimeComponent component = TimeComponent::Imbalance;
    /// If some threads delay the run, the one whose profile best shows the cause.
    std::optional<Index> worstThread = {};

    /// The function or loop of the run's profile in which the time is lost, or `noIndex` if none dominates.
    Index frameId = noIndex;
    /// Except for waiting: the mean time in the function of `frameId`, for `threads` and for their peers.
    double functionSeconds = 0;
    double peerFunctionSeconds = 0;
    /// True if none of `threads` has a measured profile.
    bool isProfileEstimated = false;
};

/// Returns the name of `kind` in JSON, such as "busy_main".
QString getJsonKey(FindingKind kind);
/// Returns true if `kind` concerns the distribution of work among threads.
bool isImbalanceKind(FindingKind kind);
/// Returns true if `kind` identifies threads that the others wait for.
bool isSlowThreadKind(FindingKind kind);

} // namespace toposcope
