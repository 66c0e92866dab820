#pragma once

#include "ui/charts/base/chart.h"

namespace toposcope {

/// One chart type. The window's tabs, the `--kind` option and the PDF report are generated from the list of
/// these.
struct ChartKind {
    /// The `ChartOptions` that a chart supports, besides the zoom.
    enum Option { Bins = 1 << 0, ValueOrder = 1 << 1, CpuOrder = 1 << 2, ColorRange = 1 << 3 };

    const char* key;
    const char* label;
    std::unique_ptr<Chart> (*createChart)(const ViewSnapshot& snapshot);
    QFlags<Option> options = {};
};

/// Returns the element of `kinds` that has `key`, or null.
template <std::derived_from<ChartKind> Kind>
const Kind* findKindByKey(std::span<const Kind> kinds, const QString& key)
{
    const auto it = std::ranges::find_if(kinds, [&](const Kind& kind) { return key == kind.key; });
    return it == kinds.end() ? nullptr : &*it;
}

std::span<const ChartKind> getChartKinds();
/// Returns null if `key` is unknown.
const ChartKind* findChartKind(const QString& key);

} // namespace toposcope
