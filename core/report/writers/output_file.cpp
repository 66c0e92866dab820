#include "core/report/writers/output_file.h"

#include "core/io/native_path.h"
#include "core/util/format.h"

#include <QBuffer>
#include <QSaveFile>
#include <QScopeGuard>

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

namespace toposcope {
namespace {

namespace fs = std::filesystem;

struct FileKind {
    QByteArrayView signature;
    QStringList extensions;
};

/// Detects the file type from `content`, so that no writer can omit the check.
void validateExtension(const fs::path& path, const QByteArray& content)
{
    static const std::array fileKinds = {FileKind{"\x89PNG", {".png"}}, FileKind{"%PDF-", {".pdf"}},
                                         FileKind{"<?xml ", {".svg"}}, FileKind{"", {".csv", ".txt"}}};
    const FileKind& kind = *std::ranges::find_if(
        fileKinds, [&](const FileKind& candidate) { return content.startsWith(candidate.signature); });
    if (!kind.extensions.contains(decodeNativePath(path.extension().native()), Qt::CaseInsensitive))
        throw WriteError("the name " + decodeNativePath(path.filename().native()) + " does not end with " +
                         kind.extensions.front());
}

/// Compares file identities, not names, so links and alternative spellings are detected.
void rejectInputFile(const fs::path& target, const QStringList& inputs)
{
    for (const QString& name : inputs) {
        std::error_code ignoredError;
        const fs::path input = encodeNativePath(name);
        const bool isDirectory = fs::is_directory(input, ignoredError);
        for (fs::path ancestor = target; ancestor.has_relative_path();
             ancestor = isDirectory ? ancestor.parent_path() : "") {
            if (fs::equivalent(ancestor, input, ignoredError))
                throw WriteError("it is a part of the open report");
        }
    }
}

/// Resolves all symbolic links in `path`, including a dangling one.
fs::path resolveTargetPath(const QString& path)
{
    constexpr int maxLinkCount = 40;
    fs::path target = fs::absolute(encodeNativePath(path));
    for (int linkCount = 0; linkCount < maxLinkCount && fs::is_symlink(target); ++linkCount)
        target = target.parent_path() / fs::read_symlink(target);
    return fs::weakly_canonical(target);
}

void replaceFile(const fs::path& target, const QByteArray& content)
{
    // Qt accepts only UTF-8 paths, so the directory is passed by its file descriptor.
    const int directoryFd = open(target.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directoryFd < 0)
        throw WriteError(qt_error_string(errno));
    const auto directoryGuard = qScopeGuard([&] { close(directoryFd); });
    const auto isUtf8 = [](const fs::path& path) { return QByteArrayView(path.native()).isValidUtf8(); };
    if (!isUtf8(target.filename()))
        throw WriteError("its name is not UTF-8");
    const fs::path utf8Path =
        isUtf8(target) ? target : "/proc/self/fd" / fs::path(std::to_string(directoryFd)) / target.filename();
    QSaveFile file(decodeNativePath(utf8Path.native()));
    if (!file.open(QIODevice::WriteOnly | QIODevice::Unbuffered))
        throw WriteError(file.errorString());
    writeAll(file, content);
    if (!file.commit())
        throw WriteError(file.errorString());
}

} // namespace

WriteError::WriteError(QString cause, const QString& target)
    : std::runtime_error(escapeUnprintable("cannot write " + target + ": " + cause).toStdString()),
      m_cause(std::move(cause))
{
}

void writeFile(const QString& path, const QStringList& inputs,
               const std::function<void(QIODevice&)>& writeContent)
{
    try {
        const fs::path target = resolveTargetPath(path);
        if (fs::exists(target)) {
            if (!fs::is_regular_file(target))
                throw WriteError("it is not a regular file");
            rejectInputFile(target, inputs);
        }
        // Buffered in memory: Qt's SVG and PDF writers ignore a short write, and Qt 6.4 ignores a failed
        // flush, so QSaveFile would commit a truncated file.
        QBuffer content;
        content.open(QIODevice::WriteOnly);
        writeContent(content);
        validateExtension(target, content.data());
        replaceFile(target, content.data());
    } catch (const WriteError& error) {
        throw WriteError(error.getCause(), path);
    } catch (const fs::filesystem_error& error) {
        throw WriteError(QString::fromStdString(error.code().message()), path);
    }
}

void writeAll(QIODevice& output, QByteArrayView bytes)
{
    if (output.write(bytes.data(), bytes.size()) != bytes.size())
        throw WriteError(qt_error_string(errno));
}

} // namespace toposcope
