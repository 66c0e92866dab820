#include "core/report/writers/explanation_writer.h"

#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/explanation_text.h"
#include "core/report/tables/explanation_tables.h"
#include "core/report/writers/json_writer.h"
#include "core/report/writers/terminal_text.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

/// Returns the TID from which the function profile originates, for an `element` with one thread; else null.
QJsonValue createProfileOriginJson(const Run& run, TopologyElement element)
{
    const IndexRange threads = run.getElementThreads(element);
    if (!run.profile || threads.size() != 1 || !run.profile->hasProfile(threads.first))
        return {};
    return createIdJson(run, run.tids[run.profile->sourceThreads[threads.first]]);
}

} // namespace

QJsonObject createExplanationJson(const Analysis& analysis, const Explanation& explanation)
{
    const Run& run = *analysis.run;
    const auto createRecordsJson = [](const auto& columns, const QStringList& keys, const auto& records) {
        return createTableJson(createTable(selectColumns(columns, keys), records));
    };
    QJsonObject location = createThreadJson(run, run.getElementThreads(explanation.element).first);
    if (explanation.element.level < Level::Thread)
        location["tid"] = QJsonValue::Null;
    if (explanation.element.level < Level::Process)
        location["pid"] = QJsonValue::Null;
    return {
        {"run", run.name},
        {"node", location["node"]},
        {"pid", location["pid"]},
        {"tid", location["tid"]},
        {"summary", formatExplanationSummary(analysis, explanation)},
        {"figures",
         createRecordsJson(defineMetricComparisonColumns(explanation),
                           {"name", "unit", "value", "peers_median", "excess"}, explanation.metrics)},
        {"categories",
         createRecordsJson(defineCategoryComparisonColumns(explanation),
                           {"name", "unit", "time_s", "peers_median_s", "excess_s"}, explanation.categories)},
        {"functions", createRecordsJson(defineFunctionComparisonColumns(explanation),
                                        {"name", "module", "waiting", "time_s", "peers_median_s", "excess_s"},
                                        explanation.functions)},
        {"cpus",
         createJsonArray(explanation.cpus, [](const Explanation::CpuUsage& cpu) { return cpu.number; })},
        {"cpu_use",
         createRecordsJson(defineCpuColumns(run), {"cpu", "share", "shared_with"}, explanation.cpus)},
        {"profile_of", createProfileOriginJson(run, explanation.element)},
        {"profile_borrowed", explanation.elementCoverage.estimatedCount > 0},
        {"diagnostics", createDiagnosticsJson(collectDiagnostics(run))},
        {"notes", QJsonArray::fromStringList(createExplanationNotes(run, explanation))}};
}

QString formatExplanationText(const Analysis& analysis, const Explanation& explanation,
                              std::size_t maxFunctionCount)
{
    const Run& run = *analysis.run;
    QString functionsText =
        formatTable(createFunctionComparisonTable(selectMainFunctions(explanation, maxFunctionCount)));
    if (explanation.functions.size() > maxFunctionCount)
        functionsText += "  and " +
                         formatInteger(static_cast<qint64>(explanation.functions.size() - maxFunctionCount)) +
                         " more, which --top or --json lists\n";
    return wrapText(formatExplanationSummary(analysis, explanation)) +
           formatDiagnostics(collectDiagnostics(run)) +
           formatNotes(createExplanationNotes(run, explanation)) + functionsText +
           formatTable(createCategoriesTable(explanation)) + formatTable(createMetricsTable(explanation)) +
           formatTable(createCpuTable(run, explanation));
}

} // namespace toposcope
