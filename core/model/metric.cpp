#include "core/model/metric.h"

#include "core/util/format.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <vector>

namespace toposcope {
namespace {

using Kind = Metric::Kind;
using BadDirection = Metric::BadDirection;

Metric createCategoryMetric(const QString& key, const QString& name, const QString& scopeDescription,
                            Kind kind = Kind::Category)
{
    return {key + "_time", name + " time", "s", "Active time " + scopeDescription + '.', {}, kind};
}

std::vector<Metric> createKnownMetrics()
{
    // clang-format off
    return {
        {"active_time", "Active time", "s", "Time on a CPU, spinning included.",
         {"time", "seconds", "duration", "runtime", "cputime"}},
        {"useful_time", "Useful time", "s", "Active time less the waiting time."},
        {"waiting_time", "Waiting time", "s", "Active time inside a parallel runtime: MPI, OpenMP, TBB, or the locks of the thread library."},
        {"startup_time", "Start-up time", "s", "The part of the waiting time that starts or ends a runtime, as MPI_Init does."},
        {"elapsed_time", "Elapsed time", "s", "Wall time from the thread's start to its end.",
         {"totaltime", "elapsed", "walltime"}},
        {"activity_ratio", "Activity ratio", "%", "Active time as a share of elapsed time.",
         {"activetime"}, Kind::Measured, BadDirection::Lower},
        {"start_offset", "Start after process", "s", "How long after its process the thread started.",
         {"startafterprocess"}, Kind::Measured, BadDirection::Higher, true},
        {"end_offset", "End before process", "s", "How long before its process the thread ended.",
         {"endbeforeprocess"}, Kind::Measured, BadDirection::Higher, true},
        {"same_cpu_time", "Longest on one CPU", "s", "The longest wall time without a move to another CPU.",
         {"maximumtimeonthesamecpu"}, Kind::Measured, BadDirection::Lower},
        createCategoryMetric("binary", "Binary", "that the profiler files under the program's own code"),
        createCategoryMetric("mpi", "MPI", "in the MPI library", Kind::WaitingCategory),
        createCategoryMetric("omp", "OpenMP", "in the OpenMP runtime", Kind::WaitingCategory),
        createCategoryMetric("tbb", "TBB", "in the TBB runtime", Kind::WaitingCategory),
        createCategoryMetric("pthread", "Pthread", "that the profiler files under Pthread. That can be the program's own work, so it counts as waiting only as far as a thread's functions are the library's", Kind::WaitingCategory),
        createCategoryMetric("math", "Math", "in mathematical libraries"),
        createCategoryMetric("system", "System", "in system calls"),
        createCategoryMetric("io", "IO", "in input and output functions"),
        createCategoryMetric("string", "String", "in string functions"),
        createCategoryMetric("memory", "Memory", "in memory management"),
        createCategoryMetric("others", "Other", "that falls in no other category"),
    };
    // clang-format on
}

QString createMetricKey(const QString& label)
{
    static const QRegularExpression separators(R"([^\p{L}\p{N}]+)");
    const QString key = label.toLower().split(separators, Qt::SkipEmptyParts).join('_');
    return key.isEmpty() ? "column" : key;
}

} // namespace

QString Metric::formatTitle() const
{
    return unit.isEmpty() ? label : label + " (" + unit + ')';
}

QString Metric::formatInlineLabel() const
{
    const bool isProperName = kind == Kind::WaitingCategory || kind == Kind::Custom || label.at(1).isUpper();
    return isProperName ? label : label.at(0).toLower() + label.mid(1);
}

QString Metric::formatValue(double value) const
{
    if (isTime())
        return formatSeconds(value);
    const bool isCount = (unit.isEmpty() || unit.compare(u"B") == 0 || unit.startsWith(u"byte")) &&
                         value == std::trunc(value) && std::abs(value) < 1e18;
    QString number =
        isCount ? formatInteger(static_cast<qint64>(value)) : formatFixed(value, selectDecimalCount(value));
    if (unit.isEmpty() || std::isnan(value))
        return number;
    return number + (unit == u"%" ? "" : " ") + unit;
}

std::span<const Metric> getKnownMetrics()
{
    static const std::vector<Metric> table = createKnownMetrics();
    return table;
}

const Metric* findKnownMetric(QStringView key)
{
    const auto metrics = getKnownMetrics();
    const auto it = std::ranges::find_if(metrics, [&](const Metric& metric) { return metric.key == key; });
    return it == metrics.end() ? nullptr : &*it;
}

const Metric& getKnownMetric(QStringView key)
{
    const Metric* metric = findKnownMetric(key);
    Q_ASSERT(metric);
    return *metric;
}

Metric createCustomMetric(const QString& label, const QString& unit)
{
    return {createMetricKey(label), label, unit, "A column of the report.", {}, Kind::Custom,
            BadDirection::Higher,   true};
}

Metric getCategoryMetric(const QString& name)
{
    const QString key = normalizeHeaderName(name) == u"exe" ? "binary" : createMetricKey(name);
    const Metric* knownMetric = findKnownMetric(QString(key + "_time"));
    if (knownMetric && knownMetric->isCategory())
        return *knownMetric;
    return createCategoryMetric(knownMetric ? key + "_category" : key, name,
                                "in a category that the report defines");
}

QString normalizeHeaderName(const QString& name)
{
    return name.toLower().removeIf([](QChar character) { return !character.isLetterOrNumber(); });
}

} // namespace toposcope
