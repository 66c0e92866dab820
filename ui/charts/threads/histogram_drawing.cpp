
#include "core/model/display_names.h"
#include "ui/charts/base/annotations.h"
#include "ui/charts/base/plot.h"
#include "ui/charts/threads/histogram_chart.h"

#include <cmath>

namespace toposcope {

namespace {

/// Creates an axis over the positions of `bins`, about `width` pixels long, with round ticks in each segment.
Axis createBrokenAxis(const Canvas& canvas, const QString& title, const BrokenAxisBins& bins, double width)
{
    const double pixelsPerBin = width / bins.getAxisLength();

    Axis axis{title, 0, bins.getAxisLength(), {}, false};

    // Process the narrowest segment first, and each from its center, so that every segment gets a label.
    std::vector<BrokenAxisBins::Segment> segments = bins.getSegments();
    std::ranges::stable_sort(segments, {},
                             [](const BrokenAxisBins::Segment& segment) { return segment.bins.count; });
    for (const BrokenAxisBins::Segment& segment : segments) {
        const Bins& segmentBins = segment.bins;
        const auto generateTicks = [&](double tickSpacing) {
            return Axis::createLinear({}, segmentBins.start, segmentBins.getEdge(segmentBins.count),
                                      segmentBins.count * pixelsPerBin / tickSpacing, segmentBins.width)
                .ticks;
        };
        // A segment needs two ticks to show its scale.
        std::vector<Axis::Tick> ticks = generateTicks(52);
        for (const double tickSpacing : {30, 15})
            ticks = ticks.size() < 2 ? generateTicks(tickSpacing) : ticks;
        for (Axis::Tick& tick : ticks)
            tick.position = segment.getValuePosition(tick.position);
        std::ranges::stable_sort(ticks, {}, [&](const Axis::Tick& tick) {
            return std::abs(tick.position - segment.position - segmentBins.count / 2.0);
        });
        for (const Axis::Tick& tick : ticks) {
            // A label at a break is ambiguous between the two segments.
            const bool isAtBreak = (segment.position > 0 && tick.position < segment.position + 0.01) ||
                                   (segment.getEndPosition() < bins.getAxisLength() &&
                                    tick.position > segment.getEndPosition() - 0.01);
            if (!isAtBreak || ticks.size() <= 2)
                axis.insertTickIfFits(canvas, tick, width, 8);
        }
    }

    return axis;
}

/// Interrupts the grid and the axis between the segments of `bins`, and marks each break with two slashes.
void drawBreaks(const Canvas& canvas, const PlotTransform& transform, const BrokenAxisBins& bins)
{
    constexpr double halfWidth = 2.5;
    const QRectF& area = transform.area;
    for (std::size_t i = 1; i < bins.getSegments().size(); ++i) {
        const double middle = transform.toPixelX(
            (bins.getSegments()[i - 1].getEndPosition() + bins.getSegments()[i].position) / 2);
        canvas.fillRect({middle - halfWidth, area.top(), 2 * halfWidth, area.height() + 2},
                        canvas.getColors().background);
        for (const double x : {middle - halfWidth, middle + halfWidth}) {
            canvas.drawLine({x, area.top()}, {x, area.bottom()}, QPen(canvas.getColors().grid, 1));
            canvas.drawLine({x - 2.5, area.bottom() + 5}, {x + 2.5, area.bottom() - 5},
                            QPen(canvas.getColors().text, 1.2));
        }
    }
}

/// Minimum height in pixels, so that one thread in a million remains visible.
constexpr double minLayerHeight = 5;
/// Lower limit of a logarithmic count axis; below 1, so that a count of 1 has a visible bar.
constexpr double logAxisMin = 0.5;

double getMaxDotSize(const Canvas& canvas)
{
    return canvas.isCompact() ? 12 : 24;
}

} // namespace

void HistogramChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    const Colors& colors = canvas.getColors();
    const Axis counts = createCountAxis(canvas, box);
    Plot plot(canvas, box,
              createBrokenAxis(canvas, getSnapshot().column->metric.formatTitle(), m_bins,
                               box.width() - Plot::computeLeftMargin(canvas, counts) - 16),
              counts);
    setTransform(plot.getTransform());
    m_barTops.assign(m_counts.bars.size(), getTransform().area.bottom());
    if (showsNormalRange())
        drawNormalRange(canvas);
    if (!m_showsDots)
        addBars(plot, colors);
    if (findBaselineColumn(getSnapshot()))
        addBaselineOutline(plot, colors);
    for (const auto& [value, style] :
         {std::pair(m_center->median, Qt::SolidLine), std::pair(m_center->mean, Qt::DashLine)}) {
        if (const std::optional<double> position = m_bins.getValuePosition(value);
            position && getSnapshot().getFocusedThreads().size() > 1)
            plot.addLine({{*position, getTransform().yMin}, {*position, getTransform().yMax}},
                         QPen(colors.text, 1.1, style, Qt::FlatCap));
    }
    plot.draw();
    drawBreaks(canvas, getTransform(), m_bins);
    if (m_showsDots)
        drawDots(canvas);
    else
        drawBarMarkers(canvas);
    drawOutlierLabels(canvas);
}

