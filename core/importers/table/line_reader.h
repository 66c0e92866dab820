#pragma once

#include "core/io/text_input.h"

#include <deque>
#include <string>

namespace toposcope {

/// Reads lines with lookahead. Supports rewinding until `disableRewind` is called.
class LineReader {
public:
    explicit LineReader(TextInput& input) : m_input(input) {}

    /// Returns the next line, valid until the next call of `readLine` or `peekLine`.
    std::optional<std::string_view> readLine()
    {
        if (!m_isRewindable && m_cursor > 0) {
            m_bufferedLines.erase(m_bufferedLines.begin(),
                                  m_bufferedLines.begin() + static_cast<std::ptrdiff_t>(m_cursor));
            m_cursor = 0;
        }
        const bool isBuffered = m_isRewindable || !m_bufferedLines.empty();
        const std::optional<std::string_view> text = isBuffered ? peekLine(0) : m_input.readLine();
        m_cursor += isBuffered && text ? 1 : 0;
        m_lineNumber += text ? 1 : 0;
        return text;
    }

    /// Returns the line `offset` lines after the next one, without consuming it. Valid until `readLine` has
    /// passed it.
    std::optional<std::string_view> peekLine(std::size_t offset)
    {
        while (m_cursor + offset >= m_bufferedLines.size()) {
            const std::optional<std::string_view> text = m_input.readLine();
            if (!text)
                return {};
            m_bufferedLines.emplace_back(*text);
        }
        return m_bufferedLines[m_cursor + offset];
    }

    /// Returns the 1-based number of the line last returned by `readLine`.
    qint64 getLineNumber() const { return m_lineNumber; }
    /// Returns true if that line ends the input without a line terminator.
    bool isUnterminated() const
    {
        return m_input.isLastLineUnterminated() && m_cursor == m_bufferedLines.size();
    }

    bool isRewindable() const { return m_isRewindable; }
    const std::deque<std::string>& getBufferedLines() const { return m_bufferedLines; }
    /// Makes `readLine` return the line after `lineNumber`.
    void rewindToLine(qint64 lineNumber) { m_cursor = static_cast<std::size_t>(m_lineNumber = lineNumber); }
    void disableRewind() { m_isRewindable = false; }

private:
    TextInput& m_input;
    std::deque<std::string> m_bufferedLines;
    std::size_t m_cursor = 0;
    qint64 m_lineNumber = 0;
    bool m_isRewindable = true;
};

} // namespace toposcope
