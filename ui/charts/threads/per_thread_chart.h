#pragma once

#include "ui/charts/base/chart.h"
#include "ui/charts/threads/outlier_labels.h"

#include <cmath>

namespace toposcope {

/// Base class of the charts that arrange threads in sequence, with one position per thread. Several positions
/// may share a pixel.
class PerThreadChart : public Chart {
public:
    using Chart::Chart;

    double getMinZoomSize() const override
    {
        return std::min(1.0, 8.0 / getSnapshot().getFocusedThreads().size());
    }

protected:
    /// The contiguous positions of the threads of one node or process.
    struct Band {
        TopologyElement element;
        IndexRange positions;
    };

    void prepareLayout(QSizeF size) override;

    virtual ThreadOrder getOrder() const { return ThreadOrder::Report; }
    bool isSorted() const { return m_order != ThreadOrder::Report; }
    /// Returns the order in the options, or the report order if CPU order is requested and the run has no CPU
    /// data.
    ThreadOrder getRequestedOrder() const
    {
        return getOptions().order == ThreadOrder::Cpu && !getSnapshot().getRun().placement.isKnown()
                   ? ThreadOrder::Report
                   : getOptions().order;
    }
    /// Returns the visible positions. In report order, the position of a thread is its index.
    IndexRange getVisiblePositions() const { return m_visiblePositions; }
    Index getThread(Index position) const
    {
        return m_order == ThreadOrder::Report ? position : m_sortedThreads[position - m_focusedThreads.first];
    }
    /// Returns the number of the primary CPU of the thread at `position`, or "?".
    QString formatCpuNumber(Index position) const;
    /// `thread` must be within the focus.
    Index getThreadPosition(Index thread) const
    {
        return isSorted() ? m_positionByThread[thread - m_focusedThreads.first] : thread;
    }
    /// Returns the visible positions of the threads of `element`.
    IndexRange getElementPositions(TopologyElement element) const;
    /// Returns part `slot` of the visible positions divided into `slotCount` equal parts.
    IndexRange getSlotPositions(Index slot, Index slotCount) const;
    Index getSlotIndex(Index position, Index slotCount) const;

    /// Returns the visible outliers that match the filter, in report order.
    const std::vector<Index>& getOutlierThreads() const { return m_outlierThreads; }
    /// Returns the priority that decides which thread a shared pixel shows: filter matches first, then
    /// outliers, then the largest distance from the median.
    double computePriority(Index thread) const
    {
        const double distance = std::abs((*getSnapshot().column)[thread] - getSnapshot().outliers->median);
        const double normalizedDistance =
            getSnapshot().analysis->roles.isComputeThread(thread) && distance >= 0 ? distance / (distance + 1)
                                                                                   : -0.5;
        return (getSnapshot().matchesFilter(thread) ? 4 : 0) +
               (getSnapshot().getOutlierClass(thread) != OutlierClass::Normal ? 2 : 0) + normalizedDistance;
    }
    Index findTopPriorityThread(IndexRange positions) const;

    /// Returns the indices of the elements of `level` that span the visible positions.
    IndexRange getVisibleElements(Level level) const;
    /// Returns the level whose ID identifies a single thread: the process level if each process has one
    /// thread.
    Level getLeafLevel() const;
    /// Returns the visible elements of `level`, or none if there are more than `maxCount` or the run has only
    /// one.
    std::vector<Band> getBands(Level level, Index maxCount) const;
    /// Draws as many labels of the visible elements of `level` as fit in `margin`. If `elementsPerRow`
    /// exceeds 1, labels the first element of each row.
    void drawBandLabels(const Canvas& canvas, const QRectF& margin, Level level,
                        const std::function<QRectF(IndexRange)>& getRangeBox, Index elementsPerRow = 1) const;
    /// Returns the outermost level that has several visible elements, or the thread level.
    Level getLabelLevel() const;
    double measureBandLabelWidth(const Canvas& canvas, Level level) const;

    /// Draws non-overlapping outlier markers and labels the most severe outliers. Above `maxMarkerCount`,
    /// only labeled outliers get a marker.
    void drawOutliers(const Canvas& canvas, const QRectF& area, std::size_t maxMarkerCount,
                      const std::function<QPointF(Index thread)>& getAnchor,
                      std::vector<QRectF> obstacles = {});
    /// Draws the markers without labels and returns their boxes.
    std::vector<QRectF> drawMarkers(const Canvas& canvas, const QRectF& area, std::size_t maxMarkerCount,
                                    const std::function<QPointF(Index thread)>& getAnchor) const;
    const std::vector<OutlierLabel>& getOutlierLabels() const { return m_outlierLabels; }

    /// Writes one row per visible thread, in chart order, with its values in `columns`.
    void writeThreads(CsvWriter& csv, const std::vector<const Column*>& columns) const;

private:
    void sortThreads();
    /// Returns true if the threads of each element of `level` are contiguous in the current order.
    bool isLevelContiguous(Level level) const;
    QString formatBandLabel(TopologyElement element) const;
    /// Returns the outliers that get a marker, by descending priority, or none if there are more than
    /// `maxCount`.
    std::vector<Index> downsampleOutliers(const QRectF& area, std::size_t maxCount,
                                          const std::function<QPointF(Index)>& getAnchor) const;

    IndexRange m_focusedThreads = getSnapshot().getFocusedThreads();
    IndexRange m_visiblePositions;
    ThreadOrder m_order = ThreadOrder::Report;
    std::vector<Index> m_sortedThreads;
    std::vector<Index> m_positionByThread;
    std::vector<Index> m_outlierThreads;
    std::vector<OutlierLabel> m_outlierLabels;
    OutlierLabeler m_labeler{6};
};

} // namespace toposcope
