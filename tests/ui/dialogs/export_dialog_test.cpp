#include "tests/ui/window_fixture.h"
#include "ui/charts/export/pdf_report.h"
#include "ui/theme/colors.h"

#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::StartsWith;

class Export : public WindowFixture {
protected:
    static void typeIntoField(QWidget& dialog, const QString& name, const QString& keys)
    {
        auto* field = dialog.findChild<QWidget*>(name);
        QTest::keySequence(field, QKeySequence::SelectAll);
        QTest::keyClicks(field, keys);
    }

    static void clickButton(QWidget& dialog, const QString& name)
    {
        QTest::mouseClick(dialog.findChild<QPushButton*>(name), Qt::LeftButton);
    }

    static void confirmDialog(QWidget& dialog) { QTest::keyClick(&dialog, Qt::Key_Return); }

    void exportChart(const QList<std::function<void(QWidget&)>>& steps)
    {
        getWindow().activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&getWindow()));
        handleDialogs(steps);
        pressKeys("Ctrl+E");
    }

    /// Returns a dialog handler that first lets another report finish loading.
    std::function<void(QWidget&)> loadOtherReportBefore(const std::function<void(QWidget&)>& handler)
    {
        return [this, handler](QWidget& dialog) {
            getWindow().getLoader().open(
                writeScratchFile("other.csv", "node,rank,region,time\nother,0,f,1\nother,1,f,2\n"));
            getWindow().getLoader().finishIfReady(std::chrono::seconds(30));
            EXPECT_EQ(getSnapshot().getRun().getThreadCount(), 2U);
            handler(dialog);
        };
    }

    /// Returns the content of the file that the action `actionName` writes for the example report.
    std::string exportDuringLoad(const char* actionName, const QString& fileName)
    {
        openReport(getExamplePath());
        handleDialogs({loadOtherReportBefore(createPathHandler(getScratchPath(fileName)))});
        findWidget<QAction>(actionName).trigger();
        return readFile(getScratchPath(fileName));
    }
};

TEST_F(Export, UsesSelectedSizeAndLightThemeInDarkMode)
{
    findWidget<QAction>("Dark").trigger();
    QApplication::processEvents();
    EXPECT_EQ(getChart().grab().toImage().pixelColor(1, 1), Colors::getDark().background);
    exportChart({[](QWidget& dialog) { typeIntoField(dialog, "width", "2000\r"); },
                 createPathHandler(getScratchPath("chart"))});
    const QImage image(getScratchPath("chart.png"));
    EXPECT_EQ(image.size(), QSize(2000, 900));
    EXPECT_EQ(image.pixelColor(1, 1), Colors::getLight().background);
    getWindow().activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&getWindow()));
    pressKeys("Ctrl+Shift+C");
    EXPECT_EQ(QApplication::clipboard()->image().size(), image.size());
}

TEST_F(Export, PreviewUpdatesOnPresetAndTitleChange)
{
    const auto fillDialog = [](QWidget& dialog) {
        const auto grabPreview = [&] { return dialog.findChild<QLabel*>("preview")->pixmap().toImage(); };
        clickButton(dialog, "One column");
        const QImage before = grabPreview();
        EXPECT_NEAR(1.0 * before.width() / before.height(), 85.0 / 60, 0.01);
        EXPECT_THAT(dialog.findChild<QLabel*>("outcome")->text().toStdString(),
                    HasSubstr("2008 × 1417 pixels at 600 dpi"));
        typeIntoField(dialog, "title", "Strong scaling");
        const QRect titleRect(0, 0, before.width(), 30);
        EXPECT_NE(grabPreview().copy(titleRect), before.copy(titleRect));
        QTest::keyClick(dialog.findChild<QComboBox*>("format"), Qt::Key_S);
        confirmDialog(dialog);
    };
    exportChart({fillDialog, createPathHandler(getScratchPath("figure"))});
    EXPECT_THAT(readFile(getScratchPath("figure.svg")),
                AllOf(HasSubstr(R"(width="85mm")"), HasSubstr(">Strong scaling<")));
}

TEST_F(Export, RejectsOversizedFontWithMessage)
{
    exportChart({[](QWidget& dialog) {
        clickButton(dialog, "One column");
        typeIntoField(dialog, "fontSize", "20\r");
        EXPECT_TRUE(dialog.isVisible());
        EXPECT_THAT(dialog.findChild<QLabel*>("preview")->text().toStdString(), HasSubstr("at most 10.1 pt"));
        QTest::keyClick(&dialog, Qt::Key_Escape);
    }});
}

