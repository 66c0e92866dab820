#include "core/analysis/comparison/function_changes.h"

#include "core/analysis/functions/frame_aggregator.h"
#include "core/analysis/functions/frame_balance.h"

#include <QHash>

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

/// The mean time per frame over the compute threads of a run, and its measurement error.
struct FrameMeans {
    explicit FrameMeans(const Analysis& analysis)
        : profile(*analysis.run->profile), seconds(computeFrameMeans(profile, analysis.getComputeThreads())),
          noiseModel(createFrameNoiseModel(analysis)),
          measuredCount(std::ranges::count_if(analysis.getComputeThreads(),
                                              [this](Index thread) { return profile.isMeasured(thread); }))
    {
    }

    double computeStandardError(double mean) const
    {
        return noiseModel.getStandardError(mean) / std::sqrt(std::max<std::ptrdiff_t>(1, measuredCount));
    }

    const FlatProfile& profile;
    std::vector<double> seconds;
    NoiseModel noiseModel;
    std::ptrdiff_t measuredCount;
};

std::vector<Index> computePairedOrigins(const Comparison& comparison)
{
    const FlatProfile& before = *comparison.before.run->profile;
    const FlatProfile& after = *comparison.after.run->profile;
    std::vector<Index> origins(after.sourceThreads.size(), noIndex);
    for (Index thread = 0; thread < comparison.pairing.partners.size(); ++thread) {
        const Index partner = comparison.pairing.partners[thread];
        if (partner == noIndex || !before.hasProfile(partner))
            continue;
        // If only the partner's profile is estimated, this run has no thread to give as its origin.
        const auto unknownOrigin = static_cast<Index>(origins.size());
        origins[thread] = after.isMeasured(thread) && before.isBorrowed(partner)
                              ? unknownOrigin
                              : after.sourceThreads[thread];
    }
    return origins;
}

QMultiHash<QString, const Frame*> indexFunctionsByName(const Analysis& analysis)
{
    QMultiHash<QString, const Frame*> functions;
    for (const Frame& frame : analysis.run->profile->frames) {
        if (!frame.isLoop())
            functions.insert(frame.name, &frame);
    }
    return functions;
}

/// Sums times per thread, ignoring threads without a profile.
class TimeAccumulator {
public:
    explicit TimeAccumulator(const FlatProfile& profile)
        : m_profile(profile), m_sums(static_cast<Index>(profile.sourceThreads.size()))
    {
    }

    void add(Index thread, double seconds)
    {
        if (thread != noIndex && m_profile.hasProfile(thread))
            m_sums.add(thread, seconds);
    }

    ThreadValues takeTimes() { return m_sums.takeSums(); }

private:
    const FlatProfile& m_profile;
    ThreadValueAccumulator m_sums;
};

} // namespace

std::vector<FunctionChange> computeFunctionChanges(const Comparison& comparison)
{
    if (!comparison.before.run->profile || !comparison.after.run->profile)
        return {};
    const FrameMeans before(comparison.before);
    const FrameMeans after(comparison.after);
    std::vector<FunctionChange> changes;
    QHash<QString, std::size_t> indexByName;
    double totalSeconds = 0;
    for (const auto& [means, secondsField] : {std::pair(&after, &FunctionChange::afterSeconds),
                                              std::pair(&before, &FunctionChange::beforeSeconds)}) {
        for (const auto& [frame, mean] : std::views::zip(means->profile.frames, means->seconds)) {
            if (frame.isLoop())
                continue;
            if (!indexByName.contains(frame.name)) {
                indexByName.insert(frame.name, changes.size());
                changes.push_back({{frame.name, frame.module, frame.source, frame.activity}});
            }

            FunctionChange& entry = changes[indexByName[frame.name]];
            // A call tree can contain one function both as computation and below a wait. The larger part
            // determines its activity.
            if (mean > entry.beforeSeconds + entry.afterSeconds)
                entry.function.activity = frame.activity;
            entry.*secondsField += mean;
            totalSeconds += mean / 2;
        }
    }
    constexpr double minChangeFraction = 0.005;
    for (FunctionChange& entry : changes) {
        const double error = std::hypot(before.computeStandardError(entry.beforeSeconds),
                                        after.computeStandardError(entry.afterSeconds));
        entry.isSignificant =
            std::abs(entry.getDeltaSeconds()) > std::max(3 * error, minChangeFraction * totalSeconds);
    }
    std::ranges::stable_sort(changes, std::greater(),
                             [](const FunctionChange& entry) { return std::abs(entry.getDeltaSeconds()); });
    return changes;
}

std::vector<FunctionChange> findSignificantChanges(const Comparison& comparison)
{
    std::vector<FunctionChange> changes = computeFunctionChanges(comparison);
    std::erase_if(changes, [](const FunctionChange& entry) { return !entry.isSignificant; });
    return changes;
}

FlatProfile computeDeltaProfile(const Comparison& comparison, std::span<const FunctionChange> changes)
{
    FlatProfile profile;
    profile.sourceThreads = computePairedOrigins(comparison);
    std::vector<Index> afterThreadOfBefore(comparison.before.run->getThreadCount(), noIndex);
    for (Index thread = 0; thread < profile.sourceThreads.size(); ++thread) {
        if (profile.hasProfile(thread))
            afterThreadOfBefore[comparison.pairing.partners[thread]] = thread;
    }
    const auto beforeFunctions = indexFunctionsByName(comparison.before);
    const auto afterFunctions = indexFunctionsByName(comparison.after);
    TimeAccumulator accumulator(profile);
    for (const FunctionChange& entry : changes) {
        for (const Frame* frame : afterFunctions.values(entry.function.name))
            frame->times.forEach([&](Index thread, double seconds) { accumulator.add(thread, seconds); });
        for (const Frame* frame : beforeFunctions.values(entry.function.name))
            frame->times.forEach([&](Index thread, double seconds) {
                accumulator.add(afterThreadOfBefore[thread], -seconds);
            });
        profile.frames.push_back(entry.function);
        profile.frames.back().times = accumulator.takeTimes();
    }
    return profile;
}

std::vector<ThreadChange> findLargestThreadChanges(const FlatProfile& changes)
{
    std::vector<ThreadChange> threadChanges;
    threadChanges.reserve(changes.frames.size());
    for (const Frame& function : changes.frames) {
        ThreadChange& largestChange = threadChanges.emplace_back();
        function.times.forEach([&](Index thread, double seconds) {
            if (std::abs(seconds) > std::abs(largestChange.seconds) && changes.isMeasured(thread))
                largestChange = {thread, seconds};
        });
    }
    return threadChanges;
}

} // namespace toposcope
