#include "core/io/archive/decompressor.h"

#include "core/io/binary_reader.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/io/spool.h"
#include "core/util/format.h"

#include <QBuffer>

#include <archive.h>
#include <zlib.h>

namespace toposcope {
namespace {

constexpr qint64 inputBlockBytes = qint64{64} << 10;

constexpr qint64 blockBytes = qint64{64} << 10;
constexpr qint64 signatureBytes = 64;

const LibarchiveInput::SupportFunctions supportedFilters = {
    archive_read_support_filter_bzip2,   archive_read_support_filter_xz,   archive_read_support_filter_lzma,
    archive_read_support_filter_lzip,    archive_read_support_filter_zstd, archive_read_support_filter_lz4,
    archive_read_support_filter_compress};

bool isGzip(const QByteArray& head)
{
    return head.startsWith("\x1f\x8b");
}

/// Uses zlib, because libarchive does not verify the gzip checksum.
class GzipDecompressor final : public Decompressor {
public:
    GzipDecompressor(QIODevice& compressedInput, Progress& progress) : Decompressor(compressedInput, progress)
    {
        constexpr int gzipWrapper = 16;
        if (inflateInit2(&m_stream, MAX_WBITS + gzipWrapper) != Z_OK)
            throw std::bad_alloc();
    }
    ~GzipDecompressor() override { inflateEnd(&m_stream); }

private:
    qint64 decompress(char* data, qint64 maxSize) override
    {
        const auto outputCapacity = static_cast<uInt>(std::min(maxSize, limits::gibibyte));
        m_stream.next_out = reinterpret_cast<Bytef*>(data);
        m_stream.avail_out = outputCapacity;
        while (m_stream.avail_out == outputCapacity) {
            if (m_stream.avail_in == 0 && !refillInput())
                return setError(getCompressedInput().errorString());
            // Concatenated files, and files compressed in parallel, have several members.
            if (m_isAfterMember && (m_stream.avail_in == 0 || *m_stream.next_in != 0x1f))
                return finishStream({reinterpret_cast<const char*>(m_stream.next_in), m_stream.avail_in});
            const int status = inflate(&m_stream, Z_NO_FLUSH);
            if (status != Z_OK && status != Z_STREAM_END)
                return setError(formatCorruptionMessage(m_stream.msg));
            m_isAfterMember = status == Z_STREAM_END;
            if (m_isAfterMember)
                inflateReset(&m_stream);
        }
        return outputCapacity - m_stream.avail_out;
    }

    bool refillInput()
    {
        const qint64 bytes =
            getProgress().isCanceled() ? -1 : getCompressedInput().read(m_block.data(), blockBytes);
        m_stream.next_in = reinterpret_cast<Bytef*>(m_block.data());
        m_stream.avail_in = static_cast<uInt>(std::max<qint64>(0, bytes));
        return bytes >= 0;
    }

    z_stream m_stream{};
    QByteArray m_block{blockBytes, Qt::Uninitialized};
    bool m_isAfterMember = false;
};

class LibarchiveDecompressor final : public Decompressor {
public:
    LibarchiveDecompressor(QIODevice& compressedInput, Progress& progress)
        : Decompressor(compressedInput, progress), m_input(compressedInput, supportedFilters, progress)
    {
        archive_entry* entry = nullptr;
        m_status = m_input.readNextHeader(&entry);
    }

private:
    qint64 decompress(char* data, qint64 maxSize) override
    {
        if (m_status != ARCHIVE_OK)
            return m_status == ARCHIVE_EOF ? 0 : setError(m_input.getErrorMessage());
        const la_ssize_t bytes =
            archive_read_data(m_input.getHandle(), data, static_cast<std::size_t>(maxSize));
        if (bytes < 0)
            return setError(m_input.getErrorMessage());
        return bytes > 0 ? bytes : finishStream(m_input.getUnconsumedInput());
    }

