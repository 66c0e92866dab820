#include "core/analysis/comparison/function_changes.h"
#include "core/analysis/functions/explanation.h"
#include "core/analysis/functions/frame_balance.h"
#include "tests/core/analyzed_run.h"
#include "tests/support/run_fixtures.h"

#include <cmath>

namespace toposcope::test {
namespace {

struct HybridRunSpec {
    Index rankCount = 1;
    Index computeThreadsPerRank = 1;
    std::uint64_t seed = 0;
    bool hasWallTime = false;
    bool hasElapsedTime = false;
};

HybridRunSpec drawHybridRunSpec(Random& random)
{
    return {static_cast<Index>(1 + random.drawIndex(5)), static_cast<Index>(1 + random.drawIndex(6)),
            random.drawIndex(1'000'000), random.drawIndex(2) == 0, random.drawIndex(2) == 0};
}

/// Returns a run whose compute threads depend only on `spec`. The helper threads poll and call MPI, some for
/// longer than any compute thread runs.
toposcope::Run createHybridRun(const HybridRunSpec& spec, Index helpersPerRank)
{
    const Index threadsPerRank = spec.computeThreadsPerRank + helpersPerRank;
    const auto isHelper = [&](Index thread) { return thread % threadsPerRank >= spec.computeThreadsPerRank; };
    Random computeRandom(spec.seed);
    Random helperRandom(spec.seed + 1);
    const auto drawTimes = [&](double minComputeSeconds, double computeRange, double helperRange) {
        std::vector<double> times(std::size_t{spec.rankCount} * threadsPerRank);
        for (Index thread = 0; thread < times.size(); ++thread)
            times[thread] = isHelper(thread) ? helperRange * helperRandom.drawUniform()
                                             : minComputeSeconds + computeRange * computeRandom.drawUniform();
        return [times](Index thread) { return times[thread]; };
    };
    toposcope::Run run =
        createProfiledRun(spec.rankCount, threadsPerRank,
                          {createComputeFrame("solve", drawTimes(20, 10, 0)),
                           createMpiFrame("MPI_Wait", drawTimes(1, 10, 30)),
                           {{"__poll", "libc.so.6", {}, Activity::Background}, drawTimes(0, 0, 30)}});
    for (const Index thread : run.getThreads())
        run.ompRanks[thread] = isHelper(thread) ? noRank : run.ompRanks[thread];
    const auto addColumn = [&](QStringView key, const auto& getValue) {
        run.columns.push_back({getKnownMetric(key),
                               {std::from_range, std::views::iota(Index{0}, run.getThreadCount()) |
                                                     std::views::transform(getValue)}});
    };
    addColumn(metric::mpiTime, [&](Index thread) { return run.profile->frames[1].times.getValue(thread); });
    if (spec.hasElapsedTime) {
        addColumn(metric::elapsedTime, drawTimes(41, 2, 60));
        addColumn(metric::sameCpuTime, drawTimes(5, 30, 5));
    }
    // Some wall times are below the longest active time, as with a sampling profiler.
    run.wallTime = spec.hasWallTime ? 30 + 20 * computeRandom.drawUniform() : noValue;
    return run;
}

using NamedValues = std::map<std::string, double>;

void collectRunValues(const Analysis& analysis, NamedValues& values)
{
    const Efficiency& efficiency = analysis.efficiency;
    values.insert({{"activity ratio", efficiency.activityRatio},
                   {"affinity stability", efficiency.affinityStability},
                   {"waiting fraction", efficiency.waitingFraction},
                   {"speedup without waiting", efficiency.speedupWithoutWaiting},
                   {"speedup without imbalance", efficiency.speedupWithoutWaitingOrImbalance},
                   {"load balance", analysis.balance.loadBalance},
                   {"average parallelism", analysis.concurrency.averageParallelism}});
    for (const TimeComponent component : timeComponents)
        values["component " + std::to_string(static_cast<int>(component))] =
            getComponentSeconds(analysis.breakdown.value(), component);
    for (const Finding& finding : analysis.findings) {
        if (finding.kind != Kind::IdleThreads)
            values["cost of " + getJsonKey(finding.kind).toStdString()] += finding.costSeconds;
    }
    const std::vector<FrameBalance> balances = computeFrameBalances(analysis);
    for (const auto& [frame, balance] : std::views::zip(analysis.run->profile->frames, balances)) {
        const std::string name = frame.name.toStdString();
        values.insert({{name + " mean", balance.mean},
                       {name + " max", balance.max},
                       {name + " imbalance", balance.imbalance}});
    }
    const Explanation explanation = explainElement(analysis, {Level::Process, 0});
    for (const Explanation::MetricComparison& comparison : explanation.metrics)
        values.insert({{comparison.metric->key.toStdString(), comparison.value},
                       {comparison.metric->key.toStdString() + " of peers", comparison.peerMedian}});
    for (const Explanation::FunctionComparison& function : explanation.functions)
        values[function.frame->name.toStdString() + " excess"] = function.getExcess();
}

/// Returns the displayed means and ratios of `after`, of its comparison with `before`, and of a study of
/// both.
NamedValues collectDisplayedValues(const toposcope::Run& before, const toposcope::Run& after)
{
    NamedValues values;
    collectRunValues(analyzeRun(after), values);
    const Comparison comparison = compareRuns(before, after);
    values["relative change"] = comparison.change.getRelativeChange();
    values["mean MPI time"] = comparison.computeMeanChange(metric::mpiTime).value().afterSeconds;
    for (const FunctionChange& change : computeFunctionChanges(comparison))
        values[change.function.name.toStdString() + " change"] = change.getDeltaSeconds();
    const ScalingStudy study = analyzeScaling(createReport({before, after}));
    values["scaling efficiency"] = study.getEfficiency(study.entries[1]);
    values["work ratio"] = study.computePopFactors(study.entries[1]).workRatio;
    for (const FunctionScaling& function : study.functions)
        values[function.frame->name.toStdString() + " in the largest run"] = function.largeRunSeconds;
    return values;
}

TEST(HelperThreads, ChangeNoDisplayedMeanOrRatio)
{
    Random random(11);
    std::size_t comparedValueCount = 0;
    for (int trial = 0; trial < 60; ++trial) {
        const HybridRunSpec before = drawHybridRunSpec(random);
        const HybridRunSpec after = drawHybridRunSpec(random);
        const auto helpersPerRank = static_cast<Index>(1 + random.drawIndex(3));
        const NamedValues expected =
            collectDisplayedValues(createHybridRun(before, 0), createHybridRun(after, 0));
        const NamedValues actual =
            collectDisplayedValues(createHybridRun(before, 1), createHybridRun(after, helpersPerRank));
        ASSERT_EQ(actual.size(), expected.size()) << "trial " << trial;
        for (const auto& [name, value] : expected) {
            EXPECT_THAT(actual.at(name), testing::NanSensitiveDoubleNear(value, 1e-9))
                << name << " in trial " << trial;
            comparedValueCount += std::isnan(value) ? 0 : 1;
        }
    }
    EXPECT_GE(comparedValueCount, 60U * 30);
}

TEST(HelperThreads, PossibleSpeedupIsAtMostInverseOfParallelEfficiency)
{
    Random random(12);
    for (int trial = 0; trial < 100; ++trial) {
        const Analysis analysis = analyzeRun(createHybridRun(drawHybridRunSpec(random), 2));
        const Efficiency& efficiency = analysis.efficiency;
        EXPECT_GE(efficiency.speedupWithoutWaiting, 1) << trial;
        EXPECT_GE(efficiency.speedupWithoutWaitingOrImbalance, efficiency.speedupWithoutWaiting) << trial;
        EXPECT_LE(efficiency.speedupWithoutWaitingOrImbalance,
                  1 / analysis.breakdown.value().getParallelEfficiency() + 1e-9)
            << trial;
    }
}

TEST(HelperThreads, CountInFunctionTotal)
{
    const toposcope::Run run = createHybridRun({.rankCount = 2, .computeThreadsPerRank = 2}, 1);
    const FrameBalance polling = computeFrameBalances(analyzeRun(run)).at(2);
    EXPECT_EQ(polling.mean, 0);
    EXPECT_DOUBLE_EQ(polling.total, computeTotalSeconds(run.profile->frames[2]));
    EXPECT_GT(polling.total, 0);
}

} // namespace
} // namespace toposcope::test
