#pragma once

#include "core/analysis/functions/explanation.h"

#include <QJsonObject>

namespace toposcope {

inline constexpr std::size_t defaultFunctionCount = 12;

QJsonObject createExplanationJson(const Analysis& analysis, const Explanation& explanation);
/// Formats `explanation` with its `maxFunctionCount` most relevant functions.
QString formatExplanationText(const Analysis& analysis, const Explanation& explanation,
                              std::size_t maxFunctionCount = defaultFunctionCount);

} // namespace toposcope
