#include "core/importers/maqao/auxiliary/auxiliary_data.h"

#include "core/importers/common/table_header.h"
#include "core/importers/maqao/auxiliary/categories.h"
#include "core/importers/maqao/auxiliary/cpu_topology.h"
#include "core/importers/maqao/auxiliary/run_metadata.h"
#include "core/importers/maqao/auxiliary/thread_keys.h"
#include "core/importers/maqao/auxiliary/time_slices.h"
#include "core/importers/maqao/thread_profiles.h"
#include "core/io/csv/cell_splitter.h"
#include "core/io/csv/number_parser.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"

namespace toposcope {
namespace {

/// Returns the last number of a `label` such as "3" or "3.1".
int parseRank(std::string_view label, qint64 line)
{
    const std::optional<Id> rank = parseNonNegativeInteger(label.substr(label.rfind('.') + 1));
    if (!rank || *rank > std::numeric_limits<int>::max())
        throw ReadError("invalid rank " + quoteExcerpt(label) + ": expected a non-negative integer", line);
    return static_cast<int>(*rank);
}

/// A row's key is "HOST_PID" for a process and "HOST_PID_TID" for a thread.
void readRanks(TextInput& input, Run& run)
{
    std::vector<int> ranks = run.ranks;
    std::vector<int> ompRanks = run.ompRanks;
    std::vector<bool> hasProcessRow(run.getProcessCount());
    ThreadLookup finder(run);
    std::optional<Header> header;
    std::size_t keyColumn = noColumn;
    std::size_t labelColumn = noColumn;
    std::size_t isMpiColumn = noColumn;
    std::size_t isOmpColumn = noColumn;
    const auto readHeader = [&](const Row& row) {
        header.emplace(row);
        keyColumn = header->findColumn({u"key"});
        labelColumn = header->findColumn({u"label"});
        isMpiColumn = header->findColumn({u"ismpi"});
        isOmpColumn = header->findColumn({u"isomp"});
    };
    readCsv(input, readHeader, [&](const Row& row) {
        header->checkWidth(row, header->size());
        if (const std::optional<Index> thread = findThreadByKey(row[keyColumn], finder)) {
            if (row[isOmpColumn] == "true")
                ompRanks[*thread] = parseRank(row[labelColumn], row.line);
        } else if (const auto process = findProcessByKey(row[keyColumn], finder)) {
            hasProcessRow[*process] = true;
            if (row[isMpiColumn] == "true")
                ranks[*process] = parseRank(row[labelColumn], row.line);
        }
    });
    if (ranks != run.ranks && std::ranges::contains(hasProcessRow, false))
        throw ReadError("the file is cut short: it has rows for only some processes");
    run.ranks = std::move(ranks);
    run.ompRanks = std::move(ompRanks);
}

/// Returns the scaling type of `weakMarker` or `strongMarker`, whichever occurs first in `input`.
std::optional<ScalingKind> findScalingMarker(TextInput& input, std::string_view weakMarker,
                                             std::string_view strongMarker)
{
    input.setRowDeadline(limits::maxFileBytes);
    const auto containsMarker = [&](std::string_view marker) {
        return QByteArrayView(input.getPendingText()).contains(QByteArrayView(marker));
    };
    do {
        if (containsMarker(weakMarker) || containsMarker(strongMarker))
            return containsMarker(weakMarker) ? ScalingKind::Weak : ScalingKind::Strong;
        const std::size_t size = input.getPendingText().size();
        input.consume(size - std::min(size, std::max(weakMarker.size(), strongMarker.size())));
    } while (input.refill());
    return {};
}

/// The page's chart title takes precedence over the command file, which a later command may have overwritten.
std::optional<ScalingKind> readDeclaredScaling(AuxiliaryFiles& files, ReportRuns runs)
{
    std::optional<ScalingKind> pageScaling;
    std::optional<ScalingKind> commandScaling;
    files.requestFile(files.findPage("application.html"), runs, [&](TextInput& input) {
        pageScaling = findScalingMarker(input, "'Weak Scalability:", "'Strong Scalability:");
        if (!pageScaling && !input.getPendingText().contains("</html>"))
            throw ReadError("the page is cut short: it ends before its closing tags", input.getLineNumber());
    });
    files.requestFile(files.findExperimentFile("last_command.txt"), runs, [&](TextInput& input) {
        commandScaling = findScalingMarker(input, "scalability=weak", "scalability=strong");
    });
    files.readRequestedFiles();
    return pageScaling ? pageScaling : commandScaling;
}

/// Reports each run whose waiting time is unknown although the other files show that MAQAO measured it.
void reportMissingCategories(AuxiliaryFiles& files, ReportRuns runs)
{
    const bool expectsCategories =
        std::ranges::any_of(runs, &ReportRun::hasCategories) || !files.findPage("index.html").isEmpty();
    for (ReportRun& run : runs) {
        if (expectsCategories && !run.run.findColumn(metric::usefulTime) &&
            !run.run.diagnostics.hasDataLoss())
            run.run.diagnostics.addDataLoss("The waiting time is unknown: both " + categoryTableName +
                                            " and application.html are missing.");
    }
}

} // namespace

void requestRankLabels(AuxiliaryFiles& files, ReportRuns runs)
{
    for (ReportRun& run : runs) {
        const QString path = files.findProfilerFile(run.runIndex, "lprof_ranks_labels.csv");
        if (run.run.ranks.front() == noRank && run.run.ompRanks.front() == noRank)
            files.requestFile(path, run, [&run](TextInput& input) { readRanks(input, run.run); });
    }
}

Report buildReportWithAuxiliaryData(AuxiliaryFiles& files, const QString& title, std::vector<ReportRun> runs)
{
    requestRunMetadata(files, title, runs);
    requestCategoryCsvFiles(files, runs);
    requestPlacement(files, runs);
    requestCpuTopology(files, runs);
    requestRankLabels(files, runs);
    files.readRequestedFiles();
    std::ranges::for_each(runs, applyRunMetadata);

    requestCategoryPage(files, runs);
    requestTimeSlices(files, runs);
    files.readRequestedFiles();
    importThreadProfiles(files, runs);
    std::ranges::for_each(runs, deriveWaitingTime);
    reportMissingCategories(files, runs);

    Report report;
    report.title = title;
    report.declaredScaling = runs.size() > 1 ? readDeclaredScaling(files, runs) : std::nullopt;
    report.inputFiles = files.listReportFiles();
    for (ReportRun& run : runs)
        report.runs.push_back(std::move(run.run));
    return report;
}

} // namespace toposcope
