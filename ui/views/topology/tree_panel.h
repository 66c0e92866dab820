#pragma once

#include "ui/state/view_state.h"
#include "ui/views/topology/topology_view.h"
#include "ui/views/widgets.h"

#include <QWidget>

class QLabel;
class QToolButton;

namespace toposcope {

/// Shows which function is the metric and which functions are counted as waiting, each with an undo button.
/// It has zero height when neither applies.
class FunctionOverridesBar : public QWidget {
    Q_OBJECT

public:
    explicit FunctionOverridesBar(ViewState& state);

private:
    struct Line {
        QWidget* container;
        QLabel* text;
        QToolButton* undoButton;
    };

    Line addLine(const QString& name);
    void refresh();

    ViewState& m_state;
    Line m_metricLine{};
    Line m_waitingLine{};
};

/// The topology tree with its buttons and a line that describes the active filter and focus.
class TreePanel : public Pane {
    Q_OBJECT

public:
    explicit TreePanel(ViewState& state);

    TopologyView& getView() { return *m_view; }
    /// `navigationActions` move between outliers, and `layoutActions` change the set of rows.
    void addButtons(const QList<QAction*>& navigationActions, const QList<QAction*>& layoutActions);

private:
    QWidget* createScopeLine();
    void onStateChanged(ViewState::Changes changes);

    ViewState& m_state;
    QLabel* m_outlierCountLabel;
    QLabel* m_scopeLabel;
    QWidget* m_scopeLine;
    TopologyView* m_view;
};

} // namespace toposcope
