#include "core/analysis/scaling/function_scaling.h"

#include "core/analysis/comparison/comparison.h"
#include "core/analysis/functions/frame_aggregator.h"

#include <algorithm>
#include <map>

namespace toposcope {
namespace {

/// Calls `visitor(function, seconds)` for each function of `run`, with the seconds of `FunctionScaling`.
template <typename Visitor>
void forEachFunction(const Run& run, const Visitor& visitor)
{
    FrameAggregator aggregator(*run.profile, assignRoles(run).computeThreads);
    if (aggregator.getProfiledThreadCount(0) == 0)
        return;
    for (const Frame& frame : run.profile->frames) {
        if (frame.isLoop())
            continue;
        const FrameAggregator::GroupTime time = aggregator.aggregateFrame(frame).front();
        visitor(frame, isWaiting(frame.activity) ? time.mean : time.max);
    }
}

} // namespace

std::vector<FunctionScaling> matchFunctionTimes(const Run& smallRun, const Run& largeRun)
{
    if (!smallRun.profile || !largeRun.profile ||
        !haveSameProfiler(smallRun.measurement, largeRun.measurement))
        return {};
    // Matches by name only if the module differs, as it does when each size has its own build.
    std::map<QString, std::map<QString, double>> smallRunTimes;
    forEachFunction(smallRun, [&](const Frame& frame, double seconds) {
        smallRunTimes[frame.name][frame.module] += seconds;
    });
    std::vector<FunctionScaling> functions;
    forEachFunction(largeRun, [&](const Frame& frame, double seconds) {
        std::map<QString, double>& secondsByModule = smallRunTimes[frame.name];
        functions.push_back(
            {{largeRun.profile, &frame},
             secondsByModule.size() == 1 ? secondsByModule.begin()->second : secondsByModule[frame.module],
             seconds});
    });
    return functions;
}

std::vector<FunctionScaling> selectWorstScaling(std::span<const FunctionScaling> functions,
                                                double idealTimeRatio, double minLostSeconds,
                                                const Measurement& measurement)
{
    constexpr std::size_t maxFunctionCount = 5;
    std::vector<FunctionScaling> worstFunctions;
    std::ranges::copy_if(functions, std::back_inserter(worstFunctions), [&](const FunctionScaling& function) {
        return function.getLostSeconds(idealTimeRatio) >
               std::max(minLostSeconds, 2 * estimateSamplingNoise(measurement, function.largeRunSeconds));
    });
    std::ranges::stable_sort(worstFunctions, std::greater(), [&](const FunctionScaling& function) {
        return function.getLostSeconds(idealTimeRatio);
    });
    worstFunctions.resize(std::min(worstFunctions.size(), maxFunctionCount));
    return worstFunctions;
}

} // namespace toposcope
