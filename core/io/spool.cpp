#include "core/io/spool.h"

#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <unistd.h>

#include <array>
#include <cstring>

namespace toposcope {
namespace {

constexpr qint64 maxMemoryBytes = 32 * limits::mebibyte;
constexpr qint64 chunkBytes = qint64{64} << 10;

qint64 readChunk(QIODevice& stream, char* chunk, Progress& progress)
{
    const qint64 bytes = stream.read(chunk, chunkBytes);
    progress.advance(0);
    if (bytes < 0)
        throw ReadError(stream.errorString());
    return bytes;
}

} // namespace

class Spool::Segment::Reader final : public QIODevice {
public:
    explicit Reader(Segment segment) : m_segment(std::move(segment))
    {
        QIODevice::open(ReadOnly | Unbuffered);
    }
    qint64 size() const override { return m_segment.size(); }

protected:
    qint64 readData(char* data, qint64 maxSize) override
    {
        const QByteArray& memoryPrefix = m_segment.m_memoryBytes;
        const qint64 requestedBytes = std::clamp<qint64>(size() - pos(), 0, maxSize);
        const qint64 copiedBytes = std::clamp<qint64>(memoryPrefix.size() - pos(), 0, requestedBytes);
        if (copiedBytes > 0)
            std::memcpy(data, memoryPrefix.constData() + pos(), static_cast<std::size_t>(copiedBytes));
        if (copiedBytes == requestedBytes)
            return copiedBytes;
        const qint64 bytes = pread(m_segment.m_file->handle(), data + copiedBytes,
                                   static_cast<std::size_t>(requestedBytes - copiedBytes),
                                   m_segment.m_offset + pos() + copiedBytes - memoryPrefix.size());
        return bytes < 0 ? -1 : copiedBytes + bytes;
    }
    qint64 writeData(const char* /*data*/, qint64 /*size*/) override { return -1; }

private:
    Segment m_segment;
};

std::unique_ptr<QIODevice> Spool::Segment::open() const
{
    return std::make_unique<Reader>(*this);
}

std::optional<Spool::Segment> Spool::storeStream(QIODevice& stream, Progress& progress)
{
    m_chunk.resize(chunkBytes);
    Segment segment;
    segment.m_offset = m_bytesInFile;
    while (const qint64 bytes = readChunk(stream, m_chunk.data(), progress)) {
        m_isFull = m_isFull || !append(segment, {m_chunk.constData(), bytes});
        if (m_isFull)
            return {};
    }
    segment.m_memoryBytes.squeeze();
    return segment;
}

bool Spool::append(Segment& segment, QByteArrayView bytes)
{
    if (m_bytesInMemory < maxMemoryBytes) {
        segment.m_memoryBytes.append(bytes);
        m_bytesInMemory += bytes.size();
        return true;
    }
    if (!m_file) {
        m_file = std::make_shared<QTemporaryFile>();
        if (!m_file->open())
            return false;
    }
    segment.m_file = m_file;
    segment.m_bytesInFile += bytes.size();
    m_bytesInFile += bytes.size();
    return m_bytesInMemory + m_bytesInFile <= limits::maxSpooledBytes &&
           write(m_file->handle(), bytes.data(), static_cast<std::size_t>(bytes.size())) == bytes.size();
}

Spool::Segment spoolStream(QIODevice& stream, Progress& progress)
{
    if (const std::optional<Spool::Segment> segment = Spool().storeStream(stream, progress))
        return *segment;
    throw ReadError("a piped or compressed input that needs random access exceeds the limit of " +
                    formatByteCount(limits::maxSpooledBytes) +
                    " or the free space in TMPDIR; save it as an uncompressed file");
}

void readToEnd(QIODevice& stream, Progress& progress)
{
    std::array<char, chunkBytes> chunk;
    for (qint64 totalBytes = 0; const qint64 bytes = readChunk(stream, chunk.data(), progress);) {
        totalBytes += bytes;
        if (totalBytes > limits::maxDecompressedBytes)
            throw ReadError("the decompressed size exceeds the limit of " +
                            formatByteCount(limits::maxDecompressedBytes));
    }
}

} // namespace toposcope
