#include "core/importers/table/run_assembler.h"

#include "core/importers/common/run_builder.h"
#include "core/importers/table/schema/name_tokens.h"
#include "core/model/display_names.h"
#include "core/util/format.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace toposcope {
namespace {

struct WaitingTimes {
    std::vector<double> seconds;
    QStringList columnTitles;
};

/// Computes waiting times from columns such as "MPI (%)", or "MPI" next to "#total".
WaitingTimes computeWaitingFromPercentages(const Run& run)
{
    static const QRegularExpression percentPattern("pct|percent|%",
                                                   QRegularExpression::CaseInsensitiveOption);
    const Column& activeTime = run.getActiveTime();
    const Column* totalColumn = run.findColumn(u"total");
    const bool hasAmounts = totalColumn && totalColumn->metric.label.startsWith('#');
    WaitingTimes waiting;
    for (const Column& column : run.columns) {
        const Metric& metric = column.metric;
        const bool isFraction =
            hasAmounts ? metric.unit.isEmpty() : metric.unit == u"%" || metric.label.contains(percentPattern);
        const bool isWaiting = getCategoryMetric(metric.label).kind == Metric::Kind::WaitingCategory ||
                               (!hasAmounts && NameTokens(metric.label).isWaitingName());
        if (metric.kind != Metric::Kind::Custom || !isFraction || !isWaiting)
            continue;
        waiting.columnTitles << metric.formatTitle();
        waiting.seconds.resize(run.getThreadCount());
        for (const Index thread : run.getThreads())
            waiting.seconds[thread] += column[thread] > 0 ? activeTime[thread] * column[thread] /
                                                                (hasAmounts ? (*totalColumn)[thread] : 100)
                                                          : 0;
    }
    return waiting;
}

using enum AggregationLayout::Slot;

/// Warns about a name among numeric IDs, which may be a summary row with an unknown label.
void addNonNumericIdNote(Run& run)
{
    const auto isName = [](Id id) { return id < 0; };
    for (const auto& [ids, noun] : {std::pair(&run.pids, "process"), std::pair(&run.tids, "thread")}) {
        if (const auto nameCount = std::ranges::count_if(*ids, isName);
            nameCount > 0 && 2 * nameCount < std::ssize(*ids)) {
            run.diagnostics.addNote(
                QString("\"%1\" is counted as a %2 among numbered ones. Remove its row if it sums up others.")
                    .arg(run.formatId(*std::ranges::find_if(*ids, isName)), noun));
            return;
        }
    }
}

class RunAssembler {
public:
    RunAssembler(RowAggregator& aggregator, const TableSchema& schema, QStringList& importNotes)
        : m_aggregator(aggregator), m_schema(schema), m_importNotes(importNotes),
          m_traits(aggregator.getLayout().traits), m_workerCount(aggregator.getWorkerKeys().size()),
          m_innerSums(aggregator.getInnerSums()), m_outerSums(aggregator.getOuterSums()),
          m_hasTimeSplit(m_traits.hasTimeSplit || schema.isExport)
    {
    }

    Run assemble()
    {
        padSums(m_innerSums);
        if (m_traits.hasRegions)
            resolveRegions();
        Run run = buildRun();
        run.diagnostics.addAll(Diagnostic::Severity::Note, m_notes);

        if (m_aggregator.getStepNames().size() > 1)
            run.timeSeries = buildTimeSeries(run);
        if (!m_schema.isExport) {
            addNonNumericIdNote(run);
            if (!m_hasTimeSplit && std::ranges::max(m_innerSums.rowCounts) == 1)
                deriveUsefulTimeFromPercentages(run);
        }
        return run;
    }

private:
    void padSums(RowAggregator::Sums& sums) const
    {
        sums.rowCounts.resize(m_workerCount);
        for (std::size_t slot = 0; slot < sums.columns.size(); ++slot) {
            sums.columns[slot].resize(m_workerCount, noValue);
            for (Index worker = 0; worker < m_workerCount && slot <= Waiting; ++worker)
                sums.columns[slot][worker] = sums.rowCounts[worker] == 0 ? 0 : sums.columns[slot][worker];
        }
    }

    QStringList getRegionNames(const std::function<bool(const RowAggregator::Region&)>& predicate) const
    {
        QStringList names;
        for (const RowAggregator::Region& region : m_aggregator.getRegions()) {
            if (predicate(region))
                names << region.name;
        }
        return names;
    }

    /// An outer region covers the whole run only if no worker has more time in an inner region.
    bool outerContainsInner() const
    {
        return std::ranges::all_of(m_aggregator.getRegions(), [&](const RowAggregator::Region& region) {
            for (Index worker = 0; worker < region.seconds.size(); ++worker) {
                if (region.seconds[worker] > 1.02 * m_outerSums.columns[Time][worker])
                    return false;
            }
            return true;
        });
    }

