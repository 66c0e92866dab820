#pragma once

#include "core/model/activity.h"
#include "core/model/thread_values.h"

#include <QString>

namespace toposcope {

struct SourceRange {
    QString file; ///< empty if unknown
    int firstLine = 0;
    int lastLine = 0;

    /// Returns "solver.c:12-30", "solver.c:12", "solver.c", or an empty string.
    QString toString() const;
};

/// A function or a loop. `times` and `callers` are set only in a flat profile.
struct Frame {
    struct Caller {
        Index frameId = 0;
        double seconds = 0; ///< the callee's exclusive time below this caller, summed over all threads
    };

    QString name;
    QString module;
    SourceRange source = {};
    Activity activity = Activity::Compute;
    Index enclosingFunction = noIndex; ///< for a loop, the function that contains it
    /// Exclusive seconds, as `CallTree` defines them, summed over all call paths.
    ThreadValues times = {};
    /// In descending order of time; empty for a flat format.
    std::vector<Caller> callers = {};

    bool isLoop() const { return enclosingFunction != noIndex; }
};

/// Returns true if only a compute thread runs `frame`: program code, or a wait for the rest of its team.
bool isProgramFrame(const Frame& frame);
/// Returns false if the name of the waiting `frame` may be merely the nearest exported symbol of a stripped
/// runtime.
bool hasReliableName(const Frame& frame);
/// Returns true for the OpenMP runtime and for parallel regions of the program.
bool isOpenMpFrame(const Frame& frame);

} // namespace toposcope
