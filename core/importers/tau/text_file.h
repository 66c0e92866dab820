#pragma once

#include "core/importers/tau/trial.h"
#include "core/io/progress.h"

#include <QIODevice>

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace toposcope::tau {

/// Removes a number and the blanks before it from the front of `text`, and returns it.
inline std::optional<double> consumeNumber(std::string_view& text)
{
    const char* position = text.data();
    const char* const end = position + text.size();
    while (position != end && *position == ' ')
        ++position;
    // Most values are integers, which parse several times faster.
    std::int64_t integer = 0;
    std::from_chars_result result = std::from_chars(position, end, integer);
    auto value = static_cast<double>(integer);
    if (result.ec != std::errc() || (result.ptr != end && *result.ptr != ' '))
        result = std::from_chars(position, end, value);
    if (result.ec != std::errc() || (result.ptr != end && *result.ptr != ' '))
        return {};
    text = {result.ptr, end};
    return value;
}

bool isTextFile(QByteArrayView head);

/// Reads one thread's profile.N.C.T. Returns the name of its metric, or an empty string for an empty file.
/// Throws ReadError.
QString readTextFile(QIODevice& file, Progress& progress, TimerTable& timers, ThreadRecord& thread);

} // namespace toposcope::tau
