#pragma once

#include "core/importers/importer.h"

namespace toposcope {

const Importer& getTableImporter();

} // namespace toposcope
