#pragma once

#include "core/analysis/comparison/comparison.h"
#include "core/report/messages/breakdown_text.h"

namespace toposcope {

/// The text of a comparison. Each field is self-contained.
struct ComparisonText {
    QString headline;     ///< the change in duration, and the component that changed most
    bool isNormal = true; ///< true unless the duration increased significantly
    QStringList details;  ///< sentences on other changed components, the pairing, and the slow threads
    QStringList notes;    ///< the limitations of the comparison
};

ComparisonText formatComparison(const Comparison& comparison);

ComponentNames createComponentNames(const Comparison& comparison);
/// Returns a clause such as "16 threads are paired by rank", or the reason why none are paired.
QString formatPairing(const Comparison& comparison);

/// The resolved, unchanged or new findings, one line each.
struct FindingStatusGroup {
    QString heading;
    QStringList findings;
};
std::vector<FindingStatusGroup> groupFindingsByStatus(const Comparison& comparison);

/// Returns after minus before in the primary metric, as a column of the later run.
Column createDeltaColumn(const Comparison& comparison);

} // namespace toposcope
