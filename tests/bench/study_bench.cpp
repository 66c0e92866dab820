#include "core/report/writers/study_writer.h"
#include "tests/support/run_fixtures.h"
#include "ui/charts/chart_kinds.h"

#include <QImage>

#include <benchmark/benchmark.h>

namespace toposcope::test {
namespace {

/// Returns 1,000 runs of 1 to 1,024 threads.
std::shared_ptr<const Report> createLargeStudy()
{
    std::vector<RunSpec> runSpecs;
    for (Index i = 0; i < 1000; ++i) {
        const Index rankCount = 1 + i % 32;
        const Index threadCount = 1 + i / 32;
        runSpecs.push_back({"run_" + QString::number(i),
                            rankCount,
                            threadCount,
                            {1000.0 / rankCount / threadCount},
                            1,
                            0.01 * rankCount,
                            1});
    }
    return std::make_shared<const Report>(createStudyReport(runSpecs));
}

void benchmarkStudyAnalysis(benchmark::State& state)
{
    const auto report = createLargeStudy();
    while (state.KeepRunning())
        benchmark::DoNotOptimize(formatScalingText(analyzeScaling(report)));
}

void benchmarkStudyChart(benchmark::State& state, const char* kind)
{
    const ViewSnapshot snapshot = ViewSnapshot::create({createLargeStudy(), 0});
    QImage image(830, 400, QImage::Format_RGB32);
    while (state.KeepRunning()) {
        QPainter painter(&image);
        findChartKind(kind)->createChart(snapshot)->draw(painter, image.size(), Colors::getLight(),
                                                         Chart::RenderTarget::Window);
    }
}

BENCHMARK(benchmarkStudyAnalysis)->Name("study/analyse/1000-runs")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(benchmarkStudyChart, budget, "budget")
    ->Name("study/budget/1000-runs")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(benchmarkStudyChart, runs, "runs")
    ->Name("study/runs/1000-runs")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(benchmarkStudyChart, configurations, "splits")
    ->Name("study/splits/1000-runs")
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace toposcope::test
