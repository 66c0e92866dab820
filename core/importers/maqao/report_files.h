#pragma once

#include "core/importers/maqao/report_run.h"
#include "core/io/file_system.h"
#include "core/io/text_input.h"

#include <QHash>
#include <QMap>
#include <QSet>

#include <functional>

namespace toposcope {

QString getTopologyPagePath(const QString& pageDirectory);
/// Returns true if following `link` from a page could read a file outside the report.
bool isExternalLink(const QString& link);

/// Locates the files of one report for every MAQAO version. Only files resolved by name here are read,
/// because an experiment also contains environment dumps with secrets. Directory listings are cached. A
/// missing file has an empty path.
class ReportFiles {
public:
    /// `pageDirectory` or `experimentDirectory` may be empty.
    ReportFiles(const FileSystem& fileSystem, QString pageDirectory, QString experimentDirectory);
    /// Also locates the experiment that contains `pageDirectory`, if any.
    static ReportFiles fromPageDirectory(const FileSystem& fileSystem, const QString& pageDirectory);

    const FileSystem& getFileSystem() const { return m_fileSystem; }
    const QString& getPageDirectory() const { return m_pageDirectory; }

    /// Returns the indices of the runs that have a directory, ascending. Always contains 0.
    std::vector<int> findRunIndices() const;

    QString findPage(const QString& name);
    QString findLinkedPage(const QString& link);
    /// Returns true if a link that starts with `directory` could resolve to a page.
    bool hasPages(const QString& directory);
    QString findExperimentFile(const QString& name);
    /// Returns the path of the lprof file `name` of run `runIndex`.
    QString findProfilerFile(int runIndex, const QString& name);
    /// Returns the lprof CSV files whose names contain `substring`, such as the per-thread files.
    QStringList findMatchingProfilerFiles(int runIndex, const QString& substring);
    /// Returns the path of the ONE View summary file `name` of run `runIndex`.
    QString findRunFile(int runIndex, const QString& name);
    /// Returns the first raw lprof file whose name starts with `prefix`.
    QString findRawFile(int runIndex, const QString& prefix);

    /// Returns all files known to belong to the report, read or not.
    QStringList listReportFiles() const;

private:
    const QSet<QString>& listFileNames(const QString& directory);
    QString findFile(const QString& directory, const QString& name);
    /// Returns the directories below `parent` in which any MAQAO version stores the lprof files of run
    /// `runIndex`.
    QStringList getProfilerDirectories(const QString& parent, int runIndex);
    QStringList getCsvDirectories(int runIndex);

    const FileSystem& m_fileSystem;
    QString m_pageDirectory;
    QString m_experimentDirectory;
    QHash<QString, QSet<QString>> m_listings;
    QSet<QString> m_resolvedPaths;
};

/// Batches read requests for auxiliary files, so that an archive is decompressed once for all of them. A
/// corrupt file is skipped and reported as data loss.
class AuxiliaryFiles : public ReportFiles {
public:
    using ReadCallback = std::function<void(TextInput&)>;

    AuxiliaryFiles(ReportFiles files, Progress& progress)
        : ReportFiles(std::move(files)), m_progress(progress)
    {
    }

    Progress& getProgress() const { return m_progress; }

    /// Queues `path`, unless it is empty. A ReadError thrown by `readCallback` becomes a diagnostic of
    /// `runs`.
    void requestFile(const QString& path, ReportRuns runs, ReadCallback readCallback);
    void requestFile(const QString& path, ReportRun& run, ReadCallback readCallback)
    {
        requestFile(path, {&run, 1}, std::move(readCallback));
    }
    void readRequestedFiles();

private:
    struct ReadRequest {
        ReportRuns runs;
        ReadCallback readCallback;
    };

    Progress& m_progress;
    QMap<QString, ReadRequest> m_requests;
};

/// Returns the run with `runIndex`, or null if it was skipped.
ReportRun* findRunByIndex(ReportRuns runs, int runIndex);

} // namespace toposcope
