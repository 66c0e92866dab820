#pragma once

#include "core/io/progress.h"

#include <QStringList>

// Access to the user's source files, which a profile references but does not contain.
namespace toposcope {

inline constexpr qint64 maxSourceFileBytes = qint64{8} << 20;
inline constexpr int maxSearchedFileCount = 500'000;

/// Returns the local paths of `file`: the same-named files under `root` with the longest common path suffix,
/// or else `file` itself if it exists. `root` may be empty. Throws OperationCanceled.
QStringList findSourceFiles(const QString& file, const QString& root, Progress& progress);

/// Throws ReadError unless `path` is a regular text file of at most `maxSourceFileBytes` bytes.
QStringList readSourceLines(const QString& path);

} // namespace toposcope
