#pragma once

#include "ui/charts/base/annotations.h"
#include "ui/charts/threads/per_thread_chart.h"

namespace toposcope {

/// A heat map with one row per node or process, so a slow one is a horizontal stripe and a slow thread index
/// a vertical one. Long rows wrap. Outlier labels are drawn beside the cells.
class HeatMapChart final : public PerThreadChart {
public:
    using PerThreadChart::PerThreadChart;

    QString getTitle() const override { return "Map of " + getSnapshot().column->metric.formatInlineLabel(); }
    void writeCsvData(CsvWriter& csv) const override { writeThreads(csv, {getSnapshot().column}); }
    std::optional<ValueRange> getColorRange() const override { return m_colorRange; }
    HitResult hitTest(QPointF point) const override;
    QRectF getBoundingBox(TopologyElement element) const override;
    Qt::Orientation getZoomOrientation() const override { return Qt::Vertical; }

private:
    ThreadOrder getOrder() const override
    {
        return getRequestedOrder() == ThreadOrder::Cpu ? ThreadOrder::Cpu : ThreadOrder::Report;
    }
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    QString formatOutlierNames(OutlierClass outlierClass) const;
    QStringList getSubtitles() const override;

    /// A thread without peers has no deviation to show, but it has a color on a locked scale.
    bool isColored(Index thread) const { return getOptions().colorRange || getSnapshot().hasPeers(thread); }
    Level selectRowLevel() const;
    Level selectLabelLevel(double height) const;
    void layOutRows(QSizeF size);
    Axis createPositionAxis(const QRectF& box) const;
    CellGrid getCellGrid() const
    {
        return {getTransform().area, m_columnCount, static_cast<Index>(m_rows.size())};
    }
    void downsampleCells();
    Index findRow(Index position) const;
    QRectF getPositionsBox(IndexRange positions) const;
    QRectF getCellBox(Index thread) const
    {
        return getPositionsBox({getThreadPosition(thread), getThreadPosition(thread) + 1});
    }

    // Drawing
    void drawPlot(const Canvas& canvas, const QRectF& box) override;

    void annotateOutliers(const Canvas& canvas, const std::vector<SideLabel>& sideLabels, double right) const;
    void drawCpuNames(const Canvas& canvas, const QRectF& margin) const;
    void drawNodeBorders(const Canvas& canvas) const;
    void drawCells(const Canvas& canvas, const std::function<QColor(Index)>& getThreadColor) const;
    void drawLargeCell(const Canvas& canvas, Index thread, const QColor& color) const;
    bool canCellsFitText(QSizeF area) const;

    std::optional<ValueRange> m_colorRange;
    bool m_showsCellText = false;
    Level m_rowLevel = Level::Run;
    Index m_columnCount = 1;
    std::vector<IndexRange> m_rows; ///< complete rows; the first and last may be partly outside the view
    DownsampledGrid<Index> m_threadGrid;
};

} // namespace toposcope
