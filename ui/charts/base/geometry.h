#pragma once

#include "core/util/index.h"

#include <QImage>
#include <QRectF>

#include <algorithm>
#include <vector>

// Conversions between pixel coordinates and the cells of a uniform grid.
namespace toposcope {

/// Returns the index of the part that contains `fraction`, if 0 to 1 is divided into `count` equal parts.
inline Index toPartIndex(double fraction, Index count)
{
    return static_cast<Index>(std::clamp(fraction * count, 0.0, count - 1.0));
}

/// Returns the offset of `point` from the top left of `area`, as fractions of its size, clamped to 0 to 1.
inline QPointF toAreaFraction(const QRectF& area, QPointF point)
{
    return {std::clamp((point.x() - area.left()) / area.width(), 0.0, 1.0),
            std::clamp((point.y() - area.top()) / area.height(), 0.0, 1.0)};
}

/// Enlarges `box` in each direction in which it is too small to outline.
inline QRectF padSmallBox(const QRectF& box)
{
    const double paddingX = box.width() < 6 ? 3 : 0;
    const double paddingY = box.height() < 6 ? 3 : 0;
    return box.isNull() ? box : box.adjusted(-paddingX, -paddingY, paddingX, paddingY);
}

/// An area divided into equal cells.
struct CellGrid {
    QRectF area;
    Index columnCount = 1;
    Index rowCount = 1;

    QSizeF getCellSize() const { return {area.width() / columnCount, area.height() / rowCount}; }
    QRectF getBox(IndexRange columns, IndexRange rows) const
    {
        const QSizeF cell = getCellSize();
        return {area.left() + columns.first * cell.width(), area.top() + rows.first * cell.height(),
                columns.size() * cell.width(), rows.size() * cell.height()};
    }
    Index findColumn(QPointF point) const
    {
        return toPartIndex(toAreaFraction(area, point).x(), columnCount);
    }
    Index findRow(QPointF point) const { return toPartIndex(toAreaFraction(area, point).y(), rowCount); }
};

/// Reduces a `CellGrid` to blocks of at least 2 x 2 pixels, so that one cell in a million remains visible.
/// Each block holds the value with the highest priority among its cells.
template <typename Value>
class DownsampledGrid {
public:
    DownsampledGrid() = default;
    DownsampledGrid(const CellGrid& cells, Value emptyValue)
        : m_cells(cells),
          m_blocks{cells.area,
                   std::clamp<Index>(static_cast<Index>(cells.area.width() / 2), 1, cells.columnCount),
                   std::clamp<Index>(static_cast<Index>(cells.area.height() / 2), 1, cells.rowCount)},
          m_blockColumns(cells.columnCount),
          m_values(std::size_t{m_blocks.columnCount} * m_blocks.rowCount, emptyValue),
          m_priorities(m_values.size(), -std::numeric_limits<double>::infinity())
    {
        for (Index column = 0; column < cells.columnCount; ++column)
            m_blockColumns[column] =
                static_cast<Index>(quint64{column} * m_blocks.columnCount / cells.columnCount);
    }

    const CellGrid& getBlocks() const { return m_blocks; }
    /// Return the block row and the block column that contain a cell.
    Index getBlockRow(Index row) const
    {
        return static_cast<Index>(quint64{row} * m_blocks.rowCount / m_cells.rowCount);
    }
    Index getBlockColumn(Index column) const { return m_blockColumns[column]; }

    /// Stores `value` in a block unless that holds a value of equal or higher `priority`.
    void insert(Index blockColumn, Index blockRow, Value value, double priority)
    {
        if (const std::size_t block = getBlockIndex(blockColumn, blockRow); priority > m_priorities[block]) {
            m_priorities[block] = priority;
            m_values[block] = value;
        }
    }
    Value findValue(QPointF point) const
    {
        return m_values[getBlockIndex(m_blocks.findColumn(point), m_blocks.findRow(point))];
    }

    /// Returns an image with one pixel per block, colored by `getColor(value)`.
    template <typename ColorFunction>
    QImage createImage(const ColorFunction& getColor) const
    {
        QImage image(static_cast<int>(m_blocks.columnCount), static_cast<int>(m_blocks.rowCount),
                     QImage::Format_RGB32);
        std::ranges::transform(m_values, reinterpret_cast<QRgb*>(image.bits()),
                               [&](Value value) { return getColor(value).rgb(); });
        return image;
    }

private:
    std::size_t getBlockIndex(Index column, Index row) const
    {
        return std::size_t{row} * m_blocks.columnCount + column;
    }

    CellGrid m_cells;
    CellGrid m_blocks;
    std::vector<Index> m_blockColumns; ///< by cell column
    std::vector<Value> m_values;
    std::vector<double> m_priorities;
};

} // namespace toposcope
