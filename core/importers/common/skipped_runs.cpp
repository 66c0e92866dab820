#include "core/importers/common/skipped_runs.h"
#include "core/util/format.h"

namespace toposcope {

void SkippedRuns::add(const QString& description, const ReadError& error)
{
    if (m_limiter.isExhausted())
        throw ReadError(error);
    if (!m_firstError)
        m_firstError = error;
    constexpr qsizetype maxMessageCount = 5;
    if (m_messages.size() < maxMessageCount)
        m_messages << "Left out " + description + ": " + error.getShortMessage() + '.';
    else
        m_otherDescriptions << description;
}

void SkippedRuns::rethrowFirstError() const
{
    if (m_firstError)
        throw ReadError(*m_firstError);
}

Diagnostics SkippedRuns::getDiagnostics() const
{
    Diagnostics diagnostics;
    for (const QString& message : m_messages)
        diagnostics.addLostRun(message);
    constexpr qsizetype maxListedCount = 20;
    if (!m_otherDescriptions.isEmpty())
        diagnostics.addLostRun(
            "Also left out, as unreadable: " +
            formatList(m_otherDescriptions.mid(0, maxListedCount), m_otherDescriptions.size()) + '.');
    return diagnostics;
}

} // namespace toposcope
