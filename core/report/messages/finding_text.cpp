#include "core/report/messages/finding_text.h"

#include "core/analysis/assessment.h"
#include "core/analysis/likely_cause.h"
#include "core/report/messages/advice.h"
#include "core/report/messages/breakdown_text.h"
#include "core/report/messages/function_text.h"
#include "core/report/messages/thread_text.h"
#include "core/util/format.h"

#include <cmath>

namespace toposcope {
namespace {

/// Returns a phrase such as "32% longer" or "3.2× as long".
QString formatSlowdown(double value, double reference)
{
    const double ratio = value / reference;
    if (!(reference > 0) || ratio > 1000)
        return "far longer";
    return ratio < 1.9 ? formatPercent(ratio - 1) + " longer"
                       : formatFixed(ratio, ratio < 10 ? 1 : 0) + "× as long";
}

/// Creates the statement of a finding, with one overload for each evidence type.
class StatementVisitor {
public:
    StatementVisitor(const Analysis& analysis, const Finding& finding)
        : m_analysis(analysis), m_finding(finding)
    {
    }

    FindingStatement operator()(std::monostate /*none*/) const { return createHelperStatement(); }

    FindingStatement operator()(const evidence::PeerDifference& difference) const
    {
        const ThreadSetName threadSetName = getThreadSetName();
        if (difference.supplementsFinding) {
            return {"the slow " + pluralize(m_noun) + " all ran " +
                        formatHardwareLocation(m_run, m_analysis.roles, m_finding.groupingKind,
                                               m_finding.threads),
                    "They ran on " + formatCpuList(m_run, m_finding.threads) +
                        ", which fits more closely than chance would."};
        }
        // The claim of a placement finding already states the hardware location.
        const ThreadSetName evidenceName =
            m_finding.kind != FindingKind::Placement
                ? threadSetName
                : formatThreadSet(m_run, m_analysis.roles, GroupingKind::Threads, m_finding.threads,
                                  *m_finding.worstThread);
        const bool areSeveral = m_finding.threads.size() > 1;
        const bool isHigh = isSlowThreadKind(m_finding.kind);
        const bool isCountedByThread =
            !areProcessesSingleThreaded(m_run, m_analysis.roles) &&
            (!threadSetName.isPlural || m_finding.groupingKind == GroupingKind::Processes ||
             m_finding.groupingKind == GroupingKind::Nodes);
        QString measurementText = formatSeconds(difference.median) + " of " +
                                  m_analysis.primaryMetric->metric.formatInlineLabel() +
                                  (!areSeveral         ? ""
                                   : isCountedByThread ? " per thread"
                                                       : " each");
        if (std::abs(difference.extremeValue - difference.median) >
                std::abs(difference.median - difference.reference) / 4 &&
            m_finding.kind != FindingKind::IdleComputeThreads)
            measurementText = QString("typically %1 (%2 %3)")
                                  .arg(measurementText, isHigh ? "up to" : "down to",
                                       formatSeconds(difference.extremeValue));
        QString evidence = QString("%1 %2, against %3%4 for the others%5.")
                               .arg(evidenceName.formatFullWithVerb("have"), measurementText,
                                    difference.trend != OutlierGroup::Trend::None ? "a median of " : "",
                                    formatSeconds(difference.reference),
                                    excludesIdlePeers(m_analysis, m_finding) ? " that have work" : "");
        if (m_finding.kind == FindingKind::Placement)
            evidence += " They ran on " + formatCpuList(m_run, m_finding.threads) + '.';
        if (m_finding.kind == FindingKind::IdleComputeThreads)
            return {formatThreadFraction() + ' ' + (areSeveral ? "have" : "has") + " almost nothing to do",
                    evidence};
        const QString name = threadSetName.isBareCount ? formatThreadFraction() : threadSetName.shortText;
        if (!isHigh)
            return {name + ' ' + threadSetName.conjugateVerb("do") + ' ' +
                        formatPercent(1 - difference.median / difference.reference) + " less than the others",
                    evidence};
        return {name + ' ' + threadSetName.conjugateVerb(m_analysis.hasUsefulTime() ? "work" : "take") + ' ' +
                    formatSlowdown(difference.median, difference.reference),
                evidence};
    }

