#include "core/importers/common/run_builder.h"
#include "core/importers/loader.h"
#include "tests/support/import_helpers.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::HasSubstr;

/// Returns `prefix`, then `repeatedBytes` indefinitely.
class InfiniteStream final : public QIODevice {
public:
    InfiniteStream(QByteArray prefix, const QByteArray& repeatedBytes)
        : m_pending(std::move(prefix)), m_block(repeatedBytes.repeated(4096))
    {
        open(ReadOnly);
    }
    bool isSequential() const override { return true; }

protected:
    qint64 readData(char* data, qint64 maxSize) override
    {
        while (m_pending.size() < maxSize)
            m_pending += m_block;
        std::copy_n(m_pending.constData(), maxSize, data);
        m_pending.remove(0, maxSize);
        return maxSize;
    }
    qint64 writeData(const char* /*data*/, qint64 /*size*/) override { return -1; }

private:
    QByteArray m_pending;
    QByteArray m_block;
};

std::string getInfiniteStreamError(const QByteArray& prefix, const QByteArray& repeatedBytes)
{
    InfiniteStream stream(prefix, repeatedBytes);
    Progress progress;
    return captureReadError([&] { loadReport(stream, "pipe", progress); });
}

TEST(InvalidInput, ReportsFileLineAndCause)
{
    const std::string treeText =
        "ID\tProcesses\tThreads\tTime(s)\nNode a\t1\t2\t5\nProcess 1\t\t2\t5\nThread 1\t\t\t5\n";
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"", "input, line 1: the input is empty"},
        {"Dear all,\nhello\n", "line 2: this is not a topology report"},
        {"<html><body>Hi</body></html>", "no topology table"},
        {std::string("a\0b\0c\0", 6), "not text"},
        {treeText, "line 3: \"Process 1\" states 2 threads, but the rows below it hold 1"},
        {treeText + "Thread 2\t\t\t5\nThread 3\t\t\t5\n", "line 6: \"Process 1\" has more thread rows"},
        {treeText + "Thread 1\t\t\t5\n", "line 5: thread 1 of process 1 is listed twice"},
        {treeText + "Thread 2\t\t\t5\nNode a\t1\t1\t5\n", "line 6: \"Node a\" is listed twice"},
        {treeText + "Thraed 2\t\t\t5\n", "line 5: \"Thraed 2\" is not the label"},
        {treeText + "Thread 2\t\t\tnan\n", "line 5: the active time \"nan\" is not a number"},
        {treeText + "Thread 2\t\t\tinf\n", "line 5: the active time \"inf\" is infinite"},
        {treeText + "Thread 2\t\t\t-1\n", "line 5: the active time \"-1\" is negative"},
        {treeText + "Thread 2\t\t\t\n", "line 5: the active time is missing"},
        {"node,process,cost\na,1,2\n", "line 1: no column is named as a time"},
        {"mass,time\n7,2\n", "line 1: no column names a process"},
        {"pid,time\n", "no rows"},
        {"{\n  \"a\": \"process=1,time=3\",\n  \"b\": \"process=2,time=4\"\n}\n", "JSON document"},
        {"pid,time,duration\n1,2,3\n", "time and duration could each be the time"},
        {"pid,time\n1,2,5\n", "line 2: the row has 3 cells where the header has 2"},
        {"pid,time\n1,2\n2,2\n1,3\n", "line 4: pid 1 is listed twice"},
        {"pid,time\n\"1,2\n", "line 2: a quoted cell has no closing quote"},
        {"pid,time,useful_time\n1,2,3\n", "above its time"},
        {"pid,time\n" + std::string(70'000, 'x') + ",1\n", "line 2: a cell is longer than the limit"},
        {"pid,time" + std::string(300, ',') + "\n1,2\n", "more columns than the limit"},
        {replaceAll(treeText, "\t1\t2\t", "\t1\t20000001\t"), "line 2: more threads than the limit"},
    };
    for (const auto& [text, message] : cases)
        EXPECT_THAT(getTextError(text), HasSubstr(message));
}

