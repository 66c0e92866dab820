#include "core/analysis/analysis.h"
#include "core/importers/maqao/run_settings.h"
#include "core/report/writers/csv_writer.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"

#include <QBuffer>
#include <QRegularExpression>
#include <QStringConverter>

#include <gmock/gmock.h>

#include <sstream>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::array textFormats = {TextFormat::Tabs, TextFormat::Markdown, TextFormat::Spaces,
                                    TextFormat::Concatenated, TextFormat::Download};

bool matchesSample(const Run& run, SampleRun sample)
{
    bool isEqual =
        run.getActiveTime().values == sample.getActiveTimes() && run.getNodeCount() == sample.nodes.size();
    sample.visitThreads([&](const SampleThread& thread, ThreadPosition position) {
        const SampleNode& node = sample.nodes[position.node];
        const auto index = static_cast<Index>(position.index);
        isEqual = isEqual && run.tids[index] == thread.tid &&
                  run.pids[run.processByThread[index]] == node.processes[position.process].pid &&
                  run.nodeNames[run.getThreadNode(index)].toStdString() == node.name;
    });
    return isEqual;
}

std::string exportThreadsCsv(const Run& run)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    ThreadTableWriter(buffer, std::array{&run}).write(analyzeRun(run), run.getThreads().toVector());
    return buffer.data().toStdString();
}

std::string convertToDecimalCommas(const std::string& text)
{
    return QString::fromStdString(text).replace(QRegularExpression(R"((\d)\.(\d))"), "\\1,\\2").toStdString();
}

std::string encodeUtf16(const std::string& text, QStringConverter::Encoding encoding)
{
    return QByteArray(
               QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(QString::fromStdString(text)))
        .toStdString();
}

std::vector<double> loadActiveTimes(const std::string& text)
{
    return loadText(text).runs.at(0).getActiveTime().values;
}

TEST(TextFormats, RoundTripsRandomRuns)
{
    Random random(1);
    int rejectedCount = 0;
    for (int trial = 0; trial < 80; ++trial) {
        const SampleRun sample = createRandomRun(random);
        const ReportStyle style{trial % 2 == 0, trial % 4 == 0};
        EXPECT_TRUE(matchesSample(loadText(createTopologyPage(sample, style)).runs[0], sample));
        EXPECT_TRUE(matchesSample(loadText(createFlatCsv(sample)).runs[0], sample));
        for (const TextFormat textFormat : textFormats) {
            const std::string text = createCopiedText(sample, textFormat, style);
            const std::string error =
                captureReadError([&] { EXPECT_TRUE(matchesSample(loadText(text).runs[0], sample)) << text; });
            EXPECT_TRUE(error.empty() || (textFormat == TextFormat::Concatenated &&
                                          error.find("ambiguous") != std::string::npos))
                << error;
            rejectedCount += error.empty() ? 0 : 1;
        }
    }
    EXPECT_LT(rejectedCount, 8);
}

TEST(TextFormats, DetectsTruncationAtAnyOffset)
{
    SampleRun sample = createSampleRun({2, 2, 2}).setActiveTimes(
        [](ThreadPosition position) { return 20.17 - static_cast<double>(position.index); });
    sample.settings = {{"Number nodes", "2"}};
    for (const bool hasNineColumns : {false, true}) {
        std::vector<std::string> texts = {createTopologyPage(sample, {hasNineColumns})};
        for (const TextFormat textFormat :
             {TextFormat::Tabs, TextFormat::Markdown, TextFormat::Spaces, TextFormat::Concatenated})
            texts.push_back(createCopiedText(sample, textFormat, {hasNineColumns}));
        for (const std::string& text : texts) {
            const toposcope::Run completeRun = loadText(text).runs[0];
            for (std::size_t length = 0; length < text.size(); length += text.size() > 4000 ? 7 : 1) {
                captureReadError([&] {
                    const toposcope::Run run = loadText(text.substr(0, length)).runs[0];
                    const auto findings = analyzeRun(run).findings;
                    const bool reportsTruncation =
                        run.diagnostics.hasDataLoss() ||
                        std::ranges::count(findings, FindingKind::MissingThreads, &Finding::kind) > 0;
                    EXPECT_TRUE(reportsTruncation || std::ranges::equal(run.columns, completeRun.columns, {},
                                                                        &Column::values, &Column::values))
                        << text.substr(0, length);
                });
            }
        }
    }
}

