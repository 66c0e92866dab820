#pragma once

#include "core/importers/common/resource_limiter.h"
#include "core/importers/import_options.h"
#include "core/io/file_system.h"
#include "core/model/report.h"

#include <span>

namespace toposcope {

/// State shared by all importers while one report is loaded.
struct ImportContext {
    const FileSystem& fileSystem;
    Progress& progress;
    ResourceLimiter& limiter;
    ImportOptions options = {};
};

/// Imports one input format. No code outside the importer's directory depends on the format.
class Importer {
public:
    struct Info {
        QString key;                    ///< format identifier in JSON output
        QString name;                   ///< display name
        QString inputDescription;       ///< short description for the welcome screen and the help text
        QStringList filePatterns;       ///< name filters for the open dialog
        bool usesColumnMapping = false; ///< true if `ImportOptions::columns` applies
    };

    virtual ~Importer() = default;

    virtual Info getInfo() const = 0;
    /// Returns true if this importer reads the file at `path`, whose first bytes are `head`. The loader
    /// decompresses the file first. For an archive, `head` is only the first entry header. For a pipe, `path`
    /// is meaningless.
    virtual bool canReadFile(const QString& path, QByteArrayView head) const = 0;
    /// Returns the inputs in `directory`, which contains `fileNames`. Each path is one input: one of those
    /// files, `directory` itself or a subdirectory. If any path is a directory, the search does not descend
    /// below `directory`.
    virtual QStringList findInputPaths(const FileSystem& fileSystem, const QString& directory,
                                       const QStringList& fileNames) const = 0;
    /// Returns a diagnosis and a remedy if the file names are this profiler's output in an unsupported form,
    /// or an empty string.
    virtual QString getUnsupportedReason(const QStringList& /*files*/) const { return {}; }
    /// Returns true if `files`, among which `findInputPaths` found no input, are a run that lacks its main
    /// file.
    virtual bool isIncompleteRun(const QStringList& /*files*/) const { return false; }
    /// Reads a `path` accepted by `canReadFile` or returned by `findInputPaths`. Throws ReadError or
    /// OperationCanceled. The loader assigns missing names and sets `Run::formatKey` and `Report::path`.
    virtual Report read(const QString& path, const ImportContext& context) const = 0;
};

/// Returns all importers in priority order. The last one accepts any text.
std::span<const Importer* const> getImporters();

} // namespace toposcope
