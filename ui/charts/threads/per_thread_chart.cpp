#include "ui/charts/threads/per_thread_chart.h"

#include "core/analysis/layout/thread_order.h"
#include "core/model/display_names.h"
#include "core/util/format.h"

namespace toposcope {

void PerThreadChart::prepareLayout(QSizeF /*size*/)
{
    const IndexRange threads = getSnapshot().getFocusedThreads();
    m_visiblePositions = getOptions().zoom.getVisibleRange(threads);
    if (std::exchange(m_order, getOrder()) != getOrder() && isSorted())
        sortThreads();
    m_outlierThreads.clear();
    for (const Index thread : isSorted() ? threads : m_visiblePositions) {
        if (getSnapshot().getOutlierClass(thread) != OutlierClass::Normal &&
            getSnapshot().matchesFilter(thread) && m_visiblePositions.contains(getThreadPosition(thread)))
            m_outlierThreads.push_back(thread);
    }
    m_outlierLabels = m_labeler.createLabels(getSnapshot(), m_outlierThreads, getOptions().zoom != Zoom());
}

void PerThreadChart::sortThreads()
{
    if (m_order == ThreadOrder::Cpu) {
        m_sortedThreads = sortThreadsByCpu(getSnapshot().getRun(), m_focusedThreads);
    } else {
        m_sortedThreads = m_focusedThreads.toVector();
        IndexSorter(Qt::DescendingOrder).sort(m_sortedThreads, [&](Index thread) {
            return (*getSnapshot().column)[thread];
        });
    }
    m_positionByThread.resize(m_focusedThreads.size());
    for (const Index position : m_focusedThreads)
        m_positionByThread[getThread(position) - m_focusedThreads.first] = position;
}

bool PerThreadChart::isLevelContiguous(Level level) const
{
    return !isSorted() || (m_order == ThreadOrder::Cpu && level <= Level::Node);
}

IndexRange PerThreadChart::getElementPositions(TopologyElement element) const
{
    IndexRange positions = getSnapshot().getRun().getElementThreads(element);
    if (!isLevelContiguous(element.level)) {
        if (positions.size() > 1 || !m_focusedThreads.contains(positions.first))
            return {};
        positions = {getThreadPosition(positions.first), getThreadPosition(positions.first) + 1};
    }
    return {std::clamp(positions.first, m_visiblePositions.first, m_visiblePositions.last),
            std::clamp(positions.last, m_visiblePositions.first, m_visiblePositions.last)};
}

QString PerThreadChart::formatCpuNumber(Index position) const
{
    const int cpu = getSnapshot().getRun().placement.getMostUsedCpu(getThread(position));
    return cpu == noCpu ? "?" : QString::number(cpu);
}

IndexRange PerThreadChart::getSlotPositions(Index slot, Index slotCount) const
{
    const auto getSlotStart = [&](quint64 index) {
        return m_visiblePositions.first +
               static_cast<Index>((index * m_visiblePositions.size() + slotCount - 1) / slotCount);
    };
    return {getSlotStart(slot), getSlotStart(slot + 1)};
}

Index PerThreadChart::getSlotIndex(Index position, Index slotCount) const
{
    return static_cast<Index>(quint64{position - m_visiblePositions.first} * slotCount /
                              m_visiblePositions.size());
}

Index PerThreadChart::findTopPriorityThread(IndexRange positions) const
{
    Index bestThread = getThread(positions.first);
    double bestPriority = computePriority(bestThread);
    for (const Index position : positions) {
        if (const double priority = computePriority(getThread(position)); priority > bestPriority) {
            bestThread = getThread(position);
            bestPriority = priority;
        }
    }
    return bestThread;
}

IndexRange PerThreadChart::getVisibleElements(Level level) const
{
    const Run& run = getSnapshot().getRun();
    return {run.getAncestor(m_visiblePositions.first, level).index,
            run.getAncestor(m_visiblePositions.last - 1, level).index + 1};
}

Level PerThreadChart::getLeafLevel() const
{
    const Run& run = getSnapshot().getRun();
    return run.getThreadCount() > 1 && run.getProcessCount() == run.getThreadCount() ? Level::Process
                                                                                     : Level::Thread;
}

std::vector<PerThreadChart::Band> PerThreadChart::getBands(Level level, Index maxCount) const
{
    const IndexRange elementRange = getVisibleElements(level);
    std::vector<Band> result;
    if (!isLevelContiguous(level) || elementRange.size() > maxCount ||
        getSnapshot().getRun().getElementCount(level) == 1)
        return result;
    for (const Index elementIndex : elementRange)
        result.push_back({{level, elementIndex}, getElementPositions({level, elementIndex})});
    return result;
}

Level PerThreadChart::getLabelLevel() const
{
    for (const Level level : {Level::Node, Level::Process}) {
        if (getVisibleElements(level).size() > 1)
            return level;
    }
    return Level::Thread;
}

/// Prefixes a process with its node name if several nodes are visible.
QString PerThreadChart::formatBandLabel(TopologyElement element) const
{
    const Run& run = getSnapshot().getRun();
    if (element.level == Level::Process && getLabelLevel() == Level::Node)
        return run.nodeNames[run.nodeByProcess[element.index]] + " · " + formatElementId(run, element);
    return formatElementId(run, element);
}

double PerThreadChart::measureBandLabelWidth(const Canvas& canvas, Level level) const
{
    constexpr Index sampleCount = 16;
    double width = 0;
    for (Index i = 0; i <= sampleCount; ++i) {
        const Index position = m_visiblePositions.first +
                               static_cast<Index>(quint64{m_visiblePositions.size() - 1} * i / sampleCount);
        width = std::max(width, canvas.measureSmallText(
                                    formatBandLabel(getSnapshot().getRun().getAncestor(position, level))));
    }
    return std::min(width, canvas.isCompact() ? 78.0 : 120.0) + (canvas.isCompact() ? 24 : 28);
}

void PerThreadChart::drawBandLabels(const Canvas& canvas, const QRectF& margin, Level level,
                                    const std::function<QRectF(IndexRange)>& getRangeBox,
                                    Index elementsPerRow) const
{
    const double lineHeight = canvas.isCompact() ? 13 : 15;
    const Run& run = getSnapshot().getRun();
    const IndexRange elementRange = getVisibleElements(level);
    const double labelDensity =
        std::ceil(1.0 * elementRange.size() / elementsPerRow) * lineHeight / margin.height();
    const Index stride =
        elementsPerRow * static_cast<Index>(labelDensity <= 1 ? 1 : std::ceil(1.5 * labelDensity));
    double occupiedEnd = -lineHeight;
    for (Index elementIndex = elementRange.first; elementIndex < elementRange.last; elementIndex += stride) {
        const double centerY = getRangeBox(getElementPositions({level, elementIndex})).center().y();
        if (centerY - lineHeight / 2 < occupiedEnd - 2)
            continue;
        occupiedEnd = centerY + lineHeight / 2;
        canvas.drawSmallText(
            {margin.left() + 17, centerY - lineHeight / 2, margin.width() - 22, lineHeight},
            canvas.wrapText(formatBandLabel({level, elementIndex}), margin.width() - 22, 1).first(),
            Qt::AlignRight);
    }
    const QString levelName = (level == Level::Process && getLabelLevel() == Level::Node ? "node and " : "") +
                              getElementNoun(run, {level, elementRange.first});
    canvas.drawVerticalText({margin.topLeft(), QSizeF(15, margin.height())},
                            elementsPerRow > 1
                                ? "First " + levelName + (canvas.isCompact() ? "" : " of the row")
                                : capitalize(levelName));
}

std::vector<Index> PerThreadChart::downsampleOutliers(const QRectF& area, std::size_t maxCount,
                                                      const std::function<QPointF(Index)>& getAnchor) const
{
    // One marker per cell of a coarse grid keeps the chart legible and the SVG small.
    constexpr double cellSize = 11;

    const auto columns = static_cast<std::size_t>(area.right() / cellSize) + 2;
    std::vector<std::optional<Index>> grid(columns *
                                           (static_cast<std::size_t>(area.bottom() / cellSize) + 2));
    // With far more outliers than cells, color is sufficient, and positioning all markers would slow every
    // repaint.
    const bool exceedsLimit = m_outlierThreads.size() > 20 * grid.size();
    for (const Index thread : std::span(m_outlierThreads).first(exceedsLimit ? 0 : m_outlierThreads.size())) {
        const QPointF anchor = getAnchor(thread);
        const std::size_t cellIndex =
            static_cast<std::size_t>(std::clamp(anchor.y(), 0.0, area.bottom()) / cellSize) * columns +
            static_cast<std::size_t>(std::clamp(anchor.x(), 0.0, area.right()) / cellSize);
        if (!grid[cellIndex] || computePriority(thread) > computePriority(*grid[cellIndex]))
            grid[cellIndex] = thread;
    }
    std::vector<Index> threads;
    for (const std::optional<Index>& thread : grid) {
        if (thread)
            threads.push_back(*thread);
    }
    threads.resize(threads.size() <= maxCount ? threads.size() : 0);
    std::ranges::stable_sort(threads, std::greater(), [&](Index thread) { return computePriority(thread); });
    return threads;
}

std::vector<QRectF> PerThreadChart::drawMarkers(const Canvas& canvas, const QRectF& area,
                                                std::size_t maxMarkerCount,
                                                const std::function<QPointF(Index)>& getAnchor) const
{
    std::vector<Index> threads;
    std::ranges::transform(m_outlierLabels, std::back_inserter(threads), &OutlierLabel::thread);
    std::ranges::copy(downsampleOutliers(area, maxMarkerCount, getAnchor), std::back_inserter(threads));
    std::vector<QRectF> markerBoxes;
    for (const Index thread : threads) {
        const QRectF box(getAnchor(thread) - QPointF(4.5, 4.5), QSizeF(9, 9));
        if (std::ranges::any_of(markerBoxes,
                                [&](const QRectF& otherBox) { return otherBox.intersects(box); }))
            continue;
        canvas.drawMarker(getSnapshot().getOutlierClass(thread), box.center(),
                          getOutlierColor(getSnapshot().getOutlierClass(thread), canvas.getColors()));
        markerBoxes.push_back(box);
    }
    return markerBoxes;
}

void PerThreadChart::drawOutliers(const Canvas& canvas, const QRectF& area, std::size_t maxMarkerCount,
                                  const std::function<QPointF(Index)>& getAnchor,
                                  std::vector<QRectF> obstacles)
{
    std::ranges::copy(drawMarkers(canvas, area, maxMarkerCount, getAnchor), std::back_inserter(obstacles));
    std::vector<Callout> callouts;
    callouts.reserve(m_outlierLabels.size());
    for (const OutlierLabel& label : m_outlierLabels)
        callouts.push_back(
            {getAnchor(label.thread), label.texts,
             getOutlierColor(getSnapshot().getOutlierClass(label.thread), canvas.getColors())});
    drawCallouts(canvas, area, callouts, obstacles);
}

void PerThreadChart::writeThreads(CsvWriter& csv, const std::vector<const Column*>& columns) const
{
    const Run& run = getSnapshot().getRun();
    QStringList header = {"Node", capitalize(getElementNoun(run, {Level::Process, 0})), "Thread", "CPU",
                          "Mark"};
    for (const Column* column : columns)
        header << column->metric.formatTitle();
    csv.writeHeader(header);
    for (const Index position : m_visiblePositions) {
        const Index thread = getThread(position);
        const int cpu = run.placement.getMostUsedCpu(thread);
        const OutlierClass outlierClass = getSnapshot().getOutlierClass(thread);
        std::vector<CsvWriter::Cell> cells = {
            run.nodeNames[run.getThreadNode(thread)],
            formatElementId(run, run.getAncestor(thread, Level::Process)),
            formatElementId(run, {Level::Thread, thread}), cpu == noCpu ? noValue : cpu,
            outlierClass == OutlierClass::Normal ? QString()
                                                 : getOutlierClassName(getSnapshot(), outlierClass)};
        for (const Column* column : columns)
            cells.emplace_back((*column)[thread]);
        csv.writeRow(cells);
    }
}

} // namespace toposcope
