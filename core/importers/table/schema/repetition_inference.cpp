#include "core/importers/table/regions.h"
#include "core/importers/table/schema/table_schema.h"
#include "core/util/format.h"

#include <cmath>
#include <map>

// Infers why a worker has several rows: runs, steps, regions or work items.

namespace toposcope {
namespace {

class RepetitionInferrer {
public:
    RepetitionInferrer(const TableSample& sample, TableSchema& schema)
        : m_sample(sample), m_schema(schema),
          m_workerGroups(sample.groupByColumns(schema.getWorkerColumns())),
          m_keyGroups(sample.groupByColumns(schema.getKeyColumns()))
    {
        std::vector<Index> rowCountByWorker(m_workerGroups.groupCount);
        for (const Index worker : m_workerGroups.groupByRow)
            ++rowCountByWorker[worker];
        m_mostFrequentWorker =
            static_cast<Index>(std::ranges::max_element(rowCountByWorker) - rowCountByWorker.begin());
    }

    /// Returns the first row with a duplicate key. A worker that reappears in another table starts a new run,
    /// and is no duplicate.
    Index findFirstDuplicateRow() const
    {
        return m_keyGroups.splitByGroups(m_sample.tableGroups).findFirstDuplicateRow();
    }

    void assignRolesByName()
    {
        assignMatchingColumns(ColumnRole::Run, [&](const SampledColumn& candidate) {
            return candidate.tokens.getHeadCategory() == TokenCategory::Run &&
                   !candidate.tokens.isExplicitTime() &&
                   (candidate.isText() || isSharedByWorkers(candidate) || candidate.name == u"run");
        });
        assignMatchingColumns(ColumnRole::Step, [&](const SampledColumn& candidate) {
            return candidate.tokens.getHeadCategory() == TokenCategory::Step &&
                   candidate.tokens.getUnit().isEmpty() && !candidate.hasUnitsInCells &&
                   (!candidate.hasDecimals || isSharedByWorkers(candidate)) &&
                   (!candidate.tokens.hasCategory(TokenCategory::Time) ||
                    candidate.tokens.hasOnlyCategories({TokenCategory::Time, TokenCategory::Step})) &&
                   (splitsKeyGroups(candidate) || candidate.groups.groupCount == 1) &&
                   isSharedByWorkers(candidate, 0.5);
        });
        // A numeric column such as a call count may merely correlate with the region, so it is assigned after
        // the region.
        const auto isDistinguishingSetting = [&](const SampledColumn& candidate) {
            return isSetting(candidate) && splitsKeyGroups(candidate) && isSharedByWorkers(candidate);
        };
        assignMatchingColumns(ColumnRole::Run, [&](const SampledColumn& candidate) {
            return (candidate.isText() || !isInterleaved(candidate) ||
                    candidate.tokens.getHeadCategory() == TokenCategory::WorkerCount) &&
                   !candidate.tokens.hasCategory(TokenCategory::Quantity) &&
                   isDistinguishingSetting(candidate);
        });
        assignMatchingColumns(ColumnRole::Region, [&](const SampledColumn& candidate) {
            const bool hasRegionName =
                candidate.tokens.getHeadCategory() == TokenCategory::Region &&
                (candidate.isText()
                     ? splitsKeyGroups(candidate) || candidate.groups.groupCount == 1
                     : splitsKeyGroups(candidate) && candidate.isInteger() && isSharedByWorkers(candidate));
            return hasRegionName ||
                   (candidate.isText() && splitsKeyGroups(candidate) && containsRegionNames(candidate));
        });
        assignMatchingColumns(ColumnRole::Run, isDistinguishingSetting);
        assignMatchingColumns(ColumnRole::Run, [&](const SampledColumn& candidate) {
            return candidate.isText() && splitsKeyGroups(candidate) && isSharedByWorkers(candidate) &&
                   (candidate.tokens.getHeadCategory() == TokenCategory::Region ||
                    containsSettingNames(candidate));
        });
        assignMatchingColumns(ColumnRole::Step, [&](const SampledColumn& candidate) {
            return !m_schema.hasSteps() && splitsKeyGroups(candidate) && isSharedClock(candidate);
        });
        // Rows beyond the sample may have other settings.
        if (!m_sample.isCompleteTable && m_workerGroups.groupCount > 1) {
            assignMatchingColumns(ColumnRole::Run, [&](const SampledColumn& candidate) {
                return candidate.groups.groupCount == 1 && isSetting(candidate) &&
                       (candidate.isText() ||
                        candidate.tokens.getHeadCategory() == TokenCategory::WorkerCount ||
                        m_workerGroups.groupCount < m_sample.getRowCount());
            });
        }
    }

