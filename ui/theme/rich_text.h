#pragma once

#include "core/report/tables/table.h"
#include "ui/theme/colors.h"

// Qt renders any string that resembles HTML as rich text. Report text must enter rich text only through these
// functions, which escape it.
namespace toposcope::rich {

QString formatTooltip(const QStringList& lines);
QString formatColoredText(const QString& text, const QColor& color, bool isBold = false);

QString formatParagraph(const QString& text, const QColor& color, bool isBold = false);
/// Returns an empty string if `content` has no rows.
QString formatTable(const Table& content, const Colors& colors);
/// Arranges the HTML `blocks` in one row, skipping empty ones.
QString joinHorizontally(const QStringList& blocks);

} // namespace toposcope::rich
