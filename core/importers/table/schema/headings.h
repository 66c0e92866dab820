#pragma once

#include "core/importers/table/text/text_scanner.h"

#include <deque>

// Information derived from the text above a table's rows.
namespace toposcope {

/// Buffers the most recent non-table lines.
class HeadingBuffer {
public:
    void add(std::string_view text);
    void clear()
    {
        if (!m_lines.empty())
            m_lines.clear();
    }
    bool isEmpty() const { return m_lines.empty(); }

    /// Returns the last line without decoration, or an empty string if it is too long for a title.
    QString getTitle() const;
    /// Returns the time unit in a line such as "Times in ms" or "Time per rank (ms)".
    QString findUnit() const;
    /// Returns the column implied by a title such as "Step 12" or "Rank 3", unless `names` has such a column.
    std::optional<ImplicitColumn> findImplicitColumn(const QStringList& names) const;

private:
    std::deque<std::string> m_lines;
};

/// Returns true if no column in `names` identifies the same entity as `name`.
bool isKeyColumnMissing(const QStringList& names, const QString& name);

/// Confidence that a table contains the user's timings.
enum class HeaderConfidence {
    None,
    Low,       ///< a header above numbers
    Medium,    ///< has a worker column or a time column
    NamesOnly, ///< has both, but no matching row
    High,
};

HeaderConfidence computeHeaderConfidence(const TableHeader& header, const std::vector<std::string>& firstRow,
                                         const ColumnMapping& mapping);

} // namespace toposcope
