#include "core/analysis/likely_cause.h"

#include "core/analysis/statistics.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

/// Returns the cause if more than half of the excess of `finding` is in message copying, I/O or the kernel.
std::optional<LikelyCause> findActivityCause(const Analysis& analysis, const Finding& finding)
{
    const Run& run = *analysis.run;
    const auto& difference = std::get<evidence::PeerDifference>(finding.evidence);
    const double halfExcess = (difference.median - difference.reference) / 2;
    if (!run.profile) {
        const std::vector<Index> sampledThreads =
            gatherValues(analysis.roles.computeThreads, sampleIndices(analysis.roles.computeThreadCount));
        const auto isDominantCategory = [&](QStringView key) {
            const Column* column = run.findColumn(key);
            return column && computeSubsetMean(column->values, finding.threads) -
                                     computeSubsetMedian(column->values, sampledThreads) >
                                 halfExcess;
        };
        if (isDominantCategory(u"io_time"))
            return LikelyCause::Io;
        return isDominantCategory(u"system_time") ? std::optional(LikelyCause::Kernel) : std::nullopt;
    }
    if (finding.frameId == noIndex || finding.functionSeconds - finding.peerFunctionSeconds <= halfExcess)
        return {};
    const Frame& function = run.profile->getEnclosingFunction(run.profile->frames[finding.frameId]);
    if (function.activity == Activity::Transfer)
        return LikelyCause::MessageCopying;
    if (function.activity == Activity::Io)
        return LikelyCause::Io;
    if (function.activity == Activity::System && !function.module.startsWith(u"libc"))
        return LikelyCause::Kernel;
    return {};
}

LikelyCause findDistributionCause(const Analysis& analysis, const Finding& finding)
{
    constexpr double maxPeerFraction = 0.02;
    const Run& run = *analysis.run;
    const OutlierGroup::Trend trend = std::get<evidence::PeerDifference>(finding.evidence).trend;
    if (trend == OutlierGroup::Trend::Increasing)
        return LikelyCause::IncreasingWork;
    if (trend == OutlierGroup::Trend::Decreasing)
        return LikelyCause::DecreasingWork;
    if (finding.frameId != noIndex && finding.peerFunctionSeconds < maxPeerFraction * finding.functionSeconds)
        return LikelyCause::ExclusiveWork;
    if (finding.groupingKind != GroupingKind::Processes && !areProcessesSingleThreaded(run, analysis.roles))
        return LikelyCause::WorkDistribution;
    const Index process = run.processByThread[finding.worstThread.value_or(finding.threads.front())];
    const std::size_t processThreadCount = analysis.getComputeThreads(run.getProcessThreads(process)).size();
    return processThreadCount * run.getProcessCount() < analysis.roles.computeThreadCount
               ? LikelyCause::FewerThreadsInProcess
               : LikelyCause::DataDecomposition;
}

LikelyCause findSlowThreadCause(const Analysis& analysis, const Finding& finding)
{
    if (analysis.isPossibleSpinWait(finding))
        return LikelyCause::SpinWait;
    if (analysis.hasCpuContention())
        return LikelyCause::CpuContention;
    if (const std::optional<LikelyCause> cause = findActivityCause(analysis, finding))
        return *cause;
    switch (finding.kind == FindingKind::BusyMainThread ? GroupingKind::MainThreads : finding.groupingKind) {
    case GroupingKind::MainThreads:
        return std::get<evidence::PeerDifference>(finding.evidence).isProportionalExcess
                   ? LikelyCause::MainThreadShare
                   : LikelyCause::MainThreadSerialWork;
    case GroupingKind::PeerGroup:
        return LikelyCause::PeerGroupSizes;
    case GroupingKind::Nodes:
        return LikelyCause::SlowNode;
    case GroupingKind::ThreadIndices:
        return LikelyCause::ThreadIndexPattern;
    default:
        return findDistributionCause(analysis, finding);
    }
}

LikelyCause findPlacementCause(const Finding& finding)
{
    if (std::get<evidence::PeerDifference>(finding.evidence).mayBeRankOrder)
        return LikelyCause::HardwareOrRankOrder;
    return finding.groupingKind == GroupingKind::SharedCores ? LikelyCause::SharedCores
                                                             : LikelyCause::SlowHardware;
}

LikelyCause findWaitingCause(const Analysis& analysis, const Finding& finding)
{
    if (analysis.hasCpuContention())
        return LikelyCause::WaitingForCpuContention;
    if (const Finding* offCpu = analysis.getFinding(FindingKind::OffCpu);
        offCpu && offCpu->groupingKind != GroupingKind::WholeRun)
        return LikelyCause::WaitingForOffCpuThread;
    if (analysis.isWaitingDueToImbalance())
        return LikelyCause::WaitingForImbalance;
    const bool hasImbalance = std::ranges::any_of(analysis.findings, [&](const Finding& otherFinding) {
        return isImbalanceKind(otherFinding.kind) && otherFinding.costSeconds > finding.costSeconds / 10;
    });
    return hasImbalance ? LikelyCause::RuntimeBesideImbalance : LikelyCause::Runtime;
}

LikelyCause findSerialCause(const evidence::SerialTime& serial)
{
    if (serial.isSequential)
        return LikelyCause::SequentialThreads;
    return serial.idleSeconds > serial.serialSeconds ? LikelyCause::SerialIdleTime
                                                     : LikelyCause::SerialRegion;
}

LikelyCause findOffCpuCause(const Analysis& analysis, const Finding& finding)
{
    if (finding.groupingKind != GroupingKind::WholeRun)
        return LikelyCause::BlockedThread;
    if (analysis.run->measurement.clock == Measurement::Clock::Wall)
        return LikelyCause::UntimedCode;
    const auto& offCpuTime = std::get<evidence::OffCpuTime>(finding.evidence);
    const bool mayBeLaunch = offCpuTime.isLaunchRelevant || std::isnan(offCpuTime.launchSeconds);
    if (analysis.durationSource != DurationSource::WallTime || !mayBeLaunch)
        return LikelyCause::Blocking;
    return analysis.run->getProcessCount() > 1 ? LikelyCause::ParallelLaunch : LikelyCause::LaunchOrBlocking;
}

} // namespace

LikelyCause findLikelyCause(const Analysis& analysis, const Finding& finding)
{
    switch (finding.kind) {
    case FindingKind::Placement:
        return findPlacementCause(finding);
    case FindingKind::Waiting:
        return findWaitingCause(analysis, finding);
    case FindingKind::Serial:
        return findSerialCause(std::get<evidence::SerialTime>(finding.evidence));
    case FindingKind::OffCpu:
        return findOffCpuCause(analysis, finding);
    default:
        return isSlowThreadKind(finding.kind) ? findSlowThreadCause(analysis, finding)
                                              : LikelyCause::ImpliedByKind;
    }
}

std::vector<Activity> findOverheadActivities(const Analysis& analysis)
{
    const bool busiestThreadWaits = !analysis.busiestThreadOverhead.getDominantActivities().empty();
    return (busiestThreadWaits ? analysis.busiestThreadOverhead : analysis.runtimeOverhead)
        .getDominantActivities();
}

} // namespace toposcope
