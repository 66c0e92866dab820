#include "core/importers/tau/text_directory.h"

#include "core/importers/tau/stale_files.h"
#include "core/importers/tau/text_file.h"
#include "core/io/binary_reader.h"
#include "core/io/read_error.h"
#include "core/util/format.h"
#include "core/util/parallel_for.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>
#include <map>

namespace toposcope::tau {
namespace {

constexpr QStringView metricDirectoryPrefix = u"MULTI__";

using ThreadFiles = std::map<ThreadAddress, QString>;

ThreadFiles findThreadFiles(const QString& directory, const FileSystem& fileSystem)
{
    ThreadFiles files;
    for (const QString& name : fileSystem.listFiles(directory)) {
        // Of a file and its compressed copy, the uncompressed one has the shorter name.
        if (const std::optional<ThreadAddress> id = parseProfileFileName(name)) {
            QString& path = files[*id];
            path = path.isEmpty() ? joinPath(directory, name) : std::min(path, joinPath(directory, name));
        }
    }
    return files;
}

/// Renumbers the timers of `values` from `sourceTimers` to `timers`. `timerMap` caches the mapping.
void remapTimers(std::vector<TimerValue>& values, const TimerTable& sourceTimers, TimerTable& timers,
                 std::vector<Index>& timerMap)
{
    timerMap.resize(sourceTimers.size(), noIndex);
    for (TimerValue& value : values) {
        Index& timer = timerMap[value.timer];
        if (timer == noIndex)
            timer = timers.intern(sourceTimers[value.timer].name, sourceTimers[value.timer].groups);
        value.timer = timer;
    }
}

/// Consecutive files that one pool thread reads.
struct Batch {
    QStringList paths;
    QHash<QString, std::size_t> positions;
    TimerTable timers;
};

/// Reads the threads of one metric's directory.
class MetricDirectoryReader {
public:
    MetricDirectoryReader(const ThreadFiles& files, const ImportContext& context)
        : m_context(context), m_metrics(files.size())
    {
        // The files of a run have similar sizes, and querying each size would cost as much as reading the
        // file.
        const qint64 bytes = context.fileSystem.getFileSize(files.rbegin()->second) * std::ssize(files);
        context.progress.addExpectedBytes(bytes);
        std::vector<Batch> batches(std::min(selectTaskCount(bytes), files.size()));
        for (const auto& [id, path] : files) {
            Batch& batch = batches[m_trial.threads.size() * batches.size() / files.size()];
            batch.paths << path;
            batch.positions.insert(path, m_trial.threads.size());
            m_trial.threads.push_back({id});
        }
        parallelFor(batches.size(), [&](std::size_t batchIndex) { read(batches[batchIndex]); });
        m_trial.timers = std::move(batches.front().timers);
        for (const Batch& batch : std::span(batches).subspan(1))
            mergeTimers(batch);
    }

    Trial finish()
    {
        QStringList emptyFiles;
        std::vector<ThreadRecord> nonEmptyThreads;
        for (std::size_t i = 0; i < m_metrics.size(); ++i) {
            if (m_metrics[i].isEmpty())
                emptyFiles << "profile." + m_trial.threads[i].id.toString();
            else
                nonEmptyThreads.push_back(std::move(m_trial.threads[i]));
        }
        m_trial.threads = std::move(nonEmptyThreads);
        QStringList metrics(m_metrics.begin(), m_metrics.end());
        metrics.removeAll(QString());
        metrics.removeDuplicates();
        if (metrics.isEmpty())
            throw ReadError("every profile file is empty; check that the run ended normally");
        if (metrics.size() > 1)
            throw ReadError("the files are of several runs: they measure " + formatList(metrics.mid(0, 3)) +
                            "; delete the older ones, or give each run its own PROFILEDIR");
        if (!emptyFiles.isEmpty())
            m_trial.diagnostics.addDataLoss(
                QString("%1 %2 empty, as when a run is killed, so threads are missing.")
                    .arg(formatList(emptyFiles.mid(0, 3), emptyFiles.size()),
                         emptyFiles.size() == 1 ? "is" : "are"));
        m_trial.metrics.names = metrics;
        return std::move(m_trial);
    }

private:
    void read(Batch& batch)
    {
        m_context.fileSystem.readFiles(
            batch.paths, m_context.progress, [&](const QString& path, QIODevice& file) {
                const std::size_t position = batch.positions.value(path);
                const auto readText = [&](QIODevice& text) {
                    m_metrics[position] =
                        readTextFile(text, m_context.progress, batch.timers, m_trial.threads[position]);
                };
                runWithFileContext(m_context.fileSystem.getDisplayName(path), [&] {
                    if (path.back().isDigit())
                        readText(file);
                    else
                        readDecompressed(file, m_context.progress, readText);
                });
            });
    }

    void mergeTimers(const Batch& batch)
    {
        std::vector<Index> timerMap;
        for (const QString& path : batch.paths) {
            ThreadRecord& thread = m_trial.threads[batch.positions.value(path)];
            remapTimers(thread.callCounts, batch.timers, m_trial.timers, timerMap);
            for (std::vector<TimerValue>& values : thread.valuesByMetric)
                remapTimers(values, batch.timers, m_trial.timers, timerMap);
        }
    }

