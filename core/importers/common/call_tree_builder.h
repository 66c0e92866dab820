#pragma once

#include "core/importers/common/cost_rows.h"
#include "core/importers/common/topology_builder.h"
#include "core/io/progress.h"

#include <QHash>

#include <array>
#include <map>

namespace toposcope {

enum class CostKind : std::uint8_t {
    Exclusive, ///< as `CallTree` defines it
    Inclusive, ///< includes all descendants of the node
};

/// Whether the directories in a frame's name are removed, because they may contain a login name.
enum class PathHandling : std::uint8_t { StripDirectories, Keep };

struct NodeCost {
    CallNodeId node = CallNodeId::None;
    double value = 0;
};

/// The part of `RunBuilder` that collects frames, call nodes and their costs. It converts inclusive costs to
/// exclusive ones. An importer reports each metric either by thread or by row, whichever its format stores.
class CallTreeBuilder {
public:
    /// Returns the ID of `frame`, and adds it if it is new. This defines the identity of a function or loop:
    /// its name, module, source file, first line, activity and enclosing function.
    FrameId internFrame(Frame frame, PathHandling pathHandling = PathHandling::StripDirectories);
    const Frame& getFrame(FrameId frame) const { return m_frames[std::to_underlying(frame)]; }
    /// Extends the source range of `frame` to include `lines`, unless they are in another file. The identity
    /// of the frame does not change.
    void extendSourceRange(FrameId frame, const SourceRange& lines);

    /// Returns the child of `parent` for `frame`, and adds it if it is new. A root has the parent `None`.
    CallNodeId internCallNode(CallNodeId parent, FrameId frame, CallKind callKind = CallKind::Direct);
    const CallTree::Node& getCallNode(CallNodeId node) const { return m_nodes[std::to_underlying(node)]; }

    /// Adds a metric besides `MetricId::Time`. Its sum on each thread becomes a column of the run.
    MetricId registerCounter(const QString& name, const QString& label, const QString& unit);

    /// Adds costs of `thread`. Entries of the same node are summed. Inclusive costs of a thread must be
    /// reported in one call.
    void addThreadCosts(ThreadId thread, MetricId metric, CostKind kind, std::span<const NodeCost> costs);
    /// Records that the costs of `thread` were measured on the similar `sourceThread`.
    void setSourceThread(ThreadId thread, ThreadId sourceThread);

    /// Maps the columns of all cost rows to threads; `None` for a column that is not a thread.
    void setRowColumns(std::vector<ThreadId> threadByColumn) { m_threadByColumn = std::move(threadByColumn); }
    /// Adds the cost of `node` on all threads. The row is read when the run is built.
    void addCostRow(CallNodeId node, MetricId metric, CostKind kind, const CostRow& row);

protected:
    /// Sums over all call nodes, with one value per thread.
    struct ThreadTotals {
        /// Exclusive seconds; empty for an activity that does not occur.
        std::array<std::vector<double>, activityCount> secondsByActivity;
        std::vector<Column> counters;
        /// The largest amount by which the time of a node's children exceeds its own on one thread.
        double maxChildExcessSeconds = 0;
    };

    CallTreeBuilder();

    /// Sets `callTree` and `profile` of `run`, unless no cost was reported. `threadIds` is the result of
    /// `TopologyBuilder::getThreadIds`. Throws ReadError.
    ThreadTotals buildCallTree(Run& run, const std::vector<Index>& threadIds, Progress& progress);

    /// Whether `ThreadTotals::secondsByActivity` is required.
    bool m_sumsActivities = false;

private:
    using FrameKey = std::tuple<QString, QString, QString, int, Activity, Index>;

    struct NodeEntries {
        std::vector<Index> threadIds;
        std::vector<float> values;
    };

    struct MetricState {
        CallTree::MetricCosts costs;
        std::vector<NodeEntries> entriesByNode = {};
        std::vector<std::vector<CostRow>> rowsByNode = {};
        std::vector<double> totalByThread = {}; ///< for a counter
    };

    template <typename Visitor>
    void forEachIncludingNode(CallNodeId node, const Visitor& visit) const;
    const Frame& getNodeFrame(Index node) const { return getFrame(m_nodes[node].frame); }
    void storeCost(MetricState& state, Index node, Index threadId, double value);
    void reserveValues(qint64 valueCount);
    void collectEntries(MetricState& state, const std::vector<Index>& threadById, Index threadCount);
    void readRows(MetricState& state, const std::vector<Index>& threadByColumn, Index threadCount,
                  Progress& progress);

    std::vector<Frame> m_frames;
    std::map<FrameKey, FrameId> m_frameByKey;
    std::vector<CallTree::Node> m_nodes;
    /// For each node, itself if it is a function, otherwise its nearest function ancestor.
    std::vector<CallNodeId> m_functionNodes;
    QHash<std::pair<Index, Index>, CallNodeId> m_nodeByParentAndFrame;
    std::vector<MetricState> m_metrics;
    std::vector<Index> m_sourceThreadIds; ///< `noIndex` for a thread without reported time
    std::vector<ThreadId> m_threadByColumn;
    std::array<std::vector<double>, activityCount> m_secondsByActivity;
    qint64 m_valueCount = 0;
    double m_maxChildExcessSeconds = 0;

    // Scratch space of `addThreadCosts`.
    std::vector<double> m_costByNode;
    std::vector<Index> m_touchedNodes;
};

} // namespace toposcope
