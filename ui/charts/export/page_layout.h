#pragma once

#include "core/report/tables/table.h"
#include "ui/charts/base/canvas.h"

#include <functional>
#include <memory>
#include <vector>

class QPdfWriter;

namespace toposcope {

/// Lays out blocks vertically over numbered pages. All text is plain text.
class PageLayout {
public:
    struct Block {
        double height = 0;
        /// Draws the block with its top left corner at the painter's origin.
        std::function<void()> draw;
        double spaceAbove = 0; ///< ignored at the top of a page
        bool keepsWithNext = false;
        /// Drawn above this block if it starts a page; used to repeat a table header.
        std::shared_ptr<const Block> header = {};
    };

    /// `canvas` must paint on `pdf`.
    PageLayout(QPdfWriter& pdf, const Canvas& canvas);

    const Canvas& getCanvas() const { return m_canvas; }
    double getWidth() const { return m_size.width(); }

    void addBlock(Block block) { m_blocks.push_back(std::move(block)); }
    /// Creates a block with `text` wrapped to the page width. Empty text has zero height.
    Block createTextBlock(const QString& text, const QFont& font, const QColor& color,
                          double spaceAbove = 3) const;
    /// Keeps the last block on the same page as the next one.
    void keepWithNext() { m_blocks.back().keepsWithNext = true; }

    /// Draws all blocks, with `footer` beside each page number.
    void renderPages(const QString& footer);

    double measureTextHeight(const QString& text, const QFont& font, double width) const;
    void drawWrappedText(const QRectF& box, const QString& text, const QFont& font, const QColor& color,
                         Qt::Alignment alignment = Qt::AlignLeft) const;

private:
    /// Returns the index of the first block of each page.
    std::vector<std::size_t> computePageStarts() const;
    void drawFooter(const QString& footer, std::size_t page, std::size_t pageCount) const;

    QPdfWriter& m_pdf;
    const Canvas& m_canvas;
    QSizeF m_size; ///< excludes the footer
    std::vector<Block> m_blocks;
};

/// Adds `table` as one block per row, so that it can span pages. Does nothing if `table` has no rows.
void addTable(PageLayout& pageLayout, const Table& table);
/// Adds short `tables` side by side, wrapping when they exceed the page width.
void addTables(PageLayout& pageLayout, std::vector<Table> tables);

} // namespace toposcope
