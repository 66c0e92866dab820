#include "ui/charts/hardware/hardware_chart.h"

#include "core/model/display_names.h"
#include "core/util/format.h"
#include "ui/charts/base/color_scale.h"

#include <cmath>
#include <utility>

// Data and geometry of HardwareChart. The box and row layouts are drawn in hardware_chart_drawing.cpp.

namespace toposcope {
namespace {

/// Returns the number of cores that are the primary core of a compute thread, as the window header counts
/// them.
qint64 countPrimaryCores(const Run& run, const ActiveThreadFilter& activeThreads, const NodeLayout& layout,
                         IndexRange nodes)
{
    qint64 count = 0;
    std::vector<Index> lastNodeOfCore(layout.getCoreCount(), noIndex);
    for (const Index node : nodes) {
        for (const Index thread : run.getElementThreads({Level::Node, node})) {
            const int cpu = activeThreads.isActive(thread) ? run.placement.getMostUsedCpu(thread) : noCpu;
            if (cpu != noCpu &&
                std::exchange(lastNodeOfCore[layout.getCoreIndex(layout.getSlotIndex(cpu))], node) != node)
                ++count;
        }
    }
    return count;
}

} // namespace

QString HardwareChart::getMissingDataMessage() const
{
    if (getSnapshot().getRun().placement.isKnown())
        return {};
    return "This report does not say which CPUs its threads ran on. Newer versions of a profiler may record "
           "that, and a table of your own can have a column \"cpu\".";
}

IndexRange HardwareChart::getFocusedNodes() const
{
    const IndexRange threads = getSnapshot().getFocusedThreads();
    return {getSnapshot().getRun().getThreadNode(threads.first),
            getSnapshot().getRun().getThreadNode(threads.last - 1) + 1};
}

IndexRange HardwareChart::getVisibleThreads() const
{
    const Run& run = getSnapshot().getRun();
    return {run.getElementThreads({Level::Node, m_nodes.first}).first,
            run.getElementThreads({Level::Node, m_nodes.last - 1}).last};
}

void HardwareChart::prepareLayout(QSizeF size)
{
    if (!m_layout) {
        m_layout.emplace(getSnapshot().getRun());
        m_activeThreads.emplace(getSnapshot().getRun(), getSnapshot().analysis->roles);
    }
    const IndexRange nodes = getOptions().zoom.getVisibleRange(getFocusedNodes());
    if (std::exchange(m_nodes, nodes) != nodes) {
        m_utilization = computeHardwareUsage(getSnapshot().getRun(), *m_activeThreads, *m_layout, m_nodes);
        m_outlierThreads.clear();
        for (const Index thread : getVisibleThreads()) {
            if (getSnapshot().getOutlierClass(thread) != OutlierClass::Normal && isHighlighted(thread) &&
                !getSnapshot().getRun().placement.getCpuShares(thread).empty())
                m_outlierThreads.push_back(thread);
        }
    }
    // The legend depends on the layout, so select the layout from the estimated plot size.
    const QSizeF reservedSize = isCompact() ? QSizeF(64, 90) : QSizeF(100, 100);
    m_usesRowLayout = !NodeGrid(*m_layout, m_nodes.size(), {QPointF(), size - reservedSize}).hasMinCellSize();
}

QStringList HardwareChart::getSubtitles() const
{
    const HardwareTopology& hardware = getSnapshot().getRun().hardware;
    const bool countsCores = m_layout->hasCoreInfo();
    const qint64 availableCount =
        qint64{m_nodes.size()} * (countsCores ? hardware.coreCount : hardware.hardwareThreadCount);
    const QString unitName = countsCores ? "core" : "CPU";
    const qint64 usedCount = countPrimaryCores(getSnapshot().getRun(), *m_activeThreads, *m_layout, m_nodes);
    QStringList parts = {(availableCount >= usedCount && availableCount > 0
                              ? formatInteger(usedCount) + " of " + formatCount(availableCount, unitName)
                              : formatCount(usedCount, unitName)) +
                         " used"};
    if (m_nodes.size() == 1)
        parts.back() += " on " + getSnapshot().getRun().nodeNames[m_nodes.first];
    if (m_utilization.usedCoreCount > usedCount)
        parts.back() +=
            ", and " + formatInteger(m_utilization.usedCoreCount - usedCount) + " more in passing";
    if (!isCompact() && std::cmp_less(m_layout->getSlotCount(), hardware.hardwareThreadCount))
        parts << "the report lays out only " + formatCount(m_layout->getSlotCount(), "CPU");
    if (!isCompact() && !hardware.cpuModel.isEmpty())
        parts << hardware.cpuModel;
    return Chart::getSubtitles() << parts.join("  ·  ");
}

std::vector<LegendEntry> HardwareChart::buildLegend(const Colors& colors) const
{
    using Symbol = LegendEntry::Symbol;
    std::vector<LegendEntry> entries = buildOutlierLegend(m_outlierThreads, colors);
    const auto addEntry = [&](qint64 count, const char* label, const char* shortLabel, const QColor& color,
                              Symbol symbol) {
        if (count > 0)
            entries.push_back(
                {(isCompact() ? shortLabel : label) + (" (" + formatInteger(count) + ')'), color, symbol});
    };
    addEntry(std::ssize(m_utilization.sharedCpus), "CPU that threads share", "Shared CPU", colors.text,
             m_usesRowLayout ? Symbol::Box : Symbol::RisingHatch);
    addEntry(std::ssize(m_utilization.sharedCores), "Core with threads on its siblings", "Shared core",
             colors.text, m_usesRowLayout ? Symbol::None : Symbol::Outline);
    addEntry(m_utilization.migratingThreadCount, "Thread that moves between cores", "Moves", colors.text,
             m_usesRowLayout ? Symbol::None : Symbol::Dot);
    if (m_utilization.usedCoreCount < qint64{m_nodes.size()} * m_layout->getSlotCount())
        entries.push_back({"Unused", colors.dimmed, Symbol::Outline});
    return entries;
}

void HardwareChart::drawPlot(const Canvas& canvas, const QRectF& box)
{
    const ColorScale scale(getSnapshot(), canvas.getColors(), getOptions().colorRange);
    m_colorRange = scale.getRange();
    const QRectF remainingArea = drawColorBar(canvas, box, getSnapshot().column->metric.formatTitle(),
                                              scale.getRange().min, scale.getRange().max, scale)
                                     .toRect();
    m_grid.emplace(*m_layout, m_nodes.size(), remainingArea);
    if (m_usesRowLayout || m_grid->getCellSize().isEmpty()) {
        m_grid.reset();
        return drawRows(canvas, remainingArea, scale);
    }
    setTransform({remainingArea});
    for (const Index node : m_nodes)
        drawNode(canvas, node, scale);
    drawMigrations(canvas);
}

/// Ranks a thread whose primary CPU is `cpu` above one that used it briefly, and an outlier above a normal
/// thread.
double HardwareChart::computePriority(Index thread, int cpu, double fraction) const
{
    const bool isPrimaryCpu = getSnapshot().getRun().placement.getMostUsedCpu(thread) == cpu;
    return (isHighlighted(thread) ? 16 : 0) + (m_activeThreads->isActive(thread) ? 8 : 0) +
           (isPrimaryCpu ? 4 : 0) +
           (isPrimaryCpu && getSnapshot().getOutlierClass(thread) != OutlierClass::Normal ? 2 : 0) + fraction;
}

QColor HardwareChart::getFillColor(Index thread, int cpu, const ColorScale& scale, const Colors& colors) const
{
    const double value = (*getSnapshot().column)[thread];
    const bool isColored = !std::isnan(value) && (getOptions().colorRange || getSnapshot().hasPeers(thread));
    const bool isSerialRegion =
        !getOptions().colorRange && getSnapshot().getOutlierClass(thread) == OutlierClass::BusyMainThread;
    const QColor color = isSerialRegion ? getOutlierColor(OutlierClass::BusyMainThread, colors)
                         : isColored    ? QColor(scale(value))
                                        : blendColors(colors.background, colors.dimmed, 0.5);
    const bool isSecondaryCpu = getSnapshot().getRun().placement.getMostUsedCpu(thread) != cpu;
    return !isHighlighted(thread) ? blendColors(color, colors.background, 0.8)
           : isSecondaryCpu       ? blendColors(color, colors.background, 0.55)
                                  : color;
}

std::vector<HardwareChart::CpuOccupants> HardwareChart::collectOccupants(Index node) const
{
    // A smaller fraction indicates a single migration before the thread was pinned.
    constexpr double minFraction = 0.02;
    const Placement& placement = getSnapshot().getRun().placement;
    std::vector<CpuOccupants> cells(m_layout->getSlotCount());
    for (const Index thread : getSnapshot().getRun().getElementThreads({Level::Node, node})) {
        for (const Placement::CpuShare& residency : placement.getCpuShares(thread)) {
            if (residency.share < minFraction && residency.cpu != placement.getMostUsedCpu(thread))
                break;
            CpuOccupants& occupants = cells[m_layout->getSlotIndex(residency.cpu)];
            occupants.push_back({thread, residency.share});
            if (computePriority(thread, residency.cpu, residency.share) >
                computePriority(occupants.front().thread, residency.cpu, occupants.front().fraction))
                std::swap(occupants.front(), occupants.back());
        }
    }
    return cells;
}

Index HardwareChart::countResidentThreads(const CpuOccupants& occupants) const
{
    return static_cast<Index>(std::ranges::count_if(occupants, [&](const CpuOccupant& occupant) {
        return occupant.fraction > 0.5 && m_activeThreads->isActive(occupant.thread);
    }));
}

QString HardwareChart::formatSectionName(Index section, bool isShort) const
{
    const auto& sections = m_layout->getSections();
    const NodeLayout::Section& sectionInfo = sections[section];
    const bool spansWholeSocket =
        std::ranges::count(sections, sectionInfo.socket, &NodeLayout::Section::socket) == 1;
    QStringList parts;
    if (sectionInfo.socket >= 0)
        parts << (isShort ? "S" : "Socket ") + QString::number(sectionInfo.socket);
    if (sectionInfo.numaDomain >= 0 && (sectionInfo.socket < 0 || !spansWholeSocket))
        parts << (isShort ? "N" : "NUMA ") + QString::number(sectionInfo.numaDomain);
    const int cores = getSnapshot().getRun().hardware.coresPerSocket;
    if (!isShort && sectionInfo.socket >= 0 && spansWholeSocket &&
        std::cmp_less(sectionInfo.cores.size(), cores))
        parts << QString("%1 of its %2 cores").arg(sectionInfo.cores.size()).arg(cores);
    return parts.isEmpty() && sections.size() > 1 ? "Other CPUs" : parts.join(isShort ? " " : " · ");
}

QString HardwareChart::formatCpuName(CpuLocation location) const
{
    return QString("CPU %1 of %2")
        .arg(QString::number(m_layout->getCpus()[location.position].number),
             getSnapshot().getRun().nodeNames[location.node]);
}

QString HardwareChart::formatCpuLocation(CpuLocation location) const
{
    const HardwareTopology::Cpu& cpu = m_layout->getCpus()[location.position];
    QString name = formatCpuName(location);
    for (const auto& [unitName, number] :
         {std::pair("core", cpu.core), {"NUMA domain", cpu.numaDomain}, {"socket", cpu.socket}}) {
        if (number >= 0)
            name += QString(", %1 %2").arg(unitName).arg(number);
    }
    return name;
}

QRectF HardwareChart::getCpuBox(CpuLocation location) const
{
    if (m_grid)
        return m_grid->getCpuBox(location.node - m_nodes.first, location.position);
    const Index row = location.node - m_nodes.first;
    return getRowGrid().getBox({location.position, location.position + 1}, {row, row + 1});
}

std::optional<HardwareChart::CpuLocation> HardwareChart::findCpuLocation(QPointF point) const
{
    if (m_grid) {
        for (const Index node : m_nodes) {
            for (Index slot = 0;
                 slot < m_layout->getSlotCount() && m_grid->getNodeBox(node - m_nodes.first).contains(point);
                 ++slot) {
                if (getCpuBox({node, slot}).contains(point))
                    return CpuLocation{node, slot};
            }
        }
        return {};
    }
    const auto [thread, cpu] = m_threadGrid.findValue(point);
    if (thread != noIndex)
        return CpuLocation{getSnapshot().getRun().getThreadNode(thread), m_layout->getSlotIndex(cpu)};
    return CpuLocation{m_nodes.first + getRowGrid().findRow(point), getRowGrid().findColumn(point)};
}

HitResult HardwareChart::hitTest(QPointF point) const
{
    constexpr std::size_t maxListedCount = 4;
    const std::optional<CpuLocation> location = findCpuLocation(point);
    if (!location)
        return {};
    const CpuOccupants occupants = collectOccupants(location->node)[location->position];
    if (occupants.empty())
        return {{formatCpuLocation(*location), "No thread ran here"}, getCpuBox(*location)};
    const Run& run = getSnapshot().getRun();
    QStringList lines = describeThread(getSnapshot(), occupants.front().thread)
                        << formatCpuLocation(*location);
    if (occupants.front().fraction < 0.995)
        lines << formatPercent(occupants.front().fraction) + " of its time was here";
    QStringList otherNames;
    for (const CpuOccupant& otherOccupant :
         std::span(occupants).subspan(1, std::min(maxListedCount, occupants.size() - 1)))
        otherNames << formatShortName(run, getDisplayElement(run, otherOccupant.thread)) + " (" +
                          formatPercent(otherOccupant.fraction) + ')';
    if (!otherNames.isEmpty())
        lines << "Also here: " + formatList(otherNames, std::ssize(occupants) - 1);
    return {lines, getCpuBox(*location), occupants.front().thread};
}

std::optional<ThreadSelection> HardwareChart::selectThreadsInRange(QPointF from, QPointF to) const
{
    const std::optional<CpuLocation> location = from == to ? findCpuLocation(from) : std::nullopt;
    const CpuOccupants occupants =
        location ? collectOccupants(location->node)[location->position] : CpuOccupants();
    if (!location || countResidentThreads(occupants) < 2)
        return {};
    ThreadSelection selection{{}, "on " + formatCpuName(*location)};
    std::ranges::transform(occupants, std::back_inserter(selection.threads), &CpuOccupant::thread);
    std::ranges::sort(selection.threads);
    return selection;
}

QRectF HardwareChart::getBoundingBox(TopologyElement element) const
{
    const Run& run = getSnapshot().getRun();
    const IndexRange threads = run.getElementThreads(element);
    const Index node = run.getThreadNode(threads.first);
    if (element.level == Level::Run || !m_nodes.contains(node))
        return {};
    if (element.level == Level::Node && m_grid)
        return m_grid->getNodeBox(node - m_nodes.first);
    QRectF box;
    for (const Index thread : threads) {
        if (const int cpu = run.placement.getMostUsedCpu(thread); cpu != noCpu)
            box |= getCpuBox({node, m_layout->getSlotIndex(cpu)});
    }
    return padSmallBox(box);
}

void HardwareChart::writeCsvData(CsvWriter& csv) const
{
    const Run& run = getSnapshot().getRun();
    csv.writeHeader({"Node", "Socket", "NUMA domain", "Core", "CPU",
                     capitalize(getElementNoun(run, {Level::Process, 0})), "Thread", "Share of its time (%)",
                     getSnapshot().column->metric.formatTitle()});
    const auto toCsvValue = [](int number) { return number < 0 ? noValue : number; };
    for (const Index thread : getVisibleThreads()) {
        for (const Placement::CpuShare& residency : run.placement.getCpuShares(thread)) {
            const HardwareTopology::Cpu& cpu = m_layout->getCpus()[m_layout->getSlotIndex(residency.cpu)];
            csv.writeRow({run.nodeNames[run.getThreadNode(thread)], toCsvValue(cpu.socket),
                          toCsvValue(cpu.numaDomain), toCsvValue(cpu.core), toCsvValue(cpu.number),
                          formatElementId(run, run.getAncestor(thread, Level::Process)),
                          formatElementId(run, {Level::Thread, thread}),
                          std::round(1e4 * residency.share) / 100, (*getSnapshot().column)[thread]});
        }
    }
}

} // namespace toposcope