    void resolveRegions()
    {
        padSums(m_outerSums);
        const QStringList outerNames = getRegionNames(&RowAggregator::Region::isOuter);
        const QStringList waitingNames =
            getRegionNames([](const RowAggregator::Region& region) { return isWaiting(region.activity); });
        const bool hasWork = !getRegionNames([](const RowAggregator::Region& region) {
                                  return NameTokens(region.name).hasCategory(TokenCategory::Useful);
                              }).isEmpty();
        m_usesOuterSums = !outerNames.isEmpty() && outerContainsInner();
        if (m_usesOuterSums) {
            m_importNotes << "region " + formatList(outerNames.mid(0, 3), outerNames.size()) +
                                 (outerNames.size() > 1 ? " are" : " is") + " the whole run";
            useOuterSums(!m_traits.hasTimeSplit && !waitingNames.isEmpty(),
                         !m_traits.hasTimeSplit && hasWork);
        } else {
            rejectTotalOnlyWorker();
            if (m_aggregator.getRegions().size() > 1)
                m_importNotes << formatCount(std::ssize(m_aggregator.getRegions()), "region") + " added up";
            mergeOuterSums();
            m_hasTimeSplit |= !waitingNames.isEmpty();
        }
        if (!m_traits.hasTimeSplit && !waitingNames.isEmpty())
            m_importNotes << "waiting = " + waitingNames.mid(0, 4).join(" + ") +
                                 (waitingNames.size() > 4 ? " + ..." : "");
    }

    /// A spreadsheet's total row also sums the ranks, which creates a worker that has only a "total" region.
    void rejectTotalOnlyWorker() const
    {
        const auto totalOnlyWorker = std::ranges::find(m_innerSums.rowCounts, 0U);
        if (totalOnlyWorker != m_innerSums.rowCounts.end() && m_aggregator.getRegions().size() > 1)
            throw ReadError(
                "this worker has a total but none of the others' regions; remove the row if it "
                "sums up others",
                m_aggregator
                    .getWorkers()[static_cast<std::size_t>(totalOnlyWorker - m_innerSums.rowCounts.begin())]
                    .line);
    }

    void useOuterSums(bool innerHasWaiting, bool innerHasWork)
    {
        m_isNested = !std::ranges::equal(m_innerSums.columns[Time], m_outerSums.columns[Time],
                                         [](double inner, double outer) { return inner <= 1.02 * outer; });
        if (m_isNested)
            m_notes << "The regions overlap, so their times add up to more than the run's.";
        const bool innerIsUseful = !innerHasWaiting && innerHasWork && !m_isNested;
        for (Index worker = 0; worker < m_workerCount && (innerHasWaiting || innerIsUseful); ++worker) {
            const double time = m_outerSums.columns[Time][worker];
            const double waiting = innerHasWaiting ? m_innerSums.columns[Waiting][worker]
                                                   : time - m_innerSums.columns[Useful][worker];
            m_outerSums.columns[Waiting][worker] = std::clamp(waiting, 0.0, time);
            m_outerSums.columns[Useful][worker] = time - m_outerSums.columns[Waiting][worker];
        }
        m_hasTimeSplit |= innerHasWaiting || innerIsUseful;
        m_innerTime = m_innerSums.columns[m_traits.hasTimeSplit ? Useful : Time];
        m_innerSums.columns = std::move(m_outerSums.columns);
        m_innerSums.rowCounts = std::move(m_outerSums.rowCounts);
        if (!innerIsUseful && !(innerHasWaiting && innerHasWork))
            m_innerSums.steps = std::move(m_outerSums.steps);
    }

    void mergeOuterSums()
    {
        for (Index worker = 0; worker < m_workerCount; ++worker) {
            for (std::size_t slot = 0; slot < m_innerSums.columns.size() && m_outerSums.rowCounts[worker] > 0;
                 ++slot) {
                double& sum = m_innerSums.columns[slot][worker];
                sum = m_outerSums.columns[slot][worker] + (m_innerSums.rowCounts[worker] > 0 ? sum : 0);
            }
            m_innerSums.rowCounts[worker] += m_outerSums.rowCounts[worker];
        }
        m_innerSums.steps.resize(std::max(m_innerSums.steps.size(), m_outerSums.steps.size()));
        for (std::size_t step = 0; step < m_outerSums.steps.size(); ++step) {
            m_innerSums.steps[step].resize(m_workerCount);
            for (std::size_t worker = 0; worker < m_outerSums.steps[step].size(); ++worker) {
                m_innerSums.steps[step][worker].seconds += m_outerSums.steps[step][worker].seconds;
                m_innerSums.steps[step][worker].regionMask |= m_outerSums.steps[step][worker].regionMask;
            }
        }
    }