    FindingStatement operator()(const ResidualSpread& spread) const
    {
        return {"the work is spread unevenly, up to " + formatPercent(spread.high / spread.mean - 1) +
                    " above the mean",
                QString("%1 runs from %2 to %3 around a mean of %4, with no step that sets any %5 apart.")
                    .arg(m_analysis.primaryMetric->metric.formatInlineLabel(), formatSeconds(spread.low),
                         formatSeconds(spread.high), formatSeconds(spread.mean), m_noun)};
    }

    FindingStatement operator()(const evidence::OffCpuTime& offCpuTime) const
    {
        const QString percentText = formatPercent(m_finding.costSeconds / m_analysis.durationSeconds);
        if (m_finding.kind == FindingKind::Startup) {
            return {"starting and ending MPI takes " + percentText + " of the run",
                    QString("Only %1 of %2 lie between MPI_Init and MPI_Finalize.")
                        .arg(formatSeconds(offCpuTime.lifetimeSeconds - m_finding.costSeconds),
                             formatSeconds(offCpuTime.lifetimeSeconds))};
        }
        if (m_finding.groupingKind != GroupingKind::WholeRun) {
            const ThreadSetName threadSetName = getThreadSetName();
            return {threadSetName.formatShortWithVerb("are") + " off the CPU while the others wait",
                    QString("%1 on a CPU for as little as %2 of %3, against %4 for the others.")
                        .arg(threadSetName.formatFullWithVerb("are"), formatSeconds(offCpuTime.activeSeconds),
                             formatSeconds(offCpuTime.lifetimeSeconds),
                             formatSeconds(offCpuTime.peerActiveSeconds))};
        }
        const QString busiestName =
            m_analysis.roles.computeThreadCount > 1 ? "even the busiest " + m_noun : "the thread";
        const QString durationText = formatSeconds(offCpuTime.lifetimeSeconds) + " (" +
                                     getDurationSourceName(m_analysis.durationSource) + ')';
        if (m_run.measurement.clock == Measurement::Clock::Wall)
            return {percentText + " of the run lies outside the measured time",
                    QString("%1 is measured for only %2 of %3.")
                        .arg(busiestName, formatSeconds(offCpuTime.activeSeconds), durationText)};
        return {percentText + " of the run is spent off the CPU",
                QString("%1 is on a CPU for only %2 of %3")
                        .arg(busiestName, formatSeconds(offCpuTime.activeSeconds), durationText) +
                    (offCpuTime.isLaunchRelevant ? ", and " + formatSeconds(offCpuTime.launchSeconds) +
                                                       " pass before it starts or after it ends."
                                                 : ".")};
    }

    FindingStatement operator()(const evidence::Oversubscription& oversubscription) const
    {
        const bool hasCpuClock = m_run.measurement.clock == Measurement::Clock::Cpu;
        const QString time = hasCpuClock ? QString(": none ran for more than %1 of %2.")
                                               .arg(formatSeconds(oversubscription.time.activeSeconds),
                                                    formatSeconds(oversubscription.time.lifetimeSeconds))
                                         : ".";
        if (m_finding.kind == FindingKind::Oversubscribed) {
            const QString claim = formatCount(oversubscription.threadCount, m_noun) + " compete for " +
                                  formatCount(oversubscription.cpuCount, "hardware thread");
            const QString perThreadText =
                "Each gets at most " +
                formatPercent(static_cast<double>(oversubscription.cpuCount) / oversubscription.threadCount) +
                " of a CPU on average";
            return {claim, perThreadText +
                               (hasCpuClock ? time : ", and the timers count the wait for one as work.")};
        }
        const bool areAll = m_finding.threads.size() == m_analysis.roles.computeThreadCount;
        const QString countText = (areAll && m_finding.threads.size() > 2 ? "all " : "") +
                                  formatCount(std::ssize(m_finding.threads), m_noun);
        const QString sharedCpuText =
            " share " + (oversubscription.cpuCount == 1 ? formatCpuList(m_run, m_finding.threads)
                                                        : formatCount(oversubscription.cpuCount, "CPU"));
        return {countText + sharedCpuText,
                (areAll ? countText : getThreadSetName().fullText) + sharedCpuText + time};
    }