TEST(TextFormats, AcceptsWindowsAndSpreadsheetVariants)
{
    SampleRun sample = createSampleRun({2, 2, 2}).setActiveTimes(
        [](ThreadPosition position) { return 1234.5 + static_cast<double>(position.index); });
    sample.nodes[0].name = "nœud-计算";
    const std::string tabText = createCopiedText(sample, TextFormat::Tabs);
    const std::string downloadText = createCopiedText(sample, TextFormat::Download);
    const std::string flatText = createFlatCsv(sample);
    std::vector<std::string> texts = {convertToDecimalCommas(downloadText),
                                      convertToDecimalCommas(tabText),
                                      replaceAll(downloadText, ";", ","),
                                      convertToDecimalCommas(replaceAll(flatText, ",", ";")),
                                      replaceAll(flatText, ",", " "),
                                      "Process time report\n\n" + flatText,
                                      "My timings,,,\n\n" + flatText + ",,,\nTotal,,,9904\n",
                                      replaceAll(tabText, "Thread ", "THREAD\u00a0"),
                                      replaceAll(downloadText, ";123", ";1\u202f23"),
                                      replaceAll(tabText, "\n", "\n\n")};
    for (const std::string& text : {tabText, flatText, createTopologyPage(sample),
                                    createCopiedText(sample, TextFormat::Concatenated)}) {
        texts.insert(texts.end(), {replaceAll(text, "\n", "\r\n"), replaceAll(text, "\n", "\r"),
                                   "\xEF\xBB\xBF" + text, encodeUtf16(text, QStringConverter::Utf16LE),
                                   encodeUtf16(text, QStringConverter::Utf16BE)});
    }
    for (const std::string& text : texts)
        EXPECT_EQ(
            captureReadError([&] { EXPECT_TRUE(matchesSample(loadText(text).runs[0], sample)) << text; }), "")
            << text;
}

TEST(TextFormats, PreservesRunNamesAndSettings)
{
    std::vector<SampleRun> runs = {createSampleRun({1, 1, 2}), createSampleRun({1, 2, 3})};
    runs[0].name = runs[1].name = "R<2>";
    runs[1].settings = {{"Run Command", "a.out <in>"}, {"Run Directory", "."}, {"OMP_NUM_THREADS", "3"}};
    std::ostringstream page;
    std::ostringstream text;
    writeTopologyPage(page, runs);
    writeText(text, runs, TextFormat::Concatenated);
    for (const Report& report : {loadText(page.str()), loadText(text.str())}) {
        ASSERT_EQ(report.runs.size(), 2U);
        EXPECT_EQ(report.runs[1].name, "R<2> (2)");
        EXPECT_THAT(report.runs[0].settings, IsEmpty());
        EXPECT_EQ(report.runs[1].settings.at(0).value, "a.out <in>");
        EXPECT_EQ(report.runs[1].launch.threadsPerProcess, 3);
    }
}

TEST(TextFormats, ReadsLegacyPages)
{
    const toposcope::Run run =
        loadText("<html><table><tr><td><b>NB processes:</b> 1</td></tr></table><TABLE "
                 "class=_treed_table><tr><th>ID<th>Processes"
                 "<th>Threads<th>Time(s)<th>Energy (J)<tr><td>Node a<td>1<td>1<td>2<td><tr><td>Process "
                 "7<td><td>1<td>2<td>"
                 "<tr><td>Thread 7<td><td><td>2<td>31<tr><td>&#x25CB;AVERAGE<td><td><td>2</table></html>")
            .runs[0];
    EXPECT_EQ(run.getThreadCount(), 1U);
    EXPECT_EQ(run.launch.processCount, 1);
    EXPECT_EQ(run.findColumn(u"energy")->metric.formatValue((*run.findColumn(u"energy"))[0]), "31.00 J");
}

