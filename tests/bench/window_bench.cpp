#include "tests/bench/bench.h"
#include "tests/support/window_driver.h"

#include <QElapsedTimer>
#include <QScrollBar>

// Benchmarks interactions in a real window on a million threads. Each is timed until its analysis has
// finished and the result is painted.

namespace toposcope::test {
namespace {

using WindowAction = std::function<void(WindowDriver&)>;

/// Returns a window on `path`, cached for consecutive benchmarks because opening takes a second.
WindowDriver& getCachedWindow(const std::string& path)
{
    static std::string openPath;
    static WindowDriver* driver = nullptr;
    if (std::exchange(openPath, path) != path)
        delete std::exchange(driver, new WindowDriver(QString::fromStdString(path)));
    return *driver;
}

double measureWindowAction(WindowDriver& driver, const WindowAction& action)
{
    return measureSeconds([&] {
        action(driver);
        driver.finishAnalysis();
        driver.getWindow().repaint();
    });
}

WindowAction createKeyAction(const char* keys)
{
    return [keys](WindowDriver& driver) { driver.pressKeys(keys); };
}

/// Reports the median of three runs of `action`. `undo` follows each and is not timed.
void registerActionBenchmark(const std::string& path, const std::string& name, const WindowAction& action,
                             const WindowAction& undo)
{
    registerTimedBenchmark("window/" + path + '/' + name, [=](benchmark::UserCounters&) {
        std::vector<double> times;
        for (int i = 0; i < 3; ++i) {
            times.push_back(measureWindowAction(getCachedWindow(path), action));
            measureWindowAction(getCachedWindow(path), undo);
        }
        return computeMedian(times);
    });
}

/// Reports the median and the maximum time of thirty frames.
void registerFrameBenchmark(const std::string& path, const std::string& name, const WindowAction& setUp,
                            const std::function<void(WindowDriver&, int)>& frame)
{
    registerTimedBenchmark("window/" + path + '/' + name, [=](benchmark::UserCounters& counters) {
        WindowDriver& driver = getCachedWindow(path);
        measureWindowAction(driver, setUp);
        std::vector<double> times(30);
        int frameIndex = 0;
        for (double& time : times) {
            time = measureSeconds([&] {
                frame(driver, frameIndex++);
                QApplication::processEvents();
            });
        }
        driver.getChart().resetZoom();
        counters["slowest_ms"] = 1000 * std::ranges::max(times);
        return computeMedian(times);
    });
}

void registerActionBenchmarks(const std::string& path)
{
    const WindowAction sortTree = [](WindowDriver& driver) {
        driver.clickHeader(driver.getTree(), TopologyColumns::SelectedMetric);
    };
    registerActionBenchmark(path, "expand all", createKeyAction("Alt+9"), createKeyAction("Alt+7"));
    registerFrameBenchmark(path, "scroll", createKeyAction("Alt+9"), [](WindowDriver& driver, int frame) {
        driver.getTree().verticalScrollBar()->setValue(driver.getTree().verticalScrollBar()->maximum() / 31 *
                                                       (frame + 1));
    });
    registerActionBenchmark(path, "sort expanded", sortTree, createKeyAction("Ctrl+0"));
    registerActionBenchmark(
        path, "filter", [](WindowDriver& driver) { driver.getState().setFilterText("time > 50"); },
        createKeyAction("Esc"));
    registerActionBenchmark(
        path, "metric", [](WindowDriver& driver) { driver.getState().setMetric("activity_ratio"); },
        [](WindowDriver& driver) { driver.getState().setMetric("active_time"); });
    registerActionBenchmark(
        path, "gap", [](WindowDriver& driver) { driver.getState().setRelativeThreshold(0.03); },
        [](WindowDriver& driver) { driver.getState().setRelativeThreshold(defaultRelativeThreshold); });
    registerActionBenchmark(
        path, "select a bin",
        [](WindowDriver& driver) {
            driver.clickWidget(driver.getChart(),
                               driver.getChart().getBoundingBox({Level::Thread, 7}).center());
        },
        createKeyAction("Esc"));
    registerActionBenchmark(
        path, "sorted threads chart",
        [](WindowDriver& driver) {
            driver.pressKeys("Ctrl+2");
            driver.getChart().setOptions({.order = ThreadOrder::HighestFirst});
        },
        [](WindowDriver& driver) {
            driver.getChart().setOptions({});
            driver.pressKeys("Ctrl+1");
            driver.getState().setFocus({});
        });
    registerActionBenchmark(
        path, "finding",
        [](WindowDriver& driver) {
            if (FindingCard* card =
                    driver.getWindow().getReportView().getDetailsTabs().getFindingsPanel().getCards().value(
                        0))
                driver.clickWidget(*card);
        },
        createKeyAction("Alt+Left"));
    registerActionBenchmark(path, "back and forward", createKeyAction("Alt+Right"),
                            createKeyAction("Alt+Left"));
    registerActionBenchmark(path, "fill the window", createKeyAction("F11"), createKeyAction("F11"));
    registerActionBenchmark(path, "flat list", createKeyAction("Ctrl+L"), [](WindowDriver& driver) {
        driver.pressKeys("Ctrl+L");
        driver.pressKeys("Ctrl+0");
    });
}

void registerChartInteractions(const std::string& path, const std::string& kind)
{
    const WindowAction showChart = [kind](WindowDriver& driver) {
        driver.getState().showView(QString::fromStdString(kind));
    };
    registerActionBenchmark(path, "view " + kind, showChart, [](WindowDriver& driver) {
        driver.getState().showView("runs");
        driver.getState().setFocus({}); // invalidates the cached images
    });
    registerFrameBenchmark(path, "hover " + kind, showChart, [](WindowDriver& driver, int frame) {
        const QRectF area = driver.getChart().getPlotArea();
        WindowDriver::moveMouse(driver.getChart(),
                                QLineF(area.topLeft(), area.bottomRight()).pointAt((frame + 0.5) / 30));
    });
    registerFrameBenchmark(path, "zoom " + kind, showChart, [](WindowDriver& driver, int frame) {
        WindowDriver::scrollWheel(driver.getChart(), driver.getChart().rect().center(),
                                  frame % 6 < 3 ? 1 : -1);
    });
}

/// Returns the longest time for which the event loop was blocked, from the open request until the report is
/// painted.
double measureMaxEventLatency(const std::string& path)
{
    WindowDriver driver;
    driver.getWindow().getLoader().open(QString::fromStdString(path));
    double maxSeconds = 0;
    for (int idleIterationCount = 0; idleIterationCount < 20;
         idleIterationCount += driver.getWindow().getLoader().isBusy() ? 0 : 1) {
        maxSeconds = std::max(maxSeconds, measureSeconds([] { QApplication::processEvents(); }));
        QTest::qSleep(1);
    }
    return maxSeconds;
}

} // namespace

void registerWindowBenchmarks()
{
    for (const std::string path : {"1m.html", "1m-processes.html", "1m-threads.html", "1m-outliers.txt"}) {
        registerTimedBenchmark("window/" + path + "/longest stall while loading",
                               [path](benchmark::UserCounters&) { return measureMaxEventLatency(path); });
        registerActionBenchmarks(path);
        for (const char* key : {"threads", "map", "timeline", "histogram"})
            registerChartInteractions(path, key);
    }
}

} // namespace toposcope::test
