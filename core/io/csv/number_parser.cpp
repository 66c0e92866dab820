#include "core/io/csv/number_parser.h"

#include "core/io/csv/row.h"
#include "core/io/read_error.h"

#include <QDateTime>

#include <array>
#include <charconv>
#include <cmath>

namespace toposcope {
namespace {

constexpr double secondsPerMinute = 60;
constexpr double secondsPerHour = 3600;
constexpr double secondsPerDay = 86'400;

std::optional<double> consumeNumber(std::string_view& text)
{
    double value = 0;
    if (text.empty() || !isDigit(text.front()))
        return {};
    const char* end =
        std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed).ptr;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return value;
}

std::optional<double> parseColonDuration(std::string_view text)
{
    double days = 0;
    std::optional<double> component = consumeNumber(text);
    if (component &&
        (consumePrefix(text, "-") || consumePrefix(text, " days ") || consumePrefix(text, " day, "))) {
        days = *component;
        component = consumeNumber(text);
    }
    double totalSeconds = component.value_or(0);
    int colonCount = 0;
    for (; component && consumePrefix(text, ":"); ++colonCount) {
        component = consumeNumber(text);
        totalSeconds = totalSeconds * secondsPerMinute + component.value_or(0);
    }
    const bool isValid = component && *component <= secondsPerMinute && text.empty() &&
                         (colonCount == 2 || (colonCount == 1 && days == 0));
    return isValid ? std::optional(days * secondsPerDay + totalSeconds) : std::nullopt;
}

std::optional<double> parseSuffixedDuration(std::string_view text)
{
    double totalSeconds = 0;
    for (const auto& [letter, seconds] :
         {std::pair("h", secondsPerHour), std::pair("m", secondsPerMinute), std::pair("s", 1.0)}) {
        std::string_view remainingText = trimWhitespace(text);
        if (const std::optional<double> component = consumeNumber(remainingText);
            component && consumePrefix(remainingText, letter)) {
            consumePrefix(remainingText, "in");
            totalSeconds += *component * seconds;
            text = remainingText;
        }
    }
    return text.empty() ? std::optional(totalSeconds) : std::nullopt;
}

template <typename Number>
std::optional<Number> parseEntireText(std::string_view text)
{
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Converts full-width digits, no-break spaces and the Unicode minus sign to ASCII.
std::string normalizeToAscii(std::string_view text)
{
    if (std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; }))
        return std::string(text);
    const QString unicodeText = QString::fromUtf8(text.data(), std::ssize(text));
    return unicodeText.normalized(QString::NormalizationForm_KC).replace(u'−', '-').toStdString();
}

/// Returns "1234567" for "1,234,567", or nullopt unless one separator character delimits groups of three
/// digits.
std::optional<std::string> stripThousandsSeparators(std::string_view integerText)
{
    const std::size_t firstSeparatorOffset = integerText.find_first_of(",. '");
    if (firstSeparatorOffset == std::string_view::npos)
        return std::string(integerText);
    const std::size_t leadingDigitCount = firstSeparatorOffset - (integerText.starts_with('-') ? 1 : 0);
    if (leadingDigitCount < 1 || leadingDigitCount > 3 ||
        integerText[firstSeparatorOffset - leadingDigitCount] == '0' ||
        (integerText.size() - firstSeparatorOffset) % 4 != 0)
        return {};
    std::string digits(integerText.substr(0, firstSeparatorOffset));
    for (std::size_t separatorOffset = firstSeparatorOffset; separatorOffset < integerText.size();
         separatorOffset += 4) {
        if (integerText[separatorOffset] != integerText[firstSeparatorOffset])
            return {};
        digits += integerText.substr(separatorOffset + 1, 3);
    }
    return digits;
}

std::size_t findDecimalSeparator(std::string_view number)
{
    const std::size_t separatorOffset = number.find_last_of(".,");
    return separatorOffset != std::string_view::npos &&
                   number.find(number[separatorOffset]) == separatorOffset
               ? separatorOffset
               : std::string_view::npos;
}

} // namespace

