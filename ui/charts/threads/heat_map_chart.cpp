#include "ui/charts/threads/heat_map_chart.h"

#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/charts/base/color_scale.h"
#include "ui/charts/base/plot.h"

#include <bit>
#include <cmath>

namespace toposcope {

/// Returns the short labels of the outliers of `outlierClass`, or an empty string if they are too long for
/// the legend or only repeat its count.
QString HeatMapChart::formatOutlierNames(OutlierClass outlierClass) const
{
    QStringList names;
    bool isCountOnly = false;
    for (const OutlierLabel& label : getOutlierLabels()) {
        const auto it =
            std::ranges::find_if(label.texts, [](const QString& text) { return text.size() <= 20; });
        if (getSnapshot().getOutlierClass(label.thread) != outlierClass || it == label.texts.end())
            continue;
        isCountOnly = names.isEmpty() && label.threadCount > 1 && it + 1 == label.texts.end();
        names << *it;
    }
    const QString joinedNames = names.join(", ");
    return isCountOnly || joinedNames.size() > 32 ? QString() : joinedNames;
}

std::vector<LegendEntry> HeatMapChart::buildLegend(const Colors& colors) const
{
    std::vector<LegendEntry> entries = buildOutlierLegend(getOutlierThreads(), colors);
    for (LegendEntry& entry : isCompact() ? entries : std::span<LegendEntry>()) {
        if (const QString names = formatOutlierNames(entry.outlierClass); !names.isEmpty())
            entry.label += ": " + names;
    }
    if (!std::ranges::all_of(getVisiblePositions(),
                             [&](Index position) { return isColored(getThread(position)); }))
        entries.push_back({getSnapshot().showsPrimaryMetric() ? "Helper" : "Not compared", colors.normal,
                           LegendEntry::Symbol::Outline});
    return entries;
}

QStringList HeatMapChart::getSubtitles() const
{
    const std::optional<ValueRange>& range = getOptions().colorRange;
    if (!range)
        return Chart::getSubtitles();
    const auto outOfRangeCount = std::ranges::count_if(getVisiblePositions(), [&](Index position) {
        const double value = (*getSnapshot().column)[getThread(position)];
        return value < range->min || value > range->max;
    });
    return Chart::getSubtitles() << (outOfRangeCount > 0 ? "Beyond the locked colours: " +
                                                               formatCount(outOfRangeCount, "thread")
                                                         : QString());
}

Level HeatMapChart::selectRowLevel() const
{
    constexpr Index maxProcessRowCount = 48;
    const auto countElements = [&](Level level) { return getVisibleElements(level).size(); };
    const auto canGroupRows = [&](Level level) {
        return countElements(level) > 1 && 2 * countElements(level) <= getVisiblePositions().size();
    };
    if (!isSorted() && canGroupRows(Level::Process) &&
        (countElements(Level::Process) <= maxProcessRowCount || countElements(Level::Node) < 8))
        return Level::Process;
    return canGroupRows(Level::Node) ? Level::Node : Level::Run;
}

Level HeatMapChart::selectLabelLevel(double height) const
{
    if (m_rowLevel == Level::Process && height / getVisibleElements(Level::Process).size() >= 13)
        return Level::Process;
    return m_rowLevel == Level::Run ? getLeafLevel() : std::min(m_rowLevel, getLabelLevel());
}

void HeatMapChart::layOutRows(QSizeF size)
{
    const Run& run = getSnapshot().getRun();
    const IndexRange elementRange = getVisibleElements(m_rowLevel);
    const auto getElementThreads = [&](Index elementIndex) {
        return m_rowLevel == Level::Run ? getVisiblePositions()
                                        : run.getElementThreads({m_rowLevel, elementIndex});
    };
    Index maxRowLength = 1;
    for (const Index elementIndex : elementRange)
        maxRowLength = std::max(maxRowLength, getElementThreads(elementIndex).size());
    const double squareColumns = std::sqrt(getVisiblePositions().size() * size.width() / size.height());
    m_columnCount = maxRowLength;
    const auto coresPerSocket = static_cast<Index>(run.hardware.coresPerSocket);
    if (isSorted() && m_rowLevel == Level::Run && coresPerSocket > 0 && maxRowLength > coresPerSocket &&
        maxRowLength % coresPerSocket == 0 && maxRowLength <= coresPerSocket * coresPerSocket) {
        m_columnCount = coresPerSocket;
    } else if (maxRowLength > (m_rowLevel == Level::Run ? 1.5 : 4) * squareColumns) {
        // A divisor avoids a partial last row, and a power of two keeps sockets and ranks aligned.
        m_columnCount = std::bit_ceil(static_cast<Index>(0.75 * squareColumns));
        for (auto columns = static_cast<Index>(1.3 * squareColumns);
             maxRowLength % m_columnCount != 0 && columns > 0.7 * squareColumns; --columns)
            m_columnCount = maxRowLength % columns == 0 ? columns : m_columnCount;
    }
    m_rows.clear();
    for (const Index elementIndex : elementRange) {
        const IndexRange threads = getElementThreads(elementIndex);
        for (Index first = threads.first; first < threads.last; first += m_columnCount) {
            const IndexRange row{first, std::min(first + m_columnCount, threads.last)};
            if (row.last > getVisiblePositions().first && row.first < getVisiblePositions().last)
                m_rows.push_back(row);
        }
    }
}

void HeatMapChart::downsampleCells()
{
    m_threadGrid = {getCellGrid(), noIndex};
    for (Index row = 0; row < m_rows.size(); ++row) {
        const Index blockRow = m_threadGrid.getBlockRow(row);
        for (const Index position : m_rows[row]) {
            const Index thread = getThread(position);
            m_threadGrid.insert(m_threadGrid.getBlockColumn(position - m_rows[row].first), blockRow, thread,
                                computePriority(thread));
        }
    }
}

Axis HeatMapChart::createPositionAxis(const QRectF& box) const
{
    const bool wraps =
        m_rows.size() > 1 && getSnapshot().getRun().getAncestor(m_rows[0].first, m_rowLevel) ==
                                 getSnapshot().getRun().getAncestor(m_rows[1].first, m_rowLevel);
    const QString title = m_rowLevel == Level::Run || wraps ? "Position in the row"
                          : m_rowLevel == Level::Node       ? "Position in the node"
                                                            : "Position in the process";
    Axis axis = Axis::createLinear(title + (isSorted() ? ", by CPU" : ""), -0.5, m_columnCount - 0.5,
                                   1.4 * Plot::getMaxXTickCount(box), 1)
                    .disableGrid();
    if (!isSorted())
        return axis;
    // If each column maps to the same CPU in all rows, label it with that CPU number.
    const Placement& placement = getSnapshot().getRun().placement;
    const IndexRange top = m_rows.front();
    for (const IndexRange row : m_rows) {
        if (row.size() != m_columnCount || !std::ranges::equal(row, top, [&](Index lhs, Index rhs) {
                return placement.getMostUsedCpu(getThread(lhs)) == placement.getMostUsedCpu(getThread(rhs));
            }))
            return axis;
    }
    axis.title = "CPU";
    for (Axis::Tick& tick : axis.ticks)
        tick.label = formatCpuNumber(top.first + static_cast<Index>(tick.position));
    return axis;
}

Index HeatMapChart::findRow(Index position) const
{
    return static_cast<Index>(std::ranges::upper_bound(m_rows, position, {}, &IndexRange::first) -
                              m_rows.begin() - 1);
}

QRectF HeatMapChart::getPositionsBox(IndexRange positions) const
{
    const IndexRange rows{findRow(positions.first), findRow(positions.last - 1) + 1};
    const Index rowStart = m_rows[rows.first].first;
    return getCellGrid().getBox(rows.size() == 1
                                    ? IndexRange{positions.first - rowStart, positions.last - rowStart}
                                    : IndexRange{0, m_columnCount},
                                rows);
}

HitResult HeatMapChart::hitTest(QPointF point) const
{
    const Index thread = m_threadGrid.findValue(point);
    return thread == noIndex ? HitResult()
                             : HitResult{describeThread(getSnapshot(), thread),
                                         getBoundingBox({Level::Thread, thread}), thread};
}

QRectF HeatMapChart::getBoundingBox(TopologyElement element) const
{
    const IndexRange positionRange = getElementPositions(element);
    return positionRange.size() == 0 ? QRectF() : padSmallBox(getPositionsBox(positionRange));
}

void HeatMapChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    const Colors& colors = canvas.getColors();
    const ColorScale scale(getSnapshot(), colors, getOptions().colorRange);
    m_colorRange = scale.getRange();
    const QRectF remainingArea = drawColorBar(canvas, box, getSnapshot().column->metric.formatTitle(),
                                              scale.getRange().min, scale.getRange().max, scale);
    const std::vector<SideLabel> sideLabels = createSideLabels(canvas, getSnapshot(), getOutlierLabels());
    m_rowLevel = selectRowLevel();
    const Level labelLevel = selectLabelLevel(remainingArea.height() - 50);
    const bool labelsCpus = isSorted() && m_rowLevel == Level::Run;
    QRectF plotBox =
        remainingArea.adjusted(labelsCpus ? 48 : measureBandLabelWidth(canvas, labelLevel), 0, 0, 0);
    layOutRows(plotBox.size());
    if (!canCellsFitText(plotBox.size() - QSizeF(20, 50)) && !sideLabels.empty())
        plotBox.setRight(plotBox.right() - measureSideLabelWidth(canvas, sideLabels, plotBox.width() / 4));

