#include "core/importers/table/text/log_line_parser.h"

#include "core/importers/table/table_layout.h"
#include "core/io/csv/number_parser.h"
#include "core/io/csv/row.h"

#include <set>

namespace toposcope {
namespace {

/// Returns true for words that do not identify the measured quantity.
bool isStopWord(std::string_view word)
{
    static const std::set<std::string_view> stopWords = {
        "a",      "after", "am",   "an",      "and",      "at",       "by",    "complete", "completed",
        "debug",  "did",   "done", "exiting", "finished", "finishes", "for",   "from",     "had",
        "has",    "hello", "i",    "in",      "info",     "is",       "it",    "its",      "my",
        "needed", "of",    "on",   "ran",     "spent",    "stdout",   "takes", "the",      "to",
        "took",   "used",  "was",  "with",    "within"};
    return stopWords.contains(word);
}

std::string toLowercaseString(std::string_view text)
{
    std::string lowercaseText(text);
    std::ranges::transform(lowercaseText, lowercaseText.begin(), toLowerAscii);
    return lowercaseText;
}

bool isDigits(std::string_view text)
{
    return !text.empty() && std::ranges::all_of(text, isDigit);
}

/// Removes a prefix such as "3: ", "[3] " or Open MPI's "[1,3]<stdout>:" from `text`, and returns the rank.
std::string consumeRankTag(std::string_view& text)
{
    std::string_view remainingText = trimWhitespace(text);
    const bool isBracketed = consumePrefix(remainingText, "[");
    const std::size_t end = remainingText.find(isBracketed ? "]" : ": ");
    if (end == noColumn)
        return {};
    std::string_view rankTag = trimWhitespace(remainingText.substr(0, end));
    if (remainingText.substr(end).starts_with("]<std"))
        rankTag.remove_prefix(rankTag.find(',') + 1);
    rankTag = rankTag.substr(0, rankTag.find('/'));
    if (!isDigits(rankTag))
        return {};
    text = remainingText.substr(end + 1);
    return std::string(rankTag);
}

} // namespace

const NameTokens& LogLineParser::getNameTokens(const std::string& text)
{
    constexpr std::size_t maxCacheSize = 50'000;
    if (const auto it = m_nameTokenCache.find(text); it != m_nameTokenCache.end())
        return it->second;
    if (m_nameTokenCache.size() > maxCacheSize)
        m_nameTokenCache.clear();
    return m_nameTokenCache.emplace(text, NameTokens(QString::fromStdString(text))).first->second;
}

void LogLineParser::addToken(std::string_view text)
{
    const bool endsSentence = consumeSuffix(text, ".") || consumeSuffix(text, "!");
    consumePrefix(text, "#");
    const std::size_t digitsOffset = text.find_first_of("0123456789");
    std::string stem = toLowercaseString(text.substr(0, digitsOffset));
    if (stem.ends_with('_') || stem.ends_with('-') || stem.ends_with('#'))
        stem.pop_back();
    if (m_tokens.size() < 2 && (stem == "p" || stem == "r" || stem == "t"))
        stem = stem == "t" ? "thread" : "rank";
    const std::string_view number =
        digitsOffset == noColumn ? std::string_view()
                                 : text.substr(digitsOffset, text.find('/', digitsOffset) - digitsOffset);
    if (digitsOffset > 0 && isDigits(number) &&
        getNameTokens(stem).hasHeadCategory({TokenCategory::Rank, TokenCategory::Process,
                                             TokenCategory::Thread, TokenCategory::Worker,
                                             TokenCategory::Step}) &&
        getNameTokens(stem).hasOnlyCategories({getNameTokens(stem).getHeadCategory()})) {
        const bool isAbbreviated = digitsOffset <= 2 && stem.size() > 2;
        m_tokens.push_back({Token::Kind::Word, !isAbbreviated   ? text.substr(0, stem.size())
                                               : stem == "rank" ? "rank"
                                                                : "thread"});
        m_tokens.push_back({Token::Kind::Number, number});
    } else if (digitsOffset == 0 && isDigits(number)) {
        m_tokens.push_back({Token::Kind::Number, number});
    } else if (isNumber(text)) {
        m_tokens.push_back({Token::Kind::Number, text});
    } else if (digitsOffset != 0 && std::ranges::any_of(text, [](char c) {
                   return isLetter(c) || c == '%' || static_cast<unsigned char>(c) >= 0x80;
               })) {
        m_tokens.push_back({Token::Kind::Word, text});
    }
    if (endsSentence)
        m_tokens.push_back({Token::Kind::Break, {}});
}

void LogLineParser::tokenize(std::string_view text)
{
    m_tokens.clear();
    std::size_t start = 0;
    for (std::size_t offset = 0; offset <= text.size(); ++offset) {
        const char c = offset < text.size() ? text[offset] : ' ';
        const bool isInNumber = (c == ':' || c == ',') && offset > start && offset + 1 < text.size() &&
                                isDigit(text[start]) && isDigit(text[offset - 1]) &&
                                isDigit(text[offset + 1]);
        if (isInNumber || std::string_view(" \t,;|()[]{}<>\"'=:@").find(c) == noColumn)
            continue;
        if (offset > start)
            addToken(text.substr(start, offset - start));
        start = offset + 1;
        const bool closesUnit = c == ']' && !m_tokens.empty() && getSecondsPerUnit(m_tokens.back().text);
        const bool isHorizontalRule =
            c == '=' && (text.substr(offset).starts_with("==") || text.substr(0, offset).ends_with('='));
        if (isHorizontalRule || (std::string_view(",;|]}").find(c) != noColumn && !closesUnit))
            m_tokens.push_back({Token::Kind::Break, {}});
        else if (c == '=' || c == ':')
            m_tokens.push_back({Token::Kind::Equals, {}});
        else if (c == '@')
            m_tokens.push_back({Token::Kind::Word, "on"});
    }
}

const LogLineParser::Token& LogLineParser::peekToken(std::size_t count) const
{
    static const Token end{Token::Kind::Break, {}};
    return m_tokenIndex + count < m_tokens.size() ? m_tokens[m_tokenIndex + count] : end;
}

std::string LogLineParser::takeLabel()
{
    const bool isEndTimestamp = m_labelWords.size() > 1 && m_labelWords.back() == "at" &&
                                (m_labelWords.end()[-2] == "finished" || m_labelWords.end()[-2] == "done");
    std::string label = isEndTimestamp ? "end" : "";
    for (const std::string& word : std::exchange(m_labelWords, {})) {
        if (!isStopWord(toLowercaseString(word)) && std::ranges::none_of(word, isDigit))
            label += (label.empty() ? "" : " ") + word;
    }
    return label;
}

/// Consumes a label after a value, such as "waiting" in "2 s waiting, ...". Words that precede another number
/// belong to that number.
std::string LogLineParser::takeFollowingLabel()
{
    std::size_t count = 1;
    for (; peekToken(count).kind == Token::Kind::Word && peekToken(count).text != "and"; ++count)
        m_labelWords.emplace_back(peekToken(count).text);
    const std::string label = takeLabel();
    const bool belongsToValue =
        (peekToken(count).kind == Token::Kind::Break || peekToken(count).text == "and") &&
        getNameTokens(label).mayBeTime();
    m_tokenIndex += belongsToValue ? count - 1 : 0;
    return belongsToValue ? label : "";
}

void LogLineParser::parseWord(std::string_view word)
{
    const std::string previousWord =
        m_labelWords.empty() ? std::string() : toLowercaseString(m_labelWords.back());
    const NameTokens& previousTokens = getNameTokens(previousWord);
    const bool followsEquals = m_tokenIndex > 0 && m_tokens[m_tokenIndex - 1].kind == Token::Kind::Equals &&
                               peekToken(1).kind != Token::Kind::Equals;
    const bool looksLikeHost = word.find_first_of("0123456789.-") != noColumn || word == "localhost";
    const bool isHost = previousTokens.getHeadCategory() == TokenCategory::Node
                            ? followsEquals || looksLikeHost
                            : (previousWord == "on" || previousWord == "processor") && looksLikeHost;
    if (isHost) {
        m_record.keys.push_back({"node", std::string(word), TokenCategory::Node});
        m_labelWords.pop_back();
    } else if (previousTokens.hasHeadCategory({TokenCategory::Region, TokenCategory::Setting,
                                               TokenCategory::Run, TokenCategory::Label}) &&
               (followsEquals || previousWord == "phase" || previousWord == "region") &&
               !getNameTokens(std::string(word)).isWorkerName()) {
        m_record.keys.push_back(
            {previousWord, std::string(word), getNameTokens(previousWord).getHeadCategory()});
        m_labelWords.pop_back();
    } else {
        m_labelWords.emplace_back(word);
    }
}

bool LogLineParser::parseKey(std::string_view number)
{
    auto noun = m_labelWords.end();
    while (noun != m_labelWords.begin() &&
           getNameTokens(noun[-1]).hasOnlyCategories({TokenCategory::Id, TokenCategory::Number}) &&
           !getNameTokens(noun[-1]).hasOnlyCategories({}))
        --noun;
    if (noun == m_labelWords.begin() || !isDigits(number))
        return false;
    const NameTokens labelTokens = getNameTokens(*--noun);
    const bool isRate = noun != m_labelWords.begin() && noun[-1] == "per";
    if (isRate || !labelTokens.getUnit().isEmpty() ||
        !(labelTokens.isWorkerName() ||
          labelTokens.hasHeadCategory(
              {TokenCategory::Node, TokenCategory::Step, TokenCategory::Run, TokenCategory::WorkItem})))
        return false;
    m_record.keys.push_back({toLowercaseString(*noun), std::string(number), labelTokens.getHeadCategory()});
    // In "compute time of rank 3: 1.2", keep "compute time" as the label of the next value.
    m_labelWords.erase(noun, m_labelWords.end());
    if (!m_labelWords.empty() &&
        (equalsIgnoringCase(m_labelWords.back(), "mpi") || equalsIgnoringCase(m_labelWords.back(), "omp") ||
         equalsIgnoringCase(m_labelWords.back(), "openmp")))
        m_labelWords.pop_back();
    if (const std::string label = takeLabel(); getNameTokens(label).mayBeTime())
        m_labelWords = {label};
    const std::size_t totalOffset = peekToken(1).text == "out" ? 2 : 1;
    if (peekToken(totalOffset).text == "of" && peekToken(totalOffset + 1).kind == Token::Kind::Number)
        m_tokenIndex += totalOffset + 1;
    return true;
}

void LogLineParser::parseNumber(std::string_view number)
{
    const std::string_view nextWord =
        peekToken(1).kind == Token::Kind::Word ? peekToken(1).text : std::string_view();
    const bool unitFollows = getSecondsPerUnit(nextWord) && peekToken(2).kind != Token::Kind::Equals;
    if (!unitFollows && parseKey(number))
        return;
    const bool followsEquals = m_tokenIndex > 0 && m_tokens[m_tokenIndex - 1].kind == Token::Kind::Equals;
    const bool hasTimingVerb = std::ranges::count(m_labelWords, "took") > 0;
    std::string label = takeLabel();
    const bool isCount = nextWord == "%" || number.ends_with('%') ||
                         (!nextWord.empty() && peekToken(2).kind != Token::Kind::Equals &&
                          peekToken(2).kind != Token::Kind::Number &&
                          getNameTokens(std::string(nextWord))
                              .hasHeadCategory({TokenCategory::Quantity, TokenCategory::WorkerCount}));
    const NameTokens& labelTokens = getNameTokens(label);
    const bool isLabeledTime = (hasTimingVerb || labelTokens.isExplicitTime() ||
                                ((labelTokens.mayBeTime() ||
                                  labelTokens.hasAnyCategory({TokenCategory::Start, TokenCategory::End})) &&
                                 (followsEquals || !isDigits(number)))) &&
                               !isCount;
    if (unitFollows || splitUnit(number) || isLabeledTime) {
        m_tokenIndex += unitFollows ? 1 : 0;
        if (label.empty() || getNameTokens(label).hasOnlyCategories({TokenCategory::Time}))
            if (std::string followingLabel = takeFollowingLabel(); !followingLabel.empty())
                label = std::move(followingLabel);
        m_record.times.push_back({label.empty() ? "time" : label,
                                  std::string(number) + (unitFollows ? ' ' + std::string(nextWord) : "")});
    } else if (!followsEquals && !nextWord.empty() && !isStopWord(toLowercaseString(nextWord)) &&
               peekToken(2).kind != Token::Kind::Equals &&
               (isCount || peekToken(2).kind != Token::Kind::Number)) {
        m_record.quantities.push_back({std::string(nextWord), std::string(number)});
        ++m_tokenIndex;
    } else if (!label.empty()) {
        m_record.quantities.push_back({isCount ? label + " count" : label, std::string(number)});
        m_tokenIndex += isCount && !nextWord.empty() ? 1 : 0;
    }
}

LogRecord LogLineParser::parse(std::string_view text)
{
    m_record = {};
    m_record.rankTag = consumeRankTag(text);
    m_labelWords.clear();
    tokenize(text);
    for (m_tokenIndex = 0; m_tokenIndex < m_tokens.size(); ++m_tokenIndex) {
        const Token& token = m_tokens[m_tokenIndex];
        if (token.kind == Token::Kind::Word)
            parseWord(token.text);
        else if (token.kind == Token::Kind::Number)
            parseNumber(token.text);
        else if (token.kind == Token::Kind::Break)
            m_labelWords.clear();
    }
    return std::move(m_record);
}

} // namespace toposcope
