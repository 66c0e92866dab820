#include "tests/support/sample_files.h"

#include "tests/support/sample_report_data.h"

#include <archive.h>
#include <archive_entry.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

namespace toposcope::test {

Files prefixPaths(const std::string& directory, const Files& files)
{
    Files prefixedFiles;
    for (const auto& [path, content] : files)
        prefixedFiles[std::filesystem::path(directory) / path] = content;
    return prefixedFiles;
}

void writeFiles(const std::string& directory, const Files& files)
{
    for (const auto& [path, content] : prefixPaths(directory, files)) {
        std::filesystem::create_directories(std::filesystem::path(path).parent_path());
        std::ofstream(path, std::ios::binary) << content;
    }
}

void writeArchive(const std::string& path, const Files& files, const std::string& password)
{
    const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                         archive_write_free);
    if (path.ends_with(".tar.zst")) {
        archive_write_set_format_pax_restricted(writer.get());
        archive_write_add_filter_zstd(writer.get());
    } else {
        archive_write_set_format_filter_by_ext(writer.get(), path.c_str());
    }
    archive_write_set_options(writer.get(), password.empty() ? "gzip:!timestamp" : "zip:encryption=zipcrypt");
    if (!password.empty())
        archive_write_set_passphrase(writer.get(), password.c_str());
    if (archive_write_open_filename(writer.get(), path.c_str()) != ARCHIVE_OK)
        throw std::runtime_error("cannot write " + path);
    for (const auto& [name, content] : files) {
        const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                                  archive_entry_free);
        archive_entry_set_pathname(entry.get(), name.c_str());
        archive_entry_set_size(entry.get(), std::ssize(content));
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_write_header(writer.get(), entry.get());
        archive_write_data(writer.get(), content.data(), content.size());
    }
}

namespace {

void writeCells(std::ostream& out, std::vector<std::string> cells, std::size_t columnCount,
                TextFormat textFormat)
{
    static const std::map<TextFormat, std::string> separators = {{TextFormat::Tabs, "\t"},
                                                                 {TextFormat::Markdown, " | "},
                                                                 {TextFormat::Spaces, "    "},
                                                                 {TextFormat::Concatenated, ""},
                                                                 {TextFormat::Download, ";"}};
    if (textFormat == TextFormat::Download)
        cells.resize(columnCount + 1);
    std::string line = textFormat == TextFormat::Markdown ? "| " : "";
    for (std::size_t i = 0; i < cells.size(); ++i)
        line += (i == 0 ? "" : separators.at(textFormat)) + cells[i];
    out << line << (textFormat == TextFormat::Markdown ? " |\n" : "\n");
}

std::string createCpusCsv(const SampleRun& run)
{
    std::ostringstream out;
    out << "node;pid;tid;core_id;sample_count;\n";
    visitSampleThreads(run,
                       [&](const SampleNode& node, const SampleProcess& process, const SampleThread& thread) {
                           for (const auto& [cpu, fraction] : getCpuFractions(thread)) {
                               out << node.name << ';' << process.pid << ';' << thread.tid << ';' << cpu + 1
                                   << ';' << std::lround(200 * fraction * thread.activeSeconds) << ";\n";
                           }
                       });
    return out.str();
}

std::string createFunctionsCsv(const SampleThread& thread)
{
    std::ostringstream out;
    out << "function_id;module;function_name;source_info;inc_time_p;inc_time_s;exc_time_s;cats;\n";
    for (const SampleFrame& function : getSampleFunctions(thread)) {
        out << "1;" << function.module << ";\"" << function.name << "\";" << function.source << ";1;"
            << formatNumber(function.seconds) << ";0;\"100,0\";\n";
    }
    return out.str();
}

std::string createLoopsCsv(const SampleThread& thread)
{
    std::ostringstream out;
    out << "loop_id;module;function_name;source_info;level;inc_time_s;exc_time_s;\n";
    for (const SampleFrame& function : thread.frames) {
        for (const SampleFrame& loop : function.loops) {
            out << loop.name << ';' << function.module << ";\"" << function.name << "\";" << loop.source
                << ";Single;" << formatNumber(function.seconds) << ';' << formatNumber(loop.seconds) << ";\n";
        }
    }
    return out.str();
}

} // namespace

