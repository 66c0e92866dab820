#pragma once

#include "core/io/archive/decompressor.h"
#include "core/io/file_system.h"
#include "core/io/spool.h"

#include <QHash>
#include <QSet>

#include <memory>
#include <optional>
#include <vector>

namespace toposcope {

/// Reads a zip or tar file, optionally compressed, in one pass. As a device, it reads the current entry.
class ArchiveReader final : public QIODevice {
public:
    struct Entry {
        enum class Kind { File, HardLink, SymbolicLink, Other };

        QString path; ///< absolute, with the archive as the root
        Kind kind = Kind::Other;
        qint64 size = 0;
        QString target = {}; ///< of a link; absolute like `path`
    };

    /// `progress` is used only for cancellation.
    ArchiveReader(QIODevice& archiveDevice, Progress& progress);

    /// Returns true if a file whose decompressed content starts with `head` is an archive.
    static bool isArchive(const QByteArray& head);
    /// Returns the prefix of `head` that precedes the content of the first entry.
    static QByteArray getFirstHeader(const QByteArray& head);

    /// Returns nullopt at the end, after the compression checksum is verified. Throws ReadError.
    std::optional<Entry> readNextEntry();
    bool isSequential() const override { return true; }

protected:
    qint64 readData(char* data, qint64 maxSize) override;
    qint64 writeData(const char* /*data*/, qint64 /*size*/) override { return -1; }

private:
    std::unique_ptr<Decompressor> m_decompressor; ///< null unless the archive is compressed as a whole
    LibarchiveInput m_input;
    Progress& m_progress;
};

/// The files of an archive, as extraction would create them. One pass verifies the archive and caches all but
/// the largest files, which are decompressed again when read.
class ArchiveFileSystem final : public FileSystem {
public:
    using Opener = std::function<std::unique_ptr<QIODevice>()>;

    static constexpr qint64 defaultMaxCachedBytes = qint64{64} << 20;

    ArchiveFileSystem(QString name, Opener opener, Progress& progress,
                      qint64 maxCachedBytes = defaultMaxCachedBytes);

    bool isFile(const QString& path) const override { return m_contentByPath.contains(path); }
    qint64 getFileSize(const QString& path) const override;
    QStringList listFiles(const QString& directory) const override { return m_files.value(directory); }
    QStringList listSubdirectories(const QString& directory) const override
    {
        return m_subdirectories.value(directory).values();
    }
    QString getCanonicalPath(const QString& path) const override { return m_linkTargets.value(path, path); }
    QString getDisplayName(const QString& path) const override;
    QByteArray readHead(const QString& path, Progress& progress) const override;
    void readFiles(const QStringList& paths, Progress& progress, const FileCallback& callback) const override;

    /// Returns the path of the archive's file if it has exactly one, otherwise an empty string.
    QString getSingleFilePath() const
    {
        return m_contentByPath.size() == 1 ? m_contentByPath.constBegin().key() : QString();
    }

private:
    struct Content {
        qint64 entryIndex = 0; ///< index in the archive
        qint64 size = 0;
        std::optional<Spool::Segment> cachedData = {};
        QByteArray head = {}; ///< set only for a file that is too large to cache
    };

    void scanEntries(Progress& progress, qint64 maxCachedBytes);
    void buildTree();
    const Content& getContent(const QString& path) const;

    QString m_name;
    Opener m_opener;
    QHash<QString, std::shared_ptr<const Content>> m_contentByPath;
    QHash<QString, QString> m_linkTargets;
    QHash<QString, QSet<QString>> m_subdirectories;
    QHash<QString, QStringList> m_files;
};

} // namespace toposcope
