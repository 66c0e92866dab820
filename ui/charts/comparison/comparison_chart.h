#pragma once

#include "ui/charts/base/chart.h"

namespace toposcope {

/// Compares two runs by thread. A few paired threads are drawn as arrows and many as a scatter plot around
/// the diagonal. Threads that cannot be paired are drawn as two sorted curves.
class ComparisonChart final : public Chart {
public:
    using Chart::Chart;

    QString getTitle() const override;
    QString getMissingDataMessage() const override;
    HitResult hitTest(QPointF point) const override;
    QRectF getBoundingBox(TopologyElement element) const override;
    void writeCsvData(CsvWriter& csv) const override;

private:
    enum class PlotStyle { Arrows, Points, Curves };
    struct ThreadPair {
        Index thread; ///< index in the current run
        double before;
        double after;
    };

    void prepareLayout(QSizeF size) override;
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    void drawPlot(const Canvas& canvas, const QRectF& box) override;
    QStringList getSubtitles() const override;
    Scope getScope() const override { return Scope::Comparison; }

    const Comparison& getComparison() const { return *getSnapshot().comparison; }
    /// Returns the name of the selected function if both runs have a profile, or an empty string.
    QString getFunctionName() const;
    /// Returns the metric of the selected function, or else the selected metric if both runs have it, or else
    /// the primary metric.
    Metric getDisplayedMetric() const;
    std::vector<double> getValues(const Run& run) const;
    void collectPairs();
    bool isOrderedByCpu() const;
    QString formatPairLabel(const ThreadPair& pair) const;
    QColor getPairColor(const ThreadPair& pair, const Colors& colors) const;
    QPointF getPixelPosition(std::size_t pair) const;
    Axis createValueAxis(const QString& title, double maxTickCount) const;
    void drawArrows(const Canvas& canvas, const QRectF& box);
    void drawPoints(const Canvas& canvas, const QRectF& box);
    void drawCurves(const Canvas& canvas, const QRectF& box);

    Metric m_metric;
    PlotStyle m_plotStyle = PlotStyle::Arrows;
    std::vector<ThreadPair> m_pairs;
    std::array<std::vector<double>, 2> m_curves; ///< baseline and current values, descending
    ValueRange m_range;
};

} // namespace toposcope
