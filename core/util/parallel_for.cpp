#include "core/util/parallel_for.h"

#include <QThread>
#include <QtConcurrentMap>

#include <algorithm>
#include <exception>
#include <vector>

namespace toposcope {

std::size_t getMaxTaskCount()
{
    constexpr int maxTaskCount = 8;
    return std::clamp(QThread::idealThreadCount(), 1, maxTaskCount);
}

std::size_t selectTaskCount(std::size_t byteCount)
{
    constexpr std::size_t minBytesPerTask = std::size_t{4} << 20;
    return std::clamp<std::size_t>(byteCount / minBytesPerTask, 1, getMaxTaskCount());
}

void parallelFor(std::size_t taskCount, const std::function<void(std::size_t)>& task)
{
    if (taskCount == 1)
        return task(0);
    std::vector<std::exception_ptr> failures(taskCount);
    QtConcurrent::blockingMap(failures, [&](std::exception_ptr& failure) {
        try {
            task(&failure - failures.data());
        } catch (...) {
            failure = std::current_exception();
        }
    });
    for (const std::exception_ptr& failure : failures) {
        if (failure)
            std::rethrow_exception(failure);
    }
}

} // namespace toposcope
