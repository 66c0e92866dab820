#include "core/report/messages/thread_text.h"

#include "core/analysis/placement/node_occupancy.h"
#include "core/model/display_names.h"
#include "core/util/format.h"

#include <algorithm>
#include <optional>
#include <set>

namespace toposcope {
namespace {

QString formatNumberList(const QString& noun, const std::set<int>& numbers)
{
    if (numbers.size() > maxListedNumberCount)
        return formatCount(std::ssize(numbers), noun);
    QStringList names;
    for (const int number : numbers)
        names << QString::number(number);
    return noun + (names.size() > 1 ? "s " : " ") + formatList(names);
}

/// Returns the slots of the CPUs on which `threads` spent more than half of their time.
std::set<Index> collectOccupiedSlots(const Run& run, const NodeLayout& layout, std::span<const Index> threads)
{
    std::set<Index> slotIndices;
    for (const Index thread : threads)
        slotIndices.insert(layout.findThreadSlot(run.placement, thread, Placement::majorityShare));
    slotIndices.erase(noIndex);
    return slotIndices;
}

QString formatNodeSuffix(const Run& run, std::span<const Index> threads)
{
    const Index node = run.getThreadNode(threads.front());
    return run.getNodeCount() > 1 && node == run.getThreadNode(threads.back()) ? " of " + run.nodeNames[node]
                                                                               : QString();
}

constexpr qsizetype maxListedNameCount = 5;

class ThreadSetFormatter {
public:
    ThreadSetFormatter(const Run& run, const ThreadRoles& roles, std::span<const Index> threads,
                       Index primaryThread)
        : m_run(run), m_roles(roles), m_threads(threads),
          m_primaryThread(primaryThread == noIndex ? threads.front() : primaryThread)
    {
    }

    ThreadSetName formatThreads() const
    {
        if (m_threads.size() == 1)
            return createUniformName(formatComputeUnitName(m_run, m_roles, m_primaryThread));
        const bool areComputeThreads = m_roles.isComputeThread(m_primaryThread);
        if (areComputeThreads && m_run.getProcessCount() > 1 && coversWholeProcesses())
            return formatElements(Level::Process);
        if (std::optional<ThreadSetName> block = areComputeThreads ? formatContiguousBlock() : std::nullopt)
            return *block;
        const QString countText = formatCount(std::ssize(m_threads), "thread");
        const Index process = m_run.processByThread[m_threads.front()];
        const bool inOneProcess = process == m_run.processByThread[m_threads.back()];
        if (inOneProcess) {
            const std::vector<TopologyElement> elements = getEnclosingElements(Level::Thread);
            return {elements.size() <= maxListedNameCount
                        ? "threads " + formatElementIds(elements) + formatProcessSuffix(process)
                        : countText + formatProcessSuffix(process) + " (" + formatElementIds(elements) + ')',
                    countText + formatProcessSuffix(process), true, m_run.getProcessCount() == 1};
        }
        return {countText + " (" +
                    formatList({formatQualifiedName(m_run, {Level::Thread, m_primaryThread})},
                               std::ssize(m_threads)) +
                    ')',
                countText, true, !areProcessesSingleThreaded(m_run, m_roles)};
    }

    ThreadSetName formatElements(Level level) const
    {
        const std::vector<TopologyElement> elements = getEnclosingElements(level);
        const QString noun = level == Level::Node ? "node" : getProcessNoun(m_run);
        const QString membersText = formatMemberCount(elements);
        if (elements.size() == 1)
            return {formatQualifiedName(m_run, elements.front()) + membersText,
                    formatShortName(m_run, elements.front()), false};
        const QString countText = formatCount(std::ssize(elements), noun);
        if (const QString rankRangeText = level == Level::Process ? formatRankRange(elements) : QString();
            !rankRangeText.isEmpty())
            return {"ranks " + rankRangeText + membersText, "ranks " + rankRangeText};
        const bool namesMatchNoun = level == Level::Node || (m_run.ranks[elements.front().index] != noRank) ==
                                                                areProcessesRanks(m_run);
        const bool countsComputeUnits = level == Level::Process && areProcessesSingleThreaded(m_run, m_roles);
        if (elements.size() > maxListedNameCount || !namesMatchNoun)
            return {countText + " (" + (namesMatchNoun ? "" : "PIDs ") + formatElementIds(elements) + ')',
                    countText, true, countsComputeUnits};
        const QString names = pluralize(noun) + ' ' + formatElementIds(elements);
        const bool isShortList = elements.size() <= 3;
        return {names + membersText, isShortList ? names : countText, true,
                countsComputeUnits && !isShortList};
    }

