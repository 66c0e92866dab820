#pragma once

#include "core/report/tables/table.h"
#include "ui/charts/base/chart.h"

namespace toposcope {

/// Lays out runs as rows from top to bottom, with labels on the left. Labels are skipped when the rows are
/// too short.
class RunRowLayout {
public:
    /// Lays out the rows of `labels` that are within `zoom` in `availableSize`.
    RunRowLayout(const Canvas& canvas, QStringList labels, Zoom zoom, QSizeF availableSize);

    qsizetype getFirstRow() const { return m_visibleRows.first; }
    qsizetype getEndRow() const { return m_visibleRows.last; }
    /// Returns the total height. The row height is capped, so a few rows do not fill a tall chart.
    double getHeight() const { return m_rowHeight * m_visibleRows.size(); }
    double getRowHeight() const { return m_rowHeight; }
    bool canFitText() const { return m_rowHeight >= textHeight; }

    /// Returns the interval between labeled rows, counted from the bottom, where a study has its largest run.
    qsizetype getLabelStride() const;
    Axis createAxis() const;
    /// Returns the box of `count` rows starting at `row`, over the full plot width.
    static QRectF getRowBox(const PlotTransform& transform, qsizetype row, qsizetype count = 1);
    static double getMinZoomSize(std::size_t rowCount);

private:
    static constexpr double textHeight = 12.5;

    const Canvas& m_canvas;
    QStringList m_labels;
    double m_labelWidth;
    IndexRange m_visibleRows;
    double m_rowHeight;
};

/// Base class of the study charts. Hovering over a run shows its values, and a click opens it.
class StudyChart : public Chart {
public:
    using Chart::Chart;

    QString getMissingDataMessage() const override;
    HitResult hitTest(QPointF point) const override;
    /// Returns the box of the current run, which contains every selectable element.
    QRectF getBoundingBox(TopologyElement element) const override;
    void writeCsvData(CsvWriter& csv) const override;

protected:
    using Entry = ScalingStudy::Entry;

    void prepareLayout(QSizeF size) override;
    QStringList getSubtitles() const override { return {}; }
    Scope getScope() const override { return Scope::Study; }

    const ScalingStudy& getStudy() const { return *getSnapshot().study; }
    /// Returns a table with one row per run; the first cell is the run label.
    const Table& getTable() const { return m_table; }
    QString getRunLabel(std::size_t run) const { return m_table.rows[run].cells.front().toText(); }
    /// Returns the run indices: repeats in execution order, variants by duration, and other runs by size.
    std::vector<std::size_t> getSortedRuns() const;
    void addHitTarget(const QRectF& box, std::size_t run) { m_hitTargets.emplace_back(box, run); }

private:
    Table m_table;
    std::vector<std::pair<QRectF, std::size_t>> m_hitTargets;
};

} // namespace toposcope
