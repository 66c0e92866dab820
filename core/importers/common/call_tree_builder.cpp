#include "core/importers/common/call_tree_builder.h"

#include "core/io/profile_limits.h"
#include "core/util/parallel_for.h"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace toposcope {
namespace {

/// A counter with more values than this stays in the input, and its rows are read on demand.
constexpr qint64 maxPreloadedCounterValues = 16'000'000;

/// Returns the element at `index`, after extending `values` with `fillValue` if it is too short.
template <typename Value>
Value& getOrExtend(std::vector<Value>& values, Index index, const Value& fillValue = {})
{
    if (index >= values.size())
        values.resize(std::size_t{index} + 1, fillValue);
    return values[index];
}

/// Converts `values` from the order of ThreadIds to that of the run.
template <typename Value>
void sortByThread(std::vector<Value>& values, const std::vector<Index>& threadIds, Index threadCount,
                  Value fillValue)
{
    values.resize(threadCount, fillValue);
    if (!threadIds.empty())
        permute(values, threadIds);
}

void addElementwise(std::vector<double>& sums, const std::vector<double>& values)
{
    sums.resize(std::max(sums.size(), values.size()));
    std::ranges::transform(values, sums, sums.begin(), std::plus());
}

} // namespace

CallTreeBuilder::CallTreeBuilder() : m_metrics{{{getKnownMetric(metric::activeTime)}}} {}

FrameId CallTreeBuilder::internFrame(Frame frame, PathHandling pathHandling)
{
    const auto [entry, isNew] =
        m_frameByKey.try_emplace({frame.name, frame.module, frame.source.file, frame.source.firstLine,
                                  frame.activity, frame.enclosingFunction},
                                 FrameId{static_cast<Index>(m_frames.size())});
    if (isNew) {
        if (pathHandling == PathHandling::StripDirectories) {
            frame.name = stripDirectories(frame.name);
            frame.module = stripDirectories(frame.module);
        }
        m_frames.push_back(std::move(frame));
    }
    return entry->second;
}

void CallTreeBuilder::extendSourceRange(FrameId frame, const SourceRange& lines)
{
    SourceRange& source = m_frames[std::to_underlying(frame)].source;
    if (source.file.isEmpty() || (source.file == lines.file && source.firstLine <= 0)) {
        source = lines;
    } else if (source.file == lines.file && lines.firstLine > 0) {
        source.lastLine = std::max({source.firstLine, source.lastLine, lines.firstLine, lines.lastLine});
        source.firstLine = std::min(source.firstLine, lines.firstLine);
    }
}

CallNodeId CallTreeBuilder::internCallNode(CallNodeId parent, FrameId frame, CallKind callKind)
{
    const std::pair key(std::to_underlying(parent), std::to_underlying(frame));
    if (const auto it = m_nodeByParentAndFrame.constFind(key); it != m_nodeByParentAndFrame.cend())
        return *it;
    checkLimit(std::ssize(m_nodes) + 1, limits::maxFrameCount, "call paths");
    const CallNodeId node{static_cast<Index>(m_nodes.size())};
    m_nodes.push_back({frame, parent, callKind});
    m_functionNodes.push_back(getFrame(frame).isLoop() ? m_functionNodes.at(std::to_underlying(parent))
                                                       : node);
    m_nodeByParentAndFrame.insert(key, node);
    return node;
}

MetricId CallTreeBuilder::registerCounter(const QString& name, const QString& label, const QString& unit)
{
    Metric metric = createCustomMetric(name, unit);
    metric.label = label.isEmpty() ? metric.key : label;
    metric.description = "A metric of the profile, summed over all the code that a thread ran.";
    m_metrics.push_back({{std::move(metric)}});
    return MetricId{static_cast<Index>(m_metrics.size() - 1)};
}

/// Calls `visit` for each ancestor whose inclusive cost, less that of `node`, is its exclusive cost.
template <typename Visitor>
void CallTreeBuilder::forEachIncludingNode(CallNodeId node, const Visitor& visit) const
{
    const CallNodeId parent = getCallNode(node).parent;
    if (parent == CallNodeId::None)
        return;
    const CallNodeId callerNode = m_functionNodes[std::to_underlying(parent)];
    if (callerNode != parent)
        visit(parent);
    if (m_functionNodes[std::to_underlying(node)] == node)
        visit(callerNode);
}

