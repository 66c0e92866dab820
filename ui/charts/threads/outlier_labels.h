#pragma once

#include "ui/charts/base/annotations.h"
#include "ui/state/view_snapshot.h"

namespace toposcope {

/// A label for one outlier, or for a group of outliers, anchored at its most extreme thread.
struct OutlierLabel {
    Index thread;
    QStringList texts; ///< alternatives, longest first; for a group, the last is only its thread count
    std::size_t threadCount = 1;
};

/// Creates labels for outliers, most severe first. Up to `maxIndividualCount` threads that form no pattern
/// are labeled individually.
class OutlierLabeler {
public:
    explicit OutlierLabeler(std::size_t maxIndividualCount) : m_maxIndividualCount(maxIndividualCount) {}

    /// `snapshot` must be the same in every call, and so must `threads` when `isZoomed` is false.
    std::vector<OutlierLabel> createLabels(const ViewSnapshot& snapshot, const std::vector<Index>& threads,
                                           bool isZoomed);

private:
    std::size_t m_maxIndividualCount;
    std::optional<std::vector<OutlierLabel>> m_unzoomedLabels;
};

/// Returns `labels` as side labels, or none for a compact chart.
std::vector<SideLabel> createSideLabels(const Canvas& canvas, const ViewSnapshot& snapshot,
                                        std::span<const OutlierLabel> labels);

} // namespace toposcope
