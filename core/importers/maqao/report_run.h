#pragma once

#include "core/model/run.h"
#include "core/util/string_pool.h"

#include <QHash>

#include <span>
#include <string>

namespace toposcope {

/// The link targets of a topology table's thread rows. Most differ only in PID and TID, so each pattern is
/// stored once.
class ThreadLinks {
public:
    /// Appends the next thread's `link`, which may be empty.
    void add(std::string_view link, Id pid, Id tid);
    /// Permutes the threads. `order` contains the previous index of each thread.
    void reorder(const std::vector<Index>& order);

    /// Returns the link of `thread`, or an empty string.
    QString getLink(const Run& run, Index thread) const;
    /// Returns the distinct patterns: prefixes for links to a thread's own page, and other links in full.
    const QStringList& getPatterns() const { return m_patterns; }

private:
    QStringList m_patterns; ///< a trailing `*` is a placeholder for "PID_TID.html"
    std::vector<Index> m_patternIndexByThread;
    StringPool m_encodedPatterns;
    std::string m_pattern; ///< a reused buffer
};

/// Key-value pairs from one of the report's summary files.
using MetadataMap = QHash<QString, QString>;

/// A run during import. Auxiliary files are read in any order, so values that depend on several files are
/// buffered here.
struct ReportRun {
    Run run;
    /// Index among the report's runs, including corrupt ones. MAQAO uses it in file names.
    int runIndex = 0;
    ThreadLinks links = {};

    MetadataMap indexPageValues = {};
    /// From the experiment's CSV and Lua files, and from lscpu.
    MetadataMap variables = {};
    bool hasCategories = false;
    std::vector<float> sampleCounts = {}; ///< per thread, or empty
};

using ReportRuns = std::span<ReportRun>;

} // namespace toposcope
