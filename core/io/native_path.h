#pragma once

#include <QFile>

#include <memory>
#include <string>
#include <string_view>

// A file name is arbitrary bytes, but Qt preserves only UTF-8. Each invalid byte is therefore stored as a
// lone surrogate, U+DC80 to U+DCFF, which is escaped for display and restored by these functions.
namespace toposcope {

QString decodeNativePath(std::string_view bytes);
std::string encodeNativePath(const QString& path);

/// Opens `path` unbuffered. On failure, the returned file is not open and its error string has the cause.
std::unique_ptr<QFile> openForReading(const QString& path);

/// Returns the absolute path, without "." and "..", of the file that the system would open for `pathOrUrl`, a
/// path or a `file:` URL. Throws ReadError.
QString resolveAbsolutePath(const QString& pathOrUrl);

} // namespace toposcope
