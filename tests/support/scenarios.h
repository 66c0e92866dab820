#pragma once

#include "tests/support/sample_files.h"

#include <random>

namespace toposcope::test {

/// A seeded generator whose output is identical with every standard library.
class Random {
public:
    explicit Random(std::uint64_t seed) : m_engine(seed) {}

    double drawUniform() { return (static_cast<double>(m_engine() >> 11U) + 0.5) * 0x1p-53; }
    std::size_t drawIndex(std::size_t end) { return m_engine() % end; }
    double drawNormal();
    /// Returns a value with mean 0 and standard deviation 1, like `drawNormal`, but with a long right tail.
    double drawExponential();

private:
    std::mt19937_64 m_engine;
};

/// Returns 50 s per thread with 1% noise, one slow node if there are more than three, and `slowFraction` of
/// the threads (at least one) 30% slower.
SampleRun createNoisyRun(RunShape shape, double slowFraction = 0, std::uint64_t seed = 1);

/// Any shape up to 4 x 4 x 6, with times from 0.01 s to hours.
SampleRun createRandomRun(Random& random);

/// The built-in example: a hybrid run with a slow rank, a straggler and an underloaded thread.
SampleRun createExampleRun();
Files createHybridExample();

} // namespace toposcope::test
