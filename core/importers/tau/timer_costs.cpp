#include "core/importers/tau/timer_costs.h"

#include "core/importers/tau/timer_names.h"

#include <map>

namespace toposcope::tau {
namespace {

constexpr double secondsPerMicrosecond = 1e-6;

/// The properties of a timer, computed once for all threads.
struct TimerInfo {
    /// For a flat timer, or a sample that was taken in a thread wrapper.
    Frame frame = {};

    /// For a call path, the longer path from which it continues, if there is exactly one.
    Index parentPath = noIndex;
    std::optional<FrameId> frameId = {};

    bool isRoot = false;
    bool isOpenMp = false;
    bool isProgressLoop = false;
};

/// The properties that each value of a timer needs, stored apart from `TimerInfo` for cache locality.
struct TimerLink {
    Timer::Kind kind = Timer::Kind::Other;
    /// For a call path, the flat timer in which it ends. For a sample, its thread wrapper.
    Index flatTimer = noIndex;
    CallNodeId node = CallNodeId::None;
};

/// Determines what the time outside a thread's timers is.
enum class ThreadKind { Program, OpenMpWorker, Progress };

/// The flat timers hold each cost exactly once. Call paths divide the cost of the flat timer in which they
/// end, and samples divide the time of a thread wrapper.
class TimerCostImporter {
public:
    TimerCostImporter(const TimerTable& timers, RunBuilder& builder)
        : m_timers(timers), m_builder(builder), m_infos(timers.size()), m_links(timers.size()),
          m_pathSums(timers.size()), m_flatValues(timers.size())
    {
        for (Index timer = 0; timer < timers.size(); ++timer) {
            TimerInfo& info = m_infos[timer];
            m_links[timer].kind = timers[timer].kind;
            if (timers[timer].kind == Timer::Kind::Flat) {
                info.frame = describeTimer(timers[timer]);
                info.isRoot = timers[timer].name == rootTimerName;
                info.isOpenMp = isOpenMpTimer(timers[timer]);
                info.isProgressLoop = isProgressLoop(info.frame);
            } else if (timers[timer].kind == Timer::Kind::CallPath) {
                m_links[timer].flatTimer = findFlatTimer(splitCallPath(timers[timer]).back());
            } else if (timers[timer].kind == Timer::Kind::Sample) {
                const Index context = findFlatTimer(parseSampleContext(timers[timer]));
                if (context != noIndex && isThreadWrapper(timers[context])) {
                    info.frame = describeSample(timers[timer]);
                    m_links[timer].flatTimer = context;
                }
            }
        }
        linkCallPaths();
    }

    ThreadKind classifyThread(const ThreadRecord& thread, std::span<const TimerValue> times) const
    {
        const auto hasTimer = [&](bool TimerInfo::* trait) {
            return std::ranges::any_of(times,
                                       [&](const TimerValue& time) { return m_infos[time.timer].*trait; });
        };
        if (thread.id.thread == 0)
            return ThreadKind::Program;
        if (hasTimer(&TimerInfo::isOpenMp))
            return ThreadKind::OpenMpWorker;
        return hasTimer(&TimerInfo::isProgressLoop) ? ThreadKind::Progress : ThreadKind::Program;
    }

    /// Reports `values` times `scale` as the costs of `thread` in `metric`.
    void addCosts(ThreadId thread, ThreadKind threadKind, MetricId metric, std::span<const TimerValue> values,
                  double scale)
    {
        m_costs.clear();
        m_samplesByWrapper.clear();
        m_pathValues.clear();
        for (const auto& [timer, value] : values) {
            const TimerLink& link = m_links[timer];
            if (value <= 0 || link.flatTimer == noIndex)
                continue;
            if (link.kind == Timer::Kind::CallPath) {
                m_pathSums[link.flatTimer] += value;
                m_pathValues.push_back({timer, value});
            } else if (metric == MetricId::Time) {
                m_samplesByWrapper[link.flatTimer].push_back({timer, value});
            }
        }
        for (const auto& [timer, value] : values) {
            if (m_links[timer].kind == Timer::Kind::Flat && (value > 0 || metric != MetricId::Time))
                addFlatTimer(timer, threadKind, value);
        }
        for (const auto& [timer, value] : m_pathValues) {
            const TimerLink& link = m_links[timer];
            const double flatValue = m_flatValues[link.flatTimer];
            const double pathSum = m_pathSums[link.flatTimer];
            if (flatValue > 0)
                m_costs.push_back({link.node == CallNodeId::None ? internPathNode(timer) : link.node,
                                   flatValue < pathSum ? value * (flatValue / pathSum) : value});
        }
        for (const auto& [timer, value] : values) {
            const Index flatTimer = m_links[timer].flatTimer == noIndex ? timer : m_links[timer].flatTimer;
            m_pathSums[flatTimer] = m_flatValues[flatTimer] = 0;
        }
        for (NodeCost& cost : m_costs)
            cost.value *= scale;
        m_builder.addThreadCosts(thread, metric, CostKind::Exclusive, m_costs);
    }

