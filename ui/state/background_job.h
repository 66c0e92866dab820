#pragma once

#include "core/io/progress.h"

#include <QFutureWatcher>
#include <QScopeGuard>
#include <QThreadPool>
#include <QtConcurrentRun>

#include <functional>
#include <future>
#include <memory>

namespace toposcope {

/// Runs one task at a time on the global thread pool. Starting a task cancels the previous one and discards
/// its result. A task must own all its data, because it can outlive this object; the application waits for it
/// on exit.
template <typename Result>
class BackgroundJob {
public:
    /// Receives a ready future, whose `get` returns the task's result or rethrows its exception.
    using CompletionHandler = std::function<void(std::future<Result>&)>;

    BackgroundJob()
    {
        QObject::connect(&m_watcher, &QFutureWatcherBase::finished, &m_watcher, [this] { finishIfReady(); });
    }
    ~BackgroundJob() { cancel(); }
    Q_DISABLE_COPY_MOVE(BackgroundJob)

    void start(std::function<Result(Progress&)> work, CompletionHandler onFinished)
    {
        cancel();
        m_progress = std::make_shared<Progress>();
        m_onFinished = std::move(onFinished);
        // Unlike QFuture, std::future propagates any exception unchanged and supports waiting with a timeout.
        const auto task = std::make_shared<std::packaged_task<Result()>>(
            [work = std::move(work), progress = m_progress] { return work(*progress); });
        m_result = task->get_future();
        m_watcher.setFuture(QtConcurrent::run([task, pool = QThreadPool::globalInstance()] {
            // Release the pool slot: the task may use the pool itself, and a superseded task must not block
            // the next.
            pool->releaseThread();
            const auto reserveGuard = qScopeGuard([pool] { pool->reserveThread(); });
            (*task)();
        }));
    }

    void cancel()
    {
        m_progress->cancel();
        m_watcher.cancel();
        m_result = {};
    }

    bool isRunning() const { return m_result.valid(); }
    double getProgressFraction() const { return m_progress->getFraction(); }

    /// Waits up to `timeout` and calls the completion handler if the task has finished. This avoids showing a
    /// loading state for short tasks.
    void finishIfReady(std::chrono::milliseconds timeout = {})
    {
        if (!isRunning() || m_result.wait_for(timeout) != std::future_status::ready)
            return;
        std::future<Result> result = std::move(m_result);
        std::exchange(m_onFinished, {})(result);
    }

private:
    QFutureWatcher<void> m_watcher;
    std::shared_ptr<Progress> m_progress = std::make_shared<Progress>();
    std::future<Result> m_result;
    CompletionHandler m_onFinished;
};

} // namespace toposcope
