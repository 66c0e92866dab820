#include "core/analysis/analysis.h"
#include "core/analysis/layout/histogram_bins.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"

#include <gmock/gmock.h>

#include <cmath>

namespace toposcope::test {
namespace {

using testing::ElementsAre;

Balance computeActiveTimeBalance(const toposcope::Run& run)
{
    return computeBalance(run, run.getActiveTime(), assignRoles(run));
}

std::vector<ThreadRole> getThreadRoles(const SampleRun& sample, const ReportStyle& style = {})
{
    return assignRoles(loadSample(sample, false, style)).roleOfThread;
}

TEST(Statistics, MatchAWorkedExample)
{
    const Statistics statistics = computeStatistics({9, 2, noValue, 4, 4, 4, 5, 5, 7});
    EXPECT_EQ(statistics.count, 8U);
    EXPECT_THAT((std::array{statistics.min, statistics.lowerQuartile, statistics.median, statistics.mean,
                            statistics.upperQuartile, statistics.max, statistics.stddev,
                            statistics.coefficientOfVariation}),
                ElementsAre(2, 4, 4.5, 5, 5.5, 9, 2, 0.4));
    EXPECT_DOUBLE_EQ(statistics.loadBalance, 5.0 / 9);
}

TEST(Statistics, UndefinedValuesAreNan)
{
    EXPECT_TRUE(std::isnan(computeStatistics({}).mean));
    EXPECT_TRUE(std::isnan(computeStatistics({3}).loadBalance));
    EXPECT_TRUE(std::isnan(computeStatistics({0, 0}).coefficientOfVariation));
    EXPECT_NEAR(computeNormalUpperQuantile(0.025), 1.959964, 1e-6);
}

TEST(Balance, FactorsByTopologyLevel)
{
    const Balance balance = computeActiveTimeBalance(
        loadText("node,process,thread,time\nA,1,1,4\nA,1,2,2\nA,2,3,6\nB,3,4,2\nB,3,5,2\nB,3,6,2\n").runs[0]);
    EXPECT_THAT((std::array{balance.loadBalance, balance.betweenNodes, balance.betweenProcesses,
                            balance.betweenThreads}),
                ElementsAre(0.5, 0.75, 4.0 / 6, 1));
}

TEST(Balance, MatchesCrayPatImbalance)
{
    const Balance balance = computeActiveTimeBalance(
        loadSample(createSampleRun({1, 64, 1}).setActiveTimes([](ThreadPosition position) {
            return position.index == 0 ? 16 : position.index <= 20 ? 9.81 : 9.8;
        })));
    EXPECT_NEAR(balance.imbalanceTime, 6.1, 1e-9);
    EXPECT_NEAR(balance.imbalancePercent, 38.7, 0.05);
}

TEST(Statistics, QuantilesOfVeryManyValuesAreExact)
{
    Random random(8);
    for (const double step : {1e-9, 0.5}) {
        std::vector<double> values(100'004);
        std::ranges::generate(values, [&] { return step * std::round(random.drawNormal() / step); });
        const Statistics statistics = computeStatistics(values);
        std::sort(values.begin(), values.end());
        EXPECT_EQ(statistics.median, std::lerp(values[50'001], values[50'002], 0.5));
        EXPECT_EQ(statistics.lowerQuartile, std::lerp(values[25'000], values[25'001], 0.75));
    }
}

TEST(Balance, ExcludesHelpersButNotIdleComputeThreads)
{
    EXPECT_DOUBLE_EQ(
        computeActiveTimeBalance(loadSample(createRunFromTimes({{10, 0.1}, {8, 0.1}}))).loadBalance, 0.9);
    EXPECT_DOUBLE_EQ(
        computeActiveTimeBalance(loadSample(createRunFromTimes({{10, 0.1, 0.1, 0.2}}))).loadBalance, 0.26);
    EXPECT_TRUE(std::isnan(computeActiveTimeBalance(loadSample(createSampleRun(RunShape()))).loadBalance));
}

TEST(Balance, IgnoresOrderAndScaleAndIsTheProductOfItsLevels)
{
    Random random(11);
    for (int trial = 0; trial < 100; ++trial) {
        SampleRun sample = createRandomRun(random);
        toposcope::Run run = loadSample(sample);
        const Balance balance = computeActiveTimeBalance(run);
        if (run.getThreadCount() == 1)
            continue;
        EXPECT_NEAR(balance.betweenNodes * balance.betweenProcesses * balance.betweenThreads,
                    balance.loadBalance, 1e-12);
        for (double& time : run.columns.front().values)
            time *= 8;
        EXPECT_NEAR(computeActiveTimeBalance(run).loadBalance, balance.loadBalance, 1e-12);
        EXPECT_NEAR(computeActiveTimeBalance(run).imbalancePercent, balance.imbalancePercent, 1e-9);

        const Index outlierCount = analyzeRun(loadSample(sample)).getOutlierCount();
        std::ranges::reverse(sample.nodes);
        for (SampleProcess& process : sample.nodes.front().processes)
            std::ranges::reverse(process.threads);
        EXPECT_NEAR(computeActiveTimeBalance(loadSample(sample)).loadBalance, balance.loadBalance, 1e-12);
        EXPECT_EQ(analyzeRun(loadSample(sample)).getOutlierCount(), outlierCount);
    }
}

TEST(ThreadRoles, DependOnTimeUnlessDeclared)
{
    SampleRun sample = createRunFromTimes({{10, 0.3, 0.1, 9}});
    EXPECT_THAT(getThreadRoles(sample),
                ElementsAre(ThreadRole::Main, ThreadRole::Helper, ThreadRole::Helper, ThreadRole::Compute));
    EXPECT_THAT(getThreadRoles(sample, {.hasRankLabels = true}),
                ElementsAre(ThreadRole::Main, ThreadRole::Compute, ThreadRole::Compute, ThreadRole::Compute));
    sample.settings = {{"OMP_NUM_THREADS", "3"}};
    EXPECT_THAT(getThreadRoles(sample),
                ElementsAre(ThreadRole::Main, ThreadRole::Compute, ThreadRole::Helper, ThreadRole::Compute));
    sample.settings = {{"OMP_NUM_THREADS", "8"}};
    EXPECT_THAT(getThreadRoles(sample),
                ElementsAre(ThreadRole::Main, ThreadRole::Helper, ThreadRole::Helper, ThreadRole::Compute));
}

TEST(ThreadRoles, MainThreadIsEarliestIfNoTidEqualsPid)
{
    SampleRun sample = createRunFromTimes({{10, 10}});
    sample.nodes[0].processes[0].pid = 40000;
    EXPECT_THAT(getThreadRoles(sample), ElementsAre(ThreadRole::Main, ThreadRole::Compute));
    EXPECT_THAT(getThreadRoles(sample, {.hasNineColumns = false}),
                ElementsAre(ThreadRole::Compute, ThreadRole::Compute));
}

TEST(ThreadRoles, ThreadZeroIsMainInNumberedTables)
{
    EXPECT_THAT(assignRoles(loadText("rank,thread,time\n1,0,5\n1,1,5\n").runs[0]).roleOfThread,
                ElementsAre(ThreadRole::Main, ThreadRole::Compute));
}

TEST(Bins, HaveRoundWidthAboveResolutionAndCoverAllValues)
{
    EXPECT_DOUBLE_EQ(chooseBins(SampleExtent::fromSamples({std::vector{51.0, 51.03}})).width, 0.01);
    Random random(3);
    for (int trial = 0; trial < 200; ++trial) {
        const std::vector<double> times = createRandomRun(random).getActiveTimes();
        const Bins bins = chooseBins(SampleExtent::fromSamples({times}));
        EXPECT_LE(bins.count, 82);
        EXPECT_DOUBLE_EQ(roundUpStep(bins.width), bins.width);
        EXPECT_TRUE(std::ranges::all_of(times, [&](double time) { return bins.containsValue(time); }));
    }
}

} // namespace
} // namespace toposcope::test
