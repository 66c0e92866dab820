#include "core/util/format.h"
#include "tests/support/import_helpers.h"

#include <gmock/gmock.h>

namespace toposcope::test {

namespace {

TEST(Format, StripsDirectoriesFromPaths)
{
    const std::vector<std::pair<QString, QString>> cases = {
        {"/global/homes/j/jdoe/run", "run"},
        {"/global/homes/j/jdoe", "~"},
        {"/u/jdoe", "~"},
        {"cd /home/john.doe/ failed", "cd ~ failed"},
        {"/scratch/a.c", "a.c"},
        {"!$omp parallel @/u/jdoe/a.c:12", "!$omp parallel @a.c:12"},
        {"run<(lambda at /p/jdoe/src/a.cpp:3:4)>()", "run<(lambda at a.cpp:3:4)>()"},
        {"main [{/Users/Jane Doe/a.c} {1,2}]", "main [{a.c} {1,2}]"},
        {"loop ../../jdoe/a.f90:3", "loop a.f90:3"},
        {"loop jdoe/src/a.c:3", "loop a.c:3"},
        {"~jdoe/solver", "solver"},
        {"$SCRATCH/jdoe/run", "run"},
        {"in ${WORK}/jdoe/run", "in run"},
        {"scratch/jdoe/run", "run"},
        {"C:\\Users\\jdoe\\a.c", "a.c"},
        {"/data/12:30:00/jdoe/run", "run"},
        {"/data/run(1)/jdoe/run", "run"},
        {"/data/my big run/jdoe/x", "x"},
        {"/u/jdoe/a.c:3,/u/jdoe/b.c:4", "a.c:3,b.c:4"},
        {"https://jdoe:password@host.invalid/data/mesh", "mesh"},
    };
    for (const auto& [text, expected] : cases)
        EXPECT_EQ(stripDirectories(text), expected);
}

TEST(Format, KeepsSlashesOutsidePaths)
{
    for (const QString text :
         {"Vector::operator/(double)", "operator/=", "solve/halo", "MPI I/O", "a / b", "f(x)/g(x)"})
        EXPECT_EQ(stripDirectories(text), text);
}

TEST(Format, SortsPathsByComponentInNaturalOrder)
{
    EXPECT_THAT(sortNaturally({"a-1/x", "a/np10", "a/np2"}),
                testing::ElementsAre("a/np2", "a/np10", "a-1/x"));
}

TEST(Format, FormatsByteCountInLargestExactUnit)
{
    EXPECT_EQ(formatByteCount(512), "512 bytes");
    EXPECT_EQ(formatByteCount(qint64{1536} << 20), "1,536 MiB");
    EXPECT_EQ(formatByteCount(qint64{64} << 30), "64 GiB");
}

} // namespace

} // namespace toposcope::test
