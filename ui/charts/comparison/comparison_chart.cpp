#include "ui/charts/comparison/comparison_chart.h"

#include "core/model/display_names.h"
#include "core/report/messages/comparison_text.h"
#include "core/util/format.h"
#include "ui/charts/base/plot.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

std::vector<double> getSortedValues(const Analysis& analysis, const std::vector<double>& column)
{
    std::vector<double> values = gatherValues(column, analysis.getComputeThreads());
    std::erase_if(values, [](double value) { return std::isnan(value); });
    std::ranges::sort(values, std::greater());
    return values;
}

/// Returns a step curve of `values`, downsampled to 600 steps. The first and last values are always included.
QList<QPointF> buildStepCurve(const std::vector<double>& values)
{
    const std::size_t stepCount = std::min<std::size_t>(values.size(), 600);
    QList<QPointF> points;
    for (std::size_t step = 0; step < stepCount; ++step) {
        const double value = values[stepCount > 1 ? step * (values.size() - 1) / (stepCount - 1) : 0];
        for (const std::size_t edge : {step, step + 1})
            points << QPointF(100.0 * static_cast<double>(edge) / static_cast<double>(stepCount), value);
    }
    return points;
}

} // namespace

QString ComparisonChart::getTitle() const
{
    return getSnapshot().comparison ? getDisplayedMetric().label + ", before and after" : "Before and after";
}

QString ComparisonChart::getMissingDataMessage() const
{
    return getSnapshot().comparison ? QString() : "This chart needs two runs to compare.";
}

QStringList ComparisonChart::getSubtitles() const
{
    return QStringList(isCompact() ? QString() : formatPairing(getComparison())) +
           (getFunctionName().isEmpty() ? QStringList() : getSnapshot().frameColumn->notes);
}

QString ComparisonChart::getFunctionName() const
{
    const auto& selectedColumn = getSnapshot().frameColumn;
    const bool existsInBothRuns = selectedColumn && selectedColumn.get() == getSnapshot().column &&
                                  getComparison().before.run->profile && getSnapshot().getRun().profile &&
                                  !selectedColumn->profile->frames[selectedColumn->frameId].isLoop();
    return existsInBothRuns ? selectedColumn->profile->frames[selectedColumn->frameId].name : QString();
}

Metric ComparisonChart::getDisplayedMetric() const
{
    if (const QString name = getFunctionName(); !name.isEmpty())
        return {{}, "Time in " + shortenFunctionName(name), "s", {}};
    const QString& key = getSnapshot().column->metric.key;
    const bool existsInBothRuns =
        getComparison().before.run->findColumn(key) && getSnapshot().getRun().findColumn(key);
    return existsInBothRuns ? getSnapshot().column->metric : getComparison().after.primaryMetric->metric;
}

std::vector<double> ComparisonChart::getValues(const Run& run) const
{
    const QString name = getFunctionName();
    return name.isEmpty()
               ? run.findColumn(m_metric.key)->values
               : run.profile->sumFunctionTimes([&](const Frame& frame) { return frame.name == name; });
}

bool ComparisonChart::isOrderedByCpu() const
{
    return getComparison().pairing.criterion == ThreadPairing::MatchCriterion::Cpu &&
           getSnapshot().getRun().getNodeCount() == 1;
}

