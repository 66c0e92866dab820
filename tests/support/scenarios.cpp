#include "tests/support/scenarios.h"

#include <cmath>
#include <numbers>

namespace toposcope::test {

double Random::drawNormal()
{
    const double radius = std::sqrt(-2 * std::log(drawUniform()));
    return radius * std::cos(2 * std::numbers::pi * drawUniform());
}

double Random::drawExponential()
{
    return -std::log(drawUniform()) - 1;
}

SampleRun createNoisyRun(RunShape shape, double slowFraction, std::uint64_t seed)
{
    Random random(seed);
    SampleRun run = createSampleRun(shape);
    const std::size_t straggler =
        random.drawIndex(shape.nodeCount * shape.processesPerNode * shape.threadsPerProcess);
    run.setActiveTimes([&](ThreadPosition position) {
        const bool isSlow = random.drawUniform() < slowFraction || position.index == straggler;
        const bool isOnSlowNode = shape.nodeCount > 3 && position.node == shape.nodeCount / 3;
        return 50 * (1 + 0.01 * random.drawNormal()) * (isSlow ? 1.3 : isOnSlowNode ? 1.15 : 1);
    });
    return run;
}

SampleRun createRandomRun(Random& random)
{
    SampleRun run = createSampleRun({1 + random.drawIndex(4), 1 + random.drawIndex(4), 6});
    const auto offset = static_cast<std::int64_t>(std::pow(10.0, 2.5 + 4 * random.drawUniform())) -
                        run.nodes[0].processes[0].pid;
    for (SampleNode& node : run.nodes) {
        for (SampleProcess& process : node.processes) {
            process.threads.resize(1 + random.drawIndex(6));
            process.pid += offset;
        }
    }
    run.visitThreads([&](SampleThread& thread, ThreadPosition) { thread.tid += offset; });
    const double scale = std::pow(10.0, 4 * random.drawUniform());
    run.setActiveTimes([&](ThreadPosition) {
        return 0.01 + scale * (random.drawIndex(5) == 0 ? std::floor(10 * random.drawUniform()) / 10
                                                        : random.drawUniform());
    });
    run.settings = {{"Number nodes", std::to_string(run.nodes.size())},
                    {"Run Command", "<executable> -n 4"},
                    {"Run Directory", "."}};
    return run;
}

SampleRun createExampleRun()
{
    Random random(7);
    SampleRun run = createSampleRun({4, 4, 8});
    run.settings = {{"Number processes", "16"},
                    {"Number nodes", "4"},
                    {"Run Command", "<executable> --synthetic"},
                    {"MPI Command", "mpirun -n 16 --map-by socket:PE=8"},
                    {"OMP_NUM_THREADS", "8"}};
    const auto getExtraSeconds = [](ThreadPosition position) {
        if (position.node == 2 && position.process == 1)
            return 5.5;
        return position.index == 43 ? 9.0 : position.index == 119 ? -9.5 : 0.0;
    };
    run.setActiveTimes([&](ThreadPosition position) {
           return 40 * (1 + 0.012 * random.drawNormal()) + getExtraSeconds(position);
       })
        .addWaitingTime();
    run.visitThreads([&](SampleThread& thread, ThreadPosition position) {
        const double extraSeconds = getExtraSeconds(position);
        thread.functions = {
            {"refine_mesh", 3 + 0.05 * random.drawNormal() + (position.index == 43 ? extraSeconds : 0)},
            {"pack_halo",
             6 + 0.1 * random.drawNormal() + (position.index != 43 && extraSeconds > 0 ? extraSeconds : 0)}};
    });
    return run;
}

Files createHybridExample()
{
    const SampleRun run = createExampleRun();
    return prefixPaths("example", createExperiment({&run, 1}, {true, true, "Synthetic example"}));
}

} // namespace toposcope::test
