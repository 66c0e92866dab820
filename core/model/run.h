#pragma once

#include "core/model/diagnostics.h"
#include "core/model/flat_profile.h"
#include "core/model/hardware_topology.h"
#include "core/model/measurement.h"
#include "core/model/metric.h"
#include "core/model/time_series.h"

#include <memory>

namespace toposcope {

enum class Level : std::uint8_t { Run, Node, Process, Thread };
enum class ThreadRole : std::uint8_t { Compute, Main, Helper };

/// A node, process or thread. The default value is the whole run.
struct TopologyElement {
    Level level = Level::Run;
    Index index = 0;

    bool operator==(const TopologyElement&) const = default;
};

/// One value per thread; `noValue` where the input has none.
struct Column {
    Metric metric;
    std::vector<double> values;

    double operator[](Index thread) const { return values[thread]; }
    /// Returns the maximum over `threads`, which is the value shown on a parent row.
    double computeMaximum(IndexRange threads) const;
};

/// The name of the only node of an input that has no host names.
inline constexpr const char* unnamedNodeName = "(unnamed)";

struct Setting {
    QString key;
    QString value;
    /// True for a value from the user's own table. Any other may contain secrets, and the loader redacts it.
    bool isPublic = false;
};

/// The counts requested at launch, which may differ from those observed. An unknown count is 0.
struct LaunchConfiguration {
    int nodeCount = 0;
    int processCount = 0;
    int threadsPerProcess = 0;
    QString launcher; ///< "mpirun", "srun"; empty if unknown
    /// The process count in the settings, even if the launch command overrides it with a literal.
    int configuredProcessCount = 0;
};

/// One run, stored as one array per column. The children of a node or process have consecutive indices.
struct Run {
    QString name;
    QString alias;     ///< a second name that selects the run, such as its directory if `name` is a title
    QString formatKey; ///< the key of the importer that read it
    std::vector<Setting> settings;
    LaunchConfiguration launch;
    /// One line that says how an ambiguous input was interpreted.
    QString interpretation;
    Diagnostics diagnostics;

    std::vector<QString> nodeNames;
    std::vector<Index> nodeOffsets; ///< each node's first process, then the process count

    std::vector<Id> pids;
    std::vector<int> ranks;
    std::vector<Index> nodeByProcess;
    std::vector<Index> processOffsets; ///< each process's first thread, then the thread count

    std::vector<Id> tids;
    std::vector<int> ompRanks;
    std::vector<Index> processByThread;
    std::vector<ThreadRole> declaredRoles; ///< empty unless the input has a role column
    std::vector<Column> columns;

    /// The wall time of the whole run, in seconds.
    double wallTime = noValue;
    Measurement measurement;
    /// Both are null if the input has no time per function or region.
    std::shared_ptr<const CallTree> callTree;
    std::shared_ptr<const FlatProfile> profile;
    HardwareTopology hardware;
    Placement placement;
    std::shared_ptr<const TimeSeries> timeSeries; ///< null if there are none

    /// The names of the processes and threads with a negative ID.
    QStringList idNames;
    /// Nonzero if collapsed rows hid the threads: each process then has only its busiest thread.
    Index collapsedThreadCount = 0;

    Index getNodeCount() const { return static_cast<Index>(nodeNames.size()); }
    Index getProcessCount() const { return static_cast<Index>(pids.size()); }
    Index getThreadCount() const { return static_cast<Index>(tids.size()); }
    bool isPerProcess() const { return collapsedThreadCount > 0; }
    Index getObservedThreadCount() const { return isPerProcess() ? collapsedThreadCount : getThreadCount(); }

    Index getElementCount(Level level) const;
    IndexRange getThreads() const { return {0, getThreadCount()}; }
    IndexRange getProcesses() const { return {0, getProcessCount()}; }
    IndexRange getNodes() const { return {0, getNodeCount()}; }
    IndexRange getNodeProcesses(Index node) const { return {nodeOffsets[node], nodeOffsets[node + 1]}; }
    IndexRange getProcessThreads(Index process) const
    {
        return {processOffsets[process], processOffsets[process + 1]};
    }
    IndexRange getElementThreads(TopologyElement element) const;
    /// Returns the element at `level` that contains `thread`.
    TopologyElement getAncestor(Index thread, Level level) const;
    Index getThreadNode(Index thread) const { return nodeByProcess[processByThread[thread]]; }

    /// Returns null if the run has no metric with `key`.
    const Column* findColumn(QStringView key) const;
    const Column& getActiveTime() const { return *findColumn(metric::activeTime); }
    QString formatId(Id id) const;
};

} // namespace toposcope
