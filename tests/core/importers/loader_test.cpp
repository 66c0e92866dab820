#include "core/importers/importer.h"
#include "core/importers/loader.h"
#include "core/io/native_path.h"
#include "core/util/format.h"
#include "tests/support/import_helpers.h"

#include <QUrl>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <future>

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* categoriesPath = "shared/lprof_npsu_run_0/lprof_categorization.csv";

std::vector<SampleRun> createRunsWithWaiting()
{
    std::vector<SampleRun> runs = {createRunFromTimes({{10, 5}, {8, 10}}).addWaitingTime(),
                                   createRunFromTimes({{20, 15}}).addWaitingTime()};
    runs[1].name = "Node test";
    return runs;
}

void expectUsefulTimes(const Report& report)
{
    ASSERT_EQ(report.runs.size(), 2U);
    ASSERT_TRUE(report.runs[1].findColumn(metric::usefulTime)) << joinMessages(report.runs[1]);
    EXPECT_THAT(report.runs[0].findColumn(metric::usefulTime)->values, ElementsAre(10, 5, 8, 10));
    EXPECT_THAT(report.runs[0].findColumn(u"mpi_time")->values, ElementsAre(0, 0, 2, 0));
    EXPECT_THAT(report.runs[1].findColumn(metric::usefulTime)->values, ElementsAre(20, 15));
}

std::string getPathError(const QString& path)
{
    return captureReadError([&] { loadPath(path); });
}

std::vector<QString> getRunNames(const Report& report)
{
    std::vector<QString> names;
    std::ranges::transform(report.runs, std::back_inserter(names), &Run::name);
    return names;
}

TEST(Loader, OpensHtmlDirectoryFromAnyPage)
{
    const TemporaryDirectory tempDirectory(
        prefixPaths("copie de l'été", createHtmlDirectory(createRunsWithWaiting())));
    for (const char* name : {"", "/topology.html", "/index.html", "/application.html", "/env.html",
                             "/topo/run_0_cn1_41000_41001.html"})
        expectUsefulTimes(loadPath(tempDirectory.getPath("copie de l'été") + name));
    expectUsefulTimes(
        loadPath(QUrl::fromLocalFile(tempDirectory.getPath("copie de l'été")).toString(QUrl::FullyEncoded)));
}

TEST(Loader, ReadsCategoriesAsPercentagesOrAmounts)
{
    for (const bool usesRankLabels : {false, true}) {
        const TemporaryDirectory tempDirectory(
            createExperiment(createRunsWithWaiting(), {.hasRankLabels = usesRankLabels}));
        for (const char* name : {"", "RESULTS", "RESULTS/app_one_html/topology.html"})
            expectUsefulTimes(loadPath(tempDirectory.getPath(name)));
        EXPECT_FALSE(loadPath(tempDirectory.getPath()).runs[0].findColumn(u"nb_cycle_events_time"));
    }
}

