#pragma once

#include "core/importers/common/metric_row_parser.h"
#include "core/importers/table/row_aggregator.h"
#include "core/importers/table/schema/table_schema.h"
#include "core/util/string_pool.h"

#include <optional>
#include <string_view>
#include <vector>

// Summary rows, which aggregate other rows.
namespace toposcope {

enum class AggregateKind {
    Sum,
    Mean,
    Median,
    Min,
    Max,
    Other, ///< such as a standard deviation or a ratio; not verified
};

/// Returns the aggregate named by `label`, the text in a row's ID cell.
std::optional<AggregateKind> parseAggregateLabel(std::string_view label);

/// Returns true if `value` equals the `aggregate` of `values`, all rounded to `resolution`.
bool matchesAggregate(AggregateKind aggregate, double value, std::vector<double> values, double resolution);

/// A row that may be an aggregate of other rows.
struct SummaryCandidate {
    std::string_view label;
    /// Empty if `label` is merely non-numeric in a numeric column.
    std::optional<AggregateKind> aggregate;
    /// The row has no number in a numeric worker or step column.
    bool isInNumericColumn = false;
    RowAggregator::Scope scope;
};

/// Converts rows to entries according to a schema.
class RowReader {
public:
    RowReader(const TableHeader& header, TableSchema schema);

    const TableSchema& getSchema() const { return m_schema; }
    const AggregationLayout& getLayout() const { return m_layout; }

    /// The results of these functions are valid until the next call.
    const TimingEntry& readEntry(const Row& row);
    /// Returns the run-identifying cells of `row`, joined by newlines.
    std::string_view getRunKey(const Row& row);
    std::optional<SummaryCandidate> detectSummaryCandidate(const Row& row) const;
    /// Returns the time, or with `returnsUseful` the useful time, of a potential summary `row`. Its other
    /// cells need not be numeric.
    double readSummaryValue(const Row& row, bool returnsUseful) const;

    /// Returns the resolution of the printed times, in seconds.
    double getResolution() const;
    /// Runs the checks that need the whole table. Returns notes for the user.
    QStringList finish() const;

private:
    using CellIndices = std::vector<std::size_t>;

    std::string_view canonicalizeRunKey(std::string_view key);
    std::span<const double> readValues(const Row& row);
    CellIndices addTimeColumns(const TimeColumns& timeColumns, QStringView key);
    void addOtherColumns();
    void addColumn(std::size_t cell, bool isAdditive);
    WorkerId readId(const Row& row, std::size_t column, const char* roleName) const;
    std::string_view joinCells(const Row& row, const std::vector<std::size_t>& columns,
                               std::string& buffer) const;
    void assignOccurrenceIndex(const Row& row);
    void updateResolution(const Row& row);
    double readUnitScale(const Row& row) const;

    TableHeader m_header;
    TableSchema m_schema;
    AggregationLayout m_layout;
    MetricRowParser m_cells;
    CellIndices m_timeCells, m_usefulCells, m_waitingCells, m_startCells, m_otherCells;
    std::vector<double> m_values;
    TimingEntry m_entry;
    std::string m_runKey;
    StringMap<std::string> m_canonicalKeys;
    std::string m_lastCanonicalKey;
    std::string m_stepKey;
    StringMap<Id> m_occurrenceCounts;
    std::string m_occurrenceText;
    std::vector<std::pair<TimeColumn, double>> m_columnResolutions;
    qint64 m_rowCount = 0;
};

} // namespace toposcope
