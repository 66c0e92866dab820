#pragma once

#include "core/io/csv/row.h"
#include "core/model/diagnostics.h"

#include <QStringList>

namespace toposcope {

/// The header and context of a table.
struct TableHeader {
    /// One name per column; all empty if the table has no header.
    QStringList names;
    char separator = ',';
    qint64 line = 0;
    /// The line above the header, or the file name. Used as the run name if the table is a separate run.
    QString heading = {};
    /// The time unit that the preceding text declares for the whole table.
    QString unit = {};
    /// The table starts a new run.
    bool startsRun = false;
    /// Assembled from log lines, in which a worker need not report every timer.
    bool isFromLog = false;
    /// The input contains text other than the table.
    bool isEmbeddedInText = false;
    /// The file name for messages, if the input has several files.
    QString file = {};
    /// The number of trailing columns derived from a heading or a file name.
    qsizetype implicitColumnCount = 0;

    bool hasNames() const
    {
        return names.size() > implicitColumnCount &&
               !names.first(names.size() - implicitColumnCount).join("").isEmpty();
    }
    QString getKey() const { return hasNames() ? names.join('\n') : QString(); }
};

/// Receives the tables of a text in order.
class TableSink {
public:
    virtual ~TableSink() = default;

    virtual void beginTable(const TableHeader& header) = 0;
    /// `row` has one cell per name in the header.
    virtual void addRow(const Row& row) = 0;
    virtual void addDiagnostic(const Diagnostic& diagnostic) = 0;
};

} // namespace toposcope
