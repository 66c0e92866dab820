#include "ui/models/table_model.h"

#include "ui/theme/rich_text.h"

#include <cmath>
#include <limits>

namespace toposcope {

void TableModel::setTable(Table table)
{
    beginResetModel();
    m_table = std::move(table);
    endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_table.rows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_table.columns.size());
}

int TableModel::getAlignment(int column) const
{
    return static_cast<int>(Qt::AlignVCenter |
                            (column < m_table.getTextColumnCount() ? Qt::AlignLeft : Qt::AlignRight));
}

QVariant TableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Table::Row& row = m_table.rows[static_cast<std::size_t>(index.row())];
    const TableCell& cell = row.cells[static_cast<std::size_t>(index.column())];
    if (role == Qt::DisplayRole ||
        (role == sortRole && index.column() < m_table.getTextColumnCount() && std::isnan(cell.toNumber())))
        return cell.toText();
    if (role == sortRole)
        return std::fmax(cell.toNumber(), std::numeric_limits<double>::lowest());
    if (role == Qt::ToolTipRole && !row.description.isEmpty())
        return rich::formatTooltip({row.description});
    return role == Qt::TextAlignmentRole ? getAlignment(index.column()) : QVariant();
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const TableColumn& column = m_table.columns[static_cast<std::size_t>(section)];
    if (role == Qt::DisplayRole)
        return column.title;
    if (role == Qt::ToolTipRole && !column.description.isEmpty())
        return rich::formatTooltip({column.description});
    if (role == Qt::InitialSortOrderRole)
        return section < m_table.getTextColumnCount() ? Qt::AscendingOrder : Qt::DescendingOrder;
    return role == Qt::TextAlignmentRole ? getAlignment(section) : QVariant();
}

} // namespace toposcope
