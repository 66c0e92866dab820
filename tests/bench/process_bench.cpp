#include "tests/bench/bench.h"
#include "tests/support/import_helpers.h"

#include <QProcess>

#include <unistd.h>

// Benchmarks whole processes, from launch to exit. Each result is the median of several runs after one
// warm-up run.

namespace toposcope::test {
namespace {

/// Returns the memory of `pid` and its descendants in MiB. Shared pages count once.
double measureProcessTreeMemory(qint64 pid)
{
    const QString procDirectory = "/proc/" + QString::number(pid);
    double memory = QString::fromStdString(readFile(procDirectory + "/smaps_rollup"))
                        .section("\nPss:", 1)
                        .section("kB", 0, 0)
                        .toDouble() /
                    1024;
    for (const QString& task : QDir(procDirectory + "/task").entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        for (const QString& child :
             QString::fromStdString(readFile(procDirectory + "/task/" + task + "/children"))
                 .split(' ', Qt::SkipEmptyParts))
            memory += measureProcessTreeMemory(child.toLongLong());
    }
    return memory;
}

/// Returns the peak memory if `monitorsMemory` is true. Monitoring slows the process down.
double runProcess(const QStringList& command, bool monitorsMemory)
{
    QProcess process;
    process.setStandardOutputFile(QProcess::nullDevice());
    process.setStandardErrorFile(QProcess::nullDevice());
    process.start(command.front(), command.mid(1));
    process.waitForStarted();
    double peakMiB = 0;
    while (process.state() == QProcess::Running && !process.waitForFinished(monitorsMemory ? 4 : -1))
        peakMiB = std::max(peakMiB, measureProcessTreeMemory(process.processId()));
    if (process.error() == QProcess::FailedToStart || process.exitStatus() != QProcess::NormalExit ||
        process.exitCode() != 0)
        qFatal("%s failed", qPrintable(command.join(' ')));
    return peakMiB;
}

QStringList createChromiumCommand(const QString& page, const TemporaryDirectory& temporaryDirectory)
{
    QStringList command = {"chromium",
                           "--headless",
                           "--disable-gpu",
                           "--disable-quic",
                           "--no-first-run",
                           "--disable-background-networking",
                           "--disable-component-update",
                           "--disable-sync",
                           "--window-size=1280,800",
                           "--user-data-dir=" + temporaryDirectory.getPath("profile"),
                           "--screenshot=" + temporaryDirectory.getPath("page.png"),
                           QFileInfo(page).absoluteFilePath()};
    return geteuid() == 0 ? command << "--no-sandbox" : command;
}

void registerLaunchBenchmark(const QString& page)
{
    registerTimedBenchmark("launch/" + page.toStdString(), [page](benchmark::UserCounters& counters) {
        const TemporaryDirectory temporaryDirectory;
        const double browserSeconds =
            measureProcess(createChromiumCommand(page, temporaryDirectory), counters["chromium_MiB"]);
        const double toposcopeSeconds = measureProcess(
            {PROGRAM, page, "--screenshot", temporaryDirectory.getPath("window.png")}, counters["MiB"]);
        counters["chromium_s"] = browserSeconds;
        counters["times_faster"] = browserSeconds / toposcopeSeconds;
        return toposcopeSeconds;
    });
}

void registerCommandBenchmark(const QString& commandLine)
{
    registerTimedBenchmark(
        "command/" + commandLine.toStdString(), [commandLine](benchmark::UserCounters& counters) {
            const QStringList arguments = commandLine.split(' ');
            const double seconds = measureProcess(
                arguments.front() == u"wc" ? arguments : QStringList(PROGRAM) + arguments, counters["MiB"]);
            if (arguments.back().startsWith("out."))
                counters["output_MB"] = static_cast<double>(QFileInfo(arguments.back()).size()) / 1e6;
            return seconds;
        });
}

} // namespace

double measureProcess(const QStringList& command, benchmark::Counter& memory)
{
    memory = runProcess(command, true);
    std::vector<double> times = {measureSeconds([&] { runProcess(command, false); })};
    while (times.size() < (times.front() < 2 ? 7U : 3U))
        times.push_back(measureSeconds([&] { runProcess(command, false); }));
    return computeMedian(times);
}

void registerProcessBenchmarks()
{
    for (const char* page : {"192.html", "10k.html", "100k.html"})
        registerLaunchBenchmark(page);
    registerCommandBenchmark("wc -l 1m.html");
    registerCommandBenchmark("wc -l 1m-processes.html");
    for (const char* input :
         {"1m.html", "1m-processes.html", "1m-threads.html", "1m-pages", "1m.txt", "10m.txt", "1m.txt --json",
          "1m-outliers.txt --json", "1000-runs", "100k-files", "100k-files.tar.zst"})
        registerCommandBenchmark(QString("summary ") + input);
    for (const char* kind : {"histogram", "threads", "map", "timeline"})
        registerCommandBenchmark(QString("chart 1m.txt --kind %1 -o out.svg").arg(kind));
    for (const char* commandLine :
         {"1m.html --screenshot out.png", "1m-pages --screenshot out.png", "1000-runs --screenshot out.png",
          "chart 1m.txt --kind map -o out.png", "chart 1000-runs --kind runs -o out.svg", "threads 1m.txt",
          "compare 1m.txt 1m-later.txt", "report 1m.txt -o out.pdf", "report 1m-outliers.txt -o out.pdf",
          "explain 100k-files --node cn261", "explain 100k-files.tar.zst --node cn261"})
        registerCommandBenchmark(commandLine);
}

} // namespace toposcope::test
