#include "core/importers/table/row_reader.h"

#include "core/io/csv/number_parser.h"
#include "core/io/csv/row.h"
#include "core/util/format.h"

#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <unordered_map>

namespace toposcope {

std::optional<AggregateKind> parseAggregateLabel(std::string_view label)
{
    using enum AggregateKind;
    // clang-format off
    static const std::unordered_map<std::string_view, AggregateKind> aggregateByLabel = {
        {"total", Sum}, {"totals", Sum}, {"tot", Sum}, {"grand", Sum}, {"subtotal", Sum}, {"sum", Sum}, {"all", Sum},
        {"_all", Sum}, {"overall", Sum}, {"aggregate", Sum}, {"global", Sum}, {"*", Sum}, {"-1", Sum},
        {"mean", Mean}, {"avg", Mean}, {"ave", Mean}, {"average", Mean}, {"median", Median},
        {"min", Min}, {"minimum", Min}, {"fastest", Min}, {"max", Max}, {"maximum", Max}, {"slowest", Max},
        {"std", Other}, {"stdev", Other}, {"stddev", Other}, {"sd", Other}, {"standard", Other}, {"var", Other},
        {"variance", Other}, {"count", Other}, {"range", Other}, {"spread", Other}, {"ratio", Other},
        {"imbalance", Other}, {"load", Other}, {"efficiency", Other}, {"speedup", Other}, {"max/avg", Other},
        {"max/mean", Other}, {"max/min", Other}, {"25%", Other}, {"50%", Other}, {"75%", Other},
        {"elapsed", Other}, {"wall", Other}, {"walltime", Other}, {"runtime", Other}, {"time", Other},
    };
    // clang-format on
    if (label.empty() || (isDigit(label.back()) && label != "-1"))
        return {};
    std::string word(label.substr(0, label.find_first_of(" :.(=")));
    std::ranges::transform(word, word.begin(), toLowerAscii);
    const auto it = aggregateByLabel.find(word);
    return it == aggregateByLabel.end() ? std::nullopt : std::optional(it->second);
}

bool matchesAggregate(AggregateKind aggregate, double value, std::vector<double> values, double resolution)
{
    if (values.empty() || aggregate == AggregateKind::Other)
        return false;
    std::ranges::sort(values);
    const auto count = static_cast<double>(values.size());
    const double sum = std::reduce(values.begin(), values.end());
    const double median = (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
    const double expected = std::array{sum, sum / count, median, values.front(), values.back()}.at(
        static_cast<std::size_t>(aggregate));
    // Allow for three significant digits, but do not let coarse values match by rounding alone.
    const double roundingTolerance =
        resolution * (aggregate == AggregateKind::Sum ? 1 + std::sqrt(count) : 1);
    return std::abs(value - expected) <=
           std::clamp(roundingTolerance, 0.005 * expected, (resolution < 1 ? 0.1 : 0.02) * expected);
}

namespace {

/// Returns the cell without the apostrophe that stops a spreadsheet from evaluating it as a formula.
std::string_view readNameCell(const Row& row, std::size_t column)
{
    const std::string_view text = row[column];
    const bool isFormulaEscaped =
        text.size() > 1 && text[0] == '\'' && std::string_view("=+-@'").find(text[1]) != noColumn;
    return text.substr(isFormulaEscaped ? 1 : 0);
}

std::string_view readRequiredName(const Row& row, std::size_t column, const char* roleName)
{
    if (row[column].empty())
        throw ReadError(QString("the %1 is missing").arg(roleName), row.line);
    return readNameCell(row, column);
}

/// Parses an integer ID, including "rank 3", "T3", "[3]", "3:", "3/8" and NumPy's "3.000e+00".
std::optional<Id> parseIdNumber(std::string_view text)
{
    if (const std::optional<Id> plainNumber = parseNonNegativeInteger(text);
        plainNumber && !text.ends_with(".000"))
        return plainNumber;
    for (const std::string_view word :
         {"rank", "thread", "process", "proc", "worker", "task", "pe", "t", "p", "r"}) {
        if (startsWithIgnoringCase(text, word)) {
            text.remove_prefix(word.size());
            consumePrefix(text, "-");
            break;
        }
    }
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" _#[")));
    const double value = parseCellNumber(text.substr(0, text.find_first_of("]:/")));
    return value >= 0 && value < 1e15 && value == std::floor(value) ? std::optional(static_cast<Id>(value))
                                                                    : std::nullopt;
}

