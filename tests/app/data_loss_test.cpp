#include "tests/app/run_program.h"

#include <QJsonArray>

#include <gmock/gmock.h>

namespace toposcope::test {

namespace {

/// A study of three balanced runs named "a", "b" and "c".
class DataLoss : public testing::Test {
protected:
    DataLoss()
    {
        const SampleRun run = createRunFromTimes({{10, 10}}).addWaitingTime();
        for (const char* name : {"study/a", "study/b", "study/c"})
            m_directory.addFiles(prefixPaths(name, createExperiment({&run, 1})));
    }

    void corruptRun(const std::string& name) const
    {
        m_directory.addFiles({{"study/" + name + "/RESULTS/app_one_html/topology.html", ""}});
    }
    void corruptCategories(const std::string& name) const
    {
        m_directory.addFiles(
            {{"study/" + name + "/shared/lprof_npsu_run_0/lprof_categorization.csv", "junk"}});
    }
    /// Runs `commandLine` on the study. "OUTPUT" stands for a path without an extension.
    ProcessResult runOnStudy(const QString& commandLine) const
    {
        return runProgram(commandLine.split(' ').replaceInStrings("OUTPUT", m_directory.getPath("output"))
                          << m_directory.getPath("study"));
    }

private:
    TemporaryDirectory m_directory;
};

TEST_F(DataLoss, UnreadableRunFailsThresholdsForEveryRun)
{
    const QStringList commandLines = {"summary --fail-under 50", "summary --fail-under 50 --json",
                                      "summary --fail-under 50 --run b", "summary --fail-under 50 --run c",
                                      "compare --fail-over 50 --before-run a --after-run b"};
    for (const QString& commandLine : commandLines)
        EXPECT_EQ(runOnStudy(commandLine).exitCode, 0) << commandLine.toStdString();
    corruptRun("c");
    for (const QString& commandLine : commandLines)
        EXPECT_EQ(runOnStudy(commandLine).exitCode, 3) << commandLine.toStdString();
    EXPECT_EQ(runOnStudy("summary").exitCode, 0);
}

TEST_F(DataLoss, CorruptFileFailsThresholdsOnlyForItsRun)
{
    corruptCategories("c");
    EXPECT_EQ(runOnStudy("summary --fail-under 50").exitCode, 3);
    EXPECT_EQ(runOnStudy("compare --fail-over 50").exitCode, 3);
    EXPECT_EQ(runOnStudy("summary --fail-under 50 --run a").exitCode, 0);
    EXPECT_EQ(runOnStudy("compare --fail-over 50 --after-run b").exitCode, 0);
}

TEST_F(DataLoss, CompareRejectsUnintendedPair)
{
    EXPECT_EQ(runOnStudy("compare --before-run c").exitCode, 2);
    corruptRun("a");
    for (const char* commandLine : {"compare", "compare --before-run 0 --after-run 1"}) {
        const ProcessResult result = runOnStudy(commandLine);
        EXPECT_EQ(result.exitCode, 3) << commandLine;
        EXPECT_THAT(result.standardError, testing::HasSubstr("Left out the run a"));
    }
    EXPECT_EQ(runOnStudy("compare --before-run b --after-run c").exitCode, 0);
}

TEST_F(DataLoss, EveryCommandShowsDiagnostics)
{
    corruptCategories("c");
    const auto hasDiagnostic = testing::HasSubstr("lprof_categorization.csv");
    for (const QString commandLine :
         {"summary", "summary --run c", "functions", "explain --run c --thread 41001", "compare",
          "compare --before-run c --after-run a"}) {
        SCOPED_TRACE(commandLine.toStdString());
        EXPECT_THAT(runOnStudy(commandLine).standardOutput, hasDiagnostic);
        EXPECT_THAT(runOnStudy(commandLine + " --json").standardOutput,
                    testing::AllOf(hasDiagnostic, testing::HasSubstr(R"("severity": "data_loss")")));
    }
    for (const char* commandLine :
         {"threads", "functions --csv", "chart -o OUTPUT.csv", "report -o OUTPUT.pdf"})
        EXPECT_THAT(runOnStudy(commandLine).standardError, hasDiagnostic) << commandLine;

    const QJsonValue json = runOnStudy("summary --json").parseJson();
    const QJsonValue message = json["runs"][2]["diagnostics"][0]["message"];
    EXPECT_TRUE(json["runs"][2]["notes"].toArray().contains(message));
    EXPECT_TRUE(json["runs"][2]["warnings"].toArray().contains(message));
    EXPECT_EQ(json["scaling"]["diagnostics"][0]["message"].toString(), "c: " + message.toString());
}

} // namespace

} // namespace toposcope::test
