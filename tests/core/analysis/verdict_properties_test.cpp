#include "tests/core/analyzed_run.h"

#include <set>

namespace toposcope::test {
namespace {

/// Returns a run of random shape, with noise and up to three injected faults of random size at different
/// topology levels.
SampleRun createRandomFaultyRun(Random& random)
{
    const RunShape shape{1 + random.drawIndex(3), 1 + random.drawIndex(4), 1 + random.drawIndex(9)};
    const double noise = 0.04 * random.drawUniform();
    const auto generateFactor = [&] {
        return random.drawIndex(2) == 0 ? 1 : std::exp(random.drawNormal() / 2);
    };
    const std::array factors = {generateFactor(), generateFactor(), generateFactor()};
    const std::size_t stragglerIndex =
        random.drawIndex(shape.nodeCount * shape.processesPerNode * shape.threadsPerProcess);
    SampleRun sample = createSampleRun(shape).setActiveTimes([&](ThreadPosition position) {
        return 500 * (1 + noise * random.drawNormal()) * (position.index == stragglerIndex ? factors[0] : 1) *
               (position.node == 1 ? factors[1] : 1) * (position.thread == 0 ? factors[2] : 1);
    });
    return random.drawIndex(2) == 0 ? sample.addWaitingTime() : sample;
}

/// Returns each finding's kind with its cost and its threads' times, which identify the threads regardless of
/// order and names.
std::multiset<std::pair<Kind, std::multiset<qint64>>> computeFindingSignature(const toposcope::Run& run,
                                                                              double timeScale = 1)
{
    const Analysis analysis = analyzeRun(run);
    std::multiset<std::pair<Kind, std::multiset<qint64>>> findings;
    for (const Finding& finding : analysis.findings) {
        std::multiset<qint64> times = {std::llround(10 * finding.costSeconds / timeScale + 0.0123)};
        for (const Index thread : finding.threads)
            times.insert(std::llround(10 * (*analysis.primaryMetric)[thread] / timeScale + 0.0123));
        findings.emplace(finding.kind, times);
    }
    return findings;
}

toposcope::Run loadWithWaiting(const SampleRun& sample)
{
    toposcope::Run run = loadSample(sample, false, {.hasRankLabels = true});
    Column usefulTime{getKnownMetric(metric::usefulTime), {}};
    Column waitingTime{getKnownMetric(metric::waitingTime), {}};
    SampleRun(sample).visitThreads([&](SampleThread& thread, ThreadPosition) {
        waitingTime.values.push_back(thread.mpiSeconds + thread.ompSeconds);
        usefulTime.values.push_back(thread.activeSeconds - waitingTime.values.back());
    });
    run.columns.insert(run.columns.end(), {usefulTime, waitingTime});
    return run;
}

TEST(VerdictProperties, BreakdownSumsToDurationAndBoundsEveryCost)
{
    Random random(1);
    int breakdownCount = 0;
    int imbalanceCostCount = 0;
    int otherCostCount = 0;
    for (int trial = 0; trial < 150; ++trial) {
        toposcope::Run run =
            loadWithWaiting(trial % 3 == 0 ? createRandomRun(random) : createRandomFaultyRun(random));
        run.wallTime = run.getActiveTime().computeMaximum(run.getThreads()) * (0.9 + random.drawUniform());
        const AnalyzedRun analyzed(run);
        if (!analyzed->breakdown)
            continue;
        ++breakdownCount;
        const TimeBreakdown& breakdown = *analyzed->breakdown;
        EXPECT_NEAR(breakdown.usefulSeconds + breakdown.imbalanceSeconds + breakdown.communicationSeconds +
                        breakdown.startupAndOffCpuSeconds,
                    breakdown.durationSeconds, 1e-9 * breakdown.durationSeconds);
        EXPECT_GE(std::min({breakdown.usefulSeconds, breakdown.imbalanceSeconds,
                            breakdown.communicationSeconds, breakdown.startupAndOffCpuSeconds}),
                  0);
        for (const Finding& finding : analyzed->findings) {
            (isImbalanceKind(finding.kind) ? imbalanceCostCount : otherCostCount) +=
                finding.costSeconds > 0 ? 1 : 0;
            EXPECT_LE(finding.costSeconds,
                      (isImbalanceKind(finding.kind) ? breakdown.imbalanceSeconds
                                                     : breakdown.durationSeconds - breakdown.usefulSeconds) +
                          1e-9)
                << trial;
        }
        EXPECT_THAT(analyzed.getAllText(), Not(testing::ContainsRegex("nan|inf|–|%[0-9]| ,| [.]"))) << trial;
    }
    EXPECT_GE(breakdownCount, 120);
    EXPECT_GE(imbalanceCostCount, 50);
    EXPECT_GE(otherCostCount, 50);
}

TEST(VerdictProperties, FindingsAreInvariantToTimeUnit)
{
    Random random(2);
    std::size_t findingCount = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const toposcope::Run run = loadWithWaiting(createRandomFaultyRun(random));
        const auto expectedSignature = computeFindingSignature(run);
        findingCount += expectedSignature.size();
        for (const double timeScale : {1e3, 1e-3}) {
            toposcope::Run scaledRun = run;
            scaledRun.measurement.samplingPeriod *= timeScale;
            scaledRun.measurement.resolution *= timeScale;
            for (Column& column : scaledRun.columns) {
                for (double& value : column.values)
                    value *= column.metric.isTime() ? timeScale : 1;
            }
            EXPECT_EQ(computeFindingSignature(scaledRun, timeScale), expectedSignature) << trial;
        }
    }
    EXPECT_GE(findingCount, 80U);
}

TEST(VerdictProperties, FindingsAreInvariantToOrderAndNames)
{
    Random random(3);
    std::size_t findingCount = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const SampleRun sample = createRandomFaultyRun(random);
        SampleRun permutedSample = sample;
        std::ranges::reverse(permutedSample.nodes);
        for (SampleNode& node : permutedSample.nodes) {
            node.name = "host" + std::to_string(random.drawIndex(1'000'000));
            std::ranges::rotate(node.processes,
                                node.processes.begin() +
                                    static_cast<std::ptrdiff_t>(random.drawIndex(node.processes.size())));
        }
        const auto expectedSignature = computeFindingSignature(loadWithWaiting(sample));
        findingCount += expectedSignature.size();
        EXPECT_EQ(computeFindingSignature(loadWithWaiting(permutedSample)), expectedSignature) << trial;
    }
    EXPECT_GE(findingCount, 80U);
}

} // namespace
} // namespace toposcope::test
