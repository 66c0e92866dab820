#include "ui/charts/export/chart_export.h"

#include "core/report/writers/output_file.h"
#include "core/util/format.h"
#include "ui/charts/base/chart.h"

#include <QFileInfo>
#include <QImageWriter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

#include <cmath>

namespace toposcope {
namespace {

using Unit = FigureSize::Unit;

constexpr double pointsPerInch = 72;
constexpr double millimetersPerInch = 25.4;
constexpr double screenDpi = 96;
constexpr double printDpi = 300;
constexpr double printFontSize = 8;
/// Above this size the text scales with the image, so that it stays legible when a document scales the image
/// down.
constexpr QSizeF referenceLayoutSize(880, 495);

/// Returns the largest factor by which `innerSize` can be scaled and still fit in `outerSize`.
double computeFitScale(QSizeF innerSize, QSizeF outerSize)
{
    return std::min(outerSize.width() / innerSize.width(), outerSize.height() / innerSize.height());
}

/// Returns the font size at which `layout` fills a figure of size `inches`.
double computeFontSize(QSizeF layout, QSizeF inches)
{
    return Canvas::smallFontSize * computeFitScale(layout, inches * pointsPerInch);
}

double getUnitsPerInch(Unit unit, double dpi)
{
    return unit == Unit::Pixels ? dpi : unit == Unit::Inches ? 1 : millimetersPerInch;
}

QString validateSize(const FigureSize& size, QSizeF inches)
{
    const QSize pixels = QSizeF(size.width, size.height).toSize();
    if (size.unit == Unit::Pixels)
        return pixels.boundedTo(ExportOptions::maxPixelSize).expandedTo(ExportOptions::minPixelSize) == pixels
                   ? QString()
                   : "a size in pixels lies between 320x200 and 8000x8000";
    const QSizeF millimeters = inches * millimetersPerInch;
    return computeFitScale({40, 25}, millimeters) > 0.999 &&
                   computeFitScale(millimeters, {1200, 1200}) > 0.999
               ? QString()
               : "a printed size lies between 40x25mm and 1200x1200mm";
}

constexpr auto documentTitle = "Thread topology";

const Colors& getExportColors(const ExportOptions& options)
{
    return options.isDark ? Colors::getDark() : Colors::getLight();
}

/// Draws `chart` over `extent`, the figure size in device units.
void drawFigure(Chart& chart, QPaintDevice& device, QSizeF extent, const ExportOptions& options)
{
    const QSizeF layout = FigureGeometry::fromOptions(options).getLayoutSize();
    QPainter painter(&device);
    painter.fillRect(QRectF(QPointF(), extent), getExportColors(options).background);
    const double scale = std::min(extent.width() / layout.width(), extent.height() / layout.height());
    painter.scale(scale, scale);
    chart.setCustomTitle(options.title);
    chart.draw(painter, layout, getExportColors(options),
               options.hasTitle ? Chart::RenderTarget::Export : Chart::RenderTarget::Figure);
}

QImage drawImage(Chart& chart, const ExportOptions& options, QSize pixels)
{
    QImage image(pixels.expandedTo({1, 1}), QImage::Format_RGB32);
    drawFigure(chart, image, image.size(), options);
    return image;
}

void writeSvg(Chart& chart, QIODevice& output, const ExportOptions& options)
{
    // QSvgGenerator takes an integer size, so a physical size is given in units of 0.1 mm.
    const bool hasPhysicalSize = options.size.unit != FigureSize::Unit::Pixels || options.dpi != 0;
    const FigureGeometry geometry = FigureGeometry::fromOptions(options);
    const QSize deviceSize = hasPhysicalSize ? (geometry.inches * 254).toSize() : geometry.getPixelSize();
    QSvgGenerator generator;
    generator.setOutputDevice(&output);
    generator.setResolution(hasPhysicalSize ? 254 : 96);
    generator.setSize(deviceSize);
    generator.setViewBox(QRect(QPoint(), deviceSize));
    generator.setTitle(documentTitle);
    generator.setDescription("Drawn by Toposcope");
    drawFigure(chart, generator, deviceSize, options);
}

void writePdf(Chart& chart, QIODevice& output, const ExportOptions& options)
{
    QPdfWriter pdf(&output);
    setPdfMetadata(pdf);
    pdf.setPageSize(
        QPageSize(FigureGeometry::fromOptions(options).inches, QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    drawFigure(chart, pdf, QSize(pdf.width(), pdf.height()), options);
}

void writeCsv(Chart& chart, QIODevice& output, const ExportOptions& options)
{
    // Render first, because the bins and rows depend on the layout size.
    renderChartPreview(chart, options, {400, 400});
    CsvWriter csv(output);
    chart.writeCsvData(csv);
}

} // namespace

std::optional<FigureSize> FigureSize::parse(const QString& text)
{
    static const QRegularExpression pattern(
        R"(^(\d{1,6}(?:\.\d+)?) *(px|mm|cm|in)? *[x×] *(\d{1,6}(?:\.\d+)?) *(px|mm|cm|in)?$)");
    const QRegularExpressionMatch match = pattern.match(text.toLower());
    const QString unit = match.captured(4);
    const bool isPixels = unit.isEmpty() || unit == u"px";
    if (!match.hasMatch() || (!match.captured(2).isEmpty() && match.captured(2) != unit) ||
        (isPixels && text.contains('.')))
        return {};
    const double factor = unit == u"cm" ? 10 : 1;
    const Unit physicalUnit = unit == u"in" ? Unit::Inches : Unit::Millimeters;
    return FigureSize{factor * match.captured(1).toDouble(), factor * match.captured(3).toDouble(),
                      isPixels ? Unit::Pixels : physicalUnit};
}

FigureGeometry FigureGeometry::fromOptions(const ExportOptions& options)
{
    const QSizeF size(options.size.width, options.size.height);
    const Unit unit = options.size.unit;
    FigureGeometry geometry{{}, static_cast<double>(options.dpi), options.fontSize};
    const bool isForScreen = unit == Unit::Pixels && options.dpi == 0;
    if (isForScreen)
        geometry.dpi = screenDpi * std::max(computeFitScale(referenceLayoutSize, size),
                                            std::min(1.0, computeFitScale({600, 360}, size)));
    else if (options.dpi == 0)
        geometry.dpi = printDpi;
    geometry.inches = size / getUnitsPerInch(unit, geometry.dpi);
    if (options.fontSize == 0 && isForScreen)
        geometry.fontSize = Canvas::smallFontSize * pointsPerInch / screenDpi;
    else if (options.fontSize == 0)
        geometry.fontSize =
            std::min(std::max(printFontSize, computeFontSize(referenceLayoutSize, geometry.inches)),
                     computeFontSize(Chart::minSize, geometry.inches));
    return geometry;
}

QSizeF FigureGeometry::getSize(Unit unit) const
{
    return inches * getUnitsPerInch(unit, dpi);
}

QSizeF FigureGeometry::getLayoutSize() const
{
    return inches * pointsPerInch * Canvas::smallFontSize / fontSize;
}

QString validateExportOptions(const ExportOptions& options, bool isRaster)
{
    constexpr double maxPixelCount = 64e6;
    constexpr QSizeF maxLayoutSize(8000, 8000);
    if (options.size.width <= 0 || options.size.height <= 0)
        return validateSize(options.size, {0, 0});
    const FigureGeometry geometry = FigureGeometry::fromOptions(options);
    if (const QString errorMessage = validateSize(options.size, geometry.inches); !errorMessage.isEmpty())
        return errorMessage;
    if (const double fontSizeLimit = computeFontSize(Chart::minSize, geometry.inches);
        geometry.fontSize > fontSizeLimit + 1e-6)
        return "at this size, a chart has room for a font of at most " +
               formatFixed(std::floor(10 * fontSizeLimit) / 10, 1) + " pt";
    if (options.fontSize > 0 && computeFitScale(geometry.getLayoutSize(), maxLayoutSize) < 1)
        return "this font is too small for a chart of this size";
    const QSize pixels = geometry.getPixelSize();
    if (isRaster && 1.0 * pixels.width() * pixels.height() > maxPixelCount)
        return formatInteger(pixels.width()) + " by " + formatInteger(pixels.height()) +
               " pixels are more than the 64 million of the largest PNG: lower the resolution, or write SVG "
               "or PDF";
    return {};
}

QStringList getChartFileSuffixes()
{
    return {".png", ".svg", ".pdf", ".csv"};
}

QImage renderChart(Chart& chart, const ExportOptions& options)
{
    const FigureGeometry geometry = FigureGeometry::fromOptions(options);
    QImage image = drawImage(chart, options, geometry.getPixelSize());
    const int dotsPerMeter = qRound(geometry.dpi / 0.0254);
    image.setDotsPerMeterX(dotsPerMeter);
    image.setDotsPerMeterY(dotsPerMeter);
    return image;
}

QImage renderChartPreview(Chart& chart, const ExportOptions& options, QSize maxSize)
{
    return drawImage(
        chart, options,
        FigureGeometry::fromOptions(options).inches.scaled(maxSize, Qt::KeepAspectRatio).toSize());
}

void exportChart(Chart& chart, const QString& path, const ExportOptions& options,
                 const QStringList& inputFiles)
{
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (const QString errorMessage = validateExportOptions(options, suffix == u"png");
        !errorMessage.isEmpty())
        throw WriteError(errorMessage, path);
    writeFile(path, inputFiles, [&](QIODevice& file) {
        if (suffix == u"svg")
            writeSvg(chart, file, options);
        else if (suffix == u"pdf")
            writePdf(chart, file, options);
        else if (suffix == u"csv")
            writeCsv(chart, file, options);
        else
            writePng(renderChart(chart, options), file);
    });
}

void writePng(const QImage& image, QIODevice& output)
{
    QImageWriter writer(&output, "png");
    writer.setCompression(20); // range 0 to 100; flat colors compress well at any level, and 20 is fast
    if (!writer.write(image))
        throw WriteError(writer.errorString());
}

void setPdfMetadata(QPdfWriter& pdf)
{
    pdf.setCreator("Toposcope");
    pdf.setTitle(documentTitle);
}

} // namespace toposcope
