#include "tests/ui/rendered_chart.h"

#include <QFontMetricsF>
#include <QPaintEngine>

namespace toposcope::test {
namespace {

/// A paint device that records text items and discards all other drawing.
class TextRecorder final : public QPaintDevice, private QPaintEngine {
public:
    TextRecorder(const QImage& referenceImage, std::vector<RenderedChart::TextItem>& texts)
        : QPaintEngine(AllFeatures), m_referenceImage(referenceImage), m_texts(texts)
    {
    }

    QPaintEngine* paintEngine() const override { return const_cast<TextRecorder*>(this); }

private:
    int metric(PaintDeviceMetric metric) const override
    {
        if (metric == PdmWidth || metric == PdmHeight)
            return metric == PdmWidth ? m_referenceImage.width() : m_referenceImage.height();
        if (metric == PdmDevicePixelRatioScaled)
            return static_cast<int>(devicePixelRatioFScale());
        return metric >= PdmDpiX && metric <= PdmPhysicalDpiY ? m_referenceImage.logicalDpiX() : 1;
    }

    void drawTextItem(const QPointF& position, const QTextItem& textItem) override
    {
        const double height = QFontMetricsF(textItem.font()).capHeight();
        const QRectF box(position.x(), position.y() - height, textItem.width(), 1.2 * height);
        if (!textItem.text().trimmed().isEmpty())
            m_texts.push_back({textItem.text(), painter()->transform().mapRect(box)});
    }

    bool begin(QPaintDevice* /*device*/) override { return true; }
    bool end() override { return true; }
    Type type() const override { return User; }
    void updateState(const QPaintEngineState& /*state*/) override {}
    void drawPath(const QPainterPath& /*path*/) override {}
    void drawPixmap(const QRectF& /*box*/, const QPixmap& /*pixmap*/, const QRectF& /*part*/) override {}
    using QPaintEngine::drawPolygon;
    void drawPolygon(const QPointF* /*points*/, int /*count*/, PolygonDrawMode /*mode*/) override {}

    const QImage& m_referenceImage;
    std::vector<RenderedChart::TextItem>& m_texts;
};

} // namespace

RenderedChart::RenderedChart(Chart& chart, QSize size, Chart::RenderTarget target, const Colors& colors)
    : m_image(size, QImage::Format_RGB32)
{
    TextRecorder recorder(m_image, m_texts);
    for (QPaintDevice* device : std::initializer_list<QPaintDevice*>{&recorder, &m_image}) {
        QPainter painter(device);
        chart.draw(painter, size, colors, target);
    }
}

int RenderedChart::countPixels(const QColor& color, const QRectF& box) const
{
    const QImage region = m_image.copy(box.toAlignedRect());
    const std::span pixels(reinterpret_cast<const QRgb*>(region.constBits()),
                           static_cast<std::size_t>(region.sizeInBytes() / 4));
    return static_cast<int>(std::ranges::count(pixels, color.rgb()));
}

std::string RenderedChart::getAllText() const
{
    std::string result;
    for (const TextItem& text : m_texts)
        result += text.text.toStdString() + '\n';
    return result;
}

QRectF RenderedChart::findTextBox(const QString& substring) const
{
    const auto it =
        std::ranges::find_if(m_texts, [&](const TextItem& text) { return text.text.contains(substring); });
    return it == m_texts.end() ? QRectF() : it->box;
}

std::vector<std::string> RenderedChart::findLayoutErrors() const
{
    std::vector<std::string> errors;
    for (auto text = m_texts.begin(); text != m_texts.end(); ++text) {
        const QRectF innerBox = text->box.adjusted(0.5, 0.5, -0.5, -0.5);
        if (!QRectF(m_image.rect()).contains(innerBox))
            errors.push_back("'" + text->text.toStdString() + "' leaves the picture");
        for (auto otherText = m_texts.begin(); otherText != text; ++otherText) {
            if (innerBox.intersects(otherText->box))
                errors.push_back(("'" + text->text + "' lies on '" + otherText->text + "'").toStdString());
        }
    }
    return errors;
}

} // namespace toposcope::test
