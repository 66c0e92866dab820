#include "core/importers/maqao/profile_file_reader.h"

#include "core/importers/maqao/tree_table.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/number_parser.h"
#include "core/io/csv/row.h"
#include "core/io/html/page_reader.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"

#include <QRegularExpression>

#include <charconv>

namespace toposcope {
namespace {

constexpr double maxSeconds = 1e12;

/// Returns the offset after the first `count` cells of `text`, ignoring quotes, or `noColumn`.
std::size_t findCellsEnd(std::string_view text, char separator, std::size_t count)
{
    std::size_t end = 0;
    for (std::size_t cell = 0; cell < count; ++cell) {
        end = text.find(separator, end);
        if (end++ == noColumn)
            return noColumn;
    }
    return end;
}

float parseSeconds(const Row& row, std::size_t column, NumberParser& numberParser)
{
    const double time = numberParser.parse(row[column], row.line).value_or(-1);
    if (time >= 0 && time < maxSeconds)
        return static_cast<float>(time);
    throw ReadError("invalid time " + quoteExcerpt(row[column]) +
                        ": expected a non-negative number of seconds",
                    row.line);
}

} // namespace

/// Reads a thread's page. Loops are nested below their function as "Loop 15 - solver.c:236-242 - module", and
/// a loop's time includes its inner loops.
class ProfileFileReader::PageRowVisitor final : public PageVisitor {
public:
    explicit PageRowVisitor(ProfileFileReader& reader) : m_reader(reader) {}

    bool beginTable(const Row& header) override
    {
        m_columns = m_reader.getOrFindColumns(header);
        return hasRequiredColumns();
    }
    void visitRow(const Row& row) override { row.depth > 1 ? addLoop(row) : addFunction(row); }
    bool endTable() override { return false; }
    bool hasRequiredColumns() const { return m_columns.function != noColumn && m_columns.time != noColumn; }

    Contents contents;

private:
    /// Returns the name without tree markers. Only parent rows have a trailing marker, so "operator+" is
    /// preserved.
    std::string_view getRowName(const Row& row) const
    {
        std::string_view name = row[m_columns.function];
        return row.depth <= 0 || consumePrefix(name, "○") ? name : stripTreeMarkers(name);
    }

    void addFunction(const Row& row)
    {
        m_function = getRowName(row);
        m_module = row[m_columns.module];
        m_outerLoops.clear();
        const float seconds = parseSeconds(row, m_columns.time, m_numberParser);
        contents.entries.push_back({m_reader.internFrame(m_module, m_function, {}, {}), seconds});
        contents.functionSeconds += seconds;
    }

    void addLoop(const Row& row)
    {
        std::string_view label = getRowName(row);
        if (!consumePrefix(label, "Loop ") || contents.entries.empty())
            return;
        const std::string_view loopNumber = label.substr(0, label.find(' '));
        label.remove_prefix(loopNumber.size());
        consumePrefix(label, " - ");
        const float seconds = parseSeconds(row, m_columns.time, m_numberParser);
        while (!m_outerLoops.empty() && m_outerLoops.back().first >= row.depth)
            m_outerLoops.pop_back();
        if (!m_outerLoops.empty()) {
            constexpr float roundingEpsilon = 1e-3F;
            float& outerLoopSeconds = contents.entries[m_outerLoops.back().second].seconds;
            outerLoopSeconds = outerLoopSeconds - seconds < roundingEpsilon ? 0 : outerLoopSeconds - seconds;
        }
        m_outerLoops.emplace_back(row.depth, contents.entries.size());
        contents.entries.push_back(
            {m_reader.internFrame(m_module, m_function, loopNumber, label.substr(0, label.find(" - "))),
             seconds});
    }