TEST(Loader, ReadsArchivesWithoutExtraction)
{
    const TemporaryDirectory tempDirectory;
    Files files = prefixPaths("maqao_1", createExperiment(createRunsWithWaiting()));
    files["__MACOSX/maqao_1/._topology.html"] = files["__MACOSX/maqao_1/topology.html"] = "junk";
    for (const char* name : {"a.zip", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz", "a.tar.zst"}) {
        writeArchive(tempDirectory.getPath(name).toStdString(), files);
        expectUsefulTimes(loadPath(tempDirectory.getPath(name)));
        expectUsefulTimes(loadText(readFile(tempDirectory.getPath(name))));
    }
    QFile::rename(tempDirectory.getPath("a.tar"), tempDirectory.getPath("plain.tar.xz"));
    expectUsefulTimes(loadPath(tempDirectory.getPath("plain.tar.xz")));
}

TEST(Loader, RejectsTruncatedOrEncryptedArchive)
{
    const TemporaryDirectory tempDirectory;
    const Files files = createExperiment(createRunsWithWaiting());
    writeArchive(tempDirectory.getPath("secret.zip").toStdString(), files, "password");
    EXPECT_THAT(getPathError(tempDirectory.getPath("secret.zip")),
                AllOf(HasSubstr("secret.zip"), HasSubstr("encrypted")));
    for (const char* name : {"a.zip", "a.tar", "a.tar.xz"}) {
        writeArchive(tempDirectory.getPath(name).toStdString(), files);
        const std::string bytes = readFile(tempDirectory.getPath(name));
        const std::size_t secondEntryOffset = std::min(bytes.find("shared/"), bytes.size() / 2);
        for (const std::size_t length : {secondEntryOffset, bytes.size() / 2})
            EXPECT_THAT(getTextError(bytes.substr(0, length)), HasSubstr("cut short")) << name;
    }
}

TEST(Loader, RejectsOversizedArchiveEntry)
{
    const TemporaryDirectory tempDirectory;
    writeArchive(tempDirectory.getPath("a.tar").toStdString(), {{"a", "xx"}, {"topology.html", "x"}});
    std::string bytes = readFile(tempDirectory.getPath("a.tar"));
    constexpr std::size_t headerOffset = 1024; // of the second entry; its size and checksum are octal text
    bytes.replace(headerOffset + 124, 12, "777777777777").replace(headerOffset + 148, 8, "        ");
    int checksum = 0;
    for (const char byte : bytes.substr(headerOffset, 512))
        checksum += byte;
    bytes.replace(headerOffset + 148, 6, QString("%1").arg(checksum, 6, 8, QChar('0')).toStdString());
    EXPECT_THAT(getTextError(bytes), HasSubstr("limit of 64 GiB"));
}

TEST(Loader, SortsExperimentsInNaturalOrder)
{
    const SampleRun run = createSampleRun({1, 1, 2});
    const TemporaryDirectory tempDirectory;
    for (const char* name : {"np10", "np2", "np1"})
        tempDirectory.addFiles(prefixPaths(name, createExperiment({&run, 1})));
    EXPECT_THAT(getRunNames(loadPath(tempDirectory.getPath())), ElementsAre("np1", "np2", "np10"));

    const TemporaryDirectory comparisonDirectory(Files{{"index.html", "<html></html>"}});
    for (const char* name : {"detailed/run_2", "detailed/run_1"})
        comparisonDirectory.addFiles(prefixPaths(name, createHtmlDirectory({&run, 1})));
    EXPECT_THAT(getRunNames(loadPath(comparisonDirectory.getPath("index.html"))),
                ElementsAre("run_1", "run_2"));
}

std::vector<QString> loadExperimentRunNames(const std::vector<std::string>& directories)
{
    const SampleRun run = createSampleRun({1, 1, 2});
    const TemporaryDirectory tempDirectory;
    for (const std::string& directory : directories)
        tempDirectory.addFiles(prefixPaths(directory, createExperiment({&run, 1})));
    return getRunNames(loadPath(tempDirectory.getPath()));
}

TEST(Loader, NamesRunsByDistinctPathComponents)
{
    EXPECT_THAT(loadExperimentRunNames({"a/gcc", "b/icc"}), ElementsAre("gcc", "icc"));
    EXPECT_THAT(loadExperimentRunNames({"all/gcc/xp", "all/icc/xp"}), ElementsAre("gcc", "icc"));
    EXPECT_THAT(loadExperimentRunNames({"gcc/np1", "gcc/np2", "icc/np1"}),
                ElementsAre("gcc/np1", "gcc/np2", "icc/np1"));
    EXPECT_THAT(loadExperimentRunNames({"new/xp_2026-01-02_10-00", "old/xp_2026-01-01_09-00"}),
                ElementsAre("new", "old"));
    EXPECT_THAT(loadExperimentRunNames({"\xe9t\xe9", "hiver"}),
                testing::UnorderedElementsAre("\\xe9t\\xe9", "hiver"));
}

TEST(Loader, DeduplicatesSymbolicLinks)
{
    const SampleRun run = createSampleRun({1, 1, 2});
    const TemporaryDirectory tempDirectory(prefixPaths("np1", createExperiment({&run, 1})));
    tempDirectory.addFiles(prefixPaths("np2", createExperiment({&run, 1})));
    QFile::link("np2", tempDirectory.getPath("latest"));
    QFile::link("np1/RESULTS/app_one_html", tempDirectory.getPath("html"));
    EXPECT_THAT(getRunNames(loadPath(tempDirectory.getPath())), ElementsAre("np1", "np2"));
}

TEST(Loader, SkipsCorruptInputWithDiagnostic)
{
    const SampleRun run = createSampleRun({1, 1, 2});
    const TemporaryDirectory tempDirectory;
    for (const char* name : {"np1", "np2", "np4"})
        tempDirectory.addFiles(prefixPaths(name, createExperiment({&run, 1})));
    tempDirectory.addFiles({{"np2/RESULTS/app_one_html/topology.html", ""}});
    const Report report = loadPath(tempDirectory.getPath());
    EXPECT_THAT(getRunNames(report), ElementsAre("np1", "np4"));
    for (const toposcope::Run& readableRun : report.runs)
        EXPECT_THAT(joinMessages(readableRun, Diagnostic::Severity::DataLoss),
                    AllOf(HasSubstr("Left out the run np2"), HasSubstr("topology.html")));
    tempDirectory.addFiles(
        {{"np1/RESULTS/app_one_html/topology.html", ""}, {"np4/RESULTS/app_one_html/topology.html", ""}});
    EXPECT_THAT(getPathError(tempDirectory.getPath()), HasSubstr("np1/RESULTS/app_one_html/topology.html"));
}

TEST(Loader, ListsSupportedFormatsIfNoReportFound)
{
    const std::string message = getPathError(TemporaryDirectory(Files{{"a/notes.md", "x"}}).getPath());
    for (const Importer* importer : getImporters())
        EXPECT_THAT(message, HasSubstr(importer->getInfo().name.toStdString()));
}

TEST(Loader, ResolvesPathsAndFileUrls)
{
    const TemporaryDirectory tempDirectory(Files{{"t.csv", "pid,time\n1,1\n"},
                                                 {"far/t.csv", "pid,time\n1,2\n"},
                                                 {"far/away/x", ""},
                                                 {"\xe9t\xe9/a #1.csv", "pid,time\n1,3\n"}});
    QFile::link("far/away", tempDirectory.getPath("link"));
    const auto loadFirstTime = [](const QString& path) { return loadPath(path).runs[0].getActiveTime()[0]; };
    EXPECT_EQ(loadFirstTime(tempDirectory.getPath("link/../t.csv")), 2);
    EXPECT_EQ(loadFirstTime(tempDirectory.getPath("far/./../t.csv")), 1);
    EXPECT_THAT(getPathError(tempDirectory.getPath("absent/../t.csv")), HasSubstr("No such file"));
    EXPECT_EQ(loadFirstTime(tempDirectory.getPath(decodeNativePath("\xe9t\xe9/a #1.csv"))), 3);
    for (const char* urlPrefix : {"file:", "file://", "file://localhost", "file://LocalHost"})
        EXPECT_EQ(loadFirstTime(urlPrefix + tempDirectory.getPath("%E9t%E9/a%20%231.csv#anchor")), 3)
            << urlPrefix;
    EXPECT_THAT(getPathError("file://elsewhere.invalid" + tempDirectory.getPath("t.csv")),
                HasSubstr("another machine"));
}

TEST(Loader, RoundTripsNonUtf8Paths)
{
    for (const std::string name :
         {"é", "\xe9", "\xf0\x9f\x92\x80\x80", "a\xc3", "\xed\xb2\x80", "\xc0\xaf", "/\xef\xbb\xbf\xff"})
        EXPECT_EQ(encodeNativePath(decodeNativePath(name)), name);
}

TEST(Loader, CancelsBlockedPipeRead)
{
    const TemporaryDirectory tempDirectory;
    ASSERT_EQ(mkfifo(qUtf8Printable(tempDirectory.getPath("pipe")), 0600), 0);
    Progress progress;
    auto loadFuture =
        std::async(std::launch::async, [&] { return loadReport(tempDirectory.getPath("pipe"), progress); });
    EXPECT_EQ(loadFuture.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    progress.cancel();
    EXPECT_THROW(loadFuture.get(), OperationCanceled);
}

TEST(ReportText, EscapesInvisibleCharacters)
{
    EXPECT_EQ(decodeInputText("a\u200b\u200f\u061c\u202e\u00ad\u2060\ufeff\u3164\U000e0041\x1b."),
              R"(a\x200b\x200f\x61c\x202e\xad\x2060\xfeff\x3164\xe0041\x1b.)");
    EXPECT_EQ(decodeInputText("nœud 節点 عقدة 🚀"), "nœud 節点 عقدة 🚀");
}

TEST(Loader, StopsAtLinkLoopsAndDepthLimit)
{
    const TemporaryDirectory tempDirectory(
        Files{{"loop/a.txt", ""}, {"deep/1/2/3/4/5/6/7/8/9/10/11/12/13/topology.html", ""}});
    QFile::link(tempDirectory.getPath(), tempDirectory.getPath("loop/up"));
    QFile::link(tempDirectory.getPath("self"), tempDirectory.getPath("self"));
    EXPECT_THAT(getPathError(tempDirectory.getPath("loop")), HasSubstr("symbolic link loop"));
    EXPECT_THAT(getPathError(tempDirectory.getPath("self")), HasSubstr("symbolic link loop"));
    EXPECT_THAT(getPathError(tempDirectory.getPath("deep")), HasSubstr("limit of 12"));
    EXPECT_THAT(getPathError(tempDirectory.getPath("absent")), HasSubstr("absent: No such file"));
}

TEST(MaqaoAuxiliaryFiles, SkipsMismatchedFileWithDiagnostic)
{
    const SampleRun run = createRunFromTimes({{10, 5}}).addWaitingTime();
    const std::string csv = createCategoriesCsv(run);
    SampleRun runWithOtherIds = run;
    runWithOtherIds.nodes[0].name = "elsewhere";
    for (const std::string& corruptCsv :
         {csv.substr(0, csv.size() - 3), replaceAll(csv, ";50;50;", ";50;90;"), std::string("junk"),
          std::string(), createCategoriesCsv(runWithOtherIds),
          createCategoriesCsv(createRunFromTimes({{20, 5}}))}) {
        const TemporaryDirectory tempDirectory(createExperiment({&run, 1}));
        tempDirectory.addFiles({{categoriesPath, corruptCsv}});
        const toposcope::Run loadedRun = loadPath(tempDirectory.getPath()).runs[0];
        EXPECT_THAT(joinMessages(loadedRun, Diagnostic::Severity::DataLoss),
                    HasSubstr("Left out lprof_categorization.csv"))
            << corruptCsv;
        EXPECT_FALSE(loadedRun.findColumn(metric::ompTime));
        EXPECT_THAT(loadedRun.findColumn(metric::usefulTime)->values, ElementsAre(10, 5)); // from the profile
    }
}

TEST(MaqaoAuxiliaryFiles, FallsBackToApplicationPage)
{
    const TemporaryDirectory tempDirectory(createExperiment(createRunsWithWaiting()));
    tempDirectory.addFiles(prefixPaths("RESULTS/app_one_html", createHtmlDirectory(createRunsWithWaiting())));
    tempDirectory.addFiles({{categoriesPath, "junk"}});
    expectUsefulTimes(loadPath(tempDirectory.getPath()));
}

TEST(MaqaoAuxiliaryFiles, ReadsCompleteRunsOfTruncatedPage)
{
    Files files = createHtmlDirectory(createRunsWithWaiting());
    files["application.html"].resize(files["application.html"].size() - 500);
    const Report report = loadPath(TemporaryDirectory(files).getPath());
    EXPECT_TRUE(report.runs[0].findColumn(metric::ompTime));
    EXPECT_FALSE(report.runs[1].findColumn(metric::ompTime));
    EXPECT_THAT(joinMessages(report.runs[1], Diagnostic::Severity::DataLoss),
                AllOf(HasSubstr("application.html"), HasSubstr("cut short")));
}

TEST(MaqaoAuxiliaryFiles, ReportsEveryTruncationAsDataLoss)
{
    SampleRun run = createRunFromTimes({{10, 5}}).addWaitingTime();
    run.wallTime = 12.5;
    run.hardware = {.sockets = 1, .coresPerSocket = 2};
    Files experiment = createExperiment({&run, 1});
    experiment["shared/run_0/time.lua"] = "time = 12.5\n";
    const Files pages = createHtmlDirectory({&run, 1});
    const std::vector<std::pair<Files, std::string>> cases = {
        {pages, "index.html"},
        {pages, "lstopo.html"},
        {pages, "lstopo_threads.html"},
        {pages, "application.html"},
        {experiment, "shared/run_0/expert_run.csv"},
        {experiment, "shared/run_0/time.lua"},
        {experiment, "shared/lprof_npsu_run_0/lprof_CPUs.csv"},
        {experiment, categoriesPath}};
    for (const auto& [files, name] : cases) {
        const TemporaryDirectory tempDirectory(files);
        EXPECT_EQ(joinMessages(loadPath(tempDirectory.getPath()).runs[0]), "") << name;
        const std::string& content = files.at(name);
        const std::string zeroedContent = std::string(content).replace(content.size() / 2, 3, 3, '\0');
        for (const std::string& corruptContent :
             {std::string(), content.substr(0, 4), content.substr(0, content.size() / 2),
              content.substr(0, content.size() * 2 / 3), zeroedContent}) {
            tempDirectory.addFiles({{name, corruptContent}});
            EXPECT_THAT(
                joinMessages(loadPath(tempDirectory.getPath()).runs[0], Diagnostic::Severity::DataLoss),
                HasSubstr(name.substr(name.rfind('/') + 1)))
                << corruptContent.size() << " bytes";
        }
    }
}

TEST(MaqaoAuxiliaryFiles, ReportsMissingWaitingTimeAsDataLoss)
{
    Files files = createHtmlDirectory(createRunsWithWaiting());
    std::erase_if(files, [](const auto& file) {
        return file.first == "application.html" || file.first.starts_with("topo/");
    });
    EXPECT_THAT(
        joinMessages(loadPath(TemporaryDirectory(files).getPath()).runs[0], Diagnostic::Severity::DataLoss),
        HasSubstr("waiting time is unknown"));
}

TEST(Loader, ReportsComparedRunWithoutTopologyPage)
{
    const SampleRun run = createSampleRun({1, 1, 2});
    const TemporaryDirectory tempDirectory(prefixPaths("detailed/run_1", createHtmlDirectory({&run, 1})));
    tempDirectory.addFiles({{"detailed/run_2/index.html", "<html></html>"}});
    EXPECT_TRUE(loadPath(tempDirectory.getPath()).runs[0].diagnostics.hasLostRun());
}

TEST(Loader, ReportsRunDirectoryWithoutItsMainFile)
{
    const SampleRun run = createSampleRun({1, 1, 2});
    const auto hasLostRun = [&](const Files& otherFiles) {
        const TemporaryDirectory tempDirectory(prefixPaths("a", createHtmlDirectory({&run, 1})));
        tempDirectory.addFiles(prefixPaths("b", otherFiles));
        return loadPath(tempDirectory.getPath()).runs[0].diagnostics.hasLostRun();
    };
    EXPECT_TRUE(hasLostRun({{"scorep.cfg", ""}}));
    EXPECT_TRUE(hasLostRun({{"meta.db", ""}}));
    EXPECT_TRUE(hasLostRun({{"index.html", ""}, {"application.html", ""}}));
    EXPECT_FALSE(hasLostRun({{"scorep.cfg", ""}, {"traces.otf2", ""}}));
    EXPECT_FALSE(hasLostRun({{"app-000000-000-1-2-0.hpcrun", ""}}));
}

} // namespace
} // namespace toposcope::test
