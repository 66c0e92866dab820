#include "core/report/writers/comparison_writer.h"
#include "core/report/writers/json_writer.h"
#include "core/report/writers/study_writer.h"
#include "core/report/writers/summary_writer.h"
#include "tests/support/import_helpers.h"

// Fuzzes pages, text, CSV and archives. Any accepted input must also be analyzed and printed without a crash.

using namespace toposcope;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) // NOLINT: the name is libFuzzer's
{
    test::captureReadError([&] {
        const auto report = std::make_shared<const Report>(test::loadText({data, size}));
        for (const Run& run : report->runs) {
            const Analysis analysis = analyzeRun(shareRun(report, run));
            createRunJson(analysis);
            formatSummaryText(*report, analysis, run.columns.back());
        }
        formatScalingText(analyzeScaling(report));
        formatComparisonText(compareRuns(report, report->runs.front(), report, report->runs.back()), {}, {},
                             {});
    });
    return 0;
}
