#pragma once

#include "ui/charts/base/canvas.h"

#include <QStringList>

#include <functional>
#include <vector>

namespace toposcope {

struct Callout {
    QPointF anchor;
    QStringList texts;
    QColor color;
};

/// Draws each callout near its anchor inside `area`, without overlapping other callouts and, if possible,
/// `obstacles`. A callout that does not fit is omitted.
void drawCallouts(const Canvas& canvas, const QRectF& area, const std::vector<Callout>& callouts,
                  const std::vector<QRectF>& obstacles);

/// A label to the right of a plot, with a leader line to the y coordinate of `thread`.
struct SideLabel {
    Index thread = 0;
    QStringList texts; ///< alternatives, longest first
    OutlierClass outlierClass = OutlierClass::Normal;
    QColor color;
};

/// Returns the width required by `labels`, at most `maxWidth`.
double measureSideLabelWidth(const Canvas& canvas, const std::vector<SideLabel>& labels, double maxWidth);
/// Draws `labels` in `margin`, shifted vertically to avoid overlap. Trailing labels that do not fit are
/// omitted.
void drawSideLabels(const Canvas& canvas, const QRectF& margin, const std::vector<SideLabel>& labels,
                    const std::function<double(Index thread)>& getY);

} // namespace toposcope
