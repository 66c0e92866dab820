#pragma once

#include "ui/window/tool_bar.h"

#include <QMenu>

#include <functional>

namespace toposcope {

class MainWindow;

/// The window's menus, and the toolbar buttons and shortcuts that share their actions.
class Menus {
public:
    explicit Menus(MainWindow& window);

    /// Returns the actions that open a report from the start page.
    QList<QAction*> getWelcomeActions() const { return {m_openAction, m_openDirectoryAction}; }
    ToolBar& getToolBar() const { return *m_toolBar; }

private:
    void addFileMenu();
    void addRecentMenu(QMenu& fileMenu);
    void addEditMenu();
    void addExampleMenu(QMenu& fileMenu);
    void addGoMenu();
    void addViewMenu();
    void addTreeActions(QMenu& view);
    void addPaneActions(QMenu& view);
    void addThemeMenu(QMenu& view);
    void addCompareMenu();
    void addHelpMenu();

    QAction* addAction(QMenu& menu, const QString& text, const QKeySequence& shortcut,
                       const std::function<void()>& handler);
    /// Adds an action that is enabled only while a report is open and `condition` returns true.
    QAction* addReportAction(QMenu& menu, const QString& text, const QKeySequence& shortcut,
                             const std::function<void()>& handler,
                             const std::function<bool()>& condition = {});
    void promptForFile(bool isForComparison);
    void promptForDirectory(bool isForComparison);
    void openSelectedPath(const QString& path, bool isForComparison);
    QString getStartDirectory() const;
    void updateActions();

    MainWindow& m_window;
    QAction* m_openAction = nullptr;
    QAction* m_openDirectoryAction = nullptr;
    QAction* m_backAction = nullptr;
    QAction* m_forwardAction = nullptr;
    QList<QAction*> m_navigationActions;
    QAction* m_outliersOnlyAction = nullptr;
    QMenu* m_exportMenu = nullptr;
    QMenu* m_compareMenu = nullptr;
    ToolBar* m_toolBar = nullptr;
    std::vector<std::pair<QAction*, std::function<bool()>>> m_conditions;
};

} // namespace toposcope