    Plot plot(canvas, plotBox, createPositionAxis(plotBox), {});
    setTransform(plot.getTransform());
    plot.draw();
    m_showsCellText = plotBox.right() == remainingArea.right() && canCellsFitText(getTransform().area.size());
    downsampleCells();
    drawCells(canvas, [&](Index thread) {
        const double value = thread == noIndex ? noValue : (*getSnapshot().column)[thread];
        if (std::isnan(value))
            return colors.background;
        const QColor color = isColored(thread) ? QColor(scale(value)) : colors.background;
        return getSnapshot().matchesFilter(thread) ? color : blendColors(color, colors.background, 0.8);
    });
    drawNodeBorders(canvas);
    const QRectF& area = getTransform().area;
    const QRectF margin(QPointF(remainingArea.left(), area.top()), area.bottomLeft());
    if (labelsCpus)
        drawCpuNames(canvas, margin);
    else
        drawBandLabels(
            canvas, margin, labelLevel,
            [&](IndexRange positionRange) { return getPositionsBox(positionRange); },
            m_rowLevel == Level::Run ? m_columnCount : 1);
    if (!m_showsCellText)
        annotateOutliers(canvas, sideLabels, remainingArea.right());
}

void HeatMapChart::annotateOutliers(const Canvas& canvas, const std::vector<SideLabel>& sideLabels,
                                    double right) const
{
    const QRectF& area = getTransform().area;
    // In a dense map, a row of markers would cover the stripe that it indicates.
    const bool canFitMarkers =
        area.width() / m_columnCount >= 12 && m_threadGrid.getBlocks().getCellSize().height() >= 12;
    drawMarkers(canvas, area, canFitMarkers ? 400 : 24,
                [&](Index thread) { return getCellBox(thread).center(); });
    drawSideLabels(canvas, {area.topRight(), QPointF(right, area.bottom())}, sideLabels,
                   [&](Index thread) { return getCellBox(thread).center().y(); });
}

