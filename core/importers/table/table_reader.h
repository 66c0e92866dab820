#pragma once

#include "core/importers/import_options.h"
#include "core/importers/table/row_reader.h"
#include "core/importers/table/wide_table.h"

#include <deque>
#include <map>

namespace toposcope {

/// Returns the user's column mapping for the table with `header`, or an empty mapping.
ColumnMapping selectColumnMapping(const TableHeader& header, const ImportOptions& options);

/// Builds runs from the tables of one input. Buffers the first rows to infer the schema, and streams the
/// rest. Tables add to the same runs until one repeats a worker, which starts a new run set.
class TableReader final : public TableSink {
public:
    TableReader(ImportOptions options, ResourceLimiter& limiter)
        : m_options(std::move(options)), m_limiter(limiter)
    {
    }

    void beginTable(const TableHeader& header) override;
    void addRow(const Row& row) override;
    void addDiagnostic(const Diagnostic& diagnostic) override;
    std::vector<Run> finish();

private:
    struct TableInfo {
        QString heading;
        QString file;
        qint64 line;
        bool startsRun;
    };
    /// Runs that differ only in the values of their key columns.
    struct RunSet {
        TableInfo table;
        TableSchema schema;
        QStringList importNotes;
        QStringList keyNames;
        double resolution = 0;
        StringPool keys = {};
        std::deque<RowAggregator> aggregators = {};
    };

    void bufferOrReadRow(const Row& row);
    void inferSchemaAndFlush(bool isComplete);
    void readRow(const Row& row, Index table);
    void addEntry(const Row& row);
    void openTable(const TimingEntry& entry, std::string_view runKey);
    void closeTable();
    void closeReader();
    bool isSummaryRow(const Row& row, const SummaryCandidate& candidate, bool isLast);
    bool equalsSumOfAllRuns(double value) const;
    std::vector<Run> assembleRuns(RunSet& runSet) const;

    ImportOptions m_options;
    ResourceLimiter& m_limiter;
    TableHeader m_header;
    std::optional<WideTable> m_wideTable;
    std::vector<TableInfo> m_tables;
    RowBuffer m_sample;
    TablePreview m_preview;
    std::optional<RowReader> m_reader;
    std::deque<RunSet> m_runSets;
    Index m_tableIndex = noIndex; ///< index of the current table
    bool m_isTableOpen = false;
    bool m_isReaderNew = false;
    Index m_firstWorker = 0;       ///< index of the first worker added by the current table
    RowBuffer m_summaryCandidates; ///< potential summary rows, buffered until their table ends
    qint64 m_rowCount = 0;
    std::map<std::string, int, std::less<>> m_scoreByLabel; ///< confirmed summary rows minus rejected ones
    QStringList m_droppedRows;
    qint64 m_droppedCount = 0;
    Diagnostics m_diagnostics;
};

} // namespace toposcope
