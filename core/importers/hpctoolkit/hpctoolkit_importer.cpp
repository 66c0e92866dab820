#include "core/importers/hpctoolkit/hpctoolkit_importer.h"

#include "core/importers/hpctoolkit/meta_db.h"
#include "core/importers/hpctoolkit/run_import.h"
#include "core/io/read_error.h"

namespace toposcope {
namespace hpctoolkit {
namespace {

constexpr const char* rawMeasurementsMessage =
    "these are hpcrun's raw measurements; run hpcstruct and hpcprof on their folder, and open the database";
constexpr const char* legacyDatabaseMessage =
    "this is an older version of HPCToolkit's database (experiment.xml); make a new "
    "one from the measurements with hpcprof of 2022.10 or later";

QString formatMissingFileMessage(const QString& name)
{
    return "an HPCToolkit database needs both meta.db and profile.db, and " + name +
           " is missing; open their folder, or an archive of it";
}

QString findFile(const FileSystem& fileSystem, const QString& directory, const QString& name)
{
    const QString path = joinPath(directory, name);
    return fileSystem.findFirstFile({path, path + ".gz"});
}

Report readDatabase(const QString& directory, const ImportContext& context)
{
    Report report;
    const auto readFile = [&](const QString& name,
                              const std::function<void(const RandomAccessFile&)>& parse) {
        const QString path = findFile(context.fileSystem, directory, name);
        if (path.isEmpty())
            throw ReadError(formatMissingFileMessage(name));
        report.inputFiles << path;
        context.fileSystem.readFiles({path}, context.progress, [&](const QString&, QIODevice& file) {
            runWithFileContext(context.fileSystem.getDisplayName(path), [&] {
                readDecompressed(file, context.progress, [&](QIODevice& content) {
                    parse(RandomAccessFile(content, context.progress));
                });
            });
        });
    };
    MetaDb meta;
    readFile("meta.db", [&](const RandomAccessFile& file) { meta = readMeta(file, context.progress); });
    readFile("profile.db",
             [&](const RandomAccessFile& file) { report.runs.push_back(importRun(meta, file, context)); });
    report.title = meta.title;
    return report;
}

bool isRawFile(const QString& name)
{
    return name.endsWith(u".hpcrun") || name.endsWith(u".hpctrace");
}

class HpcToolkitImporter final : public Importer {
public:
    Info getInfo() const override
    {
        return {"hpctoolkit", "HPCToolkit", "a database folder", {"meta.db", "profile.db"}};
    }

    bool canReadFile(const QString& path, QByteArrayView head) const override
    {

        return head.startsWith(fileMagic.data()) || head.startsWith("HPCRUN-") ||
               head.startsWith("HPCPROF-") ||
               (getFileName(path) == u"experiment.xml" && head.contains("HPCToolkit"));
    }

    QStringList findInputPaths(const FileSystem&, const QString& directory,
                               const QStringList& files) const override
    {
        const auto hasFile = [&](const QString& name) {
            return files.contains(name) || files.contains(name + ".gz");
        };
        return hasFile("meta.db") && (hasFile("profile.db") || hasFile("cct.db")) ? QStringList(directory)
                                                                                  : QStringList();
    }

    QString getUnsupportedReason(const QStringList& files) const override
    {
        if (files.contains(u"meta.db"))
            return formatMissingFileMessage("profile.db");
        if (files.contains(u"experiment.xml"))
            return legacyDatabaseMessage;
        return std::ranges::any_of(files, isRawFile) ? rawMeasurementsMessage : QString();
    }

    bool isIncompleteRun(const QStringList& files) const override
    {
        return files.contains(u"meta.db") || files.contains(u"cct.db") || files.contains(u"profile.db");
    }

    Report read(const QString& path, const ImportContext& context) const override
    {
        const QString directory = context.fileSystem.isFile(path) ? getParentPath(path) : path;
        if (path != directory && context.fileSystem.readHead(path, context.progress).startsWith("HPCRUN-"))
            throw ReadError(rawMeasurementsMessage);
        if (findFile(context.fileSystem, directory, "meta.db").isEmpty() &&
            context.fileSystem.isFile(joinPath(directory, "experiment.xml")))
            throw ReadError(legacyDatabaseMessage);
        return readDatabase(directory, context);
    }
};

} // namespace
} // namespace hpctoolkit

const Importer& getHpcToolkitImporter()
{
    static const hpctoolkit::HpcToolkitImporter importer;
    return importer;
}

} // namespace toposcope
