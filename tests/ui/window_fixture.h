#pragma once

#include "tests/support/import_helpers.h"
#include "tests/support/window_driver.h"
#include "ui/views/findings/findings_panel.h"

#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>

#include <gmock/gmock.h>

namespace toposcope::test {

using testing::HasSubstr;

/// Opens a window on the example report, with a QAbstractItemModelTester attached to its tree.
class WindowFixture : public testing::Test, public WindowDriver {
protected:
    /// The outliers injected into the example.
    static constexpr TopologyElement straggler{Level::Thread, 43};
    static constexpr TopologyElement underloaded{Level::Thread, 119};

    WindowFixture() : WindowDriver(getExamplePath())
    {
        new QAbstractItemModelTester(getTree().model(), QAbstractItemModelTester::FailureReportingMode::Fatal,
                                     getTree().model());
    }

    /// Writes `runs` as a report and returns the path of its directory.
    QString writeReport(const std::string& name, const std::vector<SampleRun>& runs,
                        const ReportStyle& style = {})
    {
        m_scratch.addFiles(prefixPaths(name, createExperiment(runs, style)));
        return getScratchPath(QString::fromStdString(name));
    }

    /// Writes `content` to the file `name` and returns its path.
    QString writeScratchFile(const std::string& name, const std::string& content)
    {
        m_scratch.addFiles({{name, content}});
        return getScratchPath(QString::fromStdString(name));
    }

    QString getScratchPath(const QString& name) const { return m_scratch.getPath(name); }

    void openReport(const QString& path)
    {
        getWindow().getLoader().open(path);
        finishLoading();
    }

    void dropFile(const QString& path)
    {
        QMimeData mimeData;
        mimeData.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enterEvent({300, 300}, Qt::CopyAction | Qt::MoveAction, &mimeData, Qt::LeftButton,
                                   {});
        QDropEvent dropEvent({300, 300}, Qt::CopyAction | Qt::MoveAction, &mimeData, Qt::LeftButton, {});
        QApplication::sendEvent(&getWindow(), &enterEvent);
        QApplication::sendEvent(&getWindow(), &dropEvent);
        EXPECT_EQ(dropEvent.dropAction(), Qt::CopyAction);
        finishLoading();
    }

    /// Runs each of `handlers` on the next modal dialog that opens.
    void handleDialogs(QList<std::function<void(QWidget&)>> handlers)
    {
        auto* timer = new QTimer(&getWindow());
        timer->callOnTimeout([timer, handlers]() mutable {
            QWidget* dialog = QApplication::activeModalWidget();
            if (!dialog)
                return;
            handlers.takeFirst()(*dialog);
            if (handlers.isEmpty())
                timer->stop();
        });
        timer->start(10);
    }

    static std::function<void(QWidget&)> createPathHandler(const QString& path)
    {
        return [path](QWidget& dialog) {
            // Typing would open the completer, which consumes the Return key.
            auto* field = dialog.findChild<QLineEdit*>("fileNameEdit");
            field->setText(path);
            QTest::keyClick(field, Qt::Key_Return);
        };
    }

    std::string getLabelText(const QString& name) { return findWidget<QLabel>(name).text().toStdString(); }
    TopologyElement getCurrentElement() { return TopologyModel::getElement(getTree().currentIndex()); }
    bool isRowVisible(TopologyElement element)
    {
        return getTree().viewport()->rect().contains(
            getTree().visualRect(getTree().getTopologyModel().findIndex(element)));
    }
    void clickRow(TopologyElement element, Qt::KeyboardModifiers modifiers = {})
    {
        const QModelIndex index = getTree().getTopologyModel().findIndex(element);
        getTree().scrollTo(index);
        clickWidget(*getTree().viewport(), getTree().visualRect(index).center(), modifiers);
    }

private:
    TemporaryDirectory m_scratch;
};

} // namespace toposcope::test
