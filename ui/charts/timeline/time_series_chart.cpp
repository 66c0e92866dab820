#include "ui/charts/timeline/time_series_chart.h"

#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/charts/base/annotations.h"
#include "ui/charts/base/plot.h"

#include <QImage>

#include <cmath>

namespace toposcope {

void TimeSeriesChart::prepareLayout(QSizeF size)
{
    ThreadRowsChart::prepareLayout(size);
    if (!m_stepStatistics)
        m_stepStatistics = computeStepStatistics(getSnapshot().getRun(), getSnapshot().analysis->roles,
                                                 getSnapshot().getFocusedThreads());
}

void TimeSeriesChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    const ColorMapping colorMapping = createColorMapping(canvas.getColors());
    const double panelHeight = std::round(std::clamp(0.27 * box.height(), 36.0, 130.0));
    const QRectF lowerArea = drawColorBar(canvas, box.adjusted(0, panelHeight + 7, 0, 0), colorMapping.title,
                                          colorMapping.min, colorMapping.max, colorMapping.colorMap);
    const std::vector<SideLabel> sideLabels = createSideLabels(canvas, getSnapshot(), getOutlierLabels());
    const double labelMargin = !sideLabels.empty()
                                   ? measureSideLabelWidth(canvas, sideLabels, lowerArea.width() / 4)
                               : getOutlierThreads().empty() ? 0
                                                             : 6;
    const Axis y = createSummaryAxis(std::max(2.5, panelHeight / 28));
    const double left =
        std::max(measureBandLabelWidth(canvas, getLabelLevel()), Plot::computeLeftMargin(canvas, y));
    const QRectF plotBox = lowerArea.adjusted(left, 0, -labelMargin, 0);
    const Axis x = createStepAxis(Plot::getMaxXTickCount(plotBox)).disableGrid();

    Plot plot(canvas, plotBox, x, {});
    plot.draw();
    const QRectF rowsArea = plot.getTransform().area;
    layOutRows(rowsArea, computeRowCount(rowsArea.height()));
    // Plot reserves 4 pixels to the right of an axis without labels.
    const QRectF panel(QPointF(rowsArea.left() - Plot::computeLeftMargin(canvas, y), box.top()),
                       QPointF(rowsArea.right() + 4, box.top() + panelHeight));
    drawSummaryPanel(canvas, panel, Axis{{}, x.min, x.max}, y);
    setTransform({QRectF(QPointF(rowsArea.left(), box.top()), rowsArea.bottomRight()), x.min, x.max});

    drawRows(canvas, colorMapping);
    drawGroupSeparators(canvas);
    drawRowOverlay(canvas);
    drawRowLabels(canvas, lowerArea.left());
    const QRectF margin(rowsArea.topRight(), QPointF(lowerArea.right(), rowsArea.bottom()));

    if (sideLabels.empty())
        drawMarkers(canvas, margin, 100,
                    [&](Index thread) { return QPointF(rowsArea.right() + 7, getRowCenterY(thread)); });
    drawSideLabels(canvas, margin, sideLabels, [&](Index thread) { return getRowCenterY(thread); });
}

QList<QPointF> TimeSeriesChart::buildStepCurve(const Axis& x,
                                               const std::function<double(Index)>& getHeight) const
{
    // Steps that share a pixel are aggregated by maximum.
    const Index count =
        std::clamp<Index>(static_cast<Index>(getRows().area.width()), 1, getTimeSeries().stepCount);
    const auto getFirstStep = [&](quint64 bar) {
        return static_cast<Index>(bar * getTimeSeries().stepCount / count);
    };
    const auto getEdgePosition = [&](Index step) {
        return x.min + (x.max - x.min) * step / getTimeSeries().stepCount;
    };
    QList<QPointF> points;
    for (Index bar = 0; bar < count; ++bar) {
        double height = 0;
        for (const Index step : IndexRange{getFirstStep(bar), getFirstStep(bar + 1)})
            height = std::max(height, getHeight(step));
        points << QPointF(getEdgePosition(getFirstStep(bar)), height)
               << QPointF(getEdgePosition(getFirstStep(bar + 1)), height);
    }
    return points;
}

