#pragma once

#include "core/analysis/functions/frame_balance.h"
#include "core/analysis/outliers/outliers.h"
#include "core/analysis/time_breakdown.h"

#include <QColor>
#include <QPainter>
#include <QPalette>
#include <QPen>

namespace toposcope {

/// The palette of the charts, tree and panels; each color has one meaning. The outlier hues are from the
/// colorblind-safe Okabe-Ito palette. Each outlier class also has a shape, and each breakdown part a
/// luminance or pattern, so all are distinguishable in grayscale.
struct Colors {
    QColor background;
    QColor text;
    QColor mutedText;
    QColor grid;                ///< grid lines and borders
    QColor alternateBackground; ///< secondary surfaces
    QColor accent;              ///< interactive, selected or focused elements; never data
    QColor normal;              ///< useful time and normal threads
    QColor dimmed;              ///< helper threads and threads excluded by the filter
    QColor waiting;             ///< time in MPI, OpenMP and locks
    QColor offCpu;              ///< startup and off-CPU time
    QColor critical;            ///< stragglers, load imbalance and regressions
    QColor underloaded;
    QColor serialRegion;
    QColor overloaded;
    QColor healthy; ///< healthy runs and improvements

    static const Colors& getLight();
    static const Colors& getDark();
    static const Colors& fromPalette(const QPalette& palette);

    /// Returns the color of control borders and pane separators.
    QColor getBorderColor() const;
    QColor getOutlierColor(OutlierClass outlierClass,
                           Metric::BadDirection worse = Metric::BadDirection::Higher) const;
    QColor getPartColor(TimeComponent part) const;
    /// Returns a text color that is legible on `fill`.
    static QColor getContrastingText(const QColor& fill);
};

QColor blendColors(const QColor& from, const QColor& to, double amount);

/// Draws the marker of `outlierClass`: ▲ high, ◆ serial region on the main thread, ● overloaded, ▼ low.
void drawOutlierMarker(QPainter& painter, OutlierClass outlierClass, QPointF center, double size,
                       const QColor& color);
/// Draws diagonal stripes over `box` as separate lines, because SVG output supports neither pattern brushes
/// nor clipping.
void drawHatchPattern(QPainter& painter, const QRectF& box, QPen pen, bool isRising);

/// Fills `box` for `part`: solid for useful time and imbalance, hatched for communication overhead, and
/// dotted for off-CPU time. It uses no clipping, so SVG and PDF output is identical.
void fillBreakdownPart(QPainter& painter, const QRectF& box, TimeComponent part, const Colors& colors);

// Colors of function times, shared by the heat map and the sparklines.

/// The ratio to the peer mean at which compute time reaches the full straggler color.
inline constexpr double saturationRatio = 1.5;

/// Returns the background color for `ratio` 0 and a neutral color for 1. Above 1 it approaches the straggler
/// color, or only darkens if `isWaiting` is true or `isSignificant` is false.
QColor getRatioColor(double ratio, bool isWaiting, bool isSignificant, const Colors& colors);
/// `fraction` ranges from -1 (largest improvement) to 1 (largest regression).
QColor getChangeColor(double fraction, const Colors& colors);
double computeRatioToMean(const FrameBalance& balance, double seconds);

} // namespace toposcope
