#include "core/analysis/scaling/straggler_recurrence.h"
#include "core/util/group_by.h"

#include <algorithm>
#include <set>

namespace toposcope {
namespace {

using LocationKind = StragglerRecurrence::LocationKind;
using Location = StragglerRecurrence::Location;

/// Returns the location of the slow thread at `index`. Returns nullopt if the run does not record
/// `locationKind`, or has only one location of that kind.
std::optional<Location> getLocation(LocationKind locationKind, const SlowThreads& slowThreads,
                                    std::size_t index)
{
    const Run& run = *slowThreads.run;
    const Index thread = slowThreads.threads[index];
    if (locationKind == LocationKind::Node && run.getNodeCount() > 1)
        return run.nodeNames[run.getThreadNode(thread)];
    int number = -1;
    if (locationKind == LocationKind::Rank && run.getProcessCount() > 1)
        number = run.ranks[run.processByThread[thread]];
    else if (locationKind == LocationKind::Thread && run.getProcessCount() == 1)
        number = slowThreads.threadNumbers[index];
    else if (locationKind == LocationKind::Cpu)
        number = run.placement.getMostUsedCpu(thread, Placement::pinnedShare);
    return number >= 0 ? std::optional<Location>(number) : std::nullopt;
}

/// Returns nullopt unless at least two of `runs` record the location of their stragglers.
std::optional<StragglerRecurrence::RecurringLocation>
findMostFrequentLocation(LocationKind locationKind, std::span<const SlowThreads> runs)
{
    std::vector<Location> slowLocations; // each once per run
    std::size_t locatedRunCount = 0;
    for (const SlowThreads& slowThreads : runs) {
        std::set<Location> runLocations;
        for (std::size_t index = 0; index < slowThreads.threads.size(); ++index) {
            if (const std::optional<Location> location = getLocation(locationKind, slowThreads, index))
                runLocations.insert(*location);
        }
        slowLocations.insert(slowLocations.end(), runLocations.begin(), runLocations.end());
        locatedRunCount += runLocations.empty() ? 0 : 1;
    }
    if (locatedRunCount < 2)
        return {};
    StragglerRecurrence::RecurringLocation topLocation{locationKind};
    for (const auto& [location, runCount] : countBy(slowLocations, std::identity())) {
        if (runCount > topLocation.runCount)
            topLocation = {locationKind, runCount};
        if (runCount == topLocation.runCount)
            topLocation.locations.push_back(location);
    }
    return topLocation;
}

/// Returns the number of `runs` whose slowest thread is at one of the locations of `recurring`.
std::size_t countRunsWithSlowestAtLocation(const StragglerRecurrence::RecurringLocation& recurring,
                                           std::span<const SlowThreads> runs)
{
    return static_cast<std::size_t>(std::ranges::count_if(runs, [&](const SlowThreads& slowThreads) {
        const std::optional<Location> location =
            slowThreads.threads.empty() ? std::nullopt : getLocation(recurring.locationKind, slowThreads, 0);
        return location && std::ranges::binary_search(recurring.locations, *location);
    }));
}

} // namespace

SlowThreads collectSlowThreads(const Analysis& analysis)
{
    SlowThreads slowThreads{analysis.run, {}, {}};
    for (const Finding& finding : analysis.findings) {
        if (isSlowThreadKind(finding.kind))
            slowThreads.threads.insert(slowThreads.threads.end(), finding.threads.begin(),
                                       finding.threads.end());
    }
    const auto slowest = std::ranges::max_element(
        slowThreads.threads, {}, [&](Index thread) { return (*analysis.primaryMetric)[thread]; });
    if (slowest != slowThreads.threads.end())
        std::iter_swap(slowThreads.threads.begin(), slowest);
    for (const Index thread : slowThreads.threads)
        slowThreads.threadNumbers.push_back(getThreadNumber(*analysis.run, analysis.roles, thread));
    return slowThreads;
}

StragglerRecurrence analyzeStragglerRecurrence(std::span<const SlowThreads> runs)
{
    StragglerRecurrence recurrence;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        if (!runs[index].threads.empty())
            recurrence.slowestThreads.emplace_back(index, runs[index].threads.front());
    }
    for (const LocationKind locationKind : StragglerRecurrence::locationKinds) {
        const std::optional<StragglerRecurrence::RecurringLocation> location =
            findMostFrequentLocation(locationKind, runs);
        // Requires three of four runs, so that one of two nodes does not qualify by chance.
        if (location && 4 * std::min(location->runCount, countRunsWithSlowestAtLocation(*location, runs)) >=
                            3 * recurrence.slowestThreads.size())
            recurrence.recurringLocations.push_back(*location);
        else if (location)
            recurrence.varyingKinds.push_back(locationKind);
    }
    return recurrence;
}

} // namespace toposcope
