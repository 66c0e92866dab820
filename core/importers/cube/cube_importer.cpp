#include "core/importers/cube/cube_importer.h"

#include "core/importers/cube/call_paths.h"
#include "core/io/profile_limits.h"
#include "core/io/read_error.h"

#include <QBuffer>
#include <QRegularExpression>

namespace toposcope {
namespace cube {
namespace {

constexpr const char* version3Message =
    "this is version 3 of the Cube format; convert it with cube3to4, and open the .cubex file";

bool isProfileName(const QString& name)
{
    static const QRegularExpression extension(R"(\.cubex(\.(gz|xz|bz2|zst))?$)");
    return name.contains(extension);
}

/// Returns true for the XML that is anchor.xml in version 4 and the whole file in version 3.
bool isCubeXml(QByteArrayView head)
{
    return head.startsWith("<") &&
           head.first(std::min<qsizetype>(head.size(), 256)).contains("<cube version=");
}

/// Returns true for the other files that Score-P writes to its experiment directory.
bool isAuxiliaryFile(const QString& name)
{
    return name.endsWith(u".otf2") || name == u"scorep.cfg";
}

/// Returns one profile per run. Of the several files that Scalasca writes for a run, the least processed is
/// selected.
QStringList selectDistinctProfiles(QStringList files)
{
    static const QRegularExpression sameRunPattern(R"(^(profile|summary|scout|trace)\.cubex)");
    files.removeIf([](const QString& name) { return !isProfileName(name); });
    files.sort();
    for (const char* stem : {"profile.cubex", "summary.cubex", "scout.cubex", "trace.cubex"}) {
        const auto preferred =
            std::ranges::find_if(files, [&](const QString& name) { return name.startsWith(stem); });
        if (preferred != files.end()) {
            files.removeIf([selected = *preferred](const QString& name) {
                return name != selected && name.contains(sameRunPattern);
            });
            break;
        }
    }
    return files;
}

Measurement describeMeasurement(const Anchor& anchor)
{
    Measurement measurement;
    const bool isScalasca = anchor.findMetric(u"omp_idle_threads") || anchor.findMetric(u"mpi_latesender");
    measurement.tool = !anchor.creator.isEmpty() ? anchor.creator : isScalasca ? "Scalasca" : "Score-P";
    return measurement;
}

void addThreads(const Anchor& anchor, RunBuilder& builder)
{
    for (const QString& name : anchor.nodeNames)
        builder.addNode(name);
    std::vector<ThreadId> threadByLocation(anchor.locationCount, ThreadId::None);
    for (const CpuThread& thread : anchor.threads) {
        if (thread.process < 0 || thread.thread < 0)
            throwCorruptFile("a rank or thread has a negative number");
        threadByLocation[thread.location] =
            builder.addThread({thread.node, thread.process, thread.thread,
                               anchor.hasRanks ? thread.process : noRank, thread.ompRank});
    }
    builder.setRowColumns(std::move(threadByLocation));
    for (const auto& [process, thread] : anchor.otherLocations)
        builder.skipThreadNumber(process, thread);
    builder.skipGpuStreams(anchor.gpuStreamCount);
}

Report readProfile(const Container& container, const ImportContext& context)
{
    const Anchor anchor = readAnchor(container, context.progress);
    RunBuilder builder(context.limiter, IdKind::ZeroBased, TopologyOrder::ByRank);
    addThreads(anchor, builder);
    importCallPaths(container, anchor, builder);
    if (anchor.hasAggregatedThreads)
        builder.getDiagnostics().addWarning(
            "Some threads here are sums of several, so their times are too long. To see each, run "
            "with SCOREP_PROFILING_FORMAT=cube4.");

    Report report;
    report.title = findProgramName(anchor);
    report.runs.push_back(builder.build(context.progress));
    report.runs.back().measurement = describeMeasurement(anchor);
    return report;
}

Report readCubexFile(const QString& path, const ImportContext& context)
{
    Report report;
    context.fileSystem.readFiles({path}, context.progress, [&](const QString&, QIODevice& file) {
        readDecompressed(file, context.progress, [&](QIODevice& tar) {
            report = readProfile(Container(RandomAccessFile(tar, context.progress)), context);
        });
    });
    report.inputFiles = {path};
    return report;
}

/// Reads a profile that was extracted with tar.
Report readExtractedMembers(const QString& directory, const ImportContext& context)
{
    QStringList paths;
    for (const QString& name : context.fileSystem.listFiles(directory)) {
        if (Container::isMemberName(name))
            paths << joinPath(directory, name);
    }
    QBuffer concatenated;
    Container::Members members;
    context.fileSystem.readFiles(paths, context.progress, [&](const QString& path, QIODevice& file) {
        const RandomAccessFile member(file, context.progress);
        if (concatenated.size() + member.size() > limits::maxInMemoryBytes)
            throw ReadError("an extracted profile is limited to " +
                            formatByteCount(limits::maxInMemoryBytes) + "; open the .cubex file itself");
        members[getFileName(path)] = {static_cast<std::uint64_t>(concatenated.size()), member.size()};
        std::string buffer;
        concatenated.buffer() += QByteArrayView(member.read(0, member.size(), buffer));
    });
    concatenated.open(QIODevice::ReadOnly);
    Report report =
        readProfile(Container(RandomAccessFile(concatenated, context.progress), members), context);
    report.inputFiles = paths;
    return report;
}

class CubeImporter final : public Importer {
public:
    Info getInfo() const override
    {
        return {"cube", "Score-P and Scalasca", "a .cubex file or a scorep-* folder", {"*.cubex"}};
    }

