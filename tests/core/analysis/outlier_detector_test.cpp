#include "tests/core/analyzed_run.h"
#include "tests/support/detector_trials.h"

namespace toposcope::test {
namespace {

const ReportStyle rankLabelStyle = {.hasRankLabels = true};

TEST(OutlierDetector, FindsNothingInBalancedRun)
{
    const AnalyzedRun analyzed(createScaledRun({2, 4, 16}, [](ThreadPosition) { return 1; }));
    EXPECT_THAT(analyzed.getFindingKinds(), IsEmpty());
    EXPECT_EQ(assessRun(*analyzed).kind, Assessment::Kind::Balanced);
    EXPECT_EQ(analyzed->isHealthy, std::nullopt);
}

TEST(OutlierDetector, StragglerCostIsExcessOverMean)
{
    const AnalyzedRun analyzed(createRunFromTimes({{10, 10, 10, 10, 10, 10, 14, 10}}));
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Straggler));
    EXPECT_THAT(analyzed[0].threads, ElementsAre(6));
    EXPECT_EQ(analyzed.getEvidence<evidence::PeerDifference>().median, 14);
    EXPECT_EQ(analyzed.getEvidence<evidence::PeerDifference>().reference, 10);
    EXPECT_DOUBLE_EQ(analyzed[0].costSeconds, 3.5);
    EXPECT_EQ(analyzed->isHealthy, false);
}

TEST(OutlierDetector, AppliesThresholdAndMeasurementNoise)
{
    const toposcope::Run slightlySlowRun =
        loadSample(createRunFromTimes({{10, 10, 10, 10, 10, 10, 10.3, 10}}));
    EXPECT_THAT(AnalyzedRun(slightlySlowRun).getFindingKinds(), IsEmpty());
    EXPECT_THAT(AnalyzedRun(slightlySlowRun, 0.02).getFindingKinds(), ElementsAre(Kind::Straggler));

    toposcope::Run shortRun = loadSample(createRunFromTimes({{0.05, 0.05, 0.06, 0.05}}));
    EXPECT_THAT(AnalyzedRun(shortRun).getFindingKinds(), IsEmpty());
    EXPECT_THAT(AnalyzedRun(loadText("rank,time\n0,7\n1,10\n2,8\n3,9\n").runs.at(0))[0].threads, Contains(1));
    shortRun.measurement = {};
    EXPECT_THAT(AnalyzedRun(shortRun).getFindingKinds(), ElementsAre(Kind::Straggler));
}

TEST(OutlierDetector, HandlesTwoThreeAndFourThreads)
{
    EXPECT_THAT(AnalyzedRun(createRunFromTimes({{10, 10.1}})).getFindingKinds(), IsEmpty());
    EXPECT_THAT(AnalyzedRun(createRunFromTimes({{12, 10}})).getFindingKinds(),
                ElementsAre(Kind::BusyMainThread));
    EXPECT_THAT(AnalyzedRun(createRunFromTimes({{10, 15}}))[0].threads, ElementsAre(1));
    EXPECT_THAT(AnalyzedRun(createRunFromTimes({{10, 10, 15}})).getFindingKinds(),
                ElementsAre(Kind::Straggler));
    EXPECT_THAT(AnalyzedRun(createRunFromTimes({{10, 6, 10, 10}})).getFindingKinds(),
                ElementsAre(Kind::Underloaded));
    EXPECT_THAT(AnalyzedRun(createRunFromTimes({{10, 12, 10, 12}}))[0].threads, ElementsAre(1, 3));
    EXPECT_THAT(AnalyzedRun(createRunFromTimes({{4}, {6}, {10}, {8}}))[0].threads, Contains(2));
}

TEST(OutlierDetector, ReportsOverloadedGroupIfManyAreSlow)
{
    for (const std::size_t slowCount : {20, 24}) {
        const AnalyzedRun analyzed(
            createScaledRun({1, 40, 1},
                            [&](ThreadPosition position) { return position.index < slowCount ? 1.15 : 1; }),
            rankLabelStyle);
        EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::UnevenWork));
        EXPECT_EQ(analyzed[0].threads, (IndexRange{0, static_cast<Index>(slowCount)}.toVector()));
    }
}

TEST(OutlierDetector, GroupsSlowMainThreadWithOtherStragglers)
{
    const AnalyzedRun analyzed(
        createScaledRun({1, 1, 14}, [](ThreadPosition position) { return position.index < 2 ? 2 : 1; }));
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Straggler));
    EXPECT_THAT(analyzed[0].threads, ElementsAre(0, 1));
}

