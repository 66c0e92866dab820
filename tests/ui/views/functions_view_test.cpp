#include "core/analysis/functions/frame_search.h"
#include "tests/support/run_fixtures.h"
#include "tests/ui/rendered_chart.h"
#include "tests/ui/window_fixture.h"
#include "ui/charts/functions/function_heat_map_chart.h"
#include "ui/state/preferences.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/functions/function_tree.h"
#include "ui/views/functions/functions_view.h"
#include "ui/views/functions/source_pane.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QLabel>
#include <QMenu>
#include <QPlainTextEdit>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* refineSignature = "void mesh::Grid<double, 3>::refine(std::vector<int> const&)";
enum TestFrameId : Index { Solve, Wait, Refine, RefineLoop, Spin };

/// Rank 5 of 8 spends `extraSeconds` more in a loop of `refine`. The other ranks wait for it in MPI and in a
/// spin loop.
toposcope::Run createImbalancedRun(double extraSeconds = 4)
{
    FrameSpec wait = createMpiFrame(
        "MPI_Wait", [=](Index threadIndex) { return threadIndex == 5 ? 0 : extraSeconds / 2; });
    wait.frame.callers = {{Solve, 7 * extraSeconds / 2}};
    return createProfiledRun(
        8, 1,
        {createComputeFrame("solve", [](Index) { return 20; }), wait,
         createComputeFrame(refineSignature,
                            [=](Index threadIndex) { return threadIndex == 5 ? 2 + extraSeconds : 2; },
                            {"src/mesh.cc", 2, 6}),
         createLoopFrame(Refine, {"src/mesh.cc", 3, 4},
                         [=](Index threadIndex) { return threadIndex == 5 ? 1 + extraSeconds : 1; }),
         createComputeFrame("spin",
                            [=](Index threadIndex) { return threadIndex == 5 ? 0 : extraSeconds / 2; })});
}

class FunctionsViewTest : public WindowFixture {
protected:
    void SetUp() override
    {
        getState().openSnapshot(ViewSnapshot::create({createReport({createImbalancedRun()})}));
        getState().showView("code");
        waitForBackgroundJobs();
        new QAbstractItemModelTester(getFunctionTree().model(),
                                     QAbstractItemModelTester::FailureReportingMode::Fatal,
                                     &getFunctionTree());
    }

    void waitForBackgroundJobs()
    {
        finishLoading();
        ASSERT_TRUE(QTest::qWaitFor(
            [&] { return !findWidget<FunctionsView>().isBusy() && !findWidget<SourcePane>().isBusy(); }));
    }

    FunctionTree& getFunctionTree() { return findWidget<FunctionTree>(); }
    QPoint getRowCenter(Index frameId)
    {
        return getFunctionTree().visualRect(getFunctionTree().getFunctionModel().findIndex(frameId)).center();
    }
    QStringList getColumnTexts(int column, const QModelIndex& parent = {})
    {
        QStringList texts;
        for (int row = 0; row < getFunctionTree().model()->rowCount(parent); ++row)
            texts << getFunctionTree().model()->index(row, column, parent).data().toString();
        return texts;
    }
    void toggleWaiting(Index frameId)
    {
        QContextMenuEvent event(QContextMenuEvent::Mouse, getRowCenter(frameId),
                                getFunctionTree().mapToGlobal(getRowCenter(frameId)));
        QApplication::sendEvent(getFunctionTree().viewport(), &event);
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        ASSERT_NE(menu, nullptr);
        clickWidget(*menu, menu->actionGeometry(menu->actions().constLast()).center());
        waitForBackgroundJobs();
    }
};

TEST_F(FunctionsViewTest, SelectsLargestImbalanceAndGroupsWaitingFunctions)
{
    EXPECT_THAT(getColumnTexts(FunctionModel::Name),
                ElementsAre("Waiting: 1 function", "mesh::Grid<…>::refine", "spin", "solve"));
    EXPECT_THAT(getColumnTexts(FunctionModel::Imbalance), ElementsAre("", "3.50", "0.25", "0.00"));
    EXPECT_EQ(getFunctionTree().getCurrentFrameId(), Refine);
    EXPECT_THAT(getColumnTexts(FunctionModel::Name, getFunctionTree().currentIndex()),
                ElementsAre("loop at mesh.cc:3-4"));
    EXPECT_TRUE(getFunctionTree().isExpanded(getFunctionTree().currentIndex()));
    EXPECT_TRUE(getSnapshot().showsPrimaryMetric());
}

TEST_F(FunctionsViewTest, SortsAndFilters)
{
    clickHeader(getFunctionTree(), FunctionModel::Name);
    EXPECT_THAT(getColumnTexts(FunctionModel::Name),
                ElementsAre("Waiting: 1 function", "mesh::Grid<…>::refine", "solve", "spin"));
    EXPECT_EQ(getFunctionTree().getCurrentFrameId(), Refine);
    QTest::keyClicks(&findWidget<QLineEdit>("codeFilter"), "mpi_");
    EXPECT_THAT(getColumnTexts(FunctionModel::Name), ElementsAre("Waiting: 1 function"));
    EXPECT_TRUE(getFunctionTree().isExpanded(getFunctionTree().getFunctionModel().getWaitingIndex()));
    getState().showFrame(RefineLoop);
    EXPECT_EQ(getFunctionTree().getCurrentFrameId(), RefineLoop);
}

