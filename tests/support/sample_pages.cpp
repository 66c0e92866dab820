#include "tests/support/sample_report_data.h"

#include <QString>

#include <algorithm>
#include <sstream>

namespace toposcope::test {
namespace {

using std::to_string;

std::string escapeHtml(const std::string& text)
{
    return text.find_first_of("<>&\"") == std::string::npos
               ? text
               : QString::fromStdString(text).toHtmlEscaped().toStdString();
}

void beginPage(std::ostream& out, const std::string& title)
{
    out << "<!DOCTYPE html>\n<html><head><title>" << escapeHtml(title)
        << "</title><meta charset=\"utf-8\"/>\n"
        << "<style>._tree_hidden { display: none; } td > span { cursor: pointer; }</style>\n"
           "<script>for (let i = 0; i < 1; ++i) { const fake = "
           "'<table><tr><th>ID</th><th>Time(s)</th></tr>'; }</script>\n"
           "</head><body><!-- <table> -->\n<h3 class=\"_header\">Software Topology<span title=\"a > b, "
           "<i>c</i>\"></span></h3>\n";
}

void endPage(std::ostream& out)
{
    out << "</body>\n</html>\n";
}

class TableWriter {
public:
    TableWriter(std::ostream& out, const std::vector<std::string>& header)
        : m_out(out), m_columnCount(header.size())
    {
        out << R"(<table class="_tree_table"><tr>)";
        for (const std::string& name : header)
            out << R"(<th class="_freezed_row "><span></span>)" << name << "</th>";
        out << "</tr>\n";
    }
    ~TableWriter() { m_out << "</table>\n"; }
    Q_DISABLE_COPY_MOVE(TableWriter)

    void writeRow(const TreeRow& row)
    {
        const std::string id = "_tr_7" + row.path;
        const bool isTopLevel = std::ranges::count(row.path, '_') == 1;
        m_text = "<tr class=\"" +
                 (isTopLevel ? " _outer_row" : "_tree_hidden " + id.substr(0, id.rfind('_'))) + "\"  id=\"" +
                 id + "\" ";
        if (!row.link.empty())
            m_text += " ondblclick=\"_action_4(this," + to_string(m_rowNumber) + ",-1, '" +
                      escapeHtml(row.link) + R"(');"  style="cursor:pointer;")";
        m_text += '>';
        for (std::size_t column = 0; column < m_columnCount; ++column)
            appendCell(row, id, column);
        m_out << m_text << "</tr>\n";
        ++m_rowNumber;
    }

private:
    void appendCell(const TreeRow& row, const std::string& id, std::size_t column)
    {
        const std::string columnNumber = to_string(column + 1);
        m_text.append("<td id=\"")
            .append(id)
            .append("-")
            .append(columnNumber)
            .append("\"  data-_i=\"")
            .append(to_string(m_rowNumber));
        m_text.append("\" data-_j=\"")
            .append(columnNumber)
            .append(column == 0 ? R"("  class=" _left" >)" : R"("  class=" _centered" >)");
        if (column == 0)
            m_text +=
                row.isLeaf
                    ? R"(<span style="margin-right:10px;margin-left:33px;" >&#x25CB;</span>)"
                    : R"html(<span onclick="_click_tree(this)" style="margin-right:5px;" >&#x25BA;</span>)html";
        m_text += column < row.cells.size() ? escapeHtml(row.cells[column]) : "";
        m_text += column == 0 && !row.isLeaf
                      ? R"html(<span onclick="_click_expand(this)" class="span_expand">&#43;</span></td>)html"
                      : "</td>";
    }

    std::ostream& m_out;
    std::size_t m_columnCount;
    std::size_t m_rowNumber = 1;
    std::string m_text;
};

void writeCpuPage(std::ostream& out, Runs runs)
{
    beginPage(out, "CPUs");
    for (const SampleRun& run : runs) {
        TableWriter table(out, {"ID", "%(Time)"});
        visitSampleThreads(run, [&](const SampleNode& node, const SampleProcess& process,
                                    const SampleThread& thread) {
            if (&thread == process.threads.data() && &process == node.processes.data())
                table.writeRow({{node.name}, "_1"});
            if (&thread == process.threads.data())
                table.writeRow({{"PID " + to_string(process.pid)}, "_1_1"});
            table.writeRow({{"TID " + to_string(thread.tid)}, "_1_1_1"});
            for (const auto& [cpu, fraction] : getCpuFractions(thread))
                table.writeRow(
                    {{"Core L#99 - P#" + to_string(cpu), formatNumber(100 * fraction)}, "_1_1_1_1", true});
        });
    }
    endPage(out);
}

std::string createThreadPage(const SampleThread& thread)
{
    std::ostringstream out;
    beginPage(out, "Profile");
    {
        TableWriter table(out, {"Name", "Module", "Coverage (%)", "Time (s)"});
        for (const SampleFrame& function : getSampleFunctions(thread)) {
            table.writeRow({{function.name, function.module, "1.00", formatNumber(function.seconds)},
                            "_1",
                            function.loops.empty()});
            double inclusiveSeconds = 0;
            for (const SampleFrame& loop : function.loops)
                inclusiveSeconds += loop.seconds;
            std::string path = "_1";
            for (const SampleFrame& loop : function.loops) {
                const std::string label = "Loop " + loop.name + " - " + loop.source + " - " + function.module;
                table.writeRow({{label, "", "1.00", formatNumber(inclusiveSeconds)},
                                path += "_1",
                                &loop == &function.loops.back()});
                inclusiveSeconds -= loop.seconds;
            }
        }
    }
    endPage(out);
    return out.str();
}

} // namespace

