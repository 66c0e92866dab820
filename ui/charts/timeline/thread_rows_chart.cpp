#include "ui/charts/timeline/thread_rows_chart.h"

#include <cmath>

namespace toposcope {

QColor getActivityColor(double activity, const Colors& colors)
{
    return blendColors(blendColors(colors.background, colors.normal, 0.1),
                       blendColors(colors.normal, colors.text, 0.25),
                       std::isnan(activity) ? 0 : std::clamp(activity, 0.0, 1.0));
}

Index ThreadRowsChart::computeRowCount(double height) const
{
    constexpr double minRowHeight = 1.5;
    return static_cast<Index>(std::clamp<double>(height / minRowHeight, 1, getVisiblePositions().size()));
}

QRectF ThreadRowsChart::getPositionsBox(IndexRange positions) const
{
    return m_rows.getBox({0, 1}, {getSlotIndex(positions.first, m_rows.rowCount),
                                  getSlotIndex(positions.last - 1, m_rows.rowCount) + 1});
}

QRectF ThreadRowsChart::getBoundingBox(TopologyElement element) const
{
    const IndexRange positions = getElementPositions(element);
    return positions.size() == 0 ? QRectF() : getPositionsBox(positions).adjusted(0, -1, 0, 1);
}

void ThreadRowsChart::drawGroupSeparators(const Canvas& canvas) const
{
    for (const auto& [level, width] :
         {std::pair(Level::Thread, 1.0), {Level::Process, 1.0}, {Level::Node, 3.0}}) {
        const bool separatesThreads =
            level == Level::Process && m_rows.area.height() >= 7.0 * getVisiblePositions().size() &&
            getSnapshot().getRun().getThreadCount() > getSnapshot().getRun().getProcessCount();
        for (const Band& band : getBands(level, static_cast<Index>(m_rows.area.height() / (7 * width)))) {
            const double y = std::round(getPositionsBox(band.positions).top());
            if (y > m_rows.area.top())
                canvas.fillRect({m_rows.area.left(), y - std::floor(width / 2), m_rows.area.width(),
                                 separatesThreads ? 2 : width},
                                canvas.getColors().background);
        }
    }
}

void ThreadRowsChart::drawRowLabels(const Canvas& canvas, double left) const
{
    drawBandLabels(canvas, {QPointF(left, m_rows.area.top()), m_rows.area.bottomLeft()}, getLabelLevel(),
                   [&](IndexRange positions) { return getPositionsBox(positions); });
}

} // namespace toposcope
