#include "ui/charts/base/plot.h"

#include "core/analysis/layout/histogram_bins.h"
#include "core/util/format.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLegend>
#include <QLineSeries>

#include <cmath>
#include <span>
#include <utility>

namespace toposcope {
namespace {

QString formatTickLabel(double value, int decimals)
{
    if (std::abs(value) >= 1e9 || decimals > 7)
        return QString::number(value, 'g', 8);
    return decimals == 0 ? formatInteger(std::llround(value)) : formatFixed(value, decimals);
}

/// Returns the height of one line of tick labels or of an axis title.
double getLabelLineHeight(const Canvas& canvas)
{
    return canvas.isCompact() ? 17 : 22;
}

QMarginsF computeMargins(const Canvas& canvas, const Axis& x, const Axis& y)
{
    const QFont font = canvas.getFont(Canvas::smallFontSize);
    const double right = x.ticks.empty() ? 0 : Canvas::measureTextWidth(x.ticks.back().label, font) / 2;
    return {Plot::computeLeftMargin(canvas, y), 6, std::max(4.0, right),
            Plot::computeBottomMargin(canvas, x)};
}

} // namespace

Axis Axis::createLinear(const QString& title, double min, double max, double maxTickCount, double minStep)
{
    if (!(max > min))
        max = min + std::max(1.0, std::abs(min));
    Axis axis{title, min, max};
    const double step = roundUpStep(std::max((max - min) / std::max(2.5, maxTickCount), minStep));
    const double firstMultiple = std::ceil(min / step - 1e-9);
    const auto tickCount = static_cast<int>(std::floor(max / step + 1e-9) - firstMultiple) + 1;
    for (int i = 0; i < tickCount; ++i)
        axis.ticks.push_back({(firstMultiple + i) * step,
                              formatTickLabel((firstMultiple + i) * step, computeStepDecimals(step))});
    return axis;
}

Axis Axis::createLogarithmic(const QString& title, double min, double max, double maxTickCount)
{
    Axis axis{title, std::log10(min), std::log10(max)};
    const double decades = axis.max - axis.min;
    const bool hasMinorTicks = 3 * decades <= maxTickCount || decades < 1.5;
    const auto stride = static_cast<int>(std::max(1.0, std::ceil(decades / std::max(2.0, maxTickCount))));
    for (auto exponent = static_cast<int>(std::floor(axis.min)); exponent <= axis.max; ++exponent) {
        for (const double factor : {1, 2, 5}) {
            const double value = factor * std::pow(10.0, exponent);
            if (value >= min && value <= max && (factor == 1 || hasMinorTicks) && exponent % stride == 0)
                axis.ticks.push_back({std::log10(value), formatTickLabel(value, std::max(0, -exponent))});
        }
    }
    return axis;
}

Axis& Axis::disableGrid()
{
    hasGrid = false;
    return *this;
}

double Axis::measureLabelWidth(const Canvas& canvas) const
{
    double width = 0;
    for (const Tick& tick : ticks)
        width = std::max(width, canvas.measureSmallText(tick.label));
    return width;
}

void Axis::insertTickIfFits(const Canvas& canvas, const Tick& tick, double axisWidth, double minGap)
{
    const double labelWidth = canvas.measureSmallText(tick.label);
    const bool labelFits = std::ranges::all_of(ticks, [&](const Tick& otherTick) {
        return std::abs(tick.position - otherTick.position) * axisWidth / (max - min) >
               (labelWidth + canvas.measureSmallText(otherTick.label)) / 2 + minGap;
    });
    if (labelFits)
        ticks.insert(std::ranges::upper_bound(ticks, tick.position, {}, &Tick::position), tick);
}

Plot::Plot(const Canvas& canvas, const QRectF& box, const Axis& x, const Axis& y)
    : m_canvas(canvas), m_box(box),
      m_transform{box.marginsRemoved(computeMargins(canvas, x, y)).toRect(), x.min, x.max, y.min, y.max},
      m_scene(std::make_unique<QGraphicsScene>()), m_chart(new QChart)
{
    m_scene->setItemIndexMethod(QGraphicsScene::NoIndex);
    m_scene->addItem(m_chart);
    m_chart->setBackgroundVisible(false);
    m_chart->legend()->hide();
    m_chart->setMargins({});
    m_chart->layout()->setContentsMargins(0, 0, 0, 0);
    addAxis(x, Qt::AlignBottom);
    addAxis(y, Qt::AlignLeft);
    drawLabels(x, y);
}

/// Draws the labels directly, because Qt Charts interprets report strings as HTML and omits the labels at the
/// ends of an axis.
void Plot::drawLabels(const Axis& x, const Axis& y) const
{
    const QRectF& area = m_transform.area;
    const double titleHeight = getLabelLineHeight(m_canvas);
    for (const Axis::Tick& tick : x.ticks)
        m_canvas.drawSmallText(
            {m_transform.toPixelX(tick.position) - 50, area.bottom() + titleHeight - 15, 100, 15}, tick.label,
            Qt::AlignHCenter);
    // Keep the lowest y label from overlapping the first x label.
    const double maxLabelY = area.bottom() - (m_canvas.isCompact() ? 2 : 0);
    for (const Axis::Tick& tick : y.ticks)
        m_canvas.drawSmallText({m_box.left(), std::min(m_transform.toPixelY(tick.position), maxLabelY) - 8,
                                area.left() - m_box.left() - 6, 16},
                               tick.label, Qt::AlignRight);
    m_canvas.drawText(
        {m_box.left(), m_box.bottom() - titleHeight, 2 * (area.center().x() - m_box.left()), titleHeight},
        x.title, m_canvas.getColors().text, Qt::AlignHCenter, m_canvas.getFont());
    const double length = std::clamp(Canvas::measureTextWidth(y.title, m_canvas.getFont()),
                                     area.height() + 12, std::max(area.height() + 12, m_box.height()));
    m_canvas.drawVerticalText({m_box.left(), m_box.top(), 15, length}, y.title);
}

Plot::~Plot() = default;

double Plot::computeLeftMargin(const Canvas& canvas, const Axis& y)
{
    return (y.ticks.empty() ? 0 : y.measureLabelWidth(canvas) + 8) +
           (y.title.isEmpty() ? 0 : getLabelLineHeight(canvas));
}

double Plot::computeBottomMargin(const Canvas& canvas, const Axis& x)
{
    return (x.ticks.empty() ? 0 : getLabelLineHeight(canvas)) +
           (x.title.isEmpty() ? 0 : getLabelLineHeight(canvas));
}

void Plot::addAxis(const Axis& axis, Qt::Alignment side)
{
    // Only QCategoryAxis accepts explicit ticks. Its first and last boundaries are outside the visible range.
    auto* categoryAxis = new QCategoryAxis;
    const double epsilon = (axis.max - axis.min) * 1e-6;
    categoryAxis->setRange(axis.min - epsilon, axis.max + epsilon);
    categoryAxis->setStartValue(axis.min - (axis.max - axis.min));
    categoryAxis->setLabelsVisible(false);
    for (const Axis::Tick& tick : axis.ticks)
        categoryAxis->append(QString::number(categoryAxis->count()), tick.position);
    categoryAxis->append("end", axis.max + (axis.max - axis.min));
    categoryAxis->setLinePen(QPen(m_canvas.getColors().normal, 1));
    categoryAxis->setLineVisible(side == Qt::AlignBottom);
    // The built-in grid would also draw lines at both ends, where there is no tick.
    categoryAxis->setGridLineVisible(false);
    const QRectF& area = m_transform.area;
    for (const Axis::Tick& tick : axis.hasGrid ? std::span(axis.ticks) : std::span<const Axis::Tick>()) {
        const QPointF tickPixel = m_transform.toPixel({tick.position, tick.position});
        m_grid << (side == Qt::AlignBottom ? QLineF(tickPixel.x(), area.top(), tickPixel.x(), area.bottom())
                                           : QLineF(area.left(), tickPixel.y(), area.right(), tickPixel.y()));
    }
    m_chart->addAxis(categoryAxis, side);
}

void Plot::addLine(const QList<QPointF>& points, const QPen& pen)
{
    auto* series = new QLineSeries;
    series->replace(points);
    attachSeries(series);
    series->setPen(pen);
}

void Plot::addArea(const QList<QPointF>& outline, const QColor& color)
{
    auto* series = new QAreaSeries;
    auto* upperSeries = new QLineSeries(series);
    upperSeries->replace(outline);
    series->setUpperSeries(upperSeries);
    attachSeries(series);
    series->setPen(Qt::NoPen);
    series->setBrush(color);
}

void Plot::attachSeries(QAbstractSeries* series)
{
    m_chart->addSeries(series);
    for (QAbstractAxis* axis : m_chart->axes())
        series->attachAxis(axis);
}

void Plot::draw()
{
    for (const QLineF& line : std::as_const(m_grid))
        m_canvas.drawLine(line.p1(), line.p2(),
                          QPen(m_canvas.getColors().grid, 1, Qt::SolidLine, Qt::FlatCap));
    const QRectF page(QPointF(), m_box.bottomRight() + QPointF(20, 20));
    // Qt Charts lays out the axes around a fixed plot area only if that area fills the chart.
    m_chart->setMinimumSize(1, 1);
    m_chart->setPlotArea({QPointF(), m_transform.area.size()});
    m_chart->setGeometry(m_transform.area);
    m_chart->layout()->activate();
    m_scene->render(&m_canvas.getPainter(), page, page);
}

} // namespace toposcope
