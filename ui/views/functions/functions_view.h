#pragma once

#include "ui/state/background_job.h"
#include "ui/state/function_statistics.h"
#include "ui/views/view.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QPushButton;
class QStackedLayout;

namespace toposcope {

/// Shows the name, source location, slowest threads and callers of one function or loop.
class FunctionDetails : public QWidget {
    Q_OBJECT

public:
    FunctionDetails();

    /// `frameId` may be `noIndex`.
    void showFrame(const Run& run, const FunctionStatistics& statistics, Index frameId);

signals:
    void callerClicked(toposcope::Index function);

private:
    QLabel* m_title;
    QLabel* m_summaryLabel;
};

class FunctionDetails;
class FunctionTree;
class SourcePane;

/// Shows imbalance by function: the table, and beside it the heat map or the source lines.
class FunctionsView final : public View {
    Q_OBJECT

public:
    explicit FunctionsView(ViewState& state);

    static QString getMissingDataMessage(const ViewSnapshot& snapshot);
    /// Returns true while the function statistics are being computed.
    bool isBusy() const { return m_job.isRunning(); }

private:
    QWidget* createContent();
    void refresh(ViewState::Changes changes) override;
    void showStatistics();
    void revealSelectedFrame();
    void revealFrame(Index frameId);
    void syncWithTree();

    /// The analysis whose functions are displayed or being computed.
    std::shared_ptr<const Analysis> m_analysis;
    QLineEdit* m_filter;
    FunctionTree* m_tree;
    FunctionDetails* m_details;
    SourcePane* m_source;
    QPushButton* m_sourceButton;
    QStackedLayout* m_pages;
    bool m_isSyncingWithTree = false;
    BackgroundJob<void> m_job;
};

} // namespace toposcope
