#pragma once

#include "core/io/csv/row.h"

#include <functional>
#include <future>
#include <string>
#include <vector>

namespace toposcope {

/// Delivers rows in order, in batches on another thread, so that tokenizing a large page overlaps with
/// parsing its cells. A small table stays on the calling thread. An exception from the consumer is rethrown
/// by a later call.
class RowPipeline {
public:
    explicit RowPipeline(std::function<void(const Row&)> consumer) : m_consumer(std::move(consumer)) {}

    /// The cells are copied.
    void add(const Row& row);
    /// Blocks until the consumer has received all rows.
    void flush();

private:
    struct Batch {
        struct Entry {
            std::size_t cellCount;
            qint64 line;
            int depth;
        };
        std::vector<Entry> rows;
        std::string text;                 ///< each row's cells and then its link
        std::vector<std::size_t> lengths; ///< length of each string in `text`

        void clear();
    };

    void deliverBatch(const Batch& batch) const;
    void waitForConsumer();

    std::function<void(const Row&)> m_consumer;
    Batch m_pendingBatch;
    Batch m_activeBatch;
    std::future<void>
        m_consumerTask; ///< declared last, because the task uses the other members until it is destroyed
};

} // namespace toposcope
