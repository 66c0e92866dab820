#include "core/analysis/thread_roles.h"
#include "core/analysis/peer_groups.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace toposcope {
namespace {

/// Without a profile, a thread's time is negligible below this fraction of the maximum in its process.
constexpr double negligibleFraction = 0.05;
/// The maximum number of helper threads that a runtime starts in one process.
constexpr std::size_t maxHelperCount = 3;

std::optional<Index> findThread(IndexRange threads, const auto& predicate)
{
    const auto it = std::ranges::find_if(threads, predicate);
    return it == threads.end() ? std::nullopt : std::optional(*it);
}

/// Returns true if the first of `threads` starts before every other one whose `startOffset` is known, and
/// there is such a thread.
bool isFirstThreadEarliest(IndexRange threads, const Column& startOffset)
{
    double minOtherOffset = noValue;
    for (const Index thread : IndexRange{threads.first + 1, threads.last})
        minOtherOffset = std::fmin(minOtherOffset, startOffset[thread]);
    return startOffset[threads.first] < minOtherOffset;
}

std::optional<Index> findMainThread(const Run& run, Index process, const Column* startOffset)
{
    const IndexRange threads = run.getProcessThreads(process);

    if (const auto ompMainThread =
            findThread(threads, [&](Index thread) { return run.ompRanks[thread] == 0; }))
        return ompMainThread;
    // The operating system never assigns TID 0, so such TIDs are counters.
    if (const auto zeroThread = findThread(threads, [&](Index thread) { return run.tids[thread] == 0; }))
        return zeroThread;
    const auto [minTid, maxTid] =
        std::ranges::minmax(std::span(run.tids).subspan(threads.first, threads.size()));
    if (minTid >= 0 && maxTid <= threads.size())
        return {};
    // TID == PID identifies the main thread only among the operating system's IDs.
    if (const Id pid = run.pids[process]; pid >= 0 && !hasOrdinalPid(run, process)) {
        if (const auto pidThread = findThread(threads, [&](Index thread) { return run.tids[thread] == pid; }))
            return pidThread;
    }
    if (startOffset && isFirstThreadEarliest(threads, *startOffset))
        return threads.first;
    return {};
}

/// Detects helper threads, which run none of the program's code. It uses the profile, and a thread's time
/// only if that is missing.
class HelperThreadDetector {
public:
    explicit HelperThreadDetector(const Run& run) : m_run(run)
    {
        if (!run.profile)
            return;
        m_programSeconds = run.profile->sumFunctionTimes(isProgramFrame);
        m_libcSeconds = run.profile->sumFunctionTimes([](const Frame& frame) {
            return frame.activity == Activity::System && frame.module.startsWith(u"libc");
        });
        m_librarySeconds = run.profile->sumFunctionTimes(
            [](const Frame& frame) { return isWaiting(frame.activity) && !isProgramFrame(frame); });
    }

    void markHelperThreads(IndexRange threads, std::vector<ThreadRole>& roles) const
    {
        const double negligibleSeconds = negligibleFraction * m_activeTime.computeMaximum(threads);
        std::vector<Index> candidates;
        for (const Index thread : threads) {
            if (roles[thread] == ThreadRole::Main || m_run.ompRanks[thread] != noRank)
                continue;
            if (hasProfile(thread) && isLibraryOnlyThread(thread, negligibleSeconds))
                roles[thread] = ThreadRole::Helper;
            else if (!hasProfile(thread) && isLikelyHelper(thread, threads, negligibleSeconds))
                candidates.push_back(thread);
        }
        // Too many candidates are idle compute threads, not helpers. A single process without MPI has no
        // runtime that starts helpers.
        const bool mayRunMpi = m_mpiTime || m_run.getProcessCount() > 1;
        if (candidates.size() > std::max<std::size_t>(mayRunMpi ? maxHelperCount : 0, threads.size() / 2))
            return;
        for (const Index thread : excludeDeclaredTeam(candidates, threads))
            roles[thread] = ThreadRole::Helper;
    }

private:
    bool hasProfile(Index thread) const
    {
        return m_run.profile && m_run.profile->hasProfile(thread) && m_activeTime[thread] > 0;
    }

    bool isLibraryOnlyThread(Index thread, double negligibleSeconds) const
    {
        // One or two samples in unresolved code do not make a driver thread a compute thread.
        const double toleratedSeconds =
            std::min(2 * m_run.measurement.getSamplingPeriod(thread), m_librarySeconds[thread] / 2);
        // Helper threads also make system calls, but their time in the C library does not exceed their
        // polling time.
        const double systemCallSeconds = m_activeTime[thread] - m_programSeconds[thread] -
                                         m_librarySeconds[thread] - m_libcSeconds[thread];
        return m_programSeconds[thread] <= toleratedSeconds &&
               systemCallSeconds <= std::max(negligibleSeconds, m_librarySeconds[thread]) &&
               m_libcSeconds[thread] <=
                   std::max(4 * m_run.measurement.getSamplingPeriod(thread), m_librarySeconds[thread]);
    }

    bool isLikelyHelper(Index thread, IndexRange process, double negligibleSeconds) const
    {
        if (m_openMpTime && (*m_openMpTime)[thread] > 0)
            return false;
        const bool isMpiProgressThread =
            m_mpiTime && process.size() > 1 &&
            (*m_mpiTime)[thread] > (1 - negligibleFraction) * m_activeTime[thread] &&
            (*m_mpiTime)[process.first] < (1 - negligibleFraction) * m_activeTime[process.first];
        return m_activeTime[thread] < negligibleSeconds || isMpiProgressThread;
    }

