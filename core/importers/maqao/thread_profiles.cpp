#include "core/importers/maqao/thread_profiles.h"

#include "core/importers/common/run_builder.h"
#include "core/importers/maqao/auxiliary/thread_keys.h"
#include "core/importers/maqao/profile_file_reader.h"
#include "core/io/read_error.h"
#include "core/model/display_names.h"
#include "core/util/format.h"
#include "core/util/parallel_for.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace toposcope {
namespace {

/// Returns the CSV path of type `kind` for each thread, or an empty vector if the run has none.
std::vector<QString> findThreadCsvPaths(ReportFiles& files, const ReportRun& run, const QString& kind)
{
    std::vector<QString> csvPaths;
    ThreadLookup finder(run.run);
    for (const QString& path : files.findMatchingProfilerFiles(run.runIndex, kind)) {
        if (const std::optional<Index> thread = findThreadByKey(extractThreadKey(path, kind), finder)) {
            csvPaths.resize(run.run.getThreadCount());
            csvPaths[*thread] = path;
        }
    }
    return csvPaths;
}

/// Resolves thread pages only through row links, because the directory can contain stale pages of other runs.
class LinkedPageResolver {
public:
    LinkedPageResolver(ReportFiles& files, ReportRun& run) : m_files(files), m_run(run), m_finder(run.run)
    {
        const QStringList& links = run.links.getPatterns();
        if (const auto externalLink = std::ranges::find_if(links, isExternalLink);
            externalLink != links.end())
            run.run.diagnostics.addDataLoss("The link to " + *externalLink +
                                            " leads out of the report and is not followed.");
        QSet<QString> directories;
        for (const QString& link : links) {
            if (!link.isEmpty())
                directories << link.left(link.lastIndexOf('/') + 1);
        }
        m_hasPages = std::ranges::any_of(directories,
                                         [&](const QString& directory) { return files.hasPages(directory); });
    }

    bool hasPages() const { return m_hasPages; }

    std::optional<ProfileSources::ThreadFiles> resolveThreadPage(Index thread, QStringList& paths)
    {
        const QString path =
            m_hasPages ? m_files.findLinkedPage(m_run.links.getLink(m_run.run, thread)) : QString();
        if (path.isEmpty())
            return {};
        if (!m_filesByPagePath.contains(path)) {
            m_filesByPagePath.insert(path, {0, findMeasuredThread(path), static_cast<Index>(paths.size())});
            paths << path;
        }
        ProfileSources::ThreadFiles threadFiles = m_filesByPagePath.value(path);
        threadFiles.thread = thread;
        return threadFiles.measuredThread == noIndex ? std::nullopt : std::optional(threadFiles);
    }

private:
    /// Pages are named "run_0_HOST_PID_TID.html", or "_HOST_PID_TID.html".
    Index findMeasuredThread(const QString& path)
    {
        const QString name = getFileName(path).chopped(5);
        return findThreadByKey(name.section('_', name.startsWith("run_") ? 2 : 1).toStdString(), m_finder)
            .value_or(noIndex);
    }

