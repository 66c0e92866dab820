#include "core/analysis/functions/explanation.h"

#include "core/analysis/functions/excess_attribution.h"
#include "core/analysis/functions/frame_balance.h"
#include "core/analysis/statistics.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace toposcope {
namespace {

using PeerComparison = Explanation::PeerComparison;

/// Compares an element with its peers. Each of them is a unit, represented by some of its threads.
class PeerComparator {
public:
    PeerComparator(const Analysis& analysis, TopologyElement element)
        : m_analysis(analysis), m_run(*analysis.run), m_element(element),
          m_unitOfThread(m_run.getThreadCount(), noIndex)
    {
        addUnit(element);
        const Index elementPeerGroup = getElementPeerGroup(element);
        addPeers([&](Index peerGroup) { return peerGroup == elementPeerGroup; });
        if (getPeerCount() == 0)
            addPeers([](Index peerGroup) { return peerGroup != noIndex; });
        if (getPeerCount() == 0)
            addPeers([](Index) { return true; });
    }

    Index getPeerCount() const { return m_unitCount - 1; }
    bool hasExcludedThreads() const { return m_hasExcludedThreads; }
    bool isElementThread(Index thread) const { return m_unitOfThread[thread] == 0; }
    bool isMember(Index thread) const { return m_unitOfThread[thread] != noIndex; }

    PeerComparison compareColumn(const Column& column) const
    {
        std::vector<double> sums(m_unitCount);
        std::vector<Index> counts(m_unitCount);
        for (const Index thread : m_run.getThreads()) {
            if (isMember(thread) && !std::isnan(column[thread])) {
                sums[m_unitOfThread[thread]] += column[thread];
                ++counts[m_unitOfThread[thread]];
            }
        }
        for (Index unit = 0; unit < m_unitCount; ++unit)
            sums[unit] = counts[unit] > 0 ? sums[unit] / counts[unit] : noValue;
        const double elementValue = std::exchange(sums.front(), noValue);
        return {elementValue, computeMedian(std::move(sums))};
    }

    std::vector<Explanation::FunctionComparison> compareFunctions(const FlatProfile& profile) const
    {
        std::vector<Index> profiledCounts(m_unitCount);
        for (const Index thread : m_run.getThreads()) {
            if (isMember(thread) && profile.hasProfile(thread))
                ++profiledCounts[m_unitOfThread[thread]];
        }
        if (profiledCounts.front() == 0)
            return {};
        const auto profiledPeerCount = static_cast<std::size_t>(std::count_if(
            profiledCounts.begin() + 1, profiledCounts.end(), [](Index count) { return count > 0; }));
        std::vector<Explanation::FunctionComparison> functions;
        for (const Frame& frame : profile.frames) {
            const PeerComparison comparison =
                frame.isLoop() ? PeerComparison()
                               : compareFrameTimes(frame.times, profiledCounts, profiledPeerCount);
            if (comparison.value > 0 || comparison.peerMedian > 0)
                functions.push_back({comparison, &frame});
        }
        return functions;
    }

private:
    /// Returns the peer group of the first compute thread of `element`. All nodes are peers, since a node may
    /// hold several groups.
    Index getElementPeerGroup(TopologyElement element) const
    {
        for (const Index thread : m_run.getElementThreads(element)) {
            if (const Index peerGroup = getPeerGroup(m_analysis, thread); peerGroup != noIndex)
                return element.level == Level::Node ? 0 : peerGroup;
        }
        return noIndex;
    }

    template <typename Predicate>
    void addPeers(const Predicate& predicate)
    {
        m_hasExcludedThreads = false;
        for (const Index index : IndexRange{0, m_run.getElementCount(m_element.level)}) {
            if (index == m_element.index)
                continue;
            const Index peerGroup = getElementPeerGroup({m_element.level, index});
            if (predicate(peerGroup))
                addUnit({m_element.level, index});
            else if (peerGroup != noIndex)
                m_hasExcludedThreads = true;
        }
    }

