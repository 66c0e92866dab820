#pragma once

#include "tests/support/sample.h"

#include <map>
#include <ostream>
#include <span>

// Writes synthetic runs in each supported MAQAO format.
namespace toposcope::test {

struct ReportStyle {
    bool hasNineColumns = true; ///< if false, four columns without trailing zeros
    bool hasRankLabels = false;
    std::string title = "sample";
    std::string scaling = {}; ///< "strong" or "weak", if the report declares it
};

enum class TextFormat { Tabs, Markdown, Spaces, Concatenated, Download };

using Runs = std::span<const SampleRun>;
/// File contents by path.
using Files = std::map<std::string, std::string>;

/// Writes the row markup of real pages, about 1 KB per row. Rows below the nodes are initially hidden.
void writeTopologyPage(std::ostream& out, Runs runs, const ReportStyle& style = {});
void writeApplicationPage(std::ostream& out, Runs runs, const ReportStyle& style = {});
void writeText(std::ostream& out, Runs runs, TextFormat textFormat, const ReportStyle& style = {});
void writeFlatCsv(std::ostream& out, const SampleRun& run);

std::string createTopologyPage(const SampleRun& run, const ReportStyle& style = {});
std::string createCopiedText(const SampleRun& run, TextFormat textFormat, const ReportStyle& style = {});
std::string createFlatCsv(const SampleRun& run);

/// Returns percentages, or with `asAmounts` the amounts of MAQAO 2026.1.
std::string createCategoriesCsv(const SampleRun& run, bool asAmounts = false);

/// The index, topology, application and lstopo pages, and one page for each thread.
Files createHtmlDirectory(Runs runs, const ReportStyle& style = {});
/// The topology page under RESULTS, and the CSV files of the profiler and of ONE View under shared.
Files createExperiment(Runs runs, const ReportStyle& style = {});

Files prefixPaths(const std::string& directory, const Files& files);
void writeFiles(const std::string& directory, const Files& files);
/// The extension of `path`, such as ".tar.xz", selects the format. A non-empty `password` encrypts a zip
/// file.
void writeArchive(const std::string& path, const Files& files, const std::string& password = {});

} // namespace toposcope::test
