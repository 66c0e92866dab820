#include "ui/charts/functions/function_heat_map_chart.h"

#include "core/report/messages/function_text.h"
#include "core/report/writers/function_writer.h"
#include "core/util/format.h"
#include "ui/theme/colors.h"

#include <algorithm>
#include <cmath>

namespace toposcope {
namespace {

/// Returns the largest absolute value in the row of `frameId`, in seconds.
double computeRowMagnitude(const FunctionStatistics& statistics, Index frameId)
{
    if (!statistics.isChange)
        return statistics.balances[frameId].max;
    // It is possible that no thread pair was measured in both runs.
    return std::max(std::abs(statistics.maxThreadChanges[frameId].seconds),
                    std::abs(statistics.changes[frameId].getDeltaSeconds()));
}

void appendUnique(std::vector<Index>& rows, Index frameId)
{
    if (!std::ranges::contains(rows, frameId))
        rows.push_back(frameId);
}

/// `rankedFrameIds` is in the order of the function table.
std::vector<Index> selectTopRows(const std::vector<Index>& rankedFrameIds,
                                 const std::vector<double>& magnitudes, std::size_t maxRowCount)
{
    std::vector<Index> frameIdsByMagnitude = rankedFrameIds;
    std::ranges::stable_sort(frameIdsByMagnitude, std::greater(),
                             [&](Index frameId) { return magnitudes[frameId]; });
    std::vector<Index> rows;
    for (std::size_t i = 0; i < rankedFrameIds.size() && rows.size() < maxRowCount; ++i) {
        appendUnique(rows, rankedFrameIds[i]);
        if (rows.size() < maxRowCount)
            appendUnique(rows, frameIdsByMagnitude[i]);
    }
    return rows;
}

} // namespace

std::vector<Index> selectHeatMapRows(const FunctionStatistics& statistics, std::size_t maxRowCount,
                                     Index selectedFrameId)
{
    // Each row has its own color scale, so a negligible function would look as prominent as the others.
    constexpr double minFraction = 0.01;
    std::vector<double> magnitudes(statistics.profile->frames.size());
    std::vector<std::size_t> ranks(magnitudes.size());
    double maxMagnitude = 0;
    double maxComputeMagnitude = 0;
    for (std::size_t rank = 0; const Index frameId : statistics.functions) {
        ranks[frameId] = rank++;
        magnitudes[frameId] = computeRowMagnitude(statistics, frameId);
        maxMagnitude = std::max(maxMagnitude, magnitudes[frameId]);
        maxComputeMagnitude = std::max(
            maxComputeMagnitude, isWaiting(statistics.getFrame(frameId).activity) ? 0 : magnitudes[frameId]);
    }
    std::vector<Index> computeFrameIds;
    std::vector<Index> waitingFrameIds;
    for (const Index frameId : statistics.functions) {
        const bool isWaitingFrame = isWaiting(statistics.getFrame(frameId).activity);
        if (magnitudes[frameId] >= minFraction * (isWaitingFrame ? maxMagnitude : maxComputeMagnitude))
            (isWaitingFrame ? waitingFrameIds : computeFrameIds).push_back(frameId);
    }
    const std::size_t waitingRowCount =
        std::min(waitingFrameIds.size(),
                 std::max(maxRowCount / 4, maxRowCount - std::min(maxRowCount, computeFrameIds.size())));
    std::vector<Index> rows = selectTopRows(computeFrameIds, magnitudes, maxRowCount - waitingRowCount);
    std::ranges::copy(selectTopRows(waitingFrameIds, magnitudes, waitingRowCount), std::back_inserter(rows));
    if (selectedFrameId != noIndex)
        appendUnique(rows, selectedFrameId);
    std::ranges::stable_sort(rows, {}, [&](Index frameId) {
        const Index functionId =
            statistics.getFrame(frameId).isLoop() ? statistics.getFrame(frameId).enclosingFunction : frameId;
        return std::tuple(isWaiting(statistics.getFrame(functionId).activity),
                          statistics.isChange ? 0 : statistics.balances[functionId].dominantPeerGroup,
                          ranks[functionId]);
    });
    return rows;
}

QString FunctionHeatMapChart::getMissingDataMessage() const
{
    if (!getSnapshot().getRun().profile)
        return getNoProfileMessage();
    if (getSnapshot().comparison && !getSnapshot().change && getSnapshot().baseline.getRun().profile)
        return "The threads of the two runs cannot be paired, so there are no changes thread by thread.";
    return {};
}

QString FunctionHeatMapChart::getTitle() const
{
    return getSnapshot().getRun().profile && getStatistics().isChange ? "Change of each function, by thread"
                                                                      : "Time in each function, by thread";
}

void FunctionHeatMapChart::prepareLayout(QSizeF size)
{
    m_isNarrow = size.width() < 480;
    m_mayShareColumns =
        getSnapshot().getFocusedThreads().size() * getOptions().zoom.size() > size.width() / 2;
    const FlatProfile& profile = *getStatistics().profile;
    m_hasEstimatedProfiles = m_hasMissingProfiles = false;
    for (const Index thread : getSnapshot().getFocusedThreads()) {
        m_hasEstimatedProfiles |= profile.isBorrowed(thread);
        m_hasMissingProfiles |= !profile.hasProfile(thread);
    }
}

QStringList FunctionHeatMapChart::getSubtitles() const
{
    QStringList lines = Chart::getSubtitles().mid(0, 1); // the legend already reports estimated profiles
    if (m_mayShareColumns && !isCompact())
        lines << "Where threads share a column, it shows the most extreme one.";
    return lines;
}

std::vector<LegendEntry> FunctionHeatMapChart::buildLegend(const Colors& colors) const
{
    std::vector<LegendEntry> entries;
    if (m_isNarrow && !getStatistics().isChange) { // replaces the color bar
        entries = {
            {"Usual", getRatioColor(1, false, true, colors)},
            {formatSignedPercent(saturationRatio - 1), getRatioColor(saturationRatio, false, true, colors)}};
    }
    if (!getStatistics().isChange && !getStatistics().functions.empty() &&
        isWaiting(getStatistics().getFrame(getStatistics().functions.back()).activity))
        entries.push_back({"Waiting", colors.waiting});
    if (m_hasEstimatedProfiles)
        entries.push_back({m_isNarrow ? "Not measured" : "Not measured: a similar thread's profile",
                           getEstimatedColor(colors), LegendEntry::Symbol::RisingHatch});
    if (m_hasMissingProfiles)
        entries.push_back({"No profile", colors.offCpu, LegendEntry::Symbol::FallingHatch});
    return entries;
}

Index FunctionHeatMapChart::getSelectedFrameId() const
{
    const FrameColumn* selectedColumn = getSnapshot().frameColumn.get();
    return selectedColumn && selectedColumn->profile == getStatistics().profile.get()
               ? selectedColumn->frameId
               : noIndex;
}

void FunctionHeatMapChart::selectRows(double height)
{
    constexpr double maxRowCount = 30;
    const double rowHeight = isCompact() ? lineHeight : lineHeight + 3;
    // Reserve one row for the selected frame.
    const double rowCapacity =
        std::clamp(height / rowHeight - (getSelectedFrameId() == noIndex ? 0 : 1), 1.0, maxRowCount);
    m_rows.clear();
    m_maxAbsChange = 0;
    for (const Index frameId :
         selectHeatMapRows(getStatistics(), static_cast<std::size_t>(rowCapacity), getSelectedFrameId())) {
        m_rows.push_back({frameId, {}});
        for (const float change : getStatistics().isChange
                                      ? std::span(getStatistics().getFrame(frameId).times.values)
                                      : std::span<const float>())
            m_maxAbsChange = std::max<double>(m_maxAbsChange, std::abs(change));
    }
    m_maxAbsChange = m_maxAbsChange > 0 ? m_maxAbsChange : 1;
}

/// Assigns one column per thread if the device resolution allows it. Otherwise columns are shared, and wide
/// enough to show a single straggler.
void FunctionHeatMapChart::computeCells(double deviceScale)
{
    const double width = getTransform().area.width();
    const IndexRange threads = getSnapshot().getFocusedThreads();
    const bool allThreadsFit = threads.size() * getOptions().zoom.size() <= width * deviceScale;
    m_columns = ThreadColumns(*getSnapshot().analysis, threads,
                              allThreadsFit ? threads.size() : static_cast<Index>(width / 2.5),
                              getOptions().zoom.from, getOptions().zoom.to);
    const FlatProfile& profile = *getStatistics().profile;
    const std::vector<bool> allTrue(m_columns.getColumnCount(), true);
    m_hasProfile =
        m_hasMissingProfiles
            ? m_columns.findMatchingColumns([&](Index thread) { return profile.hasProfile(thread); })
            : allTrue;
    m_isMeasured =
        m_hasEstimatedProfiles
            ? m_columns.findMatchingColumns([&](Index thread) { return profile.isMeasured(thread); })
            : allTrue;
    for (Row& row : m_rows)
        row.cells = m_columns.computePeaks(profile.frames[row.frameId].times);
}

QColor FunctionHeatMapChart::getCellColor(Index frameId, double seconds, const Colors& colors) const
{
    if (getStatistics().isChange)
        return getChangeColor(seconds / m_maxAbsChange, colors);
    return getRatioColor(computeRatioToMean(getStatistics().balances[frameId], seconds),
                         isWaiting(getStatistics().getFrame(frameId).activity),
                         getStatistics().isSignificant(frameId), colors);
}

QRectF FunctionHeatMapChart::drawColorScale(const Canvas& canvas, const QRectF& box) const
{
    const Colors& colors = canvas.getColors();
    if (getStatistics().isChange)
        return drawColorBar(canvas, box, "Change (s)", -m_maxAbsChange, m_maxAbsChange,
                            [&](double change) { return getChangeColor(change / m_maxAbsChange, colors); });
    if (m_isNarrow)
        return box;
    return drawColorBar(canvas, box, "Time (% of the peers' mean)", 0, 100 * saturationRatio,
                        [&](double fraction) { return getRatioColor(fraction / 100, false, true, colors); });
}

void FunctionHeatMapChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    constexpr double maxRowHeight = 44;
    const ThreadRoles& roles = getSnapshot().analysis->roles;
    const bool hasBlocks =
        roles.getPeerGroupCount() > 1 || roles.computeThreadCount < getSnapshot().getRun().getThreadCount();
    const double topMargin = hasBlocks ? lineHeight + 2 : 2;
    const double bottomMargin = indicatorBandHeight + 2 * lineHeight + 2;
    selectRows(box.height() - topMargin - bottomMargin);
    if (m_rows.empty())
        return;
    const double height =
        std::min(box.height() - topMargin - bottomMargin, maxRowHeight * getRowRange().size());
    const QRectF remainingArea = drawColorScale(canvas, box);
    const double left =
        remainingArea.left() + std::min(measureNameWidth(canvas), 0.42 * remainingArea.width());
    setTransform(
        {{QPointF(left, remainingArea.top() + topMargin), QSizeF(remainingArea.right() - left, height)}});
    computeCells(std::clamp(canvas.getPainter().deviceTransform().m11(), 1.0, 4.0));
    drawCells(canvas);
    drawBorders(canvas);
    drawFunctionNames(canvas, remainingArea.left());
    drawThreadIndicators(canvas);
    drawThreadNames(canvas);
    drawBlockNames(canvas);
}

