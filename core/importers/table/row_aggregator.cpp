#include "core/importers/table/row_aggregator.h"

#include "core/importers/table/regions.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

constexpr Index regionMaskWidth = 32;
constexpr Id unknownId = std::numeric_limits<Id>::min();

template <typename Cell>
const Cell* getElementOrNull(const std::vector<Cell>& cells, Index index)
{
    return index < cells.size() ? &cells[index] : nullptr;
}

const RowAggregator::StepCell* findCell(const RowAggregator::Sums& sums, Index step, Index worker)
{
    const std::vector<RowAggregator::StepCell>* cells = getElementOrNull(sums.steps, step);
    return cells ? getElementOrNull(*cells, worker) : nullptr;
}

} // namespace

RowAggregator::RowAggregator(AggregationLayout layout, ResourceLimiter& limiter, qint64 line)
    : m_layout(std::move(layout)), m_limiter(limiter)
{
    limiter.reserveRun(line);
    adoptLayout(AggregationLayout(m_layout));
}

void RowAggregator::adoptLayout(const AggregationLayout& layout)
{
    m_slots.clear();
    for (const AggregationLayout::Column& column : layout.columns) {
        const auto it =
            std::ranges::find(m_layout.columns, column.metric.key,
                              [](const auto& existingColumn) { return existingColumn.metric.key; });
        if (it != m_layout.columns.end() && it->metric.unit != column.metric.unit)
            throw ReadError("the tables give " + column.metric.formatInlineLabel() + " in different units");
        m_slots.push_back(static_cast<std::size_t>(it - m_layout.columns.begin()));
        if (it == m_layout.columns.end())
            m_layout.columns.push_back(column);
    }
    for (Sums& sums : m_sums)
        sums.columns.resize(m_layout.columns.size());
}

Id RowAggregator::internId(const WorkerId& id)
{
    return id.name.empty() ? id.number : -1 - Id{m_idNames.intern(id.name)};
}

Id RowAggregator::findId(const WorkerId& id) const
{
    if (id.name.empty())
        return id.number;
    const Index index = m_idNames.find(id.name);
    return index == noIndex ? unknownId : -1 - Id{index};
}

Index RowAggregator::addWorker(const WorkerKey& key, const TimingEntry& entry)
{
    m_limiter.reserveThread(m_slots.size(), entry.line);
    m_workers.push_back(
        {entry.rank, entry.ompRank, entry.cpu, entry.role, static_cast<std::uint32_t>(entry.line)});
    return m_workerKeys.add(key);
}

Index RowAggregator::internRegion(std::string_view name)
{
    const Index region = m_regionNames.intern(name);
    if (region == m_regions.size()) {
        const QString text = decodeInputText(name);
        const std::vector<std::string>& outerRegionNames = m_layout.outerRegions;
        const bool isOuter = outerRegionNames.empty()
                                 ? isWholeRunName(text) && std::ranges::none_of(m_regions, &Region::isOuter)
                                 : std::ranges::count(outerRegionNames, name) > 0;
        m_regions.push_back({text, classifyRegion(text), isOuter});
    }
    return region;
}

bool RowAggregator::hasRow(Index worker, Index step, Index region) const
{
    const AggregationLayout::Traits& traits = m_layout.traits;
    if (traits.allowsRepeats || worker == noIndex || step == noIndex || region == noIndex)
        return false;
    if (traits.hasSteps) {
        const StepCell* cell =
            findCell(m_sums[traits.hasRegions && m_regions[region].isOuter ? 1 : 0], step, worker);
        return cell && region < regionMaskWidth && (cell->regionMask >> region & 1U) != 0;
    }
    if (!traits.hasRegions)
        return worker < m_sums[0].rowCounts.size();
    const float* seconds = getElementOrNull(m_regions[region].seconds, worker);
    return seconds && *seconds >= 0;
}

bool RowAggregator::containsEntry(const TimingEntry& entry) const
{
    return hasRow(
        m_workerKeys.find({m_nodeNames.find(entry.node), findId(entry.process), findId(entry.thread)}),
        m_layout.traits.hasSteps ? m_stepNames.find(entry.step) : 0,
        m_layout.traits.hasRegions ? m_regionNames.find(entry.region) : 0);
}

