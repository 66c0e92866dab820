#include "core/importers/tau/stale_files.h"

#include "core/importers/tau/timer_names.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <cmath>
#include <map>

namespace toposcope::tau {
namespace {

/// The clocks of a run's hosts differ by less than this.
constexpr double maxClockSkewMicroseconds = 60e6;
/// The allowance on one host, for clock adjustments and for TAU's start-up, which no timer covers.
constexpr double maxTimestampErrorMicroseconds = 1e6;

/// Returns microseconds since the epoch, or `noValue`.
double getTimestamp(const ThreadRecord& thread, Metadata::Key key)
{
    const double microseconds = thread.metadata[key].toDouble();
    return microseconds > 0 ? microseconds : noValue;
}

/// Returns the wall time in the timers of `thread`, or `noValue` if the trial has only a CPU clock.
double sumThreadTime(const Trial& trial, const ThreadRecord& thread)
{
    if (MetricList::isCpuClock(trial.metrics.names.value(static_cast<qsizetype>(trial.metrics.timeIndex))))
        return noValue;
    double microseconds = 0;
    for (const auto& [timer, time] : thread.getValues(trial.metrics.timeIndex))
        microseconds += trial.timers[timer].kind == Timer::Kind::Flat ? time : 0;
    return microseconds;
}

/// Returns `noValue` if the end of `thread` is unknown. Without an ending timestamp, a main thread lasts as
/// long as its timers; any other thread may be idle outside them.
double getEndTime(const Trial& trial, const ThreadRecord& thread)
{
    if (thread.metadata.has(Metadata::End) || thread.id.thread != 0)
        return getTimestamp(thread, Metadata::End);
    return getTimestamp(thread, Metadata::Start) + sumThreadTime(trial, thread);
}

QString formatFileList(const QStringList& addresses)
{
    QStringList names = addresses.mid(0, 3);
    for (QString& name : names)
        name.prepend("profile.");
    return formatList(names, addresses.size());
}

/// Worker threads often have no timestamps, but none lasts longer than the root timer of its process.
void checkThreadDurations(Trial& trial)
{
    if (trial.timers.find(rootTimerName) == noIndex)
        return; // manual timers may cover only a part of the main thread
    QStringList longThreads;
    for (const auto& threads : trial.threads | std::views::chunk_by(isSameProcess)) {
        const double processTime =
            threads.front().id.thread == 0 ? sumThreadTime(trial, threads.front()) : noValue;
        for (const ThreadRecord& thread : threads | std::views::drop(1)) {
            if (sumThreadTime(trial, thread) > 1.01 * processTime + maxTimestampErrorMicroseconds &&
                !thread.metadata.has(Metadata::GpuQueue))
                longThreads << thread.id.toString();
        }
    }
    if (!longThreads.isEmpty())
        trial.diagnostics.addDataLoss(
            formatFileList(longThreads) +
            " ran longer than the main thread of the same process. The files may be of several runs.");
}

} // namespace

void checkForStaleFiles(Trial& trial)
{
    checkThreadDurations(trial);
    // The ranks of one run overlap in time, and no thread starts or ends before its process starts.
    const auto processes =
        trial.threads | std::views::chunk_by(isSameProcess) | std::ranges::to<std::vector>();
    std::map<QString, double> latestStartByHost;
    double latestStart = 0;
    for (const auto& threads : processes) {
        const double start =
            threads.front().id.thread == 0 ? getTimestamp(threads.front(), Metadata::Start) : noValue;
        double& latestHostStart = latestStartByHost[trial.getHost({threads.begin(), threads.end()})];
        latestHostStart = std::max(latestHostStart, start);
        latestStart = std::max(latestStart, start);
    }

    QStringList staleThreads;
    QStringList suspectThreads;
    for (const auto& threads : processes) {
        const QString host = trial.getHost({threads.begin(), threads.end()});
        const double processStart =
            threads.front().id.thread == 0 ? getTimestamp(threads.front(), Metadata::Start) : noValue;
        for (const ThreadRecord& thread : threads) {
            const double end = getEndTime(trial, thread) + maxTimestampErrorMicroseconds;
            const bool precedesProcess =
                getTimestamp(thread, Metadata::Start) + maxTimestampErrorMicroseconds < processStart;
            if (precedesProcess || end < processStart ||
                (thread.id.thread == 0 && ((!host.isEmpty() && end < latestStartByHost[host]) ||
                                           end + maxClockSkewMicroseconds < latestStart)))
                staleThreads << thread.id.toString();
            else if (thread.id.thread == 0 && end < latestStart)
                suspectThreads << thread.id.toString();
        }
    }
    if (!staleThreads.isEmpty())
        throw ReadError("the files are of several runs: " + formatFileList(staleThreads) +
                        " ended before the latest run began; delete the older files, or give each run its "
                        "own PROFILEDIR");
    if (!suspectThreads.isEmpty())
        trial.diagnostics.addDataLoss(formatFileList(suspectThreads) +
                                      " ended before a rank on another host began. Either the hosts' clocks "
                                      "differ, or the files are of several runs.");
}

bool areDifferentRuns(const Trial& lhs, const Trial& rhs)
{
    // Each metric's file of a thread repeats the same metadata, from the same clock.
    const auto it = std::ranges::lower_bound(rhs.threads, lhs.threads.front().id, {}, &ThreadRecord::id);
    return it != rhs.threads.end() && it->id == lhs.threads.front().id &&
           std::abs(getTimestamp(*it, Metadata::Start) - getTimestamp(lhs.threads.front(), Metadata::Start)) >
               maxTimestampErrorMicroseconds;
}

} // namespace toposcope::tau