TEST(InvalidInput, ReportsLineOfPageError)
{
    const std::string page = createTopologyPage(createRunFromTimes({{10, 7.77}}));
    EXPECT_THAT(getTextError(replaceAll(page, ">7.77<", ">x<")), HasSubstr("line 11: the active time \"x\""));
    EXPECT_THAT(getTextError(page.substr(0, page.find("</table>\n</body>"))),
                HasSubstr("line 12: the page is cut short"));
}

TEST(InvalidInput, ReportsFirstErrorOfLargePage)
{
    for (const std::size_t invalidIndex : {10, 4'000, 7'900}) {
        const SampleRun run =
            createSampleRun({10, 10, 100}).setActiveTimes([&](ThreadPosition threadPosition) {
                return threadPosition.index == invalidIndex ? 7.77 : 10;
            });
        const std::string validPage = createTopologyPage(run);
        EXPECT_EQ(loadText(validPage).runs.at(0).getActiveTime().values, run.getActiveTimes());
        const std::string page = replaceAll(validPage, ">7.77<", ">oops<");
        const auto line = std::ranges::count(page.substr(0, page.find(">oops<")), '\n') + 1;
        EXPECT_THAT(getTextError(page.substr(0, page.size() / 100 * 85)),
                    HasSubstr("line " + std::to_string(line) + ": the active time \"oops\""));
    }
}

TEST(InvalidInput, RejectsInfiniteStream)
{
    EXPECT_THAT(getInfiniteStreamError("", "y\n"), HasSubstr("limit of 200,000 lines"));
    EXPECT_THAT(getInfiniteStreamError("", "y"), HasSubstr("limit of 1 MiB"));
    EXPECT_THAT(getInfiniteStreamError("pid,time\n", "1,2\n"), HasSubstr("listed twice"));
    EXPECT_THAT(getInfiniteStreamError("pid,time\n1,2\n", "Total,2\n"), HasSubstr("limit of 10,000 lines"));
    EXPECT_THAT(getInfiniteStreamError("<html><script>", "var a = 1; "), HasSubstr("limit of 256 MiB"));
}

TEST(InvalidInput, EnforcesResourceLimits)
{
    ResourceLimiter limiter;
    EXPECT_THAT(captureReadError([&] { limiter.reserveThread(200'000'001, 7); }),
                HasSubstr("line 7: more values"));
    std::string csv = "run,pid,time\n";
    for (int run = 0; run <= 10'000; ++run)
        csv += std::to_string(run) + ",1,1\n";
    EXPECT_THAT(getTextError(csv), HasSubstr("more runs than the limit"));
}

TEST(InvalidInput, ReportsSuspiciousDataInDiagnostics)
{

    EXPECT_THAT(loadMessages("pid,time\n1,2.25\n2,2.2"), HasSubstr("Line 3 ends the file"));
    EXPECT_EQ(loadMessages("pid,time\n0,2.25\n1,2.21"), "");
    EXPECT_THAT(loadMessages("pid,time,x\n1,2,3\n2,2,#DIV/0!\n"), HasSubstr("line 3"));
    EXPECT_THAT(loadMessages("ID\tTime(s)\nNode a\t9\nProcess 1\t9\nThread 1\t5\n"),
                HasSubstr("longest thread has 5.00 s"));
    EXPECT_THAT(loadMessages("node,pid,time\nn\xE9ud,1,2\n"), HasSubstr("not UTF-8"));
}

TEST(InvalidInput, EscapesControlCharacters)
{
    EXPECT_EQ(loadText("node,pid,time\na\x1b[31mb,1,2\n").runs[0].nodeNames[0], "a\\x1b[31mb");
}

TEST(InvalidInput, StopsReadingOnCancellation)
{
    InfiniteStream stream("<html>", "<p>");
    Progress progress;
    progress.cancel();
    EXPECT_THROW(loadReport(stream, "pipe", progress), OperationCanceled);
}

} // namespace
} // namespace toposcope::test
