#include "core/io/binary_reader.h"

#include "core/io/archive/decompressor.h"
#include "core/io/profile_limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QFileDevice>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace toposcope {

void checkRange(std::uint64_t offset, std::uint64_t count, std::uint64_t stride, std::uint64_t size)
{
    std::uint64_t byteCount = 0;
    if (offset > size || __builtin_mul_overflow(count, stride, &byteCount) || byteCount > size - offset)
        throw ReadError("the file is cut short or damaged: it refers to data past its end; copy it again");
}

void readDecompressed(QIODevice& file, Progress& progress, const std::function<void(QIODevice&)>& read)
{
    if (!file.isOpen())
        throw ReadError(file.errorString());
    if (!Decompressor::isCompressed(file.peek(4096)))
        return read(file);
    const std::unique_ptr<Decompressor> content = Decompressor::open(file, progress);
    try {
        read(*content);
    } catch (const ReadError&) {
        if (!content->hasFailed()) // otherwise `finish` reports the corruption that caused the error
            throw;
    }
    content->finish();
}

RandomAccessFile::RandomAccessFile(QIODevice& file, Progress& progress)
{
    if (!file.isOpen())
        throw ReadError(file.errorString());
    const auto* diskFile = qobject_cast<QFileDevice*>(&file);
    if (!diskFile || diskFile->handle() < 0 || file.isSequential()) {
        m_copy = spoolStream(file, progress);
        m_size = m_copy.size();
        return;
    }
    m_diskFile = std::make_shared<QFile>();
    const int descriptor = fcntl(diskFile->handle(), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0 || !m_diskFile->open(descriptor, QIODevice::ReadOnly, QFile::AutoCloseHandle))
        throw ReadError(qt_error_string(errno));
    m_size = file.size();
}

std::string_view RandomAccessFile::read(std::uint64_t offset, std::uint64_t count, std::string& buffer) const
{
    checkRange(offset, count, 1, m_size);
    if (count > limits::maxInMemoryBytes)
        throw ReadError("a section is larger than the limit of " + formatByteCount(limits::maxInMemoryBytes));
    buffer.resize(std::max<std::size_t>(buffer.size(), count));
    for (std::uint64_t bytesRead = 0; bytesRead < count;) {
        const qint64 chunkSize = readChunk(buffer.data() + bytesRead, offset + bytesRead, count - bytesRead);
        if (chunkSize <= 0)
            throw ReadError(chunkSize < 0 ? qt_error_string(errno) : "the file shrank while it was read");
        bytesRead += chunkSize;
    }
    return {buffer.data(), count};
}

qint64 RandomAccessFile::readChunk(char* data, std::uint64_t offset, std::uint64_t count) const
{
    if (m_diskFile)
        return pread(m_diskFile->handle(), data, count, static_cast<off_t>(offset));
    const std::unique_ptr<QIODevice> copy = m_copy.open();
    copy->seek(static_cast<qint64>(offset));
    return copy->read(data, static_cast<qint64>(count));
}

} // namespace toposcope