std::optional<double> getSecondsPerUnit(std::string_view unit)
{
    // Each unit is also accepted with a plural "s".
    static constexpr std::array<std::pair<std::string_view, double>, 27> units = {{
        {"s", 1},
        {"ms", 1e-3},
        {"us", 1e-6},
        {"ns", 1e-9},
        {"μs", 1e-6},
        {"µs", 1e-6},
        {"sec", 1},
        {"second", 1},
        {"sek", 1},
        {"msec", 1e-3},
        {"milli", 1e-3},
        {"millisec", 1e-3},
        {"millisecond", 1e-3},
        {"usec", 1e-6},
        {"μsec", 1e-6},
        {"micro", 1e-6},
        {"microsec", 1e-6},
        {"microsecond", 1e-6},
        {"nsec", 1e-9},
        {"nano", 1e-9},
        {"nanosec", 1e-9},
        {"nanosecond", 1e-9},
        {"min", secondsPerMinute},
        {"minute", secondsPerMinute},
        {"h", secondsPerHour},
        {"hr", secondsPerHour},
        {"hour", secondsPerHour},
    }};
    const bool mayBePlural = unit.size() > 2 && toLowerAscii(unit.back()) == 's';
    for (const auto& [name, seconds] : units) {
        if (equalsIgnoringCase(unit, name) ||
            (mayBePlural && name.back() != 's' && equalsIgnoringCase(unit.substr(0, unit.size() - 1), name)))
            return seconds;
    }
    return {};
}

std::optional<NumberWithUnit> splitUnit(std::string_view text)
{
    const std::size_t end = text.find_last_of("0123456789") + 1;
    const std::optional<double> seconds =
        end == 0 ? std::nullopt : getSecondsPerUnit(trimWhitespace(text.substr(end)));
    return seconds ? std::optional(NumberWithUnit{text.substr(0, end), *seconds}) : std::nullopt;
}

std::optional<double> parseClockTime(std::string_view text)
{
    if (text.empty())
        return {};
    if (text.size() > 18 && text[4] == '-' && text[7] == '-') {
        const QDateTime dateTime =
            QDateTime::fromString(QString::fromLatin1(text.data(), std::ssize(text)), Qt::ISODateWithMs);
        return dateTime.isValid() ? std::optional(static_cast<double>(dateTime.toMSecsSinceEpoch()) / 1000)
                                  : std::nullopt;
    }
    if (text.find(':') != std::string_view::npos)
        return parseColonDuration(text);
    return text.back() == 's' ? parseSuffixedDuration(text) : std::nullopt;
}

double getPrintedResolution(std::string_view number)
{
    static constexpr std::array resolutions = {1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9};
    std::size_t digitCount = 0;
    while (digitCount < number.size() && isDigit(number[number.size() - 1 - digitCount]))
        ++digitCount;
    const std::string_view prefix = number.substr(0, number.size() - digitCount);
    if (prefix.ends_with('.') || prefix.ends_with(','))
        return digitCount < resolutions.size() ? resolutions.at(digitCount)
                                               : std::pow(10.0, -static_cast<double>(digitCount));
    const std::size_t exponentOffset = prefix.find_first_of("eE");
    if (exponentOffset == std::string_view::npos)
        return 1;
    int exponent = 0;
    std::from_chars(number.data() + prefix.size(), number.data() + number.size(), exponent);
    return getPrintedResolution(prefix.substr(0, exponentOffset)) *
           std::pow(10.0, prefix.ends_with('-') ? -exponent : exponent);
}

std::optional<std::int64_t> parseNonNegativeInteger(std::string_view text)
{
    if (text.empty() || text.front() == '-' || isLetter(text.front()))
        return {};
    if (const auto plainNumber = parseEntireText<std::int64_t>(text))
        return plainNumber;
    std::string number = normalizeToAscii(text);
    const std::size_t separatorOffset = findDecimalSeparator(number);
    if (separatorOffset != std::string_view::npos && number.size() - separatorOffset != 4 &&
        number.find_first_not_of('0', separatorOffset + 1) == std::string_view::npos)
        number.resize(separatorOffset);
    const std::optional<std::int64_t> value =
        parseEntireText<std::int64_t>(stripThousandsSeparators(number).value_or(""));
    return value >= 0 ? value : std::nullopt;
}

