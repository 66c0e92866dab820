#include "core/report/writers/json_writer.h"

#include "core/report/writers/output_file.h"

#include <QJsonDocument>
#include <array>
#include <ranges>

namespace toposcope {
namespace {

constexpr int schemaVersion = 1;

} // namespace

QJsonValue createIdJson(const Run& run, Id id)
{
    return id >= 0 ? QJsonValue(qint64{id}) : QJsonValue(run.formatId(id));
}

QJsonObject createThreadJson(const Run& run, Index thread)
{
    const Index process = run.processByThread[thread];
    QJsonObject object;
    object.insert(QLatin1String("node"), run.nodeNames[run.nodeByProcess[process]]);
    object.insert(QLatin1String("pid"), createIdJson(run, run.pids[process]));
    object.insert(QLatin1String("tid"), createIdJson(run, run.tids[thread]));
    return object;
}

QJsonArray createThreadsJson(const Run& run, std::span<const Index> threads)
{
    return createJsonArray(threads, [&](Index thread) { return createThreadJson(run, thread); });
}

QJsonArray createTableJson(const Table& table)
{
    return createJsonArray(table.rows, [&](const Table::Row& row) {
        QJsonObject object;
        for (const auto& [column, cell] : std::views::zip(table.columns, row.cells))
            object.insert(column.key, cell.toJson());
        return object;
    });
}

QJsonArray createDiagnosticsJson(const Diagnostics& diagnostics)
{
    static constexpr std::array severityKeys = {"note", "warning", "data_loss"};
    return createJsonArray(diagnostics, [](const Diagnostic& diagnostic) {
        return QJsonObject{{"severity", severityKeys.at(static_cast<std::size_t>(diagnostic.severity))},
                           {"message", diagnostic.message}};
    });
}

QByteArray serializeJson(QJsonObject document)
{
    document.insert("schema", schemaVersion);
    return QJsonDocument(document).toJson();
}

void writeJsonRuns(QIODevice& output, std::size_t runCount,
                   const std::function<QJsonObject(std::size_t)>& createRunObject,
                   const QJsonObject& extraFields)
{
    const QByteArray indentedNewline = "\n        ";
    writeAll(output, "{\n    \"runs\": [");
    for (std::size_t i = 0; i < runCount; ++i)
        writeAll(output,
                 (i > 0 ? ',' + indentedNewline : indentedNewline) +
                     QJsonDocument(createRunObject(i)).toJson().trimmed().replace('\n', indentedNewline));
    writeAll(output, "\n    ]," + serializeJson(extraFields).mid(1));
}

} // namespace toposcope
