#include "tests/support/examples.h"

#include "tests/support/scenarios.h"

#include <algorithm>
#include <cmath>

namespace toposcope::test {
namespace {

using std::to_string;

/// `loops` contains each loop's first line and its fraction of `seconds`, outermost first.
SampleFrame createFunction(const std::string& file, const std::string& name, double seconds, int firstLine,
                           const std::vector<std::pair<int, double>>& loops = {})
{
    constexpr int lineCount = 70;
    const auto formatSourceLines = [&](int first, int last) {
        return file + ':' + to_string(first) + '-' + to_string(last);
    };
    SampleFrame function{name, "flow", roundToHundredths(seconds),
                         formatSourceLines(firstLine, firstLine + lineCount)};
    for (const auto& [line, fraction] : loops)
        function.loops.push_back({to_string(line), "flow", roundToHundredths(fraction * seconds),
                                  formatSourceLines(line, 2 * firstLine + lineCount - line)});
    return function;
}

double sumFrameSeconds(const SampleThread& thread)
{
    double seconds = 0;
    for (const SampleFrame& function : thread.frames)
        seconds += function.seconds;
    return seconds;
}

/// Makes every thread spin in its runtime until the slowest finishes, plus `overheadSeconds`. Non-main
/// threads sleep for the initial `serialSeconds`.
void addWaitingForSlowest(SampleRun& run, double overheadSeconds, double serialSeconds, double launchSeconds)
{
    double end = 0;
    run.visitThreads([&](SampleThread& thread, ThreadPosition position) {
        end = std::max(end, sumFrameSeconds(thread) + overheadSeconds +
                                (position.thread == 0 ? 0 : serialSeconds));
    });
    run.wallTime = roundToHundredths(end + launchSeconds);
    run.visitThreads([&](SampleThread& thread, ThreadPosition position) {
        const bool isMain = position.thread == 0;
        thread.activeSeconds = roundToHundredths(end - (isMain ? 0 : serialSeconds));
        thread.startSeconds = roundToHundredths(isMain ? 0 : serialSeconds + launchSeconds);
        thread.elapsedSeconds = thread.sameCpuSeconds = roundToHundredths(run.wallTime - thread.startSeconds);
        const double waitingSeconds =
            std::max(0.0, roundToHundredths(thread.activeSeconds - sumFrameSeconds(thread)));
        (isMain ? thread.mpiSeconds : thread.ompSeconds) = waitingSeconds;
        thread.frames.push_back(
            isMain ? SampleFrame{"MPI_Allreduce", "libmpi.so.40", waitingSeconds}
                   : SampleFrame{"gomp_team_barrier_wait_end", "libgomp.so.1", waitingSeconds});
    });
}

SampleRun createRunWithSettings(RunShape shape, const SampleHardware& hardware)
{
    SampleRun run = createSampleRun(shape);
    run.hardware = hardware;
    run.settings = {{"Number processes", to_string(shape.nodeCount * shape.processesPerNode)},
                    {"Number nodes", to_string(shape.nodeCount)},
                    {"Run Command", "<executable> --synthetic"},
                    {"MPI Command", "srun -n <number_processes>"},
                    {"OMP_NUM_THREADS", to_string(shape.threadsPerProcess)}};
    return run;
}

std::vector<SampleFrame> createSolverFrames(double fluxSeconds, double otherSeconds, Random& random)
{
    const auto addNoise = [&](double seconds) { return seconds * (1 + 0.012 * random.drawNormal()); };
    return {
        createFunction("fluxes.f90", "compute_fluxes", addNoise(fluxSeconds), 112,
                       {{120, 0.04}, {131, 0.93}}),
        createFunction("multigrid.f90", "smooth_residual", addNoise(0.45 * otherSeconds), 240, {{251, 0.96}}),
        createFunction("multigrid.f90", "restrict_grid", addNoise(0.15 * otherSeconds), 388, {{402, 0.9}}),
        createFunction("eos.f90", "update_pressure", addNoise(0.28 * otherSeconds), 31, {{55, 0.97}}),
        createFunction("halo.f90", "pack_halo", addNoise(0.12 * otherSeconds), 74, {{96, 0.85}})};
}

Files createExampleFiles(const std::vector<SampleRun>& runs, const std::string& title,
                         const std::string& scaling = {})
{
    return prefixPaths("example", createExperiment(runs, {true, true, title, scaling}));
}

/// Makes non-main threads sleep after their work, and sets each thread's active fraction per time slice.
void addSleepAndTimeSlices(SampleRun& run, double launchSeconds, Random& random)
{
    constexpr int sliceCount = 100;
    const double sliceSeconds = run.wallTime / sliceCount;
    run.visitThreads([&](SampleThread& thread, ThreadPosition position) {
        if (position.thread != 0) {
            constexpr double spinSeconds = 0.2;
            thread.activeSeconds = roundToHundredths(thread.activeSeconds - thread.ompSeconds + spinSeconds);
            thread.ompSeconds = thread.frames.back().seconds = spinSeconds;
        }
        const double start = std::max(thread.startSeconds, launchSeconds) / sliceSeconds;
        const double end = start + thread.activeSeconds / sliceSeconds;
        for (int slice = 0; slice < sliceCount; ++slice) {
            const double fraction = std::min(end, slice + 1.0) - std::max(start, 1.0 * slice);
            thread.slices.push_back(std::max(fraction, 0.0) * (1 - 0.02 * random.drawUniform()));
        }
    });
}

SampleRun createScalingRun(std::size_t processes, std::size_t threads, Random& random)
{
    const std::size_t nodes = std::max<std::size_t>(1, processes * threads / 32);
    SampleRun run = createRunWithSettings({nodes, processes / nodes, threads}, {2, 1, 16, 1});
    run.name = to_string(processes) + 'x' + to_string(threads);
    const auto ranks = static_cast<double>(processes);
    const auto teamSize = static_cast<double>(threads);
    const double fraction = 1 / (ranks * teamSize);
    // Only a process's main thread reads the mesh, and threads of a large team compete for memory.
    const double serialSeconds = 14 / ranks;
    const double contention = 1 + 0.012 * (teamSize - 1);
    run.visitThreads([&](SampleThread& thread, ThreadPosition position) {
        const bool ownsInlet = processes > 1 && position.node == 0 && position.process == 0;
        thread.frames = createSolverFrames(600 * fraction * contention * (ownsInlet ? 1 + 0.004 * ranks : 1),
                                           700 * fraction, random);
        if (position.thread == 0)
            thread.frames.push_back(createFunction("mesh.f90", "read_mesh", serialSeconds, 18, {{40, 0.8}}));
    });
    addWaitingForSlowest(run, 0.25 * std::sqrt(ranks - 1), serialSeconds, 0.3 + 0.006 * ranks);
    return run;
}

} // namespace

Files createFunctionsExample()
{
    Random random(11);
    SampleRun run = createRunWithSettings({2, 32, 1}, {2, 1, 16, 1});
    run.visitThreads([&](SampleThread& thread, ThreadPosition position) {
        const bool ownsShockFront = position.index >= 20 && position.index < 26;
        if (position.index % 16 != 0) {
            thread.frames = createSolverFrames(ownsShockFront ? 33 : 19, 27, random);
            return;
        }
        thread.frames = {
            createFunction("output.f90", "compress_fields", 29 + 0.3 * random.drawNormal(), 205,
                           {{228, 0.95}}),
            createFunction("output.f90", "gather_fields", 9 + 0.1 * random.drawNormal(), 90, {{104, 0.9}}),
            {"pwrite64", "libc.so.6", roundToHundredths(8 + 0.2 * random.drawNormal())}};
    });
    addWaitingForSlowest(run, 1.5, 0, 0.8);
    return createExampleFiles({run}, "Synthetic example: uneven code");
}

Files createHardwareExample()
{
    constexpr double serialSeconds = 2.4;
    constexpr double launchSeconds = 0.6;
    Random random(12);
    SampleRun run = createRunWithSettings({2, 1, 28}, {2, 2, 16, 2});
    run.visitThreads([&](SampleThread& thread, ThreadPosition position) {
        // Threads are assigned round-robin to the four NUMA domains, leaving one core of each idle.
        const std::size_t domain = position.thread % 4;
        const bool hasSlowMemory = position.node == 1 && domain >= 2;
        thread.cpu = static_cast<int>(8 * domain + position.thread / 4);
        thread.frames = createSolverFrames(hasSlowMemory ? 24 : 16, hasSlowMemory ? 25 : 22, random);
        if (position.thread == 0)
            thread.frames.push_back(createFunction("mesh.f90", "read_mesh", serialSeconds, 18, {{40, 0.8}}));
    });
    addWaitingForSlowest(run, 0.8, serialSeconds, launchSeconds);
    SampleThread& migratingThread = run.nodes[0].processes[0].threads[25];
    migratingThread.otherCpus = {{migratingThread.cpu + 1, 0.35}};
    migratingThread.sameCpuSeconds = roundToHundredths(0.65 * migratingThread.elapsedSeconds);
    addSleepAndTimeSlices(run, launchSeconds, random);
    return createExampleFiles({run}, "Synthetic example: a slow socket");
}

Files createScalingExample()
{
    Random random(13);
    std::vector<SampleRun> runs;
    const std::vector<std::pair<std::size_t, std::size_t>> configurations = {
        {1, 1},  {4, 1},  {1, 4},  {16, 1},  {4, 4},  {1, 16},
        {64, 1}, {16, 4}, {4, 16}, {128, 1}, {32, 4}, {8, 16}};
    runs.reserve(configurations.size());
    for (const auto& [processes, threads] : configurations)
        runs.push_back(createScalingRun(processes, threads, random));
    return createExampleFiles(runs, "Synthetic example: a scaling study", "strong");
}

} // namespace toposcope::test