TEST(OutlierDetector, ExcludesIntermediateMainThreadsFromOverloadedGroup)
{
    const AnalyzedRun analyzed(createScaledRun({2, 1, 28}, [](ThreadPosition position) {
        return position.thread % 4 >= 2 ? 1.29 : position.thread == 0 ? 1.07 : 1;
    }));
    EXPECT_THAT(analyzed[0].threads, SizeIs(28));
    EXPECT_THAT(analyzed.getFindingKinds(), Not(Contains(Kind::Underloaded)));
}

TEST(OutlierDetector, IdleMainThreadCausesNoStragglers)
{
    for (const SampleRun& sample :
         {createRunFromTimes({{0.1}, {10}, {10}}), createRunFromTimes({{0.4}, {10, 10, 10}, {10, 10, 10}}),
          createRunFromTimes({{2, 10, 10, 10}})}) {
        const AnalyzedRun analyzed(sample);
        EXPECT_THAT(analyzed.getFindingKinds(),
                    ElementsAre(testing::AnyOf(Kind::Underloaded, Kind::IdleComputeThreads)));
        EXPECT_THAT(analyzed[0].threads, ElementsAre(0));
    }
}

TEST(OutlierDetector, ReportsSlowNodeOnceWithBusyMainThreads)
{
    const AnalyzedRun analyzed(createScaledRun({100, 2, 8}, [](ThreadPosition position) {
        return (position.node == 16 ? 1.15 : 1) * (position.thread == 0 ? 1.2 : 1);
    }));
    EXPECT_THAT(analyzed.getFindingKinds(),
                testing::UnorderedElementsAre(Kind::BusyMainThread, Kind::Straggler));
    EXPECT_THAT(analyzed->findings, Contains(hasThreadGroup(GroupingKind::Nodes, {16 * 16, 17 * 16})));
}

TEST(OutlierDetector, FindsSlowNodeBelowPerThreadNoise)
{
    Random random(9);
    const AnalyzedRun analyzed(createSampleRun({50, 4, 16}).setActiveTimes([&](ThreadPosition position) {
        return 50 * (1 + 0.03 * random.drawNormal()) * (position.node == 7 ? 1.08 : 1);
    }));
    const Finding* straggler = analyzed->getFinding(Kind::Straggler);
    ASSERT_NE(straggler, nullptr);
    EXPECT_EQ(straggler->groupingKind, GroupingKind::Nodes);
    EXPECT_THAT(straggler->threads,
                testing::IsSubsetOf(analyzed->run->getElementThreads({Level::Node, 7}).toVector()));
}

TEST(OutlierDetector, ReportsOneFindingPerPattern)
{
    const auto getOnlyFinding = [](const std::function<bool(ThreadPosition)>& isSlow) {
        const AnalyzedRun analyzed(
            createScaledRun({1, 6, 16}, [&](ThreadPosition position) { return isSlow(position) ? 1.2 : 1; }),
            rankLabelStyle);
        EXPECT_THAT(analyzed.getFindingKinds(), SizeIs(1));
        return analyzed[0];
    };
    EXPECT_THAT(getOnlyFinding([](ThreadPosition position) { return position.process == 3; }),
                hasThreadGroup(GroupingKind::Processes, {48, 64}));
    for (const Index index : {4, 15}) {
        const Finding finding =
            getOnlyFinding([&](ThreadPosition position) { return position.thread == index; });
        EXPECT_EQ(finding.groupingKind, GroupingKind::ThreadIndices);
        EXPECT_THAT(finding.threads,
                    ElementsAre(index, index + 16, index + 32, index + 48, index + 64, index + 80));
    }
    EXPECT_THAT(
        getOnlyFinding([](ThreadPosition position) { return position.process == 2 && position.thread >= 8; }),
        hasThreadGroup(GroupingKind::ContiguousBlock, {40, 48}));
}

TEST(OutlierDetector, ReportsStragglerWithinSlowNode)
{
    const AnalyzedRun analyzed(createScaledRun({8, 2, 8}, [](ThreadPosition position) {
        return position.index == 21 ? 2.2 : position.node == 1 ? 1.1 : 1;
    }));
    EXPECT_THAT(analyzed[0].threads, ElementsAre(21));
    EXPECT_THAT(analyzed[1], hasThreadGroup(GroupingKind::Nodes, {16, 32}));
    EXPECT_NEAR(analyzed.getEvidence<evidence::PeerDifference>(1).median, 55, 0.25);
    EXPECT_LT(analyzed[1].costSeconds, 6);
}