TEST(TextFormats, MatchesHeadersByUnit)
{
    const SampleRun sample = createRunFromTimes({{5, 10}});
    for (const bool usesRankLabels : {false, true}) {
        const toposcope::Run run = loadSample(sample, false, {.hasRankLabels = usesRankLabels});
        EXPECT_EQ(run.getActiveTime()[0], 5);
        EXPECT_EQ((*run.findColumn(metric::activityRatio))[0], 49.02);
        EXPECT_EQ(run.ranks[0], usesRankLabels ? 0 : noRank);
    }
}

TEST(TextFormats, AcceptsLabelsWithOneRank)
{
    const toposcope::Run run = loadText("ID\tTime(s)\nNode a\t1\nProcess 5\t1\nOMP # 0.3 (TID 6)\t1\nMPI # 2 "
                                        "(PID 8)\t1\nMPI # 2 (TID 8)\t1\n")
                                   .runs[0];
    EXPECT_THAT(run.ranks, ElementsAre(noRank, 2));
    EXPECT_THAT(run.ompRanks, ElementsAre(3, noRank));
}

TEST(TextFormats, ImportsCollapsedRowsPerProcess)
{
    const std::string header = "ID\tObserved Processes\tObserved Threads\tTime(s)\n";
    EXPECT_THAT(loadActiveTimes(header + "▼Node a\t2\t2\t5\n►Process 1\t\t1\t5\n►Process 2\t\t1\t4\n"),
                ElementsAre(5, 4));
    const toposcope::Run run =
        loadText(
            header +
            "▼Node a\t2\t6\t5\n►Process 1\t\t4\t5\n▼Process 2\t\t2\t4\n○Thread 2\t\t\t3\n○Thread 3\t\t\t4\n")
            .runs[0];
    EXPECT_THAT(run.getActiveTime().values, ElementsAre(5, 4));
    EXPECT_EQ(run.getObservedThreadCount(), 6U);
    EXPECT_THAT(joinMessages(run, Diagnostic::Severity::DataLoss), HasSubstr("Per-process view"));
    EXPECT_THAT(getTextError(header + "►Node a\t2\t6\t5\n"), HasSubstr("expand"));
}

TEST(ConcatenatedCells, HandlesTidGrowthAndWraparound)
{
    const std::string header = "IDObserved ProcessesObserved ThreadsTime(s)\n";
    EXPECT_THAT(
        loadText(header + "►Node n1+1258.5\n►Process 99998+258.5\n○Thread 9999858.5\n○Thread 1000038.25\n")
            .runs[0]
            .tids,
        ElementsAre(99998, 100003));
    EXPECT_THAT(
        loadText(header + "►Node n11258.5\n►Process 4194300258.5\n○Thread 419430058.5\n○Thread 30558.25\n")
            .runs[0]
            .tids,
        ElementsAre(4194300, 305));
    EXPECT_THAT(
        getTextError(header +
                     "►Node n+12200.5\n►Process 32760+2200.5\n○Thread 32760200.5\n○Thread 305158.25\n"),
        testing::AllOf(HasSubstr("line 5"), HasSubstr("ambiguous")));
}

TEST(ConcatenatedCells, BoundsProcessTimeByNodeTime)
{
    EXPECT_THAT(
        loadActiveTimes("IDProcessesThreadsTime(s)\n▼Node n1132.5\n▼Process 7771132.5\n○Thread 777132.5\n"),
        ElementsAre(32.5));
}

