#include "core/model/thread_lookup.h"

#include "core/util/format.h"

#include <algorithm>
#include <numeric>

namespace toposcope {
namespace {

/// Returns all indices, sorted by ID within each group. `groupOffsets` has the first index of each group.
std::vector<Index> sortIdsWithinGroups(const std::vector<Id>& ids, const std::vector<Index>& groupOffsets)
{
    std::vector<Index> order(ids.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t group = 0; group + 1 < groupOffsets.size(); ++group) {
        std::sort(order.begin() + groupOffsets[group], order.begin() + groupOffsets[group + 1],
                  [&](Index a, Index b) { return ids[a] < ids[b]; });
    }
    return order;
}

std::optional<Index> findId(const std::vector<Id>& ids, const std::vector<Index>& order, IndexRange group,
                            Id id)
{
    const auto end = order.begin() + group.last;
    const auto it =
        std::lower_bound(order.begin() + group.first, end, id, [&](Index a, Id b) { return ids[a] < b; });
    return it != end && ids[*it] == id ? std::optional(*it) : std::nullopt;
}

} // namespace

ThreadLookup::ThreadLookup(const Run& run) : m_run(run)
{
    for (const Index node : run.getNodes())
        m_nodes.insert(run.nodeNames[node], node);
}

std::optional<Index> ThreadLookup::find(std::string_view node, Id pid, Id tid)
{
    const std::optional<Index> nodeIndex = findNode(node);
    if (!nodeIndex)
        return {};
    const bool isNextThread = m_nextThread < m_run.getThreadCount() && m_run.tids[m_nextThread] == tid &&
                              m_run.pids[m_run.processByThread[m_nextThread]] == pid &&
                              m_run.getThreadNode(m_nextThread) == *nodeIndex;
    const std::optional<Index> thread = isNextThread ? m_nextThread : searchThread(*nodeIndex, pid, tid);
    if (thread)
        m_nextThread = *thread + 1;
    return thread;
}

std::optional<Index> ThreadLookup::findProcess(std::string_view node, Id pid)
{
    const std::optional<Index> nodeIndex = findNode(node);
    return nodeIndex ? searchProcess(*nodeIndex, pid) : std::nullopt;
}

std::optional<Index> ThreadLookup::findNode(std::string_view name)
{
    if (name != m_lastNodeName) {
        m_lastNodeName = name;
        const auto it = m_nodes.constFind(decodeInputText(name));
        m_lastNode = it == m_nodes.cend() ? std::nullopt : std::optional(*it);
    }
    return m_lastNode;
}

std::optional<Index> ThreadLookup::searchThread(Index node, Id pid, Id tid)
{
    if (m_threadsByTid.empty())
        m_threadsByTid = sortIdsWithinGroups(m_run.tids, m_run.processOffsets);
    const std::optional<Index> process = searchProcess(node, pid);
    return process ? findId(m_run.tids, m_threadsByTid, m_run.getProcessThreads(*process), tid)
                   : std::nullopt;
}

std::optional<Index> ThreadLookup::searchProcess(Index node, Id pid)
{
    if (m_processesByPid.empty())
        m_processesByPid = sortIdsWithinGroups(m_run.pids, m_run.nodeOffsets);
    return findId(m_run.pids, m_processesByPid, m_run.getNodeProcesses(node), pid);
}

} // namespace toposcope
