#include "ui/views/summary/time_breakdown_widgets.h"

#include "core/util/format.h"
#include "ui/theme/rich_text.h"
#include "ui/theme/style_primitives.h"

#include <QAbstractButton>
#include <QHelpEvent>
#include <QPainterPath>
#include <QToolTip>

#include <cmath>

namespace toposcope {
namespace {

constexpr int segmentSpacing = 2;

double sumSeconds(const TimeBreakdownBar::Row& row)
{
    double sum = 0;
    for (const BreakdownEntry& entry : row.entries)
        sum += entry.seconds;
    return sum;
}

constexpr int swatchSize = 12;
constexpr int buttonPadding = space::tight;

class KeyMetricButton final : public QAbstractButton {
public:
    KeyMetricButton(KeyMetricRow::KeyMetric keyMetric, QWidget* parent)
        : QAbstractButton(parent), m_keyMetric(std::move(keyMetric))
    {
        setObjectName(m_keyMetric.caption);
        setAccessibleName(m_keyMetric.value + ' ' + m_keyMetric.caption);
        setToolTip(rich::formatTooltip({m_keyMetric.help}));
        setCursor(Qt::PointingHandCursor);
        setAttribute(Qt::WA_Hover);
        setFocusPolicy(m_keyMetric.part ? Qt::TabFocus : Qt::NoFocus);
    }

    QSize sizeHint() const override
    {
        return {getCaptionX() + fontMetrics().horizontalAdvance(m_keyMetric.caption) + buttonPadding + 1,
                fontMetrics().height() + 2 * buttonPadding};
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        const Colors& colors = Colors::fromPalette(palette());
        QPainter painter(this);
        drawSurface(painter, rect(), underMouse() ? colors.alternateBackground : QColor(),
                    hasKeyboardFocus(*this) ? colors.accent : QColor());
        if (m_keyMetric.part)
            fillBreakdownPart(painter,
                              QRect(buttonPadding, (height() - swatchSize) / 2, swatchSize, swatchSize),
                              *m_keyMetric.part, colors);
        painter.setPen(colors.mutedText);
        painter.drawText(rect().adjusted(getCaptionX(), 0, 0, 0), Qt::AlignVCenter, m_keyMetric.caption);
        painter.setPen(colors.text);
        painter.setFont(getStyleFont(TextStyle::Strong));
        painter.drawText(rect().adjusted(getValueX(), 0, 0, 0), Qt::AlignVCenter, m_keyMetric.value);
    }

private:
    int getValueX() const { return buttonPadding + (m_keyMetric.part ? swatchSize + 6 : 0); }
    int getCaptionX() const
    {
        return getValueX() +
               QFontMetrics(getStyleFont(TextStyle::Strong)).horizontalAdvance(m_keyMetric.value + ' ');
    }

    KeyMetricRow::KeyMetric m_keyMetric;
};

} // namespace

TimeBreakdownBar::TimeBreakdownBar()
{
    setAccessibleName("Where the time went");
    setFont(getStyleFont(TextStyle::Small));
    setMouseTracking(true);
}

void TimeBreakdownBar::setRows(std::vector<Row> rows)
{
    m_rows = std::move(rows);
    m_hoveredEntry = nullptr;
    std::erase_if(m_rows, [](const Row& row) { return !(sumSeconds(row) > 0); });
    setFixedHeight(static_cast<int>(m_rows.size()) * (getRowHeight() + segmentSpacing));
    setVisible(!m_rows.empty());
    update();
}

int TimeBreakdownBar::getRowHeight() const
{
    return fontMetrics().height() + (m_rows.size() > 1 ? 0 : space::tight);
}

int TimeBreakdownBar::getLabelWidth() const
{
    int width = 0;
    for (const Row& row : m_rows)
        width = std::max(width, fontMetrics().horizontalAdvance(row.label));
    return width > 0 ? std::min(width + space::small, this->width() / 5) : 0;
}

std::vector<TimeBreakdownBar::Segment> TimeBreakdownBar::computeSegments() const
{
    double maxDuration = 0;
    for (const Row& row : m_rows)
        maxDuration = std::max(maxDuration, sumSeconds(row));
    const auto toPixelX = [&](double time) {
        return std::round(getLabelWidth() +
                          (width() + segmentSpacing - getLabelWidth()) * time / maxDuration);
    };
    std::vector<Segment> result;
    double top = 0;
    for (const Row& row : m_rows) {
        double time = 0;
        for (const BreakdownEntry& entry : row.entries) {
            const double left = toPixelX(time);
            time += entry.seconds;
            if (const double segmentWidth = toPixelX(time) - left; segmentWidth >= 1)
                result.push_back({&entry, QRectF(left, top, std::max(1.0, segmentWidth - segmentSpacing),
                                                 getRowHeight())});
        }
        top += getRowHeight() + segmentSpacing;
    }
    return result;
}

QRectF TimeBreakdownBar::getBoundingBox(TimeComponent part) const
{
    QRectF box;
    for (const Segment& segment : computeSegments())
        box = segment.entry->component == part ? segment.box : box;
    return box;
}

const BreakdownEntry* TimeBreakdownBar::findEntry(QPointF point) const
{
    for (const Segment& segment : computeSegments()) {
        if (segment.box.adjusted(-1, 0, 1, 0).contains(point))
            return segment.entry;
    }
    return nullptr;
}

void TimeBreakdownBar::paintEvent(QPaintEvent* /*event*/)
{
    const Colors& colors = Colors::fromPalette(palette());
    QPainter painter(this);
    painter.setPen(colors.mutedText);
    for (int row = 0; row < std::ssize(m_rows); ++row)
        painter.drawText(QRect(0, row * (getRowHeight() + segmentSpacing), getLabelWidth(), getRowHeight()),
                         Qt::AlignVCenter,
                         fontMetrics().elidedText(m_rows[static_cast<std::size_t>(row)].label,
                                                  Qt::ElideMiddle, getLabelWidth() - space::tight));
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [entry, box] : computeSegments()) {
        fillBreakdownPart(painter, box, entry->component, colors);
        QColor overlayColor = colors.text;
        overlayColor.setAlphaF(entry == m_hoveredEntry ? 0.14F : 0);
        painter.fillRect(box, overlayColor);
        QPainterPath corners; // overpaint the corners, because clipping is not antialiased
        corners.addRect(box);
        corners.addRoundedRect(box, 3, 3);
        painter.fillPath(corners, colors.background);
    }
}

