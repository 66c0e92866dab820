#include "tests/support/sample.h"

#include <algorithm>
#include <cmath>

namespace toposcope::test {
namespace {
constexpr std::int64_t firstPid = 41000;
}

double roundToHundredths(double seconds)
{
    return std::round(seconds * 100) / 100;
}

double SampleProcess::getMaxActiveSeconds() const
{
    return std::ranges::max_element(threads, {}, &SampleThread::activeSeconds)->activeSeconds;
}

double SampleNode::getMaxActiveSeconds() const
{
    return std::ranges::max_element(processes, {}, &SampleProcess::getMaxActiveSeconds)
        ->getMaxActiveSeconds();
}

std::size_t SampleNode::getThreadCount() const
{
    std::size_t count = 0;
    for (const SampleProcess& process : processes)
        count += process.threads.size();
    return count;
}

void SampleRun::visitThreads(const std::function<void(SampleThread&, ThreadPosition)>& visit)
{
    std::size_t index = 0;
    for (std::size_t nodeIndex = 0; nodeIndex < nodes.size(); ++nodeIndex) {
        for (std::size_t processIndex = 0; processIndex < nodes[nodeIndex].processes.size(); ++processIndex) {
            std::vector<SampleThread>& threads = nodes[nodeIndex].processes[processIndex].threads;
            for (std::size_t threadIndex = 0; threadIndex < threads.size(); ++threadIndex)
                visit(threads[threadIndex], {nodeIndex, processIndex, threadIndex, index++});
        }
    }
}

SampleRun& SampleRun::setActiveTimes(const std::function<double(ThreadPosition)>& getSeconds)
{
    double maxActiveSeconds = 0;
    visitThreads([&](SampleThread& thread, ThreadPosition position) {
        thread.activeSeconds = roundToHundredths(getSeconds(position));
        maxActiveSeconds = std::max(maxActiveSeconds, thread.activeSeconds);
    });
    visitThreads([&](SampleThread& thread, ThreadPosition position) {
        thread.startSeconds = position.thread == 0 ? 0 : roundToHundredths(0.01 * maxActiveSeconds);
        thread.elapsedSeconds = roundToHundredths(1.02 * maxActiveSeconds - thread.startSeconds);
        thread.sameCpuSeconds = thread.elapsedSeconds;
    });
    return *this;
}

SampleRun& SampleRun::addWaitingTime()
{
    const double maxActiveSeconds = std::ranges::max(getActiveTimes());
    visitThreads([&](SampleThread& thread, ThreadPosition position) {
        (position.thread == 0 ? thread.mpiSeconds : thread.ompSeconds) =
            maxActiveSeconds - thread.activeSeconds;
        thread.activeSeconds = maxActiveSeconds;
    });
    return *this;
}

std::vector<double> SampleRun::getActiveTimes() const
{
    std::vector<double> times;
    for (const SampleNode& node : nodes) {
        for (const SampleProcess& process : node.processes)
            std::ranges::transform(process.threads, std::back_inserter(times), &SampleThread::activeSeconds);
    }
    return times;
}

SampleRun createSampleRun(RunShape shape)
{
    SampleRun run;
    int rank = 0;
    for (std::size_t nodeIndex = 0; nodeIndex < shape.nodeCount; ++nodeIndex) {
        SampleNode& node = run.nodes.emplace_back(SampleNode{"cn" + std::to_string(nodeIndex + 1), {}});
        std::int64_t id = firstPid;
        for (std::size_t processIndex = 0; processIndex < shape.processesPerNode; ++processIndex) {
            SampleProcess& process = node.processes.emplace_back(SampleProcess{id, rank++, {}});
            process.threads.resize(shape.threadsPerProcess);
            for (SampleThread& thread : process.threads) {
                thread.cpu = static_cast<int>(id - firstPid);
                thread.tid = id++;
            }
        }
    }
    run.setActiveTimes([](ThreadPosition) { return 10; });
    return run;
}

SampleRun createRunFromTimes(const std::vector<std::vector<double>>& times)
{
    SampleRun run =
        createSampleRun({1, times.size(), std::ranges::max(times, {}, &std::vector<double>::size).size()});
    for (std::size_t processIndex = 0; processIndex < times.size(); ++processIndex)
        run.nodes[0].processes[processIndex].threads.resize(times[processIndex].size());
    run.setActiveTimes([&](ThreadPosition position) { return times[position.process][position.thread]; });
    return run;
}

} // namespace toposcope::test
