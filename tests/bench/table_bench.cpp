#include "tests/bench/bench.h"
#include "tests/support/import_helpers.h"

#include <QProcess>

#include <filesystem>
#include <fstream>

namespace toposcope::test {
namespace {

constexpr int rankCount = 1'000;

/// Writes ten million rows in long format and returns the path. A larger `regionCount` gives fewer steps.
std::string generateLongTable(int regionCount)
{
    constexpr int rowCount = 10'000'000;
    std::string path = regionCount == 1 ? "10m-steps.csv" : "10m-regions.csv";
    if (std::filesystem::exists(path))
        return path;
    std::ofstream stream(path);
    stream << (regionCount == 1 ? "step,rank,time\n" : "step,rank,region,time\n");
    for (int row = 0; row < rowCount; ++row) {
        stream << row / regionCount / rankCount << ',' << row / regionCount % rankCount << ',';
        if (regionCount > 1)
            stream << "part" << row % regionCount << ',';
        stream << "0." << 100'000 + row % 7919 << '\n';
    }
    return path;
}

} // namespace

void registerTableBenchmarks()
{
    for (const int regionCount : {1, 10}) {
        registerTimedBenchmark(regionCount == 1 ? "table/10m_steps" : "table/10m_steps_and_regions",
                               [regionCount](benchmark::UserCounters& counters) {
                                   const QString path =
                                       QString::fromStdString(generateLongTable(regionCount));
                                   const double lineCountSeconds = measureSeconds([&] {
                                       QProcess wc;
                                       wc.start("wc", {"-l", path});
                                       wc.waitForFinished();
                                   });
                                   const double importSeconds =
                                       measureSeconds([&] { benchmark::DoNotOptimize(loadPath(path)); });
                                   counters["times_wc"] = importSeconds / lineCountSeconds;
                                   return importSeconds;
                               });
    }
}

} // namespace toposcope::test
