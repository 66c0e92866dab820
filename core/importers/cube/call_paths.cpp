#include "core/importers/cube/call_paths.h"

#include "core/io/file_system.h"
#include "core/io/profile_limits.h"

#include <QRegularExpression>
#include <QSet>

namespace toposcope::cube {
namespace {

bool isMeasurementRegion(const Region& region)
{
    return region.paradigm == u"measurement" || region.paradigm == u"measurement_system";
}

/// Returns true for the root that Score-P adds around a program that has no instrumented `main`.
bool isMpiRoot(const Region& region)
{
    return region.name == u"PARALLEL" && region.paradigm == u"mpi";
}

/// Returns true for the root of the OpenMP tasks. Since Score-P 7.0 it is a child of the program's root,
/// whose inclusive time does not contain it.
bool isTaskRoot(const Anchor& anchor, const CallPath& path)
{
    const Region& region = anchor.regions[path.region];
    return region.name == u"TASKS" && (path.parent == noIndex || region.role == u"artificial");
}

Activity classifyOpenMpRegion(const Region& region)
{
    static const QStringList waitingRoles = {"barrier", "implicit barrier", "critical", "ordered", "taskwait",
                                             "flush",   "wrapper"};
    static const QRegularExpression waitingName(
        R"(^(!\$omp (i?barrier|implicit barrier|critical|ordered|taskwait|flush)( @|$)|omp_\w+_lock$))");
    const bool hasRole = !region.role.isEmpty() && region.role != u"unknown";
    if (hasRole ? region.role == u"atomic" : region.name.startsWith(u"!$omp atomic"))
        return Activity::Atomic;
    const bool isWait = hasRole ? waitingRoles.contains(region.role) : region.name.contains(waitingName);
    return isWait ? Activity::OpenMp : Activity::Compute;
}

Activity classifyRegion(const Region& region, bool isRoot)
{
    static const QStringList programParadigms = {"compiler", "user",    "cuda",  "hip",
                                                 "opencl",   "openacc", "kokkos"};
    if (isMeasurementRegion(region))
        return isRoot ? Activity::Compute : Activity::Background;
    if (region.role == u"artificial" || isMpiRoot(region) || programParadigms.contains(region.paradigm))
        return Activity::Compute;
    if (region.paradigm == u"mpi")
        return classifyFrame(region.name, {}) == Activity::Startup ? Activity::Startup : Activity::Mpi;
    if (region.paradigm == u"openmp" || region.name.startsWith(u"!$omp"))
        return classifyOpenMpRegion(region);
    if (region.paradigm == u"pthread")
        return Activity::Lock;
    if (region.paradigm == u"io")
        return Activity::Io;
    return classifyFrame(region.name, {});
}

Frame createFrame(const Region& region, bool isRoot)
{
    Frame frame{region.name, {}, region.source, classifyRegion(region, isRoot)};
    if (isMpiRoot(region))
        frame.name = "(uninstrumented code)";
    else if (isMeasurementRegion(region))
        frame.module = isRoot ? "uninstrumented code" : "Score-P";
    else if (region.paradigm == u"mpi")
        frame.module = "MPI";
    else if (frame.activity == Activity::OpenMp || frame.activity == Activity::Atomic)
        frame.module = "OpenMP";
    return frame;
}

MetricId registerCounter(const MetricDefinition& definition, RunBuilder& builder)
{
    // Score-P labels some metrics with their identifiers.
    const QString label = definition.label.startsWith(u"bytes_")
                              ? "Bytes " + definition.label.mid(6).replace('_', ' ')
                              : definition.label;
    const QString unit = definition.unit.toLower();
    return builder.registerCounter(definition.name, label,
                                   unit == u"occ" || unit == u"#" ? QString()
                                   : unit == u"sec"               ? "s"
                                   : unit.startsWith(u"byte")     ? "bytes"
                                                                  : definition.unit);
}

class CallPathImporter {
public:
    CallPathImporter(const Container& container, const Anchor& anchor, RunBuilder& builder)
        : m_container(container), m_anchor(anchor), m_builder(builder)
    {
        const bool hasTaskTree = std::ranges::any_of(
            anchor.callPaths, [&](const CallPath& path) { return isTaskRoot(anchor, path); });
        std::vector<bool> isInTaskTree;
        for (const CallPath& path : anchor.callPaths) {
            const QString& role = anchor.regions[path.region].role;
            isInTaskTree.push_back(isTaskRoot(anchor, path) ||
                                   (path.parent != noIndex && isInTaskTree[path.parent]));
            m_isTaskStub.push_back(hasTaskTree && !isInTaskTree.back() && path.parent != noIndex &&
                                   (role == u"task" || role == u"task untied" || role == u"untied task"));
            m_nodeByPath.push_back(internPath(path));
        }
    }