    /// Assigns roles to columns whose names are uninformative.
    void assignRolesByOrder()
    {
        // Runs are contiguous, so a column that is interleaved within a worker's rows subdivides one run.
        assignMatchingColumns(ColumnRole::Region, [&](const SampledColumn& candidate) {
            return findFirstDuplicateRow() != noIndex && candidate.isText() && splitsKeyGroups(candidate) &&
                   isSharedByWorkers(candidate, 0.5) && isInterleaved(candidate) &&
                   (m_schema.hasSteps() ||
                    candidate.tokens.hasHeadCategory(
                        {TokenCategory::Id, TokenCategory::Label, TokenCategory::Task}));
        });
        for (std::size_t column = 0; column < m_sample.columns.size() && findFirstDuplicateRow() != noIndex;
             ++column) {
            const SampledColumn& candidate = m_sample[column];
            if (!m_schema.usesColumn(column) && m_schema.workItem == noColumn &&
                candidate.tokens.hasHeadCategory({TokenCategory::WorkItem, TokenCategory::Task}) &&
                !candidate.hasDecimals && !candidate.tokens.isExplicitTime() &&
                m_keyGroups.splitByGroups(candidate.groups).groupCount == m_sample.getRowCount())
                m_schema.workItem = column;
        }
    }

    void reportDuplicateRow(Index row)
    {
        const std::size_t worker = m_schema.thread == noColumn ? m_schema.process : m_schema.thread;
        m_schema.addAmbiguity(
            formatDuplicateWorkerMessage(m_sample[worker].name, m_sample[worker].cells[row]),
            m_sample.lineNumbers[row]);
        assignMatchingColumns(ColumnRole::Run, [&](const SampledColumn& candidate) {
            return splitsKeyGroups(candidate) && isSharedByWorkers(candidate) &&
                   !candidate.tokens.mayBeTime() && !candidate.hasDecimals;
        });
        if (findFirstDuplicateRow() != noIndex)
            m_schema.occurrenceRole =
                m_schema.hasSteps() || m_schema.region != noColumn ? ColumnRole::Run : ColumnRole::Step;
    }

private:
    template <typename Predicate>
    void assignMatchingColumns(ColumnRole role, const Predicate& predicate)
    {
        for (std::size_t column = 0; column < m_sample.columns.size(); ++column) {
            if (m_schema.usesColumn(column) || !m_sample[column].isMostlyFilled() ||
                (role == ColumnRole::Region && m_schema.region != noColumn) || !predicate(m_sample[column]))
                continue;
            if (role == ColumnRole::Region)
                m_schema.region = column;
            else
                (role == ColumnRole::Run ? m_schema.run : m_schema.step).push_back(column);
            m_keyGroups = m_keyGroups.splitByGroups(m_sample[column].groups);
        }
    }

    bool splitsKeyGroups(const SampledColumn& column) const
    {
        return m_keyGroups.groupCount < m_sample.getRowCount() &&
               m_keyGroups.splitByGroups(column.groups).groupCount > m_keyGroups.groupCount;
    }

    /// Returns true if one worker has at least `minFraction` of the distinct values of `column`: all for a
    /// setting, few for a measurement.
    bool isSharedByWorkers(const SampledColumn& column, double minFraction = 1) const
    {
        std::vector<bool> hasValue(column.groups.groupCount);
        for (std::size_t row = 0; row < m_sample.getRowCount(); ++row) {
            if (m_workerGroups.groupByRow[row] == m_mostFrequentWorker)
                hasValue[column.groups.groupByRow[row]] = true;
        }
        const auto count = std::ranges::count(hasValue, true) + (m_sample.isCompleteTable ? 0 : 1);
        // Runs with different hosts or PIDs share no worker, but each has several rows.
        const bool formsContiguousBlocks = !isInterleaved(column) &&
                                           2 * column.groups.groupCount <= m_sample.getRowCount() &&
                                           !column.hasDecimals;
        return static_cast<double>(count) >= minFraction * column.groups.groupCount || formsContiguousBlocks;
    }

