#pragma once

#include "tests/support/sample_files.h"

// The built-in examples for individual views. All are synthetic, as their titles state.
namespace toposcope::test {

/// 64 ranks, of which every sixteenth writes output. One loop has more work on a block of ranks.
Files createFunctionsExample();
/// Two nodes, of which one has a slow socket. The run starts with a serial phase.
Files createHardwareExample();
/// A strong-scaling study from 1 to 128 cores, with several ranks x threads configurations.
Files createScalingExample();

} // namespace toposcope::test