std::optional<double> NumberParser::parse(std::string_view text, qint64 line, std::string_view unit)
{
    const std::optional<double> plainNumber = parseEntireText<double>(text);
    if (!plainNumber)
        return text.empty() ? std::nullopt : parseLocalized(text, line, unit);
    if (!m_pointUsage.isDecimalSeparator) {
        if (const std::size_t pointOffset = text.find('.'); pointOffset != std::string_view::npos)
            recordSeparator(m_pointUsage, text, pointOffset, line);
    }
    return plainNumber;
}

std::optional<double> NumberParser::parseDuration(std::string_view text, qint64 line)
{
    if (const std::optional<NumberWithUnit> quantity = splitUnit(text)) {
        if (const std::optional<double> number = parse(quantity->number, line))
            return *number * quantity->secondsPerUnit;
    }
    return parseClockTime(text);
}

void NumberParser::SeparatorStatistics::observeValue(std::string_view text, double value)
{
    const bool hasSeparator = text.find_first_of(".,") != std::string_view::npos;
    double& maxValue = hasSeparator ? m_maxWithSeparator : m_maxWithoutSeparator;
    maxValue = std::max(maxValue, value);
    m_hasTrailingZeros |= hasSeparator && text.ends_with('0');
}

bool NumberParser::SeparatorStatistics::suggestsThousandsSeparator() const
{
    const int evidenceCount = int{m_maxWithoutSeparator >= 100} +
                              int{m_maxWithoutSeparator > 3 * m_maxWithSeparator} + int{m_hasTrailingZeros};
    return m_maxWithSeparator > 0 && m_maxWithoutSeparator < 1000 && evidenceCount >= 2;
}

std::optional<double> NumberParser::parseLocalized(std::string_view text, qint64 line, std::string_view unit)
{
    const std::string ascii = normalizeToAscii(text);
    std::string_view number = ascii;
    consumeSuffix(number, unit);
    consumePrefix(number, "+");
    number = trimWhitespace(number);

    const std::size_t separatorOffset = findDecimalSeparator(number);
    std::optional<std::string> plainNumber = stripThousandsSeparators(number.substr(0, separatorOffset));
    if (plainNumber && separatorOffset != std::string_view::npos)
        plainNumber->append(".").append(number.substr(separatorOffset + 1));
    const std::optional<double> value = parseEntireText<double>(plainNumber.value_or(""));
    if (value && separatorOffset != std::string_view::npos)
        recordSeparator(number[separatorOffset] == ',' ? m_commaUsage : m_pointUsage, number, separatorOffset,
                        line);
    return value;
}

void NumberParser::recordSeparator(SeparatorUsage& usage, std::string_view number,
                                   std::size_t separatorOffset, qint64 line)
{
    const bool mayGroupThousands = number.size() - separatorOffset == 4 &&
                                   isDigit(number[separatorOffset + 2]) &&
                                   stripThousandsSeparators(number).has_value();
    if (!mayGroupThousands) {
        usage.isDecimalSeparator = true;
    } else if (usage.ambiguousLine == 0) {
        usage.ambiguousLine = line;
        usage.ambiguousText = number;
    }
}

void NumberParser::throwAmbiguityError(const SeparatorUsage& usage)
{
    throw ReadError(quoteExcerpt(usage.ambiguousText) +
                        " is ambiguous: its separator may be a decimal or a thousands separator. "
                        "Save the numbers with a decimal point and no thousands separators",
                    usage.ambiguousLine);
}

void NumberParser::checkUnambiguous() const
{
    const bool isPointUsed = m_pointUsage.isDecimalSeparator || m_pointUsage.ambiguousLine > 0;
    if (m_commaUsage.ambiguousLine > 0 && !m_commaUsage.isDecimalSeparator &&
        (isPointUsed || m_separator != ';'))
        throwAmbiguityError(m_commaUsage);
    if (m_pointUsage.ambiguousLine > 0 && !m_pointUsage.isDecimalSeparator && m_commaUsage.isDecimalSeparator)
        throwAmbiguityError(m_pointUsage);
}

} // namespace toposcope
