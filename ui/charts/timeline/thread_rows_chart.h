#pragma once

#include "ui/charts/threads/per_thread_chart.h"

namespace toposcope {

/// Base class of the charts with one row per thread. Adjacent threads share a row if there are too many.
class ThreadRowsChart : public PerThreadChart {
public:
    using PerThreadChart::PerThreadChart;

    QRectF getBoundingBox(TopologyElement element) const override;
    Qt::Orientation getZoomOrientation() const override { return Qt::Vertical; }
    double getZoomFraction(QPointF point) const override { return toAreaFraction(m_rows.area, point).y(); }

protected:
    /// Returns the number of rows for the visible threads in `height` pixels.
    Index computeRowCount(double height) const;
    void layOutRows(const QRectF& area, Index rowCount) { m_rows = {area, 1, rowCount}; }
    const CellGrid& getRows() const { return m_rows; }
    QRectF getPositionsBox(IndexRange positions) const;
    double getRowCenterY(Index thread) const { return getPositionsBox({thread, thread + 1}).center().y(); }
    /// Draws thin separators between threads if they fit, and thicker ones between processes and nodes.
    void drawGroupSeparators(const Canvas& canvas) const;
    /// Draws the names of the rows between `left` and the rows.
    void drawRowLabels(const Canvas& canvas, double left) const;

private:
    CellGrid m_rows;
};

/// Returns the color for `activity`, from 0 (never running) to 1 (always running).
QColor getActivityColor(double activity, const Colors& colors);

} // namespace toposcope