TEST_F(FunctionsViewTest, ClickSelectsLoopAsMetricAndUndoRestoresPrimaryMetric)
{
    clickWidget(*getFunctionTree().viewport(), getRowCenter(RefineLoop));
    EXPECT_EQ(getSnapshot().column->metric.label, "Time in loop at mesh.cc:3-4");
    EXPECT_DOUBLE_EQ(getTree().getTopologyModel().getColumns().getNumericValue(
                         {Level::Thread, 5}, TopologyColumns::SelectedMetric),
                     5);
    EXPECT_EQ(getSnapshot().getOutlierClass(5), OutlierClass::High);
    EXPECT_EQ(getSnapshot().getOutlierClass(4), OutlierClass::Normal);
    getState().showView("histogram");
    clickWidget(findWidget<QAbstractButton>("codeMetricUndo"));
    EXPECT_TRUE(getSnapshot().showsPrimaryMetric());
    EXPECT_FALSE(findWidget<QAbstractButton>("codeMetricUndo").isVisible());
    getState().goBack();
    EXPECT_EQ(getSnapshot().column->metric.label, "Time in loop at mesh.cc:3-4");
}

TEST_F(FunctionsViewTest, CopiesFullNameAndLinksToCallers)
{
    getFunctionTree().setFocus();
    pressKeys("Ctrl+C");
    EXPECT_EQ(QApplication::clipboard()->text(), refineSignature);
    EXPECT_THAT(getFunctionTree().currentIndex().data(Qt::ToolTipRole).toString().toStdString(),
                HasSubstr("Grid&lt;double, 3&gt;"));
    getState().showFrame(Wait);
    EXPECT_THAT(getLabelText("codeStanding"), testing::ContainsRegex("Called from <a href='0'.*solve.*100%"));
    emit findWidget<QLabel>("codeStanding").linkActivated("0");
    EXPECT_EQ(getFunctionTree().getCurrentFrameId(), Solve);
}

TEST_F(FunctionsViewTest, TogglesWaitingOverride)
{
    clickWidget(*getFunctionTree().viewport(), getRowCenter(Refine));
    getState().selectElement({Level::Thread, 2});
    toggleWaiting(Spin);
    EXPECT_DOUBLE_EQ((*getSnapshot().analysis->primaryMetric)[0], 22);
    EXPECT_THAT(getColumnTexts(FunctionModel::Name, getFunctionTree().getFunctionModel().getWaitingIndex()),
                testing::Contains("spin"));
    EXPECT_EQ(getFunctionTree().getCurrentFrameId(), Spin);
    EXPECT_EQ(getSnapshot().column->metric.label, "Time in mesh::Grid<…>::refine");
    EXPECT_EQ(getState().getSelection(), (TopologyElement{Level::Thread, 2}));
    toggleWaiting(Spin);
    EXPECT_DOUBLE_EQ((*getSnapshot().analysis->primaryMetric)[0], 24);
    toggleWaiting(Spin);
    clickWidget(findWidget<QAbstractButton>("declaredWaitingUndo"));
    EXPECT_DOUBLE_EQ((*getSnapshot().analysis->primaryMetric)[0], 24);
}

TEST_F(FunctionsViewTest, ShowsSourceLinesOnlyOnRequest)
{
    const TemporaryDirectory sources(
        {{"lib/src/mesh.cc", "// mesh\nvoid refine() {\n\tfor (;;)\n\t\t<b>split();\n}\n\n"},
         {"tests/mesh.cc", "another file of that name\n"}});
    Preferences().setSourceRoot(sources.getPath());
    getState().showFrame(RefineLoop);
    auto& text = *findWidget<SourcePane>().findChild<QPlainTextEdit*>();
    EXPECT_EQ(text.toPlainText(), "");
    clickWidget(findWidget<QAbstractButton>("showSource"));
    waitForBackgroundJobs();
    EXPECT_THAT(text.toPlainText().toStdString(), HasSubstr("3      for (;;)\n4          <b>split();"));
    EXPECT_EQ(text.extraSelections().size(), 2);
    EXPECT_TRUE(text.isReadOnly());
    getState().showFrame(Solve);
    EXPECT_THAT(getLabelText("sourceMessage"), HasSubstr("names no source file"));
    Preferences().setSourceRoot({});
}

