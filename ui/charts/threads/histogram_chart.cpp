#include "ui/charts/threads/histogram_chart.h"

#include "core/analysis/statistics.h"
#include "core/model/display_names.h"
#include "core/util/format.h"

#include <algorithm>
#include <cmath>

namespace toposcope {

HistogramCounts HistogramCounts::fromSnapshot(const ViewSnapshot& snapshot, const BrokenAxisBins& bins)
{
    const Column& column = *snapshot.column;
    const IndexRange threads = snapshot.getFocusedThreads();
    HistogramCounts counts{std::vector<Bar>(static_cast<std::size_t>(bins.getBinCount())), {}};
    for (const Index thread : threads) {
        const int bin = bins.getBinIndex(column[thread]);
        if (bin < 0)
            continue;
        Bar& bar = counts.bars[static_cast<std::size_t>(bin)];
        const std::size_t layer = getLayer(snapshot, thread);
        ++bar.counts[layer];
        ++bar.total;
        bar.lastThread = thread;
        if (layer > 0 && layer < outlierClassCount)
            counts.outlierThreads.push_back(thread);
        if (threads.size() <= maxListedThreadCount)
            bar.threads.push_back(thread);
    }
    for (Bar& bar : counts.bars)
        std::ranges::stable_sort(bar.threads, {}, [&](Index thread) {
            return std::pair(getLayer(snapshot, thread), column[thread]);
        });
    if (const Column* baselineColumn = findBaselineColumn(snapshot)) {
        for (const double value : baselineColumn->values) {
            if (const int bin = bins.getBinIndex(value); bin >= 0)
                ++counts.bars[static_cast<std::size_t>(bin)].baselineCount;
        }
    }
    return counts;
}

bool HistogramCounts::hasLayer(std::size_t layer) const
{
    return std::ranges::any_of(bars, [&](const Bar& bar) { return bar.counts.at(layer) > 0; });
}

Index HistogramCounts::getMaxCount() const
{
    Index maxCount = 1;
    for (const Bar& bar : bars)
        maxCount = std::max({maxCount, bar.total, bar.baselineCount});
    return maxCount;
}

const Column* findBaselineColumn(const ViewSnapshot& snapshot)
{
    return snapshot.comparison && snapshot.focus == TopologyElement()
               ? snapshot.baseline.getRun().findColumn(snapshot.column->metric.key)
               : nullptr;
}

BrokenAxisBins::Partition partitionValues(const ViewSnapshot& snapshot)
{
    // With fewer values, the central range has no meaningful spread.
    constexpr std::size_t minCentralCount = 3;
    const Column& column = *snapshot.column;
    const IndexRange threads = snapshot.getFocusedThreads();
    SampleExtent centralExtent{noValue, noValue};
    const auto extendExtent = [&](double value) {
        centralExtent.min = centralExtent.min <= value ? centralExtent.min : value;
        centralExtent.max = centralExtent.max >= value ? centralExtent.max : value;
        ++centralExtent.count;
    };
    for (const bool includesHelpers : {false, true}) {
        for (const Index thread : centralExtent.count < minCentralCount ? threads : IndexRange()) {
            if (snapshot.getOutlierClass(thread) == OutlierClass::Normal &&
                snapshot.analysis->roles.isComputeThread(thread) != includesHelpers &&
                !std::isnan(column[thread]))
                extendExtent(column[thread]);
        }
    }
    // Include the baseline median, so that an axis break does not hide a shift of the entire run.
    const Column* baselineColumn = findBaselineColumn(snapshot);
    if (const double baselineMedian =
            baselineColumn ? computeMedian(sampleValues(baselineColumn->values)) : noValue;
        !std::isnan(baselineMedian))
        extendExtent(baselineMedian);
    return BrokenAxisBins::Partition::fromSamples(
        {std::span(column.values).subspan(threads.first, threads.size()),
         baselineColumn ? baselineColumn->values : std::span<const double>()},
        centralExtent.count >= minCentralCount ? std::optional(centralExtent) : std::nullopt);
}

QString HistogramChart::getTitle() const
{
    return "Distribution of " + getSnapshot().column->metric.formatInlineLabel() +
           (findBaselineColumn(getSnapshot()) ? ", before and after" : "");
}

QStringList HistogramChart::getSubtitles() const
{
    QStringList lines = Chart::getSubtitles();

    // The axis is fitted to the data, so state the spread when it is negligible.
    const SampleExtent& centralExtent = m_partition.body;
    const double spread =
        std::max(centralExtent.max - m_center->median, m_center->median - centralExtent.min) /
        std::abs(m_center->median);
    if (!m_partition.lowTail && !m_partition.highTail && spread > 0 &&
        spread < getSnapshot().analysis->relativeThreshold && !isCompact())
        lines << "All lie within " + formatPercent(std::ceil(1000 * spread) / 1000, 1) + " of the median";
    return lines;
}

void HistogramChart::prepareLayout(QSizeF size)
{
    constexpr double minDotPitch = 5.5;
    const IndexRange threads = getSnapshot().getFocusedThreads();
    if (!m_center) {
        m_center =
            getSnapshot().focus == TopologyElement()
                ? getSnapshot().center
                : computeCentralTendency(*getSnapshot().column, getSnapshot().analysis->roles, threads);
        m_partition = partitionValues(getSnapshot());
    }
    const bool hasFewThreads = threads.size() <= HistogramCounts::maxListedThreadCount;
    const int binCapacity = static_cast<int>(size.width() / (hasFewThreads ? 13 : 6));
    m_unzoomedBins = BrokenAxisBins(
        m_partition, getOptions().binCount > 0
                         ? getOptions().binCount
                         : std::min(binCapacity, computeDefaultBinCount(m_partition.body.count)));
    const Zoom zoom = getOptions().zoom;
    m_bins = zoom == Zoom() ? m_unzoomedBins
                            : m_unzoomedBins.zoomToRange(zoom.from * m_unzoomedBins.getAxisLength(),
                                                         zoom.to * m_unzoomedBins.getAxisLength(),
                                                         m_partition.body.resolution);
    m_counts = HistogramCounts::fromSnapshot(getSnapshot(), m_bins);
    const double height = size.height() - (isCompact() ? 120 : 170);
    m_showsDots = hasFewThreads && !getOptions().useLogScale && !findBaselineColumn(getSnapshot()) &&
                  std::min(height / m_counts.getMaxCount(), (size.width() - 60) / m_bins.getAxisLength()) >=
                      minDotPitch;
}

std::vector<LegendEntry> HistogramChart::buildLegend(const Colors& colors) const
{
    using Symbol = LegendEntry::Symbol;
    const Metric& metric = getSnapshot().column->metric;
    const bool isComparing = findBaselineColumn(getSnapshot()) != nullptr;
    const Symbol threadSymbol = m_showsDots ? Symbol::Dot : Symbol::Box;
    std::vector<LegendEntry> entries = buildOutlierLegend(m_counts.outlierThreads, colors);
    if (m_counts.hasLayer(0) && (isComparing || !isCompact()))
        entries.insert(entries.begin(), {isComparing ? "After" : "Ordinary", colors.normal, threadSymbol});
    if (isComparing)
        entries.insert(entries.begin(), {"Before", colors.text, Symbol::Outline});
    if (m_counts.hasLayer(HistogramCounts::filteredLayer))
        entries.push_back({"Other threads", colors.dimmed, threadSymbol});
    else if (m_counts.hasLayer(HistogramCounts::helperLayer))
        entries.push_back(
            {isCompact() ? "Helper" : "Helper, not in median or mean", colors.dimmed, threadSymbol});
    const auto addLine = [&](const QString& name, double value, Symbol symbol) {
        const bool isDrawn = m_bins.getValuePosition(value).has_value();
        const bool isInBreak = !isDrawn && getOptions().zoom == Zoom() && !isCompact();
        if (!std::isnan(value))
            entries.push_back({name + metric.formatValue(value) + (isInBreak ? " (in the break)" : ""),
                               colors.text, isDrawn ? symbol : Symbol::None});
    };
    if (getSnapshot().getFocusedThreads().size() > 1) {
        addLine("Median ", m_center->median, Symbol::Line);
        addLine("Mean ", m_center->mean, Symbol::DashedLine);
    }
    if (showsNormalRange())
        entries.push_back({"Normal range", blendColors(colors.background, colors.normal, 0.2)});
    return entries;
}

/// Returns false if the normal range would cover the entire axis.
bool HistogramChart::showsNormalRange() const
{
    const Outliers& outliers = *getSnapshot().outliers;
    return outliers.isSeparatedByRange &&
           (outliers.median - outliers.margin > m_bins.getLowerEdge(0) ||
            outliers.median + outliers.margin < m_bins.getUpperEdge(m_bins.getBinCount() - 1));
}

void HistogramChart::writeCsvData(CsvWriter& csv) const
{
    const QString metric = getSnapshot().column->metric.formatTitle();
    QStringList header = {metric + " from", metric + " up to", "Threads"};
    std::vector<std::size_t> layers;
    for (std::size_t layer = 1; layer <= HistogramCounts::filteredLayer; ++layer) {
        if (!m_counts.hasLayer(layer))
            continue;
        layers.push_back(layer);
        header << (layer < outlierClassCount
                       ? getOutlierClassName(getSnapshot(), static_cast<OutlierClass>(layer))
                   : layer == HistogramCounts::helperLayer ? getRoleName(ThreadRole::Helper)
                                                           : "Filtered out");
        header.last() = capitalize(header.last());
    }
    csv.writeHeader(findBaselineColumn(getSnapshot()) ? header << "Threads before" : header);
    for (int bin = 0; bin < m_bins.getBinCount(); ++bin) {
        const auto roundEdge = [&](double edge) {
            return QString::number(edge, 'f', m_bins.getDecimalCount()).toDouble() + 0.0;
        };
        std::vector<CsvWriter::Cell> cells = {roundEdge(m_bins.getLowerEdge(bin)),
                                              roundEdge(m_bins.getUpperEdge(bin)), 1.0 * getBar(bin).total};
        for (const std::size_t layer : layers)
            cells.emplace_back(1.0 * getBar(bin).counts.at(layer));
        if (findBaselineColumn(getSnapshot()))
            cells.emplace_back(1.0 * getBar(bin).baselineCount);
        csv.writeRow(cells);
    }
}

/// Uses the center value of the bin, because zooming rounds the axis limits.
double HistogramChart::getZoomFraction(QPointF point) const
{
    const int bin = findBin(point);
    const std::optional<double> position =
        m_unzoomedBins.getValuePosition((m_bins.getLowerEdge(bin) + m_bins.getUpperEdge(bin)) / 2);
    const Zoom zoom = getOptions().zoom;
    return position
               ? std::clamp((*position / m_unzoomedBins.getAxisLength() - zoom.from) / zoom.size(), 0.0, 1.0)
               : Chart::getZoomFraction(point);
}

QString HistogramChart::formatBinRange(int firstBin, int lastBin) const
{
    const Metric& metric = getSnapshot().column->metric;
    return QString("%1 %2 to %3 %4")
        .arg(metric.formatInlineLabel(), formatFixed(m_bins.getLowerEdge(firstBin), m_bins.getDecimalCount()),
             formatFixed(m_bins.getUpperEdge(lastBin), m_bins.getDecimalCount()), metric.unit)
        .trimmed();
}

std::optional<Index> HistogramChart::findDotThread(QPointF point) const
{
    const std::vector<Index>& threads = getBar(findBin(point)).threads;
    const double height = getTransform().toAxisY(point.y());
    if (!m_showsDots || height < 0 || height >= static_cast<double>(threads.size()))
        return {};
    return threads[static_cast<std::size_t>(height)];
}

HitResult HistogramChart::hitTest(QPointF point) const
{
    if (const std::optional<Index> thread = findDotThread(point))
        return {describeThread(getSnapshot(), *thread), getDotBox(*thread), thread};
    const int bin = findBin(point);
    const Bar& bar = getBar(bin);
    if (bar.total + bar.baselineCount == 0)
        return {};
    HitResult hit{{formatCount(bar.total, "thread"), capitalize(formatBinRange(bin, bin))}, getBarBox(bin)};
    if (bar.total == 1)
        hit.tooltip = describeThread(getSnapshot(), bar.lastThread);
    for (std::size_t outlierClass = 1; outlierClass < outlierClassCount && bar.total > 1; ++outlierClass) {
        if (bar.counts.at(outlierClass) > 0)
            hit.tooltip << getOutlierClassName(getSnapshot(), static_cast<OutlierClass>(outlierClass)) +
                               ": " + formatInteger(bar.counts.at(outlierClass));
    }
    if (findBaselineColumn(getSnapshot()))
        hit.tooltip << "Before: " + formatCount(bar.baselineCount, "thread");
    return hit;
}

QRectF HistogramChart::getBoundingBox(TopologyElement element) const
{
    const IndexRange threads = getSnapshot().getRun().getElementThreads(element);
    const int bin = m_bins.getBinIndex(getSnapshot().column->computeMaximum(threads));
    if (bin < 0 || !getSnapshot().getFocusedThreads().contains(threads.first))
        return {};
    return m_showsDots && threads.size() == 1 ? getDotBox(threads.first) : getBarBox(bin);
}

/// Returns std::nullopt for a click on a dot, so that the click selects that thread.
std::optional<ThreadSelection> HistogramChart::selectThreadsInRange(QPointF from, QPointF to) const
{
    if (from == to && findDotThread(from))
        return {};
    const int first = std::min(findBin(from), findBin(to));
    const int last = std::max(findBin(from), findBin(to));
    ThreadSelection selection{{}, formatBinRange(first, last)};
    std::ranges::copy_if(getSnapshot().getFocusedThreads(), std::back_inserter(selection.threads),
                         [&](Index thread) {
                             const int bin = m_bins.getBinIndex((*getSnapshot().column)[thread]);
                             return bin >= first && bin <= last;
                         });
    return selection;
}

} // namespace toposcope
