#include "ui/window/menus.h"

#include "core/util/format.h"
#include "ui/dialogs/column_mapping_dialog.h"
#include "ui/dialogs/standard_dialogs.h"
#include "ui/state/preferences.h"
#include "ui/state/report_loader.h"
#include "ui/theme/icons.h"
#include "ui/theme/theme.h"
#include "ui/window/main_window.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QFileInfo>
#include <QMenuBar>
#include <QTimer>

namespace toposcope {

Menus::Menus(MainWindow& window) : m_window(window)
{
    addFileMenu();
    addEditMenu();
    addGoMenu();
    addViewMenu();
    addCompareMenu();
    addHelpMenu();
    m_toolBar = new ToolBar(window.getState(),
                            {{m_openAction, m_openDirectoryAction}, {m_backAction, m_forwardAction}},
                            {{m_compareMenu, "compare"}, {m_exportMenu, "export"}});
    m_toolBar->hide();
    updateActions();
    QObject::connect(&window.getState(), &ViewState::changed, &window, [this] { updateActions(); });
    for (const auto signal : {&ViewState::historyChanged, &ViewState::requestChanged})
        QObject::connect(&window.getState(), signal, &window, [this] { updateActions(); });
}

void Menus::addFileMenu()
{
    ReportLoader& loader = m_window.getLoader();
    Exporter& exporter = m_window.getExporter();
    QMenu& fileMenu = *m_window.menuBar()->addMenu("&File");
    m_openAction = addAction(fileMenu, "&Open…", QKeySequence::Open, [this] { promptForFile(false); });
    m_openDirectoryAction = addAction(fileMenu, "Open &Folder…", QKeySequence("Ctrl+Shift+O"),
                                      [this] { promptForDirectory(false); });
    m_openAction->setIcon(loadIcon("open"));
    m_openDirectoryAction->setIcon(loadIcon("folder"));
    addRecentMenu(fileMenu);
    addExampleMenu(fileMenu);
    addReportAction(
        fileMenu, "Re&load", QKeySequence("F5"), [&loader] { loader.reload(); },
        [&loader] { return loader.canReload(); });
    addReportAction(
        fileMenu, "&Columns of the Table…", QKeySequence("Ctrl+Shift+K"),
        [&loader] { loader.requestColumnMapping(); }, [&loader] { return loader.canMapColumns(); });
    // Deferred, so that the dialog for a table given on the command line opens after the window is shown.
    QObject::connect(&loader, &ReportLoader::columnMappingRequired, &m_window,
                     [this, &loader](const ColumnMappingError& mappingError) {
                         QTimer::singleShot(0, &m_window, [this, &loader, mappingError] {
                             ColumnMappingDialog::promptForMapping(mappingError, loader, &m_window);
                         });
                     });
    fileMenu.addSeparator();
    m_exportMenu = fileMenu.addMenu("&Export");
    addReportAction(*m_exportMenu, "&Chart…", QKeySequence("Ctrl+E"),
                    [&exporter] { exporter.exportChart(); });
    addReportAction(*m_exportMenu, "Chart to the Clip&board", QKeySequence("Ctrl+Shift+C"),
                    [&exporter] { exporter.copyChart(); });
    addReportAction(*m_exportMenu, "Listed &Threads as CSV…", QKeySequence("Ctrl+Shift+E"),
                    [&exporter] { exporter.exportRows(); });
    addReportAction(
        *m_exportMenu, "&Functions as CSV…", {}, [&exporter] { exporter.exportFunctions(); },
        [this] { return m_window.getState().getSnapshot().getRun().profile != nullptr; });
    addReportAction(*m_exportMenu, "&Report as PDF…", QKeySequence::Print,
                    [&exporter] { exporter.exportPdf(); });
    fileMenu.addSeparator();
    addAction(fileMenu, "&New Window", QKeySequence::New, [] { MainWindow::create()->show(); });
    addAction(fileMenu, "&Close Window", QKeySequence("Ctrl+W"), [this] { m_window.close(); });
    addAction(fileMenu, "&Quit", QKeySequence("Ctrl+Q"), [] { QApplication::closeAllWindows(); });
}

void Menus::addRecentMenu(QMenu& fileMenu)
{
    QMenu* recentMenu = fileMenu.addMenu("Open &Recent");
    recentMenu->setObjectName("recent");
    QObject::connect(recentMenu, &QMenu::aboutToShow, recentMenu, [this, recentMenu] {
        recentMenu->clear();
        for (const QString& path : Preferences().getRecentReports())
            recentMenu->addAction(escapeUnprintable(path).replace('&', "&&"),
                                  [this, path] { m_window.getLoader().open(path); });
        if (recentMenu->isEmpty())
            recentMenu->addAction("None yet")->setEnabled(false);
        else
            recentMenu->insertSeparator(
                recentMenu->addAction("&Clear This List", [] { Preferences().clearRecentReports(); }));
    });
}

void Menus::addExampleMenu(QMenu& fileMenu)
{
    QMenu& menu = *fileMenu.addMenu("Open E&xample");
    for (const Example& example : getExamples())
        addAction(menu, example.title, {},
                  [this, example] { m_window.getLoader().open(example.path, example.view); });
}

void Menus::addEditMenu()
{
    Exporter& exporter = m_window.getExporter();
    QMenu& editMenu = *m_window.menuBar()->addMenu("&Edit");
    QAction* copyAction = addReportAction(editMenu, "&Copy Selected Rows", QKeySequence::Copy,
                                          [&exporter] { exporter.copySelectedRows(); });
    addReportAction(editMenu, "Copy &All Listed Rows", {}, [&exporter] { exporter.copyListedRows(); });
    addAction(editMenu, "&Paste Report", QKeySequence::Paste,
              [this] { m_window.openMimeData(*QApplication::clipboard()->mimeData(), false); });
    editMenu.addSeparator();
    addReportAction(editMenu, "&Filter", QKeySequence::Find, [this] { m_toolBar->focusFilter(); });
    // In other widgets, the shortcut copies the selected text.
    copyAction->setShortcutContext(Qt::WidgetShortcut);
    m_window.getReportView().getTreePanel().getView().addAction(copyAction);
}

void Menus::addCompareMenu()
{
    ViewState& state = m_window.getState();
    const auto isComparing = [&state] { return state.getSnapshot().comparison != nullptr; };
    m_compareMenu = m_window.menuBar()->addMenu("&Compare");
    addReportAction(
        *m_compareMenu, "Two &Runs of This Report", QKeySequence("Ctrl+D"),
        [&state] { state.compareReportRuns(); }, [&state] { return state.getSnapshot().study != nullptr; });
    addReportAction(*m_compareMenu, "With a &Later Report…", QKeySequence("Ctrl+Shift+D"),
                    [this] { promptForFile(true); });
    addReportAction(*m_compareMenu, "With a Later Report's &Folder…", {},
                    [this] { promptForDirectory(true); });
    m_compareMenu->addSeparator();
    addReportAction(
        *m_compareMenu, "S&wap Before and After", {}, [&state] { state.swapComparedRuns(); }, isComparing);
    addReportAction(*m_compareMenu, "&Stop Comparing", {}, [&state] { state.setBaseline({}); }, isComparing);
}

void Menus::addHelpMenu()
{
    QMenu& helpMenu = *m_window.menuBar()->addMenu("&Help");
    addAction(helpMenu, "&Manual", QKeySequence("F1"), [this] { showManual(&m_window); });
    addAction(helpMenu, "&About Toposcope", {}, [this] { showAboutDialog(&m_window); });
}

QAction* Menus::addAction(QMenu& menu, const QString& text, const QKeySequence& shortcut,
                          const std::function<void()>& handler)
{
    QAction* action = menu.addAction(text, shortcut, &m_window, handler);
    action->setObjectName(action->iconText().remove("…"));
    if (!shortcut.isEmpty())
        action->setToolTip(action->objectName() + " (" + shortcut.toString(QKeySequence::NativeText) + ')');
    return action;
}

QAction* Menus::addReportAction(QMenu& menu, const QString& text, const QKeySequence& shortcut,
                                const std::function<void()>& handler, const std::function<bool()>& condition)
{
    return m_conditions.emplace_back(addAction(menu, text, shortcut, handler), condition).first;
}

void Menus::promptForFile(bool isForComparison)
{
    openSelectedPath(promptForReportFile(&m_window,
                                         isForComparison ? "Compare With a Later Report" : "Open a Report",
                                         getStartDirectory()),
                     isForComparison);
}

void Menus::promptForDirectory(bool isForComparison)
{
    openSelectedPath(promptForReportDirectory(&m_window,
                                              isForComparison ? "Compare With a Later Report's Folder"
                                                              : "Open a Report's Folder",
                                              getStartDirectory()),
                     isForComparison);
}

void Menus::openSelectedPath(const QString& path, bool isForComparison)
{
    if (!path.isEmpty())
        isForComparison ? m_window.getLoader().openForComparison(path) : m_window.getLoader().open(path);
}

QString Menus::getStartDirectory() const
{
    return m_window.getLoader().canReload()
               ? QFileInfo(m_window.getState().getSnapshot().getReport().path).absolutePath()
               : QString();
}

void Menus::updateActions()
{
    for (const auto& [action, condition] : m_conditions)
        action->setEnabled(m_window.getState().getSnapshot() && (!condition || condition()));
    m_outliersOnlyAction->setChecked(m_window.getState().showsOutliersOnly());
}

namespace {

/// Sets an icon that appears on the tool button of `action` but not in menus.
QAction* setButtonIcon(QAction* action, const QString& name)
{
    action->setIcon(loadIcon(name));
    action->setIconVisibleInMenu(false);
    return action;
}

QAction* makeCheckable(QAction* action)
{
    action->setCheckable(true);
    return action;
}

} // namespace

void Menus::addGoMenu()
{
    ViewState& state = m_window.getState();
    ReportView& view = m_window.getReportView();
    const auto stepToOutlier = [this](int direction) {
        if (!m_window.getState().stepToOutlier(direction))
            m_window.showStatus("No shown thread is an outlier on this metric.");
    };
    QMenu& goMenu = *m_window.menuBar()->addMenu("G&o");
    m_backAction = setButtonIcon(addReportAction(
                                     goMenu, "&Back", QKeySequence("Alt+Left"), [&state] { state.goBack(); },
                                     [&state] { return state.canGoBack(); }),
                                 "back");
    m_forwardAction =
        setButtonIcon(addReportAction(
                          goMenu, "&Forward", QKeySequence("Alt+Right"), [&state] { state.goForward(); },
                          [&state] { return state.canGoForward(); }),
                      "forward");
    goMenu.addSeparator();
    m_navigationActions = {
        setButtonIcon(addReportAction(goMenu, "&Previous Outlier", QKeySequence("Shift+F3"),
                                      [stepToOutlier] { stepToOutlier(-1); }),
                      "up"),
        setButtonIcon(addReportAction(goMenu, "&Next Outlier", QKeySequence("F3"),
                                      [stepToOutlier] { stepToOutlier(1); }),
                      "down")};
    QAction* explainAction = addReportAction(goMenu, "E&xplain Selection", QKeySequence("Ctrl+I"), [&view] {
        emit view.getTreePanel().getView().explanationRequested();
    });
    QAction* focusAction = addReportAction(goMenu, "Focus Charts on &Selection", QKeySequence("Ctrl+K"),
                                           [&state] { state.setFocus(state.getSelection()); });
    addAction(goMenu, "Show &All", QKeySequence::Cancel, [this, &state, &view] {
        if (m_window.getLoader().isBusy())
            m_window.getLoader().cancel();
        else if (state.isBusy())
            state.cancelAnalysis();
        else if (view.hasMaximizedPane())
            view.maximizePane(nullptr);
        else
            state.clearFilterAndFocus();
    });
    goMenu.addSeparator();
    addReportAction(goMenu, "Next Pan&e", QKeySequence("F6"), [&view] { view.focusNextPane(); });
    view.getTreePanel().getView().addActions({explainAction, focusAction});
    view.getTreePanel().getView().setContextMenuPolicy(Qt::ActionsContextMenu);
}

void Menus::addViewMenu()
{
    QMenu& view = *m_window.menuBar()->addMenu("&View");
    addPaneActions(view);
    view.addSeparator();
    addTreeActions(view);
    view.addSeparator();
    addThemeMenu(view);
}

void Menus::addPaneActions(QMenu& view)
{
    ViewState& state = m_window.getState();
    ReportView& reportView = m_window.getReportView();
    int number = 0;
    for (const ViewKind& kind : getViewKinds()) {
        addReportAction(view, kind.label, QKeySequence(QString("Ctrl+%1").arg(++number)),
                        [&state, &reportView, &kind] {
                            state.showView(kind.key);
                            reportView.activatePane(reportView.getViewTabs());
                        });
    }
    view.addSeparator();
    for (number = 0; number < DetailsTabs::TabCount; ++number) {
        const auto tab = static_cast<DetailsTabs::Tab>(number);
        const auto showDetailsTab = [&reportView, tab] {
            reportView.getDetailsTabs().showTab(tab);
            reportView.window()->setAttribute(Qt::WA_KeyboardFocusChange);
            reportView.activatePane(reportView.getDetailsTabs());
        };
        addReportAction(view, DetailsTabs::getTabLabel(tab), QKeySequence(QString("Alt+%1").arg(number + 1)),
                        showDetailsTab, [&state, tab] {
                            return tab != DetailsTabs::Changes || state.getSnapshot().comparison;
                        });
    }
    view.addSeparator();
    addReportAction(view, "&Fill the Window", QKeySequence("F11"),
                    [&reportView] { reportView.toggleMaximizedPane(); });
}

void Menus::addTreeActions(QMenu& view)
{
    ViewState& state = m_window.getState();
    TopologyView& tree = m_window.getReportView().getTreePanel().getView();
    m_outliersOnlyAction =
        makeCheckable(addReportAction(view, "&Outliers Only", QKeySequence("Ctrl+U"),
                                      [&state] { state.setOutliersOnly(!state.showsOutliersOnly()); }));
    QAction* flatListAction =
        makeCheckable(addReportAction(view, "Flat &List", QKeySequence("Ctrl+L"),
                                      [&tree] { tree.setFlat(!tree.getTopologyModel().isFlat()); }));
    QAction* allLevelsAction =
        makeCheckable(addReportAction(view, "&All Levels", QKeySequence("Ctrl+Shift+L"), [&tree] {
            tree.setShowsAllLevels(!tree.getTopologyModel().showsAllLevels());
        }));
    allLevelsAction->setChecked(tree.getTopologyModel().showsAllLevels());
    allLevelsAction->setToolTip(
        "All Levels (Ctrl+Shift+L): a row for the thread of a process that has only one");
    m_window.getReportView().getTreePanel().addButtons(m_navigationActions,
                                                       {setButtonIcon(m_outliersOnlyAction, "outliers"),
                                                        setButtonIcon(flatListAction, "list"),
                                                        setButtonIcon(allLevelsAction, "levels")});

    QMenu& expandMenu = *view.addMenu("&Expand To");
    addReportAction(expandMenu, "&Nodes", QKeySequence("Alt+7"),
                    [&tree] { tree.expandToLevel(Level::Node); });
    addReportAction(expandMenu, "&Processes", QKeySequence("Alt+8"),
                    [&tree] { tree.expandToLevel(Level::Process); });
    addReportAction(expandMenu, "&Threads", QKeySequence("Alt+9"),
                    [&tree] { tree.expandToLevel(Level::Thread); });
    tree.addAction(expandMenu.menuAction());
    QMenu& sortMenu = *view.addMenu("&Sort By");
    sortMenu.setObjectName("sort");
    addReportAction(sortMenu, "&Report's Order", QKeySequence("Ctrl+0"),
                    [&tree] { tree.restoreReportOrder(); });
    QObject::connect(&sortMenu, &QMenu::aboutToShow, &sortMenu, [&sortMenu, &tree] {
        qDeleteAll(sortMenu.actions().mid(1));
        tree.populateSortMenu(sortMenu);
    });
    QMenu* columnsMenu = view.addMenu("Col&umns");
    columnsMenu->setObjectName("columns");
    QObject::connect(columnsMenu, &QMenu::aboutToShow, columnsMenu, [columnsMenu, &tree] {
        columnsMenu->clear();
        tree.populateColumnMenu(*columnsMenu);
    });
}

void Menus::addThemeMenu(QMenu& view)
{
    QMenu& menu = *view.addMenu("&Theme");
    auto* group = new QActionGroup(&menu);
    for (const auto& [mode, text] :
         {std::pair(ThemeMode::System, "Follow the &System"), std::pair(ThemeMode::Light, "&Light"),
          std::pair(ThemeMode::Dark, "&Dark")}) {
        QAction* action = addAction(menu, text, {}, [mode = mode] {
            Preferences().setTheme(mode);
            applyTheme(mode);
        });
        action->setCheckable(true);
        action->setActionGroup(group);
        QObject::connect(&menu, &QMenu::aboutToShow, action,
                         [action, mode = mode] { action->setChecked(Preferences().getTheme() == mode); });
    }
}

} // namespace toposcope
