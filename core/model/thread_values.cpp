#include "core/model/thread_values.h"

#include <algorithm>
#include <utility>

namespace toposcope {
namespace {

void sortAndMergeEntries(std::vector<Index>& threads, std::vector<float>& values)
{
    std::vector<std::pair<Index, float>> entries(std::from_range, std::views::zip(threads, values));
    std::ranges::sort(entries);
    threads.clear();
    values.clear();
    for (const auto& [thread, value] : entries) {
        if (!threads.empty() && threads.back() == thread) {
            values.back() += value;
        } else {
            threads.push_back(thread);
            values.push_back(value);
        }
    }
}

} // namespace

ThreadValues::ThreadValues(std::vector<Index> entryThreads, std::vector<float> entryValues, Index threadCount)
{
    if (entryValues.empty())
        return;
    if (std::ranges::adjacent_find(entryThreads, std::greater_equal()) != entryThreads.end())
        sortAndMergeEntries(entryThreads, entryValues);
    if (entryThreads.size() == threadCount)
        entryThreads.clear();
    entryThreads.shrink_to_fit();
    entryValues.shrink_to_fit();
    m_storage =
        std::make_shared<decltype(m_storage)::element_type>(std::move(entryThreads), std::move(entryValues));
    threads = m_storage->first;
    values = m_storage->second;
}

double ThreadValues::getValue(Index thread) const
{
    if (threads.empty())
        return values.empty() ? 0 : values[thread];
    const auto it = std::ranges::lower_bound(threads, thread);
    return it != threads.end() && *it == thread ? values[it - threads.begin()] : 0;
}

ThreadValues ThreadValueAccumulator::takeSums()
{
    if (!std::ranges::is_sorted(m_threads))
        std::ranges::sort(m_threads);
    std::vector<float> sums;
    sums.reserve(m_threads.size());
    for (const Index thread : m_threads)
        sums.push_back(static_cast<float>(std::exchange(m_sums[thread], noValue)));
    return {std::exchange(m_threads, {}), std::move(sums), static_cast<Index>(m_sums.size())};
}

} // namespace toposcope
