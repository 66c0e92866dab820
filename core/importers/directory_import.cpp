#include "core/importers/directory_import.h"

#include "core/importers/common/skipped_runs.h"
#include "core/io/archive/decompressor.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QRegularExpression>
#include <QSet>

namespace toposcope {
namespace {

QStringList filterAndSortNames(QStringList names)
{
    names.removeIf([](const QString& name) { return isMetadataPath('/' + name); });
    return sortNaturally(names);
}

class DirectorySearch {
public:
    DirectorySearch(const FileSystem& fileSystem, std::span<const Importer* const> importers,
                    Progress& progress)
        : m_fileSystem(fileSystem), m_importers(importers), m_progress(progress)
    {
    }

    DiscoveryResult search(const QString& root)
    {
        visitDirectory(root, m_fileSystem.getCanonicalPath(root), 0);
        // Symbolic links are visited last, so that a run is named after its directory, not after a link such
        // as "latest".
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop
        for (std::size_t i = 0; i < m_linkedDirectories.size(); ++i) {
            const auto [directory, depth] = m_linkedDirectories[i];
            followSymbolicLink(directory, depth);
        }
        // Of two paths to one input, the one that is not a symbolic link is kept.
        std::ranges::stable_partition(
            m_result.inputs, [&](const DiscoveredInput& input) { return !isSymbolicLink(input.path); });
        QSet<QString> canonicalPaths;
        QHash<QString, DiscoveredInput> inputByPath;
        for (const DiscoveredInput& input : std::exchange(m_result.inputs, {})) {
            const QString canonicalPath = m_fileSystem.getCanonicalPath(input.path);
            if (!canonicalPaths.contains(canonicalPath))
                inputByPath.insert(input.path, input);
            canonicalPaths << canonicalPath;
        }
        for (const QString& path : sortNaturally(inputByPath.keys()))
            m_result.inputs.push_back(inputByPath.value(path));
        return std::move(m_result);
    }

private:
    bool isSymbolicLink(const QString& path) const
    {
        return m_fileSystem.getCanonicalPath(path) !=
               joinPath(m_fileSystem.getCanonicalPath(getParentPath(path)), getFileName(path));
    }

    void followSymbolicLink(const QString& directory, int depth)
    {
        const QString canonicalPath = m_fileSystem.getCanonicalPath(directory);
        if (canonicalPath.isEmpty() || joinPath(m_fileSystem.getCanonicalPath(getParentPath(directory)), "")
                                           .startsWith(joinPath(canonicalPath, "")))
            addSearchError(Diagnostic::Severity::Note, getFileName(directory) + " is a symbolic link loop");
        else
            visitDirectory(directory, canonicalPath, depth);
    }

    void visitDirectory(const QString& directory, const QString& canonicalPath, int depth)
    {
        m_progress.advance(0);
        if (m_visitedPaths.contains(canonicalPath))
            return;
        if (depth > limits::maxDirectoryDepth)
            return addSearchError(Diagnostic::Severity::Note,
                                  QString("folders deeper than the limit of %1 were not searched")
                                      .arg(limits::maxDirectoryDepth));
        m_visitedPaths << canonicalPath;
        if (m_visitedPaths.size() > limits::maxDirectoryCount)
            throw ReadError("more directories to search than the limit of " +
                            formatInteger(limits::maxDirectoryCount) + "; open a subdirectory");
        QStringList subdirectories;
        try {
            if (!collectInputs(directory, depth))
                subdirectories = filterAndSortNames(m_fileSystem.listSubdirectories(directory));
        } catch (const ReadError& error) {
            // An unreadable directory may contain a run.
            addSearchError(Diagnostic::Severity::DataLoss, error.getShortMessage());
        }
        for (const QString& name : std::as_const(subdirectories)) {
            const QString subdirectoryPath = joinPath(directory, name);
            if (m_fileSystem.getCanonicalPath(subdirectoryPath) == joinPath(canonicalPath, name))
                visitDirectory(subdirectoryPath, joinPath(canonicalPath, name), depth + 1);
            else
                m_linkedDirectories.emplace_back(subdirectoryPath, depth + 1);
        }
    }