    ThreadSetName formatMainThreads() const
    {
        if (m_threads.size() == 1) {
            const QString name =
                "the main thread" + formatProcessSuffix(m_run.processByThread[m_primaryThread]);
            const Id tid = m_run.tids[m_primaryThread];
            const bool isOrdinalTid =
                tid >= 0 && tid <= m_run.getProcessThreads(m_run.processByThread[m_primaryThread]).size();
            return {isOrdinalTid ? name : name + " (" + m_run.formatId(tid) + ')', name, false};
        }
        return {"the main threads" + formatProcessCountSuffix(),
                m_threads.size() == m_run.getProcessCount()
                    ? "the main threads"
                    : formatCount(std::ssize(m_threads), "main thread")};
    }

    ThreadSetName formatThreadIndices() const
    {
        std::set<Index> indices;
        for (const Index thread : m_threads)
            indices.insert(m_roles.indexInProcess[thread]);
        const auto teamSize = static_cast<Index>(
            m_roles.getComputeThreads(m_run.getProcessThreads(m_run.processByThread[m_primaryThread]))
                .size());
        QString name = formatIndexRange({*indices.begin(), *indices.rbegin() + 1}, teamSize);
        if (indices.size() != *indices.rbegin() + 1 - *indices.begin()) {
            QStringList numbers;
            for (const Index index : indices | std::views::take(maxListedNameCount))
                numbers << QString::number(index);
            name = "the threads at positions " + formatList(numbers, std::ssize(indices));
        }
        const bool isInAllProcesses = getEnclosingElements(Level::Process).size() == m_run.getProcessCount();
        return {name + formatProcessCountSuffix(),
                name + (isInAllProcesses ? " of each " + getProcessNoun(m_run) : formatProcessCountSuffix()),
                indices.size() > 1};
    }

    ThreadSetName formatPeerGroup() const
    {
        const Index frameId = m_roles.dominantFrameOfGroup[m_roles.peerGroupOfThread[m_primaryThread]];
        return createUniformName("the " +
                                     formatCount(std::ssize(m_threads), getComputeUnitNoun(m_run, m_roles)) +
                                     " that run " + shortenFunctionName(m_run.profile->frames[frameId].name),
                                 true);
    }

private:
    static ThreadSetName createUniformName(const QString& name, bool isPlural = false)
    {
        return {name, name, isPlural};
    }

    /// Returns the elements at `level` that contain the threads, in report order.
    std::vector<TopologyElement> getEnclosingElements(Level level) const
    {
        std::vector<TopologyElement> elements;
        for (const Index thread : m_threads) {
            if (const TopologyElement element = m_run.getAncestor(thread, level);
                elements.empty() || elements.back() != element)
                elements.push_back(element);
        }
        return elements;
    }

    qint64 countComputeThreads(const std::vector<TopologyElement>& elements) const
    {
        qint64 computeThreadCount = 0;
        for (const TopologyElement element : elements)
            computeThreadCount += std::ssize(m_roles.getComputeThreads(m_run.getElementThreads(element)));
        return computeThreadCount;
    }

    bool coversWholeProcesses() const
    {
        return countComputeThreads(getEnclosingElements(Level::Process)) == std::ssize(m_threads);
    }

    QString formatMemberCount(const std::vector<TopologyElement>& elements) const
    {
        const qint64 computeThreadCount = countComputeThreads(elements);
        if (computeThreadCount == std::ssize(elements))
            return {};
        if (computeThreadCount == 2 && m_threads.size() == 2)
            return " (both " + pluralize(getComputeUnitNoun(m_run, m_roles)) + ')';
        const QString totalText = formatCount(computeThreadCount, getComputeUnitNoun(m_run, m_roles));
        return " (" +
               (computeThreadCount == std::ssize(m_threads) ? "all "
                                                            : formatInteger(std::ssize(m_threads)) + " of ") +
               totalText + ')';
    }

