#include "ui/charts/export/page_layout.h"

#include "core/util/format.h"

#include <QPdfWriter>
#include <QTextLayout>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

namespace toposcope {
namespace {

constexpr double footerHeight = 30;

/// Lays out the lines and returns their height. Words wider than `width`, such as paths, are broken.
double layOutText(QTextLayout& layout, double width, Qt::Alignment alignment)
{
    QTextOption option(alignment);
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    layout.beginLayout();
    double height = 0;
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        line.setPosition({0, height});
        height += 1.3 * layout.font().pixelSize();
    }
    layout.endLayout();
    return height;
}

/// Truncates `text` so that it cannot exceed the page height.
QString truncateText(const QString& text)
{
    constexpr qsizetype maxLength = 700;
    return insertNonBreakingSpaces(text.size() > maxLength ? text.left(maxLength) + "…" : text);
}

constexpr double cellPadding = 5;
constexpr double rowPadding = 2;
constexpr double tableTopMargin = 12;

using ColumnWidths = std::vector<double>;

double sumWidths(const ColumnWidths& widths)
{
    return std::accumulate(widths.begin(), widths.end(), 0.0);
}

/// Returns the column widths at which no cell wraps. If `wrapsHeader` is true, header cells may wrap.
ColumnWidths measureNaturalWidths(const Canvas& canvas, const Table& table, bool wrapsHeader)
{
    ColumnWidths widths(table.columns.size());
    const auto fitText = [&](double& width, const QString& text, bool isBold) {
        width =
            std::max(width, Canvas::measureTextWidth(text, canvas.getFont(Canvas::smallFontSize, isBold)) +
                                2 * cellPadding + 1);
    };
    for (const auto& [width, column] : std::views::zip(widths, table.columns)) {
        for (const QString& word : wrapsHeader ? column.title.split(' ') : QStringList(column.title))
            fitText(width, word, true);
    }
    for (const Table::Row& row : table.rows) {
        const QStringList cells = row.formatCellsWithTrend();
        for (const auto& [width, text] : std::views::zip(widths, cells))
            fitText(width, text.left(200), false);
    }
    return widths;
}

/// Shrinks the widest text columns until the table fits `availableWidth`. Numeric columns never wrap.
ColumnWidths fitColumnWidths(const Canvas& canvas, const Table& table, double availableWidth)
{
    constexpr double minTextWidth = 90;
    ColumnWidths widths = measureNaturalWidths(canvas, table, false);
    if (sumWidths(widths) > availableWidth)
        widths = measureNaturalWidths(canvas, table, true);
    const auto textWidths = std::span(widths).first(static_cast<std::size_t>(table.getTextColumnCount()));
    while (!textWidths.empty() && sumWidths(widths) > availableWidth &&
           std::ranges::max(textWidths) > minTextWidth)
        *std::ranges::max_element(textWidths) -= 2;
    return widths;
}

PageLayout::Block createRowBlock(const PageLayout& pageLayout, const Table& table, const ColumnWidths& widths,
                                 const Table::Row* row)
{
    const Canvas& canvas = pageLayout.getCanvas();
    const QStringList cells = row ? row->formatCellsWithTrend() : table.getTitles();
    const QFont font = canvas.getFont(Canvas::smallFontSize, !row);
    const auto getCell = [cells](std::size_t column) { return cells.value(static_cast<qsizetype>(column)); };
    double height = 0;
    for (std::size_t i = 0; i < widths.size(); ++i)
        height =
            std::max(height, pageLayout.measureTextHeight(getCell(i), font, widths[i] - 2 * cellPadding) +
                                 2 * rowPadding);
    // Scale the whole table down if it still exceeds the page width.
    const double scale = std::min(1.0, pageLayout.getWidth() / sumWidths(widths));
    const auto drawRow = [=, &pageLayout, &canvas,
                          textColumnCount = static_cast<std::size_t>(table.getTextColumnCount()),
                          isHeader = !row] {
        const Colors& colors = canvas.getColors();
        canvas.getPainter().scale(scale, scale);
        double left = 0;
        for (std::size_t i = 0; i < widths.size(); left += widths[i++])
            pageLayout.drawWrappedText({left + cellPadding, rowPadding, widths[i] - 2 * cellPadding, height},
                                       getCell(i), font, isHeader ? colors.mutedText : colors.text,
                                       i < textColumnCount ? Qt::AlignLeft : Qt::AlignRight);
        canvas.drawLine({0, height}, {left, height},
                        isHeader ? QPen(colors.mutedText, 0.8) : QPen(colors.grid, 0.6));
    };
    return {height * scale, drawRow};
}

} // namespace

PageLayout::PageLayout(QPdfWriter& pdf, const Canvas& canvas)
    : m_pdf(pdf), m_canvas(canvas), m_size(pdf.width(), pdf.height() - footerHeight)
{
}

double PageLayout::measureTextHeight(const QString& text, const QFont& font, double width) const
{
    QTextLayout layout(truncateText(text), font, &m_pdf);
    return layOutText(layout, width, Qt::AlignLeft);
}

void PageLayout::drawWrappedText(const QRectF& box, const QString& text, const QFont& font,
                                 const QColor& color, Qt::Alignment alignment) const
{
    QTextLayout layout(truncateText(text), font, &m_pdf);
    layOutText(layout, box.width(), alignment);
    m_canvas.getPainter().setPen(color);
    layout.draw(&m_canvas.getPainter(), box.topLeft());
}

