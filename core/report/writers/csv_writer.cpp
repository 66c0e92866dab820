#include "core/report/writers/csv_writer.h"

#include "core/model/display_names.h"
#include "core/report/writers/output_file.h"

#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <ranges>
#include <sstream>

namespace toposcope {

std::string escapeCsvCell(const QString& text, char separator)
{
    // The apostrophe prevents a spreadsheet from evaluating a name as a formula. The importer removes it.
    const bool isFormulaLike = !text.isEmpty() && QStringView(u"=+-@'").contains(text.front());
    std::string bytes = (isFormulaLike ? '\'' + text : text).toStdString();
    if (bytes.find_first_of({separator, '"', ';'}) == std::string::npos)
        return bytes;
    std::ostringstream quotedStream;
    quotedStream << std::quoted(bytes, '"', '"');
    return quotedStream.str();
}

void CsvWriter::writeRow(const std::vector<Cell>& cells)
{
    // Enough for any measurement, and few enough to hide the floating-point error of sums.
    constexpr int significantDigits = 12;
    std::string line;
    for (const Cell& cell : cells) {
        if (&cell != cells.data())
            line += ',';
        if (const auto* text = std::get_if<QString>(&cell))
            line += escapeCsvCell(*text, ',');
        else if (const double number = std::get<double>(cell); !std::isnan(number))
            line += QByteArray::number(number, 'g', significantDigits).toStdString();
    }
    writeAll(m_output, line + '\n');
    m_isEmpty = false;
}

void CsvWriter::writeTable(const Table& table)
{
    if (m_isEmpty)
        writeHeader(table.columns | std::views::transform(&TableColumn::key) |
                    std::ranges::to<QStringList>());
    const auto convertCell = [](const TableCell& cell) {
        const QJsonValue value = cell.toJson();
        return value.isDouble() ? Cell(value.toDouble()) : Cell(cell.toText());
    };
    for (const Table::Row& row : table.rows)
        writeRow(row.cells | std::views::transform(convertCell) | std::ranges::to<std::vector>());
}

namespace {

constexpr std::size_t flushThresholdBytes = std::size_t{1} << 18;

/// Indexed by `OutlierClass`.
constexpr std::array<std::string_view, outlierClassCount> outlierClassCells = {"", "straggler", "busy_main",
                                                                               "heavy", "underloaded"};

QString formatMetricHeading(const Metric& metric)
{
    if (metric.key == metric::activeTime)
        return "time";
    const bool isKnown = findKnownMetric(metric.key) != nullptr;
    return isKnown || metric.unit.isEmpty() ? metric.key : metric.key + " (" + metric.unit + ')';
}

} // namespace

ThreadTableWriter::ThreadTableWriter(QIODevice& output, std::span<const Run* const> runs, char separator)
    : m_output(output), m_separator(separator), m_buffer("run,node,process,thread,rank,omp_thread,role,mark")
{
    std::ranges::replace(m_buffer, ',', separator);
    for (const Run* run : runs) {
        for (const Column& column : run->columns) {
            if (!m_metricKeys.contains(column.metric.key)) {
                m_metricKeys << column.metric.key;
                m_buffer += separator + escapeCell(formatMetricHeading(column.metric));
            }
        }
        m_hasCpus = m_hasCpus || run->placement.isKnown();
    }
    if (m_hasCpus)
        m_buffer += separator + escapeCell("cpu");
    m_buffer += '\n';
    flush();
}

void ThreadTableWriter::write(const Analysis& analysis, std::span<const Index> threads)
{
    const Run& run = *analysis.run;
    std::vector<const Column*> columns;
    for (const QString& key : std::as_const(m_metricKeys))
        columns.push_back(run.findColumn(key));
    const std::string runCell = escapeCell(run.name) + m_separator;
    std::vector<std::string> nodeCells;
    nodeCells.reserve(run.getNodeCount());
    for (const QString& name : run.nodeNames)
        nodeCells.push_back(runCell + escapeCell(name));
    const std::array roleCells = {escapeCell(getRoleName(ThreadRole::Compute)),
                                  escapeCell(getRoleName(ThreadRole::Main)),
                                  escapeCell(getRoleName(ThreadRole::Helper))};

    for (const Index thread : threads) {
        const Index process = run.processByThread[thread];
        m_buffer += nodeCells[run.nodeByProcess[process]];
        appendId(run, run.pids[process]);
        appendId(run, run.tids[thread]);
        appendOptionalNumber(run.ranks[process]);
        appendOptionalNumber(run.ompRanks[thread]);
        m_buffer += m_separator;
        m_buffer += roleCells.at(static_cast<std::size_t>(analysis.roles.roleOfThread[thread]));
        m_buffer += m_separator;
        m_buffer += outlierClassCells.at(static_cast<std::size_t>(analysis.outliers.classes[thread]));
        for (const Column* column : columns) {
            m_buffer += m_separator;
            if (column && !std::isnan((*column)[thread]))
                appendNumber((*column)[thread]);
        }
        if (m_hasCpus)
            appendOptionalNumber(run.placement.getMostUsedCpu(thread));
        m_buffer += '\n';
        if (m_buffer.size() > flushThresholdBytes)
            flush();
    }
    flush();
}

void ThreadTableWriter::appendId(const Run& run, Id id)
{
    m_buffer += m_separator;
    if (id >= 0)
        appendNumber(id);
    else
        m_buffer += escapeCell(run.formatId(id));
}

void ThreadTableWriter::appendOptionalNumber(int number)
{
    m_buffer += m_separator;
    if (number >= 0)
        appendNumber(number);
}

template <typename Number>
void ThreadTableWriter::appendNumber(Number number)
{
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    m_buffer.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

void ThreadTableWriter::flush()
{
    writeAll(m_output, m_buffer);
    m_buffer.clear();
}

} // namespace toposcope
