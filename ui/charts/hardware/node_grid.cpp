#include "ui/charts/hardware/node_grid.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

constexpr double coreGap = 2;
constexpr double padding = 3;
constexpr double sectionGap = 4;
constexpr QSizeF nodeGap(12, 5);
constexpr QSizeF maxCellSize(104, 84);

Index computeRowCount(Index count, Index columns)
{
    return (count + columns - 1) / columns;
}

QSizeF computeGridSize(QSizeF itemSize, QSizeF gap, Index count, Index columns)
{
    return {columns * (itemSize.width() + gap.width()) - gap.width(),
            computeRowCount(count, columns) * (itemSize.height() + gap.height()) - gap.height()};
}

QRectF computeGridCell(QPointF corner, QSizeF itemSize, QSizeF gap, Index position, Index columns)
{
    const Index row = position / columns;
    return {corner + QPointF(position % columns * (itemSize.width() + gap.width()),
                             row * (itemSize.height() + gap.height())),
            itemSize};
}

} // namespace

NodeGrid::NodeGrid(const NodeLayout& layout, Index nodeCount, const QRectF& box)
    : m_layout(layout), m_nodeCount(nodeCount), m_box(box)
{
    for (const NodeLayout::Section& section : layout.getSections()) {
        m_maxCoreCount = std::max(m_maxCoreCount, section.cores.size());
        m_hasSectionLabels = m_hasSectionLabels || section.socket >= 0 || section.numaDomain >= 0;
    }
    for (Index core = 0; core < layout.getCoreCount(); ++core)
        m_maxSiblingCount = std::max(m_maxSiblingCount, layout.getCoreSlots(core).size());
    if (100.0 * nodeCount * layout.getSlotCount() > box.width() * box.height())
        return;
    double bestScore = 0;
    for (Index nodeColumns = 1; nodeColumns <= std::min<Index>(nodeCount, 16); ++nodeColumns) {
        for (const Index sectionColumns : getSectionColumnCandidates()) {
            for (Index coreRows = 1; coreRows <= std::min<Index>(m_maxCoreCount, 32); ++coreRows) {
                GridShape shape{nodeColumns, sectionColumns, computeRowCount(m_maxCoreCount, coreRows)};
                if (const double score = fitShape(shape); score > bestScore)
                    std::tie(bestScore, m_shape) = std::pair(score, shape);
            }
        }
    }
    m_box.translate(std::floor((box.width() - computeTotalSize(m_shape).width()) / 2), 0);
}

/// Returns the column counts for which the sections of a socket form a rectangle.
std::vector<Index> NodeGrid::getSectionColumnCandidates() const
{
    const auto& sections = m_layout.getSections();
    const auto count = static_cast<Index>(sections.size());
    const auto sectionsPerSocket = static_cast<Index>(
        std::ranges::count(sections, sections.front().socket, &NodeLayout::Section::socket));
    std::vector<Index> candidates;
    for (Index columns = 1; columns <= count; ++columns) {
        if (count % columns == 0 &&
            (columns % sectionsPerSocket == 0 || sectionsPerSocket % columns == 0 || columns == count))
            candidates.push_back(columns);
    }
    return candidates;
}

double NodeGrid::fitShape(GridShape& shape) const
{
    // The total size is linear in the cell size.
    shape.cellSize = {0, 0};
    const QSizeF fixedSize = computeTotalSize(shape);
    shape.cellSize = {1, 1};
    const QSizeF sizePerCellUnit = computeTotalSize(shape) - fixedSize;
    const double width =
        std::min(maxCellSize.width(), (m_box.width() - fixedSize.width()) / sizePerCellUnit.width());
    const double height =
        std::min(maxCellSize.height(), (m_box.height() - fixedSize.height()) / sizePerCellUnit.height());
    shape.cellSize = {std::floor(std::min(width, 2.6 * height)), std::floor(std::min(height, 1.5 * width))};
    if (shape.cellSize.isEmpty())
        return 0;
    // Prefer full rows and vertically stacked nodes, which are easier to compare.
    const double regularityFactor =
        (m_maxCoreCount % shape.coreColumns == 0 ? 1 : 0.75) * (shape.nodeColumns == 1 ? 1 : 0.85);
    const bool namesFit = !m_hasSectionLabels || computeSectionSize(shape).width() >= 70;
    return regularityFactor * (namesFit ? 1 : 0.5) *
           std::min(shape.cellSize.width(), 1.5 * shape.cellSize.height()) *
           std::pow(shape.cellSize.width() * shape.cellSize.height(), 0.1);
}

QSizeF NodeGrid::computeSectionSize(const GridShape& shape) const
{
    const QSizeF core(shape.cellSize.width(), shape.cellSize.height() * m_maxSiblingCount);
    return computeGridSize(core, {coreGap, coreGap}, m_maxCoreCount, shape.coreColumns) +
           QSizeF(2 * padding, padding + (m_hasSectionLabels ? lineHeight + 1 : padding));
}

QSizeF NodeGrid::computeNodeSize(const GridShape& shape) const
{
    return computeGridSize(computeSectionSize(shape), {sectionGap, sectionGap},
                           static_cast<Index>(m_layout.getSections().size()), shape.sectionColumns) +
           QSizeF(0, hasNodeLabels() ? lineHeight + 1 : 0);
}

QSizeF NodeGrid::computeTotalSize(const GridShape& shape) const
{
    return computeGridSize(computeNodeSize(shape), nodeGap, m_nodeCount, shape.nodeColumns);
}

QRectF NodeGrid::getNodeBox(Index node) const
{
    return computeGridCell(m_box.topLeft(), computeNodeSize(m_shape), nodeGap, node, m_shape.nodeColumns);
}

QRectF NodeGrid::getSectionBox(Index node, Index section) const
{
    return computeGridCell(getNodeBox(node).topLeft() + QPointF(0, hasNodeLabels() ? lineHeight + 1 : 0),
                           computeSectionSize(m_shape), {sectionGap, sectionGap}, section,
                           m_shape.sectionColumns);
}

QRectF NodeGrid::getCoreBox(Index node, Index core) const
{
    const auto& sections = m_layout.getSections();
    const auto section = std::ranges::upper_bound(sections, core, {},
                                                  [](const auto& candidate) { return candidate.cores.last; });
    const QPointF corner = getSectionBox(node, static_cast<Index>(section - sections.begin())).topLeft() +
                           QPointF(padding, m_hasSectionLabels ? lineHeight + 1 : padding);
    QRectF box =
        computeGridCell(corner, {m_shape.cellSize.width(), m_shape.cellSize.height() * m_maxSiblingCount},
                        {coreGap, coreGap}, core - section->cores.first, m_shape.coreColumns);
    box.setHeight(m_shape.cellSize.height() * m_layout.getCoreSlots(core).size());
    return box;
}

QRectF NodeGrid::getCpuBox(Index node, Index slot) const
{
    const Index core = m_layout.getCoreIndex(slot);
    const QPointF corner = getCoreBox(node, core).topLeft();
    return {corner + QPointF(0, (slot - m_layout.getCoreSlots(core).first) * m_shape.cellSize.height()),
            m_shape.cellSize};
}

} // namespace toposcope
