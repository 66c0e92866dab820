#include "ui/charts/threads/threads_chart.h"

#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/charts/base/plot.h"

namespace toposcope {
namespace {

constexpr double bandNameHeight = 16;

/// Sets `top` to the maximum of `top` and `value`, ignoring NaN.
void updateMax(double& top, double value)
{
    top = value > top || std::isnan(top) ? value : top;
}

} // namespace

QString ThreadsChart::getTitle() const
{
    return getSnapshot().column->metric.label + (getStackedColumn() ? " and waiting" : "") + " per thread";
}

/// Returns the active time column if the metric is useful time, or null. It is drawn behind the useful time,
/// so its visible part is the waiting time.
const Column* ThreadsChart::getStackedColumn() const
{
    return getSnapshot().column->metric.key == metric::usefulTime ? &getSnapshot().getRun().getActiveTime()
                                                                  : nullptr;
}

void ThreadsChart::prepareLayout(QSizeF size)
{
    PerThreadChart::prepareLayout(size);
    if (getSnapshot().comparison && m_baselineValues.empty())
        m_baselineValues = getSnapshot().comparison->getBaselineValues(getSnapshot().column->metric.key);
    const Column* stack = getStackedColumn();
    // A shared bar is 2 pixels wide, so that a single outlier in it remains visible.
    const auto pixelCount = static_cast<Index>(std::max(2.0, size.width() - 60));
    m_slots.assign(getVisiblePositions().size() <= pixelCount ? getVisiblePositions().size() : pixelCount / 2,
                   {});
    for (Index slot = 0; slot < getSlotCount(); ++slot) {
        for (const Index position : getSlotPositions(slot, getSlotCount()))
            addToSlot(m_slots[slot], getThread(position), stack);
    }
}

void ThreadsChart::addToSlot(Slot& slot, Index thread, const Column* stack) const
{
    const Column& column = *getSnapshot().column;
    const double value = column[thread];
    updateMax(slot.maxValue, value);
    if (!getSnapshot().matchesFilter(thread) || std::isnan(value))
        return;
    if (stack)
        updateMax(slot.stackedMax, (*stack)[thread]);
    if (!m_baselineValues.empty())
        updateMax(slot.baselineMax, m_baselineValues[thread]);
    const OutlierClass outlierClass = getSnapshot().getOutlierClass(thread);
    if (outlierClass == OutlierClass::Normal) {
        updateMax(slot.normalMax, value);
        slot.normalMin = value < slot.normalMin || std::isnan(slot.normalMin) ? value : slot.normalMin;
    } else if (outlierClass == OutlierClass::Low) {
        slot.lowOutlier = slot.lowOutlier && column[*slot.lowOutlier] <= value ? slot.lowOutlier : thread;
    } else {
        slot.highOutlier = slot.highOutlier && column[*slot.highOutlier] >= value ? slot.highOutlier : thread;
    }
}

void ThreadsChart::writeCsvData(CsvWriter& csv) const
{
    Column baselineColumn{getSnapshot().column->metric, m_baselineValues};
    baselineColumn.metric.label += " before";
    std::vector<const Column*> columns = {getSnapshot().column, getStackedColumn(),
                                          m_baselineValues.empty() ? nullptr : &baselineColumn};
    std::erase(columns, nullptr);
    writeThreads(csv, columns);
}

std::vector<LegendEntry> ThreadsChart::buildLegend(const Colors& colors) const
{
    using Symbol = LegendEntry::Symbol;
    std::vector<LegendEntry> entries = buildOutlierLegend(getOutlierThreads(), colors);
    const QString normalLabel = isCompact() && getStackedColumn() ? "Useful" : "Ordinary";
    if (getStackedColumn() || !isCompact())
        entries.insert(
            entries.begin(),
            {normalLabel + (isDense() && !isCompact() ? ", lowest to highest" : ""), colors.normal});
    if (getStackedColumn())
        entries.push_back({"Waiting", colors.waiting});
    if (!m_baselineValues.empty())
        entries.push_back({"Before", colors.text, Symbol::Dot});
    if (getSnapshot().analysis->balance.threadCount > 1) {
        const QString median = getSnapshot().column->metric.formatValue(getSnapshot().outliers->median);
        const bool isGlobalMedian =
            getSnapshot().focus == TopologyElement() &&
            median == getSnapshot().column->metric.formatValue(getSnapshot().center.median);
        entries.push_back(
            {(isGlobalMedian ? "Median " : "Peers' median ") + median, colors.text, Symbol::Line});
    }
    if (getSnapshot().outliers->isSeparatedByRange)
        entries.push_back({"Normal range", colors.mutedText, Symbol::DashedLine});
    return entries;
}

void ThreadsChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    double top = 0;
    double bottom = 0;
    for (const Slot& slot : m_slots) {
        for (const double value : {slot.maxValue, slot.stackedMax, slot.baselineMax, slot.normalMin,
                                   slot.lowOutlier ? (*getSnapshot().column)[*slot.lowOutlier] : 0}) {
            updateMax(top, value);
            bottom = std::fmin(bottom, value);
        }
    }
    const std::vector<LabeledRange> labeledRanges = getLabeledRanges(static_cast<Index>(box.width() / 8));
    const QRectF plotBox = box.adjusted(0, labeledRanges.empty() ? 0 : bandNameHeight - 4, 0, 0);
    const Axis threads = createThreadAxis(canvas, box);
    // Reserve space above the bars, so that markers and labels do not cover them.
    const double height = plotBox.height() - Plot::computeBottomMargin(canvas, threads);
    const auto lines = static_cast<double>(std::min<std::size_t>(getOutlierLabels().size(), 2));
    const double headroom = std::min(lines > 0 ? 18 + 15 * lines : 10, 0.38 * height);
    Plot plot(canvas, plotBox, threads,
              Axis::createLinear(getStackedColumn() ? "Time (s)" : getSnapshot().column->metric.formatTitle(),
                                 bottom, top + (top - bottom) * headroom / (height - headroom),
                                 Plot::getMaxYTickCount(box)));
    setTransform(plot.getTransform());
    drawBands(canvas, labeledRanges);
    plot.draw();
    for (Index slot = 0; slot < getSlotCount(); ++slot)
        drawSlot(canvas, slot);
    if (getSnapshot().analysis->balance.threadCount > 1)
        drawNormalRange(canvas);

