#include "ui/views/functions/source_pane.h"

#include "core/io/read_error.h"
#include "core/io/source_code.h"
#include "core/util/format.h"
#include "ui/state/preferences.h"
#include "ui/theme/colors.h"
#include "ui/theme/style_primitives.h"
#include "ui/views/widgets.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTextBlock>

namespace toposcope {
namespace {

constexpr int contextLineCount = 100;
constexpr int maxLineCount = 2000;
constexpr int maxLineLength = 400;

QString formatSourceText(QString line)
{
    line.truncate(maxLineLength);
    for (qsizetype tab = line.indexOf('\t'); tab >= 0; tab = line.indexOf('\t'))
        line.replace(tab, 1, QString(4 - tab % 4, ' '));
    return escapeUnprintable(line);
}

} // namespace

SourcePane::SourcePane()
    : m_message(createPlainLabel("sourceMessage", QPalette::PlaceholderText)), m_text(new QPlainTextEdit),
      m_browseButton(new QPushButton("Source Folder…"))
{
    m_text->setAccessibleName("Source lines");
    m_text->setReadOnly(true);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(getStyleFont(TextStyle::Small).pointSizeF());
    m_text->setFont(font);
    m_browseButton->setObjectName("sourceFolder");
    m_browseButton->setToolTip("The folder under which to look for the program's source files");
    connect(m_browseButton, &QPushButton::clicked, this, &SourcePane::promptForSourceRoot);

    auto* top = new QHBoxLayout;
    top->setContentsMargins(space::small, space::tight, space::tight, space::tight);
    top->setSpacing(space::small);
    top->addWidget(m_message, 1);
    top->addWidget(m_browseButton, 0, Qt::AlignTop);
    auto* layout = createMarginlessLayout<QVBoxLayout>(this);
    layout->addLayout(top);
    layout->addWidget(m_text, 1);
}

void SourcePane::setSource(const SourceRange& source)
{
    const bool hasChanged = std::exchange(m_source, source).toString() != source.toString();
    if (hasChanged && isVisible())
        loadSource();
}

void SourcePane::showEvent(QShowEvent* event)
{
    if (!event->spontaneous())
        loadSource();
}

void SourcePane::promptForSourceRoot()
{
    const QString root =
        QFileDialog::getExistingDirectory(this, "Source Folder", Preferences().getSourceRoot());
    if (root.isEmpty())
        return;
    Preferences().setSourceRoot(root);
    loadSource();
}

void SourcePane::loadSource()
{
    m_job.cancel();
    if (m_source.file.isEmpty())
        return showMessage("The profile names no source file for this code. Compile with -g to get one.");
    const auto searchSource = [file = m_source.file,
                               root = Preferences().getSourceRoot()](Progress& progress) {
        const QStringList paths = findSourceFiles(file, root, progress);
        return SearchResult{paths, paths.isEmpty() ? QStringList() : readSourceLines(paths.front())};
    };
    m_job.start(searchSource, [this](std::future<SearchResult>& searchResult) {
        try {
            showSearchResult(searchResult.get());
        } catch (const ReadError& error) {
            showMessage(escapeUnprintable(QString::fromUtf8(error.what())));
        }
    });
    m_job.finishIfReady(std::chrono::milliseconds(30));
    if (m_job.isRunning())
        showMessage("Looking for " + m_source.file + "…");
}

void SourcePane::showSearchResult(const SearchResult& searchResult)
{
    if (searchResult.paths.isEmpty()) {
        const QString root = Preferences().getSourceRoot();
        return showMessage(m_source.toString() + " was not found" +
                           (root.isEmpty() ? "" : " under " + escapeUnprintable(root)) +
                           ". Choose the folder that holds the program's source.");
    }
    const QString path = escapeUnprintable(searchResult.paths.front());
    if (std::max(m_source.firstLine, m_source.lastLine) > searchResult.lines.size())
        return showMessage(path + " has only " + formatCount(searchResult.lines.size(), "line") +
                           ", so it is not the version that was profiled.");
    showMessage(path.section('/', -3) + (searchResult.paths.size() == 1
                                             ? QString()
                                             : ", one of " + formatInteger(searchResult.paths.size()) +
                                                   " of that name. Choose a narrower folder."));
    m_message->setToolTip("<p>" + path.toHtmlEscaped() + "</p>");
    showLines(searchResult.lines);
}

void SourcePane::showLines(const QStringList& lines)
{
    const Colors& colors = Colors::fromPalette(palette());
    const int lastFrameLine = std::max(m_source.firstLine, m_source.lastLine);
    const int first = std::max(1, m_source.firstLine - contextLineCount);
    const int last =
        std::min({static_cast<int>(lines.size()), lastFrameLine + contextLineCount, first + maxLineCount});
    QStringList numberedLines;
    for (int lineNumber = first; lineNumber <= last; ++lineNumber)
        numberedLines << QString::number(lineNumber).rightJustified(QString::number(last).size()) + "  " +
                             formatSourceText(lines[lineNumber - 1]);
    m_text->setPlainText(numberedLines.join('\n'));

    QList<QTextEdit::ExtraSelection> highlights;
    for (int lineNumber = std::max(first, m_source.firstLine); lineNumber <= std::min(last, lastFrameLine);
         ++lineNumber) {
        QTextEdit::ExtraSelection& highlight = highlights.emplace_back();
        highlight.cursor = QTextCursor(m_text->document()->findBlockByNumber(lineNumber - first));
        highlight.format.setBackground(blendColors(colors.background, colors.accent, 0.12));
        highlight.format.setProperty(QTextFormat::FullWidthSelection, true);
    }
    m_text->setExtraSelections(highlights);
    m_text->verticalScrollBar()->setValue(m_source.firstLine - first - 2);
}

void SourcePane::showMessage(const QString& message)
{
    m_message->setText(message);
    m_message->setToolTip({});
    m_text->clear();
    m_text->setExtraSelections({});
}

} // namespace toposcope