    static bool isInterleaved(const SampledColumn& column)
    {
        return !std::ranges::is_sorted(column.groups.groupByRow);
    }

    static bool isSetting(const SampledColumn& column)
    {
        const NameTokens& tokens = column.tokens;
        const bool isSize =
            tokens.getHeadCategory() == TokenCategory::Number ||
            (tokens.hasHeadCategory({TokenCategory::Quantity, TokenCategory::WorkItem}) &&
             column.isInteger() && tokens.hasCategory(TokenCategory::Number)) ||
            (tokens.getHeadCategory() == TokenCategory::WorkItem && column.groups.groupCount > 1 &&
             !column.isContiguousFrom(0) && !column.isContiguousFrom(1) && column.isInteger());
        return (tokens.hasHeadCategory({TokenCategory::Setting, TokenCategory::WorkerCount}) ||
                (column.isText() &&
                 (tokens.hasCategory(TokenCategory::Setting) ||
                  tokens.hasHeadCategory({TokenCategory::Phase, TokenCategory::Worker}))) ||
                isSize) &&
               !tokens.isExplicitTime();
    }

    template <typename Predicate>
    static double computeMatchingFraction(const SampledColumn& column, const Predicate& predicate)
    {
        constexpr Index maxValueCount = 64;
        Index valueCount = 0;
        double matchCount = 0;
        for (std::size_t row = 0; row < column.cells.size() && valueCount < maxValueCount; ++row) {
            if (column.groups.groupByRow[row] == valueCount) {
                ++valueCount;
                matchCount += predicate(decodeInputText(column.cells[row])) ? 1 : 0;
            }
        }
        return matchCount / valueCount;
    }

    static bool containsRegionNames(const SampledColumn& column)
    {
        return computeMatchingFraction(
                   column, [](const QString& name) { return NameTokens(name).mayBeTime(); }) >= 0.5;
    }

    static bool containsSettingNames(const SampledColumn& column)
    {
        static const QStringList settingValues = {"static", "dynamic",  "guided",    "auto",      "before",
                                                  "after",  "baseline", "old",       "new",       "block",
                                                  "cyclic", "naive",    "optimized", "optimised", "gcc",
                                                  "clang",  "intel",    "on",        "off"};
        return computeMatchingFraction(column, [](const QString& name) {
                   return settingValues.contains(name.section(',', 0, 0).toLower()) ||
                          NameTokens(name).getHeadCategory() == TokenCategory::Run;
               }) >= 0.5;
    }

    /// Returns true if `column` looks like simulated time: increasing, and equal for all workers of a step.
    /// Another column must be the duration.
    bool isSharedClock(const SampledColumn& column) const
    {
        const auto isOtherTime = [&](const SampledColumn& candidate) {
            return &candidate != &column && candidate.tokens.mayBeTime() && !isSharedByWorkers(candidate);
        };
        return (column.tokens.hasCategory(TokenCategory::Timestamp) ||
                column.tokens.hasOnlyCategories({TokenCategory::Time})) &&
               column.isNumeric() && m_workerGroups.groupCount > 1 && isSharedByWorkers(column) &&
               std::ranges::is_sorted(column.values) && std::ranges::any_of(m_sample.columns, isOtherTime);
    }

