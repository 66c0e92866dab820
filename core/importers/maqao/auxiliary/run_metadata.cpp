#include "core/importers/maqao/auxiliary/run_metadata.h"

#include "core/importers/common/placement_builder.h"
#include "core/importers/maqao/report_files.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/row.h"
#include "core/io/html/tag_scanner.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <QRegularExpression>

#include <cmath>
#include <ranges>

namespace toposcope {
namespace {

bool isRequiredKey(const QString& key)
{
    using namespace index_key;
    static const QStringList keys = {totalTime, version, cpuModel,       architecture,  microArchitecture,
                                     cores,     sockets, coresPerSocket, hyperthreading};
    return keys.contains(key);
}

/// Parses the index page. Its tables have no header row; a row has a key and one value per run, or two such
/// groups.
class IndexPageReader {
public:
    explicit IndexPageReader(TextInput& input)
    {
        input.setRowDeadline(limits::maxPageBytesBetweenRows);
        TagScanner scanner(input);
        for (Token token = scanner.readToken(); token.kind != Token::Kind::End; token = scanner.readToken()) {
            if (token.kind != Token::Kind::Text)
                handleTag(token);
            else if (std::ssize(m_text) < limits::maxCellBytes)
                appendDecoded(m_text, token.text);
        }
        scanner.checkPageClosed();
    }

    QString title;
    QString versionInHeading;
    QHash<QString, QStringList> valuesByKey;
    QStringList filterNotes;

private:
    void handleTag(const Token& token)
    {
        const bool isClosingTag = token.kind == Token::Kind::Close;
        switch (token.tag) {
        case getTagId("title"):
        case getTagId("h1"):
        case getTagId("h2"):
        case getTagId("h3"):
            return isClosingTag ? addHeading(takeText()) : m_text.clear();
        case getTagId("li"):
            return isClosingTag && m_isInFilterSection ? addFilterNote(takeText()) : m_text.clear();
        case getTagId("td"):
        case getTagId("th"):
            return isClosingTag ? addCell(takeText()) : m_text.clear();
        case getTagId("tr"):
            return m_key.clear();
        default:
            return;
        }
    }

    QString takeText()
    {
        std::ranges::replace(m_text, '\n', ' ');
        return decodeInputText(std::exchange(m_text, {})).simplified();
    }

    void addHeading(const QString& text)
    {
        static const QRegularExpression pageTitlePattern("^OV - (.+) - Global$");
        static const QRegularExpression versionPattern(R"( - MAQAO (\d[\w.-]{0,30})$)");
        m_isInFilterSection = text.endsWith("Filter Information");
        if (const auto match = pageTitlePattern.match(text); match.hasMatch())
            title = match.captured(1);
        if (const auto match = versionPattern.match(text); match.hasMatch())
            versionInHeading = match.captured(1);
    }

    void addFilterNote(const QString& text)
    {
        constexpr qsizetype maxNoteLength = 300;
        if (text.contains("thread", Qt::CaseInsensitive) && filterNotes.isEmpty())
            filterNotes << "MAQAO: " + text.section(". ", 0, 0, QString::SectionIncludeTrailingSep)
                                           .left(maxNoteLength)
                                           .trimmed();
    }

    void addCell(const QString& text)
    {
        static const QRegularExpression referencePattern(R"(^same as r(\d+)$)");
        if (isRequiredKey(text)) {
            m_key = valuesByKey.contains(text) ? QString() : text;
            return;
        }
        if (m_key.isEmpty() || valuesByKey[m_key].size() >= limits::maxRunCount)
            return;
        QStringList& values = valuesByKey[m_key];
        const auto referenceMatch = referencePattern.match(text);
        values << (referenceMatch.hasMatch()
                       ? values.value(resolveRunReference(referenceMatch.captured(1).toInt(), values))
                       : text);
    }

    /// Converts the `number` of "same as rN" to a run index. Some versions count from r1, which the second
    /// run reveals: it can refer only to the first.
    qsizetype resolveRunReference(int number, const QStringList& values)
    {
        m_isOneBased = m_isOneBased || number == values.size();
        return number - (m_isOneBased ? 1 : 0);
    }

