#pragma once

#include "core/importers/common/column_mapping.h"

#include <QHash>
#include <QStringList>

namespace toposcope {

/// User-supplied options for inputs that are not self-describing. An importer ignores options that do not
/// apply to it.
struct ImportOptions {
    ColumnMapping columns = {};
    /// Saved column mappings, keyed by the table's header key. Used if `columns` is empty.
    QHash<QString, ColumnMapping> savedColumnMappings = {};
    /// If true, a table throws the column mapping error even if it is readable, so that the user can edit the
    /// mapping.
    bool forcesColumnPrompt = false;
    /// Name patterns of application functions that count as waiting.
    QStringList waitingPatterns = {};
};

} // namespace toposcope
