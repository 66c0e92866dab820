#include "tests/bench/bench.h"
#include "tests/support/import_helpers.h"

#include <QProcess>

// Benchmarks MAQAO reports with their auxiliary files, each at two sizes that differ by a factor of ten.

namespace toposcope::test {
namespace {

double measureMedianSeconds(const std::function<void()>& operation)
{
    operation();
    std::vector<double> times(5);
    std::ranges::generate(times, [&] { return measureSeconds(operation); });
    return computeMedian(times);
}

void benchmarkProfileImport(benchmark::State& state, const char* path)
{
    const auto concatenateFiles = [&] {
        QProcess::execute("sh", {"-c", R"(find "$0" -type f -exec cat {} + >/dev/null)", path});
    };
    while (state.KeepRunning()) {
        const double importSeconds = measureMedianSeconds([&] { loadPath(path); });
        state.counters["x cat"] = importSeconds / measureMedianSeconds(concatenateFiles);
        state.SetIterationTime(importSeconds);
    }
}

void runOnce(benchmark::internal::Benchmark* bench)
{
    bench->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(benchmarkProfileImport, maqao_1k_profiles, "1k-profiles")->Apply(runOnce);
BENCHMARK_CAPTURE(benchmarkProfileImport, maqao_10k_profiles, "10k-profiles")->Apply(runOnce);
BENCHMARK_CAPTURE(benchmarkProfileImport, maqao_100k_pages, "100k-pages")->Apply(runOnce);
BENCHMARK_CAPTURE(benchmarkProfileImport, maqao_1m_pages, "1m-pages")->Apply(runOnce);

} // namespace
} // namespace toposcope::test
