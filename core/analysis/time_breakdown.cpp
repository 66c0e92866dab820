#include "core/analysis/time_breakdown.h"

#include "core/analysis/statistics.h"
#include "core/analysis/time_series_statistics.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

bool hasMatchingFrame(const Run& run, const auto& predicate)
{
    return run.profile && std::ranges::any_of(run.profile->frames, predicate);
}

/// Thread numbers that only repeat the TIDs are no evidence of OpenMP: profilers number all threads.
bool hasOpenMpThreadNumbers(const Run& run)
{
    return std::ranges::any_of(run.getThreads(), [&](Index thread) {
        return run.ompRanks[thread] > 0 && run.ompRanks[thread] != run.tids[thread];
    });
}

bool hasDurationSource(const Run& run, DurationSource source)
{
    switch (source) {
    case DurationSource::WallTime:
        return run.wallTime > 0;
    case DurationSource::ElapsedTime:
        return run.findColumn(metric::elapsedTime) != nullptr;
    case DurationSource::Steps:
        return run.timeSeries && run.timeSeries->kind == TimeSeries::Kind::Iterations;
    default:
        return true;
    }
}

constexpr std::size_t minShortLivedThreadCount = 4;

Index computeMaxConcurrency(std::span<const Index> computeThreads, const Column& startOffset,
                            const Column& elapsedTime)
{
    double lastStart = 0;
    double firstEnd = std::numeric_limits<double>::infinity();
    for (const Index thread : computeThreads) {
        lastStart = std::fmax(lastStart, startOffset[thread]);
        firstEnd = std::fmin(firstEnd, startOffset[thread] + elapsedTime[thread]);
    }
    if (lastStart < firstEnd)
        return static_cast<Index>(computeThreads.size());
    std::vector<std::pair<double, int>> events;
    for (const Index thread : computeThreads) {
        if (!std::isnan(startOffset[thread] + elapsedTime[thread]))
            events.insert(events.end(),
                          {{startOffset[thread], 1}, {startOffset[thread] + elapsedTime[thread], -1}});
    }
    std::ranges::sort(events);
    int liveCount = 0;
    int maxLiveCount = 1;
    for (const auto& [time, delta] : events)
        maxLiveCount = std::max(maxLiveCount, liveCount += delta);
    return static_cast<Index>(maxLiveCount);
}

/// Heuristic for runs without lifetimes: returns true if each thread is short, their times add up to the
/// duration, and oversubscription does not explain that.
bool isLikelySequential(const Run& run, const Column& primaryMetric, const ThreadRoles& roles,
                        std::span<const Index> computeThreads, double durationSeconds)
{
    double sum = 0;
    for (const Index thread : computeThreads) {
        if ((roles.isMainThread(thread) ? primaryMetric : run.getActiveTime())[thread] > durationSeconds / 3)
            return false;
        sum += run.getActiveTime()[thread];
    }
    const int cpuCount = run.hardware.hardwareThreadCount;
    const bool isOversubscribed =
        cpuCount > 0 && std::ssize(computeThreads) > cpuCount && sum > 0.7 * cpuCount * durationSeconds;
    return sum > 0.75 * durationSeconds && !isOversubscribed;
}

} // namespace

std::vector<Activity> RuntimeOverhead::getDominantActivities() const
{
    double totalSeconds = 0;
    std::vector<Activity> activities;
    for (const auto& [kind, seconds] : waitingSeconds) {
        totalSeconds += seconds;
        activities.push_back(kind);
    }
    std::erase_if(activities, [&](Activity kind) { return waitingSeconds.at(kind) <= totalSeconds / 10; });
    std::ranges::sort(activities, std::greater(), [&](Activity kind) { return waitingSeconds.at(kind); });
    return activities;
}

RuntimeOverhead computeRuntimeOverhead(const Run& run, std::span<const Index> computeThreads)
{
    const auto getColumnMean = [&](QStringView key) {
        return run.findColumn(key) ? computeSubsetMean(run.findColumn(key)->values, computeThreads) : 0;
    };
    const auto getActivityMean = [&](Activity activity) {
        const auto matchesActivity = [&](const Frame& frame) { return frame.activity == activity; };
        return hasMatchingFrame(run, matchesActivity)
                   ? computeSubsetMean(run.profile->sumFunctionTimes(matchesActivity), computeThreads)
                   : 0;
    };
    const double startupSeconds = getColumnMean(metric::startupTime);
    const double overheadSeconds = run.findColumn(metric::usefulTime)
                                       ? getColumnMean(metric::activeTime) - getColumnMean(metric::usefulTime)
                                       : 0;
    double unassignedSeconds = std::max(0.0, overheadSeconds - startupSeconds);
    RuntimeOverhead overhead;
    overhead.waitingFraction =
        unassignedSeconds > 0 ? unassignedSeconds / getColumnMean(metric::activeTime) : 0;
    const auto assignWaitingTime = [&](Activity kind, double seconds) {
        unassignedSeconds -= overhead.waitingSeconds[kind] = std::clamp(seconds, 0.0, unassignedSeconds);
    };
    assignWaitingTime(Activity::Spin, getActivityMean(Activity::Spin));
    assignWaitingTime(Activity::Atomic, getActivityMean(Activity::Atomic));
    assignWaitingTime(Activity::Mpi, getColumnMean(metric::mpiTime) - startupSeconds);
    assignWaitingTime(Activity::OpenMp,
                      getColumnMean(metric::ompTime) - overhead.waitingSeconds[Activity::Atomic]);
    assignWaitingTime(Activity::Lock, std::max(getActivityMean(Activity::Lock),
                                               getColumnMean(u"tbb_time") +
                                                   (run.profile ? 0 : getColumnMean(u"pthread_time"))));
    assignWaitingTime(Activity::Compute, unassignedSeconds);
    overhead.transferSeconds = getActivityMean(Activity::Transfer);
    overhead.usesOpenMp = run.findColumn(metric::ompTime) || hasMatchingFrame(run, isOpenMpFrame) ||
                          hasOpenMpThreadNumbers(run);
    return overhead;
}

