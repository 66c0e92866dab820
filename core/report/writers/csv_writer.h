#pragma once

#include "core/analysis/analysis.h"
#include "core/report/tables/table.h"

#include <QIODevice>
#include <QStringList>

#include <span>
#include <string>
#include <variant>
#include <vector>

namespace toposcope {

/// Returns `text` as one CSV cell: quoted if necessary, and escaped so that no spreadsheet evaluates it as a
/// formula.
std::string escapeCsvCell(const QString& text, char separator);

/// Writes any table row by row. Throws WriteError.
class CsvWriter {
public:
    /// NaN is written as an empty cell.
    using Cell = std::variant<QString, double>;

    explicit CsvWriter(QIODevice& output) : m_output(output) {}

    void writeHeader(const QStringList& names) { writeRow({names.begin(), names.end()}); }
    void writeRow(const std::vector<Cell>& cells);
    /// Writes the rows of `table`. Before the first row of the output, writes the column keys as the header.
    void writeTable(const Table& table);

private:
    QIODevice& m_output;
    bool m_isEmpty = true;
};

/// Writes one CSV row per thread, in a flat format that can be imported again with the same values. Throws
/// WriteError.
class ThreadTableWriter {
public:
    /// Writes the header: the metrics of all `runs`, and a CPU column if any run has placement data.
    ThreadTableWriter(QIODevice& output, std::span<const Run* const> runs, char separator = ',');

    void write(const Analysis& analysis, std::span<const Index> threads);

private:
    std::string escapeCell(const QString& text) const { return escapeCsvCell(text, m_separator); }
    void appendId(const Run& run, Id id);
    void appendOptionalNumber(int number);
    template <typename Number>
    void appendNumber(Number number);
    void flush();

    QIODevice& m_output;
    char m_separator;
    QStringList m_metricKeys;
    bool m_hasCpus = false;
    std::string m_buffer;
};

} // namespace toposcope
