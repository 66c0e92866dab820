#pragma once

#include "core/analysis/layout/histogram_bins.h"
#include "ui/charts/base/chart.h"
#include "ui/charts/threads/outlier_labels.h"
#include "ui/state/view_snapshot.h"

#include <array>

namespace toposcope {

/// The bin counts of the focused threads.
struct HistogramCounts {
    /// Layers of a stacked bar: one per outlier class, then helper threads, then threads excluded by the
    /// filter.
    static constexpr std::size_t helperLayer = outlierClassCount;
    static constexpr std::size_t filteredLayer = outlierClassCount + 1;
    /// Up to this thread count, each bar stores its thread indices.
    static constexpr Index maxListedThreadCount = 128;

    struct Bar {
        std::array<Index, filteredLayer + 1> counts{};
        Index total = 0;
        Index baselineCount = 0;
        Index lastThread = 0;
        std::vector<Index> threads; ///< bottom to top
    };

    std::vector<Bar> bars;
    std::vector<Index> outlierThreads; ///< only those that match the filter

    static HistogramCounts fromSnapshot(const ViewSnapshot& snapshot, const BrokenAxisBins& bins);
    static std::size_t getLayer(const ViewSnapshot& snapshot, Index thread)
    {
        return !snapshot.matchesFilter(thread) ? filteredLayer
               : !snapshot.analysis->roles.isComputeThread(thread)
                   ? helperLayer
                   : static_cast<std::size_t>(snapshot.getOutlierClass(thread));
    }

    bool hasLayer(std::size_t layer) const;
    Index getMaxCount() const;
};

/// Returns the baseline column when comparing entire runs, or null.
const Column* findBaselineColumn(const ViewSnapshot& snapshot);
/// Partitions the values of the focused threads into a central range and distant outliers.
BrokenAxisBins::Partition partitionValues(const ViewSnapshot& snapshot);

class Plot;

/// A histogram of thread values, with one dot per thread for small runs and bars otherwise. Distant outliers
/// are placed beyond an axis break. In a comparison, the baseline uses the same bins.
class HistogramChart final : public Chart {
public:
    using Chart::Chart;

    QString getTitle() const override;
    void writeCsvData(CsvWriter& csv) const override;
    HitResult hitTest(QPointF point) const override;
    QRectF getBoundingBox(TopologyElement element) const override;
    std::optional<ThreadSelection> selectThreadsInRange(QPointF from, QPointF to) const override;
    double getZoomFraction(QPointF point) const override;
    double getMinZoomSize() const override { return getSnapshot().getFocusedThreads().size() > 1 ? 0.01 : 1; }

private:
    using Bar = HistogramCounts::Bar;

    Scope getScope() const override
    {
        return findBaselineColumn(getSnapshot()) ? Scope::Comparison : Chart::getScope();
    }
    void prepareLayout(QSizeF size) override;
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    QStringList getSubtitles() const override;

    bool showsNormalRange() const;
    const Bar& getBar(int bin) const { return m_counts.bars[static_cast<std::size_t>(bin)]; }
    int findBin(QPointF point) const { return m_bins.findNearestBin(getTransform().toAxisX(point.x())); }
    std::optional<Index> findDotThread(QPointF point) const;
    QString formatBinRange(int firstBin, int lastBin) const;

    // Defined in histogram_drawing.cpp.
    void drawPlot(const Canvas& canvas, const QRectF& box) override;
    Axis createCountAxis(const Canvas& canvas, const QRectF& box) const;
    double toAxisHeight(Index count) const;
    QColor getLayerColor(std::size_t layer, const Colors& colors) const;
    void drawNormalRange(const Canvas& canvas) const;
    void addBars(Plot& plot, const Colors& colors);
    void addBaselineOutline(Plot& plot, const Colors& colors) const;
    void drawDots(const Canvas& canvas);
    void drawBarMarkers(const Canvas& canvas) const;
    void drawOutlierLabels(const Canvas& canvas);
    QPointF getLabelAnchor(Index thread, bool labelsWholeClass) const;
    QRectF getBarBox(int bin) const;
    QRectF getDotBox(Index thread) const;

    std::optional<CentralTendency> m_center;
    BrokenAxisBins::Partition m_partition;
    BrokenAxisBins m_unzoomedBins;
    BrokenAxisBins m_bins;
    HistogramCounts m_counts;
    bool m_showsDots = false;
    std::vector<double> m_barTops; ///< y coordinates in pixels
    OutlierLabeler m_labeler{2};
};

} // namespace toposcope