    ReportFiles& m_files;
    const ReportRun& m_run;
    ThreadLookup m_finder;
    QHash<QString, ProfileSources::ThreadFiles> m_filesByPagePath;
    bool m_hasPages = false;
};

struct ProfileFile {
    QString path;
    const ProfileFileReader* reader = nullptr;
    ProfileFileReader::Contents contents = {};
    std::optional<ReadError> error = {};
};

/// The files read by one worker thread.
struct FileBatch {
    std::span<ProfileFile> files;
    ProfileFileReader reader = {};
};

void readFileBatch(FileBatch& batch, const AuxiliaryFiles& files)
{
    const FileSystem& fileSystem = files.getFileSystem();
    const QString reportPathPrefix = joinPath(fileSystem.getCanonicalPath(files.getPageDirectory()), "");
    QStringList paths;
    QHash<QString, ProfileFile*> fileByPath;
    for (ProfileFile& file : batch.files) {
        paths << file.path;
        fileByPath.insert(file.path, &file);
    }
    fileSystem.readFiles(paths, files.getProgress(), [&](const QString& path, QIODevice& device) {
        ProfileFile& file = *fileByPath.value(path);
        try {
            const bool isPage = path.endsWith(".html");
            if (isPage && !fileSystem.getCanonicalPath(path).startsWith(reportPathPrefix))
                throw ReadError("it is a link that leads out of the report");
            TextInput input(device, files.getProgress());
            file.contents = isPage ? batch.reader.readPage(input) : batch.reader.readTable(input);
            file.reader = &batch.reader;
        } catch (const ReadError& error) {
            file.error = error;
        }
    });
}

/// Uses at most one batch per core, because an archive is decompressed once per batch.
std::vector<FileBatch> readFilesInParallel(std::span<ProfileFile> profileFiles, const AuxiliaryFiles& files)
{
    constexpr std::size_t minBatchSize = 32;
    const std::size_t batchSize =
        std::max(minBatchSize, (profileFiles.size() + getMaxTaskCount() - 1) / getMaxTaskCount());
    std::vector<FileBatch> batches;
    for (std::size_t firstIndex = 0; firstIndex < profileFiles.size(); firstIndex += batchSize)
        batches.push_back(
            {profileFiles.subspan(firstIndex, std::min(batchSize, profileFiles.size() - firstIndex))});
    parallelFor(batches.size(), [&](std::size_t index) { readFileBatch(batches[index], files); });
    return batches;
}

/// Reports the profile files of one run to a RunBuilder. Each function is a root, and its loops are its
/// children.
class ProfileMerger {
public:
    explicit ProfileMerger(RunBuilder& builder) : m_builder(builder) {}

    void add(const ProfileFile& file, const ProfileSources::ThreadFiles& threadFiles)
    {
        std::vector<CallNodeId>& nodes = m_nodesByReader[file.reader];
        nodes.resize(file.reader->getFrames().size(), CallNodeId::None);
        m_costs.clear();
        for (const FrameTimeEntry& entry : file.contents.entries) {
            if (entry.seconds == 0)
                continue;
            CallNodeId& node = nodes[entry.frameId];
            if (node == CallNodeId::None)
                node = internNode(file.reader->getFrames()[entry.frameId]);
            m_costs.push_back({node, entry.seconds});
        }
        m_builder.addThreadCosts(ThreadId{threadFiles.thread}, MetricId::Time, CostKind::Exclusive, m_costs);
        m_builder.setSourceThread(ThreadId{threadFiles.thread}, ThreadId{threadFiles.measuredThread});
    }

private:
    using RawFrame = ProfileFileReader::RawFrame;

    CallNodeId internNode(const RawFrame& rawFrame)
    {
        if (rawFrame.loop.empty())
            return m_builder.internCallNode(CallNodeId::None, internFunction(rawFrame));
        // Loop files of 2019 name the executable's module "binary".
        const FrameId* sameNameFunction =
            rawFrame.module == "binary" ? m_functionByName.find(rawFrame.function) : nullptr;
        const FrameId functionId = sameNameFunction
                                       ? *sameNameFunction
                                       : internFunction({rawFrame.module, rawFrame.function, {}, {}});
        const Frame& function = m_builder.getFrame(functionId);
        const FrameId loopId = internFrame({"Loop " + decodeInputText(rawFrame.loop),
                                            function.module,
                                            {},
                                            function.activity,
                                            std::to_underlying(functionId)},
                                           rawFrame);
        return m_builder.internCallNode(m_builder.internCallNode(CallNodeId::None, functionId), loopId);
    }

    FrameId internFunction(const RawFrame& rawFrame)
    {
        const QString name = decodeInputText(rawFrame.function);
        const QString module = decodeInputText(rawFrame.module);
        const FrameId frameId = internFrame({name, module, {}, classifyFrame(name, module)}, rawFrame);
        m_functionByName.getOrCreate(rawFrame.function, [&] { return frameId; });
        return frameId;
    }

    /// Only some rows of a frame have its source range, so that is not part of its identity.
    FrameId internFrame(Frame frame, const RawFrame& rawFrame)
    {
        const FrameId frameId = m_builder.internFrame(std::move(frame));
        if (m_builder.getFrame(frameId).source.file.isEmpty())
            m_builder.extendSourceRange(frameId,
                                        parsePrimarySourceLines(decodeInputText(rawFrame.sourceRanges)));
        return frameId;
    }

