#include "core/importers/maqao/csv_topology.h"

#include "core/importers/common/skipped_runs.h"
#include "core/importers/maqao/auxiliary/categories.h"
#include "core/importers/maqao/auxiliary/thread_keys.h"
#include "core/importers/maqao/profile_file_reader.h"
#include "core/importers/maqao/tree_table.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/number_parser.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <array>
#include <cmath>
#include <set>

namespace toposcope {
namespace {

/// Collects the threads of a run. The CSV files list them in hash table order.
class ThreadList {
public:
    using ThreadTimes = std::array<double, 3>; ///< active time, elapsed time, and time on the same CPU

    explicit ThreadList(ResourceLimiter& limiter)
        : m_builder(limiter, IdKind::SystemIds, TopologyOrder::ByHostName,
                    {getKnownMetric(metric::activeTime), getKnownMetric(metric::elapsedTime),
                     getKnownMetric(metric::sameCpuTime)})
    {
    }

    /// Since MAQAO 2026.1, a thread can have one row per sampled event. The first row has its time.
    void add(const MaqaoThreadKey& key, const ThreadTimes& times, qint64 line)
    {
        const Index node = m_builder.internNode(key.host, line);
        if (m_addedThreads.emplace(node, key.pid, key.tid).second)
            m_builder.addThread({.node = node, .pid = key.pid, .tid = key.tid, .line = line}, times);
    }

    Run build()
    {
        if (m_addedThreads.empty())
            throw ReadError("it lists no thread");
        Run run = m_builder.build();
        run.measurement = createDefaultMeasurement();
        return run;
    }

private:
    RunBuilder m_builder;
    std::set<std::tuple<Index, Id, Id>> m_addedThreads;
};

void readCategoryTable(TextInput& input, ThreadList& threads)
{
    std::optional<CsvThreadKeyReader> keyReader;
    std::array<std::size_t, 3> timeColumns{};
    NumberParser numberParser;
    const auto readHeader = [&](const Row& row) {
        const Header header(row);
        keyReader.emplace(header);
        timeColumns = {header.findActiveTimeColumn(), header.findColumn({u"elapsedtime"}),
                       header.findColumn({u"maxtimeoncpu"})};
    };
    readCsv(input, readHeader, [&](const Row& row) {
        const std::optional<MaqaoThreadKey> key = keyReader->readKey(row);
        if (!key)
            return;
        ThreadList::ThreadTimes times{};
        std::ranges::transform(timeColumns, times.begin(), [&](std::size_t column) {
            // The header has no unit for wall times. A value above about one month (3e6) cannot be in
            // seconds.
            const double time = numberParser.parse(row[column], row.line).value_or(noValue);
            return time >= 0 && time < 3e6 ? time : noValue;
        });
        if (std::isnan(times[0]))
            throw ReadError("invalid active time " + quoteExcerpt(row[timeColumns[0]]) +
                                ": expected 0 to 3,000,000 s",
                            row.line);
        threads.add(*key, times, row.line);
    });
}

QStringList findFunctionCsvPaths(ReportFiles& files, int runIndex)
{
    QStringList paths = files.findMatchingProfilerFiles(runIndex, functionCsvPrefix);
    paths.removeIf(
        [](const QString& path) { return !parseThreadKey(extractThreadKey(path, functionCsvPrefix)); });
    return paths;
}

Run readRun(AuxiliaryFiles& files, int runIndex, ResourceLimiter& limiter)
{
    const QString categoryCsvPath = files.findProfilerFile(runIndex, categoryTableName);
    const QStringList paths =
        categoryCsvPath.isEmpty() ? findFunctionCsvPaths(files, runIndex) : QStringList(categoryCsvPath);
    ThreadList threads(limiter);
    ProfileFileReader profileReader;
    files.getFileSystem().readFiles(paths, files.getProgress(), [&](const QString& path, QIODevice& file) {
        runWithFileContext(files.getFileSystem().getDisplayName(path), [&] {
            TextInput input(file, files.getProgress());
            if (!categoryCsvPath.isEmpty())
                return readCategoryTable(input, threads);
            const double seconds = std::round(profileReader.readTable(input).functionSeconds * 1e4) / 1e4;
            threads.add(*parseThreadKey(extractThreadKey(path, functionCsvPrefix)),
                        {seconds, noValue, noValue}, 0);
        });
    });
    Run run = runWithFileContext(files.getFileSystem().getDisplayName(paths.front()),
                                 [&] { return threads.build(); });
    run.name = "run_" + QString::number(runIndex);
    run.interpretation =
        categoryCsvPath.isEmpty()
            ? "There is no topology page, so a thread's time is the sum of its functions in the "
              "profiler's CSV files."
            : "There is no topology page, so the threads are those of " + categoryTableName + '.';
    return run;
}

} // namespace

bool hasProfilerCsvFiles(ReportFiles& files, int runIndex)
{
    return !files.findProfilerFile(runIndex, categoryTableName).isEmpty() ||
           !findFunctionCsvPaths(files, runIndex).isEmpty();
}

std::vector<ReportRun> readRunsFromCsv(AuxiliaryFiles& files, ResourceLimiter& limiter)
{
    std::vector<ReportRun> runs;
    SkippedRuns skippedRuns(limiter);
    for (const int runIndex : files.findRunIndices()) {
        skippedRuns.tryRead("run_" + QString::number(runIndex), [&] {
            if (!hasProfilerCsvFiles(files, runIndex))
                throw ReadError("it has no " + categoryTableName);
            runs.push_back({readRun(files, runIndex, limiter), runIndex});
        });
    }
    if (runs.empty())
        skippedRuns.rethrowFirstError();
    else
        runs.front().run.diagnostics.merge(skippedRuns.getDiagnostics());
    return runs;
}

} // namespace toposcope
