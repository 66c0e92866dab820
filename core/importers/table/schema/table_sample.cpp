#include "core/importers/table/schema/table_sample.h"

#include "core/io/csv/number_parser.h"
#include "core/io/csv/row.h"

#include <cmath>
#include <set>
#include <unordered_map>

namespace toposcope {
namespace {

template <typename Key, typename KeyGetter>
RowGroups groupRows(std::size_t rowCount, const KeyGetter& getKey)
{
    std::unordered_map<Key, Index> groupByKey;
    RowGroups groups;
    groups.groupByRow.reserve(rowCount);
    for (std::size_t row = 0; row < rowCount; ++row)
        groups.groupByRow.push_back(groupByKey.try_emplace(getKey(row), groupByKey.size()).first->second);
    groups.groupCount = static_cast<Index>(groupByKey.size());
    return groups;
}

void computeColumnStatistics(SampledColumn& column)
{
    column.groups =
        groupRows<std::string_view>(column.cells.size(), [&](std::size_t row) { return column.cells[row]; });
    for (const std::string_view cell : column.cells) {
        const double value = column.values.emplace_back(parseCellNumber(cell));
        column.filledCount += isMissingValue(cell) ? 0 : 1;
        if (std::isnan(value))
            continue;
        ++column.numericCount;
        column.hasDecimals |= value != std::floor(value);
        column.hasClockTimes |= cell.find(':') != noColumn;
        column.hasUnitsInCells |= !isDigit(cell.back()) && splitUnit(cell);
    }
}

} // namespace

double parseCellNumber(std::string_view cell)
{
    if (cell.empty() || isLetter(cell.front()))
        return noValue;
    consumeSuffix(cell, "%");
    NumberParser numberParser;
    const std::optional<double> plainValue = numberParser.parse(cell, 0);
    const double value = plainValue ? *plainValue : numberParser.parseDuration(cell, 0).value_or(noValue);
    return std::isfinite(value) ? value : noValue;
}

void RowBuffer::add(const Row& row, Index tableIndex)
{
    m_rows.push_back({m_cells.size(), row.cells.size(), row.line, tableIndex});
    m_cells.insert(m_cells.end(), row.cells.begin(), row.cells.end());
}

Row RowBuffer::getRow(std::size_t row, std::vector<std::string_view>& cells) const
{
    const std::span storedCells = std::span(m_cells).subspan(m_rows[row].firstCell, m_rows[row].cellCount);
    cells.assign(storedCells.begin(), storedCells.end());
    return {cells, m_rows[row].line};
}

RowGroups RowGroups::splitByGroups(const RowGroups& otherGroups) const
{
    return groupRows<std::uint64_t>(groupByRow.size(), [&](std::size_t row) {
        return std::uint64_t{groupByRow[row]} * otherGroups.groupCount + otherGroups.groupByRow[row];
    });
}

Index RowGroups::findFirstDuplicateRow() const
{
    // Groups are numbered in order of first appearance.
    for (Index row = 0; row < groupByRow.size(); ++row) {
        if (groupByRow[row] != row)
            return row;
    }
    return noIndex;
}

bool SampledColumn::isContiguousFrom(double first) const
{
    std::set<double> distinctValues;
    std::ranges::copy_if(values, std::inserter(distinctValues, distinctValues.end()),
                         [](double value) { return !std::isnan(value); });
    return isInteger() && *distinctValues.begin() == first &&
           *distinctValues.rbegin() == first + static_cast<double>(distinctValues.size() - 1);
}

double SampledColumn::getMaxValue() const
{
    double maxValue = 0;
    for (const double value : values)
        maxValue = std::fmax(maxValue, value);
    return maxValue;
}

TableSample::TableSample(const TableHeader& tableHeader, const RowBuffer& rows, bool isComplete,
                         const std::function<bool(std::size_t)>& includesRow)
    : header(tableHeader), isCompleteTable(isComplete),
      columns(static_cast<std::size_t>(tableHeader.names.size()))
{
    std::vector<Index> tableIndexByRow;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (!includesRow(row))
            continue;
        lineNumbers.push_back(rows.getLineNumber(row));
        tableIndexByRow.push_back(rows.getTableIndex(row));
        for (std::size_t column = 0; column < columns.size(); ++column)
            columns[column].cells.push_back(rows.getCell(row, column));
    }
    tableGroups = groupRows<Index>(lineNumbers.size(), [&](std::size_t row) { return tableIndexByRow[row]; });
    // Next to "Time (max)", "Time (min)" is not in minutes.
    const bool hasMaximum = !header.names.filter("(max)", Qt::CaseInsensitive).isEmpty();
    for (std::size_t i = 0; i < columns.size(); ++i) {
        SampledColumn& column = columns[i];
        column.name = header.names[static_cast<qsizetype>(i)];
        column.tokens = NameTokens(hasMaximum ? QString(column.name).replace("(min)", " min") : column.name);
        computeColumnStatistics(column);
    }
}

RowGroups TableSample::groupByColumns(const std::vector<std::size_t>& keys) const
{
    RowGroups groups{std::vector<Index>(getRowCount()), 1};
    for (const std::size_t column : keys) {
        if (column != noColumn)
            groups = groups.splitByGroups(columns[column].groups);
    }
    return groups;
}

QString TableSample::getColumnLabel(std::size_t column) const
{
    return columns[column].name.isEmpty() ? "column " + QString::number(column + 1) : columns[column].name;
}

} // namespace toposcope