    std::vector<QRectF> obstacles;
    obstacles.reserve(getSlotCount());
    for (Index slot = 0; slot < getSlotCount(); ++slot)
        obstacles.push_back(
            getBarBox(slot, std::fmax(m_slots[slot].maxValue,
                                      std::fmax(m_slots[slot].stackedMax, m_slots[slot].baselineMax))));
    const auto getAnchor = [&](Index thread) {
        const QRectF bar = getBarBox(getSlotIndex(getThreadPosition(thread), getSlotCount()),
                                     (*getSnapshot().column)[thread]);
        return QPointF(bar.center().x(), bar.top() - 8);
    };
    drawOutliers(canvas, getTransform().area.adjusted(0, 3, 0, 0), 40, getAnchor, obstacles);
}

/// Labels each thread or CPU if the labels fit, and otherwise uses a numeric axis.
Axis ThreadsChart::createThreadAxis(const Canvas& canvas, const QRectF& box) const
{
    const Run& run = getSnapshot().getRun();
    const double first = getVisiblePositions().first - getSnapshot().getFocusedThreads().first - 0.5;
    const QString suffix = getOrder() == ThreadOrder::HighestFirst ? ", highest first"
                           : getOrder() == ThreadOrder::Cpu        ? ", by CPU"
                                                                   : ", in the report's order";
    Axis indexAxis = Axis::createLinear("Threads" + suffix, first, first + getVisiblePositions().size(),
                                        Plot::getMaxXTickCount(box), 1)
                         .disableGrid();
    const Level level = getLeafLevel();
    const auto formatPositionLabel = [&](Index position) {
        return getOrder() == ThreadOrder::Cpu
                   ? formatCpuNumber(position)
                   : formatElementId(run, run.getAncestor(getThread(position), level));
    };
    const QString levelName =
        capitalize(getElementNoun(run, run.getAncestor(getVisiblePositions().first, level)));
    Axis labelAxis{
        getOrder() == ThreadOrder::Cpu ? "CPU" : levelName + suffix, indexAxis.min, indexAxis.max, {}, false};
    const double availableWidth = std::min((box.width() - 60) / getVisiblePositions().size() - 6, 100.0);
    if (std::ranges::all_of(getVisiblePositions(), [&](Index position) {
            return canvas.measureSmallText(formatPositionLabel(position)) <= availableWidth;
        })) {
        for (const Index position : getVisiblePositions())
            labelAxis.ticks.push_back(
                {first + 0.5 + (position - getVisiblePositions().first), formatPositionLabel(position)});
        return labelAxis;
    }
    if (getOrder() != ThreadOrder::Cpu || getLabelLevel() == Level::Node)
        return indexAxis;
    for (const Axis::Tick& tick : indexAxis.ticks)
        labelAxis.ticks.push_back(
            {tick.position,
             formatPositionLabel(getVisiblePositions().first + static_cast<Index>(tick.position - first))});
    return labelAxis;
}

