#pragma once

#include <QJsonValue>
#include <QStringList>
#include <algorithm>
#include <functional>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <variant>
#include <vector>

namespace toposcope {

// Typed tables. The terminal, JSON, CSV, the window and the PDF render the same column definitions.

struct CellFormat {
    enum class Type {
        Text,
        Count,      ///< "12,800"
        Number,     ///< "1.50"; the column title has the unit
        Seconds,    ///< "1.50 s"
        Fraction,   ///< 0 to 1, displayed as a percentage
        Percentage, ///< 0 to 100
        Factor,     ///< "1.50×"
    };

    Type type = Type::Text;
    int decimals = 2; ///< for `Number`, `Fraction` and `Percentage`
    bool isSigned = false;
    /// If nonzero, JSON and CSV round the value to this many digits.
    int significantDigits = 0;
};

/// A value for JSON, CSV and sorting, and the format in which it is displayed.
class TableCell {
public:
    TableCell(QString text = {}) : m_value(std::move(text)) {}
    TableCell(const char* text) : m_value(QString(text)) {}
    /// For a value that only JSON can represent: null, an array or an object.
    TableCell(QJsonValue json) : m_value(std::move(json)) {}
    TableCell(std::same_as<bool> auto flag) : m_value(QJsonValue(flag)) {}
    /// NaN is an undefined value.
    template <typename Number>
        requires(std::is_arithmetic_v<Number> && !std::same_as<Number, bool>)
    TableCell(Number number, std::optional<CellFormat> format = {})
        : m_value(static_cast<double>(number)), m_format(format)
    {
    }

    /// Returns a copy that is displayed as `text`.
    TableCell withText(QString text) const;
    /// Applies `format` unless the cell has its own.
    void setDefaultFormat(const CellFormat& format) { m_format = m_format.value_or(format); }

    QString toText() const;
    /// Returns NaN unless the value is a number.
    double toNumber() const;
    QJsonValue toJson() const;

private:
    std::variant<QString, double, QJsonValue> m_value;
    std::optional<CellFormat> m_format;
    std::optional<QString> m_text;
};

struct TableColumn {
    QString key;        ///< identifies the column in code, JSON and CSV
    QString title = {}; ///< for display only
    CellFormat format = {};
    QString description = {};
};

struct Table {
    struct Row {
        std::vector<TableCell> cells;
        QString description = {};
        int improvement = 0; ///< colors the last cell: 1 for better, -1 for worse

        QStringList formatCells() const;
        /// Also states `improvement` in words, because color is lost in grayscale.
        QStringList formatCellsWithTrend() const;
    };

    std::vector<TableColumn> columns;
    std::vector<Row> rows = {};

    QStringList getTitles() const;
    /// Returns the index of the column with `key`, or -1.
    qsizetype findColumn(QStringView key) const;
    /// Returns the number of leading text columns, which are left-aligned. The others are right-aligned.
    qsizetype getTextColumnCount() const;
};

/// Returns `table` with one row per column. `titles` has a title for the label column, then one per row.
Table transposeTable(const Table& table, const QStringList& titles);

/// A column, and how to compute its cell from a `Record`.
template <typename Record>
struct ColumnDefinition {
    TableColumn column;
    std::function<TableCell(const Record&)> getValue;

    TableCell createCell(const Record& record) const
    {
        TableCell cell = getValue(record);
        cell.setDefaultFormat(column.format);
        return cell;
    }
};

template <typename Record>
using ColumnDefinitions = std::vector<ColumnDefinition<Record>>;

/// Returns the `definitions` that have `keys`, in that order.
template <typename Record>
ColumnDefinitions<Record> selectColumns(const ColumnDefinitions<Record>& definitions, const QStringList& keys)
{
    ColumnDefinitions<Record> selection;
    for (const QString& key : keys) {
        const auto it =
            std::ranges::find(definitions, key, [](const auto& definition) { return definition.column.key; });
        if (it == definitions.end())
            throw std::logic_error("unknown column key " + key.toStdString());
        selection.push_back(*it);
    }
    return selection;
}

/// Returns a table with one row for each of `records`.
template <typename Record, typename Records = std::vector<Record>>
Table createTable(const ColumnDefinitions<Record>& definitions, const Records& records)
{
    Table table;
    for (const ColumnDefinition<Record>& definition : definitions)
        table.columns.push_back(definition.column);
    for (const Record& record : records) {
        Table::Row& row = table.rows.emplace_back();
        for (const ColumnDefinition<Record>& definition : definitions)
            row.cells.push_back(definition.createCell(record));
    }
    return table;
}

} // namespace toposcope
