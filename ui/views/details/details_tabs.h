#pragma once

#include "ui/views/findings/findings_panel.h"
#include "ui/views/widgets.h"

#include <array>

class QStackedLayout;

namespace toposcope {

/// The tabs below the views. Every page except the findings is created when first shown.
class DetailsTabs : public Pane {
    Q_OBJECT

public:
    enum Tab { Findings, Selection, Statistics, RunInfo, Changes, TabCount };

    explicit DetailsTabs(ViewState& state);

    static QString getTabLabel(Tab tab);
    Tab getCurrentTab() const;
    void showTab(Tab tab);
    FindingsPanel& getFindingsPanel() const { return *m_findings; }

signals:
    void tabChanged();

private:
    QWidget* createPage(Tab tab);
    void showCurrentPage();
    void onStateChanged(ViewState::Changes changes);

    ViewState& m_state;
    QTabBar* m_tabs;
    QLabel* m_runLabel;
    QStackedLayout* m_stack;
    FindingsPanel* m_findings;
    std::array<QWidget*, TabCount> m_pages{};
};

} // namespace toposcope
