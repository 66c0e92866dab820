#pragma once

#include "ui/charts/base/canvas.h"

#include <functional>
#include <vector>

namespace toposcope {

struct LegendEntry {
    /// A hatch symbol is a box with stripes in the background color.
    enum class Symbol { Box, RisingHatch, FallingHatch, Outline, Dot, Marker, Line, DashedLine, None };

    QString label;
    QColor color;
    Symbol symbol = Symbol::Box;
    OutlierClass outlierClass = OutlierClass::Normal;
};

/// Draws `entries` in rows from the top left of `box` and returns the height used.
double drawLegend(const Canvas& canvas, const QRectF& box, const std::vector<LegendEntry>& entries);

/// Draws a color bar at the right edge of `box` and returns the remaining area.
QRectF drawColorBar(const Canvas& canvas, const QRectF& box, const QString& title, double min, double max,
                    const std::function<QColor(double)>& colorMap);

} // namespace toposcope
