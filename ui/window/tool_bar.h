#pragma once

#include "ui/state/view_state.h"

#include <QLineEdit>
#include <QWidget>

class QBoxLayout;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QLineEdit;
class QMenu;

namespace toposcope {

/// Filters the threads as the user types.
class FilterBox : public QLineEdit {
    Q_OBJECT

public:
    explicit FilterBox(ViewState& state);
};

/// Holds the run, baseline and metric selectors, the outlier threshold and the filter. In a narrow window the
/// selectors shrink, and all stay visible.
class ToolBar : public QWidget {
    Q_OBJECT

public:
    struct MenuButton {
        QMenu* menu;
        QString icon;
    };

    /// Each list in `leadingGroups` is one group of buttons.
    ToolBar(ViewState& state, const QList<QList<QAction*>>& leadingGroups,
            const QList<MenuButton>& trailingMenus);

    void focusFilter();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void addSelectors();
    /// Returns the caption label.
    QLabel* addControl(const QString& caption, QWidget* control);
    void onStateChanged(ViewState::Changes changes);
    void showLatestRequest();
    void updateMenuButtonStyle();

    ViewState& m_state;
    QBoxLayout* m_row;
    QComboBox* m_baseline;
    QComboBox* m_run;
    QComboBox* m_metric;
    QDoubleSpinBox* m_thresholdSpinBox;
    QLineEdit* m_filter;
    QLabel* m_runCaption = nullptr;
};

} // namespace toposcope