    /// Adds `element` as a unit, represented by its compute threads, or by its helper threads if it has no
    /// others.
    void addUnit(TopologyElement element)
    {
        const IndexRange threads = m_run.getElementThreads(element);
        const bool hasComputeThreads = std::ranges::any_of(
            threads, [&](Index thread) { return m_analysis.roles.isComputeThread(thread); });
        for (const Index thread : threads) {
            if (!hasComputeThreads || m_analysis.roles.isComputeThread(thread))
                m_unitOfThread[thread] = m_unitCount;
        }
        ++m_unitCount;
    }

    /// Peers that never ran the frame are only counted, so the cost is linear in the entries of `times`.
    PeerComparison compareFrameTimes(const ThreadValues& times, const std::vector<Index>& profiledCounts,
                                     std::size_t profiledPeerCount) const
    {
        double elementValue = 0;
        std::vector<double> peerValues;
        peerValues.reserve(std::min(profiledPeerCount, times.values.size()));
        Index lastPeer = noIndex;
        times.forEach([&](Index thread, double seconds) {
            const Index unit = m_unitOfThread[thread];
            if (unit == noIndex || !(seconds > 0))
                return;
            if (unit != 0 && std::exchange(lastPeer, unit) != unit)
                peerValues.push_back(0);
            (unit == 0 ? elementValue : peerValues.back()) += seconds / profiledCounts[unit];
        });
        if (2 * peerValues.size() < profiledPeerCount)
            return {elementValue, 0};
        peerValues.resize(profiledPeerCount);
        return {elementValue, selectMedian(peerValues)};
    }

