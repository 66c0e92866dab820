#include "tests/bench/bench.h"
#include "tests/support/run_fixtures.h"
#include "tests/support/window_driver.h"
#include "ui/views/functions/function_tree.h"
#include "ui/views/functions/functions_view.h"

#include <ctime>

// Benchmarks the function view in a real window. Each action is timed until it is painted.

namespace toposcope::test {
namespace {

/// Returns a run in which every thread runs every function, with 2% noise. One thread in a thousand is a
/// straggler in function 7.
Run createDenseRun(Index threadCount, Index functionCount)
{
    std::vector<FrameSpec> frames;
    for (Index function = 0; function < functionCount; ++function) {
        const auto getSeconds = [function](Index thread) {
            const double noise = ((thread + 1) * (2 * function + 1) * 2654435761U >> 16U) / 65536.0 * 0.02;
            return (1 + noise + (function == 7 && thread % 1000 == 3 ? 4 : 0)) * 20 / (function + 1);
        };
        frames.push_back(
            createComputeFrame(QString("solver::Kernel<double>::step_%1(int)").arg(function), getSeconds));
    }
    return createProfiledRun(threadCount / 16, 16, frames);
}

/// Also records the GUI thread's CPU time, which is reliable on a loaded machine too.
void measureAction(benchmark::UserCounters& counters, const std::string& name, WindowDriver& driver,
                   const std::function<void(int)>& action)
{
    const auto getThreadCpuMs = [] {
        timespec now{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
    };
    std::vector<double> wallTimesMs(name == "first" ? 1 : 5);
    std::vector<double> cpuTimesMs;
    for (int iteration = 0; double& time : wallTimesMs) {
        const double start = getThreadCpuMs();
        time = 1000 * measureSeconds([&] {
                   action(iteration++);
                   QApplication::processEvents();
               });
        cpuTimesMs.push_back(getThreadCpuMs() - start);
        driver.finishLoading();
    }
    counters[name + "_ms"] = computeMedian(wallTimesMs);
    counters[name + "_cpu_ms"] = computeMedian(cpuTimesMs);
}

double measureFunctionView(Index threadCount, Index functionCount, benchmark::UserCounters& counters)
{
    WindowDriver driver;
    std::vector<Run> runs;
    runs.push_back(createDenseRun(threadCount, functionCount));
    driver.getState().openSnapshot(ViewSnapshot::create({createReport(std::move(runs))}));
    driver.finishLoading();
    measureAction(counters, "first", driver, [&](int) {
        driver.getState().showView("code");
        while (driver.findWidget<FunctionsView>().isBusy())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    });
    auto& tree = driver.findWidget<FunctionTree>();
    measureAction(counters, "sort", driver, [&](int iteration) {
        driver.clickHeader(tree, iteration % 2 == 0 ? FunctionModel::Name : FunctionModel::Imbalance);
    });
    measureAction(counters, "choose", driver, [&](int iteration) {
        driver.clickWidget(*tree.viewport(), tree.visualRect(tree.model()->index(iteration, 0)).center());
    });
    measureAction(counters, "zoom", driver, [&](int) { driver.getChart().zoomBy(0.9); });
    return counters["choose_ms"] / 1000;
}

} // namespace

void registerFunctionViewBenchmarks()
{
    for (const auto& [threadCount, functionCount] : {std::pair<Index, Index>(10'000, 200), {1'000'000, 20}}) {
        registerTimedBenchmark(
            "code/" + std::to_string(threadCount) + 'x' + std::to_string(functionCount),
            [threadCount = threadCount, functionCount = functionCount](benchmark::UserCounters& counters) {
                return measureFunctionView(threadCount, functionCount, counters);
            });
    }
}

} // namespace toposcope::test
