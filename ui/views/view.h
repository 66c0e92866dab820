#pragma once

#include "ui/charts/chart_view.h"
#include "ui/state/view_state.h"

#include <QWidget>

class QComboBox;

namespace toposcope {

/// The content of one tab. It is created when first shown and does no work while hidden.
class View : public QWidget {
    Q_OBJECT

public:
    explicit View(ViewState& state);

    /// Returns the view's controls, which are displayed beside the tabs.
    QWidget* getControls() const { return m_controls; }

    /// `ViewTabs` records a change in every view before showing any, and then applies the pending changes of
    /// the visible one.
    void addPendingChanges(ViewState::Changes changes) { m_pendingChanges |= changes; }
    void applyPendingChanges();

protected:
    /// Called while the view is visible and has data, with the `changes` since the last call. All flags are
    /// set in the first call, and all but `ReportChanged` after a theme change.
    virtual void refresh(ViewState::Changes /*changes*/) {}
    /// Adds `control` beside the tabs, where about 300 pixels are available.
    void addControl(QWidget* control);
    ViewState& getState() const { return m_state; }

    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    ViewState& m_state;
    QWidget* m_controls;
    ViewState::Changes m_pendingChanges;
};

/// A view with one chart and the controls for its options.
class ChartPanel final : public View {
public:
    ChartPanel(ViewState& state, const ChartKind& kind);

private:
    void refresh(ViewState::Changes changes) override;
    void addBinCountControl();
    /// `ThreadOrder::Cpu` must be last in `orders`.
    void addOrderControl(const QList<ThreadOrder>& orders);
    void addToggle(const QString& text, bool ChartOptions::* option);
    void addResetZoomButton();

    ChartView* m_chart;
    QComboBox* m_orderComboBox = nullptr;
};

} // namespace toposcope