DurationSource selectDurationSource(std::span<const Run* const> runs)
{
    for (const DurationSource source :
         {DurationSource::WallTime, DurationSource::ElapsedTime, DurationSource::Steps}) {
        if (std::ranges::all_of(runs, [&](const Run* run) { return hasDurationSource(*run, source); }))
            return source;
    }
    return DurationSource::ActiveTime;
}

double getRunDuration(const Run& run, const ThreadRoles& roles, DurationSource source)
{
    if (source == DurationSource::WallTime)
        return run.wallTime;
    if (source == DurationSource::ElapsedTime)
        return computeSubsetMax(run.findColumn(metric::elapsedTime)->values, roles.computeThreads);
    const double maxActiveSeconds = computeSubsetMax(run.getActiveTime().values, roles.computeThreads);
    return source == DurationSource::Steps
               ? std::max(computeSum(computeStepStatistics(run, roles, run.getThreads()).max),
                          maxActiveSeconds)
               : maxActiveSeconds;
}

double getComponentSeconds(const TimeBreakdown& breakdown, TimeComponent component)
{
    return std::array{breakdown.usefulSeconds, breakdown.imbalanceSeconds, breakdown.communicationSeconds,
                      breakdown.startupAndOffCpuSeconds}
        .at(static_cast<std::size_t>(component));
}

TimeBreakdown computeTimeBreakdown(const Run& run, const Column& primaryMetric, const ThreadRoles& roles,
                                   double durationSeconds)
{
    const Column& activeTime = run.getActiveTime();
    const Column* startupTime = run.findColumn(metric::startupTime);
    double sum = 0;
    double maxUsefulSeconds = 0;
    double maxActiveSeconds = 0;
    for (const Index thread : roles.computeThreads) {
        sum += std::max(0.0, primaryMetric[thread]);
        maxUsefulSeconds = std::max(maxUsefulSeconds, primaryMetric[thread]);
        maxActiveSeconds =
            std::max(maxActiveSeconds, activeTime[thread] - (startupTime ? (*startupTime)[thread] : 0));
    }
    // No component is negative, although sampled times can exceed the wall clock, and none consists only of
    // rounding error.
    const auto clampRoundingError = [](double value, double minValue) {
        return value > minValue * (1 + 1e-6) ? value : minValue;
    };
    maxActiveSeconds = clampRoundingError(maxActiveSeconds, maxUsefulSeconds);
    durationSeconds = clampRoundingError(durationSeconds, maxActiveSeconds);
    const double meanUsefulSeconds = std::min(sum / roles.computeThreadCount, maxUsefulSeconds);
    return {durationSeconds, meanUsefulSeconds, maxUsefulSeconds - meanUsefulSeconds,
            maxActiveSeconds - maxUsefulSeconds, durationSeconds - maxActiveSeconds};
}

Concurrency computeConcurrency(const Run& run, const Column& primaryMetric, const ThreadRoles& roles,
                               const RuntimeOverhead& runtimeOverhead, double durationSeconds)
{
    const Column* startOffset = run.findColumn(metric::startOffset);
    const Column* elapsedTime = run.findColumn(metric::elapsedTime);
    const auto countConcurrentThreads = [&](std::span<const Index> computeThreads) {
        if (computeThreads.size() < minShortLivedThreadCount)
            return computeThreads.size();
        if (startOffset && elapsedTime)
            return std::size_t{computeMaxConcurrency(computeThreads, *startOffset, *elapsedTime)};
        // An OpenMP team exists for the whole run.
        const bool isSequential =
            !elapsedTime && !runtimeOverhead.usesOpenMp && !hasUserTimers(run) &&
            isLikelySequential(run, primaryMetric, roles, computeThreads, durationSeconds);
        return isSequential ? 1 : computeThreads.size();
    };
    Concurrency concurrency;
    std::size_t totalLiveCount = 0;
    for (const Index node : run.getNodes()) {
        std::size_t liveCount = 0;
        for (const Index process : run.getNodeProcesses(node))
            liveCount += countConcurrentThreads(roles.getComputeThreads(run.getProcessThreads(process)));
        concurrency.maxConcurrentThreads =
            std::max(concurrency.maxConcurrentThreads, static_cast<Index>(liveCount));
        totalLiveCount += liveCount;
    }
    concurrency.hasShortLivedThreads = 3 * totalLiveCount <= std::size_t{2} * roles.computeThreadCount;
    concurrency.averageParallelism = computeSubsetMean(primaryMetric.values, roles.computeThreads) *
                                     roles.computeThreadCount / durationSeconds;
    return concurrency;
}

} // namespace toposcope
