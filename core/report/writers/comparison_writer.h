#pragma once

#include "core/analysis/comparison/comparison.h"
#include "core/analysis/comparison/function_changes.h"

#include <QJsonObject>

namespace toposcope {

QJsonObject createComparisonJson(const Comparison& comparison, std::span<const FunctionChange> functions);
QString formatComparisonText(const Comparison& comparison, std::span<const FunctionChange> functions,
                             const QString& beforeTitle, const QString& afterTitle);

} // namespace toposcope