void writeText(std::ostream& out, Runs runs, TextFormat textFormat, const ReportStyle& style)
{
    const bool isTableOnly = textFormat == TextFormat::Download;
    const std::vector<std::string> header = createTopologyHeader(style);
    out << (isTableOnly ? "" : "Global\nSummary\n\nSoftware Topology\n");
    for (const SampleRun& run : runs) {
        if (runs.size() > 1)
            out << "▼Scalability - " << run.name << '\n';
        for (const auto& [key, value] : isTableOnly ? decltype(run.settings)() : run.settings)
            out << key << ": " << value;
        out << (isTableOnly ? "" : "\n");
        writeCells(out, header, header.size(), textFormat);
        out << (textFormat == TextFormat::Markdown ? "|---|---|\n" : "");
        emitTopologyRows(run, 0, style, [&](const TreeRow& row) {
            std::vector<std::string> cells = row.cells;
            if (!isTableOnly)
                cells[0] = row.isLeaf ? "○" + cells[0] : "►" + cells[0] + '+';
            writeCells(out, std::move(cells), header.size(), textFormat);
        });
    }
    out << (isTableOnly ? "" : "×\n");
}

std::string createCopiedText(const SampleRun& run, TextFormat textFormat, const ReportStyle& style)
{
    std::ostringstream out;
    writeText(out, {&run, 1}, textFormat, style);
    return out.str();
}

void writeFlatCsv(std::ostream& out, const SampleRun& run)
{
    out << "node,process,thread,time\n";
    visitSampleThreads(run,
                       [&](const SampleNode& node, const SampleProcess& process, const SampleThread& thread) {
                           out << node.name << ',' << process.pid << ',' << thread.tid << ','
                               << formatNumber(thread.activeSeconds) << '\n';
                       });
}

std::string createFlatCsv(const SampleRun& run)
{
    std::ostringstream out;
    writeFlatCsv(out, run);
    return out.str();
}

std::string createCategoriesCsv(const SampleRun& run, bool asAmounts)
{
    std::ostringstream out;
    out << (asAmounts ? "Metric;Node;Process;Thread;#event_count;Nb Other Events;Time "
                        "(s);Exe;#total;OMP;MPI;Pthread;\n"
                        "time;_ALL;_ALL;_ALL;0;9000;1;1;1;0;0;0;\n"
                      : "Node;Process;Thread;Nb Cycle Events;Time (s);Binary (%);OMP (%);MPI (%);Pthread "
                        "(%);\n_ALL;_ALL;_ALL;1;1;100;0;0;0;\n");
    visitSampleThreads(run,
                       [&](const SampleNode& node, const SampleProcess& process, const SampleThread& thread) {
                           const double scale = asAmounts ? 200 : 100 / std::max(thread.activeSeconds, 1e-9);
                           out << (asAmounts ? "time;" : "") << node.name << ';' << process.pid << ';'
                               << thread.tid << ';' << std::lround(thread.activeSeconds / thread.period)
                               << (asAmounts ? ";900000;" : ";") << thread.activeSeconds << ';'
                               << scale * std::max(0.0, thread.activeSeconds - thread.mpiSeconds -
                                                            thread.ompSeconds - thread.pthreadSeconds)
                               << ';' << (asAmounts ? formatNumber(scale * thread.activeSeconds) + ';' : "")
                               << scale * thread.ompSeconds << ';' << scale * thread.mpiSeconds << ';'
                               << scale * thread.pthreadSeconds << ";\n";
                       });
    return out.str();
}

Files createExperiment(Runs runs, const ReportStyle& style)
{
    std::ostringstream topology;
    writeTopologyPage(topology, runs, style);
    Files files = {{"RESULTS/app_one_html/topology.html", topology.str()}};
    if (runs.front().hardware.sockets > 0)
        files["RESULTS/app_one_html/lstopo.html"] = createLstopoPage(runs);
    if (!style.scaling.empty())
        files["last_command.txt"] = "maqao oneview -R1 --with-scalability=" + style.scaling;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const std::string directory =
            (style.hasRankLabels ? "shared/lprof_run_" : "shared/lprof_npsu_run_") + std::to_string(i);
        files[directory + "/lprof_categorization.csv"] = createCategoriesCsv(runs[i], style.hasRankLabels);
        files[directory + "/lprof_CPUs.csv"] = createCpusCsv(runs[i]);
        files.merge(createRunSummaries(runs[i], i, directory));
        visitSampleThreads(
            runs[i], [&](const SampleNode& node, const SampleProcess& process, const SampleThread& thread) {
                const std::string name = formatThreadFileStem(node, process, thread) + ".csv";
                files[(directory + "/lprof_functions_").append(name)] = createFunctionsCsv(thread);
                if (!thread.frames.empty())
                    files[(directory + "/lprof_loops_").append(name)] = createLoopsCsv(thread);
            });
    }
    return files;
}

} // namespace toposcope::test
