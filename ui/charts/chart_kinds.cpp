#include "ui/charts/chart_kinds.h"

#include "ui/charts/comparison/comparison_chart.h"
#include "ui/charts/functions/function_heat_map_chart.h"
#include "ui/charts/hardware/hardware_chart.h"
#include "ui/charts/scaling/configuration_chart.h"
#include "ui/charts/scaling/scaling_chart.h"
#include "ui/charts/scaling/time_breakdown_chart.h"
#include "ui/charts/threads/heat_map_chart.h"
#include "ui/charts/threads/histogram_chart.h"
#include "ui/charts/threads/threads_chart.h"
#include "ui/charts/timeline/iterations_chart.h"
#include "ui/charts/timeline/lifetimes_chart.h"
#include "ui/charts/timeline/time_slices_chart.h"

namespace toposcope {
namespace {

template <typename ChartType>
std::unique_ptr<Chart> createChart(const ViewSnapshot& snapshot)
{
    return std::make_unique<ChartType>(snapshot);
}

std::unique_ptr<Chart> createTimelineChart(const ViewSnapshot& snapshot)
{
    const TimeSeries* timeSeries = snapshot.getRun().timeSeries.get();
    if (!timeSeries || timeSeries->stepCount == 0)
        return createChart<LifetimesChart>(snapshot);
    return timeSeries->kind == TimeSeries::Kind::TimeSlices ? createChart<TimeSlicesChart>(snapshot)
                                                            : createChart<IterationsChart>(snapshot);
}

constexpr std::array kinds = {
    ChartKind{"histogram", "Histogram", createChart<HistogramChart>, ChartKind::Bins},
    ChartKind{"threads", "Threads", createChart<ThreadsChart>, {ChartKind::ValueOrder, ChartKind::CpuOrder}},
    ChartKind{"map", "Map", createChart<HeatMapChart>, {ChartKind::CpuOrder, ChartKind::ColorRange}},
    ChartKind{"code", "Code", createChart<FunctionHeatMapChart>},
    ChartKind{"machine", "Machine", createChart<HardwareChart>, ChartKind::ColorRange},
    ChartKind{"timeline", "Timeline", createTimelineChart},
    ChartKind{"runs", "Runs", createChart<ScalingChart>},
    ChartKind{"budget", "Budget", createChart<TimeBreakdownChart>},
    ChartKind{"splits", "Splits", createChart<ConfigurationChart>},
    ChartKind{"change", "Before and After", createChart<ComparisonChart>},
};

} // namespace

std::span<const ChartKind> getChartKinds()
{
    return kinds;
}

const ChartKind* findChartKind(const QString& key)
{
    return findKindByKey(getChartKinds(), key);
}

} // namespace toposcope
