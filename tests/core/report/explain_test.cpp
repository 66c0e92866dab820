#include "core/report/messages/explanation_text.h"
#include "core/report/writers/explanation_writer.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"
#include "tests/support/run_fixtures.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Returns a run in which thread 5 runs `refine` instead of `smooth`, and the others wait for it.
toposcope::Run createStragglerRun()
{
    return createProfiledRun(4, 2,
                             {createComputeFrame("solve", [](Index) { return 10; }),
                              createComputeFrame("refine", [](Index thread) { return thread == 5 ? 6 : 0; }),
                              createComputeFrame("smooth", [](Index thread) { return thread == 5 ? 0 : 2; }),
                              createComputeFrame("log", [](Index thread) { return thread == 0 ? 0.01 : 0; }),
                              createMpiFrame("MPI_Wait", [](Index thread) { return thread == 5 ? 0 : 4; })});
}

TEST(Explain, FindsTheExtraFunctionAndTheCpuInAReport)
{
    const SampleRun run = createExampleRun();
    const Report report = loadPath(TemporaryDirectory(createExperiment({&run, 1})).getPath());
    const Explanation explanation = explainElement(analyzeRun(report.runs[0]), {Level::Thread, 43});
    EXPECT_EQ(explanation.functions.at(0).frame->name, "refine_mesh");
    EXPECT_NEAR(explanation.functions.at(0).getExcess(), 9, 0.2);
    EXPECT_EQ(explanation.categories.at(0).metric->label, "Binary time");
    EXPECT_EQ(explanation.cpus.at(0).number, 11);
    EXPECT_THAT(createExplanationNotes(report.runs[0], explanation), IsEmpty());
}

TEST(Explain, ListsFunctionsThatOnlyPeersRun)
{
    const toposcope::Run run = createStragglerRun();
    const Analysis analysis = analyzeRun(run);
    const Explanation explanation = explainElement(analysis, {Level::Thread, 5});
    std::vector<std::pair<QString, double>> excesses;
    excesses.reserve(explanation.functions.size());
    for (const Explanation::FunctionComparison& function : explanation.functions)
        excesses.emplace_back(function.frame->name, function.getExcess());
    using testing::Pair;
    EXPECT_THAT(excesses,
                ElementsAre(Pair("refine", 6), Pair("solve", 0), Pair("smooth", -2), Pair("MPI_Wait", -4)));
    EXPECT_THAT(formatExplanationSummary(analysis, explanation).toStdString(),
                testing::AllOf(HasSubstr("4.00 s more than the median of its 7 peers"),
                               HasSubstr("6.00 s, is in refine.")));
}

TEST(Explain, AveragesOverComputeThreadsOfProcess)
{
    const toposcope::Run run = createStragglerRun();
    const Explanation rankExplanation = explainElement(analyzeRun(run), {Level::Process, 2});
    EXPECT_EQ(rankExplanation.peerCount, 3U);
    EXPECT_EQ(rankExplanation.functions.at(0).frame->name, "refine");
    EXPECT_DOUBLE_EQ(rankExplanation.functions.at(0).getExcess(), 3);
    EXPECT_EQ(explainElement(analyzeRun(run), {Level::Node, 0}).peerCount, 0U);
}

TEST(Explain, ComputesMedianOverAllPeers)
{
    const toposcope::Run run =
        createProfiledRun(1002, 1,
                          {createComputeFrame("solve", [](Index) { return 1e5; }),
                           createComputeFrame("pack", [](Index thread) { return thread; })});
    const Explanation explanation = explainElement(analyzeRun(run), {Level::Thread, 1001});
    EXPECT_DOUBLE_EQ(explanation.functions.at(0).peerMedian, 500);
}

TEST(Explain, ListsThreadsThatShareCpu)
{
    toposcope::Run run = createProfiledRun(3, 1, {createComputeFrame("solve", [](Index) { return 10; })});
    run.placement = {{0, 1, 2, 3}, {{0, 1}, {1, 1}, {0, 1}}};
    EXPECT_THAT(explainElement(analyzeRun(run), {Level::Thread, 0}).cpus.at(0).sharingThreads,
                ElementsAre(2));
}

TEST(Explain, MarksEstimatedProfile)
{
    toposcope::Run run = createStragglerRun();
    shareProfile(run, 2, 5);
    const Analysis analysis = analyzeRun(run);
    const Explanation explanation = explainElement(analysis, {Level::Thread, 2});
    EXPECT_THAT(formatExplanationText(analysis, explanation).toStdString(),
                testing::AllOf(HasSubstr("Not measured"), HasSubstr("≈6.00")));
    EXPECT_EQ(createExplanationJson(analysis, explanation)["profile_of"].toInt(), 1);
    EXPECT_TRUE(createExplanationJson(analysis, explanation)["profile_borrowed"].toBool());
}

TEST(Explain, NeverCountsAMissingProfileAsZero)
{
    toposcope::Run run = createStragglerRun();
    for (const Index thread : {0, 1, 2, 3, 4})
        shareProfile(run, thread, noIndex);
    const Analysis analysis = analyzeRun(run);
    const Explanation explanation = explainElement(analysis, {Level::Thread, 5});
    EXPECT_DOUBLE_EQ(explanation.functions.at(1).peerMedian, 10);
    EXPECT_THAT(createExplanationNotes(run, explanation),
                ElementsAre("5 threads without a profile are left out."));
    EXPECT_THAT(explainElement(analysis, {Level::Thread, 0}).functions, IsEmpty());
}

} // namespace
} // namespace toposcope::test
