#include "core/importers/hpctoolkit/run_import.h"

#include "core/importers/hpctoolkit/contexts.h"
#include "core/importers/hpctoolkit/profile_db.h"
#include "core/io/profile_limits.h"

#include <map>

namespace toposcope::hpctoolkit {
namespace {

constexpr QStringView wallClockName = u"REALTIME (sec)";
constexpr QStringView cpuClockName = u"CPUTIME (sec)";

/// Returns true for a part of a GPU metric, such as GKER:OCC_THR. There are many, and some are ratios.
bool isGpuSubmetric(const QString& name)
{
    return name.startsWith('G') && name.contains(':');
}

const MetricDefinition& selectTimeMetric(const MetaDb& meta)
{
    for (const QStringView clockName : {wallClockName, cpuClockName}) {
        const auto it =
            std::ranges::find_if(meta.metrics, [&](const auto& metric) { return metric.name == clockName; });
        if (it != meta.metrics.end())
            return *it;
    }
    QStringList names;
    for (const MetricDefinition& metric : meta.metrics) {
        if (!isGpuSubmetric(metric.name))
            names << metric.name;
    }
    throw ReadError("the database has no time of CPU threads" +
                    (names.isEmpty() ? "" : ", only " + formatList(names.mid(0, 3), names.size())) +
                    "; measure again with hpcrun -e REALTIME or -e CPUTIME");
}

/// Returns the metric of each value ID, or nullopt for one that is not imported.
std::vector<std::optional<MetricId>> registerMetrics(const MetaDb& meta, const MetricDefinition& time,
                                                     RunBuilder& builder)
{
    std::map<std::uint16_t, QString> counterNames;
    for (const MetricDefinition& metric : meta.metrics) {
        if (metric.valueId != time.valueId && !isGpuSubmetric(metric.name) &&
            counterNames.size() < limits::maxCounterCount)
            counterNames[metric.valueId] = metric.name;
    }
    std::vector<std::optional<MetricId>> metricByValueId(
        std::ranges::max(meta.metrics, {}, &MetricDefinition::valueId).valueId + 1);
    metricByValueId[time.valueId] = MetricId::Time;
    for (const auto& [valueId, fullName] : counterNames) {
        const bool isTime = fullName.endsWith(u" (sec)");
        const QString name = isTime ? fullName.chopped(6) : fullName;
        metricByValueId[valueId] = builder.registerCounter(name, name, isTime ? "s" : "");
    }
    return metricByValueId;
}

/// Processes without a rank are numbered after the ranks. Several processes on one host can have the same
/// identity, so a repeated thread number starts another process.
void addThreads(const std::vector<ThreadIdentity>& threads, RunBuilder& builder)
{
    int maxRank = noRank;
    for (const ThreadIdentity& thread : threads)
        maxRank = std::max(maxRank, thread.rank.value_or(noRank));
    std::map<std::uint64_t, Index> nodeByHost;
    std::map<std::tuple<Index, int, int>, int> occurrenceCounts;
    std::map<std::tuple<Index, int, int>, Id> pids;
    Id lastPid = maxRank;
    for (const ThreadIdentity& thread : threads) {
        const auto [node, isNewNode] = nodeByHost.try_emplace(thread.host);
        if (isNewNode)
            node->second = builder.addNode("host-" + QString::number(thread.hostNumber));
        const int rank = thread.rank.value_or(noRank);
        const int occurrence = occurrenceCounts[{node->second, rank, thread.thread}]++;
        const auto [pid, isNewProcess] = pids.try_emplace({node->second, rank, occurrence}, rank);
        if (isNewProcess && (rank == noRank || occurrence > 0))
            pid->second = ++lastPid;
        const ThreadId id = builder.addThread(
            {node->second, pid->second, thread.thread, pid->second == rank ? rank : noRank});
        builder.setThreadCpu(id, thread.cpu);
    }
}

} // namespace

Run importRun(const MetaDb& meta, const RandomAccessFile& profileFile, const ImportContext& context)
{
    ProfileDb profileDb(profileFile, meta.identityKinds);
    RunBuilder builder(context.limiter, IdKind::ZeroBased, TopologyOrder::ByRank);
    addThreads(profileDb.getThreads(), builder);
    builder.skipGpuStreams(profileDb.getGpuStreamCount());
    const MetricDefinition& time = selectTimeMetric(meta);
    const std::vector<std::optional<MetricId>> metricByValueId = registerMetrics(meta, time, builder);
    const ContextMap contexts(meta, builder);

    std::vector<std::vector<NodeCost>> costsByMetric(std::to_underlying(*std::ranges::max(metricByValueId)) +
                                                     1);
    context.progress.addExpectedBytes(builder.getThreadCount());
    for (Index thread = 0; thread < builder.getThreadCount(); ++thread) {
        for (const ProfileDb::Value& value : profileDb.readThreadValues(thread)) {
            if (value.valueId < metricByValueId.size() && metricByValueId[value.valueId])
                contexts.appendCost(value.contextId, value.value,
                                    costsByMetric[std::to_underlying(*metricByValueId[value.valueId])]);
        }
        for (Index metric = 0; metric < costsByMetric.size(); ++metric) {
            builder.addThreadCosts(ThreadId{thread}, MetricId{metric}, CostKind::Inclusive,
                                   costsByMetric[metric]);
            costsByMetric[metric].clear();
        }
        context.progress.advance(1);
    }

    Run run = builder.build(context.progress);
    run.measurement.tool = "HPCToolkit";
    run.measurement.clock = time.name == wallClockName ? Measurement::Clock::Wall : Measurement::Clock::Cpu;
    run.measurement.samplingPeriod = 0.005;
    run.measurement.isSamplingPeriodAssumed = true;
    return run;
}

} // namespace toposcope::hpctoolkit
