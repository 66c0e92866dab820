#include "core/model/run.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace toposcope {

double Column::computeMaximum(IndexRange threads) const
{
    constexpr double lowest = std::numeric_limits<double>::lowest();
    // Four independent maxima avoid a dependency chain between comparisons.
    std::array laneMaxima = {lowest, lowest, lowest, lowest};
    Index thread = threads.first;
    for (; thread + 4 <= threads.last; thread += 4) {
        for (Index lane = 0; lane < 4; ++lane)
            laneMaxima[lane] = std::max(laneMaxima[lane], values[thread + lane]);
    }
    for (; thread < threads.last; ++thread)
        laneMaxima[0] = std::max(laneMaxima[0], values[thread]);
    const double result = std::ranges::max(laneMaxima);
    return result == lowest ? noValue : result;
}

Index Run::getElementCount(Level level) const
{
    switch (level) {
    case Level::Node:
        return getNodeCount();
    case Level::Process:
        return getProcessCount();
    case Level::Thread:
        return getThreadCount();
    default:
        return 1;
    }
}

IndexRange Run::getElementThreads(TopologyElement element) const
{
    switch (element.level) {
    case Level::Node:
        return {processOffsets[nodeOffsets[element.index]], processOffsets[nodeOffsets[element.index + 1]]};
    case Level::Process:
        return getProcessThreads(element.index);
    case Level::Thread:
        return {element.index, element.index + 1};
    default:
        return getThreads();
    }
}

TopologyElement Run::getAncestor(Index thread, Level level) const
{
    switch (level) {
    case Level::Node:
        return {level, getThreadNode(thread)};
    case Level::Process:
        return {level, processByThread[thread]};
    case Level::Thread:
        return {level, thread};
    default:
        return {};
    }
}

const Column* Run::findColumn(QStringView key) const
{
    const auto it =
        std::ranges::find_if(columns, [&](const Column& column) { return column.metric.key == key; });
    return it == columns.end() ? nullptr : &*it;
}

QString Run::formatId(Id id) const
{
    return id >= 0 ? QString::number(id) : idNames.at(-id - 1);
}

} // namespace toposcope
