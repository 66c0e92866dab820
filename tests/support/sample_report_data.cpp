#include "tests/support/sample_report_data.h"

#include <array>
#include <charconv>
#include <sstream>

// Files with run-level metadata of a synthetic run: duration, hardware and time slices.

namespace toposcope::test {
namespace {

using std::to_string;

std::vector<std::string> createThreadCells(const SampleProcess& process, std::size_t threadIndex,
                                           const ReportStyle& style)
{
    const SampleThread& thread = process.threads[threadIndex];
    const std::string rank = to_string(process.rank);
    const std::string label = style.hasRankLabels
                                  ? "MPI # " + rank + " - OMP # " + rank + '.' + to_string(threadIndex) +
                                        " (TID " + to_string(thread.tid) + ')'
                                  : "Thread " + to_string(thread.tid);
    std::vector<std::string> cells = {label, "", "",
                                      formatNumber(thread.activeSeconds, !style.hasNineColumns)};
    if (style.hasNineColumns) {
        cells.insert(
            cells.end(),
            {formatNumber(thread.elapsedSeconds),
             formatNumber(thread.elapsedSeconds > 0 ? 100 * thread.activeSeconds / thread.elapsedSeconds : 0),
             formatNumber(thread.startSeconds), threadIndex % 2 == 0 ? "0.00" : "-0.00",
             formatNumber(thread.sameCpuSeconds)});
    }
    return cells;
}

using std::to_string;

void writeCore(std::ostream& out, const SampleHardware& hardware, int core)
{
    out << "<rect/><text>Core L#" << core << "</text>\n";
    for (int sibling = 0; sibling < hardware.threadsPerCore; ++sibling) {
        out << "<text>PU L#" << core * hardware.threadsPerCore + sibling << "</text><text>P#"
            << sibling * hardware.sockets * hardware.coresPerSocket + core << "</text>\n";
    }
}

void writeLstopoDiagram(std::ostream& out, const SampleHardware& hardware)
{
    const int coresPerDomain = hardware.coresPerSocket / hardware.domainsPerSocket;
    out << "<svg><text>Machine (256GB total)</text>\n";
    for (int core = 0; core < hardware.sockets * hardware.coresPerSocket; ++core) {
        if (core % hardware.coresPerSocket == 0)
            out << "<text>Package L#" << core / hardware.coresPerSocket << "</text>\n";
        writeCore(out, hardware, core);
        if (const int domain = core / coresPerDomain; (core + 1) % coresPerDomain == 0)
            out << "<text>NUMANode L#" << domain << " P#" << domain << " (64GB)</text>\n";
    }
    out << "</svg>";
}

/// Includes the trailing commas that MAQAO writes.
std::string createSlicesJson(const SampleRun& run, std::size_t sliceCount)
{
    std::ostringstream out;
    out << "{\"content\": [\n";
    for (std::size_t slice = 0; slice < sliceCount; ++slice) {
        std::map<std::string, std::map<int, std::string>> entries;
        visitSampleThreads(
            run, [&](const SampleNode& node, const SampleProcess&, const SampleThread& thread) {
                if (thread.slices[slice] > 0)
                    entries[node.name][thread.cpu] +=
                        '"' + to_string(thread.tid) + "\":" + formatNumber(thread.slices[slice]) + ',';
            });
        out << '{';
        for (const auto& [host, cpus] : entries) {
            out << '"' << host << "\": {";
            for (const auto& [cpu, threads] : cpus)
                out << '"' << cpu << "\":{" << threads << "},";
            out << "},";
        }
        out << "},\n";
    }
    out << "]}\n";
    return out.str();
}

} // namespace

std::string formatNumber(double value, bool stripsTrailingZeros)
{
    std::array<char, 32> digits{};
    std::string text(digits.data(),
                     std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 2).ptr);
    if (stripsTrailingZeros) {
        text.erase(text.find_last_not_of('0') + 1);
        text.erase(text.find_last_not_of('.') + 1);
    }
    return text;
}

void visitSampleThreads(const SampleRun& run, const ThreadSink& visit)
{
    for (const SampleNode& node : run.nodes) {
        for (const SampleProcess& process : node.processes) {
            for (const SampleThread& thread : process.threads)
                visit(node, process, thread);
        }
    }
}

std::string formatThreadFileStem(const SampleNode& node, const SampleProcess& process,
                                 const SampleThread& thread)
{
    return node.name + '_' + to_string(process.pid) + '_' + to_string(thread.tid);
}

std::vector<std::string> createTopologyHeader(const ReportStyle& style)
{
    std::vector<std::string> names = {"ID", "Observed Processes", "Observed Threads",
                                      style.hasRankLabels ? "Active Time (s)" : "Time(s)"};
    if (style.hasNineColumns) {
        names.insert(names.end(), {style.hasRankLabels ? "Total Time (s)" : "Elapsed Time (s)",
                                   style.hasRankLabels ? "Activity Ratio (%)" : "Active Time (%)",
                                   "Start (after process) (s)", "End (before process) (s)",
                                   "Maximum Time on the Same CPU (s)"});
    }
    return names;
}

