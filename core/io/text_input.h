#pragma once

#include "core/io/file_system.h"
#include "core/io/progress.h"

#include <QIODevice>
#include <QStringConverter>

#include <functional>
#include <optional>
#include <string_view>

namespace toposcope {

/// A sliding window over a device, decoded to UTF-8 with LF line endings. Throws ReadError if the input is
/// unreadable or exceeds a limit.
class TextInput {
public:
    TextInput(QIODevice& device, Progress& progress);

    /// Returns the unconsumed text, valid until the next `refill`.
    std::string_view getPendingText() const { return m_pendingText; }
    void consume(std::size_t bytes) { m_pendingText.remove_prefix(bytes); }
    /// Appends to the pending text. Returns false at the end of the input.
    bool refill();

    /// Returns the next line without its terminator, valid until the next call.
    std::optional<std::string_view> readLine();
    /// Like `readLine`, but throws ReadError if the input ends within the line.
    std::optional<std::string_view> readTerminatedLine();
    /// Returns true if the input ended within the line last read.
    bool isLastLineUnterminated() const { return m_isLastLineUnterminated; }
    /// Returns the 1-based line number at which the pending text starts.
    qint64 getLineNumber();

    /// Makes reading throw ReadError unless this is called again within `bytes`.
    void setRowDeadline(qint64 bytes)
    {
        m_maxRowDistance = bytes;
        m_rowDeadline = m_bytesRead + bytes;
    }

    /// Throws ReadError, now or in a later read, if the text contains a NUL byte, as a zeroed disk block
    /// does.
    void rejectNullBytes();

private:
    void checkLimits();
    bool appendChunk();
    void detectEncoding();
    void convertToUtf8(qsizetype startOffset);
    void normalizeLineEndings(qsizetype startOffset);

    QIODevice& m_device;
    Progress& m_progress;
    QByteArray m_buffer;
    std::string_view m_pendingText;
    QStringDecoder m_decoder;
    QStringEncoder m_encoder{QStringConverter::Utf8};
    const char* m_lineCountPosition = nullptr;
    qint64 m_lineNumber = 1;
    qint64 m_bytesRead = 0;
    qint64 m_maxRowDistance = 0;
    qint64 m_rowDeadline = 0;
    bool m_afterCarriageReturn = false;
    bool m_isLastLineUnterminated = false;
    bool m_rejectsNullBytes = false;
};

/// Calls `read` with the text of `path`, and adds the file's name to any ReadError.
void readTextFile(const FileSystem& fileSystem, const QString& path, Progress& progress,
                  const std::function<void(TextInput&)>& read);

} // namespace toposcope
