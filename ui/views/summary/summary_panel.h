#pragma once

#include "ui/state/view_state.h"

#include <QWidget>

class QLabel;

namespace toposcope {

class TimeBreakdownBar;
class KeyMetricRow;
class IconLabel;
class NoticeList;
struct Verdict;

/// The summary at the top of the window: run context, headline and time breakdown. It always covers the
/// entire run. In the scaling view, it shows the headline of the study.
class SummaryPanel : public QWidget {
    Q_OBJECT

public:
    explicit SummaryPanel(ViewState& state);

signals:
    void partClicked(toposcope::TimeComponent part);
    void keyMetricClicked();
    void notesClicked();

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void refresh(ViewState::Changes changes);
    void showHeadline();
    void showTimeBreakdown(const Verdict& summary);

    ViewState& m_state;
    std::shared_ptr<const Analysis> m_analysis;
    QStringList m_runContext;
    QLabel* m_title;
    QLabel* m_context;
    IconLabel* m_status;
    QLabel* m_headline;
    TimeBreakdownBar* m_breakdownBar;
    KeyMetricRow* m_keyMetrics;
    NoticeList* m_notices;
};

} // namespace toposcope
