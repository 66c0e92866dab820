#include "core/report/messages/function_text.h"

#include "core/analysis/functions/frame_search.h"
#include "core/model/display_names.h"
#include "core/util/format.h"

#include <algorithm>

namespace toposcope {

QString formatFrameName(const Frame& frame)
{
    if (!frame.isLoop() || frame.source.firstLine <= 0)
        return shortenFunctionName(frame.name.isEmpty() && frame.isLoop() ? "loop" : frame.name);
    return "loop at " + formatShortSource(frame.source);
}

QString formatFrameNameWithActivity(const Frame& frame)
{
    return formatFrameName(frame) + (isWaiting(frame.activity) ? " (waiting)" : "");
}

QString formatFullFrameName(const FlatProfile& profile, Index frameId)
{
    const Frame& frame = profile.frames[frameId];
    return frame.isLoop()
               ? capitalize(formatFrameName(frame)) + " in " + profile.getEnclosingFunction(frame).name
               : frame.name;
}

QString formatFrameLocation(const Frame& frame)
{
    QStringList fields = {frame.source.toString(), frame.module};
    fields.removeAll(QString());
    return fields.join("  ·  ");
}

Metric createFrameMetric(const FlatProfile& profile, Index frameId, bool isChange)
{
    const Frame& frame = profile.frames[frameId];
    const QString description = isChange         ? "After minus before, for the time in %1."
                                : frame.isLoop() ? "The time in this loop, without its inner loops: %1."
                                                 : "The time in %1, without the functions that it calls.";
    return {.key = createFrameKey(profile, frameId),
            .label = (isChange ? "Change in " : "Time in ") + formatFrameName(frame),
            .unit = "s",
            .description = description.arg(formatFullFrameName(profile, frameId)),
            .mayBeNegative = isChange};
}

QString formatShortSource(const SourceRange& source)
{
    return SourceRange{source.file, source.firstLine,
                       source.lastLine > source.firstLine ? source.lastLine : 0}
        .toString();
}

QString formatThreadName(const Run& run, Index thread)
{
    if (thread == noIndex)
        return formatFixed(noValue);
    const TopologyElement element = getDisplayElement(run, thread);
    const Index process = run.processByThread[thread];
    // If threads are numbered per process, the thread number alone is ambiguous.
    const bool needsProcess = element.level == Level::Thread && run.getProcessCount() > 1 &&
                              (hasOrdinalPid(run, process) || run.ranks[process] != noRank);
    return (needsProcess ? formatShortName(run, run.getAncestor(thread, Level::Process)) + ", " : QString()) +
           formatShortName(run, element);
}

QString getNoProfileMessage()
{
    return "This run has no profile of its functions. Open the profiler's whole output folder, and not a "
           "single page or table.";
}

QString formatMissingProfilesNote(Index threadCount)
{
    return formatCount(threadCount, "thread") + " without a profile " + (threadCount == 1 ? "is" : "are") +
           " left out.";
}

QString formatEstimatedProfileNote(const Run& run, const FlatProfile& profile, Index thread)
{
    const Index origin = profile.sourceThreads[thread];
    return "≈ Not measured: the profiler kept only the profile of " +
           (origin < run.getThreadCount() ? "the similar " + formatThreadName(run, origin)
                                          : "a similar thread") +
           '.';
}

QStringList createProfileNotes(const FlatProfile& profile)
{
    const IndexRange threads{0, static_cast<Index>(profile.sourceThreads.size())};
    const auto estimatedCount =
        std::ranges::count_if(threads, [&](Index thread) { return profile.isBorrowed(thread); });
    const auto missingCount = static_cast<Index>(std::ranges::count(profile.sourceThreads, noIndex));
    QStringList notes;
    if (estimatedCount > 0)
        notes << QString("For %1 of %2 the profiler kept only a similar thread's profile (≈).")
                     .arg(formatInteger(estimatedCount), formatCount(threads.size(), "thread"));
    if (missingCount > 0)
        notes << formatMissingProfilesNote(missingCount);
    return notes;
}

QString formatFrameImbalance(const Run& run, const FrameBalance& balance)
{
    if (balance.slowestThread == noIndex)
        return balance.dominantPeerGroup == noIndex && balance.dominantGroupMean > 0
                   ? "Only helper threads run this."
                   : "No imbalance.";
    return QString("%1 spends %2 more here than the mean of its peers%3.")
        .arg(capitalize(formatThreadName(run, balance.slowestThread)), formatSeconds(balance.imbalance),
             balance.isSignificant ? "" : ", which is minor or noise");
}

QString formatFunctionChange(const Run& run, const FunctionChange& entry, const ThreadChange& largestChange)
{
    QString text = QString("From %1 to %2 per worker.")
                       .arg(formatSeconds(entry.beforeSeconds), formatSeconds(entry.afterSeconds));
    if (largestChange.thread == noIndex)
        return text;
    return text + QString(" %1 changed most, by %2%3.")
                      .arg(capitalize(formatThreadName(run, largestChange.thread)),
                           largestChange.seconds > 0 ? "+" : "", formatSeconds(largestChange.seconds));
}

QString formatFrameLookupError(const FlatProfile& profile, const QString& name)
{
    constexpr qsizetype maxNameCount = 4;
    const bool isAmbiguous = findFramesByName(profile, name).size() > 1;
    const std::vector<Index> frameIds = findFramesByName(profile, isAmbiguous ? name : '*' + name + '*');
    QStringList names;
    for (const Index index : frameIds) {
        const Frame& frame = profile.frames[index];
        if (names.size() < maxNameCount)
            names << '"' + (frame.isLoop() ? frame.source.toString() : frame.name.left(200)) +
                         (isAmbiguous && !frame.module.isEmpty() ? '@' + frame.module : QString()) + '"';
    }
    const QString nameList = formatList(names, std::ssize(frameIds));
    if (isAmbiguous)
        return '"' + name + "\" is ambiguous: the run has " + nameList;
    return "there is no function or loop \"" + name + "\"; " +
           (names.isEmpty() ? "toposcope functions lists them" : "the run has " + nameList);
}

QString formatFunctionsHeadline(const Run& run, std::span<const FrameBalance> balances)
{
    const FlatProfile& profile = *run.profile;
    const Index topFunction = findMostImbalancedFunction(profile, balances);
    if (topFunction == noIndex)
        return run.getThreadCount() == 1 ? "A single thread has no imbalance."
                                         : "No function's work is uneven enough to matter.";
    const FrameBalance& balance = balances[topFunction];
    return QString("The costliest imbalance is in %1: %2 spends %3 more there than the mean of its peers.")
        .arg(formatFrameName(profile.frames[topFunction]), formatThreadName(run, balance.slowestThread),
             formatSeconds(balance.imbalance));
}

} // namespace toposcope
