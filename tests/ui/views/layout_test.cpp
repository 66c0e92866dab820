#include "tests/ui/window_fixture.h"
#include "ui/state/report_loader.h"
#include "ui/theme/colors.h"
#include "ui/views/summary/summary_panel.h"

#include <QTabBar>

#include <cmath>

// Tests pane layout and keyboard focus order.

namespace toposcope::test {
namespace {

using Layout = WindowFixture;

TEST_F(Layout, NoControlIsClippedInAnyView)
{
    getWindow().resize(1280, 800);
    for (const Example& example : getExamples()) {
        openReport(example.path);
        for (const ViewKind& kind : getViewKinds()) {
            getState().showView(kind.key);
            QApplication::processEvents();
            ASSERT_EQ(getWindow().size(), QSize(1280, 800)) << kind.key;
            for (const QTabBar* tabs : getWindow().findChildren<QTabBar*>())
                EXPECT_TRUE(!tabs->isVisible() || tabs->width() >= tabs->sizeHint().width()) << kind.key;
            for (const QAbstractButton* button :
                 getWindow().getReportView().getViewTabs().findChildren<QAbstractButton*>()) {
                EXPECT_TRUE(!button->isVisible() || button->visibleRegion() == button->rect())
                    << kind.key << ": " << button->text().toStdString();
            }
        }
    }
}

TEST_F(Layout, ViewsAreCreatedLazily)
{
    EXPECT_EQ(getWindow().findChildren<View*>().size(), 1);
    pressKeys("Ctrl+3");
    EXPECT_EQ(getWindow().findChildren<View*>().size(), 2);
}

TEST_F(Layout, ViewWithoutDataIsDimmedAndShowsMissingDataMessage)
{
    const QTabBar& tabs = *getWindow().getReportView().getViewTabs().findChild<QTabBar*>();
    const int scalingTabIndex = tabs.count() - 1;
    EXPECT_EQ(tabs.tabTextColor(scalingTabIndex), Colors::getLight().normal);
    clickWidget(*getWindow().getReportView().getViewTabs().findChild<QTabBar*>(),
                tabs.tabRect(scalingTabIndex).center());
    EXPECT_TRUE(findWidget<QLabel>("missingData").isVisible());
    EXPECT_EQ(findWidget<QLabel>("missingData").text(),
              getViewKinds().back().getMissingDataMessage(getSnapshot()));
    openReport(":/examples/scaling.tar.xz");
    EXPECT_FALSE(tabs.tabTextColor(scalingTabIndex).isValid());
    EXPECT_FALSE(findWidget<QLabel>("missingData").isVisible());
}

TEST_F(Layout, EveryPaneCanBeMaximized)
{
    ReportView& view = getWindow().getReportView();
    for (Pane* pane :
         std::initializer_list<Pane*>{&view.getTreePanel(), &view.getViewTabs(), &view.getDetailsTabs()}) {
        const QSize before = pane->size();
        pressKeys("F11");
        EXPECT_EQ(pane->size(), view.size());
        pressKeys("Esc");
        QApplication::processEvents();
        EXPECT_EQ(pane->size(), before);
        pressKeys("F6");
    }
}

TEST_F(Layout, DetailsPaneHeightDependsOnTab)
{
    const DetailsTabs& details = getWindow().getReportView().getDetailsTabs();
    const int findingsHeight = details.height();
    EXPECT_EQ(details.getFindingsPanel().getCards().front()->visibleRegion(),
              details.getFindingsPanel().getCards().front()->rect());
    pressKeys("Return"); // explains the selected thread
    EXPECT_EQ(details.getCurrentTab(), DetailsTabs::Selection);
    EXPECT_GT(details.height(), getWindow().getReportView().getViewTabs().height());
    pressKeys("Alt+1");
    EXPECT_EQ(details.height(), findingsHeight);
}

TEST_F(Layout, TabVisitsThePanesInReadingOrder)
{
    pressKeys("Ctrl+F");
    const ReportView& view = getWindow().getReportView();
    const QWidgetList areas = {&findWidget<SummaryPanel>(), &view.getTreePanel(), &view.getViewTabs(),
                               &view.getDetailsTabs()};
    std::vector<qsizetype> visitedPanes;
    for (int stop = 0;
         stop < 40 && (stop == 0 || getWindow().focusWidget() != &findWidget<QLineEdit>("filter")); ++stop) {
        pressKeys("Tab");
        const auto area = std::ranges::find_if(
            areas, [&](QWidget* pane) { return pane->isAncestorOf(getWindow().focusWidget()); });
        if (area != areas.end() && (visitedPanes.empty() || visitedPanes.back() != area - areas.begin()))
            visitedPanes.push_back(area - areas.begin());
    }
    EXPECT_THAT(visitedPanes, testing::ElementsAre(0, 1, 2, 3));
    EXPECT_EQ(getWindow().focusWidget(), &findWidget<QLineEdit>("filter"));
}

TEST(Palette, MeetsContrastRatiosForTextAndTimeBreakdown)
{
    const auto computeLuminance = [](const QColor& color) {
        const auto linearizeChannel = [](double channel) {
            return channel <= 0.04045 ? channel / 12.92 : std::pow((channel + 0.055) / 1.055, 2.4);
        };
        return 0.2126 * linearizeChannel(color.redF()) + 0.7152 * linearizeChannel(color.greenF()) +
               0.0722 * linearizeChannel(color.blueF());
    };
    const auto computeContrastRatio = [&](const QColor& a, const QColor& b) {
        const double ratio = (computeLuminance(a) + 0.05) / (computeLuminance(b) + 0.05);
        return std::max(ratio, 1 / ratio);
    };
    for (const Colors& colors : {Colors::getLight(), Colors::getDark()}) {
        for (const QColor& text : {colors.text, colors.mutedText, colors.accent, colors.critical,
                                   colors.underloaded, colors.serialRegion, colors.healthy})
            EXPECT_GE(computeContrastRatio(text, colors.background), 4.5) << text.name().toStdString();
        EXPECT_GT(computeContrastRatio(colors.getPartColor(TimeComponent::Useful),
                                       colors.getPartColor(TimeComponent::Imbalance)),
                  1.8);
        EXPECT_GT(computeContrastRatio(colors.getPartColor(TimeComponent::Imbalance),
                                       colors.getPartColor(TimeComponent::Communication)),
                  1.8);
    }
}

} // namespace
} // namespace toposcope::test
