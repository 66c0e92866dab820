#pragma once

#include "core/util/index.h"

namespace toposcope {

/// A PID or TID. A negative value refers to an entry of `Run::idNames`.
using Id = std::int64_t;

inline constexpr int noRank = -1;
inline constexpr int noCpu = -1;

} // namespace toposcope