int narrowToInt(std::optional<Id> number)
{
    return number && *number <= std::numeric_limits<int>::max() ? static_cast<int>(*number) : -1;
}

std::optional<ThreadRole> readRole(std::string_view text)
{
    if (equalsIgnoringCase(text, "worker"))
        return ThreadRole::Compute;
    if (equalsIgnoringCase(text, "main"))
        return ThreadRole::Main;
    return equalsIgnoringCase(text, "helper") ? std::optional(ThreadRole::Helper) : std::nullopt;
}

} // namespace

RowReader::RowReader(const TableHeader& header, TableSchema schema)
    : m_header(header), m_schema(std::move(schema)), m_cells(header.separator)
{
    m_layout.traits = {
        .hasNodes = m_schema.node != noColumn,
        .hasProcesses = m_schema.process != noColumn || m_schema.occurrenceRole == ColumnRole::Process,
        .hasThreads = m_schema.thread != noColumn || m_schema.occurrenceRole == ColumnRole::Thread,
        .hasSteps = m_schema.hasSteps(),
        .hasRegions = m_schema.region != noColumn,
        .hasTimeSplit = m_schema.hasTimeSplit(),
        .allowsRepeats = m_schema.workItem != noColumn,
        .isCumulative = m_schema.isCumulative};
    m_layout.outerRegions = m_schema.outerRegions;
    for (const QStringView key : {metric::activeTime, metric::usefulTime, metric::waitingTime})
        m_layout.columns.push_back({getKnownMetric(key)});
    m_timeCells = addTimeColumns(m_schema.time, metric::activeTime);
    m_usefulCells = addTimeColumns(m_schema.useful, metric::usefulTime);
    m_waitingCells = addTimeColumns(m_schema.waiting, metric::waitingTime);
    m_startCells = addTimeColumns(m_schema.start, metric::startOffset);
    for (const std::size_t cell : addTimeColumns(m_schema.elapsed, metric::elapsedTime))
        addColumn(cell, true);
    addOtherColumns();
    m_values.resize(m_layout.columns.size());
    for (const TimeColumn& timeColumn : m_schema.time.empty() ? m_schema.useful : m_schema.time)
        m_columnResolutions.emplace_back(timeColumn, std::numeric_limits<double>::infinity());
    m_entry.node = unnamedNodeName;
}

/// A single column becomes the metric `key`. Several columns also become one metric each.
RowReader::CellIndices RowReader::addTimeColumns(const TimeColumns& timeColumns, QStringView key)
{
    CellIndices cells;
    for (const TimeColumn& timeColumn : timeColumns) {
        const QString& title = m_header.names[static_cast<qsizetype>(timeColumn.column)];
        const HeaderName name = HeaderName::parse(title.toStdString());
        const Metric* builtinMetric = name.findKnownMetric();
        const bool isCategory = builtinMetric && builtinMetric->isCategory();
        const bool isComponent = timeColumns.size() > 1 || (isCategory && key != metric::activeTime);
        const QString label =
            name.label.isEmpty() ? "Column " + QString::number(timeColumn.column + 1) : name.label;
        const Metric metric = !isComponent ? getKnownMetric(key)
                              : isCategory ? *builtinMetric
                                           : createCustomMetric(label, "s");
        MetricRowParser::ColumnSpec source{metric, timeColumn.column,
                                           timeColumn.unit.isEmpty() ? "s" : timeColumn.unit,
                                           key != metric::elapsedTime};
        source.emptyIsZero = m_header.isFromLog && (timeColumns.size() > 1 || key == metric::waitingTime);
        cells.push_back(m_cells.addColumn(source));
        if (isComponent && m_schema.cpuCount == noColumn &&
            std::ranges::count(m_layout.columns, metric.key,
                               [](const auto& outputColumn) { return outputColumn.metric.key; }) == 0)
            addColumn(cells.back(), true);
    }
    return cells;
}

