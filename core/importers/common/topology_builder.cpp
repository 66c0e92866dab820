#include "core/importers/common/topology_builder.h"

#include "core/model/display_names.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace toposcope {
namespace {

/// Returns the index of each parent's first child, then the child count. `parentByChild` is sorted.
std::vector<Index> computeChildOffsets(const std::vector<Index>& parentByChild, Index parentCount)
{
    std::vector<Index> offsets(parentCount + 1);
    for (const Index parent : parentByChild)
        ++offsets[parent + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return offsets;
}

/// Orders numbers by value, followed by names in order of first appearance.
Id getIdSortKey(Id id)
{
    return id < 0 ? std::numeric_limits<Id>::max() / 2 - id : id;
}

} // namespace

TopologyBuilder::TopologyBuilder(ResourceLimiter& limiter, TopologyOrder order,
                                 const std::vector<Metric>& threadMetrics, qint64 line)
    : m_limiter(&limiter), m_order(order)
{
    limiter.reserveRun(line);
    for (const Metric& metric : threadMetrics)
        m_run.columns.push_back({metric, {}});
}

Index TopologyBuilder::internNode(std::string_view hostName, qint64 line)
{
    return m_nodeByHostName.getOrCreate(hostName, [&] {
        const QString name = decodeInputText(hostName);
        if (m_run.diagnostics.empty() && name.contains(QChar::ReplacementCharacter))
            m_run.diagnostics.addNote(
                QString("The host name on line %1 is not UTF-8, so a character is lost.").arg(line));
        return addNode(name);
    });
}

Index TopologyBuilder::addNode(const QString& name)
{
    m_run.nodeNames.push_back(name);
    return m_run.getNodeCount() - 1;
}

Id TopologyBuilder::internIdName(std::string_view name)
{
    const Index index = m_idNames.intern(name);
    if (index == m_run.idNames.size())
        m_run.idNames << decodeInputText(name);
    return -1 - Id{index};
}

ThreadId TopologyBuilder::addThread(const ThreadKey& key, std::span<const double> values)
{
    m_limiter->reserveThread(values.size(), key.line);
    const bool startsProcess =
        m_run.tids.empty() || m_run.nodeByProcess.back() != key.node || m_run.pids.back() != key.pid;
    const bool repeatsPrevious = !startsProcess && m_run.tids.back() == key.tid;
    if (startsProcess) {
        m_run.pids.push_back(key.pid);
        m_run.ranks.push_back(key.rank);
        m_run.nodeByProcess.push_back(key.node);
    }
    m_run.tids.push_back(key.tid);
    m_run.ompRanks.push_back(key.ompRank);
    m_run.processByThread.push_back(m_run.getProcessCount() - 1);
    m_lineByThread.push_back(static_cast<std::uint32_t>(key.line));
    if (repeatsPrevious)
        throwDuplicateThread(m_run.getThreadCount() - 1);
    if (key.role)
        m_run.declaredRoles.push_back(*key.role);
    for (std::size_t i = 0; i < values.size(); ++i)
        m_run.columns[i].values.push_back(values[i]);
    return ThreadId{m_run.getThreadCount() - 1};
}

Run TopologyBuilder::buildTopology()
{
    if (!m_limiter)
        return std::move(m_run);
    if (m_run.tids.empty())
        throw ReadError("the profile has no CPU thread, and so no time to show");
    if (m_run.declaredRoles.size() != m_run.tids.size())
        m_run.declaredRoles.clear();
    std::erase_if(m_run.columns, [](const Column& column) {
        return std::ranges::all_of(column.values, [](double value) { return std::isnan(value); });
    });
    sortThreads();
    m_run.nodeOffsets = computeChildOffsets(m_run.nodeByProcess, m_run.getNodeCount());
    m_run.processOffsets = computeChildOffsets(m_run.processByThread, m_run.getProcessCount());
    checkThreadsAreDistinct();
    return std::move(m_run);
}

/// Returns, for each process, the first one with the same node and PID.
std::vector<Index> TopologyBuilder::findFirstOccurrences() const
{
    const auto getKey = [&](Index process) {
        return std::pair(m_run.nodeByProcess[process], m_run.pids[process]);
    };
    std::vector<Index> order = m_run.getProcesses().toVector();
    if (!std::ranges::is_sorted(order, {}, getKey))
        std::ranges::stable_sort(order, {}, getKey);
    std::vector<Index> firstOccurrences(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        const bool isRepeated = i > 0 && getKey(order[i]) == getKey(order[i - 1]);
        firstOccurrences[order[i]] = isRepeated ? firstOccurrences[order[i - 1]] : order[i];
    }
    return firstOccurrences;
}

Id TopologyBuilder::getProcessSortKey(Index process) const
{
    return m_run.ranks[process] == noRank ? getIdSortKey(m_run.pids[process]) : m_run.ranks[process];
}

std::vector<Index> TopologyBuilder::computeNodeOrder() const
{
    std::vector<Index> order = m_run.getNodes().toVector();
    // The system's PIDs, unlike ranks, imply no order of the nodes.
    const bool hasRanks = m_run.ranks.front() != noRank || m_run.pids.front() < m_run.getThreadCount();
    if (m_order == TopologyOrder::ByHostName) {
        std::ranges::stable_sort(order, isNaturallyLess,
                                 [&](Index node) { return m_run.nodeNames[node].toUtf8(); });
    } else if (m_order == TopologyOrder::ByRank && hasRanks) {
        std::vector<Id> minKeyByNode(order.size(), std::numeric_limits<Id>::max());
        for (const auto& [process, node] : std::views::zip(m_run.getProcesses(), m_run.nodeByProcess))
            minKeyByNode[node] = std::min(minKeyByNode[node], getProcessSortKey(process));
        std::ranges::stable_sort(order, {}, [&](Index node) { return minKeyByNode[node]; });
    }
    return order;
}

void TopologyBuilder::sortThreads()
{
    const std::vector<Index> nodeOrder = computeNodeOrder();
    const std::vector<Index> newNodeIndices = invertPermutation(nodeOrder);
    permute(m_run.nodeNames, nodeOrder);
    for (Index& node : m_run.nodeByProcess)
        node = newNodeIndices[node];

    const std::vector<Index> firstOccurrences = findFirstOccurrences();
    const bool isGrouped = std::ranges::is_sorted(m_run.nodeByProcess) &&
                           std::ranges::equal(firstOccurrences, m_run.getProcesses());
    if (isGrouped && m_order == TopologyOrder::Input)
        return;
    const auto getKey = [&](Index thread) {
        const Index process = firstOccurrences[m_run.processByThread[thread]];
        return m_order == TopologyOrder::Input
                   ? std::tuple(m_run.nodeByProcess[process], Id{process}, Id{0}, Id{thread})
                   : std::tuple(m_run.nodeByProcess[process], getProcessSortKey(process), m_run.pids[process],
                                getIdSortKey(m_run.tids[thread]));
    };
    std::vector<Index> order = m_run.getThreads().toVector();
    if (isGrouped && std::ranges::is_sorted(order, {}, getKey))
        return;
    std::ranges::stable_sort(order, {}, getKey);
    permuteThreads(std::move(order), firstOccurrences);
}

/// Applies `order`, in which the threads of each process are consecutive, and merges repeated processes.
void TopologyBuilder::permuteThreads(std::vector<Index> order, const std::vector<Index>& firstOccurrences)
{
    std::vector<Index> processOrder;
    permute(m_run.processByThread, order);
    for (Index& process : m_run.processByThread) {
        if (processOrder.empty() || processOrder.back() != firstOccurrences[process])
            processOrder.push_back(firstOccurrences[process]);
        process = static_cast<Index>(processOrder.size() - 1);
    }
    permute(m_run.pids, processOrder);
    permute(m_run.ranks, processOrder);
    permute(m_run.nodeByProcess, processOrder);
    permute(m_run.tids, order);
    permute(m_run.ompRanks, order);
    permute(m_run.declaredRoles, order);
    permute(m_lineByThread, order);
    for (Column& column : m_run.columns)
        permute(column.values, order);
    m_threadIds = std::move(order);
}

void TopologyBuilder::checkThreadsAreDistinct() const
{
    const auto getTid = [&](Index thread) { return m_run.tids[thread]; };
    for (const Index process : m_run.getProcesses()) {
        const IndexRange threads = m_run.getProcessThreads(process);
        const auto tids = std::span(m_run.tids).subspan(threads.first, threads.size());
        if (std::ranges::adjacent_find(tids, std::greater_equal()) == tids.end())
            continue;
        std::vector<Index> order = threads.toVector();
        std::ranges::stable_sort(order, {}, getTid);
        if (const auto duplicate = std::ranges::adjacent_find(order, {}, getTid); duplicate != order.end())
            throwDuplicateThread(*std::next(duplicate));
    }
}

void TopologyBuilder::throwDuplicateThread(Index thread) const
{
    throw ReadError(QString("%1 of %2 is listed twice; each row needs its own run, node, process or thread")
                        .arg(formatShortName(m_run, {Level::Thread, thread}),
                             formatShortName(m_run, m_run.getAncestor(thread, Level::Process))),
                    m_lineByThread[thread]);
}

} // namespace toposcope
