#pragma once

#include "core/importers/tau/trial.h"
#include "core/io/progress.h"

#include <QIODevice>

namespace toposcope::tau {

bool isMergedXml(QByteArrayView head);

/// Reads tauprofile.xml. Throws ReadError.
Trial readMergedXml(QIODevice& file, Progress& progress);

} // namespace toposcope::tau
