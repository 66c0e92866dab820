#include "core/io/native_path.h"
#include "core/report/writers/output_file.h"
#include "tests/support/import_helpers.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

namespace toposcope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string getWriteError(const QString& path, const QByteArray& content, const QStringList& inputs = {})
{
    try {
        writeFile(path, inputs, [&](QIODevice& file) { writeAll(file, content); });
    } catch (const WriteError& error) {
        return error.what();
    }
    return {};
}

TEST(OutputFile, RejectsInputFileThroughAnyAlias)
{
    const SampleRun run = createRunFromTimes({{10, 5}}).addWaitingTime();
    const Files files = prefixPaths("xp", createExperiment({&run, 1}));
    const TemporaryDirectory temporaryDirectory(files);
    const QStringList inputs = loadPath(temporaryDirectory.getPath("xp")).inputFiles;
    const fs::path root = temporaryDirectory.getPath().toStdString();
    fs::create_directory_symlink("xp", root / "alias");
    for (const auto& [name, content] : files) {
        fs::create_symlink(name, root / "soft.csv");
        fs::create_hard_link(root / name, root / "hard.csv");
        for (const std::string& aliasPath : {name, "alias/../" + name, replaceAll(name, "xp/", "alias/"),
                                             std::string("soft.csv"), std::string("hard.csv")})
            EXPECT_THAT(getWriteError(temporaryDirectory.getPath(aliasPath.c_str()), "new", inputs),
                        HasSubstr("part of the open report"))
                << aliasPath;
        EXPECT_EQ(readFile(temporaryDirectory.getPath(name.c_str())), content);
        fs::remove(root / "soft.csv");
        fs::remove(root / "hard.csv");
    }
    for (int attempt = 0; attempt < 2; ++attempt)
        EXPECT_EQ(getWriteError(temporaryDirectory.getPath("xp/export.csv"), "new", inputs), "");
}

TEST(OutputFile, RejectsFilesBelowInputDirectory)
{
    const TemporaryDirectory temporaryDirectory(Files{{"in/deep/a.csv", "old"}, {"inside.csv", "old"}});
    EXPECT_THAT(
        getWriteError(temporaryDirectory.getPath("in/deep/a.csv"), "new", {temporaryDirectory.getPath("in")}),
        HasSubstr("open report"));
    EXPECT_EQ(
        getWriteError(temporaryDirectory.getPath("inside.csv"), "new", {temporaryDirectory.getPath("in")}),
        "");
}

TEST(OutputFile, ExtensionMustMatchContent)
{
    const TemporaryDirectory temporaryDirectory(Files{{"mine.csv", "old"}});
    QFile::link("mine.csv", temporaryDirectory.getPath("link.png"));
    for (const char* name : {"mine.csv", "link.png", "new.svg", "new"})
        EXPECT_THAT(getWriteError(temporaryDirectory.getPath(name), "\x89PNG"),
                    HasSubstr("does not end with .png"))
            << name;
    EXPECT_THAT(getWriteError(temporaryDirectory.getPath("page.html"), "run,time"),
                HasSubstr("does not end with .csv"));
    EXPECT_EQ(readFile(temporaryDirectory.getPath("mine.csv")), "old");
    EXPECT_EQ(getWriteError(temporaryDirectory.getPath("A.PDF"), "%PDF-1.4"), "");
}

TEST(OutputFile, WritesToNonUtf8Directory)
{
    const TemporaryDirectory temporaryDirectory(Files{{"\xe9t\xe9/a.csv", "old"}});
    const QString path = temporaryDirectory.getPath(decodeNativePath("\xe9t\xe9/a.csv"));
    EXPECT_EQ(getWriteError(path, "new"), "");
    EXPECT_EQ(openForReading(path)->readAll(), "new");
}

TEST(OutputFile, FailedWritePreservesExistingFile)
{
    const TemporaryDirectory temporaryDirectory(Files{{"old.png", "old"}});
    const auto writeAndThrow = [](QIODevice& file) {
        writeAll(file, "new");
        throw WriteError("the disk is full");
    };
    EXPECT_THROW(writeFile(temporaryDirectory.getPath("old.png"), {}, writeAndThrow), WriteError);
    EXPECT_EQ(readFile(temporaryDirectory.getPath("old.png")), "old");
    EXPECT_EQ(QDir(temporaryDirectory.getPath()).entryList(QDir::Files | QDir::Hidden).size(), 1);
}

TEST(OutputFile, DetectsShortWriteThatWriterIgnores)
{
    const TemporaryDirectory temporaryDirectory(Files{{"old.svg", "old"}});
    const auto writeUnchecked = [](QIODevice& file) { file.write("<?xml " + QByteArray(10'000, 'x')); };
    rlimit originalLimit{};
    getrlimit(RLIMIT_FSIZE, &originalLimit);
    const rlimit smallLimit{4096, originalLimit.rlim_max};
    const auto previousHandler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &smallLimit);
    EXPECT_THROW(writeFile(temporaryDirectory.getPath("old.svg"), {}, writeUnchecked), WriteError);
    setrlimit(RLIMIT_FSIZE, &originalLimit);
    std::ignore = std::signal(SIGXFSZ, previousHandler);
    EXPECT_EQ(readFile(temporaryDirectory.getPath("old.svg")), "old");
}

} // namespace
} // namespace toposcope::test
