#pragma once

#include "core/importers/common/table_header.h"
#include "core/io/text_input.h"
#include "core/model/frame.h"
#include "core/util/string_pool.h"

#include <string>

namespace toposcope {

/// The time of one frame in one profile file.
struct FrameTimeEntry {
    Index frameId = 0; ///< index into `getFrames()` of the reader that produced this entry
    float seconds = 0;
};

/// Reads per-thread profile files: function CSVs, loop CSVs, and pages with both. Frames are interned, so
/// that the files of many threads share their names.
class ProfileFileReader {
public:
    struct RawFrame {
        std::string module;
        std::string function;
        std::string loop; ///< loop number within the module; empty for a function
        std::string sourceRanges;
    };
    struct Contents {
        std::vector<FrameTimeEntry> entries;
        double functionSeconds = 0;
    };

    /// Both throw ReadError.
    Contents readTable(TextInput& input);
    Contents readPage(TextInput& input);

    const std::vector<RawFrame>& getFrames() const { return m_frames; }

private:
    class PageRowVisitor;
    struct Columns {
        std::size_t function = noColumn;
        std::size_t module = noColumn;
        std::size_t loop = noColumn;
        std::size_t source = noColumn;
        std::size_t time = noColumn;
    };

    /// Caches the frame ID by row prefix (up to the last name cell), which is identical in the files of all
    /// threads.
    struct CsvLayout {
        Columns columns;
        std::size_t columnCount = 0;
        char separator = ';';
        std::size_t nameCellCount = 0;
        std::size_t expectedRowCount = 0;
        StringMap<Index> frameIdByPrefix = {};
    };

    /// Returns the cached layout for `headerLine`. Parsing a header is slow, and a report has few distinct
    /// ones.
    CsvLayout& getOrCreateLayout(std::string_view headerLine);
    const Columns& getOrFindColumns(const Row& header);
    static std::optional<FrameTimeEntry> readCachedRow(const CsvLayout& layout, std::string_view line);
    FrameTimeEntry readUncachedRow(CsvLayout& layout, std::string_view line, qint64 lineNumber,
                                   bool isLineUnterminated);
    Index internFrame(std::string_view module, std::string_view function, std::string_view loop,
                      std::string_view sourceRanges);

    std::vector<RawFrame> m_frames;
    StringPool m_frameKeys;
    StringMap<Columns> m_columnsByHeader;
    StringMap<CsvLayout> m_layoutByHeader;
    std::string m_key;
};

/// Returns a frame's own line range from `sourceRanges`, which also lists inlined code:
/// "vector.h:130-130,solver.c:236-242".
SourceRange parsePrimarySourceLines(const QString& sourceRanges);

} // namespace toposcope
