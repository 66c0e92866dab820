#include "core/io/html/tag_scanner.h"

#include "core/io/limits.h"
#include "core/io/read_error.h"

#include <array>
#include <charconv>

namespace toposcope {
namespace {

std::size_t findEndOutsideQuotes(std::string_view tag)
{
    for (std::size_t offset = 0; offset < tag.size(); ++offset) {
        if (tag[offset] == '>')
            return offset;
        if (tag[offset] != '=')
            continue;
        const std::size_t valueOffset = tag.find_first_not_of(" \t\n", offset + 1);
        if (valueOffset != std::string_view::npos && (tag[valueOffset] == '"' || tag[valueOffset] == '\'')) {
            offset = tag.find(tag[valueOffset], valueOffset + 1);
            if (offset == std::string_view::npos)
                break;
        }
    }
    return std::string_view::npos;
}

/// Returns true if `attributes`, the text before a '>', ends with a closing double quote, so that the '>' is
/// not inside a value.
bool endsOutsideQuotes(std::string_view attributes)
{
    if (attributes.ends_with(' '))
        attributes.remove_suffix(1);
    if (attributes.size() < 2 || attributes.back() != '"')
        return attributes.empty();
    const char beforeQuote = attributes[attributes.size() - 2];
    return beforeQuote != '=' && !isSpace(beforeQuote) && attributes.find('\'') == std::string_view::npos;
}

std::size_t findTagEnd(std::string_view attributes)
{
    if (attributes.starts_with('>'))
        return 0;
    const std::size_t firstBracketOffset = attributes.find('>');
    return firstBracketOffset == std::string_view::npos ||
                   endsOutsideQuotes(attributes.substr(0, firstBracketOffset))
               ? firstBracketOffset
               : findEndOutsideQuotes(attributes);
}

char32_t decodeReference(std::string_view name)
{
    if (consumePrefix(name, "#")) {
        const int base = consumePrefix(name, "x") || consumePrefix(name, "X") ? 16 : 10;
        std::uint32_t codePoint = 0;
        const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), codePoint, base);
        return error == std::errc() && end == name.data() + name.size() &&
                       codePoint <= QChar::LastValidCodePoint
                   ? codePoint
                   : 0;
    }
    constexpr std::pair<std::string_view, char32_t> namedEntities[] = {
        {"lt", '<'},    {"gt", '>'},    {"amp", '&'},      {"quot", '"'},
        {"apos", '\''}, {"nbsp", 0xa0}, {"ndash", 0x2013}, {"times", 0xd7}};
    const auto* it = std::ranges::find(namedEntities, name, &std::pair<std::string_view, char32_t>::first);
    return it == std::end(namedEntities) ? 0 : it->second;
}

void appendCodePoint(std::string& target, char32_t codePoint)
{
    if (codePoint < 0x80) {
        target += static_cast<char>(codePoint);
        return;
    }
    // Every row starts with one of a few markers, so their UTF-8 encodings are cached.
    thread_local std::array<std::pair<char32_t, std::string>, 16> encodingCache;
    auto& [cachedCodePoint, bytes] = encodingCache.at(codePoint % encodingCache.size());
    if (std::exchange(cachedCodePoint, codePoint) != codePoint)
        bytes = QString::fromUcs4(&codePoint, 1).toStdString();
    target += bytes;
}

} // namespace

Token TagScanner::readToken()
{
    const Token token = scanToken();
    if (token.tag == getTagId("html") || token.tag == getTagId("body"))
        m_isPageOpen = token.kind == Token::Kind::Open;
    return token;
}

void TagScanner::checkPageClosed() const
{
    if (m_isPageOpen)
        throw ReadError("the page is cut short: it ends before its closing tags", m_input.getLineNumber());
}

Token TagScanner::scanToken()
{
    if (!m_rawTextEnd.empty())
        skipUntil(std::exchange(m_rawTextEnd, {}));
    while (true) {
        while (m_input.getPendingText().size() < 4 && m_input.refill()) {
        }
        const std::string_view remainingText = m_input.getPendingText();
        if (remainingText.size() < 2 || remainingText[0] != '<')
            return remainingText.empty() ? Token{} : readText();
        if (isLetter(remainingText[1]) || remainingText[1] == '/')
            return readTag(remainingText[1] == '/');
        if (remainingText[1] != '!' && remainingText[1] != '?')
            return readText();
        skipDeclaration();
    }
}