Axis HistogramChart::createCountAxis(const Canvas& canvas, const QRectF& box) const
{
    const double maxCount = m_counts.getMaxCount();
    const double headroom = 1 + (canvas.isCompact() ? 24 : 44) / box.height();
    if (getOptions().useLogScale)
        return Axis::createLogarithmic("Threads (log scale)", logAxisMin,
                                       logAxisMin * std::pow(maxCount / logAxisMin, headroom),
                                       Plot::getMaxYTickCount(box));
    // Limit the vertical dot spacing, so that the dots form a visible stack.
    const double minHeight =
        m_showsDots ? std::min(2 * maxCount, (box.height() - 44) / (2 * getMaxDotSize(canvas))) : 0;
    return Axis::createLinear("Threads", 0, std::max(minHeight, maxCount * headroom),
                              Plot::getMaxYTickCount(box), 1);
}

double HistogramChart::toAxisHeight(Index count) const
{
    return getOptions().useLogScale ? std::log10(std::max<double>(count, logAxisMin)) : count;
}

QColor HistogramChart::getLayerColor(std::size_t layer, const Colors& colors) const
{
    return layer >= outlierClassCount ? colors.dimmed
                                      : getOutlierColor(static_cast<OutlierClass>(layer), colors);
}

void HistogramChart::drawNormalRange(const Canvas& canvas) const
{
    const Outliers& outliers = *getSnapshot().outliers;
    for (const BrokenAxisBins::Segment& segment : m_bins.getSegments()) {
        const double from =
            std::max(segment.position, segment.getValuePosition(outliers.median - outliers.margin));
        const double to =
            std::min(segment.getEndPosition(), segment.getValuePosition(outliers.median + outliers.margin));
        if (to > from)
            canvas.fillRect({getTransform().toPixel({from, getTransform().yMax}),
                             getTransform().toPixel({to, getTransform().yMin})},
                            blendColors(canvas.getColors().background, canvas.getColors().normal, 0.13));
    }
}

