#include "core/analysis/layout/thread_order.h"

#include "core/analysis/placement/node_layout.h"

#include <array>
#include <bit>
#include <numeric>

namespace toposcope {
namespace {

/// Returns the upper 32 bits of `key` as an unsigned integer that is monotonic in `key`.
std::uint32_t computeCoarseKey(double key)
{
    constexpr std::uint32_t signBit = 0x8000'0000;
    const auto bits =
        static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(key + 0.0) >> 32U); // -0 becomes 0
    return (bits & signBit) != 0 ? ~bits : bits | signBit;
}

} // namespace

void IndexSorter::sortByKeys(std::span<Index> indices)
{
    m_entries.resize(indices.size());
    for (Index inputIndex = 0; inputIndex < indices.size(); ++inputIndex)
        m_entries[inputIndex] = {computeCoarseKey(m_keys[inputIndex]), inputIndex};
    sortByCoarseKeys();
    const auto getKey = [&](const Entry& entry) { return m_keys[entry.inputIndex]; };
    for (auto first = m_entries.begin(); first != m_entries.end();) {
        const auto last = std::find_if(
            first, m_entries.end(), [&](const Entry& entry) { return entry.coarseKey != first->coarseKey; });
        if (last - first > 1 && !std::ranges::is_sorted(first, last, {}, getKey))
            std::ranges::sort(first, last, {},
                              [&](const Entry& entry) { return std::pair(getKey(entry), entry.inputIndex); });
        first = last;
    }
    for (Entry& entry : m_entries)
        entry.inputIndex = indices[entry.inputIndex];
    std::ranges::transform(m_entries, indices.begin(), &Entry::inputIndex);
}

/// Uses radix sort for large inputs: a comparison sort of a million threads takes longer than one display
/// frame.
void IndexSorter::sortByCoarseKeys()
{
    constexpr unsigned digitBits = 11;
    constexpr std::size_t bucketCount = std::size_t{1} << digitBits;
    if (m_entries.size() < bucketCount / 2) {
        std::ranges::sort(m_entries, {}, [](const Entry& entry) {
            return std::uint64_t{entry.coarseKey} << 32U | entry.inputIndex;
        });
        return;
    }
    m_buffer.resize(m_entries.size());
    for (unsigned shift = 0; shift < 32; shift += digitBits) {
        const auto getDigit = [shift](const Entry& entry) {
            return (entry.coarseKey >> shift) % bucketCount;
        };
        std::array<Index, bucketCount> bucketOffsets{};
        for (const Entry& entry : m_entries)
            ++bucketOffsets[getDigit(entry)];
        std::exclusive_scan(bucketOffsets.begin(), bucketOffsets.end(), bucketOffsets.begin(), Index{0});
        for (const Entry& entry : m_entries)
            m_buffer[bucketOffsets[getDigit(entry)]++] = entry;
        m_entries.swap(m_buffer);
    }
}

std::vector<Index> sortThreadsByCpu(const Run& run, IndexRange threads)
{
    const NodeLayout layout(run);
    const auto getSlot = [&](Index thread) { return layout.findThreadSlot(run.placement, thread); };
    std::vector<Index> order = threads.toVector();
    IndexSorter sorter(Qt::AscendingOrder);
    for (Index first = threads.first; first < threads.last;) {
        const Index last =
            std::min(threads.last, run.getElementThreads(run.getAncestor(first, Level::Node)).last);
        sorter.sort(std::span(order).subspan(first - threads.first, last - first), getSlot);
        first = last;
    }
    return order;
}

} // namespace toposcope