    std::string m_text;
    QString m_key;
    bool m_isInFilterSection = false;
    bool m_isOneBased = false;
};

/// Stores only allow-listed keys, because these files also contain the user's directories and commands.
void storeKnownVariable(MetadataMap& metadata, std::string_view key, std::string_view value)
{
    static const QStringList keys = {"time",          "filtered_threads_count", "sampling_rate",
                                     "maqao_version", "cpui_model_name",        "cpui_cpu_cores",
                                     "sockets",       "cores_per_socket",       "threads_per_core"};
    if (const QString name = decodeInputText(key); keys.contains(name))
        metadata.insert(name, decodeInputText(value).simplified());
}

/// Reads either (name, value) rows, or one row of names and one row of values.
void readCsvMetadata(TextInput& input, MetadataMap& metadata)
{
    std::vector<std::string> names;
    const auto readHeader = [&](const Row& row) { names.assign(row.cells.begin(), row.cells.end()); };
    bool hasRows = false;
    readCsv(input, readHeader, [&](const Row& row) {
        hasRows = true;
        const bool isNameValueRow = names.front() == "metric";
        // Every complete row ends with a separator.
        if (input.isLastLineUnterminated() && (!row.cells.back().empty() || row.cells.size() < names.size()))
            throw ReadError("the file is cut short: its last row is incomplete", row.line);
        if (isNameValueRow)
            return storeKnownVariable(metadata, row[0], row[1]);
        for (const auto& [name, value] : std::views::zip(names, row.cells))
            storeKnownVariable(metadata, name, value);
    });
    if (!hasRows)
        throw ReadError("the file is cut short: it has a header but no rows");
}

std::string_view stripLuaSyntax(std::string_view text)
{
    constexpr std::string_view syntaxCharacters = " \t\"[];,";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(syntaxCharacters)));
    return text.substr(0, text.find_last_not_of(syntaxCharacters) + 1);
}

/// Parses assignments such as `a.b.name = "value"` and `["name"] = 1;`, one per line. No Lua code is
/// executed.
void readLuaMetadata(TextInput& input, MetadataMap& metadata)
{
    bool isInTable = false;
    while (const auto line = input.readTerminatedLine()) {
        isInTable = line->starts_with("Table:new({") || (isInTable && !line->starts_with("})"));
        const std::size_t equalsOffset = line->find('=');
        if (equalsOffset == noColumn)
            continue;
        const std::string_view name = stripLuaSyntax(line->substr(0, equalsOffset));
        storeKnownVariable(metadata, name.substr(name.rfind('.') + 1),
                           stripLuaSyntax(line->substr(equalsOffset + 1)));
    }
    if (isInTable)
        throw ReadError("the file is cut short: it ends inside a Lua table");
}

double parsePositiveNumber(const QString& text)
{
    const double value = text.toDouble();
    return std::isfinite(value) && value > 0 ? value : noValue;
}

/// Prefers the page's value if the unrounded one disagrees, because the page was generated together with the
/// topology.
void applyWallTime(ReportRun& run)
{
    constexpr double roundingTolerance = 0.0051;
    const double roundedSeconds = parsePositiveNumber(run.indexPageValues.value(index_key::totalTime));
    const double exactSeconds = parsePositiveNumber(run.variables.value("time"));
    const double wallSeconds =
        std::isnan(exactSeconds) || std::abs(exactSeconds - roundedSeconds) > roundingTolerance
            ? roundedSeconds
            : exactSeconds;
    const double maxActiveSeconds = run.run.getActiveTime().computeMaximum(run.run.getThreads());
    if (wallSeconds < 0.9 * maxActiveSeconds - 0.05) {
        run.run.diagnostics.addDataLoss(
            QString("Left out the total time of %1: it is of another run, as a thread has %2.")
                .arg(formatSeconds(wallSeconds), formatSeconds(maxActiveSeconds)));
    } else {
        run.run.wallTime = wallSeconds;
    }
}

/// Derives sampling periods from `sampleCounts`. Old versions sample some threads at one fifth of the rate,
/// regardless of the option.
void deriveSamplingPeriods(Run& run, const std::vector<float>& sampleCounts)
{
    const Column& activeTime = run.getActiveTime();
    const auto maxSampleThread =
        static_cast<Index>(std::ranges::max_element(sampleCounts) - sampleCounts.begin());
    constexpr float minSampleCount = 20;
    Measurement& measurement = run.measurement;
    if (sampleCounts[maxSampleThread] >= minSampleCount && activeTime[maxSampleThread] > 0) {
        measurement.samplingPeriod = activeTime[maxSampleThread] / sampleCounts[maxSampleThread];
        measurement.isSamplingPeriodAssumed = false;
    }
    for (const Index thread : run.getThreads()) {
        const double expectedSeconds = sampleCounts[thread] * measurement.samplingPeriod;
        if (sampleCounts[thread] < 1 ||
            std::abs(activeTime[thread] - expectedSeconds) <= 0.1 * expectedSeconds + measurement.resolution)
            continue;
        measurement.samplingPeriodByThread.resize(run.getThreadCount(),
                                                  static_cast<float>(measurement.samplingPeriod));
        measurement.samplingPeriodByThread[thread] =
            static_cast<float>(std::max(activeTime[thread], measurement.resolution) / sampleCounts[thread]);
    }
}

void applyMeasurement(ReportRun& run)
{
    Measurement& measurement = run.run.measurement;
    const QString version =
        run.variables.value("maqao_version", run.indexPageValues.value(index_key::version));
    if (!version.isEmpty())
        measurement.tool += ' ' + version.left(32);
    // A rate of 0 selects the default.
    measurement.isSamplingPeriodAssumed = !run.variables.contains("sampling_rate");
    if (const double rate = parsePositiveNumber(run.variables.value("sampling_rate")); rate >= 1)
        measurement.samplingPeriod = 1 / rate;
    if (!run.sampleCounts.empty())
        deriveSamplingPeriods(run.run, run.sampleCounts);
}

