#pragma once

#include "core/analysis/scaling/scaling_study.h"

// Overloads of the analysis functions that copy their input, so that tests can keep runs and reports by
// value.
namespace toposcope::test {

inline Analysis analyzeRun(Run run, double relativeThreshold = defaultRelativeThreshold)
{
    return toposcope::analyzeRun(std::make_shared<const Run>(std::move(run)), relativeThreshold);
}

inline Comparison compareRuns(Run before, Run after)
{
    return toposcope::compareRuns(std::make_shared<const Run>(std::move(before)),
                                  std::make_shared<const Run>(std::move(after)));
}

inline ScalingStudy analyzeScaling(Report report, double relativeThreshold = defaultRelativeThreshold,
                                   std::optional<ScalingKind> scaling = {})
{
    return toposcope::analyzeScaling(std::make_shared<const Report>(std::move(report)), relativeThreshold,
                                     scaling);
}

} // namespace toposcope::test
