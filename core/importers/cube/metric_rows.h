#pragma once

#include "core/importers/common/run_builder.h"
#include "core/importers/cube/anchor.h"

#include <bit>

namespace toposcope::cube {

/// The stored values of one metric: for a subset of the call paths, a row with one value per location.
class MetricRows final : public CostRowSource {
public:
    /// Returns true if the values of `metric` can be summed, unlike minima or histograms.
    static bool isSummable(const MetricDefinition& metric);

    /// Validates the index against the data. Throws ReadError.
    MetricRows(const Container& container, const Anchor& anchor, const MetricDefinition& metric);

    Index size() const { return static_cast<Index>(m_paths.size()); }
    Index getCallPath(Index row) const { return m_paths[row]; }
    double accumulateRow(Index row, double weight, std::span<double> sums, Buffers& buffers) const override;

    /// Enables the detection of zeroed blocks in the file: where a row has a run of zeros, the values of
    /// `activityRows` at those locations must sum to at most `maxSumAtZeros`.
    void setZeroCheck(std::unique_ptr<const MetricRows> activityRows, double maxSumAtZeros);

    struct ValueType;

private:
    void readIndex(std::string_view bytes, const Anchor& anchor);
    void locateRows();
    std::string_view decompressRow(Index row, Buffers& buffers) const;

    std::string_view readColumns(Index row, std::size_t firstColumn, std::size_t columnCount,
                                 std::string& buffer) const;
    void checkZeros(Index row, std::size_t firstColumn, std::string_view rawBytes) const;

    Container m_container;
    const ValueType* m_type;
    bool m_isInclusive;
    Index m_pathCount;
    bool m_isCompressed = false;
    std::uint64_t m_rowBytes = 0;
    std::endian m_order = std::endian::little;
    Container::Member m_data;
    std::vector<Index> m_paths;
    /// The position of each compressed row in the data member.
    std::vector<Container::Member> m_compressedRows;
    std::unique_ptr<const MetricRows> m_activityRows;
    std::vector<Index> m_activityRowByPath;
    double m_maxSumAtZeros = 0;
};

} // namespace toposcope::cube
