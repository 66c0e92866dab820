#pragma once

#include "core/io/limits.h"

// Profiles that exceed one of these limits are rejected. docs/profilers.md lists them for users.
namespace toposcope::limits {

/// Applies to call paths, regions and timers separately.
inline constexpr qint64 maxFrameCount = 10'000'000;
/// The number of stored (call node, thread) values.
inline constexpr qint64 maxProfileValueCount = 1'000'000'000;
/// The size of a file that is read into memory whole, such as a profile's metadata.
inline constexpr qint64 maxInMemoryBytes = 2 * gibibyte;
/// The XML text without a new thread or its first profile. This limit terminates an infinite stream.
inline constexpr qint64 maxXmlBytesBetweenProfiles = 256 * mebibyte;
inline constexpr qint64 maxXmlDepth = 1'000'000;
/// Metrics beyond this count are omitted.
inline constexpr qint64 maxCounterCount = 64;
/// A larger value indicates corruption, and sums of such values would overflow.
inline constexpr double maxProfileValue = 1e30;

} // namespace toposcope::limits
