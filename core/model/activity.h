#pragma once

#include <QString>

#include <cstdint>
#include <utility>

namespace toposcope {

/// The kind of work or waiting that a frame represents.
enum class Activity : std::uint8_t {
    Compute,    ///< the program and its numerical libraries
    Io,         ///< reading and writing files
    System,     ///< the kernel and the C library, which compute threads and helper threads both call
    Transfer,   ///< the kernel copying a runtime's messages
    Background, ///< a library's own polling, progress or driver code
    Startup,    ///< starting and ending a parallel runtime, as in MPI_Init
    Mpi,
    OpenMp,
    Lock,   ///< a thread library: locks, conditions, joins, task schedulers
    Atomic, ///< a runtime's atomic updates: overhead that even a lone thread pays
    Spin,   ///< a busy-wait function of the program, declared with --waiting
};

inline constexpr std::size_t activityCount = std::to_underlying(Activity::Spin) + 1;

/// Returns true if time in `activity` is an effect of imbalance or runtime overhead, and so cannot cause a
/// straggler.
constexpr bool isWaiting(Activity activity)
{
    return activity >= Activity::Background;
}

/// Returns the activity of `function` in `module`, which is a file name and may be empty.
Activity classifyFrame(const QString& function, const QString& module);

/// Returns true if `function` has a name typical of a busy-wait loop.
bool isWaitLoopName(const QString& function);

} // namespace toposcope
