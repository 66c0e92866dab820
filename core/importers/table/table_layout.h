#pragma once

#include "core/importers/common/column_mapping.h"
#include "core/importers/table/line_reader.h"
#include "core/importers/table/table_sink.h"
#include "core/io/csv/cell_splitter.h"

namespace toposcope {

/// The text format of a table.
struct TableLayout {
    char separator = ',';
    /// One name per column; all empty if there is no header.
    QStringList columnNames;
    /// Number of the first header line; without a header, of the line before the first row.
    qint64 line = 0;
    /// Number of header lines after the first.
    std::size_t extraHeaderLineCount = 0;
    /// Empty if no matching row follows the header.
    std::vector<std::string> firstRow;

    std::size_t getColumnCount() const { return static_cast<std::size_t>(columnNames.size()); }
};

/// Splits lines into cells, including box-drawn and whitespace-aligned tables.
class LineSplitter {
public:
    explicit LineSplitter(char separator) : m_splitter(separator) {}

    /// With a whitespace separator, "12.5 s" and "rank 3" are one cell each if `text` has more than
    /// `columnCount` cells.
    std::span<const std::string_view> splitLine(std::string_view text, qint64 line, std::size_t columnCount,
                                                const CellSplitter::LineSupplier& readNextLine = {});

private:
    CellSplitter m_splitter;
    std::string m_normalizedText;
    std::vector<std::string_view> m_joinedCells;
};

/// Returns the layout if `text` contains only column names. `lines` must be positioned after `text`.
std::optional<TableLayout> findHeader(std::string_view text, LineReader& lines);

/// Returns the layout of the most frequent line type with numbers in the time columns of `mapping`. Sets
/// `rowCount` to the number of such lines.
std::optional<TableLayout> findRowsWithoutHeader(const std::deque<std::string>& lines,
                                                 const ColumnMapping& mapping, qint64& rowCount);

bool isNumber(std::string_view cell);
/// Returns true if `text` contains only whitespace and separators.
bool isBlank(std::string_view text);
/// Returns true for a horizontal rule, a code fence, or the type row that R prints below a header.
bool isDecorationLine(std::string_view text);

} // namespace toposcope
