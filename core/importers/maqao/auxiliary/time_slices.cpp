#include "core/importers/maqao/auxiliary/time_slices.h"

#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

#include <cmath>
#include <numeric>

namespace toposcope {
namespace {

constexpr qint64 maxFileBytes = 64 * limits::mebibyte;

/// A valid file that cannot be used. Unlike a corrupt one, it does not indicate data loss.
struct UnusableSlicesError : ReadError {
    using ReadError::ReadError;
};

QJsonArray readSlices(TextInput& input)
{
    QByteArray text;
    input.setRowDeadline(limits::maxPageBytesBetweenRows);
    do {
        text += QByteArrayView(input.getPendingText());
        input.consume(input.getPendingText().size());
        if (text.size() > maxFileBytes)
            throw UnusableSlicesError("the file is larger than the limit of " +
                                      formatByteCount(maxFileBytes));
    } while (input.refill());
    // MAQAO often writes trailing commas, which JSON forbids. No string in this file contains a comma.
    static const QRegularExpression trailingCommaPattern(R"(,(?=\s*+[\]}]))");
    QJsonParseError error;
    const QJsonDocument document =
        QJsonDocument::fromJson(QString::fromUtf8(text).remove(trailingCommaPattern).toUtf8(), &error);
    if (!document["content"].isArray())
        throw ReadError(document.isNull() ? "invalid JSON: " + error.errorString()
                                          : "the JSON document has no \"content\" array");
    return document["content"].toArray();
}

/// Slices identify a thread by host and TID only; a TID is unique on one node.
QHash<QString, QHash<Id, Index>> indexThreadsByHostAndTid(const Run& run)
{
    QHash<QString, QHash<Id, Index>> threads;
    for (const Index node : run.getNodes()) {
        QHash<Id, Index>& nodeThreads = threads[run.nodeNames[node]];
        for (const Index thread : run.getElementThreads({Level::Node, node}))
            nodeThreads.insert(run.tids[thread], thread);
    }
    return threads;
}

void addNodeSlice(TimeSeries& timeSeries, Index slice, const QJsonObject& cpus,
                  const QHash<Id, Index>& threads)
{
    for (const auto cpu : cpus) {
        const QJsonObject activeFractions = cpu.toObject();
        for (auto entry = activeFractions.begin(); entry != activeFractions.end(); ++entry) {
            const Index thread = threads.value(entry.key().toLongLong(), noIndex);
            if (thread == noIndex)
                continue;
            float& seconds = timeSeries.seconds[std::size_t{thread} * timeSeries.stepCount + slice];
            const double activeFraction = std::clamp(entry->toDouble(), 0.0, 1.0);
            seconds = static_cast<float>(
                std::min(seconds + activeFraction * timeSeries.sliceSeconds, timeSeries.sliceSeconds));
        }
    }
}

void readTimeSlices(TextInput& input, Run& run, double durationSeconds)
{
    const QJsonArray slices = readSlices(input);
    if (slices.size() * qint64{run.getThreadCount()} > limits::maxValueCount)
        throw UnusableSlicesError("more values (threads times slices) than the limit of " +
                                  formatInteger(limits::maxValueCount));
    TimeSeries timeSeries;
    timeSeries.kind = TimeSeries::Kind::TimeSlices;
    timeSeries.stepCount = static_cast<Index>(slices.size());
    timeSeries.sliceSeconds = durationSeconds / std::max<Index>(timeSeries.stepCount, 1);
    timeSeries.seconds.resize(std::size_t{run.getThreadCount()} * timeSeries.stepCount);
    const auto threads = indexThreadsByHostAndTid(run);
    for (Index slice = 0; slice < timeSeries.stepCount; ++slice) {
        const QJsonObject hosts = slices[slice].toObject();
        for (auto host = hosts.begin(); host != hosts.end(); ++host)
            addNodeSlice(timeSeries, slice, host->toObject(), threads.value(escapeUnprintable(host.key())));
    }
    // Threads that share a CPU run in intervals too short for MAQAO to record, and would appear idle.
    const std::vector<double>& activeTime = run.getActiveTime().values;
    const double coveredFraction =
        std::accumulate(timeSeries.seconds.begin(), timeSeries.seconds.end(), 0.0) /
        std::reduce(activeTime.begin(), activeTime.end());
    if (coveredFraction < 0.5)
        throw UnusableSlicesError("its time slices hold only " + formatPercent(coveredFraction) +
                                  " of the threads' active time");
    if (std::isfinite(coveredFraction))
        run.timeSeries = std::make_shared<const TimeSeries>(std::move(timeSeries));
}

} // namespace

void requestTimeSlices(AuxiliaryFiles& files, ReportRuns runs)
{
    for (ReportRun& reportRun : runs) {
        Run& run = reportRun.run;
        const Column* elapsedColumn = run.findColumn(metric::elapsedTime);
        const double durationSeconds = std::isnan(run.wallTime) && elapsedColumn
                                           ? elapsedColumn->computeMaximum(run.getThreads())
                                           : run.wallTime;
        const QString path = files.findProfilerFile(reportRun.runIndex, "lprof_slices.json");
        if (durationSeconds > 0)
            files.requestFile(path, reportRun, [&run, durationSeconds, path](TextInput& input) {
                try {
                    readTimeSlices(input, run, durationSeconds);
                } catch (const UnusableSlicesError& error) {
                    run.diagnostics.addNote(error.withFileName(path).formatSkippedNote());
                }
            });
    }
}

} // namespace toposcope
