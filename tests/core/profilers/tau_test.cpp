#include "core/analysis/analysis.h"
#include "core/io/limits.h"
#include "core/io/xml_reader.h"
#include "tests/core/profilers/profile_fixtures.h"
#include "tests/support/call_tree_sample.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct TimerRow {
    std::string name;
    double seconds = 0;
    std::string group = "TAU_USER";
};

std::string createThreadFile(const std::vector<TimerRow>& rows)
{
    std::string text =
        std::to_string(rows.size()) + " templated_functions\n# Name Calls Subrs Excl Incl ProfileCalls\n";
    for (const TimerRow& row : rows)
        text += '"' + row.name + "\" 1 0 " + std::to_string(row.seconds) + "E+06 0 0 GROUP=\"" + row.group +
                "\" \n";
    return text;
}

TEST(Tau, ImportsRunMetadata)
{
    for (const std::string& bytes :
         {createTauPacked(createSolverSample()), createTauMergedXml(createSolverSample())}) {
        const Report report = loadText(bytes);
        EXPECT_EQ(report.title, "solver");
        EXPECT_EQ(report.runs[0].measurement.tool, "TAU 2.33");
        EXPECT_THAT(report.runs[0].nodeNames, ElementsAre("cn0", "cn1"));
        EXPECT_EQ(getMetricValues(report.runs[0], u"visits"), std::vector(8, 7.0));
    }
    EXPECT_EQ(loadRunFromFiles(createTauTextFiles(createSolverSample())).hardware.cpuModel,
              "Chip <9000> & more");
}

