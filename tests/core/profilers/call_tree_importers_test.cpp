#include "tests/core/profilers/profile_fixtures.h"
#include "tests/support/call_tree_sample.h"

#include <gmock/gmock.h>

// Tests common to all call tree importers, in each variant of their file formats.

namespace toposcope::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

struct FormatVariant {
    std::string name;
    std::function<Files(const CallTreeSample&)> createFiles;
    /// TAU appends "()" to MPI function names.
    QString mpiSuffix = {};
};

void PrintTo(const FormatVariant& variant, std::ostream* out) // NOLINT(readability-identifier-naming)
{
    *out << variant.name;
}

FormatVariant createCubeVariant(const std::string& name, CubeStyle style)
{
    return {name, [style](const CallTreeSample& sample) {
                return Files{{"profile.cubex", createCubex(sample, style)}};
            }};
}

std::vector<FormatVariant> createAllVariants()
{
    return {
        createCubeVariant("Cube", {}),
        createCubeVariant("CubeWithWrongChecksums", {.hasWrongChecksums = true}),
        createCubeVariant("CubeBigEndianCompressed", {.byteOrder = std::endian::big, .isCompressed = true}),
        createCubeVariant("CubeDenseExclusive", {.hasDenseIndex = true, .hasExclusiveTime = true}),
        createCubeVariant("ScalascaSummary", {.idleSeconds = 3}),
        {"TauText", [](const auto& sample) { return createTauTextFiles(sample); }, "()"},
        {"TauMulti",
         [](const auto& sample) { return prefixPaths("MULTI__TIME", createTauTextFiles(sample)); }, "()"},
        {"TauPacked",
         [](const auto& sample) { return Files{{"run.ppk", compressGzip(createTauPacked(sample))}}; }, "()"},
        {"TauMerged",
         [](const auto& sample) { return Files{{"tauprofile.xml", createTauMergedXml(sample)}}; }, "()"},
        {"HpcToolkit", [](const auto& sample) { return createHpcToolkitDatabase(sample); }},
    };
}

class Profilers : public testing::TestWithParam<FormatVariant> {
protected:
    static toposcope::Run loadRun(const CallTreeSample& sample)
    {
        return loadPath(TemporaryDirectory(GetParam().createFiles(sample)).getPath()).runs.at(0);
    }
    static void expectSolverTimes(const Report& report)
    {
        ASSERT_EQ(report.runs.size(), 1U);
        EXPECT_THAT(report.runs[0].getActiveTime().values, ElementsAre(8, 8, 8, 8, 8, 8, 8, 12));
    }
};