bool TimeBreakdownBar::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto& helpEvent = dynamic_cast<QHelpEvent&>(*event);
    const BreakdownEntry* entry = findEntry(helpEvent.pos());
    QToolTip::showText(
        helpEvent.globalPos(),
        entry ? rich::formatTooltip(
                    {capitalize(entry->label) + ": " + formatSeconds(entry->seconds), entry->description})
              : QString(),
        this);
    return true;
}

void TimeBreakdownBar::mouseMoveEvent(QMouseEvent* event)
{
    m_hoveredEntry = findEntry(event->position());
    setCursor(m_hoveredEntry ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
}

void TimeBreakdownBar::mouseReleaseEvent(QMouseEvent* event)
{
    if (const BreakdownEntry* entry = findEntry(event->position());
        entry && event->button() == Qt::LeftButton)
        emit partClicked(entry->component);
}

void TimeBreakdownBar::leaveEvent(QEvent* /*event*/)
{
    m_hoveredEntry = nullptr;
    update();
}

KeyMetricRow::KeyMetricRow()
{
    setObjectName("figures");
    setFixedHeight(fontMetrics().height() + 2 * buttonPadding);
}

void KeyMetricRow::setKeyMetrics(const std::vector<KeyMetric>& keyMetrics)
{
    for (QWidget* button : std::exchange(m_buttons, {})) {
        button->hide();
        button->deleteLater();
    }
    QWidget* previous = this;
    for (const KeyMetric& keyMetric : keyMetrics) {
        auto* button = new KeyMetricButton(keyMetric, this);
        connect(button, &QAbstractButton::clicked, this,
                [this, part = keyMetric.part] { part ? emit partClicked(*part) : emit keyMetricClicked(); });
        m_buttons << button;
        setTabOrder(std::exchange(previous, button), button);
    }
    m_partCount = std::ranges::count_if(
        keyMetrics, [](const KeyMetric& keyMetric) { return keyMetric.part.has_value(); });
    layOutButtons();
}

void KeyMetricRow::resizeEvent(QResizeEvent* /*event*/)
{
    layOutButtons();
}

void KeyMetricRow::layOutButtons()
{
    int left = 0;
    int usedWidth = 0;
    for (qsizetype i = 0; i < m_buttons.size(); ++i) {
        left += i > 0 && i == m_partCount ? space::wide : 0;
        m_buttons[i]->setGeometry({QPoint(left, 0), m_buttons[i]->sizeHint()});
        left += m_buttons[i]->width();
        m_buttons[i]->setVisible(i < m_partCount || left <= width());
        usedWidth = left <= width() ? left : usedWidth;
        left += space::medium;
    }
    for (QWidget* button : m_partCount > 0 ? m_buttons.mid(m_partCount) : QWidgetList())
        button->move(button->x() + width() - usedWidth, 0);
}

} // namespace toposcope