    FindingStatement operator()(const evidence::SerialTime& serial) const
    {
        const QString perProcessSuffix =
            m_run.getProcessCount() > 1 ? " of each " + getProcessNoun(m_run) : QString();
        if (serial.isSequential) {
            return {"the threads" + perProcessSuffix + " run one at a time",
                    QString("The times of %1 add up to %2, in a run of %3.")
                        .arg(m_run.getProcessCount() > 1
                                 ? "the threads" + perProcessSuffix
                                 : formatCount(m_analysis.roles.computeThreadCount, "thread"),
                             formatSeconds(serial.serialSeconds), formatSeconds(m_analysis.durationSeconds))};
        }
        QString evidence = QString("Only the main thread%1 works for about %2 of %3")
                               .arg(perProcessSuffix, formatSeconds(serial.serialSeconds),
                                    formatSeconds(m_analysis.durationSeconds));
        if (serial.idleSeconds > 0)
            evidence += ", and none at all for " + formatSeconds(serial.idleSeconds);
        if (serial.phaseCount > 1)
            evidence += ", in " + formatCount(serial.phaseCount, "phase") +
                        (std::isnan(serial.startSeconds) ? " throughout the run" : ", the longest");
        if (!std::isnan(serial.startSeconds))
            evidence += QString("%1 from %2 to %3 s")
                            .arg(serial.phaseCount > 1 ? "" : ",", formatFixed(serial.startSeconds, 1),
                                 formatFixed(serial.endSeconds, 1));
        return {formatPercent((serial.serialSeconds + serial.idleSeconds) / m_analysis.durationSeconds) +
                    " of the run is serial",
                evidence + '.'};
    }

    FindingStatement operator()(const evidence::WaitingTime& waiting) const
    {
        const RuntimeOverhead& overhead = m_analysis.runtimeOverhead;
        const double meanWaitingSeconds = overhead.waitingFraction * waiting.meanActiveSeconds;
        const QStringList names = getRuntimeNames(overhead.getDominantActivities());
        QStringList percentTexts;
        for (const Activity activity : overhead.getDominantActivities())
            percentTexts << names[percentTexts.size()] + " (" +
                                formatPercent(overhead.waitingSeconds.at(activity) /
                                              waiting.meanActiveSeconds) +
                                ')';
        const bool hasSeveralThreads = m_analysis.roles.computeThreadCount > 1;
        QString evidence =
            QString("%1 %2 of %3 in %4.")
                .arg(hasSeveralThreads ? "On average a " + m_noun + " spends" : "The thread spends",
                     formatSeconds(meanWaitingSeconds), formatSeconds(waiting.meanActiveSeconds),
                     formatList(names.size() > 1 ? percentTexts : names));
        if (m_analysis.isWaitingDueToImbalance())
            evidence += " The busiest hardly waits.";
        else if (waiting.isCommunicationOverhead && hasSeveralThreads &&
                 m_finding.costSeconds < meanWaitingSeconds)
            evidence += " Even the busiest loses " + formatSeconds(m_finding.costSeconds) +
                        ", which is the communication overhead.";
        if (waiting.hasRelevantTransferTime)
            evidence += " Copying messages takes another " + formatSeconds(overhead.transferSeconds) +
                        ", which counts as useful.";
        if (!waiting.isCommunicationOverhead)
            return {formatPercent(overhead.waitingFraction) + " of the active time goes to " +
                        formatList(names),
                    evidence};

        return {formatPercent(m_finding.costSeconds / m_analysis.durationSeconds) +
                    " of the run is communication overhead (" +
                    formatList(getRuntimeNames(findOverheadActivities(m_analysis))) + ')',
                evidence};
    }

