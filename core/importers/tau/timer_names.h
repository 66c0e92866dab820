#pragma once

#include "core/importers/tau/trial.h"
#include "core/model/frame.h"

// Decodes the information in the names and groups of TAU's timers.
namespace toposcope::tau {

inline constexpr std::string_view rootTimerName = ".TAU application";

/// Returns the frame of a flat timer.
Frame describeTimer(const Timer& timer);
/// Returns the function in which the samples of a `Sample` timer were taken.
Frame describeSample(const Timer& timer);

bool isOpenMpTimer(const Timer& timer);
/// Returns true for a timer that TAU puts around a whole thread, and that does not identify any code.
bool isThreadWrapper(const Timer& timer);
/// Returns true if `frame` is the entry function of a library's progress thread.
bool isProgressLoop(const Frame& frame);

/// Returns the timer names in `path`, outermost first.
std::vector<std::string_view> splitCallPath(const Timer& path);
/// Returns the name of the timer that was running when a sample was taken.
std::string_view parseSampleContext(const Timer& sample);

} // namespace toposcope::tau
