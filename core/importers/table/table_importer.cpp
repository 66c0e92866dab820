#include "core/importers/table/table_importer.h"

#include "core/importers/table/file_series.h"
#include "core/importers/table/table_reader.h"
#include "core/util/format.h"

#include <QRegularExpression>

namespace toposcope {
namespace {

/// Throws ReadError for an indented JSON document, whose lines resemble log lines but are not self-contained.
void rejectJsonDocument(std::string_view prefix)
{
    static const QRegularExpression jsonStartPattern(R"(\A\s*(\[\s*)?\{[ \t]*\n\s*")");
    if (QString::fromUtf8(prefix.substr(0, 200)).contains(jsonStartPattern))
        throw ReadError(
            "this is a JSON document; save the times as CSV, or with one JSON object on each line", 1);
}

class TableImporter final : public Importer {
public:
    Info getInfo() const override
    {
        return {"table",
                "Your own timings",
                "a CSV file, a table or log, or a folder with a file for each rank",
                {"*.csv", "*.tsv", "*.txt", "*.dat", "*.log", "*.out"},
                /*usesColumnMapping=*/true};
    }
    bool canReadFile(const QString& /*path*/, QByteArrayView /*head*/) const override { return true; }

    QStringList findInputPaths(const FileSystem& fileSystem, const QString& directory,
                               const QStringList& files) const override
    {
        return findFileSeries(fileSystem, directory, files, {}).empty() ? QStringList()
                                                                        : QStringList(directory);
    }

    Report read(const QString& path, const ImportContext& importContext) const override
    {
        const FileSystem& fileSystem = importContext.fileSystem;
        const FileSeries files = fileSystem.isFile(path)
                                     ? FileSeries{{path, {}}}
                                     : findFileSeries(fileSystem, path, fileSystem.listFiles(path), {});
        Report report;
        for (const auto& [file, context] : files) {
            report.inputFiles << file;
            importContext.progress.addExpectedBytes(fileSystem.getFileSize(file));
        }
        report.inputFiles = sortNaturally(report.inputFiles);
        TableReader reader(importContext.options, importContext.limiter);
        for (const QString& file : std::as_const(report.inputFiles)) {
            readTextFile(fileSystem, file, importContext.progress, [&](TextInput& input) {
                rejectJsonDocument(input.getPendingText());
                scanText(input, importContext.options, reader, files.at(file));
            });
        }
        report.runs = reader.finish();
        if (files.size() > 1) {
            for (Run& run : report.runs)
                run.interpretation +=
                    QString("; from %1 such as %2")
                        .arg(formatCount(std::ssize(files), "file"),
                             escapeUnprintable(report.inputFiles.front().mid(joinPath(path, "").size())));
        }
        return report;
    }
};

} // namespace

const Importer& getTableImporter()
{
    static const TableImporter importer;
    return importer;
}

} // namespace toposcope
