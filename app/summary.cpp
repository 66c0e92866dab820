#include "app/summary.h"

#include "app/console.h"
#include "core/analysis/functions/frame_search.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/messages/function_text.h"
#include "core/report/messages/verdict.h"
#include "core/report/writers/json_writer.h"
#include "core/report/writers/study_writer.h"
#include "core/report/writers/summary_writer.h"
#include "core/report/writers/terminal_text.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

/// Returns the `--metric` column, or the primary metric: some runs of a study may lack a category that others
/// have.
const Column& getDisplayedColumn(const Arguments& arguments, const Analysis& analysis)
{
    const Column* selectedColumn = analysis.run->findColumn(arguments.getValue("metric"));
    return selectedColumn ? *selectedColumn : *analysis.primaryMetric;
}

void validateMetricExists(const Arguments& arguments, const std::vector<const Run*>& runs)
{
    std::vector<const Column*> columns;
    std::vector<const FlatProfile*> profiles;
    for (const Run* run : runs) {
        profiles.push_back(run->profile.get());
        for (const Column& column : run->columns)
            columns.push_back(&column);
    }
    arguments.getMetricColumn(columns);
    arguments.validateFunction(profiles);
}

double getBalanceThreshold(const Arguments& arguments)
{
    const double threshold = arguments.getFraction("fail-under").value_or(0);
    // A user who writes 0.9 for 90% would get a check that never fails.
    if (threshold > 0 && threshold < 0.01 && !arguments.getValue("fail-under").endsWith('%'))
        throw UsageError("--fail-under takes a percentage: write 90 for 90%, or 0.9% if you mean that");
    return threshold;
}

class SummaryPrinter {
public:
    SummaryPrinter(const Arguments& arguments, const QString& path)
        : m_arguments(arguments), m_balanceThreshold(getBalanceThreshold(arguments)),
          m_relativeThreshold(arguments.getRelativeThreshold()), m_scaling(arguments.getScaling()),
          m_report(arguments.importReport(path)), m_runs(arguments.getRuns(*m_report))
    {
        validateMetricExists(arguments, m_runs);
    }

    ExitStatus write()
    {
        if (m_arguments.hasOption("json"))
            printJson();
        else if (m_runs.size() > 1)
            printStudy();
        else
            printRun(*m_runs.front());
        return m_arguments.hasOption("fail-under")
                   ? getThresholdStatus("fail-under", m_isUnderThreshold, collectDiagnostics(m_runs))
                   : ExitStatus::Success;
    }

private:
    void printJson()
    {
        printDiagnostics(collectDiagnostics(m_runs));
        QJsonObject extraFields;
        if (m_runs.size() > 1)
            extraFields.insert("scaling",
                               createScalingJson(analyzeScaling(m_report, m_relativeThreshold, m_scaling)));
        const auto createRunJsonAt = [&](std::size_t i) {
            return createRunJson(analyzeAndCheckBalance(*m_runs[i]));
        };
        writeJsonRuns(getStandardOutput(), m_runs.size(), createRunJsonAt, extraFields);
    }

    void printRun(const Run& run)
    {
        const Analysis analysis = analyzeAndCheckBalance(run);
        const FlatProfile* profile = m_arguments.hasOption("function") ? run.profile.get() : nullptr;
        const Index frameId = profile ? findFrameByKey(*profile, m_arguments.getMetricKey()) : noIndex;
        if (frameId == noIndex)
            return printOutput(
                formatSummaryText(*m_report, analysis, getDisplayedColumn(m_arguments, analysis)));
        const Column frameTimes{createFrameMetric(*profile, frameId, false), profile->getFrameTimes(frameId)};
        printOutput(formatSummaryText(*m_report, analysis, frameTimes) +
                    formatNotes(createProfileNotes(*profile)));
    }

    void printStudy()
    {
        printOutput(formatScalingText(analyzeScaling(m_report, m_relativeThreshold, m_scaling)));
        // The selected metric appears only in the per-run histograms.
        const auto isOptionSet = [&](const QCommandLineOption& option) {
            return m_arguments.hasOption(option.names().front());
        };
        if (!m_arguments.hasOption("all") && std::ranges::none_of(createMetricOptions(), isOptionSet))
            return printStudyOverview();
        for (const Run* run : m_runs) {
            printOutput('\n' + applyTextStyle(QString(100, u'─'), TerminalStyle::Dim) + '\n');
            printRun(*run);
        }
    }

    /// Prints the verdict of the run that the window would show first.
    void printStudyOverview()
    {
        const Run& defaultRun = m_report->runs[m_report->getDefaultRunIndex()];
        printOutput('\n' +
                    wrapText(applyTextStyle(defaultRun.name + ':', TerminalStyle::Bold) + ' ' +
                             createVerdict(analyzeAndCheckBalance(defaultRun)).headline) +

                    applyTextStyle("For the findings, use toposcope summary with --run NAME, or with --all.",
                                   TerminalStyle::Dim) +
                    '\n');
        for (const Run* run : m_runs) {
            if (run != &defaultRun && m_balanceThreshold > 0)
                analyzeAndCheckBalance(*run);
        }
    }

    Analysis analyzeAndCheckBalance(const Run& run)
    {
        Analysis analysis = analyzeRun(shareRun(m_report, run), m_relativeThreshold);
        if (analysis.balance.loadBalance < m_balanceThreshold - 1e-12) {
            printMessage(QString("%1: the load balance of %2 is under %3")
                             .arg(run.name, formatPercent(analysis.balance.loadBalance, 2),
                                  formatPercent(m_balanceThreshold, 2)));
            m_isUnderThreshold = true;
        }
        return analysis;
    }

    const Arguments& m_arguments;
    double m_balanceThreshold;
    double m_relativeThreshold;
    std::optional<ScalingKind> m_scaling;
    std::shared_ptr<const Report> m_report;
    std::vector<const Run*> m_runs;
    bool m_isUnderThreshold = false;
};

ExitStatus runSummaryCommand(const Arguments& arguments)
{
    return printSummary(arguments, arguments.getReportPaths().front());
}

} // namespace

ExitStatus printSummary(const Arguments& arguments, const QString& path)
{
    return SummaryPrinter(arguments, path).write();
}

Command createSummaryCommand()
{
    const Options options = {
        {"fail-under", "Exit with 1 if a run's load balance is under this.", "PERCENT"},
        {"all", "Print every run of a study in full, after its table."},
        createJsonOption(),
        createRunOption(),
        createThresholdOption(),
        createScalingOption(),
    };
    return {"summary",
            "REPORT [--json] [--fail-under PERCENT]",
            "Prints the verdict, the findings and a histogram; for a study, its table.",
            options + createMetricOptions(),
            1,
            1,
            runSummaryCommand};
}

} // namespace toposcope
