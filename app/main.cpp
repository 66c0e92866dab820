#include "app/command.h"
#include "app/console.h"
#include "core/importers/importer.h"
#include "core/io/native_path.h"
#include "core/report/writers/terminal_text.h"

#include <clocale>

namespace toposcope {
namespace {

Options getCommandOptions(const Command& command)
{
    return command.options + createImportOptions() +
           Options{{{"h", "help"}, "Show this help."}, {{"v", "version"}, "Show the version."}};
}

/// Returns the options that only commands other than `command` accept.
Options getInapplicableOptions(const Command& command)
{
    QStringList knownNames;
    for (const QCommandLineOption& option : command.options)
        knownNames += option.names();
    Options inapplicableOptions;
    for (const Command& otherCommand : createCommands()) {
        for (const QCommandLineOption& option : otherCommand.options) {
            if (!knownNames.contains(option.names().constLast()))
                inapplicableOptions << option;
            knownNames += option.names();
        }
    }
    return inapplicableOptions;
}

QString formatHelp(const Command& command)
{
    const auto formatUsage = [](const Command& listedCommand) {
        return QString("toposcope %1 %2").arg(listedCommand.name, listedCommand.synopsis).simplified();
    };
    QCommandLineParser parser;
    parser.addOptions(getCommandOptions(command));
    QString text = "Usage: " + formatUsage(command) + '\n' + command.description + '\n' +
                   parser.helpText().section('\n', 1);
    if (*command.name == '\0') {
        text += "\nCommands, which need no display and each have their own --help:\n";
        for (const Command& otherCommand : createCommands())
            text += *otherCommand.name == '\0'
                        ? QString()
                        : "  " + formatUsage(otherCommand) + "\n      " + otherCommand.description + '\n';
    }
    text += "\nREPORT is a file, folder or archive, or - for standard input:\n";
    for (const Importer* importer : getImporters())
        text += wrapText(importer->getInfo().inputDescription, "  " + importer->getInfo().name + ": ");
    return text +
           "\nExit status: 0 done, 1 a --fail threshold was crossed, 2 wrong usage, 3 unreadable input\n"
           "or unwritable output.\n";
}

ExitStatus runCommand(const Command& command, const QStringList& commandLine)
{
    QCommandLineParser parser;
    const Options inapplicableOptions = getInapplicableOptions(command);
    parser.addOptions(getCommandOptions(command) + inapplicableOptions);
    if (!parser.parse(commandLine))
        throw UsageError(parser.errorText());
    if (parser.isSet("help") || parser.isSet("version")) {
        printOutput(parser.isSet("help") ? formatHelp(command)
                                         : QString("toposcope " TOPOSCOPE_VERSION "\n"));
        return ExitStatus::Success;
    }
    for (const QCommandLineOption& option : inapplicableOptions) {
        if (parser.isSet(option))
            throw UsageError("--" + option.names().constLast() + " does not apply here");
    }
    const qsizetype reportCount = parser.positionalArguments().size();
    if (reportCount < command.minReportCount || reportCount > command.maxReportCount)
        throw UsageError(reportCount < command.minReportCount ? "no report is given"
                                                              : "too many reports are given");
    return command.execute(Arguments(parser));
}

ExitStatus dispatchCommand(QStringList commandLine)
{
    const std::vector<Command> commands = createCommands();
    const auto namedCommand =
        std::ranges::find_if(commands.begin() + 1, commands.end(), [&](const Command& candidate) {
            return commandLine.value(1) == candidate.name;
        });
    const Command& command = namedCommand == commands.end() ? commands.front() : *namedCommand;
    if (namedCommand != commands.end()) {
        commandLine.removeAt(1);
        enableColorOutput();
    }
    try {
        return runCommand(command, commandLine);
    } catch (const UsageError& error) {
        printMessage(error.what());
        printMessage(QString("see toposcope %1 --help").arg(command.name).simplified());
        return ExitStatus::InvalidUsage;
    } catch (const std::bad_alloc&) {
        printMessage("there is not enough memory");
        return ExitStatus::IoError;
    } catch (const std::exception& error) {
        printMessage(error.what());
        return ExitStatus::IoError;
    }
}

} // namespace
} // namespace toposcope

int main(int argc, char* argv[])
{
    // Qt requires UTF-8, and libarchive needs it for entry names. Number formatting never depends on the
    // locale.
    std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");
    QStringList commandLine;
    for (const char* argument : std::span(argv, static_cast<std::size_t>(argc)))
        commandLine << toposcope::decodeNativePath(argument);
    return static_cast<int>(toposcope::dispatchCommand(commandLine));
}
