#include "core/importers/maqao/maqao_importer.h"

#include "core/importers/common/skipped_runs.h"
#include "core/importers/directory_import.h"
#include "core/importers/maqao/auxiliary/auxiliary_data.h"
#include "core/importers/maqao/auxiliary/categories.h"
#include "core/importers/maqao/csv_topology.h"
#include "core/importers/maqao/topology_page.h"
#include "core/io/html/page_reader.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

QStringList listSortedSubdirectories(const FileSystem& fileSystem, const QString& directory)
{
    QStringList paths;
    try {
        for (const QString& name : fileSystem.listSubdirectories(directory))
            paths << joinPath(directory, name);
    } catch (const ReadError&) {
        return {};
    }
    paths.removeIf(isMetadataPath);
    return sortNaturally(paths);
}

/// Returns the report directories of a comparison report, which has no topology page of its own.
QStringList findComparedReports(const FileSystem& fileSystem, const QString& directory)
{
    QStringList reportPaths = listSortedSubdirectories(fileSystem, joinPath(directory, "detailed"));
    const auto hasTopologyPage = [&](const QString& report) {
        return fileSystem.isFile(getTopologyPagePath(report));
    };
    if (std::ranges::none_of(reportPaths, hasTopologyPage))
        return {};
    // A run directory without its page is kept, so that the run is reported as unreadable.
    reportPaths.removeIf([&](const QString& report) {
        return !hasTopologyPage(report) && !getFileName(report).startsWith("run_");
    });
    return reportPaths;
}

bool isPageDirectory(const FileSystem& fileSystem, const QString& directory)
{
    return fileSystem.isFile(getTopologyPagePath(directory)) ||
           !findComparedReports(fileSystem, directory).isEmpty();
}

/// Locates the lprof CSV files. `directory` is an experiment, its `shared` directory or a subdirectory of
/// that.
ReportFiles locateCsvFiles(const FileSystem& fileSystem, const QString& directory)
{
    ReportFiles experiment(fileSystem, {},
                           getFileName(directory) == u"shared" ? getParentPath(directory) : directory);
    const auto hasRunCsvFiles = [&](int runIndex) { return hasProfilerCsvFiles(experiment, runIndex); };
    return std::ranges::any_of(experiment.findRunIndices(), hasRunCsvFiles)
               ? experiment
               : ReportFiles(fileSystem, directory, {});
}

bool hasCsvFiles(const FileSystem& fileSystem, const QString& directory)
{
    ReportFiles files = locateCsvFiles(fileSystem, directory);
    return std::ranges::any_of(files.findRunIndices(),
                               [&](int runIndex) { return hasProfilerCsvFiles(files, runIndex); });
}

bool isRawOutputDirectory(const QStringList& files)
{
    return files.contains("options.lua") && std::ranges::any_of(files, [](const QString& name) {
               return name.endsWith(".lprof") || name.startsWith("procinfo_") || name == u"done";
           });
}

[[noreturn]] void throwRawOutputError()
{
    throw ReadError("this is the raw output of MAQAO's profiler lprof, whose samples only MAQAO can read. "
                    "`maqao lprof -df xp=FOLDER` prints them; for a report that opens here, run "
                    "`maqao oneview -R1 -- PROGRAM` and open the folder that it makes");
}

TopologyPage readTopology(const QString& pagePath, AuxiliaryFiles& files, ResourceLimiter& limiter)
{
    // The category file's size is included up front, so that the progress fraction never decreases.
    const FileSystem& fileSystem = files.getFileSystem();
    const QString categoryCsvPath = files.findProfilerFile(0, categoryTableName);
    const QString categoriesPath =
        categoryCsvPath.isEmpty() ? files.findPage("application.html") : categoryCsvPath;
    files.getProgress().addExpectedBytes(
        fileSystem.getFileSize(pagePath) +
        (categoriesPath.isEmpty() ? 0 : fileSystem.getFileSize(categoriesPath)));
    TopologyPage contents;
    readTextFile(fileSystem, pagePath, files.getProgress(),
                 [&](TextInput& input) { contents = readTopologyPage(input, limiter); });
    return contents;
}

/// Returns nullopt if `pagePath` has no topology table.
std::optional<Report> readReportFromPage(const QString& pagePath, const ImportContext& context)
{
    if (!context.fileSystem.isFile(pagePath))
        throw ReadError("the file is missing").withFileName(context.fileSystem.getDisplayName(pagePath));
    const QString directory = getParentPath(pagePath);
    AuxiliaryFiles files(ReportFiles::fromPageDirectory(context.fileSystem, directory), context.progress);
    TopologyPage contents = readTopology(pagePath, files, context.limiter);
    if (contents.runs.empty())
        return {};
    Report report = buildReportWithAuxiliaryData(files, contents.title, std::move(contents.runs));
    if (report.title.isEmpty() && pagePath == getTopologyPagePath(directory))
        report.title = getFileName(directory).remove("_one_html");
    report.inputFiles.removeOne(pagePath);
    report.inputFiles.prepend(pagePath);
    return report;
}

[[noreturn]] void throwNoTopologyError(const FileSystem& fileSystem, const QString& pagePath)
{
    throw ReadError("this page has no topology table; open a ONE View report's topology.html or its folder",
                    1)
        .withFileName(fileSystem.getDisplayName(pagePath));
}

