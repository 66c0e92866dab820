#pragma once

#include "core/importers/maqao/report_files.h"

namespace toposcope {

/// Requests each thread's activity per equal time slice. The wall time of `runs` must already be set.
void requestTimeSlices(AuxiliaryFiles& files, ReportRuns runs);

} // namespace toposcope
