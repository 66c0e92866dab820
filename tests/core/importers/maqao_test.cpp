#include "tests/support/import_helpers.h"

#include <QFile>

#include <gmock/gmock.h>

#include <cmath>

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::Not;
using testing::Pointwise;

const std::string csvDirectory = "shared/lprof_npsu_run_0/";
const std::string secondProfilePath = csvDirectory + "lprof_functions_cn1_41000_41001.csv";

Report loadFiles(const Files& files)
{
    return loadPath(TemporaryDirectory(files).getPath());
}

auto isNearValues(const std::vector<double>& values)
{
    return Pointwise(DoubleNear(1e-4), values);
}

const Frame& getFrameByName(const toposcope::Run& run, const QString& name)
{
    return run.profile->frames.at(std::ranges::find(run.profile->frames, name, &Frame::name) -
                                  run.profile->frames.begin());
}

std::vector<double> getFrameTimes(const toposcope::Run& run, const QString& name)
{
    return run.profile->getFrameTimes(
        static_cast<Index>(&getFrameByName(run, name) - run.profile->frames.data()));
}

/// Returns a run with three threads of 10, 8 and 6 s, each with nested loops, on two sockets with hardware
/// threads.
SampleRun createDetailedRun()
{
    SampleRun run = createRunFromTimes({{10, 8, 6}});
    run.wallTime = 12.5;
    run.hardware = {2, 2, 4, 2};
    run.visitThreads([](SampleThread& thread, ThreadPosition position) {
        thread.frames = {
            {"kernel<a;b>",
             "app",
             thread.activeSeconds - 1,
             "vec.h:3-4,k.c:10-20,k.c:30-40",
             {{"7", "app", 1, "k.c:12-38"}, {"8", "app", thread.activeSeconds - 3, "k.c:14-16"}}},
            {"operator+", "app", 1}};
        thread.slices = {position.thread == 0 ? 1.0 : 0.0, 0.5};
    });
    run.nodes[0].processes[0].threads[1].otherCpus = {{9, 0.75}};
    return run;
}

Files createSingleRunExperiment(const SampleRun& run)
{
    return createExperiment({&run, 1});
}

class MaqaoLayouts : public testing::TestWithParam<Files (*)(Runs, const ReportStyle&)> {
protected:
    static toposcope::Run loadRun(const SampleRun& run)
    {
        return loadFiles(GetParam()({&run, 1}, {})).runs.at(0);
    }
};

INSTANTIATE_TEST_SUITE_P(, MaqaoLayouts, testing::Values(createExperiment, createHtmlDirectory),
                         [](const auto& info) { return info.index == 0 ? "Experiment" : "Pages"; });

TEST_P(MaqaoLayouts, ImportsFunctionsAndExclusiveLoopTimes)
{
    const toposcope::Run run = loadRun(createDetailedRun());
    EXPECT_EQ(joinMessages(run), "");
    ASSERT_TRUE(run.profile);
    EXPECT_THAT(getFrameTimes(run, "kernel<a;b>"), isNearValues({9, 7, 5}));
    EXPECT_THAT(getFrameTimes(run, "operator+"), isNearValues({1, 1, 1}));
    EXPECT_THAT(getFrameTimes(run, "Loop 7"), isNearValues({1, 1, 1}));
    EXPECT_THAT(getFrameTimes(run, "Loop 8"), isNearValues({7, 5, 3}));
    EXPECT_EQ(getFrameByName(run, "Loop 8").source.toString(), "k.c:14-16");
    EXPECT_EQ(run.profile->frames[getFrameByName(run, "Loop 8").enclosingFunction].name, "kernel<a;b>");
}

