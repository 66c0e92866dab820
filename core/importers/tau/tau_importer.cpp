#include "core/importers/tau/tau_importer.h"

#include "core/importers/tau/merged_xml.h"
#include "core/importers/tau/packed_file.h"
#include "core/importers/tau/text_directory.h"
#include "core/importers/tau/text_file.h"
#include "core/importers/tau/trial_import.h"
#include "core/io/archive/decompressor.h"
#include "core/io/binary_reader.h"
#include "core/io/read_error.h"

#include <QRegularExpression>

namespace toposcope {
namespace tau {
namespace {

bool isSingleFileProfile(QByteArrayView head)
{
    return isPackedFile(head) || isMergedXml(head);
}

/// Other programs use these extensions too, so the content decides.
QStringList findSingleFileProfiles(const FileSystem& fileSystem, const QString& directory,
                                   const QStringList& files)
{
    static const QRegularExpression extension(R"(\.(ppk|xml)(\.(gz|xz|bz2|zst))?$)");
    QStringList profiles;
    Progress progress;
    for (const QString& name : files.filter(extension)) {
        const QString path = joinPath(directory, name);
        try {
            if (isSingleFileProfile(wrapIfCompressed(fileSystem, path, progress)->readHead(path, progress)))
                profiles << path;
        } catch (const ReadError&) {
            // Importing the file reports the error to the user.
            if (name.endsWith(u".ppk") || name.startsWith(u"tauprofile."))
                profiles << path;
        }
    }
    return profiles;
}

Trial readFile(QIODevice& file, Progress& progress)
{
    const QByteArray head = file.peek(4096);
    if (isTextFile(head))
        return readSingleTextFile(file, progress);
    if (isMergedXml(head))
        return readMergedXml(file, progress);
    const RandomAccessFile bytes(file, progress);
    std::string buffer;
    return readPackedFile(bytes.read(0, bytes.size(), buffer), progress);
}

class TauImporter final : public Importer {
public:
    Info getInfo() const override
    {
        return {"tau",
                "TAU",
                "a folder of profile.N.C.T files, a .ppk file or tauprofile.xml",
                {"profile.*.*.*", "*.ppk", "*.xml", "*.xml.gz"}};
    }

    bool canReadFile(const QString& path, QByteArrayView head) const override
    {

        return parseProfileFileName(getFileName(path)) || isTextFile(head) || isSingleFileProfile(head);
    }

    QStringList findInputPaths(const FileSystem& fileSystem, const QString& directory,
                               const QStringList& files) const override
    {
        if (std::ranges::any_of(files,
                                [](const QString& name) { return parseProfileFileName(name).has_value(); }) ||
            std::ranges::any_of(fileSystem.listSubdirectories(directory), isMetricDirectory))
            return {directory};
        return findSingleFileProfiles(fileSystem, directory, files);
    }

    Report read(const QString& path, const ImportContext& context) const override
    {
        QStringList files;
        Trial trial;
        const bool isFile = context.fileSystem.isFile(path);
        if (!isFile || parseProfileFileName(getFileName(path))) {
            trial = readTextDirectory(isFile ? getParentPath(path) : path, context, files);
        } else {
            files << path;
            context.fileSystem.readFiles(files, context.progress, [&](const QString&, QIODevice& file) {
                trial = readFile(file, context.progress);
            });
        }
        Report report = importTrial(std::move(trial), context);
        report.inputFiles = files;
        return report;
    }
};

} // namespace
} // namespace tau

const Importer& getTauImporter()
{
    static const tau::TauImporter importer;
    return importer;
}

} // namespace toposcope
