#pragma once

#include "core/importers/common/run_builder.h"
#include "core/importers/tau/trial.h"

namespace toposcope::tau {

/// Reports the timers of `trial` to `builder` as call nodes with costs. The ThreadId of each thread is its
/// index in `trial.threads`.
void importTimerCosts(const Trial& trial, RunBuilder& builder);

} // namespace toposcope::tau
