#include "core/report/messages/breakdown_text.h"

#include "core/util/format.h"

#include <algorithm>
#include <cmath>

namespace toposcope {

namespace {

QString getRuntimeName(Activity activity)
{
    switch (activity) {
    case Activity::Mpi:
        return "MPI";
    case Activity::OpenMp:
        return "OpenMP";
    case Activity::Lock:
        return "locks";
    case Activity::Atomic:
        return "atomic updates";
    case Activity::Spin:
        return "spin-waits";
    default:
        return "waiting";
    }
}

} // namespace

QStringList getRuntimeNames(std::span<const Activity> activities)
{
    QStringList names;
    for (const Activity activity : activities)
        names << (activity == Activity::Compute && !names.isEmpty() ? "other waiting"
                                                                    : getRuntimeName(activity));
    return names;
}

QString getDurationSourceName(DurationSource source)
{
    static const QStringList names = {"wall time", "longest elapsed time", "sum of each step's longest time",
                                      "longest active time"};
    return names[static_cast<int>(source)];
}

std::vector<BreakdownEntry> createBreakdownEntries(const Analysis& analysis)
{
    if (!analysis.breakdown)
        return {};
    const TimeBreakdown& breakdown = *analysis.breakdown;
    const bool hasUsefulTime = analysis.hasUsefulTime();
    const QStringList descriptions = {
        hasUsefulTime ? "The workers' mean time outside MPI, OpenMP and locks."
                      : "The workers' mean active time, which may include waiting.",
        "What the busiest worker does beyond the mean: the most that even work could save.",
        "What even the busiest worker spends in MPI, OpenMP and locks.",
        "The rest of the " + getDurationSourceName(analysis.durationSource) +
            ": launch, start-up, sleep, or no CPU to run on."};
    std::vector<BreakdownEntry> entries;
    entries.reserve(timeComponents.size());
    for (const TimeComponent component : timeComponents)
        entries.push_back({component, ComponentNames(hasUsefulTime).getLabel(component),
                           getComponentSeconds(breakdown, component),
                           descriptions[static_cast<int>(component)]});
    return entries;
}

namespace {

using Runs = std::span<const Run* const>;

template <typename TextGetter>
QStringList collectDistinctTexts(Runs runs, const TextGetter& getText)
{
    QStringList texts;
    for (const Run* run : runs)
        texts << getText(*run);
    texts.removeAll(QString());
    texts.removeDuplicates();
    return texts;
}

QString formatTruncatedList(const QStringList& names)
{
    return formatList(names.mid(0, 3), names.size());
}

QString formatDurationNote(Runs runs, DurationSource source)
{
    if (source == DurationSource::WallTime)
        return {};
    const bool hasAnyWallTime = std::ranges::any_of(runs, [](const Run* run) { return run->wallTime > 0; });
    const bool excludesSleep =
        source == DurationSource::ActiveTime && std::ranges::any_of(runs, [](const Run* run) {
            return run->measurement.clock == Measurement::Clock::Cpu;
        });
    return QString("%1, so a run's length is its %2: %3.")
        .arg(hasAnyWallTime ? "Not every run has a wall time" : "The runs have no wall time",
             getDurationSourceName(source),
             excludesSleep ? "launch and time off the CPU do not show" : "launch does not show");
}

QStringList createProfilerNotes(Runs runs)
{
    const QStringList tools = collectDistinctTexts(runs, [](const Run& run) { return run.measurement.tool; });
    const auto hasFirstProfiler = [&](const Run* run) {
        return haveSameProfiler(run->measurement, runs.front()->measurement);
    };
    if (tools.size() < 2 || std::ranges::all_of(runs, hasFirstProfiler))
        return {};
    QStringList notes = {"The runs were measured by " + formatTruncatedList(tools) +
                         ". Profilers slow a run differently, start its clock at different points and name "
                         "functions differently, so part of any change may be theirs."};
    const auto getToolsByClock = [&](Measurement::Clock clock) {
        return collectDistinctTexts(
            runs, [&](const Run& run) { return run.measurement.clock == clock ? run.measurement.tool : ""; });
    };
    const QStringList cpuClockTools = getToolsByClock(Measurement::Clock::Cpu);
    const QStringList wallClockTools = getToolsByClock(Measurement::Clock::Wall);
    if (!cpuClockTools.isEmpty() && !wallClockTools.isEmpty())
        notes
            << QString(
                   "The parts of the budgets are not comparable: a thread's sleep counts as its time in %1, "
                   "and as outside in %2.")
                   .arg(formatTruncatedList(wallClockTools), formatTruncatedList(cpuClockTools));
    return notes;
}

} // namespace

QString ComponentNames::getLabel(TimeComponent component) const
{
    switch (component) {
    case TimeComponent::Useful:
        return m_hasUsefulTime ? "useful" : "active";
    case TimeComponent::Imbalance:
        return "imbalance";
    case TimeComponent::Communication:
        return "communication overhead";
    default:
        return "outside";
    }
}

QString ComponentNames::getPhrase(TimeComponent component) const
{
    switch (component) {
    case TimeComponent::Useful:
        return "mean " + getLabel(component) + " time";
    case TimeComponent::Imbalance:
    case TimeComponent::Communication:
        return getLabel(component);
    default:
        return "time outside the threads";
    }
}

QString formatMultiple(double ratio)
{
    return ratio >= 99.95 ? formatInteger(std::llround(ratio)) : formatFixed(ratio, 1);
}

QString formatFraction(double fraction)
{
    return formatPercent(fraction, fraction < 0.001                                                ? 2
                                   : fraction < 0.0295 || (fraction >= 0.995 && fraction < 0.9995) ? 1
                                                                                                   : 0);
}

QString formatRelativeChange(const RunChange& change)
{
    const double relativeChange = change.getRelativeChange();
    if (change.isNegligible())
        return "about as long as";
    if (std::isnan(relativeChange))
        return "longer than";
    if (relativeChange >= 1)
        return formatMultiple(1 + relativeChange) + " times as long as";
    return formatFraction(std::abs(relativeChange)) +
           (relativeChange > 0 ? " longer than" : " less time than");
}

QString formatInsignificanceReason(const RunChange& change)
{
    switch (change.getSignificance()) {
    case RunChange::Significance::WithinNoise:
        return change.getDeltaSeconds() == 0 ? QString() : "within the noise of measuring";
    case RunChange::Significance::WithinRepeats:
        return "within the " + formatSeconds(change.getRepeatRange()) + " spread of repeats";
    default:
        return {};
    }
}

QString formatComponentChange(const RunChange& change, TimeComponent component, const ComponentNames& names)
{
    if (!change.before.breakdown || !change.after.breakdown)
        return {};
    return QString("%1 %2 from %3 to %4")
        .arg(names.getPhrase(component), change.getComponentDelta(component) > 0 ? "rose" : "fell",
             formatSeconds(getComponentSeconds(*change.before.breakdown, component)),
             formatSeconds(getComponentSeconds(*change.after.breakdown, component)));
}

QString formatSecondaryChanges(const RunChange& change, const ComponentNames& names)
{
    QStringList changeTexts;
    for (const TimeComponent component : change.getChangedComponents())
        changeTexts << formatComponentChange(change, component, names);
    return changeTexts.size() < 2 ? QString() : capitalize(formatList(changeTexts.mid(1))) + '.';
}

QStringList createComparabilityNotes(Runs runs, DurationSource source, bool hasUsefulTime)
{
    QStringList notes = createProfilerNotes(runs);
    if (const QStringList cpuModels =
            collectDistinctTexts(runs, [](const Run& run) { return run.hardware.cpuModel; });
        cpuModels.size() > 1)
        notes << "The runs were on different processors: " + formatTruncatedList(cpuModels) + '.';
    notes << formatDurationNote(runs, source);
    if (!hasUsefulTime)
        notes
            << "Not every run tells work from waiting, so the figures rest on active time, which hides both "
               "waiting and the imbalance that it covers.";
    notes.removeAll(QString());
    return notes;
}

QStringList createChangeNotes(const RunChange& change, double relativeThreshold)
{
    QStringList notes;
    if (change.needsRepeats(relativeThreshold))
        notes << "One run on each side cannot tell a change of " +
                     formatFraction(std::abs(change.getRelativeChange())) +
                     " from the variation between runs. Repeat both to be sure.";
    if (change.maySolveDifferentProblems())
        notes << "The shorter run does " + formatMultiple(change.getWorkRatio()) +
                     " times as much work, so the two may not solve the same problem.";
    return notes;
}

} // namespace toposcope
