#pragma once

#include "core/importers/import_options.h"
#include "core/io/progress.h"
#include "core/model/report.h"

#include <QIODevice>
#include <QString>

#include <future>

namespace toposcope {

/// Shows the progress of a long import during its lifetime, if standard error is a terminal.
class ProgressLine {
public:
    ProgressLine(const Progress& progress, const QString& name);
    Q_DISABLE_COPY_MOVE(ProgressLine)
    ~ProgressLine();

private:
    std::promise<void> m_finished;
    std::future<void> m_drawTask;
};

std::shared_ptr<const Report> importReportWithProgress(const QString& path, const ImportOptions& options);

/// Returns standard output, unbuffered so that a failed write is detected.
QIODevice& getStandardOutput();
/// Throws WriteError.
void printOutput(const QByteArray& bytes);
void printOutput(const QString& text);

/// Enables ANSI colors in `applyTextStyle` if standard output is a terminal and colors are not disabled.
void enableColorOutput();

/// Prints `message` as one line on standard error.
void printMessage(const QString& message);
/// Prints `diagnostics` on standard error. Every command calls it unless its output is text, which includes
/// them.
void printDiagnostics(const Diagnostics& diagnostics);

} // namespace toposcope
