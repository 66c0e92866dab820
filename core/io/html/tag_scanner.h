#pragma once

#include "core/io/csv/row.h"
#include "core/io/text_input.h"

#include <cstdint>
#include <optional>
#include <string>

namespace toposcope {

/// Packs a tag `name` into an integer, for use in a switch. Only the last eight letters are significant.
constexpr std::uint64_t getTagId(std::string_view name)
{
    std::uint64_t id = 0;
    for (const char letter : name)
        id = id << 8U | static_cast<unsigned char>(toLowerAscii(letter));
    return id;
}

struct Token {
    enum class Kind { Text, Open, Close, End };

    Kind kind = Kind::End;
    std::uint64_t tag = 0;
    /// Text with its entities undecoded, or the attributes of an opening tag.
    std::string_view text = {};
};

/// Splits HTML into text and tags, and skips comments, scripts and styles. MAQAO's pages are not XML, and
/// general HTML parsers are over ten times slower. The tests compare this scanner with libxml2.
class TagScanner {
public:
    explicit TagScanner(TextInput& input) : m_input(input) {}

    /// The token's text is valid until the next call.
    Token readToken();
    /// If a complete cell with short, literal text follows, consumes it and returns the text. Most of a large
    /// page is such cells, and scanning each as three tokens takes twice as long.
    std::optional<std::string_view> takePlainCell();

    /// Throws ReadError if the tokens read so far leave `<html>` or `<body>` open. Call it at the end of the
    /// input.
    void checkPageClosed() const;

private:
    Token scanToken();
    Token readText();
    Token readTag(bool isClosing);
    void skipDeclaration();
    void skipUntil(std::string_view end);

    TextInput& m_input;
    std::string_view m_rawTextEnd;
    bool m_isPageOpen = false;
};

/// Returns the value of the quoted attribute `name`, or an empty view.
std::string_view findAttributeValue(std::string_view attributes, std::string_view name);

/// Appends `text` with its character references decoded.
void appendDecoded(std::string& target, std::string_view text);

} // namespace toposcope
