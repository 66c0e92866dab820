#include "ui/charts/base/legend.h"

#include "ui/charts/base/plot.h"

namespace toposcope {
namespace {

constexpr double symbolWidth = 16;

void drawSymbol(const Canvas& canvas, QPointF center, const LegendEntry& entry)
{
    using Symbol = LegendEntry::Symbol;
    const QPointF halfWidth(symbolWidth / 2, 0);
    const bool isHatched = entry.symbol == Symbol::RisingHatch || entry.symbol == Symbol::FallingHatch;
    const QRectF box(center - QPointF(5, 5), QSizeF(10, 10));
    if (entry.symbol == Symbol::Box || isHatched)
        canvas.fillRect(box, entry.color);
    if (isHatched)
        canvas.drawHatch(box, canvas.getColors().background, entry.symbol == Symbol::RisingHatch);
    if (entry.symbol == Symbol::Outline)
        canvas.drawBorder(box, entry.color, 1.3);
    if (entry.symbol == Symbol::Dot)
        canvas.drawDot(center, 7, entry.color);
    if (entry.symbol == Symbol::Line || entry.symbol == Symbol::DashedLine)
        canvas.drawLine(
            center - halfWidth, center + halfWidth,
            QPen(entry.color, 1.5, entry.symbol == Symbol::Line ? Qt::SolidLine : Qt::DashLine, Qt::FlatCap));
    if (entry.outlierClass != OutlierClass::Normal)
        canvas.drawMarker(entry.outlierClass, center, entry.color);
}

} // namespace

double drawLegend(const Canvas& canvas, const QRectF& box, const std::vector<LegendEntry>& entries)
{
    const QFont font = canvas.getFont(Canvas::smallFontSize);
    const double rowHeight = canvas.isCompact() ? 14 : 17;
    QPointF position = box.topLeft();
    for (const LegendEntry& entry : entries) {
        const double width =
            std::min(Canvas::measureTextWidth(entry.label, font), box.width() - symbolWidth - 4);
        if (entry.symbol == LegendEntry::Symbol::None && position.x() > box.left())
            position.rx() -= symbolWidth;
        if (position.x() + symbolWidth + 4 + width > box.right() + 1)
            position = {box.left(), position.y() + rowHeight};
        drawSymbol(canvas, position + QPointF(symbolWidth / 2, rowHeight / 2), entry);
        canvas.drawText({position.x() + symbolWidth + 4, position.y(), width, rowHeight}, entry.label,
                        canvas.getColors().text, Qt::AlignLeft, font);
        position.rx() += symbolWidth + width + (canvas.isCompact() ? 10 : 16);
    }
    return entries.empty() ? 0 : position.y() + rowHeight - box.top();
}

QRectF drawColorBar(const Canvas& canvas, const QRectF& box, const QString& title, double min, double max,
                    const std::function<QColor(double)>& colorMap)
{
    constexpr int stepCount = 96;
    const double height =
        box.height() - (canvas.isCompact() ? 40 : 50); // matches the height of a plot with an axis title
    const Axis axis = Axis::createLinear(title, min, max, height / (canvas.isCompact() ? 20 : 30));
    const double labelWidth = axis.measureLabelWidth(canvas);
    const double width = canvas.isCompact() ? 8 : 12;
    const PlotTransform bar{
        {box.right() - labelWidth - width - 24, box.top() + 6, width, height}, 0, 1, axis.min, axis.max};
    for (int step = 0; step < stepCount; ++step) {
        const double value = axis.min + (step + 0.5) / stepCount * (axis.max - axis.min);
        const double bottom = bar.area.bottom() - step * height / stepCount;
        canvas.fillRect({QPointF(bar.area.left(), bar.area.top()), QPointF(bar.area.right(), bottom)},
                        colorMap(value));
    }
    for (const Axis::Tick& tick : axis.ticks) {
        const QPointF position(bar.area.right(), bar.toPixelY(tick.position));
        canvas.drawLine(position, position + QPointF(3, 0), QPen(canvas.getColors().mutedText, 1));
        canvas.drawSmallText({position.x() + 6, position.y() - 8, labelWidth, 16}, tick.label, Qt::AlignLeft);
    }
    const double length =
        std::clamp(Canvas::measureTextWidth(title, canvas.getFont()), height + 12, box.height());
    canvas.drawVerticalText({box.right() - 15, box.top(), 15, length}, title);
    return {box.topLeft(), QPointF(bar.area.left() - width, box.bottom())};
}

} // namespace toposcope
