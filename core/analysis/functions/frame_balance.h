#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/outliers/noise_model.h"

#include <map>

namespace toposcope {

/// The distribution of the time of one function or loop over the threads.
struct FrameBalance {
    /// The mean over the compute threads with a profile, including estimated ones. A thread that never ran
    /// the frame counts as zero.
    double mean = 0;
    /// `max` and `busiestThread` cover the compute threads with a measured profile. `busiestThread` is
    /// `noIndex` if none of them ran the frame.
    double max = 0;
    Index busiestThread = noIndex;
    /// The sum over all threads, including helper threads.
    double total = 0;
    /// The maximum excess of a compute thread over the mean of its peer group. Helper threads, and peer
    /// groups that run different code by design, therefore do not contribute.
    double imbalance = 0;
    Index slowestThread = noIndex; ///< the thread with that excess
    /// The peer group with the highest mean, and that mean. If only helper threads ran the frame, `noIndex`
    /// and their mean.
    Index dominantPeerGroup = noIndex;
    double dominantGroupMean = 0;
    /// True if `imbalance` exceeds both the measurement noise and the outlier threshold.
    bool isSignificant = false;
};

/// Returns one entry per frame of the run's profile, or none without a profile.
std::vector<FrameBalance> computeFrameBalances(const Analysis& analysis);

/// Return the functions, or the loops, by descending imbalance. Computation precedes waiting, which is its
/// effect.
std::vector<Index> rankFunctions(const FlatProfile& profile, std::span<const FrameBalance> balances);
std::vector<Index> rankLoops(const FlatProfile& profile, std::span<const FrameBalance> balances);

/// Returns the compute function with the largest significant imbalance, or `noIndex`.
Index findMostImbalancedFunction(const FlatProfile& profile, std::span<const FrameBalance> balances);
/// Returns, for each function, up to two loops with over 20% of its imbalance or time, by descending cost.
std::map<Index, std::vector<Index>> selectMainLoops(const FlatProfile& profile,
                                                    std::span<const FrameBalance> balances);

/// Returns up to three callers that account for most of the time of `function`, each with its fraction of
/// that time.
std::vector<std::pair<Index, double>> getTopCallers(const Frame& function);

/// Returns the time in `frame`, summed over all threads.
double computeTotalSeconds(const Frame& frame);

/// Returns the peer group of `thread`, or `noIndex` for a helper thread. Threads of one group are expected to
/// have equal times.
inline Index getPeerGroup(const Analysis& analysis, Index thread)
{
    return analysis.roles.isComputeThread(thread) ? analysis.roles.peerGroupOfThread[thread] : noIndex;
}

/// Returns the noise model for the time that the compute threads spend in one frame.
NoiseModel createFrameNoiseModel(const Analysis& analysis);

} // namespace toposcope
