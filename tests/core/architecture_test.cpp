#include "tests/support/import_helpers.h"

#include <QDirIterator>
#include <QRegularExpression>

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

/// Returns the contents of the product's source files, keyed by their path relative to the root.
std::map<QString, QString> readSourceFiles()
{
    std::map<QString, QString> contents;
    for (const char* directory : {"/app", "/core", "/ui"}) {
        QDirIterator file(QString(SOURCE_ROOT) + directory, {"*.h", "*.cpp"}, QDir::Files,
                          QDirIterator::Subdirectories);
        while (file.hasNext()) {
            const QString path = file.next();
            contents[QDir(SOURCE_ROOT).relativeFilePath(path)] = QString::fromStdString(readFile(path));
        }
    }
    return contents;
}

QStringList findMatches(const QString& text, const QRegularExpression& pattern)
{
    QStringList matches;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(text))
        matches << match.captured(1);
    return matches;
}

const QRegularExpression includePattern(R"(#include ["<](.+)[">])");

/// A layer may include only its own files and those of the preceding layers. That also excludes cycles
/// between layers; a cycle within one would not compile.
TEST(Architecture, LayersIncludeOnlyLowerLayers)
{
    const QStringList layers = {"core/util/",     "core/io/",     "core/model/", "core/importers/",
                                "core/analysis/", "core/report/", "ui/state/",   "ui/theme/",
                                "ui/models/",     "ui/charts/",   "ui/views/",   "ui/dialogs/",
                                "ui/window/",     "app/"};
    const auto getLayerIndex = [&](const QString& path) {
        return std::ranges::find_if(layers, [&](const QString& layer) { return path.startsWith(layer); }) -
               layers.begin();
    };
    const auto files = readSourceFiles();
    ASSERT_GT(files.size(), 100U);
    for (const auto& [file, text] : files) {
        EXPECT_LT(getLayerIndex(file), layers.size()) << qPrintable(file + " is in no layer");
        for (const QString& name : findMatches(text, includePattern)) {
            EXPECT_TRUE(!files.contains(name) || getLayerIndex(name) <= getLayerIndex(file))
                << qPrintable(file + " includes " + name);
            EXPECT_TRUE(name != "QChart" || file == "ui/charts/base/plot.cpp") << qPrintable(file);
        }
    }
}

TEST(Architecture, ProfilerNamesAppearOnlyInTheirImporter)
{
    const QRegularExpression importerDirectoryPattern("^core/importers/(?!common/)(\\w+)/");
    const QRegularExpression profilerNamePattern(
        R"((?i)^(?!\s*//).*(maqao|one view|lprof|score-?p|cubex|\btau\b|hpctoolkit))",
        QRegularExpression::MultilineOption);
    for (const auto& [file, text] : readSourceFiles()) {
        if (file == "core/importers/importer.cpp")
            continue;
        for (const QString& name : findMatches(text, includePattern))
            EXPECT_TRUE(!name.contains(importerDirectoryPattern) ||
                        findMatches(name, importerDirectoryPattern) ==
                            findMatches(file, importerDirectoryPattern))
                << qPrintable(file + " includes " + name);
        EXPECT_TRUE(file.contains(importerDirectoryPattern) || !text.contains(profilerNamePattern))
            << qPrintable(file + " names " + findMatches(text, profilerNamePattern).join(", "));
    }
}

TEST(Architecture, AnalysisHasNoMessagesAndNoFileAccess)
{
    const QRegularExpression englishPhrasePattern(R"(^[^/"\n]*("[^"\n]*[a-z] [a-z][^"\n]*"))",
                                                  QRegularExpression::MultilineOption);
    for (const auto& [file, text] : readSourceFiles()) {
        if (!file.startsWith("core/analysis/"))
            continue;
        EXPECT_FALSE(text.contains(englishPhrasePattern))
            << qPrintable(file + " says " + findMatches(text, englishPhrasePattern).join(", "));
        for (const QString& name : findMatches(text, includePattern))
            EXPECT_FALSE(name.startsWith("core/io/") || name.startsWith("core/importers/") || name == "QFile")
                << qPrintable(file + " includes " + name);
    }
}

} // namespace
} // namespace toposcope::test
