#include "core/importers/table/table_reader.h"

#include "core/importers/table/run_assembler.h"
#include "core/importers/table/schema/table_schema.h"
#include "core/io/limits.h"
#include "core/util/format.h"

#include <cmath>

namespace toposcope {
namespace {

constexpr std::size_t maxSampleRowCount = 20'000;
constexpr std::size_t maxSampleCellCount = 300'000;

/// Returns a name such as "static, threads 4". Values common to all runs are omitted, unless the column is
/// named "run".
QString formatRunName(const QStringList& keyNames, const QStringList& values,
                      const std::vector<bool>& isKeyVarying)
{
    QStringList nameParts;
    for (qsizetype i = 0; i < keyNames.size(); ++i) {
        const bool isName =
            normalizeHeaderName(keyNames[i]) == u"run" || normalizeHeaderName(keyNames[i]) == u"runname";
        if (isName && keyNames.size() == 1)
            nameParts << values.value(i);
        else if (isKeyVarying[static_cast<std::size_t>(i)])
            nameParts << (std::isnan(parseCellNumber(values.value(i).toStdString()))
                              ? values.value(i)
                              : keyNames[i] + ' ' + values.value(i));
    }
    return nameParts.join(", ");
}

QStringList splitRunKey(std::string_view key)
{
    QStringList values;
    for (const QByteArray& value : QByteArray(key.data(), std::ssize(key)).split('\n'))
        values << decodeInputText(value.toStdString());
    return values;
}

} // namespace

ColumnMapping selectColumnMapping(const TableHeader& header, const ImportOptions& options)
{
    return options.columns.isEmpty() && header.hasNames() ? options.savedColumnMappings.value(header.getKey())
                                                          : options.columns;
}

void TableReader::beginTable(const TableHeader& header)
{
    std::optional<WideTable> wideTable = WideTable::fromHeader(header);
    const TableHeader& effectiveHeader = wideTable ? wideTable->getHeader() : header;
    if (effectiveHeader.names != m_header.names || effectiveHeader.separator != m_header.separator ||
        (effectiveHeader.unit != m_header.unit && !effectiveHeader.unit.isEmpty())) {
        closeReader();
        m_header = effectiveHeader;
    }
    m_wideTable = std::move(wideTable);
    m_tables.push_back({header.heading, header.file, header.line, header.startsRun});
}

void TableReader::addRow(const Row& row)
{
    if (m_wideTable)
        m_wideTable->unpivotRow(row, [this](const Row& unpivotedRow) { bufferOrReadRow(unpivotedRow); });
    else
        bufferOrReadRow(row);
}

void TableReader::addDiagnostic(const Diagnostic& diagnostic)
{
    constexpr qsizetype maxCountPerSeverity = 5;
    if (m_diagnostics.getMessages(diagnostic.severity).size() < maxCountPerSeverity)
        m_diagnostics.add(diagnostic);
}

void TableReader::bufferOrReadRow(const Row& row)
{
    const auto table = static_cast<Index>(m_tables.size() - 1);
    if (m_reader)
        return readRow(row, table);
    m_sample.add(row, table);
    if (m_sample.size() >= maxSampleRowCount || m_sample.getCellCount() >= maxSampleCellCount)
        inferSchemaAndFlush(false);
}

void TableReader::inferSchemaAndFlush(bool isComplete)
{
    const RowBuffer rows = std::exchange(m_sample, {});
    TableSchema schema = inferSchema(m_header, rows, isComplete, selectColumnMapping(m_header, m_options));
    m_preview = buildTablePreview(m_header, rows, schema);
    if (!schema.ambiguity.isEmpty() || m_options.forcesColumnPrompt) {
        const bool isSingleFile = m_tables.front().file == m_tables.back().file;
        runWithFileContext(m_header.file, [&] {
            throw ColumnMappingError(
                schema.ambiguity,
                schema.ambiguityLine > 0 && isSingleFile ? schema.ambiguityLine : m_header.line, m_preview);
        });
    }
    m_reader.emplace(m_header, std::move(schema));
    m_isReaderNew = true;
    std::vector<std::string_view> cells;
    for (std::size_t row = 0; row < rows.size(); ++row)
        runWithFileContext(m_tables[rows.getTableIndex(row)].file,
                           [&] { readRow(rows.getRow(row, cells), rows.getTableIndex(row)); });
}

void TableReader::readRow(const Row& row, Index table)
{
    if (table != m_tableIndex) {
        closeTable();
        m_tableIndex = table;
    }
    if (!m_reader->detectSummaryCandidate(row))
        return addEntry(row);
    if (static_cast<qint64>(m_summaryCandidates.size()) > limits::maxLinesBetweenRows + 10 * m_rowCount)
        throw ReadError("no process or thread row within the limit of " +
                            formatCount(limits::maxLinesBetweenRows, "line"),
                        row.line);
    m_summaryCandidates.add(row, table);
}

void TableReader::addEntry(const Row& row)
{
    const TimingEntry& entry = m_reader->readEntry(row);
    const std::string_view key = m_reader->getRunKey(row);
    if (!m_isTableOpen)
        openTable(entry, key);
    RunSet& runSet = m_runSets.back();
    const Index run = runSet.keys.intern(key);
    if (run == runSet.aggregators.size())
        runSet.aggregators.emplace_back(m_reader->getLayout(), m_limiter, row.line);
    ++m_rowCount;
    if (runSet.aggregators[run].add(entry))
        return;
    const TableSchema& schema = m_reader->getSchema();
    const std::size_t column = schema.thread == noColumn ? schema.process : schema.thread;
    const QString name = column == noColumn ? QString() : m_header.names[static_cast<qsizetype>(column)];
    if (!schema.occurrenceRole)
        m_preview.suggestedMapping.entries.push_back({schema.hasSteps() ? ColumnRole::Run : ColumnRole::Step,
                                                      ColumnMapping::occurrenceKeyword.toString()});
    throw ColumnMappingError(formatDuplicateWorkerMessage(name, row[column]), row.line, m_preview);
}

void TableReader::openTable(const TimingEntry& entry, std::string_view runKey)
{
    m_isTableOpen = true;
    const AggregationLayout& layout = m_reader->getLayout();
    const RunSet* lastRunSet = m_runSets.empty() ? nullptr : &m_runSets.back();
    const Index run = lastRunSet ? lastRunSet->keys.find(runKey) : noIndex;
    const bool continuesRunSet = lastRunSet && !m_tables[m_tableIndex].startsRun &&
                                 lastRunSet->aggregators.front().getLayout().traits == layout.traits &&
                                 lastRunSet->schema.run.size() == m_reader->getSchema().run.size() &&
                                 (run == noIndex || !lastRunSet->aggregators[run].containsEntry(entry));
    m_firstWorker =
        continuesRunSet && run != noIndex ? lastRunSet->aggregators[run].getWorkerKeys().size() : 0;
    if (!continuesRunSet) {
        QStringList keyNames;
        for (const std::size_t column : m_reader->getSchema().run)
            keyNames << m_header.names[static_cast<qsizetype>(column)];
        if (m_reader->getSchema().occurrenceRole == ColumnRole::Run)
            keyNames << "repeat";
        m_runSets.push_back({m_tables[m_tableIndex], m_reader->getSchema(),
                             describeSchema(m_header, m_reader->getSchema()), keyNames});
    } else if (m_isReaderNew) {
        std::ranges::for_each(m_runSets.back().aggregators,
                              [&](RowAggregator& aggregator) { aggregator.adoptLayout(layout); });
        if (const QString time = describeSchema(m_header, m_reader->getSchema()).front();
            m_runSets.back().importNotes.size() < 8 && !m_runSets.back().importNotes.contains(time))
            m_runSets.back().importNotes
                << QString("from line %1, %2").arg(QString::number(m_header.line), time);
    }
    m_isReaderNew = false;
}

bool TableReader::equalsSumOfAllRuns(double value) const
{
    std::vector<double> times;
    for (const RowAggregator& aggregator : m_runSets.back().aggregators)
        std::ranges::copy(aggregator.getTimes({}), std::back_inserter(times));
    return times.size() > 1 &&
           matchesAggregate(AggregateKind::Sum, value, std::move(times), m_reader->getResolution());
}

/// Returns true if the value in `row` equals an aggregate of the other rows. Throws ReadError if `row` can be
/// neither a summary nor a worker.
bool TableReader::isSummaryRow(const Row& row, const SummaryCandidate& candidate, bool isLast)
{
    constexpr int maxChecksPerLabel = 8;
    const auto labelScore = m_scoreByLabel.find(candidate.label);
    if (!m_isTableOpen || (labelScore != m_scoreByLabel.end() && labelScore->second >= maxChecksPerLabel))
        return m_isTableOpen;
    if (labelScore != m_scoreByLabel.end() && labelScore->second <= -maxChecksPerLabel)
        return false;
    const TableSchema& schema = m_reader->getSchema();
    const double value = m_reader->readSummaryValue(row, candidate.scope.step || candidate.scope.region);
    const bool aggregatesSteps =
        schema.hasSteps() && !candidate.scope.step && candidate.aggregate != AggregateKind::Sum;
    const Index run =
        m_runSets.back().keys.size() == 1 ? 0 : m_runSets.back().keys.find(m_reader->getRunKey(row));
    if (candidate.aggregate == AggregateKind::Sum && candidate.label == row[0] && isLast &&
        equalsSumOfAllRuns(value))
        return true;
    if (candidate.aggregate == AggregateKind::Other || std::isnan(value) || aggregatesSteps ||
        run == noIndex || (candidate.scope.step && candidate.scope.region))
        return candidate.isInNumericColumn && candidate.aggregate;

    const auto matchesWorkerTimes = [&](Index firstWorker) {
        RowAggregator::Scope scope = candidate.scope;
        scope.firstWorker = firstWorker;
        const std::vector<double> times = m_runSets.back().aggregators[run].getTimes(scope);
        const auto equalsAggregate = [&](AggregateKind aggregate) {
            return matchesAggregate(aggregate, value, times, m_reader->getResolution());
        };
        const AggregateKind aggregate = candidate.aggregate.value_or(AggregateKind::Sum);
        if (times.empty() || (times.size() < 2 && !(candidate.isInNumericColumn && candidate.aggregate)))
            return false;
        // Below numbered workers, "total" is often the duration of the whole run.
        const bool mayBeOtherAggregate =
            candidate.isInNumericColumn &&
            (candidate.aggregate == AggregateKind::Sum || candidate.label.empty());
        return equalsAggregate(aggregate) ||
               (mayBeOtherAggregate &&
                (equalsAggregate(AggregateKind::Mean) || equalsAggregate(AggregateKind::Max) ||
                 (candidate.aggregate && value > std::ranges::max(times) &&
                  value < 1.1 * std::ranges::max(times))));
    };
    if (matchesWorkerTimes(0) || (m_firstWorker > 0 && matchesWorkerTimes(m_firstWorker))) {
        ++m_scoreByLabel[std::string(candidate.label)];
        return true;
    }
    if (candidate.isInNumericColumn && candidate.aggregate)
        throw ReadError(quoteExcerpt(candidate.label) +
                            " labels a summary row, but its time is not an aggregate of the other rows. Add "
                            "the missing rows, or remove this one",
                        row.line);
    --m_scoreByLabel[std::string(candidate.label)];
    return false;
}

void TableReader::closeTable()
{
    const RowBuffer candidates = std::exchange(m_summaryCandidates, {});
    std::vector<std::string_view> cells;
    // Unknown labels are processed first: if they are workers, the totals include them.
    for (const bool isKnownLabelPass : {false, true}) {
        for (std::size_t i = 0; i < candidates.size(); ++i) {
            const Row row = candidates.getRow(i, cells);
            const SummaryCandidate candidate = *m_reader->detectSummaryCandidate(row);
            if (candidate.aggregate.has_value() != isKnownLabelPass)
                continue;
            if (!runWithFileContext(m_tables[m_tableIndex].file,
                                    [&] { return isSummaryRow(row, candidate, i + 1 == candidates.size()); }))
                addEntry(row);
            else if (++m_droppedCount <= 4)
                m_droppedRows << (candidate.label.empty() ? QString()
                                                          : quoteExcerpt(candidate.label) + " on ") +
                                     "line " + QString::number(row.line);
        }
    }
    if (m_isTableOpen)
        m_runSets.back().resolution = std::max(m_runSets.back().resolution, m_reader->getResolution());
    m_isTableOpen = false;
}

void TableReader::closeReader()
{
    if (!m_reader && m_sample.size() > 0)
        inferSchemaAndFlush(true);
    if (!m_reader)
        return;
    closeTable();
    for (const QString& text : m_reader->finish())
        addDiagnostic({Diagnostic::Severity::Note, text});
    m_reader.reset();
}

std::vector<Run> TableReader::assembleRuns(RunSet& runSet) const
{
    const QStringList firstValues = splitRunKey(runSet.keys[0]);
    std::vector<bool> isKeyVarying(static_cast<std::size_t>(runSet.keyNames.size()));
    QStringList varyingKeyNames;
    for (Index run = 0; run < runSet.keys.size(); ++run) {
        const QStringList values = splitRunKey(runSet.keys[run]);
        for (qsizetype i = 0; i < runSet.keyNames.size(); ++i) {
            if (values.value(i) != firstValues.value(i) && !isKeyVarying[static_cast<std::size_t>(i)]) {
                isKeyVarying[static_cast<std::size_t>(i)] = true;
                varyingKeyNames << runSet.keyNames[i];
            }
        }
    }
    std::vector<Run> runs;
    for (Index index = 0; !runSet.aggregators.empty(); ++index, runSet.aggregators.pop_front()) {
        QStringList importNotes = runSet.importNotes;
        Run& run = runs.emplace_back(assembleRun(runSet.aggregators.front(), runSet.schema, importNotes));
        if (!varyingKeyNames.isEmpty() && !runSet.schema.isExport)
            importNotes << "one run per " + formatList(varyingKeyNames);
        if (m_runSets.size() > 1)
            importNotes << (runSet.table.file.isEmpty() ? "one run per table" : "one run per file");
        run.interpretation = importNotes.join("; ");
        const QStringList values = splitRunKey(runSet.keys[index]);
        run.name = formatRunName(runSet.keyNames, values, isKeyVarying);
        for (qsizetype i = 0; i < runSet.keyNames.size() && !runSet.schema.isExport; ++i)
            run.settings.push_back({.key = runSet.keyNames[i], .value = values.value(i), .isPublic = true});
        run.measurement.tool = runSet.schema.tool;
        run.measurement.clock =
            run.findColumn(metric::elapsedTime) ? Measurement::Clock::Cpu : Measurement::Clock::Wall;
        run.measurement.resolution = runSet.resolution < 1e-9 ? 0 : runSet.resolution;
    }
    return runs;
}

std::vector<Run> TableReader::finish()
{
    closeReader();
    if (m_runSets.empty())
        throw ReadError("the table has a header but no rows", m_header.line);
    if (m_droppedCount > 0)
        m_diagnostics.addNote(
            "Left out, as summing up other rows: " + formatList(m_droppedRows, m_droppedCount) + '.');
    std::vector<Run> runs;
    for (RunSet& runSet : m_runSets) {
        const QString title = runSet.table.heading.isEmpty() ? "line " + QString::number(runSet.table.line)
                                                             : runSet.table.heading;
        for (Run& run : assembleRuns(runSet)) {
            if (m_runSets.size() > 1)
                run.name = run.name.isEmpty()       ? title
                           : runSet.schema.isExport ? run.name
                                                    : title + ", " + run.name;
            run.diagnostics.merge(m_diagnostics);
            runs.push_back(std::move(run));
        }
    }
    return runs;
}

} // namespace toposcope
