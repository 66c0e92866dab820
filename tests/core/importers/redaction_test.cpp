#include "tests/support/import_helpers.h"

#include <gmock/gmock.h>

#include <format>

namespace toposcope::test {

namespace {

QString loadSettingValue(const std::string& key, const std::string& value)
{
    SampleRun sample = createRunFromTimes({{1}});
    sample.settings = {{key, value}};
    return loadText(createTopologyPage(sample)).runs.at(0).settings.at(0).value;
}

TEST(Redaction, RemovesLoginNameFromEveryPathLayout)
{
    for (const std::string home :
         {"/home/jdoe", "/u/jdoe", "/global/homes/j/jdoe", "/home1/01234/jdoe", "/p/project/x/jdoe",
          "/ccc/work/cont003/gen1/jdoe", "/afs/site/user/j/jdoe.x", "~jdoe", "../jdoe", "C:\\Users\\jdoe"}) {
        SCOPED_TRACE(home);
        EXPECT_EQ(loadSettingValue("Run Directory", home), "(hidden)");
        EXPECT_EQ(loadSettingValue("Dataset", home + '/'), "(hidden)");
        EXPECT_EQ(loadSettingValue("Run Directory", home + "/run"), "run");
        EXPECT_EQ(loadSettingValue("Run Command", std::format("{0}/app -i {0}/a.inp --out={0}", home)),
                  "app -i a.inp --out=(hidden)");
        EXPECT_EQ(loadSettingValue("MPI Command", std::format("{0}/mpirun -n 4 -wdir {0}", home)),
                  "mpirun -n 4 (hidden)");
    }
}

TEST(Redaction, KeepsOnlyLauncherOptionsForSizeAndPlacement)
{
    EXPECT_EQ(
        loadSettingValue("MPI Command", "srun --account=p1 -A p2 -N2 --ntasks=8 --cpu-bind=cores -A123"),
        "srun -N2 --ntasks=8 --cpu-bind=cores (hidden)");
    EXPECT_EQ(loadSettingValue("MPI Command", "KEY='a secret b' mpirun -np 4"), "mpirun -np 4 (hidden)");
    EXPECT_EQ(loadSettingValue("MPI Command", "launch_jdoe -np 4"), "-np 4 (hidden)");
    EXPECT_EQ(loadSettingValue("MPI Command", "KEY=/a/b mpirun -x DB_PASS=x -np 80 --map-by slot:PE=1"),
              "mpirun -np 80 --map-by slot:PE=1 (hidden)");
}

TEST(Redaction, KeepsOnlyKnownSettingsAndArguments)
{
    EXPECT_EQ(loadSettingValue("OMP_PLACES", "{0:4},{4:4}"), "{0:4},{4:4}");
    EXPECT_EQ(loadSettingValue("MKL_NUM_THREADS", "4"), "4");
    for (const char* key : {"USER", "HF_TOKEN", "DB", "OMP_TOOL_LIBRARIES"})
        EXPECT_EQ(loadSettingValue(key, "12345"), "(hidden)") << key;
    EXPECT_EQ(
        loadSettingValue("Run Command", "app --key secret -psecret k=secret https://a:secret@b.invalid -n 4"),
        "app --key (hidden) (hidden) (hidden) (hidden) -n 4");
}

TEST(Redaction, KeepsDifferentSettingsDistinct)
{
    std::vector<SampleRun> runs(3, createRunFromTimes({{1}}));
    runs[0].settings = runs[2].settings = {{"Dataset", "/data/small"}};
    runs[1].settings = {{"Dataset", "/data/large"}};
    const Report report = loadPath(TemporaryDirectory(createHtmlDirectory(runs)).getPath());
    EXPECT_NE(report.runs[0].settings.at(0).value, report.runs[1].settings.at(0).value);
    EXPECT_EQ(report.runs[0].settings.at(0).value, report.runs[2].settings.at(0).value);
}

TEST(Redaction, RemovesDirectoriesFromTitlesNamesAndDiagnostics)
{
    const SampleRun run = createRunFromTimes({{1}});
    const TemporaryDirectory tempDirectory(prefixPaths("jdoe/study/a", createHtmlDirectory({&run, 1})));
    tempDirectory.addFiles({{"jdoe/study/b/topology.html", ""}});
    EXPECT_THAT(joinMessages(loadPath(tempDirectory.getPath()).runs[0]),
                testing::StartsWith("Left out the run b: topology.html"));
    EXPECT_EQ(loadText(createTopologyPage(run, {.title = "/u/jdoe/app"})).title, "app");
    EXPECT_EQ(loadText("run,rank,time\n/u/jdoe/a,0,1\n/u/jdoe/b,0,1\n").runs[1].name, "b");
}

} // namespace

} // namespace toposcope::test