void writeTopologyPage(std::ostream& out, Runs runs, const ReportStyle& style)
{
    beginPage(out, "OV - " + style.title + " - Topology");
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (runs.size() > 1)
            out << "<h3 class=\"_header\"><span>&#x25B6;</span>Scalability - " << escapeHtml(runs[i].name)
                << "</h3>\n";
        for (const auto& [key, value] : runs[i].settings)
            out << "<span><b>" << escapeHtml(key) << ":</b> " << escapeHtml(value) << "</span>";
        TableWriter table(out, createTopologyHeader(style));
        emitTopologyRows(runs[i], i, style, [&](const TreeRow& row) { table.writeRow(row); });
    }
    endPage(out);
}

void writeApplicationPage(std::ostream& out, Runs runs, const ReportStyle& style)
{
    beginPage(out, "OV - " + style.title + " - Application");
    {
        TableWriter table(out, {"ID", "Time(s)", "Binary(%)", "MPI(%)", "OMP(%)", "TBB(%)", "Math(%)",
                                "System(%)", "Pthread(%)", "IO(%)", "Others(%)"});
        for (const SampleRun& run : runs) {
            table.writeRow({{run.name}, "_1"});
            std::vector<const SampleThread*> threads;
            visitSampleThreads(run, [&](const SampleNode&, const SampleProcess&, const SampleThread& thread) {
                threads.push_back(&thread);
            });
            auto nextThread = threads.begin();
            emitTopologyRows(run, 0, style, [&](const TreeRow& row) {
                const SampleThread& thread = row.isLeaf ? **nextThread++ : **nextThread;
                const auto formatPercentage = [&](double time) {
                    return formatNumber(thread.activeSeconds > 0 ? 100 * time / thread.activeSeconds : 0);
                };
                table.writeRow(
                    {{row.cells[0], row.cells[3],
                      formatPercentage(thread.activeSeconds - thread.mpiSeconds - thread.ompSeconds -
                                       thread.pthreadSeconds),
                      formatPercentage(thread.mpiSeconds), formatPercentage(thread.ompSeconds), "0.00",
                      "0.00", "0.00", formatPercentage(thread.pthreadSeconds), "0.00", "0.00"},
                     "_1" + row.path,
                     row.isLeaf});
            });
        }
    }
    if (!style.scaling.empty())
        out << "<script>plot(\n'" << (style.scaling == "weak" ? "Weak" : "Strong")
            << " Scalability: Efficiency',\n);</script>";
    endPage(out);
}

std::string createTopologyPage(const SampleRun& run, const ReportStyle& style)
{
    std::ostringstream out;
    writeTopologyPage(out, {&run, 1}, style);
    return out.str();
}

Files createHtmlDirectory(Runs runs, const ReportStyle& style)
{
    std::ostringstream topology;
    std::ostringstream application;
    std::ostringstream cpus;
    writeTopologyPage(topology, runs, style);
    writeApplicationPage(application, runs, style);
    writeCpuPage(cpus, runs);
    Files files = {{"topology.html", topology.str()},
                   {"application.html", application.str()},
                   {"lstopo_threads.html", cpus.str()},
                   {"index.html", createIndexPage(runs, style)},
                   {"env.html", "<html><body><b>TOKEN:</b> secret-value</body></html>"}};
    if (runs.front().hardware.sockets > 0)
        files["lstopo.html"] = createLstopoPage(runs);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        visitSampleThreads(runs[i], [&](const SampleNode& node, const SampleProcess& process,
                                        const SampleThread& thread) {
            files["topo/run_" + to_string(i) + '_' + formatThreadFileStem(node, process, thread) + ".html"] =
                createThreadPage(thread);
        });
    }
    return files;
}

} // namespace toposcope::test
