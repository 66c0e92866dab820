#pragma once

#include <QStringList>

#include <span>

namespace toposcope {

/// The definition of one column of values. Tree columns, menus, charts, JSON and CSV are derived from it.
struct Metric {
    enum class Kind {
        Measured,
        Category,        ///< a part of the active time that is useful
        WaitingCategory, ///< a part of the active time inside a parallel runtime
        Custom,          ///< a column that the input defines
    };
    enum class BadDirection { Higher, Lower };

    QString key;
    QString label;
    QString unit;
    QString description;
    /// Header names accepted besides `key`, as `normalizeHeaderName` returns them, without unit.
    QStringList headerAliases = {};
    Kind kind = Kind::Measured;
    BadDirection badDirection = BadDirection::Higher;
    bool mayBeNegative = false;

    bool isTime() const { return unit == u"s"; }
    bool isCategory() const { return kind == Kind::Category || kind == Kind::WaitingCategory; }
    /// Returns the label with its unit: "Useful time (s)".
    QString formatTitle() const;
    /// Returns the label as it is written inside a sentence: "useful time", but "MPI time".
    QString formatInlineLabel() const;
    /// Returns `value` with its unit: "24.64 s".
    QString formatValue(double value) const;
};

namespace metric {
inline constexpr QStringView activeTime = u"active_time";
inline constexpr QStringView usefulTime = u"useful_time";
inline constexpr QStringView waitingTime = u"waiting_time";
inline constexpr QStringView mpiTime = u"mpi_time";
inline constexpr QStringView ompTime = u"omp_time";
inline constexpr QStringView pthreadTime = u"pthread_time";
inline constexpr QStringView startupTime = u"startup_time";
inline constexpr QStringView elapsedTime = u"elapsed_time";
inline constexpr QStringView activityRatio = u"activity_ratio";
inline constexpr QStringView startOffset = u"start_offset";
inline constexpr QStringView endOffset = u"end_offset";
inline constexpr QStringView sameCpuTime = u"same_cpu_time";
} // namespace metric

std::span<const Metric> getKnownMetrics();
/// Returns null if no known metric has `key`.
const Metric* findKnownMetric(QStringView key);
const Metric& getKnownMetric(QStringView key);
Metric createCustomMetric(const QString& label, const QString& unit);
/// Returns the time metric of a profiler's category ("MPI", "Exe") or of a user-defined one.
Metric getCategoryMetric(const QString& name);

/// Returns the letters and digits of `name` in lower case, the form in which header names are compared.
QString normalizeHeaderName(const QString& name);

} // namespace toposcope
