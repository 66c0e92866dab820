#pragma once

#include "core/util/cancellation.h"

#include <QtGlobal>

#include <algorithm>
#include <atomic>
#include <stop_token>

namespace toposcope {

/// Progress and cancellation state, shared between a reader and an observing thread.
class Progress {
public:
    /// A fraction of the whole job, with its own byte count.
    struct Stage {
        double startFraction = 0;
        double endFraction = 1;

        Stage getSubstage(qint64 index, qint64 count) const
        {
            const double width = (endFraction - startFraction) / static_cast<double>(count);
            return {startFraction + width * static_cast<double>(index),
                    startFraction + width * static_cast<double>(index + 1)};
        }
    };

    Stage getStage() const { return {m_startFraction, m_endFraction}; }
    void beginStage(Stage stage)
    {
        m_expectedBytes = 0;
        m_bytesBeforeStage = m_processedBytes.load();
        m_startFraction = stage.startFraction;
        m_endFraction = stage.endFraction;
    }

    void addExpectedBytes(qint64 bytes) { m_expectedBytes += bytes; }
    void advance(qint64 bytes)
    {
        m_processedBytes += bytes;
        if (isCanceled())
            throw OperationCanceled();
    }
    void cancel() { m_stopSource.request_stop(); }
    bool isCanceled() const { return m_stopSource.stop_requested(); }
    std::stop_token getStopToken() const { return m_stopSource.get_token(); }

    /// Returns the progress from 0 to 1; the start of the stage while its size is unknown.
    double getFraction() const
    {
        const qint64 expectedBytes = m_expectedBytes;
        const auto processedBytes = static_cast<double>(m_processedBytes - m_bytesBeforeStage);
        return m_startFraction + (m_endFraction - m_startFraction) *
                                     (expectedBytes > 0
                                          ? std::min(1.0, processedBytes / static_cast<double>(expectedBytes))
                                          : 0);
    }
    qint64 getProcessedBytes() const { return m_processedBytes; }

private:
    std::atomic<qint64> m_expectedBytes = 0;
    std::atomic<qint64> m_processedBytes = 0;
    std::atomic<qint64> m_bytesBeforeStage = 0;
    std::atomic<double> m_startFraction = 0;
    std::atomic<double> m_endFraction = 1;
    std::stop_source m_stopSource;
};

} // namespace toposcope
