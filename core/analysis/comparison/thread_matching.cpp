#include "core/analysis/comparison/thread_matching.h"

#include "core/util/string_pool.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

using MatchCriterion = ThreadPairing::MatchCriterion;

struct RunWithRoles {
    const Run& run;
    const ThreadRoles& roles;
};

/// A process or thread index with the key that identifies it across runs.
struct KeyedIndex {
    std::pair<qint64, qint64> key;
    Index index;

    auto operator<=>(const KeyedIndex&) const = default;
};
using KeyedIndices = std::vector<KeyedIndex>;

void sortKeyedIndices(KeyedIndices& entries)
{
    if (!std::ranges::is_sorted(entries))
        std::ranges::sort(entries);
}

bool hasUniqueKeys(const KeyedIndices& sortedEntries)
{
    return std::ranges::adjacent_find(sortedEntries, {}, &KeyedIndex::key) == sortedEntries.end();
}

int findLowestPinnedCpu(const RunWithRoles& input, Index process)
{
    int lowestCpu = noCpu;
    for (const Index thread : input.run.getProcessThreads(process)) {
        const int cpu = input.roles.isComputeThread(thread)
                            ? input.run.placement.getMostUsedCpu(thread, Placement::pinnedShare)
                            : noCpu;
        if (cpu != noCpu && (lowestCpu == noCpu || cpu < lowestCpu))
            lowestCpu = cpu;
    }
    return lowestCpu;
}

/// Returns the processes that `criterion` identifies, or none if two have the same key.
KeyedIndices collectProcessKeys(MatchCriterion criterion, const RunWithRoles& input, StringPool& names)
{
    const Run& run = input.run;
    const auto internName = [&](const QString& name) { return qint64{names.intern(name.toStdString())}; };
    KeyedIndices entries;
    for (const Index node : run.getNodes()) {
        // The host name is ignored for single-node jobs, which may run on any node.
        const qint64 host = run.getNodeCount() == 1 ? -1 : internName(run.nodeNames[node]);
        for (const Index process : run.getNodeProcesses(node)) {
            const Id pid = run.pids[process];
            if (criterion == MatchCriterion::Rank && run.ranks[process] != noRank)
                entries.push_back({{0, run.ranks[process]}, process});
            else if (criterion == MatchCriterion::Id)
                entries.push_back({{host, pid >= 0 ? pid : -1 - internName(run.formatId(pid))}, process});
            else if (const int cpu =
                         criterion == MatchCriterion::Cpu ? findLowestPinnedCpu(input, process) : noCpu;
                     cpu != noCpu)
                entries.push_back({{host, cpu}, process});
        }
    }
    sortKeyedIndices(entries);
    return hasUniqueKeys(entries) ? entries : KeyedIndices();
}

/// Pairs the threads of matched processes by the first `Order` in which their keys are equal.
class ThreadPairer {
public:
    ThreadPairer(const RunWithRoles& before, const RunWithRoles& after, MatchCriterion criterion)
        : m_before(before), m_after(after),
          m_pairing{criterion, std::vector(after.run.getThreadCount(), noIndex)}
    {
    }

    void pairProcess(Index beforeProcess, Index afterProcess)
    {
        for (const Order order : {Order::OpenMpRank, Order::Cpu, Order::ComputeThreads, Order::AllThreads}) {
            if (order == Order::Cpu && m_pairing.criterion != MatchCriterion::Cpu)
                continue;
            if (!collectThreadKeys(m_before, beforeProcess, order, m_beforeThreads) ||
                !collectThreadKeys(m_after, afterProcess, order, m_afterThreads) ||
                !std::ranges::equal(m_beforeThreads, m_afterThreads, {}, &KeyedIndex::key, &KeyedIndex::key))
                continue;
            for (std::size_t i = 0; i < m_afterThreads.size(); ++i)
                m_pairing.partners[m_afterThreads[i].index] = m_beforeThreads[i].index;
            m_pairing.pairCount += static_cast<Index>(m_afterThreads.size());
            if (order == Order::OpenMpRank && m_pairing.criterion == MatchCriterion::Position)
                m_pairing.criterion = MatchCriterion::Rank;
            return;
        }
    }

