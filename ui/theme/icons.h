#pragma once

#include "ui/theme/colors.h"

#include <QIcon>

namespace toposcope {

inline constexpr int iconSize = 16;

/// Returns the icon `name` from resources/icons/actions. Its `color` is resolved from the theme on every
/// paint.
QIcon loadIcon(const QString& name, QColor Colors::* color = &Colors::text);
QIcon loadLogo();

/// Green with a check mark if `isHealthy` is true, orange with a warning sign if false, and neutral if unset.
QColor Colors::* getHealthColor(std::optional<bool> isHealthy);
QIcon loadHealthIcon(std::optional<bool> isHealthy);

} // namespace toposcope
