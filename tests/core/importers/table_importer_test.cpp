#include "core/analysis/thread_roles.h"
#include "core/importers/loader.h"
#include "tests/support/import_helpers.h"

#include <QBuffer>

#include <gmock/gmock.h>

// Tests schema inference on tables written by users' programs, scripts and spreadsheets.

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;
using Values = std::vector<double>;

Report loadWithOptions(const std::string& text, const ImportOptions& options)
{
    QBuffer buffer;
    buffer.setData(QByteArray::fromStdString(text));
    buffer.open(QIODevice::ReadOnly);
    Progress progress;
    return loadReport(buffer, "input", progress, options);
}

Report loadWithMapping(const std::string& text, const QString& columns)
{
    ImportOptions options;
    options.columns = ColumnMapping::parse(columns);
    return loadWithOptions(text, options);
}

Values getFirstRunValues(const Report& report, QStringView key = metric::activeTime)
{
    const Column* column = report.runs.at(0).findColumn(key);
    return column ? column->values : Values();
}

/// Expects each of `texts` to import with `times` and `usefulTimes`; an empty `usefulTimes` means no useful
/// time column.
void expectTimes(std::initializer_list<std::string> texts, const Values& times,
                 const Values& usefulTimes = {})
{
    for (const std::string& text : texts) {
        SCOPED_TRACE(text);
        EXPECT_EQ(captureReadError([&] {
                      const Report report = loadText(text);
                      EXPECT_EQ(report.runs.size(), 1U);
                      EXPECT_THAT(getFirstRunValues(report), Pointwise(DoubleNear(1e-6), times));
                      EXPECT_THAT(getFirstRunValues(report, metric::usefulTime),
                                  Pointwise(DoubleNear(1e-6), usefulTimes));
                  }),
                  "");
    }
}

void expectErrors(std::initializer_list<std::pair<std::string, std::string>> cases)
{
    for (const auto& [text, message] : cases)
        EXPECT_THAT(getTextError(text), HasSubstr(message)) << text;
}

QStringList getRunNameList(const Report& report)
{
    QStringList names;
    for (const toposcope::Run& run : report.runs)
        names << run.name;
    return names;
}

TEST(TableImporter, InfersColumnsFromHeaderNames)
{
    expectTimes(
        {"thread,time\n0,1\n1,2\n", "rank,wall_time\n0,1\n1,2\n", "MPI Rank\tElapsed [s]\n0\t1\n1\t2\n",
         "threadId,runTimeMs\n0,1000\n1,2000\n", "myrank,walltime_usec\n0,1000000\n1,2000000\n",
         "rank,time (milliseconds)\n0,1000\n1,2000\n", "rank,rows/s,runtime\n0,7.5,1\n1,3.5,2\n",
         "tid,calls,avg_ms,total_ms\n0,4,250,1000\n1,4,500,2000\n", "thread,work,time\n0,7,1.0\n1,9,2.0\n",
         "rank,t_start,t_end\n0,100.5,101.5\n1,100.5,102.5\n", "host,duration\na,1\nb,2\n",
         "rank,work,time_ms\n0,7,1000\n1,9,2000\n", "rank,local_time,global_time\n0,1,2\n1,2,2\n",
         "worker,start,end\na,2024-01-01 10:00:00,2024-01-01 10:00:01\nb,2024-01-01 10:00:00,2024-01-01 "
         "10:00:02\n",
         "rank,function,ncalls,exclusive\n0,main,1,0.75\n0,f,9,0.25\n1,main,1,1.5\n1,f,9,0.5\n",
         "rank,assemble,solve\n0,0.5,0.5\n1,0.5,1.5\n", "who,time\nrank 0,1\nrank 1,2\n"},
        {1, 2});
}

