#pragma once

#include "core/importers/importer.h"

namespace toposcope {

/// Returns the importer for TAU's profile.N.C.T files, packed profiles and merged XML.
const Importer& getTauImporter();

} // namespace toposcope
