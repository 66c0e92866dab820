#pragma once

#include "tests/support/scenarios.h"

#include <algorithm>
#include <array>
#include <bit>

// A synthetic call tree profile, and writers for each profiler's file format.
namespace toposcope::test {

struct SampleCall {
    enum class Kind { Work, Mpi, Barrier, Loop };

    std::string name;
    int parent = -1;
    Kind kind = Kind::Work;
    int line = 0; ///< line in solver.c; 0 for library code
};

struct SampleLocation {
    std::string host;
    int rank = 0;
    int thread = 0;
    bool isGpu = false;
};

struct CallTreeSample {
    std::string program = "solver";
    /// In depth-first order, with one root.
    std::vector<SampleCall> calls;
    std::vector<SampleLocation> locations;
    /// Returns whole microseconds, which is TAU's resolution.
    std::function<double(std::size_t call, std::size_t location)> getExclusiveSeconds;

    std::vector<std::size_t> getChildren(std::size_t call) const;
    /// Returns the index after the last descendant of `call`.
    std::size_t getSubtreeEnd(std::size_t call) const;
    double getInclusiveSeconds(std::size_t call, std::size_t location) const;
};

/// The directory of solver.c and the executable. Its login name must never appear in output.
inline const std::string sampleSourceDirectory = "/home/alice/solver/";

std::vector<SampleLocation> createLocations(RunShape shape);
/// main calls MPI_Init (1 s), solve and report. solve has 4 s, and 8 s on the last thread; it calls a barrier
/// (0.5 s) and MPI_Allreduce (2 s), which report calls too (0.25 s). main and report have 0.125 s each.
CallTreeSample createSolverSample(RunShape shape = {2, 2, 2});
/// Creates `callCount` distinct functions, of which every tenth is an MPI call.
CallTreeSample createRandomCallTree(Random& random, RunShape shape, std::size_t callCount);

struct CubeStyle {
    std::endian byteOrder = std::endian::little;
    bool isCompressed = false;      ///< both the rows and anchor.xml
    bool hasWrongChecksums = false; ///< as Score-P 8.0 and 9.4 write them
    bool hasDenseIndex = false;
    bool hasExclusiveTime = false;
    /// Adds the metric max_time, as Score-P does.
    bool hasMaxTime = false;
    /// Attributed to the root of every non-main thread, as Scalasca does for idle threads.
    double idleSeconds = 0;
};

/// Returns the archive members, with the time and one visit per call.
Files createCubeMembers(const CallTreeSample& sample, const CubeStyle& style = {});
std::string createCubex(const Files& members, const CubeStyle& style = {});
inline std::string createCubex(const CallTreeSample& sample, const CubeStyle& style = {})
{
    return createCubex(createCubeMembers(sample, style), style);
}

struct TauStyle {
    std::string metric = "TIME";
    bool hasCallPaths = true;
    std::int64_t startSeconds = 1'700'000'000;
};

Files createTauTextFiles(const CallTreeSample& sample, const TauStyle& style = {});
/// Returns the uncompressed content of a .ppk file. PAPI_TOT_INS, at 2 per microsecond, precedes the time
/// metric.
std::string createTauPacked(const CallTreeSample& sample, const TauStyle& style = {});
std::string createTauMergedXml(const CallTreeSample& sample, const TauStyle& style = {});

/// Returns meta.db and profile.db. Each thread is pinned to the CPU with its location index.
Files createHpcToolkitDatabase(const CallTreeSample& sample, const std::string& metric = "REALTIME (sec)");

template <typename Number>
void appendNumber(std::string& bytes, Number number, std::endian byteOrder = std::endian::little)
{
    auto numberBytes = std::bit_cast<std::array<char, sizeof number>>(number);
    if (byteOrder != std::endian::native)
        std::ranges::reverse(numberBytes);
    bytes.append(numberBytes.data(), numberBytes.size());
}

std::string compressGzip(const std::string& bytes);
std::string escapeXml(const std::string& text);

} // namespace toposcope::test
