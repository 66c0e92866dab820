#pragma once

#include "core/importers/common/resource_limiter.h"
#include "core/model/run.h"
#include "core/util/string_pool.h"

#include <optional>

namespace toposcope {

/// Identifies a thread until the run is built: the number of threads that were added before it.
enum class ThreadId : Index { None = noIndex };

struct ThreadKey {
    Index node = 0; ///< from `internNode` or `addNode`
    Id pid = 0;
    Id tid = 0;
    int rank = noRank;
    int ompRank = noRank;
    std::optional<ThreadRole> role = {};
    qint64 line = 0; ///< in the input, for error messages
};

enum class TopologyOrder : std::uint8_t {
    Input,      ///< nodes, processes and threads in order of first appearance
    ByRank,     ///< nodes by their lowest rank, then processes and threads by number; names after numbers
    ByHostName, ///< nodes in natural order of their names, then processes and threads by number
};

/// The part of `RunBuilder` that arranges threads, in any input order, into nodes and processes.
class TopologyBuilder {
public:
    /// Returns the index of the node with `hostName`, and creates the node if it is new.
    Index internNode(std::string_view hostName, qint64 line = 0);
    bool hasNode(std::string_view hostName) const { return m_nodeByHostName.find(hostName) != nullptr; }
    /// Creates a node, for formats in which two nodes can have the same `name`.
    Index addNode(const QString& name);
    /// Returns the ID of a process or thread that has a name instead of a number.
    Id internIdName(std::string_view name);

    /// `values` has one value for each of the constructor's `threadMetrics`.
    ThreadId addThread(const ThreadKey& key, std::span<const double> values = {});
    Index getThreadCount() const { return m_run.getThreadCount(); }

    Diagnostics& getDiagnostics() { return m_run.diagnostics; }

    /// Once the run is built, returns the ThreadId of each thread; empty if each ID equals its index.
    const std::vector<Index>& getThreadIds() const { return m_threadIds; }

protected:
    TopologyBuilder(ResourceLimiter& limiter, TopologyOrder order, const std::vector<Metric>& threadMetrics,
                    qint64 line);
    explicit TopologyBuilder(Run run) : m_run(std::move(run)) {}

    /// Throws ReadError if there is no thread, or if a thread was added twice.
    Run buildTopology();

private:
    std::vector<Index> findFirstOccurrences() const;
    Id getProcessSortKey(Index process) const;
    std::vector<Index> computeNodeOrder() const;
    void sortThreads();
    void permuteThreads(std::vector<Index> order, const std::vector<Index>& firstOccurrences);
    void checkThreadsAreDistinct() const;
    [[noreturn]] void throwDuplicateThread(Index thread) const;

    /// Until `sortThreads`, each sequence of consecutive threads with one node and PID is its own process.
    Run m_run;
    ResourceLimiter* m_limiter = nullptr; ///< null if the topology is already built
    TopologyOrder m_order = TopologyOrder::Input;
    std::vector<std::uint32_t> m_lineByThread;
    StringMap<Index> m_nodeByHostName;
    StringPool m_idNames;
    std::vector<Index> m_threadIds;
};

} // namespace toposcope