    RunBuilder& m_builder;
    std::map<const ProfileFileReader*, std::vector<CallNodeId>> m_nodesByReader;
    StringMap<FrameId> m_functionByName;
    std::vector<NodeCost> m_costs;
};

/// Sets `file.error` if its times do not match `activeTime`. PIDs repeat across containerized runs, so a
/// matching file name is insufficient.
void checkAgainstActiveTime(ProfileFile& file, double activeTime)
{
    constexpr double roundingTolerance = 0.01;
    const double functionSecondsSum = file.contents.functionSeconds;
    const double tolerance = roundingTolerance * static_cast<double>(file.contents.entries.size() + 10);
    if (!file.error && (functionSecondsSum > 1.1 * activeTime + tolerance ||
                        (file.contents.entries.empty() && activeTime > tolerance))) {
        file.error = ReadError(
            QString("it belongs to another run or is cut short: its functions take %1, and the thread %2")
                .arg(formatSeconds(functionSecondsSum), formatSeconds(activeTime)));
    }
}

void addMissingProfileDiagnostic(Run& run, const ProfileSources& sources)
{
    constexpr qsizetype maxListedCount = 3;
    QStringList names;
    qint64 missingCount = 0;
    auto nextSource = sources.threads.begin();
    for (const Index thread : run.getThreads()) {
        if (nextSource != sources.threads.end() && nextSource->thread == thread)
            ++nextSource;
        else if (run.getActiveTime()[thread] > 0 && ++missingCount <= maxListedCount)
            names << formatQualifiedName(run, {Level::Thread, thread});
    }
    if (missingCount > 0)
        run.diagnostics.addDataLoss("The report lacks the profile of " + formatList(names, missingCount) +
                                    '.');
}

void buildRunProfile(Run& run, const ProfileSources& sources, std::vector<ProfileFile>& files)
{
    constexpr qsizetype maxListedCount = 3;
    for (const ProfileSources::ThreadFiles& threadFiles : sources.threads)
        checkAgainstActiveTime(files[threadFiles.functionFileIndex],
                               run.getActiveTime()[threadFiles.measuredThread]);
    addMissingProfileDiagnostic(run, sources);

    RunBuilder builder(std::move(run));
    ProfileMerger merger(builder);
    QSet<Index> corruptFileIndices;
    for (const ProfileSources::ThreadFiles& threadFiles : sources.threads) {
        const Index checkedFileIndex =
            threadFiles.loopFileIndex != noIndex && files[threadFiles.loopFileIndex].error
                ? threadFiles.loopFileIndex
                : threadFiles.functionFileIndex;
        if (const std::optional<ReadError>& error = files[checkedFileIndex].error) {
            if (!corruptFileIndices.contains(checkedFileIndex) &&
                (corruptFileIndices << checkedFileIndex).size() <= maxListedCount)
                builder.getDiagnostics().addDataLoss(
                    error->withFileName(getFileName(files[checkedFileIndex].path)).formatSkippedNote());
            continue;
        }
        merger.add(files[threadFiles.functionFileIndex], threadFiles);
        if (threadFiles.loopFileIndex != noIndex)
            merger.add(files[threadFiles.loopFileIndex], threadFiles);
    }
    if (corruptFileIndices.size() > maxListedCount)
        builder.getDiagnostics().addDataLoss(
            "Left out " + formatCount(corruptFileIndices.size() - maxListedCount, "more damaged profile") +
            '.');
    run = builder.build();
}

/// Returns each thread's time in the thread library. MAQAO can attribute all of a thread's computation to
/// Pthread, so only the profile shows how much is waiting.
std::vector<double> computeThreadLibraryTime(const Run& run, const Column& pthreadColumn)
{
    std::vector<double> seconds(run.getThreadCount());
    if (!run.profile)
        return seconds;
    const std::vector<double> librarySeconds = run.profile->sumFunctionTimes([](const Frame& frame) {
        return frame.activity == Activity::Lock && !frame.module.startsWith("libtbb");
    });
    for (const Index thread : run.getThreads())
        seconds[thread] =
            run.profile->isMeasured(thread) ? std::min(pthreadColumn[thread], librarySeconds[thread]) : 0;
    return seconds;
}

double sumValues(const std::vector<double>& values)
{
    return std::reduce(values.begin(), values.end());
}

std::vector<double> sumWaitingCategories(Run& run)
{
    std::vector<double> waitingTime(run.getThreadCount());
    const auto addWaitingSeconds = [&](const std::vector<double>& seconds) {
        std::ranges::transform(waitingTime, seconds, waitingTime.begin(), std::plus());
    };
    for (Column& column : run.columns) {
        if (column.metric.key == metric::pthreadTime) {
            const std::vector<double> librarySeconds = computeThreadLibraryTime(run, column);
            addWaitingSeconds(librarySeconds);
            if (sumValues(librarySeconds) < 0.9 * sumValues(column.values))
                column.metric.kind = Metric::Kind::Category;
        } else if (column.metric.kind == Metric::Kind::WaitingCategory) {
            addWaitingSeconds(column.values);
        }
    }
    return waitingTime;
}

bool hasAllThreadProfiles(const Run& run)
{
    return run.profile && std::ranges::all_of(run.getThreads(),
                                              [&](Index thread) { return run.profile->isMeasured(thread); });
}

void addStartupTime(Run& run)
{
    const auto isStartup = [](const Frame& frame) { return frame.activity == Activity::Startup; };
    if (!run.profile || std::ranges::none_of(run.profile->frames, isStartup))
        return;
    Column startupColumn{getKnownMetric(metric::startupTime), run.profile->sumFunctionTimes(isStartup)};
    const Column& waitingTime = *run.findColumn(metric::waitingTime);
    for (const Index thread : run.getThreads())
        startupColumn.values[thread] =
            std::min(clampRoundingError(startupColumn[thread]), waitingTime[thread]);
    if (startupColumn.computeMaximum(run.getThreads()) > 0)
        run.columns.push_back(std::move(startupColumn));
}

} // namespace

