#pragma once

#include "core/util/index.h"

#include <cmath>
#include <memory>
#include <span>

namespace toposcope {

/// An immutable sparse vector with one value per thread. Copies share their storage.
class ThreadValues {
public:
    ThreadValues() = default;
    /// Creates a dense vector, with a value for every thread of the run.
    explicit ThreadValues(std::vector<float> denseValues) : ThreadValues({}, std::move(denseValues), 0) {}
    /// Creates a vector from entries in any order. Entries of the same thread are summed.
    ThreadValues(std::vector<Index> entryThreads, std::vector<float> entryValues, Index threadCount);

    /// Returns 0 for a thread without an entry.
    double getValue(Index thread) const;

    /// Calls `visit(thread, value)` for each entry, in ascending thread order.
    template <typename Visitor>
    void forEach(const Visitor& visit) const
    {
        for (Index entry = 0; entry < values.size(); ++entry)
            visit(threads.empty() ? entry : threads[entry], double{values[entry]});
    }

    /// Ascending. Empty if `values` has an entry for every thread of the run.
    std::span<const Index> threads;
    std::span<const float> values;

private:
    std::shared_ptr<const std::pair<std::vector<Index>, std::vector<float>>> m_storage;
};

/// Sums values per thread in double precision, in time linear in the entries and not in the thread count.
class ThreadValueAccumulator {
public:
    explicit ThreadValueAccumulator(Index threadCount) : m_sums(threadCount, noValue) {}

    void add(Index thread, double value)
    {
        if (std::isnan(m_sums[thread])) {
            m_sums[thread] = 0;
            m_threads.push_back(thread);
        }
        m_sums[thread] += value;
    }

    /// Returns the sums and resets the accumulator.
    ThreadValues takeSums();

private:
    std::vector<double> m_sums; ///< `noValue` for threads without an entry
    std::vector<Index> m_threads;
};

} // namespace toposcope