TEST_P(Profilers, ImportsTopologyTimesAndCallers)
{
    const toposcope::Run run = loadRun(createSolverSample());
    EXPECT_THAT(run.pids, ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(run.nodeOffsets, ElementsAre(0, 2, 4));
    EXPECT_THAT(run.ranks, ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(run.tids, ElementsAre(0, 1, 0, 1, 0, 1, 0, 1));
    EXPECT_EQ(run.wallTime, 12);
    EXPECT_THAT(getMetricValues(run, u"useful_time"),
                ElementsAre(4.25, 4.25, 4.25, 4.25, 4.25, 4.25, 4.25, 8.25));
    for (const auto& [key, seconds] :
         {std::pair(u"waiting_time", 3.75), {u"mpi_time", 3.25}, {u"omp_time", 0.5}, {u"startup_time", 1}})
        EXPECT_EQ(getMetricValues(run, key), std::vector(8, seconds))
            << QString::fromUtf16(key).toStdString();
    EXPECT_EQ(run.findColumn(u"pthread_time"), nullptr);
    EXPECT_THAT(getFunctionByName(run, "solve").source.toString().toStdString(),
                testing::StartsWith("solver.c:40"));
    EXPECT_THAT(getCallers(run, "MPI_Allreduce" + GetParam().mpiSuffix),
                ElementsAre(Pair("solve", DoubleNear(16, 1e-9)), Pair("report", DoubleNear(2, 1e-9))));
}

TEST_P(Profilers, RoundTripsPerThreadFunctionTimes)
{
    Random random(1);
    for (int trial = 0; trial < 3; ++trial) {
        const CallTreeSample sample =
            createRandomCallTree(random, {1 + random.drawIndex(2), 2, 1 + random.drawIndex(3)}, 45);
        const toposcope::Run run = loadRun(sample);
        ASSERT_EQ(run.getThreadCount(), sample.locations.size());
        for (std::size_t call = 0; call < sample.calls.size(); ++call) {
            const bool isMpi = sample.calls[call].kind == SampleCall::Kind::Mpi;
            const Frame& frame = getFunctionByName(run, QString::fromStdString(sample.calls[call].name) +
                                                            (isMpi ? GetParam().mpiSuffix : ""));
            EXPECT_EQ(frame.activity, isMpi ? Activity::Mpi : Activity::Compute);
            for (const Index thread : run.getThreads())
                ASSERT_NEAR(frame.times.getValue(thread), sample.getExclusiveSeconds(call, thread), 1e-7)
                    << call;
        }
    }
}

TEST_P(Profilers, RoundTripsCallTree)
{
    Random random(4);
    const CallTreeSample sample = createRandomCallTree(random, {1, 2, 2}, 30);
    const toposcope::Run run = loadRun(sample);
    const CallTree& tree = *run.callTree;
    std::vector<CallNodeId> nodeByCall;
    for (const auto& [index, call] : std::views::enumerate(sample.calls)) {
        const QString name = QString::fromStdString(call.name) +
                             (call.kind == SampleCall::Kind::Mpi ? GetParam().mpiSuffix : "");
        const CallNodeId parent = call.parent < 0 ? CallNodeId::None : nodeByCall[call.parent];
        const auto it = std::ranges::find_if(tree.nodes, [&](const CallTree::Node& node) {
            return node.parent == parent && tree.getFrame(node.frame).name == name;
        });
        ASSERT_NE(it, tree.nodes.end()) << call.name;
        nodeByCall.push_back(CallNodeId{static_cast<Index>(it - tree.nodes.begin())});
        const ThreadValues times = tree.getCosts(MetricId::Time).getThreadValues(nodeByCall.back());
        for (const Index thread : run.getThreads())
            ASSERT_NEAR(times.getValue(thread), sample.getExclusiveSeconds(index, thread), 1e-7) << call.name;
    }
    // A sampling profiler has no visit counts.
    if (!run.measurement.isSampled()) {
        EXPECT_EQ(tree.metrics.at(1).metric.key, "visits");
        EXPECT_EQ(tree.metrics.at(1).getTotal(nodeByCall.back()), run.getThreadCount());
    }
}

TEST_P(Profilers, ReportsMissingRanksAndThreads)
{
    EXPECT_EQ(getDataLossText(loadRun(createSolverSample({1, 3, 3}))), "");
    CallTreeSample sample = createSolverSample({1, 3, 3});
    std::erase_if(sample.locations, [](const SampleLocation& location) {
        return location.rank == 1 || (location.rank == 2 && location.thread == 0) ||
               (location.rank == 0 && location.thread == 1);
    });
    EXPECT_THAT(
        getDataLossText(loadRun(sample)),
        testing::AllOf(HasSubstr("for rank 1,"), HasSubstr("thread 1 of rank 0 and thread 0 of rank 2")));
}

TEST_P(Profilers, OpensFromAnyPlainOrGzippedFile)
{
    for (const bool isGzipped : {false, true}) {
        Files files;
        for (const auto& [name, bytes] : GetParam().createFiles(createSolverSample()))
            files[isGzipped ? name + ".gz" : name] = isGzipped ? compressGzip(bytes) : bytes;
        const TemporaryDirectory tempDirectory(files);
        expectSolverTimes(loadPath(tempDirectory.getPath()));
        for (const std::string& name : {files.begin()->first, files.rbegin()->first}) {
            const Report report = loadPath(tempDirectory.getPath(QString::fromStdString(name)));
            expectSolverTimes(report);
            EXPECT_EQ(report.inputFiles.size(), std::ssize(files));
        }
    }
}

TEST_P(Profilers, OpensFromArchiveAndPipe)
{
    const Files files = GetParam().createFiles(createSolverSample());
    const TemporaryDirectory tempDirectory;
    writeArchive(tempDirectory.getPath("run.tar.gz").toStdString(), prefixPaths("run", files));
    expectSolverTimes(loadPath(tempDirectory.getPath("run.tar.gz")));
    expectSolverTimes(loadText(readFile(tempDirectory.getPath("run.tar.gz"))));
    if (files.size() == 1)
        expectSolverTimes(loadText(files.begin()->second));
}

TEST_P(Profilers, SkipsGpuStreamsWithNote)
{
    CallTreeSample sample = createSolverSample({1, 2, 2});
    sample.locations[1].isGpu = true;
    const toposcope::Run run = loadRun(sample);
    EXPECT_THAT(run.getActiveTime().values, ElementsAre(8, 8, 12));
    EXPECT_THAT(run.diagnostics.getMessages(Diagnostic::Severity::Note).join(' ').toStdString(),
                HasSubstr("1 GPU stream"));
    EXPECT_THAT(getCallers(run, "solve"), ElementsAre(Pair("main", DoubleNear(16, 1e-9))));
}

TEST_P(Profilers, RedactsLoginName)
{
    const Report report =
        loadPath(TemporaryDirectory(GetParam().createFiles(createSolverSample())).getPath());
    const toposcope::Run& run = report.runs.at(0);
    QStringList importedStrings = run.diagnostics.getMessages(Diagnostic::Severity::Note) +
                                  run.diagnostics.getMessages(Diagnostic::Severity::Warning) +
                                  QStringList{report.title, run.measurement.tool};
    for (const Setting& setting : run.settings)
        importedStrings << setting.value;
    for (const Frame& frame : run.profile->frames)
        importedStrings << frame.name << frame.module << frame.source.file;
    EXPECT_THAT(importedStrings.join(' ').toStdString(),
                testing::AllOf(HasSubstr("solver.c"), testing::Not(HasSubstr("alice"))));
}

TEST_P(Profilers, RejectsProfileWithoutTime)
{
    CallTreeSample sample = createSolverSample({1, 2, 1});
    sample.getExclusiveSeconds = [](std::size_t, std::size_t) { return 0; };
    EXPECT_THAT(captureReadError([&] { loadRun(sample); }), HasSubstr("no time"));
}

/// Only padding and data after the times may be truncated without an error.
TEST_P(Profilers, DetectsTruncatedFile)
{
    const Files files = GetParam().createFiles(createSolverSample());
    const auto& [name, bytes] = *files.rbegin();
    const TemporaryDirectory tempDirectory(files);
    int rejectedCount = 0;
    for (std::size_t truncationStep = 1; truncationStep < 24; ++truncationStep) {
        tempDirectory.addFiles({{name, bytes.substr(0, bytes.size() * truncationStep / 24)}});
        const std::string error =
            captureReadError([&] { expectSolverTimes(loadPath(tempDirectory.getPath())); });
        rejectedCount += !error.empty();
        EXPECT_THAT(error, testing::AnyOf("", HasSubstr("cut short")));
    }
    EXPECT_GE(rejectedCount, 19);
}

/// Returns `files` with one random byte changed.
Files corruptOneByte(Files files, Random& random)
{
    std::string& bytes = std::next(files.begin(), static_cast<int>(random.drawIndex(files.size())))->second;
    bytes[random.drawIndex(bytes.size())] ^= static_cast<char>(1 + random.drawIndex(255));
    return files;
}

/// A changed byte gives either a ReadError or a consistent run. Most bytes of these files are not
/// checksummed, so both must occur, except under compression.
TEST_P(Profilers, HandlesRandomCorruption)
{
    const Files files = GetParam().createFiles(createSolverSample({1, 2, 1}));
    const TemporaryDirectory tempDirectory(files);
    Random random(2);
    int openedCount = 0;
    int rejectedCount = 0;
    for (int trial = 0; trial < 80; ++trial) {
        tempDirectory.addFiles(corruptOneByte(files, random));
        rejectedCount +=
            !captureReadError([&] {
                 const toposcope::Run run = loadPath(tempDirectory.getPath()).runs.at(0);
                 for (const Index thread : run.getThreads()) {
                     const double usefulSeconds = getMetricValues(run, metric::usefulTime).at(thread);
                     EXPECT_TRUE(usefulSeconds >= 0 && usefulSeconds <= run.getActiveTime()[thread]) << trial;
                 }
                 ++openedCount;
             }).empty();
    }
    EXPECT_GE(rejectedCount, 4);
    EXPECT_GE(openedCount, GetParam().name == "TauPacked" ? 0 : 4);
}

/// Zeroes each 512-byte sector of `files` in turn, which must either be rejected or leave the times
/// unchanged.
void expectZeroedSectorsAreDetected(const Files& files)
{
    const TemporaryDirectory tempDirectory(files);
    const toposcope::Run expectedRun = loadPath(tempDirectory.getPath()).runs.at(0);
    int rejectedCount = 0;
    for (const auto& [name, bytes] : files) {
        for (std::size_t offset = 0; offset + 512 <= bytes.size(); offset += 512) {
            tempDirectory.addFiles({{name, std::string(bytes).replace(offset, 512, 512, '\0')}});
            rejectedCount += !captureReadError([&] {
                                  const toposcope::Run run = loadPath(tempDirectory.getPath()).runs.at(0);
                                  for (const QStringView key : {metric::activeTime, metric::usefulTime})
                                      EXPECT_EQ(getMetricValues(run, key), getMetricValues(expectedRun, key))
                                          << name << ' ' << offset;
                              }).empty();
        }
        tempDirectory.addFiles({{name, bytes}});
    }
    EXPECT_GE(rejectedCount, 10);
}

TEST(BinaryProfiles, DetectsZeroedTimesByVisits)
{
    Files members = createCubeMembers(createSolverSample({1, 300, 1}));
    std::string& timeRows = members["1.data"];
    timeRows.replace(timeRows.size() - 2400, 2400, 2400, '\0');
    EXPECT_THAT(getTextError(createCubex(members)), HasSubstr("exactly 0 s on threads that visited it"));
}

TEST(BinaryProfiles, DetectsZeroedSectors)
{
    Random random(5);
    const CallTreeSample sample = createRandomCallTree(random, {1, 4, 3}, 30);
    expectZeroedSectorsAreDetected({{"profile.cubex", createCubex(sample, {.hasMaxTime = true})}});
    expectZeroedSectorsAreDetected(createHpcToolkitDatabase(sample));
    expectZeroedSectorsAreDetected({{"run.ppk", createTauPacked(sample)}});
}

INSTANTIATE_TEST_SUITE_P(, Profilers, testing::ValuesIn(createAllVariants()),
                         testing::PrintToStringParamName());

TEST(MixedProfilers, ReportsDanglingLinkAsLostRun)
{
    const std::string profile = createCubex(createSolverSample());
    const TemporaryDirectory directory(
        {{"a/profile.cubex", profile}, {"b/profile.cubex", profile}, {"c/log", ""}});
    std::filesystem::create_symlink("missing", directory.getPath("c/profile.cubex").toStdString());
    EXPECT_TRUE(loadPath(directory.getPath()).runs.at(0).diagnostics.hasLostRun());
}

TEST(MixedProfilers, ImportsAsOneStudy)
{
    Files files = prefixPaths("a", {{"profile.cubex", createCubex(createSolverSample({1, 1, 1}))}});
    files.merge(prefixPaths("b", createTauTextFiles(createSolverSample({1, 2, 1}))));
    files.merge(prefixPaths("c", createHpcToolkitDatabase(createSolverSample({1, 4, 1}))));
    files["c-measurements/solver-000000-000.hpcrun"] = "HPCRUN-profile____";
    files["d.ppk"] = compressGzip(createTauPacked(createSolverSample({1, 8, 1})));
    files["pom.xml"] = "<project/>";
    const TemporaryDirectory tempDirectory(files);
    writeArchive(tempDirectory.getPath("all.zip").toStdString(), files);
    for (const QString& path : {tempDirectory.getPath(), tempDirectory.getPath("all.zip")}) {
        std::vector<std::pair<QString, Index>> runs;
        for (const toposcope::Run& run : loadPath(path).runs) {
            runs.emplace_back(run.formatKey, run.getThreadCount());
            EXPECT_THAT(run.diagnostics.getMessages(Diagnostic::Severity::Note), testing::IsEmpty());
        }
        EXPECT_THAT(runs,
                    ElementsAre(Pair("cube", 1), Pair("tau", 2), Pair("hpctoolkit", 4), Pair("tau", 8)));
    }
}

} // namespace
} // namespace toposcope::test
