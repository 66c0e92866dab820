#pragma once

#include <QApplication>

#include <memory>

namespace toposcope {

/// Creates an application for rendering to files: it has fonts but needs no display.
std::unique_ptr<QApplication> createHeadlessApplication();

/// Creates an application on the user's display. Falls back to the "offscreen" platform, instead of aborting,
/// if no display is reachable.
std::unique_ptr<QApplication> createGuiApplication();
/// Returns true if `createGuiApplication` connected to a display.
bool canShowWindow();

} // namespace toposcope
