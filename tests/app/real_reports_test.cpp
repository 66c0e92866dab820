#include "tests/app/run_program.h"

#include <QStandardPaths>

#include <gmock/gmock.h>

#include <set>

namespace toposcope::test {
namespace {

/// Inputs that are expected to fail the checker, by path relative to the input directory. An entry that
/// passes also fails the test, so that the list stays current.
const std::set<std::string> knownFailures = {};

// Under a sanitizer every input is imported and analyzed only once, which suffices to detect its errors.
constexpr bool isSanitized = !std::string_view(SANITIZERS).empty();

/// Checks the program against the expected results that accompany the real inputs of one directory.
class RealReports : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override
    {
        if (!QFileInfo::exists(getCheckerPath()) || !QFileInfo::exists(getInputDirectory()))
            GTEST_SKIP() << "there are no real inputs with a checker beside " REAL_REPORTS;
        if (QStandardPaths::findExecutable("python3").isEmpty())
            GTEST_SKIP() << "the checker needs python3";
    }

    static QString getCheckerPath() { return REAL_REPORTS "/../tools/check-reports"; }
    static QString getInputDirectory() { return REAL_REPORTS "/../" + QString::fromStdString(GetParam()); }
};

TEST_P(RealReports, PassTheChecker)
{
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start("python3", QStringList{getCheckerPath(), PROGRAM, "--root", getInputDirectory()} +
                                 (isSanitized ? QStringList{"--part", "topology"} : QStringList()));
    ASSERT_TRUE(process.waitForFinished(-1));
    QStringList lines = QString::fromUtf8(process.readAll()).split('\n', Qt::SkipEmptyParts);
    ASSERT_THAT(lines.value(lines.size() - 1).toStdString(),
                testing::MatchesRegex("[1-9][0-9]* passed, [0-9]+ failed"))
        << lines.join('\n').toStdString();
    lines.removeLast();

    std::set<std::string> failedInputs;
    for (const QString& failureLine : std::as_const(lines)) {
        const std::string input = GetParam() + '/' + failureLine.section(": ", 0, 0).toStdString();
        failedInputs.insert(input);
        EXPECT_TRUE(knownFailures.contains(input)) << failureLine.toStdString();
    }
    for (const std::string& input : isSanitized ? std::set<std::string>() : knownFailures)
        EXPECT_TRUE(!input.starts_with(GetParam() + '/') || failedInputs.contains(input))
            << input << " passes now";
}

INSTANTIATE_TEST_SUITE_P(
    , RealReports,
    testing::Values("reports", "tables", "profiles/score-p", "profiles/tau", "profiles/hpctoolkit"),
    [](const testing::TestParamInfo<std::string>& paramInfo) {
        return QString::fromStdString(paramInfo.param).section('/', -1).remove('-').toStdString();
    });

class RealMaqaoReports : public testing::Test {
protected:
    void SetUp() override
    {
        if (!QFileInfo::exists(REAL_REPORTS))
            GTEST_SKIP() << "there are no real reports at " REAL_REPORTS;
    }

    static QJsonValue runJsonCommand(const QString& command, const QString& report,
                                     const QStringList& options = {})
    {
        return runProgram(QStringList{command, REAL_REPORTS "/" + report, "--json"} + options).parseJson();
    }
};

TEST_F(RealMaqaoReports, ExplainReportsFunctionsAndCpus)
{
    const QJsonValue serialRun =
        runJsonCommand("explain", "one-view/2.21-serial-main-migrating", {"--thread", "58567"});
    EXPECT_EQ(serialRun["functions"][0]["name"].toString(), "random");
    EXPECT_NEAR(serialRun["functions"][0]["excess_s"].toDouble(), 9.8, 0.05);
    EXPECT_EQ(serialRun["cpus"][0].toInt(), 16);
    const QJsonValue sharedCpu =
        runJsonCommand("explain", "one-view/2.21-one-core-6-runs", {"--thread", "56852"})["cpu_use"][0];
    EXPECT_EQ(sharedCpu["cpu"].toInt(-1), 0);
    EXPECT_EQ(sharedCpu["shared_with"].toArray().size(), 31);
    EXPECT_EQ(runJsonCommand("explain", "one-view/2026-cp2k-html-only", {"--thread", "84840"})["profile_of"]
                  .toInt(),
              84853);
}

TEST_F(RealMaqaoReports, ComparePairsThreadsAndReportsBalance)
{
    const QJsonValue comparison = runJsonCommand("compare", "one-view/2026-cp2k-comparison");
    EXPECT_EQ(comparison["matched_threads"].toInt(), 16);
    EXPECT_NEAR(comparison["before"]["load_balance"].toDouble(), 0.83, 0.005);
    EXPECT_NEAR(comparison["after"]["load_balance"].toDouble(), 0.80, 0.005);
}

} // namespace
} // namespace toposcope::test