ProfileSources findProfileSources(ReportFiles& files, ReportRun& run, QStringList& paths)
{
    const std::vector<QString> functionPaths = findThreadCsvPaths(files, run, functionCsvPrefix);
    const std::vector<QString> loopPaths = findThreadCsvPaths(files, run, loopCsvPrefix);
    LinkedPageResolver pages(files, run);
    ProfileSources sources;
    if (functionPaths.empty() && !pages.hasPages())
        return sources;
    const auto addPath = [&](const QString& path) { return static_cast<Index>((paths << path).size() - 1); };
    for (const Index thread : run.run.getThreads()) {
        // Without its loop file, a thread would report zero time in the loops of the other threads.
        if (!functionPaths.empty() && !functionPaths[thread].isEmpty() &&
            (loopPaths.empty() || !loopPaths[thread].isEmpty()))
            sources.threads.push_back({thread, thread, addPath(functionPaths[thread]),
                                       loopPaths.empty() ? noIndex : addPath(loopPaths[thread])});
        else if (const auto page = pages.resolveThreadPage(thread, paths))
            sources.threads.push_back(*page);
    }
    return sources;
}

void importThreadProfiles(AuxiliaryFiles& files, ReportRuns runs)
{
    QStringList paths;
    std::vector<ProfileSources> sources;
    for (ReportRun& run : runs)
        sources.push_back(findProfileSources(files, run, paths));
    if (paths.isEmpty())
        return;
    // Querying every file size costs as much as reading the files, so extrapolate from the first.
    files.getProgress().addExpectedBytes(files.getFileSystem().getFileSize(paths.front()) * paths.size());
    std::vector<ProfileFile> profileFiles;
    for (const QString& path : std::as_const(paths))
        profileFiles.push_back({path});
    const std::vector<FileBatch> batches = readFilesInParallel(profileFiles, files);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (!sources[i].threads.empty())
            buildRunProfile(runs[i].run, sources[i], profileFiles);
    }
}

void deriveWaitingTime(ReportRun& reportRun)
{
    Run& run = reportRun.run;
    if (run.findColumn(metric::usefulTime))
        return;
    if (reportRun.hasCategories)
        addUsefulTime(run, sumWaitingCategories(run));
    else if (hasAllThreadProfiles(run))
        addUsefulTime(
            run, run.profile->sumFunctionTimes([](const Frame& frame) { return isWaiting(frame.activity); }));
    else
        return;
    addStartupTime(run);
}

} // namespace toposcope
