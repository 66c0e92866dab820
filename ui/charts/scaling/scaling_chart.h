#pragma once

#include "ui/charts/scaling/study_chart.h"

#include <functional>

namespace toposcope {

/// Plots speed-up and efficiency against the run size, with a line through the best run of each size. If all
/// runs have the same size, it plots their durations in rows instead.
class ScalingChart final : public StudyChart {
public:
    using StudyChart::StudyChart;

    QString getTitle() const override;
    Qt::Orientation getZoomOrientation() const override { return Qt::Vertical; }
    double getMinZoomSize() const override;

private:
    /// One plot over the run sizes. Its functions return positions on `valueAxis`.
    struct Panel {
        Axis valueAxis;
        std::function<double(const Entry&)> getMeasuredValue;
        std::function<double(const Entry&)> getIdealValue;
    };

    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    void drawPlot(const Canvas& canvas, const QRectF& box) override;

    Axis createSizeAxis(const Canvas& canvas, double width) const;
    Panel createMainPanel(const QRectF& box) const;
    Panel createEfficiencyPanel(const QRectF& box) const;
    PlotTransform drawPanel(const Canvas& canvas, const QRectF& box, const Panel& panel);
    void drawRunLabel(const Canvas& canvas, const PlotTransform& plot, const Panel& panel, std::size_t run,
                      const QString& valueText) const;
    void drawRows(const Canvas& canvas, const QRectF& box);
};

} // namespace toposcope
