#pragma once

#include "ui/charts/base/chart.h"
#include "ui/state/function_statistics.h"

namespace toposcope {

/// Returns the functions for a heat map of `maxRowCount` rows, alternating between the most imbalanced and
/// the most expensive, plus `selectedFrameId` unless it is `noIndex`. Functions of one peer group are
/// adjacent, and waiting functions come last.
std::vector<Index> selectHeatMapRows(const FunctionStatistics& statistics, std::size_t maxRowCount,
                                     Index selectedFrameId);

/// A heat map of the top functions against the threads, or of their changes while comparing.
class FunctionHeatMapChart final : public Chart {
public:
    using Chart::Chart;

    QString getMissingDataMessage() const override;
    QString getTitle() const override;
    void writeCsvData(CsvWriter& csv) const override;
    HitResult hitTest(QPointF point) const override;
    QRectF getBoundingBox(TopologyElement element) const override;
    double getMinZoomSize() const override
    {
        return std::min(1.0, 8.0 / getSnapshot().getFocusedThreads().size());
    }

private:
    static constexpr double lineHeight = 14;
    static constexpr double indicatorBandHeight = 9;

    struct Row {
        Index frameId = 0;
        std::vector<ThreadColumns::Peak> cells;
    };

    void prepareLayout(QSizeF size) override;
    Scope getScope() const override { return getStatistics().isChange ? Scope::Comparison : Scope::Run; }
    QStringList getSubtitles() const override;
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    void drawPlot(const Canvas& canvas, const QRectF& box) override;

    const FunctionStatistics& getStatistics() const { return getSnapshot().getFunctionStatistics(); }
    Index getSelectedFrameId() const;
    void selectRows(double height);
    void computeCells(double deviceScale);
    static QColor getEstimatedColor(const Colors& colors);
    QColor getCellColor(Index frameId, double seconds, const Colors& colors) const;
    QRectF drawColorScale(const Canvas& canvas, const QRectF& box) const;
    double measureNameWidth(const Canvas& canvas) const;
    void drawFunctionNames(const Canvas& canvas, double left) const;
    void drawCells(const Canvas& canvas) const;
    void drawBorders(const Canvas& canvas) const;
    void drawThreadIndicators(const Canvas& canvas) const;
    void drawThreadNames(const Canvas& canvas) const;
    void drawBlockNames(const Canvas& canvas) const;
    CellGrid getCellGrid() const
    {
        return {getTransform().area, m_columns.getColumnCount(), getRowRange().size()};
    }
    QRectF getCellsBox(IndexRange columns, IndexRange rows) const
    {
        return getCellGrid().getBox(columns, rows);
    }
    IndexRange getRowRange() const { return {0, static_cast<Index>(m_rows.size())}; }

    ThreadColumns m_columns;
    std::vector<bool> m_hasProfile; ///< per column
    std::vector<bool> m_isMeasured; ///< per column
    std::vector<Row> m_rows;
    double m_maxAbsChange = 1;
    bool m_isNarrow = false;
    bool m_mayShareColumns = false;
    bool m_hasEstimatedProfiles = false;
    bool m_hasMissingProfiles = false;
};

} // namespace toposcope
