#include "core/report/writers/function_writer.h"

#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/function_text.h"
#include "core/report/tables/function_tables.h"
#include "core/report/writers/json_writer.h"
#include "core/report/writers/terminal_text.h"

#include <algorithm>

namespace toposcope {
namespace {

/// Returns the first `maxCount` of `frameIds`, with the columns `keys`.
Table createFrameTable(const Run& run, std::span<const FrameBalance> balances,
                       std::span<const Index> frameIds, std::size_t maxCount, const QStringList& keys)
{
    return createTable(
        selectColumns(defineFrameColumns(), keys),
        createFrameRecords(run, balances, frameIds.first(std::min(frameIds.size(), maxCount))));
}

} // namespace

double roundSeconds(double seconds)
{
    return QString::number(seconds, 'g', profileDigitCount).toDouble();
}

QJsonObject createFunctionsJson(const Analysis& analysis, std::size_t maxCount)
{
    const Run& run = *analysis.run;
    const FlatProfile emptyProfile;
    const FlatProfile& profile = run.profile ? *run.profile : emptyProfile;
    const std::vector<FrameBalance> balances = computeFrameBalances(analysis);
    const auto createFramesJson = [&](const std::vector<Index>& frameIds, const QString& extraKey) {
        return createTableJson(createFrameTable(run, balances, frameIds, maxCount,
                                                {"name", "module", "source", "waiting", "mean_s", "max_s",
                                                 "imbalance_s", "total_s", "notable", "busiest", extraKey}));
    };
    std::vector<Index> estimatedThreads;
    std::vector<Index> missingThreads;
    for (Index thread = 0; thread < profile.sourceThreads.size(); ++thread) {
        if (!profile.isMeasured(thread))
            (profile.hasProfile(thread) ? estimatedThreads : missingThreads).push_back(thread);
    }
    return {{"name", run.name},
            {"functions", createFramesJson(rankFunctions(profile, balances), "callers")},
            {"loops", createFramesJson(rankLoops(profile, balances), "function")},
            {"borrowed_profiles", createThreadsJson(run, estimatedThreads)},
            {"missing_profiles", createThreadsJson(run, missingThreads)},
            {"diagnostics", createDiagnosticsJson(collectDiagnostics(run))},
            {"notes", QJsonArray::fromStringList(run.profile ? createProfileNotes(profile)
                                                             : QStringList(getNoProfileMessage()))}};
}

QString formatFunctionsText(const Analysis& analysis, std::size_t maxCount)
{
    const Run& run = *analysis.run;
    const QString diagnosticsText = formatDiagnostics(collectDiagnostics(run));
    if (!run.profile)
        return wrapText(getNoProfileMessage()) + diagnosticsText;
    const std::vector<FrameBalance> balances = computeFrameBalances(analysis);
    return wrapText(formatFunctionsHeadline(run, balances)) + diagnosticsText +
           formatNotes(createProfileNotes(*run.profile)) +
           formatTable(createFunctionTable(run, balances, false, maxCount)) +
           formatTable(createFunctionTable(run, balances, true, maxCount / 3 + 1));
}

void writeFunctionsCsv(CsvWriter& csv, const Analysis& analysis, std::size_t maxCount)
{
    const Run& run = *analysis.run;
    const std::vector<FrameBalance> balances = computeFrameBalances(analysis);
    for (const auto rankFrames : {rankFunctions, rankLoops})
        csv.writeTable(createFrameTable(
            run, balances, run.profile ? rankFrames(*run.profile, balances) : std::vector<Index>(), maxCount,
            {"run", "kind", "function", "module", "source", "waiting", "mean_s", "max_s", "imbalance_s",
             "busiest_node", "busiest_process", "busiest_thread"}));
}

} // namespace toposcope