    FindingStatement operator()(const evidence::PerStepImbalance& stepImbalance) const
    {
        return {"the slowest " + m_noun + " changes from step to step",
                QString("Over %1, %2 are the slowest in turn. The steps' imbalance adds up to %3, of which "
                        "the totals show %4.")
                    .arg(formatCount(stepImbalance.stepCount, "step"),
                         formatCount(stepImbalance.slowestThreadCount, m_noun),
                         formatSeconds(stepImbalance.imbalanceSeconds),
                         formatSeconds(m_analysis.breakdown->imbalanceSeconds))};
    }

    FindingStatement operator()(const evidence::FunctionImbalance& functionImbalance) const
    {
        QStringList clauses;
        for (const evidence::FunctionImbalance::Entry& entry :
             functionImbalance.entries | std::views::take(3))
            clauses << formatComputeUnitName(m_run, m_analysis.roles, entry.busiestThread) + " by " +
                           formatSeconds(entry.excessSeconds) + " in " + formatFunctionName(entry.frameId);
        return {"the totals hide imbalance within functions", "Each function has another slowest " + m_noun +
                                                                  ". Above the mean lie " +
                                                                  formatList(clauses) + '.'};
    }

    FindingStatement operator()(const evidence::SpinWait& spinWait) const
    {
        return {"the function " + formatFunctionName(m_finding.frameId) + " may be waiting, not work",
                QString("It holds %1 of what counts as useful time, and %2.")
                    .arg(formatPercent(spinWait.usefulTimeFraction),
                         spinWait.isAnticorrelated ? "takes longest where the other work is least"
                                                   : "its name suggests a wait")};
    }

    FindingStatement operator()(const evidence::Migration& migration) const
    {
        const bool isSingleThread = m_finding.threads.size() == 1;
        return {formatThreadFraction() + (isSingleThread ? " moves" : " move") + " between " +
                    (migration.crossesSockets ? "sockets" : "cores"),
                QString("%1 %2 of the time away from the core that %3 most.")
                    .arg(getThreadSetName().formatShortWithVerb("spend"),
                         formatPercent(migration.offCoreFraction), isSingleThread ? "it uses" : "each uses")};
    }

    FindingStatement operator()(const evidence::ExpectedCounts& expectedCounts) const
    {
        QStringList clauses;
        const auto addShortfallClause = [&](qint64 observedCount, qint64 declaredCount, const char* noun) {
            if (declaredCount > 0)
                clauses << formatInteger(observedCount) + " of the " + formatCount(declaredCount, noun);
        };
        addShortfallClause(m_run.getNodeCount(), expectedCounts.nodeCount, "node");
        addShortfallClause(m_run.getProcessCount(), expectedCounts.processCount, "process");
        addShortfallClause(m_run.getObservedThreadCount(), expectedCounts.threadCount, "thread");
        return {"fewer threads were seen than asked for",
                "The report shows only " + formatList(clauses) + " that its settings declare."};
    }

private:
    ThreadSetName getThreadSetName() const
    {
        return formatThreadSet(m_run, m_analysis.roles, m_finding.groupingKind, m_finding.threads,
                               m_finding.worstThread.value_or(noIndex));
    }

    /// Returns a phrase such as "4 of 7 threads".
    QString formatThreadFraction() const
    {
        const QString totalText = formatCount(m_analysis.roles.computeThreadCount, m_noun);
        if (m_finding.threads.size() < m_analysis.roles.computeThreadCount)
            return formatInteger(std::ssize(m_finding.threads)) + " of " + totalText;
        return m_analysis.roles.computeThreadCount == 1 ? "the thread" : "all " + totalText;
    }

