#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/charts/functions/function_heat_map_chart.h"
#include "ui/theme/style_primitives.h"

#include <QFontMetricsF>
#include <QImage>

#include <algorithm>
#include <bit>
#include <cmath>

// The FunctionHeatMapChart methods that draw cells, borders and labels.
namespace toposcope {
namespace {

/// Calls `visitor` for each maximal range of consecutive indices below `count` that satisfy `predicate`.
template <typename Predicate, typename Visitor>
void forEachMatchingRange(Index count, const Predicate& predicate, const Visitor& visitor)
{
    for (Index first = 0; first < count; ++first) {
        Index last = first;
        while (last < count && predicate(last))
            ++last;
        if (last > first)
            visitor(IndexRange{first, last});
        first = last;
    }
}

} // namespace

QColor FunctionHeatMapChart::getEstimatedColor(const Colors& colors)
{
    return blendColors(colors.background, colors.mutedText, 0.6);
}

double FunctionHeatMapChart::measureNameWidth(const Canvas& canvas) const
{
    double width = 0;
    for (const Row& row : m_rows)
        width =
            std::max(width, Canvas::measureTextWidth(
                                getStatistics().names[row.frameId],
                                canvas.getFont(Canvas::smallFontSize, row.frameId == getSelectedFrameId())));
    return width + 8;
}

void FunctionHeatMapChart::drawFunctionNames(const Canvas& canvas, double left) const
{
    for (const Index row : getRowRange()) {
        const Index frameId = m_rows[row].frameId;
        const QRectF cells = getCellsBox({0, 1}, {row, row + 1});
        const QRectF box(left, cells.center().y() - lineHeight / 2, cells.left() - left - 6, lineHeight);
        const QFont font = canvas.getFont(Canvas::smallFontSize, frameId == getSelectedFrameId());
        canvas.drawText(box,
                        elideFunctionName(QFontMetricsF(font), getStatistics().names[frameId], box.width()),
                        isWaiting(getStatistics().getFrame(frameId).activity) ? canvas.getColors().mutedText
                                                                              : canvas.getColors().text,
                        Qt::AlignRight, font);
    }
}

void FunctionHeatMapChart::drawCells(const Canvas& canvas) const
{
    const QRectF& area = getTransform().area;
    QImage image(static_cast<int>(m_columns.getColumnCount()), static_cast<int>(m_rows.size()),
                 QImage::Format_RGB32);
    const bool hasLargeCells = area.width() / m_columns.getColumnCount() >= 6;
    for (const Index row : getRowRange()) {
        for (const Index column : IndexRange{0, m_columns.getColumnCount()}) {
            const QColor color =
                getCellColor(m_rows[row].frameId, m_rows[row].cells[column].seconds, canvas.getColors());
            image.setPixelColor(static_cast<int>(column), static_cast<int>(row), color);
            if (hasLargeCells)
                canvas.fillRect(getCellsBox({column, column + 1}, {row, row + 1}).adjusted(0, 0, -1, 0),
                                color);
        }
    }
    if (!hasLargeCells)
        canvas.drawImage(area, image);
    forEachMatchingRange(
        m_columns.getColumnCount(), [&](Index column) { return !m_hasProfile[column]; },
        [&](IndexRange columns) {
            canvas.fillRect(getCellsBox(columns, getRowRange()), canvas.getColors().offCpu);
            canvas.drawHatch(getCellsBox(columns, getRowRange()), canvas.getColors().background, false);
        });
}

void FunctionHeatMapChart::drawBorders(const Canvas& canvas) const
{
    const QRectF& area = getTransform().area;
    const Colors& colors = canvas.getColors();
    const auto isWaitingRow = [&](Index row) {
        return isWaiting(getStatistics().getFrame(m_rows[row].frameId).activity);
    };
    for (Index row = 1; row < m_rows.size(); ++row) {
        const double thickness = isWaitingRow(row) != isWaitingRow(row - 1) ? 4 : 1;
        canvas.fillRect(
            {area.left(), getCellsBox({0, 1}, {row, row + 1}).top() - thickness / 2, area.width(), thickness},
            colors.background);
    }
    for (const ThreadColumns::Block& block : m_columns.getBlocks()) {
        const QRectF box = getCellsBox(block.columns, getRowRange());
        if (block.columns.first > 0 && box.width() >= 3)
            canvas.fillRect({box.left() - 1, box.top() - lineHeight, 1, box.height() + lineHeight},
                            colors.mutedText);
    }
}

/// Draws bands below the cells for unmeasured columns and for columns that match the filter.
void FunctionHeatMapChart::drawThreadIndicators(const Canvas& canvas) const
{
    const auto getBandBox = [&](IndexRange columns, double offset, double height) {
        const QRectF cells = getCellsBox(columns, getRowRange());
        return QRectF(cells.left(), cells.bottom() + offset, std::max(1.0, cells.width() - 1), height);
    };
    forEachMatchingRange(
        m_columns.getColumnCount(),
        [&](Index column) { return m_hasProfile[column] && !m_isMeasured[column]; },
        [&](IndexRange columns) {
            canvas.fillRect(getBandBox(columns, 2, 5), getEstimatedColor(canvas.getColors()));
            canvas.drawHatch(getBandBox(columns, 2, 5), canvas.getColors().background);
        });
    if (!getSnapshot().filterMask)
        return;
    const std::vector<bool> isShown =
        m_columns.findMatchingColumns([&](Index thread) { return getSnapshot().matchesFilter(thread); });
    forEachMatchingRange(
        m_columns.getColumnCount(), [&](Index column) { return isShown[column]; },
        [&](IndexRange columns) { canvas.fillRect(getBandBox(columns, 8, 2), canvas.getColors().accent); });
}

/// Labels the processes or threads of each block at a power-of-two stride.
void FunctionHeatMapChart::drawThreadNames(const Canvas& canvas) const
{
    const Run& run = getSnapshot().getRun();
    const IndexRange threads = getSnapshot().getFocusedThreads();
    const bool spansProcesses = run.processByThread[threads.first] != run.processByThread[threads.last - 1];
    const Level level = spansProcesses ? Level::Process : Level::Thread;
    const auto getElementIndex = [&](Index column) {
        return run.getAncestor(m_columns.getFirstThread(column), level).index;
    };
    const auto measureWidth = [&](Index elementIndex) {
        return std::min(canvas.measureSmallText(formatElementId(run, {level, elementIndex})), 90.0);
    };
    const QRectF& area = getTransform().area;
    const double top = area.bottom() + indicatorBandHeight + 1;
    double occupiedEnd = area.left() - 50;
    for (const ThreadColumns::Block& block : m_columns.getBlocks()) {
        const IndexRange elementRange{getElementIndex(block.columns.first),
                                      getElementIndex(block.columns.last - 1) + 1};
        const double labelCapacity = getCellsBox(block.columns, getRowRange()).width() /
                                     (1.4 * measureWidth(elementRange.last - 1) + 8);
        const Index stride = std::bit_ceil(
            static_cast<Index>(std::clamp(std::ceil(elementRange.size() / labelCapacity), 1.0, 1e9)));
        for (const Index column : block.columns) {
            if (column > block.columns.first &&
                getElementIndex(column) / stride == getElementIndex(column - 1) / stride)
                continue;
            const Index alignedIndex = getElementIndex(column) / stride * stride;
            const Index alignedColumn =
                m_columns.getColumnIndex(run.getElementThreads({level, alignedIndex}).first);
            const Index elementIndex =
                block.columns.contains(alignedColumn) ? alignedIndex : getElementIndex(column);
            const double left = getCellsBox({column, column + 1}, getRowRange()).center().x() -
                                measureWidth(elementIndex) / 2;
            if (left < occupiedEnd || left + measureWidth(elementIndex) > area.right() + 3)
                continue;
            canvas.drawSmallText({left, top, measureWidth(elementIndex), lineHeight},
                                 formatElementId(run, {level, elementIndex}), Qt::AlignHCenter);
            const double center = left + measureWidth(elementIndex) / 2;
            canvas.drawLine({center, area.bottom()}, {center, top}, QPen(canvas.getColors().mutedText, 1));
            occupiedEnd = left + measureWidth(elementIndex) + 6;
        }
    }
    const QString levelName = getElementNoun(run, {level, getElementIndex(0)});
    const bool isByProcess = spansProcesses && run.getProcessCount() < run.getThreadCount();
    const bool hasPeerGroups =
        std::ranges::count_if(m_columns.getBlocks(), [](const ThreadColumns::Block& block) {
            return block.peerGroup != noIndex;
        }) > 1;
    const QString title = isByProcess
                              ? (hasPeerGroups ? "Threads, by cohort and " : "Threads, by ") + levelName
                              : capitalize(levelName) + (hasPeerGroups ? ", by cohort" : "");
    canvas.drawText({area.left(), top + lineHeight, area.width(), lineHeight + 1}, title,
                    canvas.getColors().text, Qt::AlignHCenter, canvas.getFont());
}

void FunctionHeatMapChart::drawBlockNames(const Canvas& canvas) const
{
    if (m_columns.getBlocks().size() == 1)
        return;
    for (const ThreadColumns::Block& block : m_columns.getBlocks()) {
        const QRectF cells = getCellsBox(block.columns, getRowRange());
        const QStringList names = {
            formatCount(block.threadCount, block.peerGroup == noIndex ? "helper" : "worker"),
            formatInteger(block.threadCount)};
        canvas.drawSmallText({cells.left(), cells.top() - lineHeight - 1, cells.width(), lineHeight},
                             canvas.findFittingText(names, cells.width() - 4), Qt::AlignHCenter);
    }
}

} // namespace toposcope
