#pragma once

#include "core/analysis/placement/node_layout.h"

namespace toposcope {

/// A core or socket with less than this fraction of a thread's time does not count as used by that thread.
inline constexpr float minResidencyFraction = 0.1F;

/// The fractions of its time that a thread spends off the core and off the socket of its most used CPU.
struct ThreadMigration {
    float offCoreFraction = 0;
    float offSocketFraction = 0;

    bool crossesCores() const { return offCoreFraction >= minResidencyFraction; }
    bool crossesSockets() const { return offSocketFraction >= minResidencyFraction; }
};

/// Returns zeros if the CPUs of `thread` may be the hardware threads of one core.
ThreadMigration computeMigration(const Placement& placement, const NodeLayout& layout, Index thread);

inline bool isMigrating(const Placement& placement, const NodeLayout& layout, Index thread)
{
    return computeMigration(placement, layout, thread).crossesCores();
}

} // namespace toposcope
