#include "tests/core/analyzed_run.h"
#include "tests/core/rule_fixtures.h"

namespace toposcope::test {
namespace {

std::string formatSlowThreadsFinding(RunShape shape, const std::function<bool(ThreadPosition)>& isSlow)
{
    return AnalyzedRun(
               createScaledRun(shape, [&](ThreadPosition position) { return isSlow(position) ? 1.2 : 1; }),
               {.hasRankLabels = true})
        .getFindingText();
}

TEST(FindingText, HeadlineStatesAssessment)
{
    const AnalyzedRun activeTimeOnly(createRunFromTimes({{10, 10, 10, 10}}));
    EXPECT_EQ(activeTimeOnly.getHeadline(), "On active time, the run is balanced");
    EXPECT_THAT(createVerdict(*activeTimeOnly).caveat.toStdString(), HasSubstr("cannot see waiting"));
    EXPECT_EQ(AnalyzedRun(createSpinWaitRun(8, 1, createConstantTime(9), 10)).getHeadline(),
              "The run is healthy: 90% of its time is useful work");
    EXPECT_EQ(AnalyzedRun(createThreadedRun(10, {createComputeFrame("move", createConstantTime(12))}, 122))
                  .getHeadline(),
              "The threads run one at a time");
    EXPECT_EQ(AnalyzedRun(createThreadedRun(80, {createComputeFrame("move", createConstantTime(0.7))}, 8))
                  .getHeadline(),
              "80 short-lived threads, about 7 at work at a time");
}

TEST(FindingText, StatesTimesOfStraggler)
{
    const AnalyzedRun analyzed(createRunFromTimes({{10, 10, 10, 10, 10, 10, 14, 10}}));
    EXPECT_EQ(analyzed.getHeadline(), "Thread 41006 takes 40% longer");
    EXPECT_THAT(analyzed.getFindingText(),
                HasSubstr("Thread 41006 has 14.00 s of active time, against 10.00 s for the others."));
}

TEST(FindingText, NamesThreadsByTheirGrouping)
{
    const RunShape hybridShape{1, 6, 16};
    EXPECT_THAT(
        formatSlowThreadsFinding({16, 2, 8}, [](ThreadPosition position) { return position.node == 6; }),
        HasSubstr("Node cn7 (all 16 threads)"));
    EXPECT_THAT(
        formatSlowThreadsFinding({1, 40, 1}, [](ThreadPosition position) { return position.index < 20; }),
        HasSubstr("Ranks 0 to 19"));
    EXPECT_THAT(
        formatSlowThreadsFinding({1, 40, 1}, [](ThreadPosition position) { return position.index % 8 == 1; }),
        HasSubstr("5 of 40 ranks take"));
    EXPECT_THAT(
        formatSlowThreadsFinding(hybridShape, [](ThreadPosition position) { return position.process == 3; }),
        HasSubstr("Rank 3 (all 16 threads)"));
    EXPECT_THAT(
        formatSlowThreadsFinding(hybridShape, [](ThreadPosition position) { return position.thread == 15; }),
        HasSubstr("The last thread of all 6 ranks"));
    EXPECT_THAT(
        formatSlowThreadsFinding(hybridShape, [](ThreadPosition position) { return position.thread == 4; }),
        HasSubstr("The thread at position 4 of each rank"));
    EXPECT_THAT(formatSlowThreadsFinding(
                    hybridShape,
                    [](ThreadPosition position) { return position.process == 2 && position.thread >= 8; }),
                HasSubstr("The last 8 threads of rank 2"));
}

TEST(FindingText, NamesHardwareLocation)
{
    EXPECT_THAT(
        AnalyzedRun(createInterleavedRun([](Index thread) { return thread % 2 == 1; })).getFindingText(),
        testing::AllOf(HasSubstr("8 ranks on socket 1 work 30% longer"), HasSubstr("Likely the hardware")));
    EXPECT_THAT(AnalyzedRun(createInterleavedRun([](Index thread) {
                    return thread % 2 == 1 && thread > 5;
                })).getFindingText(),
                HasSubstr("5 ranks on the last 5 cores in use"));
}

TEST(FindingText, AdvisesOnlyOnLauncherAndRuntimeOfRun)
{
    toposcope::Run run = createSpinWaitRun(1, 4, createConstantTime(10), 10, metric::ompTime);
    run.wallTime = 42;
    setPlacement(run, 4, [](Index) { return std::vector{0}; });
    EXPECT_EQ(AnalyzedRun(run).getHeadline(), "All 4 threads share CPU 0");
    EXPECT_THAT(AnalyzedRun(run).getAllText(), Not(HasSubstr("mpirun")));
    run.launch.launcher = "mpirun";
    EXPECT_THAT(AnalyzedRun(run).getAllText(), HasSubstr("mpirun --bind-to"));
    EXPECT_THAT(AnalyzedRun(createSpinWaitRun(
                                4, 1, [](Index thread) { return thread == 2 ? 24 : 16; }, 32))
                    .getAllText(),
                Not(testing::ContainsRegex("OpenMP|schedule")));
}

TEST(FindingText, NamesFunctionAndLoopOfExcess)
{
    const SecondsFunction getAngleSeconds = [](Index thread) { return thread == 2 ? 9 : 4; };
    const AnalyzedRun analyzed(
        createProfiledRun(8, 1,
                          {createComputeFrame("angles", getAngleSeconds),
                           createLoopFrame(0, {"src/acsf.F", 320, 361}, getAngleSeconds)}));
    EXPECT_EQ(formatFinding(*analyzed, analyzed[0]).location, "in angles, acsf.F:320-361");
    EXPECT_THAT(analyzed.getFindingText(), HasSubstr("9.00 s against 4.00 s"));
}

TEST(FindingText, SeparatesCommunicationOverheadFromMeanMpiTime)
{
    toposcope::Run run =
        createProfiledRun(8, 1,
                          {createComputeFrame("solve", [](Index thread) { return thread == 0 ? 8 : 1; }),
                           createMpiFrame("MPI_Send", [](Index thread) { return thread == 0 ? 12 : 0; }),
                           createMpiFrame("MPI_Recv", [](Index thread) { return thread == 0 ? 0 : 19; })});
    setColumn(run, metric::mpiTime, [](Index thread) { return thread == 0 ? 12 : 19; });
    const AnalyzedRun analyzed(run);
    EXPECT_THAT(analyzed.getHeadline(), HasSubstr("60% of the run is communication overhead (MPI)"));
    EXPECT_THAT(analyzed.getFindingText(),
                HasSubstr("Even the busiest loses 12.00 s, which is the communication overhead."));
    EXPECT_THAT(
        analyzed.getFindingText(),
        HasSubstr(
            "The largest part of the mean is in MPI_Recv; the busiest rank waits longest in MPI_Send."));
}

TEST(FindingText, CountsHelperAndMissingThreads)
{
    SampleRun sample = createRunFromTimes({{10, 0.1}, {10}});
    sample.settings = {{"Number processes", "4"}};
    const AnalyzedRun analyzed(sample);
    EXPECT_THAT(analyzed.getAllText(), HasSubstr("2 of the 4 processes"));
    EXPECT_THAT(createVerdict(*analyzed).keyMetrics[0].caption.toStdString(),
                HasSubstr("over 2 of 3 threads"));
}

} // namespace
} // namespace toposcope::test
