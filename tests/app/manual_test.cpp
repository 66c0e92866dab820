#include "tests/app/run_program.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::UnorderedElementsAreArray;

QStringList findUniqueMatches(const QString& text, const QString& pattern)
{
    QStringList matches;
    for (const QRegularExpressionMatch& match :
         QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text))
        matches << match.captured(1);
    matches.removeDuplicates();
    return matches;
}

QStringList removeEmptyStrings(QStringList arguments)
{
    arguments.removeAll(QString());
    return arguments;
}

QString getHelpText(const QString& command)
{
    return QString::fromStdString(runProgram(removeEmptyStrings({command, "--help"})).standardOutput);
}

QStringList getCommandNames()
{
    return findUniqueMatches(getHelpText({}), R"(^  toposcope (\w+))");
}

QStringList getOptionNames(const QString& command)
{
    return findUniqueMatches(getHelpText(command), R"(^  (?:-\w, )?(--[\w-]+))");
}

/// Returns the valid values of `option`, parsed from the error message for an invalid value.
QStringList getOptionChoices(const QString& option)
{
    const TemporaryDirectory temporaryDirectory;
    const ProcessResult result = runProgram(
        {"chart", "-", "-o", temporaryDirectory.getPath("a.png"), option, "?"}, "rank,time\n0,1\n");
    return findUniqueMatches(QString::fromStdString(result.standardError), "one of: (.*)$")
        .value(0)
        .split(", ");
}

/// Returns the bash completions for the last of `arguments`.
QStringList getCompletions(const QStringList& arguments)
{
    const char* script =
        R"(source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _toposcope "$1"; echo "${COMPREPLY[@]}")";
    QProcess bash;
    bash.start("bash",
               QStringList{"-c", script, SOURCE_ROOT "/packaging/completion.bash", PROGRAM} + arguments);
    bash.waitForFinished();
    return QString::fromUtf8(bash.readAllStandardOutput()).simplified().split(' ');
}

TEST(Manual, ListsExactlyTheCommandsAndOptionsOfHelp)
{
    const QStringList commandNames = getCommandNames();
    ASSERT_THAT(commandNames, testing::IsSupersetOf({"summary", "functions", "chart"}));
    QStringList options = getOptionNames({});
    for (const QString& command : commandNames)
        options += getOptionNames(command);
    options.removeDuplicates();
    const QStringList kinds = getOptionChoices("--kind");
    ASSERT_THAT(kinds, testing::Contains("histogram"));
    // Each page with the pattern of its entry for --kind, and that of one value in the entry.
    for (const auto& [page, entryPattern, valuePattern] :
         {std::tuple("/packaging/toposcope.1", R"(^\.BI --kind.*\n((?:(?!\.TP).*\n)+))",
                     "([a-z]+)(?:[,.]| or )"),
          std::tuple("/docs/command-line.md", R"(^\| `--kind KIND` (.*))", "`([a-z]+)`")}) {
        SCOPED_TRACE(page);
        const QString text =
            QString::fromStdString(readFile(SOURCE_ROOT + QString(page))).replace("\\-", "-");
        EXPECT_THAT(findUniqueMatches(text, "(--[a-z][a-z-]*)"), UnorderedElementsAreArray(options));
        EXPECT_THAT(findUniqueMatches(text, R"(toposcope (\w+))"), testing::IsSupersetOf(commandNames));
        EXPECT_THAT(findUniqueMatches(findUniqueMatches(text, entryPattern).value(0), valuePattern),
                    UnorderedElementsAreArray(kinds));
    }
}

TEST(Manual, CompletionOffersEveryCommandOptionAndChoice)
{
    const QStringList commandNames = getCommandNames();
    EXPECT_EQ(getCompletions({""}), commandNames);
    for (const QString& command : commandNames + QStringList(QString()))
        EXPECT_EQ(getCompletions(removeEmptyStrings({command, "--"})), getOptionNames(command))
            << command.toStdString();
    for (const char* option : {"--kind", "--order", "--colour-by", "--theme", "--scaling"})
        EXPECT_THAT(getCompletions({"chart", option, ""}),
                    UnorderedElementsAreArray(getOptionChoices(option)))
            << option;
}

TEST(Manual, ManPageAndPackagesMatchProgramVersion)
{
    const std::string version = QString::fromStdString(runProgram({"--version"}).standardOutput)
                                    .trimmed()
                                    .section(' ', 1)
                                    .toStdString();
    for (const char* file : {"toposcope.1", "changelog", "org.toposcope.toposcope.metainfo.xml"})
        EXPECT_THAT(readFile(SOURCE_ROOT "/packaging/" + QString(file)), testing::HasSubstr(version)) << file;
}

} // namespace
} // namespace toposcope::test