TEST_F(Export, WritesChartDataAsCsv)
{
    pressKeys("Ctrl+2");
    exportChart({[](QWidget& dialog) { clickButton(dialog, "saveNumbers"); },
                 createPathHandler(getScratchPath("numbers"))});
    const std::string text = readFile(getScratchPath("numbers.csv"));
    EXPECT_THAT(text, StartsWith("Node,Rank,Thread,CPU,Mark,Useful time (s),Active time (s)\n"));
    EXPECT_EQ(std::ranges::count(text, '\n'), getSnapshot().getRun().getThreadCount() + 1);
}

TEST_F(Export, ConfirmsOverwriteAfterAppendingSuffix)
{
    QFile existingFile(getScratchPath("chart.png"));
    ASSERT_TRUE(existingFile.open(QIODevice::WriteOnly) && existingFile.write("mine") == 4 &&
                existingFile.flush());
    const auto createButtonHandler = [](QMessageBox::StandardButton button) {
        return [button](QWidget& dialog) {
            auto& messageBox = dynamic_cast<QMessageBox&>(dialog);
            EXPECT_THAT(messageBox.text().toStdString(), HasSubstr("chart.png already exists"));
            QTest::mouseClick(messageBox.button(button), Qt::LeftButton);
        };
    };
    exportChart({confirmDialog, createPathHandler(getScratchPath("chart")),
                 createButtonHandler(QMessageBox::No), createPathHandler(getScratchPath("other"))});
    EXPECT_EQ(readFile(getScratchPath("chart.png")), "mine");
    EXPECT_EQ(QImage(getScratchPath("other.png")).width(), 1600);
    exportChart(
        {confirmDialog, createPathHandler(getScratchPath("chart")), createButtonHandler(QMessageBox::Yes)});
    EXPECT_EQ(QImage(getScratchPath("chart.png")).width(), 1600);
}

TEST_F(Export, WritesListedRows)
{
    pressKeys("Ctrl+U");
    handleDialogs({createPathHandler(getScratchPath("rows.csv"))});
    pressKeys("Ctrl+Shift+E");
    EXPECT_EQ(loadPath(getScratchPath("rows.csv")).runs[0].getThreadCount(),
              getTree().getListedThreads().size());
    EXPECT_LT(getTree().getListedThreads().size(), getSnapshot().getRun().getThreadCount());
}

TEST_F(Export, AppendsPdfSuffixToReportPath)
{
    handleDialogs({createPathHandler(getScratchPath("run.2"))});
    pressKeys("Ctrl+P");
    EXPECT_THAT(readFile(getScratchPath("run.2.pdf")), StartsWith("%PDF"));
}

TEST_F(Export, WritesReportThatWasShownWhenDialogOpened)
{
    EXPECT_EQ(std::ranges::count(exportDuringLoad("Listed Threads as CSV", "rows.csv"), '\n'), 129);
    EXPECT_THAT(exportDuringLoad("Functions as CSV", "functions.csv"), HasSubstr("refine_mesh"));
}

TEST_F(Export, WritesPdfOfReportThatWasShownWhenDialogOpened)
{
    const std::size_t size = exportDuringLoad("Report as PDF", "report.pdf").size();
    openReport(getExamplePath());
    exportPdfReport(getSnapshot(), getScratchPath("expected.pdf"));
    EXPECT_NEAR(static_cast<double>(size),
                static_cast<double>(readFile(getScratchPath("expected.pdf")).size()), 200);
}

TEST_F(Export, ProtectsInputOfReportThatWasShownWhenDialogOpened)
{
    const std::string content = "rank,time\n0,5\n1,6\n2,7\n";
    const QString inputPath = writeScratchFile("input.csv", content);
    openReport(inputPath);
    const auto selectInputPath = [&](QWidget& dialog) {
        dynamic_cast<QFileDialog&>(dialog).setOption(QFileDialog::DontConfirmOverwrite);
        createPathHandler(inputPath)(dialog);
    };
    exportChart({loadOtherReportBefore([](QWidget& dialog) { clickButton(dialog, "saveNumbers"); }),
                 selectInputPath});
    EXPECT_EQ(readFile(inputPath), content);
    EXPECT_TRUE(findWidget<Banner>().isVisible());
}

} // namespace
} // namespace toposcope::test
