#pragma once

#include "core/analysis/statistics.h"

#include <QStringList>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

// The inputs are the files that tests/bench/run generates in the working directory.
namespace toposcope::test {

void registerChartBenchmarks();
void registerFunctionViewBenchmarks();
void registerCoreBenchmarks();
void registerProcessBenchmarks();
void registerProfilerBenchmarks();
void registerTableBenchmarks();
void registerWindowBenchmarks();

/// Returns the median seconds of `command` from launch to exit. Stores the peak memory, in MiB, in
/// `peakMemory`.
double measureProcess(const QStringList& command, benchmark::Counter& peakMemory);

inline double measureSeconds(const std::function<void()>& operation)
{
    const auto start = std::chrono::steady_clock::now();
    operation();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Registers a benchmark that does its own repetition and timing: `measure` runs once and returns the seconds
/// to report.
inline void registerTimedBenchmark(const std::string& name,
                                   const std::function<double(benchmark::UserCounters&)>& measure)
{
    const auto runBenchmark = [measure](benchmark::State& state) {
        while (state.KeepRunning())
            state.SetIterationTime(measure(state.counters));
    };
    benchmark::RegisterBenchmark(name.c_str(), runBenchmark)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
}

} // namespace toposcope::test
