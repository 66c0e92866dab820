#pragma once

#include "core/importers/common/table_header.h"
#include "core/importers/maqao/text/concatenated_cells.h"
#include "core/importers/maqao/tree_table.h"
#include "core/io/csv/cell_splitter.h"

#include <memory>
#include <optional>

namespace toposcope {

/// The text format of a topology table, detected from its header line.
struct TextLayout {
    enum class Form {
        Separated,           ///< cells are delimited by `separator`
        WhitespaceSeparated, ///< cells are delimited by whitespace, so empty cells are absent
        Concatenated,        ///< cells have no delimiter
    };

    Form form;
    char separator;
    Header header;
};

/// Returns the layout if `text` is the header of a topology table.
std::optional<TextLayout> detectLayout(std::string_view text, qint64 line);

/// Splits the lines below a header into cells according to the layout, and adds them to the tree table.
class TextTableReader {
public:
    TextTableReader(const TextLayout& layout, ResourceLimiter& limiter);

    /// Returns false if `text` is not a row of this table, but free text or the next header.
    bool addLine(std::string_view text, qint64 line);
    Run finish();

    char getSeparator() const { return m_splitter.getSeparator(); }

private:
    bool addWhitespaceSeparatedLine(Level level, std::string_view text, qint64 line);

    TextLayout m_layout;
    CellSplitter m_splitter;
    TreeTable m_treeTable;
    std::unique_ptr<ConcatenatedCellParser> m_concatenatedParser;
    std::vector<std::string_view> m_cells;
};

} // namespace toposcope
