#pragma once

#include "ui/views/details/details_tabs.h"
#include "ui/views/summary/notice_list.h"
#include "ui/views/summary/summary_panel.h"
#include "ui/views/topology/tree_panel.h"
#include "ui/views/view_tabs.h"

class QSplitter;

namespace toposcope {

/// Lays out the panels of a report: the summary on top, the tree on the left, and the views and details on
/// the right.
class ReportView : public QWidget {
    Q_OBJECT

public:
    explicit ReportView(ViewState& state, QWidget* parent = nullptr);

    TreePanel& getTreePanel() const { return *m_tree; }
    ViewTabs& getViewTabs() const { return *m_views; }
    DetailsTabs& getDetailsTabs() const { return *m_details; }

    /// Maximizes `pane`, or restores all panes if `pane` is null.
    void maximizePane(Pane* pane);
    bool hasMaximizedPane() const { return m_maximizedPane != nullptr; }
    /// Maximizes the focused pane, or restores all panes.
    void toggleMaximizedPane();
    /// Makes `pane` visible and gives it focus.
    void activatePane(Pane& pane);
    void focusNextPane();
    void saveLayout() const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QList<Pane*> getPanes() const { return {m_tree, m_views, m_details}; }
    void connectSummaryPanel(ViewState& state);
    void updateWarnings();
    void distributeHeight();

    const ViewState& m_state;
    SummaryPanel* m_summary;
    NoticeList* m_warnings; ///< replaces the summary while a pane is maximized
    TreePanel* m_tree;
    ViewTabs* m_views;
    DetailsTabs* m_details;
    QSplitter* m_verticalSplitter;
    QSplitter* m_horizontalSplitter;
    Pane* m_maximizedPane = nullptr;
    /// The user's height for the findings tab; 0 fits the cards. The other detail tabs share the persisted
    /// `m_detailsLayout`.
    int m_findingsHeight = 0;
    QByteArray m_detailsLayout;
};

} // namespace toposcope
