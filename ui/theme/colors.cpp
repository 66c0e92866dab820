#include "ui/theme/colors.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace toposcope {
namespace {

constexpr double patternStep = 6;

/// Patterns are aligned to the device grid, so that they are continuous across adjacent boxes.
double alignToPatternGrid(double start)
{
    return std::ceil(start / patternStep) * patternStep;
}

int countPatternSteps(double first, double end)
{
    return static_cast<int>(std::ceil((end - first) / patternStep));
}

void drawDotPattern(QPainter& painter, const QRectF& box, const QColor& color)
{
    constexpr double size = 1.5;
    const QPointF first(alignToPatternGrid(box.left()), alignToPatternGrid(box.top() - 2) + 2);
    for (int row = 0; row < countPatternSteps(first.y(), box.bottom() - size); ++row) {
        for (int column = 0; column < countPatternSteps(first.x(), box.right() - size); ++column)
            painter.fillRect(QRectF(first + patternStep * QPointF(column, row), QSizeF(size, size)), color);
    }
}

} // namespace

const Colors& Colors::getLight()
{
    static const Colors colors{.background = 0xffffff,
                               .text = 0x1c2430,
                               .mutedText = 0x586373,
                               .grid = 0xe4e8ed,
                               .alternateBackground = 0xf3f5f8,
                               .accent = 0x2f55d4,
                               .normal = 0x9aa8b8,
                               .dimmed = 0xdce2e9,
                               .waiting = 0xcdbfee,
                               .offCpu = 0xebe7dd,
                               .critical = 0xc94f00,
                               .underloaded = 0x0072b2,
                               .serialRegion = 0xad4489,
                               .overloaded = 0xb97a00,
                               .healthy = 0x007d5b};
    return colors;
}

const Colors& Colors::getDark()
{
    static const Colors colors{.background = 0x1b1f26,
                               .text = 0xe6eaf0,
                               .mutedText = 0xa0aab8,
                               .grid = 0x30363f,
                               .alternateBackground = 0x222730,
                               .accent = 0x8fabff,
                               .normal = 0x68778a,
                               .dimmed = 0x39424f,
                               .waiting = 0x584a8c,
                               .offCpu = 0x3a3832,
                               .critical = 0xff8a47,
                               .underloaded = 0x56b4e9,
                               .serialRegion = 0xe58fc4,
                               .overloaded = 0xecc03c,
                               .healthy = 0x3ecf9f};
    return colors;
}

const Colors& Colors::fromPalette(const QPalette& palette)
{
    return palette.color(QPalette::Window).lightness() < 128 ? getDark() : getLight();
}

QColor Colors::getBorderColor() const
{
    return blendColors(grid, text, 0.08);
}

QColor Colors::getOutlierColor(OutlierClass outlierClass, Metric::BadDirection worse) const
{
    if (outlierClass == OutlierClass::Normal)
        return normal;
    if (outlierClass == OutlierClass::BusyMainThread || outlierClass == OutlierClass::Overloaded)
        return outlierClass == OutlierClass::Overloaded ? overloaded : serialRegion;
    return (outlierClass == OutlierClass::High) == (worse == Metric::BadDirection::Higher) ? critical
                                                                                           : underloaded;
}

QColor Colors::getPartColor(TimeComponent part) const
{
    return std::array{normal, critical, waiting, offCpu}.at(static_cast<std::size_t>(part));
}

QColor Colors::getContrastingText(const QColor& fill)
{
    const double brightness = 0.299 * fill.red() + 0.587 * fill.green() + 0.114 * fill.blue();
    return brightness > 140 ? getLight().text : getLight().background;
}

QColor blendColors(const QColor& from, const QColor& to, double amount)
{
    const auto interpolateChannel = [amount](int a, int b) {
        return static_cast<int>(std::lround(a + (b - a) * amount));
    };
    return {interpolateChannel(from.red(), to.red()), interpolateChannel(from.green(), to.green()),
            interpolateChannel(from.blue(), to.blue())};
}

void drawOutlierMarker(QPainter& painter, OutlierClass outlierClass, QPointF center, double size,
                       const QColor& color)
{
    const double radius = size / 2;
    const double tipOffset = (outlierClass == OutlierClass::Low ? 0.9 : -0.9) * radius;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    if (outlierClass == OutlierClass::Overloaded)
        painter.drawEllipse(center, 0.8 * radius, 0.8 * radius);
    else if (outlierClass == OutlierClass::BusyMainThread)
        painter.drawPolygon(
            QPolygonF({{0, -radius}, {radius, 0}, {0, radius}, {-radius, 0}}).translated(center));
    else if (outlierClass != OutlierClass::Normal)
        painter.drawPolygon(
            QPolygonF({{0, tipOffset}, {radius, -tipOffset}, {-radius, -tipOffset}}).translated(center));
    painter.restore();
}

void drawHatchPattern(QPainter& painter, const QRectF& box, QPen pen, bool isRising)
{
    const auto getPoint = [&](double x, double y) {
        return QPointF(x, isRising ? y : box.top() + box.bottom() - y);
    };
    QList<QLineF> stripes;
    const double first = alignToPatternGrid(box.left() + box.top());
    for (int step = 0; step < countPatternSteps(first, box.right() + box.bottom()); ++step) {
        const double sum = first + step * patternStep; // x + y is constant along a rising line
        const double left = std::max(box.left(), sum - box.bottom());
        const double right = std::min(box.right(), sum - box.top());
        stripes << QLineF(getPoint(left, sum - left), getPoint(right, sum - right));
    }
    pen.setCapStyle(Qt::FlatCap);
    painter.setPen(pen);
    painter.drawLines(stripes);
}

void fillBreakdownPart(QPainter& painter, const QRectF& box, TimeComponent part, const Colors& colors)
{
    const QColor fill = colors.getPartColor(part);
    const QColor pattern = blendColors(fill, colors.text, 0.3);
    painter.fillRect(box, fill);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);

    if (part == TimeComponent::Communication)
        drawHatchPattern(painter, box, QPen(pattern, 0.8), /*isRising=*/true);
    else if (part == TimeComponent::StartupAndOffCpu)
        drawDotPattern(painter, box, pattern);
    painter.restore();
}

QColor getRatioColor(double ratio, bool isWaiting, bool isSignificant, const Colors& colors)
{
    const QColor meanColor = isWaiting ? colors.waiting : blendColors(colors.background, colors.normal, 0.65);
    if (ratio <= 1)
        return blendColors(colors.background, meanColor, std::max(0.0, ratio));
    const QColor saturatedColor =
        isSignificant && !isWaiting ? colors.critical : blendColors(meanColor, colors.text, 0.35);
    return blendColors(meanColor, saturatedColor, std::min(1.0, (ratio - 1) / (saturationRatio - 1)));
}

QColor getChangeColor(double fraction, const Colors& colors)
{
    return blendColors(colors.alternateBackground, fraction > 0 ? colors.critical : colors.healthy,
                       std::min(1.0, std::abs(fraction)));
}

double computeRatioToMean(const FrameBalance& balance, double seconds)
{
    return balance.dominantGroupMean > 0 ? seconds / balance.dominantGroupMean : 0;
}

} // namespace toposcope
