#include "app/chart_request.h"

#include "core/io/read_error.h"
#include "core/util/format.h"

namespace toposcope {
namespace {

QStringList getChartKindKeys()
{
    QStringList keys;
    for (const ChartKind& kind : getChartKinds())
        keys << kind.key;
    return keys;
}

/// Returns the value of `option`, or 0 if it is not set. Throws UsageError if it is outside `minValue` to
/// `maxValue`.
double parseNumberOption(const Arguments& arguments, const QString& option, double minValue, double maxValue)
{
    const double number = arguments.getValue(option).toDouble();
    const bool isInRange = number >= minValue && number <= maxValue;
    if (arguments.hasOption(option) && !isInRange)
        throw UsageError(
            QString("--%1 takes a number from %2 to %3").arg(option).arg(minValue).arg(maxValue));
    return number;
}

ExportOptions parseExportOptions(const Arguments& arguments, const QString& path)
{
    const std::optional<FigureSize> size =
        arguments.hasOption("size") ? FigureSize::parse(arguments.getValue("size")) : FigureSize();
    if (!size)
        throw UsageError("--size takes WIDTHxHEIGHT in pixels, mm or in: 1600x900, 85x60mm, 3.3x2.4in");
    if (arguments.hasOption("title") && arguments.hasOption("no-title"))
        throw UsageError("give either --title or --no-title");
    ExportOptions options{
        .size = *size,
        .fontSize =
            parseNumberOption(arguments, "font-size", ExportOptions::minFontSize, ExportOptions::maxFontSize),
        .dpi = qRound(parseNumberOption(arguments, "dpi", ExportOptions::minDpi, ExportOptions::maxDpi)),
        .isDark = arguments.getChoiceIndex("theme", {"light", "dark"}) == 1,
        .hasTitle = !arguments.hasOption("no-title"),
        .title = escapeUnprintable(arguments.getValue("title"))};
    if (const QString errorMessage =
            validateExportOptions(options, path.endsWith(".png", Qt::CaseInsensitive));
        !errorMessage.isEmpty())
        throw UsageError("--size: " + errorMessage);
    return options;
}

std::optional<ValueRange> parseColorRange(const Arguments& arguments)
{
    if (!arguments.hasOption("colour-range"))
        return {};
    const QString text = arguments.getValue("colour-range");
    const std::optional<ValueRange> range = ValueRange::parse(text.section(':', 0, 0), text.section(':', 1));
    if (!range)
        throw UsageError("--colour-range takes LOW:HIGH, such as 0:60");
    return range;
}

ChartOptions parseChartOptions(const Arguments& arguments)
{
    if (arguments.hasOption("sorted") && arguments.hasOption("order"))
        throw UsageError("give either --sorted or --order");
    const auto order =
        static_cast<ThreadOrder>(arguments.getChoiceIndex("order", {"report", "value", "cpu"}));
    return {.binCount = static_cast<int>(parseNumberOption(arguments, "bins", 1, ChartOptions::maxBinCount)),
            .useLogScale = arguments.hasOption("log"),
            .order = arguments.hasOption("sorted") ? ThreadOrder::HighestFirst : order,
            .colorRange = parseColorRange(arguments),
            .colorByEfficiency = arguments.getChoiceIndex("colour-by", {"time", "efficiency"}) == 1};
}

} // namespace

Options ChartRequest::getOptions()
{
    return {
        {{"o", "output"}, "The file to write: .png, .svg, .pdf, or .csv for the chart's numbers.", "FILE"},
        {"kind", "One of " + getChartKindKeys().join(", ") + ". Default: histogram.", "KIND"},
        {"size", "In pixels, or printed: 85x60mm, 3.3x2.4in. Default: 1600x900.", "WxH"},
        {"font-size", "The size of the smallest text, in points. Default for a printed size: 8 or more.",
         "PT"},
        {"dpi", "The resolution of a PNG. Default for a printed size: 300.", "N"},
        {"theme", "light or dark.", "THEME"},
        {"title", "A title in place of the chart's own.", "TEXT"},
        {"no-title", "Leave out the title and the notes, for a figure with a caption of its own."},
        {"bins", "The most bins of a histogram.", "N"},
        {"log", "Give a histogram a logarithmic count axis."},
        {"order", "The order of threads: report (default), value or cpu.", "ORDER"},
        {"sorted", "The same as --order value."},
        {"colour-range", "The ends of a map's colours, to hold maps against each other.", "LOW:HIGH"},
        {"colour-by", "What colours the grid of splits: time (default) or efficiency.", "FIGURE"},
    };
}

ChartRequest::ChartRequest(const Arguments& arguments)
    : m_path(arguments.getOutputPath(getChartFileSuffixes())),
      m_kind(findChartKind(getChartKindKeys()[arguments.getChoiceIndex("kind", getChartKindKeys())])),
      m_exportOptions(parseExportOptions(arguments, m_path)), m_chartOptions(parseChartOptions(arguments))
{
}

void ChartRequest::write(const ViewSnapshot& snapshot) const
{
    const std::unique_ptr<Chart> chart = m_kind->createChart(snapshot);
    if (const QString missingDataMessage = chart->getMissingDataMessage(); !missingDataMessage.isEmpty())
        throw ReadError(missingDataMessage).withFileName(snapshot.getReport().path);
    if (m_chartOptions.order == ThreadOrder::Cpu && !snapshot.getRun().placement.isKnown())
        throw ReadError("this report does not say on which CPUs its threads ran")
            .withFileName(snapshot.getReport().path);
    chart->setOptions(m_chartOptions);
    exportChart(*chart, m_path, m_exportOptions, snapshot.getInputFiles());
}

} // namespace toposcope