    QString formatElementIds(std::vector<TopologyElement> elements) const
    {
        const qsizetype totalCount = std::ssize(elements);
        if (totalCount > maxListedNameCount) {
            const auto primaryElement =
                std::ranges::find(elements, m_run.getAncestor(m_primaryThread, elements.front().level));
            std::rotate(elements.begin(), primaryElement, primaryElement + 1);
            elements.resize(3);
        }
        QStringList names;
        for (const TopologyElement element : elements)
            names << formatElementId(m_run, element);
        std::sort(names.begin(), names.end(), [](const QString& lhs, const QString& rhs) {
            return isNaturallyLess(lhs.toUtf8(), rhs.toUtf8());
        });
        return formatList(names, totalCount);
    }

    QString formatRankRange(const std::vector<TopologyElement>& processes) const
    {
        const auto getRank = [&](TopologyElement process) { return m_run.ranks[process.index]; };
        const auto [lowest, highest] = std::ranges::minmax(processes, {}, getRank);
        const bool isRange = processes.size() > 2 && getRank(lowest) != noRank &&
                             getRank(highest) - getRank(lowest) + 1 == std::ssize(processes);
        return isRange ? QString("%1 to %2").arg(getRank(lowest)).arg(getRank(highest)) : QString();
    }

    QString formatProcessSuffix(Index process) const
    {
        return m_run.getProcessCount() > 1 ? " of " + formatShortName(m_run, {Level::Process, process})
                                           : QString();
    }

    QString formatProcessCountSuffix() const
    {
        const qint64 processCount = std::ssize(getEnclosingElements(Level::Process));
        if (processCount == 2 && m_run.getProcessCount() == 2)
            return " of both " + pluralize(getProcessNoun(m_run));
        return " of " +
               (processCount == m_run.getProcessCount() ? "all " : formatInteger(processCount) + " of the ") +
               formatCount(m_run.getProcessCount(), getProcessNoun(m_run));
    }

    static QString formatIndexRange(IndexRange indices, Index teamSize)
    {
        const QString threads = indices.size() == 1 ? "thread" : formatCount(indices.size(), "thread");
        if (indices.first == 0 || indices.last == teamSize)
            return (indices.first == 0 ? "the first " : "the last ") + threads;
        return indices.size() == 1
                   ? QString("the thread at position %1").arg(indices.first)
                   : QString("the threads at positions %1 to %2").arg(indices.first).arg(indices.last - 1);
    }

    std::optional<ThreadSetName> formatContiguousBlock() const
    {
        const Index process = m_run.processByThread[m_threads.front()];
        const auto [firstThread, lastThread] =
            std::ranges::minmax(m_threads, {}, [&](Index thread) { return m_roles.indexInProcess[thread]; });
        const IndexRange indices{m_roles.indexInProcess[firstThread], m_roles.indexInProcess[lastThread] + 1};
        if (m_threads.size() < 3 || process != m_run.processByThread[m_threads.back()] ||
            indices.size() != m_threads.size() || m_run.tids[firstThread] < 0)
            return {};
        const QString idRangeText =
            QString("threads %1 to %2").arg(m_run.tids[firstThread]).arg(m_run.tids[lastThread]);
        if (m_run.tids[lastThread] < static_cast<Id>(m_run.getProcessThreads(process).size()) + 1)
            return createUniformName(idRangeText + formatProcessSuffix(process), true);
        const QString name =
            formatIndexRange(indices, static_cast<Index>(countComputeThreads({{Level::Process, process}}))) +
            formatProcessSuffix(process);
        return ThreadSetName{name + " (" + formatElementIds(getEnclosingElements(Level::Thread)) + ')', name};
    }

