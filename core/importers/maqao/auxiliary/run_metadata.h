#pragma once

#include "core/importers/maqao/report_files.h"
#include "core/importers/maqao/report_run.h"
#include "core/io/text_input.h"

namespace toposcope {

namespace index_key {
inline const QString totalTime = "Total Time (s)";
inline const QString version = "MAQAO version";
inline const QString cpuModel = "Model Name";
inline const QString architecture = "Architecture";
inline const QString microArchitecture = "Micro Architecture";
inline const QString cores = "Number of Cores";
inline const QString sockets = "Number of sockets";
inline const QString coresPerSocket = "Number of cores per socket";
inline const QString hyperthreading = "Hyperthreading";
} // namespace index_key

/// Stores each run's values for the `index_key` keys, and the warnings about filtered threads. Throws
/// ReadError if the page's report title differs from `title`.
void readIndexPage(TextInput& input, const QString& title, ReportRuns runs);

/// Requests the summary files of each run. `title` is the topology page's title, or empty.
void requestRunMetadata(AuxiliaryFiles& files, const QString& title, ReportRuns runs);

/// Sets the wall time, measurement, hardware counts and warnings of `run` from the metadata read.
void applyRunMetadata(ReportRun& run);

} // namespace toposcope
