#include "core/importers/common/column_mapping.h"

#include "core/importers/common/table_header.h"
#include "core/util/format.h"

#include <QRegularExpression>

#include <algorithm>
#include <stdexcept>

namespace toposcope {
namespace {

ColumnMapping::Entry parseEntry(const QString& text)
{
    const auto createError = [&](const QString& problem) {
        return std::invalid_argument(('"' + text + "\" " + problem).toStdString());
    };
    const qsizetype role = ColumnMapping::getRoleNames().indexOf(text.section('=', 0, 0).trimmed().toLower());
    if (role < 0 || !text.contains('='))
        throw createError("is not ROLE=COLUMN, with one of the roles " +
                          formatList(ColumnMapping::getRoleNames()));
    ColumnMapping::Entry entry{static_cast<ColumnRole>(role), text.section('=', 1).trimmed()};
    if (const qsizetype colon = entry.column.lastIndexOf(':'); colon >= 0 && isTimeRole(entry.role)) {
        entry.unit = entry.column.mid(colon + 1).trimmed();
        entry.column = entry.column.left(colon).trimmed();
        if (!getUnitSeconds(entry.unit))
            throw createError("does not end with one of the units h, min, s, ms, us and ns");
    }
    if (entry.column.isEmpty() && entry.role != ColumnRole::Node)
        throw createError("names no column");
    return entry;
}

QString quoteShellArgument(QString text)
{
    static const QRegularExpression specialCharacter(R"([^\w=,:+.%/-])");
    return text.contains(specialCharacter) ? '\'' + text.replace('\'', R"('\'')") + '\'' : text;
}

QString formatMappingHint(const QString& ambiguity, const TablePreview& preview)
{
    constexpr qsizetype maxColumnCount = 24;
    constexpr qsizetype maxCellLength = 24;
    QStringList columns;
    for (qsizetype i = 0; i < std::min(maxColumnCount, preview.names.size()); ++i) {
        const QString example = preview.rows.value(0).value(i).left(maxCellLength);
        columns << QString("%1 %2 (%3)").arg(QString::number(i + 1), preview.names[i], example).simplified();
    }
    return QString("%1. The columns are %2. Say what they hold, as in: --columns %3")
        .arg(ambiguity, formatList(columns, preview.names.size()),
             quoteShellArgument(preview.suggestedMapping.toString()));
}

} // namespace

const QStringList& ColumnMapping::getRoleNames()
{
    static const QStringList names = {"run",    "node", "process", "thread",  "step",
                                      "region", "time", "useful",  "waiting", "start"};
    return names;
}

ColumnMapping ColumnMapping::parse(const QString& text)
{
    ColumnMapping mapping;
    for (const QString& entry : text.split(',', Qt::SkipEmptyParts))
        mapping.entries.push_back(parseEntry(entry.trimmed()));
    return mapping;
}

QString ColumnMapping::toString() const
{
    QStringList parts;
    for (const Entry& entry : entries) {
        parts << getRoleNames()[static_cast<int>(entry.role)] + '=' + entry.column +
                     (entry.unit.isEmpty() ? QString() : ':' + entry.unit);
    }
    return parts.join(',');
}

bool ColumnMapping::hasRole(ColumnRole role) const
{
    return std::ranges::find(entries, role, &Entry::role) != entries.end();
}

ColumnMappingError::ColumnMappingError(const QString& ambiguity, qint64 line, TablePreview preview)
    : ReadError(formatMappingHint(ambiguity, preview), line), m_ambiguity(ambiguity),
      m_preview(std::move(preview))
{
}

} // namespace toposcope