void RowReader::addOtherColumns()
{
    constexpr std::size_t markColumn = 7;
    for (std::size_t column = 0; column < m_schema.isNumeric.size(); ++column) {
        const HeaderName name =
            HeaderName::parse(m_header.names[static_cast<qsizetype>(column)].toStdString());
        const NameTokens tokens(name.label);
        const bool isId =
            (tokens.hasHeadCategory({TokenCategory::Rank, TokenCategory::Process, TokenCategory::Thread,
                                     TokenCategory::Node, TokenCategory::Id}) &&
             tokens.hasOnlyCategories({tokens.getHeadCategory(), TokenCategory::Id})) ||
            name.normalizedName.startsWith("unnamed");
        if (m_schema.usesColumn(column) || !m_schema.isNumeric[column] || name.normalizedName.isEmpty() ||
            (m_schema.isExport ? column == markColumn : isId))
            continue;
        MetricRowParser::ColumnSpec source = MetricRowParser::createColumnSpec(name, column);
        // A column that the schema did not select must not become the time, or a metric that findings depend
        // on.
        const auto hasSameKey = [&](const auto& outputColumn) {
            return outputColumn.metric.key == source.metric.key;
        };
        const bool isReservedMetric = std::ranges::any_of(m_layout.columns, hasSameKey) ||
                                      source.metric.key == metric::elapsedTime ||
                                      source.metric.key == metric::mpiTime;
        if (isReservedMetric && !m_schema.isExport)
            source = {createCustomMetric(name.label, name.unit), column, name.unit};
        const std::size_t cell = m_cells.addColumn(source);
        if (source.metric.key == metric::usefulTime || source.metric.key == metric::waitingTime)
            (source.metric.key == metric::usefulTime ? m_usefulCells : m_waitingCells) = {cell};
        else
            addColumn(cell, m_schema.isTimer[column]);
    }
}

void RowReader::addColumn(std::size_t cell, bool isAdditive)
{
    m_otherCells.push_back(cell);
    m_layout.columns.push_back({m_cells.getMetric(cell), isAdditive});
}

WorkerId RowReader::readId(const Row& row, std::size_t column, const char* roleName) const
{
    const std::string_view text = readRequiredName(row, column, roleName);
    const std::optional<Id> number = m_schema.isExport ? parseNonNegativeInteger(text) : parseIdNumber(text);
    return number ? WorkerId{*number} : WorkerId{0, text};
}

std::string_view RowReader::joinCells(const Row& row, const std::vector<std::size_t>& columns,
                                      std::string& buffer) const
{
    if (columns.size() < 2)
        return columns.empty() ? std::string_view() : readNameCell(row, columns.front());
    buffer.clear();
    for (const std::size_t column : columns)
        buffer.append(readNameCell(row, column)).append("\n");
    return std::string_view(buffer).substr(0, buffer.size() - 1);
}

/// Returns the first spelling seen of `key`, so that "Static" and "static" are one run. Exported run names
/// are case-sensitive.
std::string_view RowReader::canonicalizeRunKey(std::string_view key)
{
    if (key == m_lastCanonicalKey || m_schema.isExport)
        return key;
    std::string lowercaseKey(key);
    std::ranges::transform(lowercaseKey, lowercaseKey.begin(), toLowerAscii);
    return m_lastCanonicalKey = m_canonicalKeys.getOrCreate(lowercaseKey, [&] { return std::string(key); });
}

std::string_view RowReader::getRunKey(const Row& row)
{
    const std::string_view key = canonicalizeRunKey(joinCells(row, m_schema.run, m_runKey));
    if (m_schema.occurrenceRole != ColumnRole::Run)
        return key;
    return m_runKey = std::string(key) + (m_schema.run.empty() ? "" : "\n") + m_occurrenceText;
}

void RowReader::assignOccurrenceIndex(const Row& row)
{
    std::string buffer;
    const Id count = m_occurrenceCounts.getOrCreate(joinCells(row, m_schema.getKeyColumns(), buffer),
                                                    [] { return Id{0}; })++;
    m_occurrenceText = std::to_string(count + 1);
    if (m_schema.occurrenceRole == ColumnRole::Step)
        m_entry.step = m_stepKey =
            std::string(m_entry.step) + (m_schema.step.empty() ? "" : "\n") + m_occurrenceText;
    else if (m_schema.occurrenceRole == ColumnRole::Process)
        m_entry.process = {count};
    else if (m_schema.occurrenceRole == ColumnRole::Thread)
        m_entry.thread = {count};
}