TEST(TableImporter, DetectsUnitInHeaderCellsOrText)
{
    expectTimes({"rank,time\n0,900 ms\n1,61.5 s\n", "rank,time,unit\n0,900,ms\n1,61.5,s\n",
                 "rank,time\n0,0:00.9\n1,00:01:01.5\n", "rank,real\n0,0m0.900s\n1,1m1.500s\n",
                 "Times in ms\nrank,time\n0,900\n1,61500\n", "rank,time\n-,ms\n0,900\n1,61500\n",
                 "rank  time (ms)  bytes\n0 900 8\n1 61500 8\n", "rank time [ms]\n0 900\n1 61500\n",
                 "rank time mem\n0 900 ms 5 MB\n1 61.5 s 5 MB\n", "rank,\"time\n(ms)\"\n0,900\n1,61500\n"},
                {0.9, 61.5});
    expectErrors({{"rank,time\n0,900 ms\n1,950\n", "line 3: this active time has no unit"},
                  {"rank,time\n0,18399733017\n1,18399733017\n", "time=time:ns"},
                  {"rank,time_ms,elapsed\n0,1000,1100\n1,1000,1100\n", "elapsed has no unit"},
                  {"rank,time_s,elapsed\n0,1,1100\n1,1,1100\n", "elapsed has no unit"},
                  {"rank,time_ms,mpi_time\n0,1000,0.3\n1,1000,0.1\n", "mpi_time has no unit"}});
    EXPECT_THAT(
        getFirstRunValues(loadText("rank,time_ms,elapsed\n0,1000,1.1\n1,1000,1.2\n"), metric::elapsedTime),
        ElementsAre(1.1, 1.2));
}

TEST(TableImporter, SplitsUsefulAndWaitingTime)
{
    expectTimes({"rank,time,mpi_time\n0,10,5\n1,10,1\n", "rank,time,waiting_time\n0,10,5\n1,10,1\n",
                 "rank,t_compute,t_comm,t_wait\n0,5,1,4\n1,9,1,0\n",
                 "thread,busy_s,idle_s,total_s\n0,5,5,10\n1,9,1,10\n",
                 "rank,calc,io,sync,total\n0,4,1,5,10\n1,4,5,1,10\n", "thread,time,idle\n0,5,5\n1,9,1\n",
                 "rank,total_ms,compute,comm\n0,10000,5000,5000\n1,10000,9000,1000\n",
                 "rank,total,mpi,barrier\n0,10,5,4\n1,10,1,0\n", "rank,loop_time,comm_time\n0,10,5\n1,10,1\n",
                 "rank,time,comm_pct\n0,10,50\n1,10,10\n",
                 "Process;Time(s);MPI(%);OMP(%);IO(%)\n0;10;30;20;5\n1;10;10;0;5\n",
                 "Process;Time (s);MPI;#total\n0;10;100;200\n1;10;20;200\n",
                 "rank,region,time\n0,solve,5\n0,MPI_Allreduce,5\n1,solve,9\n1,MPI_Allreduce,1\n",
                 "rank,name,value\n0,compute,5\n1,compute,9\n0,total,10\n1,total,10\n",
                 "Region,Rank,CpuSet,numCpus,elapsedTime,usefulTime,mpiTime\nGlobal,0,\"0-1\",2,10000000000,"
                 "10000000000,10000000000\n"
                 "Global,1,\"2-3\",2,10000000000,18000000000,2000000000\nsolver,0,\"0-1\",2,900,900,"
                 "0\nsolver,1,\"2-3\",2,900,900,0\n"},
                {10, 10}, {5, 9});
    expectTimes({"rank,time,omp_time\n0,10,9\n1,10,8\n"}, {10, 10});
    EXPECT_THAT(loadMessages("rank,time_ms,mpi_time_ms\n0,1,5\n1,1,0.5\n"), HasSubstr("no useful time"));
    expectErrors({{"rank,time,useful_time\n0,100,100.5\n1,100,99.5\n", "above its time"}});
}

