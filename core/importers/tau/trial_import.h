#pragma once

#include "core/importers/importer.h"
#include "core/importers/tau/trial.h"

namespace toposcope::tau {

/// Converts `trial` to a report with one run. Throws ReadError.
Report importTrial(Trial trial, const ImportContext& context);

} // namespace toposcope::tau
