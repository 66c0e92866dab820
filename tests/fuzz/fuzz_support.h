#pragma once

#include "core/analysis/analysis.h"
#include "core/report/writers/summary_writer.h"
#include "tests/support/analysis_helpers.h"
#include "tests/support/import_helpers.h"
#include "tests/support/scenarios.h"

#include <array>
#include <cmath>

namespace toposcope::test {

/// Aborts unless every report that `load` returns satisfies the model's invariants and can be analyzed.
inline void checkProfileInvariants(const std::function<Report()>& load)
{
    const auto requireCondition = [](bool condition) {
        if (!condition)
            std::abort();
    };
    captureReadError([&] {
        const Report report = load();
        for (const Run& run : report.runs) {
            for (const Column& column : run.columns)
                requireCondition(column.values.size() == run.getThreadCount());
            for (const double seconds : run.getActiveTime().values)
                requireCondition(std::isfinite(seconds) && seconds >= 0);
            for (const Frame& frame : run.profile ? run.profile->frames : std::vector<Frame>()) {
                requireCondition(!frame.isLoop() ||
                                 !run.profile->frames.at(frame.enclosingFunction).isLoop());
                frame.times.forEach([&](Index thread, double seconds) {
                    requireCondition(thread < run.getThreadCount() && std::isfinite(seconds) && seconds >= 0);
                });
            }
            createRunJson(analyzeRun(run));
        }
    });
}

/// Returns the run to which fuzzed auxiliary files belong. Its threads are idle enough for the CPU files to
/// be read.
inline SampleRun createFuzzRun()
{
    SampleRun run = createRunFromTimes({{10, 5}, {8}}).addWaitingTime();
    run.visitThreads([](SampleThread& thread, ThreadPosition) { thread.elapsedSeconds = 30; });
    return run;
}

/// The first input byte selects the path to which the remaining bytes are written.
inline constexpr std::array auxiliaryFilePaths = {
    "RESULTS/app_one_html/application.html",
    "RESULTS/app_one_html/lstopo_threads.html",
    "RESULTS/app_one_html/topo/run_0_cn1_41000_41000.html",
    "shared/lprof_npsu_run_0/lprof_categorization.csv",
    "shared/lprof_npsu_run_0/lprof_CPUs.csv",
    "shared/lprof_npsu_run_0/lprof_functions_cn1_41000_41000.csv",
};

} // namespace toposcope::test
