#pragma once

#include <QString>

#include <exception>

namespace toposcope {

/// An error in the input. Inner layers set the cause and the line; outer layers add the file.
class ReadError : public std::exception {
public:
    explicit ReadError(QString cause, qint64 line = 0);

    /// Returns a copy that names `file`, unless the error already names a file.
    ReadError withFileName(const QString& file) const;
    /// Returns "FILE, line N: cause".
    QString getMessage() const;
    /// Like `getMessage`, but without the file's directory, for messages that are exported.
    QString getShortMessage() const;
    /// Returns the diagnostic message for a skipped auxiliary file, whose failure is not fatal.
    QString formatSkippedNote() const { return "Left out " + getShortMessage() + '.'; }
    const char* what() const noexcept override { return m_what.constData(); }

private:
    QString m_cause;
    qint64 m_line;
    QString m_file;
    QByteArray m_what;
};

/// Throws the ReadError for a file that violates an invariant of its format.
[[noreturn]] inline void throwCorruptFile(const QString& violation)
{
    throw ReadError("the file is damaged: " + violation + "; copy it again");
}

/// Returns `text` quoted, escaped and truncated for use in a message.
QString quoteExcerpt(std::string_view text);

/// Calls `read`, and adds `file` to any ReadError that it throws.
template <typename Function>
auto runWithFileContext(const QString& file, const Function& read)
{
    try {
        return read();
    } catch (ReadError& error) {
        error = error.withFileName(file); // assigned in place, so that a derived error keeps its type
        throw;
    }
}

} // namespace toposcope
