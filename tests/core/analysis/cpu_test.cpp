#include "core/report/messages/thread_text.h"
#include "core/report/writers/csv_writer.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"

#include <QBuffer>

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

/// Returns four threads on CPUs 0, 5, 8 and 7. CPUs 0 and 8 are on the same core.
toposcope::Run createPinnedRun()
{
    SampleRun sample = createRunFromTimes({{10, 10, 15, 10}});
    sample.hardware = {2, 2, 4, 2};
    sample.visitThreads([](SampleThread& thread, ThreadPosition position) {
        thread.cpu = std::array{0, 5, 8, 7}.at(position.index);
    });
    return loadSample(sample, true);
}

FilterResult applyFilter(const toposcope::Run& run, const char* text)
{
    return filterThreads(run, analyzeRun(run).roles, run.getActiveTime(), text);
}

std::string exportThreadCsv(const toposcope::Run& run)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    const toposcope::Run* runs[] = {&run};
    ThreadTableWriter(buffer, runs).write(analyzeRun(run), run.getThreads().toVector());
    return buffer.data().toStdString();
}

TEST(CpuNumbers, AreSupportedInFilterExpressions)
{
    const toposcope::Run run = createPinnedRun();
    EXPECT_THAT(applyFilter(run, "cpu 5-7").matches, ElementsAre(0, 1, 0, 1));
    EXPECT_THAT(applyFilter(run, "CPU > 5").matches, ElementsAre(0, 0, 1, 1));
    EXPECT_THAT(applyFilter(run, "core 0").matches, ElementsAre(1, 0, 1, 0));
    EXPECT_THAT(applyFilter(run, "socket 1 numa 3").matches, ElementsAre(0, 0, 0, 1));
    EXPECT_THAT(formatFilterError(applyFilter(loadSample(createRunFromTimes({{1}})), "cpu 0")).toStdString(),
                HasSubstr("on which CPU"));
}

TEST(CpuNumbers, RoundTripAsLastColumnOfThreadCsv)
{
    const toposcope::Run run = createPinnedRun();
    const std::string csv = exportThreadCsv(run);
    EXPECT_THAT(csv.substr(0, csv.find('\n')), EndsWith(",cpu"));
    const toposcope::Run reimported = loadText(csv).runs[0];
    EXPECT_EQ(reimported.placement.getMostUsedCpu(2), 8);
    EXPECT_EQ(reimported.getActiveTime().values, run.getActiveTime().values);
    EXPECT_EQ(exportThreadCsv(reimported), csv);
}

} // namespace
} // namespace toposcope::test
