#include "core/importers/tau/trial_import.h"

#include "core/importers/tau/timer_costs.h"
#include "core/importers/tau/timer_names.h"

#include <QRegularExpression>

#include <map>

namespace toposcope::tau {
namespace {

/// TAU omits from a thread's metadata what is the same for the whole run, or for rank 0.
QString getRunMetadata(const Trial& trial, Metadata::Key key)
{
    return trial.sharedMetadata.has(key) || trial.threads.empty() ? trial.sharedMetadata[key]
                                                                  : trial.threads.front().metadata[key];
}

/// Adds the CPU threads of `trial`, which are sorted by address, to `builder`, and removes the GPU streams.
void addThreads(Trial& trial, RunBuilder& builder)
{
    const bool hasContexts =
        std::ranges::any_of(trial.threads, [](const ThreadRecord& thread) { return thread.id.context != 0; });
    const bool hasRanks = !hasContexts && !trial.threads.empty() && trial.threads.back().id.node > 0;
    // Thread 0 is always a CPU thread.
    const auto isGpuStream = [](const ThreadRecord& thread) {
        return thread.id.thread > 0 && thread.metadata.has(Metadata::GpuQueue);
    };
    Id processCount = 0;
    std::vector<std::pair<ThreadId, int>> threadCpus;
    for (const auto& threads : trial.threads | std::views::chunk_by(isSameProcess)) {
        const QString host = trial.getHost({threads.begin(), threads.end()});
        const int rank = threads.front().id.node;
        const Id pid = hasContexts ? processCount++ : rank;
        for (const ThreadRecord& thread : threads) {
            if (rank < 0 || thread.id.thread < 0)
                throwCorruptFile("a rank or thread has a negative number");
            if (isGpuStream(thread)) {
                builder.skipThreadNumber(pid, thread.id.thread);
                continue;
            }
            const Index node = builder.internNode(host.isEmpty() ? "unknown" : host.toStdString());
            bool isSingleCpu = false;
            const int cpu = thread.metadata[Metadata::AllowedCpus].toUShort(&isSingleCpu);
            threadCpus.emplace_back(
                builder.addThread({node, pid, thread.id.thread, hasRanks ? rank : noRank}),
                isSingleCpu ? cpu : noCpu);
        }
    }
    builder.skipGpuStreams(static_cast<qint64>(std::erase_if(trial.threads, isGpuStream)));
    // The CPU list is that of the process's main thread, even if another thread's file repeats it.
    if (std::ranges::adjacent_find(trial.threads, isSameProcess) == trial.threads.end()) {
        for (const auto& [thread, cpu] : threadCpus)
            builder.setThreadCpu(thread, cpu);
    }
}

/// TAU records only how many CPUs a process could use, which matters only if they are too few. If the
/// process has its node to itself, that is the node's CPU count.
void addCpuCount(const Trial& trial, Run& run)
{
    const int cpuCount = getRunMetadata(trial, Metadata::OmpCpus).toInt();
    const int threadCount = getRunMetadata(trial, Metadata::OmpThreads).toInt();
    if (cpuCount <= 0 || threadCount <= cpuCount ||
        run.getProcessThreads(0).size() <= static_cast<Index>(cpuCount))
        return;
    if (run.getProcessCount() == run.getNodeCount())
        run.hardware.hardwareThreadCount = cpuCount;
    else
        run.diagnostics.addWarning(
            QString("Rank 0 had %1 for %2, so the times include waiting for a CPU.")
                .arg(formatCount(cpuCount, "CPU"), formatCount(threadCount, "OpenMP thread")));
}

void addRunMetadata(const Trial& trial, Run& run)
{
    run.measurement.tool = ("TAU " + getRunMetadata(trial, Metadata::Version)).trimmed();
    run.measurement.resolution = 1e-6;
    if (MetricList::isCpuClock(trial.metrics.names.at(static_cast<qsizetype>(trial.metrics.timeIndex))))
        run.measurement.clock = Measurement::Clock::Cpu;
    run.hardware.cpuModel = getRunMetadata(trial, Metadata::CpuType).simplified();
    if (const QString threadCount = getRunMetadata(trial, Metadata::OmpThreads); !threadCount.isEmpty())
        run.settings.push_back({"OMP_MAX_THREADS", threadCount});
    if (const QString schedule = getRunMetadata(trial, Metadata::OmpSchedule);
        !schedule.isEmpty() && schedule != u"UNKNOWN")
        run.settings.push_back({"OMP_SCHEDULE", schedule});
}

/// Warns about each large timer that counts as useful although most of its samples are in a runtime's spin
/// loop. Some versions of OMPT report no barrier on worker threads, whose waiting then looks like work.
void diagnoseHiddenWaiting(const Trial& trial, Diagnostics& diagnostics)
{
    static const QRegularExpression spinSample(
        R"(^\[SAMPLE\] +((__GI_)?_*sched_yield|__kmp_\w*(wait|barrier|yield|pause)|gomp_\w*wait|do_spin))");
    const TimerTable& timers = trial.timers;
    std::vector<double> timeByTimer(timers.size());
    double totalTime = 0;
    for (const ThreadRecord& thread : trial.threads) {
        for (const auto& [timer, time] : thread.getValues(trial.metrics.timeIndex)) {
            timeByTimer[timer] += time;
            totalTime += timers[timer].kind == Timer::Kind::Flat ? time : 0;
        }
    }
    std::map<Index, double> spinTimeByTimer;
    for (Index timer = 0; timer < timers.size(); ++timer) {
        if (timers[timer].kind == Timer::Kind::Sample &&
            decodeInputText(splitCallPath(timers[timer]).back()).contains(spinSample))
            spinTimeByTimer[timers.find(parseSampleContext(timers[timer]))] += timeByTimer[timer];
    }
    for (const auto& [timer, spinTime] : spinTimeByTimer) {
        if (timer == noIndex || timeByTimer[timer] <= 0.1 * std::abs(totalTime) ||
            spinTime < 0.5 * timeByTimer[timer])
            continue;
        if (const Frame frame = describeTimer(timers[timer]);
            !isWaiting(frame.activity) && !isThreadWrapper(timers[timer]))
            diagnostics.addWarning(
                QString("%1 counts as useful, but TAU's samples show threads spinning in it. If so, "
                        "count it as waiting: it holds %2 of all time.")
                    .arg(shortenFunctionName(frame.name), formatPercent(timeByTimer[timer] / totalTime)));
    }
}

} // namespace

Report importTrial(Trial trial, const ImportContext& context)
{
    std::ranges::stable_sort(trial.threads, {}, &ThreadRecord::id);
    RunBuilder builder(context.limiter, IdKind::ZeroBased, TopologyOrder::ByRank);
    addThreads(trial, builder);
    builder.getDiagnostics().merge(trial.diagnostics);
    importTimerCosts(trial, builder);
    diagnoseHiddenWaiting(trial, builder.getDiagnostics());

    Report report;
    Run& run = report.runs.emplace_back(builder.build(context.progress));

    addRunMetadata(trial, run);
    addCpuCount(trial, run);
    report.title = getFileName(getRunMetadata(trial, Metadata::Executable));
    return report;
}

} // namespace toposcope::tau
