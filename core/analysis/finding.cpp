#include "core/analysis/finding.h"

#include <algorithm>
#include <array>

namespace toposcope {
namespace {

enum class Category { Other, Balance, SlowThreads };

struct KindInfo {
    FindingKind kind;
    const char* key;
    Category category;
};

constexpr std::array kindInfos = {
    KindInfo{FindingKind::Oversubscribed, "oversubscribed", Category::Other},
    KindInfo{FindingKind::SharedCpu, "shared_cpu", Category::Other},
    KindInfo{FindingKind::Serial, "serial", Category::Other},
    KindInfo{FindingKind::OffCpu, "off_cpu", Category::Other},
    KindInfo{FindingKind::Startup, "startup", Category::Other},
    KindInfo{FindingKind::Waiting, "waiting", Category::Other},
    KindInfo{FindingKind::BusyMainThread, "busy_main", Category::SlowThreads},
    KindInfo{FindingKind::Straggler, "straggler", Category::SlowThreads},
    KindInfo{FindingKind::UnevenWork, "uneven_work", Category::SlowThreads},
    KindInfo{FindingKind::Placement, "placement", Category::SlowThreads},
    KindInfo{FindingKind::IdleComputeThreads, "idle_workers", Category::Balance},
    KindInfo{FindingKind::MovingStraggler, "moving_straggler", Category::Balance},
    KindInfo{FindingKind::Spread, "spread", Category::Balance},
    KindInfo{FindingKind::HiddenImbalance, "hidden_imbalance", Category::Balance},
    KindInfo{FindingKind::PossibleSpin, "possible_spin", Category::Other},
    KindInfo{FindingKind::Underloaded, "underloaded", Category::Balance},
    KindInfo{FindingKind::Migration, "migration", Category::Other},
    KindInfo{FindingKind::MissingThreads, "missing_threads", Category::Other},
    KindInfo{FindingKind::IdleThreads, "idle_threads", Category::Other},
};
static_assert(kindInfos.size() == static_cast<std::size_t>(FindingKind::IdleThreads) + 1);

const KindInfo& getKindInfo(FindingKind kind)
{
    return *std::ranges::find(kindInfos, kind, &KindInfo::kind);
}

} // namespace

QString getJsonKey(FindingKind kind)
{
    return getKindInfo(kind).key;
}

bool isImbalanceKind(FindingKind kind)
{
    return getKindInfo(kind).category != Category::Other;
}

bool isSlowThreadKind(FindingKind kind)
{
    return getKindInfo(kind).category == Category::SlowThreads;
}

} // namespace toposcope