void emitTopologyRows(const SampleRun& run, std::size_t runIndex, const ReportStyle& style,
                      const RowSink& sink)
{
    const bool stripsTrailingZeros = !style.hasNineColumns;
    for (std::size_t nodeIndex = 0; nodeIndex < run.nodes.size(); ++nodeIndex) {
        const SampleNode& node = run.nodes[nodeIndex];
        const std::string nodePath = '_' + to_string(nodeIndex + 1);
        sink({{"Node " + node.name, to_string(node.processes.size()), to_string(node.getThreadCount()),
               formatNumber(node.getMaxActiveSeconds(), stripsTrailingZeros)},
              nodePath});
        for (std::size_t processIndex = 0; processIndex < node.processes.size(); ++processIndex) {
            const SampleProcess& process = node.processes[processIndex];
            const std::string path = nodePath + '_' + to_string(processIndex + 1);
            const std::string label = style.hasRankLabels ? "MPI # " + to_string(process.rank) + " (PID " +
                                                                to_string(process.pid) + ')'
                                                          : "Process " + to_string(process.pid);
            sink({{label, "", to_string(process.threads.size()),
                   formatNumber(process.getMaxActiveSeconds(), stripsTrailingZeros)},
                  path});
            for (std::size_t threadIndex = 0; threadIndex < process.threads.size(); ++threadIndex) {
                sink({createThreadCells(process, threadIndex, style), path + '_' + to_string(threadIndex + 1),
                      true,
                      "topo/run_" + to_string(runIndex) + '_' +
                          formatThreadFileStem(node, process, process.threads[threadIndex]) + ".html"});
            }
        }
    }
}

std::vector<SampleFrame> getSampleFunctions(const SampleThread& thread)
{
    if (!thread.frames.empty())
        return thread.frames;
    std::vector<SampleFrame> functions;
    double remainingSeconds = thread.activeSeconds - thread.mpiSeconds - thread.ompSeconds;
    for (const auto& [name, time] : thread.functions) {
        functions.push_back({name, "app", time});
        remainingSeconds -= time;
    }
    functions.push_back({"solve", "app", remainingSeconds});
    if (thread.mpiSeconds > 0)
        functions.push_back({"MPI_Allreduce", "libmpi.so", thread.mpiSeconds});
    if (thread.ompSeconds > 0)
        functions.push_back({"gomp_barrier_wait", "libgomp.so", thread.ompSeconds});
    return functions;
}

std::vector<std::pair<int, double>> getCpuFractions(const SampleThread& thread)
{
    std::vector<std::pair<int, double>> cpus = {{thread.cpu, 1}};
    for (const auto& otherCpu : thread.otherCpus) {
        cpus.front().second -= otherCpu.second;
        cpus.push_back(otherCpu);
    }
    return cpus;
}

std::string createIndexPage(Runs runs, const ReportStyle& style)
{
    std::ostringstream out;
    const auto writeRow = [&](const char* key, const std::function<std::string(const SampleRun&)>& getValue) {
        out << "<tr><td><span>" << key << "</span></td>";
        for (const SampleRun& run : runs) {
            const bool equalsFirstRun =
                &run != runs.data() && getValue(run) == getValue(runs[0]) && key[0] != 'T';
            out << "<td>" << (equalsFirstRun ? "same as <i>r0</i>" : getValue(run)) << "</td>";
        }
        out << "</tr>\n";
    };
    out << "<html><head><title>OV - " << style.title << " - Global</title></head><body><table>\n";
    if (runs.front().wallTime > 0) {
        writeRow("Total Time (s)", [](const SampleRun& run) { return formatNumber(run.wallTime); });
        writeRow("MAQAO version", [](const SampleRun&) { return "2.21.1"; });
    }
    if (runs.front().hardware.sockets > 0) {
        writeRow("Architecture", [](const SampleRun&) { return "x86_64"; });
        writeRow("Model Name", [](const SampleRun& run) { return run.hardware.model; });
        writeRow("Hyperthreading",
                 [](const SampleRun& run) { return run.hardware.threadsPerCore > 1 ? "on" : "off"; });
        writeRow("Number of sockets", [](const SampleRun& run) { return to_string(run.hardware.sockets); });
        writeRow("Number of cores per socket",
                 [](const SampleRun& run) { return to_string(run.hardware.coresPerSocket); });
    }
    out << "</table></body></html>\n";
    return out.str();
}

std::string createLstopoPage(Runs runs)
{
    std::ostringstream out;
    out << "<html><body>";
    for (std::size_t i = 0; i < runs.size(); ++i) {
        out << "<div id=\"box_svgs_" << i << "\">";
        writeLstopoDiagram(out, runs[i].hardware);
        out << "</div>";
    }
    out << "</body></html>\n";
    return out.str();
}

Files createRunSummaries(const SampleRun& run, std::size_t runIndex, const std::string& profilerDirectory)
{
    Files files;
    const std::string directory = "shared/run_" + to_string(runIndex);
    if (run.wallTime > 0)
        files[directory + "/expert_run.csv"] = "time;profiled_time;\n" + to_string(run.wallTime) + ";1;\n";
    if (const SampleHardware& hardware = run.hardware; hardware.sockets > 0) {
        files[directory + "/local_vars.csv"] =
            "metric;value;\ncpui_model_name;" + hardware.model + ";\nsockets;" + to_string(hardware.sockets) +
            ";\ncores_per_socket;" + to_string(hardware.coresPerSocket) + ";\nthreads_per_core;" +
            to_string(hardware.threadsPerCore) + ";\n";
    }
    if (const std::size_t sliceCount = run.nodes[0].processes[0].threads[0].slices.size(); sliceCount > 0)
        files[profilerDirectory + "/lprof_slices.json"] = createSlicesJson(run, sliceCount);
    return files;
}

} // namespace toposcope::test
