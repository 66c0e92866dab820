#include "tests/support/run_fixtures.h"

#include <algorithm>

namespace toposcope::test {
namespace {

ThreadValues createFrameTimes(Index threadCount, const std::function<double(Index)>& getSeconds)
{
    ThreadValueAccumulator times(threadCount);
    for (Index thread = 0; thread < threadCount; ++thread) {
        if (const double seconds = getSeconds(thread); seconds > 0)
            times.add(thread, seconds);
    }
    return times.takeSums();
}

} // namespace

FrameSpec createComputeFrame(const QString& name, std::function<double(Index)> getSeconds, SourceRange source)
{
    return {{name, "solver", std::move(source)}, std::move(getSeconds)};
}

FrameSpec createMpiFrame(const QString& name, std::function<double(Index)> getSeconds)
{
    return {{name, "libmpi.so", {}, Activity::Mpi}, std::move(getSeconds)};
}

FrameSpec createLoopFrame(Index function, SourceRange source, std::function<double(Index)> getSeconds)
{
    return {{"Loop", "solver", std::move(source), Activity::Compute, function}, std::move(getSeconds)};
}

Run createProfiledRun(Index rankCount, Index threadsPerRank, const std::vector<FrameSpec>& frameSpecs)
{
    Run run;
    run.name = "run_0";
    run.measurement.tool = "Profiler";

    run.nodeNames = {"cn1"};
    run.nodeOffsets = {0, rankCount};
    run.nodeByProcess.assign(rankCount, 0);
    for (Index rank = 0; rank < rankCount; ++rank) {
        run.pids.push_back(rank);
        run.ranks.push_back(static_cast<int>(rank));
        run.processOffsets.push_back(rank * threadsPerRank);
        for (Index threadIndex = 0; threadIndex < threadsPerRank; ++threadIndex) {
            run.tids.push_back(threadIndex);
            run.ompRanks.push_back(static_cast<int>(threadIndex));
            run.processByThread.push_back(rank);
        }
    }
    run.processOffsets.push_back(run.getThreadCount());
    FlatProfile profile{{}, run.getThreads().toVector()};
    for (const FrameSpec& frameSpec : frameSpecs) {
        profile.frames.push_back(frameSpec.frame);
        profile.frames.back().times = createFrameTimes(run.getThreadCount(), frameSpec.getSeconds);
    }
    const auto addColumn = [&](QStringView key, const auto& matches) {
        run.columns.push_back({getKnownMetric(key), profile.sumFunctionTimes(matches)});
    };
    addColumn(metric::activeTime, [](const Frame&) { return true; });
    addColumn(metric::usefulTime, [](const Frame& frame) { return !isWaiting(frame.activity); });
    addColumn(metric::waitingTime, [](const Frame& frame) { return isWaiting(frame.activity); });
    run.profile = std::make_shared<const FlatProfile>(std::move(profile));
    return run;
}

void shareProfile(Run& run, Index thread, Index originThread)
{
    FlatProfile profile = *run.profile;
    profile.sourceThreads[thread] = originThread;
    for (Frame& frame : profile.frames) {
        frame.times = createFrameTimes(run.getThreadCount(), [&](Index threadId) {
            return threadId != thread        ? frame.times.getValue(threadId)
                   : originThread == noIndex ? 0
                                             : frame.times.getValue(originThread);
        });
    }
    run.profile = std::make_shared<const FlatProfile>(std::move(profile));
}

std::shared_ptr<const Report> createReport(std::vector<Run> runs)
{
    Report report;
    report.title = "solver";
    report.runs = std::move(runs);
    return std::make_shared<const Report>(std::move(report));
}

Run createRun(const RunSpec& spec)
{
    const auto getSolveSeconds = [&](Index thread) {
        return spec.usefulSeconds[std::min<std::size_t>(thread, spec.usefulSeconds.size() - 1)];
    };
    const auto getSetupSeconds = [&](Index thread) { return thread == 0 ? spec.serialSeconds : 0; };
    const double activeSeconds =
        std::max(std::ranges::max(spec.usefulSeconds), getSolveSeconds(0) + spec.serialSeconds) +
        spec.mpiSeconds;
    Run run = createProfiledRun(spec.rankCount, spec.threadsPerRank,
                                {createComputeFrame("solve", getSolveSeconds),
                                 createComputeFrame("setup", getSetupSeconds),
                                 createMpiFrame("MPI_Allreduce", [&](Index thread) {
                                     return activeSeconds - getSolveSeconds(thread) - getSetupSeconds(thread);
                                 })});
    run.name = spec.name;
    run.wallTime = activeSeconds + spec.offCpuSeconds;
    if (!spec.hasRankLabels) {

        std::ranges::fill(run.ranks, noRank);
        std::ranges::fill(run.ompRanks, noRank);
    }
    return run;
}

Report createStudyReport(const std::vector<RunSpec>& specs)
{
    Report report;
    report.title = "solver";
    std::ranges::transform(specs, std::back_inserter(report.runs), createRun);
    return report;
}

void pinThreads(Run& run, const std::vector<int>& cpus, float fraction)
{
    run.placement = {{0}, {}};
    for (const int cpu : cpus) {
        run.placement.cpuShares.push_back({cpu, fraction});
        run.placement.threadOffsets.push_back(static_cast<Index>(run.placement.cpuShares.size()));
    }
}

} // namespace toposcope::test
