#include "core/importers/mpip/mpip_importer.h"

#include "core/importers/common/run_builder.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/number_parser.h"
#include "core/io/csv/row.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <cmath>
#include <map>

namespace toposcope {
namespace {

class MpipReader {
public:
    MpipReader(TextInput& input, ResourceLimiter& limiter)
        : m_input(input), m_builder(limiter, IdKind::ZeroBased, TopologyOrder::Input,
                                    {getKnownMetric(metric::activeTime), getKnownMetric(metric::mpiTime)}, 1)
    {
    }

    Report read()
    {
        for (qint64 line = 1; const auto text = m_input.readLine(); ++line) {
            if (text->starts_with("@---"))
                beginSection(*text, line);
            else if (text->starts_with("@ "))
                readSetting(text->substr(2), line);
            else if (const Row row{m_splitter.split(*text, line), line}; m_section == Section::Times)
                readTask(row);
            else if (m_section == Section::Calls)
                readCalls(row);
            m_input.setRowDeadline(limits::maxTextBytesBetweenRows);
        }
        if (!m_hasTotalRow)
            throw ReadError(m_builder.getThreadCount() == 0
                                ? "the report has no section \"MPI Time\""
                                : "the table of times lacks its last row; the file may be cut short",
                            m_input.getLineNumber());
        Report report;
        report.title = m_program;
        report.runs.push_back(finish());
        return report;
    }

private:
    enum class Section { Other, Times, Calls };

    struct Task {
        ThreadId thread = ThreadId::None;
        double usefulSeconds = 0;
    };

    void beginSection(std::string_view title, qint64 line)
    {
        const auto isTitle = [&](std::string_view name) { return title.find(name) != noColumn; };
        if (isTitle("Task Time Statistics"))
            throw ReadError("this is mpiP's concise report, which has no time for each rank; run again "
                            "without -c in MPIP",
                            line);
        if (isTitle("MPI Time (seconds)") && m_hasTotalRow)
            throw ReadError("a second report begins here; open one at a time, or a folder of them", line);
        m_section = isTitle("MPI Time (seconds)")                             ? Section::Times
                    : isTitle("Callsite Time statistics (all, milliseconds)") ? Section::Calls
                                                                              : Section::Other;
        m_isComplete |= isTitle("End of Report");
    }

    void readSetting(std::string_view text, qint64 line)
    {
        const std::string_view key = trimWhitespace(text.substr(0, text.find(':')));
        const Row fields{m_splitter.split(text.substr(text.find(':') + 1), line)};
        if (key == "MPI Task Assignment" && parseNonNegativeInteger(fields[0]) &&
            std::ssize(m_hosts) < limits::maxThreadCount)
            m_hosts[*parseNonNegativeInteger(fields[0])] = fields[1];
        else if (key == "Command")
            m_program = getFileName(decodeInputText(fields[0]));
        else if (key == "Version")
            m_version = decodeInputText(fields[0]);
    }

    static double parseSeconds(const Row& row, std::size_t column)
    {
        const std::optional<double> value = NumberParser().parse(row[column], row.line);
        const bool isTime = value && *value >= 0 && *value < 1e12;
        if (!isTime)
            throw ReadError(quoteExcerpt(row[column]) + " is not a time", row.line);
        return *value;
    }

    void readTask(const Row& row)
    {
        m_hasTotalRow |= row[0] == "*";
        if (row[0].empty() || row[0] == "*" || row[0] == "Task" || row[0].starts_with("--"))
            return;
        const std::optional<Id> rank = parseNonNegativeInteger(row[0]);
        if (!rank || *rank > limits::maxThreadCount || row.cells.size() < 3)
            throw ReadError("this is not a row with a task, its time and its MPI time", row.line);
        const auto host = m_hosts.find(*rank);
        const std::array times = {parseSeconds(row, 1), parseSeconds(row, 2)};
        if (times[1] > 1.02 * times[0])
            throw ReadError("the MPI time is above the task's time", row.line);
        const Index node = m_builder.internNode(
            host == m_hosts.end() ? unnamedNodeName : std::string_view(host->second), row.line);
        const ThreadId thread = m_builder.addThread(
            {.node = node, .pid = *rank, .rank = static_cast<int>(*rank), .line = row.line}, times);
        m_tasks[*rank] = {thread, clampRoundingError(times[0] - times[1])};
        m_resolution = std::min(m_resolution, getPrintedResolution(row[1]));
    }

