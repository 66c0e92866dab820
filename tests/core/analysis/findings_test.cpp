#include "core/analysis/layout/hardware_usage.h"
#include "core/model/waiting_patterns.h"
#include "tests/core/analyzed_run.h"
#include "tests/core/rule_fixtures.h"

#include <numeric>

namespace toposcope::test {
namespace {

TEST(TimeBreakdown, PartitionsWallTime)
{
    toposcope::Run run = createSpinWaitRun(4, 1, [](Index thread) { return thread == 2 ? 24 : 16; }, 32);
    run.wallTime = 36;
    setColumn(run, metric::startupTime, createConstantTime(1));
    const AnalyzedRun analyzed(run);
    const TimeBreakdown& breakdown = *analyzed->breakdown;
    EXPECT_THAT((std::vector{breakdown.durationSeconds, breakdown.usefulSeconds, breakdown.imbalanceSeconds,
                             breakdown.communicationSeconds, breakdown.startupAndOffCpuSeconds}),
                ElementsAre(36, 18, 6, 7, 5));
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Waiting, Kind::Straggler, Kind::OffCpu));
    EXPECT_EQ(analyzed[0].costSeconds, 7);
    EXPECT_EQ(analyzed[1].frameId, 0U);
    EXPECT_EQ(analyzed[1].functionSeconds, 24);
    EXPECT_EQ(analyzed[1].peerFunctionSeconds, 16);
    EXPECT_FALSE(analyzed->runtimeOverhead.usesOpenMp);
}

TEST(TimeBreakdown, IsHealthyOnlyWithHighEfficiencyAndLowImbalance)
{
    EXPECT_EQ(AnalyzedRun(createSpinWaitRun(8, 1, createConstantTime(9), 10))->isHealthy, true);
    EXPECT_EQ(AnalyzedRun(createSpinWaitRun(8, 1, createConstantTime(7.9), 10))->isHealthy, false);
    EXPECT_EQ(AnalyzedRun(createSpinWaitRun(
                              8, 1, [](Index thread) { return thread == 3 ? 10 : 9; }, 10))
                  ->isHealthy,
              false);
}

TEST(TimeBreakdown, ExcludesStartupFromCommunicationOverhead)
{
    toposcope::Run run = createSpinWaitRun(4, 1, createConstantTime(5), 10);
    setColumn(run, metric::startupTime, createConstantTime(5));
    EXPECT_THAT(AnalyzedRun(run).getFindingKinds(), ElementsAre(Kind::Startup));
}

TEST(ThreadRoles, DependOnProfileRatherThanTime)
{
    const AnalyzedRun analyzed(createThreadedRun(
        5,
        {createComputeFrame("solve", [](Index thread) { return thread < 2    ? 10
                                                               : thread == 2 ? 0.01
                                                                             : 0; }),
         createLibraryFunction("__poll", "libc-2.31.so", [](Index thread) { return thread == 3 ? 10 : 0; }),
         createLibraryFunction("render", "swrast_dri.so", [](Index thread) { return thread == 4 ? 3 : 0; })},
        10));
    EXPECT_THAT(analyzed->getFinding(Kind::IdleThreads)->threads, ElementsAre(3, 4));
    EXPECT_THAT(analyzed->getFinding(Kind::IdleComputeThreads)->threads, ElementsAre(2));
    EXPECT_EQ(analyzed->balance.threadCount, 3U);
    EXPECT_FALSE(analyzed->runtimeOverhead.usesOpenMp);
}

TEST(ThreadRoles, BarrierOnlyThreadIsIdleComputeThread)
{
    const AnalyzedRun analyzed(
        createThreadedRun(8,
                          {createComputeFrame("solve", [](Index thread) { return thread < 4 ? 10 : 0; }),
                           createLibraryFunction("omp_in_final", "libgomp.so.1", createConstantTime(0.03))},
                          10.03));
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::IdleComputeThreads));
    EXPECT_NEAR(analyzed[0].costSeconds, 5, 1e-6);
}

TEST(ThreadRoles, SiblingsOfExtremeStragglerAreNotHelpers)
{
    const AnalyzedRun analyzed(
        createScaledRun({1, 2, 16}, [](ThreadPosition position) { return position.thread == 5 ? 30 : 1; }));
    EXPECT_EQ(analyzed->balance.threadCount, 32U);
    EXPECT_THAT(analyzed[0].threads, ElementsAre(5, 21));
    EXPECT_EQ(AnalyzedRun(createRunFromTimes({{10, 10, 10, 10, 0.05, 0.05}}))->balance.threadCount, 4U);
}