void CallTreeBuilder::addThreadCosts(ThreadId thread, MetricId metric, CostKind kind,
                                     std::span<const NodeCost> costs)
{
    const Index threadId = std::to_underlying(thread);
    MetricState& state = m_metrics[std::to_underlying(metric)];
    state.entriesByNode.resize(m_nodes.size());
    state.costs.totals.resize(m_nodes.size());
    m_costByNode.resize(m_nodes.size());
    if (metric != MetricId::Time) {
        double& total = getOrExtend(state.totalByThread, threadId, noValue);
        total = std::isnan(total) ? 0 : total;
    } else if (getOrExtend(m_sourceThreadIds, threadId, noIndex) == noIndex) {
        m_sourceThreadIds[threadId] = threadId;
    }

    const auto addCost = [&](CallNodeId node, double value) {
        double& cost = m_costByNode[std::to_underlying(node)];
        if (cost == 0)
            m_touchedNodes.push_back(std::to_underlying(node));
        cost += value;
    };
    for (const NodeCost& cost : costs) {
        addCost(cost.node, cost.value);
        if (kind == CostKind::Inclusive)
            forEachIncludingNode(cost.node, [&](CallNodeId ancestor) { addCost(ancestor, -cost.value); });
    }
    reserveValues(std::ssize(m_touchedNodes));
    const double minCost = kind == CostKind::Inclusive ? minExclusiveCost : 0;
    for (const Index node : m_touchedNodes) {
        const double value = std::exchange(m_costByNode[node], 0);
        if (value > minCost || (metric != MetricId::Time && value < -minCost))
            storeCost(state, node, threadId, value);
        else if (kind == CostKind::Inclusive)
            m_maxChildExcessSeconds = std::max(m_maxChildExcessSeconds, -value);
    }
    m_touchedNodes.clear();
}

void CallTreeBuilder::storeCost(MetricState& state, Index node, Index threadId, double value)
{
    state.entriesByNode[node].threadIds.push_back(threadId);
    state.entriesByNode[node].values.push_back(static_cast<float>(value));
    state.costs.totals[node] += value;
    if (m_functionNodes[node] != CallNodeId{node})
        return; // the cost of a loop is part of its function's
    if (&state != &m_metrics.front())
        state.totalByThread[threadId] += value;
    else if (m_sumsActivities)
        getOrExtend(m_secondsByActivity[std::to_underlying(getNodeFrame(node).activity)], threadId) += value;
}

void CallTreeBuilder::setSourceThread(ThreadId thread, ThreadId sourceThread)
{
    getOrExtend(m_sourceThreadIds, std::to_underlying(thread), noIndex) = std::to_underlying(sourceThread);
}

void CallTreeBuilder::addCostRow(CallNodeId node, MetricId metric, CostKind kind, const CostRow& row)
{
    std::vector<std::vector<CostRow>>& rowsByNode = m_metrics[std::to_underlying(metric)].rowsByNode;
    getOrExtend(rowsByNode, std::to_underlying(node)).push_back(row);
    if (kind == CostKind::Inclusive) {
        forEachIncludingNode(node, [&](CallNodeId ancestor) {
            rowsByNode[std::to_underlying(ancestor)].push_back({row.source, row.rowIndex, -row.weight});
        });
    }
}

/// Thread-safe.
void CallTreeBuilder::reserveValues(qint64 valueCount)
{
    checkLimit(std::atomic_ref(m_valueCount) += valueCount, limits::maxProfileValueCount,
               "values (threads times call paths)");
}

void CallTreeBuilder::collectEntries(MetricState& state, const std::vector<Index>& threadById,
                                     Index threadCount)
{
    state.entriesByNode.resize(m_nodes.size());
    for (NodeEntries& entries : state.entriesByNode) {
        if (!threadById.empty())
            std::ranges::transform(entries.threadIds, entries.threadIds.begin(),
                                   [&](Index id) { return threadById[id]; });
        state.costs.threadValues.emplace_back(std::move(entries.threadIds), std::move(entries.values),
                                              threadCount);
    }
}

