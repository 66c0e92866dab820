#include "tests/support/import_helpers.h"
#include "tests/ui/rendered_chart.h"
#include "ui/charts/base/color_scale.h"
#include "ui/charts/chart_kinds.h"
#include "ui/charts/timeline/thread_rows_chart.h"

#include <format>
#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

ViewSnapshot createSampleSnapshot(const SampleRun& sample)
{
    return createSnapshot(loadPath(TemporaryDirectory(createExperiment({&sample, 1})).getPath()));
}

/// Applies `modifyRun` in memory, for runs too large to write as files.
ViewSnapshot createModifiedSnapshot(const SampleRun& sample,
                                    const std::function<void(toposcope::Run&)>& modifyRun)
{
    Report report = loadText(createCopiedText(sample, TextFormat::Tabs));
    modifyRun(report.runs[0]);
    return createSnapshot(std::move(report));
}

std::string getTooltip(const Chart& chart, QPointF point)
{
    return chart.hitTest(point).tooltip.join('\n').toStdString();
}

QRectF getThreadBox(const Chart& chart, Index thread)
{
    return chart.getBoundingBox({Level::Thread, thread});
}

/// Creates six threads on two sockets of four cores with two hardware threads each. The last thread is a
/// straggler.
SampleRun createPinnedRun()
{
    SampleRun run = createRunFromTimes({{10}, {10}, {10}, {10}, {10}, {15}});
    run.hardware = {2, 1, 4, 2};
    return run;
}

TEST(HardwareChart, ColorsEachCpuByItsThread)
{
    const ViewSnapshot snapshot = createSampleSnapshot(createPinnedRun());
    const auto chart = findChartKind("machine")->createChart(snapshot);
    const RenderedChart rendered(*chart);
    EXPECT_THAT(rendered.getAllText(), AllOf(HasSubstr("Socket 1"), HasSubstr("6 of 8 cores used"),
                                             HasSubstr("Unused"), Not(HasSubstr("share"))));
    const QRectF straggler = getThreadBox(*chart, 5);
    EXPECT_TRUE(straggler.contains(rendered.findTextBox("CPU 5").center()));
    EXPECT_EQ(rendered.getPixelColor(straggler.topLeft() + QPointF(4, 4)),
              QColor(ColorScale(snapshot, Colors::getLight())(15)));
    EXPECT_EQ(chart->hitTest(straggler.center()).thread, 5U);
    EXPECT_THAT(getTooltip(*chart, straggler.center()),
                HasSubstr("CPU 5 of cn1, core 5, NUMA domain 1, socket 1"));

    const QPointF sibling = straggler.center() + QPointF(0, straggler.height());
    EXPECT_THAT(getTooltip(*chart, sibling), AllOf(HasSubstr("CPU 13 "), HasSubstr("No thread ran here")));
}

TEST(HardwareChart, DistinguishesSharedCpusSharedCoresAndMigrations)
{
    SampleRun sample = createPinnedRun();
    auto& processes = sample.nodes[0].processes;
    processes[1].threads[0].cpu = 0;
    processes[3].threads[0].cpu = 10;
    processes[4].threads[0].otherCpus = {{7, 0.4}};
    processes[5].threads[0].otherCpus = {{13, 0.4}}; // SMT sibling on the same core
    const auto chart = findChartKind("machine")->createChart(createSampleSnapshot(sample));
    const RenderedChart rendered(*chart);
    EXPECT_THAT(rendered.getAllText(), AllOf(HasSubstr("threads share (1)"), HasSubstr("siblings (1)"),
                                             HasSubstr("between cores (1)")));
    const QPointF sharedCpuCenter = getThreadBox(*chart, 0).center();
    EXPECT_THAT(
        chart->selectThreadsInRange(sharedCpuCenter, sharedCpuCenter).value_or(ThreadSelection()).threads,
        ElementsAre(0, 1));
    const QPointF exclusiveCpuCenter = getThreadBox(*chart, 5).center();
    EXPECT_FALSE(chart->selectThreadsInRange(exclusiveCpuCenter, exclusiveCpuCenter));
    EXPECT_THAT(RenderedChart(*chart, RenderedChart::journalColumnSize).findLayoutErrors(), IsEmpty());
}

TEST(HardwareChart, ShowsSingleStragglerInThousandNodesAndZoomsToIt)
{
    constexpr Index straggler = 700 * 16 + 9;
    const ViewSnapshot snapshot =
        createModifiedSnapshot(createSampleRun({1000, 2, 8}).setActiveTimes([](ThreadPosition location) {
            return location.index == straggler ? 14 : 10;
        }),
                               [](toposcope::Run& run) {
                                   run.placement.threadOffsets =
                                       IndexRange{0, run.getThreadCount() + 1}.toVector();
                                   for (const Index thread : run.getThreads())
                                       run.placement.cpuShares.push_back({static_cast<int>(thread % 16), 1});
                               });
    const auto chart = findChartKind("machine")->createChart(snapshot);
    for (const QSize size : {RenderedChart::windowSize, RenderedChart::journalColumnSize}) {
        const RenderedChart rendered(*chart, size);
        EXPECT_THAT(rendered.findLayoutErrors(), IsEmpty());
        EXPECT_GT(rendered.countPixels(ColorScale(snapshot, Colors::getLight())(14),
                                       getThreadBox(*chart, straggler)),
                  4);
    }
    chart->setOptions({.zoom = {0.699, 0.702}});
    const RenderedChart zoomed(*chart);
    EXPECT_THAT(zoomed.getAllText(), HasSubstr("cn701"));
    EXPECT_EQ(chart->hitTest(getThreadBox(*chart, straggler).center()).thread, straggler);
}

