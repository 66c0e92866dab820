#include "ui/charts/base/chart.h"

#include "core/model/display_names.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/study_text.h"
#include "core/util/format.h"

#include <array>
#include <cmath>

namespace toposcope {
namespace {

constexpr double textLineHeight = 14;

/// Returns the height of the text.
double drawWrappedText(const Canvas& canvas, const QRectF& box, const QString& text, int maxLineCount)
{

    QRectF line(box.topLeft(), QSizeF(box.width(), textLineHeight));
    for (const QString& lineText : canvas.wrapText(text, box.width(), maxLineCount)) {
        canvas.drawSmallText(line, lineText, Qt::AlignLeft);
        line.translate(0, textLineHeight);
    }
    return line.top() - box.top() + 1;
}

/// Draws as many of `diagnostics` as fit in a few lines at the bottom of `box`, and the count of the others.
/// Returns the height used.
double drawDiagnostics(const Canvas& canvas, const QRectF& box, const Diagnostics& diagnostics)
{
    const int maxLineCount = box.height() < 160 ? 2 : canvas.isCompact() ? 3 : 4;
    std::vector<std::pair<QString, bool>> lines; // the text, and whether it is part of a note
    qsizetype remainingCount = std::ranges::distance(diagnostics);
    for (const Diagnostic& diagnostic : diagnostics) {
        const bool isNote = diagnostic.severity == Diagnostic::Severity::Note;
        const int freeLineCount =
            maxLineCount - static_cast<int>(lines.size()) - (remainingCount > 1 ? 1 : 0);
        if (freeLineCount <= 0) {
            lines.emplace_back(formatCount(remainingCount, isNote ? "more note" : "more message") +
                                   " in the summary",
                               isNote);
            break;
        }
        for (const QString& line : canvas.wrapText(formatNotice(diagnostic), box.width(), freeLineCount))
            lines.emplace_back(line, isNote);
        --remainingCount;
    }
    const double height = textLineHeight * static_cast<double>(lines.size());
    QRectF lineBox(box.left(), box.bottom() - height, box.width(), textLineHeight);
    for (const auto& [text, isNote] : lines) {
        canvas.drawText(lineBox, text, isNote ? canvas.getColors().mutedText : canvas.getColors().critical,
                        Qt::AlignLeft, canvas.getFont(Canvas::smallFontSize));
        lineBox.translate(0, textLineHeight);
    }
    return lines.empty() ? 0 : height + 2;
}

} // namespace

IndexRange Zoom::getVisibleRange(IndexRange range) const
{
    const auto roundToIndex = [&](double fraction) {
        return range.first + static_cast<Index>(std::lround(fraction * range.size()));
    };
    const Index first = std::min(roundToIndex(from), range.last - 1);
    return {first, std::max(roundToIndex(to), first + 1)};
}

std::optional<ValueRange> ValueRange::parse(const QString& min, const QString& max)
{
    bool hasMin = false;
    bool hasMax = false;
    const ValueRange range{min.toDouble(&hasMin), max.toDouble(&hasMax)};
    const bool isValid = hasMin && hasMax && range.min < range.max && std::isfinite(range.max - range.min);
    return isValid ? std::optional(range) : std::nullopt;
}

void Chart::draw(QPainter& painter, QSizeF size, const Colors& colors, RenderTarget target)
{
    constexpr QSizeF minPlotSize(150, 50);
    m_isCompact = size.width() < 480 || size.height() < 260;
    const Canvas canvas(painter, colors, m_isCompact);
    canvas.fillRect({QPointF(), size}, colors.background);
    const double margin = target == RenderTarget::Document ? 0
                          : m_isCompact                    ? 4
                          : target == RenderTarget::Export ? 16
                                                           : 10;
    QRectF box = QRectF(QPointF(), size).adjusted(margin, 0.7 * margin, -margin, -0.5 * margin);
    m_transform = {};
    if (const QString missingDataMessage = getMissingDataMessage(); !missingDataMessage.isEmpty()) {
        painter.setFont(canvas.getFont(13));
        painter.setPen(colors.mutedText);
        painter.drawText(box.adjusted(40, 0, -40, 0), Qt::AlignCenter | Qt::TextWordWrap, missingDataMessage);
        return;
    }
    prepareLayout(size);
    if (target != RenderTarget::Figure)
        box.setTop(box.top() + drawHeader(canvas, box, target));
    box.setBottom(box.bottom() - drawDiagnostics(canvas, box, selectDiagnostics(target)));
    box.setTop(box.top() + drawLegend(canvas, box, buildLegend(colors)) + 4);
    if (box.height() >= minPlotSize.height() && box.width() >= minPlotSize.width())
        drawPlot(canvas, box);
}

double Chart::drawHeader(const Canvas& canvas, const QRectF& box, RenderTarget target) const
{
    const int titleSize = m_isCompact ? 12 : target == RenderTarget::Export ? 16 : 13;
    double height = titleSize + (m_isCompact ? 5 : 8);
    canvas.drawText({box.topLeft(), QSizeF(box.width(), height - 2)},
                    m_customTitle.isEmpty() ? getTitle() : m_customTitle, canvas.getColors().text,
                    Qt::AlignLeft, canvas.getFont(titleSize, true));
    if (target == RenderTarget::Export)
        height +=
            drawWrappedText(canvas, box.adjusted(0, height, 0, 0), formatSourceLine(), m_isCompact ? 1 : 2);
    for (const QString& line : getSubtitles()) {
        if (!line.isEmpty())
            height += drawWrappedText(canvas, box.adjusted(0, height, 0, 0), line, 2);
    }
    return height + (target == RenderTarget::Export && !m_isCompact ? 4 : 0);
}

double Chart::getZoomFraction(QPointF point) const
{
    const QPointF fraction = toAreaFraction(m_transform.area, point);
    return getZoomOrientation() == Qt::Horizontal ? fraction.x() : fraction.y();
}

QString Chart::formatSourceLine() const
{
    if (getScope() == Scope::Study)
        return m_snapshot.getReport().title + "  ·  " + formatStudyHeading(*m_snapshot.study);
    if (getScope() == Scope::Comparison)
        return formatBeforeAndAfter(m_snapshot.getBaselineTitle(), m_snapshot.getCurrentTitle());
    return m_snapshot.getCurrentTitle() +
           (m_isCompact ? QString() : "  ·  " + formatRunShape(m_snapshot.getRun()));
}

Diagnostics Chart::selectDiagnostics(RenderTarget target) const
{
    // The window and the PDF report list the diagnostics themselves, but in a comparison only those of its
    // two runs.
    const bool isEmbedded = target == RenderTarget::Window || target == RenderTarget::Document;
    if (isEmbedded && (getScope() != Scope::Study || !m_snapshot.comparison))
        return {};
    const Diagnostics diagnostics = getScope() == Scope::Study
                                        ? collectDiagnostics(m_snapshot.getReport().getRunPointers())
                                    : m_snapshot.comparison ? collectDiagnostics(m_snapshot)
                                                            : collectDiagnostics(m_snapshot.getRun());
    return target == RenderTarget::Export && !m_isCompact ? diagnostics : selectWarnings(diagnostics);
}

QStringList Chart::getSubtitles() const
{
    QStringList parts;
    if (m_snapshot.focus != TopologyElement())
        parts << "only " + formatQualifiedName(m_snapshot.getRun(), m_snapshot.focus);
    if (m_options.zoom != Zoom())
        parts << "zoomed in";
    if (m_snapshot.filterMask)
        parts << "highlighted: " + formatInteger(m_snapshot.matchingThreadCount) + " of " +
                     formatCount(m_snapshot.getRun().getThreadCount(), "thread") + " (" +
                     m_snapshot.filterDescription + ')';
    if (m_snapshot.getRun().isPerProcess())
        parts << "only the busiest thread of each process";
    return {capitalize(parts.join("; ")),
            m_snapshot.frameColumn ? m_snapshot.frameColumn->notes.join(' ') : QString()};
}

QString Chart::formatThreadName(Index thread) const
{
    return formatQualifiedName(m_snapshot.getRun(), getDisplayElement(m_snapshot.getRun(), thread));
}

QColor Chart::getOutlierColor(OutlierClass outlierClass, const Colors& colors) const
{
    return colors.getOutlierColor(outlierClass, m_snapshot.column->metric.badDirection);
}

std::vector<LegendEntry> Chart::buildOutlierLegend(const std::vector<Index>& threads,
                                                   const Colors& colors) const
{
    std::array<qint64, outlierClassCount> counts{};
    for (const Index thread : threads)
        ++counts.at(static_cast<std::size_t>(m_snapshot.getOutlierClass(thread)));
    std::vector<LegendEntry> entries;
    for (const OutlierClass outlierClass :
         {OutlierClass::High, OutlierClass::BusyMainThread, OutlierClass::Overloaded, OutlierClass::Low}) {
        if (const qint64 count = counts.at(static_cast<std::size_t>(outlierClass)); count > 0)
            entries.push_back(
                {getOutlierClassName(m_snapshot, outlierClass) + " (" + formatInteger(count) + ')',
                 getOutlierColor(outlierClass, colors), LegendEntry::Symbol::Marker, outlierClass});
    }
    return entries;
}

} // namespace toposcope
