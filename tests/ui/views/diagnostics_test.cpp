#include "tests/support/run_fixtures.h"
#include "tests/ui/pdf_fixture.h"
#include "tests/ui/rendered_chart.h"
#include "tests/ui/window_fixture.h"
#include "ui/charts/export/chart_export.h"
#include "ui/charts/export/pdf_report.h"

#include <QTextBrowser>
#include <set>

// Tests that every view and export shows the diagnostics of all runs that it covers.
namespace toposcope::test {
namespace {

constexpr const char* dataLossMessage = "Rank 3 is missing.";

/// Returns a hybrid study of three runs. Only the first has a diagnostic.
std::shared_ptr<const Report> createDamagedStudy()
{
    Report report = createStudyReport({{"small", 2, 1}, {"medium", 2, 2}, {"large", 4, 2}});
    report.runs[0].diagnostics.addDataLoss(dataLossMessage);
    return std::make_shared<const Report>(std::move(report));
}

/// Returns the damaged run as the baseline of an intact run of another report.
ViewSnapshot createDamagedComparison()
{
    return ViewSnapshot::create({createReport({createRun({"after", 2, 1})})}, {}, {createDamagedStudy(), 0});
}

class WindowDiagnostics : public WindowFixture {
protected:
    std::string getVisibleNotices()
    {
        QApplication::processEvents();
        std::string text;
        for (const QLabel* notice : getWindow().findChildren<QLabel*>("notice"))
            text += notice->isVisible() ? notice->text().toStdString() : "";
        return text;
    }
};

TEST_F(WindowDiagnostics, CoverOtherRunsInSummaryDetailsAndMaximizedPane)
{
    for (const auto& [snapshot, runLabel] :
         {std::pair(ViewSnapshot::create({createDamagedStudy(), 2}), "small"),
          std::pair(createDamagedComparison(), "Before")}) {
        const std::string expected = std::string("Warning: ") + runLabel + ": " + dataLossMessage;
        getState().openSnapshot(snapshot);
        EXPECT_THAT(getVisibleNotices(), testing::StartsWith(expected));
        pressKeys("Alt+4");
        EXPECT_THAT(findWidget<QTextBrowser>("Settings").toPlainText().toStdString(), HasSubstr(expected));
        pressKeys("F11");
        EXPECT_EQ(getVisibleNotices(), expected);
    }
}

TEST(HeadlineDiagnostics, DataLossInBaselinePreventsHealthyColor)
{
    const RunRef after{createReport({createRun({"after", 2, 1})})};
    EXPECT_EQ(getCurrentHeadline(ViewSnapshot::create(after, {}, after)).isHealthy, true);
    EXPECT_EQ(getCurrentHeadline(createDamagedComparison()).isHealthy, std::nullopt);
}

TEST_F(WindowDiagnostics, AccompanyCopiedAndExportedRows)
{
    getState().openSnapshot(ViewSnapshot::create({createDamagedStudy(), 0}));
    findWidget<QAction>("Copy All Listed Rows").trigger();
    EXPECT_THAT(getLabelText("bannerText"), HasSubstr(dataLossMessage));

    findWidget<Banner>().hide();
    handleDialogs({createPathHandler(getScratchPath("rows.csv"))});
    pressKeys("Ctrl+Shift+E");
    EXPECT_TRUE(findWidget<Banner>().isVisible());
}

TEST(ChartDiagnostics, AppearInEveryKindAndSizeEvenWithoutTitle)
{
    std::set<std::string> checkedKeys;
    for (const ViewSnapshot& snapshot :
         {ViewSnapshot::create({createDamagedStudy(), 0}), createDamagedComparison()}) {
        for (const ChartKind& kind : getChartKinds()) {
            const std::unique_ptr<Chart> chart = kind.createChart(snapshot);
            if (!chart->getMissingDataMessage().isEmpty())
                continue;
            checkedKeys.insert(kind.key);
            for (const RenderedChart& rendered :
                 {RenderedChart(*chart),
                  RenderedChart(*chart, RenderedChart::journalColumnSize, Chart::RenderTarget::Figure)}) {
                EXPECT_THAT(rendered.getAllText(), HasSubstr(dataLossMessage)) << kind.key;
                EXPECT_THAT(rendered.findLayoutErrors(), testing::IsEmpty()) << kind.key;
            }
        }
    }
    EXPECT_THAT(checkedKeys, testing::IsSupersetOf({"histogram", "threads", "map", "code", "runs", "budget",
                                                    "splits", "change"}));
}

TEST(ChartDiagnostics, StudyChartCoversAllRunsAndRunChartOnlyItsOwn)
{
    const ViewSnapshot snapshot = ViewSnapshot::create({createDamagedStudy(), 2});
    EXPECT_THAT(RenderedChart(*findChartKind("runs")->createChart(snapshot)).getAllText(),
                HasSubstr(dataLossMessage));
    EXPECT_THAT(RenderedChart(*findChartKind("threads")->createChart(snapshot)).getAllText(),
                testing::Not(HasSubstr(dataLossMessage)));
}

TEST(ChartDiagnostics, LongListLeavesRoomForPlot)
{
    toposcope::Run run = createRun({"a", 4});
    for (int index = 0; index < 9; ++index)
        run.diagnostics.addWarning(QString("Message %1. ").arg(index).repeated(30));
    const auto chart = findChartKind("threads")->createChart(ViewSnapshot::create({createReport({run})}));
    const RenderedChart rendered(*chart, RenderedChart::journalColumnSize);
    EXPECT_THAT(rendered.getAllText(),
                testing::AllOf(HasSubstr("Warning: Message 0"), HasSubstr("8 more messages")));
    EXPECT_GT(chart->getPlotArea().height(), 50);
}

using PdfDiagnostics = PdfFixture;

TEST_F(PdfDiagnostics, AreOnFirstPageOfStudyComparisonAndFigure)
{
    const TemporaryDirectory directory;
    const QString path = directory.getPath("output.pdf");
    for (const ViewSnapshot& snapshot :
         {ViewSnapshot::create({createDamagedStudy(), 2}), createDamagedComparison()}) {
        exportPdfReport(snapshot, path);
        EXPECT_THAT(extractPageTexts(path).value(0).toStdString(), HasSubstr(dataLossMessage));
        exportChart(*findChartKind("budget")->createChart(snapshot), path, {}, {});
        EXPECT_THAT(extractPageTexts(path).value(0).toStdString(), HasSubstr(dataLossMessage));
    }
}

} // namespace
} // namespace toposcope::test
