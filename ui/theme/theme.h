#pragma once

#include "ui/state/preferences.h"

namespace toposcope {

/// Sets the style and palette of all windows.
void applyTheme(ThemeMode mode);

} // namespace toposcope
