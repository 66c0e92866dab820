#pragma once

#include "core/importers/table/schema/name_tokens.h"
#include "core/importers/table/table_sink.h"
#include "core/model/ids.h"

#include <functional>
#include <string>
#include <vector>

namespace toposcope {

/// Stores copies of rows, for inspection before they are parsed.
class RowBuffer {
public:
    /// `tableIndex` identifies the table or file that `row` came from.
    void add(const Row& row, Index tableIndex);
    std::size_t size() const { return m_rows.size(); }
    std::size_t getCellCount() const { return m_cells.size(); }
    std::string_view getCell(std::size_t row, std::size_t column) const
    {
        return m_cells[m_rows[row].firstCell + column];
    }
    qint64 getLineNumber(std::size_t row) const { return m_rows[row].line; }
    Index getTableIndex(std::size_t row) const { return m_rows[row].tableIndex; }
    /// The result points into `cells`.
    Row getRow(std::size_t row, std::vector<std::string_view>& cells) const;

private:
    struct RowEntry {
        std::size_t firstCell;
        std::size_t cellCount;
        qint64 line;
        Index tableIndex;
    };
    std::vector<RowEntry> m_rows;
    std::vector<std::string> m_cells;
};

/// A partition of rows by equal values in some columns.
struct RowGroups {
    std::vector<Index> groupByRow;
    Index groupCount = 0;

    RowGroups splitByGroups(const RowGroups& otherGroups) const;
    /// Returns the first row whose group contains an earlier row, or `noIndex`.
    Index findFirstDuplicateRow() const;
};

struct SampledColumn {
    QString name;
    NameTokens tokens;
    std::vector<std::string_view> cells;
    /// `noValue` for a non-numeric cell. In seconds if the cell has a unit.
    std::vector<double> values;
    RowGroups groups; ///< rows grouped by cell text
    std::size_t filledCount = 0;
    std::size_t numericCount = 0;
    bool hasDecimals = false;
    bool hasUnitsInCells = false;
    bool hasClockTimes = false;

    bool isNumeric() const { return 2 * numericCount > filledCount; }
    bool isText() const { return filledCount > 0 && !isNumeric(); }
    bool isInteger() const { return isNumeric() && !hasDecimals && !hasUnitsInCells && !hasClockTimes; }
    bool isMostlyFilled() const { return 2 * filledCount > cells.size(); }
    /// Returns true if the distinct values are consecutive integers starting at `first`.
    bool isContiguousFrom(double first) const;
    double getMaxValue() const;
};

/// The first rows of a table, stored by column, from which the schema is inferred.
struct TableSample {
    /// Samples the `rows` for which `includesRow` is true. They must outlive the sample.
    TableSample(const TableHeader& tableHeader, const RowBuffer& rows, bool isComplete,
                const std::function<bool(std::size_t)>& includesRow);

    const SampledColumn& operator[](std::size_t column) const { return columns[column]; }
    std::size_t getRowCount() const { return lineNumbers.size(); }
    /// Groups the rows by the columns in `keys`, ignoring `noColumn`.
    RowGroups groupByColumns(const std::vector<std::size_t>& keys) const;
    /// Returns the column's name, or "column 2" if it has none.
    QString getColumnLabel(std::size_t column) const;

    TableHeader header;
    bool isCompleteTable;
    std::vector<SampledColumn> columns;
    std::vector<qint64> lineNumbers;
    RowGroups tableGroups;
};

/// Returns the number in `cell`, with any unit or decimal separator, or `noValue`.
double parseCellNumber(std::string_view cell);

} // namespace toposcope
