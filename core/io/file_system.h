#pragma once

#include "core/io/progress.h"

#include <QIODevice>
#include <QMutex>
#include <QStringList>

#include <algorithm>
#include <functional>
#include <memory>

namespace toposcope {

/// A read-only file tree: the disk or the content of an archive. Paths are absolute and use '/'. Thread-safe.
/// Failures throw ReadError. Owned by a shared pointer, so that an importer can keep it for lazy reads.
class FileSystem : public std::enable_shared_from_this<FileSystem> {
public:
    using FileCallback = std::function<void(const QString& path, QIODevice& file)>;

    static constexpr qint64 headBytes = qint64{64} << 10;

    virtual ~FileSystem() = default;

    virtual bool isFile(const QString& path) const = 0;
    /// Returns 0 if the size is unknown, as for a pipe or a compressed file.
    virtual qint64 getFileSize(const QString& path) const = 0;
    /// Returns the file names in `directory`, unordered.
    virtual QStringList listFiles(const QString& directory) const = 0;
    virtual QStringList listSubdirectories(const QString& directory) const = 0;
    /// Returns `path` with all symbolic links resolved.
    virtual QString getCanonicalPath(const QString& path) const = 0;
    /// Returns `path` as shown in messages.
    virtual QString getDisplayName(const QString& path) const = 0;
    /// Calls `callback` for each of `paths`, in an unspecified order, so that an archive is decompressed only
    /// once. The device is sequential for a pipe, a compressed file and a very large archive entry.
    virtual void readFiles(const QStringList& paths, Progress& progress,
                           const FileCallback& callback) const = 0;

    /// Returns the first `headBytes` bytes of `path`, for format detection.
    virtual QByteArray readHead(const QString& path, Progress& progress) const
    {
        QByteArray bytes;
        readFiles({path}, progress, [&](const QString&, QIODevice& file) { bytes = file.read(headBytes); });
        return bytes;
    }

    /// Returns the first of `candidates` that is a file, or an empty string.
    QString findFirstFile(const QStringList& candidates) const
    {
        const auto it = std::ranges::find_if(candidates, [&](const QString& path) { return isFile(path); });
        return it == candidates.end() ? QString() : *it;
    }
};

inline QString getParentPath(const QString& path)
{
    return path.left(std::max<qsizetype>(1, path.lastIndexOf('/')));
}

inline QString getFileName(const QString& path)
{
    return path.mid(path.lastIndexOf('/') + 1);
}

/// Returns true for hidden files and for metadata that archivers and file managers add.
inline bool isMetadataPath(const QString& path)
{
    return path.contains(u"/__MACOSX") || getFileName(path).startsWith('.');
}

inline QString joinPath(const QString& directory, const QString& name)
{
    return directory + (directory.endsWith('/') ? "" : "/") + name;
}

class DiskFileSystem final : public FileSystem {
public:
    bool isFile(const QString& path) const override;
    qint64 getFileSize(const QString& path) const override;
    QStringList listFiles(const QString& directory) const override;
    QStringList listSubdirectories(const QString& directory) const override;
    QString getCanonicalPath(const QString& path) const override;
    QString getDisplayName(const QString& path) const override { return path; }
    void readFiles(const QStringList& paths, Progress& progress, const FileCallback& callback) const override;

    /// Returns every path passed to `readFiles` so far.
    QStringList getReadPaths() const;

private:
    mutable QMutex m_mutex;
    mutable QStringList m_readPaths;
};

/// Exposes a pipe or pasted text as a file system with one file, which can be read once.
class StreamFileSystem final : public FileSystem {
public:
    StreamFileSystem(QIODevice& stream, QString name) : m_stream(stream), m_name(std::move(name)) {}

    static QString getStreamPath() { return "/stream"; }

    bool isFile(const QString& path) const override { return path == getStreamPath(); }
    qint64 getFileSize(const QString& /*path*/) const override { return 0; }
    QStringList listFiles(const QString& /*directory*/) const override { return {}; }
    QStringList listSubdirectories(const QString& /*directory*/) const override { return {}; }
    QString getCanonicalPath(const QString& path) const override { return path; }
    QString getDisplayName(const QString& /*path*/) const override { return m_name; }
    QByteArray readHead(const QString& /*path*/, Progress& /*progress*/) const override
    {
        return m_stream.peek(headBytes);
    }
    void readFiles(const QStringList& paths, Progress& /*progress*/,
                   const FileCallback& callback) const override
    {
        for (const QString& path : paths)
            callback(path, m_stream);
    }

private:
    QIODevice& m_stream;
    QString m_name;
};

} // namespace toposcope
