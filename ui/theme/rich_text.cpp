#include "ui/theme/rich_text.h"

#include "core/util/format.h"

namespace toposcope::rich {
namespace {

QString formatCell(const QString& html, bool isNumber, const QString& attributes = {})
{
    return QString("<td style='padding: 2px 6px;%1' %2>%3</td>")
        .arg(isNumber ? "white-space: nowrap" : "", (isNumber ? "align='right' " : "") + attributes, html);
}

QString addTooltip(const QString& html, const QString& help)
{
    // The title attribute is displayed as a tooltip, which is parsed as rich text again.
    return help.isEmpty()
               ? html
               : "<span title=\"" + formatTooltip({help}).toHtmlEscaped() + "\">" + html + "</span>";
}

QString wrapInParagraph(const QString& html)
{
    return "<p style='margin: 2px 6px 5px 6px'>" + html + "</p>";
}

} // namespace

QString formatTooltip(const QStringList& lines)
{
    constexpr qsizetype maxUnwrappedLength = 80;
    QStringList escapedLines;
    for (const QString& line : lines)
        escapedLines << line.toHtmlEscaped();
    if (lines.size() > 1)
        escapedLines.front() = "<b>" + escapedLines.front() + "</b>";
    const bool needsWrapping =
        std::ranges::any_of(lines, [](const QString& line) { return line.size() > maxUnwrappedLength; });
    return (needsWrapping ? "<p>" : "<p style='white-space: pre'>") + escapedLines.join("<br>") + "</p>";
}

QString formatColoredText(const QString& text, const QColor& color, bool isBold)
{
    return QString("<span style='color: %1; font-weight: %2'>%3</span>")
        .arg(color.name(), isBold ? "600" : "400", insertNonBreakingSpaces(text).toHtmlEscaped());
}

QString formatParagraph(const QString& text, const QColor& color, bool isBold)
{
    return text.isEmpty() ? QString() : wrapInParagraph(formatColoredText(text, color, isBold));
}

QString formatTable(const Table& content, const Colors& colors)
{
    if (content.rows.empty())
        return {};
    QString html = "<table cellspacing='0' style='margin-bottom: 8px'><tr>";
    const QStringList titles = content.getTitles();
    const qsizetype textColumnCount = content.getTextColumnCount();
    for (qsizetype i = 0; i < titles.size(); ++i)
        html += formatCell(formatColoredText(titles[i], colors.mutedText, true), i >= textColumnCount,
                           "bgcolor='" + colors.alternateBackground.name() + '\'');
    for (const Table::Row& row : content.rows) {
        html += "</tr><tr>";
        const QStringList cells = row.formatCellsWithTrend();
        for (qsizetype i = 0; i < cells.size(); ++i) {
            const bool showsTrend = i + 1 == cells.size() && row.improvement != 0;
            const QColor& trendColor = row.improvement > 0 ? colors.healthy : colors.critical;
            const QString text = formatColoredText(cells[i], showsTrend ? trendColor : colors.text);
            html += formatCell(addTooltip(text, row.description), i >= textColumnCount);
        }
    }
    return html + "</tr></table>";
}

QString joinHorizontally(const QStringList& blocks)
{
    QString html = "<table cellspacing='0'><tr>";
    for (const QString& block : blocks) {
        if (!block.isEmpty())
            html += "<td style='padding-right: 14px'>" + block + "</td>";
    }
    return html + "</tr></table>";
}

} // namespace toposcope::rich
