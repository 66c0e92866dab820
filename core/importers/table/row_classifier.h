#pragma once

#include "core/importers/table/table_layout.h"

namespace toposcope {

/// Distinguishes the rows of one table from other lines between and after them.
class RowClassifier {
public:
    enum class LineKind {
        Row,
        Malformed, ///< a row with too few or too many cells
        Other,
    };

    explicit RowClassifier(TableLayout layout);

    const TableLayout& getLayout() const { return m_layout; }
    std::span<const std::string_view> splitLine(std::string_view text, qint64 line,
                                                const CellSplitter::LineSupplier& readNextLine = {})
    {
        return m_splitter.splitLine(text, line, m_columnCount, readNextLine);
    }
    /// Fast check, sufficient for a line directly after a row.
    bool isPlainRow(std::span<const std::string_view> cells) const;
    /// `followsText` and `followsBlank` describe the lines between `cells` and the previous row.
    LineKind classifyLine(std::span<const std::string_view> cells, bool followsText, bool followsBlank) const;
    [[noreturn]] void throwColumnCountError(std::span<const std::string_view> cells, qint64 line) const;

private:
    bool hasValidCellCount(std::span<const std::string_view> cells) const;

    TableLayout m_layout;
    LineSplitter m_splitter;
    std::size_t m_columnCount;
    std::size_t m_minCellCount; ///< a row may end after its last time or ID column
    std::size_t m_idColumn;
    std::vector<bool> m_isNumeric;
};

} // namespace toposcope
