#pragma once

#include "core/importers/tau/trial.h"
#include "core/io/progress.h"

namespace toposcope::tau {

bool isPackedFile(QByteArrayView head);

/// Reads the content of ParaProf's .ppk file. Throws ReadError.
Trial readPackedFile(std::string_view bytes, Progress& progress);

} // namespace toposcope::tau
