#include "core/io/native_path.h"

#include "core/io/read_error.h"

#include <QDir>
#include <QStringDecoder>
#include <QSysInfo>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace toposcope {
namespace {

namespace fs = std::filesystem;

constexpr char16_t surrogateEscapeBase = 0xdc80;

/// Returns the length of the UTF-8 sequence at the start of `bytes`, or 0 if it is invalid.
std::size_t getUtf8SequenceLength(std::string_view bytes)
{
    for (std::size_t length = 1; length <= std::min<std::size_t>(4, bytes.size()); ++length) {
        if (QByteArrayView(bytes.data(), static_cast<qsizetype>(length)).isValidUtf8())
            return length;
    }
    return 0;
}

/// Unlike `QString::fromUtf8`, preserves a byte-order mark, which is a regular character in a file name.
QString decodeUtf8(std::string_view utf8)
{
    QStringDecoder decoder(QStringDecoder::Utf8, QStringDecoder::Flag::ConvertInitialBom);
    return decoder(QByteArrayView(utf8.data(), std::ssize(utf8)));
}

class NativeFile final : public QFile {
public:
    explicit NativeFile(const QString& path)
    {
        const int descriptor = ::open(encodeNativePath(path).c_str(), O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            setErrorString(qt_error_string(errno));
        else if (!open(descriptor, ReadOnly | Unbuffered, AutoCloseHandle))
            ::close(descriptor);
    }
};

std::string convertUrlToPath(const std::string& url)
{
    QByteArray path = QByteArray::fromStdString(url).mid(std::ssize(std::string_view("file:")));
    if (path.startsWith("//")) {
        const qsizetype end = (path + '/').indexOf('/', 2);
        const QString host = QString::fromUtf8(path.mid(2, end - 2)).toLower();
        if (!host.isEmpty() && host != u"localhost" && host != QSysInfo::machineHostName().toLower())
            throw ReadError("this file is on another machine; copy it to this one");
        path.remove(0, end);
    }
    // A URL from a browser may end with a query or a fragment.
    return QByteArray::fromPercentEncoding(path.split('#').front().split('?').front()).toStdString();
}

} // namespace

QString decodeNativePath(std::string_view bytes)
{
    if (QByteArrayView(bytes.data(), std::ssize(bytes)).isValidUtf8())
        return decodeUtf8(bytes);
    QString path;
    while (!bytes.empty()) {
        const std::size_t length = getUtf8SequenceLength(bytes);
        path += length > 0 ? decodeUtf8(bytes.substr(0, length))
                           : QChar(surrogateEscapeBase + (bytes.front() & 0x7f));
        bytes.remove_prefix(std::max<std::size_t>(1, length));
    }
    return path;
}

std::string encodeNativePath(const QString& path)
{
    std::string bytes;
    qsizetype start = 0;
    for (qsizetype i = 0; i < path.size(); ++i) {
        if ((path[i].unicode() & 0xff80) != surrogateEscapeBase || (i > 0 && path[i - 1].isHighSurrogate()))
            continue;
        bytes += path.sliced(start, i - start).toStdString() + static_cast<char>(path[i].cell());
        start = i + 1;
    }
    return bytes + path.sliced(start).toStdString();
}

std::unique_ptr<QFile> openForReading(const QString& path)
{
    return std::make_unique<NativeFile>(path);
}

QString resolveAbsolutePath(const QString& pathOrUrl)
{
    std::error_code error;
    std::string inputPath = encodeNativePath(pathOrUrl);
    if (inputPath.starts_with("file:") && !fs::exists(inputPath, error))
        inputPath = convertUrlToPath(inputPath);
    if (inputPath.empty())
        throw ReadError("the path is empty");
    fs::path path;
    for (const fs::path& component : fs::absolute(inputPath, error)) {
        // After a symbolic link, ".." is the parent directory of the link's target.
        path = component == ".." && !error ? fs::canonical(path / component, error) : path / component;
    }
    if (error)
        throw ReadError(QString::fromStdString(error.message()));
    return QDir::cleanPath(decodeNativePath(path.native()));
}

} // namespace toposcope
