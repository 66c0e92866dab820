#include "core/analysis/thread_roles.h"
#include "core/importers/common/run_builder.h"
#include "tests/core/profilers/profile_fixtures.h"

#include <gmock/gmock.h>

#include <format>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

/// Row `i` has the value `i + 1` in each column.
class ConstantRows final : public CostRowSource {
public:
    double accumulateRow(Index rowIndex, double weight, std::span<double> sumByColumn,
                         Buffers& /*buffers*/) const override
    {
        for (double& sum : sumByColumn)
            sum += weight * (rowIndex + 1);
        return static_cast<double>(sumByColumn.size()) * (rowIndex + 1);
    }
};

/// Builds a run with an active time of 1 s on each thread of `keys`.
Run buildThreads(IdKind idKind, TopologyOrder order,
                 const std::vector<std::pair<std::string, ThreadKey>>& keys)
{
    ResourceLimiter limiter;
    RunBuilder builder(limiter, idKind, order, {getKnownMetric(metric::activeTime)});
    for (auto [host, key] : keys) {
        key.node = builder.internNode(host);
        builder.addThread(key, std::array{1.0});
    }
    return builder.build();
}

TEST(RunBuilder, OrdersThreadsAsRequested)
{
    const std::vector<std::pair<std::string, ThreadKey>> keys = {{"n2", {0, 2, 1, 2}},
                                                                 {"n10", {0, 0, 0, 0}},
                                                                 {"n1", {0, 3, 0, 3}},
                                                                 {"n2", {0, 1, 0, 1}},
                                                                 {"n2", {0, 2, 0, 2}}};
    const auto inInputOrder = buildThreads(IdKind::ZeroBased, TopologyOrder::Input, keys);
    EXPECT_THAT(inInputOrder.pids, ElementsAre(2, 1, 0, 3));
    EXPECT_THAT(inInputOrder.tids, ElementsAre(1, 0, 0, 0, 0));
    const auto inRankOrder = buildThreads(IdKind::ZeroBased, TopologyOrder::ByRank, keys);
    EXPECT_THAT(inRankOrder.nodeNames, ElementsAre("n10", "n2", "n1"));
    EXPECT_THAT(inRankOrder.pids, ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(inRankOrder.tids, ElementsAre(0, 0, 0, 1, 0));
    EXPECT_THAT(buildThreads(IdKind::ZeroBased, TopologyOrder::ByHostName, keys).pids,
                ElementsAre(3, 1, 2, 0));
}

TEST(RunBuilder, MovesCostsWithTheirThreads)
{
    ResourceLimiter limiter;
    RunBuilder builder(limiter, IdKind::ZeroBased, TopologyOrder::ByRank);
    const CallNodeId main = builder.internCallNode(CallNodeId::None, builder.internFrame({"main", {}}));
    const CallNodeId wait =
        builder.internCallNode(main, builder.internFrame({"MPI_Wait", {}, {}, Activity::Mpi}));
    const MetricId bytes = builder.registerCounter("bytes", "Bytes", "bytes");
    for (const int rank : {2, 0, 1}) {
        const ThreadId thread = builder.addThread({builder.internNode("n"), rank, 0, rank});
        builder.setThreadCpu(thread, 10 + rank);
        builder.addThreadCosts(thread, MetricId::Time, CostKind::Inclusive,
                               std::array{NodeCost{main, 10}, NodeCost{wait, 1.0 + rank}});
        if (rank > 0)
            builder.addThreadCosts(thread, bytes, CostKind::Exclusive,
                                   std::array{NodeCost{wait, 100.0 * rank}});
    }
    const auto run = builder.build();
    EXPECT_THAT(getMetricValues(run, metric::usefulTime), ElementsAre(9, 8, 7));
    EXPECT_THAT(getMetricValues(run, u"bytes"), ElementsAre(testing::IsNan(), 100, 200));
    EXPECT_THAT(run.callTree->getCosts(MetricId::Time).getThreadValues(wait).values, ElementsAre(1, 2, 3));
    EXPECT_EQ(run.callTree->getCosts(bytes).getThreadValues(wait).getValue(2), 200);
    EXPECT_THAT(getCallers(run, "MPI_Wait"), ElementsAre(Pair("main", 6)));
    EXPECT_EQ(run.placement.getCpuShares(2).front().cpu, 12);
}

TEST(RunBuilder, SumsCallPathsOfRecursiveFunctionOnce)
{
    constexpr int depth = 10'000;
    ResourceLimiter limiter;
    RunBuilder builder(limiter, IdKind::ZeroBased, TopologyOrder::ByRank);
    std::vector<NodeCost> costs;
    CallNodeId node = CallNodeId::None;
    for (int level = 0; level < depth; ++level) {
        node = builder.internCallNode(node, builder.internFrame({"descend", {}}));
        costs.push_back({node, static_cast<double>(depth - level)});
    }
    builder.addThreadCosts(builder.addThread({builder.internNode("n")}), MetricId::Time, CostKind::Inclusive,
                           costs);
    const auto run = builder.build();
    EXPECT_EQ(run.callTree->nodes.size(), depth);
    EXPECT_EQ(getFunctionByName(run, "descend").times.getValue(0), depth);
    EXPECT_THAT(getCallers(run, "descend"), IsEmpty());
}

TEST(RunBuilder, RejectsCalleesThatExceedTheirCaller)
{
    ResourceLimiter limiter;
    RunBuilder builder(limiter, IdKind::ZeroBased, TopologyOrder::ByRank);
    const CallNodeId main = builder.internCallNode(CallNodeId::None, builder.internFrame({"main", {}}));
    const CallNodeId solve = builder.internCallNode(main, builder.internFrame({"solve", {}}));
    builder.addThreadCosts(builder.addThread({builder.internNode("n")}), MetricId::Time, CostKind::Inclusive,
                           std::array{NodeCost{main, 4}, NodeCost{solve, 9}});
    EXPECT_THAT(captureReadError([&] { builder.build(); }),
                HasSubstr("take 5.00 s longer than the function"));
}

TEST(RunBuilder, ReadsLargeCounterOnDemand)
{
    constexpr Index threadCount = 4'001;
    constexpr Index nodeCount = 4'000;
    ResourceLimiter limiter;
    RunBuilder builder(limiter, IdKind::ZeroBased, TopologyOrder::ByRank);
    std::vector<ThreadId> threads(threadCount);
    for (Index thread = 0; thread < threadCount; ++thread)
        threads[thread] = builder.addThread({builder.internNode("n"), 0, thread});
    builder.setRowColumns(threads);
    const auto rows = std::make_shared<const ConstantRows>();
    const MetricId visits = builder.registerCounter("visits", "Visits", {});
    const FrameId frame = builder.internFrame({"descend", {}});
    CallNodeId node = CallNodeId::None;
    for (Index row = 0; row < nodeCount; ++row) {
        node = builder.internCallNode(node, frame);
        builder.addCostRow(node, visits, CostKind::Exclusive, {rows, row});
    }
    builder.addCostRow(node, MetricId::Time, CostKind::Exclusive, {rows, 0});
    const auto run = builder.build();
    const CallTree::MetricCosts& costs = run.callTree->getCosts(visits);
    EXPECT_THAT(costs.threadValues, IsEmpty());
    EXPECT_EQ(costs.getThreadValues(node).getValue(7), nodeCount);
    EXPECT_EQ(costs.getTotal(node), double{nodeCount} * threadCount);
    EXPECT_EQ(getMetricValues(run, u"visits").at(7), nodeCount * (nodeCount + 1) / 2);
}

TEST(IdGaps, ReportsMissingNumbersInTables)
{
    const std::vector<std::pair<const char*, const char*>> cases = {
        {"rank,time\n0,5\n1,5\n3,5\n4,5\n", "no data for rank 2,"},
        {"rank,time\n1,5\n2,5\n", "no data for rank 0,"},
        {"rank,time\n0,5\n7,5\n", "rank 1, rank 2, rank 3 and 3 more"},
        {"thread,time\n0,5\n1,5\n3,5\n", "no data for thread 2,"},
        {"rank,thread,time\n0,0,5\n0,1,5\n0,2,5\n1,1,5\n1,2,5\n", "no data for thread 0 of rank 1,"},
        {"rank,thread,time\n0,0,5\n0,1,5\n0,2,5\n1,4,5\n1,5,5\n", "no data for thread 3,"}};
    for (const auto& [text, message] : cases)
        EXPECT_THAT(getDataLossText(loadText(text).runs.at(0)), HasSubstr(message)) << text;
}

TEST(IdGaps, AcceptsCompleteSequencesAndSystemIds)
{
    for (const char* text :
         {"rank,time\n0,5\n1,5\n2,5\n", "process,time\n1,5\n2,5\n3,5\n", "pid,time\n4711,5\n4790,5\n",
          "rank,thread,time\n0,0,5\n0,1,5\n1,2,5\n1,3,5\n", "rank,thread,time\n0,1,5\n0,2,5\n1,1,5\n1,2,5\n"})
        EXPECT_EQ(getDataLossText(loadText(text).runs.at(0)), "") << text;
    EXPECT_THAT(
        loadText("thread,time\n1,5\n2,5\n").runs.at(0).diagnostics.getMessages(Diagnostic::Severity::Note),
        ElementsAre("The thread numbers start at 1. If the run has a thread 0, it is missing."));
}

TEST(IdGaps, AcceptsSystemIdsBelowTheProcessCount)
{
    std::string text = "host,pid,tid,time\n";
    for (int process = 0; process < 400; ++process) {
        const int pid = 300 + process % 8 * 10;
        for (const int tid : {pid, pid + 3})
            text += std::format("n{},{},{},5\n", process / 8, pid, tid);
    }
    const auto run = loadText(text).runs.at(0);
    EXPECT_EQ(getDataLossText(run), "");
    EXPECT_FALSE(hasOrdinalPid(run, 0));
}

TEST(RunBuilder, DistinguishesFramesByTheirFullNames)
{
    ResourceLimiter limiter;
    RunBuilder builder(limiter, IdKind::ZeroBased, TopologyOrder::ByRank);
    const FrameId first = builder.internFrame({"loop at /u/alice/a/main.c:3", {}});
    EXPECT_NE(builder.internFrame({"loop at /u/alice/b/main.c:3", {}}), first);
    EXPECT_EQ(builder.getFrame(first).name, "loop at main.c:3");

    const auto run =
        loadText("rank,region,time\n0,/fluid/solve,4\n0,/solid/solve,1\n1,/fluid/solve,1\n1,/solid/solve,4\n")
            .runs.at(0);
    EXPECT_EQ(getFunctionByName(run, "/fluid/solve").times.getValue(0), 4);
}

TEST(IdGaps, ChecksLabelsOfSystemIds)
{
    const auto run =
        buildThreads(IdKind::SystemIds, TopologyOrder::Input,
                     {{"n", {0, 500, 500, 0, 0}}, {"n", {0, 500, 509, 0, 2}}, {"n", {0, 700, 700, 2, 0}}});
    EXPECT_THAT(getDataLossText(run),
                testing::AllOf(HasSubstr("for rank 1,"), HasSubstr("thread 1 of rank 0")));
}

} // namespace
} // namespace toposcope::test