const TimingEntry& RowReader::readEntry(const Row& row)
{
    TimingEntry& entry = m_entry;
    if (m_schema.node != noColumn)
        entry.node = readRequiredName(row, m_schema.node, "node");
    if (m_schema.process != noColumn)
        entry.process = readId(row, m_schema.process, "process");
    if (m_schema.thread != noColumn)
        entry.thread = readId(row, m_schema.thread, "thread");
    if (m_schema.rank != noColumn)
        entry.rank = narrowToInt(m_schema.rank == m_schema.process && entry.process.name.empty()
                                     ? entry.process.number
                                     : parseIdNumber(row[m_schema.rank]));
    if (m_schema.ompRank != noColumn)
        entry.ompRank = narrowToInt(parseNonNegativeInteger(row[m_schema.ompRank]));
    if (m_schema.cpu != noColumn)
        entry.cpu = narrowToInt(parseNonNegativeInteger(row[m_schema.cpu]));
    if (m_schema.role != noColumn)
        entry.role = readRole(row[m_schema.role]);
    if (m_schema.region != noColumn)
        entry.region = readRequiredName(row, m_schema.region, "region");
    entry.step = joinCells(row, m_schema.step, m_stepKey);
    if (m_schema.occurrenceRole)
        assignOccurrenceIndex(row);
    if (!m_layout.traits.hasThreads)
        entry.thread = entry.process;
    entry.line = row.line;
    entry.values = readValues(row);

    constexpr qint64 resolutionSampleSize = 20'000;
    if (++m_rowCount < resolutionSampleSize)
        updateResolution(row);
    const double time = entry.values[AggregationLayout::Time];
    if (time < 0)
        throw ReadError("the end is before the start", row.line);
    const double maxComponent =
        std::max(entry.values[AggregationLayout::Useful], entry.values[AggregationLayout::Waiting]);
    if (!(maxComponent > time))
        return entry;
    const double tolerance =
        m_schema.isExport
            ? 0.0101
            : std::min(0.05 * time, std::max(0.002 * time, getResolution() < 1 ? 2 * getResolution() : 0));
    if (maxComponent > time + tolerance)
        throw ReadError("the useful or waiting time of this row is above its time", row.line);
    return entry;
}

double RowReader::readUnitScale(const Row& row) const
{
    const std::optional<double> seconds = getSecondsPerUnit(row[m_schema.unit]);
    if (!seconds)
        throw ReadError(quoteExcerpt(row[m_schema.unit]) + " is not a unit of time", row.line);
    return *seconds;
}

std::span<const double> RowReader::readValues(const Row& row)
{
    const std::span<const double> cells =
        m_cells.parseRow(row, m_schema.unit == noColumn ? noValue : readUnitScale(row));
    const auto sumCells = [&](const CellIndices& timeColumns) {
        double total = 0;
        for (const std::size_t cell : timeColumns)
            total += cells[cell];
        return total;
    };
    const double cpuCount =
        m_schema.cpuCount == noColumn ? 1 : std::max(1.0, parseCellNumber(row[m_schema.cpuCount]));
    const double useful = sumCells(m_usefulCells) / cpuCount;
    const double waiting = sumCells(m_waitingCells) / cpuCount;
    const double time =
        m_timeCells.empty() ? useful + waiting : sumCells(m_timeCells) - sumCells(m_startCells);
    m_values[AggregationLayout::Time] = time;
    if (m_schema.isExport) {
        m_values[AggregationLayout::Useful] = m_usefulCells.empty() ? noValue : useful;
        m_values[AggregationLayout::Waiting] = m_waitingCells.empty() ? noValue : waiting;
    } else {
        m_values[AggregationLayout::Useful] = m_usefulCells.empty() ? std::max(0.0, time - waiting) : useful;
        m_values[AggregationLayout::Waiting] =
            m_waitingCells.empty() && !m_usefulCells.empty() ? std::max(0.0, time - useful) : waiting;
    }
    std::ranges::transform(m_otherCells, m_values.begin() + AggregationLayout::Waiting + 1,
                           [&](std::size_t cell) { return cells[cell]; });
    return m_values;
}

