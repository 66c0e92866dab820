#pragma once

#include <QStringList>

#include <string_view>

// Locale-independent formatting of numbers and names.
namespace toposcope {

/// Returns `value` with `decimals` digits after the point, or an en dash for NaN.
QString formatFixed(double value, int decimals = 2);
QString formatSignedFixed(double value, int decimals = 2);
/// Returns 2, or the decimal count that shows two significant digits of `magnitude` if that is larger.
int selectDecimalCount(double magnitude);
QString formatSeconds(double value);
QString formatPercent(double ratio, int decimals = 0);
/// Returns `balance` as a percentage, never rounding a value below 1 up to 100%.
QString formatLoadBalance(double balance);
QString formatSignedPercent(double ratio, int decimals = 0);
/// Returns, for example, "2.50×".
QString formatFactor(double value);
/// Returns `number` with thousands separators: "12,800".
QString formatInteger(qint64 number);
/// Returns `bytes` in the largest binary unit that divides it: "64 KiB".
QString formatByteCount(qint64 bytes);
QString pluralize(const QString& noun);
/// Returns, for example, "1 process" or "12 processes".
QString formatCount(qint64 count, const QString& noun);
/// Returns "a, b and c"; if `totalCount` exceeds the size of `names`, "a, b, c and 9 more".
QString formatList(const QStringList& names, qint64 totalCount = 0);
QString capitalize(QString text);
/// Replaces the space between each number and its "s" with a no-break space, for wrapped text.
QString insertNonBreakingSpaces(QString text);
/// Returns `name` without return type, parameters, template arguments and, if it is still long, the outer
/// namespaces: "…::Grid<…>::sweep". The result has at most 61 characters.
QString shortenFunctionName(const QString& name);

/// Returns `text` with escape sequences for non-UTF-8 path bytes and for invisible characters, which could
/// control a terminal, break an SVG file or hide a difference.
QString escapeUnprintable(const QString& text);
/// Decodes bytes from an input. All input text passes through this or `escapeUnprintable`.
QString decodeInputText(std::string_view utf8);

/// Compares in natural order: "node2" before "node10".
bool isNaturallyLess(const QByteArray& left, const QByteArray& right);
/// Returns `paths` in natural order, component by component, so that all paths under "a/" precede "a-1/".
QStringList sortNaturally(const QStringList& paths);

/// Returns `text` with each file path reduced to its last component, because directories contain login
/// names. A home directory becomes "~". Other slashes stay, as in "operator/" and "solve/halo".
QString stripDirectories(QString text);

} // namespace toposcope
