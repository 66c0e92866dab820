#include "core/model/flat_profile.h"

#include <algorithm>
#include <map>

namespace toposcope {
namespace {

void sumNodeTimes(const CallTree& tree, Index threadCount, std::span<Frame> frames)
{
    std::vector<std::vector<ThreadValues>> nodeTimesByFrame(frames.size());
    for (const auto& [node, times] :
         std::views::zip(tree.nodes, tree.getCosts(MetricId::Time).threadValues)) {
        if (!times.values.empty())
            nodeTimesByFrame[std::to_underlying(node.frame)].push_back(times);
    }
    std::optional<ThreadValueAccumulator> accumulator;
    for (const auto& [frame, nodeTimes] : std::views::zip(frames, nodeTimesByFrame)) {
        if (nodeTimes.size() == 1) {
            frame.times = nodeTimes.front();
        } else if (!nodeTimes.empty()) {
            if (!accumulator)
                accumulator.emplace(threadCount);
            for (const ThreadValues& times : nodeTimes)
                times.forEach([&](Index thread, double seconds) { accumulator->add(thread, seconds); });
            frame.times = accumulator->takeSums();
        }
    }
}

/// Returns, for each function node, the frame to name as its caller, or `noIndex`. For code inside a blocking
/// call, that is the function that made the blocking call.
std::vector<Index> findCallerFrames(const CallTree& tree)
{
    const std::vector<Frame>& frames = tree.frames;
    std::vector<Index> callerFrames(tree.nodes.size(), noIndex);
    for (const auto& [index, node] : std::views::enumerate(tree.nodes)) {
        if (node.parent == CallNodeId::None || node.callKind == CallKind::Indirect)
            continue;
        const Index parentFrame = std::to_underlying(tree.getNode(node.parent).frame);
        const bool inheritsCaller =
            node.callKind == CallKind::RuntimeInternal || frames[std::to_underlying(node.frame)].isLoop();
        callerFrames[index] = inheritsCaller                 ? callerFrames[std::to_underlying(node.parent)]
                              : frames[parentFrame].isLoop() ? frames[parentFrame].enclosingFunction
                                                             : parentFrame;
    }
    return callerFrames;
}

void sumCallerTimes(const CallTree& tree, std::span<Frame> frames)
{
    constexpr std::size_t maxCallerCount = 20;
    constexpr double minCallerSeconds = 1e-9; // less is floating-point error
    std::map<std::pair<Index, Index>, double> secondsByCall;
    const std::vector<Index> callerFrames = findCallerFrames(tree);
    for (const auto& [node, caller, seconds] :
         std::views::zip(tree.nodes, callerFrames, tree.getCosts(MetricId::Time).totals)) {
        // A recursive call does not say how the program reached the function.
        if (const Index callee = std::to_underlying(node.frame);
            caller != noIndex && caller != callee && seconds > minCallerSeconds && !frames[callee].isLoop())
            secondsByCall[{callee, caller}] += seconds;
    }
    for (const auto& [call, seconds] : secondsByCall) {
        std::vector<Frame::Caller>& callers = frames[call.first].callers;
        callers.insert(std::ranges::upper_bound(callers, seconds, std::greater(), &Frame::Caller::seconds),
                       {call.second, seconds});
        if (callers.size() > maxCallerCount)
            callers.pop_back();
    }
}

/// Returns the indices of the frames with time, followed by those of the frames that they refer to.
std::vector<Index> selectListedFrames(std::span<const Frame> frames)
{
    std::vector<Index> listedFrames;
    std::vector<bool> isListed(frames.size());
    const auto listFrame = [&](Index frame) {
        if (frame != noIndex && !isListed[frame]) {
            isListed[frame] = true;
            listedFrames.push_back(frame);
        }
    };
    for (Index frame = 0; frame < frames.size(); ++frame) {
        if (!frames[frame].times.values.empty()) {
            listFrame(frames[frame].enclosingFunction);
            listFrame(frame);
        }
    }
    for (const Frame& frame : frames) {
        for (const Frame::Caller& caller : frame.callers)
            listFrame(caller.frameId);
    }
    return listedFrames;
}

} // namespace

FlatProfile deriveFlatProfile(const CallTree& tree, std::vector<Index> sourceThreads)
{
    std::vector<Frame> frames = tree.frames;
    sumNodeTimes(tree, static_cast<Index>(sourceThreads.size()), frames);
    sumCallerTimes(tree, frames);

    const std::vector<Index> listedFrames = selectListedFrames(frames);
    std::vector<Index> newIndices(frames.size(), noIndex);
    for (Index index = 0; index < listedFrames.size(); ++index)
        newIndices[listedFrames[index]] = index;
    FlatProfile profile{{}, std::move(sourceThreads)};
    for (const Index index : listedFrames) {
        Frame& frame = profile.frames.emplace_back(std::move(frames[index]));
        if (frame.isLoop())
            frame.enclosingFunction = newIndices[frame.enclosingFunction];
        for (Frame::Caller& caller : frame.callers)
            caller.frameId = newIndices[caller.frameId];
    }
    return profile;
}

std::vector<double> FlatProfile::getFrameTimes(Index frameId) const
{
    std::vector<double> values = createZeroColumn();
    frames[frameId].times.forEach([&](Index thread, double seconds) { values[thread] += seconds; });
    return values;
}

std::vector<double> FlatProfile::createZeroColumn() const
{
    std::vector<double> values(sourceThreads.size());
    std::ranges::transform(sourceThreads, values.begin(),
                           [](Index sourceThread) { return sourceThread == noIndex ? noValue : 0; });
    return values;
}

} // namespace toposcope
