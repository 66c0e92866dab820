#pragma once

#include "core/importers/common/table_header.h"
#include "core/io/csv/number_parser.h"

namespace toposcope {

/// Parses the cells of a thread's row into one value per metric, and rejects invalid values.
class MetricRowParser {
public:
    struct ColumnSpec {
        Metric metric;
        std::size_t column = 0;
        QString unit = {}; ///< applies to cells without a unit of their own
        bool isRequired = false;
        bool emptyIsZero = false;
    };
    /// Returns the spec of the known or custom metric that `name` denotes.
    static ColumnSpec createColumnSpec(const HeaderName& name, std::size_t column);

    explicit MetricRowParser(char separator) : m_numbers(separator) {}
    /// Treats every named column that is not in `excludedColumns` as a metric.
    MetricRowParser(const Header& header, const std::vector<std::size_t>& excludedColumns, char separator);

    /// Returns the index of the column's value in a parsed row.
    std::size_t addColumn(ColumnSpec spec);
    const Metric& getMetric(std::size_t index) const { return m_columns[index].metric; }

    /// Returns the metrics, active time first.
    std::vector<Metric> getMetrics() const;
    std::size_t size() const { return m_columns.size(); }
    /// Returns values that are valid until the next call. `secondsPerUnit`, if the row has a unit, applies to
    /// the required times.
    std::span<const double> parseRow(const Row& row, double secondsPerUnit = noValue);
    double parseActiveTime(const Row& row);
    /// Applies a row that holds only units, as in "-, -, ms". Returns false for any other row.
    bool parseUnitRow(const Row& row);

    /// Returns the minimum cell count of a thread's row.
    std::size_t getRequiredCellCount() const { return m_requiredCellCount; }
    /// Runs the checks that need the whole table. Returns notes for the user.
    QStringList finish() const;
    void checkUnambiguous() const;
    QStringList getNotes() const;

private:
    struct ColumnState : ColumnSpec {
        std::string suffix = {};
        double scale = 1;
        bool hasNumbers = false;
        bool hasOtherUnits = false;
        qint64 firstUnitlessLine = 0; ///< with a number but no unit
        qint64 firstTextLine = 0;
        NumberParser::SeparatorStatistics separatorUsage = {};
    };

    double parseCell(ColumnState& state, const Row& row);
    double parseIrregularCell(ColumnState& state, const Row& row, std::optional<double> number);

    std::vector<ColumnState> m_columns;
    std::vector<double> m_values;
    std::size_t m_requiredCellCount = 0;
    NumberParser m_numbers;
};

} // namespace toposcope
