#include "core/report/writers/output_file.h"
#include "tests/support/import_helpers.h"
#include "tests/ui/pdf_fixture.h"
#include "tests/ui/rendered_chart.h"
#include "ui/charts/chart_kinds.h"
#include "ui/charts/export/chart_export.h"

#include <QRegularExpression>

#include <gmock/gmock.h>

namespace toposcope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Unit = FigureSize::Unit;
using FigureAsPdf = PdfFixture;

const ExportOptions journalColumnOptions{{85, 60, Unit::Millimeters}, 8, 600};

/// Exports the Threads chart of a run whose third thread is a straggler.
struct ExportedFigure {
    ExportedFigure(const QString& name, const ExportOptions& options)
        : chart(findChartKind("threads")->createChart(
              createSnapshot(loadText(createFlatCsv(createRunFromTimes({{10, 10, 15, 10, 10, 10}})))))),
          path(scratch.getPath(name)), layout(FigureGeometry::fromOptions(options).getLayoutSize())
    {
        exportChart(*chart, path, options, {});
    }

    QColor getThreadColor(const QImage& image, Index thread) const
    {
        const QRectF bar = chart->getBoundingBox({Level::Thread, thread});
        return image.pixelColor(
            (QPointF(bar.center().x(), bar.bottom() - 8) * image.width() / layout.width()).toPoint());
    }

    TemporaryDirectory scratch;
    std::unique_ptr<Chart> chart;
    QString path;
    QSizeF layout;
};

TEST(FigureSize, ParsesPixelsMillimetersAndInches)
{
    EXPECT_EQ(FigureSize::parse("800X600"), (FigureSize{800, 600}));
    EXPECT_EQ(FigureSize::parse("85x60mm"), (FigureSize{85, 60, Unit::Millimeters}));
    EXPECT_EQ(FigureSize::parse("8.5cmx6cm"), (FigureSize{85, 60, Unit::Millimeters}));
    EXPECT_EQ(FigureSize::parse("3.3x2.4in"), (FigureSize{3.3, 2.4, Unit::Inches}));
    for (const char* invalidText :
         {"", "85", "85mm", "3.3x2.4", "85mmx2in", "85mmx60", "-85x60mm", "85x60pt"})
        EXPECT_FALSE(FigureSize::parse(invalidText)) << invalidText;
}

TEST(FigureSize, RejectsIllegibleOrOversizedOutput)
{
    EXPECT_EQ(validateExportOptions(journalColumnOptions, true), "");
    EXPECT_EQ(validateExportOptions({{40, 25, Unit::Millimeters}}, true), "");
    EXPECT_THAT(validateExportOptions({journalColumnOptions.size, 14}, true).toStdString(),
                HasSubstr("at most 10.1 pt"));
    EXPECT_THAT(validateExportOptions({{0, 0, Unit::Inches}}, true).toStdString(), HasSubstr("40x25mm"));
    const ExportOptions posterOptions{{1000, 700, Unit::Millimeters}, 24, 600};
    EXPECT_THAT(validateExportOptions(posterOptions, true).toStdString(), HasSubstr("lower the resolution"));
    EXPECT_EQ(validateExportOptions(posterOptions, false), "");
    EXPECT_THROW(ExportedFigure("poster.png", posterOptions), WriteError);
}

TEST(FigureAsPng, HasThePrintedSizeAndRecordsItsResolution)
{
    const ExportedFigure figure("a.png", journalColumnOptions);
    const QImage image(figure.path);
    EXPECT_EQ(image.size(), QSize(2008, 1417));
    EXPECT_NEAR(image.dotsPerMeterX() * 0.0254, 600, 0.1);
    EXPECT_EQ(figure.getThreadColor(image, 2), Colors::getLight().critical);
    EXPECT_EQ(figure.getThreadColor(image, 3), Colors::getLight().normal);
}

TEST(FigureAsPng, HasExactRequestedPixelSize)
{
    for (const QSize size : {QSize(320, 200), QSize(701, 403), QSize(333, 1999)})
        EXPECT_EQ(QImage(ExportedFigure("a.png", {{1.0 * size.width(), 1.0 * size.height()}}).path).size(),
                  size);
}

TEST(FigureAsSvg, HasThePrintedSizeAndKeepsTextAsText)
{
    ExportOptions options = journalColumnOptions;
    options.title = "<b> & more";
    const ExportedFigure figure("a.svg", options);
    EXPECT_THAT(readFile(figure.path),
                AllOf(HasSubstr(R"(width="85mm" height="60mm")"), HasSubstr(">&lt;b&gt; &amp; more</text>"),
                      HasSubstr(">Straggler (1)</text>"), Not(HasSubstr("<image"))));
}

TEST_F(FigureAsPdf, IsOneVectorPageOfThePrintedSizeWithItsFonts)
{
    const ExportedFigure figure("a.pdf", journalColumnOptions);
    EXPECT_THAT(runProgram("pdfinfo", {figure.path}).toStdString(), HasSubstr("241 x 170 pts"));
    ASSERT_EQ(extractPageTexts(figure.path).size(), 1);
    EXPECT_THAT(extractPageTexts(figure.path)[0].toStdString(),
                AllOf(HasSubstr("Active time per thread"), HasSubstr("Straggler (1)")));
    // The pdffonts columns are: embedded, subset, and Unicode map.
    EXPECT_THAT(runProgram("pdffonts", {figure.path}).toStdString(),
                AllOf(testing::ContainsRegex("yes +(yes|no) +yes"),
                      Not(testing::ContainsRegex("no +(yes|no) +(yes|no)"))));
    EXPECT_THAT(readFile(figure.path), Not(HasSubstr("/Subtype /Image")));
    EXPECT_EQ(figure.getThreadColor(renderFirstPage(figure.path, 200), 2), Colors::getLight().critical);
}

TEST_F(FigureAsPdf, SmallestTextMatchesFontSize)
{
    for (const int points : {6, 9}) {
        const ExportedFigure figure("a.pdf", {journalColumnOptions.size, 1.0 * points});
        const QString page = runProgram("pdftohtml", {"-xml", "-stdout", "-i", "-zoom", "1", figure.path});
        int minFontSize = 99;
        for (const QRegularExpressionMatch& font :
             QRegularExpression(R"(<fontspec [^>]*size="(\d+))").globalMatch(page))
            minFontSize = std::min(minFontSize, font.captured(1).toInt());
        EXPECT_EQ(minFontSize, points);
    }
}

} // namespace
} // namespace toposcope::test