void ComparisonChart::collectPairs()
{
    const Run& run = getSnapshot().getRun();
    m_metric = getDisplayedMetric();
    const std::vector<double> baselineValues = getValues(*getComparison().before.run);
    const std::vector<double> currentValues = getValues(run);
    const std::vector<Index>& partners = getComparison().pairing.partners;
    for (Index thread = 0; thread < partners.size(); ++thread) {
        const double before = partners[thread] == noIndex ? noValue : baselineValues[partners[thread]];
        if (getComparison().after.roles.isComputeThread(thread) &&
            !std::isnan(before + currentValues[thread]))
            m_pairs.push_back({thread, before, currentValues[thread]});
    }
    const auto getSortKey = [&, byCpu = isOrderedByCpu()](const ThreadPair& pair) {
        return byCpu ? std::pair<Id, Index>(run.placement.getMostUsedCpu(pair.thread), 0)
                     : getRankOrderKey(run, getComparison().after.roles, pair.thread);
    };
    if (!std::ranges::is_sorted(m_pairs, {}, getSortKey))
        std::ranges::stable_sort(m_pairs, {}, getSortKey);
    if (m_pairs.empty())
        m_curves = {getSortedValues(getComparison().before, baselineValues),
                    getSortedValues(getComparison().after, currentValues)};
    m_range = {std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
    const auto extendRange = [this](double value) {
        m_range = {std::min(m_range.min, value), std::max(m_range.max, value)};
    };
    for (const ThreadPair& pair : m_pairs) {
        extendRange(pair.before);
        extendRange(pair.after);
    }
    for (const std::vector<double>& curve : m_curves)
        std::ranges::for_each(curve, extendRange);
    if (m_range.min > m_range.max)
        m_range = {};
}

void ComparisonChart::prepareLayout(QSizeF size)
{
    constexpr double minArrowWidth = 6;
    if (m_pairs.empty() && m_curves[1].empty())
        collectPairs();
    const bool arrowsFit = minArrowWidth * static_cast<double>(m_pairs.size()) <= size.width() - 70;
    m_plotStyle = m_pairs.empty() ? PlotStyle::Curves : arrowsFit ? PlotStyle::Arrows : PlotStyle::Points;
}

QColor ComparisonChart::getPairColor(const ThreadPair& pair, const Colors& colors) const
{
    if (std::abs(pair.after - pair.before) <= getComparison().after.relativeThreshold * std::abs(pair.before))
        return colors.mutedText;
    return (pair.after > pair.before) == (m_metric.badDirection == Metric::BadDirection::Higher)
               ? colors.critical
               : colors.healthy;
}

std::vector<LegendEntry> ComparisonChart::buildLegend(const Colors& colors) const
{
    using Symbol = LegendEntry::Symbol;
    if (m_plotStyle == PlotStyle::Curves)
        return {{"Before", colors.mutedText, Symbol::DashedLine}, {"After", colors.text, Symbol::Line}};
    const bool higherIsWorse = m_metric.badDirection == Metric::BadDirection::Higher;
    const QString unchangedLabel = "Within " + formatPercent(getComparison().after.relativeThreshold);
    const QColor& increaseColor = higherIsWorse ? colors.critical : colors.healthy;
    const QColor& decreaseColor = higherIsWorse ? colors.healthy : colors.critical;
    if (m_plotStyle == PlotStyle::Points)
        return {{"Higher", increaseColor},
                {"Lower", decreaseColor},
                {unchangedLabel, colors.mutedText},
                {"No change", colors.normal, Symbol::DashedLine}};
    std::vector<LegendEntry> entries = {{"Before", colors.normal, Symbol::Dot}};
    for (const LegendEntry& entry :
         {LegendEntry{"Higher", increaseColor, Symbol::Marker, OutlierClass::High},
          {"Lower", decreaseColor, Symbol::Marker, OutlierClass::Low},
          {unchangedLabel, colors.mutedText, Symbol::Marker, OutlierClass::BusyMainThread}}) {
        if (std::ranges::any_of(
                m_pairs, [&](const ThreadPair& pair) { return getPairColor(pair, colors) == entry.color; }))
            entries.push_back(entry);
    }
    entries.at(1).label = "After: " + entries[1].label.toLower();
    if (!isCompact()) {
        entries.push_back({"Highest before", colors.mutedText, Symbol::DashedLine});
        entries.push_back({"Highest after", colors.mutedText, Symbol::Line});
    }
    return entries;
}

Axis ComparisonChart::createValueAxis(const QString& title, double maxTickCount) const
{
    // The margin is at least the relative threshold, so that a negligible change does not fill the plot.
    const double margin = std::max(0.06 * (m_range.max - m_range.min),
                                   getComparison().after.relativeThreshold * std::abs(m_range.max));
    return Axis::createLinear(title,
                              m_range.min < 0 ? m_range.min - margin : std::max(0.0, m_range.min - margin),
                              m_range.max + margin, maxTickCount);
}

void ComparisonChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    if (m_plotStyle == PlotStyle::Arrows)
        drawArrows(canvas, box);
    else if (m_plotStyle == PlotStyle::Points)
        drawPoints(canvas, box);
    else
        drawCurves(canvas, box);
}

