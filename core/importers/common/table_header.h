#pragma once

#include "core/io/csv/row.h"
#include "core/model/metric.h"

#include <optional>
#include <vector>

namespace toposcope {

/// A column name, separated from its unit: "Elapsed Time (s)", "time_ms".
struct HeaderName {
    QString label;
    QString normalizedName; ///< see `normalizeHeaderName`
    QString unit;

    static HeaderName parse(std::string_view cell);
    /// Returns the known metric that matches this name and unit, or null.
    const Metric* findKnownMetric() const;
};

/// Returns the seconds per `unit`, or nullopt if it is not a unit of time.
std::optional<double> getUnitSeconds(const QString& unit);

/// Throws ReadError for a row with `cellCount` cells under a header with `columnCount` columns.
[[noreturn]] void throwWidthMismatch(std::size_t cellCount, std::size_t columnCount, qint64 line);

/// The column names of a table, for case-insensitive lookup.
class Header {
public:
    explicit Header(const Row& row);

    /// Returns the column with the first of `names` that the table has, or `noColumn`.
    std::size_t findColumn(std::initializer_list<QStringView> names) const;
    bool hasColumn(std::initializer_list<QStringView> names) const { return findColumn(names) != noColumn; }
    /// Like `findColumn`, restricted to columns in seconds.
    std::size_t findTimeColumn(std::initializer_list<QStringView> names) const;
    std::size_t findActiveTimeColumn() const;

    const HeaderName& operator[](std::size_t column) const { return m_names[column]; }
    std::size_t size() const { return m_names.size(); }
    qint64 getLine() const { return m_line; }

    /// Throws ReadError if `row` has fewer than `requiredCellCount` cells or text beyond the last column.
    void checkWidth(const Row& row, std::size_t requiredCellCount) const;

private:
    std::vector<HeaderName> m_names;
    qint64 m_line;
};

} // namespace toposcope
