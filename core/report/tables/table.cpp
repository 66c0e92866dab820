#include "core/report/tables/table.h"
#include "core/util/format.h"
#include "core/util/index.h"

#include <cmath>
#include <ranges>

namespace toposcope {

namespace {

QString formatNumberCell(double value, const CellFormat& format)
{
    using enum CellFormat::Type;
    switch (format.type) {
    case Count:
        return (format.isSigned && value >= 0.5 ? "+" : "") +
               (std::abs(value) < 1e18 ? formatInteger(std::llround(value)) : formatFixed(value, 0));
    case Seconds:
        return formatSeconds(value);
    case Fraction:
    case Percentage:
        return (format.isSigned ? formatSignedPercent : formatPercent)(
            format.type == Fraction ? value : value / 100, format.decimals);
    case Factor:
        return formatFactor(value);
    default:
        return (format.isSigned ? formatSignedFixed : formatFixed)(value, format.decimals);
    }
}

} // namespace

TableCell TableCell::withText(QString text) const
{
    TableCell cell = *this;
    cell.m_text = std::move(text);
    return cell;
}

QString TableCell::toText() const
{
    if (m_text)
        return *m_text;
    if (const auto* number = std::get_if<double>(&m_value))
        return formatNumberCell(*number, m_format.value_or(CellFormat()));
    if (const auto* text = std::get_if<QString>(&m_value))
        return *text;
    return std::get<QJsonValue>(m_value).toVariant().toString();
}

double TableCell::toNumber() const
{
    const auto* number = std::get_if<double>(&m_value);
    return number ? *number : noValue;
}

QJsonValue TableCell::toJson() const
{
    if (m_format && m_format->significantDigits > 0)
        return QString::number(toNumber(), 'g', m_format->significantDigits).toDouble();
    return std::visit([](const auto& value) { return QJsonValue(value); }, m_value);
}

QStringList Table::Row::formatCells() const
{
    return cells | std::views::transform(&TableCell::toText) | std::ranges::to<QStringList>();
}

QStringList Table::Row::formatCellsWithTrend() const
{
    QStringList texts = formatCells();
    if (improvement != 0)
        texts.last() += improvement > 0 ? ", better" : ", worse";
    return texts;
}

QStringList Table::getTitles() const
{
    return columns | std::views::transform(&TableColumn::title) | std::ranges::to<QStringList>();
}

qsizetype Table::findColumn(QStringView key) const
{
    const auto it =
        std::ranges::find_if(columns, [&](const TableColumn& column) { return column.key == key; });
    return it == columns.end() ? -1 : it - columns.begin();
}

qsizetype Table::getTextColumnCount() const
{
    return std::ranges::find_if(
               columns,
               [](const TableColumn& column) { return column.format.type != CellFormat::Type::Text; }) -
           columns.begin();
}

Table transposeTable(const Table& table, const QStringList& titles)
{
    Table result{{{"label", titles.front()}}};
    for (const QString& title : titles.sliced(1))
        result.columns.push_back(
            {"value_" + QString::number(result.columns.size()), title, {CellFormat::Type::Number}});
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        result.rows.push_back({{table.columns[i].title}, table.columns[i].description});
        for (const Table::Row& row : table.rows)
            result.rows.back().cells.push_back(row.cells[i]);
    }
    return result;
}

} // namespace toposcope
