#include "core/importers/table/text/text_scanner.h"

#include "core/importers/table/row_classifier.h"
#include "core/importers/table/schema/headings.h"
#include "core/importers/table/table_reader.h"
#include "core/importers/table/text/log_table_builder.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/row.h"
#include "core/io/limits.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

/// A job log may have many lines before its timings.
constexpr qint64 maxLinesWithoutRow = 200'000;
/// How much text is searched for a better table before a low-confidence table is accepted.
constexpr qint64 maxSearchLineCount = 50'000;
constexpr qint64 maxSearchBytes = limits::maxTextBytesBetweenRows / 2;

class TextScanner {
public:
    TextScanner(TextInput& input, const ImportOptions& options, TableSink& sink, const TextContext& context)
        : m_input(input), m_lines(input), m_options(options), m_sink(sink), m_context(context),
          m_logTable(context.column), m_readNextLine([this] { return m_lines.readLine(); })
    {
    }

    void scan()
    {
        scanLines();
        if (!m_hasTable && !m_logTable.isEmpty() && !mapsByColumnNumber())
            return m_logTable.emitTable(buildHeader({}), m_sink);
        if (!m_hasTable && !openFallbackTable(1))
            throw m_textLineCount == 0
                ? ReadError("the input is empty", 1)
                : ReadError("this is not a topology report, and it holds no table or log "
                            "with a time for each process or thread",
                            m_lines.getLineNumber());
        scanLines();
        if (const std::optional<QString> message = m_truncationDetector.getMessage())
            m_sink.addDiagnostic({Diagnostic::Severity::DataLoss, *message});
    }

private:
    void scanLines()
    {
        while (const std::optional<std::string_view> text = m_lines.readLine()) {
            const qint64 line = m_lines.getLineNumber();
            // A quote in free text does not open a cell, so only a line that starts like a row may span
            // lines.
            if (m_rowClassifier && m_gap == RowGap::None && text->find('"') == noColumn) {
                if (const auto cells = m_rowClassifier->splitLine(*text, line);
                    m_rowClassifier->isPlainRow(cells) && !text->starts_with('#')) {
                    emitRow(cells, *text, line);
                    continue;
                }
            }
            scanUnclassifiedLine(std::string(*text), line);
        }
    }

    void scanUnclassifiedLine(const std::string& text, qint64 line)
    {
        if (line - m_lastRowLine > maxLinesWithoutRow)
            throw ReadError("no table row within the limit of " + formatCount(maxLinesWithoutRow, "line"),
                            line);
        if (isBlank(text) || isDecorationLine(text)) {
            m_hasBlankLine = true;
            return;
        }
        const bool startsWithDigit = isDigit(text.front()) && m_rowClassifier && m_gap == RowGap::None;
        if (std::optional<TableLayout> headerLayout =
                startsWithDigit ? std::nullopt : findHeader(text, m_lines);
            headerLayout && acceptHeader(*headerLayout))
            return;
        if (m_rowClassifier && acceptRow(text, line))
            return;
        if (m_rowClassifier && text.contains('\0'))
            m_sink.addDiagnostic({Diagnostic::Severity::DataLoss,
                                  QString("Line %1 contains NUL bytes, so rows may be missing.").arg(line)});
        ++m_textLineCount;
        m_headings.add(text);
        if (m_rowClassifier && m_gap != RowGap::Detached && !text.starts_with('#'))
            m_gap = m_hasBlankLine ? RowGap::Detached : RowGap::Text;
        m_skippedLine = m_skippedLine == 0 && !text.starts_with('#') ? line : m_skippedLine;
        if (!m_hasTable)
            scanLogLine(text, line);
    }

    void scanLogLine(const std::string& text, qint64 line)
    {
        if (m_logTable.addLine(text, line))
            resetRowDeadline(line);
        m_searchedBytes += std::ssize(text);
        if (m_lines.isRewindable() && !m_hasSearched &&
            (line >= maxSearchLineCount || m_searchedBytes > maxSearchBytes)) {
            m_hasSearched = true;
            if (!m_logTable.isEmpty() && !mapsByColumnNumber())
                m_lines.disableRewind();
            else
                openFallbackTable(m_textLineCount / 2);
        }
    }

    /// Returns false if the line should be tried as a row or as free text.
    bool acceptHeader(TableLayout& layout)
    {
        const HeaderConfidence confidence = computeConfidence(buildHeader(layout), layout.firstRow);
        const bool repeatsHeader =
            m_rowClassifier && layout.columnNames == m_rowClassifier->getLayout().columnNames;
        if (confidence == HeaderConfidence::High || (repeatsHeader && !layout.firstRow.empty())) {
            openTable(std::move(layout));
            return true;
        }
        if (!m_hasTable && confidence > m_fallbackConfidence) {
            m_fallbackConfidence = confidence;
            m_fallbackLayout = layout;
        }
        if (!m_rowClassifier || layout.firstRow.empty())
            return repeatsHeader;
        if (m_gap == RowGap::None && !m_hasBlankLine &&
            layout.getColumnCount() == m_rowClassifier->getLayout().getColumnCount() &&
            layout.separator == m_rowClassifier->getLayout().separator) {
            if (confidence != HeaderConfidence::Low || layout.separator != ' ')
                throw ReadError("expected a data row, but found a header or a row without numbers",
                                layout.line);
            return false;
        }
        m_rowClassifier.reset();
        return false;
    }

