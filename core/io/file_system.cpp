#include "core/io/file_system.h"

#include "core/io/native_path.h"
#include "core/io/read_error.h"

#include <filesystem>

namespace toposcope {
namespace {

namespace fs = std::filesystem;

QStringList listDirectory(const QString& directory, bool listsDirectories)
{
    // Unlike QDir, this takes each entry's type from the directory listing, without a stat call.
    QStringList names;
    std::error_code error;
    for (fs::directory_iterator entry(encodeNativePath(directory), error), end; entry != end;
         entry.increment(error)) {
        std::error_code linkError;
        const bool isDirectory =
            entry->is_directory(linkError) || linkError == std::errc::too_many_symbolic_link_levels;
        // A dangling link is listed, so that reading it reports the missing file.
        if (listsDirectories
                ? isDirectory
                : entry->is_regular_file(linkError) || linkError == std::errc::no_such_file_or_directory)
            names << decodeNativePath(entry->path().filename().native());
    }
    if (error)
        throw ReadError(QString::fromStdString(error.message())).withFileName(directory);
    return names;
}

} // namespace

bool DiskFileSystem::isFile(const QString& path) const
{
    std::error_code error;
    return fs::is_regular_file(encodeNativePath(path), error);
}

qint64 DiskFileSystem::getFileSize(const QString& path) const
{
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(encodeNativePath(path), error);
    return error ? 0 : static_cast<qint64>(bytes);
}

QStringList DiskFileSystem::listFiles(const QString& directory) const
{
    return listDirectory(directory, false);
}

QStringList DiskFileSystem::listSubdirectories(const QString& directory) const
{
    return listDirectory(directory, true);
}

QString DiskFileSystem::getCanonicalPath(const QString& path) const
{
    std::error_code error;
    return decodeNativePath(fs::canonical(encodeNativePath(path), error).native());
}

void DiskFileSystem::readFiles(const QStringList& paths, Progress& /*progress*/,
                               const FileCallback& callback) const
{
    {
        const QMutexLocker lock(&m_mutex);
        m_readPaths += paths;
    }
    // `callback` reports a file that failed to open, and decides whether that is fatal.
    for (const QString& path : paths)
        callback(path, *openForReading(path));
}

QStringList DiskFileSystem::getReadPaths() const
{
    const QMutexLocker lock(&m_mutex);
    return m_readPaths;
}

} // namespace toposcope
