#include "app/application.h"
#include "app/command.h"
#include "ui/charts/export/pdf_report.h"

namespace toposcope {
namespace {

ExitStatus runReportCommand(const Arguments& arguments)
{
    const QString path = arguments.getOutputPath({".pdf"});
    const auto application = createHeadlessApplication();
    exportPdfReport(arguments.loadSnapshot(), path);
    return ExitStatus::Success;
}

} // namespace

Command createReportCommand()
{
    return {"report",
            "REPORT -o FILE.pdf",
            "Writes the verdict, findings, code, machine and runs as a PDF.",
            Options{{{"o", "output"}, "The file to write.", "FILE"},
                    createRunOption(),
                    createThresholdOption(),
                    createScalingOption()} +
                createMetricOptions(),
            1,
            1,
            runReportCommand};
}

} // namespace toposcope
