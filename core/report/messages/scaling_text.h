#pragma once

#include "core/report/messages/study_text.h"

namespace toposcope {

/// Returns the headline and details of a study whose runs differ in size.
StudyText formatScalingStudy(const ScalingStudy& study);

} // namespace toposcope
