#include "ui/state/view_snapshot.h"

#include "core/analysis/functions/frame_search.h"
#include "core/model/display_names.h"
#include "core/model/waiting_patterns.h"
#include "core/report/messages/comparison_text.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/function_text.h"
#include "core/report/messages/study_text.h"
#include "core/report/tables/run_tables.h"
#include "core/util/format.h"
#include "ui/state/function_statistics.h"

#include <cmath>

namespace toposcope {

namespace {

QString formatDistinctTitle(const RunRef& runRef, const RunRef& otherRunRef)
{
    QString title = formatRunTitle(*runRef.report, runRef.getRun());
    if (!otherRunRef.report || title != formatRunTitle(*otherRunRef.report, otherRunRef.getRun()))
        return title;
    const QStringList parts = runRef.report->path.split('/');
    const QStringList otherParts = otherRunRef.report->path.split('/');
    const auto mismatchIt =
        std::mismatch(parts.rbegin(), parts.rend(), otherParts.rbegin(), otherParts.rend()).first;
    return mismatchIt == parts.rend() ? title : title + " (" + escapeUnprintable(*mismatchIt) + ')';
}

/// A result that rests on incomplete data is never displayed as healthy.
Headline createHeadline(const QString& text, std::optional<bool> isHealthy, const Diagnostics& diagnostics)
{
    return {text, isHealthy == true && diagnostics.hasDataLoss() ? std::nullopt : isHealthy};
}

Headline createRunHeadline(const ViewSnapshot& snapshot)
{
    return {createVerdict(*snapshot.analysis).headline, snapshot.analysis->isHealthy};
}

} // namespace

ViewSnapshot ViewSnapshot::compute(const SnapshotRequest& request, const ViewSnapshot& previous,
                                   const std::stop_token& stopToken)
{
    ViewSnapshot snapshot = previous;
    snapshot.request = request;
    snapshot.resolveRuns(previous);
    snapshot.analyzeStudy(previous, stopToken);

    const bool reusesAnalysis =
        snapshot.source == previous.source && snapshot.baseline == previous.baseline &&
        request.options.relativeThreshold == previous.request.options.relativeThreshold;
    if (!reusesAnalysis)
        snapshot.analyzeRuns(stopToken);
    const QString& metricKey = request.options.metricKey;
    if ((!reusesAnalysis || metricKey != previous.request.options.metricKey) &&
        !snapshot.selectMetric(metricKey, stopToken))
        snapshot.selectPrimaryMetric();

    snapshot.filterMask.reset();
    snapshot.filterDescription.clear();
    snapshot.matchingThreadCount = snapshot.getRun().getThreadCount();
    snapshot.focus = {};
    return snapshot;
}

ViewSnapshot ViewSnapshot::create(RunRef source, const AnalysisOptions& options, RunRef baseline)
{
    return compute({std::move(source), std::move(baseline), options}, {});
}

void ViewSnapshot::resolveRuns(const ViewSnapshot& previous)
{
    const QStringList& patterns = request.options.waitingPatterns;
    const auto applyPatterns = [&](const std::shared_ptr<const Report>& imported) {
        if (!imported || patterns.isEmpty())
            return imported;
        if (patterns == previous.request.options.waitingPatterns) {
            if (imported == previous.request.source.report)
                return previous.source.report;
            if (imported == previous.request.baseline.report)
                return previous.baseline.report;
        }
        return std::make_shared<const Report>(applyWaitingPatterns(*imported, patterns));
    };
    source = {applyPatterns(request.source.report), request.source.index};
    baseline = {request.baseline.report == request.source.report ? source.report
                                                                 : applyPatterns(request.baseline.report),
                request.baseline.index};
}

void ViewSnapshot::analyzeStudy(const ViewSnapshot& previous, const std::stop_token& stopToken)
{
    const AnalysisOptions& options = request.options;
    const AnalysisOptions& previousOptions = previous.request.options;
    if (getReport().runs.size() < 2)
        study.reset();
    else if (source.report != previous.source.report ||
             options.relativeThreshold != previousOptions.relativeThreshold ||
             (previousOptions.scaling && !options.scaling))
        study = std::make_shared<const ScalingStudy>(
            analyzeScaling(source.report, options.relativeThreshold, options.scaling, stopToken));
    else if (options.scaling && options.scaling != previousOptions.scaling)
        study = std::make_shared<const ScalingStudy>(study->reinterpretScaling(*options.scaling));
}

void ViewSnapshot::analyzeRuns(const std::stop_token& stopToken)
{
    const double relativeThreshold = request.options.relativeThreshold;
    comparison.reset();
    change.reset();
    m_statistics = std::make_shared<const LazyFunctionStatistics>();
    if (baseline.report) {
        comparison = std::make_shared<const Comparison>(compareRuns(
            baseline.report, baseline.getRun(), source.report, getRun(), relativeThreshold, stopToken));
        analysis = {comparison, &comparison->after};
        if (comparison->pairing)
            change = std::make_shared<const Column>(createDeltaColumn(*comparison));
    } else {
        analysis = std::make_shared<const Analysis>(
            analyzeRun(shareRun(source.report, getRun()), relativeThreshold, stopToken));
    }

    m_primaryCenter =
        computeCentralTendency(*analysis->primaryMetric, analysis->roles, getRun().getThreads());
}

bool ViewSnapshot::selectMetric(QStringView key, const std::stop_token& stopToken)
{
    const std::shared_ptr<const FrameColumn> newFrameColumn =
        isFrameKey(key) ? createFrameColumn(key.toString()) : nullptr;
    const Column* selectedColumn = newFrameColumn                        ? newFrameColumn.get()
                                   : change && key == change->metric.key ? change.get()
                                                                         : getRun().findColumn(key);
    if (!selectedColumn)
        return false;
    if (selectedColumn == analysis->primaryMetric) {
        selectPrimaryMetric();
        return true;
    }
    column = selectedColumn;
    frameColumn = newFrameColumn;
    center = computeCentralTendency(*column, analysis->roles, getRun().getThreads());
    outliers = std::make_shared<const Outliers>(
        findOutliers(getRun(), *column, analysis->roles, analysis->relativeThreshold, stopToken));
    request.options.metricKey = column->metric.key;
    return true;
}

void ViewSnapshot::selectPrimaryMetric()
{
    column = analysis->primaryMetric;
    frameColumn.reset();
    center = m_primaryCenter;
    outliers = {analysis, &analysis->outliers};
    request.options.metricKey.clear();
}

const FunctionStatistics& ViewSnapshot::getFunctionStatistics() const
{
    return m_statistics->getOrCompute(*analysis, comparison.get());
}

const FlatProfile* ViewSnapshot::getMetricProfile() const
{
    const bool hasChanges = change && getRun().profile && baseline.getRun().profile;
    return hasChanges ? getFunctionStatistics().profile.get() : getRun().profile.get();
}

std::shared_ptr<const FrameColumn> ViewSnapshot::createFrameColumn(const QString& key) const
{
    const FlatProfile* profile = getMetricProfile();
    const Index frameId = profile ? findFrameByKey(*profile, key) : noIndex;
    if (frameId == noIndex)
        return {};
    const bool isChange = profile != getRun().profile.get();
    Column timeColumn{createFrameMetric(*profile, frameId, isChange), profile->getFrameTimes(frameId)};
    return std::make_shared<const FrameColumn>(
        FrameColumn{std::move(timeColumn), profile, frameId, isChange, createProfileNotes(*profile)});
}

std::vector<const Column*> ViewSnapshot::getColumns() const
{
    std::vector<const Column*> result;
    if (change)
        result.push_back(change.get());
    for (const Column& runColumn : getRun().columns)
        result.push_back(&runColumn);
    if (frameColumn)
        result.push_back(frameColumn.get());
    return result;
}

QString ViewSnapshot::getCurrentTitle() const
{
    return formatDistinctTitle(source, baseline);
}

QString ViewSnapshot::getBaselineTitle() const
{
    return formatDistinctTitle(baseline, source);
}

QStringList ViewSnapshot::getInputFiles() const
{
    return getReport().inputFiles + (baseline.report ? baseline.report->inputFiles : QStringList());
}

QString formatPeerDeviation(const ViewSnapshot& snapshot, Index thread)
{
    const double difference = (*snapshot.column)[thread] - snapshot.outliers->peerMedians[thread];
    if (std::isnan(difference))
        return snapshot.analysis->roles.isComputeThread(thread) ? QString() : getRoleName(ThreadRole::Helper);
    const double excess = snapshot.outliers->getRelativeExcess(*snapshot.column, thread);
    if (std::isnan(excess) || snapshot.showsChange())
        return (difference > 0 ? "+" : "") + snapshot.column->metric.formatValue(difference);
    return formatSignedPercent(excess, std::abs(excess) < 10 ? 1 : 0);
}

QString getOutlierClassName(const ViewSnapshot& snapshot, OutlierClass outlierClass)
{
    static const QStringList primaryMetricNames = {"Ordinary", "Straggler", "Busy main thread", "Heavy",
                                                   "Underloaded"};
    static const QStringList otherMetricNames = {"Ordinary", "High outlier", "High main thread",
                                                 "Upper group", "Low outlier"};
    return (snapshot.showsPrimaryMetric() ? primaryMetricNames
                                          : otherMetricNames)[static_cast<int>(outlierClass)];
}

QStringList describeThread(const ViewSnapshot& snapshot, Index thread)
{
    const Run& run = snapshot.getRun();
    const auto formatMetricLine = [&](const Column& column) {
        return column.metric.label + ": " + column.metric.formatValue(column[thread]);
    };
    QStringList lines = {capitalize(formatQualifiedName(run, {Level::Thread, thread})),
                         formatMetricLine(*snapshot.column)};
    if (!std::isnan(snapshot.outliers->peerMedians[thread]))
        lines.back() += " (" + formatPeerDeviation(snapshot, thread) + " against its peers)";
    if (snapshot.isEstimated(thread))
        lines << formatEstimatedProfileNote(run, *snapshot.frameColumn->profile, thread);
    for (const QStringView key : {metric::activeTime, metric::usefulTime, metric::elapsedTime}) {
        if (const Column* column = run.findColumn(key); column && column != snapshot.column)
            lines << formatMetricLine(*column);
    }
    if (snapshot.change && snapshot.column != snapshot.change.get())
        lines << formatMetricLine(*snapshot.change);
    lines << (snapshot.getOutlierClass(thread) != OutlierClass::Normal
                  ? getOutlierClassName(snapshot, snapshot.getOutlierClass(thread))
                  : capitalize(getRoleName(snapshot.analysis->roles.roleOfThread[thread])) + " thread");
    return lines;
}

QString formatBeforeAndAfter(const QString& beforeTitle, const QString& afterTitle)
{
    return "Before: " + beforeTitle + "  ·  After: " + afterTitle;
}

QString getRunLabel(const ViewSnapshot& snapshot)
{
    return snapshot.study ? createRunLabels(*snapshot.study).at(static_cast<qsizetype>(snapshot.source.index))
                          : snapshot.getRun().name;
}

Headline getCurrentHeadline(const ViewSnapshot& snapshot)
{
    if (!snapshot.comparison)
        return createRunHeadline(snapshot);
    const ComparisonText message = formatComparison(*snapshot.comparison);
    return createHeadline(message.headline, message.isNormal, collectDiagnostics(snapshot));
}

Headline getReportHeadline(const ViewSnapshot& snapshot)
{
    if (!snapshot.study)
        return createRunHeadline(snapshot);
    const StudyText message = formatStudy(*snapshot.study);
    return createHeadline(message.headline, message.isNormal,
                          collectDiagnostics(snapshot.getReport().getRunPointers()));
}

Diagnostics collectDiagnostics(const ViewSnapshot& snapshot)
{
    return snapshot.comparison ? collectDiagnostics(snapshot.baseline.getRun(), snapshot.getRun())
                               : collectDiagnostics(snapshot.getReport().getRunPointers());
}

Diagnostics collectNotices(const ViewSnapshot& snapshot, const Verdict& verdict)
{
    QStringList caveats = {snapshot.getRun().interpretation, verdict.caveat};
    if (snapshot.comparison)
        caveats << formatComparison(*snapshot.comparison).notes;
    else if (snapshot.study)
        caveats << formatStudy(*snapshot.study).notes;
    caveats.removeAll(QString());

    const Diagnostics diagnostics = collectDiagnostics(snapshot);
    Diagnostics notices = selectWarnings(diagnostics);
    notices.addAll(Diagnostic::Severity::Note, caveats);
    notices.merge(diagnostics);
    return notices;
}

Diagnostics selectWarnings(const Diagnostics& diagnostics)
{
    Diagnostics warnings;
    for (const Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.severity != Diagnostic::Severity::Note)
            warnings.add(diagnostic);
    }
    return warnings;
}