    /// Returns the pairing, or an empty one unless most compute threads are paired.
    ThreadPairing takePairing()
    {
        const Index computeThreadCount =
            std::max(m_before.roles.computeThreadCount, m_after.roles.computeThreadCount);
        return 2 * m_pairing.pairCount > computeThreadCount ? std::move(m_pairing) : ThreadPairing();
    }

private:
    /// Helper threads vary between runs and shift the indices after them, so `AllThreads` is the last resort.
    enum class Order { OpenMpRank, Cpu, ComputeThreads, AllThreads };

    static bool collectThreadKeys(const RunWithRoles& input, Index process, Order order,
                                  KeyedIndices& entries)
    {
        entries.clear();
        for (const Index thread : input.run.getProcessThreads(process)) {
            if (order != Order::AllThreads && !input.roles.isComputeThread(thread))
                continue;
            const qint64 key = order == Order::OpenMpRank ? input.run.ompRanks[thread]
                               : order == Order::Cpu
                                   ? input.run.placement.getMostUsedCpu(thread, Placement::pinnedShare)
                               : order == Order::ComputeThreads ? qint64{input.roles.indexInProcess[thread]}
                                                                : std::ssize(entries);
            if (key < 0)
                return false;
            entries.push_back({{0, key}, thread});
        }
        sortKeyedIndices(entries);
        return hasUniqueKeys(entries);
    }

    RunWithRoles m_before;
    RunWithRoles m_after;
    ThreadPairing m_pairing;
    KeyedIndices m_beforeThreads;
    KeyedIndices m_afterThreads;
};

ThreadPairing pairByCriterion(MatchCriterion criterion, const RunWithRoles& before, const RunWithRoles& after)
{
    StringPool names; // gives equal names equal numbers in both runs
    const KeyedIndices beforeProcesses = collectProcessKeys(criterion, before, names);
    const KeyedIndices afterProcesses = collectProcessKeys(criterion, after, names);
    ThreadPairer pairer(before, after, criterion);
    auto partner = beforeProcesses.begin();
    for (const KeyedIndex& process : afterProcesses) {
        while (partner != beforeProcesses.end() && partner->key < process.key)
            ++partner;
        if (partner != beforeProcesses.end() && partner->key == process.key)
            pairer.pairProcess(partner->index, process.index);
    }
    return pairer.takePairing();
}

/// Returns true for user-defined IDs or identical runs. System PIDs match only by chance.
bool areIdsComparable(const Run& before, const Run& after)
{
    const auto areEqual = [](double lhs, double rhs) {
        return lhs == rhs || (std::isnan(lhs) && std::isnan(rhs));
    };
    const auto hasUserDefinedIds = [](const Run& run) { return hasUserTimers(run) || run.pids.front() < 0; };
    return (hasUserDefinedIds(before) && hasUserDefinedIds(after)) ||
           std::ranges::equal(before.getActiveTime().values, after.getActiveTime().values, areEqual);
}

} // namespace

ThreadPairing matchThreads(const Run& before, const ThreadRoles& rolesBefore, const Run& after,
                           const ThreadRoles& rolesAfter)
{
    if (before.getProcessCount() != after.getProcessCount() || before.isPerProcess() != after.isPerProcess())
        return {};
    const RunWithRoles beforeInput{before, rolesBefore};
    const RunWithRoles afterInput{after, rolesAfter};
    if (after.getProcessCount() == 1) {
        ThreadPairer pairer(beforeInput, afterInput, MatchCriterion::Position);
        pairer.pairProcess(0, 0);
        return pairer.takePairing();
    }
    for (const MatchCriterion criterion : {MatchCriterion::Rank, MatchCriterion::Cpu}) {
        if (ThreadPairing pairing = pairByCriterion(criterion, beforeInput, afterInput))
            return pairing;
    }
    return areIdsComparable(before, after) ? pairByCriterion(MatchCriterion::Id, beforeInput, afterInput)
                                           : ThreadPairing();
}

} // namespace toposcope
