#include "tests/bench/bench.h"

#include <QDir>

// Benchmarks `summary` on large profiles against a baseline tool that only reads the same bytes.

namespace toposcope::test {
namespace {

void registerBaselineComparison(const QString& input, const QStringList& baselineCommand)
{
    registerTimedBenchmark("profiles/" + input.toStdString(), [=](benchmark::UserCounters& counters) {
        QStringList files;
        qint64 bytes = 0;
        const QFileInfo info(input);
        for (const QFileInfo& file : info.isDir() ? QDir(input).entryInfoList(QDir::Files) : QList{info}) {
            files << file.filePath();
            bytes += file.size();
        }
        benchmark::Counter unusedCounter;
        const double baselineSeconds = measureProcess(baselineCommand + files, unusedCounter);
        const double toposcopeSeconds = measureProcess({PROGRAM, "summary", input}, counters["MiB"]);
        counters["input_MiB"] = static_cast<double>(bytes >> 20);
        counters["times_" + baselineCommand.front().toStdString()] = toposcopeSeconds / baselineSeconds;
        return toposcopeSeconds;
    });
}

} // namespace

void registerProfilerBenchmarks()
{
    registerBaselineComparison("64k.cubex", {"cat"});
    registerBaselineComparison("200mb-tau", {"wc", "-l"});
    registerBaselineComparison("8k-hpctoolkit", {"cat"});
}

} // namespace toposcope::test
