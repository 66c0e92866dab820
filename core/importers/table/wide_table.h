#pragma once

#include "core/importers/table/table_sink.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace toposcope {

/// Unpivots a table with one column per worker, step or run ("rank 0", "rank 1") into one row for each.
class WideTable {
public:
    static std::optional<WideTable> fromHeader(const TableHeader& header);

    const TableHeader& getHeader() const { return m_header; }
    void unpivotRow(const Row& row, const std::function<void(const Row&)>& emitRow);

private:
    TableHeader m_header;
    std::vector<std::size_t> m_keyColumns;
    std::vector<std::pair<std::size_t, std::string>> m_numberedColumns;
    std::vector<std::string_view> m_cells;
};

} // namespace toposcope
