#pragma once

#include "core/importers/common/resource_limiter.h"
#include "core/io/read_error.h"
#include "core/model/diagnostics.h"

#include <QStringList>
#include <optional>

namespace toposcope {

/// Records the unreadable runs of a report, so that the other runs can still be opened.
class SkippedRuns {
public:
    explicit SkippedRuns(const ResourceLimiter& limiter) : m_limiter(limiter) {}

    /// Calls `readRun`. If that throws ReadError, records the run `name` and returns false. Rethrows if a
    /// resource limit is exceeded: such a report is rejected, not truncated to the runs that fit.
    template <typename Function>
    bool tryRead(const QString& name, const Function& readRun)
    {
        try {
            readRun();
            return true;
        } catch (const ReadError& error) {
            add("the run " + name, error);
            return false;
        }
    }
    /// Records that `error` made `description`, such as "the run np4", unreadable. Throws like `tryRead`.
    void add(const QString& description, const ReadError& error);

    /// Throws the first recorded error, if there is one. Call it if no run was readable.
    void rethrowFirstError() const;
    /// Returns the diagnostics to merge into any one of the readable runs.
    Diagnostics getDiagnostics() const;

private:
    const ResourceLimiter& m_limiter;
    std::optional<ReadError> m_firstError;
    QStringList m_messages;
    QStringList m_otherDescriptions; ///< of the runs beyond those in `m_messages`
};

} // namespace toposcope