TEST(TableImporter, DescribesInferredSchema)
{
    const toposcope::Run run = loadText("rank,t_compute_ms,t_comm_ms\n1,2.25,1.5\n0,3.75,0.5\n").runs[0];
    EXPECT_EQ(
        run.interpretation,
        "time = t_compute_ms + t_comm_ms, in ms; useful = t_compute_ms; waiting = t_comm_ms; process = rank");
    EXPECT_THAT(run.ranks, ElementsAre(0, 1));
    EXPECT_TRUE(hasOrdinalPid(run, 0) && hasUserTimers(run) && !run.measurement.isSampled());
    EXPECT_DOUBLE_EQ(run.measurement.resolution, 1e-5);
    EXPECT_FALSE(hasOrdinalPid(loadText("pid,time\n4711,1\n4712,2\n").runs[0], 0));
}

TEST(TableImporter, SumsSteps)
{
    for (const char* text :
         {"step,rank,time\n2,1,4\n1,1,3\n1,0,1\n2,0,2\n", "iter,rank0,rank1\n1,1,3\n2,2,4\n",
          "rank,step1,step2\n0,1,2\n1,3,4\n", "step,rank,cumulative_s\n1,0,1\n1,1,3\n2,0,3\n2,1,7\n",
          "Step 1\nrank time\n0 1\n1 3\n\nStep 2\nrank time\n0 2\n1 4\n",
          "step 1\nrank 0 took 1 s\nrank 1 took 3 s\nstep 2\nrank 1 took 4 s\nrank 0 took 2 s\n",
          "time,rank,wall\n1,0,1\n1,1,3\n2,0,2\n2,1,4\n"}) {
        expectTimes({text}, {3, 7});
        const toposcope::Run run = loadText(text).runs[0];
        ASSERT_TRUE(run.timeSeries) << text;
        EXPECT_THAT(run.timeSeries->seconds, ElementsAre(1, 2, 3, 4)) << text;
        EXPECT_THAT(run.timeSeries->stepNames, ElementsAre("1", "2")) << text;
    }
    expectTimes({"step,rank,elapsed\n1,0,1\n1,1,2\n2,0,2\n2,1,4\n3,0,3\n3,1,6\n",
                 "task,worker,seconds\n0,0,1\n1,1,6\n2,0,2\n"},
                {3, 6});
    EXPECT_THAT(loadMessages("step,rank,time\n1,0,1\n1,1,3\n2,0,2\n"),
                HasSubstr("Rank 1 has rows for only 1 of 2 steps"));
}