TEST_P(MaqaoLayouts, ImportsWallTimeHardwareAndPlacement)
{
    const toposcope::Run run = loadRun(createDetailedRun());
    EXPECT_EQ(run.wallTime, 12.5);
    EXPECT_EQ(run.hardware.cpuModel, "Synthetic CPU");
    EXPECT_EQ(std::tuple(run.hardware.socketCount, run.hardware.coreCount, run.hardware.hardwareThreadCount),
              std::tuple(2, 8, 16));
    ASSERT_EQ(run.hardware.cpus.size(), 16U);
    const HardwareTopology::Cpu cpu = run.hardware.cpus[13];
    EXPECT_EQ(std::tuple(cpu.number, cpu.core, cpu.socket, cpu.numaDomain), std::tuple(14, 6, 1, 3));
    EXPECT_EQ(run.placement.getMostUsedCpu(0), 0);
    ASSERT_EQ(run.placement.getCpuShares(1).size(), 2U);
    EXPECT_EQ(run.placement.getMostUsedCpu(1), 9);
    EXPECT_FLOAT_EQ(run.placement.getCpuShares(1)[1].share, 0.25F);
}

TEST_P(MaqaoLayouts, CountsOnlyThreadLibraryTimeAsWaiting)
{
    SampleRun sample = createRunFromTimes({{10, 10}});
    sample.visitThreads([](SampleThread& thread, ThreadPosition position) {
        const double lockSeconds = position.thread == 0 ? 0 : 4;
        thread.pthreadSeconds = 10;
        thread.frames = {{"worker", "pthread_demo", 10 - lockSeconds},
                         {"__lll_lock_wait", "libc.so.6", lockSeconds}};
    });
    const toposcope::Run run = loadRun(sample);
    EXPECT_THAT(run.findColumn(metric::usefulTime)->values, isNearValues({10, 6}));
    EXPECT_EQ(run.findColumn(u"pthread_time")->metric.kind, Metric::Kind::Category);
}

TEST_P(MaqaoLayouts, SeparatesStartupTime)
{
    SampleRun sample = createRunFromTimes({{10}, {10}});
    sample.visitThreads([](SampleThread& thread, ThreadPosition) {
        thread.mpiSeconds = 3;
        thread.frames = {{"solve", "app", 7}, {"PMPI_Init", "libmpi.so", 2}, {"MPI_Recv", "libmpi.so", 1}};
    });
    EXPECT_THAT(loadRun(sample).findColumn(metric::startupTime)->values, isNearValues({2, 2}));
    EXPECT_FALSE(loadRun(createDetailedRun()).findColumn(metric::startupTime));
}

TEST_P(MaqaoLayouts, ImportsPerRunMetadataAndDeclaredScaling)
{
    std::vector<SampleRun> runs = {createDetailedRun(), createDetailedRun()};
    runs[1].name = "second";
    runs[1].wallTime = 11;
    const Report report = loadFiles(GetParam()(runs, {.scaling = "weak"}));
    EXPECT_EQ(report.declaredScaling, ScalingKind::Weak);
    EXPECT_EQ(report.runs.at(1).wallTime, 11);
    EXPECT_EQ(report.runs[1].hardware.coreCount, 8);
    EXPECT_EQ(report.runs[1].hardware.cpus.size(), 16U);
    EXPECT_FALSE(loadFiles(GetParam()(runs, {})).declaredScaling);
}

TEST_P(MaqaoLayouts, SkipsCorruptRunAndPreservesRunIndices)
{
    std::vector<SampleRun> runs = {createRunFromTimes({{3.21}}), createDetailedRun()};
    runs[0].name = "broken";
    runs[0].wallTime = 4;
    runs[1].name = "whole";
    Files files = GetParam()(runs, {});
    for (auto& [path, text] : files) {
        if (path.ends_with("topology.html"))
            text = replaceAll(text, ">3.21<", ">junk<");
    }
    const Report report = loadFiles(files);
    ASSERT_EQ(report.runs.size(), 1U);
    EXPECT_THAT(joinMessages(report.runs[0]), HasSubstr("Left out the run broken"));
    EXPECT_EQ(report.runs[0].wallTime, 12.5);
    EXPECT_THAT(getFrameTimes(report.runs[0], "Loop 8"), isNearValues({7, 5, 3}));
}

TEST(Maqao, ExcludesInlinedHeadersFromSourceLines)
{
    EXPECT_EQ(getFrameByName(loadFiles(createSingleRunExperiment(createDetailedRun())).runs[0], "kernel<a;b>")
                  .source.toString(),
              "k.c:10-40");
}

