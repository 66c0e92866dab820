#include "ui/views/findings/evidence_navigation.h"

#include "core/report/messages/finding_text.h"
#include "ui/views/view_tabs.h"

namespace toposcope {
namespace {

/// Returns view keys in order of preference. The fallback is the Threads view, which is available for every
/// run.
QStringList getEvidenceViewKeys(TimeComponent part)
{
    switch (part) {
    case TimeComponent::Useful:
        return {"code", "histogram"};
    case TimeComponent::Communication:
        return {"code"};
    case TimeComponent::StartupAndOffCpu:
        return {"timeline"};
    default:
        return {};
    }
}

QStringList getEvidenceViewKeys(const Finding& finding)
{
    switch (finding.kind) {
    case FindingKind::SharedCpu:
    case FindingKind::Oversubscribed:
    case FindingKind::Placement:
    case FindingKind::Migration:
        return {"machine"};
    case FindingKind::OffCpu:
    case FindingKind::MovingStraggler:
        return {"timeline"};
    case FindingKind::Waiting:
    case FindingKind::Startup:
    case FindingKind::PossibleSpin:
    case FindingKind::HiddenImbalance:
        return {"code"};
    case FindingKind::Spread:
        return {"histogram"};
    case FindingKind::MissingThreads:
        return {"map"};
    case FindingKind::Serial:
        return getEvidenceViewKeys(finding.component);
    default:
        return {};
    }
}

void showFirstAvailableView(ViewState& state, const QStringList& keys)
{
    const auto it = std::ranges::find_if(keys, [&](const QString& key) {
        const ViewKind* kind = findViewKind(key);
        return kind && kind->getMissingDataMessage(state.getSnapshot()).isEmpty();
    });
    state.clearFilterAndFocus();
    state.selectPrimaryMetric();
    state.showView(it == keys.end() ? "threads" : *it);
}

} // namespace

void showEvidence(ViewState& state, const Finding& finding)
{
    state.runAsHistoryEntry([&] {
        const Analysis& analysis = *state.getSnapshot().analysis;
        showFirstAvailableView(state, getEvidenceViewKeys(finding));
        state.selectFrame(finding.frameId);
        if (finding.threads.size() < analysis.roles.computeThreadCount ||
            finding.kind == FindingKind::IdleThreads)
            state.filterToThreads(finding.threads, "“" + formatFinding(analysis, finding).title + "”");
    });
}

void showEvidence(ViewState& state, TimeComponent part)
{
    state.runAsHistoryEntry([&] { showFirstAvailableView(state, getEvidenceViewKeys(part)); });
}

} // namespace toposcope
