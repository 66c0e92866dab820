#include "core/analysis/rules/rules.h"
#include "core/analysis/statistics.h"
#include "core/analysis/time_series_statistics.h"

#include <cmath>

namespace toposcope {
namespace {

/// A fraction of the duration, or of the active time for waiting.
constexpr double significantFraction = 0.2;

/// Returns true if `lossSeconds` is large, or is a main loss of a run with low parallel efficiency.
bool exceedsReportThreshold(const TimeBreakdown& breakdown, double lossSeconds)
{
    const bool isLargest = lossSeconds >= breakdown.getMaxLossSeconds();
    return lossSeconds >= significantFraction * breakdown.durationSeconds ||
           (breakdown.getParallelEfficiency() < targetEfficiency &&
            (isLargest || lossSeconds >= significantFraction / 2 * breakdown.durationSeconds));
}

/// Returns the minimum, over all processes, of the main thread's excess over the busiest other compute
/// thread. Fills `mainThreads`.
double computeMainThreadSerialTime(const Analysis& analysis, std::vector<Index>& mainThreads)
{
    const Run& run = *analysis.run;
    double minSerialSeconds = analysis.durationSeconds;
    for (const Index process : run.getProcesses()) {
        double mainSeconds = 0;
        double maxOtherSeconds = 0;
        for (const Index thread : run.getProcessThreads(process)) {
            if (analysis.roles.isMainThread(thread))
                mainSeconds = (*analysis.primaryMetric)[mainThreads.emplace_back(thread)];
            else if (analysis.roles.isComputeThread(thread))
                maxOtherSeconds = std::fmax(maxOtherSeconds, (*analysis.primaryMetric)[thread]);
        }
        minSerialSeconds = std::min(minSerialSeconds, mainSeconds - maxOtherSeconds);
    }
    return minSerialSeconds;
}

void addSerialPhases(const Analysis& analysis, evidence::SerialTime& serial)
{
    const TimeSeries* slices = analysis.run->timeSeries.get();
    if (!slices || slices->kind != TimeSeries::Kind::TimeSlices)
        return;
    const StepStatistics stepStatistics =
        computeStepStatistics(*analysis.run, analysis.roles, analysis.run->getThreads());
    const std::vector<double>& activeSeconds = stepStatistics.sum;
    // A slice may include the end of a parallel phase, so a short serial phase appears only as a drop in
    // activity.
    const double serialThreshold = std::ranges::max(activeSeconds) / 2;
    for (Index slice = 0; slice < slices->stepCount; ++slice)
        serial.phaseCount += activeSeconds[slice] < serialThreshold &&
                                     (slice == 0 || activeSeconds[slice - 1] >= serialThreshold)
                                 ? 1
                                 : 0;
    IndexRange longestPhase;
    for (const IndexRange phase : findSerialPhases(*slices, stepStatistics, analysis.run->getProcessCount()))
        longestPhase = phase.size() > longestPhase.size() ? phase : longestPhase;
    if (longestPhase.size() * slices->sliceSeconds >= serial.serialSeconds / 4)
        std::tie(serial.startSeconds, serial.endSeconds) =
            std::pair(longestPhase.first * slices->sliceSeconds, longestPhase.last * slices->sliceSeconds);
}

/// Detects compute threads whose times add up to the duration, with none of them dominating.
Findings findSequentialThreads(const Analysis& analysis)
{
    const std::span<const Index> computeThreads = analysis.getComputeThreads();
    const std::vector<double>& activeTime = analysis.run->getActiveTime().values;
    const double sum = computeSubsetMean(activeTime, computeThreads) * analysis.roles.computeThreadCount /
                       analysis.run->getProcessCount();
    // The threads of an OpenMP team start together, so their sum matches the duration only by chance.
    if (analysis.runtimeOverhead.usesOpenMp ||
        std::abs(sum / analysis.durationSeconds - 1) > (analysis.breakdown ? 0.1 : 0.25) ||
        computeSubsetMax(activeTime, computeThreads) > 0.6 * sum)
        return {};
    return {{FindingKind::Serial,
             GroupingKind::WholeRun,
             {std::from_range, computeThreads},
             evidence::SerialTime{true, sum},
             analysis.durationSeconds - analysis.balance.max,
             TimeComponent::StartupAndOffCpu}};
}

/// Returns true if the main thread only runs more of the same functions as the others: that is imbalance, not
/// a serial region.
bool isMainExcessProportional(const Analysis& analysis)
{
    const Finding* busyMainFinding = analysis.getFinding(FindingKind::BusyMainThread);
    return busyMainFinding &&
           std::get<evidence::PeerDifference>(busyMainFinding->evidence).isProportionalExcess;
}

} // namespace

Findings findSerialTime(const Analysis& analysis)
{
    // With user-defined IDs, thread 0 is not necessarily the thread that runs the serial regions.
    if (hasUserTimers(*analysis.run) ||
        analysis.roles.computeThreadCount < 2 * analysis.run->getProcessCount() ||
        analysis.hasCpuContention())
        return {};
    std::vector<Index> mainThreads;
    evidence::SerialTime serial{false, computeMainThreadSerialTime(analysis, mainThreads)};
    // A single process has negligible launch time, so a busy main thread is sufficient evidence.
    const bool hasBusyMainThread =
        analysis.run->getProcessCount() == 1 && analysis.getFinding(FindingKind::BusyMainThread);
    if (!analysis.breakdown ||
        serial.serialSeconds < (hasBusyMainThread ? analysis.relativeThreshold : significantFraction / 2) *
                                   analysis.durationSeconds)
        return findSequentialThreads(analysis);
    serial.idleSeconds = analysis.breakdown->startupAndOffCpuSeconds;
    if (serial.serialSeconds + serial.idleSeconds < 0.25 * analysis.durationSeconds ||
        isMainExcessProportional(analysis))
        return {};
    addSerialPhases(analysis, serial);
    // Time in which no thread runs is included only if it is large enough to report.
    serial.idleSeconds =
        serial.idleSeconds >= significantFraction / 2 * analysis.durationSeconds ? serial.idleSeconds : 0;
    return {{FindingKind::Serial, GroupingKind::MainThreads, std::move(mainThreads), serial,
             analysis.breakdown->imbalanceSeconds + serial.idleSeconds,
             serial.serialSeconds >= serial.idleSeconds ? TimeComponent::Imbalance
                                                        : TimeComponent::StartupAndOffCpu}};
}

/// Detects threads that are off-CPU while their peers spin-wait for them, as with blocking I/O or another job
/// on their core. Their useful time is normal, so outlier detection misses them.
Findings findBlockedThreads(const Analysis& analysis)
{
    const Column* elapsedTime = analysis.run->findColumn(metric::elapsedTime);
    const Column* waitingTime = analysis.run->findColumn(metric::waitingTime);
    if (!elapsedTime || !waitingTime || !analysis.breakdown || analysis.hasCpuContention())
        return {};
    const Column& activeTime = analysis.run->getActiveTime();
    const double thresholdSeconds = significantFraction / 2 * analysis.durationSeconds;
    std::vector<Index> threads = filterComputeThreads(analysis, [&](Index thread) {
        return (*elapsedTime)[thread] - activeTime[thread] > thresholdSeconds;
    });
    if (threads.empty())
        return {};
    const std::span<const Index> computeThreads = analysis.getComputeThreads();
    const double medianOffCpuSeconds = computeSubsetMedian(elapsedTime->values, computeThreads) -
                                       computeSubsetMedian(activeTime.values, computeThreads);
    const double medianWaitSeconds = computeSubsetMedian(waitingTime->values, computeThreads);
    const double medianWorkSeconds = computeSubsetMedian(analysis.primaryMetric->values, computeThreads);
    const auto computeDelay = [&](Index thread) {
        return std::min((*elapsedTime)[thread] - activeTime[thread] - medianOffCpuSeconds,
                        medianWaitSeconds - (*waitingTime)[thread]);
    };
    // A thread that also has less work only sleeps while the others spin.
    std::erase_if(threads, [&](Index thread) {
        return !(computeDelay(thread) > thresholdSeconds) ||
               (*analysis.primaryMetric)[thread] < medianWorkSeconds / 2;
    });
    if (threads.empty() || 3 * threads.size() > computeThreads.size())
        return {};
    const Index worstThread = std::ranges::max(threads, {}, computeDelay);
    return {{FindingKind::OffCpu, GroupingKind::Threads, std::move(threads),
             evidence::OffCpuTime{activeTime[worstThread], (*elapsedTime)[worstThread],
                                  computeSubsetMedian(activeTime.values, computeThreads)},
             std::min(computeDelay(worstThread),
                      analysis.breakdown->communicationSeconds + analysis.breakdown->startupAndOffCpuSeconds),
             TimeComponent::Communication, worstThread}};
}

Findings findStartupAndOffCpuTime(const Analysis& analysis)
{
    const auto explainsOffCpuTime = [](const Finding& finding) {
        const auto* serial = std::get_if<evidence::SerialTime>(&finding.evidence);
        return finding.component == TimeComponent::StartupAndOffCpu || (serial && serial->idleSeconds > 0);
    };
    if (!analysis.breakdown ||
        !exceedsReportThreshold(*analysis.breakdown, analysis.breakdown->startupAndOffCpuSeconds) ||
        std::ranges::any_of(analysis.findings, explainsOffCpuTime))
        return {};
    const double offCpuSeconds = analysis.breakdown->startupAndOffCpuSeconds;
    const std::span<const Index> computeThreads = analysis.getComputeThreads();
    evidence::OffCpuTime offCpuTime{computeSubsetMax(analysis.run->getActiveTime().values, computeThreads),
                                    analysis.durationSeconds};
    if (const Column* elapsedTime = analysis.run->findColumn(metric::elapsedTime))
        offCpuTime.launchSeconds =
            analysis.durationSeconds - computeSubsetMax(elapsedTime->values, computeThreads);
    offCpuTime.isLaunchRelevant = offCpuTime.launchSeconds > offCpuSeconds / 4;
    const bool isStartup = analysis.run->findColumn(metric::startupTime) &&
                           analysis.durationSeconds - offCpuTime.activeSeconds < offCpuSeconds / 2;
    return {{isStartup ? FindingKind::Startup : FindingKind::OffCpu,
             GroupingKind::WholeRun,
             {std::from_range, computeThreads},
             offCpuTime,
             offCpuSeconds,
             TimeComponent::StartupAndOffCpu}};
}

Findings findWaiting(const Analysis& analysis)
{
    const double communicationSeconds = analysis.breakdown ? analysis.breakdown->communicationSeconds : 0;
    const bool isReportedLoss = analysis.breakdown && !analysis.getFinding(FindingKind::MovingStraggler) &&
                                exceedsReportThreshold(*analysis.breakdown, communicationSeconds);
    if (!analysis.hasUsefulTime() ||
        (analysis.runtimeOverhead.waitingFraction < significantFraction && !isReportedLoss))
        return {};
    constexpr double minTransferFraction = 0.02;
    const std::span<const Index> computeThreads = analysis.getComputeThreads();
    const double meanActiveSeconds = computeSubsetMean(analysis.run->getActiveTime().values, computeThreads);
    const evidence::WaitingTime waiting{meanActiveSeconds, analysis.isSignificantCost(communicationSeconds),
                                        findWaitingFunction(analysis, computeThreads),
                                        analysis.runtimeOverhead.transferSeconds >
                                            minTransferFraction * meanActiveSeconds};
    Finding finding{
        FindingKind::Waiting, GroupingKind::WholeRun,      {std::from_range, computeThreads}, waiting,
        communicationSeconds, TimeComponent::Communication};
    finding.frameId = waiting.isCommunicationOverhead
                          ? findWaitingFunction(analysis, {&analysis.busiestThread, 1})
                          : waiting.largestMeanFrameId;
    return {std::move(finding)};
}

} // namespace toposcope
