#pragma once

#include "core/model/report.h"

namespace toposcope {

/// Returns true if `pattern` matches the whole name of `function`, with or without its parameter list. `*`
/// matches any text.
bool matchesFunctionPattern(const QString& pattern, const QString& function);

/// Returns `report` with the time in the functions that match `patterns`, and in their loops, counted as
/// waiting. No profiler can distinguish a program's busy-wait functions from work. A pattern without a match
/// adds a diagnostic.
Report applyWaitingPatterns(Report report, const QStringList& patterns);

} // namespace toposcope
