#pragma once

#include "tests/support/sample_files.h"

// The tree rows of a synthetic run, shared by the page and text writers.
namespace toposcope::test {

struct TreeRow {
    std::vector<std::string> cells; ///< the first cell is the label, without tree markers
    std::string path;               ///< "_2_1" is the first child of the second top row
    bool isLeaf = false;
    std::string link = {};
};

using RowSink = std::function<void(const TreeRow&)>;
using ThreadSink = std::function<void(const SampleNode&, const SampleProcess&, const SampleThread&)>;

std::string formatNumber(double value, bool stripsTrailingZeros = false);
void visitSampleThreads(const SampleRun& run, const ThreadSink& visit);
std::string formatThreadFileStem(const SampleNode& node, const SampleProcess& process,
                                 const SampleThread& thread);

std::vector<std::string> createTopologyHeader(const ReportStyle& style);
void emitTopologyRows(const SampleRun& run, std::size_t runIndex, const ReportStyle& style,
                      const RowSink& sink);

std::vector<SampleFrame> getSampleFunctions(const SampleThread& thread);
/// Returns each CPU of `thread` with its fraction of the time.
std::vector<std::pair<int, double>> getCpuFractions(const SampleThread& thread);

std::string createIndexPage(Runs runs, const ReportStyle& style);
std::string createLstopoPage(Runs runs);
/// Returns ONE View's summary files and the time slices of run `runIndex`, keyed by path within an
/// experiment.
Files createRunSummaries(const SampleRun& run, std::size_t runIndex, const std::string& profilerDirectory);

} // namespace toposcope::test
