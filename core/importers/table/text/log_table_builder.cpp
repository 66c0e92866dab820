#include "core/importers/table/text/log_table_builder.h"

#include "core/io/csv/row.h"
#include "core/io/limits.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

using Field = LogRecord::Field;

constexpr qint64 maxRecordCount = 2'000'000;
constexpr std::size_t maxLineLength = 4096;
constexpr std::size_t maxGroupCount = 100;

bool isProcessKey(const Field& key)
{
    return key.category == TokenCategory::Rank || key.category == TokenCategory::Process ||
           key.category == TokenCategory::Task;
}

bool isWorkerKey(const Field& key)
{
    return isProcessKey(key) || key.category == TokenCategory::Thread ||
           key.category == TokenCategory::Worker;
}

} // namespace

void LogTableBuilder::completeKeys(LogRecord& logRecord)
{
    std::vector<Field>& keys = logRecord.keys;
    const auto hasKeyCategory = [&](TokenCategory category) {
        return std::ranges::count(keys, category, &Field::category) > 0;
    };
    if (std::ranges::none_of(keys, isWorkerKey) && logRecord.times.empty() && logRecord.rankTag.empty()) {
        if (hasKeyCategory(TokenCategory::Step))
            m_currentStep = *std::ranges::find(keys, TokenCategory::Step, &Field::category);
        QStringList setting;
        for (const std::vector<Field>* fields : {&keys, &logRecord.quantities}) {
            for (const Field& field : *fields) {
                if (field.category == TokenCategory::Run ||
                    m_parser.getNameTokens(field.name).getHeadCategory() == TokenCategory::WorkerCount)
                    setting << decodeInputText(field.name + ' ' + field.value);
            }
        }
        m_currentRun = setting.isEmpty() ? m_currentRun : setting.join(", ").toStdString();
    }
    if (m_fileWorker &&
        std::ranges::none_of(keys,
                             m_parser.getNameTokens(m_fileWorker->name.toStdString()).getHeadCategory() ==
                                     TokenCategory::Thread
                                 ? isWorkerKey
                                 : isProcessKey))
        keys.insert(keys.begin(),
                    {m_fileWorker->name.toStdString(), m_fileWorker->value,
                     m_parser.getNameTokens(m_fileWorker->name.toStdString()).getHeadCategory()});
    else if (!logRecord.rankTag.empty() && std::ranges::none_of(keys, isProcessKey))
        keys.insert(keys.begin(), {"rank", logRecord.rankTag, TokenCategory::Rank});
    else
        logRecord.rankTag.clear();
    // A rank needs to report its host only once.
    const auto rank = std::ranges::find_if(keys, isProcessKey);
    if (const auto node = std::ranges::find(keys, TokenCategory::Node, &Field::category);
        node != keys.end() && rank != keys.end()) {
        m_hostByRank[rank->value] = node->value;
        keys.erase(node);
    }
}

bool LogTableBuilder::addLine(std::string_view text, qint64 line)
{
    if (text.size() > maxLineLength || std::ranges::none_of(text, isDigit) ||
        std::ranges::none_of(text, isLetter))
        return false;
    LogRecord logRecord = m_parser.parse(text);
    completeKeys(logRecord);
    if (logRecord.times.empty() || std::ranges::none_of(logRecord.keys, isWorkerKey))
        return false;
    if (++m_recordCount > maxRecordCount)
        throw ReadError("more log lines with a time than the limit of " + formatInteger(maxRecordCount) +
                            "; write them as a table",
                        line);
    std::string keyNames;
    std::string worker;
    for (const Field& key : logRecord.keys) {
        keyNames += key.name + ' ';
        worker += isWorkerKey(key) ? key.value + ' ' : "";
    }
    if (m_groups.size() >= maxGroupCount && !m_groups.contains(keyNames))
        return false;
    LineGroup& group = m_groups[keyNames];
    group.workers.intern(worker);
    group.isOnlyTagged &= !logRecord.rankTag.empty() && logRecord.keys.size() == 1;
    const bool hasStep = std::ranges::count(logRecord.keys, TokenCategory::Step, &Field::category) > 0;
    group.hasSteps |= hasStep;
    storeRecord(group, logRecord, line);
    if (group.rows.back().line == line)
        group.rows.back().run = m_currentRun;
    if (m_currentStep && !hasStep)
        group.rows.back().step =
            group.rows.back().step.empty() ? m_currentStep->value : group.rows.back().step;
    return true;
}