std::optional<std::string_view> TagScanner::takePlainCell()
{
    constexpr std::size_t maxTextLength = 24;
    constexpr std::string_view cellEnd = "</td>";
    std::string_view remainingText = m_input.getPendingText();
    if (!m_rawTextEnd.empty() || !consumePrefix(remainingText, "<td "))
        return {};
    const std::size_t tagEnd = remainingText.find('>');
    if (tagEnd == std::string_view::npos || remainingText.size() <= tagEnd + maxTextLength + cellEnd.size() ||
        !endsOutsideQuotes(remainingText.substr(0, tagEnd)))
        return {};
    remainingText.remove_prefix(tagEnd + 1);
    std::size_t length = 0;
    while (length < maxTextLength && remainingText[length] != '<' && remainingText[length] != '&')
        ++length;
    const std::string_view text = remainingText.substr(0, length);
    remainingText.remove_prefix(length);
    if (!consumePrefix(remainingText, cellEnd))
        return {};
    m_input.consume(m_input.getPendingText().size() - remainingText.size());
    return text;
}

Token TagScanner::readText()
{
    std::size_t end = m_input.getPendingText().find('<', 1);
    // Refill so that a character reference is not split across tokens.
    while (end == std::string_view::npos && std::ssize(m_input.getPendingText()) <= limits::maxCellBytes &&
           m_input.refill())
        end = m_input.getPendingText().find('<', 1);
    const std::string_view text = m_input.getPendingText().substr(0, end);
    m_input.consume(text.size());
    return {Token::Kind::Text, 0, text};
}

Token TagScanner::readTag(bool isClosing)
{
    do {
        const std::string_view remainingText = m_input.getPendingText();
        const std::size_t nameStart = isClosing ? 2 : 1;
        std::size_t nameEnd = nameStart;
        while (nameEnd < remainingText.size() &&
               (isLetter(remainingText[nameEnd]) || isDigit(remainingText[nameEnd])))
            ++nameEnd;
        const std::size_t length = findTagEnd(remainingText.substr(nameEnd));
        if (length == std::string_view::npos)
            continue;
        const std::uint64_t tag = getTagId(remainingText.substr(nameStart, nameEnd - nameStart));
        if (!isClosing && (tag == getTagId("script") || tag == getTagId("style")))
            m_rawTextEnd = tag == getTagId("script") ? "</script" : "</style";
        m_input.consume(nameEnd + length + 1);
        return {isClosing ? Token::Kind::Close : Token::Kind::Open, tag,
                remainingText.substr(nameEnd, length)};
    } while (m_input.refill());
    return {};
}

void TagScanner::skipDeclaration()
{
    const std::string_view end = m_input.getPendingText().starts_with("<!--") ? "-->" : ">";
    m_input.consume(2);
    skipUntil(end);
    m_input.consume(std::min(end.size(), m_input.getPendingText().size()));
}

void TagScanner::skipUntil(std::string_view end)
{
    do {
        const std::string_view remainingText = m_input.getPendingText();
        for (std::size_t offset = remainingText.find(end.front()); offset != std::string_view::npos;
             offset = remainingText.find(end.front(), offset + 1)) {
            if (startsWithIgnoringCase(remainingText.substr(offset), end)) {
                m_input.consume(offset);
                return;
            }
        }
        m_input.consume(remainingText.size() - std::min(remainingText.size(), end.size()));
    } while (m_input.refill());
    m_input.consume(m_input.getPendingText().size());
}

std::string_view findAttributeValue(std::string_view attributes, std::string_view name)
{
    for (std::size_t offset = attributes.find(name); offset != std::string_view::npos;
         offset = attributes.find(name, offset + 1)) {
        std::string_view remainingText = attributes.substr(offset + name.size());
        if (offset > 0 && isSpace(attributes[offset - 1]) && consumePrefix(remainingText, "=\""))
            return remainingText.substr(0, remainingText.find('"'));
    }
    return {};
}

void appendDecoded(std::string& target, std::string_view text)
{
    constexpr std::size_t maxReferenceLength = 12;
    for (std::size_t offset = text.find('&'); offset != std::string_view::npos; offset = text.find('&')) {
        target.append(text.substr(0, offset));
        text.remove_prefix(offset + 1);
        const std::size_t end = text.substr(0, maxReferenceLength).find(';');
        const char32_t codePoint = end == std::string_view::npos ? 0 : decodeReference(text.substr(0, end));
        appendCodePoint(target, codePoint == 0 ? U'&' : codePoint);
        text.remove_prefix(codePoint == 0 ? 0 : end + 1);
    }
    target.append(text);
}

} // namespace toposcope
