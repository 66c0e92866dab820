#include "ui/theme/icons.h"

#include <QGuiApplication>
#include <QIconEngine>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace toposcope {
namespace {

/// Renders a built-in SVG file at device resolution, tinted with `color` unless that is null.
class SvgIconEngine final : public QIconEngine {
public:
    SvgIconEngine(QString path, QColor Colors::* color) : m_path(std::move(path)), m_color(color) {}

    QIconEngine* clone() const override { return new SvgIconEngine(m_path, m_color); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        const QColor tint = getTintColor(mode, state);
        const QString key = QString("%1 %2 %3").arg(m_path, tint.name()).arg(size.width());
        QPixmap cachedPixmap;
        if (QPixmapCache::find(key, &cachedPixmap))
            return cachedPixmap;
        QImage image(size, QImage::Format_ARGB32_Premultiplied);
        image.fill(Qt::transparent);
        QPainter painter(&image);
        QSvgRenderer(m_path).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        if (tint.isValid())
            painter.fillRect(image.rect(), tint);
        painter.end();
        cachedPixmap = QPixmap::fromImage(std::move(image));
        QPixmapCache::insert(key, cachedPixmap);
        return cachedPixmap;
    }

private:
    QColor getTintColor(QIcon::Mode mode, QIcon::State state) const
    {
        const Colors& colors = Colors::fromPalette(QGuiApplication::palette());
        if (!m_color)
            return {};
        if (mode == QIcon::Disabled)
            return blendColors(colors.background, colors.text, 0.3);
        return state == QIcon::On ? colors.accent : colors.*m_color;
    }

    QString m_path;
    QColor Colors::* m_color;
};

} // namespace

QIcon loadIcon(const QString& name, QColor Colors::* color)
{
    return QIcon(new SvgIconEngine(":/icons/actions/" + name + ".svg", color));
}

QColor Colors::* getHealthColor(std::optional<bool> isHealthy)
{
    return !isHealthy ? &Colors::text : *isHealthy ? &Colors::healthy : &Colors::critical;
}

QIcon loadHealthIcon(std::optional<bool> isHealthy)
{
    return loadIcon(!isHealthy ? "info" : *isHealthy ? "healthy" : "warning", getHealthColor(isHealthy));
}

QIcon loadLogo()
{
    return QIcon(new SvgIconEngine(":/icons/toposcope.svg", nullptr));
}

} // namespace toposcope
