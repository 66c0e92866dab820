#include "app/application.h"
#include "app/chart_request.h"

namespace toposcope {
namespace {

ExitStatus runChartCommand(const Arguments& arguments)
{
    const ChartRequest request(arguments);
    const auto application = createHeadlessApplication();
    request.write(arguments.loadSnapshot());
    return ExitStatus::Success;
}

} // namespace

Command createChartCommand()
{
    return {"chart",
            "REPORT -o FILE [--kind KIND] [--size WxH] [--theme THEME]",
            "Draws a chart as PNG, SVG or PDF, or writes its numbers as CSV.",
            ChartRequest::getOptions() + createMetricOptions() +
                Options{createRunOption(), createThresholdOption(), createScalingOption()},
            1,
            1,
            runChartCommand};
}

} // namespace toposcope
