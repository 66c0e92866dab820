#include "core/io/csv/cell_splitter.h"

#include "core/io/csv/row.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

/// Moves a quoted cell from the start of `text` to `target`. Returns false if the closing quote is missing.
bool consumeQuotedCell(std::string_view& text, std::string& target)
{
    text.remove_prefix(text.find('"') + 1);
    for (std::size_t quoteOffset = text.find('"'); quoteOffset != std::string_view::npos;
         quoteOffset = text.find('"')) {
        target.append(text.substr(0, quoteOffset));
        text.remove_prefix(quoteOffset + 1);
        if (!consumePrefix(text, "\""))
            return true;
        target += '"';
    }
    return false;
}

char detectSeparator(std::string_view line)
{
    return std::ranges::max({';', ',', '\t'}, {}, [&](char c) { return std::ranges::count(line, c); });
}

} // namespace

std::span<const std::string_view> CellSplitter::split(std::string_view text, qint64 line,
                                                      const LineSupplier& readNextLine)
{
    m_line = line;
    if (m_separator == ' ' || m_separator == '|')
        text = trimWhitespace(text);
    if (m_separator == '|' && consumePrefix(text, "|"))
        consumeSuffix(text, "|");
    if (text.find('"') == std::string_view::npos) {
        splitUnquoted(text);
        return m_cells;
    }
    std::string joinedLines(text);
    bool spansLines = false;
    while (!splitQuoted(joinedLines) && readNextLine) {
        // Only a line with a quote can end the cell.
        std::optional<std::string_view> nextLine;
        do {
            nextLine = readNextLine();
            if (!nextLine || std::ssize(joinedLines) > limits::maxCellBytes)
                throw ReadError("a quoted cell has no closing quote", line);
            joinedLines.append("\n").append(*nextLine);
        } while (nextLine->find('"') == std::string_view::npos);
        spansLines = true;
    }
    if (spansLines)
        checkForStrayQuotes();
    return m_cells;
}

/// Two stray quotes merge the rows between them into one cell. Throws ReadError if a cell contains a row's
/// separators and numbers.
void CellSplitter::checkForStrayQuotes() const
{
    for (const std::string_view cell : m_cells) {
        const std::size_t lineEnd = cell.find('\n');
        if (lineEnd == std::string_view::npos ||
            std::ranges::count(cell, m_separator) + 1 < std::ssize(m_cells))
            continue;
        for (std::size_t offset = lineEnd; offset != std::string_view::npos;
             offset = cell.find_first_of(std::string{m_separator, '\n'}, offset + 1)) {
            if (const std::string_view remainingText = trimWhitespace(cell.substr(offset + 1));
                !remainingText.empty() && isDigit(remainingText.front()))
                throw ReadError("a quoted cell appears to span whole rows; remove the stray quote, or escape "
                                "it by doubling",
                                m_line);
        }
    }
}

void CellSplitter::splitUnquoted(std::string_view text)
{
    m_cells.clear();
    const char* start = text.data();
    for (const char& byte : text) {
        if (byte == m_separator) {
            addCell({start, &byte});
            start = &byte + 1;
        }
    }
    addCell({start, text.data() + text.size()});
}

bool CellSplitter::splitQuoted(std::string_view text)
{
    m_cells.clear();
    m_unquotedText.clear();
    m_unquotedText.reserve(text.size()); // the cells point into it, so it must not reallocate
    while (true) {
        const std::size_t start = m_unquotedText.size();
        const bool isQuoted = trimWhitespace(text.substr(0, text.find(m_separator))).starts_with('"');
        if (isQuoted && !consumeQuotedCell(text, m_unquotedText))
            return false;
        const std::size_t end = text.find(m_separator);
        m_unquotedText.append(text.substr(0, end));
        addCell(std::string_view(m_unquotedText).substr(start));
        if (end == std::string_view::npos)
            return true;
        text.remove_prefix(end + 1);
    }
}

void CellSplitter::addCell(std::string_view cell)
{
    cell = trimWhitespace(cell);
    if (std::ssize(cell) > limits::maxCellBytes)
        throw ReadError("a cell is longer than the limit of " + formatByteCount(limits::maxCellBytes),
                        m_line);
    if (!cell.empty() || m_separator != ' ')
        m_cells.push_back(cell);
}

void readCsv(TextInput& input, const std::function<void(const Row&)>& handleHeader,
             const std::function<void(const Row&)>& handleRow)
{
    std::optional<CellSplitter> splitter;
    const CellSplitter::LineSupplier readNextLine = [&] { return input.readLine(); };
    qint64 line = input.getLineNumber();
    while (const auto text = input.readLine()) {
        if (splitter) {
            const Row dataRow{splitter->split(*text, line, readNextLine), line};
            if (!dataRow.isBlank()) {
                handleRow(dataRow);
                input.setRowDeadline(limits::maxTextBytesBetweenRows);
            }
        } else if (!trimWhitespace(*text).empty()) {
            const Row headerRow{splitter.emplace(detectSeparator(*text)).split(*text, line, readNextLine),
                                line};
            if (std::ssize(headerRow.cells) > limits::maxColumnCount)
                throw ReadError("the header has more columns than the limit of " +
                                    formatInteger(limits::maxColumnCount),
                                line);
            handleHeader(headerRow);
        }
        line = input.getLineNumber();
    }
    if (!splitter)
        throw ReadError("the file is empty");
}

} // namespace toposcope
