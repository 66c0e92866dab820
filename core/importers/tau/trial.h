#pragma once

#include "core/model/diagnostics.h"
#include "core/model/ids.h"
#include "core/util/string_pool.h"

#include <QStringList>

#include <compare>
#include <optional>
#include <span>
#include <string>

// The content of any of TAU's three file formats, which TAU calls a trial.
namespace toposcope::tau {

struct Timer {
    enum class Kind : std::uint8_t {
        Flat,     ///< the flat timers of a thread sum to its total time
        CallPath, ///< "main => solve"
        Sample,   ///< "main => [CONTEXT] main => [SAMPLE] solve"
        Other,    ///< repeats the time of other timers
    };

    std::string_view name;
    std::string groups; ///< "MPI|TAU_USER"
    Kind kind = Kind::Flat;
};

class TimerTable {
public:
    /// Returns the index of the timer, and adds it if it is new. Throws ReadError if there are too many.
    Index intern(std::string_view name, std::string_view groups);
    /// Returns `noIndex` if there is no timer with `name`.
    Index find(std::string_view name) const { return m_names.find(name); }
    const Timer& operator[](Index timer) const { return m_timers[timer]; }
    Index size() const { return static_cast<Index>(m_timers.size()); }

private:
    StringPool m_names;
    std::vector<Timer> m_timers;
};

/// The metadata keys that are used. All others, which include login names and the environment, are discarded.
class Metadata {
public:
    enum Key {
        Hostname,
        NodeName,
        ProcessorName,
        Version,
        Executable,
        CpuType,
        AllowedCpus,
        OmpThreads,
        OmpCpus,
        OmpSchedule,
        Start,
        End,
        GpuQueue
    };

    static std::optional<Key> findKey(std::string_view name);

    void set(Key key, std::string_view value);
    QString operator[](Key key) const;
    bool has(Key key) const;
    QString getHost() const;

private:
    std::vector<std::pair<Key, std::string>> m_values;
};

/// TAU's "node" is the MPI rank.
struct ThreadAddress {
    int node = 0;
    int context = 0;
    int thread = 0;

    auto operator<=>(const ThreadAddress&) const = default;
    /// Returns, for example, "3.0.1".
    QString toString() const;
};

/// The metrics that a profile has, and which of them is the time.
struct MetricList {
    QStringList names;
    std::size_t timeIndex = 0;

    /// Throws ReadError if none of them is a time.
    static MetricList create(const QStringList& names);
    static bool isWallClock(const QString& name);
    static bool isCpuClock(const QString& name);
    std::size_t size() const { return names.size(); }
};

struct TimerValue {
    Index timer = 0;
    double value = 0;
};

struct ThreadRecord {
    ThreadAddress id;
    Metadata metadata = {};
    std::vector<TimerValue> callCounts = {};
    /// For each metric, the exclusive value of each timer. Times are in microseconds.
    std::vector<std::vector<TimerValue>> valuesByMetric = {};

    /// Returns an empty span if the thread has no profile for `metric`.
    std::span<const TimerValue> getValues(std::size_t metric) const
    {
        return metric < valuesByMetric.size() ? valuesByMetric[metric] : std::span<const TimerValue>();
    }
    /// `exclusiveValues` has one value per metric. Throws ReadError if one is invalid.
    void addTimer(const TimerTable& timers, Index timer, double callCount,
                  std::span<const double> exclusiveValues);
};

inline bool isSameProcess(const ThreadRecord& lhs, const ThreadRecord& rhs)
{
    return lhs.id.node == rhs.id.node && lhs.id.context == rhs.id.context;
}

struct Trial {
    MetricList metrics;
    TimerTable timers;
    std::vector<ThreadRecord> threads;
    /// Applies to every thread that has no value of its own.
    Metadata sharedMetadata;
    Diagnostics diagnostics;

    /// Returns the host of the process that consists of `processThreads`, or an empty string. TAU omits the
    /// host if it is that of rank 0.
    QString getHost(std::span<const ThreadRecord> processThreads) const;
};

} // namespace toposcope::tau