    Id resolveId(RunBuilder& builder, Id id) const
    {
        return id >= 0 ? id : builder.internIdName(m_aggregator.getIdNames()[static_cast<Index>(-1 - id)]);
    }

    /// Named IDs sort in the order of interning. Rows that resemble a summary were aggregated last.
    void internIdNamesInLineOrder(RunBuilder& builder) const
    {
        std::vector<Index> workers =
            IndexRange{0, m_aggregator.getIdNames().size() > 0 ? m_workerCount : 0}.toVector();
        std::ranges::stable_sort(workers, {},
                                 [&](Index worker) { return m_aggregator.getWorkers()[worker].line; });
        for (const Index worker : workers) {
            resolveId(builder, m_aggregator.getWorkerKeys()[worker].pid);
            resolveId(builder, m_aggregator.getWorkerKeys()[worker].tid);
        }
    }

    Run buildRun()

    {
        const bool hasRepeatedRows = std::ranges::max(m_innerSums.rowCounts) > 1;
        std::vector<Metric> metrics;
        std::vector<std::size_t> usedSlots;
        for (std::size_t slot = 0; slot < m_innerSums.columns.size(); ++slot) {
            if (!m_hasTimeSplit && (slot == Useful || slot == Waiting))
                continue;
            const AggregationLayout::Column& column = m_aggregator.getLayout().columns[slot];
            usedSlots.push_back(slot);
            metrics.push_back(column.metric);
            if (hasRepeatedRows && !column.isAdditive)
                metrics.back().label += " per row";
            for (Index worker = 0; worker < m_workerCount && !m_schema.isExport; ++worker) {
                double& value = m_innerSums.columns[slot][worker];
                value = column.isAdditive ? clampRoundingError(value)
                                          : value / std::max(1U, m_innerSums.rowCounts[worker]);
            }
        }
        ResourceLimiter scratchLimiter; // the aggregator has already charged the report's limiter
        // Rows are in completion order, except in an export, which keeps the order of its source.
        RunBuilder builder(scratchLimiter, IdKind::UserDefined,
                           m_schema.isExport ? TopologyOrder::Input : TopologyOrder::ByRank, metrics);

        internIdNamesInLineOrder(builder);
        std::vector<double> values(usedSlots.size());
        for (Index index = 0; index < m_workerCount; ++index) {
            const WorkerKey& key = m_aggregator.getWorkerKeys()[index];
            const RowAggregator::Worker& worker = m_aggregator.getWorkers()[index];
            std::ranges::transform(usedSlots, values.begin(),
                                   [&](std::size_t slot) { return m_innerSums.columns[slot][index]; });
            const ThreadId thread = builder.addThread(
                {.node = builder.internNode(m_aggregator.getNodeNames()[key.node], worker.line),
                 .pid = resolveId(builder, key.pid),
                 .tid = resolveId(builder, key.tid),
                 .rank = worker.rank,
                 .ompRank = worker.ompRank,
                 .role = worker.role,
                 .line = worker.line},
                values);
            builder.setThreadCpu(thread, worker.cpu);
        }
        if (m_aggregator.getRegions().size() > 1)
            addRegionCosts(builder);
        Run run = builder.build();
        m_workerByThread =
            builder.getThreadIds().empty() ? run.getThreads().toVector() : builder.getThreadIds();
        return run;
    }

    void addRegionCosts(RunBuilder& builder) const
    {
        const auto addRegion = [&](const QString& name, Activity activity, const auto& getSeconds) {
            // "/fluid/solve" is a nested region. A file path has an extension, or is in a home directory.
            static const QRegularExpression filePath(R"(/[^/]*\.\w|/(home\w*|u|[Uu]sers?|scratch\w*)/)");
            const FrameId frame = builder.internFrame({name, {}, {}, activity},
                                                      name.contains(filePath) ? PathHandling::StripDirectories
                                                                              : PathHandling::Keep);
            const CallNodeId node = builder.internCallNode(CallNodeId::None, frame);
            for (Index worker = 0; worker < m_workerCount; ++worker) {
                const NodeCost cost{node, getSeconds(worker)};
                builder.addThreadCosts(ThreadId{worker}, MetricId::Time, CostKind::Exclusive, {&cost, 1});
            }
        };
        for (const RowAggregator::Region& region : m_aggregator.getRegions()) {
            if (!m_usesOuterSums || !region.isOuter)
                addRegion(region.name, m_traits.hasTimeSplit ? Activity::Compute : region.activity,
                          [&](Index worker) {
                              return worker < region.seconds.size() ? double{region.seconds[worker]} : 0.0;
                          });
        }
        const std::vector<double>& totalSeconds = m_innerSums.columns[m_traits.hasTimeSplit ? Useful : Time];
        const auto coversTotal = [](double inner, double total) { return inner >= 0.995 * total; };
        if (m_usesOuterSums && !m_isNested && !std::ranges::equal(m_innerTime, totalSeconds, coversTotal))
            addRegion("(outside the regions)", Activity::Compute,
                      [&](Index worker) { return totalSeconds[worker] - m_innerTime[worker]; });
        if (m_traits.hasTimeSplit)
            addRegion("(waiting)", Activity::Spin,
                      [&](Index worker) { return m_innerSums.columns[Waiting][worker]; });
    }

