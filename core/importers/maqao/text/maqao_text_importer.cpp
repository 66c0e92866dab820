#include "core/importers/maqao/text/maqao_text_importer.h"

#include "core/importers/maqao/run_settings.h"
#include "core/importers/maqao/text/text_table.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QBuffer>

namespace toposcope {
namespace {

/// Returns the non-table line `text` without spreadsheet quoting and padding, and without Markdown bold
/// markers.
QString normalizeTextLine(std::string_view text, char separator)
{
    QString line;
    if (separator != ' ' && (text.starts_with('"') || text.ends_with(separator))) {
        CellSplitter splitter(separator);
        QStringList cells;
        for (const std::string_view cell : splitter.split(text, 0)) {
            if (!cell.empty())
                cells << decodeInputText(cell);
        }
        line = cells.join(separator == '\t' ? ' ' : separator);
    }
    if (line.isEmpty())
        line = decodeInputText(QByteArray(text.data(), std::ssize(text)).replace('\t', ' ').toStdString());
    return line.replace(QChar::Nbsp, ' ')
        .replace(":**", ":")
        .remove(" **")
        .remove(0, line.startsWith("**") ? 2 : 0)
        .trimmed();
}

class TextReader {
public:
    TextReader(TextInput& input, ResourceLimiter& limiter) : m_input(input), m_limiter(limiter) {}

    Report read()
    {
        for (qint64 line = 1; const auto text = m_input.readLine(); ++line) {
            if (m_table && m_table->addLine(*text, line))
                handleTableRow(*text, line);
            else
                addNonTableLine(*text, line);
        }
        if (!m_table)
            throw ReadError("the text has no topology table; open the table before you copy the page", 1);
        finishTable();
        parseNonTableLines();
        addDiagnostics();
        m_report.title = m_preamble.getTitle();
        return std::move(m_report);
    }

private:
    void handleTableRow(std::string_view text, qint64 line)
    {
        m_nonTableLines.clear();
        m_input.setRowDeadline(limits::maxTextBytesBetweenRows);
        m_truncationDetector.observeRow(text, m_table->getSeparator(), m_input.isLastLineUnterminated(),
                                        line);
    }

    void addNonTableLine(std::string_view text, qint64 line)
    {
        if (text.find_first_not_of(" \t,;\"") == noColumn)
            return;
        if (const std::optional<TextLayout> layout = detectLayout(text, line))
            return beginTable(*layout);
        if (std::ssize(m_nonTableLines) >= limits::maxLinesBetweenRows)
            throw ReadError(
                "no table row within the limit of " + formatCount(limits::maxLinesBetweenRows, "line"), line);
        m_nonTableLines.emplace_back(text);
    }

    void beginTable(const TextLayout& layout)
    {
        finishTable();
        m_table = std::make_unique<TextTableReader>(layout, m_limiter);
        parseNonTableLines();
        m_preamble.transferToRun(m_runMetadata);
    }

    void parseNonTableLines()
    {
        for (const std::string& text : std::exchange(m_nonTableLines, {})) {
            const QString line = normalizeTextLine(text, m_table->getSeparator());
            m_preamble.addHeading(line);
            for (Setting& setting : splitSettings(line))
                m_preamble.addSetting(std::move(setting));
        }
    }

    void finishTable()
    {
        if (!m_table)
            return;
        Run& run = m_report.runs.emplace_back(m_table->finish());
        run.name = m_runMetadata.name;
        run.settings = m_runMetadata.settings;
        run.launch = m_runMetadata.launch;
    }

    void addDiagnostics()
    {
        if (const std::optional<QString> message = m_truncationDetector.getMessage())
            m_report.runs.back().diagnostics.addDataLoss(*message);
        if (const int missingTableCount = m_preamble.getTablelessRunCount(); missingTableCount > 0) {
            m_report.runs.front().diagnostics.addLostRun(
                "The text names " + formatCount(missingTableCount, "more run") +
                " without a table. Open each run before you copy, or open topology.html.");
        }
    }

    TextInput& m_input;
    ResourceLimiter& m_limiter;
    std::unique_ptr<TextTableReader> m_table;
    std::vector<std::string> m_nonTableLines; ///< the lines since the last row
    RunPreamble m_preamble;
    Run m_runMetadata; ///< name, settings and launch configuration of the current table
    Report m_report;
    TruncationDetector m_truncationDetector;
};

/// A user's table may also have "ID" and "time" columns, but has neither count columns nor a node row.
bool containsTopologyTable(TextInput& input)
{
    bool followsHeader = false;
    while (const auto text = input.readLine()) {
        if (const std::optional<TextLayout> layout = detectLayout(*text, 0)) {
            const Header& header = layout->header;
            if (header.hasColumn({u"observedthreads"}) ||
                (header.hasColumn({u"processes"}) && header.hasColumn({u"threads"})))
                return true;
            followsHeader = true;
        } else if (followsHeader ? text->find("Node ") != noColumn
                                 : text->find(" - Topology") != noColumn && text->find("OV - ") != noColumn) {
            return true;
        }
    }
    return false;
}

class MaqaoTextImporter final : public Importer {
public:
    Info getInfo() const override
    {
        return {"maqao",
                "MAQAO's table as text",
                "copied from the topology page, or downloaded as CSV",
                {"*.txt", "*.csv"}};
    }

    bool canReadFile(const QString& /*path*/, QByteArrayView head) const override
    {
        QBuffer buffer;
        buffer.setData(head.toByteArray());
        buffer.open(QIODevice::ReadOnly);
        Progress progress;
        try {
            TextInput input(buffer, progress);
            return containsTopologyTable(input);
        } catch (const ReadError&) {
            return false; // not a text file
        }
    }

    QStringList findInputPaths(const FileSystem&, const QString&, const QStringList&) const override
    {
        return {};
    }

    Report read(const QString& path, const ImportContext& context) const override
    {
        Report report;
        context.progress.addExpectedBytes(context.fileSystem.getFileSize(path));
        readTextFile(context.fileSystem, path, context.progress,
                     [&](TextInput& input) { report = TextReader(input, context.limiter).read(); });
        report.inputFiles = {path};
        return report;
    }
};

} // namespace

const Importer& getMaqaoTextImporter()
{
    static const MaqaoTextImporter importer;
    return importer;
}

} // namespace toposcope
