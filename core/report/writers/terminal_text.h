#pragma once

#include "core/model/diagnostics.h"
#include "core/report/tables/table.h"

namespace toposcope {

enum class TerminalStyle { Bold, Dim, Success, Warning, Error, Info };

/// Enables ANSI text styles. They are off until the program knows that its output is a color terminal.
void setTextStylesEnabled(bool isEnabled);
/// Returns `text` in `style`, or unchanged if styles are off. Styles do not nest, and are never the only
/// indicator of anything. `wrapText` and `formatTable` accept styled text.
QString applyTextStyle(const QString& text, TerminalStyle style);
/// Returns the number of terminal columns that `text` occupies.
qsizetype getDisplayWidth(QStringView text);

/// Wraps `text` to the terminal width. The first line starts with `prefix`, and the others are indented by
/// its width.
QString wrapText(const QString& text, const QString& prefix = {});
/// Formats `table` after a blank line, with a styled header and improvements. Returns an empty string if it
/// has no rows.
QString formatTable(const Table& table);
QString formatNotes(const QStringList& notes);
QString formatDiagnostics(const Diagnostics& diagnostics);

} // namespace toposcope
