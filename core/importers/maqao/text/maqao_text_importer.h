#pragma once

#include "core/importers/importer.h"

namespace toposcope {

/// Returns the importer for the topology page as text, copied from a browser or downloaded as CSV.
const Importer& getMaqaoTextImporter();

} // namespace toposcope
