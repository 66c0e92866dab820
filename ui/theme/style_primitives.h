#pragma once

#include "ui/theme/colors.h"

#include <QAbstractButton>
#include <QFont>
#include <QFontMetricsF>
#include <QGuiApplication>
#include <QStringList>

// The typography and spacing scale.
namespace toposcope {

/// In logical pixels.
namespace space {
inline constexpr int tight = 4;   ///< between a marker and its text
inline constexpr int small = 8;   ///< between adjacent widgets
inline constexpr int medium = 12; ///< panel padding
inline constexpr int large = 16;  ///< between groups
inline constexpr int wide = 24;   ///< between sections
inline constexpr int radius = 5;  ///< corner radius
} // namespace space

enum class TextStyle {
    Small,    ///< captions, ticks and legends
    Body,     ///< default
    Strong,   ///< emphasized values and names
    Title,    ///< chart and section titles
    Headline, ///< the summary headline
    Display,  ///< the application name
};

/// Returns the font for `style`, scaled relative to `baseFont`, which defaults to the desktop font.
QFont getStyleFont(TextStyle style, QFont baseFont = QGuiApplication::font());

// Drawing functions shared by FlatStyle and custom-painted widgets.

/// Returns the height of a tab bar and of a pane header.
int getPaneHeaderHeight(const QFontMetrics& metrics);
/// Draws a rounded rectangle. An invalid `fill` or `border` is omitted.
void drawSurface(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border = {});
/// Returns true if `widget` has focus and keyboard navigation is in use, so that it needs a focus ring.
bool hasKeyboardFocus(const QWidget& widget);
/// Draws the background of a button that contains other widgets.
void drawCard(QPainter& painter, const QAbstractButton& card);

/// Elides `name` to `width`, dropping outer scopes first and then the end of the class name.
inline QString elideFunctionName(const QFontMetricsF& metrics, const QString& name, double width)
{
    const auto fitsWidth = [&](const QString& text) { return metrics.horizontalAdvance(text) <= width; };
    if (fitsWidth(name))
        return name;
    QStringList scopes = name.split("::");
    while (scopes.size() > 2) {
        scopes.removeFirst();
        if (fitsWidth(scopes.join("::")))
            return scopes.join("::");
    }
    if (scopes.size() == 2) {
        const QString method = "::" + scopes.last();
        const QString className =
            metrics.elidedText(scopes.first(), Qt::ElideRight, width - metrics.horizontalAdvance(method));
        if (className.size() > 3)
            return className + method;
    }
    // Names in one program often differ only in their prefix or their suffix, so keep both.
    return metrics.elidedText(scopes.last(), Qt::ElideMiddle, width);
}

} // namespace toposcope
