#include "core/importers/table/schema/table_schema.h"
#include "core/model/metric.h"
#include "core/util/format.h"

#include <cmath>
#include <map>

// Infers which columns identify the node, the process and the thread.

namespace toposcope {
namespace {

bool canBeIdColumn(const SampledColumn& column)
{
    const bool isMeasured = column.hasUnitsInCells || column.hasClockTimes ||
                            column.tokens.isExplicitTime() ||
                            (column.tokens.getHeadCategory() == TokenCategory::Cpu && !column.isInteger());
    return column.isMostlyFilled() && !isMeasured && !column.tokens.hasCategory(TokenCategory::Statistic);
}

/// Returns the unassigned column with one of `headCategories` that has the most distinct values: a global
/// rank rather than a local one.
std::size_t findIdColumn(const TableSample& sample, const TableSchema& schema, TokenCategories headCategories)
{
    std::size_t bestColumn = noColumn;
    const auto computeScore = [&](std::size_t column) {
        const SampledColumn& candidate = sample[column];
        const bool isPlain = candidate.tokens.hasOnlyCategories(
            {candidate.tokens.getHeadCategory(), TokenCategory::Id, TokenCategory::Number,
             TokenCategory::Waiting, TokenCategory::Phase, TokenCategory::Useful});
        return std::tuple(
            isPlain, candidate.tokens.getHeadCategory() == TokenCategory::Node && candidate.isText(),
            candidate.groups.groupCount, !candidate.name.contains("local", Qt::CaseInsensitive));
    };
    for (std::size_t column = 0; column < sample.columns.size(); ++column) {
        const SampledColumn& candidate = sample[column];
        if (candidate.tokens.hasHeadCategory(headCategories) && canBeIdColumn(candidate) &&
            !schema.usesColumn(column) && !candidate.name.contains("numa", Qt::CaseInsensitive) &&
            (bestColumn == noColumn || computeScore(column) > computeScore(bestColumn)))
            bestColumn = column;
    }
    return bestColumn;
}

std::size_t findColumnByName(const TableSample& sample, QStringView name)
{
    const auto it = std::ranges::find_if(sample.columns, [&](const SampledColumn& candidate) {
        return normalizeHeaderName(candidate.name) == name;
    });
    return it == sample.columns.end() ? noColumn : static_cast<std::size_t>(it - sample.columns.begin());
}

/// Finds a column whose cells name the worker type: "rank 0", "rank 1".
void inferWorkersFromCells(const TableSample& sample, TableSchema& schema)
{
    for (std::size_t column = 0; column < sample.columns.size() && !schema.hasWorkers(); ++column) {
        const NameTokens firstCellTokens(decodeInputText(sample[column].cells.front()));
        if (schema.usesColumn(column) || !sample[column].isText() || !firstCellTokens.isWorkerName() ||
            !firstCellTokens.hasOnlyCategories({firstCellTokens.getHeadCategory()}))
            continue;
        (firstCellTokens.hasHeadCategory({TokenCategory::Rank, TokenCategory::Process, TokenCategory::Task})
             ? schema.process
             : schema.thread) = column;
        schema.rank = firstCellTokens.getHeadCategory() == TokenCategory::Rank ? column : noColumn;
    }
}

/// Fallback for a table without a "rank", "process" or "thread" column.
void inferWorkersFromHints(const TableSample& sample, TableSchema& schema)
{
    schema.thread = findIdColumn(sample, schema, {TokenCategory::Cpu});
    if (!schema.hasWorkers())
        inferWorkersFromCells(sample, schema);
    if (const std::size_t pluralColumn = findIdColumn(sample, schema, {TokenCategory::WorkerCount});
        !schema.hasWorkers() && pluralColumn != noColumn) {
        (sample[pluralColumn].name.contains("thread", Qt::CaseInsensitive) ? schema.thread : schema.process) =
            pluralColumn;
        if (!sample[pluralColumn].isContiguousFrom(0) && !sample[pluralColumn].isText())
            schema.addAmbiguity(sample.getColumnLabel(pluralColumn) +
                                " is a count of workers, not a list of them: this is a "
                                "scaling study, which has no time for each worker");
    }
    if (!schema.hasWorkers())
        schema.process = findIdColumn(sample, schema, {TokenCategory::Id});
    // The tasks of a Slurm array: "4711_3".
    const auto isArrayTask = [](std::string_view cell) {
        return cell.find('_') != noColumn && cell.find('.') == noColumn;
    };
    if (const std::size_t jobColumn = findColumnByName(sample, u"jobid");
        !schema.hasWorkers() && jobColumn != noColumn &&
        std::ranges::all_of(sample[jobColumn].cells, isArrayTask))
        schema.process = jobColumn;
    if (!schema.hasWorkers())
        schema.process = schema.node;
    // The index that pandas and R write, or the first of two columns without a header.
    const bool isIndex =
        sample[0].name.isEmpty() && (sample[0].isContiguousFrom(0) || sample[0].isContiguousFrom(1));
    if (!schema.hasWorkers() && isIndex && !schema.usesColumn(0)) {
        schema.process = 0;
        const auto isRowLabel = [](const SampledColumn& candidate) {
            return candidate.isText() ||
                   candidate.tokens.hasHeadCategory({TokenCategory::Step, TokenCategory::Run,
                                                     TokenCategory::Setting, TokenCategory::Number});
        };
        if (std::ranges::any_of(sample.columns, isRowLabel))
            schema.addAmbiguity("no column names a process, rank or thread");
    }
}

void guessWorkerColumn(const TableSample& sample, TableSchema& schema)
{
    schema.addAmbiguity(sample.header.hasNames() ? "no column names a process, rank or thread"
                                                 : "the table has no header");
    const auto isUnassigned = [&](const SampledColumn& candidate) {
        return !schema.usesColumn(static_cast<std::size_t>(&candidate - sample.columns.data()));
    };
    auto it = std::ranges::find_if(sample.columns, [&](const SampledColumn& candidate) {
        return isUnassigned(candidate) && candidate.isContiguousFrom(0) && candidate.groups.groupCount > 1;
    });
    if (it == sample.columns.end())
        it = std::ranges::find_if(sample.columns, [&](const SampledColumn& candidate) {
            return isUnassigned(candidate) && !candidate.hasDecimals && !candidate.tokens.mayBeTime() &&
                   candidate.groups.groupCount > 1;
        });
    if (it == sample.columns.end())
        schema.occurrenceRole = ColumnRole::Process;
    else
        schema.process = static_cast<std::size_t>(it - sample.columns.begin());
}

void inferIdColumns(const TableSample& sample, TableSchema& schema)
{
    schema.rank = findIdColumn(sample, schema, {TokenCategory::Rank});
    schema.process = findIdColumn(sample, schema, {TokenCategory::Process});
    // A "processor" column next to a rank is MPI's term for the host.
    if (schema.rank != noColumn && schema.process != noColumn &&
        sample[schema.process].name.contains("processor", Qt::CaseInsensitive)) {
        schema.node =
            schema.node == noColumn && sample[schema.process].isText() ? schema.process : schema.node;
        schema.process = noColumn;
    }
    if (schema.process == noColumn)
        schema.process = schema.rank;
    schema.ompRank = findColumnByName(sample, u"ompthread");
    schema.thread = findIdColumn(sample, schema, {TokenCategory::Thread});
    if (schema.thread == noColumn)
        schema.thread = schema.ompRank;

    const std::size_t workerColumn = findIdColumn(sample, schema, {TokenCategory::Worker});
    const auto distinguishesRows = [&](std::size_t column) {
        const RowGroups workerGroups = sample.groupByColumns(schema.getWorkerColumns());
        return column != noColumn &&
               workerGroups.splitByGroups(sample[column].groups).groupCount > workerGroups.groupCount;
    };
    if (schema.thread == noColumn &&
        (schema.hasWorkers() ? distinguishesRows(workerColumn) : workerColumn != noColumn))
        (schema.process == noColumn && schema.node != noColumn ? schema.process : schema.thread) =
            workerColumn;
    // Next to a thread column, a task is a rank only if each task has several threads.
    const std::size_t taskColumn = findIdColumn(sample, schema, {TokenCategory::Task});
    const bool containsThreads =
        taskColumn != noColumn && sample[taskColumn].isInteger() && schema.thread != noColumn &&
        sample[schema.thread].groups.groupCount > 1 &&
        sample.groupByColumns({taskColumn, schema.thread}).groupCount ==
            sample[taskColumn].groups.groupCount * sample[schema.thread].groups.groupCount;
    if (taskColumn != noColumn && schema.process == noColumn &&
        (schema.thread == noColumn || containsThreads)) {
        schema.process = taskColumn;
        schema.rank = sample[taskColumn].isContiguousFrom(0) ? taskColumn : noColumn;
    }
}

} // namespace

void inferWorkerColumns(const TableSample& sample, TableSchema& schema, bool mayHaveNode)
{
    if (mayHaveNode)
        schema.node = findIdColumn(sample, schema, {TokenCategory::Node});
    if (!schema.hasWorkers())
        inferIdColumns(sample, schema);
    else if (schema.process != noColumn &&
             sample[schema.process].tokens.getHeadCategory() == TokenCategory::Rank)
        schema.rank = schema.process;
    if (!schema.hasWorkers())
        inferWorkersFromHints(sample, schema);
    if (!schema.hasWorkers())
        guessWorkerColumn(sample, schema);
    if (const std::size_t roleColumn = findColumnByName(sample, u"role");
        roleColumn != noColumn && !schema.usesColumn(roleColumn))
        schema.role = roleColumn;
    const std::size_t cpuColumn = findIdColumn(sample, schema, {TokenCategory::Cpu});
    static const QStringList cpuColumnNames = {"cpu", "core", "cpuid", "coreid", "hwthread"};
    if (cpuColumn != noColumn && cpuColumnNames.contains(normalizeHeaderName(sample[cpuColumn].name)) &&
        sample[cpuColumn].groups.groupCount > 1)
        schema.cpu = cpuColumn;
}

void detectWorkerCountColumn(const TableSample& sample, TableSchema& schema)
{
    const std::size_t column = schema.thread == noColumn ? schema.process : schema.thread;
    if (column == noColumn || !sample[column].isInteger() || !schema.hasTimes())
        return;
    const std::vector<double> times =
        sumColumnsPerRow(sample, schema.time.empty() ? schema.useful : schema.time);
    std::map<double, double> timeByCount;
    for (std::size_t row = 0; row < sample.getRowCount(); ++row) {
        if (!std::isnan(sample[column].values[row]))
            timeByCount.try_emplace(sample[column].values[row], times[row]);
    }
    if (timeByCount.size() < 3 || timeByCount.begin()->first < 1)
        return;
    const auto [minCount, firstTime] = *timeByCount.begin();
    const auto [secondCount, secondTime] = *std::next(timeByCount.begin());
    const auto [maxCount, lastTime] = *timeByCount.rbegin();
    const bool isDoubling = std::ranges::adjacent_find(timeByCount, [](const auto& a, const auto& b) {
                                return b.first != 2 * a.first;
                            }) == timeByCount.end();
    const bool isSparse = maxCount >= 4 * minCount &&
                          maxCount >= 1.5 * static_cast<double>(timeByCount.size()) && minCount <= 2 &&
                          secondCount <= 4;
    // With one slow first worker, the other times are equal; with worker counts, the times keep decreasing.
    const bool showsSpeedup =
        secondCount >= 1.5 * minCount && firstTime / secondTime > std::sqrt(secondCount / minCount) &&
        secondTime > 1.15 * std::next(timeByCount.begin(), 2)->second && secondTime > lastTime;
    if (isDoubling || showsSpeedup || (isSparse && secondTime > 1.15 * lastTime)) {
        schema.addAmbiguity(
            QString("%1 runs from %2 to %3 like a count of workers, not a list of them: this is a "
                    "scaling study, which has no time for each worker")
                .arg(sample.getColumnLabel(column), formatFixed(minCount, 0), formatFixed(maxCount, 0)));
    }
}

} // namespace toposcope
