#include "tests/support/import_helpers.h"
#include "tests/ui/rendered_chart.h"
#include "ui/charts/base/color_scale.h"
#include "ui/charts/chart_kinds.h"

#include <QBuffer>

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const Colors& lightColors = Colors::getLight();

Report loadSampleReport(const SampleRun& run)
{
    return loadText(createCopiedText(run, TextFormat::Tabs));
}

std::unique_ptr<Chart> createChart(const char* key, const ViewSnapshot& snapshot,
                                   const ChartOptions& options = {})
{
    std::unique_ptr<Chart> chart = findChartKind(key)->createChart(snapshot);
    chart->setOptions(options);
    return chart;
}

TopologyElement toThreadElement(Index index)
{
    return {Level::Thread, index};
}

/// Creates a run with about 10 s per thread, except `stragglerSeconds` for thread 3.
SampleRun createStragglerRun(RunShape shape, double stragglerSeconds)
{
    return createSampleRun(shape).setActiveTimes([=](ThreadPosition location) {
        return location.index == 3 ? stragglerSeconds
                                   : 9.9 + 0.01 * static_cast<double>(location.index * 7 % 21);
    });
}

std::string exportCsvText(const Chart& chart)
{
    QBuffer text;
    text.open(QIODevice::WriteOnly);
    CsvWriter csv(text);
    chart.writeCsvData(csv);
    return text.data().toStdString();
}

