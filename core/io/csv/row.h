#pragma once

#include <QtGlobal>

#include <algorithm>
#include <span>
#include <string_view>

// Helpers on UTF-8 bytes. They run for every cell, so they neither allocate nor decode.
namespace toposcope {

inline constexpr std::string_view noBreakSpace = "\u00A0";

constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

constexpr bool isSpace(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\f';
}

constexpr char toLowerAscii(char c)
{
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
}

constexpr bool isLetter(char c)
{
    return toLowerAscii(c) >= 'a' && toLowerAscii(c) <= 'z';
}

constexpr bool consumePrefix(std::string_view& text, std::string_view prefix)
{
    const bool hasMatch = text.starts_with(prefix);
    text.remove_prefix(hasMatch ? prefix.size() : 0);
    return hasMatch;
}

constexpr bool consumeSuffix(std::string_view& text, std::string_view suffix)
{
    const bool hasMatch = text.ends_with(suffix);
    text.remove_suffix(hasMatch ? suffix.size() : 0);
    return hasMatch;
}

constexpr std::string_view trimWhitespace(std::string_view text)
{
    while (!text.empty() && (isSpace(text.front()) || text.starts_with(noBreakSpace)))
        text.remove_prefix(isSpace(text.front()) ? 1 : noBreakSpace.size());
    while (!text.empty() && (isSpace(text.back()) || text.ends_with(noBreakSpace)))
        text.remove_suffix(isSpace(text.back()) ? 1 : noBreakSpace.size());
    return text;
}

/// `word` must be lowercase.
constexpr bool equalsIgnoringCase(std::string_view text, std::string_view word)
{
    return std::ranges::equal(text, word, {}, toLowerAscii);
}

constexpr bool startsWithIgnoringCase(std::string_view text, std::string_view word)
{
    return equalsIgnoringCase(text.substr(0, word.size()), word);
}

/// Returns true if `text` labels a summary row. Excludes "max" and "all", which are plausible run or host
/// names.
constexpr bool isTotalLabel(std::string_view text)
{
    if (text.size() < 3 || isDigit(text.back()))
        return false;
    return std::ranges::any_of(std::initializer_list<std::string_view>{"_all", "total", "totals",
                                                                       "grand total", "sum", "average",
                                                                       "mean"},
                               [&](std::string_view word) { return equalsIgnoringCase(text, word); });
}

constexpr bool isMissingValue(std::string_view text)
{
    return text.empty() || text == "-" || equalsIgnoringCase(text, "na") || equalsIgnoringCase(text, "n/a") ||
           equalsIgnoringCase(text, "nan") || equalsIgnoringCase(text, "null");
}

/// One table row in any input format. It points into the reader's buffer and must not be stored.
struct Row {
    std::span<const std::string_view> cells;
    qint64 line = 0;
    int depth = 0;              ///< 1-based nesting level in an HTML tree table
    std::string_view link = {}; ///< the page that a double click opens

    /// Returns an empty view if `column` is out of range or `noColumn`.
    std::string_view operator[](std::size_t column) const
    {
        return column < cells.size() ? cells[column] : std::string_view();
    }
    bool isBlank() const { return std::ranges::all_of(cells, &std::string_view::empty); }
};

inline constexpr std::size_t noColumn = std::string_view::npos;

} // namespace toposcope
