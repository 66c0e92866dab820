#include "core/importers/importer.h"
#include "tests/ui/window_fixture.h"

#include <QComboBox>
#include <QFileDialog>
#include <QMenu>
#include <QPushButton>
#include <QTextBrowser>
#include <QWindow>

#include <sys/stat.h>

#include <QThreadPool>
#include <csignal>
#include <fstream>

namespace toposcope::test {
namespace {

using Opening = WindowFixture;

TEST_F(Opening, ByDialogAndFromTheRecentFiles)
{
    const QString page =
        writeReport("a", {createSampleRun({1, 1, 3})}) + "/RESULTS/app_one_html/topology.html";
    handleDialogs({createPathHandler(page)});
    pressKeys("Ctrl+O");
    finishLoading();
    EXPECT_EQ(getSnapshot().getRun().getThreadCount(), 3U);
    openReport(getExamplePath());
    auto& recentMenu = findWidget<QMenu>("recent");
    recentMenu.popup({0, 0});
    clickWidget(recentMenu, recentMenu.actionGeometry(recentMenu.actions().constFirst()).center());
    finishLoading();
    EXPECT_EQ(getSnapshot().getReport().path, page);
}

TEST_F(Opening, EscapesQtPlaceholderInWindowTitle)
{
    std::ofstream(getScratchPath("a[*]b.csv").toStdString()) << "pid,time\n1,2\n2,2\n";
    openReport(getScratchPath("a[*]b.csv"));
    EXPECT_THAT(getWindow().windowHandle()->title().toStdString(), HasSubstr("a[*]b"));
}

TEST_F(Opening, TheDialogHasAFilterForEachFormat)
{
    QStringList filters;
    handleDialogs({[&](QWidget& dialog) {
        filters = dynamic_cast<QFileDialog&>(dialog).nameFilters();
        dialog.close();
    }});
    pressKeys("Ctrl+O");
    ASSERT_FALSE(filters.isEmpty());
    for (const Importer* importer : getImporters()) {
        for (const QString& pattern : importer->getInfo().filePatterns) {
            EXPECT_THAT(filters.front().toStdString(), HasSubstr(pattern.toStdString()));
            EXPECT_THAT(filters.filter(importer->getInfo().name).value(0).toStdString(),
                        HasSubstr(pattern.toStdString()));
        }
    }
}

TEST_F(Opening, ErrorShowsBannerAndKeepsCurrentReport)
{
    dropFile(getScratchPath("absent"));
    EXPECT_TRUE(findWidget<Banner>().isVisible());
    EXPECT_THAT(getLabelText("bannerText"), HasSubstr("absent"));
    EXPECT_EQ(getSnapshot().getRun().getThreadCount(), 128U);
}

TEST_F(Opening, ASlowLoadShowsProgressAndCanBeCancelled)
{
    std::ignore =
        std::signal(SIGPIPE, SIG_IGN); // the canceled reader may close the pipe before the last write
    const std::string pipe = getScratchPath("pipe").toStdString();
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    getWindow().getLoader().open(getScratchPath("pipe"));
    std::ofstream writer(pipe);
    ASSERT_TRUE(QTest::qWaitFor([&] { return findWidget<Banner>().isVisible(); }));
    EXPECT_THAT(getLabelText("bannerText"), HasSubstr("Reading pipe"));
    clickWidget(findWidget<QPushButton>("bannerButton"));
    EXPECT_FALSE(getWindow().getLoader().isBusy());
    writer << "pid,time\n1,2\n" << std::flush;
    writer.close();
    // The canceled task has returned, so any result that it posted is delivered next.
    ASSERT_TRUE(QThreadPool::globalInstance()->waitForDone(30'000));
    QApplication::processEvents();
    EXPECT_EQ(getSnapshot().getRun().getThreadCount(), 128U);
}

TEST_F(Opening, OffersToReloadAChangedReport)
{
    openReport(writeReport("a", {createSampleRun({1, 1, 3})}));
    writeReport("a", {createSampleRun({1, 1, 5})});
    ASSERT_TRUE(QTest::qWaitFor([&] { return findWidget<Banner>().isVisible(); }));
    clickWidget(findWidget<QPushButton>("bannerButton"));
    finishLoading();
    EXPECT_EQ(getSnapshot().getRun().getThreadCount(), 5U);
    writeReport("a", {createSampleRun({1, 1, 6})});
    pressKeys("F5");
    finishLoading();
    EXPECT_EQ(getSnapshot().getRun().getThreadCount(), 6U);
}

TEST_F(Opening, ASecondDroppedReportIsComparedWithTheFirst)
{
    dropFile(writeReport("before", {createRunFromTimes({{10, 10, 20, 10}})}));
    EXPECT_FALSE(getSnapshot().comparison);
    dropFile(writeReport("after", {createRunFromTimes({{12, 12, 12, 12}})}));
    EXPECT_THAT(getLabelText("headline"), HasSubstr("40% less time"));
    EXPECT_THAT(getLabelText("title"), HasSubstr("Before: sample (before)"));
    EXPECT_TRUE(findWidget<QTextBrowser>("Changes").toPlainText().contains("Findings that went"));
    const QRect changeCell = getTree().visualRect(
        getTree().getTopologyModel().findIndex({Level::Thread, 2}, TopologyColumns::Change));
    EXPECT_TRUE(getTree().viewport()->rect().contains(changeCell));
    EXPECT_EQ(
        getTree().getTopologyModel().findIndex({Level::Thread, 2}, TopologyColumns::Change).data().toString(),
        "-8.00");
    QTest::keyClicks(&findWidget<QComboBox>("Metric"), "C");
    finishAnalysis();
    EXPECT_EQ(getSnapshot().column, getSnapshot().change.get());
    findWidget<QAction>("Swap Before and After").trigger();
    finishAnalysis();
    EXPECT_THAT(getLabelText("headline"), HasSubstr("67% longer"));
    findWidget<QAction>("Stop Comparing").trigger();
    finishAnalysis();
    EXPECT_TRUE(getTree().isColumnHidden(TopologyColumns::Change));
}

TEST_F(Opening, OpensNewWindowAndManual)
{
    pressKeys("Ctrl+N");
    const QWidgetList windows = QApplication::topLevelWidgets();
    const auto newWindowIt = std::ranges::find_if(windows, [&](QWidget* widget) {
        return qobject_cast<MainWindow*>(widget) && widget != &getWindow();
    });
    ASSERT_NE(newWindowIt, windows.end());
    delete *newWindowIt;
    findWidget<QAction>("Manual").trigger();
    auto& manual = *getWindow().findChild<QDialog*>()->findChild<QTextBrowser*>();
    EXPECT_TRUE(manual.toPlainText().contains("Ctrl+E"));
    manual.setSource(QUrl("qrc:/docs/machine.md"));
    EXPECT_TRUE(manual.toPlainText().contains("NUMA"));
    EXPECT_FALSE(manual.toHtml().contains("<img"));
}

} // namespace
} // namespace toposcope::test
