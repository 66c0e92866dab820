#include "core/analysis/comparison/function_changes.h"
#include "core/report/writers/comparison_writer.h"
#include "core/report/writers/explanation_writer.h"
#include "core/report/writers/function_writer.h"
#include "tests/fuzz/fuzz_support.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"

// Fuzzes MAQAO's auxiliary files. The report must load and be explained however corrupt one of them is.

using namespace toposcope;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) // NOLINT: the name is libFuzzer's
{
    static const test::TemporaryDirectory tempDirectory(
        test::Files{{"RESULTS/app_one_html/topology.html", test::createTopologyPage(test::createFuzzRun())}});
    if (size == 0)
        return -1;
    const char* name =
        test::auxiliaryFilePaths.at(static_cast<unsigned char>(data[0]) % test::auxiliaryFilePaths.size());
    tempDirectory.addFiles({{name, std::string(data + 1, size - 1)}});
    const Report report = test::loadPath(tempDirectory.getPath());
    const Comparison comparison = test::compareRuns(report.runs[0], report.runs[0]);
    formatExplanationText(comparison.after, explainElement(comparison.after, {Level::Thread, 0}));
    formatFunctionsText(comparison.after, unlimitedCount);
    formatComparisonText(comparison, findSignificantChanges(comparison), {}, {});
    QFile::remove(tempDirectory.getPath(name));
    return 0;
}
