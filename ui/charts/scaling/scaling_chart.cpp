#include "ui/charts/scaling/scaling_chart.h"

#include "core/report/messages/study_text.h"
#include "core/util/format.h"
#include "ui/charts/base/annotations.h"
#include "ui/charts/base/plot.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace toposcope {
namespace {

using Entry = ScalingStudy::Entry;

double getSizePosition(const Entry& entry)
{
    return std::log2(entry.configuration.computeThreadCount);
}

QRectF createCenteredBox(QPointF center, double halfWidth)
{
    return {center - QPointF(halfWidth, halfWidth), center + QPointF(halfWidth, halfWidth)};
}

/// Returns the range that covers `start` and all finite, positive results of `getValue`.
template <typename ValueGetter>
std::pair<double, double> computeValueRange(const ScalingStudy& study, double start,
                                            const ValueGetter& getValue)
{
    std::pair range(start, start);
    for (const Entry& entry : study.entries) {
        if (const double value = getValue(entry); std::isfinite(value) && value > 0)
            range = {std::min(range.first, value), std::max(range.second, value)};
    }
    return range;
}

bool hasStraggler(const ScalingStudy& study, std::size_t run)
{
    return study.stragglers && std::ranges::binary_search(study.stragglers->slowestThreads, run, {},
                                                          &std::pair<std::size_t, Index>::first);
}

} // namespace

QString ScalingChart::getTitle() const
{
    static const QStringList titles = {"Strong scaling", "Weak scaling", "The length of each repeat",
                                       "The length of each variant"};
    return getSnapshot().study ? titles[static_cast<int>(getStudy().kind)] : "Runs";
}

double ScalingChart::getMinZoomSize() const
{
    return getStudy().isScaling() ? 1 : RunRowLayout::getMinZoomSize(getStudy().entries.size());
}

std::vector<LegendEntry> ScalingChart::buildLegend(const Colors& colors) const
{
    using Symbol = LegendEntry::Symbol;
    if (!getStudy().isScaling()) {
        std::vector<LegendEntry> entries = {{"Run", colors.normal, Symbol::Dot}};
        if (getStudy().stragglers && !getStudy().stragglers->slowestThreads.empty())
            entries.push_back({"With a straggler", colors.critical, Symbol::Marker, OutlierClass::High});
        entries.push_back(
            {getStudy().kind == StudyKind::Repeats ? "Median" : "Fastest", colors.text, Symbol::DashedLine});
        return entries;
    }
    const bool hasOtherRuns = getStudy().fastestRunPerSize.size() < getStudy().entries.size();
    std::vector<LegendEntry> entries = {
        {hasOtherRuns ? "Best of each size" : "Measured", colors.text, Symbol::Line}};
    if (hasOtherRuns)
        entries.push_back({"Other runs", colors.normal, Symbol::Dot});
    entries.push_back({"Ideal", colors.mutedText, Symbol::DashedLine});
    if (!isCompact())
        entries.push_back(
            {formatPercent(ScalingStudy::targetEfficiency) + " efficiency", colors.healthy, Symbol::Line});
    return entries;
}

void ScalingChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    if (!getStudy().isScaling())
        return drawRows(canvas, box);
    constexpr double panelSpacing = 20;
    const QRectF left(box.topLeft(),
                      QSizeF(isCompact() ? box.width() : (box.width() - panelSpacing) / 2, box.height()));
    const Panel primaryPanel = createMainPanel(left);
    PlotTransform fullTransform = drawPanel(canvas, left, primaryPanel);
    const std::size_t labeledRun =
        getStudy().kind == StudyKind::Strong ? getStudy().fastestIndex : getStudy().largestIndex;
    drawRunLabel(canvas, fullTransform, primaryPanel, labeledRun,
                 formatSeconds(getStudy().entries[labeledRun].durationSeconds));
    if (!isCompact()) {
        const Panel efficiency = createEfficiencyPanel(left);
        const PlotTransform right =
            drawPanel(canvas, left.translated(left.width() + panelSpacing, 0), efficiency);
        const double y = right.toPixelY(100 * ScalingStudy::targetEfficiency);
        canvas.drawLine({right.area.left(), y}, {right.area.right(), y}, QPen(canvas.getColors().healthy, 1));
        const std::size_t largestEfficientRun = getStudy().findLargestEfficientRun();
        if (largestEfficientRun != getStudy().fastestRunPerSize.front())
            drawRunLabel(canvas, right, efficiency, largestEfficientRun,
                         formatFraction(getStudy().getEfficiency(getStudy().entries[largestEfficientRun])));
        fullTransform.area |= right.area;
    }
    setTransform(fullTransform);
}

