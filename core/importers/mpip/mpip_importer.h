#pragma once

#include "core/importers/importer.h"

namespace toposcope {

/// Returns the importer for mpiP's text report: each rank's time and its MPI time.
const Importer& getMpipImporter();

} // namespace toposcope
