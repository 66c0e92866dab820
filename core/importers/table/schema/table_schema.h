#pragma once

#include "core/importers/common/column_mapping.h"
#include "core/importers/table/schema/table_sample.h"

#include <optional>

namespace toposcope {

/// A column of durations.
struct TimeColumn {
    std::size_t column = noColumn;
    /// Empty if the table declares no unit; seconds are then assumed.
    QString unit = {};
};

/// Columns whose values are summed.
using TimeColumns = std::vector<TimeColumn>;

/// Assigns roles to the columns of a table.
struct TableSchema {
    std::size_t node = noColumn;
    std::size_t process = noColumn;
    std::size_t thread = noColumn;
    std::size_t rank = noColumn;
    std::size_t ompRank = noColumn;
    std::size_t role = noColumn;
    std::size_t cpu = noColumn;

    std::vector<std::size_t> run;
    std::vector<std::size_t> step;
    std::size_t region = noColumn;
    /// A column that identifies work items. If set, any number of rows per worker are summed.
    std::size_t workItem = noColumn;
    /// The role of the occurrence index, which counts a worker's preceding rows.
    std::optional<ColumnRole> occurrenceRole;
    /// Regions that contain the others, inferred from the times or names of the others.
    std::vector<std::string> outerRegions;

    /// Empty if the time is `useful` plus `waiting`.
    TimeColumns time;
    TimeColumns useful;
    TimeColumns waiting;
    TimeColumns start;
    TimeColumns elapsed;
    std::size_t unit = noColumn;
    /// The column with the number of CPUs over which the useful and waiting times are summed.
    std::size_t cpuCount = noColumn;
    /// Each step's value includes all previous steps.
    bool isCumulative = false;

    /// Per column: whether it is numeric, and whether it is a time that is summed over a worker's rows.
    std::vector<bool> isNumeric;
    std::vector<bool> isTimer;
    std::vector<bool> hasUnitsInCells;
    /// Whether rows may be aggregates of other rows.
    bool mayHaveSummaries = true;

    /// Written by `toposcope threads`, so the schema is unambiguous.
    bool isExport = false;
    QString tool;
    QStringList notes;
    /// The first reason why the schema is only a guess; empty if it is unambiguous.
    QString ambiguity;
    qint64 ambiguityLine = 0;

    void addAmbiguity(const QString& text, qint64 line = 0);
    std::vector<std::size_t> getWorkerColumns() const
    {
        return {node, rank == noColumn ? process : rank, thread};
    }
    /// Returns the columns that uniquely identify a row.
    std::vector<std::size_t> getKeyColumns() const;
    bool usesColumn(std::size_t column) const;
    bool hasWorkers() const;
    bool hasTimes() const { return !time.empty() || !useful.empty() || !waiting.empty(); }
    bool hasSteps() const { return !step.empty() || occurrenceRole == ColumnRole::Step; }
    /// Returns true if the table splits the time into useful and waiting time.
    bool hasTimeSplit() const { return !useful.empty() || !waiting.empty(); }
};

/// Applies `mapping`, and infers the remaining roles from the column names and values.
TableSchema inferSchema(const TableHeader& header, const RowBuffer& rows, bool isComplete,
                        const ColumnMapping& mapping);

/// Returns the columns that `reference` selects, or an empty vector if one of them is not in `names`.
std::vector<std::size_t> findColumns(const QStringList& names, const QString& reference);

// The stages of `inferSchema`, in order. None overrides a role that `schema` already has.
void inferWorkerColumns(const TableSample& sample, TableSchema& schema, bool mayHaveNode);
void inferRepetitionColumns(const TableSample& sample, TableSchema& schema, bool onlyIfNeeded);
void inferTimeColumns(const TableSample& sample, TableSchema& schema);
void inferRegionNesting(const TableSample& sample, TableSchema& schema);
/// Adds an ambiguity if the worker IDs look like the worker counts of a scaling study.
void detectWorkerCountColumn(const TableSample& sample, TableSchema& schema);

/// Returns the message for a `worker` with two rows that no column distinguishes.
QString formatDuplicateWorkerMessage(const QString& column, std::string_view worker);
/// Returns true if each worker's values in `column` grow over the steps like a cumulative time.
bool isCumulativeColumn(const TableSample& sample, const TableSchema& schema, std::size_t column);
/// Returns the unit declared by the name of `column`, by its cells, or by the text above the table.
QString getDeclaredUnit(const TableSample& sample, std::size_t column);
/// Returns the sum of `timeColumns` for each row, in seconds.
std::vector<double> sumColumnsPerRow(const TableSample& sample, const TimeColumns& timeColumns);

// User-facing descriptions of a schema.

/// Returns phrases such as "time = t_compute + t_comm, in ms" and "one process per rank".
QStringList describeSchema(const TableHeader& header, const TableSchema& schema);

TablePreview buildTablePreview(const TableHeader& header, const RowBuffer& rows, const TableSchema& schema);

} // namespace toposcope