    bool usesSamples() const { return m_usesSamples; }

private:
    Index findFlatTimer(std::string_view name) const
    {
        const Index timer = m_timers.find(name);
        return timer != noIndex && m_timers[timer].kind == Timer::Kind::Flat ? timer : noIndex;
    }

    /// TAU_CALLPATH_DEPTH keeps only the last timers of a path. "b => c" continues "a => b" if no other
    /// path ends in b.
    void linkCallPaths()
    {
        using Names = std::vector<std::string_view>;
        std::map<Names, Index> pathBySuffix; // `noIndex` if several paths have the suffix
        std::vector<std::pair<Index, Names>> paths;
        std::size_t maxDepth = 0;
        for (Index timer = 0; timer < m_timers.size(); ++timer) {
            if (m_timers[timer].kind == Timer::Kind::CallPath)
                maxDepth = std::max(maxDepth,
                                    paths.emplace_back(timer, splitCallPath(m_timers[timer])).second.size());
        }
        for (const auto& [timer, names] : paths) {
            if (names.size() + 1 < maxDepth)
                continue;
            const auto [entry, isNew] = pathBySuffix.try_emplace(
                Names(names.end() - static_cast<qsizetype>(maxDepth - 1), names.end()), timer);
            entry->second = isNew ? timer : noIndex;
        }
        for (const auto& [timer, names] : paths) {
            if (const auto it = pathBySuffix.find(Names(names.begin(), names.end() - 1));
                it != pathBySuffix.end())
                m_infos[timer].parentPath = it->second;
        }
    }

    void addFlatTimer(Index timer, ThreadKind threadKind, double value)
    {
        const TimerInfo& info = m_infos[timer];
        if (threadKind == ThreadKind::OpenMpWorker && info.isRoot)
            return addRootCost({"(idle between parallel regions)", "OpenMP", {}, Activity::OpenMp}, value);
        if (threadKind == ThreadKind::Progress && !isWaiting(info.frame.activity)) {
            Frame frame = info.isRoot ? Frame{"(progress thread)", {}} : info.frame;
            frame.activity = Activity::Background;
            return addRootCost(std::move(frame), value);
        }
        if (!m_samplesByWrapper.empty() && m_samplesByWrapper.contains(timer))
            value -= addSamples(timer, m_samplesByWrapper.extract(timer).mapped(), value);
        m_flatValues[timer] += value;
        // Less than this is the rounding of the printed values.
        constexpr double minRemainderFraction = 1e-12;
        if (const double remainder = value - std::min(std::max(value, 0.0), m_pathSums[timer]);
            std::abs(remainder) > minRemainderFraction * std::abs(value))
            m_costs.push_back({getRootNode(timer), remainder});
    }

    void addRootCost(Frame frame, double value)
    {
        m_costs.push_back(
            {m_builder.internCallNode(CallNodeId::None, m_builder.internFrame(std::move(frame))), value});
    }

    /// Returns the part of `wrapperTime` that is attributed to `samples`. The timer is exact, and the samples
    /// only divide it, because TAU may drop half of one rank's samples. Samples that cover less than a
    /// quarter of it are not extrapolated.
    double addSamples(Index wrapper, const std::vector<TimerValue>& samples, double wrapperTime)
    {
        const double sampledTime =
            std::ranges::fold_left(samples | std::views::transform(&TimerValue::value), 0.0, std::plus());
        const double attributedTime = sampledTime < wrapperTime / 4 ? sampledTime : wrapperTime;
        for (const TimerValue& sample : samples)
            m_costs.push_back(
                {getSampleNode(wrapper, sample.timer), sample.value / sampledTime * attributedTime});
        m_usesSamples = true;
        return attributedTime;
    }

