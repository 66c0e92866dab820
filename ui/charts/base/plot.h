#pragma once

#include "ui/charts/base/canvas.h"

#include <QRectF>
#include <QString>

#include <algorithm>
#include <memory>
#include <vector>

class QAbstractSeries;
class QChart;
class QGraphicsScene;

namespace toposcope {

/// An axis range with ticks at round values. On a logarithmic axis, a position is the base-10 logarithm of
/// the value.
struct Axis {
    struct Tick {
        double position;
        QString label;
    };

    QString title;
    double min = 0;
    double max = 1;
    std::vector<Tick> ticks = {};
    bool hasGrid = true;

    /// Creates an axis with at most `maxTickCount` ticks, spaced at least `minStep` apart.
    static Axis createLinear(const QString& title, double min, double max, double maxTickCount,
                             double minStep = 0);
    static Axis createLogarithmic(const QString& title, double min, double max, double maxTickCount);

    Axis& disableGrid();
    /// Returns the width of the widest tick label.
    double measureLabelWidth(const Canvas& canvas) const;
    /// Inserts `tick` in order of position, unless its label would be within `minGap` pixels of another on a
    /// horizontal axis that is `axisWidth` pixels long.
    void insertTickIfFits(const Canvas& canvas, const Tick& tick, double axisWidth, double minGap);
};

/// Maps between axis positions and pixels.
struct PlotTransform {
    QRectF area;
    double xMin = 0;
    double xMax = 1;
    double yMin = 0;
    double yMax = 1;

    double toPixelX(double position) const
    {
        return area.left() + (position - xMin) / (xMax - xMin) * area.width();
    }
    double toPixelY(double position) const
    {
        return area.bottom() - (position - yMin) / (yMax - yMin) * area.height();
    }
    QPointF toPixel(QPointF position) const { return {toPixelX(position.x()), toPixelY(position.y())}; }
    double toAxisX(double x) const { return xMin + (x - area.left()) / area.width() * (xMax - xMin); }
    double toAxisY(double y) const { return yMin + (area.bottom() - y) / area.height() * (yMax - yMin); }
};

/// A pair of axes with a few series; the only class that uses Qt Charts. Qt Charts needs about 1 s for 10,000
/// points, so dense data is painted directly into `getTransform().area`.
class Plot {
public:
    /// Lays out the plot in `box`, including labels. An axis without ticks and title gets no margin.
    Plot(const Canvas& canvas, const QRectF& box, const Axis& x, const Axis& y);
    ~Plot();
    Q_DISABLE_COPY_MOVE(Plot)

    /// Returns the number of ticks that fit in `box`.
    static double getMaxXTickCount(const QRectF& box)
    {
        return std::max(box.width() / 70, std::min(6.0, box.width() / 60));
    }
    static double getMaxYTickCount(const QRectF& box)
    {
        return std::max((box.height() - 40) / 30, std::min(6.0, (box.height() - 40) / 16));
    }

    /// Returns the width of the tick labels and title of axis `y`.
    static double computeLeftMargin(const Canvas& canvas, const Axis& y);
    static double computeBottomMargin(const Canvas& canvas, const Axis& x);

    const PlotTransform& getTransform() const { return m_transform; }

    /// Points are in axis coordinates. An area is filled down to the x axis.
    void addLine(const QList<QPointF>& points, const QPen& pen);
    void addArea(const QList<QPointF>& outline, const QColor& color);
    void draw();

private:
    void addAxis(const Axis& axis, Qt::Alignment side);
    void drawLabels(const Axis& x, const Axis& y) const;
    void attachSeries(QAbstractSeries* series);

    const Canvas& m_canvas;
    QRectF m_box;
    PlotTransform m_transform;
    QList<QLineF> m_grid;
    std::unique_ptr<QGraphicsScene> m_scene;
    QChart* m_chart; ///< owned by the scene
};

} // namespace toposcope
