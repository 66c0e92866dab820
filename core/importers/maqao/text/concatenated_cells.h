#pragma once

#include "core/io/csv/row.h"
#include "core/model/run.h"

#include <functional>
#include <string>
#include <vector>

namespace toposcope {

/// Splits cells that were copied without separators: "○Thread 7009058.35" is TID 70090 and 58.35 s. A split
/// must satisfy the table's invariants: counts equal the number of child rows, a parent's time is its
/// children's maximum, numbers have no leading zeros, and TIDs are near their PID. Throws ReadError with the
/// line unless exactly one split does. A node's rows are emitted once all are known.
class ConcatenatedCellParser {
public:
    /// The columns are ID, processes, threads, time, and `trailingColumnCount` more with two decimals each.
    ConcatenatedCellParser(std::size_t trailingColumnCount, std::function<void(const Row&)> emitRow);

    void add(Level level, std::string_view text, qint64 line);
    void finish();

    struct Line {
        Level level;
        std::string text;
        qint64 number;
        /// Offsets into `text`, set once the split is resolved.
        std::size_t labelEnd = 0;
        std::size_t timeStart = 0;
        std::size_t timeEnd = 0;
    };

private:
    void emitRow(const Line& line, std::string_view processes, std::string_view threads);

    std::size_t m_trailingColumnCount;
    std::function<void(const Row&)> m_emitRow;
    std::vector<Line> m_lines;
    std::vector<std::string_view> m_cells;
};

} // namespace toposcope
