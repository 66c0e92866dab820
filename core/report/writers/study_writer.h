#pragma once

#include "core/analysis/scaling/scaling_study.h"

#include <QJsonObject>

namespace toposcope {

QJsonObject createScalingJson(const ScalingStudy& study);
QString formatScalingText(const ScalingStudy& study);

// Return the names of the enumerators in JSON.
QString getJsonKey(DurationSource source);
QString getJsonKey(TimeComponent component);

} // namespace toposcope
