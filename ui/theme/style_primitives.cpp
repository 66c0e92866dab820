#include "ui/theme/style_primitives.h"

#include <array>

namespace toposcope {

QFont getStyleFont(TextStyle style, QFont baseFont)
{
    static constexpr std::array relativeSizes = {11, 12, 12, 13, 18, 28};
    const double factor = relativeSizes.at(static_cast<std::size_t>(style)) / 12.0;
    if (baseFont.pixelSize() > 0)
        baseFont.setPixelSize(qRound(baseFont.pixelSize() * factor));
    else
        baseFont.setPointSizeF(baseFont.pointSizeF() * factor);
    baseFont.setWeight(style >= TextStyle::Strong ? QFont::DemiBold : QFont::Normal);
    return baseFont;
}

int getPaneHeaderHeight(const QFontMetrics& metrics)
{
    return metrics.height() + 20;
}

void drawSurface(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(border.isValid() ? QPen(border) : QPen(Qt::NoPen));
    painter.setBrush(fill.isValid() ? QBrush(fill) : QBrush());
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), space::radius, space::radius);
    painter.restore();
}

bool hasKeyboardFocus(const QWidget& widget)
{
    return widget.hasFocus() && widget.window()->testAttribute(Qt::WA_KeyboardFocusChange);
}

void drawCard(QPainter& painter, const QAbstractButton& card)
{
    const Colors& colors = Colors::fromPalette(card.palette());
    const double highlightAmount = card.isDown() ? 0.12 : card.underMouse() ? 0.06 : 0;
    drawSurface(painter, card.rect(),
                blendColors(blendColors(colors.background, colors.alternateBackground, 0.6), colors.accent,
                            highlightAmount),
                hasKeyboardFocus(card) ? colors.accent : colors.grid);
}

} // namespace toposcope
