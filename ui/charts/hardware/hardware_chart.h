#pragma once

#include "ui/charts/base/chart.h"
#include "ui/charts/hardware/node_grid.h"
#include "ui/charts/threads/outlier_labels.h"

namespace toposcope {

class ColorScale;

/// Draws the CPUs of each node in hardware order, colored by the thread that ran on them. A few nodes are
/// drawn as nested boxes and many nodes as one row each; zooming in switches back to boxes.
class HardwareChart final : public Chart {
public:
    using Chart::Chart;

    QString getTitle() const override { return getSnapshot().column->metric.label + " by CPU"; }
    QString getMissingDataMessage() const override;
    void writeCsvData(CsvWriter& csv) const override;
    HitResult hitTest(QPointF point) const override;
    QRectF getBoundingBox(TopologyElement element) const override;
    std::optional<ThreadSelection> selectThreadsInRange(QPointF from, QPointF to) const override;
    Qt::Orientation getZoomOrientation() const override { return Qt::Vertical; }
    double getMinZoomSize() const override { return 1.0 / getFocusedNodes().size(); }
    std::optional<ValueRange> getColorRange() const override { return m_colorRange; }

private:
    using CpuLocation = HardwareUsage::Location;
    struct CpuOccupant {
        Index thread = 0;
        double fraction = 0;
    };
    /// The threads that ran on one CPU. The first determines the color.
    using CpuOccupants = std::vector<CpuOccupant>;

    void prepareLayout(QSizeF size) override;
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    QStringList getSubtitles() const override;
    void drawPlot(const Canvas& canvas, const QRectF& box) override;

    IndexRange getFocusedNodes() const;
    IndexRange getVisibleThreads() const;
    bool isHighlighted(Index thread) const
    {
        return getSnapshot().matchesFilter(thread) && getSnapshot().getFocusedThreads().contains(thread);
    }
    double computePriority(Index thread, int cpu, double fraction) const;
    std::vector<CpuOccupants> collectOccupants(Index node) const;
    Index countResidentThreads(const CpuOccupants& occupants) const;
    std::optional<CpuLocation> findCpuLocation(QPointF point) const;
    QRectF getCpuBox(CpuLocation location) const;
    QString formatCpuName(CpuLocation location) const;
    /// Returns the name of the CPU with its core, NUMA domain and socket.
    QString formatCpuLocation(CpuLocation location) const;
    QString formatSectionName(Index section, bool isShort) const;
    QColor getFillColor(Index thread, int cpu, const ColorScale& scale, const Colors& colors) const;

    void drawNode(const Canvas& canvas, Index node, const ColorScale& scale) const;
    void drawSections(const Canvas& canvas, Index node) const;
    void drawCpu(const Canvas& canvas, CpuLocation location, const CpuOccupants& occupants,
                 const ColorScale& scale) const;
    /// Returns true if a cell is wide enough for "CPU" before the number, and for thread names and values.
    bool hasWideCells(const Canvas& canvas) const;
    QString formatLargestCpuNumber() const;
    QStringList formatCpuLabels(const Canvas& canvas, int cpu, const CpuOccupants& occupants) const;
    void drawCpuLabels(const Canvas& canvas, const QRectF& box, int cpu, const CpuOccupants& occupants,
                       const QColor& textColor) const;
    void drawMigrations(const Canvas& canvas) const;

    void drawRows(const Canvas& canvas, const QRectF& box, const ColorScale& scale);
    CellGrid getRowGrid() const { return {getTransform().area, m_layout->getSlotCount(), m_nodes.size()}; }
    void downsampleRows();
    void drawRowNames(const Canvas& canvas, const QRectF& margin) const;
    void drawColumnNames(const Canvas& canvas, const QRectF& margin) const;

    std::optional<NodeLayout> m_layout;
    std::optional<ActiveThreadFilter> m_activeThreads;
    IndexRange m_nodes; ///< visible nodes
    HardwareUsage m_utilization;
    std::vector<Index> m_outlierThreads;
    OutlierLabeler m_labeler{6};
    std::optional<ValueRange> m_colorRange;
    bool m_usesRowLayout = false;
    std::optional<NodeGrid> m_grid;                      ///< unset in the row layout
    DownsampledGrid<std::pair<Index, int>> m_threadGrid; ///< thread and CPU number; only in the row layout
};

} // namespace toposcope
