#include "core/analysis/comparison/comparison.h"
#include "core/report/messages/comparison_text.h"
#include "core/report/writers/comparison_writer.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"
#include "tests/support/run_fixtures.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using MatchCriterion = ThreadPairing::MatchCriterion;

std::string getDetailsText(const Comparison& comparison)
{
    return formatComparison(comparison).details.join(' ').toStdString();
}

std::string getNotesText(const Comparison& comparison)
{
    return formatComparison(comparison).notes.join(' ').toStdString();
}

TEST(Comparison, HeadlineHasWallTimeAndChangedComponent)
{
    const auto before = createRun({.rankCount = 4, .usefulSeconds = {10, 10, 20, 10}, .offCpuSeconds = 5});
    const auto after = createRun({.rankCount = 4, .usefulSeconds = {12.5}, .offCpuSeconds = 5});
    const Comparison comparison = compareRuns(before, after);
    EXPECT_EQ(formatComparison(comparison).headline,
              "The run takes 30% less time than before (25.00 s to 17.50 s): "
              "imbalance fell from 7.50 s to 0.00 s");
    EXPECT_THAT(getDetailsText(comparison), HasSubstr("1 rank is no longer slow"));
    EXPECT_EQ(comparison.getResolvedFindings().at(0)->kind, FindingKind::Straggler);
    EXPECT_THAT(createDeltaColumn(comparison).values, ElementsAre(2.5, 2.5, -7.5, 2.5));
}

TEST(Comparison, NamesCommunicationOverheadAndMeanMpiTimeSeparately)
{
    auto before = createRun({.rankCount = 4, .usefulSeconds = {8, 4}, .mpiSeconds = 12});
    auto after = createRun({.rankCount = 4, .usefulSeconds = {8, 4}, .mpiSeconds = 1});
    for (toposcope::Run* run : {&before, &after})
        run->columns.push_back(
            {getKnownMetric(metric::mpiTime), run->findColumn(metric::waitingTime)->values});
    const Comparison comparison = compareRuns(before, after);
    EXPECT_THAT(formatComparison(comparison).headline.toStdString(),
                HasSubstr("communication overhead fell from 12.00 s to 1.00 s"));
    const std::string text = formatComparisonText(comparison, {}, "before", "after").toStdString();
    EXPECT_THAT(text, testing::ContainsRegex("communication overhead +12.00 s +1.00 s"));
    EXPECT_THAT(text, testing::ContainsRegex("Mean MPI time +15.00 s +4.00 s"));
}

TEST(Comparison, DetectsIncreasedOffCpuTime)
{
    const auto before = createRun({.rankCount = 2, .usefulSeconds = {10}});
    const auto after = createRun({.rankCount = 2, .usefulSeconds = {9}, .offCpuSeconds = 6});
    const ComparisonText text = formatComparison(compareRuns(before, after));
    EXPECT_THAT(text.headline.toStdString(),
                HasSubstr("50% longer than before (10.00 s to 15.00 s): time outside"));
    EXPECT_FALSE(text.isNormal);
}

TEST(Comparison, SignificanceDependsOnSamplingPeriod)
{
    auto before = createRun({.rankCount = 2, .usefulSeconds = {0.50}});
    auto after = createRun({.rankCount = 2, .usefulSeconds = {0.53}});
    EXPECT_THAT(formatComparison(compareRuns(before, after)).headline.toStdString(), HasSubstr("6% longer"));
    before.measurement.samplingPeriod = after.measurement.samplingPeriod = 0.025;
    const ComparisonText sampledText = formatComparison(compareRuns(before, after));
    EXPECT_THAT(sampledText.headline.toStdString(), HasSubstr("within the noise"));
    EXPECT_TRUE(sampledText.isNormal);
}

TEST(Comparison, WarnsAboutSmallChangeWithoutRepeats)
{
    const auto before = createRun({.usefulSeconds = {100}});
    EXPECT_THAT(getNotesText(compareRuns(before, createRun({.usefulSeconds = {98}}))),
                HasSubstr("Repeat both"));
    EXPECT_THAT(getNotesText(compareRuns(before, createRun({.usefulSeconds = {80}}))), IsEmpty());
}

TEST(Comparison, ComparesChangeWithRepeatSpread)
{
    const auto beforeReport = std::make_shared<const Report>(
        createStudyReport({{.name = "rep 1", .usefulSeconds = {10}, .offCpuSeconds = 1},
                           {.name = "rep 2", .usefulSeconds = {10}, .offCpuSeconds = 3},
                           {.name = "rep 3", .usefulSeconds = {10}}}));
    const auto getHeadline = [&](double seconds) {
        const auto afterReport = createReport({createRun({.usefulSeconds = {seconds}})});
        return formatComparison(
                   compareRuns(beforeReport, beforeReport->runs[0], afterReport, afterReport->runs[0]))
            .headline.toStdString();
    };
    EXPECT_THAT(getHeadline(12.5), HasSubstr("within the 3.00 s spread of repeats"));
    EXPECT_THAT(getHeadline(5), Not(HasSubstr("within")));
}

TEST(Comparison, PairsByRankInAnyOrder)
{
    const auto before = createRun({.rankCount = 2, .threadsPerRank = 2});
    auto after = before;
    after.ranks = {1, 0};
    const ThreadPairing pairing = compareRuns(before, after).pairing;
    EXPECT_EQ(pairing.criterion, MatchCriterion::Rank);
    EXPECT_THAT(pairing.partners, ElementsAre(2, 3, 0, 1));
}

