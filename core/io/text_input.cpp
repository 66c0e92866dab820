#include "core/io/text_input.h"

#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <cstring>

namespace toposcope {
namespace {
// Small enough to stay in the CPU cache between the read and the scan.
constexpr qsizetype textChunkBytes = qsizetype{128} << 10;
} // namespace

TextInput::TextInput(QIODevice& device, Progress& progress) : m_device(device), m_progress(progress)
{
    if (!device.isOpen())
        throw ReadError(device.errorString());
    setRowDeadline(limits::maxTextBytesBetweenRows);
    refill();
    if (m_pendingText.starts_with("\xEF\xBB\xBF"))
        consume(3);
    if (m_pendingText.substr(0, 8).find('\0') != std::string_view::npos)
        throw ReadError("this is not text: it is binary, or UTF-16 without a byte-order mark", 1);
}

bool TextInput::refill()
{
    checkLimits();
    getLineNumber();
    const qsizetype pendingSize = std::ssize(m_pendingText);
    if (pendingSize > 0)
        std::memmove(m_buffer.data(), m_pendingText.data(), m_pendingText.size());
    m_buffer.resize(pendingSize);
    const bool hasNewData = appendChunk();
    m_pendingText = {m_buffer.constData(), static_cast<std::size_t>(m_buffer.size())};
    m_lineCountPosition = m_pendingText.data();
    if (m_rejectsNullBytes)
        rejectNullBytes();
    return hasNewData;
}

void TextInput::rejectNullBytes()
{
    m_rejectsNullBytes = true;
    if (m_pendingText.contains('\0'))
        throw ReadError("the file is corrupt: it contains NUL bytes");
}

std::optional<std::string_view> TextInput::readLine()
{
    std::size_t end = m_pendingText.find('\n');
    while (end == std::string_view::npos && refill())
        end = m_pendingText.find('\n');
    if (m_pendingText.empty())
        return {};
    const std::string_view text = m_pendingText.substr(0, end);
    m_isLastLineUnterminated = end == std::string_view::npos;
    consume(m_isLastLineUnterminated ? text.size() : end + 1);
    return text;
}

std::optional<std::string_view> TextInput::readTerminatedLine()
{
    const std::optional<std::string_view> text = readLine();
    if (m_isLastLineUnterminated)
        throw ReadError("the file is cut short: its last line has no terminator", getLineNumber());
    return text;
}

qint64 TextInput::getLineNumber()
{
    const std::string_view consumedText(m_lineCountPosition, m_pendingText.data());
    for (std::size_t offset = consumedText.find('\n'); offset != std::string_view::npos;
         offset = consumedText.find('\n', offset + 1))
        ++m_lineNumber;
    m_lineCountPosition = m_pendingText.data();
    return m_lineNumber;
}

void TextInput::checkLimits()
{
    if (std::ssize(m_pendingText) > limits::maxLineBytes)
        throw ReadError("a line or tag is longer than the limit of " + formatByteCount(limits::maxLineBytes),
                        getLineNumber());
    if (m_bytesRead > m_rowDeadline) {
        throw ReadError("no table row within the limit of " + formatByteCount(m_maxRowDistance),
                        getLineNumber());
    }
    if (m_bytesRead > limits::maxFileBytes)
        throw ReadError("the input is larger than the limit of " + formatByteCount(limits::maxFileBytes),
                        getLineNumber());
}

bool TextInput::appendChunk()
{
    const qsizetype startOffset = m_buffer.size();
    m_buffer.resize(startOffset + textChunkBytes);
    const qint64 bytes = m_device.read(m_buffer.data() + startOffset, textChunkBytes);
    if (bytes < 0)
        throw ReadError(m_device.errorString(), m_lineNumber);
    m_buffer.resize(startOffset + bytes);
    if (m_bytesRead == 0)
        detectEncoding();
    m_bytesRead += bytes;
    m_progress.advance(bytes);
    convertToUtf8(startOffset);
    normalizeLineEndings(startOffset);
    return bytes > 0;
}

void TextInput::detectEncoding()
{
    const auto encoding = QStringConverter::encodingForData(m_buffer);
    if (encoding && *encoding != QStringConverter::Utf8)
        m_decoder = QStringDecoder(*encoding);
}

void TextInput::convertToUtf8(qsizetype startOffset)
{
    if (!m_decoder.isValid())
        return;
    const QString text = m_decoder(QByteArrayView(m_buffer).sliced(startOffset));
    m_buffer.resize(startOffset);
    m_buffer += QByteArray(m_encoder(text));
}

void TextInput::normalizeLineEndings(qsizetype startOffset)
{
    if (!m_afterCarriageReturn && m_buffer.indexOf('\r', startOffset) < 0)
        return;
    char* const begin = m_buffer.data();
    char* out = begin + startOffset;
    for (const char byte : QByteArrayView(m_buffer).sliced(startOffset)) {
        if (byte != '\n' || !m_afterCarriageReturn)
            *out++ = byte == '\r' ? '\n' : byte;
        m_afterCarriageReturn = byte == '\r';
    }
    m_buffer.resize(out - begin);
}

void readTextFile(const FileSystem& fileSystem, const QString& path, Progress& progress,
                  const std::function<void(TextInput&)>& read)
{
    fileSystem.readFiles({path}, progress, [&](const QString&, QIODevice& file) {
        runWithFileContext(fileSystem.getDisplayName(path), [&] {
            TextInput input(file, progress);
            read(input);
        });
    });
}

} // namespace toposcope
