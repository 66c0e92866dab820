#pragma once

#include "core/analysis/analysis.h"

#include <algorithm>

// Each rule sees the findings of the rules before it, so that a loss is explained once.
namespace toposcope {

/// Fills `analysis.findings`.
void applyRules(Analysis& analysis, const std::stop_token& stopToken);

using Findings = std::vector<Finding>;

// cpu_rules.cpp: oversubscription and migration
Findings findOversubscription(const Analysis& analysis);
Findings findSharedCpus(const Analysis& analysis);
Findings findMigration(const Analysis& analysis);

// balance_rules.cpp: the distribution of work
Findings findImbalance(const Analysis& analysis);
Findings findMovingStraggler(const Analysis& analysis);

// time_rules.cpp: the other components of the time breakdown
Findings findSerialTime(const Analysis& analysis);
Findings findBlockedThreads(const Analysis& analysis);
Findings findStartupAndOffCpuTime(const Analysis& analysis);
Findings findWaiting(const Analysis& analysis);

// function_rules.cpp: findings that need the function profile
Findings findHiddenImbalance(const Analysis& analysis);
Findings findPossibleSpin(const Analysis& analysis);
/// Sets the function or loop in which the threads of `finding` differ from their peers.
void attributeToFrame(const Analysis& analysis, Finding& finding);
/// Returns the function with the largest mean waiting time on `threads`, or `noIndex` if none dominates.
Index findWaitingFunction(const Analysis& analysis, std::span<const Index> threads);

// hardware_attribution.cpp
/// Returns `finding` as a placement finding if its threads coincide with a hardware unit more closely than
/// chance allows.
std::optional<Finding> attributeToHardware(const Analysis& analysis, const Finding& finding);

// rules.cpp: helper threads and missing threads
Findings findHelperThreads(const Analysis& analysis);
Findings findMissingThreads(const Analysis& analysis);

template <typename Predicate>
std::vector<Index> filterComputeThreads(const Analysis& analysis, const Predicate& predicate)
{
    std::vector<Index> threads;
    std::ranges::copy_if(analysis.getComputeThreads(), std::back_inserter(threads), predicate);
    return threads;
}

} // namespace toposcope
