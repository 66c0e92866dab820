#pragma once

#include "ui/charts/scaling/study_chart.h"

#include <map>

namespace toposcope {

/// Draws a grid of process counts against threads per process, colored by duration or efficiency, to show the
/// best configuration.
class ConfigurationChart final : public StudyChart {
public:
    using StudyChart::StudyChart;

    QString getTitle() const override;
    QString getMissingDataMessage() const override;

private:
    using GridKey = std::pair<Index, Index>; ///< process count and threads per process

    void prepareLayout(QSizeF size) override;
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    void drawPlot(const Canvas& canvas, const QRectF& box) override;
    QStringList getSubtitles() const override;

    bool showsEfficiency() const;
    double getRunValue(std::size_t run) const;
    QColor getValueColor(double value, const Colors& colors) const;
    void drawCell(const Canvas& canvas, const QRectF& cell, std::size_t run) const;

    std::map<GridKey, std::size_t> m_cells; ///< fastest run of each configuration
    std::vector<Index> m_processCounts;
    std::vector<Index> m_threadCounts;
    std::vector<std::size_t> m_bestRuns; ///< best run of each size that has several configurations, ascending
    ValueRange m_range;
};

} // namespace toposcope