Report readPages(const QString& directory, const ImportContext& context)
{
    std::optional<Report> report = readReportFromPage(getTopologyPagePath(directory), context);
    if (!report)
        throwNoTopologyError(context.fileSystem, getTopologyPagePath(directory));
    return std::move(*report);
}

/// Merges `namedReports`. Each run is named after its report's title if the titles are unique.
Report mergeComparedReports(std::vector<std::pair<QString, Report>> namedReports)
{
    QSet<QString> titles;
    for (const auto& [directory, comparedReport] : namedReports)
        titles << comparedReport.title;
    Report mergedReport;
    for (auto& [directory, comparedReport] : namedReports) {
        for (Run& run : comparedReport.runs)
            run.alias = comparedReport.runs.size() == 1 ? directory : directory + '/' + run.name;
        const QString name = titles.size() == std::ssize(namedReports) ? comparedReport.title : directory;
        appendReport(mergedReport, std::move(comparedReport), name);
    }
    return mergedReport;
}

Report readComparison(const QString& directory, const ImportContext& context)
{
    std::vector<std::pair<QString, Report>> namedReports;
    SkippedRuns skippedRuns(context.limiter);
    for (const QString& path : findComparedReports(context.fileSystem, directory))
        skippedRuns.tryRead(getFileName(path),
                            [&] { namedReports.emplace_back(getFileName(path), readPages(path, context)); });
    if (namedReports.empty())
        skippedRuns.rethrowFirstError();
    Report mergedReport = mergeComparedReports(std::move(namedReports));
    mergedReport.title = getFileName(directory);
    mergedReport.inputFiles << joinPath(directory, "index.html");
    mergedReport.runs.front().diagnostics.merge(skippedRuns.getDiagnostics());
    return mergedReport;
}

Report readCsvReport(const QString& directory, const ImportContext& context)
{
    AuxiliaryFiles files(locateCsvFiles(context.fileSystem, directory), context.progress);
    return buildReportWithAuxiliaryData(files, {}, readRunsFromCsv(files, context.limiter));
}

Report readReportDirectory(const QString& directory, const ImportContext& context)
{
    if (context.fileSystem.isFile(getTopologyPagePath(directory)))
        return readPages(directory, context);
    if (isPageDirectory(context.fileSystem, directory))
        return readComparison(directory, context);
    if (!hasCsvFiles(context.fileSystem, directory))
        throwRawOutputError();
    return readCsvReport(directory, context);
}

/// Reads the report that contains `pagePath`. Pages are in the HTML directory or one level below, as in topo/
/// and loops/.
Report readReportContainingPage(const QString& pagePath, const ImportContext& context)
{
    if (std::optional<Report> report = readReportFromPage(pagePath, context))
        return std::move(*report);
    const QString pageDirectory = getParentPath(pagePath);
    for (const QString& directory : {pageDirectory, getParentPath(pageDirectory)}) {
        if (pagePath != getTopologyPagePath(directory) && isPageDirectory(context.fileSystem, directory))
            return readReportDirectory(directory, context);
    }
    const QString experiment = getParentPath(getParentPath(pageDirectory));
    if (getFileName(getParentPath(pageDirectory)) != u"RESULTS" ||
        !hasCsvFiles(context.fileSystem, experiment))
        throwNoTopologyError(context.fileSystem, pagePath);
    return readCsvReport(experiment, context);
}

class MaqaoImporter final : public Importer {
public:
    Info getInfo() const override
    {
        return {"maqao", "MAQAO ONE View", "an experiment folder, its HTML folder, or any page", {"*.html"}};
    }

    bool canReadFile(const QString& /*path*/, QByteArrayView head) const override
    {
        const auto encoding = QStringConverter::encodingForData(head).value_or(QStringConverter::Utf8);
        return looksLikeHtml(QString(QStringDecoder(encoding)(head)).toStdString());
    }

    QStringList findInputPaths(const FileSystem& fileSystem, const QString& directory,
                               const QStringList& files) const override
    {
        if (isPageDirectory(fileSystem, directory) || isRawOutputDirectory(files))
            return {directory};
        QStringList reportPaths = listSortedSubdirectories(fileSystem, joinPath(directory, "RESULTS"));
        reportPaths.removeIf([&](const QString& report) { return !isPageDirectory(fileSystem, report); });
        const auto isProfilerCsv = [](const QString& name) { return name.contains(u"lprof_"); };
        const bool mayHaveCsvFiles = std::ranges::any_of(files, isProfilerCsv) ||
                                     getFileName(directory) == u"shared" ||
                                     fileSystem.listSubdirectories(directory).contains("shared");
        return reportPaths.isEmpty() && mayHaveCsvFiles && hasCsvFiles(fileSystem, directory)
                   ? QStringList(directory)
                   : reportPaths;
    }

    bool isIncompleteRun(const QStringList& files) const override
    {
        return files.contains(u"index.html") && files.contains(u"application.html");
    }

    Report read(const QString& path, const ImportContext& context) const override
    {
        return context.fileSystem.isFile(path) ? readReportContainingPage(path, context)
                                               : readReportDirectory(path, context);
    }
};

} // namespace

const Importer& getMaqaoImporter()
{
    static const MaqaoImporter importer;
    return importer;
}

} // namespace toposcope