/// Returns the visible nodes or processes or, in CPU order within one node, the sockets.
std::vector<ThreadsChart::LabeledRange> ThreadsChart::getLabeledRanges(Index maxCount) const
{
    const Run& run = getSnapshot().getRun();
    const Level level = getLabelLevel();
    if (getOrder() == ThreadOrder::Cpu && level != Level::Node)
        return getSocketRanges();
    std::vector<LabeledRange> result;
    if (level != Level::Thread && run.getElementCount(level) < run.getThreadCount()) {
        for (const Band& band : getBands(level, maxCount))
            result.push_back(
                {band.positions, formatShortName(run, band.element), formatElementId(run, band.element)});
    }
    return result;
}

std::vector<ThreadsChart::LabeledRange> ThreadsChart::getSocketRanges() const
{
    const Run& run = getSnapshot().getRun();
    std::vector<LabeledRange> result;
    int lastCpu = noCpu;
    for (const Index position : getVisiblePositions()) {
        if (const int cpu = run.placement.getMostUsedCpu(getThread(position));
            std::exchange(lastCpu, cpu) != cpu) {
            const auto it = std::ranges::find(run.hardware.cpus, cpu, &HardwareTopology::Cpu::number);
            if (it == run.hardware.cpus.end() || it->socket < 0)
                break; // CPUs absent from the hardware topology are sorted last
            if (const QString name = QString::number(it->socket);
                result.empty() || result.back().shortName != name)
                result.push_back({{position, position}, "socket " + name, name});
        }
        if (!result.empty())
            result.back().positions.last = position + 1;
    }
    return result;
}

/// Shades alternate ranges and draws separators between the processes of a node.
void ThreadsChart::drawBands(const Canvas& canvas, const std::vector<LabeledRange>& labeledRanges) const
{
    const QRectF& area = getTransform().area;
    const auto toPixelX = [&](Index position) {
        return area.left() +
               area.width() * (position - getVisiblePositions().first) / getVisiblePositions().size();
    };
    const auto maxCount = static_cast<Index>(area.width() / 8);
    const QFont font = canvas.getFont(Canvas::smallFontSize);
    const auto getRangeBox = [&](const LabeledRange& labeledRange) {
        return QRectF(QPointF(toPixelX(labeledRange.positions.first), area.top() - bandNameHeight),
                      QPointF(toPixelX(labeledRange.positions.last), area.bottom()));
    };
    for (std::size_t i = 1; i < labeledRanges.size(); i += 2)
        canvas.fillRect(getRangeBox(labeledRanges[i]), canvas.getColors().alternateBackground);
    double occupiedEnd = 0;
    for (const LabeledRange& labeledRange : labeledRanges) {
        const QRectF box = getRangeBox(labeledRange);
        // The first label is written in full, to explain the numbers that follow.
        const bool usesFullName =
            Canvas::measureTextWidth(labeledRange.name, font) < box.width() - 6 ||
            (occupiedEnd == 0 && labeledRange.name != labeledRange.shortName && labeledRanges.size() > 8);
        const QString& name = usesFullName ? labeledRange.name : labeledRange.shortName;
        const double width = std::min(Canvas::measureTextWidth(name, font), std::max(120.0, box.width() - 6));
        const QRectF label(std::max(area.left(), box.center().x() - width / 2), box.top(), width,
                           bandNameHeight);
        if (label.left() >= occupiedEnd && label.right() <= area.right()) {
            canvas.drawSmallText(label, name, Qt::AlignHCenter);
            occupiedEnd = label.right() + 8;
        }
    }
    if (getLabelLevel() == Level::Node &&
        getSnapshot().getRun().getProcessCount() < getSnapshot().getRun().getThreadCount()) {
        for (const Band& band : getBands(Level::Process, maxCount))
            canvas.fillRect({toPixelX(band.positions.first) - 0.5, area.top(), 1, area.height()},
                            canvas.getColors().grid);
    }
}

