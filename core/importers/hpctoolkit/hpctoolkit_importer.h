#pragma once

#include "core/importers/importer.h"

namespace toposcope {

/// Returns the importer for HPCToolkit databases of version 4.
const Importer& getHpcToolkitImporter();

} // namespace toposcope