    /// Returns true if an importer claims `directory`, including its subdirectories.
    bool collectInputs(const QString& directory, int depth)
    {
        const QStringList fileNames = filterAndSortNames(m_fileSystem.listFiles(directory));
        const std::size_t previousCount = m_result.inputs.size();
        bool isClaimed = false;
        for (const Importer* importer : m_importers) {
            for (const QString& path :
                 isClaimed ? QStringList() : importer->findInputPaths(m_fileSystem, directory, fileNames)) {
                m_result.inputs.push_back({importer, path, path});
                isClaimed = isClaimed || !m_fileSystem.isFile(path);
            }
            if (m_result.unsupportedReason.isEmpty())
                m_result.unsupportedReason = importer->getUnsupportedReason(fileNames);
        }
        if (depth > 0 && m_result.inputs.size() == previousCount + 1)
            m_result.inputs.back().namingPath = directory;
        for (const Importer* importer : m_importers) {
            if (depth > 0 && m_result.inputs.size() == previousCount && importer->isIncompleteRun(fileNames))
                addSearchError(Diagnostic::Severity::DataLoss, "the " + importer->getInfo().name +
                                                                   " run in " + getFileName(directory) +
                                                                   " lacks its profile");
        }
        return isClaimed;
    }

    void addSearchError(Diagnostic::Severity severity, const QString& cause)
    {
        constexpr int maxCountPerSeverity = 3;
        if (m_result.diagnostics.getMessages(severity).size() < maxCountPerSeverity)
            m_result.diagnostics.add({severity,
                                      "While looking for reports: " + escapeUnprintable(cause) + '.',
                                      Diagnostic::Scope::Report});
    }

