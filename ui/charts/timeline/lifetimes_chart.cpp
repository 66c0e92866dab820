#include "ui/charts/timeline/lifetimes_chart.h"

#include "core/util/format.h"
#include "ui/charts/base/plot.h"

#include <cmath>

namespace toposcope {

namespace {

/// Uses a minimum intensity, so that a thread with zero `activity` remains visible.
QColor getLifetimeColor(double activity, const Colors& colors)
{
    return getActivityColor(0.12 + 0.88 * std::fmax(activity, 0.0), colors);
}

} // namespace

QString LifetimesChart::getMissingDataMessage() const
{
    if (m_start && m_elapsed)
        return {};
    return "This report has no time slices, steps or start times, so there is no timeline. Newer versions of "
           "a profiler may record them, and a table of your own can have a column of steps.";
}

QStringList LifetimesChart::getSubtitles() const
{
    return PerThreadChart::getSubtitles()
           << (isCompact() ? QString()
                           : "The shade tells how much of its life a thread was "
                             "active. The report does not tell when.");
}

std::vector<LegendEntry> LifetimesChart::buildLegend(const Colors& colors) const
{
    std::vector<LegendEntry> entries = buildOutlierLegend(getOutlierThreads(), colors);
    entries.push_back({"Life of the process", colors.normal, LegendEntry::Symbol::Line});
    return entries;
}

LifetimesChart::Lifetime LifetimesChart::getLifetime(Index thread) const
{
    const double start = std::max((*m_start)[thread], 0.0);
    const double end = start + (*m_elapsed)[thread];
    return {start, end, end + (m_end ? std::fmax((*m_end)[thread], 0.0) : 0),
            (*m_active)[thread] / (*m_elapsed)[thread]};
}

void LifetimesChart::selectRows(double height)
{
    m_threadByRow.resize(computeRowCount(height));
    for (Index row = 0; row < getRowCount(); ++row)
        m_threadByRow[row] = findTopPriorityThread(getSlotPositions(row, getRowCount()));
}

void LifetimesChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    const auto mapPercentToColor = [&](double fraction) {
        return getLifetimeColor(fraction / 100, canvas.getColors());
    };
    const QRectF remainingArea = drawColorBar(canvas, box, isCompact() ? "Active (%)" : "Active (% of life)",
                                              0, 100, mapPercentToColor);
    // Markers and labels go in a margin, because on a bar they would make the lifetime look shorter.
    const double labelMargin = getOutlierThreads().empty() ? 0 : std::min(170.0, remainingArea.width() / 4);
    const QRectF plotBox =
        remainingArea.adjusted(measureBandLabelWidth(canvas, getLabelLevel()), 0, -labelMargin, 0);
    selectRows(plotBox.height() - 50);
    double maxDuration = 0;
    for (const Index thread : m_threadByRow)
        maxDuration = std::fmax(maxDuration, getLifetime(thread).processEnd);

    Plot plot(
        canvas, plotBox,
        Axis::createLinear(isCompact() ? "Time in the process (s)" : "Time since the process started (s)", 0,
                           maxDuration * (1 + 16 / plotBox.width()), Plot::getMaxXTickCount(plotBox)),
        {});
    setTransform(plot.getTransform());
    layOutRows(getTransform().area, getRowCount());
    plot.draw();
    for (Index row = 0; row < getRowCount(); ++row)
        drawRow(canvas, row);
    drawGroupSeparators(canvas);
    const QRectF& area = getTransform().area;
    drawRowLabels(canvas, remainingArea.left());
    drawOutliers(canvas, {area.topRight(), QPointF(remainingArea.right(), area.bottom())}, 100,
                 [&](Index thread) {
                     return QPointF(area.right() +
                                        (getSnapshot().getOutlierClass(thread) == OutlierClass::Low ? -7 : 5),
                                    getRowCenterY(thread));
                 });
}

void LifetimesChart::drawRow(const Canvas& canvas, Index row) const
{
    constexpr double maxBarHeight = 28;
    const Index thread = m_threadByRow[row];
    const Lifetime lifetime = getLifetime(thread);
    if (std::isnan(lifetime.end))
        return;
    const QRectF line = getPositionsBox({thread, thread + 1});
    const double inset =
        line.height() < 4 ? -0.1 : std::max({0.5, 0.12 * line.height(), (line.height() - maxBarHeight) / 2});
    const QColor fillColor = getLifetimeColor(lifetime.activity, canvas.getColors());
    if (inset > 0)
        canvas.fillRect({line.left(), line.center().y() - 0.5,
                         getTransform().toPixelX(lifetime.processEnd) - line.left(), 1},
                        canvas.getColors().normal);
    if (!getSnapshot().matchesFilter(thread))
        return; // a dimmed bar would be misread as lower activity
    const double left = getTransform().toPixelX(lifetime.start);
    // Bars too thin for a gap overlap slightly to avoid seams.
    canvas.fillRect({left, line.top() + inset, std::max(2.0, getTransform().toPixelX(lifetime.end) - left),
                     line.height() - 2 * inset},
                    fillColor);
}

HitResult LifetimesChart::hitTest(QPointF point) const
{
    const Index thread = m_threadByRow[getRows().findRow(point)];
    const Lifetime lifetime = getLifetime(thread);
    const QString lifetimeText = QString("Lives from %1 to %2, active for %3 of it")
                                     .arg(formatSeconds(lifetime.start), formatSeconds(lifetime.end),
                                          formatPercent(lifetime.activity));
    return {describeThread(getSnapshot(), thread) << lifetimeText, getBoundingBox({Level::Thread, thread}),
            thread};
}

} // namespace toposcope
