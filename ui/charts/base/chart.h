#pragma once

#include "core/report/writers/csv_writer.h"
#include "ui/charts/base/geometry.h"
#include "ui/charts/base/legend.h"
#include "ui/charts/base/plot.h"
#include "ui/state/view_snapshot.h"

namespace toposcope {

/// The visible interval of a chart's zoomable axis, as fractions of its full range.
struct Zoom {
    double from = 0;
    double to = 1;

    double size() const { return to - from; }
    /// Returns the visible part of `range`, which has at least one index.
    IndexRange getVisibleRange(IndexRange range) const;
    bool operator==(const Zoom&) const = default;
};

struct ValueRange {
    double min = 0;
    double max = 1;

    /// Returns std::nullopt unless `min` and `max` are finite numbers and `min` < `max`.
    static std::optional<ValueRange> parse(const QString& min, const QString& max);
    bool operator==(const ValueRange&) const = default;
};

/// The thread order in the Threads chart and the heat map. The heat map does not support `HighestFirst`.
enum class ThreadOrder { Report, HighestFirst, Cpu };

struct ChartOptions {
    static constexpr int maxBinCount = 400;

    int binCount = 0; ///< 0 selects automatically
    bool useLogScale = false;
    ThreadOrder order = ThreadOrder::Report;
    Zoom zoom = {};
    /// A fixed color scale range for all runs. If unset, the range is derived from the data.
    std::optional<ValueRange> colorRange = {};
    bool colorByEfficiency = false; ///< for the configuration grid; false colors by duration
};

/// The result of a hit test at the pointer position.
struct HitResult {
    QStringList tooltip;
    QRectF box = {};
    std::optional<Index> thread = {};
    std::optional<std::size_t> run = {};
};

/// Threads that the user selected in a chart.
struct ThreadSelection {
    std::vector<Index> threads;
    QString description;
};

/// A chart that renders at any size on any paint device. It is not a widget, so the window and the command
/// line share it. Geometry queries refer to the most recent `draw` call.
class Chart {
public:
    /// `Export` includes the report name, because it is viewed without the window. `Figure` omits the title,
    /// because a paper supplies a caption. Both include the warnings.
    enum class RenderTarget { Window, Export, Figure, Document };

    /// For reference, an 85 x 60 mm journal column with an 8 pt font is 331 x 234 logical pixels.
    static constexpr QSizeF minSize{260, 180};

    explicit Chart(ViewSnapshot snapshot) : m_snapshot(std::move(snapshot)) {}
    virtual ~Chart() = default;
    Q_DISABLE_COPY_MOVE(Chart)

    void setOptions(const ChartOptions& options) { m_options = options; }
    /// Overrides `getTitle()` in the rendered chart, unless `title` is empty.
    void setCustomTitle(const QString& title) { m_customTitle = title; }
    /// Renders the chart. `size` is in logical pixels and at least `minSize`.
    void draw(QPainter& painter, QSizeF size, const Colors& colors, RenderTarget target);
    /// Writes the data of the last `draw` call: a header with units, then one row per bar, point or cell.
    virtual void writeCsvData(CsvWriter& /*csv*/) const {}

    /// Returns a message that describes the data missing for this chart, or an empty string.
    virtual QString getMissingDataMessage() const { return {}; }
    virtual QString getTitle() const = 0;

    virtual HitResult hitTest(QPointF point) const = 0;
    /// Returns the bounding box of `element`, or an empty rectangle if it is not drawn.
    virtual QRectF getBoundingBox(TopologyElement element) const = 0;
    /// Returns the threads selected by a click or by a drag from `from` to `to`. If it returns std::nullopt,
    /// the drag zooms instead.
    virtual std::optional<ThreadSelection> selectThreadsInRange(QPointF /*from*/, QPointF /*to*/) const
    {
        return {};
    }
    virtual Qt::Orientation getZoomOrientation() const { return Qt::Horizontal; }
    /// Returns the position of `point` within the visible interval, from 0 to 1.
    virtual double getZoomFraction(QPointF point) const;
    /// Returns the minimum `Zoom::size`; 1 disables zooming.
    virtual double getMinZoomSize() const { return 1; }

    /// Returns the range of the color bar, if the chart has one.
    virtual std::optional<ValueRange> getColorRange() const { return {}; }

    const QRectF& getPlotArea() const { return m_transform.area; }

protected:
    /// The runs whose data a chart draws.
    enum class Scope { Run, Comparison, Study };

    virtual Scope getScope() const { return m_snapshot.showsChange() ? Scope::Comparison : Scope::Run; }
    const ViewSnapshot& getSnapshot() const { return m_snapshot; }
    const ChartOptions& getOptions() const { return m_options; }
    const PlotTransform& getTransform() const { return m_transform; }
    /// Equivalent to `Canvas::isCompact`, for use in `prepareLayout`, `buildLegend` and `getSubtitles`.
    bool isCompact() const { return m_isCompact; }
    void setTransform(const PlotTransform& transform) { m_transform = transform; }

    /// Computes the state shared by the legend and the plot. `size` is the size of the entire chart.
    virtual void prepareLayout(QSizeF /*size*/) {}
    virtual std::vector<LegendEntry> buildLegend(const Colors& colors) const = 0;
    virtual void drawPlot(const Canvas& canvas, const QRectF& box) = 0;
    /// Returns the lines below the title. The default describes the focus, zoom and filter.
    virtual QStringList getSubtitles() const;

    /// Returns the qualified name of `thread`, or that of its process if it is the only thread.
    QString formatThreadName(Index thread) const;
    QColor getOutlierColor(OutlierClass outlierClass, const Colors& colors) const;
    /// Returns one legend entry per outlier class that occurs in `threads`.
    std::vector<LegendEntry> buildOutlierLegend(const std::vector<Index>& threads,
                                                const Colors& colors) const;

private:
    double drawHeader(const Canvas& canvas, const QRectF& box, RenderTarget target) const;
    /// Returns the line that identifies the runs in an export.
    QString formatSourceLine() const;
    Diagnostics selectDiagnostics(RenderTarget target) const;

    ViewSnapshot m_snapshot;
    ChartOptions m_options;
    QString m_customTitle;
    bool m_isCompact = false;
    PlotTransform m_transform;
};

} // namespace toposcope