/// Aggregates the compute threads in `positionRange` that match the filter or, if there are none, the
/// matching helper threads. Returns an empty vector if no thread matches.
std::vector<double> TimeSeriesChart::computeRowValues(IndexRange positionRange, Index columns) const
{
    const Index count = getTimeSeries().stepCount;
    const bool usesMax = aggregatesByMax();
    std::vector<double> seconds(count);
    const auto isMatchingComputeThread = [&](Index thread) {
        return getSnapshot().matchesFilter(thread) && getSnapshot().analysis->roles.isComputeThread(thread);
    };
    const bool hasComputeThread = std::ranges::any_of(positionRange, isMatchingComputeThread);
    Index matchingCount = 0;
    for (const Index thread : positionRange) {
        if (hasComputeThread ? !isMatchingComputeThread(thread) : !getSnapshot().matchesFilter(thread))
            continue;
        ++matchingCount;
        std::ranges::transform(seconds, getTimeSeries().getThreadSeconds(thread), seconds.begin(),
                               [=](double accumulated, double threadSeconds) {
                                   return threadSeconds > 0 ? usesMax ? std::max(accumulated, threadSeconds)
                                                                      : accumulated + threadSeconds
                                                            : accumulated;
                               });
    }
    std::vector<double> row;
    for (quint64 column = 0; column < columns && matchingCount > 0; ++column) {
        const IndexRange stepRange{static_cast<Index>(column * count / columns),
                                   static_cast<Index>((column + 1) * count / columns)};
        double value = usesMax ? std::numeric_limits<double>::lowest() : 0;
        for (const Index step : stepRange)
            value = usesMax ? std::max(value, toColorValue(seconds[step], step))
                            : value + toColorValue(seconds[step] / matchingCount, step) / stepRange.size();
        row.push_back(value);
    }
    return row;
}

void TimeSeriesChart::drawRows(const Canvas& canvas, const ColorMapping& colorMapping) const
{
    constexpr int colorLevelCount = 128;
    std::vector<QRgb> palette;
    for (int level = 0; level <= colorLevelCount; ++level)
        palette.push_back(
            colorMapping
                .colorMap(colorMapping.min + (colorMapping.max - colorMapping.min) * level / colorLevelCount)
                .rgb());
    const Index columns =
        std::clamp<Index>(static_cast<Index>(getRows().area.width() / 1.5), 1, getTimeSeries().stepCount);
    QImage image(static_cast<int>(columns), static_cast<int>(getRows().rowCount), QImage::Format_RGB32);
    image.fill(canvas.getColors().background);
    for (Index row = 0; row < getRows().rowCount; ++row) {
        auto* line = reinterpret_cast<QRgb*>(image.scanLine(static_cast<int>(row)));
        std::ranges::transform(
            computeRowValues(getSlotPositions(row, getRows().rowCount), columns), line, [&](double value) {
                const double fraction = (value - colorMapping.min) / (colorMapping.max - colorMapping.min);
                return palette[static_cast<std::size_t>(
                    std::lround(colorLevelCount * (fraction > 0 ? std::min(fraction, 1.0) : 0)))];
            });
    }
    canvas.drawImage(getRows().area, image);
}

QRectF TimeSeriesChart::getCellBox(Index thread, IndexRange stepRange) const
{
    const QRectF row = getPositionsBox({thread, thread + 1});
    const double width = getRows().area.width() / getTimeSeries().stepCount;
    return {row.left() + stepRange.first * width, row.top(), stepRange.size() * width, row.height()};
}

HitResult TimeSeriesChart::hitTest(QPointF point) const
{
    const Index step = toPartIndex(toAreaFraction(getRows().area, point).x(), getTimeSeries().stepCount);
    if (point.y() < getRows().area.top()) {
        const QRectF cell = getCellBox(getVisiblePositions().first, {step, step + 1});
        const Index slowest = getStepStatistics().slowestThreads[step];
        return {describeStep(step),
                QRectF(cell.left(), getPlotArea().top(), std::max(1.0, cell.width()), getPlotArea().height()),
                aggregatesByMax() && slowest != noIndex ? std::optional(slowest) : std::nullopt};
    }
    const IndexRange positionRange = getSlotPositions(getRows().findRow(point), getRows().rowCount);
    const Index thread =
        aggregatesByMax()
            ? *std::ranges::max_element(positionRange.begin(), positionRange.end(), {},
                                        [&](Index candidateThread) {
                                            return getTimeSeries().getThreadSeconds(candidateThread)[step];
                                        })
            : findTopPriorityThread(positionRange);
    return {describeThread(getSnapshot(), thread) << describeCell(thread, step),
            getBoundingBox({Level::Thread, thread}), thread};
}

void TimeSeriesChart::writeCsvData(CsvWriter& csv) const
{
    const Run& run = getSnapshot().getRun();
    const bool isSliced = getTimeSeries().kind == TimeSeries::Kind::TimeSlices;
    csv.writeHeader({"Node", capitalize(getElementNoun(run, {Level::Process, 0})), "Thread",
                     isSliced ? "Start of the slice (s)" : "Step",
                     isSliced ? "Active time (s)" : "Time (s)"});
    for (const Index thread : getVisiblePositions()) {
        std::vector<CsvWriter::Cell> cells = {run.nodeNames[run.getThreadNode(thread)],
                                              formatElementId(run, run.getAncestor(thread, Level::Process)),
                                              formatElementId(run, {Level::Thread, thread}), 0.0, 0.0};
        for (Index step = 0; step < getTimeSeries().stepCount; ++step) {
            cells[3] = isSliced ? CsvWriter::Cell(step * getTimeSeries().sliceSeconds) : formatStepName(step);
            cells[4] = getTimeSeries().getThreadSeconds(thread)[step];
            csv.writeRow(cells);
        }
    }
}

} // namespace toposcope
