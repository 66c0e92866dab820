#include "ui/charts/export/pdf_report.h"

#include "core/model/display_names.h"
#include "core/report/messages/breakdown_text.h"
#include "core/report/messages/comparison_text.h"
#include "core/report/messages/finding_text.h"
#include "core/report/messages/function_text.h"
#include "core/report/messages/study_text.h"
#include "core/report/messages/verdict.h"
#include "core/report/tables/comparison_tables.h"
#include "core/report/tables/function_tables.h"
#include "core/report/tables/run_tables.h"
#include "core/report/tables/study_tables.h"
#include "core/report/writers/output_file.h"
#include "core/util/format.h"
#include "ui/charts/chart_kinds.h"
#include "ui/charts/export/chart_export.h"
#include "ui/charts/export/page_layout.h"

#include <QPdfWriter>

#include <ranges>
#include <utility>

namespace toposcope {
namespace {

constexpr double chartHeight = 290;
constexpr std::size_t maxFindingCount = 20;
constexpr std::size_t maxFunctionCount = 12;

class ReportWriter {
public:
    ReportWriter(const ViewSnapshot& snapshot, PageLayout& pageLayout)
        : m_snapshot(snapshot), m_pageLayout(pageLayout)
    {
    }

    void addAllSections()
    {
        if (startsWithStudy())
            addScalingStudy();
        addSummary();
        addFindings();
        if (m_snapshot.comparison)
            addComparison();
        addThreads();
        if (m_snapshot.getRun().profile)
            addFunctions();
        addCharts("Machine", {"machine"});
        addCharts("Over time", {"timeline"});
        if (const Table settings = createSettingsTable(m_snapshot.getRun()); !settings.rows.empty()) {
            addHeading("Settings");
            addTable(m_pageLayout, settings);
        }
    }

private:
    void addSummary()
    {
        const Verdict summary = createVerdict(*m_snapshot.analysis);
        m_pageLayout.addBlock(m_pageLayout.createTextBlock(m_snapshot.getCurrentTitle().left(200),
                                                           m_canvas.getFont(13, true), m_colors.mutedText));
        m_pageLayout.addBlock(
            m_pageLayout.createTextBlock(summary.headline, m_canvas.getFont(19, true), m_colors.text, 6));
        addNote(summary.context.isEmpty() ? formatRunShape(m_snapshot.getRun())
                                          : summary.context.join("  ·  "));
        if (!startsWithStudy())
            addWarnings();
        addKeyMetrics(summary.keyMetrics);
        addTimeBreakdown();
        addNote(summary.caveat);
        addNote(m_snapshot.getRun().interpretation);
        for (const QString& note : collectDiagnostics(m_snapshot).getMessages(Diagnostic::Severity::Note))
            addNote(note);
    }

    /// Adds the warnings of all runs in the report. They follow its first headline, which they qualify.
    void addWarnings()
    {
        for (const Diagnostic& warning : selectWarnings(collectDiagnostics(m_snapshot)))
            m_pageLayout.addBlock(m_pageLayout.createTextBlock(
                formatNotice(warning),
                m_canvas.getFont(Canvas::smallFontSize, warning.severity == Diagnostic::Severity::DataLoss),
                m_colors.critical, 5));
    }

    bool startsWithStudy() const { return m_snapshot.study && !m_snapshot.comparison; }

    void addKeyMetrics(const std::vector<Verdict::KeyMetric>& keyMetrics)
    {
        const double width = m_pageLayout.getWidth() / std::max(4.0, static_cast<double>(keyMetrics.size()));
        const auto drawBlock = [this, keyMetrics, width] {
            double left = 0;
            for (const Verdict::KeyMetric& keyMetric : keyMetrics) {
                m_canvas.drawText({left, 0, width - 8, 22}, keyMetric.value, m_colors.text, Qt::AlignLeft,
                                  m_canvas.getFont(17, true));
                m_pageLayout.drawWrappedText({left, 22, width - 8, 28}, keyMetric.caption,
                                             m_canvas.getFont(Canvas::smallFontSize), m_colors.mutedText);
                left += width;
            }
        };
        double height = 0;
        for (const Verdict::KeyMetric& keyMetric : keyMetrics)
            height = std::max(
                height, 22 + m_pageLayout.measureTextHeight(
                                 keyMetric.caption, m_canvas.getFont(Canvas::smallFontSize), width - 8));
        m_pageLayout.addBlock({height, drawBlock, 12});
    }

