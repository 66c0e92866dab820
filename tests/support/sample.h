#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// Synthetic runs, independent of the product's model so that tests do not share its bugs.
namespace toposcope::test {

/// A function, or a loop in one.
struct SampleFrame {
    std::string name; ///< for a loop, its number
    std::string module;
    double seconds = 0;
    std::string source = {}; ///< "solver.c:10-30"
    /// Each loop is nested in the previous one. Its seconds exclude inner loops.
    std::vector<SampleFrame> loops = {};
};

struct SampleThread {
    std::int64_t tid = 0;
    double activeSeconds = 0;
    double elapsedSeconds = 0;
    double startSeconds = 0;
    double sameCpuSeconds = 0;
    double mpiSeconds = 0; ///< included in `activeSeconds`
    double ompSeconds = 0;
    int cpu = 0;
    /// Seconds by function, excluding the runtimes. The remaining time is assigned to "solve".
    std::vector<std::pair<std::string, double>> functions = {};
    /// If not empty, the complete profile, which overrides the fields above.
    std::vector<SampleFrame> frames = {};
    double pthreadSeconds = 0; ///< time that MAQAO attributes to Pthread
    double period = 0.005;
    /// Other CPUs that the thread ran on, each with its fraction of the time.
    std::vector<std::pair<int, double>> otherCpus = {};
    /// The active fraction of each time slice. All threads of a run have the same slice count.
    std::vector<double> slices = {};
};

struct SampleProcess {
    std::int64_t pid = 0;
    int rank = 0;
    std::vector<SampleThread> threads;

    double getMaxActiveSeconds() const;
};

struct SampleNode {
    std::string name;
    std::vector<SampleProcess> processes;

    double getMaxActiveSeconds() const;
    std::size_t getThreadCount() const;
};

struct ThreadPosition {
    std::size_t node;
    std::size_t process; ///< within its node
    std::size_t thread;  ///< within its process
    std::size_t index;   ///< within the run
};

/// CPUs are numbered across all cores of all sockets, and then again for each additional hardware thread.
struct SampleHardware {
    int sockets = 0; ///< 0 if the report does not describe its hardware
    int domainsPerSocket = 1;
    int coresPerSocket = 1;
    int threadsPerCore = 1;
    std::string model = "Synthetic CPU";
};

struct SampleRun {
    std::string name = "run_0";
    std::vector<std::pair<std::string, std::string>> settings;
    std::vector<SampleNode> nodes;
    double wallTime = 0; ///< 0 if the report has no wall time
    SampleHardware hardware = {};

    void visitThreads(const std::function<void(SampleThread&, ThreadPosition)>& visit);
    /// Sets each active time, rounded as MAQAO prints it, and derives all elapsed times from the maximum.
    SampleRun& setActiveTimes(const std::function<double(ThreadPosition)>& getSeconds);
    /// Treats the active times as useful times, and adds OpenMP or MPI waiting until the slowest thread ends.
    SampleRun& addWaitingTime();
    std::vector<double> getActiveTimes() const;
};

struct RunShape {
    std::size_t nodeCount = 1;
    std::size_t processesPerNode = 1;
    std::size_t threadsPerProcess = 1;
};

/// Every thread has 10 s. PIDs and TIDs repeat from node to node, as they do on a cluster.
SampleRun createSampleRun(RunShape shape);
/// One node, with one process for each list of times.
SampleRun createRunFromTimes(const std::vector<std::vector<double>>& times);

double roundToHundredths(double seconds);

} // namespace toposcope::test
