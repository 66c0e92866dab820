#pragma once

#include "core/model/frame.h"
#include "core/model/metric.h"
#include "core/model/thread_values.h"

#include <functional>
#include <utility>

namespace toposcope {

/// The index of a function or loop in `CallTree::frames`.
enum class FrameId : Index {};
/// The index of a node in `CallTree::nodes`.
enum class CallNodeId : Index { None = noIndex };
/// The index of a metric in `CallTree::metrics`.
enum class MetricId : Index { Time };

/// How a call node is reached from its parent.
enum class CallKind : std::uint8_t {
    Direct,
    Indirect,        ///< the frames between the two are unknown, as for a sample without a stack
    RuntimeInternal, ///< a runtime calls it while it executes a blocking call of the program
};

/// The call paths of a run, with the cost of each on each thread. A flat format is a tree of depth one.
///
/// Costs are exclusive. That of a function includes its loops but not its callees; that of a loop includes
/// neither its inner loops nor its callees.
struct CallTree {
    struct Node {
        FrameId frame = {};
        CallNodeId parent = CallNodeId::None;
        CallKind callKind = CallKind::Direct;
    };

    struct MetricCosts {
        Metric metric;
        /// The cost of each node, summed over all threads.
        std::vector<double> totals = {};
        /// The cost of each node on each thread. Empty if `readThreadValues` is set.
        std::vector<ThreadValues> threadValues = {};
        /// Reads one node of a metric that is too large to keep in memory from the input.
        std::function<ThreadValues(CallNodeId)> readThreadValues = {};

        double getTotal(CallNodeId node) const { return totals[std::to_underlying(node)]; }
        /// Thread-safe. Throws ReadError if the input has become unreadable.
        ThreadValues getThreadValues(CallNodeId node) const
        {
            return readThreadValues ? readThreadValues(node) : threadValues[std::to_underlying(node)];
        }
    };

    std::vector<Frame> frames;
    /// A parent precedes its children, and no two siblings have the same frame.
    std::vector<Node> nodes;
    /// Time in seconds, followed by visits, bytes and counters.
    std::vector<MetricCosts> metrics;

    const Frame& getFrame(FrameId frame) const { return frames[std::to_underlying(frame)]; }
    const Node& getNode(CallNodeId node) const { return nodes[std::to_underlying(node)]; }
    const MetricCosts& getCosts(MetricId metric) const { return metrics[std::to_underlying(metric)]; }
};

} // namespace toposcope