    HeaderConfidence computeConfidence(const TableHeader& header,
                                       const std::vector<std::string>& firstRow) const
    {
        return toposcope::computeHeaderConfidence(header, firstRow, selectColumnMapping(header, m_options));
    }

    bool acceptRow(const std::string& text, qint64 line)
    {
        const bool maySpanLines = m_rowClassifier->getLayout().separator != ' ' &&
                                  text.find(m_rowClassifier->getLayout().separator) != noColumn &&
                                  m_gap == RowGap::None;
        const std::span<const std::string_view> cells = m_rowClassifier->splitLine(
            text, line, maySpanLines ? m_readNextLine : CellSplitter::LineSupplier());
        if (m_gap == RowGap::None && (Row{cells}[0] == "..." || Row{cells}[0] == ".." ||
                                      (text.starts_with("# ") && text.find(" more row") != noColumn)))
            throw ReadError(
                "rows were left out when this table was printed; print all of them, or save it as CSV", line);
        // A run or host may be named "#1", so a complete row is never a comment.
        if (text.starts_with('#') && (cells.size() != m_rowClassifier->getLayout().getColumnCount() ||
                                      m_rowClassifier->getLayout().separator == ' '))
            return false;
        const RowClassifier::LineKind kind =
            m_rowClassifier->classifyLine(cells, m_gap != RowGap::None, m_hasBlankLine);
        if (kind == RowClassifier::LineKind::Malformed)
            m_rowClassifier->throwColumnCountError(cells, line);
        if (kind == RowClassifier::LineKind::Other)
            return false;
        const std::optional<ImplicitColumn> column =
            m_gap == RowGap::None && m_headings.isEmpty()
                ? std::nullopt
                : m_headings.findImplicitColumn(m_rowClassifier->getLayout().columnNames);
        if (column && !m_implicitColumns.empty() && column->name == m_implicitColumns.back().name) {
            beginTable(m_rowClassifier->getLayout()); // the same header applies under each heading
        } else if (m_gap == RowGap::Detached && m_rowClassifier->getLayout().separator == ' ') {
            if (!std::exchange(m_hasReportedDetachedRow, true))
                m_sink.addDiagnostic(
                    {Diagnostic::Severity::DataLoss,
                     QString("Line %1 looks like a row but stands apart from the table, and is left out.")
                         .arg(line)});
            return false;
        } else if (m_skippedLine > 0 && m_rowClassifier->getLayout().columnNames.join("").size() > 0 &&
                   !std::exchange(m_hasReportedSkippedLine, true)) {
            m_sink.addDiagnostic(
                {Diagnostic::Severity::Note,
                 QString("Line %1 is no row, and is left out, as are any like it.").arg(m_skippedLine)});
        }
        emitRow(cells, text, line);
        return true;
    }

    void emitRow(std::span<const std::string_view> cells, std::string_view text, qint64 line)
    {
        const std::size_t columnCount = m_rowClassifier->getLayout().getColumnCount();
        if (cells.size() != columnCount || !m_implicitColumns.empty()) {
            m_cells.assign(cells.begin(), cells.end());
            m_cells.resize(columnCount);
            for (const ImplicitColumn& column : m_implicitColumns)
                m_cells.emplace_back(column.value);
            cells = m_cells;
        }
        m_truncationDetector.observeRow(text, m_rowClassifier->getLayout().separator,
                                        m_lines.isUnterminated(), line);
        m_sink.addRow({cells, line});
        m_gap = RowGap::None;
        m_hasBlankLine = false;
        m_skippedLine = 0;
        m_headings.clear();
        resetRowDeadline(line);
    }

    void resetRowDeadline(qint64 line)
    {
        m_lastRowLine = line;
        m_input.setRowDeadline(limits::maxTextBytesBetweenRows);
    }

    std::vector<ImplicitColumn> findImplicitColumns(const QStringList& names) const
    {
        std::vector<ImplicitColumn> columns;
        if (m_context.column && isKeyColumnMissing(names, m_context.column->name))
            columns.push_back(*m_context.column);
        if (const std::optional<ImplicitColumn> column = m_headings.findImplicitColumn(names);
            column && (columns.empty() || isKeyColumnMissing({columns[0].name}, column->name)))
            columns.push_back(*column);
        return columns;
    }

