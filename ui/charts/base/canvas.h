#pragma once

#include "ui/theme/colors.h"

#include <QFont>
#include <QStringList>

namespace toposcope {

/// Wraps a QPainter with the colors and fonts of one chart. Sizes are logical pixels on every device, so the
/// layout is identical on screen and in PNG, SVG and PDF. The font size of an export refers to
/// `smallFontSize`, so no text may be smaller.
class Canvas {
public:
    Canvas(QPainter& painter, const Colors& colors, bool isCompact = false);

    QPainter& getPainter() const { return m_painter; }
    const Colors& getColors() const { return m_colors; }
    /// Returns true at the size of a journal column, where charts use short labels, fewer legend entries and
    /// no side panels.
    bool isCompact() const { return m_isCompact; }
    /// Returns the font for axis titles.
    QFont getFont() const { return getFont(m_isCompact ? smallFontSize : 12); }
    QFont getFont(int pixelSize, bool isBold = false) const;

    /// Draws `text` as plain text, elided to fit `box`.
    void drawText(const QRectF& box, const QString& text, const QColor& color, Qt::Alignment alignment,
                  const QFont& font) const;
    void drawSmallText(const QRectF& box, const QString& text, Qt::Alignment alignment) const;
    /// Draws `text` rotated 90 degrees counterclockwise.
    void drawVerticalText(const QRectF& box, const QString& text) const;
    /// Word-wraps `text` in the small font to `width`. Text beyond `maxLineCount` lines is elided in the
    /// middle.
    QStringList wrapText(const QString& text, double width, int maxLineCount) const;
    static double measureTextWidth(const QString& text, const QFont& font);
    double measureSmallText(const QString& text) const
    {
        return measureTextWidth(text, getFont(smallFontSize));
    }
    /// Returns the first of `texts` that fits `width` in the small font, or an empty string.
    QString findFittingText(const QStringList& texts, double width) const;

    /// Fills `box` without antialiasing, so that adjacent boxes have no seams.
    void fillRect(const QRectF& box, const QColor& color) const;
    /// Draws diagonal stripes over `box`, which distinguish it in grayscale. `isRising` selects their slope.
    void drawHatch(const QRectF& box, const QColor& color, bool isRising = true) const;
    /// Draws `image` scaled to `box` without interpolation.
    void drawImage(const QRectF& box, const QImage& image) const;
    void drawLine(QPointF from, QPointF to, const QPen& pen) const;
    void drawDot(QPointF center, double diameter, const QColor& color) const;
    /// Draws a border of `width` inside `box`.
    void drawBorder(const QRectF& box, const QColor& color, double width) const;
    /// Draws the rounded outline that indicates the selection.
    void drawOutline(const QRectF& box) const;
    /// Draws the marker of `outlierClass` with an outline in the background color.
    void drawMarker(OutlierClass outlierClass, QPointF center, const QColor& color) const;

    static constexpr int smallFontSize = 11;

private:
    QPainter& m_painter;
    const Colors& m_colors;
    bool m_isCompact;
    QFont m_font;
};

} // namespace toposcope
