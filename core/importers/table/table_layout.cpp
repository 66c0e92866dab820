#include "core/importers/table/table_layout.h"

#include "core/importers/table/schema/table_sample.h"
#include "core/io/csv/number_parser.h"
#include "core/io/csv/row.h"
#include "core/io/limits.h"
#include "core/model/metric.h"
#include "core/util/format.h"

#include <QRegularExpression>

#include <cmath>
#include <map>

namespace toposcope {
namespace {

constexpr std::array separators = {'\t', ';', ',', '|', ' '};
constexpr std::string_view boxDrawingPrefix = "\xE2\x94"; // first UTF-8 bytes of box-drawing characters

bool mayContainSeparator(char separator, std::string_view text)
{
    return text.find(separator) != noColumn || (separator == '|' && text.find(boxDrawingPrefix) != noColumn);
}

QStringList parseColumnNames(std::span<const std::string_view> cells)
{
    QStringList columnNames;
    for (const std::string_view cell : cells)
        columnNames << decodeInputText(QByteArray(cell.data(), std::ssize(cell)).simplified().toStdString())
                           .remove("**")
                           .simplified();
    return columnNames;
}

/// Appends each name for which `continuesPrevious` is true to the preceding name.
template <typename Predicate>
QStringList joinAdjacentNames(const QStringList& columnNames, const Predicate& continuesPrevious)
{
    QStringList joined;
    for (const QString& name : columnNames) {
        if (!joined.isEmpty() && continuesPrevious(joined.last(), name))
            joined.last() += ' ' + name;
        else
            joined << name;
    }
    return joined;
}

/// Returns the possible splits of a header into column names, most likely first. Spaces separate both names
/// and the words of one name.
QList<QStringList> enumerateHeaderSplits(std::string_view text, const QStringList& tokens)
{
    static const QRegularExpression columnGapPattern(R"([\s\x{A0}]{2,}|\t)");
    const QStringList namesWithUnits =
        joinAdjacentNames(tokens, [](const QString& previous, const QString& word) {
            return word.startsWith('(') || word.startsWith('[') || previous.count('(') > previous.count(')');
        });
    const auto isUnit = [](const QString&, const QString& word) {
        return word == u"%" || word == u"/" || word == u"in" || getSecondsPerUnit(word.toStdString());
    };
    const auto completesName = [&](const QString& previous, const QString& word) {
        const NameTokens previousTokens(previous);
        const NameTokens currentTokens(word);
        return isUnit(previous, word) ||
               (currentTokens.hasOnlyCategories({TokenCategory::Id, TokenCategory::Number}) &&
                previousTokens.isWorkerName()) ||
               (currentTokens.hasOnlyCategories({TokenCategory::Time}) &&
                currentTokens.hasCategory(TokenCategory::Time) && !previousTokens.isWorkerName() &&
                !previousTokens.hasHeadCategory({TokenCategory::Node, TokenCategory::Id,
                                                 TokenCategory::Quantity, TokenCategory::Time})) ||
               (currentTokens.isWorkerName() &&
                (normalizeHeaderName(previous) == u"mpi" || normalizeHeaderName(previous) == u"omp"));
    };
    const QStringList gapSeparatedTexts =
        QString::fromUtf8(trimWhitespace(text).data(), std::ssize(trimWhitespace(text)))
            .split(columnGapPattern);
    QStringList gapSeparatedNames;
    std::ranges::transform(gapSeparatedTexts, std::back_inserter(gapSeparatedNames), escapeUnprintable);
    return {namesWithUnits, gapSeparatedNames, joinAdjacentNames(namesWithUnits, isUnit),
            joinAdjacentNames(namesWithUnits, completesName)};
}

/// Appends the units of a row such as "-, ms, [s]" to the column names. Returns false if `cells` is not a
/// unit row.
bool applyUnitRow(TableLayout& layout, std::span<const std::string_view> cells)
{
    const auto stripBrackets = [](std::string_view cell) {
        return cell.size() > 2 && (cell.front() == '(' || cell.front() == '[')
                   ? cell.substr(1, cell.size() - 2)
                   : cell;
    };
    const auto isUnit = [&](std::string_view cell) {
        return getSecondsPerUnit(stripBrackets(cell)).has_value();
    };
    const bool hasOnlyDashes = std::ranges::all_of(cells, [](std::string_view cell) { return cell == "-"; });
    if (!hasOnlyDashes &&
        (std::ranges::none_of(cells, isUnit) || std::ranges::any_of(cells, [](std::string_view cell) {
             return cell.size() > 14 || isNumber(cell);
         })))
        return false;
    // With a whitespace separator, columns without a unit have no cell.
    std::size_t cellIndex = 0;
    for (qsizetype column = 0; column < layout.columnNames.size() && cellIndex < cells.size(); ++column) {
        if (layout.separator == ' ' && cells.size() != layout.getColumnCount() &&
            !NameTokens(layout.columnNames[column]).mayBeTime())
            continue;
        if (const std::string_view cell = cells[cellIndex++]; isUnit(cell) || stripBrackets(cell) == "%")
            layout.columnNames[column] += " (" + decodeInputText(stripBrackets(cell)) + ')';
    }
    return true;
}

bool matchNamesToRow(TableLayout& layout, const QList<QStringList>& nameCandidates, std::string_view row,
                     bool isIndented)
{
    LineSplitter splitter(layout.separator);
    for (const bool addsIndex : {false, true}) {
        for (QStringList columnNames : nameCandidates) {
            if (addsIndex) // pandas and R write an unnamed index column
                columnNames.prepend({});
            const auto columnCount = static_cast<std::size_t>(columnNames.size());
            std::span<const std::string_view> cells = splitter.splitLine(row, 0, columnCount);
            while (cells.size() > columnCount && cells.back().empty())
                cells = cells.first(cells.size() - 1);
            const bool omitsOnlyUnnamedColumns =
                cells.size() < columnCount && columnNames.mid(std::ssize(cells)).join("").isEmpty();
            if ((cells.size() != columnCount && !omitsOnlyUnnamedColumns) ||
                std::ranges::none_of(cells, isNumber))
                continue;
            const bool hasRStyleIndex = cells[0] == "1" && (layout.separator == ' ' || row.front() == '"');
            if (addsIndex && !hasRStyleIndex && !(isIndented && std::ranges::all_of(cells[0], isDigit)))
                continue;
            layout.columnNames = columnNames;
            layout.firstRow.assign(cells.begin(), cells.end());
            layout.firstRow.resize(columnCount);
            return true;
        }
    }
    return false;
}

/// Finds the first data row below `header`, skipping horizontal rules and a unit row.
void findFirstRow(TableLayout& layout, std::string_view header, LineReader& lines)
{
    constexpr std::size_t maxLookahead = 8;
    QList<QStringList> nameCandidates = {layout.columnNames};
    bool hasNameCandidates = layout.separator != ' ';
    LineSplitter splitter(layout.separator);
    for (std::size_t offset = layout.extraHeaderLineCount;
         offset < layout.extraHeaderLineCount + maxLookahead; ++offset) {
        const std::optional<std::string_view> row = lines.peekLine(offset);
        if (!row)
            return;
        if (isBlank(*row) || isDecorationLine(*row) ||
            (row->starts_with("# ") &&
             std::ranges::none_of(*row, [&](char c) { return c == layout.separator && c != ' '; })))
            continue;
        const bool hasDigits = std::ranges::any_of(*row, isDigit);
        const std::span<const std::string_view> cells =
            splitter.splitLine(*row, layout.line + static_cast<qint64>(offset) + 1, noColumn);
        if (!hasDigits && applyUnitRow(layout, cells)) {
            nameCandidates = {layout.columnNames};
            hasNameCandidates = true;
            layout.extraHeaderLineCount = offset + 1;
        } else if (!hasDigits && layout.separator == ' ' && cells.size() == 1 && offset == 0 &&
                   header.starts_with(' ')) {
            layout.columnNames.prepend(
                decodeInputText(cells[0])); // pandas prints the index name on its own line
            layout.extraHeaderLineCount = offset + 1;
        } else {
            std::string joined(*row);
            for (std::size_t continuationOffset = offset + 1;
                 std::ranges::count(joined, '"') % 2 == 1 && continuationOffset < offset + maxLookahead &&
                 lines.peekLine(continuationOffset);
                 ++continuationOffset)
                joined.append("\n").append(*lines.peekLine(continuationOffset));
            if (hasDigits)
                matchNamesToRow(layout,
                                hasNameCandidates ? nameCandidates
                                                  : enumerateHeaderSplits(header, layout.columnNames),
                                joined, layout.separator == ' ' && header.starts_with(' '));
            return;
        }
    }
}

/// Returns true for a header such as "Rank 0  Rank 1  Rank 2", which contains numbers.
bool hasWorkerColumnNames(std::string_view text)
{
    static const QRegularExpression workerPairPattern(R"(\b(rank|thread|process) \d+ +\1 \d)",
                                                      QRegularExpression::CaseInsensitiveOption);
    return std::ranges::any_of(text, isDigit) &&
           QString::fromLatin1(text.data(), std::ssize(text)).contains(workerPairPattern);
}

/// Fast pre-check that avoids parsing most free text as a header.
bool hasDigitsAhead(LineReader& lines)
{
    constexpr std::size_t lookaheadLineCount = 5;
    for (std::size_t offset = 0; offset < lookaheadLineCount; ++offset) {
        if (lines.peekLine(offset).value_or("").find_first_of("0123456789") != noColumn)
            return true;
    }
    return false;
}

std::string computeTypeSignature(std::span<const std::string_view> cells, char separator)
{
    std::string signature(1, separator);
    std::ranges::transform(cells, std::back_inserter(signature),
                           [](std::string_view cell) { return isNumber(cell) ? 'n' : 't'; });
    return signature;
}

} // namespace

bool isNumber(std::string_view cell)
{
    return !std::isnan(parseCellNumber(cell));
}

bool isBlank(std::string_view text)
{
    return text.find_first_not_of(" \t,;\"") == noColumn;
}

bool isDecorationLine(std::string_view text)
{
    text = trimWhitespace(text);
    const auto isRuleCharacter = [](char byte) {
        return std::string_view("|-:=+*#_~ \t").find(byte) != noColumn ||
               static_cast<unsigned char>(byte) >= 0x80;
    };
    const bool isHorizontalRule = std::ranges::all_of(text, isRuleCharacter) &&
                                  (text.find_first_of("-=*_#~") != noColumn || text.starts_with('\xE2'));
    return isHorizontalRule || text.starts_with("```") ||
           (text.starts_with('<') && text.find("<dbl>") != noColumn);
}

std::span<const std::string_view> LineSplitter::splitLine(std::string_view text, qint64 line,
                                                          std::size_t columnCount,
                                                          const CellSplitter::LineSupplier& readNextLine)
{
    const char separator = m_splitter.getSeparator();
    if ((separator == '|' && text.find(boxDrawingPrefix) != noColumn) ||
        (separator == ' ' && (text.find('\t') != noColumn || text.find(noBreakSpace) != noColumn))) {
        m_normalizedText = QByteArray(text.data(), std::ssize(text))
                               .replace("│", "|")
                               .replace("┃", "|")
                               .replace("┆", "|")
                               .replace('\t', ' ')
                               .replace(noBreakSpace.data(), " ")
                               .toStdString();
        text = m_normalizedText;
    }
    const std::span<const std::string_view> cells = m_splitter.split(text, line, readNextLine);
    if (separator != ' ' || cells.size() <= columnCount || text.find('"') != noColumn)
        return cells;
    m_joinedCells.clear();
    for (const std::string_view cell : cells) {
        const std::string_view previous = m_joinedCells.empty() ? std::string_view() : m_joinedCells.back();
        const bool isSize = cell.size() <= 3 && cell.ends_with('B');
        const bool isUnit = !previous.empty() && isDigit(previous.back()) &&
                            (cell == "%" || isSize || getSecondsPerUnit(cell));
        const bool isId = isDigit(cell.front()) &&
                          (equalsIgnoringCase(previous, "rank") || equalsIgnoringCase(previous, "thread") ||
                           equalsIgnoringCase(previous, "process"));
        if (isUnit || isId)
            m_joinedCells.back() = {previous.data(), cell.data() + cell.size()};
        else
            m_joinedCells.push_back(cell);
    }
    return m_joinedCells;
}

std::optional<TableLayout> findHeader(std::string_view text, LineReader& lines)
{
    constexpr std::size_t maxHeaderLineCount = 16;
    if (std::ranges::none_of(text, isLetter) || std::ssize(text) > limits::maxCellBytes / 2)
        return {};
    if (text.find_first_of("\t;,|") == noColumn && !hasDigitsAhead(lines))
        return {};
    if (text.starts_with("# ") ||
        (text.starts_with('#') && text.size() > 1 && (isLetter(text[1]) || text[1] == '\t')))
        text.remove_prefix(1); // NumPy and gnuplot headers are comments
    std::string headerText(text);
    std::size_t extraHeaderLineCount = 0;
    for (; std::ranges::count(headerText, '"') % 2 == 1 && extraHeaderLineCount < maxHeaderLineCount &&
           std::ssize(headerText) < limits::maxCellBytes / 2 && lines.peekLine(extraHeaderLineCount);
         ++extraHeaderLineCount)
        headerText.append("\n").append(
            lines.peekLine(extraHeaderLineCount)->substr(0, limits::maxCellBytes / 4));
    if (std::ranges::count(headerText, '"') % 2 == 1) {
        headerText = text;
        extraHeaderLineCount = 0;
    }
    std::optional<TableLayout> rowlessLayout;
    for (const char separator : separators) {
        const bool isFreeText =
            separator == ' ' && (headerText.find_first_of(",;=") != noColumn || headerText.ends_with('.') ||
                                 headerText.find(": ") != noColumn);
        if (isFreeText || (separator != ' ' && !mayContainSeparator(separator, headerText)))
            continue;
        LineSplitter splitter(separator);
        const std::span<const std::string_view> cells = splitter.splitLine(
            headerText, lines.getLineNumber(), hasWorkerColumnNames(headerText) ? 0 : noColumn);
        if (std::ranges::any_of(cells, isNumber) ||
            (std::ssize(cells) > limits::maxColumnCount && separator == ' '))
            continue;
        TableLayout layout{
            separator, parseColumnNames(cells), lines.getLineNumber(), extraHeaderLineCount, {}};
        findFirstRow(layout, headerText, lines);
        if (!layout.firstRow.empty())
            return layout;
        if (!rowlessLayout && separator != ' ' &&
            std::ranges::count_if(cells, [](std::string_view cell) { return !cell.empty(); }) > 1)
            rowlessLayout = std::move(layout);
    }
    return rowlessLayout;
}

std::optional<TableLayout> findRowsWithoutHeader(const std::deque<std::string>& lines,
                                                 const ColumnMapping& mapping, qint64& rowCount)
{
    std::map<std::string, std::pair<qint64, TableLayout>> layoutsBySignature;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        for (const char separator : separators) {
            if (std::ranges::none_of(lines[line], isDigit) ||
                std::ssize(lines[line]) > limits::maxCellBytes ||
                (separator != ' ' && !mayContainSeparator(separator, lines[line])))
                continue;
            LineSplitter splitter(separator);
            const std::span<const std::string_view> cells = splitter.splitLine(lines[line], 0, noColumn);
            const auto matchesMappingEntry = [&](const ColumnMapping::Entry& entry) {
                const auto columnNumber = static_cast<std::size_t>(entry.column.toInt());
                return columnNumber == 0 || (columnNumber <= cells.size() &&
                                             (!isTimeRole(entry.role) || isNumber(cells[columnNumber - 1])));
            };
            if (std::ranges::none_of(cells, isNumber) || std::ssize(cells) > limits::maxColumnCount ||
                !std::ranges::all_of(mapping.entries, matchesMappingEntry))
                continue;
            auto& [matchCount, layout] = layoutsBySignature[computeTypeSignature(cells, separator)];
            if (matchCount++ == 0)
                layout = {separator,
                          QStringList(std::ssize(cells)),
                          static_cast<qint64>(line),
                          0,
                          {cells.begin(), cells.end()}};
            break;
        }
    }
    const auto modalLayout = std::ranges::max_element(
        layoutsBySignature, {}, [](const auto& signature) { return signature.second.first; });
    rowCount = modalLayout == layoutsBySignature.end() ? 0 : modalLayout->second.first;
    return rowCount == 0 ? std::nullopt : std::optional(modalLayout->second.second);
}

} // namespace toposcope
