#include "ui/charts/base/color_scale.h"

#include <cmath>
#include <numeric>

namespace toposcope {
namespace {

/// Returns the minimum and maximum of `center` and the focused threads that are compared with peers.
std::pair<double, double> computeMinMax(const ViewSnapshot& snapshot, double center)
{
    double minValue = center;
    double maxValue = center;
    for (const Index thread : snapshot.getFocusedThreads()) {
        const double value = snapshot.hasPeers(thread) ? (*snapshot.column)[thread] : center;
        minValue = value < minValue ? value : minValue;
        maxValue = value > maxValue ? value : maxValue;
    }
    return {minValue, maxValue};
}

} // namespace

ColorScale::ColorScale(const ViewSnapshot& snapshot, const Colors& colors,
                       const std::optional<ValueRange>& lockedRange)
{
    const bool isDiverging =
        !lockedRange || (snapshot.showsChange() && lockedRange->min < 0 && lockedRange->max > 0);
    if (lockedRange) {
        m_range = *lockedRange;
        m_center = isDiverging ? 0 : std::midpoint(lockedRange->min, lockedRange->max);
    } else {
        fitRangeToData(snapshot);
    }
    const bool isLight = qGray(colors.background.rgb()) > 127;
    const QColor centerColor = isDiverging
                                   ? blendColors(colors.background, colors.mutedText, isLight ? 0.3 : 0.42)
                                   : blendColors(colors.normal, colors.mutedText, 0.35);
    const QColor worstColor = isDiverging ? colors.critical : colors.text;
    const QColor bestColor = !isDiverging ? colors.alternateBackground
                             : isLight    ? QColor::fromHsv(colors.underloaded.hue(), 45, 255)
                                          : QColor::fromHsv(colors.underloaded.hue(), 255, 85);
    for (int step = -stepCount; step <= stepCount; ++step) {
        const bool isWorse =
            (step > 0) == (snapshot.column->metric.badDirection == Metric::BadDirection::Higher);
        m_colors.at(step + stepCount) =
            blendColors(centerColor, isWorse ? worstColor : bestColor, std::abs(step) / double{stepCount})
                .rgb();
    }
}

void ColorScale::fitRangeToData(const ViewSnapshot& snapshot)
{
    const Outliers& outliers = *snapshot.outliers;
    if (!snapshot.showsChange() && !std::isnan(outliers.median))
        m_center = outliers.median;
    if (!snapshot.showsChange() && outliers.isSeparatedByRange)
        m_normalMargin = outliers.margin;

    // Enforce a minimum range, so that a small spread does not use the full color scale.
    const auto [minValue, maxValue] = computeMinMax(snapshot, m_center);
    double halfRange = 1.3 * std::max(m_normalMargin, defaultRelativeThreshold * std::abs(m_center));
    if (m_normalMargin == 0)
        halfRange = std::max({halfRange, m_center - minValue, maxValue - m_center});
    halfRange = halfRange > 0 ? halfRange : 1;
    m_range.max = std::max(maxValue, m_center + halfRange);
    m_range.min =
        std::min(minValue, minValue >= 0 && !snapshot.showsChange() ? std::max(0.0, m_center - halfRange)
                                                                    : m_center - halfRange);
}

QRgb ColorScale::operator()(double value) const
{
    const double distance = std::abs(value - m_center);
    const double halfRange = value < m_center ? m_center - m_range.min : m_range.max - m_center;
    const double excessFraction =
        std::min(1.0, (distance - m_normalMargin) / std::max(halfRange - m_normalMargin, 1e-300));
    const double intensity = m_normalMargin == 0          ? excessFraction
                             : distance <= m_normalMargin ? 0.22 * distance / m_normalMargin
                                                          : 0.5 + 0.5 * excessFraction;
    return m_colors[static_cast<std::size_t>(stepCount + 0.5 +
                                             (value < m_center ? -intensity : intensity) * stepCount)];
}

} // namespace toposcope
