#pragma once

#include "core/analysis/analysis.h"

namespace toposcope {

/// The summary of a run's analysis, shared by the window, the terminal and the PDF.
struct Verdict {
    struct KeyMetric {
        QString value;
        QString caption;
        QString description;
    };

    bool isNormal = true; ///< true if the data shows no problem
    QString headline;
    /// "16 ranks on cn17 (16 of 76 cores)", the wall time, the CPU model and the profiler, where known.
    QStringList context;
    std::vector<KeyMetric> keyMetrics;
    /// The limitations of the verdict, or an empty string.
    QString caveat;
};

Verdict createVerdict(const Analysis& analysis);

/// Returns the one-line message for a run without findings.
QString formatNoFindingsMessage(const Analysis& analysis);

} // namespace toposcope