QString ComparisonChart::formatPairLabel(const ThreadPair& pair) const
{
    const Run& run = getSnapshot().getRun();
    if (isOrderedByCpu())
        return QString::number(run.placement.getMostUsedCpu(pair.thread));
    const TopologyElement process = run.getAncestor(pair.thread, Level::Process);
    const QString position =
        QString::number(getThreadNumber(run, getSnapshot().analysis->roles, pair.thread));
    if (run.getProcessCount() == 1)
        return run.tids[pair.thread] < 0 ? run.formatId(run.tids[pair.thread]) : position;
    return formatElementId(run, process) +
           (m_pairs.size() > run.getProcessCount() ? '.' + position : QString());
}

QPointF ComparisonChart::getPixelPosition(std::size_t pair) const
{
    return getTransform().toPixel(
        {m_plotStyle == PlotStyle::Arrows ? static_cast<double>(pair) + 0.5 : m_pairs[pair].before,
         m_pairs[pair].after});
}

void ComparisonChart::drawArrows(const Canvas& canvas, const QRectF& box)
{
    const Run& run = getSnapshot().getRun();
    const QString process = capitalize(getElementNoun(run, {Level::Process, 0}));
    const QString axisTitle = run.getProcessCount() == 1               ? "Thread"
                              : m_pairs.size() > run.getProcessCount() ? process + ".thread"
                                                                       : process;
    Axis threads{isOrderedByCpu() ? "CPU" : axisTitle, 0, static_cast<double>(m_pairs.size())};
    double maxWidth = 0;
    for (const ThreadPair& pair : m_pairs)
        maxWidth = std::max(maxWidth, std::min(100.0, canvas.measureSmallText(formatPairLabel(pair))));
    const double slotWidth = (box.width() - 70) / threads.max;
    for (std::size_t i = 0; i < m_pairs.size();
         i += static_cast<std::size_t>(std::ceil((maxWidth + 8) / slotWidth)))
        threads.ticks.push_back({static_cast<double>(i) + 0.5, formatPairLabel(m_pairs[i])});
    Plot plot(canvas, box, threads.disableGrid(),
              createValueAxis(m_metric.formatTitle(), Plot::getMaxYTickCount(box)));
    for (const auto& [member, style] :
         {std::pair(&ThreadPair::before, Qt::DashLine), {&ThreadPair::after, Qt::SolidLine}}) {
        const double maxValue = std::ranges::max(m_pairs, {}, member).*member;
        if (!isCompact())
            plot.addLine({{0, maxValue}, {threads.max, maxValue}},
                         QPen(canvas.getColors().mutedText, 1, style));
    }
    plot.draw();
    setTransform(plot.getTransform());
    const double size = std::min(slotWidth, 10.0);
    for (std::size_t i = 0; i < m_pairs.size(); ++i) {
        const ThreadPair& pair = m_pairs[i];
        const QColor color = getPairColor(pair, canvas.getColors());
        const QPointF start(getPixelPosition(i).x(), getTransform().toPixelY(pair.before));
        canvas.drawLine(start, getPixelPosition(i), QPen(color, 1.5));
        canvas.drawDot(start, 0.75 * size, canvas.getColors().normal);
        const OutlierClass outlierClass = color == canvas.getColors().mutedText ? OutlierClass::BusyMainThread
                                          : pair.after > pair.before            ? OutlierClass::High
                                                                                : OutlierClass::Low;
        drawOutlierMarker(canvas.getPainter(), outlierClass, getPixelPosition(i), size, color);
    }
}