void ThreadsChart::drawSlot(const Canvas& canvas, Index index) const
{
    const Colors& colors = canvas.getColors();
    const Slot& slot = m_slots[index];
    const auto drawBar = [&](double value, const QColor& color) {
        if (!std::isnan(value))
            canvas.fillRect(getBarBox(index, value), color);
    };
    const auto drawOutlierBar = [&](std::optional<Index> thread) {
        if (thread)
            drawBar((*getSnapshot().column)[*thread],
                    getOutlierColor(getSnapshot().getOutlierClass(*thread), colors));
    };
    if (getSnapshot().filterMask)
        drawBar(slot.maxValue, blendColors(colors.background, colors.dimmed, 0.6));
    drawBar(slot.stackedMax, colors.waiting);
    drawOutlierBar(slot.highOutlier);
    // Drawn over the outlier bar, so that only the part above the normal threads has the outlier color.
    drawBar(slot.normalMax, colors.normal);
    if (slot.normalMin < 0)
        drawBar(slot.normalMin, colors.normal);
    else if (isDense())
        drawBar(slot.normalMin, blendColors(colors.background, colors.normal, 0.55));
    if (slot.lowOutlier && !std::isnan(slot.normalMax))
        canvas.fillRect({getBarBox(index, slot.normalMax).topLeft(),
                         getBarBox(index, (*getSnapshot().column)[*slot.lowOutlier]).topRight()},
                        getOutlierColor(OutlierClass::Low, colors));
    else
        drawOutlierBar(slot.lowOutlier);
    if (!std::isnan(slot.baselineMax)) {
        const QRectF box = getBarBox(index, slot.baselineMax);
        canvas.drawDot({box.center().x(), getTransform().toPixelY(slot.baselineMax)},
                       std::clamp(box.width(), 2.5, 7.0), colors.text);
    }
}

void ThreadsChart::drawNormalRange(const Canvas& canvas) const
{
    const QRectF& area = getTransform().area;
    const Outliers& outliers = *getSnapshot().outliers;
    const QPen limitPen(canvas.getColors().mutedText, 0.9, Qt::DashLine);
    for (const int side : outliers.isSeparatedByRange ? std::vector{-1, 0, 1} : std::vector{0}) {
        if (const double y = getTransform().toPixelY(outliers.median + side * outliers.margin);
            y >= area.top() && y <= area.bottom())
            canvas.drawLine({area.left(), y}, {area.right(), y},
                            side == 0 ? QPen(canvas.getColors().text, 1.2) : limitPen);
    }
}

QRectF ThreadsChart::getBarBox(Index slot, double value) const
{
    constexpr double maxBarWidth = 60;
    const double width = getTransform().area.width() / getSlotCount();
    // Bars too narrow for a gap overlap slightly to avoid seams.
    const double inset = width < 4.5 ? -0.1 : std::max({0.5, 0.1 * width, (width - maxBarWidth) / 2});
    const double left = getTransform().area.left() + slot * width;
    return QRectF(QPointF(left + inset, getTransform().toPixelY(std::isnan(value) ? 0 : value)),
                  QPointF(left + width - inset, getTransform().toPixelY(0)))
        .normalized();
}

HitResult ThreadsChart::hitTest(QPointF point) const
{
    const Index slot = toPartIndex(getZoomFraction(point), getSlotCount());
    // A 2-pixel bar is hard to hit, so prefer an outlier in a nearby slot.
    const Index hitRadius = isDense() ? 2 : 0;
    const IndexRange nearbyPositions{
        getSlotPositions(slot - std::min(slot, hitRadius), getSlotCount()).first,
        getSlotPositions(std::min(slot + hitRadius, getSlotCount() - 1), getSlotCount()).last};
    const Index thread = findTopPriorityThread(nearbyPositions);
    return {describeThread(getSnapshot(), thread), getBoundingBox({Level::Thread, thread}), thread};
}

QRectF ThreadsChart::getBoundingBox(TopologyElement element) const
{
    const IndexRange positionRange = getElementPositions(element);
    if (positionRange.size() == 0)
        return {};
    const double value =
        getSnapshot().column->computeMaximum(getSnapshot().getRun().getElementThreads(element));
    const QRectF box = getBarBox(getSlotIndex(positionRange.first, getSlotCount()), value) |
                       getBarBox(getSlotIndex(positionRange.last - 1, getSlotCount()), value);
    return box.width() < 4 ? box.adjusted(-2, -1, 2, 0) : box;
}

} // namespace toposcope