void HeatMapChart::drawCpuNames(const Canvas& canvas, const QRectF& margin) const
{
    const auto stride =
        static_cast<std::size_t>(std::ceil(15.0 * static_cast<double>(m_rows.size()) / margin.height()));
    for (std::size_t row = 0; row < m_rows.size(); row += stride) {
        const double centerY = getPositionsBox(m_rows[row]).center().y();
        canvas.drawSmallText({margin.left() + 17, centerY - 8, margin.width() - 22, 16},
                             formatCpuNumber(m_rows[row].first), Qt::AlignRight);
    }
    canvas.drawVerticalText({margin.topLeft(), QSizeF(15, margin.height())},
                            canvas.isCompact() ? "First CPU" : "First CPU of the row");
}

void HeatMapChart::drawNodeBorders(const Canvas& canvas) const
{
    if (m_rowLevel != Level::Process)
        return;
    for (const Band& node : getBands(Level::Node, static_cast<Index>(getTransform().area.height() / 12))) {
        const double y = getPositionsBox(node.positions).top() - 0.5;
        if (node.positions.first > getVisiblePositions().first)
            canvas.drawLine({getTransform().area.left(), y}, {getTransform().area.right() - 1, y},
                            QPen(canvas.getColors().mutedText, 1));
    }
}

void HeatMapChart::drawCells(const Canvas& canvas, const std::function<QColor(Index)>& getThreadColor) const
{
    const QSizeF cell = m_threadGrid.getBlocks().getCellSize();
    if (std::min(cell.width(), cell.height()) >= 6) {
        for (const IndexRange row : m_rows) {
            for (const Index position : row)
                drawLargeCell(canvas, getThread(position), getThreadColor(getThread(position)));
        }
        return;
    }
    canvas.drawImage(getTransform().area, m_threadGrid.createImage(getThreadColor));
}

void HeatMapChart::drawLargeCell(const Canvas& canvas, Index thread, const QColor& color) const
{
    const QRectF box = getCellBox(thread).adjusted(0, 0, -1, -1);
    canvas.fillRect(box, color);
    if (!isColored(thread))
        canvas.drawBorder(box, canvas.getColors().normal, 0.7);
    if (!m_showsCellText)
        return;
    const auto drawCellText = [&](double offset, const QString& text) {
        canvas.drawText({box.left(), box.center().y() + offset, box.width(), 15}, text,
                        Colors::getContrastingText(color), Qt::AlignHCenter,
                        canvas.getFont(Canvas::smallFontSize));
    };
    if (const OutlierClass outlierClass = getSnapshot().getOutlierClass(thread);
        outlierClass != OutlierClass::Normal && getSnapshot().matchesFilter(thread))
        canvas.drawMarker(outlierClass, box.center(), getOutlierColor(outlierClass, canvas.getColors()));
    const QString name =
        formatElementId(getSnapshot().getRun(), getDisplayElement(getSnapshot().getRun(), thread));
    const QString nameWithCpu = name + " on CPU " + formatCpuNumber(getThreadPosition(thread));
    drawCellText(-22,
                 isSorted() && canvas.measureSmallText(nameWithCpu) < box.width() - 4 ? nameWithCpu : name);
    drawCellText(7, getSnapshot().column->metric.formatValue((*getSnapshot().column)[thread]));
}

/// Returns true if each cell can show its name, marker and value, which makes side labels unnecessary.
bool HeatMapChart::canCellsFitText(QSizeF area) const
{
    return area.width() / m_columnCount > 60 && area.height() / static_cast<double>(m_rows.size()) > 46;
}

} // namespace toposcope
