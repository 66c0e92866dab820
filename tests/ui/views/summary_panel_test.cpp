#include "core/report/messages/verdict.h"
#include "tests/ui/window_fixture.h"
#include "ui/theme/colors.h"
#include "ui/views/summary/time_breakdown_widgets.h"

#include <QTextBrowser>
#include <QToolButton>

// Tests the content, rendering and navigation of the summary panel and the finding cards.

namespace toposcope::test {
namespace {

using testing::ElementsAre;

class SummaryPanelTest : public WindowFixture {
protected:
    void pasteTable(const QString& table)
    {
        getWindow().getLoader().openText(table);
        finishLoading();
    }

    QColor getHeadlineColor() { return findWidget<QLabel>("headline").palette().color(QPalette::WindowText); }
    const QList<FindingCard*>& getCards() { return findWidget<FindingsPanel>().getCards(); }
};

TEST_F(SummaryPanelTest, ColorsHeadlineByHealth)
{
    EXPECT_EQ(getHeadlineColor(), Colors::getLight().critical);
    pasteTable("rank,time,useful_time\n0,10,10\n1,10,10\n");
    EXPECT_EQ(getHeadlineColor(), Colors::getLight().healthy);
    findWidget<QAction>("Dark").trigger();
    QApplication::processEvents();
    EXPECT_EQ(getHeadlineColor(), Colors::getDark().healthy);
    pasteTable("rank,time\n0,10\n1,10\n");
    EXPECT_EQ(getHeadlineColor(), Colors::getDark().text);
}

TEST_F(SummaryPanelTest, DrawsTimeBreakdownToScale)
{
    pasteTable("rank,time,useful_time\n0,10,2\n1,10,2\n2,10,8\n");
    auto& bar = findWidget<TimeBreakdownBar>();
    const QImage image = bar.grab().toImage();
    EXPECT_NEAR(bar.getBoundingBox(TimeComponent::Useful).width(), 0.4 * bar.width(), 3);
    EXPECT_NEAR(bar.getBoundingBox(TimeComponent::Imbalance).width(), 0.4 * bar.width(), 3);
    EXPECT_NEAR(bar.getBoundingBox(TimeComponent::Communication).width(), 0.2 * bar.width(), 3);
    EXPECT_EQ(image.pixelColor(bar.width() / 5, bar.height() / 2), Colors::getLight().normal);
    EXPECT_EQ(image.pixelColor(3 * bar.width() / 5, bar.height() / 2), Colors::getLight().critical);
}

TEST_F(SummaryPanelTest, BreakdownClickOpensEvidenceView)
{
    clickWidget(findWidget<TimeBreakdownBar>(),
                findWidget<TimeBreakdownBar>().getBoundingBox(TimeComponent::Imbalance).center());
    EXPECT_EQ(getState().getViewKey(), "threads");
    EXPECT_TRUE(getCards().front()->isExpanded());
    pressKeys("Alt+Left");
    EXPECT_EQ(getState().getViewKey(), "histogram");
}

TEST_F(SummaryPanelTest, ShowsCaveat)
{
    pasteTable("rank,time\n0,10\n1,10\n");
    const std::string caveat = createVerdict(*getSnapshot().analysis).caveat.toStdString();
    ASSERT_FALSE(caveat.empty());
    std::string noticeText;
    for (const QLabel* notice : getWindow().findChildren<QLabel*>("notice"))
        noticeText += notice->isVisible() ? notice->text().toStdString() : "";
    EXPECT_THAT(noticeText, HasSubstr(caveat));
    pressKeys("Alt+4");
    EXPECT_THAT(findWidget<QTextBrowser>("Settings").toPlainText().toStdString(), HasSubstr(caveat));
}

TEST_F(SummaryPanelTest, CardClickFiltersThreadsAndBackRestoresState)
{
    ASSERT_EQ(getCards().size(), std::ssize(getSnapshot().analysis->findings));
    getState().setMetric("active_time");
    finishAnalysis();
    clickWidget(*getCards().front());
    EXPECT_EQ(getState().getViewKey(), "threads");
    EXPECT_TRUE(getSnapshot().showsPrimaryMetric());
    EXPECT_THAT(getTree().getListedThreads(), ElementsAre(straggler.index));
    EXPECT_EQ(getCurrentElement(), straggler);

    pressKeys("Alt+Left");
    EXPECT_EQ(getState().getViewKey(), "histogram");
    EXPECT_EQ(getSnapshot().column->metric.key, "active_time");
    EXPECT_EQ(getTree().getListedThreads().size(), 128U);
    pressKeys("Alt+Right");
    EXPECT_THAT(getTree().getListedThreads(), ElementsAre(straggler.index));
    EXPECT_FALSE(findWidget<QAction>("Forward").isEnabled());
}

TEST_F(SummaryPanelTest, CardLinkOpensFunction)
{
    auto& locationButton = *getCards().front()->findChild<QToolButton*>("place");
    EXPECT_THAT(locationButton.text().toStdString(), HasSubstr("refine_mesh"));
    clickWidget(locationButton);
    EXPECT_EQ(getState().getViewKey(), "code");
    EXPECT_EQ(getState().getSelectedFrameId(), getSnapshot().analysis->findings.front().frameId);
}

TEST_F(SummaryPanelTest, EnterOnCardLinkOpensFunctionsView)
{
    QTest::keyClick(getCards().front()->findChild<QToolButton*>("place"), Qt::Key_Return);
    EXPECT_EQ(getState().getViewKey(), "code");
}

TEST_F(SummaryPanelTest, CardLabelsCostAsSaving)
{
    EXPECT_THAT(getCards().front()->findChild<QLabel*>("cost")->text().toStdString(),
                testing::StartsWith("a fix saves at most "));
}

TEST_F(SummaryPanelTest, RepeatedCardClickAddsNoHistoryEntry)
{
    clickWidget(*getCards().front());
    clickWidget(*getCards().front());
    pressKeys("Alt+Left");
    EXPECT_EQ(getState().getViewKey(), "histogram");
    EXPECT_FALSE(getState().canGoBack());
}

TEST_F(SummaryPanelTest, CardsSupportKeyboardNavigation)
{
    pressKeys("Alt+1");
    pressKeys("Down");
    const int collapsedHeight = getCards().at(1)->height();
    pressKeys("Right");
    QApplication::processEvents();
    EXPECT_GT(getCards().at(1)->height(), collapsedHeight);
    pressKeys("Return");
    EXPECT_EQ(getTree().getListedThreads(), getSnapshot().analysis->findings.at(1).threads);
}

TEST_F(SummaryPanelTest, BackRestoresARunAndAFilter)
{
    openReport(":/examples/scaling.tar.xz");
    const std::size_t initialRunIndex = getSnapshot().source.index;
    typeFilter("rank 0");
    const std::vector<Index> filteredThreads = getTree().getListedThreads();
    getState().setRun(0);
    finishAnalysis();
    pressKeys("Alt+Left");
    EXPECT_EQ(getSnapshot().source.index, initialRunIndex);
    EXPECT_EQ(getTree().getListedThreads(), filteredThreads);
    pressKeys("Alt+Left");
    EXPECT_EQ(findWidget<QLineEdit>("filter").text(), "");
    EXPECT_FALSE(getState().canGoBack());
}

TEST_F(SummaryPanelTest, StatisticsCoverHelperThreadsOnlyOnRequest)
{
    pasteTable("rank,thread,role,time\n0,0,worker,10\n0,1,worker,20\n0,2,helper,3\n");
    pressKeys("Alt+3");
    const auto getStatisticsText = [&] {
        return findWidget<QTextBrowser>("Statistics").toPlainText().simplified().toStdString();
    };
    EXPECT_THAT(getStatisticsText(), HasSubstr("Median 15.00 Mean 15.00"));
    typeFilter("rank 0");
    EXPECT_THAT(getStatisticsText(), HasSubstr("Mean 15.00 15.00"));
    typeFilter("helper");
    EXPECT_THAT(getStatisticsText(),
                testing::AllOf(HasSubstr("Shown helpers"), HasSubstr("Mean 15.00 3.00")));
}

} // namespace
} // namespace toposcope::test
