#include "core/analysis/peer_groups.h"

#include "core/analysis/functions/frame_aggregator.h"
#include "core/analysis/statistics.h"
#include "core/util/group_by.h"

#include <algorithm>
#include <span>

namespace toposcope {
namespace {

constexpr std::size_t maxClusterCount = 16;

bool isComputeFunction(const Frame& frame)
{
    return !frame.isLoop() && frame.activity == Activity::Compute;
}

/// The compute threads that have the same dominant function.
struct ThreadCluster {
    Index function = noIndex;
    Index threadCount = 0;
    std::vector<double> meanSeconds = {}; ///< indexed by frame ID
    Index peerGroup = 0;
};

std::vector<Index> findDominantFunctions(const FlatProfile& profile, const ThreadRoles& roles)
{
    std::vector<Index> dominantFunctions(roles.roleOfThread.size(), noIndex);
    std::vector<double> maxSeconds(dominantFunctions.size());
    for (Index thread = 0; thread < maxSeconds.size(); ++thread)
        maxSeconds[thread] = roles.isComputeThread(thread) ? 0 : std::numeric_limits<double>::infinity();
    for (Index frameId = 0; frameId < profile.frames.size(); ++frameId) {
        if (!isComputeFunction(profile.frames[frameId]))
            continue;
        profile.frames[frameId].times.forEach([&](Index thread, double seconds) {
            if (seconds > maxSeconds[thread]) {
                maxSeconds[thread] = seconds;
                dominantFunctions[thread] = frameId;
            }
        });
    }
    return dominantFunctions;
}

/// Returns the clusters by descending thread count.
std::vector<ThreadCluster> createClusters(const std::vector<Index>& dominantFunctions)
{
    std::vector<ThreadCluster> clusters;
    for (const auto& [function, threadCount] : countBy(dominantFunctions, std::identity())) {
        if (function != noIndex)
            clusters.push_back({function, threadCount});
    }
    std::ranges::stable_sort(clusters, std::greater(), &ThreadCluster::threadCount);
    clusters.resize(std::min(clusters.size(), maxClusterCount));
    return clusters;
}

void computeClusterMeans(std::vector<ThreadCluster>& clusters, const std::vector<Index>& clusterOfThread,
                         const FlatProfile& profile)
{
    FrameAggregator aggregator(profile, clusterOfThread, static_cast<Index>(clusters.size()));
    for (ThreadCluster& cluster : clusters)
        cluster.meanSeconds.resize(profile.frames.size());
    for (Index frameId = 0; frameId < profile.frames.size(); ++frameId) {
        if (!isComputeFunction(profile.frames[frameId]))
            continue;
        for (auto&& [cluster, time] :
             std::views::zip(clusters, aggregator.aggregateFrame(profile.frames[frameId])))
            cluster.meanSeconds[frameId] = time.mean;
    }
}

/// Returns true if `cluster` spends most of its time in functions that `otherCluster` barely runs. Too few
/// samples cannot prove that.
bool hasMostlyExclusiveTime(const ThreadCluster& cluster, const ThreadCluster& otherCluster,
                            double samplingPeriod)
{
    constexpr double negligibleRatio = 0.02;
    constexpr double minSampleCount = 10;
    double exclusiveSeconds = 0;
    for (std::size_t frameId = 0; frameId < cluster.meanSeconds.size(); ++frameId)
        exclusiveSeconds += otherCluster.meanSeconds[frameId] < negligibleRatio * cluster.meanSeconds[frameId]
                                ? cluster.meanSeconds[frameId]
                                : 0;
    return exclusiveSeconds > computeSum(cluster.meanSeconds) / 2 &&
           exclusiveSeconds * cluster.threadCount > minSampleCount * samplingPeriod;
}

} // namespace

void assignPeerGroups(const Run& run, ThreadRoles& roles)
{
    roles.peerGroupOfThread.assign(run.getThreadCount(), 0);
    roles.dominantFrameOfGroup = {noIndex};
    if (!run.profile)
        return;
    std::vector<Index> clusterOfThread = findDominantFunctions(*run.profile, roles);
    std::vector<ThreadCluster> clusters = createClusters(clusterOfThread);
    if (clusters.empty())
        return;
    for (Index& entry : clusterOfThread)
        entry = static_cast<Index>(std::ranges::find(clusters, entry, &ThreadCluster::function) -
                                   clusters.begin());
    if (clusters.size() > 1)
        computeClusterMeans(clusters, clusterOfThread, *run.profile);

    std::vector<const ThreadCluster*> representatives = {&clusters.front()};
    for (ThreadCluster& cluster : std::span(clusters).subspan(1)) {
        const auto similarCluster =
            std::ranges::find_if(representatives, [&](const ThreadCluster* representative) {
                return !hasMostlyExclusiveTime(cluster, *representative, run.measurement.samplingPeriod) ||
                       !hasMostlyExclusiveTime(*representative, cluster, run.measurement.samplingPeriod);
            });
        if (similarCluster == representatives.end() && cluster.threadCount < 2)
            continue; // a single thread cannot form a peer group
        cluster.peerGroup = static_cast<Index>(similarCluster - representatives.begin());
        if (similarCluster == representatives.end())
            representatives.push_back(&cluster);
    }
    roles.dominantFrameOfGroup.resize(representatives.size());
    std::ranges::transform(representatives, roles.dominantFrameOfGroup.begin(), &ThreadCluster::function);
    for (const Index thread : run.getThreads())
        roles.peerGroupOfThread[thread] =
            clusterOfThread[thread] < clusters.size() ? clusters[clusterOfThread[thread]].peerGroup : 0;
}

} // namespace toposcope
