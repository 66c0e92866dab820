#include "core/report/messages/verdict.h"
#include "tests/ui/window_fixture.h"
#include "ui/theme/colors.h"

#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QMenu>
#include <QPushButton>
#include <QTextBrowser>

namespace toposcope::test {
namespace {

using Tree = WindowFixture;
using testing::ElementsAre;
using testing::SizeIs;

std::string getCellText(TopologyView& tree, int row, int column = 0)
{
    return tree.model()->index(row, column).data().toString().toStdString();
}

TEST_F(Tree, OpensWithHeadlineAndWorstThreadVisible)
{
    EXPECT_EQ(getLabelText("headline"), createVerdict(*getSnapshot().analysis).headline.toStdString());
    EXPECT_THAT(getLabelText("headline"), HasSubstr("41011"));
    EXPECT_EQ(getCurrentElement(), straggler);
    EXPECT_TRUE(isRowVisible(straggler));
    EXPECT_EQ(getCellText(getTree(), 1, TopologyColumns::SelectedMetric), "47.80");
    EXPECT_EQ(getTree().model()->index(1, 0).data(Qt::AccessibleDescriptionRole).toString(), "Straggler");
}

TEST_F(Tree, SortsAtEveryLevelAndKeepsSelectionAndExpansion)
{
    const std::vector<Index> reportOrder = getTree().getListedThreads();
    clickHeader(getTree(), TopologyColumns::SelectedMetric);
    EXPECT_EQ(getTree().getListedThreads().front(), straggler.index);
    EXPECT_EQ(getCurrentElement(), straggler);
    EXPECT_TRUE(getTree().isExpanded(getTree().currentIndex().parent()));
    clickHeader(getTree(), TopologyColumns::SelectedMetric);
    EXPECT_EQ(getTree().getListedThreads().back(), straggler.index);
    clickHeader(getTree(), TopologyColumns::SelectedMetric);
    EXPECT_EQ(getTree().getListedThreads(), reportOrder);

    getTree().sortByColumn(TopologyColumns::Threads, Qt::DescendingOrder); // all values are equal
    EXPECT_EQ(getTree().getListedThreads(), reportOrder);
}

TEST_F(Tree, SortsNamesNaturallyAndRestoresTheReportsOrder)
{
    SampleRun run = createSampleRun({11, 1, 1});
    std::ranges::reverse(run.nodes);
    openReport(writeReport("reversed", {run}));
    clickHeader(getTree(), TopologyColumns::Name);
    EXPECT_EQ(getCellText(getTree(), 1), "Node cn2");
    pressKeys("Ctrl+0");
    EXPECT_EQ(getCellText(getTree(), 0), "Node cn11");
}

TEST_F(Tree, FiltersAndDescribesActiveFilter)
{
    typeFilter("cn3 useful > 43");
    EXPECT_THAT(getTree().getListedThreads(), SizeIs(8));
    EXPECT_THAT(getLabelText("scope"), HasSubstr("Showing 8 of 128 threads"));
    pressKeys("Alt+3");
    EXPECT_TRUE(findWidget<QTextBrowser>("Statistics").toPlainText().contains("Shown part"));
    typeFilter("speed > 1");
    EXPECT_THAT(getLabelText("scope"), HasSubstr("no metric \"speed\""));
    typeFilter("nothing");
    EXPECT_EQ(getTree().model()->rowCount(), 0);
    clickWidget(findWidget<QAbstractButton>("showAll"));
    EXPECT_THAT(getTree().getListedThreads(), SizeIs(128));
}

TEST_F(Tree, OutlierFilterUpdatesOnThresholdChange)
{
    pressKeys("Ctrl+U");
    EXPECT_THAT(getTree().getListedThreads(), SizeIs(10));
    auto& thresholdSpinBox = findWidget<QDoubleSpinBox>("Outlier gap");
    thresholdSpinBox.selectAll();
    QTest::keyClicks(&thresholdSpinBox, "22\r");
    finishAnalysis();
    EXPECT_THAT(getTree().getListedThreads(), testing::Contains(underloaded.index));
    EXPECT_EQ(getSnapshot().getOutlierClass(straggler.index), OutlierClass::Normal);
    pressKeys("Esc");
    EXPECT_FALSE(getSnapshot().filterMask);
}

TEST_F(Tree, StepsThroughTheOutliers)
{
    pressKeys("F3");
    EXPECT_EQ(getCurrentElement(), (TopologyElement{Level::Thread, 72}));
    pressKeys("Shift+F3");
    pressKeys("Shift+F3");
    EXPECT_EQ(getCurrentElement(), underloaded);
    EXPECT_TRUE(isRowVisible(underloaded));
}

TEST_F(Tree, RanksAllThreadsInAFlatList)
{
    pressKeys("Ctrl+L");
    EXPECT_EQ(getTree().model()->rowCount(), 128);
    EXPECT_EQ(getCellText(getTree(), 0), "Thread 41011 of rank 5 on cn2");
    EXPECT_EQ(getTree().getListedThreads().back(), underloaded.index);
    pressKeys("Ctrl+L");
    EXPECT_EQ(getTree().model()->rowCount(), 4);
}

TEST_F(Tree, ExpandsToALevel)
{
    const auto getExpandedStates = [&] {
        return std::array{getTree().isExpanded(getTree().getTopologyModel().findIndex({Level::Node, 0})),
                          getTree().isExpanded(getTree().getTopologyModel().findIndex({Level::Process, 0}))};
    };
    pressKeys("Alt+9");
    EXPECT_THAT(getExpandedStates(), ElementsAre(true, true));
    pressKeys("Alt+8");
    EXPECT_THAT(getExpandedStates(), ElementsAre(true, false));
    pressKeys("Alt+7");
    EXPECT_THAT(getExpandedStates(), ElementsAre(false, false));
}

TEST_F(Tree, UpdatesOnMetricChange)
{
    QTest::keyClicks(&findWidget<QComboBox>("Metric"), "Wai");
    finishAnalysis();
    EXPECT_EQ(getTree().model()->headerData(TopologyColumns::SelectedMetric, Qt::Horizontal).toString(),
              "Waiting time (s)");
    EXPECT_EQ(getSnapshot().getOutlierClass(underloaded.index), OutlierClass::High);
    EXPECT_THAT(getLabelText("headline"), HasSubstr("41011"));
}

TEST_F(Tree, PersistsHiddenColumnsAndWindowSize)
{
    auto& menu = findWidget<QMenu>("columns");
    menu.popup({0, 0});
    clickWidget(menu, menu.actionGeometry(menu.actions().constFirst()).center());
    EXPECT_TRUE(getTree().isColumnHidden(TopologyColumns::Deviation));
    getWindow().resize(790, 700);
    getWindow().close();
    WindowDriver secondDriver(getExamplePath());
    EXPECT_TRUE(secondDriver.getTree().isColumnHidden(TopologyColumns::Deviation));
    EXPECT_EQ(secondDriver.getWindow().height(), 700);
}

TEST_F(Tree, CopiesRowsAsTabSeparatedText)
{
    clickRow({Level::Process, 0});
    clickRow(straggler, Qt::ControlModifier);
    pressKeys("Ctrl+C");
    const QStringList lines = QApplication::clipboard()->text().split('\n', Qt::SkipEmptyParts);
    ASSERT_EQ(lines.size(), 10);
    EXPECT_TRUE(lines.back().startsWith("run_0\tcn2\t41008\t41011\t5\t3\tworker\tstraggler\t47.8\t"));
}

TEST_F(Tree, MergesSingleThreadIntoProcessRowAndSortsByRank)
{
    getWindow().getLoader().openText("rank,pid,time\n2,500,10\n0,700,10\n3,400,20\n1,600,10\n");
    finishLoading();
    const QModelIndex node = getTree().model()->index(0, 0);
    for (int row = 0; row < 4; ++row) {
        EXPECT_EQ(getTree().model()->index(row, 0, node).data().toString(), "Rank " + QString::number(row));
        EXPECT_FALSE(getTree().model()->hasChildren(getTree().model()->index(row, 0, node)));
    }
    EXPECT_EQ(getTree().currentIndex().data().toString(), "Rank 3");
    EXPECT_THAT(getTree().getListedThreads(), SizeIs(4));
    typeFilter("time > 15");
    EXPECT_EQ(getTree().model()->rowCount(getTree().model()->index(0, 0)), 1);
    pressKeys("Ctrl+Shift+L");
    EXPECT_EQ(getCurrentElement().level, Level::Thread);
    EXPECT_TRUE(WindowDriver().getTree().getTopologyModel().showsAllLevels());
}

TEST_F(Tree, DrawsDeviationBarInOutlierColor)
{
    const auto measureBarWidth = [&](TopologyElement element, const QColor& color) {
        clickRow(element);
        const QRect cell =
            getTree().visualRect(getTree().getTopologyModel().findIndex(element, TopologyColumns::Deviation));
        const QImage image = getTree().viewport()->grab(cell).toImage();
        int width = 0;
        for (int x = 0; x < image.width() / 2; ++x)
            width += image.pixelColor(x, image.height() / 2) == color ? 1 : 0;
        return width;
    };
    EXPECT_GT(measureBarWidth(straggler, Colors::getLight().critical), 10);
    EXPECT_GT(measureBarWidth(underloaded, Colors::getLight().underloaded), 10);
    EXPECT_EQ(measureBarWidth({Level::Thread, 0}, Colors::getLight().critical), 0);
}

TEST_F(Tree, ShowsEachThreadsCpuWithoutScrolling)
{
    openReport(":/examples/machine.tar.xz");
    const QModelIndex cell = getTree().currentIndex().siblingAtColumn(TopologyColumns::Cpu);
    EXPECT_EQ(cell.data().toString(), QString::number(getSnapshot().getRun().placement.getMostUsedCpu(
                                          getState().getSelection().index)));
    EXPECT_TRUE(getTree().viewport()->rect().contains(getTree().visualRect(cell)));
}

TEST_F(Tree, SortsFromTheMenu)
{
    auto& menu = findWidget<QMenu>("sort");
    menu.popup({0, 0});
    clickWidget(menu, menu.actionGeometry(menu.actions().at(2)).center());
    EXPECT_EQ(getTree().getListedThreads().front(), straggler.index);
}

TEST_F(Tree, PrefixesParentDeviationWithMinForLowOutlier)
{
    const auto getDeviationText = [&](TopologyElement element) {
        return getTree().getTopologyModel().findIndex(element, TopologyColumns::Deviation).data().toString();
    };
    EXPECT_EQ(getDeviationText(underloaded), "-24.7%");
    EXPECT_EQ(getDeviationText({Level::Node, 3}), "min -24.7%");
}

TEST_F(Tree, ExplainsTheSelectedRow)
{
    const auto waitForText = [&](const char* text) {
        return QTest::qWaitFor(
            [&] { return findWidget<QTextBrowser>("Selection").toPlainText().contains(text); }, 10'000);
    };
    pressKeys("Ctrl+I");
    EXPECT_TRUE(waitForText("is in refine_mesh"));
    clickRow({Level::Process, 9});
    EXPECT_TRUE(waitForText("is in pack_halo"));
}

} // namespace
} // namespace toposcope::test
