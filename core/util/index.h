#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <ranges>
#include <vector>

namespace toposcope {

/// The index of a node, process, thread or frame in its run.
using Index = std::uint32_t;

inline constexpr Index noIndex = std::numeric_limits<Index>::max();
inline constexpr double noValue = std::numeric_limits<double>::quiet_NaN();

/// A half-open range of consecutive indices.
struct IndexRange {
    Index first = 0;
    Index last = 0; ///< one past the end

    auto begin() const { return std::views::iota(first, last).begin(); }
    auto end() const { return std::views::iota(first, last).end(); }
    Index size() const { return last - first; }
    bool contains(Index index) const { return index >= first && index < last; }
    std::vector<Index> toVector() const { return {std::from_range, std::views::iota(first, last)}; }
    bool operator==(const IndexRange&) const = default;
};

/// Replaces `values`, unless it is empty, by its elements at the indices in `order`.
template <typename Value>
void permute(std::vector<Value>& values, const std::vector<Index>& order)
{
    if (values.empty())
        return;
    std::vector<Value> result(order.size());
    std::ranges::transform(order, result.begin(), [&](Index index) { return values[index]; });
    values = std::move(result);
}

/// Returns, for each index, its position in `order`.
inline std::vector<Index> invertPermutation(const std::vector<Index>& order)
{
    std::vector<Index> positions(order.size());
    for (Index position = 0; position < order.size(); ++position)
        positions[order[position]] = position;
    return positions;
}

} // namespace toposcope
