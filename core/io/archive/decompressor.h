#pragma once

#include "core/io/file_system.h"
#include "core/io/progress.h"

#include <QIODevice>

#include <initializer_list>
#include <memory>

struct archive;
struct archive_entry;

namespace toposcope {

/// A libarchive reader that reads from a QIODevice.
class LibarchiveInput {
public:
    /// libarchive's `archive_read_support_...` functions. Never use the "all" variants, which run external
    /// programs.
    using SupportFunctions = std::initializer_list<int (*)(archive*)>;

    /// `progress` is used only for cancellation.
    LibarchiveInput(QIODevice& input, SupportFunctions supportFunctions, Progress& progress);
    Q_DISABLE_COPY_MOVE(LibarchiveInput)
    ~LibarchiveInput() = default;

    /// Returns true if one of `supportFunctions` recognizes a file that starts with `head`.
    static bool matchesSignature(const QByteArray& head, SupportFunctions supportFunctions);

    archive* getHandle() const { return m_archive.get(); }
    /// Returns libarchive's status code.
    int readNextHeader(archive_entry** entry);
    /// Returns the bytes supplied to libarchive that it has not consumed.
    QByteArray getUnconsumedInput() const;
    QString getErrorMessage() const;

private:
    void installCallbacks();

    QIODevice& m_input;
    Progress& m_progress;
    QByteArray m_block;
    qint64 m_suppliedBytes = 0;
    QString m_inputError;
    std::shared_ptr<archive> m_archive;
    bool m_isOpen = false;
};

/// Returns the error message for corrupt compressed data. `detail` may be null.
QString formatCorruptionMessage(const char* detail);

/// Decompresses a gzip, bzip2, xz, lzma, lzip, zstd, lz4 or compress stream. After an error, all reads fail.
/// Most checksums are at the end, so call `finish` before trusting the data.
class Decompressor : public QIODevice {
public:
    static bool isCompressed(const QByteArray& head);
    /// Also removes a second compression layer, which a download may add. `progress` is used only for
    /// cancellation.
    static std::unique_ptr<Decompressor> open(QIODevice& compressedInput, Progress& progress);

    /// Reads to the end of the stream. Throws ReadError if any of it is corrupt.
    void finish();
    bool hasFailed() const { return !m_errorMessage.isEmpty(); }
    bool isSequential() const override { return true; }

protected:
    Decompressor(QIODevice& compressedInput, Progress& progress);

    /// Returns the number of bytes written (at least 1), 0 at the end, or the result of `setError`.
    virtual qint64 decompress(char* data, qint64 maxSize) = 0;
    qint64 setError(const QString& message);
    /// Ends the stream, or fails if anything but zero padding follows. `unconsumedBytes` were already read
    /// from the input.
    qint64 finishStream(QByteArray unconsumedBytes);
    QIODevice& getCompressedInput() const { return m_compressedInput; }
    Progress& getProgress() const { return m_progress; }

private:
    qint64 readData(char* data, qint64 maxSize) final;
    qint64 writeData(const char* /*data*/, qint64 /*size*/) final { return -1; }

    QIODevice& m_compressedInput;
    Progress& m_progress;
    std::unique_ptr<Decompressor> m_outerLayer;
    QString m_errorMessage;
    bool m_hasEnded = false;
};

/// Wraps a file system so that one compressed file reads as its decompressed content. That file's size is
/// unknown and reported as 0.
class DecompressingFileSystem final : public FileSystem {
public:
    DecompressingFileSystem(const FileSystem& fileSystem, QString file)
        : m_fileSystem(fileSystem.shared_from_this()), m_compressedPath(std::move(file))
    {
    }

    bool isFile(const QString& path) const override { return m_fileSystem->isFile(path); }
    qint64 getFileSize(const QString& path) const override
    {
        return path == m_compressedPath ? 0 : m_fileSystem->getFileSize(path);
    }
    QStringList listFiles(const QString& directory) const override
    {
        return m_fileSystem->listFiles(directory);
    }
    QStringList listSubdirectories(const QString& directory) const override
    {
        return m_fileSystem->listSubdirectories(directory);
    }
    QString getCanonicalPath(const QString& path) const override
    {
        return m_fileSystem->getCanonicalPath(path);
    }
    QString getDisplayName(const QString& path) const override { return m_fileSystem->getDisplayName(path); }
    QByteArray readHead(const QString& path, Progress& progress) const override;
    void readFiles(const QStringList& paths, Progress& progress, const FileCallback& callback) const override;

private:
    std::shared_ptr<const FileSystem> m_fileSystem;
    QString m_compressedPath;
};

/// Returns `fileSystem`, wrapped in a DecompressingFileSystem if `file` is compressed.
std::shared_ptr<const FileSystem> wrapIfCompressed(const FileSystem& fileSystem, const QString& file,
                                                   Progress& progress);

} // namespace toposcope