    std::shared_ptr<const TimeSeries> buildTimeSeries(Run& run) const
    {
        const StringPool& names = m_aggregator.getStepNames();
        std::vector<Index> order = IndexRange{0, names.size()}.toVector();
        std::vector<double> stepNumbers;
        std::ranges::transform(order, std::back_inserter(stepNumbers),
                               [&](Index step) { return parseCellNumber(names[step]); });
        if (std::ranges::none_of(stepNumbers, [](double number) { return std::isnan(number); }))
            std::ranges::stable_sort(order, {}, [&](Index step) { return stepNumbers[step]; });

        TimeSeries timeSeries;
        timeSeries.stepCount = names.size();
        timeSeries.seconds.resize(std::size_t{timeSeries.stepCount} * m_workerCount);
        m_innerSums.steps.resize(timeSeries.stepCount);
        std::vector<Index> stepCountByThread(m_workerCount);
        for (Index stepIndex = 0; stepIndex < timeSeries.stepCount; ++stepIndex) {
            timeSeries.stepNames << decodeInputText(
                QByteArray(names[order[stepIndex]].data(), std::ssize(names[order[stepIndex]]))
                    .replace('\n', '.')
                    .toStdString());
            std::vector<RowAggregator::StepCell> cells = std::move(m_innerSums.steps[order[stepIndex]]);
            cells.resize(m_workerCount);
            for (Index thread = 0; thread < m_workerCount; ++thread) {
                timeSeries.seconds[std::size_t{thread} * timeSeries.stepCount + stepIndex] =
                    cells[m_workerByThread[thread]].seconds;
                stepCountByThread[thread] += cells[m_workerByThread[thread]].regionMask != 0 ? 1 : 0;
            }
        }
        m_importNotes << (m_traits.isCumulative ? "each of " + formatCount(timeSeries.stepCount, "step") +
                                                      " gives the time so far"
                                                : formatCount(timeSeries.stepCount, "step") + " added up");
        if (const auto minStepCount = std::ranges::min_element(stepCountByThread);
            *minStepCount < timeSeries.stepCount) {
            const TopologyElement element =
                getDisplayElement(run, static_cast<Index>(minStepCount - stepCountByThread.begin()));
            run.diagnostics.addDataLoss(
                QString("%1 has rows for only %2 of %3; the others count as no time. The file may "
                        "be cut short.")
                    .arg(capitalize(formatQualifiedName(run, element)), formatInteger(*minStepCount),
                         formatCount(timeSeries.stepCount, "step")));
        }
        return std::make_shared<const TimeSeries>(std::move(timeSeries));
    }

    RowAggregator& m_aggregator;
    const TableSchema& m_schema;
    QStringList& m_importNotes;
    AggregationLayout::Traits m_traits;
    Index m_workerCount;
    RowAggregator::Sums& m_innerSums; ///< holds the run's final sums after region resolution
    RowAggregator::Sums& m_outerSums;
    bool m_hasTimeSplit;
    bool m_usesOuterSums = false;
    bool m_isNested = false;
    std::vector<double> m_innerTime;
    std::vector<Index> m_workerByThread;
    QStringList m_notes;
};

} // namespace

void deriveUsefulTimeFromPercentages(Run& run)
{
    WaitingTimes waiting = computeWaitingFromPercentages(run);
    if (waiting.columnTitles.isEmpty())
        return;
    if (!std::ranges::equal(
            waiting.seconds, run.getActiveTime().values,
            [](double waitingSeconds, double time) { return waitingSeconds <= 1.01 * time; })) {
        run.diagnostics.addNote("There is no useful time, as a thread's " + formatList(waiting.columnTitles) +
                                " is above its time.");
        return;
    }
    run.diagnostics.addNote("Useful time is taken to be the time without " +
                            formatList(waiting.columnTitles) + '.');
    addUsefulTime(run, std::move(waiting.seconds));
}

Run assembleRun(RowAggregator& aggregator, const TableSchema& schema, QStringList& importNotes)
{
    return RunAssembler(aggregator, schema, importNotes).assemble();
}

} // namespace toposcope