/// Each layer is one area that extends down to the axis, so the top layer is added first.
void HistogramChart::addBars(Plot& plot, const Colors& colors)
{
    const double inset = std::min(0.12, 0.6 / (getTransform().toPixelX(1) - getTransform().toPixelX(0)));
    std::array<QList<QPointF>, HistogramCounts::filteredLayer + 1> outlines;
    for (int bin = 0; bin < m_bins.getBinCount(); ++bin) {
        const double left = m_bins.getBinPosition(bin) + inset;
        const double right = left + 1 - 2 * inset;
        double& topPixel = m_barTops[static_cast<std::size_t>(bin)];
        Index cumulativeCount = 0;
        for (std::size_t layer = 0; layer < outlines.size(); ++layer) {
            if (getBar(bin).counts.at(layer) == 0)
                continue;
            cumulativeCount += getBar(bin).counts.at(layer);
            topPixel = std::min(getTransform().toPixelY(toAxisHeight(cumulativeCount)),
                                topPixel - (layer == 0 ? 1.5 : minLayerHeight));
            const double top = getTransform().toAxisY(topPixel);
            outlines.at(layer) << QList<QPointF>{
                {left, getTransform().yMin}, {left, top}, {right, top}, {right, getTransform().yMin}};
        }
    }
    for (std::size_t layer = outlines.size(); layer-- > 0;) {
        if (!outlines.at(layer).isEmpty())
            plot.addArea(outlines.at(layer), getLayerColor(layer, colors));
    }
}

void HistogramChart::addBaselineOutline(Plot& plot, const Colors& colors) const
{
    const double minHeight = getTransform().toAxisY(getTransform().area.bottom() - minLayerHeight);
    QList<QPointF> steps;
    for (int bin = 0; bin < m_bins.getBinCount(); ++bin) {
        if (getBar(bin).baselineCount == 0)
            continue;
        const double left = m_bins.getBinPosition(bin);
        const double top = std::max(minHeight, toAxisHeight(getBar(bin).baselineCount));
        if (steps.isEmpty())
            steps << QPointF(left, getTransform().yMin);
        steps << QPointF(left, top) << QPointF(left + 1, top);
        const int nextBin = bin + 1;
        if (nextBin == m_bins.getBinCount() || getBar(nextBin).baselineCount == 0 ||
            m_bins.getBinPosition(nextBin) > left + 1.01)
            plot.addLine(std::exchange(steps, {}) << QPointF(left + 1, getTransform().yMin),
                         QPen(colors.text, 1.5));
    }
}

void HistogramChart::drawDots(const Canvas& canvas)
{
    for (int bin = 0; bin < m_bins.getBinCount(); ++bin) {
        for (const Index thread : getBar(bin).threads) {
            const QRectF box = getDotBox(thread);
            const double size = std::min(0.88 * box.width(), getMaxDotSize(canvas));
            const std::size_t layer = HistogramCounts::getLayer(getSnapshot(), thread);
            const QColor color = getLayerColor(layer, canvas.getColors());
            if (layer == 0 || layer >= outlierClassCount)
                canvas.drawDot(box.center(), size, color);
            else
                drawOutlierMarker(canvas.getPainter(), getSnapshot().getOutlierClass(thread), box.center(),
                                  1.1 * size, color);
            m_barTops[static_cast<std::size_t>(bin)] = box.top();
        }
    }
}

void HistogramChart::drawBarMarkers(const Canvas& canvas) const
{
    QRectF previousBox;
    for (int bin = 0; bin < m_bins.getBinCount(); ++bin) {
        const auto outlierCounts = std::span(getBar(bin).counts).subspan(1, outlierClassCount - 1);
        const auto maxCountIt = std::ranges::max_element(outlierCounts);
        const QRectF box(getBarBox(bin).center().x() - 4.5, getBarBox(bin).top() - 12.5, 9, 9);
        if (*maxCountIt == 0 || box.intersects(previousBox))
            continue;
        const auto outlierClass = static_cast<OutlierClass>(maxCountIt - outlierCounts.begin() + 1);
        canvas.drawMarker(outlierClass, box.center(), getOutlierColor(outlierClass, canvas.getColors()));
        previousBox = box;
    }
}

