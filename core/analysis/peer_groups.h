#pragma once

#include "core/analysis/thread_roles.h"

namespace toposcope {

/// Assigns the peer groups in `roles`. Two sets of compute threads are separated only if each spends most of
/// its time in functions that the other barely runs. A thread that does the same work plus extra work stays
/// in the group, as a straggler.
void assignPeerGroups(const Run& run, ThreadRoles& roles);

} // namespace toposcope
