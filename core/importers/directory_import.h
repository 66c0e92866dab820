#pragma once

#include "core/importers/importer.h"

#include <vector>

namespace toposcope {

struct DiscoveredInput {
    const Importer* importer = nullptr;
    QString path;
    /// The path from which the run name is derived: the directory if this is its only input, otherwise
    /// `path`.
    QString namingPath;
};

struct DiscoveryResult {
    std::vector<DiscoveredInput> inputs; ///< in natural order, deduplicated by canonical path
    Diagnostics diagnostics;             ///< on the subtrees that were not searched
    QString unsupportedReason;           ///< the first non-empty `Importer::getUnsupportedReason`
};

/// Queries every importer for inputs in `root` and its subdirectories.
DiscoveryResult findInputs(const FileSystem& fileSystem, const QString& root, Progress& progress);

/// Returns a short, unique name for each of `inputs`.
QStringList createUniqueNames(const std::vector<DiscoveredInput>& inputs);

/// Reads all inputs in and below `root` into one report. An unreadable input is skipped and reported in a
/// diagnostic. Throws ReadError if no input is readable.
Report readDirectory(const QString& root, const ImportContext& context);

/// Moves the runs of `report` into `mergedReport`. They are named `name`, or "`name`/RUN" if there are
/// several.
void appendReport(Report& mergedReport, Report report, const QString& name);

/// Reads `path` with `importer`, and assigns default names and format keys to runs that lack them.
Report readInput(const Importer& importer, const QString& path, const ImportContext& context);

} // namespace toposcope
