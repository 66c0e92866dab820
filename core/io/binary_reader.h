#pragma once

#include "core/io/spool.h"

#include <QFile>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

namespace toposcope {

/// Returns the number at `bytes`, which may be unaligned. The caller checks the bounds.
template <typename Number>
Number decodeNumber(const char* bytes, std::endian order)
{
    Number number{};
    if (order == std::endian::native) {
        std::memcpy(&number, bytes, sizeof number);
        return number;
    }
    std::array<char, sizeof number> reversed{};
    std::reverse_copy(bytes, bytes + sizeof number, reversed.begin());
    return std::bit_cast<Number>(reversed);
}

/// Throws ReadError unless `count` items of `stride` bytes, from `offset` on, lie within `size` bytes.
void checkRange(std::uint64_t offset, std::uint64_t count, std::uint64_t stride, std::uint64_t size);

/// Reads binary data by offset or sequentially. An out-of-range access throws ReadError.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes, std::endian order = std::endian::little)
        : m_bytes(bytes), m_order(order)
    {
    }

    std::uint64_t size() const { return m_bytes.size(); }
    bool isAtEnd() const { return m_position == size(); }
    std::string_view getBytes(std::uint64_t offset, std::uint64_t count, std::uint64_t stride = 1) const
    {
        checkRange(offset, count, stride, size());
        return m_bytes.substr(offset, count * stride);
    }
    /// Returns a reader for `count` records of `stride` bytes. Call it before a loop to validate `count`.
    ByteReader getSlice(std::uint64_t offset, std::uint64_t count, std::uint64_t stride = 1) const
    {
        return ByteReader(getBytes(offset, count, stride), m_order);
    }
    template <typename Number>
    Number readAt(std::uint64_t offset) const
    {
        return decodeNumber<Number>(getBytes(offset, sizeof(Number)).data(), m_order);
    }

    std::string_view readBytes(std::uint64_t count, std::uint64_t stride = 1)
    {
        const std::string_view result = getBytes(m_position, count, stride);
        m_position += result.size();
        return result;
    }
    template <typename Number>
    Number readNext()
    {
        return decodeNumber<Number>(readBytes(sizeof(Number)).data(), m_order);
    }
    /// Reads the length of a list whose items take at least `minItemBytes` each, and validates it against the
    /// remaining size.
    std::uint32_t readCount(std::uint64_t minItemBytes)
    {
        const auto count = readNext<std::uint32_t>();
        checkRange(m_position, count, minItemBytes, size());
        return count;
    }

private:
    std::string_view m_bytes;
    std::endian m_order;
    std::uint64_t m_position = 0;
};

/// Calls `read` with the decompressed content of `file`. The loader does this for an input file, but not for
/// files that an importer opens beside it or inside it.
void readDecompressed(QIODevice& file, Progress& progress, const std::function<void(QIODevice&)>& read);

/// Thread-safe random access to a file. A file on disk is read in place; any other device is copied. The
/// object and its copies stay valid after `file` is closed.
class RandomAccessFile {
public:
    /// Throws ReadError.
    RandomAccessFile(QIODevice& file, Progress& progress);

    std::uint64_t size() const { return m_size; }
    /// Returns a view that is valid until `buffer` is reused. Throws ReadError if the range is outside the
    /// file or above the memory limit.
    std::string_view read(std::uint64_t offset, std::uint64_t count, std::string& buffer) const;

private:
    qint64 readChunk(char* data, std::uint64_t offset, std::uint64_t count) const;

    std::shared_ptr<QFile> m_diskFile; ///< null if the content is in `m_copy`
    Spool::Segment m_copy;
    std::uint64_t m_size = 0;
};

} // namespace toposcope
