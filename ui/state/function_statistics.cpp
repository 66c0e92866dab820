#include "ui/state/function_statistics.h"

#include "core/report/messages/function_text.h"

#include <algorithm>

namespace toposcope {

FunctionStatistics::FunctionStatistics(const Analysis& analysis, const Comparison* comparison)
    : profile(analysis.run->profile), isChange(comparison && comparison->before.run->profile)
{
    constexpr Index sparklineColumnCount = 64;
    sparklineColumns = ThreadColumns(analysis, analysis.run->getThreads(), sparklineColumnCount);
    if (isChange) {
        changes = computeFunctionChanges(*comparison);
        profile = std::make_shared<const FlatProfile>(computeDeltaProfile(*comparison, changes));
        maxThreadChanges = findLargestThreadChanges(*profile);
        functions = IndexRange{0, static_cast<Index>(changes.size())}.toVector();
        std::ranges::stable_partition(functions,
                                      [&](Index frameId) { return !isWaiting(getFrame(frameId).activity); });
    } else {
        balances = computeFrameBalances(analysis);
        functions = rankFunctions(*profile, balances);
    }
    for (const Frame& frameId : profile->frames)
        names << formatFrameName(frameId);
}

} // namespace toposcope
