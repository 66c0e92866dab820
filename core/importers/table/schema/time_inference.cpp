#include "core/importers/common/table_header.h"
#include "core/importers/table/schema/table_schema.h"
#include "core/util/format.h"

#include <cmath>

// Infers which columns contain the time, and which components are useful or waiting time.

namespace toposcope {
namespace {

using Values = std::vector<double>;

/// Timers that are started sequentially do not sum exactly.
constexpr double toleranceFactor = 1.02;

TimeColumns operator+(TimeColumns first, const TimeColumns& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Returns true if `part` is at most `totalTime` times `tolerance` in every row that has both values.
bool isBoundedBy(const Values& part, const Values& totalTime, double tolerance = toleranceFactor)
{
    return std::ranges::equal(part, totalTime, [&](double a, double b) { return !(a > b * tolerance); });
}

/// Returns the mean relative deviation of `values` from the mean of their group (same run and step).
double computeRelativeDeviation(const Values& values, const RowGroups& groups)
{
    Values sums(groups.groupCount);
    Values counts(groups.groupCount);
    for (std::size_t row = 0; row < values.size(); ++row) {
        sums[groups.groupByRow[row]] += values[row];
        ++counts[groups.groupByRow[row]];
    }
    double deviation = 0;
    for (std::size_t row = 0; row < values.size(); ++row)
        deviation +=
            std::abs(values[row] / sums[groups.groupByRow[row]] * counts[groups.groupByRow[row]] - 1);
    return deviation / static_cast<double>(values.size());
}

class TimeInferrer {
public:
    TimeInferrer(const TableSample& sample, TableSchema& schema) : m_sample(sample), m_schema(schema) {}

    void inferColumns()
    {
        TimeColumns timers = findTimers();
        if (assignIntervalColumns(timers))
            return splitTotalTime(timers);
        if (timers.empty())
            return guessTimeColumn();
        resolveUnits(timers);
        TimeColumns totalColumns =
            extractColumns(timers, [](const NameTokens& tokens) { return tokens.isTotalTimeName(); });
        if (totalColumns.empty())
            totalColumns = extractTotalByValues(timers);
        if (totalColumns.empty())
            return assignComponentColumns(timers);
        selectTotalColumn(totalColumns, std::ranges::any_of(timers, [&](const TimeColumn& timer) {
                              return getTokens(timer).hasAnyCategory(
                                  {TokenCategory::Useful, TokenCategory::Waiting});
                          }));
        splitTotalTime(timers);
    }

    void checkMagnitudes()
    {
        constexpr double maxPlausibleSeconds = 3e6;
        constexpr double maxPlausibleRatio = 200;
        const bool hasUnitColumn = m_schema.unit != noColumn;
        for (TimeColumns* timeColumns : {&m_schema.time, &m_schema.useful, &m_schema.waiting}) {
            for (TimeColumn& timeColumn : *timeColumns) {
                const double maxValue = m_sample[timeColumn.column].getMaxValue();
                if (m_sample[timeColumn.column].hasClockTimes && m_schema.start.empty() &&
                    maxValue > maxPlausibleSeconds)
                    m_schema.addAmbiguity(m_sample.getColumnLabel(timeColumn.column) +
                                          " holds dates, not durations");
                if (!timeColumn.unit.isEmpty() || hasUnitColumn || !m_schema.start.empty() ||
                    maxValue < maxPlausibleSeconds)
                    continue;
                m_schema.addAmbiguity(
                    QString("%1 has no unit, and as seconds its %2 would be more than a month")
                        .arg(m_sample.getColumnLabel(timeColumn.column), formatFixed(maxValue, 0)));
                timeColumn.unit = maxValue < 1e9 ? "us" : "ns";
            }
        }
        if (m_schema.elapsed.empty() || m_schema.elapsed.front().unit == m_schema.time.front().unit)
            return;
        const double ratio =
            std::ranges::max(sumPerRow(m_schema.elapsed)) / std::ranges::max(sumPerRow(m_schema.time));
        if (ratio > maxPlausibleRatio &&
            (m_schema.elapsed.front().unit.isEmpty() || m_schema.time.front().unit.isEmpty()))
            reportUnitAmbiguity(m_schema.elapsed.front(), m_schema.time.front());
    }

    void detectCumulativeTime()
    {
        const TimeColumns allColumns = m_schema.time + m_schema.useful + m_schema.waiting;
        const auto isCumulativeTimer = [&](const TimeColumn& timeColumn) {
            return isCumulativeColumn(m_sample, m_schema, timeColumn.column);
        };
        m_schema.isCumulative = !allColumns.empty() && m_schema.start.empty() &&
                                std::ranges::all_of(allColumns, isCumulativeTimer);
    }

private:
    const NameTokens& getTokens(const TimeColumn& timeColumn) const
    {
        return m_sample[timeColumn.column].tokens;
    }
    Values sumPerRow(const TimeColumns& timeColumns) const { return sumColumnsPerRow(m_sample, timeColumns); }
    bool matchesSum(const TimeColumns& components, const TimeColumns& totalTime) const
    {
        return isBoundedBy(sumPerRow(components), sumPerRow(totalTime)) &&
               isBoundedBy(sumPerRow(totalTime), sumPerRow(components));
    }
    bool isExplicitTime(const TimeColumn& timeColumn) const
    {
        return getTokens(timeColumn).isExplicitTime() || m_sample[timeColumn.column].hasUnitsInCells;
    }

    double computeColumnDeviation(const TimeColumns& timeColumns) const
    {
        std::vector<std::size_t> keys = m_schema.run;
        keys.insert(keys.end(), m_schema.step.begin(), m_schema.step.end());
        keys.push_back(m_schema.region);
        return computeRelativeDeviation(sumPerRow(timeColumns), m_sample.groupByColumns(keys));
    }

    QString formatColumnNames(const TimeColumns& timeColumns) const
    {
        QStringList names;
        for (const TimeColumn& timeColumn : timeColumns)
            names << m_sample.getColumnLabel(timeColumn.column);
        return formatList(names.mid(0, 6), names.size());
    }

    template <typename Predicate>
    TimeColumns extractColumns(TimeColumns& timeColumns, const Predicate& predicate) const
    {
        const auto unmatchedRange = std::ranges::stable_partition(
            timeColumns, [&](const TimeColumn& timeColumn) { return predicate(getTokens(timeColumn)); });
        TimeColumns matchedColumns(timeColumns.begin(), unmatchedRange.begin());
        timeColumns.erase(timeColumns.begin(), unmatchedRange.begin());
        return matchedColumns;
    }

    template <typename Predicate>
    TimeColumns findUnassignedColumns(const Predicate& predicate) const
    {
        TimeColumns timeColumns;
        for (std::size_t column = 0; column < m_sample.columns.size(); ++column) {
            if (!m_schema.usesColumn(column) && predicate(m_sample[column]))
                timeColumns.push_back({column, getDeclaredUnit(m_sample, column)});
        }
        return timeColumns;
    }

    /// Removes the columns that satisfy `predicate`, unless all do.
    template <typename Predicate>
    static void removeUnlessAllMatch(TimeColumns& timeColumns, const Predicate& predicate)
    {
        if (!std::ranges::all_of(timeColumns, predicate))
            std::erase_if(timeColumns, predicate);
    }

    TimeColumns findTimers() const
    {
        const bool valuesAreTimes =
            m_schema.region != noColumn || m_schema.unit != noColumn || !m_sample.header.unit.isEmpty();
        TimeColumns timers = findUnassignedColumns([&](const SampledColumn& candidate) {
            const bool isPercentage =
                !candidate.cells.front().empty() && candidate.cells.front().back() == '%';
            const bool hasCellUnits =
                candidate.hasUnitsInCells &&
                !candidate.tokens.hasAnyCategory(
                    {TokenCategory::Start, TokenCategory::End, TokenCategory::Timestamp});
            const bool isTimer =
                candidate.isNumeric() && candidate.name.contains("timer", Qt::CaseInsensitive) &&
                !candidate.tokens.hasAnyCategory({TokenCategory::Id, TokenCategory::Quantity});
            return !isPercentage &&
                   (candidate.tokens.mayBeTime() || isTimer || hasCellUnits ||
                    (valuesAreTimes && candidate.tokens.getHeadCategory() == TokenCategory::Value));
        });
        removeUnlessAllMatch(timers,
                             [&](const TimeColumn& timer) { return !m_sample[timer.column].isNumeric(); });
        removeUnlessAllMatch(timers, [&](const TimeColumn& timer) {
            return !m_sample[timer.column].isMostlyFilled() && getTokens(timer).isTotalTimeName();
        });
        removeUnlessAllMatch(timers, [&](const TimeColumn& timer) {
            return getTokens(timer).hasCategory(TokenCategory::Statistic) ||
                   getTokens(timer).hasCategory(TokenCategory::Quantity);
        });
        removeUnlessAllMatch(timers, [&](const TimeColumn& timer) {
            return isCumulativeColumn(m_sample, m_schema, timer.column);
        });
        // A column named "time" with values such as 14:03:27, next to another time column, is a timestamp.
        removeUnlessAllMatch(timers, [&](const TimeColumn& timer) {
            return m_sample[timer.column].hasClockTimes &&
                   normalizeHeaderName(m_sample[timer.column].name) == u"time";
        });
        // An integer column such as "work", next to a time with decimals, is a count.
        if (std::ranges::any_of(timers, [&](const TimeColumn& timer) {
                return isExplicitTime(timer) && m_sample[timer.column].hasDecimals;
            }))
            std::erase_if(timers, [&](const TimeColumn& timer) {
                return !isExplicitTime(timer) && m_sample[timer.column].isInteger() &&
                       m_sample[timer.column].getMaxValue() > 0 && !hasDecimalSeparator(timer);
            });
        if (std::ranges::none_of(timers,
                                 [&](const TimeColumn& timer) { return getTokens(timer).isWaitingName(); }))
            removeUnlessAllMatch(timers, [&](const TimeColumn& timer) {
                return !isExplicitTime(timer) && !hasDecimalSeparator(timer) &&
                       m_sample[timer.column].name.contains("work", Qt::CaseInsensitive);
            });
        return timers;
    }

    bool hasDecimalSeparator(const TimeColumn& timeColumn) const
    {
        return m_sample[timeColumn.column].cells.front().find_first_of(".,") != noColumn;
    }

    bool assignIntervalColumns(const TimeColumns& timers)
    {
        const TimeColumns starts = findUnassignedColumns([](const SampledColumn& candidate) {
            return candidate.tokens.hasCategory(TokenCategory::Start) && candidate.isNumeric();
        });
        const TimeColumns ends = findUnassignedColumns([](const SampledColumn& candidate) {
            return candidate.tokens.hasCategory(TokenCategory::End) && candidate.isNumeric();
        });
        const auto isTimestampColumn = [&](const TimeColumn& timer) {
            const SampledColumn& candidate = m_sample[timer.column];
            return candidate.tokens.hasOnlyCategories({TokenCategory::Start, TokenCategory::End,
                                                       TokenCategory::Time, TokenCategory::Wall,
                                                       TokenCategory::Timestamp}) &&
                   (hasDecimalSeparator(timer) || candidate.hasClockTimes || !timer.unit.isEmpty() ||
                    candidate.tokens.hasAnyCategory({TokenCategory::Time, TokenCategory::Timestamp}));
        };
        if (starts.size() != 1 || ends.size() != 1 || !isTimestampColumn(starts[0]) ||
            !isTimestampColumn(ends[0]) || std::ranges::any_of(timers, [&](const TimeColumn& timer) {
                return getTokens(timer).isTotalTimeName();
            }))
            return false;
        m_schema.time = ends;
        m_schema.start = starts;
        return true;
    }

    void guessTimeColumn()
    {
        TimeColumns numericColumns =
            findUnassignedColumns([](const SampledColumn& candidate) { return candidate.isNumeric(); });
        const bool isOnlyChoice =
            numericColumns.size() == 1 && m_sample.columns.size() == 2 && !m_sample.header.isEmbeddedInText;
        removeUnlessAllMatch(numericColumns,
                             [&](const TimeColumn& timer) { return !m_sample[timer.column].hasDecimals; });
        if (m_sample.header.hasNames() || !isOnlyChoice)
            m_schema.addAmbiguity(m_sample.header.hasNames()
                                      ? "no column is named as a time"
                                      : "the table has no header to say which column is the time");
        if (!numericColumns.empty())
            m_schema.time = {std::ranges::max(numericColumns, {}, [&](const TimeColumn& timer) {
                return m_sample[timer.column].getMaxValue();
            })};
    }

    void reportUnitAmbiguity(const TimeColumn& lhs, const TimeColumn& rhs)
    {
        const auto [unitlessColumn, columnWithUnit] =
            lhs.unit.isEmpty() ? std::pair(lhs, rhs) : std::pair(rhs, lhs);
        m_schema.addAmbiguity(
            QString("%1 has no unit, and beside %2 that is ambiguous; add the unit to its name")
                .arg(m_sample.getColumnLabel(unitlessColumn.column),
                     m_sample.getColumnLabel(columnWithUnit.column)));
    }

    /// Infers from the values whether a unitless column next to one in milliseconds is in seconds or
    /// milliseconds.
    void resolveUnits(TimeColumns& timers)
    {
        const auto columnWithUnit = std::ranges::find_if(
            timers, [](const TimeColumn& timer) { return getUnitSeconds(timer.unit).value_or(1) != 1; });
        const auto unitlessColumn = std::ranges::find_if(timers, [&](const TimeColumn& timer) {
            return timer.unit.isEmpty() &&
                   getTokens(timer).hasOnlyCategories(
                       {TokenCategory::Time, TokenCategory::Total, TokenCategory::Wall, TokenCategory::Cpu,
                        TokenCategory::Useful, TokenCategory::Waiting, TokenCategory::Run});
        });
        if (columnWithUnit == timers.end() || unitlessColumn == timers.end())
            return;
        TimeColumns sameUnitTimers = timers;
        for (TimeColumn& timeColumn : sameUnitTimers)
            timeColumn.unit = timeColumn.unit.isEmpty() ? columnWithUnit->unit : timeColumn.unit;
        const double ratio =
            m_sample[unitlessColumn->column].getMaxValue() / std::ranges::max(sumPerRow({*columnWithUnit}));
        const bool fitsAsSeconds = getTokens(*unitlessColumn).isTotalTimeName() && ratio > 0.5 && ratio < 20;
        if (fitsAsSeconds || findSumColumn(timers))
            return;
        if (!findSumColumn(sameUnitTimers))
            reportUnitAmbiguity(*unitlessColumn, *columnWithUnit);
        timers = sameUnitTimers;
    }

    /// Returns the index of the column, among three or more, that equals the sum of the others.
    std::optional<std::size_t> findSumColumn(const TimeColumns& timeColumns) const
    {
        const Values rowSums = sumPerRow(timeColumns);
        for (std::size_t i = 0; i < timeColumns.size() && timeColumns.size() > 2; ++i) {
            const Values doubledValues = sumPerRow({timeColumns[i], timeColumns[i]});
            if (!getTokens(timeColumns[i]).hasCategory(TokenCategory::Useful) &&
                isBoundedBy(rowSums, doubledValues, 1.01) && isBoundedBy(doubledValues, rowSums, 1.01))
                return i;
        }
        return {};
    }

    /// Extracts a column such as "loop_time" that includes the others: it equals their sum, or is balanced
    /// while they are not.
    TimeColumns extractTotalByValues(TimeColumns& timers) const
    {
        std::optional<std::size_t> totalIndex = findSumColumn(timers);
        for (std::size_t i = 0; i < timers.size() && !totalIndex; ++i) {
            TimeColumns otherTimers = timers;
            otherTimers.erase(otherTimers.begin() + static_cast<std::ptrdiff_t>(i));
            const bool hasWaiting = std::ranges::any_of(otherTimers, [&](const TimeColumn& timer) {
                return getTokens(timer).hasAnyCategory({TokenCategory::Waiting, TokenCategory::Useful});
            });
            if (hasWaiting &&
                !getTokens(timers[i]).hasAnyCategory({TokenCategory::Useful, TokenCategory::Waiting}) &&
                isBoundedBy(sumPerRow(otherTimers), sumPerRow({timers[i]})) &&
                (getTokens(timers[i]).hasCategory(TokenCategory::Total) ||
                 computeColumnDeviation({timers[i]}) < 0.25 * computeColumnDeviation(timers)))
                totalIndex = i;
        }
        if (!totalIndex)
            return {};
        const TimeColumn timeColumn = timers[*totalIndex];
        timers.erase(timers.begin() + static_cast<std::ptrdiff_t>(*totalIndex));
        return {timeColumn};
    }

    void selectTotalColumn(TimeColumns totalColumns, bool hasComponents)
    {
        TimeColumns cpuColumns = extractColumns(
            totalColumns, [](const NameTokens& tokens) { return tokens.hasCategory(TokenCategory::Cpu); });
        const TimeColumns namedTotalColumns = extractColumns(
            totalColumns, [](const NameTokens& tokens) { return tokens.hasCategory(TokenCategory::Total); });
        TimeColumns wallColumns = extractColumns(
            totalColumns, [](const NameTokens& tokens) { return tokens.hasCategory(TokenCategory::Wall); });
        wallColumns = wallColumns.empty() ? namedTotalColumns : wallColumns;
        if (totalColumns.empty() && cpuColumns.size() == 1 && !hasComponents &&
            normalizeHeaderName(m_sample[cpuColumns[0].column].name).startsWith("cpu") &&
            wallColumns.size() == 1 && isBoundedBy(sumPerRow(cpuColumns), sumPerRow(wallColumns), 1.05))
            totalColumns = cpuColumns;
        if (!totalColumns.empty() && !hasComponents && wallColumns.size() == 1)
            m_schema.elapsed = wallColumns;
        TimeColumns bestColumns = totalColumns.empty() ? wallColumns : totalColumns;
        if (bestColumns.empty() && cpuColumns.size() == 2 &&
            std::ranges::count_if(cpuColumns, [&](const TimeColumn& timer) {
                return m_sample[timer.column].name.contains("cpu", Qt::CaseInsensitive);
            }) == 0) {
            m_schema.time = cpuColumns; // user and system time
            return;
        }
        bestColumns = bestColumns.empty() ? cpuColumns : bestColumns;
        // Prefer the per-worker time to the whole-run time, which is equal for all workers.
        const TimeColumns allColumns = bestColumns;
        removeUnlessAllMatch(bestColumns, [&](const TimeColumn& timer) {
            return m_sample[timer.column].cells.size() > 1 && computeColumnDeviation({timer}) < 1e-9 &&
                   std::ranges::all_of(
                       allColumns,
                       [&](const TimeColumn& rhs) {
                           return isBoundedBy(sumPerRow({rhs}), sumPerRow({timer}));
                       });
        });
        const auto matchesBestColumn = [&](const TimeColumn& timer) {
            return isBoundedBy(sumPerRow({timer}), sumPerRow({bestColumns[0]}), 1.002) &&
                   isBoundedBy(sumPerRow({bestColumns[0]}), sumPerRow({timer}), 1.002);
        };
        if (!std::ranges::all_of(bestColumns, matchesBestColumn))
            m_schema.addAmbiguity(formatColumnNames(bestColumns) + " could each be the time");
        m_schema.time = {bestColumns.front()};
        if (hasComponents && !totalColumns.empty() && wallColumns.size() == 1)
            m_alternateTotal = wallColumns;
    }

    /// Returns the `waiting` columns that do not overlap: "mpi" includes "barrier".
    TimeColumns selectOutermostColumns(const TimeColumns& waiting, const TimeColumns& siblingColumns) const
    {
        if (waiting.size() < 2 ||
            (!m_schema.time.empty() && matchesSum(waiting + siblingColumns, m_schema.time)))
            return waiting;
        for (const TimeColumn& timeColumn : waiting) {
            const QString name = HeaderName::parse(m_sample[timeColumn.column].name.toStdString())
                                     .normalizedName.remove("time");
            const bool isGeneral = name == u"mpi" || name == u"tmpi" || name == u"waiting" ||
                                   getTokens(timeColumn).hasCategory(TokenCategory::Total);
            if (isGeneral && isBoundedBy(sumPerRow(waiting), sumPerRow({timeColumn, timeColumn})))
                return {timeColumn};
        }
        return waiting;
    }

    void assignComponentColumns(TimeColumns components)
    {
        const TimeColumns allColumns = components;
        const TimeColumns waiting =
            extractColumns(components, [](const NameTokens& tokens) { return tokens.isWaitingName(); });
        const auto hasKnownName = [&](const TimeColumn& timer) {
            return getTokens(timer).hasAnyCategory(
                       {TokenCategory::Useful, TokenCategory::Waiting, TokenCategory::Phase}) ||
                   (getTokens(timer).hasAnyCategory({TokenCategory::Region, TokenCategory::Setting}) &&
                    !m_sample[timer.column].name.contains("timer", Qt::CaseInsensitive));
        };
        const TimeColumns unlabeledColumns = findUnassignedColumns([](const SampledColumn& candidate) {
            return candidate.hasDecimals &&
                   candidate.tokens.hasOnlyCategories({TokenCategory::Unknown, TokenCategory::Setting});
        });
        if (allColumns.size() > 1 &&
            (2 * std::ranges::count_if(allColumns, hasKnownName) < std::ssize(allColumns) ||
             std::ranges::any_of(allColumns, [&](const TimeColumn& timer) {
                 return getTokens(timer).hasCategory(TokenCategory::Statistic);
             }))) {
            m_schema.addAmbiguity(formatColumnNames(allColumns) + " could each be the time, or add up to it");
            m_schema.time = {allColumns.front()};
            return;
        }
        if (components.empty())
            m_schema.addAmbiguity("the only times are of waiting: " + formatColumnNames(allColumns));
        if (getTokens(allColumns.front()).hasCategory(TokenCategory::Statistic) &&
            m_schema.region != noColumn)
            m_schema.addAmbiguity(formatColumnNames(allColumns) + " may not add up over the regions");
        if (!unlabeledColumns.empty() &&
            std::ranges::none_of(allColumns,
                                 [&](const TimeColumn& timer) { return isExplicitTime(timer); }) &&
            m_sample.header.unit.isEmpty())
            m_schema.addAmbiguity("the times add up, but " + formatColumnNames(unlabeledColumns) +
                                  " may or may not be one of them");
        if (components.empty() || waiting.empty()) {
            m_schema.time = allColumns;
            return;
        }
        m_schema.useful = components;
        m_schema.waiting = selectOutermostColumns(waiting, components);
        // A single timer of unknown scope may include the waiting time. If it does not, their sum is
        // balanced.
        if (components.size() == 1 && !getTokens(components[0]).hasCategory(TokenCategory::Useful) &&
            isBoundedBy(sumPerRow(m_schema.waiting), sumPerRow(components)) &&
            !(computeColumnDeviation(components + m_schema.waiting) <
              0.5 * computeColumnDeviation(components)))
            m_schema.addAmbiguity(formatColumnNames(components) + " may or may not include " +
                                  formatColumnNames(m_schema.waiting));
    }

    void splitTotalTime(TimeColumns components)
    {
        Values totalTime = sumPerRow(m_schema.time);
        std::ranges::transform(totalTime, sumPerRow(m_schema.start), totalTime.begin(), std::minus());
        std::erase_if(components, [&](const TimeColumn& timer) {
            return !m_sample[timer.column].isNumeric() ||
                   (!isExplicitTime(timer) && !getTokens(timer).isWaitingName() &&
                    !isBoundedBy(sumPerRow({timer}), totalTime));
        });
        const TimeColumns useful = extractColumns(
            components, [](const NameTokens& tokens) { return tokens.hasCategory(TokenCategory::Useful); });
        const TimeColumns waiting = selectOutermostColumns(
            extractColumns(components, [](const NameTokens& tokens) { return tokens.isWaitingName(); }),
            useful + components);
        m_schema.elapsed = m_schema.elapsed.empty() ? m_alternateTotal : m_schema.elapsed;
        if (useful.empty() && waiting.empty())
            return;
        const bool hasExplicitUseful = std::ranges::any_of(useful, [&](const TimeColumn& timer) {
            return normalizeHeaderName(m_sample[timer.column].name).startsWith("useful");
        });
        // Workers wait for the slowest one, so a time that becomes balanced when waiting is added excludes
        // the waiting.
        const bool excludesWaiting =
            useful.empty() && m_schema.start.empty() &&
            !getTokens(m_schema.time[0]).hasAnyCategory({TokenCategory::Total, TokenCategory::Wall}) &&
            computeColumnDeviation(m_schema.time) > 0.01 &&
            computeColumnDeviation(m_schema.time + waiting) < 0.25 * computeColumnDeviation(m_schema.time);
        if (excludesWaiting) {
            m_schema.useful = std::exchange(m_schema.time, {});
            m_schema.waiting = waiting;
            m_schema.elapsed.clear();
            return;
        }
        if (isBoundedBy(sumPerRow(waiting), totalTime))
            m_schema.waiting = waiting;
        else if (useful.empty())
            m_schema.notes << "There is no useful time, as " + formatColumnNames(waiting) +
                                  " is above the time of some workers.";
        if (useful.empty())
            return;
        const bool componentsFit =
            !hasExplicitUseful && isBoundedBy(sumPerRow(useful + components + m_schema.waiting), totalTime);
        m_schema.useful = componentsFit ? useful + components : useful;
        if (useful.size() > 1 && !isBoundedBy(sumPerRow(useful), totalTime))
            m_schema.addAmbiguity(formatColumnNames(useful) + " could each be the useful time");
    }

    const TableSample& m_sample;
    TableSchema& m_schema;
    TimeColumns m_alternateTotal;
};

} // namespace

QString getDeclaredUnit(const TableSample& sample, std::size_t column)
{
    const SampledColumn& candidate = sample[column];
    if (!candidate.tokens.getUnit().isEmpty())
        return candidate.tokens.getUnit();
    return candidate.hasUnitsInCells || candidate.hasClockTimes ? "s" : sample.header.unit;
}

std::vector<double> sumColumnsPerRow(const TableSample& sample, const TimeColumns& timeColumns)
{
    Values sums(sample.getRowCount());
    for (const TimeColumn& timeColumn : timeColumns) {
        const SampledColumn& column = sample[timeColumn.column];
        const double scale =
            column.hasUnitsInCells || column.hasClockTimes ? 1 : getUnitSeconds(timeColumn.unit).value_or(1);
        for (std::size_t row = 0; row < sums.size(); ++row)
            sums[row] +=
                sample.header.isFromLog && column.cells[row].empty() ? 0 : column.values[row] * scale;
    }
    return sums;
}

void inferTimeColumns(const TableSample& sample, TableSchema& schema)
{
    for (std::size_t column = 0; column < sample.columns.size(); ++column) {
        if (sample[column].tokens.getHeadCategory() == TokenCategory::Unit && sample[column].isText() &&
            !schema.usesColumn(column))
            schema.unit = column;
    }
    TimeInferrer inferrer(sample, schema);
    if (!schema.hasTimes()) {
        inferrer.inferColumns();
        inferrer.checkMagnitudes();
    } else if (schema.time.empty() && schema.useful.empty()) {
        schema.addAmbiguity("besides the waiting, the time or the useful time must be named");
    }
    inferrer.detectCumulativeTime();
}

} // namespace toposcope
