#include "app/application.h"
#include "app/command.h"
#include "app/console.h"
#include "app/summary.h"
#include "core/io/read_error.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/writers/output_file.h"
#include "ui/charts/export/chart_export.h"
#include "ui/theme/theme.h"
#include "ui/window/main_window.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace toposcope {
namespace {

OpenOptions parseOpenOptions(const Arguments& arguments)
{
    // The window applies the waiting patterns after the import, so that the user can undo them.
    const ImportOptions importOptions = parseImportOptions(arguments);
    return {.run = arguments.getValue("run"),
            .analysis = {arguments.getRelativeThreshold(), importOptions.waitingPatterns,
                         arguments.getScaling(), arguments.getMetricKey()},
            .columnMapping = importOptions.columns};
}

ExitStatus printSummaries(const Arguments& arguments, const QStringList& paths)
{
    if (paths.isEmpty())
        throw UsageError("there is no display to open a window on, and no report to summarise");
    enableColorOutput();
    printMessage("there is no display to open a window on, so this is the summary");
    for (const QString& path : paths)
        printSummary(arguments, path);
    return ExitStatus::Success;
}

ExitStatus takeScreenshot(const Arguments& arguments, const QString& path)
{
    MainWindow window(path, parseOpenOptions(arguments));

    window.show();
    while (window.isBusy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    const ViewSnapshot& snapshot = window.getState().getSnapshot();
    if (!path.isEmpty() && !snapshot)
        throw ReadError(window.getLoader().getLastError());
    if (snapshot) { // the window only reports an unknown run or metric, but a script needs the exit status
        arguments.getRunIndex(snapshot.getReport());
        arguments.validateMetric(snapshot);

        printDiagnostics(collectDiagnostics(snapshot.getReport().getRunPointers()));
    }

    QApplication::processEvents();
    const QImage image = window.grab().toImage();
    writeFile(arguments.getValue("screenshot"), snapshot ? snapshot.getInputFiles() : QStringList(),
              [&](QIODevice& file) { writePng(image, file); });
    return ExitStatus::Success;
}

ExitStatus runWindowCommand(const Arguments& arguments)
{
    QStringList paths = arguments.getReportPaths();
    static const QRegularExpression commandNamePattern("^[a-z]+$");
    if (paths.size() > 1 && paths.front().contains(commandNamePattern) && !QFileInfo::exists(paths.front()))
        throw UsageError('"' + paths.front() + "\" is neither a command nor a report");
    if (arguments.hasOption("screenshot") &&
        !arguments.getValue("screenshot").endsWith(".png", Qt::CaseInsensitive))
        throw UsageError("--screenshot takes the name of the picture to write, which ends with .png");
    if (arguments.hasOption("screenshot") && paths.size() + arguments.hasOption("example") > 1)
        throw UsageError("--screenshot takes one report");
    if (arguments.hasOption("example"))
        paths.prepend(getExamplePath());
    const OpenOptions options = parseOpenOptions(arguments);
    const auto selectedTheme =
        static_cast<ThemeMode>(arguments.getChoiceIndex("theme", {"light", "dark"}) + 1);
    const auto application = createGuiApplication();
    if (!canShowWindow() && !arguments.hasOption("screenshot"))
        return printSummaries(arguments, paths);
    applyTheme(arguments.hasOption("theme") ? selectedTheme : Preferences().getTheme());
    if (arguments.hasOption("screenshot"))
        return takeScreenshot(arguments, paths.value(0));
    for (const QString& path : paths.isEmpty() ? QStringList(QString()) : paths)
        MainWindow::create(path, options)->show();
    QApplication::exec();
    return ExitStatus::Success;
}

} // namespace

Command createWindowCommand()
{
    const Options options = {
        {"screenshot", "Save the window as a PNG once the report is shown, then exit.", "FILE"},
        {"example", "Open the built-in synthetic example."},
        {"theme", "light or dark.", "THEME"},
        createRunOption(),
        createThresholdOption(),
        createScalingOption(),
    };
    return {"",
            "[REPORT...] [--screenshot FILE]",
            "Shows which threads of a parallel run straggle, and why. Opens a window for each report.",
            options + createMetricOptions(),
            0,
            64,
            runWindowCommand};
}

} // namespace toposcope
