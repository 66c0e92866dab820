#pragma once

#include "ui/charts/timeline/thread_rows_chart.h"

namespace toposcope {

/// Shows the lifetime of each thread within its process in a uniform color. Without time slices, a report
/// gives the active fraction of the lifetime but not its timing.
class LifetimesChart final : public ThreadRowsChart {
public:
    using ThreadRowsChart::ThreadRowsChart;

    QString getTitle() const override { return "Thread lifetimes"; }
    QString getMissingDataMessage() const override;
    void writeCsvData(CsvWriter& csv) const override { writeThreads(csv, {m_start, m_elapsed, m_active}); }
    HitResult hitTest(QPointF point) const override;

private:
    struct Lifetime {
        double start;
        double end;
        double processEnd;
        double activity;
    };

    std::vector<LegendEntry> buildLegend(const Colors& colors) const override;
    QStringList getSubtitles() const override;
    void drawPlot(const Canvas& canvas, const QRectF& box) override;

    Lifetime getLifetime(Index thread) const;
    void selectRows(double height);
    void drawRow(const Canvas& canvas, Index row) const;

    Index getRowCount() const { return static_cast<Index>(m_threadByRow.size()); }

    const Column* m_start = getSnapshot().getRun().findColumn(metric::startOffset);
    const Column* m_end = getSnapshot().getRun().findColumn(metric::endOffset);
    const Column* m_elapsed = getSnapshot().getRun().findColumn(metric::elapsedTime);
    const Column* m_active = &getSnapshot().getRun().getActiveTime();
    std::vector<Index> m_threadByRow;
};

} // namespace toposcope