template <typename Cell>
Cell& RowAggregator::getOrCreateCell(std::vector<Cell>& cells, Index worker, const Cell& defaultValue,
                                     qint64 line)
{
    if (worker < cells.size())
        return cells[worker];
    // If each worker has its own steps or regions, the dense arrays would exhaust memory.
    constexpr qint64 baseCellLimit = 4'000'000;
    constexpr qint64 maxCellsPerRow = 16;
    const std::size_t size = m_workerKeys.size();
    m_cellCount += static_cast<qint64>(size - cells.size());
    if (m_cellCount > limits::maxValueCount)
        throw ReadError("more workers times steps or regions than the limit of " +
                            formatInteger(limits::maxValueCount),
                        line);
    if (m_cellCount > baseCellLimit + maxCellsPerRow * m_rowCount)
        throw ReadError("the workers have hardly any step or region in common; name their pieces of work "
                        "\"task\" or \"item\"",
                        line);
    cells.resize(size, defaultValue);
    return cells[worker];
}

void RowAggregator::addValues(Sums& sums, Index worker, const TimingEntry& entry)
{
    if (worker >= sums.rowCounts.size())
        sums.rowCounts.resize(worker + 1);
    const bool isFirstRow = sums.rowCounts[worker]++ == 0;
    for (std::size_t i = 0; i < m_slots.size(); ++i) {
        std::vector<double>& column = sums.columns[m_slots[i]];
        if (worker == column.size()) {
            column.push_back(entry.values[i]);
            continue;
        }
        if (worker > column.size())
            column.resize(worker + 1, noValue);
        const bool overwritesValue =
            isFirstRow || (m_layout.traits.isCumulative && m_layout.columns[m_slots[i]].isAdditive);
        column[worker] = entry.values[i] + (overwritesValue ? 0 : column[worker]);
    }
}

bool RowAggregator::add(const TimingEntry& entry)
{
    const AggregationLayout::Traits& traits = m_layout.traits;
    const WorkerKey key{traits.hasNodes || m_rowCount == 0 ? m_nodeNames.intern(entry.node) : 0,
                        internId(entry.process), internId(entry.thread)};
    Index worker = m_workerKeys.find(key);
    const Index step = traits.hasSteps ? m_stepNames.intern(entry.step) : 0;
    const Index region = traits.hasRegions ? internRegion(entry.region) : 0;
    if (hasRow(worker, step, region))
        return false;
    worker = worker == noIndex ? addWorker(key, entry) : worker;
    ++m_rowCount;

    Sums& sums = m_sums[traits.hasRegions && m_regions[region].isOuter ? 1 : 0];
    double usefulSeconds = entry.values[AggregationLayout::Useful];
    if (traits.isCumulative && worker < sums.rowCounts.size())
        usefulSeconds -= sums.columns[AggregationLayout::Useful][worker];
    if (usefulSeconds < 0)
        throw ReadError("the time so far falls; the steps of a running clock must be in order", entry.line);
    addValues(sums, worker, entry);
    if (traits.hasRegions) {
        float& seconds = getOrCreateCell(m_regions[region].seconds, worker, -1.0F, entry.line);
        seconds = std::max(seconds, 0.0F) + static_cast<float>(usefulSeconds);
        if (!traits.hasTimeSplit && isWaiting(m_regions[region].activity)) {
            sums.columns[AggregationLayout::Useful][worker] -= usefulSeconds;
            sums.columns[AggregationLayout::Waiting][worker] += std::exchange(usefulSeconds, 0);
        }
    }
    if (traits.hasSteps) {
        if (step >= sums.steps.size())
            sums.steps.resize(step + 1);
        StepCell& cell = getOrCreateCell(sums.steps[step], worker, {}, entry.line);
        cell.seconds += static_cast<float>(usefulSeconds);
        cell.regionMask |= 1U << std::min(region, regionMaskWidth - 1);
    }
    return true;
}

std::vector<double> RowAggregator::getTimes(const Scope& scope) const
{
    const Index node = scope.node ? m_nodeNames.find(*scope.node) : 0;
    const Index step = scope.step ? m_stepNames.find(*scope.step) : noIndex;
    const Region* region =
        scope.region ? getElementOrNull(m_regions, m_regionNames.find(*scope.region)) : nullptr;
    std::vector<double> times;
    for (Index worker = scope.firstWorker; worker < m_workerKeys.size(); ++worker) {
        const WorkerKey& key = m_workerKeys[worker];
        if ((scope.node && key.node != node) || (scope.process && key.pid != findId(*scope.process)) ||
            (scope.thread && key.tid != findId(*scope.thread)))
            continue;
        if (scope.step) {
            if (const StepCell* cell = findCell(m_sums[0], step, worker); cell && cell->regionMask != 0)
                times.push_back(cell->seconds);
        } else if (scope.region) {
            if (const float* seconds = region ? getElementOrNull(region->seconds, worker) : nullptr;
                seconds && *seconds >= 0)
                times.push_back(*seconds);
        } else if (const double* time =
                       getElementOrNull(m_sums[0].columns[AggregationLayout::Time], worker)) {
            times.push_back(*time);
        }
    }
    return times;
}

} // namespace toposcope
