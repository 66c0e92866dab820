#include "tests/support/detector_trials.h"

#include "core/analysis/analysis.h"
#include "tests/support/import_helpers.h"

#include <cmath>

namespace toposcope::test {
namespace {

bool supportsFault(Fault fault, RunShape shape)
{
    if (fault == Fault::SlowNode)
        return shape.nodeCount > 1;
    return (fault != Fault::SlowRank && fault != Fault::SlowHalf) ||
           shape.nodeCount * shape.processesPerNode > 1;
}

bool isFaultInjected(Fault fault, RunShape shape, std::size_t thread, std::size_t targetThread)
{
    const std::size_t threadsPerNode = shape.processesPerNode * shape.threadsPerProcess;
    switch (fault) {
    case Fault::Straggler:
    case Fault::Underloaded:
        return thread == targetThread;
    case Fault::SerialMainThreads:
        return thread % shape.threadsPerProcess == 0;
    case Fault::SlowRank:
        return thread / shape.threadsPerProcess == targetThread / shape.threadsPerProcess;
    case Fault::SlowNode:
        return thread / threadsPerNode == targetThread / threadsPerNode;
    case Fault::SlowThreadIndex:
        return thread % shape.threadsPerProcess == shape.threadsPerProcess - 1;
    case Fault::SlowHalf:
        return thread / shape.threadsPerProcess % 2 == 0;
    default:
        return false;
    }
}

constexpr double usefulSeconds = 20;
constexpr double activeSeconds = 28;

double applyNoise(double seconds, const NoiseProfile& noise, Random& random)
{
    if (noise.period == 0)
        return roundToHundredths(seconds *
                                 (1 + (noise.normal > 0 ? noise.normal * random.drawNormal()
                                                        : noise.exponential * random.drawExponential())));
    const double sampleCount = seconds / noise.period;
    return roundToHundredths(noise.period *
                             std::round(sampleCount + std::sqrt(sampleCount * (1 - seconds / activeSeconds)) *
                                                          random.drawNormal()));
}

void scoreAnalysis(const Analysis& analysis, const std::vector<bool>& isInjected, Fault fault,
                   DetectionScore& totalScore)
{
    const auto injectedCount = static_cast<std::size_t>(std::ranges::count(isInjected, true));
    std::vector<bool> isDetected(isInjected.size());
    bool hasFalsePositive = false;
    bool isGroup = false;
    for (const Finding& finding : analysis.findings) {
        if (!isImbalanceKind(finding.kind))
            continue;
        std::size_t hitCount = 0;
        for (const Index thread : finding.threads) {
            const bool isHit =
                isInjected[thread] && isSlowThreadKind(finding.kind) == (fault != Fault::Underloaded);
            isDetected[thread] = isDetected[thread] || isHit;
            hitCount += isHit ? 1 : 0;
            hasFalsePositive = hasFalsePositive || !isInjected[thread];
        }
        isGroup = isGroup || (10 * hitCount >= 9 * injectedCount &&
                              (finding.groupingKind != GroupingKind::Threads || fault == Fault::SlowHalf ||
                               finding.kind == FindingKind::BusyMainThread));
    }
    totalScore.injectedCount += injectedCount;
    totalScore.detectedCount += static_cast<std::size_t>(std::ranges::count(isDetected, true));
    totalScore.groupDetectionCount += isGroup ? 1 : 0;
    totalScore.falsePositiveCount += hasFalsePositive ? 1 : 0;
    ++totalScore.runCount;
}

} // namespace

DetectionScore runTrials(RunShape shape, const NoiseProfile& noise, Fault fault, double faultMagnitude,
                         std::size_t runCount)
{
    DetectionScore totalScore;
    if (!supportsFault(fault, shape))
        return totalScore;
    const auto sharedRun = std::make_shared<Run>(
        loadSample(createSampleRun(shape).setActiveTimes([](ThreadPosition) { return activeSeconds; }), false,
                   {.hasNineColumns = false, .hasRankLabels = true}));
    Run& run = *sharedRun;
    run.measurement = {run.measurement.tool, Measurement::Clock::Cpu, noise.period, {}, false, 0.01};
    std::vector<double>& usefulTimes =
        run.columns.emplace_back(Column{getKnownMetric(metric::usefulTime), run.getActiveTime().values})
            .values;
    Random random(run.getThreadCount() + 100 * static_cast<std::size_t>(fault) +
                  static_cast<std::size_t>(1e3 * noise.normal + 1e5 * noise.period));
    std::vector<bool> isInjected(run.getThreadCount());
    while (totalScore.runCount < runCount) {
        const std::size_t targetThread = random.drawIndex(run.getThreadCount());
        for (const Index thread : run.getThreads()) {
            isInjected[thread] = isFaultInjected(fault, shape, thread, targetThread);
            const double factor = !isInjected[thread]           ? 1
                                  : fault == Fault::Underloaded ? 1 - faultMagnitude
                                                                : 1 + faultMagnitude;
            usefulTimes[thread] = applyNoise(usefulSeconds * factor, noise, random);
        }
        scoreAnalysis(analyzeRun(sharedRun), isInjected, fault, totalScore);
    }
    return totalScore;
}

} // namespace toposcope::test
