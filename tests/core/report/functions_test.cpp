#include "core/analysis/comparison/function_changes.h"
#include "core/analysis/functions/explanation.h"
#include "core/analysis/functions/frame_search.h"
#include "core/analysis/layout/thread_columns.h"
#include "core/io/source_code.h"
#include "core/report/messages/function_text.h"
#include "core/report/writers/function_writer.h"
#include "core/util/format.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"
#include "tests/support/run_fixtures.h"

#include <QBuffer>
#include <QJsonArray>

#include <gmock/gmock.h>

#include <cmath>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Returns a run in which rank 3 of 4 spends 4 s more in a loop of `refine`, and rank 0 waits.
toposcope::Run createImbalancedRun()
{
    return createProfiledRun(
        4, 1,
        {createComputeFrame("solve", [](Index) { return 20; }),
         createMpiFrame("MPI_Wait", [](Index thread) { return thread == 0 ? 9 : 0; }),
         createComputeFrame("refine", [](Index thread) { return thread == 3 ? 6 : 2; },
                            {"src/mesh.c", 10, 40}),
         createLoopFrame(2, {"src/mesh.c", 12, 30}, [](Index thread) { return thread == 3 ? 5 : 1; })});
}

TEST(FrameBalance, RanksComputeByImbalanceAndWaitingLast)
{
    const toposcope::Run run = createImbalancedRun();
    const std::vector<FrameBalance> balances = computeFrameBalances(analyzeRun(run));
    EXPECT_THAT(rankFunctions(*run.profile, balances), ElementsAre(2, 0, 1));
    EXPECT_THAT(rankLoops(*run.profile, balances), ElementsAre(3));
    EXPECT_DOUBLE_EQ(balances[2].mean, 3);
    EXPECT_DOUBLE_EQ(balances[2].max, 6);
    EXPECT_DOUBLE_EQ(balances[2].imbalance, 3);
    EXPECT_EQ(balances[2].busiestThread, 3U);
    EXPECT_DOUBLE_EQ(balances[1].mean, 2.25);
}

TEST(FrameBalance, HelperThreadsAffectNeitherMeanNorImbalance)
{
    toposcope::Run run =
        createProfiledRun(2, 2,
                          {createComputeFrame("solve", [](Index thread) { return thread % 2 == 0 ? 10 : 0; }),
                           createComputeFrame("writev", [](Index thread) { return thread == 1 ? 3 : 0; })});
    run.declaredRoles = {ThreadRole::Main, ThreadRole::Helper, ThreadRole::Main, ThreadRole::Helper};
    const std::vector<FrameBalance> balances = computeFrameBalances(analyzeRun(run));
    EXPECT_DOUBLE_EQ(balances[0].mean, 10);
    EXPECT_DOUBLE_EQ(balances[0].imbalance, 0);
    EXPECT_EQ(balances[1].busiestThread, noIndex);
    EXPECT_DOUBLE_EQ(balances[1].imbalance, 0);
}

TEST(FrameBalance, SeparatePeerGroupsCauseNoImbalance)
{
    const auto isPmeRank = [](Index thread) { return thread % 4 == 3; };
    const toposcope::Run run = createProfiledRun(
        16, 1,
        {createComputeFrame("bonded", [&](Index thread) { return isPmeRank(thread) ? 0 : 10; }),
         createComputeFrame("fft", [&](Index thread) {
             return !isPmeRank(thread) ? 0 : thread == 7 ? 12 : 8;
         })});
    const std::vector<FrameBalance> balances = computeFrameBalances(analyzeRun(run));
    EXPECT_DOUBLE_EQ(balances[0].imbalance, 0);
    EXPECT_DOUBLE_EQ(balances[1].mean, 2.25);
    EXPECT_DOUBLE_EQ(balances[1].imbalance, 3);
    EXPECT_EQ(explainElement(analyzeRun(run), {Level::Thread, 7}).peerCount, 3U);
}

