#pragma once

#include "core/util/index.h"

#include <QtGlobal>

#include <optional>
#include <string>
#include <string_view>

namespace toposcope {

/// Returns the length of `unit` in seconds, or nullopt if it is not a time unit.
std::optional<double> getSecondsPerUnit(std::string_view unit);

struct NumberWithUnit {
    std::string_view number;
    double secondsPerUnit = 1;
};

/// Splits `text` such as "873 ms" or "1.41s" into number and unit. Returns nullopt unless it ends with a time
/// unit.
std::optional<NumberWithUnit> splitUnit(std::string_view text);

/// Returns the seconds in "1:02:03.5", "02:03", Slurm's "1-02:03:04", pandas' "0 days 00:00:12" or the
/// shell's "2m3.5s". For an ISO date and time, returns seconds since 1970.
std::optional<double> parseClockTime(std::string_view text);

/// Returns the place value of the last printed digit of `number`: 0.01 for "2.50", and 10 for "3.61e+03".
double getPrintedResolution(std::string_view number);

/// Parses a non-negative integer, including spreadsheet forms such as "12.0" and "24,616".
std::optional<std::int64_t> parseNonNegativeInteger(std::string_view text);

/// Parses the numbers of one table, with a decimal point or comma and optional thousands separators. "1,234"
/// is ambiguous: it is parsed as 1.234, and `checkUnambiguous` validates that against the rest of the table.
class NumberParser {
public:
    /// `separator` is the cell separator. A semicolon implies decimal commas.
    explicit NumberParser(char separator = '\t') : m_separator(separator) {}

    /// Returns nullopt if `text` is not a number. `unit` is an optional suffix.
    std::optional<double> parse(std::string_view text, qint64 line, std::string_view unit = {});
    /// Returns seconds, or nullopt unless `text` includes its unit, as "873 ms" and "1:02:03" do.
    std::optional<double> parseDuration(std::string_view text, qint64 line);
    /// Throws ReadError if a thousands separator may have been parsed as a decimal separator.
    void checkUnambiguous() const;

    /// Collects one column's evidence on whether its separators group thousands.
    class SeparatorStatistics {
    public:
        void observeValue(std::string_view text, double value);
        /// Returns true if values without a separator imply thousands separators in the others: "987" next to
        /// "1.234", or next to "60.020", whose trailing zero shows that decimals are never omitted.
        bool suggestsThousandsSeparator() const;

    private:
        double m_maxWithSeparator = 0;
        double m_maxWithoutSeparator = 0;
        bool m_hasTrailingZeros = false;
    };
    bool mayUseThousandsSeparator() const
    {
        return !m_pointUsage.isDecimalSeparator && !m_commaUsage.isDecimalSeparator;
    }
    [[noreturn]] void throwSeparatorError() const
    {
        throwAmbiguityError(m_pointUsage.ambiguousLine > 0 ? m_pointUsage : m_commaUsage);
    }

private:
    struct SeparatorUsage {
        bool isDecimalSeparator = false;
        qint64 ambiguousLine = 0;
        std::string ambiguousText;
    };

    std::optional<double> parseLocalized(std::string_view text, qint64 line, std::string_view unit);
    [[noreturn]] static void throwAmbiguityError(const SeparatorUsage& usage);
    static void recordSeparator(SeparatorUsage& usage, std::string_view number, std::size_t separatorOffset,
                                qint64 line);

    char m_separator;
    SeparatorUsage m_pointUsage;
    SeparatorUsage m_commaUsage;
};

} // namespace toposcope
