#include "ui/state/preferences.h"

#include <QCryptographicHash>

#include <stdexcept>

namespace toposcope {
namespace {

constexpr int formatVersion = 1;
constexpr qsizetype maxRecentReportCount = 10;

QStringList getThemeNames()
{
    return {"system", "light", "dark"};
}

/// Hashes `path`, because QSettings treats slashes as group separators.
QString getSummaryKey(const QString& path)
{
    return "verdicts/" + QCryptographicHash::hash(path.toUtf8(), QCryptographicHash::Sha1).toHex().left(16);
}

} // namespace

ThemeMode Preferences::getTheme() const
{
    return static_cast<ThemeMode>(
        std::max<qsizetype>(0, getThemeNames().indexOf(m_settings.value("theme").toString())));
}

void Preferences::setTheme(ThemeMode mode)
{
    storeValue("theme", getThemeNames().at(static_cast<int>(mode)));
}

QStringList Preferences::getRecentReports() const
{
    return m_settings.value("recent").toStringList();
}

RecentReportSummary Preferences::getRecentSummary(const QString& path) const
{
    const QStringList fields = m_settings.value(getSummaryKey(path)).toStringList();
    const QString health = fields.value(2);
    return {fields.value(0), fields.value(1),
            health.isEmpty() ? std::nullopt : std::optional(health == u"good")};
}

void Preferences::addRecentReport(const QString& path, const RecentReportSummary& summary)
{
    QStringList paths = QStringList(path) + getRecentReports();
    paths.removeDuplicates();
    for (const QString& evictedPath : paths.mid(maxRecentReportCount))
        m_settings.remove(getSummaryKey(evictedPath));
    storeValue("recent", paths.mid(0, maxRecentReportCount));
    const QString health = !summary.isHealthy ? "" : *summary.isHealthy ? "good" : "bad";
    storeValue(getSummaryKey(path), QStringList{summary.title, summary.headline, health});
}

void Preferences::clearRecentReports()
{
    m_settings.remove("recent");
    m_settings.remove("verdicts");
}

bool Preferences::showsAllLevels() const
{
    return m_settings.value("tree/allLevels").toBool();
}

void Preferences::setShowsAllLevels(bool showsAllLevels)
{
    storeValue("tree/allLevels", showsAllLevels);
}

QStringList Preferences::getHiddenColumns() const
{
    return m_settings.value("columns/hidden").toStringList();
}

void Preferences::setHiddenColumns(const QStringList& keys)
{
    storeValue("columns/hidden", keys);
}

int Preferences::getColumnWidth(const QString& key, int defaultWidth) const
{
    return m_settings.value("widths/" + key, defaultWidth).toInt();
}

void Preferences::setColumnWidth(const QString& key, int width)
{
    storeValue("widths/" + key, width);
}

QString Preferences::getSourceRoot() const
{
    return m_settings.value("sourceRoot").toString();
}

void Preferences::setSourceRoot(const QString& directory)
{
    storeValue("sourceRoot", directory);
}

QHash<QString, ColumnMapping> Preferences::getSavedColumnMappings() const
{
    QHash<QString, ColumnMapping> mappings;
    for (const QString& entry : m_settings.value("tables/columns").toStringList()) {
        try {
            mappings.insert(entry.section('\n', 1), ColumnMapping::parse(entry.section('\n', 0, 0)));
        } catch (const std::invalid_argument&) {
            // Skip an entry that was edited manually or written by a later version; the user is prompted
            // again.
            continue;
        }
    }
    return mappings;
}

void Preferences::saveColumnMapping(const QString& header, const ColumnMapping& mapping)
{
    constexpr qsizetype maxHeaderCount = 100;
    QStringList entries = m_settings.value("tables/columns").toStringList();
    entries.removeIf([&](const QString& entry) { return entry.section('\n', 1) == header; });
    if (!mapping.isEmpty())
        entries.prepend(mapping.toString() + '\n' + header);
    storeValue("tables/columns", entries.mid(0, maxHeaderCount));
}

QByteArray Preferences::getLayout(const QString& widgetName) const
{
    return m_settings.value("layout/" + widgetName).toByteArray();
}

void Preferences::setLayout(const QString& widgetName, const QByteArray& state)
{
    storeValue("layout/" + widgetName, state);
}

void Preferences::storeValue(const QString& key, const QVariant& value)
{
    m_settings.setValue("format", formatVersion);
    m_settings.setValue(key, value);
}

} // namespace toposcope
