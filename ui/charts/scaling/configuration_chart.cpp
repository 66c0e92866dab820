#include "ui/charts/scaling/configuration_chart.h"

#include "core/report/messages/breakdown_text.h"
#include "core/util/format.h"
#include "core/util/group_by.h"
#include "ui/charts/base/plot.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace toposcope {
namespace {

/// Creates an axis with one step per element of `counts` and as many labels as fit `axisLength`.
Axis createCountAxis(const QString& title, const std::vector<Index>& counts, double axisLength,
                     double labelSize)
{
    Axis axis{title, 0, static_cast<double>(counts.size())};
    const auto stride = static_cast<std::size_t>(std::ceil(labelSize * axis.max / std::max(axisLength, 1.0)));
    for (std::size_t i = 0; i < counts.size(); i += stride)
        axis.ticks.push_back({static_cast<double>(i) + 0.5, formatInteger(counts[i])});
    return axis.disableGrid();
}

double findCountPosition(const std::vector<Index>& counts, Index count)
{
    return static_cast<double>(std::ranges::lower_bound(counts, count) - counts.begin());
}

QString formatShortSeconds(double value)
{
    return formatFixed(value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : selectDecimalCount(value)) + " s";
}

} // namespace

QString ConfigurationChart::getTitle() const
{
    if (!getSnapshot().study)
        return "Splits";
    return (showsEfficiency() ? "Efficiency" : capitalize(getDurationSourceName(getStudy().durationSource))) +
           " of each split";
}

QString ConfigurationChart::getMissingDataMessage() const
{
    if (!getSnapshot().study || getStudy().isHybrid)
        return StudyChart::getMissingDataMessage();
    return "This chart needs runs that differ both in their processes and in the threads of each.";
}

bool ConfigurationChart::showsEfficiency() const
{
    return getOptions().colorByEfficiency && getStudy().isScaling();
}

double ConfigurationChart::getRunValue(std::size_t run) const
{
    const Entry& entry = getStudy().entries[run];
    return showsEfficiency() ? getStudy().getEfficiency(entry) : entry.durationSeconds;
}

void ConfigurationChart::prepareLayout(QSizeF size)
{
    StudyChart::prepareLayout(size);
    m_cells.clear();
    std::set<Index> processes;
    std::set<Index> threads;
    const auto getGridKey = [this](std::size_t run) {
        const RunConfiguration& configuration = getStudy().entries[run].configuration;
        return GridKey(configuration.processCount, configuration.getThreadsPerProcess());
    };
    for (const auto& [gridKey, runs] :
         groupBy(std::views::iota(0UZ, getStudy().entries.size()), getGridKey)) {
        m_cells[gridKey] = std::ranges::min(
            runs, {}, [this](std::size_t run) { return getStudy().entries[run].durationSeconds; });
        processes.insert(gridKey.first);
        threads.insert(gridKey.second);
    }
    m_processCounts.assign(processes.begin(), processes.end());
    m_threadCounts.assign(threads.begin(), threads.end());
    m_bestRuns = getStudy().findBestConfigurations();
    std::erase(m_bestRuns, getStudy().fastestIndex);
    std::ranges::sort(m_bestRuns);
    m_range = showsEfficiency()
                  ? ValueRange{0, 1}
                  : ValueRange{getRunValue(getStudy().fastestIndex), getRunValue(getStudy().fastestIndex)};
    for (const auto& [gridKey, run] : m_cells)
        m_range.max = std::fmax(m_range.max, getRunValue(run));
}

/// Durations use a logarithmic scale, because a small run can take 100 times as long as the best.
QColor ConfigurationChart::getValueColor(double value, const Colors& colors) const
{
    const double score = showsEfficiency()
                             ? value / m_range.max
                             : std::log(m_range.max / value) / std::log(m_range.max / m_range.min);
    return blendColors(colors.background, colors.healthy,
                       0.1 + 0.9 * (std::isnan(score) ? 1 : std::clamp(score, 0.0, 1.0)));
}

std::vector<LegendEntry> ConfigurationChart::buildLegend(const Colors& colors) const
{
    std::vector<LegendEntry> entries;
    for (const double value : {m_range.min, m_range.max})
        entries.push_back({showsEfficiency() ? formatPercent(value) : formatShortSeconds(value),
                           getValueColor(value, colors)});
    entries.push_back({"Fastest", colors.text, LegendEntry::Symbol::Marker, OutlierClass::BusyMainThread});
    if (!m_bestRuns.empty())
        entries.push_back({isCompact() ? "Best of its size" : "Best split of its core count", colors.text,
                           LegendEntry::Symbol::Dot});
    return entries;
}