QString formatNotice(const Diagnostic& diagnostic)
{
    return diagnostic.severity == Diagnostic::Severity::Note
               ? diagnostic.message
               : getSeverityLabel(diagnostic.severity) + ": " + diagnostic.message;
}

Table createMetricStatisticsTable(const ViewSnapshot& snapshot)
{
    const ThreadRoles& roles = snapshot.analysis->roles;
    QStringList headings = {"Whole run"};
    std::vector<Statistics> samples = {
        computeSubsetStatistics(snapshot.column->values, snapshot.analysis->getComputeThreads())};
    if (snapshot.filterMask || snapshot.focus != TopologyElement()) {
        const auto computeShownStatistics = [&](bool selectsComputeThreads) {
            return computeFilteredStatistics(
                *snapshot.column, snapshot.getFocusedThreads(), [&](Index thread) {
                    return snapshot.matchesFilter(thread) &&
                           roles.isComputeThread(thread) == selectsComputeThreads;
                });
        };
        const Statistics computeThreads = computeShownStatistics(true);
        const Statistics helperThreads =
            computeThreads.count == 0 ? computeShownStatistics(false) : Statistics();
        headings << (helperThreads.count > 0 ? "Shown helpers" : "Shown part");
        samples.push_back(helperThreads.count > 0 ? helperThreads : computeThreads);
    }
    return createStatisticsTable(snapshot.column->metric, headings, samples);
}

} // namespace toposcope
