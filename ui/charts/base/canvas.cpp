#include "ui/charts/base/canvas.h"

#include <QFontInfo>
#include <QFontMetricsF>
#include <QGuiApplication>
#include <QPaintEngine>

namespace toposcope {

Canvas::Canvas(QPainter& painter, const Colors& colors, bool isCompact)
    : m_painter(painter), m_colors(colors), m_isCompact(isCompact),
      m_font(QFontInfo(QGuiApplication::font()).family())
{
    // Font hinting makes text widths depend on the scale, so labels would overflow their boxes in exports.
    m_font.setHintingPreference(QFont::PreferNoHinting);
    m_font.setStyleStrategy(QFont::NoSubpixelAntialias);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing |
                           QPainter::LosslessImageRendering);
}

QFont Canvas::getFont(int pixelSize, bool isBold) const
{
    QFont font = m_font;
    font.setPixelSize(pixelSize);
    font.setBold(isBold);
    return font;
}

void Canvas::drawText(const QRectF& box, const QString& text, const QColor& color, Qt::Alignment alignment,
                      const QFont& font) const
{
    m_painter.setFont(font);
    m_painter.setPen(color);
    m_painter.drawText(box, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextDontClip,
                       QFontMetricsF(font).elidedText(text, Qt::ElideRight, box.width() + 1));
}

void Canvas::drawSmallText(const QRectF& box, const QString& text, Qt::Alignment alignment) const
{
    drawText(box, text, m_colors.mutedText, alignment, getFont(smallFontSize));
}

void Canvas::drawVerticalText(const QRectF& box, const QString& text) const
{
    m_painter.save();
    m_painter.translate(box.bottomLeft());
    m_painter.rotate(-90);
    drawText({0, 0, box.height(), box.width()}, text, m_colors.text, Qt::AlignHCenter, getFont());
    m_painter.restore();
}

QStringList Canvas::wrapText(const QString& text, double width, int maxLineCount) const
{
    const QFontMetricsF metrics(getFont(smallFontSize));
    QStringList lines;
    for (const QString& word : text.split(' ')) {
        if (lines.isEmpty() ||
            (lines.size() < maxLineCount && metrics.horizontalAdvance(lines.last() + ' ' + word) > width))
            lines << word;
        else
            lines.last() += ' ' + word;
    }
    for (QString& line : lines)
        line = metrics.elidedText(line, Qt::ElideMiddle, width + 1);
    return lines;
}

double Canvas::measureTextWidth(const QString& text, const QFont& font)
{
    return QFontMetricsF(font).horizontalAdvance(text);
}

QString Canvas::findFittingText(const QStringList& texts, double width) const
{
    const auto it =
        std::ranges::find_if(texts, [&](const QString& text) { return measureSmallText(text) <= width; });
    return it == texts.end() ? QString() : *it;
}

void Canvas::fillRect(const QRectF& box, const QColor& color) const
{
    m_painter.setRenderHint(QPainter::Antialiasing, false);
    m_painter.fillRect(box, color);
    m_painter.setRenderHint(QPainter::Antialiasing);
}

void Canvas::drawHatch(const QRectF& box, const QColor& color, bool isRising) const
{
    drawHatchPattern(m_painter, box, QPen(color, 1), isRising);
}

void Canvas::drawBorder(const QRectF& box, const QColor& color, double width) const
{
    m_painter.setPen(QPen(color, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    m_painter.setBrush(Qt::NoBrush);
    m_painter.drawRect(box.adjusted(width / 2, width / 2, -width / 2, -width / 2));
}

void Canvas::drawImage(const QRectF& box, const QImage& image) const
{
    // SVG and PDF viewers interpolate images, so upscale the image for vector devices.
    const bool isVector = m_painter.paintEngine()->type() != QPaintEngine::Raster;
    m_painter.drawImage(box, isVector ? image.scaled((3 * box.size()).toSize()) : image);
}

void Canvas::drawLine(QPointF from, QPointF to, const QPen& pen) const
{
    m_painter.setPen(pen);
    m_painter.drawLine(from, to);
}

void Canvas::drawDot(QPointF center, double diameter, const QColor& color) const
{
    m_painter.setPen(Qt::NoPen);
    m_painter.setBrush(color);
    m_painter.drawEllipse(center, diameter / 2, diameter / 2);
}

void Canvas::drawOutline(const QRectF& box) const
{
    m_painter.setBrush(Qt::NoBrush);
    m_painter.setPen(QPen(m_colors.text, 1.4));
    m_painter.drawRoundedRect(box, 2, 2);
}

void Canvas::drawMarker(OutlierClass outlierClass, QPointF center, const QColor& color) const
{
    drawOutlierMarker(m_painter, outlierClass, center, 12, m_colors.background);
    drawOutlierMarker(m_painter, outlierClass, center, 9, color);
}

} // namespace toposcope
