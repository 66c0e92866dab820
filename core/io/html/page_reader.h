#pragma once

#include "core/io/csv/row.h"
#include "core/io/text_input.h"

namespace toposcope {

/// Receives the elements of an HTML page in document order.
class PageVisitor {
public:
    virtual ~PageVisitor() = default;

    virtual void visitTitle(const QString& /*text*/) {}
    virtual void visitHeading(const QString& /*text*/) {}
    /// Called for "<b>Key:</b> value".
    virtual void visitSetting(const QString& /*key*/, const QString& /*value*/) {}
    /// Called with a table's first row. Returns true to receive the remaining rows.
    virtual bool beginTable(const Row& header) = 0;
    /// May be called on another thread, but never at the same time as any other call.
    virtual void visitRow(const Row& row) = 0;
    /// Returns false to stop reading the page.
    virtual bool endTable() = 0;
};

bool looksLikeHtml(std::string_view prefix);

/// Parses `input` and calls `visitor`. Throws ReadError if the page is truncated.
void readPage(TextInput& input, PageVisitor& visitor);

} // namespace toposcope