TEST(Settings, SplitsConcatenatedSettings)
{
    const auto splitToStrings = [](const char* line) {
        std::vector<std::string> settingTexts;
        for (const Setting& setting : splitSettings(line))
            settingTexts.push_back((setting.key + '=' + setting.value).toStdString());
        return settingTexts;
    };
    EXPECT_THAT(splitToStrings("Run Command: a NOTE: bDataset: Run Directory: .MY_EXE: x_ySIZE: 6ROWS_2: 1"),
                ElementsAre("Run Command=a NOTE: b", "Dataset=", "Run Directory=.", "MY_EXE=x_y", "SIZE=6",
                            "ROWS_2=1"));
    EXPECT_THAT(splitToStrings("OMP_PLACES: CORESOMP_NUM_THREADS: 4"),
                ElementsAre("OMP_PLACES=CORES", "OMP_NUM_THREADS=4"));
    EXPECT_THAT(splitToStrings("MODE: FASTLEVEL: 2"), ElementsAre("MODE=FASTLEVEL: 2"));
    EXPECT_THAT(splitToStrings("Theme: dark"), IsEmpty());
}

TEST(FlatCsv, AcceptsAnyColumnOrderUnitsAndExtraColumns)
{
    const toposcope::Run run = loadText("Time (ms),Host,PID,Thread,Remark,Cache misses\n500,b,1,io,\"x, "
                                        "\"\"y\"\"\nz\",7\n250,a,1,io,,8\n125,b,1,calc,,9\n")
                                   .runs[0];
    EXPECT_THAT(run.getActiveTime().values, ElementsAre(0.5, 0.125, 0.25));
    EXPECT_THAT(run.nodeNames, ElementsAre("b", "a"));
    EXPECT_EQ(run.formatId(run.tids[1]), "calc");
    EXPECT_EQ(run.columns.size(), 2U);
    EXPECT_THAT(run.findColumn(u"cache_misses")->values, ElementsAre(7, 9, 8));
    EXPECT_THAT(loadActiveTimes("rank,time\n-,ms\n0,20\n1,40\n"), ElementsAre(0.02, 0.04));
}

TEST(FlatCsv, RejectsAmbiguousThousandsSeparators)
{
    EXPECT_THAT(loadActiveTimes("pid;time\n1;1.234,5\n2;1,234\n"), ElementsAre(1234.5, 1.234));
    EXPECT_THAT(loadActiveTimes("pid,time\n1,\"1,234.5\"\n2,1.234\n"), ElementsAre(1234.5, 1.234));
    EXPECT_THAT(getTextError("pid,time\n1,2.5\n2,\"1,234\"\n"), HasSubstr("line 3: \"1,234\" is ambiguous"));
    EXPECT_THAT(getTextError("pid;time\n1;1.234\n2;2,5\n"), HasSubstr("line 2: \"1.234\" is ambiguous"));
}

TEST(FlatCsv, RoundTripsExport)
{
    SampleRun sample = createRunFromTimes({{10, 0.1, 7}, {9, 0.2, 0.1}}).addWaitingTime();
    sample.nodes[0].processes[0].threads[1] = {41001, 0.1, 10};
    sample.nodes[0].name = "=1+1,\"x\"";
    sample.settings = {{"OMP_NUM_THREADS", "3"}};
    const toposcope::Run run = loadSample(sample, true);
    const std::string csv = exportThreadsCsv(run);
    EXPECT_THAT(csv, HasSubstr(",\"'=1+1,\"\"x\"\"\","));
    const toposcope::Run reimportedRun = loadText(csv).runs[0];
    EXPECT_EQ(exportThreadsCsv(reimportedRun), csv);
    EXPECT_EQ(reimportedRun.nodeNames, run.nodeNames);
    EXPECT_EQ(analyzeRun(reimportedRun).balance.loadBalance, analyzeRun(run).balance.loadBalance);
}

} // namespace
} // namespace toposcope::test