    const FileSystem& m_fileSystem;
    std::span<const Importer* const> m_importers;
    Progress& m_progress;
    QSet<QString> m_visitedPaths;
    std::vector<std::pair<QString, int>> m_linkedDirectories; ///< (path, depth) pairs
    DiscoveryResult m_result;
};

using SplitPaths = QList<QStringList>;

/// Returns `input.namingPath` without the extension, if that matches one of the importer's file patterns.
QString stripFileExtension(const DiscoveredInput& input)
{
    for (const QString& pattern : input.importer->getInfo().filePatterns) {
        if (pattern.startsWith(u"*.") && input.namingPath.endsWith(pattern.mid(1)))
            return input.namingPath.chopped(pattern.size() - 1);
    }
    return input.namingPath;
}

template <typename NameGetter>
QStringList mapPathsToNames(const SplitPaths& paths, const NameGetter& getName)
{
    QStringList names;
    for (const QStringList& components : paths)
        names << escapeUnprintable(getName(components));
    return names;
}

bool areNamesUnique(QStringList names)
{
    return names.removeDuplicates() == 0;
}

QString getFirstComponent(const QStringList& components)
{
    return components.front();
}

QString getLastComponent(const QStringList& components)
{
    return components.back();
}

bool hasCommonComponent(const SplitPaths& paths, QString (*getComponent)(const QStringList&))
{
    return std::ranges::all_of(paths, [&](const QStringList& components) {
        return components.size() > 1 && getComponent(components) == getComponent(paths.front());
    });
}

/// Returns true if all `names` contain a timestamp. Such generated names are less informative than the user's
/// directory names.
bool areTimestamps(const QStringList& names)
{
    static const QRegularExpression timestampPattern(R"(20\d\d[-_]?\d\d[-_]?\d\d[-_T]\d\d)");
    return names.filter(timestampPattern).size() == names.size();
}

QStringList computeShortestNames(SplitPaths paths)
{
    while (hasCommonComponent(paths, getFirstComponent))
        std::ranges::for_each(paths, &QStringList::removeFirst);
    while (hasCommonComponent(paths, getLastComponent))
        std::ranges::for_each(paths, &QStringList::removeLast);
    QStringList firstComponents = mapPathsToNames(paths, getFirstComponent);
    QStringList lastComponents = mapPathsToNames(paths, getLastComponent);
    if (areTimestamps(lastComponents) && areNamesUnique(firstComponents))
        return firstComponents;
    return areNamesUnique(lastComponents)
               ? lastComponents
               : mapPathsToNames(paths, [](const QStringList& components) { return components.join('/'); });
}

[[noreturn]] void throwNoReportError(const Diagnostics& searchDiagnostics)
{
    QStringList formatDescriptions;
    for (const Importer* importer : getImporters())
        formatDescriptions << importer->getInfo().name + " (" + importer->getInfo().inputDescription + ')';
    QString message = "no report found. ";
    for (const Diagnostic& diagnostic : searchDiagnostics)
        message += diagnostic.message + ' ';
    throw ReadError(message + "Supported inputs: " + formatDescriptions.join("; "));
}

Report readDiscoveredInput(const DiscoveredInput& input, const ImportContext& context)
{
    if (!context.fileSystem.isFile(input.path))
        return readInput(*input.importer, input.path, context);
    const auto fileSystem = runWithFileContext(context.fileSystem.getDisplayName(input.path), [&] {
        return wrapIfCompressed(context.fileSystem, input.path, context.progress);
    });
    return readInput(*input.importer, input.path,
                     {*fileSystem, context.progress, context.limiter, context.options});
}

Report readMultipleInputs(const std::vector<DiscoveredInput>& inputs, const ImportContext& context)
{
    const QStringList names = createUniqueNames(inputs);
    const Progress::Stage stage = context.progress.getStage();
    Report mergedReport;
    SkippedRuns skippedRuns(context.limiter);
    for (qsizetype i = 0; i < names.size(); ++i) {
        context.progress.beginStage(stage.getSubstage(i, names.size()));
        skippedRuns.tryRead(
            names[i], [&] { appendReport(mergedReport, readDiscoveredInput(inputs[i], context), names[i]); });
    }
    if (mergedReport.runs.empty())
        skippedRuns.rethrowFirstError();
    mergedReport.runs.front().diagnostics.merge(skippedRuns.getDiagnostics());
    return mergedReport;
}

} // namespace

DiscoveryResult findInputs(const FileSystem& fileSystem, const QString& root, Progress& progress)
{
    // The last importer accepts any text, so it is queried only if no profiler output was found.
    const std::span<const Importer* const> importers = getImporters();
    DiscoveryResult result =
        DirectorySearch(fileSystem, importers.first(importers.size() - 1), progress).search(root);
    if (result.inputs.empty() && result.unsupportedReason.isEmpty())
        result.inputs = DirectorySearch(fileSystem, importers.last(1), progress).search(root).inputs;
    return result;
}

QStringList createUniqueNames(const std::vector<DiscoveredInput>& inputs)
{
    SplitPaths strippedPaths;
    SplitPaths fullPaths;
    for (const DiscoveredInput& input : inputs) {
        strippedPaths << stripFileExtension(input).split('/');
        fullPaths << input.namingPath.split('/');
    }
    const QStringList names = computeShortestNames(strippedPaths);
    return areNamesUnique(names) ? names : computeShortestNames(fullPaths);
}

Report readDirectory(const QString& root, const ImportContext& context)
{
    const DiscoveryResult discovery = findInputs(context.fileSystem, root, context.progress);
    if (discovery.inputs.empty() && !discovery.unsupportedReason.isEmpty())
        throw ReadError(discovery.unsupportedReason);
    if (discovery.inputs.empty())
        throwNoReportError(discovery.diagnostics);
    const bool isSingleInput = discovery.inputs.size() == 1;
    Report report = isSingleInput ? readDiscoveredInput(discovery.inputs.front(), context)
                                  : readMultipleInputs(discovery.inputs, context);
    if (!isSingleInput)
        report.title = getFileName(root);
    report.runs.front().diagnostics.merge(discovery.diagnostics);
    return report;
}

Report readInput(const Importer& importer, const QString& path, const ImportContext& context)
{
    const QString name = context.fileSystem.getDisplayName(path);
    Report report = runWithFileContext(name, [&] { return importer.read(path, context); });
    if (report.runs.empty())
        throw ReadError("the input contains no runs").withFileName(name);
    for (std::size_t i = 0; i < report.runs.size(); ++i) {
        Run& run = report.runs[i];
        run.name = run.name.isEmpty() ? "run_" + QString::number(i) : run.name;
        run.formatKey = run.formatKey.isEmpty() ? importer.getInfo().key : run.formatKey;
    }
    return report;
}

void appendReport(Report& mergedReport, Report report, const QString& name)
{
    const bool isFirstReport = mergedReport.runs.empty();
    mergedReport.hasMixedTitles |=
        report.hasMixedTitles || (!isFirstReport && report.title != mergedReport.title);
    mergedReport.title = report.title;
    mergedReport.declaredScaling = isFirstReport || report.declaredScaling == mergedReport.declaredScaling
                                       ? report.declaredScaling
                                       : std::nullopt;
    mergedReport.inputFiles += report.inputFiles;
    for (Run& run : report.runs) {
        run.name = report.runs.size() == 1 ? name : name + '/' + run.name;
        mergedReport.runs.push_back(std::move(run));
    }
}

} // namespace toposcope