    ProfileFileReader& m_reader;
    Columns m_columns;
    NumberParser m_numberParser;
    std::string m_function;
    std::string m_module;
    std::vector<std::pair<int, std::size_t>> m_outerLoops; ///< (depth, entry index) pairs
};

ProfileFileReader::Contents ProfileFileReader::readTable(TextInput& input)
{
    const std::optional<std::string_view> header = input.readLine();
    if (!header)
        throw ReadError("the file is empty");
    CsvLayout& layout = getOrCreateLayout(*header);
    Contents contents;
    contents.entries.reserve(layout.expectedRowCount);
    for (qint64 lineNumber = 2; const std::optional<std::string_view> line = input.readLine(); ++lineNumber) {
        if (line->empty())
            continue;
        const std::optional<FrameTimeEntry> cachedEntry =
            input.isLastLineUnterminated() ? std::nullopt : readCachedRow(layout, *line);
        contents.entries.push_back(
            cachedEntry ? *cachedEntry
                        : readUncachedRow(layout, *line, lineNumber, input.isLastLineUnterminated()));
        contents.functionSeconds += layout.columns.loop == noColumn ? contents.entries.back().seconds : 0;
    }
    layout.expectedRowCount = contents.entries.size();
    return contents;
}

ProfileFileReader::CsvLayout& ProfileFileReader::getOrCreateLayout(std::string_view headerLine)
{
    return m_layoutByHeader.getOrCreate(headerLine, [&] {
        const char separator = headerLine.find(';') == noColumn ? ',' : ';';
        CellSplitter splitter(separator);
        const Row header{splitter.split(headerLine, 1), 1};
        const Columns columns =
            std::ssize(header.cells) > limits::maxColumnCount ? Columns() : getOrFindColumns(header);
        if (columns.function == noColumn || columns.time == noColumn)
            throw ReadError("it has no table of functions or loops", 1);
        // For an absent column, `noColumn + 1` wraps to 0.
        const std::size_t nameCellCount =
            std::max({columns.function + 1, columns.module + 1, columns.loop + 1});
        return CsvLayout{columns, header.cells.size(), separator, nameCellCount};
    });
}

std::optional<FrameTimeEntry> ProfileFileReader::readCachedRow(const CsvLayout& layout, std::string_view line)
{
    const std::size_t namesEnd = findCellsEnd(line, layout.separator, layout.nameCellCount);
    const Index* frameId = layout.frameIdByPrefix.find(line.substr(0, namesEnd));
    if (!frameId)
        return {};
    line.remove_prefix(namesEnd);
    const std::size_t timeStart =
        findCellsEnd(line, layout.separator, layout.columns.time - layout.nameCellCount);
    if (timeStart == noColumn || line.substr(0, timeStart).find('"') != noColumn)
        return {};
    float seconds = -1;
    const char* end = std::from_chars(line.data() + timeStart, line.data() + line.size(), seconds).ptr;
    const bool isCellComplete = end != line.data() + line.size() && *end == layout.separator;
    return isCellComplete && seconds >= 0 && seconds < maxSeconds
               ? std::optional(FrameTimeEntry{*frameId, seconds})
               : std::nullopt;
}

FrameTimeEntry ProfileFileReader::readUncachedRow(CsvLayout& layout, std::string_view line, qint64 lineNumber,
                                                  bool isLineUnterminated)
{
    CellSplitter splitter(layout.separator);
    const Row row{splitter.split(line, lineNumber), lineNumber};
    if (isLineUnterminated && row.cells.size() < layout.columnCount)
        throw ReadError("it is cut short", lineNumber);
    const Columns& columns = layout.columns;
    NumberParser numberParser;
    const float seconds = parseSeconds(row, columns.time, numberParser);
    const Index frameId =
        internFrame(row[columns.module], row[columns.function], row[columns.loop], row[columns.source]);
    const std::size_t namesEnd = findCellsEnd(line, layout.separator, layout.nameCellCount);
    const std::string_view namePrefix = line.substr(0, namesEnd);
    // Do not cache the prefix if a quoted separator was counted as a cell boundary.
    const bool containsAllNames = namesEnd != noColumn && std::ranges::count(namePrefix, '"') % 2 == 0 &&
                                  splitter.split(namePrefix, lineNumber).size() == layout.nameCellCount + 1;
    if (containsAllNames && columns.time >= layout.nameCellCount)
        layout.frameIdByPrefix.getOrCreate(namePrefix, [&] { return frameId; });
    return {frameId, seconds};
}

ProfileFileReader::Contents ProfileFileReader::readPage(TextInput& input)
{
    PageRowVisitor visitor(*this);
    toposcope::readPage(input, visitor);
    if (!visitor.hasRequiredColumns())
        throw ReadError("it has no table of functions");
    return std::move(visitor.contents);
}

const ProfileFileReader::Columns& ProfileFileReader::getOrFindColumns(const Row& header)
{
    m_key.clear();
    for (const std::string_view cell : header.cells)
        m_key.append(cell) += '\n';
    return m_columnsByHeader.getOrCreate(m_key, [&] {
        const Header parsedHeader(header);
        Columns columns{parsedHeader.findColumn({u"functionname", u"name"}),
                        parsedHeader.findColumn({u"module"}), parsedHeader.findColumn({u"loopid"}),
                        parsedHeader.findColumn({u"sourceinfo"})};
        // A function's "inclusive" time includes its loops but not its callees; a loop's includes its inner
        // loops.
        columns.time = parsedHeader.findTimeColumn({columns.loop == noColumn ? u"inctime" : u"exctime"});
        if (columns.time == noColumn)
            columns.time = parsedHeader.findTimeColumn({u"time"});
        return columns;
    });
}

Index ProfileFileReader::internFrame(std::string_view module, std::string_view function,
                                     std::string_view loop, std::string_view sourceRanges)
{
    m_key.assign(module).append(1, '\n').append(loop).append(1, '\n').append(function);
    const Index frameId = m_frameKeys.intern(m_key);
    if (frameId == m_frames.size())
        m_frames.push_back(
            {std::string(module), std::string(function), std::string(loop), std::string(sourceRanges)});
    return frameId;
}

SourceRange parsePrimarySourceLines(const QString& sourceRanges)
{
    static const QRegularExpression rangePattern(R"(^(.+):(\d+)(?:-(\d+))?$)");
    static const QRegularExpression headerFilePattern(R"(^[^.]*$|\.(h|hh|hpp|hxx|tcc|inc|inl|ipp)$)");
    SourceRange lines;
    for (const QString& rangeText : sourceRanges.split(',')) {
        const QRegularExpressionMatch match = rangePattern.match(rangeText.trimmed());
        if (!match.hasMatch())
            continue;
        const QString file = match.captured(1);
        const int firstLine = match.captured(2).toInt();
        const int lastLine = std::max(firstLine, match.captured(3).toInt());
        if (file == lines.file)
            lines = {file, std::min(firstLine, lines.firstLine), std::max(lastLine, lines.lastLine)};
        else if (lines.file.isEmpty() ||
                 (lines.file.contains(headerFilePattern) && !file.contains(headerFilePattern)))
            lines = {file, firstLine, lastLine};
    }
    return lines;
}

} // namespace toposcope
