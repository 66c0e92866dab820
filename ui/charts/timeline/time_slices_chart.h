#pragma once

#include "ui/charts/timeline/time_series_chart.h"

namespace toposcope {

/// Shows when each thread was on a CPU and the number of active threads over time, which reveals serial
/// phases and late finishers.
class TimeSlicesChart final : public TimeSeriesChart {
public:
    using TimeSeriesChart::TimeSeriesChart;

    QString getTitle() const override { return "Activity over time"; }

private:
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    QStringList getSubtitles() const override;
    Axis createStepAxis(double maxTickCount) const override;
    Axis createSummaryAxis(double maxTickCount) const override;
    void drawSummaryPanel(const Canvas& canvas, const QRectF& box, const Axis& x,
                          const Axis& y) const override;
    ColorMapping createColorMapping(const Colors& colors) const override;
    double toColorValue(double seconds, Index /*step*/) const override
    {
        return 100 * seconds / getTimeSeries().sliceSeconds;
    }
    bool aggregatesByMax() const override { return false; }
    QString formatStepName(Index step) const override;
    QStringList describeStep(Index step) const override;
    QString describeCell(Index thread, Index step) const override;

    double getActiveThreadCount(Index slice) const
    {
        return getStepStatistics().sum[slice] / getTimeSeries().sliceSeconds;
    }
    std::vector<IndexRange> findSerialSlices() const;
};

} // namespace toposcope
