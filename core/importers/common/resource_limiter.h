#pragma once

#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

namespace toposcope {

/// Throws ReadError if `count` exceeds `limit`. `pluralNoun` names what is counted.
inline void checkLimit(qint64 count, qint64 limit, const char* pluralNoun, qint64 line = 0)
{
    if (count > limit)
        throw ReadError(QString("more %1 than the limit of %2").arg(pluralNoun, formatInteger(limit)), line);
}

/// Enforces the limits that apply to a report as a whole. Throws ReadError if one is exceeded.
class ResourceLimiter {
public:
    void reserveRun(qint64 line) { checkLimit(++m_runCount, limits::maxRunCount, "runs", line); }

    void reserveThread(std::size_t valueCount, qint64 line)
    {
        checkLimit(++m_threadCount, limits::maxThreadCount, "threads", line);
        m_valueCount += static_cast<qint64>(valueCount);
        checkLimit(m_valueCount, limits::maxValueCount, "values (threads times columns)", line);
    }

    /// Returns true once a limit has been exceeded, so that skipping a part of the input would not help.
    bool isExhausted() const
    {
        return m_runCount > limits::maxRunCount || m_threadCount > limits::maxThreadCount ||
               m_valueCount > limits::maxValueCount;
    }

private:
    qint64 m_runCount = 0;
    qint64 m_threadCount = 0;
    qint64 m_valueCount = 0;
};

} // namespace toposcope
