#include "core/importers/maqao/tree_table.h"

#include "core/io/csv/number_parser.h"
#include "core/io/csv/row.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <charconv>
#include <cmath>
#include <numeric>

namespace toposcope {
namespace {

std::string_view stripLeadingMarker(std::string_view cell)
{
    // Saving in a Windows code page replaces a marker with "?".
    for (const std::string_view marker : {"○", "►", "▼", "▶", "?"}) {
        if (consumePrefix(cell, marker))
            break;
    }
    return trimWhitespace(cell);
}

bool consumeKeyword(std::string_view& text, std::string_view keyword)
{
    if (!startsWithIgnoringCase(text, keyword))
        return false;
    const std::string_view remainingText = text.substr(keyword.size());
    if (remainingText.empty() || !(isSpace(remainingText.front()) || remainingText.starts_with(noBreakSpace)))
        return false;
    text = trimWhitespace(remainingText);
    return true;
}

std::optional<Level> consumeLevelKeyword(std::string_view& text)
{
    if (consumeKeyword(text, "thread") || consumeKeyword(text, "tid"))
        return Level::Thread;
    if (consumeKeyword(text, "process") || consumeKeyword(text, "pid"))
        return Level::Process;
    if (consumeKeyword(text, "node"))
        return Level::Node;
    return {};
}

bool startsWithRank(std::string_view text)
{
    return (consumeKeyword(text, "mpi") || consumeKeyword(text, "omp")) && text.starts_with('#');
}

/// Removes "MPI # 3" or "OMP # 0.3" from the start of `text` and returns the last number.
int consumeRank(std::string_view& text, std::string_view runtime)
{
    if (!consumeKeyword(text, runtime) || !consumePrefix(text, "#"))
        return noRank;
    text = trimWhitespace(text);
    int rank = noRank;
    do {
        const char* end = std::from_chars(text.data(), text.data() + text.size(), rank).ptr;
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    } while (consumePrefix(text, "."));
    text = trimWhitespace(text);
    consumePrefix(text, "-");
    text = trimWhitespace(text);
    return std::max(rank, noRank);
}

std::size_t findCountColumn(const Header& header, bool (*isCount)(const HeaderName&))
{
    for (std::size_t column = 0; column < header.size(); ++column) {
        if (isCount(header[column]))
            return column;
    }
    return noColumn;
}

std::optional<Id> readCount(const Row& row, std::size_t column)
{
    if (row[column].empty())
        return {};
    const std::optional<Id> count = parseNonNegativeInteger(row[column]);
    if (!count)
        throw ReadError("invalid count " + quoteExcerpt(row[column]) + ": expected a non-negative integer",
                        row.line);
    if (*count > limits::maxThreadCount)
        throw ReadError("more threads than the limit of " + formatInteger(limits::maxThreadCount), row.line);
    return count;
}

/// Reduces each process of `run` to what a collapsed row shows: its maximum thread time.
void reduceToProcesses(Run& run, Index observedThreadCount)
{
    Column maxTimeColumn{run.getActiveTime().metric, {}};
    for (const Index process : run.getProcesses())
        maxTimeColumn.values.push_back(run.getActiveTime().computeMaximum(run.getProcessThreads(process)));
    run.columns = {std::move(maxTimeColumn)};
    run.tids = run.pids;
    run.ompRanks.assign(run.getProcessCount(), noRank);
    run.processByThread.resize(run.getProcessCount());
    std::iota(run.processByThread.begin(), run.processByThread.end(), 0);
    std::iota(run.processOffsets.begin(), run.processOffsets.end(), 0);
    run.collapsedThreadCount = observedThreadCount;
    run.diagnostics.addDataLoss(
        "Per-process view only: collapsed rows hide the threads, so each process counts with its "
        "busiest thread. Expand the tree before you copy it, or open topology.html.");
}

} // namespace

std::string_view stripTreeMarkers(std::string_view cell)
{
    const bool hasReplacedMarkers = cell.starts_with('?');
    cell = stripLeadingMarker(cell);
    if (!cell.empty() && !isDigit(cell.back())) {
        const bool hasStrippedSuffix =
            consumeSuffix(cell, "+") || consumeSuffix(cell, "\u2013") || consumeSuffix(cell, "\u2010");
        if (!hasStrippedSuffix && hasReplacedMarkers)
            consumeSuffix(cell, "?");
    }
    return trimWhitespace(cell);
}

std::optional<RowLabel> parseRowLabel(std::string_view cell)
{
    RowLabel label;
    label.isExpanded = cell.starts_with("▼") || cell.ends_with("\u2013") || cell.ends_with("\u2010");
    std::string_view text = stripTreeMarkers(cell);
    if (startsWithRank(text)) {
        label.rank = consumeRank(text, "mpi");
        label.ompRank = consumeRank(text, "omp");
        const std::size_t parenthesisOffset = text.rfind('(');
        if (parenthesisOffset == std::string_view::npos || !consumeSuffix(text, ")"))
            return {};
        text.remove_prefix(parenthesisOffset + 1);
    }
    const std::optional<Level> level = consumeLevelKeyword(text);
    if (!level)
        return {};
    label.level = *level;
    if (level == Level::Node) {
        label.host = text;
        return label;
    }
    const std::optional<Id> id = parseNonNegativeInteger(text);
    label.id = id.value_or(0);
    return id ? std::optional(label) : std::nullopt;
}

std::optional<Level> parseLeadingLevel(std::string_view text)
{
    text = stripLeadingMarker(trimWhitespace(text));
    if (startsWithRank(text) && text.find('(') != std::string_view::npos)
        text.remove_prefix(text.find('(') + 1);
    return consumeLevelKeyword(text);
}

Measurement createDefaultMeasurement()
{
    return {.tool = "MAQAO",
            .clock = Measurement::Clock::Cpu,
            .samplingPeriod = 0.005,
            .samplingPeriodByThread = {},
            .isSamplingPeriodAssumed = true,
            .resolution = 0.01};
}

bool TreeTable::matchesHeader(const Header& header)
{
    const bool hasCategoryColumns = header.hasColumn({u"binary", u"exe"});
    return header.hasColumn({u"id"}) && header.findActiveTimeColumn() != noColumn && !hasCategoryColumns;
}

bool TreeTable::isProcessCount(const HeaderName& name)
{
    return name.normalizedName == u"observedprocesses" || name.normalizedName == u"processes";
}

bool TreeTable::isThreadCount(const HeaderName& name)
{
    return name.normalizedName == u"observedthreads" || name.normalizedName == u"threads";
}

TreeTable::TreeTable(const Header& header, Origin origin, char separator, ResourceLimiter& limiter)
    : m_header(header), m_origin(origin), m_idColumn(header.findColumn({u"id"})),
      m_timeColumn(header.findActiveTimeColumn()), m_processesColumn(findCountColumn(header, isProcessCount)),
      m_threadsColumn(findCountColumn(header, isThreadCount)),
      m_cells(header, {m_idColumn, m_processesColumn, m_threadsColumn}, separator),
      m_builder(limiter, IdKind::SystemIds, TopologyOrder::Input, m_cells.getMetrics(), header.getLine())
{
}

bool TreeTable::add(const Row& row)
{
    const std::optional<RowLabel> label = parseRowLabel(row[m_idColumn]);
    if (!label)
        return addUnlabeledRow(row);
    if (label->level == Level::Thread) {
        addThread(row, *label);
    } else if (label->level == Level::Process) {
        if (!m_node)
            throw ReadError("a process comes before any node; copy the table from its first row", row.line);
        closeProcess();
        m_process = readParentRow(row, *label);
    } else {
        closeNode();
        // Otherwise a second table without a header would merge into this run.
        if (m_builder.hasNode(label->host))
            throw ReadError(quoteExcerpt(stripTreeMarkers(row[m_idColumn])) + " is listed twice", row.line);
        m_node = readParentRow(row, *label);
        m_host = label->host;
    }
    return true;
}

bool TreeTable::addUnlabeledRow(const Row& row)
{
    const std::string_view text = stripTreeMarkers(row[m_idColumn]);
    if (isTotalLabel(text) || (!m_node && m_cells.parseUnitRow(row)))
        return false;
    const std::string_view cell = row[m_idColumn];
    const bool startsLikeRow = cell.starts_with("►") || cell.starts_with("○");
    if (startsLikeRow || NumberParser().parse(row[m_timeColumn], row.line))
        throw ReadError(quoteExcerpt(cell) + " is not the label of a node, process or thread", row.line);
    return false;
}

TreeTable::ParentRow TreeTable::readParentRow(const Row& row, const RowLabel& label)
{
    m_header.checkWidth(row, m_timeColumn + 1);
    return {std::string(stripTreeMarkers(row[m_idColumn])),
            label,
            row.line,
            readCount(row, m_processesColumn),
            readCount(row, m_threadsColumn),
            row[m_timeColumn].empty() ? noValue : m_cells.parseActiveTime(row)};
}

void TreeTable::addThread(const Row& row, const RowLabel& label)
{
    if (!m_process)
        throw ReadError("a thread comes before any process; copy the table from its first row", row.line);
    m_header.checkWidth(row, m_cells.getRequiredCellCount());
    const std::span<const double> values = m_cells.parseRow(row);
    const int rank = std::max(m_process->label.rank, label.rank);
    m_builder.addThread({m_builder.internNode(m_host, row.line),
                         m_process->label.id,
                         label.id,
                         rank,
                         label.ompRank,
                         {},
                         row.line},
                        values);
    if (m_origin == Origin::Page)
        m_links.add(row.link, m_process->label.id, label.id);
    m_process->maxThreadTime = std::max(m_process->maxThreadTime, values.front());
    if (++m_process->threadCount > m_process->declaredThreadCount.value_or(limits::maxThreadCount)) {
        throw ReadError(QString("%1 has more thread rows than the %2 that it states")
                            .arg(quoteExcerpt(m_process->text), formatInteger(m_process->threadCount - 1)),
                        row.line);
    }
}

void TreeTable::closeProcess()
{
    if (!m_process)
        return;
    if (m_process->threadCount == 0)
        addCollapsedProcess();
    else if (!m_process->label.isExpanded)
        m_areCollapseMarkersUnreliable = true;
    checkAgainstChildren(*m_process);
    m_node->processCount += 1;
    m_node->threadCount += m_process->threadCount;
    m_node->maxThreadTime = std::max(m_node->maxThreadTime, m_process->maxThreadTime);
    m_observedThreadCount += m_process->threadCount;
    m_process.reset();
}

void TreeTable::addCollapsedProcess()
{
    ParentRow& process = *m_process;
    const bool isCollapsed =
        m_origin == Origin::Text && !process.label.isExpanded && !m_areCollapseMarkersUnreliable;
    if (!isCollapsed || process.declaredThreadCount.value_or(0) == 0 || std::isnan(process.declaredTime))
        throw ReadError(quoteExcerpt(process.text) + " has no thread rows; the table may be cut short",
                        process.line);
    std::vector<double> values(m_cells.size(), noValue);
    values.front() = process.declaredTime;
    m_builder.addThread({m_builder.internNode(m_host, process.line),
                         process.label.id,
                         process.label.id,
                         process.label.rank,
                         noRank,
                         {},
                         process.line},
                        values);
    process.threadCount = *process.declaredThreadCount;
    process.maxThreadTime = process.declaredTime;
    m_hasCollapsedThreads = m_hasCollapsedThreads || process.threadCount > 1;
}

void TreeTable::closeNode()
{
    closeProcess();
    if (!m_node)
        return;
    if (m_node->processCount == 0) {
        throw ReadError(quoteExcerpt(m_node->text) +
                            " has no rows below it; expand the whole tree before you copy it, "
                            "or open topology.html itself",
                        m_node->line);
    }
    checkAgainstChildren(*m_node);
    m_node.reset();
}

void TreeTable::checkAgainstChildren(const ParentRow& parent)
{
    const auto checkCount = [&](std::optional<Id> declaredCount, Id actualCount, const char* noun) {
        if (!declaredCount || *declaredCount == actualCount)
            return;
        throw ReadError(QString("%1 states %2, but the rows below it hold %3%4")
                            .arg(quoteExcerpt(parent.text), formatCount(*declaredCount, noun),
                                 formatInteger(actualCount),
                                 actualCount < *declaredCount ? "; the table may be cut short" : ""),
                        parent.line);
    };
    if (parent.label.level == Level::Node)
        checkCount(parent.declaredProcessCount, parent.processCount, "process");
    checkCount(parent.declaredThreadCount, parent.threadCount, "thread");

    constexpr double roundingTolerance = 0.0101;
    if (m_timeMismatchMessage.isEmpty() &&
        std::abs(parent.declaredTime - parent.maxThreadTime) > roundingTolerance) {
        m_timeMismatchMessage =
            QString("Line %1: %2 states %3, but its longest thread has %4. The table may be edited "
                    "or cut short; the threads' own times are used.")
                .arg(QString::number(parent.line), quoteExcerpt(parent.text),
                     formatSeconds(parent.declaredTime), formatSeconds(parent.maxThreadTime));
    }
}

Run TreeTable::finish()
{
    closeNode();
    if (m_builder.getThreadCount() == 0)
        throw ReadError("the table has a header but no rows; the file may be cut short", m_header.getLine());
    const QStringList cellNotes = m_cells.finish();
    Run run = m_builder.build();
    if (m_origin == Origin::Page && !m_builder.getThreadIds().empty())
        m_links.reorder(m_builder.getThreadIds());
    run.measurement = createDefaultMeasurement();
    run.diagnostics.addAll(Diagnostic::Severity::Note, cellNotes);
    if (!m_timeMismatchMessage.isEmpty())
        run.diagnostics.addDataLoss(m_timeMismatchMessage);
    if (m_hasCollapsedThreads)
        reduceToProcesses(run, static_cast<Index>(m_observedThreadCount));
    return run;
}

} // namespace toposcope
