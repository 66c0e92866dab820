#include "core/importers/maqao/auxiliary/cpu_topology.h"

#include "core/importers/common/placement_builder.h"
#include "core/importers/maqao/auxiliary/thread_keys.h"
#include "core/importers/maqao/tree_table.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/number_parser.h"
#include "core/io/html/page_reader.h"
#include "core/io/html/tag_scanner.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/model/display_names.h"
#include "core/util/format.h"

#include <charconv>
#include <cmath>

namespace toposcope {
namespace {

constexpr int maxCpuCount = 1 << 16;

void checkCpuCount(qint64 cpuCount)
{
    if (cpuCount > maxCpuCount)
        throw ReadError("a node has more CPUs than the limit of " + formatInteger(maxCpuCount));
}

int parseLeadingInteger(std::string_view text)
{
    int number = -1;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number >= 0 && number < maxCpuCount ? number : -1;
}

/// Parses the labels of an lstopo diagram, which list each package, its cores and their CPUs, and then their
/// NUMA node.
class LstopoLabelParser {
public:
    void add(std::string_view label)
    {
        const bool followsPuLabel = std::exchange(m_followsPuLabel, label.starts_with("PU L#"));
        if (consumePrefix(label, "Package L#")) {
            m_nextCpu.socket = parseLeadingInteger(label);
        } else if (consumePrefix(label, "Core L#")) {
            m_nextCpu.core = parseLeadingInteger(label);
        } else if (followsPuLabel && consumePrefix(label, "P#")) {
            m_nextCpu.number = parseLeadingInteger(label);
            if (m_nextCpu.number < 0)
                throw ReadError(QString("invalid CPU number %1: expected 0 to %2")
                                    .arg(quoteExcerpt(label), QString::number(maxCpuCount - 1)));
            checkCpuCount(std::ssize(cpus) + 1);
            cpus.push_back(m_nextCpu);
        } else if (consumePrefix(label, "NUMANode L#")) {
            const std::size_t osIndexOffset = label.find("P#");
            const int numaDomain =
                parseLeadingInteger(osIndexOffset == label.npos ? label : label.substr(osIndexOffset + 2));
            for (; m_assignedCpuCount < cpus.size(); ++m_assignedCpuCount)
                cpus[m_assignedCpuCount].numaDomain = numaDomain;
        }
    }

    std::vector<HardwareTopology::Cpu> cpus;

private:
    HardwareTopology::Cpu m_nextCpu;
    std::size_t m_assignedCpuCount = 0;
    bool m_followsPuLabel = false;
};

/// Reads the page with one diagram per node and run. The enclosing element's ID contains the run index.
void readLstopoPage(TextInput& input, ReportRuns runs)
{
    input.setRowDeadline(limits::maxPageBytesBetweenRows);
    TagScanner scanner(input);
    ReportRun* run = findRunByIndex(runs, 0);
    LstopoLabelParser labelParser;
    bool isInLabel = false;
    for (Token token = scanner.readToken(); token.kind != Token::Kind::End; token = scanner.readToken()) {
        const bool isOpeningTag = token.kind == Token::Kind::Open;
        if (token.kind == Token::Kind::Text && isInLabel && run)
            labelParser.add(trimWhitespace(token.text));
        isInLabel = isOpeningTag && token.tag == getTagId("text");
        if (isOpeningTag && token.tag == getTagId("div")) {
            if (std::string_view id = findAttributeValue(token.text, "id"); consumePrefix(id, "box_svgs_"))
                run = findRunByIndex(runs, parseLeadingInteger(id));
        } else if (token.kind == Token::Kind::Close && token.tag == getTagId("svg") && run &&
                   !labelParser.cpus.empty()) {
            run->run.hardware.cpus = std::exchange(labelParser, {}).cpus;
            if (std::exchange(run, nullptr) == &runs.back())
                return;
            input.setRowDeadline(limits::maxPageBytesBetweenRows);
        }
    }
    scanner.checkPageClosed();
}

/// Parses a CPU list such as "0-3,8".
std::vector<int> parseCpuList(const QString& list)
{
    std::vector<int> cpus;
    for (const QString& rangeText : list.split(',', Qt::SkipEmptyParts)) {
        const int lastCpu = rangeText.section('-', -1).toInt();
        for (int cpu = rangeText.section('-', 0, 0).toInt(); cpu <= lastCpu; ++cpu) {
            checkCpuCount(std::max<qint64>(cpu, std::ssize(cpus)) + 1);
            cpus.push_back(cpu);
        }
    }
    return cpus;
}

/// lscpu does not identify sibling CPUs, and sockets can be inferred only from NUMA nodes.
std::vector<HardwareTopology::Cpu> buildCpusFromLscpu(const MetadataMap& lscpuValues)
{
    const int socketCount = lscpuValues.value("Socket(s)").toInt();
    const int numaDomainCount = std::min(lscpuValues.value("NUMA node(s)").toInt(), 1024);
    const bool hasSiblings = lscpuValues.value("Thread(s) per core") != u"1";
    const bool canInferSockets =
        socketCount > 0 && numaDomainCount >= socketCount && numaDomainCount % socketCount == 0;
    std::vector<HardwareTopology::Cpu> cpus;
    for (int numaDomain = 0; numaDomain < numaDomainCount && std::ssize(cpus) < maxCpuCount; ++numaDomain) {
        for (const int cpu : parseCpuList(lscpuValues.value(QString("NUMA node%1 CPU(s)").arg(numaDomain))))
            cpus.push_back({cpu, hasSiblings ? -1 : cpu,
                            canInferSockets ? numaDomain / (numaDomainCount / socketCount) : -1, numaDomain});
    }
    return cpus;
}

void readLscpu(TextInput& input, ReportRun& run)
{
    MetadataMap lscpuValues;
    while (const auto line = input.readTerminatedLine()) {
        const QString text = QString::fromUtf8(*line);
        lscpuValues.insert(text.section(':', 0, 0).trimmed(),
                           escapeUnprintable(text.section(':', 1).simplified()));
    }
    HardwareTopology& hardware = run.run.hardware;
    hardware.hardwareThreadCount =
        static_cast<int>(parseCpuList(lscpuValues.value("On-line CPU(s) list")).size());
    if (hardware.cpus.empty())
        hardware.cpus = buildCpusFromLscpu(lscpuValues);
    for (const auto& [key, variable] : {std::pair("Model name", "cpui_model_name"),
                                        {"Socket(s)", "sockets"},
                                        {"Core(s) per socket", "cores_per_socket"}}) {
        if (lscpuValues.contains(key) && !run.variables.contains(variable))
            run.variables.insert(variable, lscpuValues.value(key));
    }
}

void addCpuUsage(PlacementBuilder& builder, std::optional<Index> thread, std::optional<Id> cpu,
                 std::string_view amountText, qint64 line)
{
    if (!thread)
        return;
    const std::optional<double> value = NumberParser().parse(amountText, line);
    if (!cpu || *cpu < 0 || *cpu > PlacementBuilder::maxCpuNumber || !value || !std::isfinite(*value) ||
        *value < 0)
        throw ReadError("invalid row: expected a CPU number and a non-negative sample count or time", line);
    builder.add(*thread, static_cast<int>(*cpu), *value);
}

void readCpuCsv(TextInput& input, Run& run)
{
    PlacementBuilder builder;
    std::optional<CsvThreadResolver> threadResolver;
    std::size_t coreColumn = noColumn;
    std::size_t sampleCountColumn = noColumn;
    const auto readHeader = [&](const Row& row) {
        const Header header(row);
        threadResolver.emplace(header, run);
        coreColumn = header.findColumn({u"coreid"});
        sampleCountColumn = header.findColumn({u"samplecount"});
    };
    readCsv(input, readHeader, [&](const Row& row) {
        // lprof numbers CPUs from 1.
        addCpuUsage(builder, threadResolver->findThread(row),
                    parseNonNegativeInteger(row[coreColumn]).value_or(0) - 1, row[sampleCountColumn],
                    row.line);
    });
    Placement placement = builder.build(run.getThreadCount());
    // A briefly sampled thread may have no row.
    constexpr double minListedSeconds = 0.5;
    const Column& activeTime = run.getActiveTime();
    for (const Index thread : run.getThreads()) {
        if (activeTime[thread] > minListedSeconds && placement.getMostUsedCpu(thread) < 0)
            throw ReadError("the file is cut short: it has no row for " +
                            formatQualifiedName(run, {Level::Thread, thread}));
    }
    run.placement = std::move(placement);
}

/// Reads one table per run, with the levels host, PID, TID and "Core L#3 - P#6".
class CpuPageVisitor final : public PageVisitor {
public:
    explicit CpuPageVisitor(ReportRuns runs) : m_runs(runs) {}

