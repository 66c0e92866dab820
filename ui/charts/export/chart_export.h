#pragma once

#include "ui/charts/base/chart.h"

#include <QImage>
#include <QSizeF>
#include <QString>

#include <optional>

class QPdfWriter;

namespace toposcope {

struct FigureSize {
    enum class Unit { Pixels, Millimeters, Inches };

    double width = 1600;
    double height = 900;
    Unit unit = Unit::Pixels;

    /// Parses a size such as "1600x900", "85x60mm" or "3.3x2.4in".
    static std::optional<FigureSize> parse(const QString& text);
    bool operator==(const FigureSize&) const = default;
};

struct ExportOptions {
    static constexpr QSize minPixelSize{320, 200};
    static constexpr QSize maxPixelSize{8000, 8000};
    static constexpr double minFontSize = 4;
    static constexpr double maxFontSize = 72;
    static constexpr int minDpi = 36;
    static constexpr int maxDpi = 2400;

    FigureSize size = {};
    double fontSize = 0; ///< size of the smallest text in points; 0 selects automatically
    int dpi = 0;         ///< 0 selects automatically
    bool isDark = false;
    bool hasTitle = true; ///< includes the report name and the subtitles
    QString title = {};   ///< overrides the chart's title
};

/// The physical size, resolution and font size derived from `ExportOptions`.
struct FigureGeometry {
    QSizeF inches;
    double dpi = 0;
    double fontSize = 0;

    static FigureGeometry fromOptions(const ExportOptions& options);
    QSizeF getSize(FigureSize::Unit unit) const;
    QSize getPixelSize() const { return (inches * dpi).toSize(); }
    /// Returns the size in logical pixels at which the chart is laid out.
    QSizeF getLayoutSize() const;
};

/// Returns an error message if `options` cannot produce a figure, or an empty string.
QString validateExportOptions(const ExportOptions& options, bool isRaster);

/// Returns the file suffixes that `exportChart` supports: three image formats and CSV.
QStringList getChartFileSuffixes();

/// Renders `chart` at the size in `options`, independently of the window size.
QImage renderChart(Chart& chart, const ExportOptions& options);
/// Renders the same layout as `renderChart`, scaled to fit `maxSize`.
QImage renderChartPreview(Chart& chart, const ExportOptions& options, QSize maxSize);

/// Writes `chart` in the format given by the suffix of `path`. On failure, throws WriteError and leaves an
/// existing file unchanged.
void exportChart(Chart& chart, const QString& path, const ExportOptions& options,
                 const QStringList& inputFiles);

/// Throws WriteError.
void writePng(const QImage& image, QIODevice& output);
/// Sets the creator and title. The metadata contains no text from the report.
void setPdfMetadata(QPdfWriter& pdf);

} // namespace toposcope
