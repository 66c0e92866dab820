#include "ui/charts/scaling/study_chart.h"

#include "core/report/messages/study_text.h"
#include "core/report/tables/study_tables.h"

#include <QFontMetricsF>
#include <QLineF>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace toposcope {

RunRowLayout::RunRowLayout(const Canvas& canvas, QStringList labels, Zoom zoom, QSizeF availableSize)
    : m_canvas(canvas), m_labels(std::move(labels)),
      m_labelWidth(std::min(170.0, 0.28 * availableSize.width())),
      m_visibleRows(zoom.getVisibleRange({0, static_cast<Index>(m_labels.size())})),
      m_rowHeight(std::min(64.0, (availableSize.height() - 6) / m_visibleRows.size()))
{
}

qsizetype RunRowLayout::getLabelStride() const
{
    return canFitText() ? 1 : static_cast<qsizetype>(std::ceil(1.1 * textHeight / m_rowHeight));
}

Axis RunRowLayout::createAxis() const
{
    const QFontMetricsF metrics(m_canvas.getFont(Canvas::smallFontSize));
    Axis axis{{}, -static_cast<double>(getEndRow()), -static_cast<double>(getFirstRow())};
    for (qsizetype row = getEndRow() - 1; row >= getFirstRow(); row -= getLabelStride()) {
        // Run names usually differ in their suffixes.
        axis.ticks.push_back({-0.5 - static_cast<double>(row),
                              metrics.elidedText(m_labels[row], Qt::ElideMiddle, m_labelWidth)});
    }

    return axis.disableGrid();
}

QRectF RunRowLayout::getRowBox(const PlotTransform& transform, qsizetype row, qsizetype count)
{
    return {QPointF(transform.area.left(), transform.toPixelY(-static_cast<double>(row))),
            QPointF(transform.area.right(), transform.toPixelY(-static_cast<double>(row + count)))};
}

double RunRowLayout::getMinZoomSize(std::size_t rowCount)
{
    constexpr double minRowCount = 12;
    return std::min(1.0, minRowCount / static_cast<double>(rowCount));
}

QString StudyChart::getMissingDataMessage() const
{
    return getSnapshot().study
               ? QString()
               : "This chart sets several runs side by side, and this report has one. Open a scaling "
                 "study, or a folder of reports.";
}

void StudyChart::prepareLayout(QSizeF /*size*/)
{
    m_hitTargets.clear();
    if (getSnapshot().study && m_table.rows.empty())
        m_table = createScalingTable(getStudy());
}

std::vector<std::size_t> StudyChart::getSortedRuns() const
{
    std::vector<std::size_t> order(getStudy().entries.size());
    std::iota(order.begin(), order.end(), 0);
    const auto getSortKey = [this](std::size_t run) {
        const Entry& entry = getStudy().entries[run];
        const bool isReference =
            entry.repeatGroup == getStudy().entries[getStudy().referenceIndex].repeatGroup;
        const bool isRanked = getStudy().kind == StudyKind::Variants && getStudy().medianRuns.size() > 2;
        return std::tuple(entry.configuration.computeThreadCount,
                          entry.configuration.processCount * getStudy().isScaling(),
                          isRanked ? entry.repeats.medianSeconds : !isReference, entry.repeatGroup);
    };
    std::ranges::stable_sort(order, {}, getSortKey);
    return order;
}

HitResult StudyChart::hitTest(QPointF point) const
{
    const auto computeDistance = [&](const auto& target) {
        return std::pair(!target.first.contains(point), QLineF(point, target.first.center()).length());
    };
    const auto nearest = std::ranges::min_element(m_hitTargets, {}, computeDistance);
    if (nearest == m_hitTargets.end() || !nearest->first.contains(point))
        return {};
    const Table::Row& row = m_table.rows[nearest->second];
    const QStringList cells = row.formatCells();
    HitResult hit{{cells.front().contains(row.description) ? cells.front()
                                                           : cells.front() + " (" + row.description + ')'},
                  nearest->first,
                  {},
                  nearest->second};
    for (const auto& [column, text] : std::views::zip(m_table.columns, cells) | std::views::drop(1))
        hit.tooltip << column.title + ": " + text;
    return hit;
}

QRectF StudyChart::getBoundingBox(TopologyElement /*element*/) const
{
    const auto currentTarget =
        std::ranges::find(m_hitTargets, getSnapshot().source.index, &std::pair<QRectF, std::size_t>::second);
    return currentTarget == m_hitTargets.end() ? QRectF() : currentTarget->first;
}

void StudyChart::writeCsvData(CsvWriter& csv) const
{
    csv.writeHeader({"run", "processes", "workers", getDurationSourceName(getStudy().durationSource) + " (s)",
                     "speed-up", "efficiency"});
    for (const std::size_t run : getSortedRuns()) {
        const Entry& entry = getStudy().entries[run];
        csv.writeRow({getRunLabel(run), 1.0 * entry.configuration.processCount,
                      1.0 * entry.configuration.computeThreadCount, entry.durationSeconds,
                      getStudy().getSpeedup(entry), getStudy().getEfficiency(entry)});
    }
}

} // namespace toposcope
