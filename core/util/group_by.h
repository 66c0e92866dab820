#pragma once

#include "core/util/index.h"

#include <functional>
#include <map>
#include <ranges>
#include <vector>

namespace toposcope {

/// Returns one `Accumulator` per key. It starts value-initialized, and `accumulate(accumulator, element)` is
/// called for each of `elements` with that key, in order. Adjacent elements with equal keys need one lookup.
template <typename Accumulator, std::ranges::input_range Range, typename KeyFunction, typename Accumulate>
auto accumulateBy(const Range& elements, const KeyFunction& getKey, const Accumulate& accumulate)
{
    using Key =
        std::remove_cvref_t<std::invoke_result_t<KeyFunction, std::ranges::range_reference_t<const Range>>>;
    std::map<Key, Accumulator> groups;
    auto group = groups.end();
    for (const auto& element : elements) {
        const Key key = std::invoke(getKey, element);
        if (group == groups.end() || group->first != key)
            group = groups.try_emplace(key).first;
        accumulate(group->second, element);
    }
    return groups;
}

/// Returns the `elements` of each key, in their original order.
template <std::ranges::input_range Range, typename KeyFunction>
auto groupBy(const Range& elements, const KeyFunction& getKey)
{
    return accumulateBy<std::vector<std::ranges::range_value_t<const Range>>>(
        elements, getKey, [](auto& group, const auto& element) { group.push_back(element); });
}

/// Returns the number of `elements` of each key.
template <std::ranges::input_range Range, typename KeyFunction>
auto countBy(const Range& elements, const KeyFunction& getKey)
{
    return accumulateBy<Index>(elements, getKey, [](Index& count, const auto&) { ++count; });
}

} // namespace toposcope
