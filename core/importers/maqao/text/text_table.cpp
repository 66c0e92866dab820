#include "core/importers/maqao/text/text_table.h"

#include "core/importers/maqao/tree_table.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/row.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"

#include <QRegularExpression>

namespace toposcope {
namespace {

using Form = TextLayout::Form;

/// Parses a header without separators. Column names contain spaces, but each metric name ends with its unit.
std::optional<TextLayout> detectUnseparatedLayout(std::string_view text, qint64 line)
{
    static const QRegularExpression headerPattern(
        R"(^ID( *)((?:Observed )?Processes) *((?:Observed )?Threads) *(.+)$)",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression metricNamePattern(R"(\S.*?(?:\((?:s|%)\)|$))",
                                                      QRegularExpression::CaseInsensitiveOption);
    const QString simplifiedText = QString::fromUtf8(text.data(), std::ssize(text)).simplified();
    const QRegularExpressionMatch match = headerPattern.match(simplifiedText);
    if (!match.hasMatch())
        return {};
    std::vector<std::string> names = {"ID", match.captured(2).toStdString(), match.captured(3).toStdString()};
    for (const QRegularExpressionMatch& name : metricNamePattern.globalMatch(match.captured(4)))
        names.push_back(name.captured().toStdString());
    const std::vector<std::string_view> cells(names.begin(), names.end());
    if (std::ssize(cells) > limits::maxColumnCount)
        return {};
    const Header header({cells, line});
    if (header.findActiveTimeColumn() != 3)
        return {};
    return TextLayout{match.capturedLength(1) > 0 ? Form::WhitespaceSeparated : Form::Concatenated, ' ',
                      header};
}

/// Fast pre-check that avoids parsing most non-table lines as a header.
bool mayBeHeader(std::string_view text)
{
    static const QRegularExpression keywordPattern(R"(\bID.*time|time.*ID\b)",
                                                   QRegularExpression::CaseInsensitiveOption);
    return std::ssize(text) <= limits::maxCellBytes / 8 &&
           QString::fromLatin1(text.data(), std::ssize(text)).contains(keywordPattern);
}

using Form = TextLayout::Form;
constexpr std::size_t timeColumn = 3; // in layouts without separators

std::string normalizeSpaces(std::string_view text)
{
    return QByteArray(text.data(), std::ssize(text))
        .replace(noBreakSpace.data(), " ")
        .replace('\t', ' ')
        .toStdString();
}

} // namespace

std::optional<TextLayout> detectLayout(std::string_view text, qint64 line)
{
    if (!mayBeHeader(text))
        return {};
    for (const char separator : {'\t', ';', ',', '|'}) {
        CellSplitter splitter(separator);
        const Row row{splitter.split(text, line), line};
        if (std::ssize(row.cells) <= limits::maxColumnCount && TreeTable::matchesHeader(Header(row)))
            return TextLayout{Form::Separated, separator, Header(row)};
    }
    return detectUnseparatedLayout(text, line);
}

TextTableReader::TextTableReader(const TextLayout& layout, ResourceLimiter& limiter)
    : m_layout(layout), m_splitter(layout.separator),
      m_treeTable(layout.header, TreeTable::Origin::Text, layout.separator, limiter)
{
    if (layout.form == Form::Concatenated) {
        m_concatenatedParser = std::make_unique<ConcatenatedCellParser>(
            layout.header.size() - timeColumn - 1, [this](const Row& row) { m_treeTable.add(row); });
    }
}

bool TextTableReader::addLine(std::string_view text, qint64 line)
{
    if (m_layout.form == Form::Separated)
        return m_treeTable.add({m_splitter.split(text, line), line});
    const std::optional<Level> level = parseLeadingLevel(text);
    if (!level)
        return false;
    if (!m_concatenatedParser)
        return addWhitespaceSeparatedLine(*level, text, line);
    m_concatenatedParser->add(*level, text, line);
    return true;
}

/// `level` determines which cells are empty. The non-empty cells are the last tokens of `text`.
bool TextTableReader::addWhitespaceSeparatedLine(Level level, std::string_view text, qint64 line)
{
    const std::string normalizedText = normalizeSpaces(text);
    const std::span<const std::string_view> tokens = m_splitter.split(normalizedText, line);
    const std::size_t firstFilledColumn = level == Level::Node ? 1 : level == Level::Process ? 2 : timeColumn;
    const std::size_t filledColumnCount =
        (level == Level::Thread ? m_layout.header.size() : timeColumn + 1) - firstFilledColumn;
    if (tokens.size() < filledColumnCount + 2)
        throw ReadError(quoteExcerpt(trimWhitespace(text)) + " has too few cells; the file may be cut short",
                        line);

    std::string label;
    for (const std::string_view token : tokens.first(tokens.size() - filledColumnCount))
        label.append(token).append(" ");
    m_cells.assign(firstFilledColumn, {});
    m_cells.front() = trimWhitespace(label);
    std::ranges::copy(tokens.last(filledColumnCount), std::back_inserter(m_cells));
    return m_treeTable.add({m_cells, line});
}

Run TextTableReader::finish()
{
    if (m_concatenatedParser)
        m_concatenatedParser->finish();
    return m_treeTable.finish();
}

} // namespace toposcope
