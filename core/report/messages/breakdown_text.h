#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/comparison/comparison.h"

#include <QStringList>

#include <span>

namespace toposcope {

struct BreakdownEntry {
    TimeComponent component;
    QString label; ///< such as "imbalance"
    double seconds;
    QString description;
};

/// Returns a name such as "MPI" or "locks" for each of `activities`, or "waiting" for an unclassified one.
QStringList getRuntimeNames(std::span<const Activity> activities);
/// Returns a name such as "wall time".
QString getDurationSourceName(DurationSource source);

/// Returns the components in order, or none if the run has no time breakdown.
std::vector<BreakdownEntry> createBreakdownEntries(const Analysis& analysis);

// Text that is shared by studies and comparisons.

/// The names of the time breakdown components in runs that are compared.
class ComponentNames {
public:
    explicit ComponentNames(bool hasUsefulTime) : m_hasUsefulTime(hasUsefulTime) {}

    /// Returns the name for a legend or a table: "useful", "communication overhead".
    QString getLabel(TimeComponent component) const;
    /// Returns the name for a sentence: "mean useful time", "communication overhead".
    QString getPhrase(TimeComponent component) const;

private:
    bool m_hasUsefulTime;
};

/// Formats `ratio` with one decimal below 100, and as an integer from there: "2.8", "240".
QString formatMultiple(double ratio);
/// Formats `fraction` as a percentage, with decimals where rounding would give 0% or 100% or lose precision.
QString formatFraction(double fraction);
/// Returns the phrase between "takes" and the earlier run: "8% less time than", "2.6 times as long as".
QString formatRelativeChange(const RunChange& change);
/// Returns a phrase such as "within the noise of measuring", or an empty string for a significant change.
QString formatInsignificanceReason(const RunChange& change);
/// Returns a clause such as "imbalance fell from 7.92 s to 1.43 s".
QString formatComponentChange(const RunChange& change, TimeComponent component, const ComponentNames& names);
/// Returns a sentence on the changed components other than the main one, or an empty string.
QString formatSecondaryChanges(const RunChange& change, const ComponentNames& names);

/// Returns notes on what is not comparable among `runs`, and on what their durations exclude.
QStringList createComparabilityNotes(std::span<const Run* const> runs, DurationSource source,
                                     bool hasUsefulTime);
/// Returns caveats on the significance of `change`.
QStringList createChangeNotes(const RunChange& change, double relativeThreshold);

} // namespace toposcope
