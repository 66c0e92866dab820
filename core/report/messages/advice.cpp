#include "core/report/messages/advice.h"

#include "core/analysis/likely_cause.h"
#include "core/report/messages/thread_text.h"
#include "core/util/format.h"

#include <map>

namespace toposcope {
namespace {

const std::map<FindingKind, const char*> adviceByKind = {
    {FindingKind::Oversubscribed,
     "Start no more workers on a node than it has hardware threads, or use more nodes."},
    {FindingKind::Startup,
     "This is paid once, however long the run is. Profile a longer run to judge the rest."},
    {FindingKind::IdleComputeThreads,
     "There are likely fewer pieces of work than workers. Divide it more finely, or start fewer."},
    {FindingKind::MovingStraggler, "If each step ends with a synchronisation, all wait for its slowest. "
                                   "Balance each step, or let the steps overlap."},
    {FindingKind::Spread, "Either the shares of the work vary, or the machine's speed does. A second run "
                          "shows whether the same ones are slow."},
    {FindingKind::HiddenImbalance, "This costs time only if all synchronise between those functions. If so, "
                                   "balance each function by itself."},
    {FindingKind::PossibleSpin, "If it only waits, count it as waiting (--waiting, or its menu in the Code "
                                "view): the verdict may change."},
    {FindingKind::Underloaded, "Likely given less work, or only coordinating. This keeps nobody waiting, but "
                               "leaves the others more to do."},
    {FindingKind::MissingThreads, "Check that the launch command uses those settings. A sampling profiler "
                                  "also omits threads that it never saw at work."},
    {FindingKind::IdleThreads, "Libraries start such threads for their own needs. They do no harm."},
};

/// The causes whose advice does not depend on the run.
const std::map<LikelyCause, const char*> adviceByCause = {
    {LikelyCause::SpinWait,
     "If that function is a wait, these threads wait longest and are not the cause. Settle that first."},
    {LikelyCause::CpuContention, "Likely an effect of the shared CPUs: mend that first."},
    {LikelyCause::MessageCopying,
     "Most of the excess is the copying of messages, so they likely receive more data than the others."},
    {LikelyCause::Io, "Most of the excess is I/O: write less or less often, or spread it over the workers."},
    {LikelyCause::Kernel,
     "Most of the excess is in the kernel: look for I/O, page faults, or many small system calls."},
    {LikelyCause::MainThreadSerialWork, "Likely serial work, such as set-up, I/O or communication. "
                                        "Parallelise or overlap what only the main thread runs."},
    {LikelyCause::PeerGroupSizes, "The two sets run different code, so the split between them may be off: "
                                  "move workers to the busier one."},
    {LikelyCause::SlowNode, "Likely the hardware or another job, unless the data is divided by node: check "
                            "clock speed, memory and load there, or rerun on other nodes."},
    {LikelyCause::ExclusiveWork,
     "The others hardly run that code: share it out, or overlap it with their work."},
    {LikelyCause::FewerThreadsInProcess,
     "That process has fewer threads than others: give each process work in proportion to its threads."},
    {LikelyCause::DataDecomposition, "Likely a larger share of the data: check the decomposition."},
    {LikelyCause::SlowHardware, "Likely the hardware: check clock speed and other load there, and that "
                                "memory is first touched by the thread that uses it."},
    {LikelyCause::WaitingForCpuContention,
     "Threads likely spin while the one that they wait for has no CPU: mend that first."},
    {LikelyCause::WaitingForOffCpuThread,
     "Threads likely spin while the one that they wait for is off the CPU: look at that first."},
    {LikelyCause::WaitingForImbalance,
     "Most of this is waiting for the busier ones, and would go with the imbalance."},
    {LikelyCause::SequentialThreads, "Likely each thread is joined before the next starts, or all hold one "
                                     "lock while they work. Start them all, then join them."},
    {LikelyCause::SerialIdleTime, "More threads cannot shorten this. Look at start-up, I/O and sleep first, "
                                  "then at what only the main thread runs."},
    {LikelyCause::SerialRegion,
     "More threads cannot shorten this. Parallelise it, or overlap it with the parallel work."},
    {LikelyCause::BlockedThread, "Likely blocked in I/O, or sharing a core with another job."},
    {LikelyCause::UntimedCode, "The timers do not cover this time: likely waiting, I/O or start-up."},
    {LikelyCause::ParallelLaunch, "Likely the launch, which weighs heavily on a short run; else I/O, sleep "
                                  "or too few cores. Profile a longer run to tell."},
    {LikelyCause::LaunchOrBlocking, "Likely the launch, I/O, sleep, or too few cores."},
    {LikelyCause::Blocking, "Likely I/O, sleep, or too few cores."},
};

QString formatSharedCpuAdvice(const QString& launcher)
{
    if (launcher.startsWith(u"srun"))
        return "The launcher likely bound them to too few cores. Try srun --cpus-per-task with the number of "
               "threads.";
    if (launcher.startsWith(u"mpi"))
        return "The launcher likely bound them to too few cores. With Open MPI, try mpirun --bind-to none or "
               "--map-by slot:PE=N.";
    return "They were likely bound to too few cores: check the CPU mask that the program inherits (taskset "
           "-p).";
}

QString formatBindingHint(const Analysis& analysis)
{
    if (analysis.runtimeOverhead.usesOpenMp)
        return " (OMP_PROC_BIND=true with OMP_PLACES=cores)";
    return analysis.run->launch.launcher.startsWith(u"srun") ? " (srun --cpu-bind=cores)" : QString();
}

QString formatGranularityAdvice(const Analysis& analysis)
{
    return analysis.runtimeOverhead.usesOpenMp ? "Divide the work more finely, or try schedule(dynamic)."
                                               : "Divide the work more finely or more evenly.";
}

QString getActivityAdvice(Activity activity)
{
    switch (activity) {
    case Activity::Mpi:
        return "For MPI, try fewer and larger messages, overlap them with work, or give each rank more to "
               "do.";
    case Activity::OpenMp:
        return "For OpenMP, merge short parallel regions, drop barriers with nowait, or use fewer threads.";
    case Activity::Lock:
        return "Threads likely contend for a lock: shorten the critical sections.";
    case Activity::Atomic:
        return "Atomic updates cost even a lone thread: use a reduction or private copies.";
    default:
        return "Synchronise less often, or overlap the wait with work.";
    }
}

QString formatRuntimeAdvice(const Analysis& analysis)
{
    QStringList suggestions;
    for (const Activity activity : findOverheadActivities(analysis) | std::views::take(2))
        suggestions << getActivityAdvice(activity);
    return suggestions.join(' ');
}

} // namespace

QString formatAdvice(const Analysis& analysis, const Finding& finding)
{
    if (finding.kind == FindingKind::SharedCpu)
        return formatSharedCpuAdvice(analysis.run->launch.launcher);
    if (finding.kind == FindingKind::Migration)
        return "Each move loses the caches. Pin the threads" + formatBindingHint(analysis) + '.';
    const QString noun = getComputeUnitNoun(*analysis.run, analysis.roles);
    switch (const LikelyCause cause = findLikelyCause(analysis, finding)) {
    case LikelyCause::ImpliedByKind:
        return adviceByKind.at(finding.kind);
    case LikelyCause::MainThreadShare:
        return "The others run the same code, so the main thread likely has a larger share of it. " +
               formatGranularityAdvice(analysis);
    case LikelyCause::ThreadIndexPattern:
        return "The same place in each process points at how the work is dealt out, or at a core shared with "
               "the system. " +
               formatGranularityAdvice(analysis);
    case LikelyCause::IncreasingWork:
    case LikelyCause::DecreasingWork:
        return QString("The time %1 steadily from the first %2 to the last, as in a triangular loop: deal "
                       "the work out cyclically.")
            .arg(cause == LikelyCause::IncreasingWork ? "rises" : "falls", noun);
    case LikelyCause::WorkDistribution:
        return "Likely a larger share of the work, or a slower core. " + formatGranularityAdvice(analysis);
    case LikelyCause::HardwareOrRankOrder:
        return "It may be the hardware or the data: " + pluralize(noun) +
               " are usually pinned in order, so neighbours have neighbouring shares too. Rerun once with "
               "the pinning reversed. If the same CPUs are slow again, it is the hardware.";
    case LikelyCause::SharedCores:
        return "Two hardware threads of one core are slower than two cores. Give each worker a core of its "
               "own" +
               formatBindingHint(analysis) + '.';
    case LikelyCause::Runtime:
        return formatRuntimeAdvice(analysis);
    case LikelyCause::RuntimeBesideImbalance:
        return "Balancing the work would not remove this. " + formatRuntimeAdvice(analysis);
    default:
        return adviceByCause.at(cause);
    }
}

} // namespace toposcope
