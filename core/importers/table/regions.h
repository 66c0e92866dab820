#pragma once

#include "core/model/activity.h"

#include <map>
#include <string>
#include <vector>

// Classification of user-defined timer regions by name.
namespace toposcope {

/// Returns true for names such as "total" and "Global". Such a region contains all others if its times are
/// consistent with that.
bool isWholeRunName(const QString& region);

Activity classifyRegion(const QString& region);

/// Returns the regions that contain others but are not named as a total: "main" for "main/solve", or one
/// whose time is the sum of all others. All entries of `times` cover the same workers.
std::vector<std::string> findOuterRegions(const std::map<std::string_view, std::vector<double>>& times);

} // namespace toposcope
