#pragma once

#include "core/analysis/layout/hardware_usage.h"

#include <QRectF>

namespace toposcope {

/// Lays out nodes, sections and CPUs in a box, maximizing the CPU cell size. The CPUs of a core are stacked
/// vertically. Node indices are relative to the first visible node.
class NodeGrid {
public:
    static constexpr double lineHeight = 15;

    NodeGrid(const NodeLayout& layout, Index nodeCount, const QRectF& box);

    /// Returns true if each CPU cell is at least 9 x 9 pixels.
    bool hasMinCellSize() const { return m_shape.cellSize.width() >= 9 && m_shape.cellSize.height() >= 9; }
    bool hasNodeLabels() const { return m_nodeCount > 1; }
    bool hasSectionLabels() const { return m_hasSectionLabels; }
    QSizeF getCellSize() const { return m_shape.cellSize; }

    QRectF getNodeBox(Index node) const;
    QRectF getSectionBox(Index node, Index section) const;
    QRectF getCoreBox(Index node, Index core) const;
    QRectF getCpuBox(Index node, Index slot) const;

private:
    struct GridShape {
        Index nodeColumns = 1;
        Index sectionColumns = 1;
        Index coreColumns = 1;
        QSizeF cellSize = {0, 0};
    };

    std::vector<Index> getSectionColumnCandidates() const;
    /// Sets `shape.cellSize` and returns a score for `shape`; higher is better.
    double fitShape(GridShape& shape) const;
    QSizeF computeSectionSize(const GridShape& shape) const;
    QSizeF computeNodeSize(const GridShape& shape) const;
    QSizeF computeTotalSize(const GridShape& shape) const;

    const NodeLayout& m_layout;
    Index m_nodeCount;
    QRectF m_box;
    Index m_maxCoreCount = 1;    ///< per section
    Index m_maxSiblingCount = 1; ///< per core
    bool m_hasSectionLabels = false;
    GridShape m_shape;
};

} // namespace toposcope
