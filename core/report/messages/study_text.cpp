#include "core/report/messages/study_text.h"

#include "core/model/display_names.h"
#include "core/report/messages/scaling_text.h"
#include "core/report/messages/thread_text.h"
#include "core/util/format.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>

namespace toposcope {
namespace {

using Entry = ScalingStudy::Entry;

QString formatRanksByThreads(const RunConfiguration& configuration)
{
    return formatInteger(configuration.processCount) + " × " +
           formatInteger(configuration.getThreadsPerProcess());
}

bool isUniformConfiguration(const RunConfiguration& configuration)
{
    return configuration.computeThreadCount ==
           configuration.processCount * configuration.getThreadsPerProcess();
}

/// Formats `configuration` in the notation of `largestConfiguration`, so that all runs of a study are
/// consistent.
QString formatConfigurationInStudy(const RunConfiguration& configuration,
                                   const RunConfiguration& largestConfiguration, bool isHybrid)
{
    if (isUniformConfiguration(configuration) &&
        (isHybrid || (largestConfiguration.processCount > 1 &&
                      largestConfiguration.computeThreadCount > largestConfiguration.processCount)))
        return formatRanksByThreads(configuration);
    return configuration.computeThreadCount == 1 && largestConfiguration.processCount > 1
               ? "1 rank"
               : formatConfiguration(configuration);
}

/// Returns true for a name such as "run_3", or one that only encodes the configuration: "R2x4", "8T",
/// "064-ranks".
bool hasGenericName(const Entry& entry)
{
    static const QRegularExpression numberedRunPattern(R"(^run[_ ]?\d+$)");
    static const QRegularExpression sizePattern(
        R"(^(?:run|r|t|n|np|p)?[ _=-]?(\d+)(?:x(\d+))?[ _-]?(?:t|p|ranks?|threads?|procs?|cores?)?$)",
        QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = sizePattern.match(entry.run->name);
    const Index firstNumber = match.captured(1).toUInt();
    const bool matchesConfiguration =
        match.captured(2).isEmpty()
            ? firstNumber == entry.configuration.computeThreadCount
            : firstNumber == entry.configuration.processCount &&
                  match.captured(2).toUInt() == entry.configuration.getThreadsPerProcess();
    return matchesConfiguration || entry.run->name.contains(numberedRunPattern);
}

using LocationKind = StragglerRecurrence::LocationKind;

QString getLocationNoun(LocationKind locationKind)
{
    static const QStringList nouns = {"rank", "thread", "node", "CPU"};
    return nouns[static_cast<int>(locationKind)];
}

/// Returns a phrase such as "rank 3", "CPUs 22 and 24" or "the same 64 ranks".
QString formatRecurringLocation(const StragglerRecurrence::RecurringLocation& location)
{

    if (location.locations.size() > maxListedNumberCount)
        return "the same " +
               formatCount(std::ssize(location.locations), getLocationNoun(location.locationKind));
    QStringList names;
    for (const StragglerRecurrence::Location& value : location.locations)
        names << (std::holds_alternative<int>(value) ? QString::number(std::get<int>(value))
                                                     : std::get<QString>(value));
    return getLocationNoun(location.locationKind) + (names.size() > 1 ? "s " : " ") + formatList(names);
}

QString formatStragglerRecurrence(const ScalingStudy& study)
{
    if (!study.stragglers || study.entries.front().configuration.computeThreadCount < 2)
        return {};
    const StragglerRecurrence& recurrence = *study.stragglers;
    if (recurrence.slowestThreads.empty())
        return "No run has a straggler.";
    if (recurrence.slowestThreads.size() == 1) {
        const auto [index, thread] = recurrence.slowestThreads.front();
        const Run& run = *study.entries[index].run;
        return "Only " + formatRunName(study, index) +
               " has a straggler: " + formatQualifiedName(run, getDisplayElement(run, thread)) + '.';
    }
    const bool isInAllRuns = recurrence.slowestThreads.size() == study.entries.size();
    const QString allRunsText =
        study.entries.size() == 2 ? "Both runs" : "All " + formatCount(std::ssize(study.entries), "run");
    const QString prefix = (isInAllRuns ? allRunsText
                                        : formatInteger(std::ssize(recurrence.slowestThreads)) + " of " +
                                              formatCount(std::ssize(study.entries), "run")) +
                           " have a straggler";
    QStringList varyingNouns;
    std::ranges::transform(recurrence.varyingKinds, std::back_inserter(varyingNouns), getLocationNoun);
    QStringList recurringNames;
    for (const StragglerRecurrence::RecurringLocation& location : recurrence.recurringLocations) {
        recurringNames << formatRecurringLocation(location) +
                              (location.runCount < recurrence.slowestThreads.size()
                                   ? " (in " + formatInteger(static_cast<qint64>(location.runCount)) +
                                         " of them)"
                                   : "");
    }
    if (recurringNames.isEmpty() && varyingNouns.isEmpty())
        return prefix + ", but neither ranks nor pinned CPUs tell whether it is the same one.";
    if (recurringNames.isEmpty())
        return prefix + ", and it moves: its " + formatList(varyingNouns) +
               (varyingNouns.size() > 1 ? " change" : " changes") + " from run to run.";
    return prefix + ", and it stays with " + recurringNames.join(" and with ") +
           (varyingNouns.isEmpty() ? ""
                                   : ", while its " + formatList(varyingNouns) +
                                         (varyingNouns.size() > 1 ? " change" : " changes")) +
           '.';
}

/// Returns a sentence on the component in which run `slowIndex` differs most from run `fastIndex`.
QString formatRunDifference(const ScalingStudy& study, std::size_t fastIndex, std::size_t slowIndex)
{
    const std::optional<TimeComponent> component = study.findMainDifference(fastIndex, slowIndex);
    const std::optional<TimeBreakdown>& fastBreakdown = study.entries[fastIndex].breakdown;
    const std::optional<TimeBreakdown>& slowBreakdown = study.entries[slowIndex].breakdown;
    if (!component || !fastBreakdown || !slowBreakdown)
        return {};
    return QString("The slowest, %1, differs most in %2: %3, against %4 in %5.")
        .arg(formatRunName(study, slowIndex), createComponentNames(study).getPhrase(*component),
             formatSeconds(getComponentSeconds(*slowBreakdown, *component)),
             formatSeconds(getComponentSeconds(*fastBreakdown, *component)), formatRunName(study, fastIndex));
}

StudyText formatRepeatsStudy(const ScalingStudy& study)
{
    const RepeatSpread& spread = study.entries.front().repeats;
    const auto slowestEntry = std::ranges::max_element(study.entries, {}, &Entry::durationSeconds);
    StudyText text;

    const QString repeatsText = formatCount(std::ssize(study.entries), "repeat");
    text.headline =
        spread.getRange() == 0
            ? repeatsText + " take " + formatSeconds(spread.medianSeconds) + " each"
            : QString("%1 take %2 to %3: a spread of %4 of their median, %5")
                  .arg(repeatsText, formatSeconds(spread.minSeconds), formatSeconds(spread.maxSeconds),
                       formatFraction(spread.getRange() / spread.medianSeconds),
                       formatSeconds(spread.medianSeconds));
    if (study.hasIgnoredSizes)
        text.details << "The settings ask for different sizes, but every run got " +
                            formatConfiguration(slowestEntry->configuration) +
                            ": the launch command or the program ignores them.";
    text.details << formatStragglerRecurrence(study)
                 << formatRunDifference(study, study.fastestIndex,
                                        static_cast<std::size_t>(slowestEntry - study.entries.begin()));
    return text;
}

StudyText formatTwoVariantStudy(const ScalingStudy& study)
{
    const auto [beforeIndex, afterIndex] = study.getVariantPair();
    const RunChange change{study.entries[beforeIndex], study.entries[afterIndex]};
    const ComponentNames names = createComponentNames(study);
    const std::vector<TimeComponent> changedComponents = change.getChangedComponents();
    StudyText text;
    text.headline = QString("%1 takes %2 %3 (%4 to %5)")
                        .arg(formatRunName(study, afterIndex), formatRelativeChange(change),
                             formatRunName(study, beforeIndex), formatSeconds(change.before.durationSeconds),
                             formatSeconds(change.after.durationSeconds));
    if (const QString insignificanceReason = formatInsignificanceReason(change);
        !insignificanceReason.isEmpty())
        text.headline += ", " + insignificanceReason;
    else if (!changedComponents.empty())
        text.headline += ": " + formatComponentChange(change, changedComponents.front(), names);
    text.details = {formatSecondaryChanges(change, names), formatStragglerRecurrence(study)};
    text.notes = createChangeNotes(change, study.relativeThreshold);
    return text;
}

StudyText formatMultiVariantStudy(const ScalingStudy& study)
{
    std::vector<std::size_t> sortedIndices = study.medianRuns;
    std::ranges::stable_sort(sortedIndices, {},
                             [&](std::size_t index) { return study.entries[index].durationSeconds; });
    const Entry& fastestEntry = study.entries[sortedIndices.front()];
    const RunChange runnerUpChange{fastestEntry, study.entries[sortedIndices[1]]};
    StudyText text;
    text.headline =
        QString("%1 is the fastest of %2 (%3), and %4 the slowest (%5)")
            .arg(formatRunName(study, sortedIndices.front()),
                 formatCount(std::ssize(sortedIndices), study.isHybrid ? "split" : "variant"),
                 formatSeconds(fastestEntry.durationSeconds), formatRunName(study, sortedIndices.back()),
                 formatSeconds(study.entries[sortedIndices.back()].durationSeconds));
    const QString insignificanceReason = formatInsignificanceReason(runnerUpChange);
    text.details = {
        QString("The next, %1, takes %2 the fastest%3.")
            .arg(formatRunName(study, sortedIndices[1]), formatRelativeChange(runnerUpChange),
                 insignificanceReason.isEmpty() ? insignificanceReason : ", " + insignificanceReason),
        formatRunDifference(study, sortedIndices.front(), sortedIndices.back()),
        formatStragglerRecurrence(study)};
    text.notes = createChangeNotes(runnerUpChange, study.relativeThreshold);
    return text;
}

StudyText formatStudyByKind(const ScalingStudy& study)
{
    if (const std::optional<std::size_t> emptyRun = study.findEmptyRun())
        return {{},
                "The runs cannot be compared, as " + shortenFunctionName(study.entries[*emptyRun].run->name) +
                    " took no measurable time"};
    if (study.isScaling())
        return formatScalingStudy(study);
    if (study.kind == StudyKind::Repeats)
        return formatRepeatsStudy(study);
    return study.medianRuns.size() == 2 ? formatTwoVariantStudy(study) : formatMultiVariantStudy(study);
}

QStringList createStudyNotes(const ScalingStudy& study)
{
    QStringList notes;
    if (study.kind == StudyKind::Variants && study.medianRuns.size() < study.entries.size())
        notes << "A variant with repeats is judged by its run of median length.";
    if (study.isScaling() && study.medianRuns.size() < study.entries.size()) {
        const auto getRelativeSpread = [](const Entry& entry) {
            return entry.repeats.medianSeconds > 0 ? entry.repeats.getRange() / entry.repeats.medianSeconds
                                                   : 0;
        };
        notes << "Repeats of one configuration differ by up to " +
                     formatFraction(
                         getRelativeSpread(std::ranges::max(study.entries, {}, getRelativeSpread))) +
                     '.';
    }
    const auto incompleteRunCount = std::ranges::count_if(study.entries, [](const Entry& entry) {
        return entry.configuration.processCount > entry.run->getProcessCount();
    });
    if (incompleteRunCount > 0)
        notes << "In " + formatCount(incompleteRunCount, "run") +
                     " the profiler missed ranks. They are taken to be like the others.";
    if (study.isScaling() && study.report->hasMixedTitles)
        notes << "The runs come from reports with different titles: speed-ups hold only if they run the same "
                 "program.";
    if (std::ranges::any_of(study.entries,
                            [](const Entry& entry) { return !entry.breakdown && entry.durationSeconds > 0; }))
        notes << "A run whose threads come and go has no budget, and its size counts every thread that it "
                 "started.";
    return notes + createComparabilityNotes(study.report->getRunPointers(), study.durationSource,
                                            study.hasUsefulTime);
}

} // namespace

QString formatConfiguration(const RunConfiguration& configuration)
{
    if (configuration.processCount == 1)
        return formatCount(configuration.computeThreadCount, "thread");
    if (configuration.computeThreadCount == configuration.processCount)
        return formatCount(configuration.processCount, "rank");
    return isUniformConfiguration(configuration)
               ? formatRanksByThreads(configuration)
               : formatCount(configuration.computeThreadCount, "thread") + " in " +
                     formatCount(configuration.processCount, "rank");
}

QString formatConfiguration(const ScalingStudy& study, const RunConfiguration& configuration)
{
    return formatConfigurationInStudy(configuration, study.entries[study.largestIndex].configuration,
                                      study.isHybrid);
}

QString getComputeUnitNoun(const ScalingStudy& study)
{
    return study.isSizedByRanks() ? "rank" : "thread";
}

QStringList createRunLabels(const ScalingStudy& study)
{
    QHash<QString, qsizetype> runCountByLabel;
    QStringList labels;
    for (const Entry& entry : study.entries) {
        labels << formatConfiguration(study, entry.configuration);
        ++runCountByLabel[labels.back()];
    }
    for (qsizetype index = 0; index < labels.size(); ++index) {
        const Entry& entry = study.entries[static_cast<std::size_t>(index)];
        const QString& name = entry.run->name;
        if (!hasGenericName(entry) || runCountByLabel.size() == 1)
            labels[index] = name;
        else if (runCountByLabel[labels[index]] > 1)
            labels[index] += " (" + name + ')';
    }
    return labels;
}

QString formatRunName(const ScalingStudy& study, std::size_t runIndex)
{
    const Entry& entry = study.entries[runIndex];
    const bool hasSingleConfiguration = std::ranges::all_of(study.entries, [&](const Entry& otherEntry) {
        return otherEntry.configuration == entry.configuration;
    });
    if (hasSingleConfiguration)
        return shortenFunctionName(entry.run->name);
    const bool isShared = std::ranges::any_of(study.entries, [&](const Entry& otherEntry) {
        return otherEntry.configuration == entry.configuration && otherEntry.repeatGroup != entry.repeatGroup;
    });
    return formatConfiguration(study, entry.configuration) +
           (isShared ? " (" + shortenFunctionName(entry.run->name) + ')' : QString());
}

QString formatStudyHeading(const ScalingStudy& study)
{
    static const QStringList kindNames = {"strong scaling", "weak scaling", "repeats of one configuration",
                                          "variants of one size"};
    const QString sourceText = !study.isKindUndeclared()                                ? ""
                               : study.kindSource == ScalingStudy::KindSource::Inferred ? " (inferred)"
                                                                                        : " (assumed)";
    return formatCount(std::ssize(study.entries), "run") + ", " + kindNames[static_cast<int>(study.kind)] +
           sourceText;
}

ComponentNames createComponentNames(const ScalingStudy& study)
{
    return ComponentNames(study.hasUsefulTime);
}

StudyText formatStudy(const ScalingStudy& study)
{
    StudyText text = formatStudyByKind(study);
    text.isNormal = study.isNormal();
    text.heading = formatStudyHeading(study);
    text.details.removeAll(QString());
    text.notes += createStudyNotes(study);
    return text;
}

} // namespace toposcope
