#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/charts/base/annotations.h"
#include "ui/charts/base/color_scale.h"
#include "ui/charts/hardware/hardware_chart.h"

#include <QImage>
#include <QPainterPath>

#include <bit>
#include <cmath>

// Drawing of HardwareChart. The box layout, for a few nodes, nests sockets, cores and CPUs. The row layout,
// for many nodes, has one row per node, so a slow node is a horizontal stripe and a slow socket or core a
// vertical one.

namespace toposcope {
namespace {

constexpr double labelHeight = 14;

QPointF getMigrationDotCenter(const QRectF& box)
{
    return box.bottomRight() -
           (std::min(box.width(), box.height()) >= 20 ? QPointF(5.5, 5.5) : QPointF(3, 3));
}

} // namespace

void HardwareChart::drawNode(const Canvas& canvas, Index node, const ColorScale& scale) const
{
    drawSections(canvas, node);
    const std::vector<CpuOccupants> cells = collectOccupants(node);
    for (Index slot = 0; slot < cells.size(); ++slot)
        drawCpu(canvas, {node, slot}, cells[slot], scale);
    for (const CpuLocation core : m_utilization.sharedCores) {
        if (core.node == node)
            canvas.drawBorder(m_grid->getCoreBox(node - m_nodes.first, core.position),
                              canvas.getColors().text, m_grid->getCellSize().width() < 20 ? 1 : 1.5);
    }
}

void HardwareChart::drawSections(const Canvas& canvas, Index node) const
{
    const Index position = node - m_nodes.first;
    const QRectF nodeArea = m_grid->getNodeBox(position);
    if (m_grid->hasNodeLabels()) {
        canvas.drawText({nodeArea.topLeft(), QSizeF(nodeArea.width(), NodeGrid::lineHeight)},
                        getSnapshot().getRun().nodeNames[node], canvas.getColors().text, Qt::AlignLeft,
                        canvas.getFont(Canvas::smallFontSize, true));
    }
    const auto& sections = m_layout->getSections();
    QRectF socketBox;
    for (Index section = 0; section < sections.size(); ++section) {
        socketBox |= m_grid->getSectionBox(position, section);
        if (section + 1 < sections.size() && sections[section + 1].socket == sections[section].socket &&
            sections[section].socket >= 0)
            continue;
        canvas.fillRect(socketBox, canvas.getColors().alternateBackground);
        canvas.drawBorder(std::exchange(socketBox, {}), canvas.getColors().grid, 1);
    }
    for (Index section = 0; section < sections.size() && m_grid->hasSectionLabels(); ++section) {
        const QRectF box = m_grid->getSectionBox(position, section).adjusted(4, 1, -2, 0);
        canvas.drawSmallText(
            {box.topLeft(), QSizeF(box.width(), NodeGrid::lineHeight)},
            canvas.findFittingText({formatSectionName(section, false), formatSectionName(section, true)},
                                   box.width()),
            Qt::AlignLeft);
    }
}

void HardwareChart::drawCpu(const Canvas& canvas, CpuLocation location, const CpuOccupants& occupants,
                            const ColorScale& scale) const
{
    const Colors& colors = canvas.getColors();
    const QRectF box = getCpuBox(location);
    const int cpu = m_layout->getCpus()[location.position].number;
    if (occupants.empty()) {
        canvas.fillRect(box, colors.background);
        canvas.drawBorder(box, blendColors(colors.background, colors.dimmed, 0.7), 1);
        return drawCpuLabels(canvas, box, cpu, occupants,
                             blendColors(colors.mutedText, colors.background, 0.25));
    }
    const Index thread = occupants.front().thread;
    const QColor fill = getFillColor(thread, cpu, scale, colors);
    const QColor textColor = isHighlighted(thread) ? Colors::getContrastingText(fill) : colors.mutedText;
    canvas.fillRect(box, fill);
    canvas.drawBorder(box, blendColors(fill, colors.text, 0.12), 1);
    if (countResidentThreads(occupants) > 1) {
        canvas.drawHatch(box, blendColors(fill, textColor, box.height() < 16 ? 0.8 : 0.3));
        canvas.drawBorder(box, colors.text, 1);
    }
    drawCpuLabels(canvas, box, cpu, occupants, textColor);
    const auto isMigratingThread = [&](const CpuOccupant& occupant) {
        return occupant.fraction >= 0.1 && m_activeThreads->isActive(occupant.thread) &&
               isMigrating(getSnapshot().getRun().placement, *m_layout, occupant.thread);
    };
    if (std::ranges::any_of(occupants, isMigratingThread))
        canvas.drawDot(getMigrationDotCenter(box), std::min(box.width(), box.height()) >= 20 ? 5 : 3.5,
                       textColor);
}

/// All CPUs use the same label format, which the largest number determines.
QString HardwareChart::formatLargestCpuNumber() const
{
    return QString::number(std::ranges::max(m_layout->getCpus(), {}, &HardwareTopology::Cpu::number).number);
}

bool HardwareChart::hasWideCells(const Canvas& canvas) const
{
    return canvas.measureSmallText("CPU " + formatLargestCpuNumber()) <= m_grid->getCellSize().width() - 12;
}

/// Returns as many as fit of the CPU number, the thread name and the thread's value.
QStringList HardwareChart::formatCpuLabels(const Canvas& canvas, int cpu, const CpuOccupants& occupants) const
{
    const Run& run = getSnapshot().getRun();
    const QSizeF size = m_grid->getCellSize();
    const auto selectFittingText = [&](const QStringList& texts) {
        return canvas.findFittingText(texts, size.width() - 3);
    };

    if (size.height() <= labelHeight || selectFittingText({formatLargestCpuNumber()}).isEmpty())
        return {};
    const bool isWide = hasWideCells(canvas);
    QStringList lines = {(isWide ? "CPU " : "") + QString::number(cpu)};
    const Index residentCount = countResidentThreads(occupants);
    if (residentCount > 1)
        lines << selectFittingText(
            {formatCount(residentCount, "thread"), "×" + formatInteger(residentCount)});
    if (isWide && !occupants.empty() && run.placement.getMostUsedCpu(occupants.front().thread) == cpu) {
        const TopologyElement element = getDisplayElement(run, occupants.front().thread);
        if (residentCount < 2 && size.height() > 3 * labelHeight)
            lines << selectFittingText({formatShortName(run, element), formatElementId(run, element)});
        double value = (*getSnapshot().column)[occupants.front().thread];
        for (const CpuOccupant& occupant : occupants) {
            if (residentCount > 1 && occupant.fraction > 0.5 && m_activeThreads->isActive(occupant.thread))
                value = std::fmax(value, (*getSnapshot().column)[occupant.thread]);
        }
        lines << selectFittingText(
            {(residentCount > 1 ? "max " : "") + getSnapshot().column->metric.formatValue(value)});
    }
    lines.removeAll(QString());
    return lines.mid(0, static_cast<qsizetype>((size.height() - 1) / labelHeight));
}

/// Draws the marker before the last line, or else below it, or else instead of it.
void HardwareChart::drawCpuLabels(const Canvas& canvas, const QRectF& box, int cpu,
                                  const CpuOccupants& occupants, const QColor& textColor) const
{
    constexpr double markerWidth = 11;
    const bool isPrimaryCpu = !occupants.empty() && getSnapshot().getRun().placement.getMostUsedCpu(
                                                        occupants.front().thread) == cpu;
    const OutlierClass outlierClass = isPrimaryCpu && isHighlighted(occupants.front().thread)
                                          ? getSnapshot().getOutlierClass(occupants.front().thread)
                                          : OutlierClass::Normal;
    QStringList lines = formatCpuLabels(canvas, cpu, occupants);
    const auto measureLastLine = [&] { return canvas.measureSmallText(lines.last()); };
    if (outlierClass != OutlierClass::Normal &&
        (lines.isEmpty() || measureLastLine() + markerWidth > box.width() - 3)) {
        if (!lines.isEmpty() && labelHeight * static_cast<double>(lines.size() + 1) >= box.height())
            lines.removeLast();
        lines << QString();
    }
    QRectF line(box.left(), box.center().y() - labelHeight * static_cast<double>(lines.size()) / 2,
                box.width(), labelHeight);
    for (qsizetype i = 0; i < lines.size(); ++i, line.translate(0, labelHeight)) {
        const bool hasMarker = outlierClass != OutlierClass::Normal && i + 1 == lines.size();
        canvas.drawText(line.adjusted(hasMarker ? markerWidth : 0, 0, 0, 0), lines[i], textColor,
                        Qt::AlignHCenter,
                        canvas.getFont(Canvas::smallFontSize, i == 0 && lines.size() > 1 &&
                                                                  box.width() > 56 && hasWideCells(canvas)));
        if (hasMarker)
            drawOutlierMarker(canvas.getPainter(), outlierClass,
                              line.center() - QPointF(lines[i].isEmpty() ? 0 : measureLastLine() / 2 + 1, 0),
                              std::min(8.0, 0.7 * std::min(box.width(), box.height())), textColor);
    }
}

/// Draws arcs from each migrating thread's primary CPU to its other CPUs. With many such threads, arcs would
/// cover the CPUs, so only the dots are drawn.
void HardwareChart::drawMigrations(const Canvas& canvas) const
{
    constexpr Index maxMigratingThreadCount = 6;
    const Run& run = getSnapshot().getRun();
    for (const Index thread :
         m_utilization.migratingThreadCount <= maxMigratingThreadCount ? getVisibleThreads() : IndexRange()) {
        if (!isHighlighted(thread) || !m_activeThreads->isActive(thread) ||
            !isMigrating(run.placement, *m_layout, thread))
            continue;
        const auto getDotCenter = [&](int cpu) {
            return getMigrationDotCenter(getCpuBox({run.getThreadNode(thread), m_layout->getSlotIndex(cpu)}));
        };
        const QPointF from = getDotCenter(run.placement.getMostUsedCpu(thread));
        for (const Placement::CpuShare& residency : run.placement.getCpuShares(thread).subspan(1)) {
            if (residency.share < 0.1)
                break;
            QPainterPath arc(from);
            arc.quadTo((from + getDotCenter(residency.cpu)) / 2 + QPointF(0, 10),
                       getDotCenter(residency.cpu));
            canvas.getPainter().strokePath(arc, QPen(canvas.getColors().text, 1));
        }
    }
}

void HardwareChart::drawRows(const Canvas& canvas, const QRectF& box, const ColorScale& scale)
{
    const Colors& colors = canvas.getColors();
    const Run& run = getSnapshot().getRun();
    const std::vector<SideLabel> sideLabels = createSideLabels(
        canvas, getSnapshot(),
        m_labeler.createLabels(getSnapshot(), m_outlierThreads, getOptions().zoom != Zoom()));
    const QFont font = canvas.getFont(Canvas::smallFontSize);
    const double nameWidth = std::max(Canvas::measureTextWidth(run.nodeNames[m_nodes.first], font),
                                      Canvas::measureTextWidth(run.nodeNames[m_nodes.last - 1], font));
    const double left = std::min(nameWidth, isCompact() ? 56.0 : 120.0) + 8;
    const double right = sideLabels.empty() ? 0 : measureSideLabelWidth(canvas, sideLabels, box.width() / 4);
    const QRectF area = box.adjusted(left, 6, -right, isCompact() ? -32 : -38).toRect();
    setTransform({area});

    downsampleRows();
    QImage image = m_threadGrid.createImage([&](std::pair<Index, int> occupant) {
        return occupant.first == noIndex ? colors.background
                                         : getFillColor(occupant.first, occupant.second, scale, colors);
    });
    for (const CpuLocation sharedCpu : m_utilization.sharedCpus)
        image.setPixel(static_cast<int>(m_threadGrid.getBlockColumn(sharedCpu.position)),
                       static_cast<int>(m_threadGrid.getBlockRow(sharedCpu.node - m_nodes.first)),
                       colors.text.rgb());
    canvas.drawImage(area, image);
    drawRowNames(canvas, {QPointF(box.left(), area.top()), area.bottomLeft()});
    drawColumnNames(canvas, {area.bottomLeft(), QPointF(area.right(), box.bottom())});
    const auto getCenter = [&](Index thread) { return getBoundingBox({Level::Thread, thread}).center(); };
    for (const SideLabel& label : sideLabels)
        canvas.drawMarker(label.outlierClass, getCenter(label.thread), label.color);
    drawSideLabels(canvas, {area.topRight(), QPointF(box.right(), area.bottom())}, sideLabels,
                   [&](Index thread) { return getCenter(thread).y(); });
}

void HardwareChart::downsampleRows()
{
    const Run& run = getSnapshot().getRun();
    m_threadGrid = {getRowGrid(), {noIndex, noCpu}};
    for (const Index node : m_nodes) {
        const Index blockRow = m_threadGrid.getBlockRow(node - m_nodes.first);
        for (const Index thread : run.getElementThreads({Level::Node, node})) {
            for (const Placement::CpuShare& residency : run.placement.getCpuShares(thread))
                m_threadGrid.insert(m_threadGrid.getBlockColumn(m_layout->getSlotIndex(residency.cpu)),
                                    blockRow, {thread, residency.cpu},
                                    computePriority(thread, residency.cpu, residency.share));
        }
    }
}

void HardwareChart::drawRowNames(const Canvas& canvas, const QRectF& margin) const
{
    const double rowHeight = margin.height() / m_nodes.size();
    const auto stride = static_cast<Index>(rowHeight >= 14 ? 1 : std::ceil(22 / rowHeight));
    for (Index node = m_nodes.first; node < m_nodes.last; node += stride) {
        const QRectF row = getCpuBox({node, 0});
        canvas.drawSmallText({margin.left(), row.center().y() - 7, margin.width() - 6, 14},
                             getSnapshot().getRun().nodeNames[node], Qt::AlignRight);
    }
    for (Index row = 1; row < m_nodes.size() && rowHeight >= 6; ++row) {
        const double y = std::round(margin.top() + row * rowHeight);
        canvas.fillRect({margin.right(), y, getTransform().area.width(), 1}, canvas.getColors().background);
    }
}

/// Labels the sections if the report has them, and otherwise a subset of the CPUs.
void HardwareChart::drawColumnNames(const Canvas& canvas, const QRectF& margin) const
{
    const QFont font = canvas.getFont(Canvas::smallFontSize);
    const QRectF& area = getTransform().area;
    const auto getEdgePosition = [&](Index slot) {
        return area.left() + area.width() * slot / m_layout->getSlotCount();
    };
    const auto& sections = m_layout->getSections();
    for (Index section = 0; section < sections.size(); ++section) {
        const double from = getEdgePosition(m_layout->getCoreSlots(sections[section].cores.first).first);
        const double to = getEdgePosition(m_layout->getCoreSlots(sections[section].cores.last - 1).last);
        if (section > 0 && to - from > 8)
            canvas.drawLine({from, area.top()}, {from, area.bottom() + 5},
                            QPen(canvas.getColors().mutedText, 1));
        const QString name = formatSectionName(
            section, Canvas::measureTextWidth(formatSectionName(section, false), font) > to - from - 6);
        if (sections.size() > 1 && Canvas::measureTextWidth(name, font) <= to - from - 2)
            canvas.drawSmallText({from, margin.top() + 2, to - from, 15}, name, Qt::AlignHCenter);
    }
    const Index stride =
        std::bit_ceil(static_cast<Index>(std::ceil(44 * m_layout->getSlotCount() / area.width())));
    for (Index slot = 0; sections.size() == 1 && slot + stride / 2 < m_layout->getSlotCount();
         slot += stride) {
        canvas.drawSmallText(
            {(getEdgePosition(slot) + getEdgePosition(slot + 1)) / 2 - 22, margin.top() + 2, 44, 15},
            QString::number(m_layout->getCpus()[slot].number), Qt::AlignHCenter);
    }
    canvas.drawBorder(area.adjusted(-1, -1, 1, 1), canvas.getColors().grid, 1);
    canvas.drawText({margin.left(), margin.bottom() - 16, margin.width(), 16},
                    getSnapshot().getRun().hardware.cpus.empty() ? "CPU" : "CPUs in the machine's order",
                    canvas.getColors().text, Qt::AlignHCenter, canvas.getFont());
}

} // namespace toposcope
