#include "core/analysis/scaling/scaling_study.h"
#include "core/report/messages/study_text.h"
#include "core/report/tables/study_tables.h"
#include "core/report/writers/study_writer.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"
#include "tests/support/run_fixtures.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string getStudyText(const Report& report, std::optional<ScalingKind> scaling = {})
{
    const StudyText text = formatStudy(analyzeScaling(report, defaultRelativeThreshold, scaling));
    return (QStringList(text.headline) + text.details + text.notes).join('\n').toStdString();
}

StudyKind classifyRunNames(const QStringList& names)
{
    std::vector<RunSpec> runSpecs;
    for (const QString& name : names)
        runSpecs.push_back({.name = name, .rankCount = 2});
    return analyzeScaling(createStudyReport(runSpecs)).kind;
}

/// Returns a study in which the time per thread halves with each doubling of the ranks, but the launch time
/// grows.
Report createLaunchBoundStudy()
{
    return createStudyReport({{.rankCount = 1, .usefulSeconds = {16}},
                              {.rankCount = 2, .usefulSeconds = {8}, .offCpuSeconds = 1},
                              {.rankCount = 4, .usefulSeconds = {4}, .offCpuSeconds = 2},
                              {.rankCount = 16, .usefulSeconds = {1}, .offCpuSeconds = 9}});
}

TEST(Study, UsesWallTimeAndReportsMainLoss)
{
    const Report report = createLaunchBoundStudy();
    const ScalingStudy study = analyzeScaling(report);
    EXPECT_EQ(study.fastestIndex, 2U);
    EXPECT_DOUBLE_EQ(study.getSpeedup(study.entries[3]), 1.6);
    EXPECT_EQ(
        formatStudy(study).headline,
        "Fastest on 4 ranks (6.00 s, speed-up 2.7); the largest run that keeps 80% efficiency is 2 ranks");
    EXPECT_THAT(getStudyText(report),
                HasSubstr("On 16 ranks the main loss is time outside the threads: 9.00 s (90% of the run)"));
    EXPECT_EQ(createScalingJson(study).value("loss")["part"].toString(), "outside");
}

TEST(Study, ExplainsEfficiencyDipAtIntermediateSize)
{
    const Report report = createStudyReport({{.usefulSeconds = {80}},
                                             {.threadsPerRank = 5, .usefulSeconds = {32, 12}},
                                             {.threadsPerRank = 8, .usefulSeconds = {10}}});
    EXPECT_THAT(getStudyText(report),
                HasSubstr("On 5 threads, where the efficiency dips to 50%, the main loss is imbalance"));
}

TEST(Study, PopFactorsMultiplyToTheEfficiency)
{
    const Report report =
        createStudyReport({{.rankCount = 4, .usefulSeconds = {30, 20}, .mpiSeconds = 5, .offCpuSeconds = 2},
                           {.rankCount = 2, .usefulSeconds = {40}, .mpiSeconds = 1}});
    for (const ScalingKind scaling : {ScalingKind::Strong, ScalingKind::Weak}) {
        const ScalingStudy study = analyzeScaling(report, defaultRelativeThreshold, scaling);
        const ScalingStudy::PopFactors largeRunFactors = study.computePopFactors(study.entries[0]);
        EXPECT_DOUBLE_EQ(largeRunFactors.loadBalance, 0.75);
        EXPECT_DOUBLE_EQ(largeRunFactors.communicationEfficiency, 30.0 / 37);
        EXPECT_DOUBLE_EQ(largeRunFactors.parallelEfficiency,
                         largeRunFactors.loadBalance * largeRunFactors.communicationEfficiency);
        EXPECT_DOUBLE_EQ(study.getEfficiency(study.entries[0]),
                         largeRunFactors.parallelEfficiency /
                             study.computePopFactors(study.entries[1]).parallelEfficiency /
                             largeRunFactors.workRatio);
    }
}

