#include "ui/dialogs/standard_dialogs.h"

#include "core/importers/importer.h"
#include "ui/views/widgets.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDialog>
#include <QDir>
#include <QFileDialog>
#include <QListWidget>
#include <QMessageBox>
#include <QRegularExpression>
#include <QTextBrowser>

namespace toposcope {
namespace {

QString formatNameFilter(const QString& name, const QStringList& patterns)
{
    return name + " (" + patterns.join(' ') + ')';
}

QStringList getReportNameFilters()
{
    const QStringList archivePatterns = {"*.zip", "*.tar", "*.tgz", "*.gz", "*.bz2", "*.xz", "*.zst"};
    QStringList filters;
    QStringList allPatterns;
    for (const Importer* importer : getImporters()) {
        const Importer::Info info = importer->getInfo();
        allPatterns << info.filePatterns;
        if (!info.filePatterns.isEmpty())
            filters << formatNameFilter(info.name, info.filePatterns);
    }
    allPatterns << archivePatterns;
    allPatterns.removeDuplicates();
    return QStringList(formatNameFilter("All that Toposcope opens", allPatterns)) + filters +
           QStringList{formatNameFilter("Archives", archivePatterns), formatNameFilter("All files", {"*"})};
}

/// Returns the built-in pages, with window.md first.
QStringList listManualPages()
{
    QStringList files = QDir(":/docs").entryList({"*.md"});
    files.move(files.indexOf("window.md"), 0);
    return files;
}

QString readPageTitle(const QString& page)
{
    QFile file(":/docs/" + page);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readLine()).remove('#').trimmed() : page;
}

/// Strips images, which are not embedded: they are screenshots of the window that the user already sees.
class ManualBrowser final : public QTextBrowser {
public:
    QVariant loadResource(int type, const QUrl& name) override
    {
        static const QRegularExpression imagePattern(R"(!\[[^\]]*\]\([^)]*\))");
        QVariant content = QTextBrowser::loadResource(type, name);
        return type == QTextDocument::MarkdownResource ? QVariant(content.toString().remove(imagePattern))
                                                       : content;
    }
};

} // namespace

QString promptForReportFile(QWidget* parent, const QString& title, const QString& startDirectory)
{
    // Hide the patterns, because those of the first filter would make the dialog wider than the screen.
    return QFileDialog::getOpenFileName(parent, title, startDirectory, getReportNameFilters().join(";;"),
                                        nullptr, QFileDialog::HideNameFilterDetails | QFileDialog::ReadOnly);
}

QString promptForReportDirectory(QWidget* parent, const QString& title, const QString& startDirectory)
{
    return QFileDialog::getExistingDirectory(parent, title, startDirectory,
                                             QFileDialog::ShowDirsOnly | QFileDialog::ReadOnly);
}

void showManual(QWidget* parent)
{
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Toposcope Manual");
    dialog->resize(1060, 700);
    auto* pages = new QListWidget;
    pages->setAccessibleName("Pages");
    pages->setFixedWidth(14 * pages->fontMetrics().height());
    pages->setWordWrap(true);
    pages->setSpacing(space::tight);
    auto* browser = new ManualBrowser;
    browser->setAccessibleName("Manual");
    browser->document()->setDocumentMargin(space::large);
    auto* layout = createMarginlessLayout<QHBoxLayout>(dialog, 1);
    for (QFrame* frame : std::initializer_list<QFrame*>{pages, browser}) {
        frame->setFrameShape(QFrame::NoFrame);
        layout->addWidget(frame);
    }
    const QStringList files = listManualPages();
    for (const QString& file : files)
        pages->addItem(readPageTitle(file));
    QObject::connect(pages, &QListWidget::currentRowChanged, browser,
                     [=](int page) { browser->setSource(QUrl("qrc:/docs/" + files.value(page))); });
    QObject::connect(browser, &QTextBrowser::sourceChanged, pages, [=](const QUrl& url) {
        const QSignalBlocker signalBlocker(pages);
        pages->setCurrentRow(static_cast<int>(files.indexOf(url.fileName())));
    });
    pages->setCurrentRow(0);
    dialog->show();
}

void showAboutDialog(QWidget* parent)
{
    QMessageBox::about(parent, "About Toposcope",
                       "Toposcope " + QApplication::applicationVersion() +
                           "\n\nShows which threads of a parallel run straggle, and why.\n\n"
                           "Free software under the GNU General Public License, version 3 or later. It comes "
                           "without any warranty.");
}

} // namespace toposcope
