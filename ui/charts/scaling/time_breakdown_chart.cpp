#include "ui/charts/scaling/time_breakdown_chart.h"

#include "core/report/messages/comparison_text.h"
#include "core/report/messages/study_text.h"
#include "core/util/format.h"
#include "ui/charts/base/plot.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

constexpr double headerHeight = 14;
constexpr double columnGap = 11;

QColor getAddedWorkColor(const Colors& colors)
{
    return blendColors(colors.normal, colors.text, 0.5);
}

double getTotalDuration(double durationSeconds, const std::optional<TimeBreakdown>& breakdown)
{
    return breakdown ? breakdown->durationSeconds : durationSeconds;
}

/// Returns the number of runs merged into one bar so that it is at least 2 pixels high.
qsizetype computeRunsPerBar(const RunRowLayout& rows)
{
    return static_cast<qsizetype>(std::ceil(2 / rows.getRowHeight()));
}

} // namespace

QString TimeBreakdownChart::getTitle() const
{
    if (getSnapshot().comparison)
        return "Where the time goes, before and after";
    return getSnapshot().study ? "Where each run's time goes" : "Where the run's time goes";
}

QString TimeBreakdownChart::getMissingDataMessage() const
{
    const bool hasBreakdown =
        showsStudy() ? std::ranges::any_of(getStudy().entries,
                                           [](const Entry& entry) { return entry.breakdown.has_value(); })
                     : getSnapshot().analysis->breakdown ||
                           (getSnapshot().comparison && getSnapshot().comparison->before.breakdown);
    return hasBreakdown ? QString() : "The threads come and go, so a budget over all of them would mislead.";
}

void TimeBreakdownChart::prepareLayout(QSizeF size)
{
    StudyChart::prepareLayout(size);
    if (!m_bars.empty())
        return;
    if (showsStudy())
        return addStudyBars();
    const Analysis& currentAnalysis = *getSnapshot().analysis;
    m_header = {"", "Time (s)"};
    m_durationName = getDurationSourceName(currentAnalysis.durationSource);
    if (getSnapshot().comparison) {
        m_partNames = createComponentNames(*getSnapshot().comparison);
        addBar("Before", getSnapshot().comparison->before);
        addBar("After", currentAnalysis);
    } else {
        m_partNames = ComponentNames(currentAnalysis.hasUsefulTime());
        addBar({}, currentAnalysis);
    }
}

void TimeBreakdownChart::addBar(const QString& label, const Analysis& analysis)
{
    m_bars.push_back(
        {label,
         analysis.durationSeconds,
         analysis.breakdown,
         {label, formatFixed(analysis.durationSeconds, selectDecimalCount(analysis.durationSeconds))}});
}

void TimeBreakdownChart::addStudyBars()
{
    m_header = getTable().getTitles();
    m_durationIndex = getTable().findColumn(u"length_s");
    m_partNames = createComponentNames(getStudy());
    m_durationName = getDurationSourceName(getStudy().durationSource);
    for (const std::size_t run : getSortedRuns()) {
        const Entry& entry = getStudy().entries[run];
        m_bars.push_back({getRunLabel(run), entry.durationSeconds, entry.breakdown,
                          getTable().rows[run].formatCells(), getStudy().computeAddedWork(entry), run});
    }
    // Omit added work if it is below the threshold in every run.
    if (std::ranges::none_of(m_bars, [this](const Bar& bar) {
            return bar.addedWork > getStudy().relativeThreshold * bar.durationSeconds;
        })) {
        for (Bar& bar : m_bars)
            bar.addedWork = 0;
    }
}

std::vector<LegendEntry> TimeBreakdownChart::buildLegend(const Colors& colors) const
{
    using Symbol = LegendEntry::Symbol;
    std::vector<LegendEntry> entries;
    for (const TimeComponent part : timeComponents) {
        if (m_partNames && std::ranges::any_of(m_bars, [&](const Bar& bar) {
                return bar.breakdown && getComponentSeconds(*bar.breakdown, part) > 0;
            }))
            entries.push_back({capitalize(m_partNames->getLabel(part)), colors.getPartColor(part),
                               part == TimeComponent::Communication ? Symbol::RisingHatch : Symbol::Box});
        if (part == TimeComponent::Useful &&
            std::ranges::any_of(m_bars, [](const Bar& bar) { return bar.addedWork > 0; }))
            entries.push_back({"Added work", getAddedWorkColor(colors), Symbol::FallingHatch});
    }
    if (std::ranges::any_of(m_bars, [](const Bar& bar) { return !bar.breakdown; }))
        entries.push_back({"No budget", colors.text, Symbol::Line});
    return entries;
}

