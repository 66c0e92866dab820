#include "core/report/messages/scaling_text.h"

#include "core/report/messages/study_text.h"
#include "core/util/format.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace toposcope {
namespace {

using Entry = ScalingStudy::Entry;

QString formatScalingEfficiency(const ScalingStudy& study, const Entry& entry)
{
    return formatFraction(study.getEfficiency(entry)) + " efficiency";
}

QString formatEfficientSizeClause(const ScalingStudy& study)
{
    const std::size_t index = study.findLargestEfficientRun();
    const QString targetText = formatPercent(ScalingStudy::targetEfficiency) + " efficiency";
    if (index == study.fastestRunPerSize.front())
        return "no run above " +
               formatCount(study.entries[index].configuration.computeThreadCount, getComputeUnitNoun(study)) +
               " keeps " + targetText;
    return "the largest run that keeps " + targetText + " is " + formatRunName(study, index);
}

/// Returns a clause such as "on 32 ranks the run takes 2.6 times as long as on 1 rank".
QString formatLargestRunComparison(const ScalingStudy& study)
{
    return QString("on %1 the run takes %2 on %3")
        .arg(formatRunName(study, study.largestIndex),
             formatRelativeChange({study.entries[study.referenceIndex], study.entries[study.largestIndex]}),
             formatRunName(study, study.referenceIndex));
}

QString formatStrongScalingHeadline(const ScalingStudy& study)
{
    const Entry& fastestEntry = study.entries[study.fastestIndex];
    const QString fastestText = "Fastest on " + formatRunName(study, study.fastestIndex) + " (" +
                                formatSeconds(fastestEntry.durationSeconds);
    if (study.fastestIndex == study.fastestRunPerSize.front())
        return fastestText + "); on " + formatRunName(study, study.largestIndex) + " the run takes " +
               formatRelativeChange({fastestEntry, study.entries[study.largestIndex]}) + " that";
    const QString speedupText =
        fastestText + ", speed-up " + formatMultiple(study.getSpeedup(fastestEntry)) + ')';
    if (study.findLargestEfficientRun() == study.fastestIndex)
        return speedupText + ", at " + formatScalingEfficiency(study, fastestEntry);
    return speedupText + "; " + formatEfficientSizeClause(study);
}

QString formatWeakScalingHeadline(const ScalingStudy& study)
{
    const Entry& largestEntry = study.entries[study.largestIndex];
    if (study.findLargestEfficientRun() == study.largestIndex)
        return "Scales up to " + formatRunName(study, study.largestIndex) + " at " +
               formatScalingEfficiency(study, largestEntry) + " (" +
               formatSeconds(study.entries[study.referenceIndex].durationSeconds) + " to " +
               formatSeconds(largestEntry.durationSeconds) + ')';
    return capitalize(formatLargestRunComparison(study)) + " (" +
           formatScalingEfficiency(study, largestEntry) + "); " + formatEfficientSizeClause(study);
}

QString formatWorkGrowth(const ScalingStudy& study, const Entry& scaledEntry)
{
    const Entry& referenceEntry = study.entries[study.referenceIndex];
    const QString name = createComponentNames(study).getLabel(TimeComponent::Useful) + " time";
    const double workRatio = study.computePopFactors(scaledEntry).workRatio;
    const QString growthText =
        workRatio >= 2 ? formatMultiple(workRatio) + " times" : "by " + formatFraction(workRatio - 1);
    const QString waitingSuffix = study.hasUsefulTime ? "" : ", or they wait";
    if (study.kind == StudyKind::Weak)
        return QString("the work itself: the mean %1 grows %2, from %3 to %4. The problem may grow faster "
                       "than the "
                       "size, or the workers slow each other down%5.")
            .arg(name, growthText, formatSeconds(referenceEntry.getMeanUsefulSeconds()),
                 formatSeconds(scaledEntry.getMeanUsefulSeconds()), waitingSuffix);
    return QString(
               "the work itself: the total %1 grows %2, from %3 to %4. The workers may repeat work, or share "
               "memory bandwidth or cores%5.")
        .arg(name, growthText, formatSeconds(referenceEntry.totalUsefulSeconds),
             formatSeconds(scaledEntry.totalUsefulSeconds), waitingSuffix);
}

QString formatLossCause(const Entry& entry, TimeComponent component)
{
    const std::optional<FindingKind> cause = entry.causes.at(static_cast<std::size_t>(component));
    static const std::map<FindingKind, const char*> causeMessages = {
        {FindingKind::Serial, " For much of that run, at most one thread works."},
        {FindingKind::Startup, " Starting the parallel runtime takes long."},
        {FindingKind::SharedCpu, " Threads of that run share CPUs."},
        {FindingKind::Oversubscribed, " That run has more workers than hardware threads."},
        {FindingKind::IdleComputeThreads, " Some of its workers get almost no work."},
        {FindingKind::BusyMainThread, " The main thread does more than the others."},
    };
    if (cause && causeMessages.contains(*cause))
        return causeMessages.at(*cause);
    return component == TimeComponent::StartupAndOffCpu
               ? " That is launch, start-up, sleep or waiting for a CPU."
               : "";
}

QString formatScalingLoss(const ScalingStudy& study, std::size_t runIndex)
{
    const Entry& referenceEntry = study.entries[study.referenceIndex];
    const Entry& scaledEntry = study.entries[runIndex];
    const ScalingStudy::ScalingLoss loss = study.computeLoss(scaledEntry);
    if (!study.hasSignificantLoss(scaledEntry) || !(referenceEntry.totalUsefulSeconds > 0))
        return {};
    if (!loss.component || !referenceEntry.breakdown || !scaledEntry.breakdown)
        return QString("On %1, %2 threads are at work on average, against %3 on %4.")
            .arg(formatRunName(study, runIndex),
                 formatMultiple(scaledEntry.totalUsefulSeconds / scaledEntry.durationSeconds),
                 formatMultiple(referenceEntry.totalUsefulSeconds / referenceEntry.durationSeconds),
                 formatRunName(study, study.referenceIndex));
    const QString prefix = runIndex == study.largestIndex
                               ? "On " + formatRunName(study, runIndex) + " the main loss is "
                               : "On " + formatRunName(study, runIndex) + ", where the efficiency dips to " +
                                     formatFraction(study.getEfficiency(scaledEntry)) + ", the main loss is ";
    if (*loss.component == TimeComponent::Useful)
        return prefix + formatWorkGrowth(study, scaledEntry);
    const double scaledSeconds = getComponentSeconds(*scaledEntry.breakdown, *loss.component);
    const double referenceSeconds = getComponentSeconds(*referenceEntry.breakdown, *loss.component);
    const QStringList runtimeNames =
        *loss.component == TimeComponent::Communication
            ? getRuntimeNames(scaledEntry.busiestThreadOverhead.getDominantActivities())
            : QStringList();
    return prefix +
           QString("%1: %2 (%3 of the run), against %4 on %5.")
               .arg(createComponentNames(study).getPhrase(*loss.component) +
                        (runtimeNames.isEmpty() ? "" : " in " + formatList(runtimeNames)),
                    formatSeconds(scaledSeconds),
                    formatPercent(scaledSeconds / scaledEntry.breakdown->durationSeconds),
                    referenceSeconds < 0.005 * referenceEntry.durationSeconds
                        ? "next to none"
                        : formatSeconds(referenceSeconds) + " (" +
                              formatFraction(referenceSeconds / referenceEntry.breakdown->durationSeconds) +
                              ')',
                    formatRunName(study, study.referenceIndex)) +
           formatLossCause(scaledEntry, *loss.component);
}

QString formatWorstScalingFunction(const ScalingStudy& study)
{
    const std::optional<FunctionScaling> function = study.findMainLossFunction();
    if (!function)
        return {};
    const double idealSeconds =
        function->smallRunSeconds * study.getIdealTimeRatio(study.entries[study.largestIndex]);
    return QString("The code that scales worst is %1: %2, where %3 s would be ideal.")
        .arg(shortenFunctionName(function->frame->name), formatSeconds(function->largeRunSeconds),
             formatFixed(idealSeconds, selectDecimalCount(function->largeRunSeconds)));
}

QString formatBestConfigurations(const ScalingStudy& study)
{
    constexpr std::size_t maxCount = 5;
    QStringList configurationTexts;
    const std::vector<std::size_t> bestIndices = study.findBestConfigurations();
    for (const std::size_t index : std::span(bestIndices).last(std::min(maxCount, bestIndices.size()))) {
        const RunConfiguration& configuration = study.entries[index].configuration;
        configurationTexts << formatConfiguration(study, configuration) + " on " +
                                  (configurationTexts.isEmpty()
                                       ? formatCount(configuration.computeThreadCount, "thread")
                                       : formatInteger(configuration.computeThreadCount));
    }
    if (configurationTexts.isEmpty())
        return {};
    return "The best split into ranks × threads is " + formatList(configurationTexts) + '.';
}

/// Returns a sentence on the two repeat groups of equal size whose durations differ most.
QString formatLargestSameSizeDifference(const ScalingStudy& study)
{
    const auto runIndices = study.findLargestSameSizeDifference();
    if (!runIndices)
        return {};
    const auto [fastIndex, slowIndex] = *runIndices;
    const RunChange change{study.entries[fastIndex], study.entries[slowIndex]};
    const RunConfiguration& configuration = change.after.configuration;
    const auto formatName = [&](std::size_t index) {
        return change.before.configuration == configuration
                   ? "the run “" + shortenFunctionName(study.entries[index].run->name) + "”"
                   : formatRunName(study, index);
    };
    return QString("With %1, %2 takes %3 %4.")
        .arg(formatCount(configuration.computeThreadCount, getComputeUnitNoun(study)), formatName(slowIndex),
             formatRelativeChange(change), formatName(fastIndex));
}

QString formatSuperlinearSpeedup(const ScalingStudy& study)
{
    using enum ScalingStudy::SuperlinearSpeedup::Cause;
    const std::optional<ScalingStudy::SuperlinearSpeedup> speedup = study.findSuperlinearSpeedup();
    if (!speedup)
        return {};
    const Entry& entry = study.entries[speedup->runIndex];
    const QString prefix =
        QString("The efficiency of %1 on %2 is over 100%")
            .arg(formatPercent(study.getEfficiency(entry)), formatRunName(study, speedup->runIndex));
    if (speedup->cause == Noise)
        return prefix + " by no more than the noise.";
    const std::optional<TimeBreakdown>& referenceBreakdown = study.entries[study.referenceIndex].breakdown;
    if (speedup->cause == InefficientReference && referenceBreakdown)
        return prefix + " because the reference, " + formatRunName(study, study.referenceIndex) +
               ", itself loses " + formatFraction(1 - referenceBreakdown->getParallelEfficiency()) +
               " of its time.";
    return prefix + " because the work takes " +
           formatFraction(1 - study.computePopFactors(entry).workRatio) +
           " less time there. Smaller pieces may fit the caches; else check that the runs solve the same "
           "problem.";
}

/// Returns a note if the data contradicts strong scaling, unless the report or the user chose weak scaling.
QStringList createScalingKindNotes(const ScalingStudy& study)
{
    const bool isInferred = study.kindSource == ScalingStudy::KindSource::Inferred;
    if (!isInferred && (study.kind == StudyKind::Weak || !study.contradictsStrongScaling()))
        return {};
    const QString growthText =
        QString("the mean useful time rises from %1 on %2 to %3 on %4")
            .arg(formatSeconds(study.entries[study.referenceIndex].getMeanUsefulSeconds()),
                 formatRunName(study, study.referenceIndex),
                 formatSeconds(study.entries[study.largestIndex].getMeanUsefulSeconds()),
                 formatRunName(study, study.largestIndex));
    return {isInferred ? "Weak scaling is inferred: " + growthText +
                             ". If the problem size is fixed, choose strong scaling."
                       : "The data contradicts strong scaling: " + growthText +
                             ". If the problem grows with the size, choose weak scaling."};
}

StudyText formatPossibleWeakScaling(const ScalingStudy& study)
{
    const Entry& scaledEntry = study.entries[study.largestIndex];
    StudyText text;

    text.headline =
        QString("This may be weak scaling: the total work grows %1 times from %2 to %3")
            .arg(formatMultiple(study.computePopFactors(scaledEntry).workRatio),
                 formatRunName(study, study.referenceIndex), formatRunName(study, study.largestIndex));
    text.details = {
        QString("If the problem grows with the size, choose weak scaling: the efficiency on %1 is then %2.")
            .arg(formatRunName(study, study.largestIndex),
                 formatFraction(study.getEfficiency(scaledEntry) * study.getIdealSpeedup(scaledEntry))),
        "If it stays the same, the efficiency is " + formatFraction(study.getEfficiency(scaledEntry)) + ". " +
            formatStrongScalingHeadline(study) + '.'};
    return text;
}

} // namespace

StudyText formatScalingStudy(const ScalingStudy& study)
{
    if (study.isPossiblyWeakScaling())
        return formatPossibleWeakScaling(study);
    StudyText text;
    text.notes = createScalingKindNotes(study);
    text.headline = study.kind == StudyKind::Strong ? formatStrongScalingHeadline(study)
                                                    : formatWeakScalingHeadline(study);
    text.details = {formatBestConfigurations(study),
                    formatScalingLoss(study, study.largestIndex),
                    formatSuperlinearSpeedup(study),
                    formatWorstScalingFunction(study),
                    study.findEfficiencyDip() ? formatScalingLoss(study, *study.findEfficiencyDip())
                                              : QString(),
                    formatLargestSameSizeDifference(study)};
    return text;
}

} // namespace toposcope
