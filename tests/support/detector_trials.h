#pragma once

#include "tests/support/scenarios.h"

#include <array>

// Injects faults into generated runs and counts how many the findings detect.
namespace toposcope::test {

/// Noise applied to each thread's 20 s of useful time in a run of 28 s.
struct NoiseProfile {
    const char* name;
    double normal = 0;
    double exponential = 0;
    double period = 0;
};

inline constexpr std::array noiseProfiles = {
    NoiseProfile{"1% normal", 0.01},           NoiseProfile{"2% normal", 0.02},
    NoiseProfile{"1% exponential", 0, 0.01},   NoiseProfile{"1 ms samples", 0, 0, 0.001},
    NoiseProfile{"5 ms samples", 0, 0, 0.005}, NoiseProfile{"25 ms samples", 0, 0, 0.025},
};

enum class Fault {
    None,
    Straggler,
    Underloaded,
    SerialMainThreads,
    SlowRank,
    SlowNode,
    SlowThreadIndex,
    SlowHalf
};

struct DetectionScore {
    std::size_t runCount = 0;
    std::size_t injectedCount = 0;
    std::size_t detectedCount = 0;
    /// Runs in which one finding identified at least 90% of the faulty threads as a group.
    std::size_t groupDetectionCount = 0;
    /// Runs in which a load balance finding named a thread without a fault.
    std::size_t falsePositiveCount = 0;
};

/// Faulty threads deviate by the fraction `faultMagnitude`. Scores no run if `shape` does not support
/// `fault`.
DetectionScore runTrials(RunShape shape, const NoiseProfile& noise, Fault fault, double faultMagnitude,
                         std::size_t runCount);

} // namespace toposcope::test
