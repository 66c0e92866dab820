#include "ui/state/view_state.h"

#include "core/report/messages/thread_text.h"
#include "core/util/format.h"

#include <QScopedValueRollback>

#include <cmath>

namespace toposcope {
namespace {

/// Returns true if every topology index is valid in both runs and denotes the same position.
bool haveSameTopology(const Run& left, const Run& right)
{
    return &left == &right || (left.nodeOffsets == right.nodeOffsets &&
                               left.processOffsets == right.processOffsets && left.ranks == right.ranks);
}

} // namespace

void ViewState::openSnapshot(ViewSnapshot snapshot)
{
    if (!snapshot.comparison) {
        m_current.filter = {};
        m_current.snapshot.focus = {};
    }
    clearHistory();
    replaceSnapshot(std::move(snapshot), /*keepsSelection=*/false);
    emit changed(~Changes());
}

void ViewState::reloadSnapshot(ViewSnapshot snapshot)
{
    clearHistory();
    emit changed(computeChanges(replaceSnapshot(std::move(snapshot), /*keepsSelection=*/true)));
}

ViewState::HistoryEntry ViewState::replaceSnapshot(ViewSnapshot snapshot, bool keepsSelection)
{
    HistoryEntry previous = m_current;
    const bool isSameTopology =
        previous.snapshot && haveSameTopology(previous.snapshot.getRun(), snapshot.getRun());
    if (snapshot.request.source != previous.snapshot.request.source) {
        m_current.selectedFrameId = noIndex;
        m_current.filter.threadMask.clear();
    }
    if (!keepsSelection || !isSameTopology)
        m_current.selection = {Level::Thread, snapshot.analysis->getWorstThread()};
    snapshot.focus = isSameTopology ? previous.snapshot.focus : TopologyElement();
    m_current.snapshot = std::move(snapshot);
    applyFilter();
    return previous;
}

void ViewState::updateRequest(const std::function<void(SnapshotRequest&)>& modify)
{
    SnapshotRequest request = getLatestRequest();
    if (getSnapshot())
        modify(request);
    if (request == getLatestRequest())
        return;
    if (request == getSnapshot().request)
        return cancelAnalysis();

    m_pendingRequest = request;
    m_job.start(
        [request, previous = getSnapshot()](Progress& progress) {
            return ViewSnapshot::compute(request, previous, progress.getStopToken());
        },
        [this](std::future<ViewSnapshot>& result) { finishAnalysis(result); });
    emit requestChanged();
}

void ViewState::finishAnalysis(std::future<ViewSnapshot>& result)
{
    const bool isSameRun = std::exchange(m_pendingRequest, {}).source == getSnapshot().request.source;
    try {
        runAsHistoryEntry([&] { emit changed(computeChanges(replaceSnapshot(result.get(), isSameRun))); });
    } catch (const std::exception& error) {
        emit analysisFailed(QString::fromUtf8(error.what()));
    }
    emit requestChanged();
}

void ViewState::cancelAnalysis()
{
    if (!isBusy())
        return;
    m_job.cancel();
    m_pendingRequest = {};
    emit requestChanged();
}

void ViewState::setOptions(const AnalysisOptions& options)
{
    updateRequest([&](SnapshotRequest& request) { request.options = options; });
}

void ViewState::setRun(std::size_t index)
{
    updateRequest([&](SnapshotRequest& request) {
        if (index < request.source.report->runs.size())
            request.source.index = index;
    });
}

void ViewState::setMetric(const QString& key)
{
    if (getSnapshot() && key == getSnapshot().analysis->primaryMetric->metric.key)
        return selectPrimaryMetric();
    updateRequest([&](SnapshotRequest& request) { request.options.metricKey = key; });
}

void ViewState::setWaitingPatterns(const QStringList& patterns)
{
    updateRequest([&](SnapshotRequest& request) { request.options.waitingPatterns = patterns; });
}

void ViewState::setRelativeThreshold(double relativeThreshold)
{
    updateRequest([&](SnapshotRequest& request) { request.options.relativeThreshold = relativeThreshold; });
}

void ViewState::setScaling(ScalingKind scaling)
{
    updateRequest([&](SnapshotRequest& request) { request.options.scaling = scaling; });
}

void ViewState::setBaseline(const RunRef& baseline)
{
    updateRequest([&](SnapshotRequest& request) { request.baseline = baseline; });
}

void ViewState::compareReportRuns()
{
    updateRequest([](SnapshotRequest& request) {
        const auto [before, after] = request.source.report->selectRunsToCompare();
        request.baseline = {request.source.report, before};
        if (request.source.index == before)
            request.source.index = after;
    });
}

void ViewState::swapComparedRuns()
{
    updateRequest([](SnapshotRequest& request) {
        if (request.baseline.report)
            std::swap(request.source, request.baseline);
    });
}

void ViewState::selectPrimaryMetric()
{
    if (getSnapshot() && !getSnapshot().showsPrimaryMetric()) {
        runAsHistoryEntry([&] {
            ViewSnapshot snapshot = getSnapshot();
            snapshot.selectPrimaryMetric();
            emit changed(computeChanges(replaceSnapshot(std::move(snapshot), /*keepsSelection=*/true)));
        });
    }
    // A running analysis must not restore the previous metric.
    updateRequest([](SnapshotRequest& request) { request.options.metricKey.clear(); });
}

void ViewState::updateFilter(const std::function<void(Filter&)>& modify)
{
    if (!getSnapshot())
        return;
    runAsHistoryEntry([&] {
        modify(m_current.filter);
        applyFilter();
        emit changed(FilterChanged);
    });
}

void ViewState::setFilterText(const QString& text)
{
    if (text == getFilterText())
        return;
    // Only entering and clearing the text are history entries; further keystrokes are not.
    const QScopedValueRollback suspendGuard(
        m_isHistorySuspended, m_isHistorySuspended || (!getFilterText().isEmpty() && !text.isEmpty()));
    updateFilter([&](Filter& filter) { filter.text = text; });
}

void ViewState::setOutliersOnly(bool isEnabled)
{
    if (isEnabled != showsOutliersOnly())
        updateFilter([&](Filter& filter) { filter.outliersOnly = isEnabled; });
}

void ViewState::filterToThreads(const std::vector<Index>& threads, const QString& description)
{
    if (threads.empty())
        return;
    const ViewSnapshot& snapshot = getSnapshot();
    const auto getSelectionPriority = [&](Index thread) {
        const double value = std::abs((*snapshot.column)[thread] - snapshot.outliers->median);
        return std::pair(snapshot.matchesFilter(thread), std::isnan(value) ? 0 : value);
    };
    runAsHistoryEntry([&] {
        Filter& filter = m_current.filter;
        filter.threadMask.assign(snapshot.getRun().getThreadCount(), 0);
        for (const Index thread : threads)
            filter.threadMask[thread] = 1;
        filter.maskDescription = description;
        applyFilter();
        if (snapshot.matchingThreadCount == 0) { // the most recent request takes precedence
            filter.text.clear();
            filter.outliersOnly = false;
            applyFilter();
        }
        m_current.selection = {Level::Thread, std::ranges::max(threads, {}, getSelectionPriority)};
        emit changed(FilterChanged | SelectionChanged);
    });
}

void ViewState::clearFilterAndFocus()
{
    if (!getSnapshot().filterMask && getFilterText().isEmpty() && getSnapshot().focus == TopologyElement())
        return;
    runAsHistoryEntry([&] {
        m_current.filter = {};
        m_current.snapshot.focus = {};
        applyFilter();
        emit changed(FilterChanged | FocusChanged);
    });
}

void ViewState::setFocus(TopologyElement element)
{
    if (!getSnapshot())
        return;
    runAsHistoryEntry([&] {
        m_current.snapshot.focus = element.level == Level::Thread
                                       ? getSnapshot().getRun().getAncestor(element.index, Level::Process)
                                       : element;
        emit changed(FocusChanged);
    });
}

void ViewState::selectElement(TopologyElement element)
{
    if (element.level == Level::Thread && !getSnapshot().matchesFilter(element.index))
        clearFilterAndFocus();
    m_current.selection = element;
    emit changed(SelectionChanged);
}

bool ViewState::stepToOutlier(int direction)
{
    const ViewSnapshot& snapshot = getSnapshot();
    if (!snapshot)
        return false;
    const qint64 count = snapshot.getRun().getThreadCount();
    const bool startsInside = getSelection().level != Level::Thread && direction > 0;
    const qint64 start =
        qint64{snapshot.getRun().getElementThreads(getSelection()).first} - (startsInside ? 1 : 0);
    for (qint64 step = 1; step <= count; ++step) {
        const auto thread = static_cast<Index>((start + direction * step + count) % count);
        if (snapshot.getOutlierClass(thread) != OutlierClass::Normal && snapshot.matchesFilter(thread)) {
            selectElement({Level::Thread, thread});
            return true;
        }
    }
    return false;
}

void ViewState::showView(const QString& key)
{
    if (std::exchange(m_current.viewKey, key) != key)
        emit viewChanged();
}

void ViewState::selectFrame(Index frameId)
{
    if (std::exchange(m_current.selectedFrameId, frameId) != frameId)
        emit frameSelected();
}

void ViewState::showFrame(Index frameId)
{
    runAsHistoryEntry([&] {
        selectFrame(frameId);
        showView("code");
    });
}

void ViewState::applyFilter()
{
    ViewSnapshot& snapshot = m_current.snapshot;
    const Filter& filter = m_current.filter;
    const Run& run = snapshot.getRun();
    FilterResult result;
    if (!filter.text.trimmed().isEmpty())
        result = filterThreads(run, snapshot.analysis->roles, *snapshot.column, filter.text);
    m_current.filterError = formatFilterError(result);

    QStringList descriptions;
    if (!filter.threadMask.empty())
        descriptions << filter.maskDescription;
    if (!result.matches.empty())
        descriptions << "“" + escapeUnprintable(filter.text.trimmed()) + "”";
    if (filter.outliersOnly)
        descriptions << "outliers only";
    snapshot.filterDescription = descriptions.join(", ");
    snapshot.filterMask.reset();
    snapshot.matchingThreadCount = run.getThreadCount();
    if (descriptions.isEmpty())
        return;

    ThreadMask& mask = result.matches;
    mask.resize(run.getThreadCount(), 1);
    for (const Index thread : run.getThreads()) {
        if ((!filter.threadMask.empty() && filter.threadMask[thread] == 0) ||
            (filter.outliersOnly && snapshot.getOutlierClass(thread) == OutlierClass::Normal))
            mask[thread] = 0;
    }
    snapshot.matchingThreadCount = static_cast<Index>(std::ranges::count(mask, 1));
    snapshot.filterMask = std::make_shared<const ThreadMask>(std::move(mask));
}

bool ViewState::HistoryEntry::isEquivalentTo(const HistoryEntry& other) const
{
    return snapshot.request == other.snapshot.request && snapshot.focus == other.snapshot.focus &&
           filter == other.filter && selection == other.selection && viewKey == other.viewKey &&
           selectedFrameId == other.selectedFrameId;
}

void ViewState::runAsHistoryEntry(const std::function<void()>& action)
{
    if (m_isHistorySuspended || !getSnapshot())
        return action();
    HistoryEntry previous = m_current;
    const QScopedValueRollback suspendGuard(m_isHistorySuspended, true);
    action();
    if (previous.isEquivalentTo(m_current))
        return;

    // An entry holds the outlier classes of all threads, so large runs keep fewer entries.
    const std::size_t maxEntryCount = getSnapshot().getRun().getThreadCount() > 100'000 ? 10 : 100;
    if (m_backStack.size() >= maxEntryCount)
        m_backStack.erase(m_backStack.begin());
    m_backStack.push_back(std::move(previous));
    m_forwardStack.clear();
    emit historyChanged();
}

void ViewState::clearHistory()
{
    cancelAnalysis();
    m_backStack.clear();
    m_forwardStack.clear();
    emit historyChanged();
}

void ViewState::goBack()
{
    if (isBusy())
        cancelAnalysis();
    else
        restoreHistoryEntry(m_backStack, m_forwardStack);
}

void ViewState::restoreHistoryEntry(std::vector<HistoryEntry>& from, std::vector<HistoryEntry>& to)
{
    if (from.empty())
        return;
    cancelAnalysis();
    to.push_back(std::exchange(m_current, std::move(from.back())));
    from.pop_back();
    // Views react to `changed` by switching to a view that has data, so the view is restored last.
    const QString viewKey = std::exchange(m_current.viewKey, to.back().viewKey);
    const QScopedValueRollback suspendGuard(m_isHistorySuspended, true);
    const bool hasFrameChanged = getSelectedFrameId() != to.back().selectedFrameId;
    emit changed(computeChanges(to.back()));
    if (hasFrameChanged)
        emit frameSelected();
    showView(viewKey);
    emit historyChanged();
}

ViewState::Changes ViewState::computeChanges(const HistoryEntry& previous) const
{
    const ViewSnapshot& before = previous.snapshot;
    const ViewSnapshot& after = getSnapshot();
    const bool isOtherRun = before.source != after.source || before.baseline != after.baseline;
    Changes changes;
    changes.setFlag(RunChanged, isOtherRun);
    changes.setFlag(OutliersChanged, before.outliers != after.outliers);
    changes.setFlag(FilterChanged,
                    isOtherRun || previous.filter != m_current.filter ||
                        (before.filterMask && after.filterMask ? *before.filterMask != *after.filterMask
                                                               : before.filterMask != after.filterMask));
    changes.setFlag(FocusChanged,
                    before.focus != after.focus || !haveSameTopology(before.getRun(), after.getRun()));
    changes.setFlag(SelectionChanged, isOtherRun || previous.selection != getSelection());
    changes.setFlag(ScalingChanged, before.study != after.study);
    return changes;
}

} // namespace toposcope