    QString formatFunctionName(Index frameId) const
    {
        return shortenFunctionName(m_run.profile->frames[frameId].name);
    }

    FindingStatement createHelperStatement() const
    {
        const bool isSingleThread = m_finding.threads.size() == 1;
        const bool hasProfile = m_run.profile && m_run.profile->hasProfile(m_finding.threads.front());
        const QString reason = !m_run.declaredRoles.empty() ? "the role of a helper"
                               : hasProfile                 ? "no time in the program's code"
                                                            : "almost no work";
        return {formatCount(std::ssize(m_finding.threads), "helper thread") +
                    (isSingleThread ? " is" : " are") + " left out of the balance",
                getThreadSetName().formatFullWithVerb("have") + ' ' + reason + '.'};
    }

    const Analysis& m_analysis;
    const Finding& m_finding;
    const Run& m_run = *m_analysis.run;
    QString m_noun = getComputeUnitNoun(m_run, m_analysis.roles);
};

QString formatFindingLocation(const FlatProfile& profile, Index frameId)
{
    const Frame& frame = profile.frames[frameId];
    const QString function = shortenFunctionName(profile.getEnclosingFunction(frame).name);
    return "in " + function +
           (frame.source.file.isEmpty() || function.contains(formatShortSource({frame.source.file}))
                ? QString()
                : ", " + formatShortSource(frame.source));
}

QString formatFindingCause(const Analysis& analysis, const Finding& finding)
{
    const FlatProfile& profile = *analysis.run->profile;
    const Frame& frame = profile.frames[finding.frameId];
    const QString name = shortenFunctionName(profile.getEnclosingFunction(frame).name);
    if (const auto* waiting = std::get_if<evidence::WaitingTime>(&finding.evidence)) {
        if (waiting->largestMeanFrameId == finding.frameId)
            return "The largest part is in " + name + '.';
        const QString busiestText = "the busiest " + getComputeUnitNoun(*analysis.run, analysis.roles) +
                                    " waits longest in " + name + '.';
        return waiting->largestMeanFrameId == noIndex
                   ? capitalize(busiestText)
                   : "The largest part of the mean is in " +
                         shortenFunctionName(profile.frames[waiting->largestMeanFrameId].name) + "; " +
                         busiestText;
    }
    if (!isSlowThreadKind(finding.kind) && finding.kind != FindingKind::Spread)
        return {};
    const QString source =
        frame.source.file.isEmpty() || name.contains(formatShortSource({frame.source.file}))
            ? QString()
            : (frame.isLoop() ? ", above all in the loop at " : " (") + formatShortSource(frame.source) +
                  (frame.isLoop() ? "" : ")");
    return QString("The largest excess is in %1%2: %3 against %4%5.")
        .arg(name, source, formatSeconds(finding.functionSeconds), formatSeconds(finding.peerFunctionSeconds),
             finding.isProfileEstimated ? ", going by the profile of a similar thread" : "");
}

} // namespace

FindingStatement createStatement(const Analysis& analysis, const Finding& finding)
{
    return std::visit(StatementVisitor(analysis, finding), finding.evidence);
}

FindingText formatFinding(const Analysis& analysis, const Finding& finding)
{
    const FindingStatement statement = createStatement(analysis, finding);
    FindingText text;
    text.claim = statement.claim;
    text.title = capitalize(statement.claim);
    text.cost =
        hasReportableCost(analysis, finding) ? "at most " + formatSeconds(finding.costSeconds) : QString();
    text.evidence = capitalize(statement.evidence);
    if (finding.frameId != noIndex) {
        text.location = formatFindingLocation(*analysis.run->profile, finding.frameId);
        text.cause = formatFindingCause(analysis, finding);
    }
    text.advice = formatAdvice(analysis, finding);
    return text;
}

} // namespace toposcope
