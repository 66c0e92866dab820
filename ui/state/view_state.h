#pragma once

#include "ui/state/background_job.h"
#include "ui/state/view_snapshot.h"

#include <QObject>

#include <functional>

namespace toposcope {

/// The report, run, metric, filter and selection shared by all views of a window. Views modify and observe
/// this object and never call each other.
class ViewState : public QObject {
    Q_OBJECT

public:
    enum Change {
        ReportChanged = 1 << 0,   ///< the user opened another report; not set by a reload or a swap
        RunChanged = 1 << 1,      ///< the run, its columns or its baseline changed
        OutliersChanged = 1 << 2, ///< the metric or the outlier threshold changed
        FilterChanged = 1 << 3,
        FocusChanged = 1 << 4,
        SelectionChanged = 1 << 5,
        ScalingChanged = 1 << 6,
    };
    Q_DECLARE_FLAGS(Changes, Change)

    using QObject::QObject;

    const ViewSnapshot& getSnapshot() const { return m_current.snapshot; }
    /// Returns the request that is being analyzed, or else that of the current snapshot.
    const SnapshotRequest& getLatestRequest() const
    {
        return isBusy() ? m_pendingRequest : getSnapshot().request;
    }
    bool isBusy() const { return m_job.isRunning(); }
    TopologyElement getSelection() const { return m_current.selection; }
    const QString& getFilterText() const { return m_current.filter.text; }
    const QString& getFilterError() const { return m_current.filterError; }
    bool showsOutliersOnly() const { return m_current.filter.outliersOnly; }
    /// Returns the key of the current view, as listed by `getViewKinds`.
    const QString& getViewKey() const { return m_current.viewKey; }
    /// Returns a function or loop of the run's profile, or `noIndex`.
    Index getSelectedFrameId() const { return m_current.selectedFrameId; }

    /// Shows a newly loaded report and clears the history. The filter is kept only if `snapshot` is a
    /// comparison.
    void openSnapshot(ViewSnapshot snapshot);
    /// Shows a new version of the current report and clears the history. Keeps the view and the filter and,
    /// if the topology is unchanged, the focus and the selection.
    void reloadSnapshot(ViewSnapshot snapshot);

    // These methods start an analysis in the background, which supersedes any running one. The current
    // snapshot stays until the result replaces it, as one history entry.
    void setOptions(const AnalysisOptions& options);
    void setRun(std::size_t index);
    void setMetric(const QString& key);
    void setWaitingPatterns(const QStringList& patterns);
    void setRelativeThreshold(double relativeThreshold);
    void setScaling(ScalingKind scaling);
    /// `baseline` refers to a report as imported. An empty `baseline` ends the comparison.
    void setBaseline(const RunRef& baseline);
    /// Compares the report's first run with the current run, or with the last run if the first is current.
    void compareReportRuns();
    void swapComparedRuns();
    /// Requests a snapshot with the changes that `modify` makes to the latest request.
    void updateRequest(const std::function<void(SnapshotRequest&)>& modify);
    void cancelAnalysis();

    /// Selects the metric on which the verdict is based. This takes effect immediately.
    void selectPrimaryMetric();
    void setFilterText(const QString& text);
    void setOutliersOnly(bool isEnabled);
    /// Restricts the views to `threads`, such as those of a bin or a finding, and selects the most extreme
    /// one.
    void filterToThreads(const std::vector<Index>& threads, const QString& description);
    void clearFilterAndFocus();
    void setFocus(TopologyElement element);
    void selectElement(TopologyElement element);
    /// Selects the next (`direction` 1) or previous (-1) outlier that matches the filter. Returns false if
    /// there is none.
    bool stepToOutlier(int direction);
    void showView(const QString& key);
    void selectFrame(Index frameId);
    /// Shows the functions view with `frameId` selected, as one history entry.
    void showFrame(Index frameId);

    /// Runs `action` and records all its changes as one history entry. If it changes nothing, the history is
    /// unchanged.
    void runAsHistoryEntry(const std::function<void()>& action);
    bool canGoBack() const { return isBusy() || !m_backStack.empty(); }
    bool canGoForward() const { return !m_forwardStack.empty(); }
    /// Undoes the latest change. If that is still being analyzed, cancels the analysis.
    void goBack();
    void goForward() { restoreHistoryEntry(m_forwardStack, m_backStack); }

signals:
    void changed(toposcope::ViewState::Changes changes);
    void viewChanged();
    void frameSelected();
    void historyChanged();
    /// Emitted when an analysis starts, finishes or is canceled.
    void requestChanged();
    void analysisFailed(const QString& message);

private:
    struct Filter {
        QString text;
        bool outliersOnly = false;
        ThreadMask threadMask; ///< set by `filterToThreads`; empty if unset
        QString maskDescription;

        bool operator==(const Filter&) const = default;
    };

    /// All state that Back and Forward restore. An entry holds its analysis, so restoring it computes
    /// nothing.
    struct HistoryEntry {
        ViewSnapshot snapshot;
        Filter filter;
        QString filterError;
        TopologyElement selection;
        QString viewKey = "histogram";
        Index selectedFrameId = noIndex;

        bool isEquivalentTo(const HistoryEntry& other) const;
    };

    void finishAnalysis(std::future<ViewSnapshot>& result);
    /// Returns the previous state. `keepsSelection` has an effect only if the topology is unchanged.
    HistoryEntry replaceSnapshot(ViewSnapshot snapshot, bool keepsSelection);
    /// Applies `modify` to the filter, as one history entry.
    void updateFilter(const std::function<void(Filter&)>& modify);
    void applyFilter();
    void clearHistory();
    void restoreHistoryEntry(std::vector<HistoryEntry>& from, std::vector<HistoryEntry>& to);
    Changes computeChanges(const HistoryEntry& previous) const;

    HistoryEntry m_current;
    std::vector<HistoryEntry> m_backStack;
    std::vector<HistoryEntry> m_forwardStack;
    bool m_isHistorySuspended = false;
    SnapshotRequest m_pendingRequest; ///< valid while `m_job` is running
    BackgroundJob<ViewSnapshot> m_job;
};

Q_DECLARE_OPERATORS_FOR_FLAGS(ViewState::Changes)

} // namespace toposcope
