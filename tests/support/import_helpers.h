#pragma once

#include "core/model/report.h"
#include "core/model/run.h"
#include "tests/support/scenarios.h"

#include <QTemporaryDir>

#include <filesystem>
#include <stdexcept>

namespace toposcope::test {

Report loadText(const std::string& text);
Report loadPath(const QString& path);
/// Imports `sample` as copied topology text, or as an experiment directory if `withCategories` is true.
Run loadSample(const SampleRun& sample, bool withCategories = false, const ReportStyle& style = {});

/// Returns the message of the ReadError that `read` throws, or an empty string.
std::string captureReadError(const std::function<void()>& read);
std::string getTextError(const std::string& text);
/// Returns the diagnostic messages of `run` that have `severity`, one per line.
std::string joinMessages(const Run& run, Diagnostic::Severity severity);
/// Returns all diagnostic messages of `run`, one per line.
std::string joinMessages(const Run& run);
/// Returns all diagnostic messages of the first run of `text`.
std::string loadMessages(const std::string& text);

std::string replaceAll(const std::string& text, const std::string& searchText,
                       const std::string& replacement);
std::string readFile(const QString& path);

/// A temporary directory that is removed on destruction.
class TemporaryDirectory {
public:
    explicit TemporaryDirectory(const Files& files = {}) { addFiles(files); }
    // QTemporaryDir cannot remove names that are not UTF-8.
    ~TemporaryDirectory() { std::filesystem::remove_all(m_directory.path().toStdString()); }

    void addFiles(const Files& files) const { writeFiles(m_directory.path().toStdString(), files); }
    QString getPath(const QString& name = {}) const { return m_directory.filePath(name); }

private:
    QTemporaryDir m_directory;
};

} // namespace toposcope::test

/// Lets GoogleTest print a QString.
inline void PrintTo(const QString& text, std::ostream* out) // NOLINT(readability-identifier-naming)
{
    *out << '"' << text.toStdString() << '"';
}

// Run accessors shared by the importer tests.
namespace toposcope::test {

/// Throws std::out_of_range if `run` has no function `name`.
inline const Frame& getFunctionByName(const Run& run, const QString& name)
{
    for (const Frame& frame : run.profile->frames) {
        if (!frame.isLoop() && frame.name == name)
            return frame;
    }
    throw std::out_of_range("no function " + name.toStdString());
}

inline std::vector<std::pair<QString, double>> getCallers(const Run& run, const QString& name)
{
    std::vector<std::pair<QString, double>> callers;
    for (const Frame::Caller& caller : getFunctionByName(run, name).callers)
        callers.emplace_back(run.profile->frames[caller.frameId].name, caller.seconds);
    return callers;
}

/// Returns an empty vector if `run` has no metric `key`.
inline std::vector<double> getMetricValues(const Run& run, QStringView key)
{
    return run.findColumn(key) ? run.findColumn(key)->values : std::vector<double>();
}

} // namespace toposcope::test
