#include "tests/app/run_program.h"

#include <QXmlStreamReader>
#include <QtEndian>

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::pair<int, int> readPngSize(const QString& path)
{
    const std::string bytes = readFile(path);
    return bytes.starts_with("\x89PNG")
               ? std::pair(qFromBigEndian<int>(&bytes[16]), qFromBigEndian<int>(&bytes[20]))
               : std::pair(0, 0);
}

class Commands : public testing::Test {
protected:
    Commands()
    {
        std::vector<SampleRun> runs = {createRunFromTimes({{10, 10}}), createRunFromTimes({{8, 8, 12, 8}})};
        runs[1].name = "four";
        m_temporaryDirectory.addFiles(prefixPaths("study", createHtmlDirectory(runs)));
    }

    QString getPath(const QString& name) const { return m_temporaryDirectory.getPath(name); }

private:
    TemporaryDirectory m_temporaryDirectory{createHybridExample()};
};

TEST_F(Commands, HelpAndVersionNeedNoDisplay)
{
    EXPECT_THAT(runProgram({"--help"}).standardOutput,
                AllOf(HasSubstr("toposcope summary"), HasSubstr("--screenshot")));
    EXPECT_THAT(runProgram({"chart", "-h"}).standardOutput,
                AllOf(HasSubstr("--size"), Not(HasSubstr("--json"))));
    EXPECT_THAT(runProgram({"--version"}).standardOutput, StartsWith("toposcope 3."));
}

TEST_F(Commands, InvalidUsageExitsWithStatus2)
{
    const QString report = getPath("example");
    for (const QStringList& arguments :
         QList<QStringList>{{"summary"},
                            {"summary", report, "--nope"},
                            {"sumary", report},
                            {"summary", report, "--fail-under", "0.9"},
                            {"summary", report, "--size", "9x9"},
                            {"summary", report, "--gap", "x"},
                            {"summary", report, "--run", "7"},
                            {"summary", report, "--metric", "speed"},
                            {"chart", report},
                            {"chart", report, "-o", getPath("a.gif")},
                            {"chart", report, "-o", getPath("a.png"), "--size", "99999x10"},
                            {"explain", report},
                            {"explain", report, "--thread", "41000"},
                            {"compare", report}}) {
        const ProcessResult result = runProgram(arguments);
        EXPECT_EQ(result.exitCode, 2) << arguments.join(' ').toStdString();
        EXPECT_EQ(result.standardOutput, "");
    }
}

TEST_F(Commands, IoErrorExitsWithStatus3)
{
    EXPECT_EQ(runProgram({"summary", getPath("absent")}).exitCode, 3);
    EXPECT_EQ(runProgram({getPath("absent"), "--screenshot", getPath("a.png")}).exitCode, 3);
    EXPECT_EQ(runProgram({"chart", getPath("example"), "--kind", "runs", "-o", getPath("a.png")}).exitCode,
              3);
    const ProcessResult result = runProgram({"chart", getPath("example"), "-o", getPath("absent/a.png")});
    EXPECT_EQ(result.exitCode, 3);
    EXPECT_THAT(result.standardError, HasSubstr("cannot write"));
}

TEST_F(Commands, SummaryPrintsTheVerdictAndAHistogram)
{
    EXPECT_THAT(
        runProgram({"summary", getPath("example")}).standardOutput,
        AllOf(HasSubstr("84% load balance (useful time)"), HasSubstr("Rank 9 on cn3"), HasSubstr("█ 1 ▼")));
    EXPECT_THAT(runProgram({"summary", getPath("study")}).standardOutput, HasSubstr("Speed-up"));
    const ProcessResult headlessResult = runProgram({getPath("example")}, {}, {"DISPLAY=:4321"});
    EXPECT_THAT(headlessResult.standardOutput, HasSubstr("84% load balance"));
    EXPECT_THAT(headlessResult.standardError, HasSubstr("no display"));
}

TEST_F(Commands, SummaryJsonHasDocumentedKeys)
{
    const QJsonValue json = runProgram({"summary", getPath("study"), "--json", "--run", "four"}).parseJson();
    const QJsonValue run = json["runs"][0];
    EXPECT_EQ(json["schema"].toInt(), 1);
    EXPECT_EQ(run["basis"].toString(), "useful_time");
    EXPECT_EQ(run["load_balance"].toDouble(), 0.75);
    EXPECT_EQ(run["metrics"]["active_time"]["median"].toDouble(), 8);
    EXPECT_EQ(run["efficiency"]["speedup_without_waiting"].toDouble(), 1);
    EXPECT_EQ(run["findings"][0]["kind"].toString(), "straggler");
    EXPECT_EQ(run["findings"][0]["threads"][0]["tid"].toInt(), 41002);

    const QJsonValue singleThreadRun =
        runProgram({"summary", "-", "--json"}, "pid,time\n1,2\n").parseJson()["runs"][0];
    EXPECT_TRUE(singleThreadRun["load_balance"].isNull());
    EXPECT_TRUE(singleThreadRun["metrics"]["useful_time"].isUndefined());
}

TEST_F(Commands, ThresholdsSetTheExitStatus)
{
    EXPECT_EQ(runProgram({"summary", getPath("study"), "--fail-under", "76"}).exitCode, 1);
    EXPECT_EQ(runProgram({"summary", getPath("study"), "--fail-under", "75"}).exitCode, 0);
    EXPECT_EQ(runProgram({"summary", "-", "--fail-under", "100"}, "pid,time\n1,2\n").exitCode, 0);
    EXPECT_EQ(runProgram({"compare", getPath("study"), "--fail-over", "19"}).exitCode, 1);
    EXPECT_EQ(runProgram({"compare", getPath("study"), "--fail-over", "20"}).exitCode, 0);
    EXPECT_EQ(runProgram({"compare", getPath("study"), "--before-run", "four", "--after-run", "0",
                          "--fail-over", "0"})
                  .exitCode,
              0);
}