TEST(OutlierDetector, SeparatesNodesOfDifferentSeverity)
{
    const AnalyzedRun analyzed(createScaledRun({16, 2, 8}, [](ThreadPosition position) {
        return position.node == 6 ? 2 : position.node == 1 ? 1.1 : 1;
    }));
    EXPECT_THAT(analyzed[0], hasThreadGroup(GroupingKind::Nodes, {96, 112}));
    EXPECT_THAT(analyzed[1], hasThreadGroup(GroupingKind::Nodes, {16, 32}));
}

TEST(OutlierDetector, FindsOnlyTrueStragglerAboveBimodalDistribution)
{
    for (const std::size_t fastCount : {28, 31, 32}) {
        const AnalyzedRun analyzed(createScaledRun({1, 64, 1}, [&](ThreadPosition position) {
            return position.index == 50 ? 1.8 : position.index < fastCount ? 1 : 1.3;
        }));
        EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Straggler, Kind::UnevenWork));
        EXPECT_THAT(analyzed[0].threads, ElementsAre(50));
        EXPECT_THAT(analyzed[1].threads, SizeIs(63 - fastCount));
    }
}

TEST(OutlierDetector, ReportsNoOutliersForExponentialTail)
{
    Random random(3);
    const AnalyzedRun analyzed(
        createScaledRun({40, 8, 8}, [&](ThreadPosition) { return 1 + 0.03 * random.drawExponential(); }));
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Spread));
    EXPECT_THAT(analyzed[0].threads, IsEmpty());
    EXPECT_NEAR(analyzed[0].costSeconds, analyzed->breakdown->imbalanceSeconds, 1e-6);
}

TEST(OutlierDetector, ReportsLinearTrend)
{
    const AnalyzedRun byThreadIndex(createScaledRun(
        {1, 4, 8}, [](ThreadPosition position) { return 1 + 0.2 * static_cast<double>(position.thread); }));
    EXPECT_EQ(byThreadIndex.getEvidence<evidence::PeerDifference>().trend, OutlierGroup::Trend::Increasing);
    const AnalyzedRun byRank(createScaledRun({1, 32, 1},
                                             [](ThreadPosition position) {
                                                 return 2 - 0.03 * static_cast<double>(position.index);
                                             }),
                             rankLabelStyle);
    EXPECT_EQ(byRank.getEvidence<evidence::PeerDifference>().trend, OutlierGroup::Trend::Decreasing);
}

TEST(OutlierDetector, ComparesOnlyMainThreadsIfOthersAreZero)
{
    toposcope::Run run = loadSample(createSampleRun({1, 8, 4}));
    Column mpiTime{getKnownMetric(metric::mpiTime), std::vector<double>(32)};
    for (const Index process : run.getProcesses())
        mpiTime.values[4 * process] = process == 5 ? 0.5 : 3;
    const Outliers outliers = findOutliers(run, mpiTime, assignRoles(run), defaultRelativeThreshold);
    ASSERT_THAT(outliers.groups, SizeIs(1));
    EXPECT_EQ(outliers.groups[0].outlierClass, OutlierClass::Low);
    EXPECT_THAT(outliers.groups[0].threads, ElementsAre(20));
}

TEST(OutlierDetector, HasLowFalsePositiveRateForEveryNoiseType)
{
    for (const NoiseProfile& noise : noiseProfiles) {
        const std::size_t falsePositiveCount =
            runTrials({2, 2, 8}, noise, Fault::None, 0, 300).falsePositiveCount +
            runTrials({4, 8, 16}, noise, Fault::None, 0, 50).falsePositiveCount;
        EXPECT_LE(falsePositiveCount, 7U) << noise.name;
    }
}

TEST(OutlierDetector, DetectsInjectedFaultsForEveryNoiseType)
{
    for (const NoiseProfile& noise : noiseProfiles) {
        EXPECT_GE(runTrials({2, 2, 8}, noise, Fault::Straggler, 0.25, 100).detectedCount, 99U) << noise.name;
        for (const Fault fault : {Fault::SerialMainThreads, Fault::SlowRank, Fault::SlowNode,
                                  Fault::SlowThreadIndex, Fault::SlowHalf})
            EXPECT_GE(runTrials({4, 2, 8}, noise, fault, 0.12, 20).groupDetectionCount, 19U)
                << noise.name << ", fault " << static_cast<int>(fault);
    }
    for (const Fault fault : {Fault::Straggler, Fault::Underloaded})
        EXPECT_GE(runTrials({2, 2, 8}, noiseProfiles.front(), fault, 0.12, 100).detectedCount, 99U);
}

} // namespace
} // namespace toposcope::test