TEST(Maqao, DerivesOrAssumesSamplingPeriod)
{
    SampleRun sample = createRunFromTimes({{10, 9, 0.5}});
    sample.visitThreads([](SampleThread& thread, ThreadPosition position) {
        thread.period = position.thread == 2 ? 0.025 : 0.001;
    });
    const Measurement derivedMeasurement = loadFiles(createSingleRunExperiment(sample)).runs[0].measurement;
    EXPECT_FALSE(derivedMeasurement.isSamplingPeriodAssumed);
    EXPECT_NEAR(derivedMeasurement.getSamplingPeriod(1), 0.001, 1e-6);
    EXPECT_NEAR(derivedMeasurement.getSamplingPeriod(2), 0.025, 1e-6);

    sample.wallTime = 11;
    const Measurement assumedMeasurement = loadFiles(createHtmlDirectory({&sample, 1})).runs[0].measurement;
    EXPECT_TRUE(assumedMeasurement.isSamplingPeriodAssumed);
    EXPECT_EQ(assumedMeasurement.samplingPeriod, 0.005);
    EXPECT_EQ(assumedMeasurement.tool, "MAQAO 2.21.1");
}

TEST(Maqao, ConvertsTimeSlicesToSeconds)
{
    const toposcope::Run run = loadFiles(createSingleRunExperiment(createDetailedRun())).runs[0];
    ASSERT_TRUE(run.timeSeries);
    EXPECT_EQ(run.timeSeries->kind, TimeSeries::Kind::TimeSlices);
    EXPECT_THAT(run.timeSeries->seconds, ElementsAre(6.25, 3.125, 0, 3.125, 0, 3.125));
}

TEST(Maqao, ReportsCorruptOrMissingProfile)
{
    const Files validFiles = createSingleRunExperiment(createDetailedRun());
    const std::string& text = validFiles.at(secondProfilePath);
    for (const std::string& corruptText :
         {std::string(), std::string("junk\n"), text.substr(0, text.size() - 15),
          text.substr(0, text.find('\n') + 1), replaceAll(text, ";7.00;", ";70.00;"),
          replaceAll(text, ";1.00;", ";x;")}) {
        Files files = validFiles;
        files[secondProfilePath] = corruptText;
        const toposcope::Run run = loadFiles(files).runs[0];
        EXPECT_THAT(joinMessages(run), HasSubstr("Left out lprof_functions_cn1_41000_41001.csv"))
            << corruptText;
        EXPECT_THAT(getFrameTimes(run, "Loop 8"), ElementsAre(7, IsNan(), 3));
    }
    for (const std::string& missingPath :
         {secondProfilePath, replaceAll(secondProfilePath, "functions", "loops")}) {
        Files files = validFiles;
        files.erase(missingPath);
        const toposcope::Run run = loadFiles(files).runs[0];
        EXPECT_THAT(joinMessages(run), HasSubstr("lacks the profile of thread 41001"));
        EXPECT_THAT(run.profile->sourceThreads, ElementsAre(0, noIndex, 2));
    }
}

TEST(Maqao, MergesFrameIdsOfParallelReaders)
{
    SampleRun sample = createSampleRun({2, 5, 10});
    sample.visitThreads([](SampleThread& thread, ThreadPosition position) {
        thread.functions = {
            {"part" + std::to_string(position.index % 7), 0.01 * static_cast<double>(position.index + 1)}};
    });
    const toposcope::Run run = loadFiles(createSingleRunExperiment(sample)).runs[0];
    EXPECT_EQ(run.profile->frames.size(), 8U);
    for (const Index thread : run.getThreads())
        EXPECT_NEAR(getFrameTimes(run, "part" + QString::number(thread % 7))[thread], 0.01 * (thread + 1),
                    1e-6);
}

TEST(Maqao, RecordsOriginOfSharedThreadPage)
{
    const SampleRun sample = createDetailedRun();
    Files files = createHtmlDirectory({&sample, 1});
    files["topology.html"] =
        replaceAll(files["topology.html"], "41000_41002.html", "41000_41001.html?origin=cn1_41000_41002");
    const toposcope::Run run = loadFiles(files).runs[0];
    EXPECT_THAT(run.profile->sourceThreads, ElementsAre(0, 1, 1));
    EXPECT_THAT(getFrameTimes(run, "Loop 8"), isNearValues({7, 5, 5}));
}

