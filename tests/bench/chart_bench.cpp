#include "tests/bench/bench.h"
#include "tests/support/import_helpers.h"
#include "ui/charts/chart_kinds.h"

#include <QImage>

#include <ctime>
#include <utility>

// Benchmarks every chart on a million threads, without a window: the first draw, and one frame while zooming.

namespace toposcope::test {
namespace {

/// Returns the snapshot of `path`, cached for consecutive benchmarks. Its threads are distributed over 128
/// CPUs.
const ViewSnapshot& getCachedSnapshot(const std::string& path)
{
    static std::string loadedPath;
    static ViewSnapshot snapshot;
    if (std::exchange(loadedPath, path) == path)
        return snapshot;
    snapshot = {};
    Report report = loadPath(QString::fromStdString(path));
    Run& run = report.runs.front();
    run.placement.threadOffsets = IndexRange{0, run.getThreadCount() + 1}.toVector();
    for (const Index thread : run.getThreads())
        run.placement.cpuShares.push_back({static_cast<int>(thread * 37 % 128), 1});
    return snapshot = ViewSnapshot::create({std::make_shared<const Report>(std::move(report)), 0});
}

double measureDrawCpuSeconds(Chart& chart, const ChartOptions& options)
{
    QImage image(830, 420, QImage::Format_RGB32);
    QPainter painter(&image);
    const std::clock_t start = std::clock();
    chart.setOptions(options);
    chart.draw(painter, image.size(), Colors::getLight(), Chart::RenderTarget::Window);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void registerChartBenchmark(const std::string& path, const ChartKind& kind, const std::string& variant,
                            ThreadOrder order)
{
    registerTimedBenchmark(
        "chart/" + path + '/' + kind.key + variant, [=](benchmark::UserCounters& counters) {
            std::vector<double> firstDrawSeconds;
            std::vector<double> zoomFrameSeconds;
            for (int i = 0; i < 3; ++i) {
                const std::unique_ptr<Chart> chart = kind.createChart(getCachedSnapshot(path));
                firstDrawSeconds.push_back(measureDrawCpuSeconds(*chart, {.order = order}));
                zoomFrameSeconds.push_back(
                    measureDrawCpuSeconds(*chart, {.order = order, .zoom = {0.1, 0.8}}));
            }
            counters["zoom_ms"] = 1000 * computeMedian(zoomFrameSeconds);
            return computeMedian(firstDrawSeconds);
        });
}

} // namespace

void registerChartBenchmarks()
{
    for (const char* path : {"1m.txt", "1m-outliers.txt", "1m-processes.html", "1m-threads.html"}) {
        for (const ChartKind& kind : getChartKinds())
            registerChartBenchmark(path, kind, "", ThreadOrder::Report);
        registerChartBenchmark(path, *findChartKind("threads"), " by value", ThreadOrder::HighestFirst);
        registerChartBenchmark(path, *findChartKind("threads"), " by CPU", ThreadOrder::Cpu);
        registerChartBenchmark(path, *findChartKind("map"), " by CPU", ThreadOrder::Cpu);
    }
}

} // namespace toposcope::test
