#pragma once

#include "core/model/run.h"
#include "core/report/tables/table.h"

#include <QIODevice>
#include <QJsonArray>
#include <QJsonObject>

#include <functional>
#include <span>

namespace toposcope {

// Building blocks of the commands' JSON output. Its keys are a stable interface, described in
// docs/command-line.md. QJsonDocument writes NaN as null, which represents undefined values.

QJsonValue createIdJson(const Run& run, Id id);
QJsonObject createThreadJson(const Run& run, Index thread);
QJsonArray createThreadsJson(const Run& run, std::span<const Index> threads);

/// Returns one object per row of `table`, with the column keys as names.
QJsonArray createTableJson(const Table& table);
QJsonArray createDiagnosticsJson(const Diagnostics& diagnostics);

template <typename Elements, typename Converter>
QJsonArray createJsonArray(const Elements& elements, const Converter& convert)
{
    QJsonArray array;
    for (const auto& element : elements)
        array.append(convert(element));
    return array;
}

template <typename Record>
QJsonObject createRecordJson(const ColumnDefinitions<Record>& columns, const Record& record)
{
    return createTableJson(createTable(columns, std::span(&record, 1))).first().toObject();
}

/// Returns `document` as JSON text, with the schema version added.
QByteArray serializeJson(QJsonObject document);

/// Writes the same as `serializeJson` for `extraFields` plus an array "runs", with only one run's object in
/// memory at a time. Throws WriteError.
void writeJsonRuns(QIODevice& output, std::size_t runCount,
                   const std::function<QJsonObject(std::size_t)>& createRunObject,
                   const QJsonObject& extraFields = {});

} // namespace toposcope
