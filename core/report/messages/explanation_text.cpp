#include "core/report/messages/explanation_text.h"

#include "core/model/display_names.h"
#include "core/report/messages/function_text.h"
#include "core/util/format.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

QString formatPeers(const Analysis& analysis, const Explanation& explanation)
{
    const bool isHelper = explanation.element.level == Level::Thread &&
                          !analysis.roles.isComputeThread(explanation.element.index);
    return (explanation.peerCount == 1 ? "its one peer"
                                       : "its " + formatCount(explanation.peerCount, "peer")) +
           (!explanation.hasOtherPeerGroups ? ""
            : isHelper                      ? " among the helper threads"
                                            : " with the same kind of work");
}

QString formatPeerComparison(const Analysis& analysis, const Explanation& explanation)
{
    const Run& run = *analysis.run;
    const Explanation::PeerComparison& primaryMetric = explanation.primaryMetric;
    const QString text =
        QString("%1 has %2 of %3%4")
            .arg(capitalize(formatQualifiedName(run, explanation.element.level == Level::Thread
                                                         ? getDisplayElement(run, explanation.element.index)
                                                         : explanation.element)),
                 formatSeconds(primaryMetric.value), analysis.primaryMetric->metric.formatInlineLabel(),
                 explanation.threadCount > 1 ? " per thread on average" : "");
    if (std::isnan(primaryMetric.peerMedian))
        return text + ", and no peers to compare with.";
    return text + QString(", %1 %2 than %3%4.")
                      .arg(formatSeconds(std::abs(primaryMetric.getExcess())),
                           primaryMetric.getExcess() < 0 ? "less" : "more",
                           explanation.peerCount == 1 ? "" : "the median of ",
                           formatPeers(analysis, explanation));
}

QString formatCauseFunction(const Explanation& explanation)
{
    const Explanation::FunctionComparison& cause = explanation.functions[*explanation.causeIndex];
    return QString(" The largest excess%1, %2%3, is in %4.")
        .arg(*explanation.causeIndex == 0 ? "" : " outside waiting",
             explanation.elementCoverage.estimatedCount > 0 ? "about " : "", formatSeconds(cause.getExcess()),
             shortenFunctionName(cause.frame->name));
}

} // namespace

QString formatExplanationSummary(const Analysis& analysis, const Explanation& explanation)
{
    QString text = formatPeerComparison(analysis, explanation);
    if (explanation.offCpu)
        text +=
            QString(" It is off the CPU for %1, against %2 for its peers.")
                .arg(formatSeconds(explanation.offCpu->value), formatSeconds(explanation.offCpu->peerMedian));
    return explanation.causeIndex ? text + formatCauseFunction(explanation) : text;
}

QStringList createExplanationNotes(const Run& run, const Explanation& explanation)
{
    const Explanation::ProfileCoverage& elementCoverage = explanation.elementCoverage;
    const Explanation::ProfileCoverage& peerCoverage = explanation.peerCoverage;
    if (!run.profile)
        return {getNoProfileMessage()};
    if (elementCoverage.missingCount == elementCoverage.threadCount)
        return {"Its function profile is missing or damaged."};
    QStringList notes;
    const IndexRange threads = run.getElementThreads(explanation.element);
    if (elementCoverage.estimatedCount > 0 && threads.size() == 1)
        notes << formatEstimatedProfileNote(run, *run.profile, threads.first);
    else if (elementCoverage.estimatedCount > 0)
        notes << QString("≈ For %1 of its %2, the profiler kept only a similar thread's profile.")
                     .arg(formatInteger(elementCoverage.estimatedCount),
                          formatCount(elementCoverage.threadCount, "thread"));
    if (peerCoverage.estimatedCount > 0)
        notes << QString("Among its peers, the profiles of %1 of %2 are those of a similar thread.")
                     .arg(formatInteger(peerCoverage.estimatedCount),
                          formatCount(peerCoverage.threadCount, "thread"));
    if (elementCoverage.missingCount + peerCoverage.missingCount > 0)
        notes << formatMissingProfilesNote(elementCoverage.missingCount + peerCoverage.missingCount);
    return notes;
}

} // namespace toposcope
