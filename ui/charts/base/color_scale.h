#pragma once

#include "ui/charts/base/chart.h"

#include <array>

namespace toposcope {

/// The color scale of a heat map. Luminance is monotonic in severity, so it is legible in grayscale. It
/// diverges from the median, or from zero for a difference. If the run has a normal range, saturation is low
/// within it and high just outside. With `lockedRange`, the scale is linear and independent of the run, so a
/// color has the same value in every map.
class ColorScale {
public:
    ColorScale(const ViewSnapshot& snapshot, const Colors& colors,
               const std::optional<ValueRange>& lockedRange = {});

    ValueRange getRange() const { return m_range; }
    QRgb operator()(double value) const;

private:
    static constexpr int stepCount = 64;

    void fitRangeToData(const ViewSnapshot& snapshot);

    ValueRange m_range;
    double m_center = 0;
    double m_normalMargin = 0; ///< half-width of the normal range
    std::array<QRgb, 2 * stepCount + 1> m_colors{};
};

} // namespace toposcope
