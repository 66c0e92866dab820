#include "core/report/messages/finding_text.h"
#include "core/report/messages/verdict.h"
#include "tests/support/import_helpers.h"
#include "tests/support/run_fixtures.h"
#include "tests/ui/pdf_fixture.h"
#include "tests/ui/rendered_chart.h"
#include "ui/charts/export/pdf_report.h"

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::HasSubstr;

class PdfReport : public PdfFixture {
protected:
    QStringList exportAndExtractPages(const ViewSnapshot& snapshot)
    {
        exportPdfReport(snapshot, getOutputPath());
        return extractPageTexts(getOutputPath());
    }

    QString getOutputPath() const { return m_scratch.getPath("report.pdf"); }

    static std::string normalizeText(const QString& text)
    {
        return text.normalized(QString::NormalizationForm_KC).simplified().toStdString();
    }

private:
    TemporaryDirectory m_scratch;
};

/// Rank 5 spends 14 s in `solve`, and the other ranks wait 4 s for it.
Run createStragglerRun()
{
    Run run = createProfiledRun(
        8, 1,
        {createComputeFrame("solve<b>", [](Index threadIndex) { return threadIndex == 5 ? 14 : 10; }),
         createMpiFrame("MPI_Barrier", [](Index threadIndex) { return threadIndex == 5 ? 0 : 4; })});
    run.diagnostics.addWarning("The profiler lost samples.");
    return run;
}

TEST_F(PdfReport, ContainsSummaryBreakdownFindingsAndFunctions)
{
    const ViewSnapshot snapshot = ViewSnapshot::create({createReport({createStragglerRun()}), 0});
    const QStringList pages = exportAndExtractPages(snapshot);
    const Verdict summary = createVerdict(*snapshot.analysis);
    ASSERT_FALSE(snapshot.analysis->findings.empty());
    const FindingText finding = formatFinding(*snapshot.analysis, snapshot.analysis->findings.front());
    for (const QString& expectedText :
         summary.context + QStringList{summary.headline, finding.cost, finding.evidence, finding.advice,
                                       "The profiler lost samples.", "Useful 10.50 s 75%",
                                       "Imbalance 3.50 s 25%"})
        EXPECT_THAT(normalizeText(pages.first()), HasSubstr(normalizeText(expectedText)));
    EXPECT_THAT(normalizeText(pages.join(' ')), testing::ContainsRegex("solve<b> .*rank 5 10.50 14.00 3.50"));
}

TEST_F(PdfReport, DrawsTimeBreakdownToScale)
{
    exportAndExtractPages(ViewSnapshot::create({createReport({createStragglerRun()}), 0}));
    const QImage page = renderFirstPage(getOutputPath(), 96);
    const auto countRowPixels = [&](int y, const QColor& color) {
        return static_cast<int>(std::ranges::count_if(std::views::iota(0, page.width()),
                                                      [&](int x) { return page.pixelColor(x, y) == color; }));
    };
    int y = 0;
    while (y < page.height() - 1 && countRowPixels(y, Colors::getLight().critical) < 50)
        ++y;
    EXPECT_NEAR(countRowPixels(y + 4, Colors::getLight().normal),
                3 * countRowPixels(y + 4, Colors::getLight().critical), 8);
    EXPECT_GT(countRowPixels(y + 4, Colors::getLight().critical), 150);
}

TEST_F(PdfReport, ListsEveryRunOfALongStudyOnNumberedPages)
{
    std::string table = "run,rank,time\n";
    for (int run = 0; run < 70; ++run)
        table += "case" + std::to_string(100 + run) + "x,0,5\ncase" + std::to_string(100 + run) + "x,1," +
                 std::to_string(5 + run) + '\n';
    const QStringList pages = exportAndExtractPages(createSnapshot(loadText(table)));
    ASSERT_GE(pages.size(), 3);
    for (qsizetype i = 0; i < pages.size(); ++i)
        EXPECT_THAT(normalizeText(pages[i]),
                    testing::EndsWith(normalizeText(QString("Page %1 of %2").arg(i + 1).arg(pages.size()))));
    for (int run = 0; run < 70; ++run)
        EXPECT_THAT(normalizeText(pages.join(' ')), HasSubstr("case" + std::to_string(100 + run) + 'x'));
}

TEST_F(PdfReport, StatisticsExcludeHelperThreads)
{
    const QStringList pages = exportAndExtractPages(
        createSnapshot(loadText("rank,thread,role,time\n0,0,worker,10\n0,1,worker,20\n0,2,helper,3\n")));
    EXPECT_THAT(normalizeText(pages.join(' ')), HasSubstr("Minimum 10.00"));
}

} // namespace
} // namespace toposcope::test
