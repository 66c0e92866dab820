#include "core/io/archive/archive_file_system.h"

#include "core/io/file_system.h"
#include "core/io/limits.h"
#include "core/io/native_path.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QDir>

#include <archive.h>
#include <archive_entry.h>

#include <map>

namespace toposcope {
namespace {

const LibarchiveInput::SupportFunctions supportedFormats = {archive_read_support_format_tar,
                                                            archive_read_support_format_zip};

/// libarchive accepts a tar file that is truncated between two entries as complete.
bool isEndMarkerMissing(archive* reader)
{
    const bool isTar = (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    return isTar && archive_filter_bytes(reader, 0) == archive_read_header_position(reader);
}

/// libarchive provides `utf8` if it knows the encoding, and otherwise only `rawName`.
QString decodeEntryPath(const char* utf8, const char* rawName, const QString& directory = {})
{
    const char* name = utf8 ? utf8 : rawName;
    return QDir::cleanPath(joinPath(directory, decodeNativePath(name ? name : "").replace('\\', '/')));
}

ArchiveReader::Entry convertEntry(archive_entry* entry)
{
    using Kind = ArchiveReader::Entry::Kind;
    const QString path = decodeEntryPath(archive_entry_pathname_utf8(entry), archive_entry_pathname(entry));
    if (const char* target = archive_entry_hardlink(entry))
        return {path, Kind::HardLink, 0, decodeEntryPath(archive_entry_hardlink_utf8(entry), target)};
    if (const char* target = archive_entry_symlink(entry); target && *target != '/')
        return {path, Kind::SymbolicLink, 0,
                decodeEntryPath(archive_entry_symlink_utf8(entry), target, getParentPath(path))};
    return {path, archive_entry_filetype(entry) == AE_IFREG ? Kind::File : Kind::Other,
            archive_entry_size(entry)};
}

using Kind = ArchiveReader::Entry::Kind;

constexpr qsizetype maxPathLength = 4096;

void checkLimits(qint64 entryCount, qint64 unpackedBytes, const ArchiveReader::Entry& entry)
{
    if (entryCount > limits::maxArchiveEntryCount)
        throw ReadError("the archive has more entries than the limit of " +
                        formatInteger(limits::maxArchiveEntryCount));
    if (entry.size < 0 || entry.size > limits::maxDecompressedBytes - unpackedBytes)
        throw ReadError("the extracted size exceeds the limit of " +
                        formatByteCount(limits::maxDecompressedBytes));
    if (entry.path.size() > maxPathLength)
        throw ReadError("the archive has a path longer than the limit of " +
                        formatCount(maxPathLength, "character"));
}

} // namespace

ArchiveReader::ArchiveReader(QIODevice& archiveDevice, Progress& progress)
    : m_decompressor(Decompressor::isCompressed(archiveDevice.peek(FileSystem::headBytes))
                         ? Decompressor::open(archiveDevice, progress)
                         : nullptr),
      m_input(m_decompressor ? *m_decompressor : archiveDevice, supportedFormats, progress),
      m_progress(progress)
{
    open(QIODevice::ReadOnly | QIODevice::Unbuffered);
}

bool ArchiveReader::isArchive(const QByteArray& head)
{
    return LibarchiveInput::matchesSignature(head, supportedFormats);
}

QByteArray ArchiveReader::getFirstHeader(const QByteArray& head)
{
    constexpr qsizetype zipHeaderBytes = 30;
    constexpr qsizetype tarHeaderBytes = 512;
    return head.left(head.startsWith("PK\3\4") ? zipHeaderBytes : tarHeaderBytes);
}

std::optional<ArchiveReader::Entry> ArchiveReader::readNextEntry()
{
    archive_entry* entry = nullptr;
    const int status = m_input.readNextHeader(&entry);
    m_progress.advance(0); // throws OperationCanceled if cancellation caused the error
    if (status == ARCHIVE_EOF && !isEndMarkerMissing(m_input.getHandle())) {
        if (m_decompressor)
            m_decompressor->finish();
        return {};
    }
    // A tar header with a wrong checksum returns ARCHIVE_RETRY and no entry.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        throw ReadError(m_input.getErrorMessage());
    if (archive_entry_is_encrypted(entry) != 0)
        throw ReadError("the archive is encrypted; unpack it first, then open the folder");
    return convertEntry(entry);
}

qint64 ArchiveReader::readData(char* data, qint64 maxSize)
{
    const la_ssize_t bytes = archive_read_data(m_input.getHandle(), data, static_cast<size_t>(maxSize));
    if (bytes >= 0)
        return bytes;
    setErrorString(m_input.getErrorMessage());
    return -1;
}

ArchiveFileSystem::ArchiveFileSystem(QString name, Opener opener, Progress& progress, qint64 maxCachedBytes)
    : m_name(std::move(name)), m_opener(std::move(opener))
{
    scanEntries(progress, maxCachedBytes);
    buildTree();
}

qint64 ArchiveFileSystem::getFileSize(const QString& path) const
{
    return isFile(path) ? getContent(path).size : 0;
}

QString ArchiveFileSystem::getDisplayName(const QString& path) const
{
    return path == u"/" || path == getSingleFilePath() ? m_name : m_name + path;
}

QByteArray ArchiveFileSystem::readHead(const QString& path, Progress& progress) const
{
    const QByteArray& cachedHead = getContent(path).head;
    return cachedHead.isEmpty() ? FileSystem::readHead(path, progress) : cachedHead;
}

void ArchiveFileSystem::readFiles(const QStringList& paths, Progress& progress,
                                  const FileCallback& callback) const
{
    std::multimap<qint64, QString> pendingPaths;
    for (const QString& path : paths) {
        if (const Content& content = getContent(path); content.cachedData)
            callback(path, *content.cachedData->open());
        else
            pendingPaths.emplace(content.entryIndex, path);
    }
    // Another pass is needed only if two paths link to the same entry.
    while (!pendingPaths.empty()) {
        const std::unique_ptr<QIODevice> archiveDevice = m_opener();
        ArchiveReader reader(*archiveDevice, progress);
        for (qint64 entryIndex = 0; pendingPaths.lower_bound(entryIndex) != pendingPaths.end();
             ++entryIndex) {
            if (!reader.readNextEntry())
                throw ReadError("the archive changed after it was opened").withFileName(m_name);
            if (const auto pendingNode = pendingPaths.extract(entryIndex)) {
                callback(pendingNode.mapped(), reader);
                readToEnd(reader, progress);
            }
        }
    }
}

void ArchiveFileSystem::scanEntries(Progress& progress, qint64 maxCachedBytes)
{
    const std::unique_ptr<QIODevice> archiveDevice = m_opener();
    ArchiveReader reader(*archiveDevice, progress);
    Spool spool;
    qint64 unpackedBytes = 0;
    qint64 compressedBytes = 0;
    progress.addExpectedBytes(archiveDevice->size());
    for (qint64 entryIndex = 0; const auto entry = reader.readNextEntry(); ++entryIndex) {
        checkLimits(entryIndex + 1, unpackedBytes, *entry);
        unpackedBytes += entry->size;
        progress.advance(std::max<qint64>(0, archiveDevice->pos() - compressedBytes));
        compressedBytes = std::max(compressedBytes, archiveDevice->pos());
        // A later entry replaces an earlier one with the same path, but not the hard links to it.
        std::shared_ptr<const Content> content = m_contentByPath.value(entry->target);
        m_contentByPath.remove(entry->path);
        m_linkTargets.remove(entry->path);
        if (entry->kind == Kind::File) {
            Content file{entryIndex, entry->size};
            if (entry->size <= maxCachedBytes)
                file.cachedData = spool.storeStream(reader, progress);
            else
                file.head = reader.read(headBytes);
            content = std::make_shared<const Content>(std::move(file));
        }
        if (entry->kind == Kind::SymbolicLink)
            m_linkTargets.insert(entry->path, entry->target);
        else if (content)
            m_contentByPath.insert(entry->path, content);
    }
}

void ArchiveFileSystem::buildTree()
{
    // Links to directories are skipped: their targets are found under their own paths.
    m_linkTargets.removeIf([&](const auto& link) { return !isFile(link.value()); });
    for (const auto& [link, target] : m_linkTargets.asKeyValueRange())
        m_contentByPath.insert(link, m_contentByPath.value(target));
    m_contentByPath.removeIf([](const auto& file) { return isMetadataPath(file.key()); });
    for (const QString& path : m_contentByPath.keys()) {
        m_files[getParentPath(path)] << getFileName(path);
        for (QString directory = getParentPath(path); directory != u"/";
             directory = getParentPath(directory)) {
            QSet<QString>& siblings = m_subdirectories[getParentPath(directory)];
            if (siblings.contains(getFileName(directory)))
                break;
            siblings << getFileName(directory);
        }
    }
}

const ArchiveFileSystem::Content& ArchiveFileSystem::getContent(const QString& path) const
{
    const auto it = m_contentByPath.constFind(path);
    if (it == m_contentByPath.constEnd())
        throw ReadError("the archive has no such file").withFileName(getDisplayName(path));
    return **it;
}

} // namespace toposcope