/// Places ticks at measured sizes, in order of priority: both ends, powers of two, then any others that fit.
Axis ScalingChart::createSizeAxis(const Canvas& canvas, double width) const
{
    const double from = getSizePosition(getStudy().entries[getStudy().fastestRunPerSize.front()]);
    const double to = getSizePosition(getStudy().entries[getStudy().largestIndex]);
    const double margin = 0.05 * (to - from);
    Axis axis{capitalize(getComputeUnitNoun(getStudy())) + 's', from - margin, to + margin};
    const auto getTickPriority = [&](std::size_t run) {
        const Entry& entry = getStudy().entries[run];
        const bool isEnd = run == getStudy().fastestRunPerSize.front() || run == getStudy().largestIndex;
        return isEnd ? 0 : std::has_single_bit(entry.configuration.computeThreadCount) ? 1 : 2;
    };
    std::vector<std::size_t> runs = getStudy().fastestRunPerSize;
    std::ranges::stable_sort(runs, {}, getTickPriority);
    for (const std::size_t run : runs) {
        const Entry& entry = getStudy().entries[run];
        axis.insertTickIfFits(canvas,
                              {getSizePosition(entry), formatInteger(entry.configuration.computeThreadCount)},
                              width, 12);
    }
    return axis;
}

ScalingChart::Panel ScalingChart::createMainPanel(const QRectF& box) const
{
    const double ticks = Plot::getMaxYTickCount(box);
    if (getStudy().kind == StudyKind::Weak) {
        const double first = getStudy().entries[getStudy().referenceIndex].durationSeconds;
        const double maxDuration = computeValueRange(getStudy(), first, [](const Entry& entry) {
                                       return entry.durationSeconds;
                                   }).second;
        return {Axis::createLinear(capitalize(getDurationSourceName(getStudy().durationSource)) + " (s)", 0,
                                   1.1 * maxDuration, ticks),
                &Entry::durationSeconds, [first](const Entry&) { return first; }};
    }
    const auto [minSpeedup, maxSpeedup] =
        computeValueRange(getStudy(), 1, [this](const Entry& entry) { return getStudy().getSpeedup(entry); });
    const double top =
        std::max(maxSpeedup, getStudy().getIdealSpeedup(getStudy().entries[getStudy().largestIndex]));
    const double marginFactor = std::pow(top / minSpeedup, 0.05);
    Axis axis =
        Axis::createLogarithmic("Speed-up", minSpeedup / marginFactor, top * marginFactor, 1.8 * ticks);
    if (axis.ticks.size() >= 2)
        return {axis, [this](const Entry& entry) { return std::log10(getStudy().getSpeedup(entry)); },
                [this](const Entry& entry) { return std::log10(getStudy().getIdealSpeedup(entry)); }};
    return {Axis::createLinear("Speed-up", minSpeedup / marginFactor, top * marginFactor, ticks),
            [this](const Entry& entry) { return getStudy().getSpeedup(entry); },
            [this](const Entry& entry) { return getStudy().getIdealSpeedup(entry); }};
}

ScalingChart::Panel ScalingChart::createEfficiencyPanel(const QRectF& box) const
{
    const auto getEfficiencyPercent = [this](const Entry& entry) {
        return 100 * getStudy().getEfficiency(entry);
    };
    return {Axis::createLinear("Efficiency (%)", 0,
                               1.06 * computeValueRange(getStudy(), 100, getEfficiencyPercent).second,
                               Plot::getMaxYTickCount(box)),
            getEfficiencyPercent, [](const Entry&) { return 100.0; }};
}

PlotTransform ScalingChart::drawPanel(const Canvas& canvas, const QRectF& box, const Panel& panel)
{
    const Colors& colors = canvas.getColors();
    Plot plot(canvas, box,
              createSizeAxis(canvas, box.width() - Plot::computeLeftMargin(canvas, panel.valueAxis) - 16),
              panel.valueAxis);
    QList<QPointF> ideal;
    QList<QPointF> best;
    for (const std::size_t run : getStudy().fastestRunPerSize) {
        const Entry& entry = getStudy().entries[run];
        ideal << QPointF(getSizePosition(entry), panel.getIdealValue(entry));
        if (std::isfinite(panel.getMeasuredValue(entry)))
            best << QPointF(getSizePosition(entry), panel.getMeasuredValue(entry));
    }
    plot.addLine(ideal, QPen(colors.mutedText, 1.2, Qt::DashLine));
    plot.addLine(best, QPen(colors.text, 1.6));
    plot.draw();
    const double diameter = getStudy().entries.size() > 100 ? 3 : 6.5;
    for (std::size_t run = 0; run < getStudy().entries.size(); ++run) {
        const Entry& entry = getStudy().entries[run];
        if (!std::isfinite(panel.getMeasuredValue(entry)))
            continue;
        const QPointF center =
            plot.getTransform().toPixel({getSizePosition(entry), panel.getMeasuredValue(entry)});
        canvas.drawDot(center, diameter, colors.normal);
        addHitTarget(createCenteredBox(center, 6), run);
    }
    for (const QPointF point : std::as_const(best))
        canvas.drawDot(plot.getTransform().toPixel(point), diameter, colors.text);
    return plot.getTransform();
}

