#include "tests/ui/window_fixture.h"
#include "ui/charts/chart_view.h"

#include <QClipboard>
#include <QComboBox>
#include <QSpinBox>
#include <QTextDocument>
#include <QToolButton>
#include <QToolTip>

namespace toposcope::test {
namespace {

using Charts = WindowFixture;
using testing::ElementsAre;
using testing::SizeIs;

std::string getTooltipText()
{
    QTextDocument document;
    document.setHtml(QToolTip::text());
    return document.toPlainText().toStdString();
}

TEST_F(Charts, SelectingRowOutlinesItsHistogramBin)
{
    const QRect box = getChart().getBoundingBox({Level::Process, 0}).adjusted(-3, -4, 3, 3).toRect();
    const QImage before = getChart().grab(box).toImage();
    clickRow({Level::Process, 0});
    EXPECT_NE(getChart().grab(box).toImage(), before);
}

TEST_F(Charts, DotClickSelectsThreadAndBarClickFiltersThreads)
{
    openReport(writeReport("few", {createRunFromTimes({{10, 10.01, 10.02, 10.02, 10.03, 10.04, 14, 14}})}));
    clickWidget(getChart(), getChart().getBoundingBox({Level::Thread, 7}).center());
    EXPECT_EQ(getCurrentElement(), (TopologyElement{Level::Thread, 7}));
    EXPECT_THAT(getTree().getListedThreads(), SizeIs(8));
    clickWidget(findWidget<QToolButton>("Log Counts"));
    clickWidget(getChart(), getChart().getBoundingBox({Level::Thread, 7}).center());
    EXPECT_THAT(getTree().getListedThreads(), ElementsAre(6, 7));
}

TEST_F(Charts, HistogramDragFiltersValueRange)
{
    const QPointF right = getChart().getBoundingBox(straggler).center();
    dragMouse(getChart(), right,
              getChart().getBoundingBox(underloaded).center() +
                  QPointF(0.1 * getChart().getPlotArea().width(), 0));
    EXPECT_THAT(getTree().getListedThreads(),
                testing::AllOf(testing::Contains(straggler.index), SizeIs(testing::Gt(100)),
                               testing::Not(testing::Contains(underloaded.index))));
}

TEST_F(Charts, HistogramSupportsBinCountAndLogScale)
{
    openReport(writeReport(
        "many", {createSampleRun({4, 8, 8}).setActiveTimes([](ThreadPosition location) {
            return location.index == 43
                       ? 13
                       : 10 + 0.01 * static_cast<double>(location.index % 5 == 0 ? location.index % 40 : 20);
        })}));
    const QRectF before = getChart().getBoundingBox(straggler);
    clickWidget(findWidget<QToolButton>("Log Counts"));
    EXPECT_GT(getChart().getBoundingBox(straggler).height(), 2 * before.height());
    QTest::keyClick(getWindow().getReportView().getViewTabs().findChild<QSpinBox*>(), Qt::Key_Up);
    EXPECT_GT(getChart().getBoundingBox(straggler).width(), 2 * before.width());
}

TEST_F(Charts, ColorRangeLockPersistsAcrossRunsAndResetsOnMetricChange)
{
    std::vector runs = {createRunFromTimes({{10, 11, 12, 13}}), createRunFromTimes({{40, 41, 42, 43}})};
    runs[1].name = "run_1";
    openReport(writeReport("two", runs));
    pressKeys("Ctrl+3");
    auto& button = findWidget<ColorRangeButton>();
    clickWidget(button);
    for (const auto& [name, text] : {std::pair("lowestColour", "5"), std::pair("highestColour", "50")}) {
        findWidget<QLineEdit>(name).selectAll();
        QTest::keyClicks(&findWidget<QLineEdit>(name), text);
    }
    QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Escape);
    getWindow().getState().setRun(1 - getSnapshot().source.index);
    finishLoading();
    EXPECT_EQ(getChart().getColorRange(), (ValueRange{5, 50}));
    EXPECT_EQ(button.text(), "Colours: locked");
    getWindow().getState().setMetric(metric::activityRatio.toString());
    finishLoading();
    EXPECT_EQ(button.text(), "Colours: automatic");
}

TEST_F(Charts, HoverShowsThreadTooltipAndClickSelectsRow)
{
    for (const char* key : {"Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+6"}) {
        pressKeys("Esc");
        pressKeys("Alt+7");
        clickRow({Level::Node, 0});
        pressKeys(key);
        moveMouse(getChart(), getChart().getBoundingBox(underloaded).center());
        EXPECT_THAT(getTooltipText(),
                    testing::AllOf(HasSubstr("Thread 41023 of rank 14 on cn4"), HasSubstr("30.18 s")))
            << key;
        clickWidget(getChart(), getChart().getBoundingBox(underloaded).center());
        EXPECT_EQ(getCurrentElement(), underloaded) << key;
        EXPECT_TRUE(isRowVisible(underloaded)) << key;
    }
}

TEST_F(Charts, ZoomByWheelKeysAndDragAndReset)
{
    for (const char* key : {"Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+6"}) {
        pressKeys(key);
        scrollWheel(getChart(), getChart().getBoundingBox(straggler).center(), 4);
        EXPECT_TRUE(getChart().getBoundingBox(underloaded).isNull()) << key;
        EXPECT_FALSE(getChart().getBoundingBox(straggler).isNull()) << key;
        const Zoom zoomed = getChart().getOptions().zoom;
        pressKeys("Left");
        EXPECT_LT(getChart().getOptions().zoom.from, zoomed.from) << key;
        clickWidget(findWidget<QToolButton>("Reset Zoom"));
        EXPECT_FALSE(getChart().getBoundingBox(underloaded).isNull()) << key;
    }
    dragMouse(getChart(), getChart().getPlotArea().topLeft() + QPointF(1, 1),
              getChart().getPlotArea().center());
    EXPECT_NEAR(getChart().getOptions().zoom.size(), 0.5, 0.02);
}

TEST_F(Charts, SortThreadsAndFocusOnANode)
{
    pressKeys("Ctrl+2");
    QTest::keyClick(getWindow().getReportView().getViewTabs().findChild<QComboBox*>(), Qt::Key_Down);
    EXPECT_NEAR(getChart().getBoundingBox(straggler).left(), getChart().getPlotArea().left(), 2);
    clickRow({Level::Node, 1});
    pressKeys("Ctrl+K");
    EXPECT_TRUE(getChart().getBoundingBox(underloaded).isNull());
    EXPECT_THAT(getLabelText("scope"), HasSubstr("only node cn2"));
}

TEST_F(Charts, ShowMissingDataMessage)
{
    openReport(writeReport("old", {createSampleRun({1, 1, 4})}, {.hasNineColumns = false}));
    pressKeys("Ctrl+6");
    EXPECT_THAT(getLabelText("missingData"), HasSubstr("no time slices, steps or start times"));
    pressKeys("Ctrl+E");
    EXPECT_THAT(getLabelText("bannerText"), HasSubstr("no timeline"));
}

TEST_F(Charts, ListEqualSizeRunsAsClickableRows)
{
    std::vector<SampleRun> runs = {createSampleRun({1, 1, 4}), createSampleRun({1, 1, 1}),
                                   createSampleRun({1, 4, 1})};
    for (std::size_t i = 0; i < runs.size(); ++i)
        runs[i].name = "layout_" + std::to_string(i);
    openReport(writeReport("layouts", runs));
    const QRectF area = getChart().getPlotArea();
    clickWidget(getChart(), area.topLeft() + QPointF(10, area.height() / 6));
    EXPECT_EQ(getSnapshot().getRun().name, "layout_1");
    clickWidget(getChart(), area.bottomRight() - QPointF(10, area.height() / 6));
    EXPECT_EQ(getSnapshot().getRun().name, "layout_2");
}

TEST_F(Charts, EscapeHtmlInNodeNames)
{
    SampleRun run = createSampleRun({2, 1, 2});
    run.nodes[0].name = "<b>x</b>";
    QApplication::clipboard()->setText(QString::fromStdString(createFlatCsv(run)));
    pressKeys("Ctrl+V");
    finishLoading();
    pressKeys("Ctrl+2");
    moveMouse(getChart(), getChart().getBoundingBox({Level::Thread, 0}).center());
    EXPECT_THAT(getTooltipText(), HasSubstr("on <b>x</b>"));
    EXPECT_EQ(findWidget<QLabel>("headline").textFormat(), Qt::PlainText);
}

} // namespace
} // namespace toposcope::test
