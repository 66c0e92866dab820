#include "core/importers/loader.h"

#include "core/importers/common/redaction.h"
#include "core/importers/directory_import.h"
#include "core/io/archive/archive_file_system.h"
#include "core/io/archive/decompressor.h"
#include "core/io/file_system.h"
#include "core/io/native_path.h"
#include "core/io/pipe.h"
#include "core/io/read_error.h"
#include "core/model/waiting_patterns.h"
#include "core/util/format.h"

#include <sys/stat.h>

#include <QDir>
#include <cerrno>

namespace toposcope {
namespace {

constexpr const char* standardInputName = "standard input";

void makeNamesUnique(std::vector<Run>& runs)
{
    QHash<QString, int> useCountByName;
    for (Run& run : runs) {
        const QString baseName = run.name;
        while (useCountByName[run.name]++ > 0)
            run.name = QString("%1 (%2)").arg(baseName, QString::number(useCountByName[baseName]));
    }
}

/// Copies each diagnostic that concerns the whole report to all `runs`.
void shareReportDiagnostics(std::vector<Run>& runs)
{
    Diagnostics reportDiagnostics;
    for (const Run& run : runs) {
        for (const Diagnostic& diagnostic : run.diagnostics) {
            if (diagnostic.scope == Diagnostic::Scope::Report)
                reportDiagnostics.add(diagnostic);
        }
    }
    for (Run& run : runs)
        run.diagnostics.merge(reportDiagnostics);
}

/// Loads one report, handling compression, archives and directories.
class Loader {
public:
    Loader(Progress& progress, const ImportOptions& options) : m_progress(progress), m_options(options) {}

    /// Loads `path`. `name` is the title if the report has none.
    Report load(const FileSystem& fileSystem, const QString& path, const QString& name)
    {
        Report report = fileSystem.isFile(path) ? loadFile(fileSystem, path)
                                                : readDirectory(path, createContext(fileSystem));
        report.title = escapeUnprintable(report.title.isEmpty() ? name : report.title);
        if (path == QDir::homePath())
            report.title = "~";
        redactReport(report);
        makeNamesUnique(report.runs);
        report = applyWaitingPatterns(std::move(report), m_options.waitingPatterns);
        shareReportDiagnostics(report.runs);
        return report;
    }

private:
    ImportContext createContext(const FileSystem& fileSystem)
    {
        return {fileSystem, m_progress, m_limiter, m_options};
    }

    Report loadFile(const FileSystem& fileSystem, const QString& path)
    {
        const std::shared_ptr<const FileSystem> decompressedFileSystem =
            wrapIfCompressed(fileSystem, path, m_progress);
        QByteArray head = decompressedFileSystem->readHead(path, m_progress);
        const bool isArchive = ArchiveReader::isArchive(head);
        // An importer may claim a tar file as its container format, but not based on the content of an entry.
        if (isArchive)
            head = ArchiveReader::getFirstHeader(head);
        const Importer* importer = *std::ranges::find_if(
            getImporters(), [&](const Importer* candidate) { return candidate->canReadFile(path, head); });
        if (isArchive && importer == getImporters().back())
            return loadArchive(fileSystem, path);
        return readInput(*importer, path, createContext(*decompressedFileSystem));
    }

    Report loadArchive(const FileSystem& fileSystem, const QString& path)
    {
        if (++m_archiveDepth > 2)
            throw ReadError("archives within archives are limited to one level; extract the outer one first");
        const Progress::Stage stage = m_progress.getStage();
        const ArchiveFileSystem::Opener opener = createOpener(fileSystem, path);
        m_progress.beginStage(stage.getSubstage(0, 2));
        const auto archive =
            std::make_shared<ArchiveFileSystem>(fileSystem.getDisplayName(path), opener, m_progress);
        if (archive->isFile("/xl/workbook.xml") || archive->isFile("/content.xml"))
            throw ReadError("this is a workbook; save the sheet as CSV and open that");
        m_progress.beginStage(stage.getSubstage(1, 2));
        Report report = archive->getSingleFilePath().isEmpty()
                            ? readDirectory("/", createContext(*archive))
                            : loadFile(*archive, archive->getSingleFilePath());
        report.inputFiles.clear(); // archive entries are not disk paths
        return report;
    }

    /// Returns a function that reopens the archive. An archive may be read repeatedly, so input that is not
    /// on disk is spooled.
    ArchiveFileSystem::Opener createOpener(const FileSystem& fileSystem, const QString& path)
    {
        if (dynamic_cast<const DiskFileSystem*>(&fileSystem))
            return [path] { return openForReading(path); };
        Spool::Segment spooledCopy;
        fileSystem.readFiles({path}, m_progress, [&](const QString&, QIODevice& file) {
            spooledCopy = spoolStream(file, m_progress);
        });
        return [spooledCopy] { return spooledCopy.open(); };
    }

    Progress& m_progress;
    const ImportOptions& m_options;
    ResourceLimiter m_limiter;
    int m_archiveDepth = 0;
};

Report loadFromDisk(const QString& path, Progress& progress, const ImportOptions& options)
{
    struct stat status{};
    if (stat(encodeNativePath(path).c_str(), &status) != 0)
        throw ReadError(errno == ELOOP ? "this is a symbolic link loop" : qt_error_string(errno));
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) {
        Pipe pipe(progress, path);
        return loadReport(pipe, path, progress, options);
    }

    const auto diskFileSystem = std::make_shared<DiskFileSystem>();
    Report report = Loader(progress, options).load(*diskFileSystem, path, getFileName(path));
    report.path = path;
    report.inputFiles += diskFileSystem->getReadPaths();
    report.inputFiles.removeDuplicates();
    return report;
}

Report loadStandardInput(Progress& progress, const ImportOptions& options)
{
    Pipe input(progress);
    Report report = loadReport(input, standardInputName, progress, options);
    if (const DiskFileSystem diskFileSystem;
        diskFileSystem.isFile("/dev/stdin")) // standard input is redirected from a file
        report.inputFiles = {diskFileSystem.getCanonicalPath("/dev/stdin")};
    return report;
}

template <typename LoadFunction>
Report loadWithErrorContext(const QString& name, Progress& progress, const LoadFunction& load)
{
    try {
        return load();
    } catch (ReadError& error) {
        progress.advance(0); // throws OperationCanceled if cancellation caused the error
        error = error.withFileName(name);
        throw;
    } catch (const std::bad_alloc&) {
        throw ReadError("there is not enough memory to read it").withFileName(name);
    }
}

} // namespace

Report loadReport(const QString& path, Progress& progress, const ImportOptions& options)
{
    if (path == u"-")
        return runWithFileContext(standardInputName, [&] { return loadStandardInput(progress, options); });
    if (path.startsWith(":/")) { // a Qt resource
        QFile resource(path);
        std::ignore = resource.open(QIODevice::ReadOnly);
        return loadReport(resource, getFileName(path), progress, options);
    }
    const QString absolutePath = runWithFileContext(path, [&] { return resolveAbsolutePath(path); });
    return loadWithErrorContext(absolutePath, progress,
                                [&] { return loadFromDisk(absolutePath, progress, options); });
}

Report loadReport(QIODevice& stream, const QString& name, Progress& progress, const ImportOptions& options)
{
    return loadWithErrorContext(name, progress, [&] {
        if (!stream.isOpen())
            throw ReadError(stream.errorString());
        const auto fileSystem = std::make_shared<StreamFileSystem>(stream, name);
        Report report = Loader(progress, options).load(*fileSystem, StreamFileSystem::getStreamPath(), name);
        report.inputFiles.clear();
        return report;
    });
}

} // namespace toposcope
