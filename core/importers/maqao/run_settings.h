#pragma once

#include "core/model/run.h"

namespace toposcope {

/// Returns the launch configuration declared by the `settings` above a topology table.
LaunchConfiguration parseLaunchSettings(const std::vector<Setting>& settings);

/// Collects the headings and settings above a table, and transfers them to that table's run.
class RunPreamble {
public:
    /// Parses any line or heading, and stores the report title or run name if `text` contains one.
    void addHeading(const QString& text);
    void addSetting(Setting setting);

    /// Sets the name, settings and launch configuration of `run`, and resets the per-run state.
    void transferToRun(Run& run);
    const QString& getTitle() const { return m_title; }
    /// Returns the number of runs with a heading but no table, which were collapsed when the page was copied.
    int getTablelessRunCount() const { return m_skippedRunCount + (m_hasRunHeading ? 1 : 0); }
    /// Returns the number of runs without a table that precede the current run.
    int getSkippedRunCount() const { return m_skippedRunCount; }

private:
    QString m_title;
    QString m_runName;
    std::vector<Setting> m_settings;
    bool m_hasRunHeading = false;
    int m_skippedRunCount = 0;
};

/// Splits concatenated settings in copied text, such as "Run Directory: .OMP_NUM_THREADS: 4". Returns an
/// empty vector if `line` does not start with a setting.
std::vector<Setting> splitSettings(const QString& line);

} // namespace toposcope
