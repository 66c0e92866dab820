#include "tests/support/call_tree_sample.h"
#include "tests/support/import_helpers.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Edits = std::vector<std::pair<std::string, std::string>>;

std::string createCubexWithEdits(const CallTreeSample& sample, const Edits& edits,
                                 const CubeStyle& style = {})
{
    Files members = createCubeMembers(sample, style);
    for (const auto& [searchText, replacement] : edits)
        members["anchor.xml"] = replaceAll(members["anchor.xml"], searchText, replacement);
    return createCubex(members);
}

Edits::value_type createRegionEdit(const std::string& name, const std::string& paradigm,
                                   const std::string& role, const std::string& newName = {})
{
    return {name + "</name>\n<paradigm>compiler</paradigm>\n<role>function",
            (newName.empty() ? name : newName) + "</name>\n<paradigm>" + paradigm + "</paradigm>\n<role>" +
                role};
}

TEST(Cube, ImportsRunMetadata)
{
    const Report report = loadText(createCubexWithEdits(
        createSolverSample(), {createRegionEdit("main", "measurement", "artificial", "solver")}));
    const auto& run = report.runs[0];
    EXPECT_EQ(report.title, "solver");
    EXPECT_EQ(run.measurement.tool, "Score-P 8.4");
    EXPECT_FALSE(run.measurement.isSampled());
    EXPECT_THAT(run.nodeNames, ElementsAre("cn0", "cn1"));
    EXPECT_THAT(run.ompRanks, ElementsAre(0, 1, 0, 1, 0, 1, 0, 1));
    EXPECT_EQ(getMetricValues(run, u"visits"), std::vector(8, 7.0));
    EXPECT_EQ(getFunctionByName(run, "solver").activity, Activity::Compute);
    EXPECT_EQ(getFunctionByName(run, "solver").module, "uninstrumented code");
}

TEST(Cube, ClassifiesByParadigmAndRole)
{
    const std::vector<std::tuple<const char*, const char*, Activity>> cases = {
        {"openmp", "loop", Activity::Compute},
        {"openmp", "critical sblock", Activity::Compute},
        {"openmp", "critical", Activity::OpenMp},
        {"openmp", "wrapper", Activity::OpenMp},
        {"openmp", "atomic", Activity::Atomic},
        {"pthread", "thread wait", Activity::Lock},
        {"mpi", "artificial", Activity::Compute},
        {"cuda", "implicit barrier", Activity::Compute},
        {"measurement", "artificial", Activity::Background}};
    for (const auto& [paradigm, role, activity] : cases) {
        const Report report = loadText(createCubexWithEdits(createSolverSample({1, 1, 1}),
                                                            {createRegionEdit("report", paradigm, role)}));
        EXPECT_EQ(getFunctionByName(report.runs[0], "report").activity, activity) << paradigm << ' ' << role;
    }
}

TEST(Cube, CountsMpiInitSubtreeAsStartup)
{
    CallTreeSample sample = createSolverSample({1, 2, 1});
    sample.calls[2].parent = 1;
    EXPECT_THAT(getMetricValues(loadText(createCubex(sample)).runs[0], u"startup_time"),
                ElementsAre(7.5, 11.5));
}

TEST(Cube, CountsTaskInTwoTreesOnce)
{
    CallTreeSample sample = createSolverSample({1, 1, 1});
    sample.calls = {{"main", -1}, {"job", 0}, {"TASKS", 0}, {"job", 2}};
    sample.getExclusiveSeconds = [](std::size_t call, std::size_t) {
        return std::array{1.0, 5.0, 0.0, 5.0}.at(call);
    };
    const Edits twoRootEdits = {{"</cnode>\n<cnode id=\"1\"", "</cnode>\n</cnode>\n<cnode id=\"1\""},
                                {"</cnode>\n</program>", "</program>"},
                                createRegionEdit("job", "openmp", "task")};
    EXPECT_EQ(
        loadText(createCubexWithEdits(sample, twoRootEdits, {.hasExclusiveTime = true})).runs[0].wallTime, 6);
}

TEST(Cube, ExcludesTaskTreeFromProgramRoot)
{
    CallTreeSample sample = createSolverSample({1, 1, 1});
    sample.calls = {{"main", -1}, {"job", 0}, {"TASKS", 0}, {"job", 2}};
    // The inclusive time of the root is 6 s, without the 5 s below TASKS.
    sample.getExclusiveSeconds = [](std::size_t call, std::size_t) {
        return std::array{-4.0, 5.0, 0.0, 5.0}.at(call);
    };
    const Edits edits = {createRegionEdit("job", "openmp", "untied task"),
                         createRegionEdit("TASKS", "measurement", "artificial")};
    EXPECT_EQ(loadText(createCubexWithEdits(sample, edits)).runs[0].wallTime, 6);
}

