#pragma once

#include "core/io/progress.h"

#include <QIODevice>
#include <QTemporaryFile>

#include <memory>
#include <optional>

namespace toposcope {

/// Stores stream data for random access: first in memory, then in an unnamed temporary file.
class Spool {
public:
    class Segment {
    public:
        qint64 size() const { return m_memoryBytes.size() + m_bytesInFile; }
        /// Thread-safe. The returned device may outlive the spool.
        std::unique_ptr<QIODevice> open() const;

    private:
        friend Spool;
        class Reader;

        QByteArray m_memoryBytes; ///< the first bytes of the segment
        std::shared_ptr<QTemporaryFile> m_file;
        qint64 m_offset = 0;
        qint64 m_bytesInFile = 0;
    };

    /// Reads `stream` to its end. Returns nullopt, with `stream` partly read, if the spool or the disk is
    /// full. Throws ReadError if `stream` fails. `progress` is used only for cancellation.
    std::optional<Segment> storeStream(QIODevice& stream, Progress& progress);

private:
    bool append(Segment& segment, QByteArrayView bytes);

    QByteArray m_chunk;
    qint64 m_bytesInMemory = 0;
    qint64 m_bytesInFile = 0;
    bool m_isFull = false;
    std::shared_ptr<QTemporaryFile> m_file;
};

/// Returns a seekable copy of the rest of `stream`. Throws ReadError.
Spool::Segment spoolStream(QIODevice& stream, Progress& progress);

/// Reads `stream` to its end, where checksums are verified. Throws ReadError.
void readToEnd(QIODevice& stream, Progress& progress);

} // namespace toposcope