TEST(FrameBalance, ExcludesEstimatedProfilesFromMaxAndMissingFromMean)
{
    toposcope::Run run = createImbalancedRun();
    shareProfile(run, 0, 3);
    shareProfile(run, 1, noIndex);
    const Analysis analysis = analyzeRun(run);
    const std::vector<FrameBalance> balances = computeFrameBalances(analysis);
    EXPECT_DOUBLE_EQ(balances[0].mean, 20);
    EXPECT_DOUBLE_EQ(balances[2].mean, 14.0 / 3);
    EXPECT_EQ(balances[2].busiestThread, 3U);
    const QJsonValue json = createFunctionsJson(analysis, unlimitedCount);
    EXPECT_EQ(json["borrowed_profiles"][0]["pid"].toInt(-1), 0);
    EXPECT_EQ(json["missing_profiles"][0]["pid"].toInt(), 1);
}

TEST(FrameBalance, SignificanceDependsOnSamplingPeriod)
{
    toposcope::Run run =
        createProfiledRun(8, 1,
                          {createComputeFrame("solve", [](Index thread) { return thread == 2 ? 1.2 : 1; }),
                           createComputeFrame("pack", [](Index) { return 1; })});
    EXPECT_TRUE(computeFrameBalances(analyzeRun(run))[0].isSignificant);
    run.measurement.samplingPeriod = 0.025;
    const std::vector<FrameBalance> balances = computeFrameBalances(analyzeRun(run));
    EXPECT_FALSE(balances[0].isSignificant);
    EXPECT_THAT(formatFunctionsHeadline(run, balances).toStdString(), HasSubstr("No function"));
}

TEST(FunctionWriter, IncludesLoopAndSourceLines)
{
    const toposcope::Run run = createImbalancedRun();
    const Analysis analysis = analyzeRun(run);
    EXPECT_THAT(formatFunctionsText(analysis, 5).toStdString(),
                testing::AllOf(HasSubstr("is in refine: rank 3 spends 3.00"), HasSubstr("mesh.c:12-30")));
    const QJsonValue json = createFunctionsJson(analysis, 1);
    EXPECT_EQ(json["functions"].toArray().size(), 1);
    EXPECT_EQ(json["loops"][0]["source"].toString(), "mesh.c:12-30");
    EXPECT_EQ(json["loops"][0]["function"].toString(), "refine");
    EXPECT_EQ(json["loops"][0]["busiest"]["pid"].toInt(), 3);
}

TEST(FunctionWriter, CsvEscapesFormulaLikeNames)
{
    const toposcope::Run run =
        createProfiledRun(2, 1, {createComputeFrame("=f(a, b)", [](Index thread) { return 0.1 + thread; })});
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    CsvWriter csv(buffer);
    writeFunctionsCsv(csv, analyzeRun(run));
    EXPECT_EQ(buffer.data().toStdString(),
              "run,kind,function,module,source,waiting,mean_s,max_s,imbalance_s,busiest_node,busiest_process,"
              "busiest_thread\n"
              "run_0,function,\"'=f(a, b)\",solver,,false,0.6,1.1,0.5,cn1,1,0\n");
}

TEST(FrameSearch, FindsFramesByNamePatternModuleOrLocation)
{
    const auto getOneSecond = [](Index) { return 1; };
    FrameSpec sameNameFunction = createComputeFrame("pack", getOneSecond);
    sameNameFunction.frame.module = "libhalo.so";
    const toposcope::Run run =
        createProfiledRun(2, 1,
                          {createComputeFrame("void grid::sweep<3>(int)", getOneSecond),
                           createComputeFrame("pack", getOneSecond), sameNameFunction,
                           createLoopFrame(0, {"src/grid.cc", 4, 9}, getOneSecond),
                           createLoopFrame(0, {"src/grid.cc", 4, 9}, [](Index) { return 2; })});
    const FlatProfile& profile = *run.profile;
    for (const char* name : {"void grid::sweep<3>(int)", "grid::sweep<…>", "*sweep*"})
        EXPECT_THAT(findFramesByName(profile, name), ElementsAre(0)) << name;
    EXPECT_THAT(findFramesByName(profile, "pack"), ElementsAre(1, 2));
    EXPECT_THAT(findFramesByName(profile, "pack@libhalo.so"), ElementsAre(2));
    EXPECT_THAT(findFramesByName(profile, "grid.cc:4-9"), ElementsAre(4));
    EXPECT_THAT(findFramesByName(profile, ""), IsEmpty());
    EXPECT_EQ(findFrameByKey(profile, createFrameKey(profile, 2)), 2U);
    EXPECT_EQ(findFrameByKey(profile, createFrameKeyFromName("pack")), noIndex);
    EXPECT_THAT(formatFrameLookupError(profile, "pack").toStdString(), HasSubstr("pack@libhalo.so"));
    EXPECT_THAT(formatFrameLookupError(profile, "swee").toStdString(), HasSubstr("grid::sweep"));
}