TEST(Study, ReportsSerialFunctionDespiteDecreasingMean)
{
    const Report report =
        createStudyReport({{.usefulSeconds = {64}, .serialSeconds = 8},
                           {.threadsPerRank = 32, .usefulSeconds = {2}, .serialSeconds = 8}});
    EXPECT_THAT(getStudyText(report), HasSubstr("the main loss is imbalance"));
    EXPECT_THAT(getStudyText(report),
                HasSubstr("scales worst is setup: 8.00 s, where 0.25 s would be ideal"));
    const Table table = createFunctionScalingTable(analyzeScaling(report));
    EXPECT_THAT(table.rows.at(0).formatCells(),
                ElementsAre("setup", "slowest worker", "8.00 s", "8.00 s", "0.25 s"));
    EXPECT_TRUE(
        std::ranges::none_of(table.rows, [](const auto& row) { return row.cells[0].toText() == u"solve"; }));
}

TEST(Study, SuggestsWeakScalingOnlyIfStrongIsAssumed)
{
    Report report = createStudyReport(
        {{.rankCount = 2, .usefulSeconds = {10}}, {.rankCount = 16, .usefulSeconds = {10}, .mpiSeconds = 1}});
    EXPECT_THAT(getStudyText(report), HasSubstr("This may be weak scaling: the total work grows 8.0 times"));
    EXPECT_THAT(getStudyText(report, ScalingKind::Strong), Not(HasSubstr("weak")));
    EXPECT_THAT(getStudyText(createLaunchBoundStudy()), Not(HasSubstr("weak")));
    report.declaredScaling = ScalingKind::Weak;
    EXPECT_THAT(getStudyText(report), HasSubstr("Scales up to 16 ranks at 91% efficiency"));
    EXPECT_EQ(analyzeScaling(report, defaultRelativeThreshold, ScalingKind::Strong).kind, StudyKind::Strong);
}

/// Returns a study of 2, 4, 8 and 16 ranks on one node, with the mean `usefulSeconds` of each size.
Report createRankStudy(const std::array<double, 4>& usefulSeconds)
{
    std::vector<RunSpec> runSpecs(usefulSeconds.size());
    for (std::size_t index = 0; index < runSpecs.size(); ++index)
        runSpecs[index] = {
            .rankCount = Index{2} << index, .usefulSeconds = {usefulSeconds.at(index)}, .mpiSeconds = 1};
    return createStudyReport(runSpecs);
}

TEST(Study, InfersWeakScalingIfTimePerThreadRises)
{
    Report report = createRankStudy({10, 13, 17, 21});
    const ScalingStudy study = analyzeScaling(report);
    EXPECT_EQ(study.kind, StudyKind::Weak);
    EXPECT_DOUBLE_EQ(study.getEfficiency(study.entries[3]), 0.5);
    EXPECT_EQ(formatStudyHeading(study), "4 runs, weak scaling (inferred)");
    EXPECT_THAT(getStudyText(report),
                HasSubstr("inferred: the mean useful time rises from 10.00 s on 2 ranks"));

    report.declaredScaling = ScalingKind::Strong;
    EXPECT_EQ(analyzeScaling(report).kind, StudyKind::Strong);
    EXPECT_THAT(getStudyText(report), HasSubstr("The data contradicts strong scaling"));
}

TEST(Study, InfersWeakScalingFromSmallRiseWithoutAddedContention)
{
    Report report = createRankStudy({10, 10.4, 10.8, 11.2});
    EXPECT_EQ(analyzeScaling(report).kind, StudyKind::Strong);
    for (toposcope::Run& run : report.runs) {
        run.nodeNames.clear();
        run.nodeOffsets = IndexRange{0, run.getProcessCount() + 1}.toVector();
        run.nodeByProcess = run.getProcesses().toVector();
        for (const Index process : run.getProcesses())
            run.nodeNames.push_back("cn" + QString::number(process));
    }
    EXPECT_EQ(analyzeScaling(report).kind, StudyKind::Weak);
}

