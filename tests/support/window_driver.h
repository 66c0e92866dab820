#pragma once

#include "ui/window/main_window.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QHeaderView>
#include <QTest>

namespace toposcope::test {

/// Drives a real window with mouse and key events.
class WindowDriver {
public:
    explicit WindowDriver(const QString& path = {}, const OpenOptions& options = {}) : m_window(path, options)
    {
        m_window.show();
        m_window.activateWindow();
        std::ignore = QTest::qWaitForWindowActive(&m_window);
        finishLoading();
    }

    MainWindow& getWindow() { return m_window; }
    ViewState& getState() { return m_window.getState(); }
    const ViewSnapshot& getSnapshot() { return getState().getSnapshot(); }
    TopologyView& getTree() { return m_window.getReportView().getTreePanel().getView(); }
    ChartView& getChart() { return *m_window.getReportView().getViewTabs().findChartView(); }

    template <typename Widget>
    Widget& findWidget(const QString& name = {})
    {
        auto* widget = m_window.findChild<Widget*>(name);
        if constexpr (std::is_base_of_v<QWidget,
                                        Widget>) { // several views may have controls with the same name
            for (Widget* candidate : m_window.findChildren<Widget*>(name))
                widget = candidate->isVisible() && !widget->isVisible() ? candidate : widget;
        }
        if (!widget)
            throw std::runtime_error("no widget " + name.toStdString());
        return *widget;
    }

    void finishLoading()
    {
        while (m_window.isBusy())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QApplication::processEvents();
    }

    /// Waits for a running analysis, but not for a load.
    void finishAnalysis()
    {
        while (getState().isBusy())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QApplication::processEvents();
    }

    void pressKeys(const char* keys)
    {
        QTest::keySequence(m_window.focusWidget() ? m_window.focusWidget() : &m_window, QKeySequence(keys));
        finishAnalysis();
    }

    void clickWidget(QWidget& widget, QPointF point = {}, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mouseClick(&widget, Qt::LeftButton, modifiers, point.toPoint());
        finishAnalysis();
    }

    static void moveMouse(QWidget& widget, QPointF point, Qt::MouseButtons buttons = {})
    {
        QMouseEvent event(QEvent::MouseMove, point, widget.mapToGlobal(point), Qt::NoButton, buttons, {});
        QApplication::sendEvent(&widget, &event);
    }

    static void dragMouse(QWidget& widget, QPointF from, QPointF to)
    {
        QTest::mousePress(&widget, Qt::LeftButton, {}, from.toPoint());
        moveMouse(widget, to, Qt::LeftButton);
        QTest::mouseRelease(&widget, Qt::LeftButton, {}, to.toPoint());
    }

    static void scrollWheel(QWidget& widget, QPointF point, int notches)
    {
        QWheelEvent event(point, widget.mapToGlobal(point), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase,
                          false);
        QApplication::sendEvent(&widget, &event);
    }

    void clickHeader(QTreeView& view, int column)
    {
        QHeaderView& header = *view.header();
        clickWidget(*header.viewport(),
                    QPoint(header.sectionViewportPosition(column) + header.sectionSize(column) / 2, 8));
    }

    void typeFilter(const QString& text)
    {
        pressKeys("Ctrl+F");
        pressKeys("Backspace");
        QTest::keyClicks(m_window.focusWidget(), text);
        pressKeys("Return");
    }

private:
    MainWindow m_window;
};

} // namespace toposcope::test
