#pragma once

#include "ui/window/banner.h"
#include "ui/window/exporter.h"

#include <QMainWindow>
#include <QWidget>

class QMimeData;
class QStackedLayout;

namespace toposcope {

/// Returns the tab stops under `root` in layout order. Qt uses creation order, which is wrong for lazily
/// created views.
QWidgetList collectTabStops(QWidget& root);

class Menus;

/// Connects the state, loader, views and menus of one window.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Starts loading `path` before creating the widgets, so that both run concurrently. `options` apply
    /// to the first report that opens.
    explicit MainWindow(const QString& path = {}, const OpenOptions& options = {});
    ~MainWindow() override;
    Q_DISABLE_COPY_MOVE(MainWindow)

    /// Creates a window that deletes itself on close.
    static MainWindow* create(const QString& path = {}, const OpenOptions& options = {});

    ViewState& getState() { return m_state; }
    ReportLoader& getLoader() { return m_loader; }
    ReportView& getReportView() { return *m_view; }
    Exporter& getExporter() { return *m_exporter; }

    /// Returns true while a report is being loaded or analyzed.
    bool isBusy() const;

    /// Opens dropped or pasted files or text. Each additional file opens in a new window.
    void openMimeData(const QMimeData& mimeData, bool isForComparison);
    void showStatus(const QString& message);

protected:
    bool focusNextPrevChild(bool isForward) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void showWelcomeIfIdle();
    void updateTitle();
    void showReport();
    void scheduleRecentReportUpdate();
    void flushRecentReportUpdate();

    ViewState m_state;
    ReportLoader m_loader;
    std::shared_ptr<const Report> m_titledReport; ///< the report that the window title names
    QStackedLayout* m_pages = nullptr;
    ReportView* m_view = nullptr;
    QWidget* m_welcome = nullptr;
    std::function<void()> m_pendingRecentUpdate; ///< adds the open report to the recent list
    std::unique_ptr<Exporter> m_exporter;
    std::unique_ptr<Menus> m_menus;
};

} // namespace toposcope