TEST(FrameMetric, DetectsOutliersInSmallFunction)
{
    const toposcope::Run run =
        createProfiledRun(16, 1,
                          {createComputeFrame("solve", [](Index) { return 100; }),
                           createComputeFrame("pack", [](Index thread) { return thread == 9 ? 0.5 : 0.1; })});
    const Column column{createFrameMetric(*run.profile, 1, false), run.profile->getFrameTimes(1)};
    const Outliers outliers = findOutliers(run, column, assignRoles(run), defaultRelativeThreshold);
    EXPECT_EQ(outliers.classes[9], OutlierClass::High);
    EXPECT_EQ(outliers.classes[8], OutlierClass::Normal);
}

TEST(ThreadColumns, KeepOneStragglerAndAFewHelpersVisibleAmongThousands)
{
    toposcope::Run run = createProfiledRun(
        4000, 1, {createComputeFrame("solve", [](Index thread) { return thread == 1234 ? 9 : 1; })});
    run.declaredRoles.assign(4000, ThreadRole::Compute);
    run.declaredRoles[7] = run.declaredRoles[3000] = ThreadRole::Helper;
    const Analysis analysis = analyzeRun(run);
    const ThreadColumns columns(analysis, run.getThreads(), 100);
    ASSERT_EQ(columns.getBlocks().size(), 2U);
    EXPECT_EQ(columns.getColumnIndex(7), columns.getColumnCount() - 2);
    EXPECT_EQ(columns.getColumnIndex(3000), columns.getColumnCount() - 1);
    EXPECT_EQ(columns.computePeaks(run.profile->frames[0].times)[columns.getColumnIndex(1234)].thread, 1234U);
    const ThreadColumns zoomedColumns(analysis, run.getThreads(), 100, 0.5, 0.51);
    EXPECT_EQ(zoomedColumns.getColumnCount(), 40U);
    EXPECT_EQ(zoomedColumns.getColumnIndex(1234), noIndex);
}

TEST(SourceCode, ReadsOnlySmallRegularTextFiles)
{
    const TemporaryDirectory temporaryDirectory({{"a/solver.c", "one\r\ntwo\r\n"},
                                                 {"b/solver.c", "x"},
                                                 {"solver.o", std::string("\177ELF\0", 5)},
                                                 {"huge.c", std::string(maxSourceFileBytes + 1, 'x')}});
    Progress progress;
    EXPECT_THAT(findSourceFiles("/cluster/a/solver.c", temporaryDirectory.getPath(), progress),
                ElementsAre(temporaryDirectory.getPath("a/solver.c")));
    EXPECT_EQ(findSourceFiles("solver.c", temporaryDirectory.getPath(), progress).size(), 2);
    EXPECT_EQ(findSourceFiles(temporaryDirectory.getPath("b/solver.c"), {}, progress).size(), 1);
    EXPECT_THAT(findSourceFiles("absent.c", temporaryDirectory.getPath(), progress), IsEmpty());
    EXPECT_THAT(readSourceLines(temporaryDirectory.getPath("a/solver.c")), ElementsAre("one", "two"));
    EXPECT_THAT(captureReadError([&] { readSourceLines(temporaryDirectory.getPath("solver.o")); }),
                HasSubstr("not text"));
    EXPECT_THAT(captureReadError([&] { readSourceLines(temporaryDirectory.getPath("huge.c")); }),
                HasSubstr("larger than"));
    EXPECT_THAT(captureReadError([&] { readSourceLines(temporaryDirectory.getPath("a")); }),
                HasSubstr("not a regular file"));
}