TEST(Study, KeepsPoorStrongScalingStrong)
{
    std::map<std::string, Report> reports = {
        {"replicated work", createRankStudy({10, 10, 10, 10})},
        {"mostly replicated work", createRankStudy({10, 9.5, 9.25, 9.1})},
        {"saturated memory bus", createRankStudy({10, 10.5, 12, 14})},
        {"contention after a speedup", createRankStudy({10, 6, 12, 30})},
        {"false sharing", createStudyReport({{.threadsPerRank = 2, .usefulSeconds = {10}},
                                             {.threadsPerRank = 8, .usefulSeconds = {50}}})},
        {"active time only", loadText("run,rank,time\na,0,10\nb,0,40\nb,1,40\n")},
        {"oversubscription", createRankStudy({10, 20, 40, 80})}};
    for (toposcope::Run& run : reports["oversubscription"].runs)
        run.hardware.hardwareThreadCount = 2;
    for (const Index rankCount : {2, 8}) {
        reports["spin-wait"].runs.push_back(
            createProfiledRun(rankCount, 1,
                              {createComputeFrame("solve", [&](Index) { return 8.0 / rankCount; }),
                               createComputeFrame("spin_wait", [&](Index) { return 4.0 * rankCount; })}));
    }
    for (const auto& [cause, report] : reports)
        EXPECT_EQ(analyzeScaling(report).kind, StudyKind::Strong) << cause;
}

TEST(Study, ExplainsSuperlinearSpeedup)
{
    EXPECT_THAT(
        getStudyText(createStudyReport({{.usefulSeconds = {40}}, {.rankCount = 4, .usefulSeconds = {8}}})),
        HasSubstr("125% on 4 ranks is over 100% because the work takes 20% less time"));
    EXPECT_THAT(getStudyText(createStudyReport(
                    {{.usefulSeconds = {40}, .offCpuSeconds = 10}, {.rankCount = 4, .usefulSeconds = {10}}})),
                HasSubstr("the reference, 1 rank, itself loses 20%"));
}

TEST(Study, FindsBestConfigurationAndLabelsRuns)
{
    const Report report =
        createStudyReport({{.name = "run_0", .usefulSeconds = {80}},
                           {.name = "R2x4", .rankCount = 2, .threadsPerRank = 4, .usefulSeconds = {15}},
                           {.name = "tuned", .rankCount = 4, .threadsPerRank = 2, .usefulSeconds = {11}},
                           {.name = "run_3", .rankCount = 8, .threadsPerRank = 4, .usefulSeconds = {8}}});
    const ScalingStudy study = analyzeScaling(report);
    EXPECT_THAT(createRunLabels(study), ElementsAre("1 × 1", "2 × 4", "tuned", "8 × 4"));
    EXPECT_THAT(study.findBestConfigurations(), ElementsAre(2));
    EXPECT_THAT(getStudyText(report), HasSubstr("Fastest on 8 × 4"));
    EXPECT_THAT(getStudyText(report), HasSubstr("keeps 80% efficiency is 4 × 2"));
    EXPECT_EQ(createScalingJson(study).value("runs")[1]["name"].toString(), "R2x4");
    EXPECT_THAT(formatScalingText(study).toStdString(), HasSubstr("run_3"));
}

TEST(Study, DistinguishesRepeatsFromVariantsByName)
{
    for (const QStringList& names : {QStringList{"run_1", "run_2", "run_7"},
                                     {"1", "2", "3"},
                                     {"a-rep1", "a-rep2"},
                                     {"job.4711002", "job.4711950"},
                                     {"fix-1.csv", "fix-2.csv"}})
        EXPECT_EQ(classifyRunNames(names), StudyKind::Repeats) << names[0].toStdString();
    for (const QStringList& names : {QStringList{"O1", "O2", "O3"},
                                     {"chunk_1", "chunk_4"},
                                     {"1-before", "2-after"},
                                     {"old-1", "old-2", "new-1", "new-2"}})
        EXPECT_EQ(classifyRunNames(names), StudyKind::Variants) << names[0].toStdString();
    EXPECT_EQ(analyzeScaling(createStudyReport({{.name = "run_1", .usefulSeconds = {10}},
                                                {.name = "run_2", .usefulSeconds = {14}}}))
                  .kind,
              StudyKind::Variants);
}

