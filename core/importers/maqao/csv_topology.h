#pragma once

#include "core/importers/common/resource_limiter.h"
#include "core/importers/maqao/report_files.h"

namespace toposcope {

/// Returns true if the lprof CSV files list the threads of run `runIndex`.
bool hasProfilerCsvFiles(ReportFiles& files, int runIndex);

/// Reads the runs of an experiment without a topology page from its CSV files. A corrupt run is reported in a
/// note on the other runs. Throws ReadError if no run is readable.
std::vector<ReportRun> readRunsFromCsv(AuxiliaryFiles& files, ResourceLimiter& limiter);

} // namespace toposcope
