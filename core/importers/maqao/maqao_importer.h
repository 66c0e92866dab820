#pragma once

#include "core/importers/importer.h"

namespace toposcope {

const Importer& getMaqaoImporter();

} // namespace toposcope