    /// Reads a row with the columns name, site, rank, count, max and mean.
    void readCalls(const Row& row)
    {
        const std::optional<Id> rank = parseNonNegativeInteger(row[2]);
        if (rank && row.cells.size() > 5 && std::ssize(m_calls) < limits::maxThreadCount)
            m_calls[{"MPI_" + std::string(row[0]), *rank}] +=
                parseSeconds(row, 3) * parseSeconds(row, 5) / 1000;
    }

    Run finish()
    {
        if (!m_isComplete)
            m_builder.getDiagnostics().addDataLoss("The report has no \"End of Report\" line, so its MPI "
                                                   "calls are left out. The file may be cut short.");
        else if (!m_calls.empty())
            addCallCosts();
        if (!m_hosts.empty() && !m_tasks.empty() && m_hosts.rbegin()->first > m_tasks.rbegin()->first)
            m_builder.getDiagnostics().addDataLoss(
                QString("Rank %1 has a host, but no row in the table of times.")
                    .arg(m_hosts.rbegin()->first));
        Run run = m_builder.build();
        addUsefulTime(run, run.findColumn(metric::mpiTime)->values);

        run.measurement.tool = QString("mpiP " + m_version).trimmed();
        run.measurement.resolution = m_resolution;
        run.interpretation = "time = AppTime, in s; waiting = MPITime";

        return run;
    }

    void addCallCosts()
    {
        const auto addCost = [&](const Task& task, Frame frame, double seconds) {
            const NodeCost cost{
                m_builder.internCallNode(CallNodeId::None, m_builder.internFrame(std::move(frame))), seconds};
            m_builder.addThreadCosts(task.thread, MetricId::Time, CostKind::Exclusive, {&cost, 1});
        };
        for (const Task& task : m_tasks | std::views::values)
            addCost(task, {"(outside MPI)", {}}, task.usefulSeconds);
        for (const auto& [nameAndRank, seconds] : m_calls) {
            if (const auto task = m_tasks.find(nameAndRank.second); task != m_tasks.end())
                addCost(task->second, {decodeInputText(nameAndRank.first), {}, {}, Activity::Mpi}, seconds);
        }
    }

    TextInput& m_input;
    RunBuilder m_builder;
    CellSplitter m_splitter{' '};
    Section m_section = Section::Other;
    std::map<Id, Task> m_tasks;
    std::map<Id, std::string> m_hosts;
    std::map<std::pair<std::string, Id>, double> m_calls;
    QString m_program;
    QString m_version;
    double m_resolution = std::numeric_limits<double>::max();
    bool m_hasTotalRow = false;
    bool m_isComplete = false;
};

class MpipImporter final : public Importer {
public:
    Info getInfo() const override { return {"mpip", "LLNL mpiP", "its text report", {"*.mpiP"}}; }

    bool canReadFile(const QString& /*path*/, QByteArrayView head) const override
    {
        const auto encoding = QStringConverter::encodingForData(head).value_or(QStringConverter::Utf8);
        return QString(QStringDecoder(encoding)(head.first(std::min<qsizetype>(head.size(), 256))))
            .trimmed()
            .startsWith("@ mpiP");
    }

    QStringList findInputPaths(const FileSystem& /*fileSystem*/, const QString& directory,
                               const QStringList& files) const override
    {
        QStringList paths;
        for (const QString& name : files) {
            if (name.endsWith(".mpiP"))
                paths << joinPath(directory, name);
        }
        return paths;
    }

    Report read(const QString& path, const ImportContext& context) const override
    {
        Report report;
        context.progress.addExpectedBytes(context.fileSystem.getFileSize(path));
        context.fileSystem.readFiles({path}, context.progress, [&](const QString&, QIODevice& file) {
            TextInput input(file, context.progress);
            report = MpipReader(input, context.limiter).read();
        });
        return report;
    }
};

} // namespace

const Importer& getMpipImporter()
{
    static const MpipImporter importer;
    return importer;
}

} // namespace toposcope
