#include "core/analysis/placement/migration.h"
#include "core/analysis/placement/node_occupancy.h"
#include "core/analysis/rules/rules.h"
#include "core/analysis/statistics.h"

namespace toposcope {
namespace {

double getMaxLifetime(const Analysis& analysis, std::span<const Index> threads)
{
    const Column* elapsedTime = analysis.run->findColumn(metric::elapsedTime);
    return elapsedTime ? computeSubsetMax(elapsedTime->values, threads) : analysis.durationSeconds;
}

/// Returns true if `threads`, which occupy one CPU, keep it busy together, with none of them dominating.
bool areCompetingForCpu(const Analysis& analysis, std::span<const Index> threads)
{
    const std::vector<double>& activeTimes = analysis.run->getActiveTime().values;
    const double sum = computeSubsetMean(activeTimes, threads) * static_cast<double>(threads.size());
    return sum >= 0.5 * getMaxLifetime(analysis, threads) &&
           computeSubsetMax(activeTimes, threads) <= 0.9 * sum;
}

} // namespace

Findings findOversubscription(const Analysis& analysis)
{
    const Run& run = *analysis.run;
    const auto cpuCount = static_cast<Index>(run.hardware.hardwareThreadCount);
    if (cpuCount == 0 || analysis.concurrency.maxConcurrentThreads <= cpuCount)
        return {};
    std::vector<Index> oversubscribedThreads;
    for (const Index node : run.getNodes()) {
        const std::span<const Index> computeThreads =
            analysis.getComputeThreads(run.getElementThreads({Level::Node, node}));
        const double load = computeSubsetMean(run.getActiveTime().values, computeThreads) *
                            static_cast<double>(computeThreads.size()) /
                            (cpuCount * analysis.durationSeconds);
        // Mostly sleeping threads do not compete for CPUs, and a load above the capacity means that the CPU
        // count is wrong.
        const bool isLoadPlausible =
            run.measurement.clock == Measurement::Clock::Wall || (load > 0.5 && load < 1.2);
        if (computeThreads.size() > cpuCount && isLoadPlausible)
            oversubscribedThreads.insert(oversubscribedThreads.end(), computeThreads.begin(),
                                         computeThreads.end());
    }
    if (oversubscribedThreads.empty())
        return {};
    // A wall clock keeps running while a thread waits for a CPU, so the loss is then part of the useful time.
    const bool isLossMeasured = analysis.breakdown && run.measurement.clock == Measurement::Clock::Cpu;
    const evidence::OffCpuTime time{computeSubsetMax(run.getActiveTime().values, oversubscribedThreads),
                                    analysis.durationSeconds};
    return {{FindingKind::Oversubscribed, GroupingKind::WholeRun, std::move(oversubscribedThreads),
             evidence::Oversubscription{time, analysis.concurrency.maxConcurrentThreads, cpuCount},
             isLossMeasured ? analysis.breakdown->startupAndOffCpuSeconds : 0,
             isLossMeasured ? TimeComponent::StartupAndOffCpu : TimeComponent::Useful}};
}

Findings findSharedCpus(const Analysis& analysis)
{
    const Run& run = *analysis.run;
    if (!run.placement.isKnown() || !analysis.breakdown || analysis.hasCpuContention())
        return {};
    const Column& activeTime = run.getActiveTime();
    const Column* elapsedTime = run.findColumn(metric::elapsedTime);
    const auto isOftenOffCpu = [&](Index thread) {
        return activeTime[thread] < 0.75 * (elapsedTime ? (*elapsedTime)[thread] : analysis.durationSeconds);
    };
    const NodeLayout layout(run);
    NodeOccupancy occupancy(run.placement, layout);
    std::vector<Index> offCpuThreads;
    std::vector<Index> threads;
    evidence::Oversubscription oversubscription;
    for (const Index node : run.getNodes()) {
        offCpuThreads.clear();
        std::ranges::copy_if(analysis.getComputeThreads(run.getElementThreads({Level::Node, node})),
                             std::back_inserter(offCpuThreads), isOftenOffCpu);
        occupancy.assignThreads(offCpuThreads);
        for (const Index slot : occupancy.getOccupiedSlots()) {
            const std::span<const Index> sharingThreads = occupancy.getSlotThreads(slot);
            if (!areCompetingForCpu(analysis, sharingThreads))
                continue;
            threads.insert(threads.end(), sharingThreads.begin(), sharingThreads.end());
            oversubscription.threadCount =
                std::max(oversubscription.threadCount, static_cast<Index>(sharingThreads.size()));
            ++oversubscription.cpuCount;
        }
    }
    if (threads.empty())
        return {};
    std::ranges::sort(threads);
    oversubscription.time = {computeSubsetMax(activeTime.values, threads), getMaxLifetime(analysis, threads)};
    // If only some threads share CPUs, the others spin-wait for them, and the loss appears as communication
    // overhead.
    const TimeBreakdown& breakdown = *analysis.breakdown;
    const double cost = std::min(oversubscription.time.lifetimeSeconds - oversubscription.time.activeSeconds,
                                 breakdown.durationSeconds - breakdown.usefulSeconds);
    return {{FindingKind::SharedCpu, GroupingKind::Threads, std::move(threads), oversubscription, cost,
             breakdown.startupAndOffCpuSeconds >= cost / 2 ? TimeComponent::StartupAndOffCpu
                                                           : TimeComponent::Communication}};
}

Findings findMigration(const Analysis& analysis)
{
    constexpr double minActiveFraction = 0.1;
    const Run& run = *analysis.run;
    // Pinning is the wrong advice for threads that compete for CPUs or are short-lived.
    if (!run.placement.isKnown() || analysis.hasCpuContention() || !analysis.breakdown)
        return {};
    const NodeLayout layout(run);
    const Column& activeTime = run.getActiveTime();
    evidence::Migration migration;
    std::vector<Index> threads;
    for (const Index thread : analysis.getComputeThreads()) {
        const ThreadMigration threadMigration = computeMigration(run.placement, layout, thread);
        if (!threadMigration.crossesCores() ||
            activeTime[thread] < minActiveFraction * analysis.durationSeconds)
            continue;
        threads.push_back(thread);
        migration.offCoreFraction += threadMigration.offCoreFraction;
        migration.crossesSockets |= threadMigration.crossesSockets();
    }
    const bool hasMigratingStraggler = std::ranges::any_of(
        threads, [&](Index thread) { return isHighOutlier(analysis.outliers.classes[thread]); });
    const bool hasManyMigrations =
        analysis.roles.computeThreadCount > 1 && 4 * threads.size() >= analysis.roles.computeThreadCount;
    if (!hasManyMigrations && !hasMigratingStraggler && !migration.crossesSockets)
        return {};
    migration.offCoreFraction /= static_cast<double>(threads.size());
    return {{FindingKind::Migration, GroupingKind::Threads, std::move(threads), migration}};
}

} // namespace toposcope
