#include "core/importers/tau/trial.h"

#include "core/importers/common/cost_rows.h"
#include "core/importers/common/resource_limiter.h"
#include "core/io/csv/row.h"
#include "core/io/profile_limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <algorithm>

#include <unordered_map>

namespace toposcope::tau {
namespace {

const QStringList wallClocks = {"TIME",          "GET_TIME_OF_DAY", "LINUX_TIMERS", "P_WALL_CLOCK_TIME",
                                "BGQ_TIMERS",    "BGP_TIMERS",      "CRAY_TIMERS",  "TAUGPU_TIME",
                                "CLOCK_GET_TIME"};
const QStringList cpuClocks = {"CPU_TIME", "P_VIRTUAL_TIME"};

Timer::Kind parseTimerKind(std::string_view name)
{
    constexpr std::string_view arrow = " => ";
    const std::size_t lastArrow = name.rfind(arrow);
    const bool isPath = lastArrow != std::string_view::npos;
    const std::string_view last = isPath ? trimWhitespace(name.substr(lastArrow + arrow.size())) : name;
    if (last.starts_with("[SAMPLE]"))
        return isPath ? Timer::Kind::Sample : Timer::Kind::Other;
    for (const std::string_view tag :
         {"[CONTEXT]", "[SUMMARY]", "[UNWIND]", "[CALLSITE]", "[INTERMEDIATE]"}) {
        if (last.starts_with(tag))
            return Timer::Kind::Other;
    }
    return isPath ? Timer::Kind::CallPath : Timer::Kind::Flat;
}

} // namespace

Index TimerTable::intern(std::string_view name, std::string_view groups)
{
    name = trimWhitespace(name);
    const Index timer = m_names.intern(name);
    if (timer == size()) {
        checkLimit(timer + 1, limits::maxFrameCount, "timers");
        m_timers.push_back({m_names[timer], std::string(groups), parseTimerKind(name)});
    }
    return timer;
}

std::optional<Metadata::Key> Metadata::findKey(std::string_view name)
{
    static const std::unordered_map<std::string_view, Key> keys = {
        {"Hostname", Hostname},
        {"Node Name", NodeName},
        {"MPI Processor Name", ProcessorName},
        {"TAU Version", Version},
        {"Executable", Executable},
        {"CPU Type", CpuType},
        {"CPUs Allowed List", AllowedCpus},
        {"OMP_MAX_THREADS", OmpThreads},
        {"OMP_NUM_PROCS", OmpCpus},
        {"OMP_SCHEDULE", OmpSchedule},
        {"Starting Timestamp", Start},
        {"Ending Timestamp", End},
        {"CUDA Device", GpuQueue},
        {"CUDA Stream", GpuQueue},
        {"ROCM_GPU_ID", GpuQueue},
        {"ROCM_QUEUE_ID", GpuQueue},
        {"L0_GPU_ID", GpuQueue},
        {"L0_QUEUE_ID", GpuQueue},
    };
    const auto it = keys.find(name);
    return it == keys.end() ? std::nullopt : std::optional(it->second);
}

void Metadata::set(Key key, std::string_view value)
{
    std::erase_if(m_values, [&](const auto& entry) { return entry.first == key; });
    m_values.emplace_back(key, trimWhitespace(value));
}

bool Metadata::has(Key key) const
{
    return std::ranges::any_of(m_values, [&](const auto& entry) { return entry.first == key; });
}

QString Metadata::operator[](Key key) const
{
    const auto it = std::ranges::find_if(m_values, [&](const auto& entry) { return entry.first == key; });
    return it == m_values.end() ? QString() : decodeInputText(it->second);
}

QString Metadata::getHost() const
{
    for (const Key key : {Hostname, NodeName, ProcessorName}) {
        if (QString name = (*this)[key]; !name.isEmpty())
            return name;
    }
    return {};
}

QString ThreadAddress::toString() const
{
    return QString("%1.%2.%3").arg(node).arg(context).arg(thread);
}

MetricList MetricList::create(const QStringList& names)
{
    checkLimit(names.size(), limits::maxCounterCount, "metrics");
    for (const QString& clock : wallClocks + cpuClocks) {
        const auto it = std::ranges::find(names, clock, [](const QString& name) { return name.toUpper(); });
        if (it != names.end())
            return {names, static_cast<std::size_t>(it - names.begin())};
    }
    throw ReadError("the profile has no time" +
                    (names.isEmpty() ? "" : ", only " + formatList(names.mid(0, 5), names.size())) +
                    "; run again with TIME in TAU_METRICS");
}

bool MetricList::isWallClock(const QString& name)
{
    return wallClocks.contains(name, Qt::CaseInsensitive);
}

bool MetricList::isCpuClock(const QString& name)
{
    return cpuClocks.contains(name, Qt::CaseInsensitive);
}

void ThreadRecord::addTimer(const TimerTable& timers, Index timer, double callCount,
                            std::span<const double> exclusiveValues)
{
    if (timers[timer].kind == Timer::Kind::Other)
        return;
    callCounts.push_back({timer, validateProfileValue(callCount)});
    valuesByMetric.resize(exclusiveValues.size());
    for (const auto& [values, value] : std::views::zip(valuesByMetric, exclusiveValues))
        values.push_back({timer, validateProfileValue(value)});
}

QString Trial::getHost(std::span<const ThreadRecord> processThreads) const
{
    for (const ThreadRecord& thread : processThreads) {
        if (QString host = thread.metadata.getHost(); !host.isEmpty())
            return host;
    }
    const QString sharedHost = sharedMetadata.getHost();
    return sharedHost.isEmpty() ? threads.front().metadata.getHost() : sharedHost;
}

} // namespace toposcope::tau
