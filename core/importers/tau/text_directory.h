#pragma once

#include "core/importers/importer.h"
#include "core/importers/tau/trial.h"

namespace toposcope::tau {

/// Returns the thread ID in a name such as profile.3.0.1.
std::optional<ThreadAddress> parseProfileFileName(const QString& name);
/// With several metrics, TAU writes one MULTI__ directory for each.
bool isMetricDirectory(const QString& name);

/// Reads the profile.N.C.T files of `directory`, or of its MULTI__ directories, and appends their paths to
/// `files`. Throws ReadError, also if they belong to several runs.
Trial readTextDirectory(const QString& directory, const ImportContext& context, QStringList& files);
/// Reads one such file on its own, as from a pipe.
Trial readSingleTextFile(QIODevice& file, Progress& progress);

} // namespace toposcope::tau
