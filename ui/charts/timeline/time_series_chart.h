#pragma once

#include "core/analysis/time_series_statistics.h"
#include "ui/charts/timeline/thread_rows_chart.h"

namespace toposcope {

/// Draws one row per thread and one column per step, below a summary panel. Subclasses define the colors and
/// the panel for time slices and for iterations.
class TimeSeriesChart : public ThreadRowsChart {
public:
    using ThreadRowsChart::ThreadRowsChart;

    void writeCsvData(CsvWriter& csv) const override;
    HitResult hitTest(QPointF point) const override;

protected:
    struct ColorMapping {
        QString title;
        double min = 0;
        double max = 1;
        std::function<QColor(double)> colorMap;
    };

    void prepareLayout(QSizeF size) override;

    const TimeSeries& getTimeSeries() const { return *getSnapshot().getRun().timeSeries; }
    /// Returns the per-step statistics of the focused compute threads.
    const StepStatistics& getStepStatistics() const { return *m_stepStatistics; }
    /// Returns the rectangle of `thread` over a range of steps.
    QRectF getCellBox(Index thread, IndexRange steps) const;
    /// Returns a step curve with the heights from `getHeight`, in the coordinates of axis `x`.
    QList<QPointF> buildStepCurve(const Axis& x, const std::function<double(Index step)>& getHeight) const;

    virtual Axis createStepAxis(double maxTickCount) const = 0;
    virtual Axis createSummaryAxis(double maxTickCount) const = 0;
    virtual void drawSummaryPanel(const Canvas& canvas, const QRectF& box, const Axis& x,
                                  const Axis& y) const = 0;
    virtual ColorMapping createColorMapping(const Colors& colors) const = 0;
    /// Converts a thread's `seconds` in `step` to a value on the color scale.
    virtual double toColorValue(double seconds, Index step) const = 0;
    /// Returns true if threads or steps that share a pixel are aggregated by maximum, and false for the mean.
    virtual bool aggregatesByMax() const = 0;
    virtual void drawRowOverlay(const Canvas& /*canvas*/) const {}
    virtual QString formatStepName(Index step) const = 0;
    virtual QStringList describeStep(Index step) const = 0;
    virtual QString describeCell(Index thread, Index step) const = 0;

private:
    void drawPlot(const Canvas& canvas, const QRectF& box) override;
    void drawRows(const Canvas& canvas, const ColorMapping& colorMapping) const;
    std::vector<double> computeRowValues(IndexRange positions, Index columns) const;

    std::optional<StepStatistics> m_stepStatistics;
};

} // namespace toposcope