    const Analysis& m_analysis;
    const Run& m_run;
    TopologyElement m_element;
    std::vector<Index> m_unitOfThread; ///< 0 for the element, and from 1 for its peers
    Index m_unitCount = 0;
    bool m_hasExcludedThreads = false;
};

template <typename Entry>
void sortByExcess(std::vector<Entry>& entries)
{
    std::ranges::stable_sort(entries, std::greater(), [](const Entry& entry) {
        return std::isnan(entry.getExcess()) ? std::fmax(entry.value, 0) : entry.getExcess();
    });
}

void addMetrics(Explanation& explanation, const Analysis& analysis, const PeerComparator& comparator)
{
    PeerComparison activeTime;
    PeerComparison elapsedTime;
    for (const Column& column : analysis.run->columns) {
        const PeerComparison comparison = comparator.compareColumn(column);
        (column.metric.isCategory() ? explanation.categories : explanation.metrics)
            .push_back({comparison, &column.metric});
        if (&column == analysis.primaryMetric)
            explanation.primaryMetric = comparison;
        if (column.metric.key == metric::activeTime)
            activeTime = comparison;
        if (column.metric.key == metric::elapsedTime)
            elapsedTime = comparison;
    }
    sortByExcess(explanation.categories);
    constexpr double minTimeFraction = 0.1;
    const PeerComparison offCpu{elapsedTime.value - activeTime.value,
                                elapsedTime.peerMedian - activeTime.peerMedian};
    if (std::min(offCpu.getExcess(), offCpu.value) > minTimeFraction * elapsedTime.value)
        explanation.offCpu = {offCpu.value, std::max(0.0, offCpu.peerMedian)};
}

std::optional<std::size_t> findCauseIndex(const Explanation& explanation, const Analysis& analysis)
{
    const FlatProfile& profile = *analysis.run->profile;
    std::vector<double> excessByFrame(profile.frames.size());
    for (const Explanation::FunctionComparison& entry : explanation.functions)
        excessByFrame[static_cast<std::size_t>(entry.frame - profile.frames.data())] = entry.getExcess();
    const bool hasExcessUsefulTime =
        analysis.primaryMetric->metric.key == metric::usefulTime && explanation.primaryMetric.getExcess() > 0;
    const NoiseModel noiseModel = createFrameNoiseModel(analysis);
    const Index function = findExplainingFrame(
        profile, excessByFrame, hasExcessUsefulTime ? ExcessKind::UsefulTime : ExcessKind::ActiveTime,
        noiseModel.absoluteThreshold);
    if (function == noIndex)
        return {};
    const auto cause = std::ranges::find(explanation.functions, &profile.frames[function],
                                         &Explanation::FunctionComparison::frame);
    const double standardError =
        noiseModel.getStandardError(cause->value) / std::sqrt(explanation.threadCount);
    if (cause->getExcess() <= 2 * standardError)
        return {};
    return cause - explanation.functions.begin();
}

void addFunctions(Explanation& explanation, const Analysis& analysis, const PeerComparator& comparator)
{
    const FlatProfile& profile = *analysis.run->profile;
    for (const Index thread : analysis.run->getThreads()) {
        if (!comparator.isMember(thread))
            continue;
        Explanation::ProfileCoverage& coverage =
            comparator.isElementThread(thread) ? explanation.elementCoverage : explanation.peerCoverage;
        ++coverage.threadCount;
        coverage.estimatedCount += profile.isBorrowed(thread) ? 1 : 0;
        coverage.missingCount += profile.hasProfile(thread) ? 0 : 1;
    }
    explanation.functions = comparator.compareFunctions(profile);
    sortByExcess(explanation.functions);
    explanation.causeIndex = findCauseIndex(explanation, analysis);
}

std::vector<Explanation::CpuUsage> computeCpuUsage(const Analysis& analysis,
                                                   std::span<const Index> elementThreads)
{
    // A CPU with a smaller fraction of a thread's time does not count as shared by that thread.
    constexpr double minTimeFraction = 0.05;
    const Run& run = *analysis.run;
    const auto threadCount = static_cast<double>(elementThreads.size());
    std::map<int, Explanation::CpuUsage> usageByCpu;
    for (const Index thread : elementThreads) {
        for (const Placement::CpuShare& cpuShare : run.placement.getCpuShares(thread))
            usageByCpu.try_emplace(cpuShare.cpu, Explanation::CpuUsage{cpuShare.cpu})
                .first->second.timeFraction += double{cpuShare.share} / threadCount;
    }
    const TopologyElement node = run.getAncestor(elementThreads.front(), Level::Node);
    for (const Index thread : analysis.getComputeThreads(run.getElementThreads(node))) {
        if (thread >= elementThreads.front() && thread <= elementThreads.back())
            continue;
        for (const Placement::CpuShare& cpuShare : run.placement.getCpuShares(thread)) {
            const auto cpu = usageByCpu.find(cpuShare.cpu);
            if (cpu != usageByCpu.end() && cpuShare.share >= minTimeFraction &&
                cpu->second.timeFraction * threadCount >= minTimeFraction)
                cpu->second.sharingThreads.push_back(thread);
        }
    }
    auto cpus = usageByCpu | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
    std::ranges::stable_sort(cpus, std::greater(), &Explanation::CpuUsage::timeFraction);
    return cpus;
}

} // namespace

Explanation explainElement(const Analysis& analysis, TopologyElement element)
{
    const PeerComparator comparator(analysis, element);
    Explanation explanation;
    std::vector<Index> elementThreads = analysis.run->getElementThreads(element).toVector();
    std::erase_if(elementThreads, [&](Index thread) { return !comparator.isElementThread(thread); });
    explanation.run = analysis.run;
    explanation.element = element;
    explanation.threadCount = static_cast<Index>(elementThreads.size());
    explanation.peerCount = comparator.getPeerCount();
    explanation.hasOtherPeerGroups = comparator.hasExcludedThreads();
    addMetrics(explanation, analysis, comparator);
    if (analysis.run->profile)
        addFunctions(explanation, analysis, comparator);
    explanation.cpus = computeCpuUsage(analysis, elementThreads);
    return explanation;
}

Explanation selectMainFunctions(Explanation explanation, std::size_t maxFunctionCount)
{
    std::vector<Explanation::FunctionComparison>& functions = explanation.functions;
    // A difference has more weight than a time that the peers also have.
    std::ranges::stable_sort(functions, std::greater(), [](const Explanation::FunctionComparison& entry) {
        return std::fmax(std::abs(entry.getExcess()), entry.value / 10);
    });
    functions.resize(std::min(functions.size(), maxFunctionCount));
    sortByExcess(functions);
    explanation.causeIndex.reset();
    return explanation;
}

} // namespace toposcope
