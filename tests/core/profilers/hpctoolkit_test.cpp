#include "core/io/binary_reader.h"
#include "tests/core/profilers/profile_fixtures.h"
#include "tests/support/call_tree_sample.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
/// Returns a run with one thread, on which `calls` take 1 s, 2 s, 4 s and so on.
Run loadRunFromCalls(std::vector<SampleCall> calls)
{
    CallTreeSample sample = createSolverSample({1, 1, 1});
    sample.calls = std::move(calls);
    sample.getExclusiveSeconds = [](std::size_t call, std::size_t) { return 1U << call; };
    return loadRunFromFiles(createHpcToolkitDatabase(sample));
}

TEST(HpcToolkit, ImportsRunMetadata)
{
    const Report report = loadPath(
        TemporaryDirectory(createHpcToolkitDatabase(createSolverSample(), "CPUTIME (sec)")).getPath());
    const auto& run = report.runs[0];
    EXPECT_EQ(report.title, "solver");
    EXPECT_THAT(run.nodeNames, ElementsAre("host-0", "host-1"));
    EXPECT_EQ(run.measurement.clock, Measurement::Clock::Cpu);
    EXPECT_TRUE(run.measurement.isSampled() && run.measurement.isSamplingPeriodAssumed);
    EXPECT_EQ(run.placement.getMostUsedCpu(5), 5);
    EXPECT_EQ(getFunctionByName(run, "MPI_Init").module, "libother.so.1");
}

TEST(HpcToolkit, ExcludesInnerLoopsAndCalleesFromLoopTime)
{
    const auto run = loadRunFromCalls({{"main", -1, SampleCall::Kind::Work, 10},
                                       {"", 0, SampleCall::Kind::Loop, 12},
                                       {"", 1, SampleCall::Kind::Loop, 14},
                                       {"step", 2, SampleCall::Kind::Work, 50}});
    std::vector<std::pair<int, double>> loops;
    for (const Frame& frame : run.profile->frames) {
        if (frame.isLoop() && run.profile->frames[frame.enclosingFunction].name == u"main")
            loops.emplace_back(frame.source.firstLine, frame.times.getValue(0));
    }
    EXPECT_THAT(loops, ElementsAre(Pair(12, 2), Pair(14, 4)));
    EXPECT_EQ(getFunctionByName(run, "main").times.getValue(0), 7);
    EXPECT_EQ(getFunctionByName(run, "main").source.toString(), "solver.c:10-14");
    EXPECT_EQ(run.wallTime, 15);
}

TEST(HpcToolkit, CountsWaitSubtreeAsWaiting)
{
    const auto run = loadRunFromCalls({{"main", -1, SampleCall::Kind::Work, 10},
                                       {"memcpy", 0},
                                       {"PMPI_Recv", 0},
                                       {"progress", 2},
                                       {"memcpy", 3},
                                       {"gomp_team_barrier_wait", 0},
                                       {"main._omp_fn.1", 5, SampleCall::Kind::Work, 20},
                                       {"__GI___poll", 0}});
    EXPECT_THAT(getMetricValues(run, u"mpi_time"), ElementsAre(4 + 8 + 16));
    EXPECT_THAT(getMetricValues(run, u"omp_time"), ElementsAre(32));
    EXPECT_THAT(getMetricValues(run, u"useful_time"), ElementsAre(1 + 2 + 64));
    EXPECT_EQ(getFunctionByName(run, "__GI___poll").activity, Activity::Background);
    EXPECT_THAT(getCallers(run, "progress"), ElementsAre(Pair("main", 8)));
}

TEST(HpcToolkit, DistinguishesProcessesWithEqualIds)
{
    CallTreeSample sample = createSolverSample({1, 2, 2});
    sample.locations[2].rank = sample.locations[3].rank = 0;
    Files files = createHpcToolkitDatabase(sample);
    files["meta.db"] = replaceAll(files["meta.db"], "RANK", "NONE");
    const auto run = loadRunFromFiles(files);
    EXPECT_THAT(run.processOffsets, ElementsAre(0, 2, 4));
    EXPECT_THAT(run.ranks, ElementsAre(noRank, noRank));
}

TEST(HpcToolkit, ReportsCauseOfInvalidInput)
{
    const Files validFiles = createHpcToolkitDatabase(createSolverSample());
    const ByteReader metaReader(validFiles.at("meta.db"));
    const auto getPatchedMetaError = [&](std::uint64_t offset, const std::string& bytes) {
        Files files = validFiles;
        files["meta.db"].replace(offset, bytes.size(), bytes);
        return getImportError(files);
    };
    EXPECT_THAT(getPatchedMetaError(14, "\5"), HasSubstr("version 5"));
    EXPECT_THAT(getPatchedMetaError(metaReader.readAt<std::uint64_t>(56) + 12, "\x18"),
                HasSubstr("development version"));
    EXPECT_THAT(getPatchedMetaError(metaReader.readAt<std::uint64_t>(56) + 8, "\xFF\xFF\xFF\xFF"),
                HasSubstr("past its end"));

    const auto entry = metaReader.readAt<std::uint64_t>(metaReader.readAt<std::uint64_t>(72));
    const std::string rootReference(metaReader.getBytes(entry, 16));
    EXPECT_THAT(getPatchedMetaError(metaReader.readAt<std::uint64_t>(entry + 8), rootReference),
                HasSubstr("has a cycle"));

    EXPECT_THAT(getImportError(createHpcToolkitDatabase(createSolverSample(), "cycles")),
                HasSubstr("no time of CPU threads, only cycles"));
    EXPECT_THAT(getTextError(validFiles.at("profile.db")), HasSubstr("meta.db is missing"));
    EXPECT_THAT(getImportError({{"meta.db", validFiles.at("meta.db")}}), HasSubstr("profile.db is missing"));
}

TEST(HpcToolkit, SuggestsRemedyForUnsupportedOutput)
{
    EXPECT_THAT(getImportError({{"a-000000-000.hpcrun", "HPCRUN-profile____"}}),
                HasSubstr("run hpcstruct and hpcprof"));
    EXPECT_THAT(getTextError("HPCRUN-profile____04.00b"), HasSubstr("run hpcstruct and hpcprof"));
    const TemporaryDirectory legacyDirectory(
        Files{{"experiment.xml", "<?xml version=\"1.0\"?>\n<HPCToolkitExperiment version=\"2.2\">"}});
    for (const char* name : {"", "experiment.xml"})
        EXPECT_THAT(captureReadError([&] { loadPath(legacyDirectory.getPath(name)); }),
                    HasSubstr("older version"));
}

} // namespace
} // namespace toposcope::test
