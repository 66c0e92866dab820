#pragma once

#include "ui/charts/chart_kinds.h"
#include "ui/state/view_state.h"

#include <QToolButton>
#include <QWidget>

class QCheckBox;
class QLineEdit;

namespace toposcope {

/// Displays one chart and maps mouse and key events to zoom and selection. The rendering is cached, so the
/// cost of hovering and selecting is independent of the thread count.
class ChartView : public QWidget {
    Q_OBJECT

public:
    ChartView(ViewState& state, const ChartKind& kind, QWidget* parent = nullptr);

    const ChartKind& getKind() const { return m_kind; }
    const ChartOptions& getOptions() const { return m_options; }
    void setOptions(const ChartOptions& options);
    void resetZoom() { setZoom({}); }
    /// Zooms around the center; a `factor` below 1 zooms in.
    void zoomBy(double factor) { zoomAround(0.5, factor); }

    /// Returns a new chart with the same data and options, which an export can render at another size.
    std::unique_ptr<Chart> cloneChart() const;
    /// Returns the bounding box of `element`, or an empty rectangle if it is not drawn.
    QRectF getBoundingBox(TopologyElement element);
    QRectF getPlotArea();
    std::optional<ValueRange> getColorRange()
    {
        return ensureDrawn() ? m_chart->getColorRange() : std::nullopt;
    }

signals:
    void optionsChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void onStateChanged(ViewState::Changes changes);
    void invalidate();
    /// Renders the chart if the cache is stale. Returns false if there is no plot area.
    bool ensureDrawn();
    void updateHover(const QMouseEvent& event);
    void handleClickOrDrag(QPointF from, QPointF to);
    QRectF getDragBox() const;

    void zoomAround(double fraction, double factor);
    void panView(double viewFraction);
    void setZoom(Zoom zoom);

    ViewState& m_state;
    const ChartKind& m_kind;
    ChartOptions m_options;
    QString m_colorRangeMetricKey; ///< key of the metric for which the color range is locked
    std::unique_ptr<Chart> m_chart;
    QPixmap m_cachedPixmap;
    QRectF m_hoverBox;
    std::optional<QPointF> m_dragStart;
    QPointF m_dragEnd;
};

/// Opens a popup that sets the color range of a chart and locks it for all runs.
class ColorRangeButton : public QToolButton {
    Q_OBJECT

public:
    explicit ColorRangeButton(ChartView& view, QWidget* parent = nullptr);

private:
    void openForm();
    void showRange();
    void applyEditedRange();
    void applyRange(std::optional<ValueRange> range);

    ChartView& m_view;
    QWidget* m_form;
    QCheckBox* m_lockCheckBox;
    QLineEdit* m_minEdit;
    QLineEdit* m_maxEdit;
};

} // namespace toposcope
