#include "core/importers/maqao/report_files.h"

#include "core/io/read_error.h"

#include <QDir>
#include <QRegularExpression>

#include <set>

namespace toposcope {

namespace {

/// Throws ReadError if `input` ends before any content from which a parser could detect the truncation.
void checkFileStart(const TextInput& input, const QString& path)
{
    const std::string_view text = input.getPendingText();
    if (text.empty())
        throw ReadError("the file is empty");
    if (path.endsWith(".html") && text.find('>', text.find("<html")) == text.npos)
        throw ReadError("the page is cut short or corrupt: it has no <html> tag");
}

} // namespace

QString getTopologyPagePath(const QString& pageDirectory)
{
    return joinPath(pageDirectory, "topology.html");
}

bool isExternalLink(const QString& link)
{
    return link.startsWith('/') || link.contains("://") || link.startsWith("file:") ||
           (link.contains("..") && QDir::cleanPath(link).startsWith(".."));
}

ReportFiles::ReportFiles(const FileSystem& fileSystem, QString pageDirectory, QString experimentDirectory)
    : m_fileSystem(fileSystem), m_pageDirectory(std::move(pageDirectory)),
      m_experimentDirectory(std::move(experimentDirectory))
{
}

ReportFiles ReportFiles::fromPageDirectory(const FileSystem& fileSystem, const QString& pageDirectory)
{
    const QString parent = getParentPath(pageDirectory);
    return {fileSystem, pageDirectory, getFileName(parent) == u"RESULTS" ? getParentPath(parent) : QString()};
}

std::vector<int> ReportFiles::findRunIndices() const
{
    static const QRegularExpression runDirectoryPattern(R"(^(?:lprof\w*_)?run_(\d{1,4})$)");
    std::set<int> runIndices = {0};
    const QString sharedDirectory = joinPath(m_experimentDirectory, "shared");
    const bool hasSharedDirectory =
        !m_experimentDirectory.isEmpty() && !m_fileSystem.getCanonicalPath(sharedDirectory).isEmpty();
    for (const QString& name :
         hasSharedDirectory ? m_fileSystem.listSubdirectories(sharedDirectory) : QStringList())
        runIndices.insert(runDirectoryPattern.match(name).captured(1).toInt());
    return {runIndices.begin(), runIndices.end()};
}

QString ReportFiles::findPage(const QString& name)
{
    return findFile(m_pageDirectory, name);
}

QString ReportFiles::findLinkedPage(const QString& link)
{
    if (!link.endsWith(".html") || isExternalLink(link))
        return {};
    const QString path = QDir::cleanPath(joinPath(m_pageDirectory, link));
    return findFile(getParentPath(path), getFileName(path));
}

bool ReportFiles::hasPages(const QString& directory)
{
    return !isExternalLink(directory) &&
           !listFileNames(QDir::cleanPath(joinPath(m_pageDirectory, directory))).isEmpty();
}

QString ReportFiles::findExperimentFile(const QString& name)
{
    return findFile(m_experimentDirectory, name);
}

QString ReportFiles::findProfilerFile(int runIndex, const QString& name)
{
    for (const QString& directory : getCsvDirectories(runIndex)) {
        if (QString path = findFile(directory, name); !path.isEmpty())
            return path;
    }
    return {};
}

QStringList ReportFiles::findMatchingProfilerFiles(int runIndex, const QString& substring)
{
    QStringList paths;
    for (const QString& directory : getCsvDirectories(runIndex)) {
        for (const QString& name : listFileNames(directory)) {
            if (name.contains(substring) && name.endsWith(".csv") && !name.startsWith('.'))
                paths << joinPath(directory, name);
        }
        if (!paths.isEmpty())
            break;
    }
    return paths;
}

QString ReportFiles::findRunFile(int runIndex, const QString& name)
{
    return m_experimentDirectory.isEmpty()
               ? QString()
               : findFile(joinPath(m_experimentDirectory, "shared/run_" + QString::number(runIndex)), name);
}

QString ReportFiles::findRawFile(int runIndex, const QString& prefix)
{
    for (const QString& directory : getProfilerDirectories("tools", runIndex)) {
        QString firstName;
        for (const QString& name : listFileNames(directory)) {
            if (name.startsWith(prefix) && (firstName.isEmpty() || name < firstName))
                firstName = name;
        }
        if (!firstName.isEmpty())
            return findFile(directory, firstName);
    }
    return {};
}

QStringList ReportFiles::listReportFiles() const
{
    // A page may have been saved next to unrelated files, which are not part of the report.
    const QSet<QString> pageNames = m_listings.value(m_pageDirectory);
    const bool isDedicatedDirectory = pageNames.contains("index.html") && pageNames.contains("topology.html");
    QStringList paths;
    for (auto listing = m_listings.begin(); listing != m_listings.end(); ++listing) {
        const bool isSharedDirectory =
            listing.key() == m_pageDirectory || listing.key() == m_experimentDirectory;
        for (const QString& name : listing.value()) {
            const QString path = joinPath(listing.key(), name);
            const bool isReportFile =
                name.contains(u"lprof_") || (isDedicatedDirectory && name.endsWith(".html"));
            if (isReportFile || (!isSharedDirectory && name.endsWith(".csv")) ||
                m_resolvedPaths.contains(path))
                paths << path;
        }
    }
    return paths;
}

const QSet<QString>& ReportFiles::listFileNames(const QString& directory)
{
    if (const auto it = m_listings.constFind(directory); it != m_listings.cend())
        return *it;
    QStringList names;
    try {
        names = directory.isEmpty() ? names : m_fileSystem.listFiles(directory);
    } catch (const ReadError&) {
        names.clear(); // most of these directories exist in only some versions
    }
    return *m_listings.insert(directory, {names.begin(), names.end()});
}

QString ReportFiles::findFile(const QString& directory, const QString& name)
{
    return listFileNames(directory).contains(name) ? *m_resolvedPaths.insert(joinPath(directory, name))
                                                   : QString();
}

QStringList ReportFiles::getProfilerDirectories(const QString& parent, int runIndex)
{
    if (m_experimentDirectory.isEmpty())
        return {};
    const QString stem = joinPath(m_experimentDirectory, parent + "/lprof");
    const QString runSuffix = "_run_" + QString::number(runIndex);
    QStringList directories = {stem + runSuffix, stem + "_npsu" + runSuffix};
    if (runIndex == 0)
        directories << stem << stem + "_npsu";
    return directories;
}

QStringList ReportFiles::getCsvDirectories(int runIndex)
{
    QStringList directories = getProfilerDirectories("shared", runIndex);
    if (!m_experimentDirectory.isEmpty())
        directories << joinPath(m_experimentDirectory, "shared/run_" + QString::number(runIndex));
    if (runIndex == 0 && !m_experimentDirectory.isEmpty())
        directories << joinPath(m_experimentDirectory, "shared");
    if (runIndex == 0)
        directories << m_pageDirectory;
    return directories;
}

void AuxiliaryFiles::requestFile(const QString& path, ReportRuns runs, ReadCallback readCallback)
{
    if (!path.isEmpty())
        m_requests.insert(path, {runs, std::move(readCallback)});
}

void AuxiliaryFiles::readRequestedFiles()
{
    const QMap<QString, ReadRequest> requests = std::exchange(m_requests, {});
    getFileSystem().readFiles(requests.keys(), m_progress, [&](const QString& path, QIODevice& file) {
        const ReadRequest& request = *requests.constFind(path);
        try {
            TextInput input(file, m_progress);
            input.rejectNullBytes();
            checkFileStart(input, path);
            request.readCallback(input);
        } catch (const ReadError& error) {
            for (ReportRun& run : request.runs)
                run.run.diagnostics.addDataLoss(error.withFileName(path).formatSkippedNote());
        }
    });
}

ReportRun* findRunByIndex(ReportRuns runs, int runIndex)
{
    const auto it = std::ranges::lower_bound(runs, runIndex, {}, &ReportRun::runIndex);
    return it != runs.end() && it->runIndex == runIndex ? &*it : nullptr;
}

} // namespace toposcope
