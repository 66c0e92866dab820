#pragma once

#include "core/importers/maqao/report_files.h"

namespace toposcope {

/// Requests the CPU topology of a node from the lstopo diagram, or else from the lscpu output.
void requestCpuTopology(AuxiliaryFiles& files, ReportRuns runs);

/// Requests the CPUs that each thread ran on, from the lprof CSV file or else from the page generated from
/// it.
void requestPlacement(AuxiliaryFiles& files, ReportRuns runs);

} // namespace toposcope
