#pragma once

#include "core/importers/table/text/text_scanner.h"
#include "core/io/file_system.h"

#include <map>

namespace toposcope {

/// Files whose names differ only in a number, such as one file per rank. Maps each path to the context
/// derived from its name.
using FileSeries = std::map<QString, TextContext>;

/// Returns the series of timing files in `directory`, or of same-named files in numbered subdirectories.
/// Returns an empty map if there is none.
FileSeries findFileSeries(const FileSystem& fileSystem, const QString& directory, const QStringList& files,
                          const ImportOptions& options);

} // namespace toposcope
