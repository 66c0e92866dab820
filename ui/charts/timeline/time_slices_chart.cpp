#include "ui/charts/timeline/time_slices_chart.h"

#include "core/util/format.h"
#include "ui/charts/base/plot.h"

#include <cmath>
#include <numeric>

namespace toposcope {

std::vector<IndexRange> TimeSlicesChart::findSerialSlices() const
{
    const IndexRange threads = getSnapshot().getFocusedThreads();
    const std::vector<Index>& processes = getSnapshot().getRun().processByThread;
    return findSerialPhases(getTimeSeries(), getStepStatistics(),
                            processes[threads.last - 1] - processes[threads.first] + 1);
}

std::vector<LegendEntry> TimeSlicesChart::buildLegend(const Colors& colors) const
{
    std::vector<LegendEntry> entries = buildOutlierLegend(getOutlierThreads(), colors);
    entries.push_back(
        {(isCompact() ? "" : "All ") + formatCount(getStepStatistics().computeThreadCount, "worker"),
         colors.mutedText, LegendEntry::Symbol::DashedLine});
    if (!findSerialSlices().empty()) {
        const char* legendLabel = getSnapshot().getRun().getProcessCount() > 1
                                      ? "Wholly serial slice: one thread of each process"
                                      : "Wholly serial slice: one thread";
        entries.push_back({isCompact() ? "Wholly serial" : legendLabel, colors.serialRegion});
    }
    return entries;
}

QStringList TimeSlicesChart::getSubtitles() const
{
    const double mean = std::reduce(getStepStatistics().sum.begin(), getStepStatistics().sum.end()) /
                        (getTimeSeries().stepCount * getTimeSeries().sliceSeconds);
    const QString averageText =
        QString("On average %1 of %2 are active")
            .arg(formatFixed(mean, 1), formatCount(getStepStatistics().computeThreadCount, "worker"));
    return TimeSeriesChart::getSubtitles()
           << (isCompact() ? QString() : averageText + ". Active means on a CPU, spinning included.");
}

Axis TimeSlicesChart::createStepAxis(double maxTickCount) const
{
    return Axis::createLinear("Time since the run started (s)", 0,
                              getTimeSeries().stepCount * getTimeSeries().sliceSeconds, maxTickCount);
}

Axis TimeSlicesChart::createSummaryAxis(double /*maxTickCount*/) const
{
    const double computeThreadCount = std::max<Index>(getStepStatistics().computeThreadCount, 1);
    return {"Active",
            0,
            computeThreadCount,
            {{0, "0"}, {computeThreadCount, formatInteger(static_cast<qint64>(computeThreadCount))}},
            false};
}

void TimeSlicesChart::drawSummaryPanel(const Canvas& canvas, const QRectF& box, const Axis& x,
                                       const Axis& y) const
{
    Plot plot(canvas, box, x, y);
    const PlotTransform& panel = plot.getTransform();
    plot.addArea(buildStepCurve(x, [&](Index slice) { return std::min(getActiveThreadCount(slice), y.max); }),
                 canvas.getColors().normal);
    plot.draw();
    // A bar of height 1 is too low to see, so underline the serial phase.
    for (const IndexRange phase : findSerialSlices()) {
        const QRectF cells = getCellBox(getVisiblePositions().first, phase);
        canvas.fillRect({cells.left(), panel.area.bottom() + 2, std::max(2.0, cells.width()), 5},
                        canvas.getColors().serialRegion);
    }
    canvas.drawLine(panel.area.topLeft(), panel.area.topRight(),
                    QPen(canvas.getColors().mutedText, 1, Qt::DashLine));
}

TimeSeriesChart::ColorMapping TimeSlicesChart::createColorMapping(const Colors& colors) const
{
    return {"Active (%)", 0, 100,
            [&colors](double fraction) { return getActivityColor(fraction / 100, colors); }};
}

QString TimeSlicesChart::formatStepName(Index step) const
{
    return formatSeconds(step * getTimeSeries().sliceSeconds) + " to " +
           formatSeconds((step + 1) * getTimeSeries().sliceSeconds);
}

QStringList TimeSlicesChart::describeStep(Index step) const
{
    return {"From " + formatStepName(step),
            QString("%1 of %2 are active")
                .arg(formatFixed(getActiveThreadCount(step), 1),
                     formatCount(getStepStatistics().computeThreadCount, "worker"))};
}

QString TimeSlicesChart::describeCell(Index thread, Index step) const
{
    return QString("Active for %1 of the time from %2")
        .arg(formatPercent(getTimeSeries().getThreadSeconds(thread)[step] / getTimeSeries().sliceSeconds),
             formatStepName(step));
}

} // namespace toposcope