    bool canReadFile(const QString& path, QByteArrayView head) const override
    {
        return isProfileName(path) || Container::hasSignature(head) || isCubeXml(head) ||
               head.startsWith("CUBEX.") || head.startsWith("ZCUBEX.") || isAuxiliaryFile(getFileName(path));
    }

    QStringList findInputPaths(const FileSystem&, const QString& directory,
                               const QStringList& files) const override
    {
        QStringList paths;
        for (const QString& name : selectDistinctProfiles(files))
            paths << joinPath(directory, name);
        return paths.isEmpty() && files.contains(u"anchor.xml") && !files.filter(".index").isEmpty()
                   ? QStringList(directory)
                   : paths;
    }

    QString getUnsupportedReason(const QStringList& files) const override
    {
        const auto hasExtension = [&](QStringView extension) {
            return std::ranges::any_of(files, [&](const QString& name) { return name.endsWith(extension); });
        };
        if (hasExtension(u".cube") || hasExtension(u".cube.gz"))
            return version3Message;
        if (hasExtension(u".otf2"))
            return "there is a trace here, but no profile; run with SCOREP_ENABLE_PROFILING=true, or let "
                   "Scalasca analyse the trace, and open the .cubex file";
        if (files.contains(u"scorep.cfg"))
            return "Score-P wrote no profile.cubex here; check that the run ended normally";
        return {};
    }

    bool isIncompleteRun(const QStringList& files) const override
    {
        return files.contains(u"scorep.cfg") && !files.contains(u"traces.otf2");
    }

    Report read(const QString& path, const ImportContext& context) const override
    {
        const FileSystem& fileSystem = context.fileSystem;
        const QString name = getFileName(path);
        if (!fileSystem.isFile(path))
            return readExtractedMembers(path, context);
        if (Container::isMemberName(name))
            return readExtractedMembers(getParentPath(path), context);
        if (isAuxiliaryFile(name)) {
            const QStringList files = fileSystem.listFiles(getParentPath(path));
            const QStringList siblingProfiles = selectDistinctProfiles(files);
            if (siblingProfiles.isEmpty())
                throw ReadError(getUnsupportedReason(files));
            return readCubexFile(joinPath(getParentPath(path), siblingProfiles.front()), context);
        }
        if (isCubeXml(fileSystem.readHead(path, context.progress)))
            throw ReadError(version3Message);
        return readCubexFile(path, context);
    }
};

} // namespace
} // namespace cube

const Importer& getCubeImporter()
{
    static const cube::CubeImporter importer;
    return importer;
}

} // namespace toposcope
