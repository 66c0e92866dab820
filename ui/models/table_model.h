#pragma once

#include "core/report/tables/table.h"

#include <QAbstractTableModel>

namespace toposcope {

/// The model of a `Table`. The descriptions of rows and columns are their tooltips.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The role that returns a cell's numeric value, or the text of a cell without one in a text column.
    static constexpr int sortRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    const Table& getTable() const { return m_table; }
    void setTable(Table table);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;

private:
    int getAlignment(int column) const;

    Table m_table;
};

} // namespace toposcope
