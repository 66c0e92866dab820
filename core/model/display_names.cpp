#include "core/model/display_names.h"

#include "core/util/format.h"

namespace toposcope {
namespace {

bool isRank(const Run& run, TopologyElement element)
{
    return element.level == Level::Process && run.ranks[element.index] != noRank;
}

} // namespace

QString formatRowLabel(const Run& run, TopologyElement element)
{
    if (isRank(run, element) && run.ranks[element.index] != run.pids[element.index])
        return QString("Rank %1 · PID %2")
            .arg(formatElementId(run, element), run.formatId(run.pids[element.index]));
    if (element.level == Level::Thread && run.isPerProcess())
        return "Busiest thread";
    if (element.level == Level::Thread && run.ompRanks[element.index] != noRank &&
        run.ompRanks[element.index] != run.tids[element.index])
        return QString("OMP %1 · TID %2").arg(run.ompRanks[element.index]).arg(formatElementId(run, element));
    return capitalize(formatShortName(run, element));
}

QString formatElementId(const Run& run, TopologyElement element)
{
    switch (element.level) {
    case Level::Node:
        return run.nodeNames[element.index];
    case Level::Process:
        return isRank(run, element) ? QString::number(run.ranks[element.index])
                                    : run.formatId(run.pids[element.index]);
    case Level::Thread:
        return run.formatId(run.tids[element.index]);
    default:
        return run.name;
    }
}

QString getElementNoun(const Run& run, TopologyElement element)
{
    static const QStringList nouns = {"run", "node", "process", "thread"};
    return isRank(run, element) ? "rank" : nouns[static_cast<int>(element.level)];
}

QString formatShortName(const Run& run, TopologyElement element)
{
    return getElementNoun(run, element) + ' ' + formatElementId(run, element);
}

QString formatQualifiedName(const Run& run, TopologyElement element)
{
    const Index thread = run.getElementThreads(element).first;
    QString name = formatShortName(run, element);
    const TopologyElement process = run.getAncestor(thread, Level::Process);
    const bool tidIdentifiesProcess =
        run.tids[thread] == run.pids[process.index] && run.tids[thread] > run.getThreadCount();
    if (element.level == Level::Thread && run.getProcessCount() > 1 &&
        (isRank(run, process) || !tidIdentifiesProcess))
        name += " of " + formatShortName(run, process);
    if (element.level > Level::Node && run.getNodeCount() > 1)
        name += " on " + run.nodeNames[run.getThreadNode(thread)];
    return name;
}

TopologyElement getDisplayElement(const Run& run, Index thread)
{
    const TopologyElement process = run.getAncestor(thread, Level::Process);
    return run.getElementThreads(process).size() == 1 && run.getProcessCount() > 1
               ? process
               : TopologyElement{Level::Thread, thread};
}

QString getRoleName(ThreadRole role)
{
    static const QStringList names = {"worker", "main", "helper"};
    return names[static_cast<int>(role)];
}

QString formatRunShape(const Run& run)
{
    return formatCount(run.getNodeCount(), "node") + ", " + formatCount(run.getProcessCount(), "process") +
           ", " + formatCount(run.getObservedThreadCount(), "thread");
}

QString formatRunTitle(const Report& report, const Run& run)
{
    return report.runs.size() > 1 ? report.title + ", " + run.name : report.title;
}

} // namespace toposcope
