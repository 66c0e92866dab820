#include "core/analysis/placement/node_occupancy.h"
#include "core/analysis/rules/rules.h"
#include "core/analysis/statistics.h"
#include "core/util/group_by.h"

#include <cmath>

namespace toposcope {
namespace {

/// Per test; up to five tests apply.
constexpr double significanceLevel = 0.003;
/// At least this fraction of the threads on the suspected hardware must be slow.
constexpr double minOverlapFraction = 0.8;

/// The CPU of one compute thread, or of a process that is slow as a whole, since its threads are adjacent by
/// design.
struct CpuAssignment {
    Index node = 0;
    HardwareTopology::Cpu cpu;
    Index slot = 0; ///< in the `NodeLayout`
    bool isSlow = false;
    bool sharesCore = false;
};

/// Returns an empty list unless every compute thread has more than half of its time on one CPU of the
/// hardware topology.
std::vector<CpuAssignment> collectCpuAssignments(const Analysis& analysis, const Finding& finding)
{
    const Run& run = *analysis.run;
    const NodeLayout layout(run);
    NodeOccupancy occupancy(run.placement, layout);
    std::vector<CpuAssignment> assignments;
    Index lastProcess = noIndex;
    for (const Index node : run.getNodes()) {
        const std::span<const Index> threads =
            analysis.getComputeThreads(run.getElementThreads({Level::Node, node}));
        occupancy.assignThreads(threads);
        for (const Index thread : threads) {
            const Index slot = layout.findThreadSlot(run.placement, thread, Placement::majorityShare);
            if (slot >= run.hardware.cpus.size())
                return {};
            const HardwareTopology::Cpu& cpu = layout.getCpus()[slot];
            const bool isSlow = std::ranges::binary_search(finding.threads, thread);
            if (std::exchange(lastProcess, run.processByThread[thread]) == run.processByThread[thread] &&
                finding.groupingKind == GroupingKind::Processes)
                assignments.back().isSlow |= isSlow;
            else
                assignments.push_back(
                    {node, cpu, slot, isSlow,
                     cpu.core >= 0 && occupancy.getCoreThreadCount(layout.getCoreIndex(slot)) > 1});
        }
    }
    return assignments;
}

/// Returns true if the slow assignments nearly equal the set that `isInside` selects, which is one of
/// exp(`logCandidateCount`) candidate sets.
bool isSignificantOverlap(std::span<const CpuAssignment> assignments, double logCandidateCount,
                          const auto& isInside)
{
    std::size_t slowCount = 0;
    std::size_t insideCount = 0;
    std::size_t overlapCount = 0;
    for (const CpuAssignment& assignment : assignments) {
        slowCount += assignment.isSlow ? 1 : 0;
        insideCount += isInside(assignment) ? 1 : 0;
        overlapCount += assignment.isSlow && isInside(assignment) ? 1 : 0;
    }
    return static_cast<double>(overlapCount) >=
               minOverlapFraction * static_cast<double>(std::max(slowCount, insideCount)) &&
           logCandidateCount + std::log(computeOverlapProbability(assignments.size(), slowCount, insideCount,
                                                                  overlapCount)) <
               std::log(significanceLevel);
}

bool matchesDomains(std::span<const CpuAssignment> assignments, int HardwareTopology::Cpu::* domain)
{
    const auto getDomainKey = [&](const CpuAssignment& assignment) {
        return std::pair(assignment.node, assignment.cpu.*domain);
    };
    // The number of slow assignments minus the number of the others.
    const auto slowSurplus =
        accumulateBy<int>(assignments, getDomainKey, [](int& surplus, const CpuAssignment& assignment) {
            surplus += assignment.isSlow ? 1 : -1;
        });
    const auto slowCount =
        std::ranges::count_if(slowSurplus, [](const auto& entry) { return entry.second > 0; });
    const bool hasSeveralDomains = std::ranges::any_of(assignments, [&](const CpuAssignment& assignment) {
        return assignment.cpu.*domain != assignments.front().cpu.*domain;
    });
    return hasSeveralDomains &&
           isSignificantOverlap(
               assignments, computeLogBinomial(slowSurplus.size(), slowCount),
               [&](const CpuAssignment& assignment) { return slowSurplus.at(getDomainKey(assignment)) > 0; });
}

/// Tests the range from the first to the last slow assignment, ordered by `getPosition`.
bool matchesContiguousRange(std::span<const CpuAssignment> assignments, const auto& getPosition)
{
    std::vector<decltype(getPosition(assignments.front()))> slowPositions;
    for (const CpuAssignment& assignment : assignments) {
        if (assignment.isSlow)
            slowPositions.push_back(getPosition(assignment));
    }
    const auto bounds = std::ranges::minmax(slowPositions);
    return isSignificantOverlap(
        assignments, std::log(static_cast<double>(assignments.size() - slowPositions.size() + 1)),
        [&](const CpuAssignment& assignment) {
            return getPosition(assignment) >= bounds.min && getPosition(assignment) <= bounds.max;
        });
}

std::optional<GroupingKind> findHardwareGrouping(std::span<const CpuAssignment> assignments)
{
    if (isSignificantOverlap(assignments, 0,
                             [](const CpuAssignment& assignment) { return assignment.sharesCore; }))
        return GroupingKind::SharedCores;
    if (matchesDomains(assignments, &HardwareTopology::Cpu::socket))
        return GroupingKind::Sockets;
    if (matchesDomains(assignments, &HardwareTopology::Cpu::numaDomain))
        return GroupingKind::NumaDomains;
    const bool hasOneNode = assignments.front().node == assignments.back().node;
    if (matchesContiguousRange(
            assignments,
            [](const CpuAssignment& assignment) { return std::pair(assignment.node, assignment.slot); }) ||
        (!hasOneNode && matchesContiguousRange(
                            assignments, [](const CpuAssignment& assignment) { return assignment.slot; })))
        return GroupingKind::CpuBlock;
    return {};
}

} // namespace

std::optional<Finding> attributeToHardware(const Analysis& analysis, const Finding& finding)
{
    const Run& run = *analysis.run;
    const GroupingKind groupingKind = finding.groupingKind;
    if (!run.placement.isKnown() || finding.kind == FindingKind::BusyMainThread ||
        groupingKind == GroupingKind::Nodes || groupingKind == GroupingKind::PeerGroup)
        return {};
    const std::vector<CpuAssignment> assignments = collectCpuAssignments(analysis, finding);
    const std::optional<GroupingKind> hardwareKind =
        assignments.empty() ? std::nullopt : findHardwareGrouping(assignments);
    if (!hardwareKind)
        return {};
    Finding placementFinding = finding;
    placementFinding.kind = FindingKind::Placement;
    placementFinding.groupingKind = *hardwareKind;
    // Launchers pin in rank order, so processes with unknown ranks may be consecutive.
    const bool ranksAreUnknown = run.getProcessCount() > 1 && run.ranks.front() == noRank;
    std::get<evidence::PeerDifference>(placementFinding.evidence).mayBeRankOrder =
        ranksAreUnknown || groupingKind == GroupingKind::ThreadIndices ||
        areConsecutiveThreads(run, analysis.roles, finding.threads);
    return placementFinding;
}

} // namespace toposcope
