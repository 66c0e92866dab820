#pragma once

#include "core/analysis/scaling/scaling_study.h"
#include "core/report/messages/breakdown_text.h"

#include <QStringList>

// The names of the runs of a study.
namespace toposcope {

/// Returns "8 ranks", "8 threads" or "8 × 4".
QString formatConfiguration(const RunConfiguration& configuration);
/// Like the overload above, but returns "8 × 1" in a hybrid study, and "1 rank" if other runs have several
/// ranks.
QString formatConfiguration(const ScalingStudy& study, const RunConfiguration& configuration);
/// Returns the unit of the study's sizes: "rank" or "thread".
QString getComputeUnitNoun(const ScalingStudy& study);

/// Returns one label per run: its name, or its configuration if the name is generic, such as "run_3" or
/// "R2x4".
QStringList createRunLabels(const ScalingStudy& study);
/// Returns the name of a run for a sentence: its configuration, followed by its name if the configuration is
/// ambiguous.
QString formatRunName(const ScalingStudy& study, std::size_t runIndex);

/// Returns a heading such as "7 runs, strong scaling (assumed)".
QString formatStudyHeading(const ScalingStudy& study);
ComponentNames createComponentNames(const ScalingStudy& study);

/// The text of a study, shared by the window, the terminal and the PDF. Each field is self-contained.
struct StudyText {
    QString heading;  ///< "7 runs, strong scaling"
    QString headline; ///< the main result, without a final period
    bool isNormal = true;
    QStringList details = {}; ///< explanatory sentences, the main one first
    QStringList notes = {};   ///< the limitations of the results
};

StudyText formatStudy(const ScalingStudy& study);

} // namespace toposcope