TEST(FunctionNames, ShorteningRemovesSignaturesAndTemplateArguments)
{
    const std::vector<std::pair<QString, QString>> names = {
        {"calc_ang", "calc_ang"},
        {"solve._omp_fn.0", "solve._omp_fn.0"},
        {"solve(int, double*) [clone ._omp_fn.3]", "solve._omp_fn.3"},
        {"void grid::Block<double, 3ul>::sweep<true>(std::vector<int> const&) const",
         "grid::Block<…>::sweep<…>"},
        {"const char *mesh::(anonymous namespace)::name[abi:cxx11](int)", "mesh::name"},
        {"bool mesh::operator<(Cell const&, Cell const&)", "mesh::operator<"},
        {"mesh::run(int)::{lambda(long)#2}::operator()(long) const", "mesh::run::{lambda#2}::operator()"},
        {"operator new(unsigned long)", "operator new"},
        {"outer_namespace::inner_namespace::detail::Evaluator<A<B>>::evaluate_block(int)",
         "…::detail::Evaluator<…>::evaluate_block"},
        {"!$omp for @solver.c:12", "!$omp for @solver.c:12"},
        {"OpenMP_IMPLICIT_BARRIER: merge(int)", "OpenMP_IMPLICIT_BARRIER: merge"},
        {"MPI_Recv()", "MPI_Recv"},
        {"<unknown procedure>", "<unknown procedure>"},
    };
    for (const auto& [name, expected] : names)
        EXPECT_EQ(shortenFunctionName(name), expected);
    for (const char* fragment : {"x", "a::", "f(", "a:: b "})
        EXPECT_LE(shortenFunctionName(QString(fragment).repeated(20'000)).size(), 61);
}

TEST(FunctionChanges, DetectsNewFunctionOnHalfOfThreads)
{
    const toposcope::Run before =
        createProfiledRun(100, 2,
                          {createComputeFrame("solve", [](Index) { return 50; }),
                           createComputeFrame("old_sort", [](Index) { return 1; })});
    const toposcope::Run after =
        createProfiledRun(100, 2,
                          {createComputeFrame("solve", [](Index) { return 50; }),
                           createComputeFrame("new_sort", [](Index thread) { return thread % 2 * 40; })});
    const Comparison comparison = compareRuns(before, after);
    const std::vector<FunctionChange> changes = computeFunctionChanges(comparison);
    ASSERT_EQ(changes.size(), 3U);
    EXPECT_EQ(changes[0].function.name, "new_sort");
    EXPECT_DOUBLE_EQ(changes[0].getDeltaSeconds(), 20);
    EXPECT_DOUBLE_EQ(changes[1].getDeltaSeconds(), -1);
    EXPECT_EQ(findSignificantChanges(comparison).size(), 2U);
    const FlatProfile deltaProfile = computeDeltaProfile(comparison, changes);
    EXPECT_DOUBLE_EQ(deltaProfile.frames[0].times.getValue(6), 0);
    EXPECT_DOUBLE_EQ(deltaProfile.frames[0].times.getValue(7), 40);
    EXPECT_DOUBLE_EQ(deltaProfile.frames[1].times.getValue(7), -1);
}

TEST(FunctionChanges, AreSignificantOnlyAboveMeasurementError)
{
    toposcope::Run before =
        createProfiledRun(2, 1, {createComputeFrame("solve", [](Index) { return 0.0010; })});
    toposcope::Run after =
        createProfiledRun(2, 1, {createComputeFrame("solve", [](Index) { return 0.0012; })});
    EXPECT_EQ(findSignificantChanges(compareRuns(before, after)).size(), 1U);
    before.measurement.samplingPeriod = after.measurement.samplingPeriod = 0.0002;
    EXPECT_THAT(findSignificantChanges(compareRuns(before, after)), IsEmpty());
}

TEST(FunctionChanges, AreMeasuredOnlyIfBothProfilesAreMeasured)
{
    toposcope::Run before = createImbalancedRun();
    const toposcope::Run after = createImbalancedRun();
    shareProfile(before, 1, 2);
    shareProfile(before, 0, noIndex);
    const Comparison comparison = compareRuns(before, after);
    const FlatProfile deltaProfile = computeDeltaProfile(comparison, computeFunctionChanges(comparison));
    EXPECT_TRUE(std::isnan(deltaProfile.getFrameTimes(0)[0]));
    EXPECT_TRUE(deltaProfile.isBorrowed(1));
    EXPECT_TRUE(deltaProfile.isMeasured(2));
}

} // namespace
} // namespace toposcope::test