void ComparisonChart::drawPoints(const Canvas& canvas, const QRectF& box)
{
    const Metric& metric = m_metric;
    const QString unit = metric.unit.isEmpty() ? QString() : " (" + metric.unit + ')';
    const Axis before = createValueAxis("Before" + unit, Plot::getMaxXTickCount(box));
    Plot plot(canvas, box, before, createValueAxis("After" + unit, Plot::getMaxYTickCount(box)));
    plot.addLine({{before.min, before.min}, {before.max, before.max}},
                 QPen(canvas.getColors().normal, 1.2, Qt::DashLine));
    plot.draw();
    setTransform(plot.getTransform());
    // Draw one dot per grid cell, so that the drawing cost depends on the plot size and not on the thread
    // count.
    constexpr double gridCellSize = 2;
    const auto gridColumnCount = static_cast<std::size_t>(getTransform().area.width() / gridCellSize) + 1;
    std::vector<bool> isOccupied(gridColumnCount *
                                 (static_cast<std::size_t>(getTransform().area.height() / gridCellSize) + 1));
    for (std::size_t i = 0; i < m_pairs.size(); ++i) {
        const QPointF gridPosition = (getPixelPosition(i) - getTransform().area.topLeft()) / gridCellSize;
        const std::size_t index = static_cast<std::size_t>(gridPosition.y()) * gridColumnCount +
                                  static_cast<std::size_t>(gridPosition.x());
        if (index < isOccupied.size() && !isOccupied[index]) {
            isOccupied[index] = true;
            canvas.drawDot(getPixelPosition(i), 4, getPairColor(m_pairs[i], canvas.getColors()));
        }
    }
}

void ComparisonChart::drawCurves(const Canvas& canvas, const QRectF& box)
{
    Plot plot(canvas, box,
              Axis::createLinear("Workers, highest first (%)", 0, 100, Plot::getMaxXTickCount(box)),
              createValueAxis(m_metric.formatTitle(), Plot::getMaxYTickCount(box)));
    plot.addLine(buildStepCurve(m_curves[0]), QPen(canvas.getColors().mutedText, 1.6, Qt::DashLine));
    plot.addLine(buildStepCurve(m_curves[1]), QPen(canvas.getColors().text, 1.8));
    plot.draw();
    setTransform(plot.getTransform());
}

HitResult ComparisonChart::hitTest(QPointF point) const
{
    std::optional<std::size_t> nearestIndex;
    double minDistance = m_plotStyle == PlotStyle::Arrows ? getTransform().area.width() : 8;
    for (std::size_t i = 0; i < m_pairs.size(); ++i) {
        const QPointF offset = getPixelPosition(i) - point;
        const double distance =
            m_plotStyle == PlotStyle::Arrows ? std::abs(offset.x()) : offset.manhattanLength();
        if (distance < minDistance) {
            minDistance = distance;
            nearestIndex = i;
        }
    }
    if (!nearestIndex)
        return {};
    const ThreadPair& pair = m_pairs[*nearestIndex];
    const Metric& metric = m_metric;
    return {{capitalize(formatThreadName(pair.thread)), "Before: " + metric.formatValue(pair.before),
             "After: " + metric.formatValue(pair.after)},
            getBoundingBox({Level::Thread, pair.thread}),
            pair.thread};
}

QRectF ComparisonChart::getBoundingBox(TopologyElement element) const
{
    const IndexRange threads = getSnapshot().getRun().getElementThreads(element);
    const auto pair =
        threads.size() == 1 ? std::ranges::find(m_pairs, threads.first, &ThreadPair::thread) : m_pairs.end();
    if (pair == m_pairs.end())
        return {};
    const QPointF end = getPixelPosition(static_cast<std::size_t>(pair - m_pairs.begin()));
    const QPointF start =
        m_plotStyle == PlotStyle::Arrows ? QPointF(end.x(), getTransform().toPixelY(pair->before)) : end;
    return QRectF(start, end).normalized().adjusted(-6, -6, 6, 6);
}

void ComparisonChart::writeCsvData(CsvWriter& csv) const
{
    const QString title = m_metric.formatTitle().toLower();
    csv.writeHeader({m_plotStyle == PlotStyle::Curves ? "place from the top"
                     : isOrderedByCpu()               ? "cpu"
                                                      : "thread",
                     title + " before", title + " after"});
    for (const ThreadPair& pair : m_pairs)
        csv.writeRow({formatPairLabel(pair), pair.before, pair.after});
    const auto getValueOrMissing = [](const std::vector<double>& values, std::size_t i) {
        return i < values.size() ? values[i] : noValue;
    };
    for (std::size_t i = 0; i < std::max(m_curves[0].size(), m_curves[1].size()); ++i)
        csv.writeRow({static_cast<double>(i + 1), getValueOrMissing(m_curves[0], i),
                      getValueOrMissing(m_curves[1], i)});
}

} // namespace toposcope
