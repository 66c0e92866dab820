#include "core/report/writers/terminal_text.h"

#include "core/report/messages/diagnostics_text.h"
#include "core/util/format.h"

#include <algorithm>
#include <array>

namespace toposcope {
namespace {

constexpr qsizetype lineWidth = 100;
constexpr char16_t escapeCharacter = 0x1b;

bool areTextStylesEnabled = false;

QString formatRow(const QStringList& cells, const QList<qsizetype>& widths, qsizetype textColumnCount)
{
    QString text;
    for (qsizetype i = 0; i < cells.size(); ++i) {
        const QString padding(widths[i] - getDisplayWidth(cells[i]), ' ');
        const bool isLast = i + 1 == cells.size();
        text += "  " + (i >= textColumnCount ? padding + cells[i] : isLast ? cells[i] : cells[i] + padding);
    }
    return text;
}

} // namespace

void setTextStylesEnabled(bool isEnabled)
{
    areTextStylesEnabled = isEnabled;
}

QString applyTextStyle(const QString& text, TerminalStyle style)
{
    // Uses only the terminal's own palette, which the user has configured to be legible on its background.
    static constexpr std::array sgrCodes = {"1", "2", "32", "33", "31", "34"};
    if (!areTextStylesEnabled || text.isEmpty())
        return text;
    return QString("\x1b[") + sgrCodes[static_cast<std::size_t>(style)] + 'm' + text + "\x1b[0m";
}

qsizetype getDisplayWidth(QStringView text)
{
    qsizetype width = 0;
    bool isInEscapeSequence = false;
    for (const QChar character : text) {
        isInEscapeSequence |= character == escapeCharacter;
        width +=
            isInEscapeSequence || character.isLowSurrogate() || character.category() == QChar::Mark_NonSpacing
                ? 0
                : 1;
        isInEscapeSequence &= character != u'm';
    }
    return width;
}

QString wrapText(const QString& text, const QString& prefix)
{
    QString result = prefix;
    const qsizetype indent = getDisplayWidth(prefix);
    qsizetype lineLength = indent;
    for (const QString& word : insertNonBreakingSpaces(text).split(' ')) {
        if (lineLength > indent && lineLength + getDisplayWidth(word) >= lineWidth) {
            result += '\n' + QString(indent, ' ');
            lineLength = indent;
        }
        const QString chunk = lineLength > indent ? ' ' + word : word;
        result += chunk;
        lineLength += getDisplayWidth(chunk);
    }
    return text.isEmpty() ? QString() : result.replace(QChar::Nbsp, ' ') + '\n';
}

QString formatTable(const Table& table)
{
    if (table.rows.empty())
        return {};
    QList<qsizetype> widths;
    const auto updateWidths = [&](const QStringList& cells) {
        widths.resize(std::max(widths.size(), cells.size()));
        for (qsizetype i = 0; i < cells.size(); ++i)
            widths[i] = std::max(widths[i], getDisplayWidth(cells[i]));
    };
    updateWidths(table.getTitles());
    std::ranges::for_each(table.rows, updateWidths, &Table::Row::formatCells);
    QString text =
        '\n' +
        applyTextStyle(formatRow(table.getTitles(), widths, table.getTextColumnCount()), TerminalStyle::Dim) +
        '\n';
    for (const Table::Row& row : table.rows) {
        QStringList cells = row.formatCells();
        if (row.improvement != 0)
            cells.back() = applyTextStyle(cells.back(), row.improvement > 0 ? TerminalStyle::Success
                                                                            : TerminalStyle::Error);
        text += formatRow(cells, widths, table.getTextColumnCount()) + '\n';
    }
    return text;
}

QString formatNotes(const QStringList& notes)
{
    Diagnostics diagnostics;
    diagnostics.addAll(Diagnostic::Severity::Note, notes);
    return formatDiagnostics(diagnostics);
}

QString formatDiagnostics(const Diagnostics& diagnostics)
{
    QString text;
    for (const Diagnostic& diagnostic : diagnostics) {
        const TerminalStyle style = diagnostic.severity == Diagnostic::Severity::DataLoss
                                        ? TerminalStyle::Error
                                        : TerminalStyle::Warning;
        text += wrapText(diagnostic.message,
                         applyTextStyle(getSeverityLabel(diagnostic.severity) + ':', style) + ' ');
    }
    return text;
}

} // namespace toposcope
