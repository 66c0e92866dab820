#pragma once

#include "core/model/run.h"

#include <QHash>

#include <optional>
#include <string_view>

namespace toposcope {

/// Finds threads by node name, PID and TID. Lookups in the run's order take constant time; the sorted indices
/// are built on the first out-of-order lookup.
class ThreadLookup {
public:
    explicit ThreadLookup(const Run& run);

    std::optional<Index> find(std::string_view node, Id pid, Id tid);
    std::optional<Index> findProcess(std::string_view node, Id pid);

private:
    std::optional<Index> findNode(std::string_view name);
    std::optional<Index> searchThread(Index node, Id pid, Id tid);
    std::optional<Index> searchProcess(Index node, Id pid);

    const Run& m_run;
    QHash<QString, Index> m_nodes;
    std::string m_lastNodeName;
    std::optional<Index> m_lastNode;
    Index m_nextThread = 0;
    std::vector<Index> m_processesByPid;
    std::vector<Index> m_threadsByTid;
};

} // namespace toposcope
