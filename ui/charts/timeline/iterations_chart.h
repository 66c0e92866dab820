#pragma once

#include "ui/charts/timeline/time_series_chart.h"

namespace toposcope {

/// Shows the imbalance and the slowest thread of each iteration. Totals hide this when the slowest thread
/// changes between iterations.
class IterationsChart final : public TimeSeriesChart {
public:
    using TimeSeriesChart::TimeSeriesChart;

    QString getTitle() const override { return "Imbalance of each step"; }

private:
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    QStringList getSubtitles() const override;
    Axis createStepAxis(double maxTickCount) const override;
    Axis createSummaryAxis(double maxTickCount) const override;
    void drawSummaryPanel(const Canvas& canvas, const QRectF& box, const Axis& x,
                          const Axis& y) const override;
    ColorMapping createColorMapping(const Colors& colors) const override;
    double toColorValue(double seconds, Index step) const override;
    bool aggregatesByMax() const override { return true; }
    void drawRowOverlay(const Canvas& canvas) const override;
    QString formatStepName(Index step) const override
    {
        return getTimeSeries().stepNames.value(step, QString::number(step));
    }
    QStringList describeStep(Index step) const override;
    QString describeCell(Index thread, Index step) const override;

    /// Returns true if `step` has significant imbalance. Otherwise its slowest thread is due to noise.
    bool isImbalanced(Index step) const;
    bool canFitDots() const { return getTimeSeries().stepCount <= (isCompact() ? 60 : 200); }
};

} // namespace toposcope