QStringList ConfigurationChart::getSubtitles() const
{
    const bool hasRepeats = m_cells.size() < getStudy().entries.size();
    return {hasRepeats && !isCompact() ? "Each cell shows the fastest run of its split" : ""};
}

void ConfigurationChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    constexpr QSizeF maxCellSize(190, 110);
    constexpr double axisMargin = 50;
    const QSizeF grid = QSizeF(maxCellSize.width() * static_cast<double>(m_threadCounts.size()),
                               maxCellSize.height() * static_cast<double>(m_processCounts.size()))
                            .boundedTo(box.size() - QSizeF(axisMargin, axisMargin));
    const double maxLabelWidth = canvas.measureSmallText(formatInteger(m_threadCounts.back()));
    Plot plot(canvas, {box.topLeft(), grid + QSizeF(axisMargin, axisMargin)},
              createCountAxis("Threads per process", m_threadCounts, grid.width(), maxLabelWidth + 8),
              createCountAxis("Processes", m_processCounts, grid.height(), 13));
    plot.draw();
    setTransform(plot.getTransform());
    const QPen gridPen(canvas.getColors().grid, 1);
    for (std::size_t row = 1; row <= m_processCounts.size() && m_processCounts.size() <= 40; ++row) {
        const double y = getTransform().toPixelY(static_cast<double>(row));
        canvas.drawLine({getTransform().area.left(), y}, {getTransform().area.right(), y}, gridPen);
    }
    for (const auto& [gridKey, run] : m_cells) {
        const QPointF corner(findCountPosition(m_threadCounts, gridKey.second),
                             findCountPosition(m_processCounts, gridKey.first));
        const QRectF cell =
            QRectF(getTransform().toPixel(corner), getTransform().toPixel(corner + QPointF(1, 1)))
                .normalized();
        const double cellInset = std::min(cell.width(), cell.height()) > 8 ? 1 : 0;
        canvas.fillRect(cell.adjusted(cellInset, cellInset, -cellInset, -cellInset),
                        getValueColor(getRunValue(run), canvas.getColors()));
        addHitTarget(cell.adjusted(1, 2, -1, -1), run);
        drawCell(canvas, cell, run);
    }
}

void ConfigurationChart::drawCell(const Canvas& canvas, const QRectF& cell, std::size_t run) const
{
    constexpr double markerWidth = 13;
    const Entry& entry = getStudy().entries[run];
    const QColor textColor = Colors::getContrastingText(getValueColor(getRunValue(run), canvas.getColors()));
    const QFont font = canvas.getFont(Canvas::smallFontSize, run == getStudy().fastestIndex);
    const QString time = formatShortSeconds(entry.durationSeconds);
    const QString efficiency = formatFraction(getStudy().getEfficiency(entry));
    const double availableTextWidth = cell.width() - markerWidth - 4;
    QString text = showsEfficiency() ? efficiency : time;
    if (const QString combinedText = text + "  ·  " + (showsEfficiency() ? time : efficiency + " eff.");
        getStudy().isScaling() &&
        availableTextWidth >= Canvas::measureTextWidth("88.8 s  ·  100% eff.", font) + 8)
        text = combinedText;
    const bool hasText = cell.height() >= 13 && Canvas::measureTextWidth(text, font) <= availableTextWidth;
    if (hasText)
        canvas.drawText(cell.adjusted(markerWidth, 0, -2, 0), text, textColor, Qt::AlignHCenter, font);
    const QPointF markerCenter(hasText ? cell.left() + markerWidth / 2 + 2 : cell.center().x(),
                               cell.center().y());
    const double markerSize = std::clamp(0.7 * std::min(cell.width(), cell.height()), 2.0, 9.0);
    if (run == getStudy().fastestIndex)
        drawOutlierMarker(canvas.getPainter(), OutlierClass::BusyMainThread, markerCenter,
                          std::max(markerSize, 7.0), textColor);
    else if (std::ranges::binary_search(m_bestRuns, run))
        canvas.drawDot(markerCenter, 0.7 * markerSize, textColor);
}

} // namespace toposcope
