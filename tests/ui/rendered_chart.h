#pragma once

#include "ui/charts/base/chart.h"

#include <QImage>

namespace toposcope::test {

/// A rendered chart: its image and each text item with its bounding box.
class RenderedChart {
public:
    struct TextItem {
        QString text;
        QRectF box;
    };

    static constexpr QSize windowSize{880, 495};
    /// 85 x 60 mm with an 8 pt font.
    static constexpr QSize journalColumnSize{331, 234};

    explicit RenderedChart(Chart& chart, QSize size = windowSize,
                           Chart::RenderTarget target = Chart::RenderTarget::Export,
                           const Colors& colors = Colors::getLight());

    const QImage& getImage() const { return m_image; }
    QColor getPixelColor(QPointF point) const { return m_image.pixelColor(point.toPoint()); }
    int countPixels(const QColor& color, const QRectF& box) const;

    const std::vector<TextItem>& getTexts() const { return m_texts; }
    /// Returns one line per text item.
    std::string getAllText() const;
    /// Returns the box of the first text that contains `substring`, or a null rectangle.
    QRectF findTextBox(const QString& substring) const;
    /// Returns one message per text that exceeds the image bounds or overlaps another.
    std::vector<std::string> findLayoutErrors() const;

private:
    QImage m_image;
    std::vector<TextItem> m_texts;
};

/// Creates a snapshot of the first run of `report`.
inline ViewSnapshot createSnapshot(Report report, RunRef baseline = {})
{
    return ViewSnapshot::create({std::make_shared<const Report>(std::move(report)), 0}, {},
                                std::move(baseline));
}

} // namespace toposcope::test
