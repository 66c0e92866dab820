#pragma once

#include "core/importers/importer.h"

namespace toposcope {

/// Returns the importer for the .cubex profiles of Score-P and Scalasca.
const Importer& getCubeImporter();

} // namespace toposcope
