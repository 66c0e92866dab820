#include "app/console.h"

#include "core/importers/loader.h"
#include "core/io/limits.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/writers/output_file.h"
#include "core/report/writers/terminal_text.h"
#include "core/util/format.h"

#include <QFile>

#include <unistd.h>

#include <cstdio>
#include <mutex>

namespace toposcope {
namespace {

using namespace std::chrono_literals;

void replaceLine(const QString& text)
{
    std::ignore = std::fputs(qUtf8Printable("\r\x1b[K" + text), stderr);
}

QString formatProgressLine(const Progress& progress, const QString& name)
{
    constexpr qsizetype maxNameLength = 40; // a wrapped line cannot be overwritten
    const double fraction = progress.getFraction();
    return "Reading " + escapeUnprintable(name).right(maxNameLength) + ": " +
           (fraction > 0 ? formatPercent(fraction)
                         : formatInteger(progress.getProcessedBytes() / limits::mebibyte) + " MiB");
}

void drawProgress(const Progress& progress, const QString& name, const std::future<void>& finished)
{
    static std::mutex lineMutex; // of two concurrent imports, only one shows its progress at a time
    std::unique_lock lock(lineMutex, std::defer_lock);
    for (auto interval = 500ms; finished.wait_for(interval) != std::future_status::ready; interval = 100ms) {
        if (progress.getProcessedBytes() > 0 && (lock.owns_lock() || lock.try_lock()))
            replaceLine(formatProgressLine(progress, name));
    }
    if (lock.owns_lock())
        replaceLine({});
}

} // namespace

ProgressLine::ProgressLine(const Progress& progress, const QString& name)
{
    if (isatty(STDERR_FILENO) != 0 && qgetenv("TERM") != "dumb")
        m_drawTask =
            std::async(std::launch::async, drawProgress, std::cref(progress), name, m_finished.get_future());
}

ProgressLine::~ProgressLine()
{
    m_finished.set_value(); // the destructor of `m_drawTask` then waits until the line is cleared
}

std::shared_ptr<const Report> importReportWithProgress(const QString& path, const ImportOptions& options)
{
    Progress progress;
    const ProgressLine progressLine(progress, path == u"-" ? "standard input" : path);
    return std::make_shared<const Report>(loadReport(path, progress, options));
}

QIODevice& getStandardOutput()
{
    static QFile file;
    if (!file.isOpen() && !file.open(fileno(stdout), QIODevice::WriteOnly | QIODevice::Unbuffered))
        throw WriteError("standard output is closed");
    return file;
}

void printOutput(const QByteArray& bytes)
{
    writeAll(getStandardOutput(), bytes);
}

void printOutput(const QString& text)
{
    printOutput(text.toUtf8());
}

void enableColorOutput()
{
    setTextStylesEnabled(isatty(STDOUT_FILENO) != 0 && qEnvironmentVariableIsEmpty("NO_COLOR") &&
                         qgetenv("TERM") != "dumb");
}

void printMessage(const QString& message)
{
    std::ignore = std::fputs(qUtf8Printable("toposcope: " + escapeUnprintable(message) + '\n'), stderr);
}

void printDiagnostics(const Diagnostics& diagnostics)
{
    for (const Diagnostic& diagnostic : diagnostics)
        printMessage(getSeverityLabel(diagnostic.severity).toLower() + ": " + diagnostic.message);
}

} // namespace toposcope