TEST(Maqao, IgnoresExternalLinks)
{
    const SampleRun sample = createDetailedRun();
    Files files = prefixPaths("report", createHtmlDirectory({&sample, 1}));
    files["run_0_cn1_41000_41001.html"] = files["report/topo/run_0_cn1_41000_41001.html"];
    files["report/topology.html"] =
        replaceAll(files["report/topology.html"], "topo/run_0_cn1_41000_41001", "../run_0_cn1_41000_41001");
    files.erase("report/topo/run_0_cn1_41000_41002.html");
    const TemporaryDirectory tempDirectory(files);
    QFile::link(tempDirectory.getPath("run_0_cn1_41000_41001.html"),
                tempDirectory.getPath("report/topo/run_0_cn1_41000_41002.html"));
    const toposcope::Run run = loadPath(tempDirectory.getPath("report")).runs[0];
    EXPECT_THAT(joinMessages(run), HasSubstr("leads out of the report"));
    EXPECT_THAT(run.profile->sourceThreads, ElementsAre(0, noIndex, noIndex));
}

TEST(Maqao, FallsBackToLscpuTopology)
{
    Files files = createSingleRunExperiment(createRunFromTimes({{10}}));
    files["tools/lprof_npsu_run_0/lscpu_cn1-41000.txt"] =
        "CPU(s): 8\nOn-line CPU(s) list: 0-3\nThread(s) per core: 1\nCore(s) per socket: 2\nSocket(s): 2\n"
        "NUMA node(s): 2\nNUMA node0 CPU(s): 0,2\nNUMA node1 CPU(s): 1,3\n";
    const HardwareTopology hardware = loadFiles(files).runs[0].hardware;
    EXPECT_EQ(std::tuple(hardware.socketCount, hardware.coreCount, hardware.hardwareThreadCount),
              std::tuple(2, 4, 4));
    ASSERT_EQ(hardware.cpus.size(), 4U);
    EXPECT_EQ(std::pair(hardware.cpus[2].number, hardware.cpus[2].socket), std::pair(1, 1));
}

TEST(Maqao, FallsBackToRankLabelCsv)
{
    Files files = createSingleRunExperiment(createRunFromTimes({{10, 9}, {8}}));
    files[csvDirectory + "lprof_ranks_labels.csv"] =
        "key;label;is_mpi;is_omp;\ncn1_41002;0;true;false;\n"
        "cn1_41000;1;true;false;\ncn1_41000_41001;1.1;true;true;\n";
    const toposcope::Run run = loadFiles(files).runs[0];
    EXPECT_THAT(run.ranks, ElementsAre(1, 0));
    EXPECT_THAT(run.ompRanks, ElementsAre(noRank, 1, noRank));
}

TEST(Maqao, ParsesLaunchFromMpiCommand)
{
    const auto parseLaunchCommand = [](const std::string& command) {
        SampleRun sample = createRunFromTimes({{1}});
        sample.settings = {{"Number processes", "8"}, {"MPI Command", command}};
        const LaunchConfiguration launch = loadSample(sample).launch;
        return std::pair(launch.processCount, launch.launcher.toStdString());
    };
    EXPECT_EQ(parseLaunchCommand("/opt/bin/srun -n <number_processes>"), std::pair(8, std::string("srun")));
    EXPECT_EQ(parseLaunchCommand("mpirun -np 4"), std::pair(4, std::string("mpirun")));
    EXPECT_EQ(parseLaunchCommand(""), std::pair(0, std::string()));
}

TEST(Maqao, WarnsAboutFilteredThreads)
{
    Files files = createSingleRunExperiment(createRunFromTimes({{20}}));
    files["shared/run_0/expert_run.csv"] = "time;filtered_threads_count;\n21;3;\n";
    EXPECT_THAT(loadFiles(files).runs[0].diagnostics.getMessages(Diagnostic::Severity::Warning),
                ElementsAre("MAQAO left 3 short threads out of the report."));
}