    FrameId getFrameId(Index flatTimer)
    {
        TimerInfo& info = m_infos[flatTimer];
        if (!info.frameId)
            info.frameId = m_builder.internFrame(info.frame);
        return *info.frameId;
    }

    CallNodeId getRootNode(Index flatTimer)
    {
        CallNodeId& node = m_links[flatTimer].node;
        if (node == CallNodeId::None)
            node = m_builder.internCallNode(CallNodeId::None, getFrameId(flatTimer));
        return node;
    }

    /// A sample names one line. Its function extends from the first sampled line to the last.
    CallNodeId getSampleNode(Index wrapper, Index sample)
    {
        const TimerInfo& info = m_infos[sample];
        CallNodeId& node = m_links[sample].node;
        if (node == CallNodeId::None) {
            Frame function = info.frame;
            function.source.firstLine = function.source.lastLine = 0;
            const FrameId frame = m_builder.internFrame(std::move(function));
            m_builder.extendSourceRange(
                frame, {info.frame.source.file, info.frame.source.firstLine, info.frame.source.firstLine});
            node = m_builder.internCallNode(getRootNode(wrapper), frame, CallKind::Indirect);
        }
        return node;
    }

    CallNodeId internPathNode(Index path)
    {
        // Ascends to the first path that has a node or no parent. Clearing the links ends recursive cycles.
        std::vector<Index> chain = {path};
        Index parent = noIndex;
        while ((parent = std::exchange(m_infos[chain.back()].parentPath, noIndex)) != noIndex &&
               m_links[parent].node == CallNodeId::None)
            chain.push_back(parent);
        CallNodeId node = parent == noIndex ? CallNodeId::None : m_links[parent].node;
        for (const Index timer : std::views::reverse(chain)) {
            const std::vector<std::string_view> names = splitCallPath(m_timers[timer]);
            for (const std::string_view name :
                 std::span(names).last(node == CallNodeId::None ? names.size() : 1)) {
                if (const Index flatTimer = findFlatTimer(name); flatTimer != noIndex)
                    node = m_builder.internCallNode(node, getFrameId(flatTimer));
            }
            m_links[timer].node = node;
        }
        return node;
    }

    const TimerTable& m_timers;
    RunBuilder& m_builder;
    std::vector<TimerInfo> m_infos;
    std::vector<TimerLink> m_links;
    bool m_usesSamples = false;

    // The current thread's values of the current metric.
    std::vector<NodeCost> m_costs;
    std::vector<TimerValue> m_pathValues;
    std::vector<double> m_pathSums;   ///< by flat timer
    std::vector<double> m_flatValues; ///< by flat timer, less what was attributed to other frames
    std::map<Index, std::vector<TimerValue>> m_samplesByWrapper;
};

} // namespace

void importTimerCosts(const Trial& trial, RunBuilder& builder)
{
    const MetricList& metrics = trial.metrics;
    const MetricId visits = builder.registerCounter("visits", "Visits", {});
    std::vector<std::tuple<std::size_t, MetricId, double>> importedMetrics = {
        {metrics.timeIndex, MetricId::Time, secondsPerMicrosecond}};
    for (const auto& [index, rawName] : std::views::enumerate(metrics.names)) {
        const QString name = escapeUnprintable(rawName);
        const bool isTime = MetricList::isCpuClock(name);
        if (std::cmp_not_equal(index, metrics.timeIndex) && !MetricList::isWallClock(name))
            importedMetrics.emplace_back(index, builder.registerCounter(name, name, isTime ? "s" : ""),
                                         isTime ? secondsPerMicrosecond : 1);
    }

    TimerCostImporter importer(trial.timers, builder);
    for (Index index = 0; index < trial.threads.size(); ++index) {
        const ThreadRecord& thread = trial.threads[index];
        const ThreadKind threadKind = importer.classifyThread(thread, thread.getValues(metrics.timeIndex));
        for (const auto& [metricIndex, metric, scale] : importedMetrics) {
            if (metric == MetricId::Time || !thread.getValues(metricIndex).empty())
                importer.addCosts(ThreadId{index}, threadKind, metric, thread.getValues(metricIndex), scale);
        }
        importer.addCosts(ThreadId{index}, threadKind, visits, thread.callCounts, 1);
    }
    if (importer.usesSamples())
        builder.getDiagnostics().addNote(
            "Outside TAU's timers, the time of each function is an estimate from samples.");
}

} // namespace toposcope::tau
