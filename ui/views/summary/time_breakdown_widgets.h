#pragma once

#include "core/analysis/time_breakdown.h"
#include "core/report/messages/breakdown_text.h"

#include <QWidget>

namespace toposcope {

/// Draws the time breakdown as one stacked bar, or two bars on a common scale in a comparison.
class TimeBreakdownBar : public QWidget {
    Q_OBJECT

public:
    struct Row {
        QString label; ///< may be empty
        std::vector<BreakdownEntry> entries;
    };

    TimeBreakdownBar();

    void setRows(std::vector<Row> rows);
    QRectF getBoundingBox(TimeComponent part) const;

signals:
    void partClicked(toposcope::TimeComponent part);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Segment {
        const BreakdownEntry* entry;
        QRectF box;
    };

    int getRowHeight() const;
    int getLabelWidth() const;
    std::vector<Segment> computeSegments() const;
    const BreakdownEntry* findEntry(QPointF point) const;

    std::vector<Row> m_rows;
    const BreakdownEntry* m_hoveredEntry = nullptr;
};

/// A row of buttons: the legend of the time breakdown on the left, and as many key metrics as fit on the
/// right.
class KeyMetricRow : public QWidget {
    Q_OBJECT

public:
    struct KeyMetric {
        QString value;
        QString caption;
        QString help;
        std::optional<TimeComponent> part = {};
    };

    KeyMetricRow();

    /// Entries with a `part` must come first in `keyMetrics`.
    void setKeyMetrics(const std::vector<KeyMetric>& keyMetrics);

signals:
    void partClicked(toposcope::TimeComponent part);
    void keyMetricClicked();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void layOutButtons();

    QWidgetList m_buttons;
    qsizetype m_partCount = 0;
};

} // namespace toposcope
