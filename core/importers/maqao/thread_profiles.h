#pragma once

#include "core/importers/maqao/report_files.h"
#include "core/importers/maqao/report_run.h"

namespace toposcope {

/// Maps the threads of one run to their profile files.
struct ProfileSources {
    struct ThreadFiles {
        Index thread = 0;
        Index measuredThread = 0;    ///< the thread whose samples the file contains
        Index functionFileIndex = 0; ///< index into the list of file paths
        Index loopFileIndex = noIndex;
    };

    std::vector<ThreadFiles> threads; ///< in thread order; threads without a file are omitted
};

/// Selects each thread's CSV files if present, otherwise the page that its row links to. Appends the files to
/// `paths` and adds notes to `run`.
ProfileSources findProfileSources(ReportFiles& files, ReportRun& run, QStringList& paths);

/// Reads the function and loop profiles of all threads in parallel. A thread whose file is corrupt or missing
/// gets no profile and is reported in a note.
void importThreadProfiles(AuxiliaryFiles& files, ReportRuns runs);

/// Adds the useful, waiting and startup time columns that can be derived from the categories and profile of
/// the run.
void deriveWaitingTime(ReportRun& run);

} // namespace toposcope
