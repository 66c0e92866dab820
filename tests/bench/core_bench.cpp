#include "core/analysis/comparison/comparison.h"
#include "core/importers/loader.h"
#include "tests/bench/bench.h"
#include "tests/support/import_helpers.h"

#include <QFileInfo>

#include <future>

namespace toposcope::test {
namespace {

void benchmarkImport(benchmark::State& state, const char* path)
{
    while (state.KeepRunning())
        benchmark::DoNotOptimize(loadPath(path));
    state.SetBytesProcessed(state.iterations() * QFileInfo(path).size());
}

/// Returns the maximum latency of a cancellation, over cancellations at several points of the import.
double measureMaxCancelLatency(const char* path)
{
    constexpr int attemptCount = 8;
    const double importSeconds = measureSeconds([&] { loadPath(path); });
    double maxSeconds = 0;
    for (int attempt = 0; attempt < attemptCount; ++attempt) {
        Progress progress;
        const auto importTask = std::async(std::launch::async, [&] { return loadReport(path, progress); });
        importTask.wait_for(std::chrono::duration<double>(importSeconds * (attempt + 0.5) / attemptCount));
        progress.cancel();
        maxSeconds = std::max(maxSeconds, measureSeconds([&] { importTask.wait(); }));
    }
    return maxSeconds;
}

void registerRunBenchmark(const std::string& name, const char* path,
                          const std::function<void(const std::shared_ptr<const Run>&)>& operation)
{
    const auto runBenchmark = [=](benchmark::State& state) {
        const auto run = std::make_shared<const Run>(std::move(loadPath(path).runs[0]));
        while (state.KeepRunning())
            operation(run);
    };
    benchmark::RegisterBenchmark(("core/" + name + '/' + path).c_str(), runBenchmark)
        ->Unit(benchmark::kMillisecond);
}

} // namespace

void registerCoreBenchmarks()
{
    for (const char* path : {"192.html", "100k.html", "1m.txt", "1m.csv", "100k-fused.txt"})
        benchmark::RegisterBenchmark((std::string("core/read/") + path).c_str(), benchmarkImport, path)
            ->Unit(benchmark::kMillisecond);
    for (const char* path : {"1m.txt", "1m-outliers.txt", "1m-processes.html", "1m-threads.html"})
        registerRunBenchmark("analyse", path,
                             [](const auto& run) { benchmark::DoNotOptimize(analyzeRun(run)); });
    for (const char* path : {"1m.html", "1m-pages", "1m.txt", "100k-files.tar.zst"})
        registerTimedBenchmark(std::string("core/cancel/") + path,
                               [path](benchmark::UserCounters&) { return measureMaxCancelLatency(path); });
    registerRunBenchmark("describe", "1m.txt", [](const auto& run) {
        benchmark::DoNotOptimize(computeStatistics(run->getActiveTime().values));
    });
    registerRunBenchmark("compare", "1m.txt",
                         [](const auto& run) { benchmark::DoNotOptimize(compareRuns(run, run)); });
}

} // namespace toposcope::test