PageLayout::Block PageLayout::createTextBlock(const QString& text, const QFont& font, const QColor& color,
                                              double spaceAbove) const
{
    if (text.isEmpty())
        return {0, [] {}};
    const QRectF box(0, 0, getWidth(), measureTextHeight(text, font, getWidth()));
    return {box.height(), [=, this] { drawWrappedText(box, text, font, color); }, spaceAbove};
}

std::vector<std::size_t> PageLayout::computePageStarts() const
{
    std::vector<std::size_t> pageStartIndices = {0};
    double top = 0;
    for (std::size_t i = 0; i < m_blocks.size(); ++i) {
        const Block& block = m_blocks[i];
        double requiredHeight = block.spaceAbove + block.height;
        const bool beginsGroup = i == 0 || !m_blocks[i - 1].keepsWithNext;
        for (std::size_t j = i + 1; beginsGroup && j < m_blocks.size() && m_blocks[j - 1].keepsWithNext; ++j)
            requiredHeight += m_blocks[j].spaceAbove + m_blocks[j].height;
        if (i > 0 && top + requiredHeight > m_size.height()) {
            pageStartIndices.push_back(i);
            top = block.header ? block.header->height : 0;
        }
        top += (pageStartIndices.back() == i ? 0 : block.spaceAbove) + block.height;
    }
    return pageStartIndices;
}

void PageLayout::renderPages(const QString& footer)
{
    QPainter& painter = m_canvas.getPainter();
    const std::vector<std::size_t> pageStartIndices = computePageStarts();
    for (std::size_t page = 0; page < pageStartIndices.size(); ++page) {
        if (page > 0)
            m_pdf.newPage();
        double top = 0;
        const auto drawBlock = [&](const Block& block) {
            painter.save();
            painter.translate(0, top);
            block.draw();
            painter.restore();
            top += block.height;
        };
        if (const auto& header = m_blocks[pageStartIndices[page]].header)
            drawBlock(*header);
        for (std::size_t i = pageStartIndices[page];
             i < (page + 1 < pageStartIndices.size() ? pageStartIndices[page + 1] : m_blocks.size()); ++i) {
            top += i == pageStartIndices[page] ? 0 : m_blocks[i].spaceAbove;
            drawBlock(m_blocks[i]);
        }
        drawFooter(footer, page + 1, pageStartIndices.size());
    }
}

void PageLayout::drawFooter(const QString& footer, std::size_t page, std::size_t pageCount) const
{
    const QRectF box(0, m_size.height() + footerHeight - 16, getWidth(), 16);
    m_canvas.drawLine(box.topLeft() - QPointF(0, 3), box.topRight() - QPointF(0, 3),
                      QPen(m_canvas.getColors().grid, 1));
    m_canvas.drawSmallText(box.adjusted(0, 0, -110, 0), footer, Qt::AlignLeft);
    m_canvas.drawSmallText(box, QString("Page %1 of %2").arg(page).arg(pageCount), Qt::AlignRight);
}

void addTable(PageLayout& pageLayout, const Table& table)
{
    if (table.rows.empty())
        return;
    const ColumnWidths widths = fitColumnWidths(pageLayout.getCanvas(), table, pageLayout.getWidth());
    const auto header =
        std::make_shared<const PageLayout::Block>(createRowBlock(pageLayout, table, widths, nullptr));
    pageLayout.addBlock({header->height, header->draw, tableTopMargin, true});
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
        PageLayout::Block block = createRowBlock(pageLayout, table, widths, &table.rows[i]);
        block.header = header;
        // Avoid widow and orphan rows.
        block.keepsWithNext = i + 1 < table.rows.size() && (i < 3 || i + 3 >= table.rows.size());
        pageLayout.addBlock(block);
    }
}

void addTables(PageLayout& pageLayout, std::vector<Table> tables)
{
    constexpr double tableSpacing = 18;
    std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
    std::vector<std::pair<QPointF, PageLayout::Block>> rows;
    QSizeF usedSize(0, 0);
    const auto flushRows = [&] {
        pageLayout.addBlock(
            {usedSize.height(),
             [&painter = pageLayout.getCanvas().getPainter(), pendingRows = std::exchange(rows, {})] {
                 for (const auto& [position, row] : pendingRows) {
                     painter.save();
                     painter.translate(position);
                     row.draw();
                     painter.restore();
                 }
             },
             tableTopMargin});
        usedSize = {0, 0};
    };
    for (const Table& table : tables) {
        const ColumnWidths widths = fitColumnWidths(pageLayout.getCanvas(), table, pageLayout.getWidth());
        if (!rows.empty() && usedSize.width() + sumWidths(widths) > pageLayout.getWidth())
            flushRows();
        QPointF position(usedSize.width(), 0);
        for (std::size_t i = 0; i <= table.rows.size(); ++i) {
            rows.emplace_back(
                position, createRowBlock(pageLayout, table, widths, i == 0 ? nullptr : &table.rows[i - 1]));
            position.ry() += rows.back().second.height;
        }
        usedSize = usedSize.expandedTo({position.x() + sumWidths(widths) + tableSpacing, position.y()});
    }
    flushRows();
}

} // namespace toposcope