double RowReader::readSummaryValue(const Row& row, bool returnsUseful) const
{
    const auto sumCells = [&](const TimeColumns& timeColumns) {
        double total = 0;
        for (const TimeColumn& timeColumn : timeColumns) {
            const std::string_view text = row[timeColumn.column];
            const bool hasUnit = splitUnit(text) || text.find(':') != noColumn;
            total += parseCellNumber(text) *
                     (hasUnit ? 1
                              : getSecondsPerUnit(row[m_schema.unit])
                                    .value_or(getUnitSeconds(timeColumn.unit).value_or(1)));
        }
        return total;
    };
    const double time = m_schema.time.empty() ? sumCells(m_schema.useful) + sumCells(m_schema.waiting)
                                              : sumCells(m_schema.time) - sumCells(m_schema.start);
    return !returnsUseful            ? time
           : m_schema.useful.empty() ? time - sumCells(m_schema.waiting)
                                     : sumCells(m_schema.useful);
}

void RowReader::updateResolution(const Row& row)
{
    for (auto& [timeColumn, minResolution] : m_columnResolutions) {
        const std::string_view text = row[timeColumn.column];
        const double unit =
            m_schema.unit == noColumn ? getUnitSeconds(timeColumn.unit).value_or(1) : readUnitScale(row);
        const NumberWithUnit quantity =
            splitUnit(text).value_or(NumberWithUnit{text, text.find(':') == noColumn ? unit : 1});
        minResolution =
            std::min(minResolution, getPrintedResolution(quantity.number) * quantity.secondsPerUnit);
    }
}

double RowReader::getResolution() const
{
    double maxResolution = 0;
    for (const auto& [timeColumn, minResolution] : m_columnResolutions)
        maxResolution = std::max(maxResolution, minResolution);
    // An export omits trailing zeros, so "10" may have been "10.00".
    constexpr double exportResolution = 0.01;
    return !std::isfinite(maxResolution) ? 0
           : m_schema.isExport           ? std::min(maxResolution, exportResolution)
                                         : maxResolution;
}

std::optional<SummaryCandidate> RowReader::detectSummaryCandidate(const Row& row) const
{
    const std::size_t step = m_schema.step.size() == 1 ? m_schema.step.front() : noColumn;
    const auto isRegularId = [&](std::size_t column) {
        return column == noColumn ||
               (!row[column].empty() && isDigit(row[column].back()) && row[column][0] != '-');
    };
    const std::array columns = {m_schema.process, m_schema.thread, step, m_schema.node};
    // A spreadsheet writes "Total" in the first column, and may sum the IDs too.
    const bool hasTotalLabel = m_schema.region != 0 && !row[0].empty() && !isDigit(row[0].back()) &&
                               parseAggregateLabel(row[0]) == AggregateKind::Sum;
    if (!m_schema.mayHaveSummaries || (!hasTotalLabel && std::ranges::all_of(columns, isRegularId)))
        return {};
    SummaryCandidate candidate;
    bool isSummaryCandidate = hasTotalLabel;
    const auto isWildcard = [&](std::size_t column) {
        if (isRegularId(column))
            return column == noColumn;
        const bool isWorker = column == m_schema.process || column == m_schema.thread;
        const bool isNumberMissing = m_schema.isNumeric[column] && !parseIdNumber(row[column]) &&
                                     (isWorker || parseAggregateLabel(row[column]));
        if (!parseAggregateLabel(row[column]) && !isNumberMissing && !row[column].empty())
            return false;
        isSummaryCandidate |= isWorker || !row[column].empty();
        candidate.isInNumericColumn |= isNumberMissing || (isWorker && row[column].empty());
        candidate.label = candidate.label.empty() ? row[column] : candidate.label;
        return true;
    };
    candidate.scope.process =
        isWildcard(m_schema.process) ? std::nullopt : std::optional(readId(row, m_schema.process, "process"));
    candidate.scope.thread =
        isWildcard(m_schema.thread) ? std::nullopt : std::optional(readId(row, m_schema.thread, "thread"));
    candidate.scope.step = isWildcard(step) ? std::nullopt : std::optional(row[step]);
    candidate.scope.node = isWildcard(m_schema.node) ? std::nullopt : std::optional(row[m_schema.node]);
    if (!row[m_schema.region].empty())
        candidate.scope.region = row[m_schema.region];
    if (candidate.label.empty() && parseAggregateLabel(row[0]))
        candidate.label = row[0];
    candidate.aggregate = parseAggregateLabel(candidate.label);
    return isSummaryCandidate ? std::optional(candidate) : std::nullopt;
}

QStringList RowReader::finish() const
{
    if (!m_schema.isExport)
        m_cells.checkUnambiguous();
    return m_schema.notes + m_cells.getNotes();
}

} // namespace toposcope
