#include "core/io/read_error.h"

#include "core/util/format.h"

namespace toposcope {

ReadError::ReadError(QString cause, qint64 line)
    : m_cause(std::move(cause)), m_line(line), m_what(getMessage().toUtf8())
{
}

ReadError ReadError::withFileName(const QString& file) const
{
    ReadError error = *this;
    if (m_file.isEmpty()) {
        error.m_file = file;
        error.m_what = error.getMessage().toUtf8();
    }
    return error;
}

QString ReadError::getMessage() const
{
    QStringList location;
    if (!m_file.isEmpty())
        location << m_file;
    if (m_line > 0)
        location << "line " + QString::number(m_line);
    return escapeUnprintable(location.isEmpty() ? m_cause : location.join(", ") + ": " + m_cause);
}

QString ReadError::getShortMessage() const
{
    return ReadError(m_cause, m_line).withFileName(m_file.section('/', -1)).getMessage();
}

QString quoteExcerpt(std::string_view text)
{
    constexpr std::size_t maxExcerptLength = 60;
    return '"' + decodeInputText(text.substr(0, maxExcerptLength)) +
           (text.size() > maxExcerptLength ? "…\"" : "\"");
}

} // namespace toposcope