void HistogramChart::drawOutlierLabels(const Canvas& canvas)
{
    std::vector<QRectF> obstacles;
    for (int bin = 0; bin < m_bins.getBinCount(); ++bin) {
        QRectF box = getBarBox(bin);
        box.setTop(std::min(box.top(), getTransform().toPixelY(toAxisHeight(getBar(bin).baselineCount))) -
                   (m_showsDots ? 1 : 13));
        if (getBar(bin).total + getBar(bin).baselineCount > 0)
            obstacles.push_back(box);
    }
    for (const double value : {m_center->median, m_center->mean}) {
        if (const std::optional<double> position = m_bins.getValuePosition(value))
            obstacles.emplace_back(getTransform().toPixelX(*position) - 1, getTransform().area.top(), 2,
                                   getTransform().area.height());
    }
    std::vector<Callout> callouts;
    const std::vector<OutlierLabel> labels =
        m_labeler.createLabels(getSnapshot(), m_counts.outlierThreads, getOptions().zoom != Zoom());
    for (const OutlierLabel& label : labels) {
        const OutlierClass outlierClass = getSnapshot().getOutlierClass(label.thread);
        const bool isOnlyLabel =
            std::ranges::count(labels, outlierClass, [&](const OutlierLabel& otherLabel) {
                return getSnapshot().getOutlierClass(otherLabel.thread);
            }) == 1;
        callouts.push_back({getLabelAnchor(label.thread, isOnlyLabel), label.texts,
                            getOutlierColor(outlierClass, canvas.getColors())});
    }
    if (const Index singleThread = getSnapshot().getFocusedThreads().first;
        getSnapshot().getFocusedThreads().size() == 1 && labels.empty() &&
        m_bins.getBinIndex((*getSnapshot().column)[singleThread]) >= 0)
        callouts.push_back({getLabelAnchor(singleThread, true),
                            {formatShortName(getSnapshot().getRun(), {Level::Thread, singleThread}) + ": " +
                             getSnapshot().column->metric.formatValue((*getSnapshot().column)[singleThread])},
                            canvas.getColors().text});
    drawCallouts(canvas, getTransform().area, callouts, obstacles);
}

/// A label for an entire outlier class is anchored at the tallest bar of that class, where there is free
/// space.
QPointF HistogramChart::getLabelAnchor(Index thread, bool labelsWholeClass) const
{
    const auto getClassCount = [&](const Bar& bar) {
        return bar.counts.at(static_cast<std::size_t>(getSnapshot().getOutlierClass(thread)));
    };
    const QRectF tallestBarBox = getBarBox(
        static_cast<int>(std::ranges::max_element(m_counts.bars, {}, getClassCount) - m_counts.bars.begin()));
    const QRectF threadBarBox = getBarBox(m_bins.getBinIndex((*getSnapshot().column)[thread]));
    if (m_showsDots && !labelsWholeClass)
        return getDotBox(thread).center();
    const QRectF bar =
        labelsWholeClass && tallestBarBox.top() < threadBarBox.top() - 10 ? tallestBarBox : threadBarBox;
    return {bar.center().x(), bar.top() + (m_showsDots ? 4 : -8)};
}

QRectF HistogramChart::getBarBox(int bin) const
{
    const double left = m_bins.getBinPosition(bin);
    return {QPointF(getTransform().toPixelX(left), m_barTops[static_cast<std::size_t>(bin)]),
            QPointF(getTransform().toPixelX(left + 1), getTransform().area.bottom())};
}

QRectF HistogramChart::getDotBox(Index thread) const
{
    const int bin = m_bins.getBinIndex((*getSnapshot().column)[thread]);
    const std::vector<Index>& stack = getBar(bin).threads;
    const auto cumulativeCount = static_cast<double>(std::ranges::find(stack, thread) - stack.begin());
    const double side = std::min({getTransform().toPixelX(1) - getTransform().toPixelX(0),
                                  getTransform().toPixelY(0) - getTransform().toPixelY(1), 28.0});
    return {getTransform().toPixel({m_bins.getBinPosition(bin) + 0.5, cumulativeCount + 0.5}) -
                QPointF(side, side) / 2,
            QSizeF(side, side)};
}

} // namespace toposcope
