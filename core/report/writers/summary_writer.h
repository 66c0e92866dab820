#pragma once

#include "core/analysis/analysis.h"
#include "core/model/report.h"

#include <QJsonObject>

namespace toposcope {

QJsonObject createRunJson(const Analysis& analysis);
/// Returns the verdict, the findings, and a histogram of `column`.
QString formatSummaryText(const Report& report, const Analysis& analysis, const Column& column);

} // namespace toposcope
