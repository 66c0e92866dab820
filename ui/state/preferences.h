#pragma once

#include "core/importers/common/column_mapping.h"

#include <QSettings>

#include <optional>

namespace toposcope {

enum class ThemeMode { System, Light, Dark };

/// The summary of a recent report when it was last opened.
struct RecentReportSummary {
    QString title; ///< empty if no summary is stored
    QString headline;
    std::optional<bool> isHealthy;
};

/// Persistent settings. docs/window.md lists the keys, which later versions must continue to read.
class Preferences {
public:
    ThemeMode getTheme() const;
    void setTheme(ThemeMode mode);

    QStringList getRecentReports() const;
    RecentReportSummary getRecentSummary(const QString& path) const;
    void addRecentReport(const QString& path, const RecentReportSummary& summary);
    void clearRecentReports();

    /// Returns true if a single-threaded process also gets a thread row.
    bool showsAllLevels() const;
    void setShowsAllLevels(bool showsAllLevels);

    /// Returns metric keys, so that the setting applies to other reports too.
    QStringList getHiddenColumns() const;
    void setHiddenColumns(const QStringList& keys);
    int getColumnWidth(const QString& key, int defaultWidth) const;
    void setColumnWidth(const QString& key, int width);

    /// Returns the directory searched for source files, or an empty string if it is not set.
    QString getSourceRoot() const;
    void setSourceRoot(const QString& directory);

    /// Returns the user's column mappings, keyed by `TablePreview::key`.
    QHash<QString, ColumnMapping> getSavedColumnMappings() const;
    /// Saves `mapping` for `header`. An empty `mapping` removes the entry.
    void saveColumnMapping(const QString& header, const ColumnMapping& mapping);

    /// Returns the saved state of the window or splitter `widgetName`.
    QByteArray getLayout(const QString& widgetName) const;
    void setLayout(const QString& widgetName, const QByteArray& state);

private:
    void storeValue(const QString& key, const QVariant& value);

    QSettings m_settings{QSettings::IniFormat, QSettings::UserScope, "toposcope", "toposcope"};
};

} // namespace toposcope