TEST(Cube, TakesRankFromProcessName)
{
    const auto run = loadText(createCubexWithEdits(createSolverSample({1, 2, 1}),
                                                   {{"Rank 1</name>\n<rank>1", "Rank 1</name>\n<rank>2"}}))
                         .runs[0];
    EXPECT_THAT(run.ranks, ElementsAre(0, 1));
    EXPECT_FALSE(run.diagnostics.hasDataLoss());
}

TEST(Cube, NamesNodeByIndexWithoutHostName)
{
    const Edits edits = {{"<class>node<", "<class>nodecard<"}, {"node cn", "nodecard "}};
    EXPECT_THAT(loadText(createCubexWithEdits(createSolverSample(), edits)).runs[0].nodeNames,
                ElementsAre("nodecard0", "nodecard1"));
}

TEST(Cube, WarnsAboutAggregatedThreads)
{
    EXPECT_THAT(loadText(createCubex(createSolverSample()))
                    .runs[0]
                    .diagnostics.getMessages(Diagnostic::Severity::Warning),
                testing::IsEmpty());
    const Report report =
        loadText(createCubexWithEdits(createSolverSample(), {{"OMP thread 1", "aggregated threads"}}));
    EXPECT_THAT(report.runs[0].diagnostics.getMessages(Diagnostic::Severity::Warning).join(' ').toStdString(),
                HasSubstr("sums of several"));
}

TEST(Cube, ImportsOneRunFromScalascaDirectory)
{
    const TemporaryDirectory tempDirectory(
        {{"profile.cubex", createCubex(createSolverSample())},
         {"summary.cubex", createCubex(createSolverSample(), {.idleSeconds = 1})},
         {"scorep.cfg", "SCOREP_ENABLE_PROFILING=true"}});
    EXPECT_EQ(loadPath(tempDirectory.getPath()).runs.size(), 1U);
    EXPECT_THAT(loadPath(tempDirectory.getPath("scorep.cfg")).inputFiles,
                testing::Contains(tempDirectory.getPath("profile.cubex")));
}

TEST(Cube, ImportsExtractedArchive)
{
    const TemporaryDirectory tempDirectory(createCubeMembers(createSolverSample()));
    for (const char* name : {"", "anchor.xml", "1.data"})
        EXPECT_EQ(loadPath(tempDirectory.getPath(name)).runs[0].wallTime, 12) << name;
}

TEST(Cube, SumsLargeRowsInChunks)
{
    Random random(3);
    const CallTreeSample sample = createRandomCallTree(random, {1, 1, 8200}, 3);
    const auto run = loadText(createCubex(sample)).runs[0];
    for (const Index thread : {0, 8191, 8192, 8199})
        EXPECT_NEAR(run.getActiveTime()[thread], sample.getInclusiveSeconds(0, thread), 1e-9);
}

TEST(Cube, ReportsCauseOfInvalidInput)
{
    const CallTreeSample sample = createSolverSample({1, 2, 1});
    const std::vector<std::pair<Edits::value_type, const char*>> cases = {
        {{"version=\"4.4\"", "version=\"5.0\""}, "only version 4"},
        {{"<uniq_name>time", "<uniq_name>other"}, "no metric named time"},
        {{"DOUBLE", "HISTOGRAM(4)"}, "is stored as"},
        {{"calleeId=\"3\"", "calleeId=\"77\""}, "region that is not defined"},
        {{"location Id=\"1\"", "location Id=\"9\""}, "without a gap"},
        {{"</cube>", ""}, "anchor.xml is cut short"},
        {{"<type>thread", "<type>gpu"}, "no CPU thread"}};
    for (const auto& [edit, cause] : cases)
        EXPECT_THAT(getTextError(createCubexWithEdits(sample, {edit})), HasSubstr(cause));

    Files members = createCubeMembers(sample);
    members["1.index"].replace(18, 4, "\xFF\xFF\xFF\x7F");
    EXPECT_THAT(getTextError(createCubex(members)), HasSubstr("past its end"));
    members.erase("1.index");
    EXPECT_THAT(getTextError(createCubex(members)), HasSubstr("the data of the metric time is missing"));
    members.erase("anchor.xml");
    EXPECT_THAT(getTextError(createCubex(members)), HasSubstr("no anchor.xml"));
}

TEST(Cube, SuggestsRemedyForUnsupportedOutput)
{
    const auto getDirectoryError = [](const Files& files) {
        return captureReadError([&] { loadPath(TemporaryDirectory(files).getPath()); });
    };
    EXPECT_THAT(getDirectoryError({{"traces.otf2", "x"}, {"scorep.cfg", ""}}),
                HasSubstr("SCOREP_ENABLE_PROFILING"));
    EXPECT_THAT(getDirectoryError({{"scorep.cfg", ""}}), HasSubstr("ended normally"));
    EXPECT_THAT(getDirectoryError({{"epitome.cube", ""}}), HasSubstr("cube3to4"));
    EXPECT_THAT(getTextError("<?xml version=\"1.0\"?>\n<cube version=\"3.0\">"), HasSubstr("cube3to4"));
}

} // namespace
} // namespace toposcope::test