TEST(TableImporter, StreamsRowsAfterSample)
{
    std::string text = "schedule,step,rank,time\n";
    for (const char* schedule : {"static", "guided"}) {
        for (int row = 0; row < (*schedule == 's' ? 21'000 : 100); ++row)
            text += schedule +
                    (',' + std::to_string(row / 100) + ',' + std::to_string(row * 37 % 100) + ",0.5\n");
    }
    const Report report = loadText(text);
    EXPECT_THAT(getRunNameList(report), ElementsAre("static", "guided"));
    EXPECT_EQ(getFirstRunValues(report), Values(100, 105));
    EXPECT_THAT(getTextError(text + "static,7,7,1\n"), HasSubstr("line 21102: rank 7 is listed twice"));
}

TEST(TableImporter, BuildsProfileFromRegions)
{
    const std::string regionCsv = "rank,region,time\n0,mesh,1\n0,solve,2\n1,mesh,1\n1,solve,3\n1,refine,3\n";
    expectTimes({regionCsv, regionCsv + "0,total,3\n1,total,7\n", regionCsv + "0,advance,3\n1,advance,7\n",
                 regionCsv + "0,solve/fft,1\n1,solve/fft,1\n"},
                {3, 7});
    const auto profile = loadText(regionCsv + "0,total,4\n1,total,8\n").runs[0].profile;
    ASSERT_EQ(profile->frames.size(), 4U);
    EXPECT_EQ(profile->frames[2].name, "refine");
    EXPECT_THAT(profile->getFrameTimes(2), ElementsAre(0, 3));
    EXPECT_THAT(profile->getFrameTimes(3), ElementsAre(1, 1));
    expectErrors({{"rank,metric,value\n0,time,1\n0,bytes,9\n1,time,2\n1,bytes,9\n", "different quantities"}});
}

TEST(TableImporter, SeparatesConfigurationsAndRepetitions)
{
    EXPECT_THAT(
        getRunNameList(loadText("mesh,schedule,threads,thread,time\na,static,1,0,4\na,static,2,0,2\na,"
                                "static,2,1,2\na,guided,1,0,4\n")),
        ElementsAre("static, threads 1", "static, threads 2", "guided, threads 1"));
    EXPECT_THAT(getRunNameList(loadText("rep,rank,time\n1,0,1\n1,1,1\n2,0,1\n2,1,1\n")),
                ElementsAre("rep 1", "rep 2"));
    EXPECT_THAT(getRunNameList(loadText("Before\nrank,time\n0,1\n1,1\nAfter\nrank,time\n0,1\n1,1\n")),
                ElementsAre("Before", "After"));
    EXPECT_THAT(getRunNameList(loadText("chunk,thread,time\n1,0,1\n1,1,1\n16,0,1\n16,1,1\n")),
                ElementsAre("chunk 1", "chunk 16"));
    EXPECT_THAT(getRunNameList(
                    loadText("on 2 ranks\nrank 0 took 1 s\nrank 1 took 1 s\non 1 ranks\nrank 0 took 2 s\n")),
                ElementsAre("ranks 2", "ranks 1"));
    expectTimes({"rank,size,status,time\n0,10,ok,1\n1,20,slow,2\n"}, {1, 2});
}

TEST(TableImporter, RejectsWorkerCountsAsIds)
{
    for (const char* text :
         {"Thread,Time\n1,96\n2,49\n4,26\n", "threads,time\n1,96\n2,49\n",
          "rank,time\n1,60\n2,31\n3,22\n4,17\n", "nprocs,rep,time\n2,1,9\n2,2,9\n4,1,5\n4,2,5\n",
          "proc,time\n2,10\n4,10\n8,11\n"})
        EXPECT_THAT(getTextError(text), HasSubstr("count of workers")) << text;
    expectTimes({"thread,time\n1,60\n2,20\n3,20\n4,19\n", "threads,time\n0,60\n1,20\n2,20\n3,19\n"},
                {60, 20, 20, 19});
}

TEST(TableImporter, DropsOnlyVerifiedSummaryRows)
{
    for (const std::string row : {"max,2", "Avg,1.5", "stddev,0.5", "Total:,3", "*,3", "Summe,3", ",3"}) {
        expectTimes({"rank,time\n0,1\n1,2\n" + row + '\n'}, {1, 2});
        EXPECT_THAT(loadMessages("rank,time\n0,1\n1,2\n" + row + '\n'), HasSubstr("line 4")) << row;
    }
    expectTimes({"node,rank,time\na,0,1\na,1,2\nTotal,,3\n", "process,time\nread,1\nwork,2\ntotal,3\n",
                 "node,rank,time\nmax,0,1\nall,1,2\n", "rank,thread,time\n0,all,1\n1,all,2\n",
                 "host,rank,time\na,3,1\na,4,2\nTotal,7,3\n",
                 "rank,thread,time\n0,0,1\n0,total,1\n1,0,2\n1,total,2\n"},
                {1, 2});
    expectTimes({"process,time\nread,1\nprocess,50\nsum,50\nwrite,1\n",
                 "process,time\nread,1\ntotal,50\nmean,50\nwrite,1\n"},
                {1, 50, 50, 1});
    EXPECT_THAT(loadMessages("rank,time\n0,1\n1,2\nmaster,9\n"),
                HasSubstr("\"master\" is counted as a process"));
    expectErrors({{"rank,time\n0,1\n1,2\ntotal,9\n", "line 4: \"total\" labels a summary row"}});
}

TEST(TableImporter, RejectsAmbiguousThousandsSeparators)
{
    expectErrors({{"rank;time_ms\n0;1.234\n1;987\n", "line 2: \"1.234\" is ambiguous"},
                  {"rank;time_ms\n0;1,234\n1;1,250\n2;987\n", "line 2: \"1,234\" is ambiguous"},
                  {"rank,time\n0,60.020\n1,998\n2,61.005\n", "line 2: \"60.020\" is ambiguous"}});
    expectTimes({"rank,time\n0,1.234\n1,1.251\n2,2\n", "rank;time\n0;1,234\n1;1,251\n2;2\n"},
                {1.234, 1.251, 2});
    expectTimes({"rank\ttime\n0\t118.204\n1\t120\n2\t2.113\n"}, {118.204, 120, 2.113});
}

TEST(TableImporter, DetectsTableLayouts)
{
    expectTimes(
        {"# rank time\n0.0e+00 1.5e+00\n1.0e+00 2.5e+00\n",
         "| rank | time |\n|--:|--:|\n| 0 | 1.5 |\n| 1 | 2.5 |\n",
         "┌──┬──┐\n│ rank │ time │\n│ 0 │ 1.5 │\n│ 1 │ 2.5 │\n└──┴──┘\n",
         "   rank  time\n0     0   1.5\n1     1   2.5\n", "      time\nrank\n0      1.5\n1      2.5\n",
         "\"\",\"rank\",\"time\"\n\"1\",0,1.5\n\"2\",1,2.5\n", "0\t1.5\n1\t2.5\n",
         "Rank Wall Time Cells\n0 1.5 9\n1 2.5 9\n", "Timer Rank 0 Rank 1\nsolve 1.5 2.5\n",
         "iter residual\n1 0.5\n\nrank time\n0 1.5\nWARNING: slow link\n1 2.5\n\nrank mem_mb\n0 512\n2 ranks "
         "ended\n",
         "rank,time_ms\n0,1500\ntime_s,rank\n2.5,1\n", "rank,time\n0,1.5\nrank,bytes,time\n1,64,2.5\n",
         "rank,time,notes\n0,1.5,\"two\nlines, 3\"\n1,2.5,5\" disk\n"},
        {1.5, 2.5});
    expectErrors({{"rank,time,notes\n0,1,\"odd\n1,9,x\n2,1,disk\"\n3,1,\n",
                   "line 2: a quoted cell appears to span whole rows"},
                  {"rank,notes,time\n0,\"a,1\n1,b\",9\n", "span whole rows"},
                  {"   rank  time\n0  0  1.5\n..  ...  ...\n99  99  1.5\n", "rows were left out"},
                  {"rank time\n0 1.5\n1 failed\n", "line 3: the active time \"failed\" is not a number"}});
}

TEST(TableImporter, ParsesLogLines)
{
    expectTimes({"solver 2.1\nstep 9, residual 1e-5\nrank 1 took 2.5 s\nrank 0 took 1.5 s\ndone\n",
                 "1: Time: 2.5\n0: Time: 1.5\n",
                 "Thread 0 did 25 rows in 1500ms.\nThread 1 did 25 rows in 2500ms.\n",
                 "[1,0]<stdout>:took 1.5 sec\n[1,1]<stdout>:took 2.5 sec\n",
                 "{\"rank\": 0, \"time_s\": 1.5}\n{\"rank\": 1, \"time_s\": 2.5}\n",
                 "Time for rank 0 of 2 = 1.5\nTime for rank 1 of 2 = 2.5\n"},
                {1.5, 2.5});
    expectTimes({"12:00:01 [rank 0] compute: 5 s, comm: 5 s\n12:00:02 [rank 1] compute: 9 s, comm: 1 s\n",
                 "rank 0 spent 5 s computing and 5 s waiting\nrank 1 spent 9 s computing and 1 s waiting\n",
                 "rank 0 work time 5\nrank 1 work time 9\nrank 0 total time 10\nrank 1 total time 10\n"},
                {10, 10}, {5, 9});
    EXPECT_THAT(
        loadText("rank 0 on cn1\nrank 1 on cn2\nrank 0 took 1 s\nrank 1 took 2 s\n").runs[0].nodeNames,
        ElementsAre("cn1", "cn2"));
    expectErrors({{"rank 0 uses 1.5 GB\nrank 1 uses 2.5 GB\n", "--columns"}});
}

TEST(TableImporter, ImportsOneFilePerRank)
{
    for (const Files& files :
         {Files{{"t_0.csv", "step,time\n1,1\n2,2\n"},
                {"t_1.csv", "step,time\n1,3\n2,4\n"},
                {"f_0.dat", "1 2 3\n"},
                {"f_1.dat", "1 2 3\n"}},
          Files{{"out.rank00.log", "Elapsed: 3 s\n"}, {"out.rank01.log", "Elapsed: 7 s\n"}},
          Files{{"rank.0/stdout", "took 3 s\n"}, {"rank.1/stdout", "took 7 s\n"}},
          Files{{"p-811.csv", "rank,time\n1,7\n"}, {"p-975.csv", "rank,time\n0,3\n"}}}) {
        const Report report = loadPath(TemporaryDirectory(files).getPath());
        EXPECT_THAT(getFirstRunValues(report), ElementsAre(3, 7));
        EXPECT_THAT(report.runs.at(0).ranks, ElementsAre(0, 1));
    }
    const TemporaryDirectory runs(
        Files{{"run_1.csv", "pid,time\n7,1\n8,1\n"}, {"run_2.csv", "pid,time\n17,1\n18,1\n"}});
    EXPECT_THAT(getRunNameList(loadPath(runs.getPath())), ElementsAre("run_1.csv", "run_2.csv"));
    const TemporaryDirectory corruptDirectory(Files{{"rank0.csv", "step,time\n1,1\n"},
                                                    {"rank1.csv", "step,time\n1,1\n2,x\n"},
                                                    {"rank2.csv", "step,time\n1,1\n"}});
    EXPECT_THAT(captureReadError([&] { loadPath(corruptDirectory.getPath()); }),
                HasSubstr("rank1.csv, line 3"));
}

TEST(ColumnMappings, ErrorSuggestsValidMapping)
{
    const std::vector<std::pair<std::string, Values>> cases = {
        {"rank,timer_a,timer_b\n0,1.5,9.5\n1,2.5,9.5\n", {1.5, 2.5}},
        {"start\nDONE 1 2.5 0.5\nDONE 0 1.5 0.5\nend\n", {1.5, 2.5}},
        {"rank,time\n0,1\n1,2\n0,1\n1,2\n", {2, 4}},
        {"time\n1.5\n2.5\n", {1.5, 2.5}},
        {"rank,time1,time2\n0,1,9\n1,1,8\n", {1, 1}},
        {"\"who, exactly\",cost\n0,1.5\n1,2.5\n", {1.5, 2.5}}};
    for (const auto& [text, times] : cases) {
        try {
            loadText(text);
            ADD_FAILURE() << text;
        } catch (const ColumnMappingError& error) {
            const QString line = error.getPreview().suggestedMapping.toString();
            EXPECT_THAT(error.what(),
                        AllOf(HasSubstr("input, line"), HasSubstr("--columns " + line.toStdString())));
            EXPECT_EQ(getFirstRunValues(loadWithMapping(text, line)), times) << text;
        }
    }
}

TEST(ColumnMappings, OverridesInference)
{
    const std::string text = "host,rank,compute,time,x\na,0,1,4,2000\nb,1,2,4,3000\n";
    EXPECT_THAT(getFirstRunValues(loadWithMapping(text, "time=x:ms")), ElementsAre(2, 3));
    EXPECT_THAT(getFirstRunValues(loadWithMapping(text, "time=3+4")), ElementsAre(5, 6));
    EXPECT_THAT(getFirstRunValues(loadWithMapping(text, "time=time"), metric::usefulTime), IsEmpty());
    EXPECT_EQ(loadWithMapping(text, "node=").runs[0].getNodeCount(), 1U);
    EXPECT_THAT(captureReadError([&] { loadWithMapping(text, "time=nope"); }),
                HasSubstr("no column \"nope\""));
    for (const char* invalidMapping : {"time", "speed=1", "time=1:parsecs", "time="})
        EXPECT_THROW(ColumnMapping::parse(invalidMapping), std::invalid_argument) << invalidMapping;

    ImportOptions options;
    options.savedColumnMappings["a\nb"] = ColumnMapping::parse("thread=a,time=b");
    EXPECT_THAT(getFirstRunValues(loadWithOptions("a,b\n0,1\n1,2\n", options)), ElementsAre(1, 2));
    EXPECT_THROW(loadWithOptions("a,c\n0,1\n1,2\n", options), ColumnMappingError);
}

TEST(ThreadsCsv, ImportsWithoutAmbiguity)
{
    const std::string header = "run,node,process,thread,rank,omp_thread,role,mark,time";
    const toposcope::Run run = loadText(header + ",mpi_time,cpu\nr,total,sum,1,,,main,,1.234,1,4\nr,total,"
                                                 "sum,2,,,helper,,987,1,\nr,total,sum,4,,,worker,,1.25,1,6\n")
                                   .runs[0];
    EXPECT_THAT(run.getActiveTime().values, ElementsAre(1.234, 987, 1.25));
    EXPECT_THAT(run.declaredRoles, ElementsAre(ThreadRole::Main, ThreadRole::Helper, ThreadRole::Compute));
    EXPECT_EQ(run.columns.size(), 2U);
    EXPECT_THAT((std::array{run.placement.getMostUsedCpu(0), run.placement.getMostUsedCpu(1),
                            run.placement.getMostUsedCpu(2)}),
                ElementsAre(4, noCpu, 6));
    EXPECT_THAT(getFirstRunValues(loadText(header + ",cpu\nr,a,0,0,,,worker,,2,1.5\n"), u"cpu"),
                ElementsAre(1.5));
}

TEST(Mpip, ImportsHostAndUsefulTimePerRank)
{
    const std::string reportHeader =
        "@ mpiP\n@ Command : ./bin/heat 9\n@ MPI Task Assignment : 0 a\n@ MPI Task Assignment : 1 b\n";
    const std::string times = "@--- MPI Time (seconds) ---\n------\nTask AppTime MPITime MPI%\n0 1e+03 500 "
                              "50.00\n1 1e+03 100 10.00\n* 2e+03 600 30.00\n";
    const std::string callsiteSection =
        "@--- Callsite Time statistics (all, milliseconds): 2 ---\nName Site Rank Count Max Mean Min\n"
        "Bcast 1 0 1000 900 500 1\nBcast 1 1 1000 900 100 1\nBcast 1 * 2000 900 300 1\n@--- End of Report "
        "---\n";
    expectTimes({reportHeader + times + callsiteSection, times}, {1000, 1000}, {500, 900});
    const Report report = loadText(reportHeader + times + callsiteSection);
    EXPECT_EQ(report.title, "heat");
    EXPECT_THAT(report.runs[0].nodeNames, ElementsAre("a", "b"));
    EXPECT_THAT(report.runs[0].profile->getFrameTimes(1), ElementsAre(500, 100));
    expectErrors({{reportHeader + "@--- Task Time Statistics (seconds) ---\n", "concise"},
                  {reportHeader + times.substr(0, times.find('*')), "cut short"}});
}

TEST(CopiedText, DistinguishesMaqaoTextFromUserTable)
{
    const toposcope::Run run =
        loadText("Number processes: 2\nID\tTime(s)\nNode a\t5\nProcess 1\t5\nThread 1\t5\n").runs[0];
    EXPECT_EQ(run.formatKey, "maqao");
    EXPECT_EQ(run.launch.configuredProcessCount, 2);
    EXPECT_TRUE(run.measurement.isSampled() && run.measurement.isSamplingPeriodAssumed);
    EXPECT_EQ(loadText("ID\tTime(s)\n0\t5\n1\t5\n").runs[0].formatKey, "table");
}

TEST(TableImporter, IgnoresCaseInRunKeys)
{
    std::string text = "run,thread,time\n";
    for (int row = 0; row < 16; ++row)
        text += (row == 2 ? "Static," : row < 8 ? "static," : "guided,") + std::to_string(row % 8) + ",5.1\n";
    const Report report = loadText(text);
    ASSERT_EQ(report.runs.size(), 2U);
    EXPECT_EQ(report.runs[0].getThreadCount(), 8U);
}

} // namespace
} // namespace toposcope::test