    const TableSample& m_sample;
    TableSchema& m_schema;
    RowGroups m_workerGroups;
    RowGroups m_keyGroups; ///< rows grouped by the key columns assigned so far
    Index m_mostFrequentWorker = 0;
};

/// Returns the sums of `times` by region and then by worker.
std::map<std::string_view, std::vector<double>>
sumTimesByRegion(const TableSample& sample, const TableSchema& schema, const std::vector<double>& times)
{
    constexpr std::size_t maxWorkerCount = 32;
    std::vector<std::size_t> keys = schema.getKeyColumns();
    keys.pop_back();
    const RowGroups workers = sample.groupByColumns(keys);
    const std::size_t count = std::min<std::size_t>(maxWorkerCount, workers.groupCount);
    std::map<std::string_view, std::vector<double>> regions;
    for (std::size_t row = 0; row < sample.getRowCount(); ++row) {
        if (workers.groupByRow[row] < count && !std::isnan(times[row]))
            regions.try_emplace(sample[schema.region].cells[row], count)
                .first->second[workers.groupByRow[row]] += times[row];
    }
    return regions;
}

} // namespace

QString formatDuplicateWorkerMessage(const QString& column, std::string_view worker)
{
    return QString("%1 %2 is listed twice, and no column says whether its rows are steps that add up or "
                   "separate runs")
        .arg(column.isEmpty() ? "worker" : column, decodeInputText(worker));
}

void inferRepetitionColumns(const TableSample& sample, TableSchema& schema, bool onlyIfNeeded)
{
    if (schema.occurrenceRole)
        return;
    RepetitionInferrer inferrer(sample, schema);
    if (!onlyIfNeeded || inferrer.findFirstDuplicateRow() != noIndex)
        inferrer.assignRolesByName();
    inferrer.assignRolesByOrder();
    const bool hasIntervals = std::ranges::any_of(sample.columns, [](const SampledColumn& candidate) {
        return candidate.tokens.hasCategory(TokenCategory::Start);
    });
    if (hasIntervals && schema.workItem == noColumn && inferrer.findFirstDuplicateRow() != noIndex)
        schema.workItem = schema.region; // a trace, with one row per call
    if (const Index row = inferrer.findFirstDuplicateRow(); row != noIndex && schema.workItem == noColumn)
        inferrer.reportDuplicateRow(row);
}

void inferRegionNesting(const TableSample& sample, TableSchema& schema)
{
    if (schema.region == noColumn || schema.time.empty() || !schema.start.empty())
        return;
    const auto regions = sumTimesByRegion(sample, schema, sumColumnsPerRow(sample, schema.time));
    const QString& timeName = sample[schema.time.front().column].name;
    if (!timeName.contains("excl", Qt::CaseInsensitive) && !timeName.contains("self", Qt::CaseInsensitive))
        schema.outerRegions = findOuterRegions(regions);
    for (const auto& [name, times] : regions) {
        const NameTokens tokens(decodeInputText(name));
        const bool isNonTimeQuantity =
            tokens.hasHeadCategory({TokenCategory::Quantity, TokenCategory::Statistic}) &&
            !tokens.isExplicitTime();
        if ((isNonTimeQuantity || tokens.hasCategory(TokenCategory::Statistic)) &&
            !sample[schema.time.front().column].tokens.isExplicitTime())
            schema.addAmbiguity(
                QString("the rows hold different quantities: %1 is no time that adds up with the others")
                    .arg(quoteExcerpt(name)));
    }
}

bool isCumulativeColumn(const TableSample& sample, const TableSchema& schema, std::size_t column)
{
    if (!schema.hasSteps() || schema.region != noColumn)
        return false;
    std::vector<std::size_t> keys = schema.getWorkerColumns();
    keys.insert(keys.end(), schema.run.begin(), schema.run.end());
    const RowGroups workers = sample.groupByColumns(keys);
    std::vector<std::vector<double>> series(workers.groupCount);
    for (std::size_t row = 0; row < sample.getRowCount(); ++row)
        series[workers.groupByRow[row]].push_back(sample[column].values[row]);
    const NameTokens& tokens = sample[column].tokens;
    const std::size_t minStepCount =
        tokens.hasAnyCategory({TokenCategory::Wall, TokenCategory::Total}) ? 3 : 4;
    const bool isMonotonic = std::ranges::all_of(
        series, [](const std::vector<double>& values) { return std::ranges::is_sorted(values); });
    if (tokens.hasCategory(TokenCategory::Cumulative) || !isMonotonic || series.front().size() < minStepCount)
        return tokens.hasCategory(TokenCategory::Cumulative) && isMonotonic;
    // Step durations that merely increase do not start near zero.
    return std::ranges::all_of(series, [](const std::vector<double>& values) {
        const auto stepCount = static_cast<double>(values.size());
        return values.size() < 3 ||
               (values.back() >= std::min(0.6 * stepCount, 1 + 0.4 * stepCount) * values.front() &&
                values.back() > values[values.size() / 2 - 1] * 1.4);
    });
}

} // namespace toposcope
