#include "core/analysis/comparison/repeats.h"

#include "core/analysis/load_balance.h"
#include "core/util/group_by.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <set>

namespace toposcope {
namespace {

using RunGroup = std::vector<std::size_t>;

/// A run's name without its repeat counter or timestamp.
struct NameStem {
    QString text;
    /// A final number that no keyword marks as a counter, as in "after-2". It may also be a parameter.
    std::optional<int> trailingNumber = {};
};

NameStem extractNameStem(const QString& name)
{
    static const QRegularExpression counterPattern(
        R"((?<![a-z])(run|rep|repeat|repetition|trial|try|job)[ _=#-]*\d+|\d{4}-\d\d-\d\d[\d_:t-]*|\d{6}[\d_]*)",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression trailingNumberPattern(R"((?:^|[ _.#-])(\d{1,5})(\.[a-z.]+)?$)");
    if (name.contains(counterPattern))
        return {QString(name).remove(counterPattern)};
    const QRegularExpressionMatch match = trailingNumberPattern.match(name);
    if (!match.hasMatch())
        return {name};
    return {name.left(match.capturedStart(1)), match.captured(1).toInt()};
}

bool hasConsecutiveNumbers(const RunGroup& group, std::span<const NameStem> stems)
{
    std::set<int> numbers;
    for (const std::size_t index : group) {
        if (stems[index].trailingNumber)
            numbers.insert(*stems[index].trailingNumber);
    }
    return numbers.empty() || *numbers.rbegin() - *numbers.begin() < std::ssize(group);
}

/// Compares the quartiles, so that a few perturbed runs do not turn repeats into variants.
bool haveEqualWork(const RunGroup& group, std::span<const RunTraits> runs)
{
    constexpr double maxWorkRatio = 1.1;
    std::vector<double> usefulTimes;
    for (const std::size_t index : group)
        usefulTimes.push_back(runs[index].meanUsefulSeconds);
    const Statistics statistics = computeStatistics(std::move(usefulTimes));
    return group.size() == 2 ? statistics.max <= maxWorkRatio * statistics.min
                             : statistics.upperQuartile <= maxWorkRatio * statistics.lowerQuartile;
}

/// Returns the values of the non-numeric settings, such as the command and the data set.
QStringList getNonNumericSettings(const Run& run)
{
    QStringList values;
    for (const Setting& setting : run.settings) {
        bool isNumber = false;
        setting.value.toInt(&isNumber);
        if (!isNumber && !setting.value.isEmpty())
            values << setting.value;
    }
    return values;
}

Index getLaunchedProcessCount(const Run& run)
{
    return static_cast<Index>(run.launch.launcher.isEmpty() ? 0 : run.launch.processCount);
}

} // namespace

RunConfiguration getRunConfiguration(const Run& run, const ThreadRoles& roles)
{
    const Index computeThreadCount =
        std::max<Index>(1, run.isPerProcess() ? run.getObservedThreadCount() : roles.computeThreadCount);
    const Index launchedCount = getLaunchedProcessCount(run);
    Index activeProcessCount = 0;
    for (const Index process : run.getProcesses()) {
        activeProcessCount += std::ranges::any_of(
            run.getProcessThreads(process), [&](Index thread) { return roles.isComputeThread(thread); });
    }
    activeProcessCount = std::max<Index>(1, activeProcessCount);
    if (launchedCount <= activeProcessCount)
        return {activeProcessCount, computeThreadCount};
    return {launchedCount,
            static_cast<Index>(std::llround(1.0 * computeThreadCount * launchedCount / activeProcessCount))};
}

bool areRequestedSizesIgnored(std::span<const RunTraits> runs)
{
    const auto getRequestedSize = [](const Run& run) {
        return std::pair(std::max(1, run.launch.configuredProcessCount),
                         std::max(1, run.launch.threadsPerProcess));
    };
    const RunTraits& firstRun = runs.front();
    const QStringList command = getNonNumericSettings(*firstRun.run);
    return std::ranges::all_of(runs,
                               [&](const RunTraits& otherRun) {
                                   return otherRun.configuration == firstRun.configuration &&
                                          getNonNumericSettings(*otherRun.run) == command;
                               }) &&
           std::ranges::any_of(runs, [&](const RunTraits& otherRun) {
               return getRequestedSize(*otherRun.run) != getRequestedSize(*firstRun.run);
           });
}

std::vector<RunGroup> groupRepeats(std::span<const RunTraits> runs)
{
    const RunGroup allIndices(std::from_range, std::views::iota(std::size_t{0}, runs.size()));
    if (areRequestedSizesIgnored(runs))
        return {allIndices};
    std::vector<NameStem> stems(runs.size());
    std::ranges::transform(runs, stems.begin(),
                           [](const RunTraits& traits) { return extractNameStem(traits.run->name); });
    const auto candidates = groupBy(allIndices, [&](std::size_t index) {
        const RunConfiguration& configuration = runs[index].configuration;
        return std::tuple(configuration.processCount, configuration.computeThreadCount, stems[index].text);
    });
    std::vector<RunGroup> groups;
    for (const auto& [key, group] : candidates) {
        if (hasConsecutiveNumbers(group, stems) && haveEqualWork(group, runs))
            groups.push_back(group);
        else
            std::ranges::transform(group, std::back_inserter(groups),
                                   [](std::size_t runIndex) { return RunGroup{runIndex}; });
    }
    std::ranges::sort(groups);
    return groups;
}

std::vector<double> collectRepeatDurations(const Report& report, const Analysis& analysis,
                                           const std::stop_token& stopToken)
{
    const Run& run = *analysis.run;
    // Assigning roles is slow, so only runs with the same process count are considered.
    const auto getExpectedProcessCount = [](const Run& candidate) {
        return std::max(candidate.getProcessCount(), getLaunchedProcessCount(candidate));
    };
    std::vector<const Run*> candidates = report.getRunPointers();
    std::erase_if(candidates, [&](const Run* otherRun) {
        return getExpectedProcessCount(*otherRun) != getExpectedProcessCount(run);
    });
    if (candidates.size() < 2)
        return {analysis.durationSeconds};
    const DurationSource preferredSource = selectDurationSource(std::array{&run});
    std::vector<RunTraits> traits;
    std::vector<double> durations;
    for (const Run* otherRun : candidates) {
        throwIfStopRequested(stopToken);
        const ThreadRoles roles = assignRoles(*otherRun);
        traits.push_back({otherRun, getRunConfiguration(*otherRun, roles),
                          computeBalance(*otherRun, selectPrimaryMetric(*otherRun), roles).mean});
        durations.push_back(selectDurationSource({&otherRun, 1}) == preferredSource
                                ? getRunDuration(*otherRun, roles, analysis.durationSource)
                                : noValue);
    }
    const auto runIndex = static_cast<std::size_t>(std::ranges::find(candidates, &run) - candidates.begin());
    std::vector<double> repeatDurations;
    for (const RunGroup& group : groupRepeats(traits)) {
        if (std::ranges::binary_search(group, runIndex))
            std::ranges::transform(group, std::back_inserter(repeatDurations),
                                   [&](std::size_t index) { return durations[index]; });
    }
    std::erase_if(repeatDurations, [](double seconds) { return std::isnan(seconds); });
    return repeatDurations;
}

} // namespace toposcope
