#pragma once

#include <exception>
#include <stop_token>

namespace toposcope {

/// Thrown by an import or an analysis after cancellation.
struct OperationCanceled : std::exception {};

inline void throwIfStopRequested(const std::stop_token& stopToken)
{
    if (stopToken.stop_requested())
        throw OperationCanceled();
}

} // namespace toposcope
