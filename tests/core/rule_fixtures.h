#pragma once

#include "tests/support/run_fixtures.h"

#include <algorithm>

// Runs that trigger the rules, for the tests of the findings and of their text.
namespace toposcope::test {

using SecondsFunction = std::function<double(Index)>;

inline SecondsFunction createConstantTime(double seconds)
{
    return [seconds](Index) { return seconds; };
}

inline FrameSpec createLibraryFunction(const QString& name, const QString& module, SecondsFunction getSeconds)
{
    return {{name, module, {}, classifyFrame(name, module)}, std::move(getSeconds)};
}

inline void setColumn(toposcope::Run& run, QStringView key, const SecondsFunction& getValue)
{
    std::erase_if(run.columns, [&](const Column& column) { return column.metric.key == key; });
    Column& column = run.columns.emplace_back(Column{getKnownMetric(key), {}});
    std::ranges::transform(run.getThreads(), std::back_inserter(column.values), getValue);
}

/// Returns a run whose threads compute and then spin-wait in `runtimeMetric` until `durationSeconds`, as
/// measured by a CPU clock.
inline toposcope::Run createSpinWaitRun(Index rankCount, Index threadCount,
                                        const SecondsFunction& getWorkSeconds, double durationSeconds,
                                        QStringView runtimeMetric = metric::mpiTime)
{
    const SecondsFunction getWaitSeconds = [=](Index thread) {
        return durationSeconds - getWorkSeconds(thread);
    };
    const bool isMpi = runtimeMetric == metric::mpiTime;
    toposcope::Run run =
        createProfiledRun(rankCount, threadCount,
                          {createComputeFrame("solve", getWorkSeconds),
                           createLibraryFunction(isMpi ? "MPI_Wait" : "gomp_barrier_wait",
                                                 isMpi ? "libmpi.so" : "libgomp.so", getWaitSeconds)});
    setColumn(run, runtimeMetric, getWaitSeconds);
    setColumn(run, metric::waitingTime, getWaitSeconds);
    run.measurement.clock = Measurement::Clock::Cpu;
    run.wallTime = durationSeconds;
    return run;
}

/// Returns a run of plain threads, without OpenMP thread numbers or lifetimes.
inline toposcope::Run createThreadedRun(Index threadCount, const std::vector<FrameSpec>& frames,
                                        double wallTime)
{
    toposcope::Run run = createProfiledRun(1, threadCount, frames);
    std::ranges::fill(run.ompRanks, noRank);
    run.measurement.clock = Measurement::Clock::Cpu;
    run.wallTime = wallTime;
    return run;
}

/// Sets two sockets of `coresPerSocket` cores, with interleaved CPU numbers and two hardware threads per
/// core.
inline void setPlacement(toposcope::Run& run, int coresPerSocket,
                         const std::function<std::vector<int>(Index)>& getCpus)
{
    run.hardware = {"Test CPU", 2, coresPerSocket, 2 * coresPerSocket, 4 * coresPerSocket, {}};
    for (int core = 0; core < 2 * coresPerSocket; ++core) {
        for (const int siblingOffset : {0, 2 * coresPerSocket})
            run.hardware.cpus.push_back({siblingOffset + 2 * (core % coresPerSocket) + core / coresPerSocket,
                                         core, core / coresPerSocket, core / coresPerSocket});
    }
    run.placement = {{0}, {}};
    for (const Index thread : run.getThreads()) {
        const std::vector<int> cpus = getCpus(thread);
        for (const int cpu : cpus)
            run.placement.cpuShares.push_back({cpu, 1.0F / static_cast<float>(cpus.size())});
        run.placement.threadOffsets.push_back(static_cast<Index>(run.placement.cpuShares.size()));
    }
}

/// Returns 16 ranks, pinned alternately to two sockets, of which those that satisfy `isSlow` work 30% longer.
inline toposcope::Run createInterleavedRun(const std::function<bool(Index)>& isSlow)
{
    toposcope::Run run = createSpinWaitRun(16, 1, [&](Index thread) { return isSlow(thread) ? 13 : 10; }, 13);
    setPlacement(run, 8, [](Index thread) { return std::vector{static_cast<int>(thread)}; });
    return run;
}

} // namespace toposcope::test
