#pragma once

#include "core/util/index.h"

#include <QByteArrayView>
#include <QHash>

#include <deque>
#include <string>
#include <string_view>

namespace toposcope {

/// Stores each distinct string once and numbers the strings in order of first appearance. Not thread-safe,
/// even for lookups.
class StringPool {
public:
    StringPool() = default;
    // A copy's views would refer to the original's storage.
    StringPool(StringPool&&) noexcept = default;
    StringPool& operator=(StringPool&&) noexcept = default;

    /// Returns `noIndex` if `text` is not in the pool.
    Index find(std::string_view text) const
    {
        // Inputs mostly repeat the previous string or an earlier sequence, which avoids hashing.
        if (m_previous != noIndex) {
            const Entry& previous = m_entries[m_previous];
            if (previous.successor != noIndex && m_entries[previous.successor].text == text)
                return m_previous = previous.successor;
            if (previous.text == text)
                return m_previous;
        }
        const Index index = m_indexByText.value(QByteArrayView(text), noIndex);
        return index == noIndex ? noIndex : recordAccess(index);
    }

    /// Returns the index of `text`, which is the previous `size()` if `text` is new.
    Index intern(std::string_view text)
    {
        if (const Index index = find(text); index != noIndex)
            return index;
        m_entries.push_back({m_storage.emplace_back(text)});
        m_indexByText.insert(QByteArrayView(m_entries.back().text), size() - 1);
        return recordAccess(size() - 1);
    }

    Index size() const { return static_cast<Index>(m_entries.size()); }
    /// The view is valid for the lifetime of the pool.
    std::string_view operator[](Index index) const { return m_entries[index].text; }

private:
    struct Entry {
        std::string_view text;
        mutable Index successor = noIndex; ///< the string that was last looked up after this one
    };

    Index recordAccess(Index index) const
    {
        if (m_previous != noIndex)
            m_entries[m_previous].successor = index;
        return m_previous = index;
    }

    std::deque<std::string> m_storage;
    std::vector<Entry> m_entries;
    QHash<QByteArrayView, Index> m_indexByText;
    mutable Index m_previous = noIndex;
};

/// Maps strings to values, with lookup by string view.
template <typename Value>
class StringMap {
public:
    /// Returns null if there is no `key`. Insertions do not invalidate the pointer.
    const Value* find(std::string_view key) const
    {
        const Index index = m_keys.find(key);
        return index == noIndex ? nullptr : &m_values[index];
    }

    /// Returns the value of `key`, which `createValue()` supplies if `key` is new.
    template <typename Factory>
    Value& getOrCreate(std::string_view key, const Factory& createValue)
    {
        if (const Index index = m_keys.find(key); index != noIndex)
            return m_values[index];
        m_values.push_back(createValue());
        m_keys.intern(key);
        return m_values.back();
    }

private:
    StringPool m_keys;
    std::deque<Value> m_values;
};

} // namespace toposcope
