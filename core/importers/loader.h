#pragma once

#include "core/importers/import_options.h"
#include "core/io/progress.h"
#include "core/model/report.h"

#include <QIODevice>

// Entry points of the importers. Both throw ReadError, or OperationCanceled if `progress` is canceled.
namespace toposcope {

/// Loads a file, directory or archive. `path` may be a `file:` URL, or "-" for standard input.
Report loadReport(const QString& path, Progress& progress, const ImportOptions& options = {});

/// Loads from `stream`, such as pasted text. `name` identifies the input in messages.
Report loadReport(QIODevice& stream, const QString& name, Progress& progress,
                  const ImportOptions& options = {});

} // namespace toposcope
