#include "core/report/messages/verdict.h"

#include "core/analysis/assessment.h"
#include "core/report/messages/breakdown_text.h"
#include "core/report/messages/finding_text.h"
#include "core/report/messages/thread_text.h"
#include "core/util/format.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

/// Formats `efficiency`, with a decimal if rounding would give about 0%, or the 80% that the run misses.
QString formatParallelEfficiency(double efficiency)
{
    const bool isJustBelowTarget = efficiency >= targetEfficiency - 0.005 && efficiency < targetEfficiency;
    return efficiency < 0.02 || isJustBelowTarget
               ? formatPercent(std::min(efficiency, targetEfficiency - 0.001), 1)
               : formatLoadBalance(efficiency);
}

QString formatVerdictHeadline(const Analysis& analysis)
{
    const Assessment assessment = assessRun(analysis);
    QStringList claims;
    for (const std::size_t index : assessment.findingIndices)
        claims << createStatement(analysis, analysis.findings[index]).claim;
    const QString qualifierText = claims.isEmpty() ? QString() : ", but " + claims.front();
    const QString noun = getComputeUnitNoun(*analysis.run, analysis.roles);
    const QString efficiencyText = analysis.breakdown
                                       ? formatParallelEfficiency(analysis.breakdown->getParallelEfficiency())
                                       : QString();
    const double averageParallelism = analysis.concurrency.averageParallelism;
    switch (assessment.kind) {
    case Assessment::Kind::NoTime:
        return "no thread has any time";
    case Assessment::Kind::ShortLivedThreads:
        return formatCount(analysis.roles.computeThreadCount, "short-lived thread") + ", about " +
               formatFixed(averageParallelism, averageParallelism < 3 ? 1 : 0) + " at work at a time";
    case Assessment::Kind::Loss:
        return claims.join(", and ") + (assessment.causesWaiting ? ", and the others wait" : "");
    case Assessment::Kind::SingleThread:
        return "one working thread, so there is nothing to balance";
    case Assessment::Kind::Healthy:
        return "the run is healthy: " + efficiencyText + " of its time is useful work" + qualifierText;
    case Assessment::Kind::UnexplainedLoss:
        return "no " + noun + " stands out from the noise, but the workers are busy for only " +
               efficiencyText + " of the run";
    case Assessment::Kind::WithinNoise:
        return "no " + noun + " stands out from the noise of the measurement";
    default:
        // A result without problems is only as reliable as its primary metric, so the headline names that
        // metric.
        return (!analysis.hasUsefulTime()                 ? "on active time, "
                : analysis.run->diagnostics.hasDataLoss() ? "on incomplete data, "
                                                          : "") +
               QString(claims.isEmpty() ? "the run is balanced" : "nothing holds the run back") +
               qualifierText;
    }
}

QStringList formatRunContext(const Analysis& analysis)
{
    const Run& run = *analysis.run;
    QString sizeText = formatCount(run.getObservedThreadCount(), "thread");
    if (run.getProcessCount() > 1)
        sizeText = formatCount(run.getProcessCount(), getProcessNoun(run)) +
                   (run.getObservedThreadCount() > run.getProcessCount() ? " with " + sizeText : QString());
    if (run.getNodeCount() > 1 || run.nodeNames.front() != unnamedNodeName)
        sizeText += " on " + (run.getNodeCount() > 1 ? formatCount(run.getNodeCount(), "node")
                                                     : run.nodeNames.front());
    QStringList context = {sizeText, formatCoreUsage(run, analysis.roles),
                           run.wallTime > 0 ? formatSeconds(run.wallTime) + " wall time" : QString(),
                           run.hardware.cpuModel, run.measurement.tool};
    context.removeAll(QString());
    return context;
}

Verdict::KeyMetric createBalanceMetric(const Analysis& analysis)
{
    const Run& run = *analysis.run;
    if (std::isnan(analysis.balance.loadBalance))
        return {formatSeconds(analysis.balance.max), analysis.primaryMetric->metric.formatInlineLabel(),
                analysis.primaryMetric->metric.description};
    QString scopeText = analysis.primaryMetric->metric.formatInlineLabel();
    if (run.isPerProcess())
        scopeText += ", per process";
    else if (analysis.balance.threadCount < run.getThreadCount())
        scopeText += ", over " + formatInteger(analysis.balance.threadCount) + " of " +
                     formatCount(run.getThreadCount(), "thread");
    return {formatLoadBalance(analysis.balance.loadBalance), "load balance (" + scopeText + ')',
            "The mean divided by the maximum, over the workers."};
}

std::vector<Verdict::KeyMetric> createKeyMetrics(const Analysis& analysis)
{
    std::vector<Verdict::KeyMetric> keyMetrics = {createBalanceMetric(analysis)};
    if (analysis.breakdown && analysis.hasUsefulTime()) {
        const double efficiency = analysis.breakdown->getParallelEfficiency();
        keyMetrics.push_back({formatParallelEfficiency(efficiency), "parallel efficiency",
                              "The workers' mean useful time divided by the " +
                                  getDurationSourceName(analysis.durationSource) + '.'});
    } else if (!analysis.breakdown && analysis.durationSeconds > 0) {
        keyMetrics.push_back({formatFixed(analysis.concurrency.averageParallelism, 1), "at work on average",
                              "All useful time divided by the run's length."});
    }
    return keyMetrics;
}

QString formatPrimaryMetricCaveat(const Analysis& analysis)
{
    const Run& run = *analysis.run;
    if (analysis.primaryMetric->metric.key == metric::usefulTime || analysis.roles.computeThreadCount == 1)
        return {};
    if (analysis.hasUsefulTime())
        return "No thread has useful time, so the balance rests on active time.";
    if (run.findColumn(metric::usefulTime))
        return "The other run has no useful time, so the balance rests on active time, which cannot see "
               "waiting.";
    return hasUserTimers(run)
               ? "The times do not tell work from waiting; a column of compute or waiting time would."
               : "Active time cannot see waiting: a thread that spins looks busy. Open the report's whole "
                 "folder to see it.";
}

QString formatSamplingCaveat(const Analysis& analysis)
{
    const std::optional<DetectionLimit> limit = findDetectionLimit(analysis);
    if (!limit)
        return {};
    return QString("A typical worker has only %1 of %2%3, so one that differs by under %4 may be noise.")
        .arg(formatCount(std::llround(limit->medianSampleCount), "sample"),
             analysis.primaryMetric->metric.formatInlineLabel(),
             analysis.run->measurement.isSamplingPeriodAssumed ? " (at the profiler's default rate)" : "",
             formatPercent(limit->minRelativeDifference));
}

} // namespace

Verdict createVerdict(const Analysis& analysis)
{
    Verdict verdict;
    verdict.isNormal = analysis.isHealthy != false;
    verdict.headline = capitalize(formatVerdictHeadline(analysis));
    verdict.context = formatRunContext(analysis);
    verdict.keyMetrics = createKeyMetrics(analysis);
    verdict.caveat = (formatPrimaryMetricCaveat(analysis) + ' ' + formatSamplingCaveat(analysis)).trimmed();
    return verdict;
}

QString formatNoFindingsMessage(const Analysis& analysis)
{
    if (analysis.balance.threadCount < 2)
        return "Nothing to report for a single thread.";
    return "Nothing to report: no " + getComputeUnitNoun(*analysis.run, analysis.roles) +
           " stands out from its peers on " + analysis.primaryMetric->metric.formatInlineLabel() + '.';
}

} // namespace toposcope
