#pragma once

#include "ui/charts/chart_view.h"
#include "ui/views/view.h"
#include "ui/views/widgets.h"

#include <span>

class QLabel;
class QStackedLayout;

namespace toposcope {

/// A chart kind that has its own tab, whose key is the argument of `ViewState::showView`. The tabs, the View
/// menu and its shortcuts are generated from the list of these.
struct ViewKind : ChartKind {
    View* (*createView)(ViewState& state, const ViewKind& kind);
    /// Returns a message that describes the missing data, or an empty string. It is called for every
    /// displayed run, so it must be fast. If null, the chart is queried.
    QString (*checkData)(const ViewSnapshot& snapshot) = nullptr;

    QString getMissingDataMessage(const ViewSnapshot& snapshot) const;
};

std::span<const ViewKind> getViewKinds();
/// Returns null if `key` is unknown.
const ViewKind* findViewKind(const QString& key);

/// One tab per view kind, with the controls of the current view beside the tabs. A view without data is
/// dimmed and states which data it requires.
class ViewTabs : public Pane {
    Q_OBJECT

public:
    explicit ViewTabs(ViewState& state);

    /// Returns the chart of the current view, or null if it has none.
    ChartView* findChartView() const;
    /// Returns the chart kind that an export of the current view draws.
    const ChartKind& getChartKind() const;
    std::unique_ptr<Chart> cloneChart() const;

protected:
    void changeEvent(QEvent* event) override;

private:
    void onStateChanged(ViewState::Changes changes);
    QWidget* createEmptyPage();
    void dimEmptyViews();
    void selectInitialView(ViewState::Changes changes);
    void showCurrentView();
    View& getOrCreateView(int tab);

    ViewState& m_state;
    QTabBar* m_tabs;
    QStackedLayout* m_pages;
    QLabel* m_emptyText;
    QWidget* m_emptyPage;
    std::vector<View*> m_views; ///< null until first shown
    QStringList m_missingDataMessages;
    bool m_wasComparing = false;
};

} // namespace toposcope
