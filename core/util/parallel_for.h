#pragma once

#include <cstddef>
#include <functional>

namespace toposcope {

/// Returns the number of cores to use, at least 1.
std::size_t getMaxTaskCount();
/// Returns the number of parallel tasks that is worthwhile for a job that reads `byteCount` bytes.
std::size_t selectTaskCount(std::size_t byteCount);

/// Calls `task(0)` to `task(taskCount - 1)` on the thread pool. Rethrows the exception of the first task that
/// failed.
void parallelFor(std::size_t taskCount, const std::function<void(std::size_t)>& task);

} // namespace toposcope
