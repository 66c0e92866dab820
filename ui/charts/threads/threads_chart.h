#pragma once

#include "ui/charts/threads/per_thread_chart.h"

namespace toposcope {

/// One bar per thread, ordered by report, value or CPU, with waiting time stacked on useful time.
class ThreadsChart final : public PerThreadChart {
public:
    using PerThreadChart::PerThreadChart;

    QString getTitle() const override;
    void writeCsvData(CsvWriter& csv) const override;
    HitResult hitTest(QPointF point) const override;
    QRectF getBoundingBox(TopologyElement element) const override;

private:
    /// The aggregated values of the threads that share one bar.
    struct Slot {
        double maxValue = noValue;  ///< over all threads in the slot
        double normalMax = noValue; ///< over normal threads that match the filter
        double normalMin = noValue;
        double stackedMax = noValue; ///< includes waiting time
        double baselineMax = noValue;
        std::optional<Index> highOutlier;
        std::optional<Index> lowOutlier;
    };

    /// Adjacent bars that share a label.
    struct LabeledRange {
        IndexRange positions;
        QString name;
        QString shortName;
    };

    ThreadOrder getOrder() const override { return getRequestedOrder(); }
    Scope getScope() const override
    {
        return m_baselineValues.empty() ? PerThreadChart::getScope() : Scope::Comparison;
    }
    void prepareLayout(QSizeF size) override;
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    void drawPlot(const Canvas& canvas, const QRectF& box) override;

    void addToSlot(Slot& slot, Index thread, const Column* stack) const;
    const Column* getStackedColumn() const;
    bool isDense() const { return m_slots.size() < getVisiblePositions().size(); }
    Axis createThreadAxis(const Canvas& canvas, const QRectF& box) const;
    std::vector<LabeledRange> getLabeledRanges(Index maxCount) const;
    std::vector<LabeledRange> getSocketRanges() const;
    void drawBands(const Canvas& canvas, const std::vector<LabeledRange>& labeledRanges) const;
    void drawSlot(const Canvas& canvas, Index index) const;
    void drawNormalRange(const Canvas& canvas) const;
    QRectF getBarBox(Index slot, double value) const;
    Index getSlotCount() const { return static_cast<Index>(m_slots.size()); }

    std::vector<Slot> m_slots;
    std::vector<double> m_baselineValues;
};

} // namespace toposcope