HitResult FunctionHeatMapChart::hitTest(QPointF point) const
{
    const Index column = getCellGrid().findColumn(point);
    const Index row = getCellGrid().findRow(point);
    const Index frameId = m_rows[row].frameId;
    const auto [time, thread] = m_rows[row].cells[column];
    const FlatProfile& profile = *getStatistics().profile;
    QStringList lines = {capitalize(formatThreadName(thread)), formatFullFrameName(profile, frameId)};
    if (!profile.hasProfile(thread))
        lines << "No profile";
    else if (getStatistics().isChange)
        lines << (time > 0 ? "+" : "") + formatSeconds(time);
    else
        lines << formatSeconds(time) +
                     "; usual: " + formatSeconds(getStatistics().balances[frameId].dominantGroupMean);
    if (profile.isBorrowed(thread))
        lines << formatEstimatedProfileNote(getSnapshot().getRun(), profile, thread);
    return {lines, getCellsBox({column, column + 1}, {row, row + 1}), thread};
}

QRectF FunctionHeatMapChart::getBoundingBox(TopologyElement element) const
{
    const IndexRange threads = getSnapshot().getRun().getElementThreads(element);
    if (element.level == Level::Run || m_rows.empty())
        return {};
    // The threads of a process may span several blocks; outline those in the first block.
    const Index first = m_columns.getColumnIndex(threads.first);
    if (first == noIndex)
        return {};
    Index last = first;
    for (const Index thread : threads)
        last += m_columns.getColumnIndex(thread) == last + 1 ? 1 : 0;
    return getCellsBox({first, last + 1}, getRowRange());
}

void FunctionHeatMapChart::writeCsvData(CsvWriter& csv) const
{
    const Run& run = getSnapshot().getRun();
    const FlatProfile& profile = *getStatistics().profile;
    csv.writeHeader({"function", "module", "node", "process", "thread",
                     getStatistics().isChange ? "change (s)" : "time (s)", "measured"});
    for (const Row& row : m_rows) {
        for (const auto& [time, thread] : row.cells) {
            csv.writeRow({formatFullFrameName(profile, row.frameId), profile.frames[row.frameId].module,
                          run.nodeNames[run.getThreadNode(thread)],
                          run.formatId(run.pids[run.processByThread[thread]]), run.formatId(run.tids[thread]),
                          profile.hasProfile(thread) ? roundSeconds(time) : noValue,
                          QString(profile.isMeasured(thread) ? "true" : "false")});
        }
    }
}

} // namespace toposcope
