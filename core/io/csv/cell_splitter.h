#pragma once

#include "core/io/csv/row.h"
#include "core/io/text_input.h"

#include <QStringList>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace toposcope {

/// Splits lines at a separator, with CSV quoting. A space separator matches any run of whitespace. Neither Qt
/// nor conda-forge has a CSV reader, and cells must reach the number parser without a copy.
class CellSplitter {
public:
    explicit CellSplitter(char separator) : m_separator(separator) {}

    using LineSupplier = std::function<std::optional<std::string_view>()>;

    /// Returns the cells of `text`, valid until the next call. `readNextLine` supplies the lines of a
    /// multi-line quoted cell.
    std::span<const std::string_view> split(std::string_view text, qint64 line,
                                            const LineSupplier& readNextLine = {});
    char getSeparator() const { return m_separator; }

private:
    void splitUnquoted(std::string_view text);
    bool splitQuoted(std::string_view text);
    void addCell(std::string_view cell);
    void checkForStrayQuotes() const;

    char m_separator;
    qint64 m_line = 0;
    std::vector<std::string_view> m_cells;
    std::string m_unquotedText;
};

/// Reads a CSV file. Calls `handleHeader` for the first row and `handleRow` for every other non-blank row.
void readCsv(TextInput& input, const std::function<void(const Row&)>& handleHeader,
             const std::function<void(const Row&)>& handleRow);

/// Detects truncation within a file's last number, which leaves a valid row with fewer decimals.
class TruncationDetector {
public:
    /// `isUnterminated` is true if the input ends in `row` without a line terminator.
    void observeRow(std::string_view row, char separator, bool isUnterminated, qint64 line)
    {
        const int decimalCount = countTrailingDecimals(row, separator);
        // If rows end with a separator, a row that ends with a number is truncated.
        if (isUnterminated && m_maxDecimalCount &&
            (decimalCount < *m_maxDecimalCount || (decimalCount >= 0 && *m_maxDecimalCount < 0)))
            m_truncatedLine = line;
        m_maxDecimalCount = std::max(m_maxDecimalCount.value_or(-1), decimalCount);
    }

    /// Returns a diagnostic message if the last row appears truncated.
    std::optional<QString> getMessage() const
    {
        if (m_truncatedLine == 0)
            return {};
        return QString("Line %1 ends the file without a line end, and earlier than other rows: its last "
                       "number may be cut short.")
            .arg(m_truncatedLine);
    }

private:
    /// Returns the number of decimals of the number that ends `text`, or -1 if `text` does not end with a
    /// number.
    static int countTrailingDecimals(std::string_view text, char separator)
    {
        int digitCount = 0;
        for (; !text.empty() && isDigit(text.back()); text.remove_suffix(1))
            ++digitCount;
        if (text.ends_with('.') || (digitCount > 0 && text.ends_with(',') && separator != ','))
            return digitCount;
        return digitCount > 0 ? 0 : -1;
    }

    std::optional<int> m_maxDecimalCount;
    qint64 m_truncatedLine = 0;
};

} // namespace toposcope