Axis TimeBreakdownChart::createValueAxis(double width) const
{
    if (showsPercentages())
        return Axis::createLinear("Share of " + m_durationName + " (%)", 0, 100, width / 45);
    double maxDuration = 0;
    for (const Bar& bar : m_bars)
        maxDuration = std::fmax(maxDuration, getTotalDuration(bar.durationSeconds, bar.breakdown));
    return Axis::createLinear(capitalize(m_durationName) + " (s)", 0, maxDuration, width / 60);
}

/// Returns the columns that fit `width`. The duration is always included; the count columns before it repeat
/// the labels and are dropped first.
std::vector<TimeBreakdownChart::ValueColumn> TimeBreakdownChart::selectValueColumns(const Canvas& canvas,
                                                                                    double width) const
{
    const QFont font = canvas.getFont(Canvas::smallFontSize, true);
    const auto measureColumn = [&](qsizetype cellIndex) {
        double maxWidth = canvas.measureSmallText(m_header[cellIndex]);
        for (const Bar& bar : m_bars)
            maxWidth = std::max(maxWidth, Canvas::measureTextWidth(bar.cells[cellIndex], font));
        return ValueColumn{cellIndex, maxWidth + columnGap};
    };

    std::vector<ValueColumn> columns = {measureColumn(m_durationIndex)};
    double availableWidth = isCompact() ? 0 : 0.62 * width - columns.front().width;
    const auto addColumn = [&](qsizetype cellIndex, auto position) {
        const ValueColumn valueColumn = measureColumn(cellIndex);
        availableWidth -= valueColumn.width;
        if (availableWidth >= 0)
            columns.insert(position, valueColumn);
    };
    for (qsizetype cellIndex = m_durationIndex + 1; cellIndex < m_header.size(); ++cellIndex)
        addColumn(cellIndex, columns.end());
    for (qsizetype cellIndex = m_durationIndex - 1; cellIndex > 0; --cellIndex)
        addColumn(cellIndex, columns.begin());
    return columns;
}

void TimeBreakdownChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    QStringList labels;
    std::ranges::transform(m_bars, std::back_inserter(labels), &Bar::label);
    const double bottomMargin = Plot::computeBottomMargin(canvas, createValueAxis(box.width()));
    const double topMargin = isCompact() ? -6 : headerHeight - 4;
    const RunRowLayout rows(canvas, labels, getOptions().zoom,
                            box.size() - QSizeF(0, bottomMargin + topMargin));
    const std::vector<ValueColumn> columns =
        rows.getLabelStride() <= 3 ? selectValueColumns(canvas, box.width()) : std::vector<ValueColumn>();
    QRectF plotBox(box.left(), box.top() + topMargin, box.width(), rows.getHeight() + bottomMargin + 6);
    for (const ValueColumn& valueColumn : columns)
        plotBox.setWidth(plotBox.width() - valueColumn.width);
    const Axis runAxis = rows.createAxis();
    Axis timeAxis = createValueAxis(plotBox.width() - Plot::computeLeftMargin(canvas, runAxis));
    if (computeRunsPerBar(rows) > 1)
        timeAxis.title += ", mean of " + formatCount(computeRunsPerBar(rows), "run");
    Plot plot(canvas, plotBox, timeAxis, runAxis);
    plot.draw();
    PlotTransform fullTransform = plot.getTransform();
    fullTransform.area.setRight(box.right());
    setTransform(fullTransform);
    drawBars(canvas, plot.getTransform(), rows);
    drawValueColumns(canvas, fullTransform, rows, columns);
}

/// Averages `bars`, ignoring runs without a breakdown unless no run has one.
TimeBreakdownChart::Bar TimeBreakdownChart::computeMeanBar(std::span<const Bar> bars)
{
    const auto count = static_cast<double>(
        std::ranges::count_if(bars, [](const Bar& bar) { return bar.breakdown.has_value(); }));
    TimeBreakdown breakdown;
    Bar mean = bars.front();
    mean.addedWork = 0;
    for (const Bar& bar : bars) {
        if (!bar.breakdown)
            continue;
        for (const auto part : {&TimeBreakdown::durationSeconds, &TimeBreakdown::usefulSeconds,
                                &TimeBreakdown::imbalanceSeconds, &TimeBreakdown::communicationSeconds,
                                &TimeBreakdown::startupAndOffCpuSeconds})
            breakdown.*part += (*bar.breakdown).*part / count;
        mean.addedWork += bar.addedWork / count;
        mean.breakdown = breakdown;
    }
    return mean;
}