void LogTableBuilder::storeRecord(LineGroup& group, const LogRecord& logRecord, qint64 line)
{
    std::string key;
    for (const Field& field : logRecord.keys) {
        key += field.value + '\n';
        if (const Index column = group.columns.intern(field.name);
            group.rankColumn == noColumn && isProcessKey(field))
            group.rankColumn = column;
    }
    group.rowsByKey.resize(std::max<std::size_t>(group.rowsByKey.size(), group.keys.intern(key) + 1));
    auto& [rows, useCounts] = group.rowsByKey[group.keys.find(key)];
    // A worker that reports the same timer again gets another row.
    const Index firstTimeColumn = group.columns.intern(logRecord.times.front().name);
    if (firstTimeColumn >= limits::maxColumnCount - 2)
        throw ReadError("more timer names than the limit of " + formatInteger(limits::maxColumnCount), line);
    useCounts.resize(std::max<std::size_t>(useCounts.size(), firstTimeColumn + 1));
    if (useCounts[firstTimeColumn]++ == rows.size()) {
        rows.push_back(static_cast<Index>(group.rows.size()));
        group.rows.push_back({line, {}});
    }
    std::vector<std::string>& cells = group.rows[rows[useCounts[firstTimeColumn] - 1]].cells;
    std::vector<Index> filledColumns;
    for (const std::vector<Field>* fields : {&logRecord.keys, &logRecord.times, &logRecord.quantities}) {
        for (const Field& field : *fields) {
            if (group.columns.size() >= limits::maxColumnCount - 2 &&
                group.columns.find(field.name) == noIndex)
                continue;
            const Index previousColumnCount = group.columns.size();
            Index column = group.columns.intern(field.name);
            if (std::ranges::count(filledColumns, column) > 0)
                column = group.columns.intern(field.name + ' ' + std::to_string(filledColumns.size() + 1));
            if (fields == &logRecord.times &&
                (column >= previousColumnCount || (column == firstTimeColumn && group.rows.size() < 64)))
                group.hasTotalTime |= NameTokens(QString::fromStdString(field.name)).isTotalTimeName();
            filledColumns.push_back(column);
            cells.resize(std::max<std::size_t>(cells.size(), column + 1));
            cells[column] = field.value;
        }
    }
}

/// Returns the group with the most workers. Totals are preferred to steps, because a log may show only some
/// steps.
const LogTableBuilder::LineGroup* LogTableBuilder::findBestGroup() const
{
    const LineGroup* bestGroup = nullptr;
    const auto computeScore = [](const LineGroup& group) {
        return std::tuple(group.workers.size(), !group.hasSteps && group.hasTotalTime, group.rows.size());
    };
    for (const auto& [keyNames, group] : m_groups) {
        // A numeric line prefix can be any counter; a launcher's ranks start at 0.
        const bool hasWorkers =
            m_fileWorker ||
            (group.workers.size() > 1 && (!group.isOnlyTagged || group.workers.find("0 ") != noIndex));
        if (hasWorkers && (!bestGroup || computeScore(group) > computeScore(*bestGroup)))
            bestGroup = &group;
    }
    return bestGroup;
}

void LogTableBuilder::emitTable(TableHeader header, TableSink& sink) const
{
    const LineGroup& group = *findBestGroup();
    const auto findHost = [&](const TableRow& tableRow) {
        return m_hostByRank.find(tableRow.cells[group.rankColumn]);
    };
    const bool hasHosts =
        group.rankColumn != noColumn && std::ranges::all_of(group.rows, [&](const TableRow& tableRow) {
            return findHost(tableRow) != m_hostByRank.end();
        });
    const bool hasSteps = group.rows.size() > group.keys.size() &&
                          std::ranges::none_of(group.rows, &std::string::empty, &TableRow::step);
    const bool hasRuns = group.rows.size() > group.keys.size() &&
                         group.rows.front().run != group.rows.back().run && !group.rows.front().run.empty();
    for (Index column = 0; column < group.columns.size(); ++column)
        header.names << decodeInputText(group.columns[column]);
    header.names +=
        (hasHosts ? QStringList("node") : QStringList()) + (hasSteps ? QStringList("step") : QStringList());
    header.names += hasRuns ? QStringList("run") : QStringList();
    header.separator = ' ';
    header.line = group.rows.front().line;
    header.unit.clear();
    header.isFromLog = true;
    sink.beginTable(header);
    std::vector<std::string_view> cells;
    for (const TableRow& tableRow : group.rows) {
        cells.assign(tableRow.cells.begin(), tableRow.cells.end());
        cells.resize(group.columns.size());
        if (hasHosts)
            cells.emplace_back(findHost(tableRow)->second);
        if (hasSteps)
            cells.emplace_back(tableRow.step);
        if (hasRuns)
            cells.emplace_back(tableRow.run);
        sink.addRow({cells, tableRow.line});
    }
    for (const auto& [keyNames, otherGroup] : m_groups) {
        if (&otherGroup != &group && otherGroup.workers.size() > 1)
            sink.addDiagnostic(
                {Diagnostic::Severity::Note,
                 QString("Line %1 gives a time of another kind, and is left out, as are any like it.")
                     .arg(otherGroup.rows.front().line)});
    }
}

} // namespace toposcope