    void addTimeBreakdown()
    {
        constexpr double barHeight = 22;
        const std::vector<BreakdownEntry> entries = createBreakdownEntries(*m_snapshot.analysis);
        const double durationSeconds = m_snapshot.analysis->durationSeconds;
        if (entries.empty() || !(durationSeconds > 0))
            return;
        addHeading("Where the " + formatSeconds(durationSeconds) + " went");
        const auto drawBar = [this, entries, durationSeconds] {
            double left = 0;
            for (const BreakdownEntry& entry : entries) {
                const double width = m_pageLayout.getWidth() * entry.seconds / durationSeconds;
                fillBreakdownPart(m_canvas.getPainter(), {left, 0, width, barHeight}, entry.component,
                                  m_colors);
                left += width;
            }
        };
        m_pageLayout.addBlock({barHeight, drawBar, 8, true});
        for (const BreakdownEntry& entry : entries)
            addBreakdownRow(entry, durationSeconds);
    }

    void addBreakdownRow(const BreakdownEntry& entry, double durationSeconds)
    {
        const QFont font = m_canvas.getFont(Canvas::smallFontSize);
        constexpr double helpLeft = 310;
        const double helpWidth = m_pageLayout.getWidth() - helpLeft;
        const QRectF helpBox(helpLeft, 0, helpWidth,
                             m_pageLayout.measureTextHeight(entry.description, font, helpWidth));
        const auto drawBlock = [=, this] {
            fillBreakdownPart(m_canvas.getPainter(), {0, 0, 18, 13}, entry.component, m_colors);
            m_canvas.drawText({25, 0, 155, 13}, capitalize(entry.label), m_colors.text, Qt::AlignLeft, font);
            m_canvas.drawText({180, 0, 75, 13}, formatSeconds(entry.seconds), m_colors.text, Qt::AlignRight,
                              font);
            m_canvas.drawText({255, 0, 42, 13}, formatPercent(entry.seconds / durationSeconds), m_colors.text,
                              Qt::AlignRight, font);
            m_pageLayout.drawWrappedText(helpBox, entry.description, font, m_colors.mutedText);
        };
        m_pageLayout.addBlock({std::max(14.0, helpBox.height()), drawBlock, 6});
    }

    void addFindings()
    {
        const Analysis& analysis = *m_snapshot.analysis;
        addHeading("Findings");
        if (analysis.findings.empty())
            addText(formatNoFindingsMessage(analysis));
        for (const Finding& finding : analysis.findings | std::views::take(maxFindingCount)) {
            const FindingText message = formatFinding(analysis, finding);
            const QString title = capitalize(message.title) +
                                  (message.cost.isEmpty() ? "" : "  ·  a fix saves " + message.cost);
            m_pageLayout.addBlock(
                m_pageLayout.createTextBlock(title, m_canvas.getFont(12, true), m_colors.text, 10));
            for (const QString& line : {message.evidence, message.cause}) {
                m_pageLayout.keepWithNext();
                addText(line);
            }
            m_pageLayout.keepWithNext();
            addNote(message.advice);
        }
        if (analysis.findings.size() > maxFindingCount)
            addNote(formatCount(static_cast<qint64>(analysis.findings.size() - maxFindingCount),
                                "smaller finding") +
                    " not listed.");
    }

    void addComparison()
    {
        const ComparisonText message = formatComparison(*m_snapshot.comparison);
        addHeading("Against " + m_snapshot.getBaselineTitle().left(200));
        addText(message.headline + '.');
        addDetails(message.details, message.notes);
        addTable(m_pageLayout, createChangesTable(*m_snapshot.comparison));
        addCharts({}, {"budget", "change"});
    }