    LibarchiveInput m_input;
    int m_status = ARCHIVE_OK;
};

std::unique_ptr<Decompressor> openLayer(QIODevice& compressedInput, Progress& progress)
{
    if (isGzip(compressedInput.peek(2)))
        return std::make_unique<GzipDecompressor>(compressedInput, progress);
    return std::make_unique<LibarchiveDecompressor>(compressedInput, progress);
}

} // namespace

LibarchiveInput::LibarchiveInput(QIODevice& input, SupportFunctions supportFunctions, Progress& progress)
    : m_input(input), m_progress(progress), m_archive(archive_read_new(), archive_read_free)
{
    for (const auto enableSupport : supportFunctions)
        enableSupport(getHandle());
    archive_read_support_format_raw(getHandle());
    archive_read_support_format_empty(getHandle());
    installCallbacks();
    m_isOpen = archive_read_open1(getHandle()) == ARCHIVE_OK;
}

bool LibarchiveInput::matchesSignature(const QByteArray& head, SupportFunctions supportFunctions)
{
    // libarchive treats zero bytes as an empty tar file.
    if (head.isEmpty() || head.front() == '\0')
        return false;
    QBuffer buffer;
    buffer.setData(head);
    buffer.open(QIODevice::ReadOnly);
    Progress progress;
    LibarchiveInput input(buffer, supportFunctions, progress);
    archive_entry* entry = nullptr;
    // The raw format accepts any input, so even an error means that another format matched.
    return input.readNextHeader(&entry) != ARCHIVE_OK ||
           archive_format(input.getHandle()) != ARCHIVE_FORMAT_RAW ||
           archive_filter_count(input.getHandle()) > 1;
}

int LibarchiveInput::readNextHeader(archive_entry** entry)
{
    return m_isOpen ? archive_read_next_header(getHandle(), entry) : ARCHIVE_FATAL;
}

QByteArray LibarchiveInput::getUnconsumedInput() const
{
    return m_block.right(m_suppliedBytes - archive_filter_bytes(getHandle(), -1));
}

QString LibarchiveInput::getErrorMessage() const
{
    if (!m_inputError.isEmpty())
        return m_inputError;
    const char* detail = archive_error_string(getHandle());
    // libarchive has no error code for this, and no option to raise zstd's default limit.
    constexpr qint64 maxZstdWindowBytes = 128 * limits::mebibyte;
    if (detail && std::string_view(detail).contains("Frame requires too much memory"))
        return "the zstd window size exceeds the limit of " + formatByteCount(maxZstdWindowBytes) +
               "; decompress the file with `zstd -d --long=31`, or compress it with at most --long=27";
    return formatCorruptionMessage(detail);
}

void LibarchiveInput::installCallbacks()
{
    archive_read_set_callback_data(getHandle(), this);
    archive_read_set_read_callback(getHandle(), [](archive*, void* data, const void** block) -> la_ssize_t {
        auto& self = *static_cast<LibarchiveInput*>(data);
        QByteArray nextBlock(inputBlockBytes, Qt::Uninitialized);
        const qint64 bytes =
            self.m_progress.isCanceled() ? -1 : self.m_input.read(nextBlock.data(), inputBlockBytes);
        if (bytes < 0) {
            self.m_inputError = self.m_input.errorString();
            return ARCHIVE_FATAL;
        }
        nextBlock.truncate(bytes);
        if (bytes > 0)
            self.m_block = std::move(nextBlock);
        self.m_suppliedBytes += bytes;
        *block = self.m_block.constData();
        return bytes;
    });
    if (m_input.isSequential())
        return;
    archive_read_set_seek_callback(getHandle(), [](archive*, void* data, la_int64_t offset, int whence) {
        QIODevice& input = static_cast<LibarchiveInput*>(data)->m_input;
        const qint64 base = whence == SEEK_END ? input.size() : input.pos();
        const qint64 target = whence == SEEK_SET ? offset : base + offset;
        const bool hasSeeked = target >= 0 && target <= input.size() && input.seek(target);
        return la_int64_t{hasSeeked ? target : ARCHIVE_FATAL};
    });
}

QString formatCorruptionMessage(const char* detail)
{
    return "the archive is cut short or damaged" + (detail ? " (" + QString::fromUtf8(detail) + ')' : "");
}

bool Decompressor::isCompressed(const QByteArray& head)
{
    return isGzip(head) || LibarchiveInput::matchesSignature(head.left(signatureBytes), supportedFilters);
}

std::unique_ptr<Decompressor> Decompressor::open(QIODevice& compressedInput, Progress& progress)
{
    std::unique_ptr<Decompressor> outerLayer = openLayer(compressedInput, progress);
    if (!isCompressed(outerLayer->peek(signatureBytes)))
        return outerLayer;
    std::unique_ptr<Decompressor> innerLayer = openLayer(*outerLayer, progress);
    innerLayer->m_outerLayer = std::move(outerLayer);
    return innerLayer;
}

Decompressor::Decompressor(QIODevice& compressedInput, Progress& progress)
    : m_compressedInput(compressedInput), m_progress(progress)
{
    QIODevice::open(ReadOnly | Unbuffered);
}

void Decompressor::finish()
{
    readToEnd(*this, m_progress);
}

qint64 Decompressor::setError(const QString& message)
{
    m_errorMessage = message;
    return -1;
}

qint64 Decompressor::finishStream(QByteArray unconsumedBytes)
{
    // Otherwise a following member with a corrupt header would be dropped silently.
    for (qint64 paddingBytes = 0;
         paddingBytes <= limits::mebibyte && unconsumedBytes.count('\0') == unconsumedBytes.size();) {
        unconsumedBytes.resize(blockBytes);
        const qint64 bytes = m_compressedInput.read(unconsumedBytes.data(), blockBytes);
        if (bytes <= 0)
            return bytes == 0 ? 0 : setError(m_compressedInput.errorString());
        unconsumedBytes.truncate(bytes);
        paddingBytes += bytes;
    }
    return setError(formatCorruptionMessage("trailing bytes after the compressed stream"));
}

qint64 Decompressor::readData(char* data, qint64 maxSize)
{
    // Fills the request, so that a short read means the end, as it does for a file.
    qint64 totalBytes = 0;
    while (totalBytes < maxSize && !m_hasEnded && !hasFailed()) {
        const qint64 bytes = decompress(data + totalBytes, maxSize - totalBytes);
        m_hasEnded = bytes == 0;
        totalBytes += std::max<qint64>(0, bytes);
    }
    if (!hasFailed())
        return totalBytes;
    setErrorString(m_errorMessage);
    return -1;
}

QByteArray DecompressingFileSystem::readHead(const QString& path, Progress& progress) const
{
    if (path != m_compressedPath)
        return m_fileSystem->readHead(path, progress);
    QByteArray bytes;
    m_fileSystem->readFiles({path}, progress, [&](const QString&, QIODevice& file) {
        file.startTransaction(); // a pipe must return the same bytes again
        const std::unique_ptr<Decompressor> decompressor = Decompressor::open(file, progress);
        bytes = decompressor->read(headBytes);
        if (decompressor->hasFailed())
            decompressor->finish();
        file.rollbackTransaction();
    });
    return bytes;
}

void DecompressingFileSystem::readFiles(const QStringList& paths, Progress& progress,
                                        const FileCallback& callback) const
{
    m_fileSystem->readFiles(paths, progress, [&](const QString& path, QIODevice& file) {
        if (path != m_compressedPath)
            return callback(path, file);
        readDecompressed(file, progress, [&](QIODevice& content) { callback(path, content); });
    });
}

std::shared_ptr<const FileSystem> wrapIfCompressed(const FileSystem& fileSystem, const QString& file,
                                                   Progress& progress)
{
    if (Decompressor::isCompressed(fileSystem.readHead(file, progress)))
        return std::make_shared<DecompressingFileSystem>(fileSystem, file);
    return fileSystem.shared_from_this();
}

} // namespace toposcope