TEST_F(Commands, ThreadsCsvRoundTripsInAnyLocale)
{
    const std::string csv =
        runProgram({"threads", getPath("study")}, {}, {"LC_ALL=de_DE.UTF-8", "LANGUAGE=de"}).standardOutput;
    EXPECT_THAT(csv, StartsWith("run,node,process,thread,rank,omp_thread,role,mark,time,useful_time"));
    EXPECT_THAT(csv, HasSubstr(",cn1,41000,41002,,,worker,straggler,12,"));
    EXPECT_THAT(csv, testing::Not(HasSubstr("99999")));
    const QJsonValue original = runProgram({"summary", getPath("study"), "--json"}).parseJson()["runs"][1];
    const QJsonValue reimported =
        runProgram({"summary", "-", "--json"}, csv, {"LC_ALL=fr_FR.UTF-8"}).parseJson()["runs"][1];
    EXPECT_EQ(reimported["name"].toString(), "four");
    EXPECT_TRUE(reimported["metrics"] == original["metrics"] &&
                reimported["balance"] == original["balance"] &&
                reimported["findings"][0]["title"] == original["findings"][0]["title"]);
}

TEST_F(Commands, ExplainAndCompareJsonHaveDocumentedKeys)
{
    const QJsonValue explanation =
        runProgram({"explain", getPath("example"), "--thread", "41011", "--node", "cn2", "--json"})
            .parseJson();
    EXPECT_EQ(explanation["functions"][0]["name"].toString(), "refine_mesh");
    EXPECT_GT(explanation["functions"][0]["excess_s"].toDouble(), 8);
    EXPECT_EQ(explanation["cpus"][0].toInt(), 11);
    EXPECT_EQ(explanation["profile_of"].toInt(), 41011);
    EXPECT_THAT(runProgram({"summary", getPath("example")}).standardOutput,
                HasSubstr("explain REPORT --thread 41011 --process 41008 --node cn2\n"));
    EXPECT_THAT(runProgram({"explain", getPath("example"), "--rank", "9"}).standardOutput,
                HasSubstr("pack_halo"));
    const QJsonValue comparison =
        runProgram({"compare", getPath("example"), getPath("example"), "--json", "-o", getPath("c.png")})
            .parseJson();
    EXPECT_EQ(comparison["matched_threads"].toInt(), 128);
    EXPECT_EQ(comparison["before"]["threads"].toInt(), 128);
    EXPECT_EQ(readPngSize(getPath("c.png")), std::pair(1600, 900));
}

TEST_F(Commands, WriteChartsReportsAndScreenshots)
{
    for (const char* kind : {"histogram", "threads", "map", "timeline", "runs"}) {
        EXPECT_EQ(runProgram({"chart", getPath("study"), "--kind", kind, "--size", "701x403", "-o",
                              getPath(kind) + ".png"})
                      .exitCode,
                  0);
        EXPECT_EQ(readPngSize(getPath(kind) + ".png"), std::pair(701, 403));
    }
    EXPECT_EQ(runProgram({"report", getPath("example"), "-o", getPath("a.pdf")}).exitCode, 0);
    EXPECT_THAT(readFile(getPath("a.pdf")), StartsWith("%PDF"));
    EXPECT_EQ(runProgram({"--example", "--screenshot", getPath("w.png")}).exitCode, 0);
    EXPECT_EQ(readPngSize(getPath("w.png")), std::pair(1280, 800));
}

TEST_F(Commands, EscapesMarkupAndControlCharactersInNames)
{
    SampleRun run = createNoisyRun({4, 1, 8});
    run.nodes[1].name = "&<b>x</b>\x1b[2J"; // the heat map truncates a name this long
    const std::string page = createTopologyPage(run, {.title = "</title><x>"});
    EXPECT_THAT(runProgram({"summary", "-"}, page).standardOutput,
                AllOf(HasSubstr("&<b>x</b>\\x1b[2J"), Not(HasSubstr("\x1b"))));
    for (const char* kind : {"histogram", "threads", "map", "timeline"}) {
        runProgram({"chart", "-", "--kind", kind, "-o", getPath("a.svg")}, page);
        QXmlStreamReader svg(QByteArray::fromStdString(readFile(getPath("a.svg"))));
        QString text;
        while (!svg.atEnd())
            text += svg.readNext() == QXmlStreamReader::Characters ? svg.text() : QStringView();
        EXPECT_FALSE(svg.hasError()) << kind;
        EXPECT_TRUE(text.contains("&<b>x</")) << kind;
    }
}

TEST_F(Commands, ScreenshotAppliesWaitingOption)
{
    const TemporaryDirectory directory(
        Files{{"regions.csv", "rank,region,time\n0,solve,9\n0,check_flags,1\n1,solve,5\n1,check_flags,5\n"}});
    const auto takeScreenshot = [&](const QStringList& options) {
        const QStringList arguments = {directory.getPath("regions.csv"), "--screenshot",
                                       getPath("window.png")};
        EXPECT_EQ(runProgram(arguments + options).exitCode, 0);
        return readFile(getPath("window.png"));
    };
    const std::string defaultImage = takeScreenshot({});
    ASSERT_TRUE(takeScreenshot({}) == defaultImage);
    EXPECT_FALSE(takeScreenshot({"--waiting", "check_flags"}) == defaultImage);
}

} // namespace
} // namespace toposcope::test
