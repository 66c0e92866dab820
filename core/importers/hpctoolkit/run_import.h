#pragma once

#include "core/importers/hpctoolkit/meta_db.h"
#include "core/importers/importer.h"

namespace toposcope::hpctoolkit {

/// Reads the threads and values of `profileFile`, which is the profile.db that belongs to `meta`. Throws
/// ReadError, also if the database has no time of CPU threads.
Run importRun(const MetaDb& meta, const RandomAccessFile& profileFile, const ImportContext& context);

} // namespace toposcope::hpctoolkit