    /// Adds `weight` times the rows of `definition` to the time.
    void addTimeRows(const MetricDefinition& definition, double weight)
    {
        const auto rows = std::make_shared<MetricRows>(m_container, m_anchor, definition);
        if (definition.name == u"time" && definition.isInclusive)
            enableZeroCheck(*rows);
        for (Index row = 0; row < rows->size(); ++row) {
            const Index path = rows->getCallPath(row);
            const Index parent = m_anchor.callPaths[path].parent;
            // A stub in the main tree repeats the time of a task, which is counted in the task tree.
            if (!m_isTaskStub[path]) {
                const bool isInclusive =
                    definition.isInclusive && (parent == noIndex || !m_isTaskStub[parent]);
                m_builder.addCostRow(m_nodeByPath[path], MetricId::Time,
                                     isInclusive ? CostKind::Inclusive : CostKind::Exclusive,
                                     {rows, row, weight});
            } else if (definition.isInclusive && !m_isTaskStub[parent]) {
                m_builder.addCostRow(m_nodeByPath[parent], MetricId::Time, CostKind::Exclusive,
                                     {rows, row, -weight});
            }
        }
    }

    /// Returns false if `definition` has no rows.
    bool addCounterRows(const MetricDefinition& definition)
    {
        const auto rows = std::make_shared<const MetricRows>(m_container, m_anchor, definition);
        if (rows->size() == 0)
            return false;
        const MetricId metricId = registerCounter(definition, m_builder);
        for (Index row = 0; row < rows->size(); ++row)
            m_builder.addCostRow(m_nodeByPath[rows->getCallPath(row)], metricId,
                                 definition.isInclusive ? CostKind::Inclusive : CostKind::Exclusive,
                                 {rows, row});
        return true;
    }

private:
    /// The inclusive time of a call path is at least that of its longest visit. Without that metric, a few
    /// visits may each be shorter than a tick of a microsecond clock, but not hundreds of them.
    void enableZeroCheck(MetricRows& timeRows) const
    {
        constexpr double maxUntimedVisitCount = 256;
        for (const auto& [name, valueType, maxSumAtZeros] :
             {std::tuple<QStringView, QStringView, double>(u"max_time", u"MAXDOUBLE", 0),
              {u"visits", u"UINT64", maxUntimedVisitCount}}) {
            const MetricDefinition* metric = m_anchor.findMetric(name);
            if (metric && metric->valueType == valueType && m_container.findMember(metric->id + ".data"))
                return timeRows.setZeroCheck(
                    std::make_unique<const MetricRows>(m_container, m_anchor, *metric), maxSumAtZeros);
        }
    }

    CallNodeId internPath(const CallPath& path)
    {
        const Region& region = m_anchor.regions[path.region];
        if (path.parent == noIndex || isTaskRoot(m_anchor, path))
            return m_builder.internCallNode(CallNodeId::None,
                                            m_builder.internFrame(createFrame(region, true)));
        const CallNodeId parent = m_nodeByPath[path.parent];
        if (m_builder.getFrame(m_builder.getCallNode(parent).frame).activity == Activity::Startup) {
            Frame frame = createFrame(region, false);
            frame.activity = Activity::Startup;
            return m_builder.internCallNode(parent, m_builder.internFrame(std::move(frame)));
        }
        std::optional<FrameId>& frame = m_frameByRegion[path.region];
        if (!frame)
            frame = m_builder.internFrame(createFrame(region, false));
        return m_builder.internCallNode(parent, *frame);
    }

    const Container& m_container;
    const Anchor& m_anchor;
    RunBuilder& m_builder;
    std::vector<std::optional<FrameId>> m_frameByRegion{m_anchor.regions.size()};
    std::vector<CallNodeId> m_nodeByPath;
    std::vector<bool> m_isTaskStub;
};

} // namespace

void importCallPaths(const Container& container, const Anchor& anchor, RunBuilder& builder)
{
    const MetricDefinition* time = anchor.findMetric(u"time");
    if (!time)
        throw ReadError("the profile has no metric named time; open the profile.cubex that Score-P wrote");
    CallPathImporter importer(container, anchor, builder);
    importer.addTimeRows(*time, 1);
    // Scalasca also attributes the main thread's serial code to its idle workers, which would look busy.
    if (const MetricDefinition* idleTime = anchor.findMetric(u"omp_idle_threads"))
        importer.addTimeRows(*idleTime, -1);

    QSet<QString> importedIds;
    for (const MetricDefinition& metric : anchor.metrics) {
        if (metric.isSubmetric || metric.name == u"time" || !MetricRows::isSummable(metric) ||
            importedIds.contains(metric.id) || !container.findMember(metric.id + ".data"))
            continue;
        if (importedIds.size() == limits::maxCounterCount)
            return builder.getDiagnostics().addNote(
                QString("Left out the further metrics after the first %1.").arg(limits::maxCounterCount));
        if (importer.addCounterRows(metric))
            importedIds << metric.id;
    }
}

QString findProgramName(const Anchor& anchor)
{
    for (const CallPath& path : anchor.callPaths) {
        const Region& region = anchor.regions[path.region];
        if (path.parent == noIndex && isMeasurementRegion(region) && !isTaskRoot(anchor, path) &&
            region.name != u"THREADS")
            return getFileName(region.name);
    }
    return {};
}

} // namespace toposcope::cube
