#include "ui/models/topology_columns.h"

#include "core/model/display_names.h"
#include "core/util/format.h"

#include <cmath>
#include <set>

namespace toposcope {
namespace {

constexpr Index minCachedThreadCount = 256;

template <typename Value, typename Compute>
Value getOrCompute(QHash<quint64, Value>& cache, int column, IndexRange threads, const Compute& compute)
{
    if (threads.size() < minCachedThreadCount)
        return compute();
    // Key by thread range, which a single node or process shares with the run. Each value fits in 25 bits.
    const quint64 key = static_cast<quint64>(column) << 50U | quint64{threads.first} << 25U | threads.size();
    const auto it = cache.constFind(key);
    return it != cache.cend() ? *it : *cache.insert(key, compute());
}

} // namespace

void TopologyColumns::setSnapshot(const ViewSnapshot& snapshot)
{
    m_snapshot = snapshot;
    m_maxValueCache.clear();
    m_summaryCache.clear();
    // The scale extends well beyond the outlier threshold, so that noise has short bars.
    const double minRange =
        4 * defaultRelativeThreshold * (snapshot.showsChange() ? snapshot.analysis->balance.max : 1);
    m_maxNegativeDeviation = minRange / 4;
    m_maxPositiveDeviation = minRange;
    for (const Index thread : snapshot.getRun().getThreads()) {
        if (snapshot.getOutlierClass(thread) == OutlierClass::Normal)
            continue;
        const double deviation = computeDeviation(thread);
        m_maxNegativeDeviation = -deviation > m_maxNegativeDeviation ? -deviation : m_maxNegativeDeviation;
        m_maxPositiveDeviation = deviation > m_maxPositiveDeviation ? deviation : m_maxPositiveDeviation;
    }
}

double TopologyColumns::computeDeviation(Index thread) const
{
    const double excess = m_snapshot.outliers->getRelativeExcess(*m_snapshot.column, thread);
    return std::isnan(excess) || m_snapshot.showsChange()
               ? (*m_snapshot.column)[thread] - m_snapshot.outliers->peerMedians[thread]
               : excess;
}

std::pair<double, double> TopologyColumns::getDeviationBar(TopologyElement element) const
{
    const double deviation = getNumericValue(element, Deviation);
    const double span = m_maxNegativeDeviation + m_maxPositiveDeviation;
    if (std::isnan(deviation) || !(span > 0))
        return {noValue, noValue};
    return {m_maxNegativeDeviation / span, std::clamp((m_maxNegativeDeviation + deviation) / span, 0.0, 1.0)};
}

const Column* TopologyColumns::findMetricColumn(int column) const
{
    if (column >= FirstMetric)
        return &m_snapshot.getRun().columns[static_cast<std::size_t>(column - FirstMetric)];
    return column == SelectedMetric ? m_snapshot.column
           : column == Change       ? m_snapshot.change.get()
                                    : nullptr;
}

QString TopologyColumns::getKey(int column) const
{
    static const QStringList keys = {"id", "chosen", "distance", "change", "cpu", "processes", "threads"};
    return column < FirstMetric ? keys[column] : findMetricColumn(column)->metric.key;
}

QString TopologyColumns::getTitle(int column) const
{
    static const QStringList titles = {"ID", "", "vs peers", "", "CPU", "Processes", "Threads"};
    const Column* metric = findMetricColumn(column);
    if (metric && metric == m_snapshot.change.get())
        return m_snapshot.analysis->primaryMetric->metric.key == toposcope::metric::usefulTime
                   ? "Δ useful (s)"
                   : "Δ active (s)";
    return metric ? metric->metric.formatTitle() : titles[column];
}

QString TopologyColumns::getHelpText(int column) const
{
    if (const Column* metric = findMetricColumn(column))
        return metric->metric.description + " A node or process shows the largest value of its threads.";
    if (column == Deviation)
        return "The distance from the peers' median. A node or process shows that of its highest thread, "
               "or after \"min\" that of its lowest, if only that stands out.";
    if (column == Cpu)
        return "Where a thread ran most, by the operating system's number. \"+2\" counts its other CPUs.";
    return column == Name
               ? "Node, process and thread. A third click on a heading restores the report's order."
               : "As observed.";
}

bool TopologyColumns::isApplicable(int column) const
{
    const Column* metric = findMetricColumn(column);
    if (column == Change)
        return metric && metric != m_snapshot.column;
    if (column == Cpu)
        return m_snapshot.getRun().placement.isKnown();
    return column == SelectedMetric || metric != m_snapshot.column;
}

double TopologyColumns::getNumericValue(TopologyElement element, int column) const
{
    const Run& run = m_snapshot.getRun();
    const IndexRange threads = run.getElementThreads(element);
    if (const Column* metric = findMetricColumn(column))
        return getOrCompute(m_maxValueCache, column, threads,
                            [&] { return metric->computeMaximum(threads); });
    if (column == Deviation)
        return computeDeviation(getRepresentativeThread(element));
    if (column == Cpu) {
        const int cpu = element.level == Level::Node ? noCpu : run.placement.getMostUsedCpu(threads.first);
        return cpu == noCpu ? noValue : cpu;
    }
    if (column == Processes && element.level == Level::Node)
        return run.getNodeProcesses(element.index).size();
    return column == Threads && element.level != Level::Thread && !run.isPerProcess() ? threads.size()
                                                                                      : noValue;
}

QString TopologyColumns::formatCell(TopologyElement element, int column) const
{
    if (column == Name)
        return element.level == Level::Thread && m_snapshot.getRun().isPerProcess()
                   ? formatRowLabel(m_snapshot.getRun(), element)
                   : capitalize(formatShortName(m_snapshot.getRun(), element));
    if (column == Cpu)
        return formatCpuList(element);
    if (column == Deviation)
        return (isRepresentedByLowOutlier(element) ? "min " : "") +
               formatPeerDeviation(m_snapshot, getRepresentativeThread(element));
    const double value = getNumericValue(element, column);
    const Column* metric = findMetricColumn(column);
    if (std::isnan(value))
        return {};
    if (!metric)
        return formatInteger(std::llround(value));
    const int decimals =
        selectDecimalCount(metric->metric.kind == Metric::Kind::Custom ? getNumericValue({}, column)
                                                                       : getNumericValue({}, FirstMetric));
    const bool isChange =
        metric == m_snapshot.change.get() || (column == SelectedMetric && m_snapshot.showsChange());
    const IndexRange threads = m_snapshot.getRun().getElementThreads(element);
    const bool isEstimated =
        column == SelectedMetric && threads.size() == 1 && m_snapshot.isEstimated(threads.first);
    return (isEstimated ? "≈" : "") +
           (isChange ? formatSignedFixed(value, decimals) : formatFixed(value, decimals));
}

QString TopologyColumns::formatSecondaryId(TopologyElement element) const
{
    const Run& run = m_snapshot.getRun();
    if (element.level == Level::Process && run.ranks[element.index] != noRank &&
        run.ranks[element.index] != run.pids[element.index])
        return "PID " + run.formatId(run.pids[element.index]);
    const bool hasOmpRank = element.level == Level::Thread && run.ompRanks[element.index] != noRank &&
                            run.ompRanks[element.index] != run.tids[element.index];
    return hasOmpRank ? "OMP " + QString::number(run.ompRanks[element.index]) : QString();
}

/// Returns a range if the CPUs of `element` are contiguous, and otherwise the first CPU and the number of
/// others.
QString TopologyColumns::formatCpuList(TopologyElement element) const
{
    const Placement& placement = m_snapshot.getRun().placement;
    const IndexRange threads = m_snapshot.getRun().getElementThreads(element);
    if (element.level < Level::Process || threads.size() > 4 * minCachedThreadCount)
        return {};
    std::set<int> cpus;
    for (const Index thread : threads) {
        if (placement.getMostUsedCpu(thread) != noCpu)
            cpus.insert(placement.getMostUsedCpu(thread));
    }
    if (cpus.empty())
        return {};
    QString first = QString::number(*cpus.begin());
    if (const std::size_t cpuCount = placement.getCpuShares(threads.first).size();
        threads.size() == 1 && cpuCount > 1)
        return first + " +" + QString::number(cpuCount - 1);
    if (cpus.size() == 1)
        return first;
    const bool isContiguous = *cpus.rbegin() - *cpus.begin() + 1 == std::ssize(cpus);
    return isContiguous ? first + "–" + QString::number(*cpus.rbegin())
                        : first + " +" + QString::number(cpus.size() - 1);
}

Index TopologyColumns::getRepresentativeThread(TopologyElement element) const
{
    return element.level == Level::Thread ? element.index : getSummary(element).representativeThread;
}

bool TopologyColumns::isRepresentedByLowOutlier(TopologyElement element) const
{
    const Index threads = m_snapshot.getRun().getElementThreads(element).size();
    return threads > 1 && m_snapshot.getOutlierClass(getRepresentativeThread(element)) == OutlierClass::Low &&
           getOutlierCount(element) < threads;
}

Index TopologyColumns::getOutlierCount(TopologyElement element) const
{
    return getSummary(element).outlierCount;
}

TopologyColumns::Summary TopologyColumns::getSummary(TopologyElement element) const
{
    const IndexRange threads = m_snapshot.getRun().getElementThreads(element);
    return getOrCompute(m_summaryCache, 0, threads, [&] { return computeSummary(threads); });
}

/// Selects the representative thread: a high outlier, or else an underloaded thread, or else the highest
/// normal thread.
TopologyColumns::Summary TopologyColumns::computeSummary(IndexRange threads) const
{
    Summary summary{threads.first};
    std::pair<int, double> bestKey{-1, 0};
    for (const Index thread : threads) {
        const OutlierClass outlierClass = m_snapshot.getOutlierClass(thread);
        const double deviation = (*m_snapshot.column)[thread] - m_snapshot.outliers->peerMedians[thread];
        const int priority = isHighOutlier(outlierClass)         ? 2
                             : outlierClass == OutlierClass::Low ? 1
                             : std::isnan(deviation)             ? -1
                                                                 : 0;
        if (const std::pair candidate{priority, outlierClass == OutlierClass::Low ? -deviation : deviation};
            candidate > bestKey) {
            bestKey = candidate;
            summary.representativeThread = thread;
        }
        summary.outlierCount += outlierClass != OutlierClass::Normal ? 1 : 0;
    }
    return summary;
}

} // namespace toposcope