    /// The study summary precedes the summary of the individual run.
    void addScalingStudy()
    {
        const StudyText message = formatStudy(*m_snapshot.study);
        m_pageLayout.addBlock(
            m_pageLayout.createTextBlock(m_snapshot.getReport().title.left(200) + "  ·  " + message.heading,
                                         m_canvas.getFont(13, true), m_colors.mutedText));
        m_pageLayout.addBlock(
            m_pageLayout.createTextBlock(message.headline, m_canvas.getFont(19, true), m_colors.text, 6));
        addWarnings();
        addDetails(message.details, message.notes);
        addTable(m_pageLayout, createScalingTable(*m_snapshot.study));
        addTable(m_pageLayout, createFunctionScalingTable(*m_snapshot.study));
        addCharts({}, {"runs", "budget", "splits"});
        addHeading("One of the runs");
    }

    void addDetails(const QStringList& details, const QStringList& notes)
    {
        if (!details.isEmpty())
            addText(details.join(' '));
        for (const QString& note : notes)
            addNote(note);
    }

    void addThreads()
    {
        const bool hasMultipleThreads = m_snapshot.getRun().getThreadCount() > 1;
        addCharts("Threads",
                  hasMultipleThreads ? QStringList{"threads", "histogram", "map"} : QStringList{"threads"});

        addTables(m_pageLayout,
                  {createMetricStatisticsTable(m_snapshot), createBalanceTable(*m_snapshot.analysis),
                   createEfficiencyTable(m_snapshot.analysis->efficiency)});
    }

    void addFunctions()
    {
        addHeading("Code");
        addCharts({}, {"code"});
        addTable(m_pageLayout, createTopFunctionsTable(*m_snapshot.analysis, maxFunctionCount));
        for (const QString& note : createProfileNotes(*m_snapshot.getRun().profile))
            addNote(note);
    }

    /// Adds the charts in `keys` that have data, and `heading` if there is at least one.
    void addCharts(QString heading, const QStringList& keys)
    {
        for (const ChartKind& kind : getChartKinds()) {
            const std::shared_ptr<Chart> chart =
                keys.contains(kind.key) ? kind.createChart(m_snapshot) : nullptr;
            if (!chart || !chart->getMissingDataMessage().isEmpty())
                continue;
            if (!heading.isEmpty())
                addHeading(std::exchange(heading, {}));
            const auto drawBlock = [this, chart] {
                chart->draw(m_canvas.getPainter(), {m_pageLayout.getWidth(), chartHeight}, m_colors,
                            Chart::RenderTarget::Document);
            };
            m_pageLayout.addBlock({chartHeight, drawBlock, 12});
        }
    }

    void addHeading(const QString& text)
    {
        m_pageLayout.addBlock(
            m_pageLayout.createTextBlock(text, m_canvas.getFont(15, true), m_colors.text, 22));
        m_pageLayout.keepWithNext();
        m_pageLayout.addBlock(
            {1,
             [this] { m_canvas.drawLine({0, 0}, {m_pageLayout.getWidth(), 0}, QPen(m_colors.normal, 0.8)); },
             2, true});
    }

    void addText(const QString& text)
    {
        m_pageLayout.addBlock(m_pageLayout.createTextBlock(text, m_canvas.getFont(12), m_colors.text));
    }
    void addNote(const QString& text)
    {
        m_pageLayout.addBlock(m_pageLayout.createTextBlock(text, m_canvas.getFont(Canvas::smallFontSize),
                                                           m_colors.mutedText, 4));
    }

    const ViewSnapshot& m_snapshot;
    PageLayout& m_pageLayout;
    const Canvas& m_canvas = m_pageLayout.getCanvas();
    const Colors& m_colors = m_canvas.getColors();
};

} // namespace

void exportPdfReport(ViewSnapshot snapshot, const QString& path, const QStringList& protectedFiles)
{
    snapshot.filterMask.reset();
    snapshot.focus = {};
    writeFile(path, snapshot.getInputFiles() + protectedFiles, [&](QIODevice& file) {
        QPdfWriter pdf(&file);
        setPdfMetadata(pdf);
        pdf.setResolution(96);
        pdf.setPageLayout(
            {QPageSize(QPageSize::A4), QPageLayout::Portrait, {15, 15, 15, 12}, QPageLayout::Millimeter});
        QPainter painter(&pdf);
        const Canvas canvas(painter, Colors::getLight());
        PageLayout pageLayout(pdf, canvas);
        ReportWriter writer(snapshot, pageLayout);
        writer.addAllSections();
        pageLayout.renderPages("Toposcope  ·  " + snapshot.getCurrentTitle());
    });
}

} // namespace toposcope