TEST(Comparison, PairsUnlabeledRanksByCpuAndNeverByPid)
{
    auto before =
        createRun({.rankCount = 6, .usefulSeconds = {15, 10, 10, 10, 10, 10}, .hasRankLabels = false});
    auto after =
        createRun({.rankCount = 6, .usefulSeconds = {11, 11, 16, 11, 11, 11}, .hasRankLabels = false});
    const Comparison unpaired = compareRuns(before, after);
    EXPECT_FALSE(unpaired.pairing);
    EXPECT_THAT(getDetailsText(unpaired), HasSubstr("distributions"));

    pinThreads(before, {7, 1, 2, 3, 4, 5});
    pinThreads(after, {1, 2, 7, 3, 4, 5});
    const Comparison paired = compareRuns(before, after);
    EXPECT_EQ(paired.pairing.criterion, MatchCriterion::Cpu);
    EXPECT_THAT(paired.pairing.partners, ElementsAre(1, 2, 0, 3, 4, 5));
    EXPECT_THAT(getDetailsText(paired), HasSubstr("The same process is slow both times (on CPU 7)."));
}

TEST(Comparison, DoesNotPairBySharedOrUnpinnedCpu)
{
    auto before = createRun({.rankCount = 2, .usefulSeconds = {10}, .hasRankLabels = false});
    auto after = createRun({.rankCount = 2, .usefulSeconds = {11}, .hasRankLabels = false});
    pinThreads(before, {0, 0});
    pinThreads(after, {0, 0});
    EXPECT_FALSE(compareRuns(before, after).pairing);
    pinThreads(before, {0, 1}, 0.6F);
    pinThreads(after, {0, 1}, 0.6F);
    EXPECT_FALSE(compareRuns(before, after).pairing);
}

TEST(Comparison, PairsTheThreadsOfOneProcessByPositionAndSkipsHelpers)
{
    const auto withoutHelper = createRun({.threadsPerRank = 3, .hasRankLabels = false});
    auto withHelper = createRun({.threadsPerRank = 4, .hasRankLabels = false});
    withHelper.declaredRoles = {ThreadRole::Main, ThreadRole::Helper, ThreadRole::Compute,
                                ThreadRole::Compute};
    const ThreadPairing pairing = compareRuns(withoutHelper, withHelper).pairing;
    EXPECT_EQ(pairing.criterion, MatchCriterion::Position);
    EXPECT_THAT(pairing.partners, ElementsAre(0, noIndex, 1, 2));
    EXPECT_FALSE(compareRuns(withoutHelper, createRun({.rankCount = 3})).pairing);
}

TEST(Comparison, PairsByUserDefinedIds)
{
    const Report before = loadText("process,time\nleft,1\nright,2\n");
    const Report after = loadText("process,time\nright,5\nleft,3\n");
    EXPECT_THAT(compareRuns(before.runs[0], after.runs[0]).computeThreadDeltas(),
                testing::UnorderedElementsAre(2, 3));
}

TEST(Comparison, UsesCommonMetricAndDurationSource)
{
    const auto profiledBaseline = createRun({.rankCount = 2, .usefulSeconds = {10, 5}, .offCpuSeconds = 4});
    const Report tableReport = loadText("rank,time\n0,10\n1,10\n");
    const Comparison comparison = compareRuns(profiledBaseline, tableReport.runs[0]);
    EXPECT_EQ(comparison.before.primaryMetric->metric.key, "active_time");
    EXPECT_EQ(comparison.change.getRelativeChange(), 0);
    EXPECT_THAT(getNotesText(comparison), HasSubstr("Not every run has a wall time"));
}

TEST(Comparison, WarnsAboutDifferentProfilers)
{
    auto before = createRun({.rankCount = 2, .usefulSeconds = {10}, .offCpuSeconds = 10});
    auto after = createRun({.rankCount = 2, .usefulSeconds = {10}});

    before.measurement.tool = "Sampler";
    before.measurement.clock = Measurement::Clock::Cpu;

    after.measurement.tool = "Tracer";
    const Comparison comparison = compareRuns(before, after);
    EXPECT_THAT(getNotesText(comparison), HasSubstr("measured by Sampler and Tracer"));
    EXPECT_THAT(getNotesText(comparison), HasSubstr("not comparable"));
    EXPECT_THAT(comparison.change.getChangedComponents(), IsEmpty());
}

TEST(Comparison, StragglerOnDifferentRankIsNewFinding)
{
    const auto first = createRun({.rankCount = 4, .usefulSeconds = {10, 15, 10, 10}});
    const auto second = createRun({.rankCount = 4, .usefulSeconds = {10, 10, 10, 15}});
    const auto countStragglers = [](const std::vector<const Finding*>& findings) {
        return std::ranges::count(findings, FindingKind::Straggler, &Finding::kind);
    };
    const Comparison changedComparison = compareRuns(first, second);
    EXPECT_THAT((std::array{countStragglers(changedComparison.getResolvedFindings()),
                            countStragglers(changedComparison.getUnchangedFindings()),
                            countStragglers(changedComparison.getNewFindings())}),
                ElementsAre(1, 0, 1));
    const Comparison identicalComparison = compareRuns(first, first);
    EXPECT_EQ(countStragglers(identicalComparison.getUnchangedFindings()), 1);
}

TEST(Comparison, SelectsBaselineByRunName)
{
    const auto getBaselineIndex = [](const std::string& first, const std::string& second) {
        return loadText("run,rank,time\n" + first + ",0,1\n" + second + ",0,1\n").selectRunsToCompare().first;
    };
    EXPECT_EQ(getBaselineIndex("after", "before"), 1U);
    EXPECT_EQ(getBaselineIndex("new", "maqao_old"), 1U);
    EXPECT_EQ(getBaselineIndex("before", "after"), 0U);
    EXPECT_EQ(getBaselineIndex("a", "refined"), 0U);
}

} // namespace
} // namespace toposcope::test