TEST(ThreadRoles, MainThreadIsEarliestOfKnownStartOffsets)
{
    toposcope::Run run = createThreadedRun(3, {createComputeFrame("solve", createConstantTime(10))}, 10);
    run.pids = {4700};
    run.tids = {4711, 4712, 4713};
    const auto hasMainThread = [&](const std::vector<double>& startOffsets) {
        setColumn(run, metric::startOffset, [&](Index thread) { return startOffsets[thread]; });
        return assignRoles(run).isMainThread(0);
    };
    EXPECT_TRUE(hasMainThread({0, 1, noValue}));
    EXPECT_FALSE(hasMainThread({0, noValue, noValue}));
    EXPECT_FALSE(hasMainThread({noValue, 1, 2}));
    EXPECT_FALSE(hasMainThread({1, 0, 2}));
}

TEST(ThreadRoles, TidEqualToRankIsNotMainThread)
{
    toposcope::Run run = createProfiledRun(2, 2, {createComputeFrame("solve", createConstantTime(10))});
    std::ranges::fill(run.ompRanks, noRank);
    run.tids = {0, 7, 1, 7};
    EXPECT_THAT(assignRoles(run).roleOfThread,
                ElementsAre(ThreadRole::Main, ThreadRole::Compute, ThreadRole::Compute, ThreadRole::Compute));
}

TEST(PeerGroups, SeparateRanksThatRunDifferentFunctions)
{
    const auto isMeshRank = [](Index thread) { return thread % 4 == 3; };
    const AnalyzedRun analyzed(createProfiledRun(
        32, 1,
        {createComputeFrame("pairs",
                            [&](Index thread) { return isMeshRank(thread) ? 0
                                                       : thread == 4      ? 8
                                                                          : 6; }),
         createComputeFrame("mesh", [&](Index thread) { return isMeshRank(thread) ? 10 : 0; })}));
    EXPECT_EQ(analyzed->roles.getPeerGroupCount(), 2U);
    EXPECT_EQ(analyzed[0].groupingKind, GroupingKind::PeerGroup);
    EXPECT_THAT(analyzed[0].threads, ElementsAre(3, 7, 11, 15, 19, 23, 27, 31));
    EXPECT_THAT(analyzed->roles.dominantFrameOfGroup, ElementsAre(0, 1));
    EXPECT_THAT(analyzed[1].threads, ElementsAre(4));
    // Extra work in addition to the common work makes stragglers, not a peer group, however many threads do
    // it.
    EXPECT_EQ(AnalyzedRun(createProfiledRun(
                              32, 1,
                              {createComputeFrame("pairs", createConstantTime(3)),
                               createComputeFrame(
                                   "output", [&](Index thread) { return isMeshRank(thread) ? 10 : 0; })}))
                  ->roles.getPeerGroupCount(),
              1U);
}

TEST(Serial, DetectsSerialRegionOnMainThread)
{
    toposcope::Run run =
        createThreadedRun(8,
                          {createComputeFrame("solve", createConstantTime(6)),
                           createComputeFrame("fill", [](Index thread) { return thread == 0 ? 4 : 0; })},
                          10);
    TimeSeries slices{TimeSeries::Kind::TimeSlices, 10, {}, 1, {}};
    for (Index entry = 0; entry < 80; ++entry)
        slices.seconds.push_back(entry < 10 || entry % 10 >= 4 ? 1 : 0);
    run.timeSeries = std::make_shared<const TimeSeries>(slices);
    const AnalyzedRun analyzed(run);
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Serial, Kind::BusyMainThread));
    EXPECT_EQ(analyzed.getEvidence<evidence::SerialTime>().startSeconds, 0);
    EXPECT_EQ(analyzed.getEvidence<evidence::SerialTime>().endSeconds, 4);

    const AnalyzedRun proportionalExcess(createThreadedRun(
        8, {createComputeFrame("solve", [](Index thread) { return thread == 0 ? 10 : 6; })}, 10));
    EXPECT_THAT(proportionalExcess.getFindingKinds(), ElementsAre(Kind::BusyMainThread));
    EXPECT_EQ(proportionalExcess.getLikelyCause(), LikelyCause::MainThreadShare);
}

