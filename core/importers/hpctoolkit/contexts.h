#pragma once

#include "core/importers/common/run_builder.h"
#include "core/importers/hpctoolkit/meta_db.h"

namespace toposcope::hpctoolkit {

/// Maps the calling contexts of a database to call nodes. Only functions and loops become nodes: the values
/// are inclusive, so that of any other context is contained in its parent's.
class ContextMap {
public:
    /// Adds the call nodes to `builder`.
    ContextMap(const MetaDb& meta, RunBuilder& builder);

    /// Appends the inclusive `value` of `contextId` to `costs`, unless the context is not a node.
    void appendCost(std::uint32_t contextId, double value, std::vector<NodeCost>& costs) const
    {
        const auto it = m_nodeByContextId.constFind(contextId);
        if (it == m_nodeByContextId.cend())
            return;
        costs.push_back({it->node, value});
        if (it->isOutermostFunction)
            costs.push_back({m_unattributedNode, -value});
    }

private:
    class Builder;

    struct Entry {
        CallNodeId node = CallNodeId::None;
        bool isOutermostFunction = false;
    };

    QHash<std::uint32_t, Entry> m_nodeByContextId;
    /// Has the part of a thread's total that no outermost function has.
    CallNodeId m_unattributedNode = CallNodeId::None;
};

} // namespace toposcope::hpctoolkit
