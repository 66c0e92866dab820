#include "ui/window/main_window.h"

#include "ui/state/preferences.h"
#include "ui/state/view_snapshot.h"
#include "ui/views/welcome_panel.h"
#include "ui/views/widgets.h"
#include "ui/window/menus.h"

#include <QBoxLayout>
#include <QDropEvent>
#include <QLayout>
#include <QMimeData>
#include <QScreen>
#include <QStackedLayout>
#include <QStatusBar>
#include <QTimer>

namespace toposcope {
namespace {

void collectLayoutWidgets(const QLayout& layout, QWidgetList& widgets)
{
    for (int i = 0; i < layout.count(); ++i) {
        if (QWidget* widget = layout.itemAt(i)->widget())
            widgets << widget;
        else if (const QLayout* nestedLayout = layout.itemAt(i)->layout())
            collectLayoutWidgets(*nestedLayout, widgets);
    }
}

QWidgetList getOrderedChildren(const QWidget& parent)
{
    QWidgetList children;
    if (parent.layout()) {
        collectLayoutWidgets(*parent.layout(), children);
        return children;
    }
    children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    std::ranges::stable_sort(children, {},
                             [](const QWidget* child) { return std::pair(child->y(), child->x()); });
    return children;
}

} // namespace

QWidgetList collectTabStops(QWidget& root)
{
    if (!root.isVisible() || !root.isEnabled())
        return {};
    QWidgetList tabStops;
    if ((root.focusPolicy() & Qt::TabFocus) != 0 && !root.focusProxy())
        tabStops << &root;
    for (QWidget* child : getOrderedChildren(root)) {
        if (!child->isWindow())
            tabStops << collectTabStops(*child);
    }
    return tabStops;
}

MainWindow::MainWindow(const QString& path, const OpenOptions& options) : m_loader(m_state, options)
{
    if (!path.isEmpty())
        m_loader.open(path);
    setWindowTitle("Toposcope");
    setAcceptDrops(true);
    setMinimumWidth(940); // minimum width at which all toolbar controls fit
    if (!restoreGeometry(Preferences().getLayout("window")))
        resize(1280, 800);

    auto* banner = new Banner(m_loader, m_state);
    m_view = new ReportView(m_state);
    m_exporter = std::make_unique<Exporter>(m_state, *m_view);
    m_menus = std::make_unique<Menus>(*this);
    setCentralWidget(new QWidget);
    auto* layout = createMarginlessLayout<QVBoxLayout>(centralWidget());
    m_pages = new QStackedLayout;
    layout->addWidget(&m_menus->getToolBar());
    layout->addWidget(banner);
    layout->addLayout(m_pages, 1);
    m_pages->addWidget(new QWidget); // blank page shown while the first report loads
    m_pages->addWidget(m_view);

    connect(&m_state, &ViewState::changed, this, [this](ViewState::Changes changes) {
        updateTitle();
        if (changes.testFlag(ViewState::ReportChanged))
            showReport();
    });
    connect(&m_state, &ViewState::requestChanged, this,
            [this] { m_state.isBusy() ? setCursor(Qt::BusyCursor) : unsetCursor(); });
    connect(&m_loader, &ReportLoader::busyChanged, this, &MainWindow::showWelcomeIfIdle);
    connect(m_exporter.get(), &Exporter::failed, banner, &Banner::showError);
    connect(m_exporter.get(), &Exporter::warned, banner, &Banner::showError);
    connect(m_exporter.get(), &Exporter::succeeded, this, &MainWindow::showStatus);
    connect(&m_view->getTreePanel().getView(), &TopologyView::statusMessagePosted, this,
            &MainWindow::showStatus);
    connect(statusBar(), &QStatusBar::messageChanged, this,
            [this](const QString& text) { statusBar()->setVisible(!text.isEmpty()); });
    statusBar()->hide();
    showWelcomeIfIdle();
    m_loader.finishIfReady(std::chrono::milliseconds(20));
}

MainWindow::~MainWindow()
{
    // The views reference `m_state`, which is destroyed before the base class deletes its children.
    delete centralWidget();
}

MainWindow* MainWindow::create(const QString& path, const OpenOptions& options)
{
    auto* window = new MainWindow(path, options);
    window->setAttribute(Qt::WA_DeleteOnClose);
    // The window height excludes the title bar.
    if (window->height() >= window->screen()->availableSize().height())
        window->setWindowState(Qt::WindowMaximized);
    return window;
}

bool MainWindow::isBusy() const
{
    return m_loader.isBusy() || m_state.isBusy();
}

void MainWindow::openMimeData(const QMimeData& mimeData, bool isForComparison)
{
    QStringList paths;
    for (const QUrl& url : mimeData.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    if (paths.isEmpty())
        return m_loader.openText(mimeData.text());
    const QString firstPath = paths.takeFirst();
    isForComparison ? m_loader.openForComparison(firstPath) : m_loader.open(firstPath);
    for (const QString& path : std::as_const(paths))
        create(path)->show();
}

void MainWindow::showStatus(const QString& message)
{
    statusBar()->showMessage(message, 6000);
}

void MainWindow::showWelcomeIfIdle()
{
    if (m_state.getSnapshot() || m_loader.isBusy() || m_welcome)
        return;
    m_welcome = new WelcomePanel(m_loader, m_menus->getWelcomeActions());
    m_pages->setCurrentIndex(m_pages->addWidget(m_welcome));
    m_welcome->setFocus();
}

void MainWindow::updateTitle()
{
    const std::shared_ptr<const Report>& report = m_state.getSnapshot().request.source.report;
    if (std::exchange(m_titledReport, report) == report)
        return;
    // Qt treats "[*]" as the modified-indicator placeholder and "[*][*]" as the literal text.
    setWindowTitle(QString(report->title).replace("[*]", "[*][*]") + " — Toposcope");
    scheduleRecentReportUpdate();
}

void MainWindow::showReport()
{
    m_view->maximizePane(nullptr);
    m_menus->getToolBar().show();
    m_pages->setCurrentWidget(m_view);
    m_view->setFocus();
}

/// Defers the update, because writing the settings blocks on disk I/O and would delay the first paint.
void MainWindow::scheduleRecentReportUpdate()
{
    const auto addToRecentReports = [snapshot = m_state.getSnapshot()] {
        if (snapshot.getReport().path.isEmpty())
            return;
        const Headline headline = getReportHeadline(snapshot);
        Preferences().addRecentReport(snapshot.getReport().path,
                                      {snapshot.getReport().title, headline.text, headline.isHealthy});
    };
    flushRecentReportUpdate();
    m_pendingRecentUpdate = addToRecentReports;
    QTimer::singleShot(std::chrono::milliseconds(300), this, &MainWindow::flushRecentReportUpdate);
}

void MainWindow::flushRecentReportUpdate()
{
    if (m_pendingRecentUpdate)
        std::exchange(m_pendingRecentUpdate, {})();
}

bool MainWindow::focusNextPrevChild(bool isForward)
{
    const QWidgetList tabStops = collectTabStops(*centralWidget());
    const qsizetype currentIndex = tabStops.indexOf(focusWidget());
    if (currentIndex < 0)
        return QMainWindow::focusNextPrevChild(isForward);
    setAttribute(Qt::WA_KeyboardFocusChange);
    tabStops[(currentIndex + (isForward ? 1 : tabStops.size() - 1)) % tabStops.size()]->setFocus(
        isForward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    return true;
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    flushRecentReportUpdate();
    Preferences().setLayout("window", saveGeometry());
    if (m_state.getSnapshot())
        m_view->saveLayout();
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    // Always copy: a move action would make the file manager delete the report.
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(event->mimeData()->hasUrls() || event->mimeData()->hasText());
}

void MainWindow::dropEvent(QDropEvent* event)
{
    // A drop onto an open user report starts a comparison. The example has no path, so it is replaced.
    openMimeData(*event->mimeData(), m_loader.canReload());
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

} // namespace toposcope
