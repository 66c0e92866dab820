#pragma once

#include "core/model/run.h"

#include <span>

namespace toposcope {

// The diagnostics that every command, view and export shows, the most severe first.

Diagnostics collectDiagnostics(const Run& run);
/// For a study. A message that does not apply to all `runs` starts with the names of its runs.
Diagnostics collectDiagnostics(std::span<const Run* const> runs);
/// For a comparison. A message that applies to only one run starts with "Before" or "After".
Diagnostics collectDiagnostics(const Run& before, const Run& after);

/// Returns "Note" or "Warning".
QString getSeverityLabel(Diagnostic::Severity severity);

} // namespace toposcope
