#include "tests/app/run_program.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <unistd.h>

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* singleRunCsv = "rank,time\n0,10\n1,10\n2,10\n3,10\n4,10\n5,20\n";
constexpr const char* studyCsv =
    "run,rank,time\none,0,20\ntwo,0,10\ntwo,1,6\nfour,0,5\nfour,1,5\nfour,2,5\nfour,3,5\n";

/// Runs `toposcope summary -` with a pseudoterminal as standard output and standard error.
class PtySummaryProcess {
public:
    explicit PtySummaryProcess(const QString& noColor = {})
    {
        EXPECT_EQ(unlockpt(m_masterFd), 0);
        m_slaveFd = open(ptsname(m_masterFd),
                         O_RDWR | O_NOCTTY); // keeps the pseudoterminal open after the program exits
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("TERM", "xterm");
        environment.insert("NO_COLOR", noColor);
        m_process.setProcessEnvironment(environment);
        m_process.setChildProcessModifier([this] {
            dup2(m_slaveFd, STDOUT_FILENO);
            dup2(m_slaveFd, STDERR_FILENO);
        });
        m_process.start(PROGRAM, {"summary", "-"});
    }
    ~PtySummaryProcess()
    {
        close(m_slaveFd);
        close(m_masterFd);
    }

    void writeInput(const QByteArray& bytes)
    {
        m_process.write(bytes);
        while (m_process.bytesToWrite() > 0 && m_process.waitForBytesWritten()) {
        }
    }

    std::string readOutput(int timeoutMs = 30'000) const
    {
        pollfd pollRequest{m_masterFd, POLLIN, 0};
        std::string text(4096, '\0');
        text.resize(poll(&pollRequest, 1, timeoutMs) > 0
                        ? std::max<ssize_t>(0, read(m_masterFd, text.data(), text.size()))
                        : 0);
        return text;
    }

    std::string readUntilExit()
    {
        m_process.closeWriteChannel();
        m_process.waitForFinished();
        std::string text;
        for (std::string chunk = readOutput(); !chunk.empty(); chunk = readOutput(100))
            text += chunk;
        return text;
    }

private:
    int m_masterFd = posix_openpt(O_RDWR | O_NOCTTY);
    int m_slaveFd = -1;
    QProcess m_process;
};

TEST(Terminal, UsesColorUnlessPipedOrNoColorIsSet)
{
    const auto captureOutput = [](const QString& noColor) {
        PtySummaryProcess summary(noColor);
        summary.writeInput(studyCsv);
        return QString::fromStdString(summary.readUntilExit()).remove('\r');
    };
    const QString pipedOutput = QString::fromStdString(runProgram({"summary", "-"}, studyCsv).standardOutput);
    EXPECT_FALSE(pipedOutput.contains('\x1b'));
    EXPECT_EQ(captureOutput("1"), pipedOutput);
    QString coloredOutput = captureOutput("");
    EXPECT_TRUE(coloredOutput.contains("\x1b[0m"));
    EXPECT_EQ(coloredOutput.remove(QRegularExpression("\x1b\\[\\d+m")), pipedOutput);
}

TEST(Terminal, ShowsAndClearsProgressOfLongImport)
{
    PtySummaryProcess summary;
    QByteArray rows = "rank,time,remark\n";
    for (int rank = 0; rank < 3000; ++rank)
        rows += QByteArray::number(rank) + ",1," + QByteArray(1000, 'x') + '\n';
    summary.writeInput(rows);
    EXPECT_THAT(summary.readOutput(), HasSubstr("Reading standard input: "));
    EXPECT_THAT(summary.readUntilExit(), testing::ContainsRegex("\r\x1b\\[K[^R].*3,000"));
}

TEST(Terminal, StudyPrintsOnlyTableWithoutAllOption)
{
    EXPECT_THAT(runProgram({"summary", "-"}, studyCsv).standardOutput,
                AllOf(HasSubstr("two"), HasSubstr("--all"), Not(HasSubstr("───"))));
    EXPECT_EQ(
        QString::fromStdString(runProgram({"summary", "-", "--all"}, studyCsv).standardOutput).count("\n───"),
        3);
    EXPECT_THAT(runProgram({"summary", "-", "--fail-under", "90"}, studyCsv).standardError,
                HasSubstr("two: the load balance"));
}

TEST(Terminal, StreamedJsonEqualsSerializedDocument)
{
    for (const char* input : {singleRunCsv, studyCsv}) {
        const QByteArray text =
            QByteArray::fromStdString(runProgram({"summary", "-", "--json"}, input).standardOutput);
        EXPECT_EQ(QJsonDocument::fromJson(text).toJson().toStdString(), text.toStdString());
    }
}

TEST(Terminal, HeadlessPlatformFallsBackToSummary)
{
    const std::string summary = runProgram({"summary", "-"}, singleRunCsv).standardOutput;
    for (const char* platform : {"offscreen", "minimal", "xcb", "wayland;xcb", "absent"}) {
        const ProcessResult result = runProgram(
            {"-"}, singleRunCsv, {QString("QT_QPA_PLATFORM=") + platform, "QT_QPA_PLATFORMTHEME=gtk3"});
        EXPECT_EQ(result.exitCode, 0) << platform;
        EXPECT_EQ(result.standardOutput, summary) << platform;
    }
    const TemporaryDirectory temporaryDirectory;
    for (const char* platform : {"offscreen", "xcb"}) {
        const QString imagePath = temporaryDirectory.getPath(platform) + ".png";
        runProgram({"-", "--screenshot", imagePath}, singleRunCsv, {QString("QT_QPA_PLATFORM=") + platform});
        EXPECT_THAT(readFile(imagePath), testing::StartsWith("\x89PNG"));
    }
}

TEST(Terminal, MissingOutputNameDoesNotOverwriteInput)
{
    const TemporaryDirectory temporaryDirectory(Files{{"a.csv", singleRunCsv}});
    EXPECT_EQ(runProgram({"--screenshot", temporaryDirectory.getPath("a.csv")}).exitCode, 2);
    EXPECT_EQ(
        runProgram({"chart", temporaryDirectory.getPath("a.csv"), "-o", temporaryDirectory.getPath("a.csv")})
            .exitCode,
        3);
    EXPECT_EQ(readFile(temporaryDirectory.getPath("a.csv")), singleRunCsv);
}

} // namespace
} // namespace toposcope::test
