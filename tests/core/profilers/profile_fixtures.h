#pragma once

#include "tests/support/call_tree_sample.h"
#include "tests/support/import_helpers.h"

namespace toposcope::test {

inline Run loadRunFromFiles(const Files& files)
{
    return loadPath(TemporaryDirectory(files).getPath()).runs.at(0);
}

/// Returns the message with which the import of `files` fails, or an empty string.
inline std::string getImportError(const Files& files)
{
    return captureReadError([&] { loadRunFromFiles(files); });
}

inline std::string getDataLossText(const Run& run)
{
    return run.diagnostics.getMessages(Diagnostic::Severity::DataLoss).join(' ').toStdString();
}

} // namespace toposcope::test
