#pragma once

#include "core/model/report.h"

#include <functional>

namespace toposcope::test {

struct FrameSpec {
    Frame frame; ///< without times
    std::function<double(Index thread)> getSeconds;
};

FrameSpec createComputeFrame(const QString& name, std::function<double(Index)> getSeconds,
                             SourceRange source = {});
FrameSpec createMpiFrame(const QString& name, std::function<double(Index)> getSeconds);
FrameSpec createLoopFrame(Index function, SourceRange source, std::function<double(Index)> getSeconds);

/// Creates ranks on one node, with exact times. Each thread's active and useful time are derived from
/// `frameSpecs`.
Run createProfiledRun(Index rankCount, Index threadsPerRank, const std::vector<FrameSpec>& frameSpecs);
/// Gives `thread` the profile of `originThread`, or no profile for `noIndex`.
void shareProfile(Run& run, Index thread, Index originThread);
std::shared_ptr<const Report> createReport(std::vector<Run> runs);

/// Specifies a run with a known time breakdown. Its threads wait in MPI for the slowest one.
struct RunSpec {
    QString name = "run_0";
    Index rankCount = 1;
    Index threadsPerRank = 1;
    std::vector<double> usefulSeconds = {
        10};                  ///< per thread, in "solve"; the last value applies to all remaining threads
    double serialSeconds = 0; ///< in "setup", on the first thread
    double mpiSeconds = 0;    ///< in MPI, on every thread
    double offCpuSeconds = 0;
    bool hasRankLabels = true;
};

Run createRun(const RunSpec& spec);
Report createStudyReport(const std::vector<RunSpec>& specs);
/// Assigns each thread `fraction` of its time on its CPU in `cpus`.
void pinThreads(Run& run, const std::vector<int>& cpus, float fraction = 1);

} // namespace toposcope::test
