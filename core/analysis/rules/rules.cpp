#include "core/analysis/rules/rules.h"

#include <cmath>

namespace toposcope {

void applyRules(Analysis& analysis, const std::stop_token& stopToken)
{
    for (const auto rule :
         {findOversubscription, findSharedCpus, findBlockedThreads, findImbalance, findMovingStraggler,
          findSerialTime, findStartupAndOffCpuTime, findWaiting, findPossibleSpin, findHiddenImbalance,
          findMigration, findMissingThreads, findHelperThreads}) {
        throwIfStopRequested(stopToken);
        for (Finding& finding : rule(analysis)) {
            finding.costSeconds = finding.costSeconds > 0 ? finding.costSeconds : 0;
            analysis.findings.push_back(std::move(finding));
        }
    }
    // Findings that distort the useful time come first. Costs are rounded, so that floating-point error
    // between two computations of one cost does not decide the order.
    const auto getSortKey = [&](const Finding& finding) {
        return std::tuple(finding.component != TimeComponent::Useful,
                          finding.costSeconds > 0
                              ? -std::ceil(1e6 * finding.costSeconds / analysis.durationSeconds - 0.5)
                              : 1,
                          finding.kind);
    };
    std::ranges::stable_sort(analysis.findings, {}, getSortKey);
}

Findings findHelperThreads(const Analysis& analysis)
{
    std::vector<Index> helperThreads;
    std::ranges::copy_if(analysis.run->getThreads(), std::back_inserter(helperThreads),
                         [&](Index thread) { return !analysis.roles.isComputeThread(thread); });
    if (helperThreads.empty())
        return {};
    return {{FindingKind::IdleThreads, GroupingKind::Threads, std::move(helperThreads)}};
}

Findings findMissingThreads(const Analysis& analysis)
{
    const Run& run = *analysis.run;
    // A thread count that is set for a runtime is irrelevant to a program that does not use that runtime.
    const bool mayUseThreadTeam = analysis.runtimeOverhead.usesOpenMp || !run.findColumn(metric::usefulTime);
    const qint64 teamSize = mayUseThreadTeam ? run.launch.threadsPerProcess : 0;
    evidence::ExpectedCounts expectedCounts;
    expectedCounts.nodeCount =
        std::cmp_less(run.getNodeCount(), run.launch.nodeCount) ? run.launch.nodeCount : 0;
    expectedCounts.processCount =
        std::cmp_less(run.getProcessCount(), run.launch.processCount) ? run.launch.processCount : 0;
    expectedCounts.threadCount = run.getObservedThreadCount() < teamSize * run.getProcessCount()
                                     ? teamSize * run.getProcessCount()
                                     : 0;
    if (expectedCounts.nodeCount + expectedCounts.processCount + expectedCounts.threadCount == 0)
        return {};
    return {{FindingKind::MissingThreads, GroupingKind::WholeRun, {}, expectedCounts}};
}

} // namespace toposcope