TEST(Maqao, SkipsIndexPageOfAnotherReport)
{
    const SampleRun sample = createDetailedRun();
    Files files = createHtmlDirectory({&sample, 1});
    files["index.html"] = createHtmlDirectory({&sample, 1}, {.title = "other"})["index.html"];
    const toposcope::Run run = loadFiles(files).runs[0];
    EXPECT_THAT(run.wallTime, IsNan());
    EXPECT_THAT(joinMessages(run), HasSubstr("another report"));
}

TEST(Maqao, ListsOnlyReportFilesAsInputs)
{
    const SampleRun sample = createDetailedRun();
    Files files = createSingleRunExperiment(sample);
    files.merge(prefixPaths("RESULTS/app_one_html", createHtmlDirectory({&sample, 1})));
    const TemporaryDirectory tempDirectory(files);
    tempDirectory.addFiles({{"threads.csv", ""}, {"RESULTS/app_one_html/chart.png", ""}});
    const QStringList inputs = loadPath(tempDirectory.getPath()).inputFiles;
    for (const auto& [path, text] : files)
        EXPECT_THAT(inputs, Contains(tempDirectory.getPath(QString::fromStdString(path))));
    EXPECT_THAT(inputs.filter("threads.csv") + inputs.filter("chart.png"), IsEmpty());
}

TEST(Maqao, ImportsCsvOnlyExperiment)
{
    Files files =
        createExperiment(std::vector{createDetailedRun(), createRunFromTimes({{4, 2}}).addWaitingTime()});
    std::erase_if(files, [](const auto& file) { return file.first.starts_with("RESULTS"); });
    const TemporaryDirectory tempDirectory(files);
    for (const char* name : {"", "shared"}) {
        const Report report = loadPath(tempDirectory.getPath(name));
        ASSERT_EQ(report.runs.size(), 2U);
        EXPECT_THAT(report.runs[0].getActiveTime().values, ElementsAre(10, 8, 6));
        EXPECT_EQ(report.runs[0].wallTime, 12.5);
        EXPECT_THAT(report.runs[1].findColumn(metric::usefulTime)->values, ElementsAre(4, 2));
    }
    QFile::remove(tempDirectory.getPath(QString::fromStdString(csvDirectory + "lprof_categorization.csv")));
    const toposcope::Run run =
        loadPath(tempDirectory.getPath(QString::fromStdString(csvDirectory))).runs.at(0);
    EXPECT_THAT(run.getActiveTime().values, ElementsAre(10, 8, 6));
    EXPECT_THAT(getFrameTimes(run, "Loop 8"), isNearValues({7, 5, 3}));
}

TEST(Maqao, RejectsRawOutputWithRemedy)
{
    const Files rawFiles = {{"options.lua", ""}, {"done", ""}, {"cn1/41000/collect_data.lprof", "x"}};
    for (const Files& files : {rawFiles, prefixPaths("tools/lprof_run_0", rawFiles)})
        EXPECT_THAT(captureReadError([&] { loadFiles(files); }),
                    AllOf(HasSubstr("raw output"), HasSubstr("maqao oneview -R1")));
}

TEST(Maqao, FindsComparedRunsByTitleOrDirectory)
{
    const SampleRun sample = createRunFromTimes({{1, 2}});
    Files files = prefixPaths("detailed/run_1", createHtmlDirectory({&sample, 1}, {.title = "master"}));
    files.merge(prefixPaths("detailed/run_2", createHtmlDirectory({&sample, 1}, {.title = "tuned"})));
    files["detailed/run_3/topology.html"] = "<html></html>";
    const Report report = loadFiles(files);
    ASSERT_EQ(report.runs.size(), 2U);
    EXPECT_EQ(report.runs[0].name, "master");
    for (const char* name : {"tuned", "run_2", "1"})
        EXPECT_EQ(report.findRun(name), 1U) << name;
    EXPECT_THAT(joinMessages(report.runs[0]), HasSubstr("Left out the run run_3"));
}

} // namespace
} // namespace toposcope::test
