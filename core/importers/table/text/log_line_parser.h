#pragma once

#include "core/importers/table/schema/name_tokens.h"

#include <string>
#include <unordered_map>
#include <vector>

namespace toposcope {

/// The fields of one log line: "[rank 3] compute took 1.2 s" has the key "rank" and the time "compute".
struct LogRecord {
    struct Field {
        std::string name;
        std::string value;
        TokenCategory category = TokenCategory::Unknown; ///< set for keys only
    };

    std::vector<Field> keys;
    std::vector<Field> times;
    std::vector<Field> quantities;
    /// The rank that a launcher such as `srun -l` prefixed to the line; empty if there is none.
    std::string rankTag;
};

class LogLineParser {
public:
    LogRecord parse(std::string_view text);
    /// Returns the cached tokens of `text`.
    const NameTokens& getNameTokens(const std::string& text);

private:
    struct Token {
        enum class Kind { Word, Number, Equals, Break };
        Kind kind;
        std::string_view text;
    };

    void tokenize(std::string_view text);
    void addToken(std::string_view text);

    const Token& peekToken(std::size_t count) const;
    void parseWord(std::string_view word);
    void parseNumber(std::string_view number);
    bool parseKey(std::string_view number);
    std::string takeLabel();
    std::string takeFollowingLabel();

    std::unordered_map<std::string, NameTokens> m_nameTokenCache;
    std::vector<Token> m_tokens;
    std::size_t m_tokenIndex = 0;
    std::vector<std::string> m_labelWords; ///< the words since the last value
    LogRecord m_record;
};

} // namespace toposcope
