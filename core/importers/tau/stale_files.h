#pragma once

#include "core/importers/tau/trial.h"

// TAU overwrites only the files of the new run, so those of an earlier, larger run stay in the directory.
namespace toposcope::tau {

/// Throws ReadError if the timestamps prove that the threads of `trial`, which are sorted by address, belong
/// to several runs. Adds a diagnostic if clock skew between hosts is the only other explanation.
void checkForStaleFiles(Trial& trial);

/// Returns true if the trials of two metrics were measured in different runs.
bool areDifferentRuns(const Trial& lhs, const Trial& rhs);

} // namespace toposcope::tau
