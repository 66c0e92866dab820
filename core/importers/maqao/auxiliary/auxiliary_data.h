#pragma once

#include "core/importers/maqao/report_files.h"
#include "core/model/report.h"

namespace toposcope {

/// Requests the MPI ranks and OpenMP thread numbers for the `runs` whose topology table has none.
void requestRankLabels(AuxiliaryFiles& files, ReportRuns runs);

/// Builds a report from `runs` and the data in the auxiliary `files`. `title` may be empty.
Report buildReportWithAuxiliaryData(AuxiliaryFiles& files, const QString& title, std::vector<ReportRun> runs);

} // namespace toposcope
