#include "core/importers/table/row_classifier.h"

#include "core/importers/common/table_header.h"
#include "core/importers/table/row_reader.h"
#include "core/importers/table/schema/name_tokens.h"
#include "core/io/csv/row.h"
#include "core/util/format.h"

namespace toposcope {

RowClassifier::RowClassifier(TableLayout layout)
    : m_layout(std::move(layout)), m_splitter(m_layout.separator), m_columnCount(m_layout.getColumnCount()),
      m_minCellCount(0), m_idColumn(noColumn)
{
    for (std::size_t column = 0; column < m_columnCount; ++column) {
        const NameTokens tokens(m_layout.columnNames[static_cast<qsizetype>(column)]);
        const bool isWorker = tokens.isWorkerName() && !tokens.isExplicitTime();
        m_isNumeric.push_back(m_layout.firstRow.empty() ? isWorker || tokens.mayBeTime()
                                                        : isNumber(m_layout.firstRow[column]));
        if (isWorker || tokens.mayBeTime() || (m_layout.separator == ' ' && m_isNumeric.back()))
            m_minCellCount = column + 1;
        if (isWorker && m_idColumn == noColumn)
            m_idColumn = column;
    }
    m_minCellCount = m_minCellCount == 0 ? m_columnCount : m_minCellCount;
    if (m_idColumn == noColumn)
        m_idColumn = m_layout.columnNames.front().isEmpty()
                         ? std::min<std::size_t>(m_columnCount - 1,
                                                 std::ranges::find(m_isNumeric, true) - m_isNumeric.begin())
                         : 0;
}

bool RowClassifier::isPlainRow(std::span<const std::string_view> cells) const
{
    const auto startsWithDigit = [&](std::size_t column) {
        return !cells[column].empty() && isDigit(cells[column].front());
    };
    return cells.size() == m_columnCount &&
           (startsWithDigit(m_idColumn) || (!m_isNumeric[m_idColumn] && m_layout.separator != ' ')) &&
           startsWithDigit(m_minCellCount - 1);
}

bool RowClassifier::hasValidCellCount(std::span<const std::string_view> cells) const
{
    if (cells.size() <= m_columnCount)
        return cells.size() >= m_minCellCount;
    // With a whitespace separator, a comment may follow a row.
    const std::span<const std::string_view> extraCells = cells.subspan(m_columnCount);
    return m_layout.separator == ' ' ? std::ranges::none_of(extraCells, isNumber) : Row{extraCells}.isBlank();
}

RowClassifier::LineKind RowClassifier::classifyLine(std::span<const std::string_view> cells, bool followsText,
                                                    bool followsBlank) const
{
    const Row row{cells};
    int numericCellCount = 0;
    int textCellCount = 0; // non-numeric cells in columns that are numeric in the first row
    for (std::size_t column = 0; column < std::min(m_columnCount, cells.size()); ++column) {
        const bool hasNumber = isNumber(cells[column]);
        numericCellCount += hasNumber && column != m_idColumn ? 1 : 0;
        textCellCount +=
            m_isNumeric[column] && !hasNumber && !isMissingValue(cells[column]) && column != m_idColumn ? 1
                                                                                                        : 0;
    }
    const bool isWhitespaceSeparated = m_layout.separator == ' ';
    const bool hasId = m_isNumeric[m_idColumn] && isNumber(row[m_idColumn]);
    const bool hasSummaryLabel = parseAggregateLabel(row[m_idColumn]) || parseAggregateLabel(row[0]);
    const bool looksLikeFreeText =
        std::ranges::any_of(cells, [](std::string_view cell) { return cell.ends_with(':') || cell == "="; });
    if (hasValidCellCount(cells)) {
        if (hasId)
            return textCellCount == 0 || !isWhitespaceSeparated ||
                           (!followsText && (numericCellCount > 0 || m_columnCount == 2) &&
                            cells.size() == m_columnCount)
                       ? LineKind::Row
                       : LineKind::Other;
        if (hasSummaryLabel)
            return numericCellCount > 0 && textCellCount == 0 && !followsText ? LineKind::Row
                                                                              : LineKind::Other;
        // In a numeric ID column, "master" may be a worker, but "Step 2" is a heading.
        const bool mayBeName =
            m_isNumeric[m_idColumn]
                ? !followsText && !followsBlank && !looksLikeFreeText &&
                      NameTokens(decodeInputText(row[m_idColumn])).hasOnlyCategories({TokenCategory::Unknown})
                : !followsText || !looksLikeFreeText;
        if (isWhitespaceSeparated)
            return mayBeName && textCellCount == 0 && numericCellCount > 0 && cells.size() == m_columnCount
                       ? LineKind::Row
                       : LineKind::Other;
        return numericCellCount > 0 || (!followsText && !row[m_minCellCount - 1].empty() &&
                                        !looksLikeFreeText && !m_isNumeric[m_idColumn])
                   ? LineKind::Row
                   : LineKind::Other;
    }
    if (hasId)
        return (isWhitespaceSeparated ? textCellCount == 0 && !followsText : cells.size() > 1 || !followsText)
                   ? LineKind::Malformed
                   : LineKind::Other;
    const bool mayBeRow = !followsText && !hasSummaryLabel && !looksLikeFreeText && cells.size() > 1 &&
                          std::ranges::any_of(cells, isNumber);
    return mayBeRow && (!isWhitespaceSeparated || (!m_isNumeric[m_idColumn] && isNumber(cells.back())))
               ? LineKind::Malformed
               : LineKind::Other;
}

void RowClassifier::throwColumnCountError(std::span<const std::string_view> cells, qint64 line) const
{
    throwWidthMismatch(cells.size(), m_columnCount, line);
}

} // namespace toposcope