void ScalingChart::drawRunLabel(const Canvas& canvas, const PlotTransform& plot, const Panel& panel,
                                std::size_t run, const QString& valueText) const
{
    const auto getPixelPosition = [&](std::size_t index) {
        return plot.toPixel(
            {getSizePosition(getStudy().entries[index]), panel.getMeasuredValue(getStudy().entries[index])});
    };
    if (!std::isfinite(getPixelPosition(run).y()))
        return;
    std::vector<QRectF> obstacles;
    QPointF previous = getPixelPosition(getStudy().fastestRunPerSize.front());
    for (const std::size_t index : getStudy().fastestRunPerSize) {
        constexpr int segmentCount = 6;
        for (int segment = 1; segment <= segmentCount; ++segment)
            obstacles.push_back(createCenteredBox(
                previous + (getPixelPosition(index) - previous) * segment / segmentCount, 3));
        previous = getPixelPosition(index);
    }
    drawCallouts(canvas, plot.area,
                 {{getPixelPosition(run),
                   {formatRunName(getStudy(), run) + ": " + valueText},
                   canvas.getColors().text}},
                 obstacles);
}

void ScalingChart::drawRows(const Canvas& canvas, const QRectF& box)
{
    const Colors& colors = canvas.getColors();
    const std::vector<std::size_t> order = getSortedRuns();
    QStringList labels;
    std::ranges::transform(order, std::back_inserter(labels),
                           [this](std::size_t run) { return getRunLabel(run); });
    const Entry& best = getStudy().entries[getStudy().fastestIndex];
    const double referenceDuration =
        getStudy().kind == StudyKind::Repeats ? best.repeats.medianSeconds : best.durationSeconds;
    const auto [minDuration, maxDuration] = computeValueRange(
        getStudy(), referenceDuration, [](const Entry& entry) { return entry.durationSeconds; });
    // The margin is at least half the relative threshold, so that a negligible difference does not fill the
    // plot.
    const double margin =
        std::max(0.08 * (maxDuration - minDuration), getStudy().relativeThreshold * referenceDuration / 2);
    const Axis durationAxis = Axis::createLinear(
        capitalize(getDurationSourceName(getStudy().durationSource)) + " (s)",
        std::max(0.0, minDuration - margin), maxDuration + margin, Plot::getMaxXTickCount(box) * 0.8);
    const double bottomMargin = Plot::computeBottomMargin(canvas, durationAxis);
    const RunRowLayout rows(canvas, labels, getOptions().zoom, box.size() - QSizeF(0, bottomMargin));
    Axis runAxis = rows.createAxis();
    runAxis.hasGrid = rows.canFitText();
    Plot plot(canvas, {box.topLeft(), QSizeF(box.width(), rows.getHeight() + bottomMargin + 6)}, durationAxis,
              runAxis);

    plot.draw();
    setTransform(plot.getTransform());
    const double diameter = std::clamp(rows.getRowHeight(), 3.0, 8.0);
    for (qsizetype row = rows.getFirstRow(); row < rows.getEndRow(); ++row) {
        const std::size_t run = order[static_cast<std::size_t>(row)];
        const QPointF center(getTransform().toPixelX(getStudy().entries[run].durationSeconds),
                             RunRowLayout::getRowBox(getTransform(), row).center().y());
        if (hasStraggler(getStudy(), run))
            drawOutlierMarker(canvas.getPainter(), OutlierClass::High, center, diameter + 3, colors.critical);
        else
            canvas.drawDot(center, diameter, colors.normal);
        addHitTarget(createCenteredBox(center, 7), run);
    }
    canvas.drawLine(getTransform().toPixel({referenceDuration, runAxis.min}),
                    getTransform().toPixel({referenceDuration, runAxis.max}),
                    QPen(colors.text, 1.2, Qt::DashLine));
}

} // namespace toposcope
