#include "core/analysis/functions/frame_search.h"

#include "core/analysis/functions/frame_balance.h"
#include "core/model/waiting_patterns.h"
#include "core/util/format.h"

#include <algorithm>
#include <map>

namespace toposcope {
namespace {

constexpr QStringView keyPrefix = u"code:";
/// No name from a report contains this character.
constexpr QChar keySeparator = u'\n';

template <typename Predicate>
std::vector<Index> filterFrames(const FlatProfile& profile, const Predicate& predicate)
{
    std::vector<Index> frameIds;
    for (Index index = 0; index < profile.frames.size(); ++index) {
        if (predicate(profile.frames[index]))
            frameIds.push_back(index);
    }
    return frameIds;
}

std::vector<Index> removeDuplicateFrames(const FlatProfile& profile, std::vector<Index> frameIds)
{
    std::map<Index, double> totalSeconds;
    for (const Index frame : frameIds)
        totalSeconds[frame] = computeTotalSeconds(profile.frames[frame]);
    std::ranges::stable_sort(frameIds, std::greater(), [&](Index frame) { return totalSeconds[frame]; });
    std::map<QString, Index> firstFrameByName;
    std::erase_if(frameIds, [&](Index index) {
        const Frame& frame = profile.frames[index];
        return !firstFrameByName
                    .emplace((frame.isLoop() ? QString() : frame.name) + '@' + frame.module, index)
                    .second;
    });
    return frameIds;
}

std::vector<Index> matchFrameName(const FlatProfile& profile, const QString& name)
{
    if (name.isEmpty())
        return {};
    // The tables print "solver.c:12-12" as "solver.c:12".
    const QString lineRange = name.section(':', -1).contains('-') ? name : name + '-' + name.section(':', -1);
    const auto hasSourceLocation = [](const Frame& frame, const QString& location) {
        return ('/' + frame.source.toString()).endsWith('/' + location);
    };
    std::vector<Index> exactMatches = filterFrames(profile, [&](const Frame& frame) {
        return frame.isLoop() ? hasSourceLocation(frame, name) || hasSourceLocation(frame, lineRange)
                              : frame.name == name;
    });
    if (!exactMatches.empty())
        return exactMatches;
    return filterFrames(profile, [&](const Frame& frame) {
        return !frame.isLoop() &&
               (matchesFunctionPattern(name, frame.name) || shortenFunctionName(frame.name) == name);
    });
}

} // namespace

QString createFrameKey(const FlatProfile& profile, Index frameId)
{
    const Frame& frame = profile.frames[frameId];
    // A call tree can contain one function both as computation and below a runtime's wait.
    const bool isInRuntime = isWaiting(frame.activity) && frame.activity != Activity::Spin;
    return createFrameKeyFromName(
        QStringList{profile.getEnclosingFunction(frame).name, frame.module + (isInRuntime ? " waiting" : ""),
                    frame.source.toString(), frame.isLoop() ? "loop " + frame.name : QString()}
            .join(keySeparator));
}

QString createFrameKeyFromName(const QString& name)
{
    return keyPrefix.toString() + name;
}

bool isFrameKey(QStringView key)
{
    return key.startsWith(keyPrefix);
}

Index findFrameByKey(const FlatProfile& profile, const QString& key)
{
    const QStringList keyFields = key.mid(keyPrefix.size()).split(keySeparator);
    if (keyFields.size() == 1) {
        const std::vector<Index> matchingFrames = findFramesByName(profile, keyFields.front());
        return matchingFrames.size() == 1 ? matchingFrames.front() : noIndex;
    }
    const bool isLoop = !keyFields.back().isEmpty();
    Index fallbackFrameId = noIndex;
    for (const Index frameId : filterFrames(profile, [&](const Frame& frame) {
             return frame.isLoop() == isLoop && profile.getEnclosingFunction(frame).name == keyFields.front();
         })) {
        if (createFrameKey(profile, frameId) == key)
            return frameId;
        // A rebuilt program may have a different file name and different loop numbers.
        if (fallbackFrameId == noIndex &&
            (!isLoop ||
             (!keyFields[2].isEmpty() && profile.frames[frameId].source.toString() == keyFields[2])))
            fallbackFrameId = frameId;
    }
    return fallbackFrameId;
}

std::vector<Index> findFramesByName(const FlatProfile& profile, const QString& name)
{
    std::vector<Index> frameIds = matchFrameName(profile, name);
    if (frameIds.empty() && name.contains('@')) {
        const QString module = name.section('@', -1);
        frameIds = matchFrameName(profile, name.section('@', 0, -2));
        std::erase_if(frameIds, [&](Index frameId) { return profile.frames[frameId].module != module; });
    }
    return removeDuplicateFrames(profile, std::move(frameIds));
}

} // namespace toposcope
