#pragma once

#include "core/importers/cube/container.h"
#include "core/model/frame.h"
#include "core/model/ids.h"

namespace toposcope::cube {

struct MetricDefinition {
    QString id;
    QString name;
    QString label;
    QString valueType;
    QString unit;
    /// True if a call path's value includes those of its descendants.
    bool isInclusive = false;
    /// True for a child of another metric, or a metric that Cube hides.
    bool isSubmetric = false;
};

struct Region {
    QString name;
    QString paradigm;
    QString role;
    SourceRange source;
};

struct CpuThread {
    Index node = 0; ///< in `Anchor::nodeNames`
    int process = 0;
    int thread = 0;
    int ompRank = noRank;
    Index location = 0; ///< its column in a row of values
};

struct CallPath {
    Index region = 0;
    Index parent = noIndex;
};

/// The definitions in anchor.xml.
struct Anchor {
    QString creator;
    std::vector<MetricDefinition> metrics;
    std::vector<Region> regions;
    /// In depth-first order, so a parent precedes its children.
    std::vector<CallPath> callPaths;

    QStringList nodeNames;
    std::vector<CpuThread> threads;
    /// The (process, thread) numbers of the locations that are not CPU threads.
    std::vector<std::pair<int, int>> otherLocations;
    /// Includes the locations that are not CPU threads.
    Index locationCount = 0;
    Index gpuStreamCount = 0;
    bool hasRanks = false;
    /// Score-P can be configured to store the sum of several threads as one location.
    bool hasAggregatedThreads = false;

    /// Returns null if no metric has `name`.
    const MetricDefinition* findMetric(QStringView name) const;
};

/// Throws ReadError.
Anchor readAnchor(const Container& container, Progress& progress);

} // namespace toposcope::cube
