#pragma once

#include "ui/state/view_snapshot.h"

namespace toposcope {

/// Writes a report on numbered A4 pages to `path`. It covers the entire run, ignoring the filter and focus.
/// Throws WriteError, also if `path` is an input of `snapshot` or one of `protectedFiles`.
void exportPdfReport(ViewSnapshot snapshot, const QString& path, const QStringList& protectedFiles = {});

} // namespace toposcope