    /// Returns `candidates` without the busiest ones that fill the declared team size: requested threads are
    /// compute threads however idle they are.
    std::span<const Index> excludeDeclaredTeam(std::vector<Index>& candidates, IndexRange threads) const
    {
        const auto declaredCount = static_cast<std::size_t>(m_run.launch.threadsPerProcess);
        const std::size_t confirmedCount = threads.size() - candidates.size();
        const bool mayUseThreadTeam = m_openMpTime || !m_run.findColumn(metric::usefulTime);
        if (!mayUseThreadTeam || threads.size() < declaredCount || declaredCount <= confirmedCount)
            return candidates;
        std::ranges::stable_sort(candidates, std::greater(),
                                 [&](Index thread) { return m_activeTime[thread]; });
        return std::span(candidates).subspan(declaredCount - confirmedCount);
    }

    const Run& m_run;
    const Column& m_activeTime = m_run.getActiveTime();
    const Column* m_mpiTime = m_run.findColumn(metric::mpiTime);
    const Column* m_openMpTime = m_run.findColumn(metric::ompTime);
    std::vector<double> m_programSeconds;
    std::vector<double> m_libcSeconds;
    std::vector<double> m_librarySeconds;
};

std::vector<ThreadRole> inferRoles(const Run& run)
{
    std::vector<ThreadRole> roles(run.getThreadCount(), ThreadRole::Compute);
    const Column* startOffset = run.findColumn(metric::startOffset);
    // Constructed lazily: summing the profile is slow, and many runs never need it.
    std::optional<HelperThreadDetector> helperDetector;
    for (const Index process : run.getProcesses()) {
        if (const std::optional<Index> mainThread = findMainThread(run, process, startOffset))
            roles[*mainThread] = ThreadRole::Main;
        const IndexRange threads = run.getProcessThreads(process);
        const auto isInTeam = [&](Index thread) { return run.ompRanks[thread] != noRank; };
        if (hasUserTimers(run) || threads.size() == 1 || std::ranges::all_of(threads, isInTeam))
            continue;
        if (!helperDetector)
            helperDetector.emplace(run);
        helperDetector->markHelperThreads(threads, roles);
    }
    return roles;
}

std::vector<Index> computeIndicesInProcess(const Run& run, const ThreadRoles& roles)
{
    const auto getCreationOrder = [&](Index thread) {
        return std::tuple(!roles.isMainThread(thread), run.ompRanks[thread], std::abs(run.tids[thread]));
    };
    std::vector<Index> positions(run.getThreadCount(), noIndex);
    std::vector<Index> computeThreads;
    for (const Index process : run.getProcesses()) {
        const std::span<const Index> processThreads = roles.getComputeThreads(run.getProcessThreads(process));
        computeThreads.assign(processThreads.begin(), processThreads.end());
        if (!std::ranges::is_sorted(computeThreads, {}, getCreationOrder))
            std::ranges::sort(computeThreads, {}, getCreationOrder);
        for (Index position = 0; position < computeThreads.size(); ++position)
            positions[computeThreads[position]] = position;
    }
    return positions;
}

} // namespace

std::span<const Index> ThreadRoles::getComputeThreads(IndexRange threads) const
{
    if (computeThreadCount == roleOfThread.size())
        return std::span(computeThreads).subspan(threads.first, threads.size());
    const auto first = std::ranges::lower_bound(computeThreads, threads.first);
    const auto limit = first + std::min<std::ptrdiff_t>(threads.size(), computeThreads.end() - first);
    return {first, std::lower_bound(first, limit, threads.last)};
}

ThreadRoles assignRoles(const Run& run)
{
    const auto isComputeThread = [](ThreadRole role) { return role != ThreadRole::Helper; };
    ThreadRoles roles;
    roles.roleOfThread =
        std::ranges::any_of(run.declaredRoles, isComputeThread) ? run.declaredRoles : inferRoles(run);
    if (std::ranges::none_of(roles.roleOfThread, isComputeThread))
        std::ranges::fill(roles.roleOfThread, ThreadRole::Compute);
    roles.computeThreads = run.getThreads().toVector();
    std::erase_if(roles.computeThreads, [&](Index thread) { return !roles.isComputeThread(thread); });
    roles.computeThreadCount = static_cast<Index>(roles.computeThreads.size());
    roles.indexInProcess = computeIndicesInProcess(run, roles);
    assignPeerGroups(run, roles);
    return roles;
}

int getThreadNumber(const Run& run, const ThreadRoles& roles, Index thread)
{
    if (run.ompRanks[thread] != noRank)
        return run.ompRanks[thread];
    const bool isCounter =
        run.tids[thread] >= 0 && (hasUserTimers(run) || hasOrdinalPid(run, run.processByThread[thread]));
    if (isCounter)
        return static_cast<int>(run.tids[thread]);
    return static_cast<int>(roles.isComputeThread(thread)
                                ? roles.indexInProcess[thread]
                                : thread - run.processOffsets[run.processByThread[thread]]);
}

bool areConsecutiveThreads(const Run& run, const ThreadRoles& roles, std::span<const Index> threads)
{
    const auto getOrderKey = [&](Index thread) { return getRankOrderKey(run, roles, thread); };
    const auto [first, last] = std::ranges::minmax(threads, {}, getOrderKey);
    if (run.processByThread[first] != run.processByThread[last] &&
        run.ranks[run.processByThread[first]] == noRank)
        return false;
    const auto isBetween = [&, from = getOrderKey(first), to = getOrderKey(last)](Index thread) {
        return getOrderKey(thread) >= from && getOrderKey(thread) <= to;
    };
    return std::ranges::count_if(roles.computeThreads, isBetween) == std::ssize(threads);
}

} // namespace toposcope
