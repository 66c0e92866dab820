#include "tests/support/run_fixtures.h"
#include "tests/ui/rendered_chart.h"
#include "tests/ui/window_fixture.h"
#include "ui/charts/chart_kinds.h"

#include <QBuffer>
#include <QComboBox>

namespace toposcope::test {
namespace {

using testing::IsEmpty;

RunRef createStudyRunRef(const std::vector<RunSpec>& runSpecs)
{
    const auto report = std::make_shared<const Report>(createStudyReport(runSpecs));
    return {report, report->getDefaultRunIndex()};
}

std::unique_ptr<Chart> createChart(const char* kind, const RunRef& run, const RunRef& baseline = {})
{
    return findChartKind(kind)->createChart(ViewSnapshot::create(run, {}, baseline));
}

std::vector<RunSpec> createHybridSpecs(Index count)
{
    std::vector<RunSpec> runSpecs;
    runSpecs.reserve(count);
    for (Index i = 0; i < count; ++i) {
        const Index ranks = 1 + i % 6;
        const Index threads = 1 + (i + i / 6) % 5;
        runSpecs.push_back(
            {"run_" + QString::number(i), ranks, threads, {120.0 / ranks / threads}, 1, 0.3 * ranks, 0.5});
    }
    return runSpecs;
}

std::vector<RunSpec> createRepeatSpecs(Index count)
{
    std::vector<RunSpec> runSpecs;
    runSpecs.reserve(count);
    for (Index i = 0; i < count; ++i)
        runSpecs.push_back(
            {.name = "rep " + QString::number(i), .rankCount = 2, .offCpuSeconds = 0.1 * (i % 7)});
    return runSpecs;
}

TEST(StudyCharts, HaveNoLayoutErrorsAtAnyRunCountAndSize)
{
    for (const Index count : {2, 30, 1000}) {
        for (const std::vector<RunSpec>& runSpecs : {createHybridSpecs(count), createRepeatSpecs(count)}) {
            const ViewSnapshot snapshot = ViewSnapshot::create(createStudyRunRef(runSpecs));
            for (const char* kind : {"budget", "runs", "splits"}) {
                const std::unique_ptr<Chart> chart = findChartKind(kind)->createChart(snapshot);
                for (const QSize size : {RenderedChart::windowSize, RenderedChart::journalColumnSize}) {
                    EXPECT_THAT(RenderedChart(*chart, size).findLayoutErrors(), IsEmpty())
                        << kind << ' ' << count;
                    EXPECT_EQ(chart->getPlotArea().isEmpty(), !chart->getMissingDataMessage().isEmpty())
                        << kind << ' ' << count;
                }
            }
        }
    }
}

TEST(StudyCharts, TimeBreakdownShowsLossesAndPopTable)
{
    const auto chart = createChart(
        "budget", createStudyRunRef({{.usefulSeconds = {40}},
                                     {.rankCount = 4, .usefulSeconds = {10}, .serialSeconds = 40}}));
    const RenderedChart rendered(*chart);
    const QRectF label = rendered.findTextBox("4 ranks");
    const QPointF barCenter(rendered.findTextBox("Share of wall time").center().x(), label.center().y());
    EXPECT_EQ(rendered.getPixelColor(barCenter), Colors::getLight().getPartColor(TimeComponent::Imbalance));
    EXPECT_NEAR(rendered.findTextBox("40%").center().y(), label.center().y(), 2);
    EXPECT_THAT(rendered.getAllText(), HasSubstr("Comm. eff."));
    EXPECT_EQ(chart->hitTest(barCenter).run, 1U);
}

TEST(StudyCharts, GridPositionsEachConfiguration)
{
    const auto chart = createChart(
        "splits", createStudyRunRef({{.rankCount = 2, .threadsPerRank = 4, .usefulSeconds = {15}},
                                     {.rankCount = 4, .threadsPerRank = 2, .usefulSeconds = {11}},
                                     {.rankCount = 8, .threadsPerRank = 1, .usefulSeconds = {13}}}));
    const RenderedChart rendered(*chart);
    const QRectF area = chart->getPlotArea();
    EXPECT_EQ(chart->hitTest(area.center()).run, 1U);
    EXPECT_EQ(chart->hitTest(area.topLeft() + QPointF(9, 9)).run, 2U);
    EXPECT_EQ(rendered.getPixelColor(area.center() + QPointF(0, 20)).rgb(), Colors::getLight().healthy.rgb());
}

TEST(StudyCharts, ComparisonHandlesPairedAndUnpairedThreads)
{
    const RunRef baseline = createStudyRunRef({{.rankCount = 4, .usefulSeconds = {20, 10}}});
    const auto pairedChart =
        createChart("change", createStudyRunRef({{.rankCount = 4, .usefulSeconds = {12}}}), baseline);
    const RenderedChart rendered(*pairedChart);
    EXPECT_GT(
        rendered.countPixels(Colors::getLight().healthy, pairedChart->getBoundingBox({Level::Thread, 0})),
        10);
    EXPECT_GT(
        rendered.countPixels(Colors::getLight().critical, pairedChart->getBoundingBox({Level::Thread, 1})),
        10);
    QBuffer csvBuffer;
    ASSERT_TRUE(csvBuffer.open(QIODevice::WriteOnly));
    CsvWriter csv(csvBuffer);
    pairedChart->writeCsvData(csv);
    EXPECT_THAT(csvBuffer.data().toStdString(), HasSubstr("0,20,12"));

    const RunRef largeRun = createStudyRunRef({{.rankCount = 500}});
    EXPECT_THAT(RenderedChart(*createChart("change", largeRun, largeRun), RenderedChart::journalColumnSize)
                    .getAllText(),
                HasSubstr("No change"));
    EXPECT_THAT(RenderedChart(*createChart("change", largeRun, baseline), RenderedChart::journalColumnSize)
                    .getAllText(),
                HasSubstr("highest first"));
}

using ScalingViewTest = WindowFixture;

TEST_F(ScalingViewTest, OpensOnTimeBreakdownAndNavigatesToRuns)
{
    std::vector<SampleRun> runs = {createRunFromTimes({{20, 20}}), createRunFromTimes({{12, 12, 12, 18}}),
                                   createRunFromTimes({{40.0}})};
    runs[1].name = "four";
    runs[2].name = "one";
    openReport(writeReport("study", runs));
    EXPECT_STREQ(getChart().getKind().key, "budget");
    EXPECT_THAT(getLabelText("headline"), HasSubstr("Fastest on 4 threads"));
    clickWidget(getChart(),
                getChart().getPlotArea().topLeft() + QPointF(5, getChart().getPlotArea().height() / 6));
    EXPECT_EQ(getSnapshot().getRun().name, "one");

    QTest::keyClick(&findWidget<QComboBox>("picture"), Qt::Key_End);
    auto& table = findWidget<QTreeView>("runs");
    new QAbstractItemModelTester(table.model(), QAbstractItemModelTester::FailureReportingMode::Fatal,
                                 &table);
    clickHeader(table, 2); // descending
    clickHeader(table, 2);
    clickWidget(*table.viewport(), table.visualRect(table.model()->index(0, 0)).center());
    EXPECT_EQ(getSnapshot().getRun().name, "four");
    EXPECT_EQ(table.model()->index(0, 4).data().toString(), "56%");
    QTest::keyClick(&findWidget<QComboBox>("scaling"), Qt::Key_Down);
    finishAnalysis();
    EXPECT_EQ(table.model()->index(0, 3).data().toString(), "222%");

    pressKeys("Ctrl+D");
    getState().showView("runs");
    EXPECT_STREQ(getChart().getKind().key, "change");
    EXPECT_THAT(getLabelText("differences"), HasSubstr("distributions"));
}

} // namespace
} // namespace toposcope::test
