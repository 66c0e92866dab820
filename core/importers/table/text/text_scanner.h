#pragma once

#include "core/importers/import_options.h"
#include "core/importers/table/table_sink.h"
#include "core/io/text_input.h"

namespace toposcope {

/// A column derived from the heading above a table or from its file name, such as "rank" with the value "3".
struct ImplicitColumn {
    QString name;
    std::string value;
};

/// Context for a text that is one of several files.
struct TextContext {
    QString file;
    QString heading;
    std::optional<ImplicitColumn> column;
    bool startsRun = false;
};

/// Finds the timings in `input` and emits them to `sink`: tables at any position, or else log lines, or else
/// rows without a header. Throws ReadError if there are none.
void scanText(TextInput& input, const ImportOptions& options, TableSink& sink,
              const TextContext& context = {});

} // namespace toposcope
