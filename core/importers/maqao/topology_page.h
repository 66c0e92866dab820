#pragma once

#include "core/importers/common/resource_limiter.h"
#include "core/importers/maqao/report_run.h"
#include "core/io/text_input.h"

namespace toposcope {

struct TopologyPage {
    QString title;
    std::vector<ReportRun> runs; ///< empty if the page is not a topology page
};

/// Reads all runs. An empty or corrupt run is skipped with a diagnostic. Throws ReadError if no run is
/// readable.
TopologyPage readTopologyPage(TextInput& input, ResourceLimiter& limiter);

} // namespace toposcope
