#pragma once

#include "core/model/thread_values.h"

#include <memory>
#include <string>

// Reads costs from a format that stores, for each call path, one row with a column per thread.
namespace toposcope {

/// A computed exclusive cost below this value is floating-point error.
inline constexpr double minExclusiveCost = 1e-10;

/// Returns `value`. Throws ReadError if it is not finite or exceeds any possible measurement.
double validateProfileValue(double value);

/// The rows of one metric in an input file.
class CostRowSource {
public:
    struct Buffers {
        std::string rawBytes;
        std::string decompressed;
    };

    virtual ~CostRowSource() = default;

    /// Adds `weight` times row `rowIndex` to `sumByColumn`, and returns the unweighted sum of the row.
    /// Thread-safe for distinct `buffers`. Throws ReadError.
    virtual double accumulateRow(Index rowIndex, double weight, std::span<double> sumByColumn,
                                 Buffers& buffers) const = 0;
};

struct CostRow {
    std::shared_ptr<const CostRowSource> source;
    Index rowIndex = 0;
    double weight = 1;
};

/// Sums cost rows per thread, with one row's worth of memory.
class CostRowAccumulator {
public:
    /// `threadByColumn` has `noIndex` for each column that is not a thread.
    CostRowAccumulator(const std::vector<Index>& threadByColumn, Index threadCount);

    /// Adds `rows` to the sums, and returns their total over all threads.
    double addRows(std::span<const CostRow> rows);
    /// Returns the sums, adds them to `totalByThread`, and resets them.
    ThreadValues takeSums(std::span<double> totalByThread, bool dropsNegativeSums);
    /// Returns the magnitude of the most negative sum that was dropped.
    double getMaxDroppedValue() const { return m_maxDroppedValue; }

private:
    std::vector<double> m_sumByColumn;
    std::vector<Index> m_columnByThread;
    std::vector<Index> m_ignoredColumns;
    CostRowSource::Buffers m_buffers;
    double m_maxDroppedValue = 0;
};

} // namespace toposcope