    bool beginTable(const Row& header) override
    {
        if (header[0] != "ID")
            return false;
        m_run = findRunByIndex(m_runs, m_runIndex++);
        if (m_run && m_run->run.placement.isKnown())
            m_run = nullptr;
        if (m_run)
            m_threadResolver.emplace(m_run->run);
        m_thread.reset();
        return true;
    }

    void visitRow(const Row& row) override
    {
        if (!m_run)
            return;
        const std::size_t osIndexOffset = row[0].rfind("P#");
        if (row.depth == 1)
            m_threadResolver->enterNode(stripTreeMarkers(row[0]));
        if (row.depth > 1 && osIndexOffset != noColumn)
            addCpuUsage(m_builder, m_thread, parseNonNegativeInteger(row[0].substr(osIndexOffset + 2)),
                        row[1], row.line);
        else
            m_thread = m_threadResolver->findThread(row[0]);
    }

    bool endTable() override
    {
        if (m_run)
            m_run->run.placement = std::exchange(m_builder, {}).build(m_run->run.getThreadCount());
        return m_runIndex <= m_runs.back().runIndex;
    }

private:
    ReportRuns m_runs;
    int m_runIndex = 0;
    ReportRun* m_run = nullptr;
    PlacementBuilder m_builder;
    std::optional<PageThreadResolver> m_threadResolver;
    std::optional<Index> m_thread;
};

} // namespace

void requestCpuTopology(AuxiliaryFiles& files, ReportRuns runs)
{
    files.requestFile(files.findPage("lstopo.html"), runs,
                      [runs](TextInput& input) { readLstopoPage(input, runs); });
    for (ReportRun& run : runs)
        files.requestFile(files.findRawFile(run.runIndex, "lscpu_"), run,
                          [&run](TextInput& input) { readLscpu(input, run); });
}

void requestPlacement(AuxiliaryFiles& files, ReportRuns runs)
{
    bool needsPage = false;
    for (ReportRun& run : runs) {
        const QString path = files.findProfilerFile(run.runIndex, "lprof_CPUs.csv");
        needsPage = needsPage || path.isEmpty();
        files.requestFile(path, run, [&run](TextInput& input) { readCpuCsv(input, run.run); });
    }
    const QString pagePath = files.findPage("lstopo_threads.html");
    files.requestFile(needsPage ? pagePath : QString(), runs, [runs](TextInput& input) {
        CpuPageVisitor visitor(runs);
        readPage(input, visitor);
    });
}

} // namespace toposcope
