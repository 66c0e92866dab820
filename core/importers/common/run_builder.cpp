#include "core/importers/common/run_builder.h"

#include "core/importers/common/placement_builder.h"

#include <algorithm>

namespace toposcope {
namespace {

using SecondsByActivity = std::array<std::vector<double>, activityCount>;

bool isAllZero(const std::vector<double>& values)
{
    return std::ranges::none_of(values, [](double value) { return std::abs(value) > 0; });
}

template <typename Predicate>
std::vector<double> sumActivities(const Run& run, const SecondsByActivity& secondsByActivity,
                                  const Predicate& isIncluded)
{
    std::vector<double> sums(run.getThreadCount());
    for (const auto& [activity, seconds] : std::views::enumerate(secondsByActivity)) {
        if (isIncluded(static_cast<Activity>(activity)))
            std::ranges::transform(seconds, sums, sums.begin(), std::plus());
    }
    for (double& sum : sums)
        sum = clampRoundingError(validateProfileValue(sum));
    return sums;
}

void addTimeColumns(Run& run, const SecondsByActivity& seconds)
{
    run.columns = {
        {getKnownMetric(metric::activeTime), sumActivities(run, seconds, [](Activity) { return true; })}};
    if (isAllZero(run.getActiveTime().values))
        throw ReadError("the profile holds no time: it is zero on every thread");
    run.wallTime = run.getActiveTime().computeMaximum(run.getThreads());
    addUsefulTime(run, sumActivities(run, seconds, isWaiting));
    const auto addColumn = [&](QStringView key, std::initializer_list<Activity> activities) {
        std::vector<double> values = sumActivities(
            run, seconds, [&](Activity activity) { return std::ranges::contains(activities, activity); });
        if (!isAllZero(values))
            run.columns.push_back({getKnownMetric(key), std::move(values)});
    };
    addColumn(metric::mpiTime, {Activity::Startup, Activity::Mpi});
    addColumn(metric::ompTime, {Activity::OpenMp, Activity::Atomic});
    addColumn(metric::pthreadTime, {Activity::Lock});
    addColumn(metric::startupTime, {Activity::Startup});
}

/// Skips a counter that is zero on every thread, or whose key is in use.
void addCounterColumn(Run& run, Column counter)
{
    if (counter.metric.isTime())
        std::ranges::transform(counter.values, counter.values.begin(), clampRoundingError);
    if (!isAllZero(counter.values) && !findKnownMetric(counter.metric.key) &&
        !run.findColumn(counter.metric.key))
        run.columns.push_back(std::move(counter));
}

} // namespace

RunBuilder::RunBuilder(ResourceLimiter& limiter, IdKind idKind, TopologyOrder order,
                       const std::vector<Metric>& threadMetrics, qint64 line)
    : TopologyBuilder(limiter, order, threadMetrics, line), m_idKind(idKind)
{
    m_sumsActivities = threadMetrics.empty();
}

void RunBuilder::setThreadCpu(ThreadId thread, int cpu)
{
    if (cpu != noCpu && cpu <= PlacementBuilder::maxCpuNumber)
        m_threadCpus.emplace_back(thread, cpu);
}

Run RunBuilder::build()
{
    Progress progress;
    return build(progress);
}

Run RunBuilder::build(Progress& progress)
{
    Run run = buildTopology();
    if (m_idKind)
        diagnoseIdGaps(run, *m_idKind, std::move(m_skippedThreads));
    ThreadTotals totals = buildCallTree(run, getThreadIds(), progress);
    if (m_sumsActivities)
        addTimeColumns(run, totals.secondsByActivity);
    // Timer overhead and clock resolution can make callees exceed their caller, but only slightly.
    constexpr double maxChildExcessFraction = 0.01;
    if (totals.maxChildExcessSeconds > maxChildExcessFraction * run.wallTime)
        throwCorruptFile("the callees of a function take " + formatSeconds(totals.maxChildExcessSeconds) +
                         " longer than the function itself");
    for (Column& counter : totals.counters)
        addCounterColumn(run, std::move(counter));

    if (!m_threadCpus.empty()) {
        const std::vector<Index> threadById = invertPermutation(getThreadIds());
        PlacementBuilder placement;
        for (const auto& [id, cpu] : m_threadCpus)
            placement.add(threadById.empty() ? std::to_underlying(id) : threadById[std::to_underlying(id)],
                          cpu, 1);
        run.placement = placement.build(run.getThreadCount());
    }
    if (m_gpuStreamCount > 0)
        run.diagnostics.addNote("Left out " + formatCount(m_gpuStreamCount, "GPU stream") +
                                ": only CPU threads are shown.");
    return run;
}

void addUsefulTime(Run& run, std::vector<double> waitingSeconds)
{
    const Column& activeTime = run.getActiveTime();
    std::vector<double> usefulSeconds(run.getThreadCount());
    for (const Index thread : run.getThreads()) {
        waitingSeconds[thread] = std::min(clampRoundingError(waitingSeconds[thread]), activeTime[thread]);
        usefulSeconds[thread] =
            std::min(clampRoundingError(activeTime[thread] - waitingSeconds[thread]), activeTime[thread]);
    }
    run.columns.insert(run.columns.begin() + 1,
                       {getKnownMetric(metric::waitingTime), std::move(waitingSeconds)});
    run.columns.insert(run.columns.begin() + 1,
                       {getKnownMetric(metric::usefulTime), std::move(usefulSeconds)});
}

} // namespace toposcope