    const Run& m_run;
    const ThreadRoles& m_roles;
    std::span<const Index> m_threads;
    Index m_primaryThread;
};

} // namespace

QString formatHardwareLocation(const Run& run, const ThreadRoles& roles, GroupingKind groupingKind,
                               std::span<const Index> threads)
{
    if (groupingKind == GroupingKind::SharedCores)
        return "on shared cores";
    const NodeLayout layout(run);
    const std::set<Index> threadSlots = collectOccupiedSlots(run, layout, threads);
    const auto collectUnits = [&](int HardwareTopology::Cpu::* field) {
        std::set<int> numbers;
        for (const Index slot : threadSlots)
            numbers.insert(layout.getCpus()[slot].*field);
        return numbers;
    };
    const QString nodeSuffix = formatNodeSuffix(run, threads);
    if (groupingKind == GroupingKind::Sockets)
        return "on " + formatNumberList("socket", collectUnits(&HardwareTopology::Cpu::socket)) + nodeSuffix;
    if (groupingKind == GroupingKind::NumaDomains)
        return "on " + formatNumberList("NUMA domain", collectUnits(&HardwareTopology::Cpu::numaDomain)) +
               nodeSuffix;
    const std::set<Index> usedSlots = collectOccupiedSlots(run, layout, roles.computeThreads);
    const qint64 coreCount = std::ssize(collectUnits(&HardwareTopology::Cpu::core));
    const bool areFirst = *threadSlots.begin() == *usedSlots.begin();
    if (areFirst == (*threadSlots.rbegin() == *usedSlots.rbegin()))
        return "on " + formatCount(coreCount, "neighbouring core") + nodeSuffix;
    return (areFirst ? "on the first " : "on the last ") + formatCount(coreCount, "core") + " in use" +
           nodeSuffix;
}

QString formatCpuList(const Run& run, std::span<const Index> threads)
{
    std::set<int> numbers;
    for (const Index thread : threads)
        numbers.insert(run.placement.getMostUsedCpu(thread));
    return formatNumberList("CPU", numbers) + formatNodeSuffix(run, threads);
}

QString formatCoreUsage(const Run& run, const ThreadRoles& roles)
{
    const qint64 coreCount = qint64{run.hardware.coreCount} * run.getNodeCount();
    if (coreCount == 0)
        return {};
    const std::optional<Index> occupiedCount = countOccupiedCores(run, roles);
    return (occupiedCount ? formatInteger(*occupiedCount) + " of " : QString()) +
           formatCount(coreCount, "core");
}

QString ThreadSetName::conjugateVerb(const QString& verb) const
{
    if (isPlural)
        return verb;
    return verb == u"are" ? "is" : verb == u"have" ? "has" : verb == u"do" ? "does" : verb + 's';
}

ThreadSetName formatThreadSet(const Run& run, const ThreadRoles& roles, GroupingKind groupingKind,
                              std::span<const Index> threads, Index primaryThread)
{
    const ThreadSetFormatter formatter(run, roles, threads, primaryThread);
    switch (groupingKind) {
    case GroupingKind::PeerGroup:
        return formatter.formatPeerGroup();
    case GroupingKind::Nodes:
        return formatter.formatElements(Level::Node);
    case GroupingKind::Processes:
        return formatter.formatElements(Level::Process);
    case GroupingKind::MainThreads:
        return formatter.formatMainThreads();
    case GroupingKind::ThreadIndices:
        return formatter.formatThreadIndices();
    case GroupingKind::Sockets:
    case GroupingKind::NumaDomains:
    case GroupingKind::CpuBlock:
    case GroupingKind::SharedCores: {
        const QString locationText = ' ' + formatHardwareLocation(run, roles, groupingKind, threads);
        return {formatter.formatThreads().fullText + locationText,
                formatCount(std::ssize(threads), getComputeUnitNoun(run, roles)) + locationText,
                threads.size() > 1};
    }
    default:
        const bool areMainThreads =
            !areProcessesSingleThreaded(run, roles) &&
            std::ranges::all_of(threads, [&](Index thread) { return roles.isMainThread(thread); });
        return areMainThreads ? formatter.formatMainThreads() : formatter.formatThreads();
    }
}

QString getProcessNoun(const Run& run)
{
    return areProcessesRanks(run) ? "rank" : "process";
}

QString getComputeUnitNoun(const Run& run, const ThreadRoles& roles)
{
    return areProcessesSingleThreaded(run, roles) ? getProcessNoun(run) : "thread";
}

QString formatComputeUnitName(const Run& run, const ThreadRoles& roles, Index thread)
{
    const bool representsProcess = roles.isComputeThread(thread) && areProcessesSingleThreaded(run, roles);
    return formatQualifiedName(run,
                               run.getAncestor(thread, representsProcess ? Level::Process : Level::Thread));
}

QString formatFilterError(const FilterResult& result)
{
    if (!result.error)
        return {};
    const QString& term = result.error->term;
    switch (result.error->kind) {
    case FilterError::Kind::MissingNumber:
        return QString("Give a number after \"%1\".").arg(term);
    case FilterError::Kind::UnknownMetric:
        return QString("This run has no metric \"%1\".").arg(term);
    case FilterError::Kind::MissingRanks:
        return "This report labels no ranks; try a PID.";
    default:
        return QString("This report does not say on which %1 a thread ran.")
            .arg(term == u"cpu"    ? "CPU"
                 : term == u"numa" ? "NUMA domain"
                                   : term);
    }
}

} // namespace toposcope