TEST_F(FunctionsViewTest, ComparisonShowsPerThreadFunctionChanges)
{
    getState().setBaseline({createReport({createImbalancedRun(12)})});
    finishAnalysis();
    getState().showView("code");
    waitForBackgroundJobs();
    EXPECT_THAT(getColumnTexts(FunctionModel::Name),
                ElementsAre("Waiting: 1 function", "spin", "mesh::Grid<…>::refine", "solve"));
    EXPECT_FALSE(getFunctionTree().isExpanded(getFunctionTree().model()->index(0, 0)));
    EXPECT_THAT(getColumnTexts(FunctionModel::MaxLocation), testing::Contains("rank 5"));
    clickWidget(*getFunctionTree().viewport(),
                getFunctionTree().visualRect(getFunctionTree().model()->index(2, 0)).center());
    EXPECT_TRUE(getSnapshot().showsChange());
    EXPECT_THAT(getSnapshot().column->values, ElementsAre(0, 0, 0, 0, 0, -8, 0, 0));
    getState().setBaseline({});
    finishAnalysis();
    EXPECT_DOUBLE_EQ((*getSnapshot().column)[5], 6);
}

TEST_F(FunctionsViewTest, SelectionPanelComparesAllFunctionsWithPeers)
{
    getState().selectElement({Level::Thread, 5});
    pressKeys("Ctrl+I");
    const QAbstractItemModel& model = *findWidget<QTreeView>("selectionFunctions").model();
    ASSERT_TRUE(QTest::qWaitFor([&] { return model.rowCount() == 4; }));
    EXPECT_EQ(model.index(0, 0).data().toString(), "mesh::Grid<…>::refine");
    EXPECT_EQ(model.index(3, 2).data().toString(), "0.00");
    EXPECT_EQ(model.index(3, 3).data().toString(), "2.00");
}

TEST(FunctionNameElision, DropsOuterScopesFirst)
{
    const QFontMetricsF metrics{QFont()};
    const auto elideToWidth = [&](const QString& referenceText) {
        return elideFunctionName(metrics, "simulation::Page::get", metrics.horizontalAdvance(referenceText));
    };
    EXPECT_EQ(elideToWidth("simulation::Page::get"), "simulation::Page::get");
    EXPECT_EQ(elideToWidth("tion::Page::get"), "Page::get");
    EXPECT_EQ(elideToWidth("::get"), "get");
}

TEST(FunctionHeatMap, HighlightsStragglerAndFitsJournalColumn)
{
    toposcope::Run run = createImbalancedRun();
    shareProfile(run, 1, 0);
    shareProfile(run, 2, noIndex);
    FunctionHeatMapChart chart(ViewSnapshot::create({createReport({run})}));
    for (const QSize size : {RenderedChart::windowSize, RenderedChart::journalColumnSize}) {
        const RenderedChart rendered(chart, size);
        const double y = rendered.findTextBox("refine").center().y();
        const QPointF straggler(chart.getBoundingBox({Level::Thread, 5}).center().x(), y);
        EXPECT_EQ(rendered.getPixelColor(straggler), Colors::getLight().critical);
        EXPECT_NE(rendered.getPixelColor({chart.getBoundingBox({Level::Thread, 4}).center().x(), y}),
                  Colors::getLight().critical);
        EXPECT_EQ(chart.hitTest(straggler).thread, 5U);
        EXPECT_THAT(rendered.getAllText(),
                    testing::AllOf(HasSubstr("Not measured"), HasSubstr("No profile")));
        EXPECT_THAT(rendered.findLayoutErrors(), IsEmpty());
    }
}

TEST(FunctionHeatMap, GroupsThreadsByPeerGroupWithoutHighlighting)
{
    const auto isPme = [](Index threadIndex) { return threadIndex % 4 == 3; };
    FunctionHeatMapChart chart(ViewSnapshot::create({createReport({createProfiledRun(
        64, 1,
        {createComputeFrame("bonded", [&](Index threadIndex) { return isPme(threadIndex) ? 0 : 10; }),
         createComputeFrame("fft", [&](Index threadIndex) { return isPme(threadIndex) ? 10 : 0; })})})}));
    const RenderedChart rendered(chart);
    EXPECT_NEAR(chart.getBoundingBox({Level::Thread, 3}).right(),
                chart.getBoundingBox({Level::Thread, 7}).left(), 0.01);
    EXPECT_THAT(rendered.getAllText(), testing::AllOf(HasSubstr("48 workers"), HasSubstr("16 workers")));
    EXPECT_EQ(rendered.countPixels(Colors::getLight().critical, chart.getPlotArea()), 0);
}

TEST(FrameMetric, ReportsEstimatedValues)
{
    toposcope::Run run = createImbalancedRun();
    shareProfile(run, 1, 5);
    ViewSnapshot snapshot = ViewSnapshot::create({createReport({run})});
    ASSERT_TRUE(snapshot.selectMetric(createFrameKeyFromName("mesh::Grid<…>::refine")));
    EXPECT_THAT(describeThread(snapshot, 1).join(' ').toStdString(), HasSubstr("Not measured"));
    const auto chart = findChartKind("threads")->createChart(snapshot);
    EXPECT_THAT(RenderedChart(*chart).getAllText(), HasSubstr("similar thread"));
    EXPECT_FALSE(snapshot.selectMetric(createFrameKeyFromName("absent")));
}

} // namespace
} // namespace toposcope::test
