#pragma once

#include "core/analysis/analysis.h"

namespace toposcope {

/// The observation of a finding, without a presumed cause.
struct FindingStatement {
    QString claim;
    QString evidence;
};

FindingStatement createStatement(const Analysis& analysis, const Finding& finding);

/// The text of a finding. Each field is self-contained, so no view needs to split one.
struct FindingText {
    QString claim;    ///< a lowercase clause for a headline: "rank 3 takes 32% longer"
    QString title;    ///< `claim`, capitalized, for a card
    QString cost;     ///< "at most 4.2 s"; empty for a finding without a cost
    QString evidence; ///< what was measured, with numbers
    QString location; ///< "in calc_ang, acsf.F:320-361"; empty if the frame is unknown
    QString cause;    ///< `location` as a sentence, with the times
    QString advice;   ///< the likely cause and a suggested fix
};

FindingText formatFinding(const Analysis& analysis, const Finding& finding);

} // namespace toposcope
