#pragma once

#include "ui/state/report_loader.h"

#include <QLabel>
#include <QTimer>

class QProgressBar;
class QPushButton;

namespace toposcope {

/// A non-modal line above the report for progress, errors and prompts.
class Banner : public QWidget {
    Q_OBJECT

public:
    Banner(ReportLoader& loader, ViewState& state, QWidget* parent = nullptr);

    void showError(const QString& message);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void showMessage(const QString& text, const QString& buttonText, std::function<void()> onClick);
    void updateProgress();
    void showAnalysisProgress();
    void onRequestChanged();

    ReportLoader& m_loader;
    ViewState& m_state;
    QLabel* m_textLabel;
    QProgressBar* m_progressBar;
    QPushButton* m_button;
    QPushButton* m_dismissButton;
    QTimer m_progressTimer;
    QTimer m_analysisTimer;
    std::function<void()> m_onClick;
    bool m_isError = false;
    bool m_showsAnalysis = false;
};

} // namespace toposcope