TEST(Serial, DetectsSequentialThreads)
{
    const AnalyzedRun analyzed(
        createThreadedRun(10, {createComputeFrame("move", createConstantTime(12))}, 122));
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Serial));
    EXPECT_TRUE(analyzed.getEvidence<evidence::SerialTime>().isSequential);
    EXPECT_EQ(analyzed->isHealthy, false);
}

TEST(Concurrency, OmitsBreakdownForShortLivedThreads)
{
    const AnalyzedRun analyzed(
        createThreadedRun(80, {createComputeFrame("move", createConstantTime(0.7))}, 8));
    EXPECT_EQ(assessRun(*analyzed).kind, Assessment::Kind::ShortLivedThreads);
    EXPECT_NEAR(analyzed->concurrency.averageParallelism, 7, 1e-6);
    EXPECT_FALSE(analyzed->breakdown);
    EXPECT_EQ(analyzed->isHealthy, std::nullopt);
}

TEST(Cpus, DetectsOversubscription)
{
    toposcope::Run run = createThreadedRun(32, {createComputeFrame("solve", createConstantTime(2.5))}, 10);
    run.hardware.hardwareThreadCount = 8;
    const AnalyzedRun analyzed(run);
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Oversubscribed));
    EXPECT_EQ(analyzed.getEvidence<evidence::Oversubscription>().threadCount, 32U);
    EXPECT_EQ(analyzed.getEvidence<evidence::Oversubscription>().cpuCount, 8U);
    EXPECT_DOUBLE_EQ(analyzed[0].costSeconds, 7.5);
}

TEST(Cpus, DistinguishesSharedCpuFromOffCpuTime)
{
    toposcope::Run run = createSpinWaitRun(1, 4, createConstantTime(10), 10, metric::ompTime);
    run.wallTime = 42;
    setPlacement(run, 4, [](Index thread) { return std::vector{static_cast<int>(thread)}; });
    EXPECT_THAT(AnalyzedRun(run).getFindingKinds(), ElementsAre(Kind::OffCpu));
    setPlacement(run, 4, [](Index) { return std::vector{0}; });
    const AnalyzedRun sharedCpuRun(run);
    EXPECT_THAT(sharedCpuRun.getFindingKinds(), ElementsAre(Kind::SharedCpu));
    EXPECT_THAT(sharedCpuRun[0].threads, SizeIs(4));
    EXPECT_EQ(sharedCpuRun.getEvidence<evidence::Oversubscription>().cpuCount, 1U);
    EXPECT_DOUBLE_EQ(sharedCpuRun[0].costSeconds, 32);
}

TEST(Cpus, ReportsOffCpuRankWhilePeersSpin)
{
    toposcope::Run run = createSpinWaitRun(16, 1, createConstantTime(50), 100);
    setColumn(run, metric::elapsedTime, createConstantTime(100));
    setColumn(run, metric::activeTime, [](Index thread) { return thread == 5 ? 50 : 100; });
    setColumn(run, metric::waitingTime, [](Index thread) { return thread == 5 ? 0 : 50; });
    const AnalyzedRun analyzed(run);
    EXPECT_EQ(analyzed[0].kind, Kind::OffCpu);
    EXPECT_THAT(analyzed[0].threads, ElementsAre(5));
    EXPECT_THAT(assessRun(*analyzed).findingIndices, ElementsAre(0));
    EXPECT_EQ(analyzed->getWorstThread(), 5U);
}

TEST(Migration, IgnoresMovesWithinOneCore)
{
    toposcope::Run run = createSpinWaitRun(1, 4, createConstantTime(10), 10, metric::ompTime);
    setPlacement(run, 4, [](Index thread) {
        return std::vector{static_cast<int>(thread), static_cast<int>(thread) + 8};
    });
    EXPECT_THAT(AnalyzedRun(run).getFindingKinds(), IsEmpty());
    setPlacement(run, 4, [](Index thread) {
        return std::vector{static_cast<int>(thread), static_cast<int>(thread) + 4};
    });
    EXPECT_THAT(AnalyzedRun(run).getFindingKinds(), ElementsAre(Kind::Migration));
}

TEST(Migration, FindingAndHardwareUsageCoverSameThreads)
{
    toposcope::Run run = createSpinWaitRun(1, 4, createConstantTime(10), 10, metric::ompTime);
    setPlacement(run, 4, [](Index thread) { return thread < 2 ? std::vector{0, 1} : std::vector{2, 3, 4}; });
    run.hardware.cpus.clear(); // CPUs 0 and 1 may now be the hardware threads of one core
    const AnalyzedRun analyzed(run);
    ASSERT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Migration));
    EXPECT_THAT(analyzed[0].threads, ElementsAre(2, 3));
    EXPECT_EQ(
        computeHardwareUsage(run, ActiveThreadFilter(run, analyzed->roles), NodeLayout(run), run.getNodes())
            .migratingThreadCount,
        2U);
}