TEST(ChartRendering, SingleStragglerIsVisibleInAnyTopology)
{
    for (const RunShape shape : {RunShape{200, 8, 16}, RunShape{1, 20'000, 1}, RunShape{1, 1, 20'000}}) {
        const ViewSnapshot snapshot = createSnapshot(loadSampleReport(createSampleRun(shape).setActiveTimes(
            [](ThreadPosition location) { return location.index == 12'345 ? 13 : 10; })));
        for (const char* key : {"histogram", "threads", "map"}) {
            const auto chart = createChart(key, snapshot);
            const RenderedChart rendered(*chart);
            const QRectF box = chart->getBoundingBox(toThreadElement(12'345)).adjusted(-8, -14, 8, 8);
            EXPECT_THAT(chart->hitTest(chart->getBoundingBox(toThreadElement(12'345)).center())
                            .tooltip.value(0)
                            .toStdString(),
                        HasSubstr(snapshot.getRun().formatId(snapshot.getRun().tids[12'345]).toStdString()))
                << key;
            const int highlightedPixelCount = rendered.countPixels(lightColors.critical, box);
            EXPECT_GT(highlightedPixelCount, 10) << key;
            const QRectF normalThreadBox = chart->getBoundingBox(toThreadElement(100));
            EXPECT_EQ(rendered.countPixels(lightColors.critical, normalThreadBox), 0) << key;
        }
    }
}

TEST(Histogram, PlacesDistantOutlierBeyondAxisBreak)
{
    const auto chart =
        createChart("histogram", createSnapshot(loadSampleReport(createStragglerRun({1, 1, 300}, 100))));
    const RenderedChart rendered(*chart);
    const QRectF centralBox = chart->getBoundingBox(toThreadElement(0)) |
                              chart->getBoundingBox(toThreadElement(2)); // 9.90 and 10.04 s
    EXPECT_GT(centralBox.width(), 0.55 * chart->getPlotArea().width());
    EXPECT_EQ(rendered.getPixelColor(chart->getBoundingBox(toThreadElement(0)).center()), lightColors.normal);
    const QRectF outlierBox = chart->getBoundingBox(toThreadElement(3));
    EXPECT_EQ(rendered.getPixelColor(outlierBox.center()), lightColors.critical);
    EXPECT_NEAR(rendered.findTextBox("100.0").center().x(), outlierBox.left(), outlierBox.width() * 3);
    // The break slashes are the only dark pixels below the axis between the central bins and the outlier bar.
    const QImage breakImage = rendered.getImage().copy(
        QRectF(centralBox.right(), outlierBox.bottom() + 2, outlierBox.left() - centralBox.right(), 2)
            .toRect());
    int minGray = 255;
    for (int x = 0; x < breakImage.width(); ++x)
        minGray = std::min({minGray, qGray(breakImage.pixel(x, 0)), qGray(breakImage.pixel(x, 1))});
    EXPECT_LT(minGray, 130);
}

TEST(Histogram, DrawsOneDotPerThreadInSmallRuns)
{
    const auto chart =
        createChart("histogram", createSnapshot(loadSampleReport(createStragglerRun({1, 1, 24}, 14))));
    const RenderedChart rendered(*chart);
    for (Index i = 0; i < 24; ++i) {
        const QRectF dot = chart->getBoundingBox(toThreadElement(i));
        EXPECT_EQ(rendered.getPixelColor(dot.center() + QPointF(2, 2)),
                  i == 3 ? lightColors.critical : lightColors.normal)
            << i;
        EXPECT_EQ(rendered.countPixels(lightColors.normal, {dot.topLeft(), QSizeF(1, 1)}), 0) << i;
        EXPECT_EQ(chart->hitTest(dot.center()).thread, i);
    }
}

TEST(Histogram, ReportsSpreadOfBalancedRun)
{
    const auto chart = createChart(
        "histogram", createSnapshot(loadSampleReport(createRunFromTimes({{99.5, 100, 100, 100, 100.8}}))));
    EXPECT_THAT(RenderedChart(*chart).getAllText(), HasSubstr("All lie within 0.8% of the median"));
}

TEST(Histogram, ExportsBinsAsCsv)
{
    const auto chart = createChart(
        "histogram", createSnapshot(loadSampleReport(createRunFromTimes({{10, 10, 10, 10.01, 20, 10, 10}}))));
    const RenderedChart rendered(*chart);
    EXPECT_THAT(exportCsvText(*chart),
                AllOf(testing::StartsWith("Active time (s) from,Active time (s) up to,Threads,Straggler\n"),
                      HasSubstr("\n10,10.01,5,0\n10.01,10.02,1,0\n"), HasSubstr("\n20,20.01,1,1\n")));
}

TEST(HeatMap, DrawsOutlierLabelsOutsidePlotArea)
{
    const ViewSnapshot snapshot = createSnapshot(loadSampleReport(createStragglerRun({8, 4, 16}, 14)));
    const auto chart = createChart("map", snapshot);
    for (const QSize size : {RenderedChart::windowSize, RenderedChart::journalColumnSize}) {
        const RenderedChart rendered(*chart, size);
        EXPECT_THAT(rendered.getAllText(),
                    HasSubstr(snapshot.getRun().formatId(snapshot.getRun().tids[3]).toStdString()));
        for (const RenderedChart::TextItem& text : rendered.getTexts())
            EXPECT_FALSE(text.box.intersects(chart->getPlotArea())) << qPrintable(text.text);
    }
}

TEST(HeatMap, LockedRangeMapsValueToSameColorAcrossRuns)
{
    const auto renderFirstThreadColor = [](const std::vector<double>& times,
                                           std::optional<ValueRange> range) {
        const auto chart = createChart("map", createSnapshot(loadSampleReport(createRunFromTimes({times}))),
                                       {.colorRange = range});
        const RenderedChart rendered(*chart);
        return rendered.getPixelColor(chart->getBoundingBox(toThreadElement(0)).topLeft() + QPointF(4, 4));
    };
    const std::vector<double> fastTimes = {12, 10, 10, 10};
    const std::vector<double> slowTimes = {12, 18, 18, 18};
    EXPECT_NE(renderFirstThreadColor(fastTimes, {}), renderFirstThreadColor(slowTimes, {}));
    EXPECT_EQ(renderFirstThreadColor(fastTimes, ValueRange{0, 20}),
              renderFirstThreadColor(slowTimes, ValueRange{0, 20}));
    EXPECT_NE(renderFirstThreadColor(fastTimes, ValueRange{0, 20}),
              renderFirstThreadColor(fastTimes, ValueRange{0, 40}));
}

TEST(HeatMap, IsMonotonicInGrayscale)
{
    const ViewSnapshot snapshot =
        createSnapshot(loadSampleReport(createRunFromTimes({{10, 10, 10, 10, 10, 10, 5, 15}})));
    for (const auto& [colors, sign] : {std::pair(&lightColors, 1), std::pair(&Colors::getDark(), -1)}) {
        for (const std::optional<ValueRange> range :
             {std::optional<ValueRange>(), std::optional(ValueRange{5, 15})}) {
            const ColorScale scale(snapshot, *colors, range);
            EXPECT_GT(sign * (qGray(scale(5)) - qGray(scale(10))), 20);
            EXPECT_GT(sign * (qGray(scale(10)) - qGray(scale(15))), 60);
        }
    }
}

TEST(HeatMap, ColorsDifferenceBySign)
{
    ViewSnapshot snapshot = createSnapshot(
        loadText(createFlatCsv(createRunFromTimes({{9, 12, 15, 15, 16}}))),
        createSnapshot(loadText(createFlatCsv(createRunFromTimes({{10, 10, 10, 10, 10}})))).source);
    ASSERT_TRUE(snapshot.selectMetric(u"change"));
    const ColorScale scale(snapshot, lightColors);
    EXPECT_GT(qRed(scale(2)), qBlue(scale(2)));
    EXPECT_LT(qRed(scale(-1)), qBlue(scale(-1)));
}

TEST(ChartRendering, SortsThreadsByHardwareCpuOrder)
{
    Report report = loadSampleReport(createStragglerRun({1, 1, 4}, 14));
    // Even CPU numbers are on the first socket.
    report.runs[0].hardware.cpus = {{0, 0, 0}, {2, 1, 0}, {1, 2, 1}, {3, 3, 1}};
    report.runs[0].placement = {{0, 1, 2, 3, 4}, {{3, 1}, {1, 1}, {0, 1}, {2, 1}}};
    const ViewSnapshot snapshot = createSnapshot(std::move(report));
    for (const char* key : {"threads", "map"}) {
        const auto chart = createChart(key, snapshot, {.order = ThreadOrder::Cpu});
        const RenderedChart rendered(*chart);
        std::vector<Index> order = {0, 1, 2, 3};
        std::ranges::sort(order, {}, [&](Index threadIndex) {
            return std::pair(chart->getBoundingBox(toThreadElement(threadIndex)).bottom(),
                             chart->getBoundingBox(toThreadElement(threadIndex)).left());
        });
        EXPECT_THAT(order, testing::ElementsAre(2, 3, 1, 0)) << key;
        EXPECT_EQ(
            rendered.getPixelColor(chart->getBoundingBox(toThreadElement(3)).bottomLeft() + QPointF(5, -5)),
            lightColors.critical)
            << key;
        EXPECT_THAT(exportCsvText(*chart), testing::ContainsRegex(",0,,10.04\n[^\n]*,2,Straggler,14\n"))
            << key;
    }
    EXPECT_THAT(RenderedChart(*createChart("threads", snapshot, {.order = ThreadOrder::Cpu})).getAllText(),
                AllOf(HasSubstr("0\n2\n1\n3\n"), HasSubstr("socket 0\nsocket 1\n")));
}

TEST(ChartRendering, SupportsCustomAndOmittedTitle)
{
    const auto chart = createChart("threads", createSnapshot(loadSampleReport(createSampleRun({1, 1, 4}))));
    EXPECT_THAT(RenderedChart(*chart).getAllText(), AllOf(HasSubstr("per thread"), HasSubstr("4 threads")));
    chart->setCustomTitle("<b>Mine</b>");
    EXPECT_THAT(RenderedChart(*chart).getAllText(),
                AllOf(HasSubstr("<b>Mine</b>"), Not(HasSubstr("per thread"))));
    EXPECT_THAT(RenderedChart(*chart, RenderedChart::windowSize, Chart::RenderTarget::Figure).getAllText(),
                AllOf(Not(HasSubstr("Mine")), Not(HasSubstr("4 threads"))));
}

TEST(ChartRendering, EveryKindFitsJournalColumnAndExportsCsv)
{
    std::vector runs = {createExampleRun(), createNoisyRun({2, 4, 8}).addWaitingTime(),
                        createNoisyRun({4, 8, 4}).addWaitingTime()};
    runs[1].name = "run_1";
    runs[2].name = "run_2";
    const TemporaryDirectory directory(createExperiment(runs));
    const ViewSnapshot study = createSnapshot(loadPath(directory.getPath()));
    const ViewSnapshot comparison = ViewSnapshot::create(study.source, {}, study.source);
    for (const ChartKind& kind : getChartKinds()) {
        const auto chart = kind.createChart(kind.key == std::string_view("change") ? comparison : study);
        ASSERT_EQ(chart->getMissingDataMessage(), "") << kind.key;
        for (const QSize size : {RenderedChart::windowSize, RenderedChart::journalColumnSize}) {
            EXPECT_THAT(RenderedChart(*chart, size).findLayoutErrors(), IsEmpty())
                << kind.key << size.width();
            EXPECT_GT(chart->getPlotArea().height(), 0.3 * size.height()) << kind.key << size.width();
        }
        EXPECT_GE(std::ranges::count(exportCsvText(*chart), '\n'), 2) << kind.key;
    }
}

TEST(ChartRendering, HandlesDegenerateRuns)
{
    const std::string header = "run,pid,tid,time (s),elapsed (s),start_offset (s),x\n";
    for (const char* rows :
         {"a,1,1,0,0,0,\n", "a,1,1,5,5,0,-1\na,1,2,5,,,-1\n",
          "a,1,1,1e-9,1,0,1e90\na,1,2,3e-9,1,0,\nb,1,1,0,0,0,0\n", "a,1,1,1e90,1,0,0\nb,1,1,1,1,0,0\n"}) {
        int plotCount = 0;
        ViewSnapshot snapshot = createSnapshot(loadText(header + rows));
        for (const Column* column : snapshot.getColumns()) {
            snapshot.selectMetric(column->metric.key);
            for (const ChartKind& kind : getChartKinds()) {
                const auto chart = kind.createChart(snapshot);
                const QString missingDataMessage = chart->getMissingDataMessage();
                const RenderedChart rendered(*chart, {600, 375});
                EXPECT_THAT(
                    rendered.getAllText(),
                    AllOf(HasSubstr((missingDataMessage.isEmpty() ? chart->getTitle() : missingDataMessage)
                                        .left(12)
                                        .toStdString()),
                          Not(testing::ContainsRegex("(^|[^a-z])(nan|inf)([^a-z]|$)"))))
                    << rows << kind.key;
                plotCount += chart->getPlotArea().isEmpty() ? 0 : 1;
            }
        }
        // The histogram, the thread bars and the map need no optional data.
        EXPECT_GE(plotCount, 3 * std::ssize(snapshot.getColumns())) << rows;
    }
}

} // namespace
} // namespace toposcope::test
