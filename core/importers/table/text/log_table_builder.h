#pragma once

#include "core/importers/table/row_aggregator.h"
#include "core/importers/table/text/log_line_parser.h"
#include "core/importers/table/text/text_scanner.h"

#include <map>

namespace toposcope {

/// Builds a table from the log lines in which workers report times: one row per worker and step, and one
/// column per timer.
class LogTableBuilder {
public:
    /// `fileWorker` identifies the worker that wrote the file, if known.
    explicit LogTableBuilder(std::optional<ImplicitColumn> fileWorker) : m_fileWorker(std::move(fileWorker))
    {
    }

    /// Returns true if `text` reports a worker's time.
    bool addLine(std::string_view text, qint64 line);
    bool isEmpty() const { return findBestGroup() == nullptr; }
    void emitTable(TableHeader header, TableSink& sink) const;

private:
    struct TableRow {
        qint64 line;
        std::vector<std::string> cells;
        std::string step = {};
        std::string run = {};
    };
    /// Log lines that have the same key names.
    struct LineGroup {
        StringPool columns; ///< the keys come first
        StringPool keys;
        StringPool workers;
        std::vector<TableRow> rows;
        /// For each key: its row indices, and how many of those rows have each column.
        std::vector<std::pair<std::vector<Index>, std::vector<Index>>> rowsByKey;
        std::size_t rankColumn = noColumn;
        bool hasSteps = false;
        bool hasTotalTime = false;
        bool isOnlyTagged = true;
    };

    void completeKeys(LogRecord& logRecord);
    static void storeRecord(LineGroup& group, const LogRecord& logRecord, qint64 line);
    const LineGroup* findBestGroup() const;

    std::optional<ImplicitColumn> m_fileWorker;
    LogLineParser m_parser;
    std::map<std::string, LineGroup> m_groups;
    std::map<std::string, std::string> m_hostByRank;
    std::optional<LogRecord::Field> m_currentStep; ///< set by a line that contains only the step
    std::string m_currentRun;                      ///< set by a line such as "run 2" or "threads 8"
    qint64 m_recordCount = 0;
};

} // namespace toposcope