TEST(Placement, UsesHardwareOrderRatherThanCpuNumbers)
{
    const AnalyzedRun slowSocketRun(createInterleavedRun([](Index thread) { return thread % 2 == 1; }));
    EXPECT_THAT(slowSocketRun.getFindingKinds(), ElementsAre(Kind::Placement));
    EXPECT_EQ(slowSocketRun[0].groupingKind, GroupingKind::Sockets);
    EXPECT_EQ(slowSocketRun.getLikelyCause(), LikelyCause::SlowHardware);
    const AnalyzedRun slowCoresRun(
        createInterleavedRun([](Index thread) { return thread % 2 == 1 && thread > 5; }));
    EXPECT_EQ(slowCoresRun[0].groupingKind, GroupingKind::CpuBlock);
    EXPECT_THAT(slowCoresRun[0].threads, ElementsAre(7, 9, 11, 13, 15));
    EXPECT_THAT(AnalyzedRun(createInterleavedRun([](Index thread) { return thread > 10; })).getFindingKinds(),
                ElementsAre(Kind::Straggler));
}

TEST(Placement, SuggestsReversedPinningIfRankOrderAlsoMatches)
{
    toposcope::Run run = createSpinWaitRun(16, 1, [](Index thread) { return thread > 10 ? 13 : 10; }, 13);
    setPlacement(run, 16, [](Index thread) { return std::vector{2 * static_cast<int>(thread)}; });
    const AnalyzedRun analyzed(run);
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Straggler, Kind::Placement));
    EXPECT_EQ(analyzed.getLikelyCause(1), LikelyCause::HardwareOrRankOrder);
}

TEST(Placement, FalsePositiveRateIsAtMostOnePercent)
{
    Random random(4);
    for (const auto& [rankCount, slowCount] : {std::pair(16U, 5U), std::pair(16U, 8U), std::pair(32U, 3U)}) {
        toposcope::Run run = createSpinWaitRun(
            rankCount, 1, [slowCount = slowCount](Index thread) { return thread < slowCount ? 13 : 10; }, 13);
        std::vector<int> cpus(2 * std::size_t{rankCount});
        std::iota(cpus.begin(), cpus.end(), 0);
        int findingCount = 0;
        for (int trial = 0; trial < 400; ++trial) {
            for (std::size_t i = 0; i + 1 < cpus.size(); ++i)
                std::swap(cpus[i], cpus[i + random.drawIndex(cpus.size() - i)]);
            setPlacement(run, static_cast<int>(rankCount) / 2,
                         [&](Index thread) { return std::vector{cpus[thread]}; });
            findingCount += analyzeRun(run).getFinding(Kind::Placement) ? 1 : 0;
        }
        EXPECT_LE(findingCount, 4) << rankCount << " ranks, " << slowCount << " slow";
    }
}

TEST(FunctionRules, AttributesExcessToLoop)
{
    const SecondsFunction getAngleSeconds = [](Index thread) { return thread == 2 ? 9 : 4; };
    const AnalyzedRun analyzed(createProfiledRun(
        8, 1,
        {createComputeFrame("forces", createConstantTime(10)), createComputeFrame("angles", getAngleSeconds),
         createLoopFrame(1, {"src/acsf.F", 320, 361}, getAngleSeconds)}));
    EXPECT_EQ(analyzed[0].frameId, 2U);
}

TEST(FunctionRules, DetectsImbalanceWithEqualTotals)
{
    const AnalyzedRun analyzed(createProfiledRun(
        8, 1,
        {createComputeFrame("left", [](Index thread) { return thread == 1   ? 8
                                                              : thread == 6 ? 4
                                                                            : 6; }),
         createComputeFrame("right", [](Index thread) { return thread == 1   ? 4
                                                               : thread == 6 ? 8
                                                                             : 6; }),
         createMpiFrame("MPI_Barrier", createConstantTime(2))}));
    ASSERT_NE(analyzed->getFinding(Kind::HiddenImbalance), nullptr);
    EXPECT_THAT(analyzed->getFinding(Kind::HiddenImbalance)->threads, ElementsAre(1, 6));
    EXPECT_NEAR(analyzed->getFinding(Kind::HiddenImbalance)->costSeconds, 2, 1e-6);
}