TEST(HardwareChart, ReportsMissingCpuData)
{
    const ViewSnapshot snapshot = createSnapshot(loadText(createFlatCsv(createPinnedRun())));
    EXPECT_THAT(findChartKind("machine")->createChart(snapshot)->getMissingDataMessage().toStdString(),
                HasSubstr("which CPUs"));
}

TEST(Timeline, DrawsSerialPhaseAtItsTimeRange)
{
    SampleRun sample = createRunFromTimes({{10, 5, 5, 5}});
    sample.wallTime = 10;
    sample.visitThreads([](SampleThread& thread, ThreadPosition location) {
        const double initialActivity = location.thread == 0 ? 1 : 0;
        thread.slices = {initialActivity, initialActivity, 1, 1};
    });
    const auto chart = findChartKind("timeline")->createChart(createSampleSnapshot(sample));
    const RenderedChart rendered(*chart);
    EXPECT_THAT(rendered.getAllText(),
                AllOf(HasSubstr("Wholly serial slice: one thread"), HasSubstr("2.5 of 4 workers")));
    const auto getRowPoint = [&](Index thread, double fraction) {
        const QRectF row = getThreadBox(*chart, thread);
        return QPointF(row.left() + fraction * row.width(), row.center().y());
    };
    EXPECT_EQ(rendered.getPixelColor(getRowPoint(0, 0.2)), rendered.getPixelColor(getRowPoint(2, 0.8)));
    EXPECT_GT(rendered.getPixelColor(getRowPoint(2, 0.2)).lightness(),
              rendered.getPixelColor(getRowPoint(2, 0.8)).lightness() + 50);
    EXPECT_THAT(getTooltip(*chart, getRowPoint(2, 0.2)),
                HasSubstr("Active for 0% of the time from 0.00 s to 2.50 s"));
    EXPECT_THAT(getTooltip(*chart, {getRowPoint(0, 0.2).x(), chart->getPlotArea().top() + 9}),
                HasSubstr("1.0 of 4 workers"));
    EXPECT_THAT(RenderedChart(*chart, RenderedChart::journalColumnSize).findLayoutErrors(), IsEmpty());
}

TEST(Timeline, MarksSlowestThreadOfEachStep)
{
    const ViewSnapshot snapshot =
        createModifiedSnapshot(createRunFromTimes({{5}, {5}, {5}, {5}}), [](toposcope::Run& run) {
            TimeSeries timeSeries{
                TimeSeries::Kind::Iterations, 4, {"10", "20", "30", "40"}, 0, std::vector<float>(16, 1)};
            for (const Index thread : run.getThreads())
                timeSeries.seconds[std::size_t{5} * thread] = 2;
            run.timeSeries = std::make_shared<const TimeSeries>(timeSeries);
        });
    const auto chart = findChartKind("timeline")->createChart(snapshot);
    const RenderedChart rendered(*chart);
    EXPECT_THAT(rendered.getAllText(), AllOf(HasSubstr("3.00 s of 8.00 s in 4 steps"),
                                             HasSubstr("4 threads take turns"), HasSubstr("30")));
    const QRectF row = getThreadBox(*chart, 2);
    const QPointF thirdStepCenter(row.left() + 0.625 * row.width(), row.center().y());
    EXPECT_EQ(rendered.getPixelColor(thirdStepCenter), Colors::getLight().text);
    EXPECT_EQ(rendered.getPixelColor(thirdStepCenter + QPointF(15, 0)), Colors::getLight().critical);
    EXPECT_EQ(chart->hitTest({thirdStepCenter.x(), chart->getPlotArea().top() + 9}).thread, 2U);
    EXPECT_THAT(RenderedChart(*chart, RenderedChart::journalColumnSize).findLayoutErrors(), IsEmpty());
}

TEST(HardwareSelection, KeepsCommaInNodeName)
{
    const auto chart = findChartKind("machine")->createChart(createSnapshot(
        loadText("node,rank,cpu,time\n\"rack1,n2\",0,3,5.5\n\"rack1,n2\",1,3,5.5\n\"rack1,n2\",2,4,5.5\n")));
    ASSERT_EQ(chart->getMissingDataMessage(), "");
    const RenderedChart rendered(*chart);
    const QPointF point = getThreadBox(*chart, 0).center();
    EXPECT_EQ(chart->selectThreadsInRange(point, point).value_or(ThreadSelection()).description,
              "on CPU 3 of rack1,n2");
}

TEST(TimeSliceRows, SharedRowExcludesHelperThreads)
{
    // Every odd thread is an idle helper, and about ten threads share a row.
    std::string csv = "rank,thread,role,time\n";
    for (int rank = 0; rank < 1000; ++rank)
        csv += std::format("{0},0,worker,10\n{0},1,helper,0\n", rank);
    Report report = loadText(csv);
    TimeSeries slices{.kind = TimeSeries::Kind::TimeSlices,
                      .stepCount = 1,
                      .stepNames = {},
                      .sliceSeconds = 10,
                      .seconds = {}};
    for (const double seconds : report.runs[0].getActiveTime().values)
        slices.seconds.push_back(static_cast<float>(seconds));
    report.runs[0].timeSeries = std::make_shared<const TimeSeries>(std::move(slices));

    const auto chart = findChartKind("timeline")->createChart(createSnapshot(std::move(report)));
    const RenderedChart rendered(*chart);
    EXPECT_EQ(rendered.getPixelColor(getThreadBox(*chart, 1000).center()),
              getActivityColor(1, Colors::getLight()));
}

} // namespace
} // namespace toposcope::test
