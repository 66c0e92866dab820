#pragma once

#include "core/model/run.h"

#include <QRegularExpression>

#include <algorithm>
#include <memory>
#include <optional>

namespace toposcope {

/// Strong: the problem size is constant as threads are added. Weak: it grows with the thread count.
enum class ScalingKind { Strong, Weak };

/// The content of one file, directory or archive. Immutable after import.
struct Report {
    QString title;
    /// The path that the user opened; empty for standard input and pasted text.
    QString path;
    /// The files on disk that were read.
    QStringList inputFiles;
    std::vector<Run> runs;
    /// True if the runs come from inputs with different titles, and so possibly from different programs.
    bool hasMixedTitles = false;
    std::optional<ScalingKind> declaredScaling;

    std::vector<const Run*> getRunPointers() const
    {
        std::vector<const Run*> pointers(runs.size());
        std::ranges::transform(runs, pointers.begin(), [](const Run& run) { return &run; });
        return pointers;
    }

    /// Returns the index of the run whose name or alias is `text`, or else whose zero-based index it is.
    std::optional<std::size_t> findRun(const QString& text) const
    {
        if (const auto it = std::ranges::find(runs, text, &Run::name); it != runs.end())
            return it - runs.begin();
        if (const auto it = std::ranges::find(runs, text, &Run::alias); !text.isEmpty() && it != runs.end())
            return it - runs.begin();
        bool isNumber = false;
        const std::size_t runIndex = text.toUInt(&isNumber);
        return isNumber && runIndex < runs.size() ? std::optional(runIndex) : std::nullopt;
    }

    /// Returns the first and the last run, unless the names of two runs imply the reverse order: "after"
    /// sorts before "before".
    std::pair<std::size_t, std::size_t> selectRunsToCompare() const
    {
        static const QRegularExpression baselineName(
            "(^|[^a-z])(before|old|base|baseline|ref|reference|orig|original)($|[^a-z])",
            QRegularExpression::CaseInsensitiveOption);
        if (runs.size() == 2 && runs[1].name.contains(baselineName) && !runs[0].name.contains(baselineName))
            return {1, 0};
        return {0, runs.size() - 1};
    }

    /// Returns the run with the most threads, because a scaling study starts with one thread.
    std::size_t getDefaultRunIndex() const
    {
        return static_cast<std::size_t>(std::ranges::max_element(runs, {}, &Run::getObservedThreadCount) -
                                        runs.begin());
    }
};

} // namespace toposcope
