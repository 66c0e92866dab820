#include "core/analysis/functions/explanation.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/run_fixtures.h"

#include <gtest/gtest.h>

namespace toposcope::test {
namespace {

std::shared_ptr<const Report> createTwoSizeReport()
{
    return createReport({createRun({.rankCount = 2}), createRun({.rankCount = 4, .usefulSeconds = {5}})});
}

/// Expects that the result of `createResult` is the last owner of its report.
void expectResultOwnsReport(const auto& createResult)
{
    std::shared_ptr<const Report> report = createTwoSizeReport();
    const std::weak_ptr<const Report> observer = report;
    std::optional result = createResult(report);
    report.reset();
    EXPECT_FALSE(observer.expired());
    result.reset();
    EXPECT_TRUE(observer.expired());
}

TEST(AnalysisResults, ShareOwnershipOfReport)
{
    const auto analyzeFirstRun = [](const auto& report) {
        return analyzeRun(shareRun(report, report->runs[0]));
    };
    expectResultOwnsReport(analyzeFirstRun);
    expectResultOwnsReport(
        [&](const auto& report) { return explainElement(analyzeFirstRun(report), {Level::Thread, 0}); });
    expectResultOwnsReport([](const auto& report) {
        return toposcope::compareRuns(report, report->runs[0], report, report->runs[1]);
    });
    expectResultOwnsReport([](const auto& report) { return analyzeScaling(report); });
}

TEST(AnalysisResults, StopRequestCancelsAnalysis)
{
    const std::shared_ptr<const Report> report = createTwoSizeReport();
    const toposcope::Run& run = report->runs[1];
    std::stop_source stopSource;
    const std::stop_token stopToken = stopSource.get_token();
    const Analysis analysis =
        toposcope::analyzeRun(shareRun(report, run), defaultRelativeThreshold, stopToken);
    stopSource.request_stop();
    EXPECT_THROW(toposcope::analyzeRun(analysis.run, defaultRelativeThreshold, stopToken), OperationCanceled);
    EXPECT_THROW(findOutliers(run, run.getActiveTime(), analysis.roles, defaultRelativeThreshold, stopToken),
                 OperationCanceled);
    EXPECT_THROW(toposcope::compareRuns(report, run, report, run, defaultRelativeThreshold, stopToken),
                 OperationCanceled);
    EXPECT_THROW(toposcope::analyzeScaling(report, defaultRelativeThreshold, {}, stopToken),
                 OperationCanceled);
}

} // namespace
} // namespace toposcope::test