TEST(Tau, ImportsCountersAsMetrics)
{
    const CallTreeSample sample = createSolverSample({1, 2, 1});
    EXPECT_THAT(getMetricValues(loadText(createTauPacked(sample)).runs[0], u"papi_tot_ins"),
                ElementsAre(16e6, 24e6));

    Files files = prefixPaths("MULTI__TIME", createTauTextFiles(sample));
    files.merge(prefixPaths("MULTI__PAPI_FP_OPS", createTauTextFiles(sample, {"PAPI_FP_OPS"})));
    files.merge(
        prefixPaths("MULTI__PAPI_OLD", createTauTextFiles(sample, {"PAPI_OLD", true, 1'600'000'000})));
    const auto run = loadPath(TemporaryDirectory(files).getPath("MULTI__PAPI_FP_OPS")).runs[0];
    EXPECT_THAT(run.getActiveTime().values, ElementsAre(8, 12));
    EXPECT_THAT(getMetricValues(run, u"papi_fp_ops"), ElementsAre(8e6, 12e6));
    EXPECT_EQ(run.findColumn(u"papi_old"), nullptr);
    EXPECT_THAT(run.diagnostics.getMessages(Diagnostic::Severity::Note).join(' ').toStdString(),
                HasSubstr("PAPI_OLD, whose files are of another run"));
}

TEST(Tau, ParsesTimerNames)
{
    const std::vector<std::tuple<TimerRow, const char*, const char*, Activity>> cases = {
        {{"int main(int, char **) C [{/home/alice/a.c} {5,1}-{9,1}]  "},
         "int main(int, char **)",
         "a.c:5-9",
         Activity::Compute},
        {{"say \"hi\" 1 2"}, "say \"hi\" 1 2", "", Activity::Compute},
        {{"MPI_SETUP [{m.f} {4,7}-{63,9}]"}, "MPI_SETUP", "m.f:4-63", Activity::Compute},
        {{"MPI_Test() [THROTTLED]", 0, "TAU_DISABLE"}, "MPI_Test()", "", Activity::Mpi},
        {{"MPI_Finalize()  ", 0, "TAU_MESSAGE | MPI"}, "MPI_Finalize()", "", Activity::Startup},
        {{"do (loop body) [OpenMP location: file:/home/alice/x.f <31, 41>]", 0, "OpenMP"},
         "do (loop body) @x.f:31",
         "x.f:31-41",
         Activity::Compute},
        {{"do (barrier enter/exit) [OpenMP location: file:x.f <3, 4>]"},
         "do (barrier enter/exit) @x.f:3",
         "x.f:3-4",
         Activity::OpenMp},
        {{"OpenMP_IMPLICIT_BARRIER: UNRESOLVED /home/alice/app"},
         "OpenMP_IMPLICIT_BARRIER: UNRESOLVED app",
         "",
         Activity::OpenMp},
        {{"pthread_cond_wait"}, "pthread_cond_wait", "", Activity::Lock}};
    for (const auto& [row, name, source, activity] : cases) {
        const auto run = loadText(createThreadFile({{row.name, 1, row.group}})).runs[0];
        EXPECT_EQ(getFunctionByName(run, name).source.toString(), source);
        EXPECT_EQ(getFunctionByName(run, name).activity, activity) << name;
    }
}

TEST(Tau, ClassifiesUninstrumentedTime)
{
    const auto run = loadRunFromFiles(
        {{"profile.0.0.0", createThreadFile({{".TAU application", 3}, {"region", 1, "OpenMP"}})},
         {"profile.0.0.1", createThreadFile({{".TAU application", 3}, {"region", 1, "OpenMP"}})},
         {"profile.0.0.2", createThreadFile({{".TAU application", 1}, {"progress_engine", 3}})},
         {"profile.0.0.3", createThreadFile({{".TAU application", 1}, {"own_thread", 3}})}});
    EXPECT_THAT(getMetricValues(run, u"useful_time"), ElementsAre(4, 1, 0, 4));
    EXPECT_THAT(getMetricValues(run, u"omp_time"), ElementsAre(0, 3, 0, 0));
    EXPECT_EQ(getFunctionByName(run, "progress_engine").activity, Activity::Background);
    EXPECT_EQ(getFunctionByName(run, "(uninstrumented code)").times.getValue(0), 3);
}

TEST(Tau, DistributesUninstrumentedTimeBySamples)
{
    const std::string context = ".TAU application  => [CONTEXT] .TAU application";
    const auto run =
        loadText(createThreadFile({{".TAU application", 8},
                                   {context, 4},
                                   {"[SAMPLE] f [{f.c} {7}]", 1},
                                   {context + " => [SAMPLE] f [{f.c} {7}]", 1},
                                   {context + " => [SUMMARY] f [{f.c}]", 2},
                                   {context + " => [SUMMARY] f [{f.c}] => [SAMPLE] f [{f.c} {3}]", 2},
                                   {context + " => [SAMPLE] UNRESOLVED /lib/libm.so.6 ADDR 0x10", 1}}))
            .runs[0];
    EXPECT_EQ(run.wallTime, 8);
    EXPECT_EQ(getFunctionByName(run, "f").times.getValue(0), 6);
    EXPECT_EQ(getFunctionByName(run, "f").source.toString(), "f.c:3-7");
    EXPECT_EQ(getFunctionByName(run, "(unnamed code in libm.so.6)").times.getValue(0), 2);
}

TEST(Tau, WarnsAboutTimerThatIncludesWaiting)
{
    const auto loadWarnings = [](double spinSeconds) {
        return loadText(
                   createThreadFile({{"OpenMP_Implicit_Task", 8},
                                     {"x => [CONTEXT] OpenMP_Implicit_Task => [SAMPLE] __kmp_yield [{} {0}]",
                                      spinSeconds}}))
            .runs[0]
            .diagnostics.getMessages(Diagnostic::Severity::Warning)
            .join(' ')
            .toStdString();
    };
    EXPECT_THAT(loadWarnings(7), HasSubstr("OpenMP_Implicit_Task counts as useful"));
    EXPECT_EQ(loadWarnings(1), "");
}

TEST(Tau, DetectsOversubscription)
{
    const auto loadRunWithCpuCount = [](RunShape shape, const std::string& cpuCount) {
        Files files = createTauTextFiles(createSolverSample(shape));
        files["profile.0.0.0"] =
            replaceAll(files["profile.0.0.0"], "<metadata>",
                       "<metadata><attribute><name>OMP_MAX_THREADS</name><value>4</value></attribute>"
                       "<attribute><name>OMP_NUM_PROCS</name><value>" +
                           cpuCount + "</value></attribute>");
        return loadRunFromFiles(files);
    };
    EXPECT_EQ(loadRunWithCpuCount({1, 1, 4}, "2").hardware.hardwareThreadCount, 2);
    EXPECT_THAT(loadRunWithCpuCount({1, 2, 4}, "1")
                    .diagnostics.getMessages(Diagnostic::Severity::Warning)
                    .join(' ')
                    .toStdString(),
                HasSubstr("1 CPU for 4 OpenMP threads"));
    EXPECT_THAT(loadRunWithCpuCount({1, 2, 4}, "4").diagnostics.getMessages(Diagnostic::Severity::Warning),
                testing::IsEmpty());
}

TEST(Tau, WarnsAboutMissingOrEmptyProfiles)
{
    Files files = createTauTextFiles(createSolverSample({1, 4, 1}));
    files.erase("profile.1.0.0");
    files["profile.3.0.0"].clear();
    const auto run = loadRunFromFiles(files);
    EXPECT_THAT(run.ranks, ElementsAre(0, 2));
    EXPECT_THAT(getDataLossText(run),
                testing::AllOf(HasSubstr("profile.3.0.0 is empty"), HasSubstr("no data for rank 1")));
}

TEST(Tau, RejectsFilesOfSeveralRuns)
{
    const auto getMixedRunError = [](const TauStyle& earlierStyle) {
        Files files = createTauTextFiles(createSolverSample({1, 2, 1}));
        files.merge(createTauTextFiles(createSolverSample({1, 3, 1}), earlierStyle));
        return getImportError(files);
    };
    EXPECT_THAT(getMixedRunError({"TIME", true, 1'699'999'000}),
                HasSubstr("several runs: profile.2.0.0 ended before"));
    EXPECT_THAT(getMixedRunError({"CPU_TIME"}), HasSubstr("several runs"));
    // The earlier run lasts 12 s. One host has no clock skew, but its ranks may start at different times.
    EXPECT_THAT(getMixedRunError({"TIME", true, 1'699'999'985}), HasSubstr("several runs: profile.2.0.0"));
    EXPECT_EQ(getMixedRunError({"TIME", true, 1'699'999'995}), "");
}

TEST(Tau, RejectsThreadOfEarlierRun)
{
    Files files = createTauTextFiles(createSolverSample({1, 1, 2}));
    files.merge(createTauTextFiles(createSolverSample({1, 1, 3}), {"TIME", true, 1'699'999'985}));
    EXPECT_THAT(getImportError(files), HasSubstr("several runs: profile.0.0.2"));
}

TEST(Tau, ReportsRanksThatDoNotOverlapAcrossHosts)
{
    Files files = createTauTextFiles(createSolverSample({1, 2, 1}));
    files.merge(createTauTextFiles(createSolverSample({2, 2, 1}), {"TIME", true, 1'699'999'970}));
    EXPECT_THAT(getDataLossText(loadRunFromFiles(files)),
                HasSubstr("profile.2.0.0 and profile.3.0.0 ended before"));
}

TEST(Tau, LinksCallPathsOfDepthTwo)
{
    const auto run =
        loadText(createThreadFile({{"a", 1}, {"b", 2}, {"c", 4}, {"b => c", 4}, {"a => b", 2}})).runs[0];
    const std::vector<CallTree::Node>& nodes = run.callTree->nodes;
    ASSERT_EQ(nodes.size(), 3U);
    EXPECT_EQ(nodes[2].parent, CallNodeId{1});
    EXPECT_THAT(run.callTree->getCosts(MetricId::Time).totals, ElementsAre(1, 2, 4));
}

TEST(Tau, ReportsThreadThatOutlastsItsProcess)
{
    const auto run = loadRunFromFiles({{"profile.0.0.0", createThreadFile({{".TAU application", 10}})},
                                       {"profile.0.0.1", createThreadFile({{".TAU application", 10}})},
                                       {"profile.0.0.2", createThreadFile({{".TAU application", 40}})}});
    EXPECT_THAT(getDataLossText(run), testing::StartsWith("profile.0.0.2 ran longer than the main thread"));
}

TEST(Tau, ReportsThreadWithoutTimeMetric)
{
    Files files = prefixPaths("MULTI__TIME", createTauTextFiles(createSolverSample({1, 1, 2})));
    files.merge(prefixPaths("MULTI__PAPI_FP_OPS",
                            createTauTextFiles(createSolverSample({1, 1, 3}), {"PAPI_FP_OPS"})));
    EXPECT_THAT(getDataLossText(loadRunFromFiles(files)), HasSubstr("no time for profile.0.0.2"));
}

TEST(Tau, IsNotHealthyWithMissingRank)
{
    Files files = {{"profile.0.0.0", createThreadFile({{"a", 10}})},
                   {"profile.1.0.0", createThreadFile({{"a", 10}})},
                   {"profile.2.0.0", createThreadFile({{"a", 10}})}};
    EXPECT_EQ(analyzeRun(std::make_shared<const toposcope::Run>(loadRunFromFiles(files))).isHealthy, true);
    files.erase("profile.1.0.0");
    EXPECT_EQ(analyzeRun(std::make_shared<const toposcope::Run>(loadRunFromFiles(files))).isHealthy,
              std::nullopt);
}

TEST(Tau, NamesLimitOfTimerCount)
{
    EXPECT_THAT(getTextError(createThreadFile({{"a", 1}, {"b", 2}}).replace(0, 1, "1")),
                HasSubstr("more timers than the 1 that"));
    EXPECT_THAT(getTextError("99999999999 templated_functions\n#\n"),
                HasSubstr("more timers than the limit of 10,000,000"));
}

TEST(XmlReader, NamesLimitOfInfiniteDocument)
{
    for (const char* repeatedText : {"text", "<a/>", "<a>", "- "}) {
        Progress progress;
        QByteArray prefix = repeatedText[0] == '-' ? "<root><!--" : "<root>";
        XmlReader xml([&] { return std::exchange(prefix, {}) + QByteArray(repeatedText).repeated(1000); },
                      limits::mebibyte, progress);
        ASSERT_TRUE(xml.enterNextChild());
        EXPECT_THAT(captureReadError([&] { xml.skipElement(); }), HasSubstr("than the limit of 1 MiB"));
    }
}

TEST(Tau, KeepsTheLastSnapshotOfAThread)
{
    const std::string laterSnapshot =
        "<profile_xml><profile thread=\"t0\"><interval_data metrics=\"0\">0 1 0 2e7 2e7"
        "</interval_data></profile></profile_xml>";
    EXPECT_THAT(loadText(createTauMergedXml(createSolverSample({1, 2, 1})) + laterSnapshot)
                    .runs[0]
                    .getActiveTime()
                    .values,
                ElementsAre(20, 12));
}

TEST(Tau, ReportsCauseOfInvalidInput)
{
    const CallTreeSample sample = createSolverSample({1, 2, 1});
    EXPECT_THAT(getImportError(createTauTextFiles(sample, {"PAPI_TOT_CYC"})),
                HasSubstr("no time, only PAPI_TOT_CYC"));
    EXPECT_THAT(getTextError(createTauPacked(sample, {"PAPI_L1_DCM"})), HasSubstr("TAU_METRICS"));
    EXPECT_THAT(getTextError(createTauPacked(sample).replace(13, 1, "\3")),
                HasSubstr("only 1 and 2 are read"));
    EXPECT_THAT(getTextError(replaceAll(createTauMergedXml(sample), "\n3 ", "\n99 ")),
                HasSubstr("timer that is not defined"));
    EXPECT_THAT(getImportError({{"profile.0.0.0",
                                 replaceAll(createThreadFile({{"a", 1}, {"b", 2}}), "2.000000E", "2,0E")}}),
                HasSubstr("profile.0.0.0, line 4: expected a timer"));
    EXPECT_THAT(getTextError(replaceAll(createThreadFile({{"a", 1}}), "1.000000E+06", "nan")),
                HasSubstr("damaged"));
    EXPECT_THAT(getImportError({{"profile.0.0.0", ""}}), HasSubstr("empty"));
}

} // namespace
} // namespace toposcope::test
