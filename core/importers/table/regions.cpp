#include "core/importers/table/regions.h"

#include "core/importers/table/schema/name_tokens.h"
#include "core/util/format.h"

#include <QRegularExpression>

#include <algorithm>

namespace toposcope {
namespace {

using RegionTimes = std::map<std::string_view, std::vector<double>>;

bool hasListedParent(const RegionTimes& times, std::string_view name)
{
    for (std::size_t splitOffset = 1; splitOffset + 1 < name.size(); ++splitOffset) {
        const std::string_view suffix = name.substr(splitOffset);
        if ((suffix.find_first_of("/:.>") == 0 || suffix.starts_with("->")) &&
            times.contains(name.substr(0, splitOffset)))
            return true;
    }
    return false;
}

} // namespace

bool isWholeRunName(const QString& region)
{
    const NameTokens tokens(region);
    const bool hasTotalName =
        tokens.hasAnyCategory({TokenCategory::Total, TokenCategory::Wall, TokenCategory::Time}) &&
        tokens.hasOnlyCategories(
            {TokenCategory::Total, TokenCategory::Wall, TokenCategory::Time, TokenCategory::Run});
    return hasTotalName || region.compare("global", Qt::CaseInsensitive) == 0 || region == u"MPI Execution";
}

Activity classifyRegion(const QString& region)
{
    static const QRegularExpression mpiPattern("mpi|allreduce|bcast|alltoall",
                                               QRegularExpression::CaseInsensitiveOption);
    const Activity frameActivity = classifyFrame(region, {});
    if (isWaiting(frameActivity))
        return frameActivity;
    if (!NameTokens(region).isWaitingName())
        return Activity::Compute;
    return region.contains(mpiPattern) ? Activity::Mpi : Activity::Spin;
}

std::vector<std::string> findOuterRegions(const RegionTimes& times)
{
    std::vector<std::string> rootRegions;
    std::vector<double> sums;
    for (const auto& [name, workerTimes] : times) {
        if (isWholeRunName(decodeInputText(name)))
            return {};
        if (!hasListedParent(times, name))
            rootRegions.emplace_back(name);
        sums.resize(workerTimes.size());
        std::ranges::transform(sums, workerTimes, sums.begin(), std::plus());
    }
    if (rootRegions.size() < times.size())
        return rootRegions;
    for (const auto& [name, workerTimes] : times) {
        const bool isMain = name == "main" || name == "MAIN" || name == "program" || name == "run";
        const auto containsOtherRegions = [&](double regionSeconds, double sum) {
            return regionSeconds >= 0.998 * (sum - regionSeconds) &&
                   (isMain || regionSeconds <= 1.02 * (sum - regionSeconds));
        };
        if (times.size() > (isMain ? 1 : 2) && std::ranges::equal(workerTimes, sums, containsOtherRegions))
            return {std::string(name)};
    }
    return {};
}

} // namespace toposcope