    const ImportContext& m_context;
    Trial m_trial;
    std::vector<QString> m_metrics; ///< of each file
};

Trial readFiles(const ThreadFiles& threadFiles, const ImportContext& context, QStringList& files)
{
    if (threadFiles.empty())
        throw ReadError("found no profile.N.C.T file; check that the run ended normally");
    checkLimit(std::ssize(threadFiles), limits::maxThreadCount, "threads");
    for (const auto& [id, path] : threadFiles)
        files << path;
    return MetricDirectoryReader(threadFiles, context).finish();
}

/// Moves the values of `metricTrial`, which has one metric, to `metric` of the same threads in `trial`.
void addMetric(Trial& trial, std::size_t metric, Trial metricTrial)
{
    for (const ThreadRecord& thread : metricTrial.threads) {
        if (!std::ranges::binary_search(trial.threads, thread.id, {}, &ThreadRecord::id)) {
            trial.diagnostics.addDataLoss("There is no time for profile." + thread.id.toString() +
                                          ", which another metric has.");
            break;
        }
    }
    std::vector<Index> timerMap;
    for (ThreadRecord& thread : trial.threads) {
        const auto it = std::ranges::lower_bound(metricTrial.threads, thread.id, {}, &ThreadRecord::id);
        if (it == metricTrial.threads.end() || it->id != thread.id || it->valuesByMetric.empty())
            continue;
        thread.valuesByMetric[metric] = std::move(it->valuesByMetric.front());
        remapTimers(thread.valuesByMetric[metric], metricTrial.timers, trial.timers, timerMap);
    }
}

Trial readMetricDirectories(const QString& directory, const QStringList& names, const ImportContext& context,
                            QStringList& files)
{
    const MetricList metrics = MetricList::create(names);
    const auto readMetric = [&](std::size_t metric) {
        const QString path =
            joinPath(directory, metricDirectoryPrefix.toString() + names.at(static_cast<qsizetype>(metric)));
        return readFiles(findThreadFiles(path, context.fileSystem), context, files);
    };
    Trial trial = readMetric(metrics.timeIndex);
    trial.metrics = metrics;
    for (ThreadRecord& thread : trial.threads) {
        thread.valuesByMetric.resize(metrics.size());
        std::swap(thread.valuesByMetric.front(), thread.valuesByMetric[metrics.timeIndex]);
    }
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
        const QString& name = names.at(static_cast<qsizetype>(metric));
        if (metric == metrics.timeIndex || MetricList::isWallClock(name))
            continue;
        try {
            Trial metricTrial = readMetric(metric);
            if (areDifferentRuns(metricTrial, trial))
                trial.diagnostics.addNote("Left out " + escapeUnprintable(name) +
                                          ", whose files are of another run.");
            else
                addMetric(trial, metric, std::move(metricTrial));
        } catch (const ReadError& error) {
            trial.diagnostics.addDataLoss(
                error.withFileName(metricDirectoryPrefix.toString() + name).formatSkippedNote());
        }
    }
    return trial;
}

} // namespace

std::optional<ThreadAddress> parseProfileFileName(const QString& name)
{
    static const QRegularExpression pattern(
        R"(^profile\.(\d{1,9})\.(\d{1,9})\.(\d{1,9})(\.(gz|xz|bz2|zst))?$)");
    const QRegularExpressionMatch match =
        name.startsWith(u"profile.") ? pattern.match(name) : QRegularExpressionMatch();
    if (!match.hasMatch())
        return {};
    return ThreadAddress{match.capturedView(1).toInt(), match.capturedView(2).toInt(),
                         match.capturedView(3).toInt()};
}

bool isMetricDirectory(const QString& name)
{
    return name.startsWith(metricDirectoryPrefix);
}

Trial readTextDirectory(const QString& directory, const ImportContext& context, QStringList& files)
{
    const bool isSingleMetric = isMetricDirectory(getFileName(directory));
    const QString runDirectory = isSingleMetric ? getParentPath(directory) : directory;
    QStringList metrics;
    for (const QString& name : context.fileSystem.listSubdirectories(runDirectory)) {
        if (isMetricDirectory(name))
            metrics << name.mid(metricDirectoryPrefix.size());
    }
    metrics.sort();
    const ThreadFiles topLevelFiles =
        isSingleMetric ? ThreadFiles() : findThreadFiles(runDirectory, context.fileSystem);
    Trial trial = topLevelFiles.empty() ? readMetricDirectories(runDirectory, metrics, context, files)
                                        : readFiles(topLevelFiles, context, files);
    if (!topLevelFiles.empty()) {
        trial.metrics = MetricList::create(trial.metrics.names);
        if (!metrics.isEmpty())
            trial.diagnostics.addNote(
                "Left out the MULTI__ folders, which are of another run; open one to see that run.");
    }
    checkForStaleFiles(trial);
    return trial;
}

Trial readSingleTextFile(QIODevice& file, Progress& progress)
{
    Trial trial;
    trial.metrics =
        MetricList::create({readTextFile(file, progress, trial.timers, trial.threads.emplace_back())});
    trial.diagnostics.addDataLoss("This file holds one thread. Open its folder to see the whole run.");
    return trial;
}

} // namespace toposcope::tau