void CallTreeBuilder::readRows(MetricState& state, const std::vector<Index>& threadByColumn,
                               Index threadCount, Progress& progress)
{
    const bool isTime = &state == &m_metrics.front();
    std::vector<std::vector<CostRow>>& rowsByNode = state.rowsByNode;
    rowsByNode.resize(m_nodes.size());
    const qint64 valueCount =
        threadCount * std::ranges::count_if(rowsByNode, [](const auto& rows) { return !rows.empty(); });
    const bool isPreloaded = isTime || valueCount <= maxPreloadedCounterValues;

    state.costs.threadValues.resize(isPreloaded ? m_nodes.size() : 0);

    // Each task sums time by activity, and a counter into its first element.
    std::vector<std::array<std::vector<double>, activityCount>> totalsByTask(
        selectTaskCount(valueCount * sizeof(double)));
    std::vector<double> maxDroppedByTask(totalsByTask.size());
    parallelFor(totalsByTask.size(), [&](std::size_t task) {
        CostRowAccumulator accumulator(threadByColumn, threadCount);
        const auto takeSums = [&](std::size_t totalIndex) {
            totalsByTask[task][totalIndex].resize(threadCount);
            return accumulator.takeSums(totalsByTask[task][totalIndex], isTime);
        };
        for (std::size_t node = task; node < rowsByNode.size(); node += totalsByTask.size()) {
            if (rowsByNode[node].empty())
                continue;
            const double total = accumulator.addRows(rowsByNode[node]);
            state.costs.totals[node] = isTime && total < minExclusiveCost * threadCount ? 0 : total;
            if (isPreloaded) {
                state.costs.threadValues[node] = takeSums(
                    isTime ? std::to_underlying(getNodeFrame(static_cast<Index>(node)).activity) : 0);
                reserveValues(std::ssize(state.costs.threadValues[node].values));
            }
            progress.advance(std::ssize(rowsByNode[node]));
        }
        if (!isPreloaded)
            takeSums(0);
        maxDroppedByTask[task] = accumulator.getMaxDroppedValue();
    });

    for (const auto& totals : totalsByTask) {
        for (std::size_t index = 0; index < (isTime ? activityCount : 1); ++index)
            addElementwise(isTime ? m_secondsByActivity[index] : state.totalByThread, totals[index]);
    }
    m_maxChildExcessSeconds = std::max(m_maxChildExcessSeconds, std::ranges::max(maxDroppedByTask));
    if (!isPreloaded) {
        state.costs.readThreadValues = [rows = std::move(rowsByNode), threadByColumn,
                                        threadCount](CallNodeId node) {
            CostRowAccumulator accumulator(threadByColumn, threadCount);
            accumulator.addRows(rows[std::to_underlying(node)]);
            std::vector<double> totalByThread(threadCount);
            return accumulator.takeSums(totalByThread, false);
        };
    }
}

CallTreeBuilder::ThreadTotals CallTreeBuilder::buildCallTree(Run& run, const std::vector<Index>& threadIds,
                                                             Progress& progress)
{
    if (m_sourceThreadIds.empty() && m_threadByColumn.empty())
        return {};
    const Index threadCount = run.getThreadCount();
    const std::vector<Index> threadById = invertPermutation(threadIds);
    const auto getThread = [&](Index id) {
        return id == noIndex || threadById.empty() ? id : threadById[id];
    };
    const std::vector<Index> threadByColumn(std::from_range,
                                            m_threadByColumn | std::views::transform([&](ThreadId id) {
                                                return getThread(std::to_underlying(id));
                                            }));
    for (std::vector<double>& seconds : m_secondsByActivity) {
        if (!seconds.empty())
            sortByThread(seconds, threadIds, threadCount, 0.0);
    }
    for (const MetricState& state : m_metrics) {
        for (const std::vector<CostRow>& rows : state.rowsByNode)
            progress.addExpectedBytes(std::ssize(rows));
    }

    ThreadTotals totals;
    CallTree tree;
    for (MetricState& state : m_metrics) {
        state.costs.totals.resize(m_nodes.size());
        if (state.rowsByNode.empty()) {
            collectEntries(state, threadById, threadCount);
            if (!tree.metrics.empty())
                sortByThread(state.totalByThread, threadIds, threadCount, noValue);
        } else {
            readRows(state, threadByColumn, threadCount, progress);
        }
        if (!tree.metrics.empty())
            totals.counters.push_back({state.costs.metric, std::move(state.totalByThread)});
        tree.metrics.push_back(std::move(state.costs));
    }
    tree.frames = std::move(m_frames);
    tree.nodes = std::move(m_nodes);

    sortByThread(m_sourceThreadIds, threadIds, threadCount, noIndex);
    std::ranges::transform(m_sourceThreadIds, m_sourceThreadIds.begin(), getThread);
    run.profile = std::make_shared<const FlatProfile>(deriveFlatProfile(
        tree, threadByColumn.empty() ? std::move(m_sourceThreadIds) : run.getThreads().toVector()));
    run.callTree = std::make_shared<const CallTree>(std::move(tree));
    totals.secondsByActivity = std::move(m_secondsByActivity);
    totals.maxChildExcessSeconds = m_maxChildExcessSeconds;
    return totals;
}

} // namespace toposcope
