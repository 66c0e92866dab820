#pragma once

#include "app/command.h"

namespace toposcope {

/// Prints the output of `summary` for the report at `path`. The window command falls back to it without a
/// display.
ExitStatus printSummary(const Arguments& arguments, const QString& path);

} // namespace toposcope
