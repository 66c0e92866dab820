#include "core/report/tables/function_tables.h"
#include "core/report/messages/function_text.h"
#include "core/report/writers/json_writer.h"
#include "core/util/format.h"

#include <map>
#include <ranges>

namespace toposcope {

namespace {

QString getFunctionName(const FrameRecord& record)
{
    return record.run->profile->getEnclosingFunction(*record.frame).name;
}

/// A loop with a source location is named only "loop", because the next column shows the location.
QString formatNestedName(const FrameRecord& record)
{
    const Frame& frame = *record.frame;
    return frame.isLoop() ? "↳ " + (frame.source.file.isEmpty() ? formatFrameName(frame) : "loop")
                          : formatFrameName(frame);
}

QJsonValue createCallersJson(const FrameRecord& record)
{
    return createJsonArray(record.frame->callers, [&](const Frame::Caller& caller) {
        return QJsonObject{{"name", record.run->profile->frames[caller.frameId].name},
                           {"total_s", caller.seconds}};
    });
}

ColumnDefinitions<FrameRecord> defineFrameIdentityColumns()
{
    return {
        {{"run"}, [](const FrameRecord& record) { return record.run->name; }},
        {{"kind"}, [](const FrameRecord& record) { return record.frame->isLoop() ? "loop" : "function"; }},
        {{"name"}, [](const FrameRecord& record) { return record.frame->name; }},
        {{"function"}, getFunctionName},
        {{"short_name",
          "Function",
          {},
          "A function's time holds its loops but not its callees. A loop's does not hold its inner loops."},
         [](const FrameRecord& record) { return formatFrameName(*record.frame); }},
        {{"nested_name", "Function"}, formatNestedName},
        {{"changed_name", "Function, per thread", {}, "Functions are matched by name."},
         [](const FrameRecord& record) { return formatFrameNameWithActivity(*record.frame); }},
        {{"module", "Module"}, [](const FrameRecord& record) { return record.frame->module; }},
        {{"source"},
         [](const FrameRecord& record) {
             const QString source = record.frame->source.toString();
             return source.isEmpty() ? QJsonValue() : source;
         }},
        {{"short_source", "Source"},
         [](const FrameRecord& record) { return formatShortSource(record.frame->source); }},
        {{"source_or_module", "Where"},
         [](const FrameRecord& record) {
             return record.frame->source.file.isEmpty() ? record.frame->module
                                                        : formatShortSource(record.frame->source);
         }},
        {{"waiting"}, [](const FrameRecord& record) { return isWaiting(record.frame->activity); }},
        {{"callers"}, createCallersJson},
    };
}

ColumnDefinitions<FrameRecord> defineFrameTimeColumns(int decimals)
{
    const CellFormat time{.type = CellFormat::Type::Number, .decimals = decimals};
    const CellFormat signedTime{.type = CellFormat::Type::Number, .decimals = decimals, .isSigned = true};
    const CellFormat profileTime{
        .type = CellFormat::Type::Number, .decimals = decimals, .significantDigits = profileDigitCount};
    return {
        {{"mean_s", "Mean (s)", profileTime,
          "Over the compute threads with a profile, with zero for those that never ran it."},
         [](const FrameRecord& record) { return record.balance->mean; }},
        {{"max_s", "Max (s)", profileTime, "The time of the busiest thread."},
         [](const FrameRecord& record) { return record.balance->max; }},
        {{"imbalance_s", "Imbalance (s)", profileTime,
          "The most by which a worker exceeds the mean of the workers that run the same code. Grey figures "
          "are "
          "too small to matter, or within noise."},
         [](const FrameRecord& record) { return record.balance->imbalance; }},
        {{"total_s", "Total (s)", profileTime},
         [](const FrameRecord& record) { return record.balance->total; }},
        {{"notable"}, [](const FrameRecord& record) { return record.balance->isSignificant; }},
        {{"before", "Before (s)", time, "The mean over the workers of the earlier run."},
         [](const FrameRecord& record) { return record.change->beforeSeconds; }},
        {{"after", "After (s)", time, "The mean over the workers of the later run."},
         [](const FrameRecord& record) { return record.change->afterSeconds; }},
        {{"change", "Change (s)", signedTime,
          "After minus before. Grey figures are too small to mean anything."},
         [](const FrameRecord& record) { return record.change->getDeltaSeconds(); }},
    };
}

ColumnDefinitions<FrameRecord> defineMaxThreadColumns()
{
    const auto formatName = [](const FrameRecord& record) {
        return formatThreadName(*record.run, record.maxThread);
    };
    const auto defineColumn = [](const QString& key, TableCell (*getValue)(const Run&, Index)) {
        return ColumnDefinition<FrameRecord>{{key}, [getValue](const FrameRecord& record) {
                                                 return record.maxThread == noIndex
                                                            ? TableCell(QJsonValue())
                                                            : getValue(*record.run, record.maxThread);
                                             }};
    };
    return {
        {{"busiest_name",
          "Busiest",
          {},
          "The thread with the most time, among those whose profile is their own."},
         formatName},
        {{"most_changed_name",
          "Most changed",
          {},
          "Among the threads whose profiles are their own in both runs."},
         formatName},
        defineColumn("busiest",
                     [](const Run& run, Index thread) {
                         return TableCell(QJsonValue(createThreadJson(run, thread)));
                     }),
        defineColumn(
            "busiest_node",
            [](const Run& run, Index thread) { return TableCell(run.nodeNames[run.getThreadNode(thread)]); }),
        defineColumn("busiest_process",
                     [](const Run& run, Index thread) {
                         return TableCell(run.formatId(run.pids[run.processByThread[thread]]));
                     }),
        defineColumn("busiest_thread",
                     [](const Run& run, Index thread) { return TableCell(run.formatId(run.tids[thread])); }),
    };
}

} // namespace

ColumnDefinitions<FrameRecord> defineFrameColumns(int decimals)
{
    ColumnDefinitions<FrameRecord> columns = defineFrameIdentityColumns();
    columns.append_range(defineFrameTimeColumns(decimals));
    columns.append_range(defineMaxThreadColumns());
    return columns;
}

std::vector<FrameRecord> createFrameRecords(const Run& run, std::span<const FrameBalance> balances,
                                            std::span<const Index> frameIds)
{
    const auto createRecord = [&](Index frameId) {
        return FrameRecord{&run.profile->frames[frameId], &run, &balances[frameId], nullptr,
                           balances[frameId].busiestThread};
    };
    return frameIds | std::views::transform(createRecord) | std::ranges::to<std::vector>();
}

FrameRecord createChangeRecord(const FunctionChange& change)
{
    return {.frame = &change.function, .change = &change};
}

Table createFunctionTable(const Run& run, std::span<const FrameBalance> balances, bool selectsWaiting,
                          std::size_t maxFunctionCount)
{
    const FlatProfile& profile = *run.profile;
    std::vector<Index> functions = rankFunctions(profile, balances);
    std::erase_if(functions,
                  [&](Index frame) { return isWaiting(profile.frames[frame].activity) != selectsWaiting; });
    functions.resize(std::min(functions.size(), maxFunctionCount));

    auto loops = selectMainLoops(profile, balances);
    std::vector<Index> frameIds;
    double maxSeconds = 0;
    for (const Index function : functions) {
        frameIds.push_back(function);
        frameIds.append_range(loops[function]);
        maxSeconds = std::max(maxSeconds, balances[function].max);
    }
    Table table = createTable(
        selectColumns(defineFrameColumns(selectDecimalCount(maxSeconds / 10)),
                      {"nested_name", "source_or_module", "busiest_name", "mean_s", "max_s", "imbalance_s"}),
        createFrameRecords(run, balances, frameIds));
    if (selectsWaiting)
        table.columns.front().title = "Waiting in";
    return table;
}

Table createTopFunctionsTable(const Analysis& analysis, std::size_t maxFunctionCount)
{
    return analysis.run->profile
               ? createFunctionTable(*analysis.run, computeFrameBalances(analysis), false, maxFunctionCount)
               : Table();
}

Table createFunctionChangesTable(std::span<const FunctionChange> changes)
{
    constexpr std::size_t maxRowCount = 10;
    const int decimals =
        changes.empty() ? 0 : selectDecimalCount(std::abs(changes.front().getDeltaSeconds()));
    Table table = createTable(
        selectColumns(defineFrameColumns(decimals), {"changed_name", "module", "before", "after", "change"}),
        changes | std::views::take(maxRowCount) | std::views::transform(createChangeRecord));
    for (const auto& [row, change] : std::views::zip(table.rows, changes)) {
        row.description = change.function.name;
        row.improvement = change.getDeltaSeconds() < 0 ? 1 : -1;
    }
    return table;
}

} // namespace toposcope
