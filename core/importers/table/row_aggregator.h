#pragma once

#include "core/importers/common/resource_limiter.h"
#include "core/model/ids.h"
#include "core/model/run.h"
#include "core/util/string_pool.h"

#include <QHash>
#include <array>
#include <string>
#include <string_view>

namespace toposcope {

struct WorkerKey {
    Index node = 0;
    Id pid = 0;
    Id tid = 0;

    auto operator<=>(const WorkerKey&) const = default;
    friend std::size_t qHash(const WorkerKey& key, std::size_t seed)
    {
        return qHashMulti(seed, key.node, key.pid, key.tid);
    }
};

/// Numbers workers in order of first appearance. Most rows repeat the previous key or use the next one, so
/// both are checked before the hash table.
class WorkerIndex {
public:
    Index find(const WorkerKey& key) const
    {
        for (const Index predictedIndex : {m_lastIndex + 1, m_lastIndex, Index{0}}) {
            if (predictedIndex < size() && m_keys[predictedIndex] == key)
                return m_lastIndex = predictedIndex;
        }
        if (m_keys.empty() || m_maxKey < key)
            return noIndex;
        for (Index index = static_cast<Index>(m_indexByKey.size()); index < size(); ++index)
            m_indexByKey.insert(m_keys[index], index);
        const Index foundEntry = m_indexByKey.value(key, noIndex);
        return foundEntry == noIndex ? noIndex : m_lastIndex = foundEntry;
    }

    /// `key` must be new.
    Index add(const WorkerKey& key)
    {
        m_maxKey = m_keys.empty() ? key : std::max(m_maxKey, key);
        m_keys.push_back(key);
        return m_lastIndex = size() - 1;
    }

    Index size() const { return static_cast<Index>(m_keys.size()); }
    const WorkerKey& operator[](Index worker) const { return m_keys[worker]; }

private:
    std::vector<WorkerKey> m_keys;
    WorkerKey m_maxKey;

    /// Built only once keys stop increasing, so a sorted table of a million threads needs no hash table.
    mutable QHash<WorkerKey, Index> m_indexByKey;
    mutable Index m_lastIndex = 0;
};

/// A process or thread ID parsed from a cell.
struct WorkerId {
    Id number = 0;
    std::string_view name = {}; ///< empty if the ID is numeric
};

/// The parsed content of one row.
struct TimingEntry {
    std::string_view node;
    WorkerId process;
    WorkerId thread;
    int rank = noRank;
    int ompRank = noRank;
    int cpu = noCpu;
    std::optional<ThreadRole> role;
    std::string_view step;
    std::string_view region;
    /// In the order of `AggregationLayout::columns`.
    std::span<const double> values;
    qint64 line = 0;
};

/// The keys and value columns of a table's entries.
struct AggregationLayout {
    struct Column {
        Metric metric;
        /// If true, the values of a worker's rows are summed; otherwise they are averaged.
        bool isAdditive = true;
    };
    /// The first three columns. If the table does not split the time, all of it is useful time.
    enum Slot : std::uint8_t { Time, Useful, Waiting };

    struct Traits {
        bool hasNodes = false;
        bool hasProcesses = false;
        bool hasThreads = false;
        bool hasSteps = false;
        bool hasRegions = false;
        bool hasTimeSplit = false;
        bool allowsRepeats = false;
        bool isCumulative = false;

        bool operator==(const Traits&) const = default;
    };

    Traits traits;
    std::vector<Column> columns;
    std::vector<std::string> outerRegions;
};

/// Aggregates the rows of one run. Memory is proportional to workers times steps and regions, not to the row
/// count.
class RowAggregator {
public:
    struct Worker {
        int rank;
        int ompRank;
        int cpu;
        std::optional<ThreadRole> role;
        std::uint32_t line;
    };
    struct StepCell {
        float seconds = 0;
        std::uint32_t regionMask = 0; ///< one bit for each of the first 32 regions that had a row
    };
    /// Outer regions are summed separately from inner regions, so that no time is counted twice.
    struct Sums {
        std::vector<std::vector<double>> columns;
        std::vector<std::uint32_t> rowCounts;
        std::vector<std::vector<StepCell>> steps; ///< by step and worker
    };
    struct Region {
        QString name;
        Activity activity;
        bool isOuter;
        std::vector<float> seconds = {}; ///< by worker; negative without a row
    };

    RowAggregator(AggregationLayout layout, ResourceLimiter& limiter, qint64 line);

    /// Switches to the `layout` of a subsequent table, whose columns may differ.
    void adoptLayout(const AggregationLayout& layout);
    /// Returns true if the worker of `entry` already has a row for its step and region.
    bool containsEntry(const TimingEntry& entry) const;
    /// Adds `entry`. Returns false if it is a duplicate.
    bool add(const TimingEntry& entry);

    /// Selects the rows that a summary row covers. An empty field matches all rows.
    struct Scope {
        std::optional<std::string_view> node, step, region;
        std::optional<WorkerId> process, thread;
        Index firstWorker = 0;
    };
    /// Returns the time of each worker in `scope`; for a step or region, the useful time.
    std::vector<double> getTimes(const Scope& scope) const;

    const AggregationLayout& getLayout() const { return m_layout; }
    const StringPool& getNodeNames() const { return m_nodeNames; }
    const StringPool& getIdNames() const { return m_idNames; }
    const StringPool& getStepNames() const { return m_stepNames; }
    const WorkerIndex& getWorkerKeys() const { return m_workerKeys; }
    const std::vector<Worker>& getWorkers() const { return m_workers; }
    const std::vector<Region>& getRegions() const { return m_regions; }
    Sums& getInnerSums() { return m_sums[0]; }
    Sums& getOuterSums() { return m_sums[1]; }

private:
    Id internId(const WorkerId& id);
    Id findId(const WorkerId& id) const;
    Index addWorker(const WorkerKey& key, const TimingEntry& entry);
    Index internRegion(std::string_view name);
    bool hasRow(Index worker, Index step, Index region) const;
    void addValues(Sums& sums, Index worker, const TimingEntry& entry);
    template <typename Cell>
    Cell& getOrCreateCell(std::vector<Cell>& cells, Index worker, const Cell& defaultValue, qint64 line);

    AggregationLayout m_layout;
    ResourceLimiter& m_limiter;
    std::vector<std::size_t> m_slots; ///< the column index of each value of an entry
    StringPool m_nodeNames;
    StringPool m_idNames;
    StringPool m_stepNames;
    StringPool m_regionNames;
    WorkerIndex m_workerKeys;
    std::vector<Worker> m_workers;
    std::vector<Region> m_regions;
    std::array<Sums, 2> m_sums;
    qint64 m_rowCount = 0;
    qint64 m_cellCount = 0;
};

} // namespace toposcope
