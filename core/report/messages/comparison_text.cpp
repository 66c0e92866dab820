#include "core/report/messages/comparison_text.h"

#include "core/model/display_names.h"
#include "core/report/messages/finding_text.h"
#include "core/report/messages/study_text.h"
#include "core/report/messages/thread_text.h"
#include "core/util/format.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

bool hasUsefulTime(const Comparison& comparison)
{
    return comparison.after.primaryMetric->metric.key == metric::usefulTime;
}

/// Returns the noun for a paired thread: "rank", "process" or "thread".
QString getPairNoun(const Comparison& comparison)
{
    return getComputeUnitNoun(*comparison.after.run, comparison.after.roles);
}

QString formatComparisonHeadline(const Comparison& comparison)
{
    const RunChange& change = comparison.change;
    QString text = QString("The run takes %1 before (%2 to %3)")
                       .arg(formatRelativeChange(change), formatSeconds(change.before.durationSeconds),
                            formatSeconds(change.after.durationSeconds));
    if (change.before.configuration != change.after.configuration)
        text += " on " + formatConfiguration(change.after.configuration) + " instead of " +
                formatConfiguration(change.before.configuration);
    if (const QString insignificanceReason = formatInsignificanceReason(change);
        !insignificanceReason.isEmpty())
        return text + ", " + insignificanceReason;
    const std::vector<TimeComponent> changedComponents = change.getChangedComponents();
    return changedComponents.empty() ? text
                                     : text + ": " +
                                           formatComponentChange(change, changedComponents.front(),
                                                                 createComponentNames(comparison));
}

/// Returns a phrase such as "on CPUs 22, 24 and 26" or "rank 3"; empty for more than six `threads`.
QString formatSlowPairNames(const Comparison& comparison, const std::vector<Index>& threads)
{

    const Run& run = *comparison.after.run;
    const bool isByCpu = comparison.pairing.criterion == ThreadPairing::MatchCriterion::Cpu &&
                         run.getNodeCount() == 1 && std::ranges::none_of(threads, [&](Index thread) {
                             return run.placement.getMostUsedCpu(thread, Placement::pinnedShare) == noCpu;
                         });
    if (threads.size() > maxListedNumberCount)
        return {};
    if (isByCpu)
        return "on " + formatCpuList(run, threads);
    QStringList names;
    for (const Index thread : threads)
        names << formatQualifiedName(run, getDisplayElement(run, thread));
    return formatList(names);
}

QString formatSlowPairs(const Comparison& comparison)
{
    const Comparison::SlowPairs slowPairs = comparison.findSlowPairs();
    const QString noun = getPairNoun(comparison);
    const auto formatCountWithVerb = [&](std::size_t count) {
        return formatCount(static_cast<qint64>(count), noun) + (count == 1 ? " is" : " are");
    };
    QStringList clauses;
    if (!slowPairs.slowInBoth.empty()) {
        const QString names = formatSlowPairNames(comparison, slowPairs.slowInBoth);
        clauses << (slowPairs.slowInBoth.size() == 1
                        ? "the same " + noun + " is"
                        : "the same " + formatCountWithVerb(slowPairs.slowInBoth.size())) +
                       " slow both times" + (names.isEmpty() ? "" : " (" + names + ')');
    }
    if (slowPairs.onlyBeforeCount > 0)
        clauses << formatCountWithVerb(slowPairs.onlyBeforeCount) + " no longer slow";
    if (slowPairs.onlyAfterCount > 0)
        clauses << formatCountWithVerb(slowPairs.onlyAfterCount) + " newly slow";
    return clauses.isEmpty() ? QString() : capitalize(formatList(clauses)) + '.';
}

} // namespace

ComparisonText formatComparison(const Comparison& comparison)
{
    const RunChange& change = comparison.change;
    ComparisonText text;
    text.headline = formatComparisonHeadline(comparison);
    text.isNormal = !change.isRegression();
    text.details = {formatSecondaryChanges(change, createComponentNames(comparison)),
                    formatPairing(comparison) + '.', formatSlowPairs(comparison)};
    text.details.removeAll(QString());
    text.notes = createChangeNotes(change, comparison.after.relativeThreshold) +
                 createComparabilityNotes(std::array{comparison.before.run.get(), comparison.after.run.get()},
                                          comparison.after.durationSource, hasUsefulTime(comparison));
    return text;
}

ComponentNames createComponentNames(const Comparison& comparison)
{
    return ComponentNames(hasUsefulTime(comparison));
}

QString formatPairing(const Comparison& comparison)
{
    static const QStringList criterionNames = {"", "rank", "the CPU that they were pinned to", "their IDs",
                                               "their position in the process"};
    const ThreadPairing& pairing = comparison.pairing;
    if (pairing.pairCount == 1)
        return "Each run has one working thread";
    if (pairing.criterion == ThreadPairing::MatchCriterion::Rank &&
        areProcessesSingleThreaded(*comparison.after.run, comparison.after.roles) &&
        areProcessesRanks(*comparison.after.run))
        return formatCount(pairing.pairCount, "rank") + " are paired by their numbers";
    if (pairing)
        return formatCount(pairing.pairCount, getPairNoun(comparison)) + " are paired by " +
               criterionNames[static_cast<int>(pairing.criterion)];
    const bool haveSameConfiguration =
        comparison.change.before.configuration == comparison.change.after.configuration;
    return (haveSameConfiguration ? "Neither ranks nor pinned CPUs tell which process is which"
                                  : "The runs differ in shape") +
           QString(", so the threads are compared as distributions");
}

std::vector<FindingStatusGroup> groupFindingsByStatus(const Comparison& comparison)
{
    std::vector<FindingStatusGroup> groups;
    const auto addGroup = [&](const QString& heading, const Analysis& analysis,
                              const std::vector<const Finding*>& findings) {
        QStringList lines;
        for (const Finding* finding : findings) {
            const FindingText text = formatFinding(analysis, *finding);
            lines << text.title + (text.location.isEmpty() ? "" : ", " + text.location) +
                         (text.cost.isEmpty() ? "" : " (" + text.cost + ')');
        }
        if (!lines.isEmpty())
            groups.push_back({heading, lines});
    };
    addGroup("Findings that went", comparison.before, comparison.getResolvedFindings());
    addGroup("Findings that stayed", comparison.after, comparison.getUnchangedFindings());
    addGroup("Findings that came", comparison.after, comparison.getNewFindings());
    return groups;
}

Column createDeltaColumn(const Comparison& comparison)
{
    Column change{{"change", "Change in " + comparison.after.primaryMetric->metric.formatInlineLabel(), "s",
                   "After minus before, for paired threads."},
                  comparison.computeThreadDeltas()};
    change.metric.mayBeNegative = true;
    return change;
}

} // namespace toposcope