    TableHeader buildHeader(const TableLayout& layout) const
    {
        TableHeader header{layout.columnNames, layout.separator, std::max<qint64>(1, layout.line)};
        header.heading = m_context.heading.isEmpty() ? m_headings.getTitle() : m_context.heading;
        header.unit = m_headings.findUnit();
        header.startsRun = m_context.startsRun && !m_hasTable;
        header.isEmbeddedInText = m_isEmbeddedInText;
        header.file = m_context.file;
        for (const ImplicitColumn& column : layout.columnNames.isEmpty()
                                                ? std::vector<ImplicitColumn>()
                                                : findImplicitColumns(layout.columnNames)) {
            header.names << column.name;
            ++header.implicitColumnCount;
        }
        return header;
    }

    void beginTable(const TableLayout& layout)
    {
        m_sink.beginTable(buildHeader(layout));
        m_implicitColumns = findImplicitColumns(layout.columnNames);
    }

    void openTable(TableLayout layout)
    {
        if (layout.columnNames.size() > limits::maxColumnCount)
            throw ReadError("the header has more columns than the limit of " +
                                formatInteger(limits::maxColumnCount),
                            layout.line);
        beginTable(layout);
        m_hasTable = true;
        m_lines.disableRewind();
        for (std::size_t skippedCount = 0; skippedCount < layout.extraHeaderLineCount; ++skippedCount)
            m_lines.readLine();
        m_rowClassifier.emplace(std::move(layout));
        m_gap = RowGap::None;
        m_skippedLine = 0;
        m_headings.clear();
    }

    bool mapsByColumnNumber() const
    {
        return std::ranges::any_of(m_options.columns.entries, [](const ColumnMapping::Entry& entry) {
            return entry.column.toInt() > 0;
        });
    }

    /// Rewinds to the best low-confidence table. A table without a header needs at least `minRowCount` rows.
    bool openFallbackTable(qint64 minRowCount)
    {
        if (!m_lines.isRewindable())
            return false;
        const bool isTable =
            m_fallbackLayout && (m_fallbackConfidence > HeaderConfidence::Low ||
                                 (m_fallbackLayout->separator != ' ' && !m_fallbackLayout->firstRow.empty()));
        if (!isTable ||
            (m_fallbackLayout->firstRow.empty() && m_fallbackConfidence < HeaderConfidence::NamesOnly)) {
            qint64 rowCount = 0;
            std::optional<TableLayout> layout =
                findRowsWithoutHeader(m_lines.getBufferedLines(), m_options.columns, rowCount);
            if (rowCount < std::max<qint64>(minRowCount, m_context.column ? 1 : 2))
                return false;
            m_isEmbeddedInText = m_textLineCount > rowCount;
            m_fallbackLayout = m_fallbackLayout && layout->line == m_fallbackLayout->line &&
                                       layout->getColumnCount() == m_fallbackLayout->getColumnCount() &&
                                       rowCount + 1 == m_textLineCount
                                   ? m_fallbackLayout
                                   : layout;
        }
        m_headings = {};
        for (qint64 line = std::max<qint64>(0, m_fallbackLayout->line - 4);
             line < m_fallbackLayout->line - (m_fallbackLayout->columnNames.join("").isEmpty() ? 0 : 1);
             ++line)
            m_headings.add(m_lines.getBufferedLines()[static_cast<std::size_t>(line)]);
        m_lines.rewindToLine(m_fallbackLayout->line);
        openTable(*m_fallbackLayout);
        return true;
    }

    /// What separates the previous row from the current line.
    enum class RowGap { None, Text, Detached };

    TextInput& m_input;
    LineReader m_lines;
    const ImportOptions& m_options;
    TableSink& m_sink;
    const TextContext& m_context;
    LogTableBuilder m_logTable;
    CellSplitter::LineSupplier m_readNextLine;
    HeadingBuffer m_headings;
    TruncationDetector m_truncationDetector;

    std::optional<RowClassifier> m_rowClassifier;
    std::vector<ImplicitColumn> m_implicitColumns;
    std::vector<std::string_view> m_cells;
    RowGap m_gap = RowGap::None;
    bool m_hasBlankLine = false;
    qint64 m_lastRowLine = 0;
    qint64 m_skippedLine = 0;
    bool m_hasReportedSkippedLine = false;
    bool m_hasReportedDetachedRow = false;

    bool m_hasTable = false;
    bool m_hasSearched = false;
    bool m_isEmbeddedInText = false;
    qint64 m_textLineCount = 0;
    qint64 m_searchedBytes = 0;
    std::optional<TableLayout> m_fallbackLayout;
    HeaderConfidence m_fallbackConfidence = HeaderConfidence::None;
};

} // namespace

void scanText(TextInput& input, const ImportOptions& options, TableSink& sink, const TextContext& context)
{
    TextScanner(input, options, sink, context).scan();
}

} // namespace toposcope
