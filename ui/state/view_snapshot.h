#pragma once

#include "core/analysis/comparison/comparison.h"
#include "core/analysis/scaling/scaling_study.h"
#include "core/analysis/thread_filter.h"
#include "core/report/messages/verdict.h"
#include "core/report/tables/table.h"

#include <cmath>
#include <stop_token>

namespace toposcope {

struct FunctionStatistics;
class LazyFunctionStatistics;

/// One run of one report.
struct RunRef {
    std::shared_ptr<const Report> report;
    std::size_t index = 0;

    const Run& getRun() const { return report->runs[index]; }
    bool operator==(const RunRef&) const = default;
};

/// The user's analysis settings. They apply to both runs of a comparison and to all runs of a study.
struct AnalysisOptions {
    double relativeThreshold = defaultRelativeThreshold;
    QStringList waitingPatterns = {};        ///< names of functions to classify as waiting
    std::optional<ScalingKind> scaling = {}; ///< overrides the kind that the study declares or infers
    QString metricKey = {};                  ///< empty selects the primary metric

    bool operator==(const AnalysisOptions&) const = default;
};

/// The inputs from which a snapshot is computed. The reports are as imported, without `waitingPatterns`.
struct SnapshotRequest {
    RunRef source;
    RunRef baseline = {}; ///< empty unless two runs are compared; `source` is the later run
    AnalysisOptions options = {};

    bool operator==(const SnapshotRequest&) const = default;
};

/// The time of a function or loop, or its change, as a metric column.
struct FrameColumn : Column {
    const FlatProfile* profile = nullptr;
    Index frameId = 0;
    bool isChange = false;
    QStringList notes; ///< state how many values are estimated or missing
};

/// All data that a view renders. Copies are cheap and share ownership, so a chart, an export or a background
/// job can hold one. The command line uses it too.
struct ViewSnapshot {
    SnapshotRequest request;

    /// The runs of `request`, with its waiting patterns applied.
    RunRef source;
    RunRef baseline;

    std::shared_ptr<const Analysis> analysis;
    std::shared_ptr<const ScalingStudy> study; ///< null for a single run
    std::shared_ptr<const Comparison> comparison;
    /// The difference in the primary metric; null if the threads are not paired.
    std::shared_ptr<const Column> change;

    const Column* column = nullptr; ///< the selected metric
    /// Owns `column` if the metric is a frame; otherwise null.
    std::shared_ptr<const FrameColumn> frameColumn;
    std::shared_ptr<const Outliers> outliers; ///< computed on `column`
    CentralTendency center;                   ///< of `column` over all compute threads

    std::shared_ptr<const ThreadMask> filterMask; ///< null if no filter is active
    Index matchingThreadCount = 0;
    QString filterDescription;
    TopologyElement focus;

    /// Analyzes `request`, reusing each result of `previous` whose inputs are unchanged. Selects the primary
    /// metric if the run lacks the requested one. Throws OperationCanceled once `stopToken` requests a stop.
    static ViewSnapshot compute(const SnapshotRequest& request, const ViewSnapshot& previous,
                                const std::stop_token& stopToken = {});
    static ViewSnapshot create(RunRef source, const AnalysisOptions& options = {}, RunRef baseline = {});

    /// Selects the metric `key`, which may be a frame key, and detects its outliers. Returns false and
    /// changes nothing if the run lacks it.
    bool selectMetric(QStringView key, const std::stop_token& stopToken = {});
    /// Selects the metric on which the verdict is based, in constant time.
    void selectPrimaryMetric();

    explicit operator bool() const { return analysis != nullptr; }
    const Report& getReport() const { return *source.report; }
    const Run& getRun() const { return source.getRun(); }
    std::vector<const Column*> getColumns() const;
    bool showsPrimaryMetric() const { return column == analysis->primaryMetric; }
    bool showsChange() const { return column == change.get() || (frameColumn && frameColumn->isChange); }
    /// Computes the statistics on the first call, which can be slow. The run must have a profile.
    const FunctionStatistics& getFunctionStatistics() const;
    /// Returns the profile in which frame metrics are looked up: the per-thread differences if available, or
    /// else the run's profile, which may be null.
    const FlatProfile* getMetricProfile() const;
    /// Returns true if the value of `thread` is copied from a similar thread.
    bool isEstimated(Index thread) const { return frameColumn && frameColumn->profile->isBorrowed(thread); }
    /// Returns false if `thread` has no peer group on this metric, as for a helper thread.
    bool hasPeers(Index thread) const
    {
        return analysis->roles.isComputeThread(thread) &&
               (showsPrimaryMetric() || !std::isnan(outliers->peerMedians[thread]));
    }
    bool matchesFilter(Index thread) const { return !filterMask || (*filterMask)[thread] != 0; }
    OutlierClass getOutlierClass(Index thread) const { return outliers->classes[thread]; }
    IndexRange getFocusedThreads() const { return getRun().getElementThreads(focus); }
    /// In a comparison of two reports with the same title, appends the path component that distinguishes
    /// them.
    QString getCurrentTitle() const;
    QString getBaselineTitle() const;
    /// Returns the files that an export must not overwrite.
    QStringList getInputFiles() const;

private:
    void resolveRuns(const ViewSnapshot& previous);
    void analyzeStudy(const ViewSnapshot& previous, const std::stop_token& stopToken);
    void analyzeRuns(const std::stop_token& stopToken);
    /// Returns null if the profile has no frame for `key`.
    std::shared_ptr<const FrameColumn> createFrameColumn(const QString& key) const;

    std::shared_ptr<const LazyFunctionStatistics> m_statistics;
    CentralTendency m_primaryCenter;
};

/// Returns a relative deviation such as "+32%", or the absolute difference if a ratio is undefined.
QString formatPeerDeviation(const ViewSnapshot& snapshot, Index thread);
/// Returns the display name of `outlierClass` for the selected metric.
QString getOutlierClassName(const ViewSnapshot& snapshot, OutlierClass outlierClass);
/// Returns plain-text lines with the name and metric values of `thread`.
QStringList describeThread(const ViewSnapshot& snapshot, Index thread);

/// The one-sentence summary of the open report.
struct Headline {
    QString text;
    std::optional<bool> isHealthy; ///< unset if the data is insufficient to decide
};

/// Returns the line that names the two runs of a comparison.
QString formatBeforeAndAfter(const QString& beforeTitle, const QString& afterTitle);
/// Returns the label of the current run within its study.
QString getRunLabel(const ViewSnapshot& snapshot);
/// Returns the headline of the comparison if there is one, or else of the current run.
Headline getCurrentHeadline(const ViewSnapshot& snapshot);
/// Returns the headline of the study if the report has several runs, ignoring any comparison.
Headline getReportHeadline(const ViewSnapshot& snapshot);
/// Returns the diagnostics of both runs of a comparison, or else of all runs of the report.
Diagnostics collectDiagnostics(const ViewSnapshot& snapshot);
/// Returns those diagnostics and, as notes, the caveats of `verdict` and of the comparison or study. The most
/// severe come first.
Diagnostics collectNotices(const ViewSnapshot& snapshot, const Verdict& verdict);
/// Returns `diagnostics` without the notes.
Diagnostics selectWarnings(const Diagnostics& diagnostics);
/// Returns the message of `diagnostic`, prefixed with its severity unless it is a note.
QString formatNotice(const Diagnostic& diagnostic);

/// Returns the statistics of the selected metric over all compute threads and, if a filter or a focus is set,
/// over the matching ones. Helper threads are covered only if no compute thread matches.
Table createMetricStatisticsTable(const ViewSnapshot& snapshot);

} // namespace toposcope
