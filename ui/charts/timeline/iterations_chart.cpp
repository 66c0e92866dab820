#include "ui/charts/timeline/iterations_chart.h"

#include "core/util/format.h"
#include "core/util/group_by.h"
#include "ui/charts/base/plot.h"

#include <cmath>

namespace toposcope {

bool IterationsChart::isImbalanced(Index step) const
{
    return getStepStatistics().slowestThreads[step] != noIndex &&
           toColorValue(getStepStatistics().max[step], step) >
               100 * getSnapshot().analysis->relativeThreshold / 2;
}

std::vector<LegendEntry> IterationsChart::buildLegend(const Colors& colors) const
{
    std::vector<LegendEntry> entries = {
        {"Mean", colors.normal},
        {isCompact() ? "Imbalance" : "Imbalance: the slowest less the mean", colors.critical}};
    if (canFitDots() && std::ranges::any_of(IndexRange{0, getTimeSeries().stepCount},
                                            [&](Index step) { return isImbalanced(step); }))
        entries.push_back(
            {isCompact() ? "Slowest" : "Slowest of an uneven step", colors.text, LegendEntry::Symbol::Dot});
    std::ranges::copy(buildOutlierLegend(getOutlierThreads(), colors), std::back_inserter(entries));
    return entries;
}

QStringList IterationsChart::getSubtitles() const
{
    double maxDuration = 0;
    double imbalanceSeconds = 0;
    std::vector<Index> slowestThreads; // one per imbalanced step
    for (Index step = 0; step < getTimeSeries().stepCount; ++step) {
        maxDuration += getStepStatistics().max[step];
        imbalanceSeconds += getStepStatistics().max[step] - getStepStatistics().getMean(step);
        if (isImbalanced(step))
            slowestThreads.push_back(getStepStatistics().slowestThreads[step]);
    }
    QString text = QString("Imbalance takes %1 of %2 in %3.")
                       .arg(formatSeconds(imbalanceSeconds), formatSeconds(maxDuration),
                            formatCount(getTimeSeries().stepCount, "step"));
    if (const std::size_t imbalancedStepCount = slowestThreads.size();
        imbalancedStepCount > 0 && !isCompact()) {
        const auto slowestCountByThread = countBy(slowestThreads, std::identity());
        const auto [thread, count] = *std::ranges::max_element(
            slowestCountByThread, {}, [](const auto& entry) { return entry.second; });
        const QString name = capitalize(formatThreadName(thread));
        text +=
            2 * std::size_t{count} > imbalancedStepCount
                ? QString(" %1 is the slowest in %2 of %3.")
                      .arg(name, formatInteger(count), formatCount(std::ssize(slowestThreads), "uneven step"))
                : QString(" %1 take turns at being the slowest.")
                      .arg(formatCount(std::ssize(slowestCountByThread), "thread"));
    }
    return TimeSeriesChart::getSubtitles() << text;
}

Axis IterationsChart::createStepAxis(double maxTickCount) const
{
    const bool hasLongNames = formatStepName(getTimeSeries().stepCount - 1).size() > 7;
    Axis axis = Axis::createLinear("Step", -0.5, getTimeSeries().stepCount - 0.5,
                                   hasLongNames ? 0.7 * maxTickCount : maxTickCount, 1);
    for (Axis::Tick& tick : axis.ticks)
        tick.label = formatStepName(static_cast<Index>(std::lround(tick.position))).left(12);
    return axis;
}

Axis IterationsChart::createSummaryAxis(double maxTickCount) const
{
    const double maxDuration = std::ranges::max(getStepStatistics().max);
    return Axis::createLinear(isCompact() ? "s" : "Time (s)", 0, maxDuration > 0 ? maxDuration : 1,
                              maxTickCount);
}

void IterationsChart::drawSummaryPanel(const Canvas& canvas, const QRectF& box, const Axis& x,
                                       const Axis& y) const
{
    Plot plot(canvas, box, x, y);
    plot.addArea(buildStepCurve(x, [&](Index step) { return getStepStatistics().max[step]; }),
                 canvas.getColors().critical);
    plot.addArea(buildStepCurve(x, [&](Index step) { return getStepStatistics().getMean(step); }),
                 canvas.getColors().normal);
    plot.draw();
    const QRectF& area = plot.getTransform().area;
    for (Index step = 1; step < getTimeSeries().stepCount && area.width() >= 8.0 * getTimeSeries().stepCount;
         ++step)
        canvas.fillRect({std::round(getCellBox(getVisiblePositions().first, {step, step + 1}).left()),
                         area.top(), 1, area.height()},
                        canvas.getColors().background);
}

double IterationsChart::toColorValue(double seconds, Index step) const
{
    return getStepStatistics().getMean(step) > 0 ? 100 * (seconds / getStepStatistics().getMean(step) - 1)
                                                 : 0;
}

TimeSeriesChart::ColorMapping IterationsChart::createColorMapping(const Colors& colors) const
{
    // Enforce a minimum range, so that a small spread does not use the full color scale.
    double maxExcessPercent = 200 * getSnapshot().analysis->relativeThreshold;
    for (Index step = 0; step < getTimeSeries().stepCount; ++step)
        maxExcessPercent = std::max(maxExcessPercent, toColorValue(getStepStatistics().max[step], step));
    maxExcessPercent = std::clamp(maxExcessPercent, 1.0, 1e6);
    const QColor baseColor = blendColors(colors.background, colors.normal, 0.25);
    return {isCompact() ? "Over mean (%)" : "Over the step's mean (%)", 0, maxExcessPercent,
            [=, &colors](double excess) {
                return blendColors(baseColor, colors.critical, excess / maxExcessPercent);
            }};
}

void IterationsChart::drawRowOverlay(const Canvas& canvas) const
{
    for (Index step = 0; step < getTimeSeries().stepCount && canFitDots(); ++step) {
        const Index thread = getStepStatistics().slowestThreads[step];
        if (!isImbalanced(step) || !getVisiblePositions().contains(thread) ||
            !getSnapshot().matchesFilter(thread))
            continue;
        const QRectF cell = getCellBox(thread, {step, step + 1});
        canvas.drawDot(cell.center(), std::clamp(0.5 * std::min(cell.width(), cell.height()), 3.0, 6.0),
                       canvas.getColors().text);
    }
}

QStringList IterationsChart::describeStep(Index step) const
{
    const double mean = getStepStatistics().getMean(step);
    QStringList lines = {"Step " + formatStepName(step), "Mean: " + formatSeconds(mean),
                         "Imbalance: " + formatSeconds(getStepStatistics().max[step] - mean)};
    if (const Index slowest = getStepStatistics().slowestThreads[step]; slowest != noIndex)
        lines << "Slowest: " + formatThreadName(slowest) + ", " +
                     formatSeconds(getStepStatistics().max[step]);
    return lines;
}

QString IterationsChart::describeCell(Index thread, Index step) const
{
    const double time = getTimeSeries().getThreadSeconds(thread)[step];
    return QString("Step %1: %2, %3 against its mean")
        .arg(formatStepName(step), formatSeconds(time), formatSignedPercent(toColorValue(time, step) / 100));
}

} // namespace toposcope
