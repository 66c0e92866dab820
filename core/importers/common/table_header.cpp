#include "core/importers/common/table_header.h"

#include "core/io/csv/number_parser.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QRegularExpression>

namespace toposcope {
namespace {

bool isUnitCompatible(const Metric& metric, const QString& unit)
{
    return unit.isEmpty() || (metric.isTime() ? getUnitSeconds(unit).has_value() : unit == metric.unit);
}

template <typename Predicate>
std::size_t findMatchingColumn(const std::vector<HeaderName>& names, const Predicate& predicate)
{
    const auto it = std::ranges::find_if(names, predicate);
    return it == names.end() ? noColumn : static_cast<std::size_t>(it - names.begin());
}

} // namespace

HeaderName HeaderName::parse(std::string_view cell)
{
    static const QRegularExpression unitSuffix(
        R"((?|\s*[(\[]([^()\[\]]{1,12})[)\]]|[_ /](s|ms|us|ns|sec|secs|seconds)|\s*(%))$)",
        QRegularExpression::CaseInsensitiveOption);
    const QString text = decodeInputText(cell).normalized(QString::NormalizationForm_KC).simplified();
    const QRegularExpressionMatch match = unitSuffix.match(text);
    if (!match.hasMatch() || match.capturedStart() == 0)
        return {text, normalizeHeaderName(text), {}};
    const QString label = text.left(match.capturedStart());
    const QString unit = match.captured(1).trimmed();
    return {label, normalizeHeaderName(label), getUnitSeconds(unit) == 1.0 ? "s" : unit};
}

const Metric* HeaderName::findKnownMetric() const
{
    for (const Metric& metric : getKnownMetrics()) {
        if ((metric.headerAliases.contains(normalizedName) ||
             normalizeHeaderName(metric.key) == normalizedName) &&
            isUnitCompatible(metric, unit))
            return &metric;
    }
    return nullptr;
}

std::optional<double> getUnitSeconds(const QString& unit)
{
    return getSecondsPerUnit(unit.toStdString());
}

void throwWidthMismatch(std::size_t cellCount, std::size_t columnCount, qint64 line)
{
    const QString cause = cellCount > columnCount ? "a cell may hold an unquoted separator or decimal comma"
                                                  : "the file may be cut short";
    throw ReadError(
        QString("the row has %1 where the header has %2; %3")
            .arg(formatCount(static_cast<qint64>(cellCount), "cell"), QString::number(columnCount), cause),
        line);
}

Header::Header(const Row& row) : m_line(row.line)
{
    for (const std::string_view cell : row.cells)
        m_names.push_back(HeaderName::parse(cell));
}

std::size_t Header::findColumn(std::initializer_list<QStringView> names) const
{
    for (const QStringView name : names) {
        const std::size_t column = findMatchingColumn(
            m_names, [&](const HeaderName& header) { return header.normalizedName == name; });
        if (column != noColumn)
            return column;
    }
    return noColumn;
}

std::size_t Header::findTimeColumn(std::initializer_list<QStringView> names) const
{
    return findMatchingColumn(m_names, [&](const HeaderName& header) {
        return header.unit == u"s" &&
               std::ranges::find(names, QStringView(header.normalizedName)) != names.end();
    });
}

std::size_t Header::findActiveTimeColumn() const
{
    return findMatchingColumn(m_names, [](const HeaderName& header) {
        return header.findKnownMetric() == &getKnownMetric(metric::activeTime);
    });
}

void Header::checkWidth(const Row& row, std::size_t requiredCellCount) const
{
    const bool hasExtraCells = row.cells.size() > size() && !Row{row.cells.subspan(size())}.isBlank();
    if (row.cells.size() < requiredCellCount || hasExtraCells)
        throwWidthMismatch(row.cells.size(), size(), row.line);
}

} // namespace toposcope
