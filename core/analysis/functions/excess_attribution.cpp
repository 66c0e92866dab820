#include "core/analysis/functions/excess_attribution.h"

namespace toposcope {
namespace {

bool canExplainExcess(Activity activity, ExcessKind kind)
{
    switch (kind) {
    case ExcessKind::UsefulTime:
        return !isWaiting(activity);
    case ExcessKind::WaitingTime:
        return isWaiting(activity) && activity != Activity::Startup;
    default:
        return true;
    }
}

} // namespace

Index findExplainingFrame(const FlatProfile& profile, std::span<const double> excessByFrame, ExcessKind kind,
                          double minExcessSeconds, Index enclosingFunction)
{
    Index bestFrameId = noIndex;
    double maxExcessSeconds = minExcessSeconds;
    for (Index frameId = 0; frameId < profile.frames.size(); ++frameId) {
        const Frame& frame = profile.frames[frameId];
        if (frame.enclosingFunction == enclosingFunction && canExplainExcess(frame.activity, kind) &&
            excessByFrame[frameId] > maxExcessSeconds) {
            bestFrameId = frameId;
            maxExcessSeconds = excessByFrame[frameId];
        }
    }
    return bestFrameId;
}

} // namespace toposcope
