#pragma once

#include "core/model/run.h"

namespace toposcope {

/// What the PIDs and TIDs of an input are.
enum class IdKind : std::uint8_t {
    SystemIds,   ///< the operating system's; only rank labels and OpenMP thread numbers are consecutive
    ZeroBased,   ///< ranks and thread numbers, each consecutive from 0
    UserDefined, ///< either of these, or numbers from 1, or names
};

/// Adds a diagnostic to `run` for the rank and thread numbers that are missing from its sequences.
/// `skippedThreads` are the (PID, TID) pairs that the input uses for something other than a CPU thread.
void diagnoseIdGaps(Run& run, IdKind idKind, std::vector<std::pair<Id, Id>> skippedThreads);

} // namespace toposcope
