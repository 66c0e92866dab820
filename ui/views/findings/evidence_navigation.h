#pragma once

#include "ui/state/view_state.h"

// Navigation to the view that shows the evidence for a result. Each call is one history entry.
namespace toposcope {

/// Shows the evidence for `finding` on the primary metric, filtered to its threads.
void showEvidence(ViewState& state, const Finding& finding);
/// Shows the evidence for `part` over the entire run.
void showEvidence(ViewState& state, TimeComponent part);

} // namespace toposcope
