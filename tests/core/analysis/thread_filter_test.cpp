#include "core/report/messages/thread_text.h"
#include "tests/support/import_helpers.h"
#include "tests/support/run_fixtures.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Filter, MatchesNamesIdsRolesAndConditions)
{
    const toposcope::Run run =
        loadSample(createSampleRun({12, 2, 2}).setActiveTimes([](ThreadPosition position) {
            return 10.0 + static_cast<double>(position.index);
        }),
                   false, {.hasRankLabels = true});
    const auto countMatches = [&](const char* text) {
        return std::ranges::count(filterThreads(run, assignRoles(run), run.getActiveTime(), text).matches, 1);
    };
    const std::vector<std::pair<const char*, int>> cases = {
        {"CN1", 16},         {"node cn1", 4},     {"rank 3", 2},       {"rank 0-7", 16},
        {"rank>=22", 4},     {"rank > 0-7", 32},  {"rank >= 2-7", 44}, {"rank < 2-7", 4},
        {"rank <= 2-7", 16}, {"rank != 2-7", 36}, {"node < cn3", 8},   {"node >= cn10", 12},
        {"node > cn1", 44},  {"node != cn1", 44}, {"41003", 12},       {"tid 41003 cn12", 1},
        {"main", 24},        {"omp 1", 24},       {"time > 50", 7},    {"time <= 12,0 s and main", 2},
        {"active = 11", 1},  {"nothing", 0}};
    for (const auto& [text, expected] : cases)
        EXPECT_EQ(countMatches(text), expected) << text;
    EXPECT_THAT(formatFilterError(filterThreads(run, assignRoles(run), run.getActiveTime(), "speed > 1"))
                    .toStdString(),
                HasSubstr("no metric"));
    EXPECT_THAT(
        formatFilterError(filterThreads(run, assignRoles(run), run.getActiveTime(), "time >")).toStdString(),
        HasSubstr("number"));
}

TEST(Filter, UnknownValueSatisfiesNoRelation)
{
    toposcope::Run run = createRun({.rankCount = 3});
    run.columns.push_back({getKnownMetric(metric::elapsedTime), {1, 2, noValue}});
    const auto getMatches = [&](const char* text) {
        return filterThreads(run, assignRoles(run), run.getActiveTime(), text).matches;
    };
    EXPECT_THAT(getMatches("elapsed != 1"), ElementsAre(0, 1, 0));
    EXPECT_THAT(getMatches("elapsed <= 2"), ElementsAre(1, 1, 0));
}

} // namespace
} // namespace toposcope::test
