#pragma once

#include "core/model/run.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace toposcope {

/// Sorts lists of indices by a numeric key. The sort is stable, and NaN keys come last.
class IndexSorter {
public:
    explicit IndexSorter(Qt::SortOrder order) : m_sign(order == Qt::AscendingOrder ? 1 : -1) {}

    /// Sorts `indices`, which must be in report order, by `getKey(index)`.
    template <typename KeyFunction>
    void sort(std::span<Index> indices, const KeyFunction& getKey)
    {
        if (indices.size() < 2)
            return;
        m_keys.resize(indices.size());
        std::ranges::transform(indices, m_keys.begin(), [&](Index index) {
            const double key = getKey(index);
            return std::isnan(key) ? std::numeric_limits<double>::infinity() : m_sign * key;
        });
        sortByKeys(indices);
    }

private:
    /// Kept small to reduce the memory traffic of the sort.
    struct Entry {
        std::uint32_t coarseKey; ///< monotonic in the key, but equal for keys that are very close
        Index inputIndex;
    };

    void sortByKeys(std::span<Index> indices);
    void sortByCoarseKeys();

    double m_sign;
    std::vector<double> m_keys;
    std::vector<Entry> m_entries;
    std::vector<Entry> m_buffer;
};

/// Returns `threads` sorted by node, then by their most used CPU: in hardware order if known, else by CPU
/// number. Threads without a CPU come last in their node.
std::vector<Index> sortThreadsByCpu(const Run& run, IndexRange threads);

} // namespace toposcope