int getCountValue(const ReportRun& run, const QString& variable, const QString& indexKey = {})
{
    constexpr int maxCount = 4096;
    const int count = run.variables.value(variable, run.indexPageValues.value(indexKey)).toInt();
    return count > 0 && count <= maxCount ? count : 0;
}

int inferThreadsPerCore(const ReportRun& run)
{
    const QString hyperthreading = run.indexPageValues.value(index_key::hyperthreading);
    if (const int declaredCount = getCountValue(run, "threads_per_core");
        declaredCount > 0 || hyperthreading != u"on")
        return declaredCount > 0 ? declaredCount : hyperthreading == u"off";
    if (run.indexPageValues.value(index_key::microArchitecture).startsWith("KNIGHTS"))
        return 4;
    return run.indexPageValues.value(index_key::architecture) == u"x86_64" ? 2 : 0;
}

void applyHardwareTopology(ReportRun& run)
{
    HardwareTopology& hardware = run.run.hardware;
    hardware.cpuModel =
        run.variables.value("cpui_model_name", run.indexPageValues.value(index_key::cpuModel));
    hardware.socketCount = getCountValue(run, "sockets", index_key::sockets);
    hardware.coresPerSocket = getCountValue(run, "cores_per_socket", index_key::coresPerSocket);
    if (hardware.coresPerSocket == 0)
        hardware.coresPerSocket = getCountValue(run, "cpui_cpu_cores", index_key::cores);
    hardware.coreCount = hardware.coresPerSocket * std::max(hardware.socketCount, 1);
    if (hardware.hardwareThreadCount == 0 && hardware.socketCount > 0)
        hardware.hardwareThreadCount = hardware.coreCount * std::min(inferThreadsPerCore(run), 16);
    // No node has more CPUs than there are CPU numbers, so such counts are corrupt.
    if (std::max(hardware.coreCount, hardware.hardwareThreadCount) > PlacementBuilder::maxCpuNumber + 1)
        hardware.socketCount = hardware.coresPerSocket = hardware.coreCount = hardware.hardwareThreadCount =
            0;
}

void addRunWarnings(ReportRun& run)
{
    Diagnostics& diagnostics = run.run.diagnostics;
    if (const int filteredThreadCount = run.variables.value("filtered_threads_count").toInt();
        filteredThreadCount > 0)
        diagnostics.addWarning("MAQAO left " + formatCount(filteredThreadCount, "short thread") +
                               " out of the report.");
    // ONE View's own minimum, which only its newer summaries state.
    constexpr double minProfiledSeconds = 10;
    const double maxActiveSeconds = run.run.getActiveTime().computeMaximum(run.run.getThreads());
    if (maxActiveSeconds < minProfiledSeconds && !run.run.measurement.isSamplingPeriodAssumed) {
        diagnostics.addWarning(
            QString("The longest thread was sampled for only %1. MAQAO asks for 10 s, so small times "
                    "of functions and loops are rough.")
                .arg(formatSeconds(maxActiveSeconds)));
    }
}

} // namespace

void readIndexPage(TextInput& input, const QString& title, ReportRuns runs)
{
    const IndexPageReader page(input);
    if (!title.isEmpty() && !page.title.isEmpty() && page.title != title)
        throw ReadError("it belongs to another report, " +
                        quoteExcerpt(stripDirectories(page.title).toStdString()));
    for (ReportRun& run : runs) {
        run.indexPageValues[index_key::version] = page.versionInHeading;
        for (auto row = page.valuesByKey.begin(); row != page.valuesByKey.end(); ++row)
            run.indexPageValues[row.key()] = row->value(run.runIndex);
        if (runs.size() == 1)
            run.run.diagnostics.addAll(Diagnostic::Severity::Warning, page.filterNotes);
    }
}

void requestRunMetadata(AuxiliaryFiles& files, const QString& title, ReportRuns runs)
{
    files.requestFile(files.findPage("index.html"), runs,
                      [=](TextInput& input) { readIndexPage(input, title, runs); });
    for (ReportRun& run : runs) {
        const auto readCsvVariables = [&run](TextInput& input) { readCsvMetadata(input, run.variables); };
        const auto readLuaVariables = [&run](TextInput& input) { readLuaMetadata(input, run.variables); };
        files.requestFile(files.findRunFile(run.runIndex, "expert_run.csv"), run, readCsvVariables);
        files.requestFile(files.findRunFile(run.runIndex, "local_vars.csv"), run, readCsvVariables);
        files.requestFile(files.findRunFile(run.runIndex, "local_vars.txt"), run, readLuaVariables);
        files.requestFile(files.findRunFile(run.runIndex, "time.lua"), run, readLuaVariables);
        files.requestFile(files.findRawFile(run.runIndex, "options.lua"), run, readLuaVariables);
    }
}

void applyRunMetadata(ReportRun& run)
{
    applyWallTime(run);
    applyMeasurement(run);
    applyHardwareTopology(run);
    addRunWarnings(run);
}

} // namespace toposcope
