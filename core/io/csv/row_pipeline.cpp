#include "core/io/csv/row_pipeline.h"

namespace toposcope {
namespace {
// Large enough to amortize the cost of starting a thread.
constexpr std::size_t maxBatchBytes = std::size_t{256} << 10;
constexpr std::size_t maxBatchCellCount = std::size_t{64} << 10;
} // namespace

void RowPipeline::Batch::clear()
{
    rows.clear();
    text.clear();
    lengths.clear();
}

void RowPipeline::add(const Row& row)
{
    const auto appendText = [&](std::string_view text) {
        m_pendingBatch.text += text;
        m_pendingBatch.lengths.push_back(text.size());
    };
    std::ranges::for_each(row.cells, appendText);
    appendText(row.link);
    m_pendingBatch.rows.push_back({row.cells.size(), row.line, row.depth});
    if (m_pendingBatch.text.size() < maxBatchBytes && m_pendingBatch.lengths.size() < maxBatchCellCount)
        return;
    waitForConsumer();
    std::swap(m_pendingBatch, m_activeBatch);
    m_pendingBatch.clear();
    m_consumerTask = std::async([this] { deliverBatch(m_activeBatch); });
}

void RowPipeline::flush()
{
    waitForConsumer();
    deliverBatch(std::exchange(m_pendingBatch, {}));
}

void RowPipeline::waitForConsumer()
{
    if (!m_consumerTask.valid())
        return;
    try {
        m_consumerTask.get();
    } catch (...) {
        m_pendingBatch.clear(); // a consumer that has thrown receives no more rows
        throw;
    }
}

void RowPipeline::deliverBatch(const Batch& batch) const
{
    std::string_view text = batch.text;
    auto length = batch.lengths.begin();
    const auto takeNextText = [&] {
        const std::string_view cellText = text.substr(0, *length++);
        text.remove_prefix(cellText.size());
        return cellText;
    };
    std::vector<std::string_view> cells;
    for (const Batch::Entry& entry : batch.rows) {
        cells.resize(entry.cellCount);
        std::ranges::generate(cells, takeNextText);
        m_consumer({cells, entry.line, entry.depth, takeNextText()});
    }
}

} // namespace toposcope