TEST(Study, ClassifiesIgnoredSizesAndMissingRanksAsRepeats)
{
    Report report = createStudyReport({{.name = "small", .rankCount = 4}, {.name = "large", .rankCount = 3}});
    report.runs[0].launch = {.processCount = 4, .launcher = "mpirun"};
    report.runs[1].launch = {.processCount = 4, .threadsPerProcess = 8, .launcher = "mpirun"};
    EXPECT_EQ(analyzeScaling(report).kind, StudyKind::Repeats);
    EXPECT_THAT(getStudyText(report), HasSubstr("every run got 4 ranks"));
}

TEST(Study, TracksStragglerAcrossRepeats)
{
    const auto createRepeats = [](const std::vector<std::size_t>& slowRanks) {
        std::vector<RunSpec> runSpecs;
        for (const std::size_t slowRank : slowRanks) {
            runSpecs.push_back({.name = "rep " + QString::number(runSpecs.size()),
                                .rankCount = 6,
                                .usefulSeconds = std::vector(7, 10.0)});
            runSpecs.back().usefulSeconds[slowRank] = slowRank < 6 ? 15 : 10;
        }
        return createStudyReport(runSpecs);
    };
    EXPECT_THAT(getStudyText(createRepeats({4, 4, 4})),
                HasSubstr("All 3 runs have a straggler, and it stays with rank 4."));
    EXPECT_THAT(getStudyText(createRepeats({6, 2, 6})), HasSubstr("Only rep 1 has a straggler: rank 2."));
    Report movingStragglerReport = createRepeats({0, 1, 2});
    EXPECT_THAT(getStudyText(movingStragglerReport), HasSubstr("it moves: its rank changes"));
    pinThreads(movingStragglerReport.runs[0], {9, 1, 2, 3, 4, 5});
    pinThreads(movingStragglerReport.runs[1], {1, 9, 2, 3, 4, 5});
    pinThreads(movingStragglerReport.runs[2], {1, 2, 9, 3, 4, 5});
    EXPECT_THAT(getStudyText(movingStragglerReport),
                HasSubstr("it stays with CPU 9, while its rank changes."));
}

TEST(Study, ComparesVariantsWithRepeatSpread)
{
    const auto createVariants = [](double afterSeconds) {
        return createStudyReport({{.name = "old-1", .usefulSeconds = {10}},
                                  {.name = "old-2", .usefulSeconds = {10}, .offCpuSeconds = 2},
                                  {.name = "new-1", .usefulSeconds = {afterSeconds}}});
    };
    EXPECT_THAT(getStudyText(createVariants(9)), HasSubstr("within the 2.00 s spread of repeats"));
    EXPECT_THAT(getStudyText(createVariants(5)), HasSubstr("new-1 takes 50% less time than old-1"));
}

TEST(Study, ExcludesHelperThreadsFromSize)
{
    Report report = createStudyReport(
        {{.threadsPerRank = 2, .usefulSeconds = {80}}, {.threadsPerRank = 9, .usefulSeconds = {10}}});
    for (toposcope::Run& run : report.runs) {
        run.declaredRoles.assign(run.getThreadCount(), ThreadRole::Compute);
        run.declaredRoles.back() = ThreadRole::Helper;
    }
    const ScalingStudy study = analyzeScaling(report);
    EXPECT_DOUBLE_EQ(study.getEfficiency(study.entries[1]), 1);
}

TEST(Study, PrintsNoNanForZeroDuration)
{
    for (const std::vector<double>& times : {std::vector{0.0, 0.0}, {0.0, 5.0}, {5.0, 0.0}}) {
        for (const Index rankCount : {1, 4}) {
            const Report report =
                createStudyReport({{.name = "a", .usefulSeconds = {times[0]}},
                                   {.name = "b", .rankCount = rankCount, .usefulSeconds = {times[1]}}});
            EXPECT_THAT(getStudyText(report), Not(testing::ContainsRegex("nan|inf|–")));
        }
    }
}

} // namespace
} // namespace toposcope::test
