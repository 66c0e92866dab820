#include "core/importers/table/schema/table_schema.h"

#include "core/importers/common/table_header.h"
#include "core/importers/table/row_reader.h"
#include "core/io/csv/row.h"
#include "core/util/format.h"

#include <QRegularExpression>

namespace toposcope {
namespace {

std::size_t findColumn(const QStringList& names, const QString& reference)
{
    const auto findUniqueMatch = [&](const auto& matches) {
        const auto it = std::ranges::find_if(names, matches);
        return std::ranges::count_if(names, matches) == 1 ? static_cast<std::size_t>(it - names.begin())
                                                          : noColumn;
    };
    if (const qsizetype columnNumber = reference.toInt(); columnNumber >= 1 && columnNumber <= names.size())
        return static_cast<std::size_t>(columnNumber - 1);
    const QString normalizedReference = normalizeHeaderName(reference);
    return normalizedReference.isEmpty() ? noColumn : [&] {
        std::size_t column = findUniqueMatch([&](const QString& name) { return name == reference; });
        if (column == noColumn && !reference.contains('+'))
            column = findUniqueMatch(
                [&](const QString& name) { return normalizeHeaderName(name) == normalizedReference; });
        if (column == noColumn && !reference.contains('+'))
            column = findUniqueMatch([&](const QString& name) {
                return HeaderName::parse(name.toStdString()).normalizedName == normalizedReference;
            });
        return column;
    }();
}

void assignRole(TableSchema& schema, ColumnRole role, const TimeColumn& timeColumn)
{
    const auto setUniqueColumn = [&](std::size_t& column) {
        if (column != noColumn)
            schema.addAmbiguity("only one column can be the " +
                                ColumnMapping::getRoleNames()[static_cast<int>(role)]);
        column = timeColumn.column;
    };
    switch (role) {
    case ColumnRole::Run:
        return schema.run.push_back(timeColumn.column);
    case ColumnRole::Node:
        return setUniqueColumn(schema.node);
    case ColumnRole::Process:
        return setUniqueColumn(schema.process);
    case ColumnRole::Thread:
        return setUniqueColumn(schema.thread);
    case ColumnRole::Step:
        return schema.step.push_back(timeColumn.column);
    case ColumnRole::Region:
        return setUniqueColumn(schema.region);
    case ColumnRole::Time:
        return schema.time.push_back(timeColumn);
    case ColumnRole::Useful:
        return schema.useful.push_back(timeColumn);
    case ColumnRole::Waiting:
        return schema.waiting.push_back(timeColumn);
    case ColumnRole::Start:
        return schema.start.push_back(timeColumn);
    }
}

void applyColumnMapping(const ColumnMapping& mapping, const TableSample& sample, TableSchema& schema)
{
    const auto entryWithUnit =
        std::ranges::find_if(mapping.entries, [](const auto& entry) { return !entry.unit.isEmpty(); });
    for (const ColumnMapping::Entry& entry : mapping.entries) {
        const std::vector<std::size_t> columns = findColumns(sample.header.names, entry.column);
        if (columns.empty() && entry.column == ColumnMapping::occurrenceKeyword &&
            entry.role < ColumnRole::Region && entry.role != ColumnRole::Node)
            schema.occurrenceRole = entry.role;
        else if (columns.empty() && !entry.column.isEmpty())
            schema.addAmbiguity("the table has no column \"" + entry.column + "\", or several");
        for (const std::size_t column : columns) {
            QString unit = entry.unit.isEmpty() ? getDeclaredUnit(sample, column) : entry.unit;
            if (unit.isEmpty() && entryWithUnit != mapping.entries.end())
                unit = entryWithUnit->unit;
            assignRole(schema, entry.role, {column, unit});
        }
    }
}

/// Returns the schema of `toposcope threads` output, to which columns are only ever appended.
std::optional<TableSchema> detectExportSchema(const TableSample& sample)
{
    static const QStringList leadingColumnNames = {"run",        "node", "process", "thread", "rank",
                                                   "omp_thread", "role", "mark",    "time"};
    const QStringList& names = sample.header.names;
    if (names.mid(0, leadingColumnNames.size()) != leadingColumnNames)
        return {};
    TableSchema schema;
    schema.isExport = true;
    schema.mayHaveSummaries = false;
    schema.isNumeric.assign(sample.columns.size(), true);
    schema.isTimer.assign(sample.columns.size(), false);
    schema.run = {0};
    std::size_t column = 0;
    for (std::size_t* role :
         {&schema.node, &schema.process, &schema.thread, &schema.rank, &schema.ompRank, &schema.role})
        *role = ++column;
    schema.time = {{static_cast<std::size_t>(leadingColumnNames.size() - 1), "s"}};
    const auto cpu = static_cast<std::size_t>(names.lastIndexOf("cpu"));
    if (cpu != noColumn && (sample[cpu].filledCount == 0 || sample[cpu].isInteger()))
        schema.cpu = cpu;
    return schema;
}

/// DLB's TALP writes nanoseconds without a unit, and sums a rank's useful and MPI time over its CPUs.
void applyTalpSchema(const QStringList& names, TableSchema& schema)
{
    const auto findNamedColumn = [&](const char* name) { return findColumn(names, name); };
    const bool isTalp =
        findNamedColumn("usefulTime") != noColumn && findNamedColumn("elapsedTime") != noColumn &&
        findNamedColumn("mpiTime") != noColumn && findNamedColumn("Rank") != noColumn &&
        (findNamedColumn("CpuSet") != noColumn || findNamedColumn("numMeasurements") != noColumn ||
         findNamedColumn("numMpiCalls") != noColumn);
    if (!isTalp)
        return;
    schema.tool = "TALP";
    schema.process = schema.rank = findNamedColumn("Rank");
    schema.time = {{findNamedColumn("elapsedTime"), "ns"}};
    schema.useful = {{findNamedColumn("usefulTime"), "ns"}};
    schema.waiting = {{findNamedColumn("mpiTime"), "ns"}};
    schema.cpuCount = findNamedColumn("numCpus");
}

/// Returns false for each potential summary row, which would distort the column statistics.
std::vector<bool> markDataRows(const TableSample& sample, const TableSchema& schema)
{
    std::vector<bool> isDataRow(sample.getRowCount(), true);
    for (std::size_t column = 0; column < sample.columns.size(); ++column) {
        const bool isWorker = column == schema.process || column == schema.thread;
        if (!isWorker && column != schema.node &&
            sample[column].tokens.getHeadCategory() != TokenCategory::Step)
            continue;
        for (std::size_t row = 0; row < sample.getRowCount(); ++row) {
            const std::string_view cell = sample[column].cells[row];
            if (parseAggregateLabel(cell) || (isWorker && cell.empty()))
                isDataRow[row] = false;
        }
    }
    if (parseAggregateLabel(sample[0].cells.back()) &&
        std::ranges::count(sample[0].cells, sample[0].cells.back()) == 1 &&
        sample[0].tokens.getHeadCategory() != TokenCategory::Region)
        isDataRow.back() = false;
    return isDataRow;
}

QString getColumnLabel(const TableHeader& header, std::size_t column)
{
    const QString name = header.names[static_cast<qsizetype>(column)];
    return name.isEmpty() ? "column " + QString::number(column + 1) : name;
}

QString formatColumnSum(const TableHeader& header, const TimeColumns& timeColumns)
{
    constexpr qsizetype maxNameCount = 6;
    QStringList names;
    for (const TimeColumn& timeColumn : timeColumns)
        names << getColumnLabel(header, timeColumn.column);
    return names.mid(0, maxNameCount).join(" + ") + (names.size() > maxNameCount ? " + ..." : "");
}

QString formatColumnUnits(const TableHeader& header, const TableSchema& schema,
                          const TimeColumns& timeColumns)
{
    if (schema.unit != noColumn)
        return "in the unit of each row";
    QStringList units;
    for (const TimeColumn& timeColumn : timeColumns) {
        const bool hasCellUnits = schema.hasUnitsInCells[timeColumn.column] &&
                                  NameTokens(getColumnLabel(header, timeColumn.column)).getUnit().isEmpty();
        units << (hasCellUnits                ? "the unit of each cell"
                  : timeColumn.unit.isEmpty() ? "s (assumed)"
                                              : timeColumn.unit);
    }
    units.removeDuplicates();
    return "in " + formatList(units);
}

QString formatColumnReference(const QStringList& names, qsizetype column)
{
    static const QRegularExpression plainNamePattern(R"(^[^\W\d][\w.%-]*( [\w.%-]+)*$)");
    for (const QString& name : {names[column], HeaderName::parse(names[column].toStdString()).label}) {
        if (name.contains(plainNamePattern) &&
            findColumns(names, name) == std::vector{static_cast<std::size_t>(column)})
            return name;
    }
    return QString::number(column + 1);
}

} // namespace

std::vector<std::size_t> findColumns(const QStringList& names, const QString& reference)
{
    if (const std::size_t column = findColumn(names, reference); column != noColumn)
        return {column};
    std::vector<std::size_t> columns;
    for (const QString& referencePart : reference.split('+'))
        columns.push_back(findColumn(names, referencePart.trimmed()));
    return std::ranges::count(columns, noColumn) > 0 ? std::vector<std::size_t>() : columns;
}

void TableSchema::addAmbiguity(const QString& text, qint64 line)
{
    if (ambiguity.isEmpty()) {
        ambiguity = text;
        ambiguityLine = line;
    }
}

std::vector<std::size_t> TableSchema::getKeyColumns() const
{
    std::vector<std::size_t> keys = getWorkerColumns();
    keys.insert(keys.end(), run.begin(), run.end());
    keys.insert(keys.end(), step.begin(), step.end());
    keys.push_back(region);
    return keys;
}

bool TableSchema::usesColumn(std::size_t column) const
{
    const auto containsColumn = [&](const auto& columns) { return std::ranges::count(columns, column) > 0; };
    const auto containsTimeColumn = [&](const TimeColumns* timeColumns) {
        return std::ranges::count(*timeColumns, column, &TimeColumn::column) > 0;
    };
    return containsColumn(
               std::array{node, process, thread, rank, ompRank, role, cpu, region, workItem, unit}) ||
           containsColumn(run) || containsColumn(step) ||
           std::ranges::any_of(std::array{&time, &useful, &waiting, &start, &elapsed}, containsTimeColumn);
}

bool TableSchema::hasWorkers() const
{
    return process != noColumn || thread != noColumn || occurrenceRole == ColumnRole::Process ||
           occurrenceRole == ColumnRole::Thread;
}

TableSchema inferSchema(const TableHeader& header, const RowBuffer& rows, bool isComplete,
                        const ColumnMapping& mapping)
{
    TableSample sample(header, rows, isComplete, [](std::size_t) { return true; });
    TableSchema schema;
    if (mapping.isEmpty()) {
        if (std::optional<TableSchema> exportSchema = detectExportSchema(sample))
            return *exportSchema;
        applyTalpSchema(header.names, schema);
    }
    applyColumnMapping(mapping, sample, schema);
    const bool areWorkersMapped = schema.hasWorkers();
    const bool areTimesMapped = schema.hasTimes();
    inferWorkerColumns(sample, schema, !mapping.hasRole(ColumnRole::Node));
    const std::vector<bool> isDataRow = markDataRows(sample, schema);
    schema.mayHaveSummaries = std::ranges::count(isDataRow, true) > 0;
    if (schema.mayHaveSummaries && std::ranges::count(isDataRow, false) > 0)
        sample = TableSample(header, rows, isComplete, [&](std::size_t row) { return isDataRow[row]; });

    // The ambiguity about duplicate rows is the least informative, so it is added last.
    const TableSchema schemaBeforeRepetitions = schema;
    inferRepetitionColumns(sample, schema, areWorkersMapped && areTimesMapped && schema.tool.isEmpty());
    const QString repetitionAmbiguity = std::exchange(schema.ambiguity, schemaBeforeRepetitions.ambiguity);
    const qint64 repetitionLine = std::exchange(schema.ambiguityLine, 0);
    inferTimeColumns(sample, schema);
    if (!areWorkersMapped)
        detectWorkerCountColumn(sample, schema);
    schema.addAmbiguity(repetitionAmbiguity, repetitionLine);
    inferRegionNesting(sample, schema);
    for (const SampledColumn& column : sample.columns) {
        const bool isTimestamp = column.hasClockTimes && !column.tokens.isExplicitTime();
        schema.isNumeric.push_back(!isTimestamp && 2 * column.numericCount >= column.filledCount);
        schema.isTimer.push_back((column.tokens.isExplicitTime() || column.hasUnitsInCells) &&
                                 !column.tokens.hasCategory(TokenCategory::Statistic));
        schema.hasUnitsInCells.push_back(column.hasUnitsInCells);
    }
    return schema;
}

QStringList describeSchema(const TableHeader& header, const TableSchema& schema)
{
    if (schema.isExport)
        return {"a table that toposcope threads wrote"};
    TimeColumns time = schema.time;
    if (time.empty()) {
        time = schema.useful;
        time.insert(time.end(), schema.waiting.begin(), schema.waiting.end());
    }
    const QString startText =
        schema.start.empty() ? QString() : " - " + formatColumnSum(header, schema.start);
    QStringList descriptions("time = " + formatColumnSum(header, time) + startText + ", " +
                             formatColumnUnits(header, schema, time));
    const auto describeTimeColumns = [&](const QString& role, const TimeColumns& timeColumns) {
        const QString unit = formatColumnUnits(header, schema, timeColumns);
        if (!timeColumns.empty())
            descriptions << role + " = " + formatColumnSum(header, timeColumns) +
                                (schema.cpuCount == noColumn
                                     ? QString()
                                     : " / " + getColumnLabel(header, schema.cpuCount)) +
                                (schema.time.empty() || unit == formatColumnUnits(header, schema, time)
                                     ? QString()
                                     : ", " + unit);
    };
    describeTimeColumns("useful", schema.useful);
    describeTimeColumns("waiting", schema.waiting);
    describeTimeColumns("elapsed", schema.elapsed);
    for (const auto& [noun, column] : {std::pair("node", schema.node), std::pair("process", schema.process),
                                       std::pair("thread", schema.thread)}) {
        if (column != noColumn && getColumnLabel(header, column).compare(noun, Qt::CaseInsensitive) != 0)
            descriptions << noun + (" = " + getColumnLabel(header, column));
    }
    if (schema.occurrenceRole == ColumnRole::Process || schema.occurrenceRole == ColumnRole::Thread)
        descriptions << "one worker per row";
    if (schema.workItem != noColumn)
        descriptions << "rows added up over " + getColumnLabel(header, schema.workItem);
    return descriptions;
}

TablePreview buildTablePreview(const TableHeader& header, const RowBuffer& rows, const TableSchema& schema)
{
    constexpr std::size_t previewRowCount = 50;
    TablePreview preview{header.getKey(), header.names, {}, {}, {}};
    for (qsizetype column = 0; column < header.names.size(); ++column)
        preview.references << formatColumnReference(header.names, column);
    std::vector<std::string_view> cells;
    for (std::size_t row = 0; row < std::min(previewRowCount, rows.size()); ++row)
        std::ranges::transform(rows.getRow(row, cells).cells, std::back_inserter(preview.rows.emplace_back()),
                               decodeInputText);

    const auto addMappingEntry = [&](ColumnRole role, std::size_t column, const QString& unit = {}) {
        if (column != noColumn)
            preview.suggestedMapping.entries.push_back(
                {role, preview.references[static_cast<qsizetype>(column)], unit});
    };
    std::ranges::for_each(schema.run, [&](std::size_t column) { addMappingEntry(ColumnRole::Run, column); });
    addMappingEntry(ColumnRole::Node, schema.node == schema.process ? noColumn : schema.node);
    if (schema.node == noColumn && std::ranges::any_of(header.names, [](const QString& name) {
            return NameTokens(name).getHeadCategory() == TokenCategory::Node;
        }))
        preview.suggestedMapping.entries.push_back({ColumnRole::Node, {}});
    addMappingEntry(ColumnRole::Process, schema.process);
    addMappingEntry(ColumnRole::Thread, schema.thread);
    std::ranges::for_each(schema.step,
                          [&](std::size_t column) { addMappingEntry(ColumnRole::Step, column); });
    addMappingEntry(ColumnRole::Region, schema.region);
    if (schema.occurrenceRole)
        preview.suggestedMapping.entries.push_back(
            {*schema.occurrenceRole, ColumnMapping::occurrenceKeyword.toString()});
    for (const auto& [role, timeColumns] :
         {std::pair(ColumnRole::Time, &schema.time), std::pair(ColumnRole::Useful, &schema.useful),
          std::pair(ColumnRole::Waiting, &schema.waiting), std::pair(ColumnRole::Start, &schema.start)}) {
        for (const TimeColumn& timeColumn : *timeColumns)
            addMappingEntry(role, timeColumn.column, timeColumn.unit.isEmpty() ? "s" : timeColumn.unit);
    }
    return preview;
}

} // namespace toposcope
