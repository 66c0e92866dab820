#pragma once

#include "app/command.h"
#include "ui/charts/chart_kinds.h"
#include "ui/charts/export/chart_export.h"

namespace toposcope {

/// The chart that the command-line options request. The options are validated before any report is read.
class ChartRequest {
public:
    static Options getOptions();

    explicit ChartRequest(const Arguments& arguments);

    void write(const ViewSnapshot& snapshot) const;

private:
    QString m_path;
    const ChartKind* m_kind;
    ExportOptions m_exportOptions;
    ChartOptions m_chartOptions;
};

} // namespace toposcope
