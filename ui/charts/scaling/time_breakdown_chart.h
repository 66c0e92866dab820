#pragma once

#include "core/report/messages/breakdown_text.h"
#include "ui/charts/scaling/study_chart.h"

namespace toposcope {

/// Draws the time breakdown as one stacked bar per run, beside the POP efficiency table. It shows the two
/// runs of a comparison, or else the runs of a study, or else the single run.
class TimeBreakdownChart final : public StudyChart {
public:
    using StudyChart::StudyChart;

    QString getTitle() const override;
    QString getMissingDataMessage() const override;
    void writeCsvData(CsvWriter& csv) const override;
    Qt::Orientation getZoomOrientation() const override { return Qt::Vertical; }
    double getMinZoomSize() const override { return RunRowLayout::getMinZoomSize(m_bars.size()); }

private:
    struct Bar {
        QString label;
        double durationSeconds = 0;
        std::optional<TimeBreakdown> breakdown;
        QStringList cells;
        double addedWork = 0; ///< useful time in excess of ideal scaling
        std::optional<std::size_t> run = {};
    };
    /// A numeric column beside the bars.
    struct ValueColumn {
        qsizetype cellIndex;
        double width;
    };

    void prepareLayout(QSizeF size) override;
    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    void drawPlot(const Canvas& canvas, const QRectF& box) override;
    Scope getScope() const override
    {
        return showsStudy() ? Scope::Study : getSnapshot().comparison ? Scope::Comparison : Scope::Run;
    }

    bool showsStudy() const { return getSnapshot().study && !getSnapshot().comparison; }
    /// With strong scaling, the bars of large runs would be too short to see on an absolute scale.
    bool showsPercentages() const { return showsStudy() && getStudy().kind == StudyKind::Strong; }
    void addStudyBars();
    void addBar(const QString& label, const Analysis& analysis);
    Axis createValueAxis(double width) const;
    std::vector<ValueColumn> selectValueColumns(const Canvas& canvas, double width) const;
    static Bar computeMeanBar(std::span<const Bar> bars);
    void drawBars(const Canvas& canvas, const PlotTransform& plot, const RunRowLayout& rows);
    void drawBar(const Canvas& canvas, const PlotTransform& plot, const QRectF& rowBox, const Bar& bar) const;
    void drawValueColumns(const Canvas& canvas, const PlotTransform& plot, const RunRowLayout& rows,
                          const std::vector<ValueColumn>& columns) const;

    std::vector<Bar> m_bars;
    QStringList m_header;
    qsizetype m_durationIndex = 1; ///< in `m_header`
    std::optional<ComponentNames> m_partNames;
    QString m_durationName;
};

} // namespace toposcope
