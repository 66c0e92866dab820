#pragma once

#include <QtGlobal>

// Input that exceeds one of these limits is rejected. docs/inputs.md lists them for users.
namespace toposcope::limits {

inline constexpr qint64 mebibyte = qint64{1} << 20;
inline constexpr qint64 gibibyte = qint64{1} << 30;

inline constexpr qint64 maxThreadCount = 20'000'000;
/// Threads times columns, to which memory use is proportional.
inline constexpr qint64 maxValueCount = 200'000'000;
inline constexpr qint64 maxRunCount = 10'000;
inline constexpr qint64 maxColumnCount = 256;
inline constexpr qint64 maxSettingCount = 10'000;

inline constexpr qint64 maxCellBytes = qint64{64} << 10;
/// Applies to a line of text, or to one HTML tag.
inline constexpr qint64 maxLineBytes = mebibyte;
inline constexpr qint64 maxFileBytes = 64 * gibibyte;
/// Maximum distance to the next row. These limits terminate an infinite stream.
inline constexpr qint64 maxLinesBetweenRows = 10'000;
inline constexpr qint64 maxTextBytesBetweenRows = 16 * mebibyte;
inline constexpr qint64 maxPageBytesBetweenRows = 256 * mebibyte;

/// Text with concatenated cells is buffered one node at a time.
inline constexpr qint64 maxConcatenatedRowsPerNode = 2'000'000;
inline constexpr qint64 maxConcatenatedLineBytes = 512;

inline constexpr qint64 maxDecompressedBytes = 64 * gibibyte;
inline constexpr qint64 maxArchiveEntryCount = 2'000'000;
inline constexpr qint64 maxSpooledBytes = 2 * gibibyte;
inline constexpr int maxDirectoryDepth = 12;
inline constexpr qint64 maxDirectoryCount = 50'000;

} // namespace toposcope::limits