TEST(FunctionRules, DetectsSpinWaitAndReclassifiesItOnRequest)
{
    const SecondsFunction getSolveSeconds = [](Index thread) { return thread == 3 ? 10 : 5; };
    const auto report =
        createReport({createProfiledRun(8, 1,
                                        {createComputeFrame("solve", getSolveSeconds),
                                         createComputeFrame("await_peer(int)", [&](Index thread) {
                                             return 10 - getSolveSeconds(thread);
                                         })})});
    const AnalyzedRun defaultAnalysis(report->runs.front());
    EXPECT_THAT(defaultAnalysis.getFindingKinds(), ElementsAre(Kind::PossibleSpin));
    EXPECT_EQ(defaultAnalysis->isHealthy, std::nullopt);
    for (const char* pattern : {"await_peer", "await_*", "await_peer(int)"}) {
        const AnalyzedRun reclassified(applyWaitingPatterns(*report, {pattern}).runs.front());
        EXPECT_THAT(reclassified.getFindingKinds(), ElementsAre(Kind::Straggler, Kind::Waiting));
        EXPECT_THAT(reclassified[0].threads, ElementsAre(3));
    }
}

TEST(Waiting, DistinguishesAtomicUpdatesFromSynchronization)
{
    toposcope::Run run = createProfiledRun(
        1, 4,
        {createComputeFrame("solve", createConstantTime(6)),
         createLibraryFunction("__kmpc_atomic_float8_add", "libiomp5.so", createConstantTime(4))});
    setColumn(run, metric::waitingTime, createConstantTime(4));
    setColumn(run, metric::ompTime, createConstantTime(4));
    const AnalyzedRun analyzed(run);
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::Waiting));
    EXPECT_THAT(findOverheadActivities(*analyzed), ElementsAre(Activity::Atomic));
}

TEST(Waiting, DistinguishesLargestMeanFromBusiestThread)
{
    toposcope::Run run =
        createProfiledRun(8, 1,
                          {createComputeFrame("solve", [](Index thread) { return thread == 0 ? 8 : 1; }),
                           createMpiFrame("MPI_Send", [](Index thread) { return thread == 0 ? 12 : 0; }),
                           createMpiFrame("MPI_Recv", [](Index thread) { return thread == 0 ? 0 : 19; })});
    setColumn(run, metric::mpiTime, [](Index thread) { return thread == 0 ? 12 : 19; });
    const AnalyzedRun analyzed(run);
    ASSERT_EQ(analyzed[0].kind, Kind::Waiting);
    EXPECT_EQ(analyzed[0].frameId, 1U);
    EXPECT_EQ(std::get<evidence::WaitingTime>(analyzed[0].evidence).largestMeanFrameId, 2U);
    EXPECT_DOUBLE_EQ(analyzed[0].costSeconds, 12);
}

TEST(TimeSeries, DetectsMovingStraggler)
{
    toposcope::Run run = createProfiledRun(4, 1, {createComputeFrame("solve", createConstantTime(5))});
    TimeSeries steps{TimeSeries::Kind::Iterations, 4, {"0", "1", "2", "3"}, 0, {}};
    for (Index entry = 0; entry < 16; ++entry)
        steps.seconds.push_back(entry / 4 == entry % 4 ? 2 : 1);
    run.timeSeries = std::make_shared<const TimeSeries>(steps);
    run.wallTime = noValue;
    const AnalyzedRun analyzed(run);
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::MovingStraggler));
    EXPECT_DOUBLE_EQ(analyzed->durationSeconds, 8);
    EXPECT_DOUBLE_EQ(analyzed[0].costSeconds, 3);
}

TEST(ThreadCounts, ReportsHelperAndMissingThreadsWithoutCost)
{
    SampleRun sample = createRunFromTimes({{10, 0.1}, {10}});
    sample.settings = {{"Number processes", "4"}};
    const AnalyzedRun analyzed(sample);
    EXPECT_THAT(analyzed.getFindingKinds(), ElementsAre(Kind::MissingThreads, Kind::IdleThreads));
    EXPECT_EQ(analyzed.getEvidence<evidence::ExpectedCounts>().processCount, 4);
    EXPECT_EQ(analyzed->balance.threadCount, 2U);
}

} // namespace
} // namespace toposcope::test
