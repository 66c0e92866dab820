#include "core/importers/common/metric_row_parser.h"

#include "core/io/csv/number_parser.h"
#include "core/io/csv/row.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <cmath>

namespace toposcope {
namespace {

// Far above any measurement, and low enough that sums of squares stay finite.
constexpr double maxMetricValue = 1e100;

QString describeInvalidValue(std::string_view text, std::optional<double> number)
{
    if (text.empty())
        return "is missing";
    if (!number || std::isnan(*number))
        return quoteExcerpt(text) + " is not a number";
    return quoteExcerpt(text) + (*number < 0 ? " is negative" : " is infinite or too large");
}

} // namespace

MetricRowParser::ColumnSpec MetricRowParser::createColumnSpec(const HeaderName& name, std::size_t column)
{
    const Metric* knownMetric = name.findKnownMetric();
    if (!knownMetric)
        return {createCustomMetric(name.label, name.unit), column, name.unit};
    return {*knownMetric, column, name.unit.isEmpty() ? knownMetric->unit : name.unit,
            knownMetric->key == metric::activeTime};
}

MetricRowParser::MetricRowParser(const Header& header, const std::vector<std::size_t>& excludedColumns,
                                 char separator)
    : m_numbers(separator)
{
    const std::size_t activeTime = header.findActiveTimeColumn();
    addColumn(createColumnSpec(header[activeTime], activeTime));
    for (std::size_t column = 0; column < header.size(); ++column) {
        const bool isExcluded = std::ranges::find(excludedColumns, column) != excludedColumns.end();
        if (column == activeTime || isExcluded || header[column].normalizedName.isEmpty())
            continue;
        const ColumnSpec spec = createColumnSpec(header[column], column);
        const auto hasSameKey = [&](const ColumnState& state) { return state.metric.key == spec.metric.key; };
        if (spec.metric.kind != Metric::Kind::Custom && std::ranges::any_of(m_columns, hasSameKey))
            throw ReadError("duplicate column for the " + spec.metric.formatInlineLabel() + "; rename one",
                            header.getLine());
        addColumn(spec);
    }
}

std::size_t MetricRowParser::addColumn(ColumnSpec spec)
{
    const auto isKeyInUse = [&](const QString& key) {
        return findKnownMetric(key) || std::ranges::any_of(m_columns, [&](const ColumnState& state) {
                   return state.metric.key == key;
               });
    };
    const QString baseKey = spec.metric.key;
    if (spec.metric.kind == Metric::Kind::Custom) {
        for (int number = 2; isKeyInUse(spec.metric.key); ++number)
            spec.metric.key = baseKey + '_' + QString::number(number);
    } else {
        m_requiredCellCount = std::max(m_requiredCellCount, spec.column + 1);
    }
    m_columns.push_back({spec, spec.unit.isEmpty() ? "%" : spec.unit.toStdString(),
                         spec.metric.isTime() ? getUnitSeconds(spec.unit).value_or(1) : 1});
    m_values.resize(m_columns.size());
    return m_columns.size() - 1;
}

std::vector<Metric> MetricRowParser::getMetrics() const
{
    std::vector<Metric> metrics;
    std::ranges::transform(m_columns, std::back_inserter(metrics), &ColumnState::metric);
    return metrics;
}

std::span<const double> MetricRowParser::parseRow(const Row& row, double secondsPerUnit)
{
    for (std::size_t i = 0; i < m_columns.size(); ++i) {
        if (m_columns[i].isRequired && !std::isnan(secondsPerUnit))
            m_columns[i].scale = secondsPerUnit;
        m_values[i] = parseCell(m_columns[i], row);
    }
    return m_values;
}

double MetricRowParser::parseActiveTime(const Row& row)
{
    return parseCell(m_columns.front(), row);
}

double MetricRowParser::parseCell(ColumnState& state, const Row& row)
{
    const std::string_view text = row[state.column];
    const std::optional<double> number = m_numbers.parse(text, row.line, state.suffix);
    if (!number || !(std::abs(*number) < maxMetricValue) ||
        (*number < 0 && (state.isRequired || !state.metric.mayBeNegative)))
        return parseIrregularCell(state, row, number);
    state.hasNumbers = true;
    if (state.firstUnitlessLine == 0 && *number != 0 && isDigit(text.back()))
        state.firstUnitlessLine = row.line;
    if (state.isRequired && m_numbers.mayUseThousandsSeparator())
        state.separatorUsage.observeValue(text, *number);
    return *number * state.scale + 0.0; // adding zero turns "-0.00" into 0
}

double MetricRowParser::parseIrregularCell(ColumnState& state, const Row& row, std::optional<double> number)
{
    const std::string_view text = row[state.column];
    if (isMissingValue(text) && (!state.isRequired || state.emptyIsZero))
        return state.emptyIsZero ? 0 : noValue;
    if (!number && state.metric.isTime()) {
        number = m_numbers.parseDuration(text, row.line);
        state.hasOtherUnits |= splitUnit(text).value_or(NumberWithUnit{}).secondsPerUnit != 1;
        if (number >= 0 && number < maxMetricValue)
            return *number;
    }
    if (state.isRequired || (state.metric.isTime() && state.metric.kind != Metric::Kind::Custom))
        throw ReadError("the " + state.metric.formatInlineLabel() + ' ' + describeInvalidValue(text, number),
                        row.line);
    if (state.firstTextLine == 0)
        state.firstTextLine = row.line;
    return noValue;
}

bool MetricRowParser::parseUnitRow(const Row& row)
{
    const auto getCellUnit = [&](const ColumnState& state) {
        return decodeInputText(row[state.column]).remove('(').remove(')').remove('[').remove(']');
    };
    const bool hasDigits = std::ranges::any_of(
        row.cells, [](std::string_view text) { return std::ranges::any_of(text, isDigit); });
    const QString timeUnit = getCellUnit(m_columns.front());
    if (hasDigits || (timeUnit != u"-" && !getUnitSeconds(timeUnit)))
        return false;
    for (ColumnState& state : m_columns) {
        if (state.metric.isTime() && state.metric.kind != Metric::Kind::Custom)
            state.scale = getUnitSeconds(getCellUnit(state)).value_or(state.scale);
    }
    return true;
}

QStringList MetricRowParser::finish() const
{
    checkUnambiguous();
    return getNotes();
}

void MetricRowParser::checkUnambiguous() const
{
    m_numbers.checkUnambiguous();
    for (const ColumnState& state : m_columns) {
        if (m_numbers.mayUseThousandsSeparator() && state.separatorUsage.suggestsThousandsSeparator())
            m_numbers.throwSeparatorError();
        if (state.hasOtherUnits && state.firstUnitlessLine > 0 && state.scale == 1)
            throw ReadError("this " + state.metric.formatInlineLabel() +
                                " has no unit, though others have one; add it",
                            state.firstUnitlessLine);
    }
}

QStringList MetricRowParser::getNotes() const
{
    QStringList notes;
    for (const ColumnState& state : m_columns) {
        if (state.hasNumbers && state.firstTextLine > 0) {
            notes << QString("Column \"%1\" has cells that are not finite numbers, first on line %2. "
                             "They count as empty.")
                         .arg(state.metric.label, QString::number(state.firstTextLine));
        }
    }
    return notes;
}

} // namespace toposcope