void TimeBreakdownChart::drawBars(const Canvas& canvas, const PlotTransform& plot, const RunRowLayout& rows)
{
    const qsizetype stride = computeRunsPerBar(rows);
    for (qsizetype row = rows.getFirstRow(); row < rows.getEndRow(); row += stride) {
        const qsizetype count = std::min(stride, rows.getEndRow() - row);
        const Bar bar = computeMeanBar({m_bars.begin() + row, m_bars.begin() + row + count});
        const QRectF rowBox = RunRowLayout::getRowBox(getTransform(), row, count);
        const double inset = rowBox.height() < 5 ? 0 : std::max(1.0, 0.16 * rowBox.height());
        drawBar(canvas, plot, rowBox.adjusted(0, inset, 0, -inset), bar);
        if (bar.run)
            addHitTarget(rowBox.adjusted(0, inset, 2, 1 - inset), *bar.run);
    }
}

void TimeBreakdownChart::drawBar(const Canvas& canvas, const PlotTransform& plot, const QRectF& rowBox,
                                 const Bar& bar) const
{
    const Colors& colors = canvas.getColors();
    const double durationSeconds = getTotalDuration(bar.durationSeconds, bar.breakdown);
    const double scale = showsPercentages() && durationSeconds > 0 ? 100 / durationSeconds : 1;
    const auto getSegmentBox = [&](double from, double seconds) {
        return QRectF(QPointF(plot.toPixelX(from * scale), rowBox.top()),
                      QPointF(plot.toPixelX((from + seconds) * scale), rowBox.bottom()));
    };
    if (!bar.breakdown) {
        const double y = rowBox.center().y();
        return canvas.drawLine({plot.toPixelX(0), y}, {getSegmentBox(0, durationSeconds).right(), y},
                               QPen(colors.text, 1.5));
    }
    double start = 0;
    for (const TimeComponent part : timeComponents) {
        const double seconds = getComponentSeconds(*bar.breakdown, part);
        if (rowBox.height() < 5)
            canvas.fillRect(getSegmentBox(start, seconds), colors.getPartColor(part));
        else if (seconds > 0)
            fillBreakdownPart(canvas.getPainter(), getSegmentBox(start, seconds), part, colors);
        start += seconds;
    }
    const QRectF addedWorkBox = getSegmentBox(bar.breakdown->usefulSeconds - bar.addedWork, bar.addedWork);
    if (bar.addedWork > 0)
        canvas.fillRect(addedWorkBox, getAddedWorkColor(colors));
    if (bar.addedWork > 0 && rowBox.height() >= 5)
        canvas.drawHatch(addedWorkBox, colors.background, /*isRising=*/false);
}

void TimeBreakdownChart::drawValueColumns(const Canvas& canvas, const PlotTransform& plot,
                                          const RunRowLayout& rows,
                                          const std::vector<ValueColumn>& columns) const
{
    double right = plot.area.right();
    for (const ValueColumn& valueColumn : columns)
        right -= valueColumn.width;
    for (const ValueColumn& valueColumn : columns) {
        const double left = std::exchange(right, right + valueColumn.width);
        // A compact chart has no header line, so the header is drawn beside the tick labels.
        canvas.drawSmallText({left, isCompact() ? plot.area.bottom() + 2 : plot.area.top() - headerHeight - 2,
                              valueColumn.width, headerHeight},
                             m_header[valueColumn.cellIndex], Qt::AlignRight);
        for (qsizetype row = rows.getEndRow() - 1; row >= rows.getFirstRow(); row -= rows.getLabelStride()) {
            const Bar& bar = m_bars[static_cast<std::size_t>(row)];
            const QRectF rowBox = RunRowLayout::getRowBox(plot, row);
            const bool isBest =
                bar.run && bar.run == getStudy().fastestIndex && getStudy().kind != StudyKind::Weak;
            canvas.drawText({left, rowBox.center().y() - 8, valueColumn.width, 16},
                            bar.cells[valueColumn.cellIndex], canvas.getColors().text, Qt::AlignRight,
                            canvas.getFont(Canvas::smallFontSize, isBest));
        }
    }
}

void TimeBreakdownChart::writeCsvData(CsvWriter& csv) const
{
    csv.writeHeader({"run", m_durationName + " (s)", "useful (s)", "imbalance (s)", "runtime (s)",
                     "outside (s)", "added work in useful (s)"});
    for (const Bar& bar : m_bars) {
        std::vector<CsvWriter::Cell> cells = {bar.label.isEmpty() ? getSnapshot().getRun().name : bar.label,
                                              bar.durationSeconds};
        for (const TimeComponent part : timeComponents)
            cells.emplace_back(bar.breakdown ? getComponentSeconds(*bar.breakdown, part) : noValue);
        cells.emplace_back(bar.addedWork);
        csv.writeRow(cells);
    }
}

} // namespace toposcope
