#include "ui/models/topology_delegate.h"

#include "ui/theme/colors.h"
#include "ui/theme/style_primitives.h"

#include <cmath>

namespace toposcope {
namespace {

constexpr int padding = 6;
constexpr int markerSize = 9;

QRect getContentRect(const QStyleOptionViewItem& option)
{
    return option.rect.adjusted(padding, 0, -padding, 0);
}

void drawText(QPainter& painter, const QRect& box, Qt::Alignment alignment, const QString& text,
              const QColor& color)
{
    painter.setPen(color);
    painter.drawText(box, static_cast<int>(Qt::AlignVCenter | alignment),
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, box.width()));
}

void drawBar(QPainter& painter, const QRect& barArea, std::pair<double, double> fractions,
             const QColor& color)
{
    const int from = qRound(std::min(fractions.first, fractions.second) * barArea.width());
    const int to = qRound(std::max(fractions.first, fractions.second) * barArea.width());
    painter.fillRect(barArea.left() + from, barArea.top(), to - from, barArea.height(), color);
}

bool isHelper(const ViewSnapshot& snapshot, TopologyElement element)
{
    const IndexRange threads = snapshot.getRun().getElementThreads(element);
    return threads.size() == 1 && !snapshot.analysis->roles.isComputeThread(threads.first);
}

} // namespace

// Custom painting, because the bar and the marker share their cell with text.
void TopologyDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                             const QModelIndex& index) const
{
    const Colors& colors = Colors::fromPalette(option.palette);
    const TopologyElement element = TopologyModel::getElement(index);
    if (option.state.testFlag(QStyle::State_Selected))
        painter->fillRect(option.rect, option.palette.highlight());
    painter->setFont(option.font);
    if (index.column() == TopologyColumns::Name)
        return drawName(*painter, option, index);
    if (index.column() == TopologyColumns::Deviation)
        return drawDeviation(*painter, option, index);
    const bool isMuted =
        index.column() == TopologyColumns::Cpu || isHelper(m_model.getColumns().getSnapshot(), element);
    drawText(*painter, getContentRect(option), Qt::AlignRight, index.data().toString(),
             isMuted ? colors.mutedText : colors.text);
}

void TopologyDelegate::drawName(QPainter& painter, const QStyleOptionViewItem& option,
                                const QModelIndex& index) const
{
    const Colors& colors = Colors::fromPalette(option.palette);
    const TopologyElement element = TopologyModel::getElement(index);
    const QString name = index.data().toString();
    const QRect box = getContentRect(option).adjusted(m_model.isFlat() ? space::small : -2, 0, 0, 0);
    drawText(painter, box, Qt::AlignLeft, name,
             isHelper(m_model.getColumns().getSnapshot(), element) ? colors.mutedText : colors.text);
    const QString secondaryId = m_model.getColumns().formatSecondaryId(element);
    const QRect remainingArea =
        box.adjusted(option.fontMetrics.horizontalAdvance(name) + space::tight, 0, 0, 0);
    painter.setFont(getStyleFont(TextStyle::Small, option.font));
    // Measure the last row of the level, so that all siblings agree on whether the ID fits.
    const TopologyElement lastElement{
        element.level, m_model.getColumns().getSnapshot().getRun().getElementCount(element.level) - 1};
    const int requiredWidth =
        option.fontMetrics.horizontalAdvance(m_model.getColumns().formatCell(lastElement, index.column())) +
        space::small +
        painter.fontMetrics().horizontalAdvance(m_model.getColumns().formatSecondaryId(lastElement));
    if (requiredWidth < box.width() &&
        painter.fontMetrics().horizontalAdvance(secondaryId) < remainingArea.width())
        drawText(painter, remainingArea, Qt::AlignRight, secondaryId, colors.mutedText);
}

void TopologyDelegate::drawDeviation(QPainter& painter, const QStyleOptionViewItem& option,
                                     const QModelIndex& index) const
{
    const TopologyColumns& columns = m_model.getColumns();
    const Colors& colors = Colors::fromPalette(option.palette);
    const TopologyElement element = TopologyModel::getElement(index);
    const OutlierClass outlierClass =
        columns.getSnapshot().getOutlierClass(columns.getRepresentativeThread(element));
    const QColor color =
        colors.getOutlierColor(outlierClass, columns.getSnapshot().column->metric.badDirection);
    const QString text = index.data().toString();
    const QRect box = getContentRect(option);
    const QRect textBox = box.adjusted(0, 0, -markerSize - space::tight, 0);
    drawOutlierMarker(painter, outlierClass,
                      QPointF(box.right() + 1 - markerSize / 2.0, QRectF(box).center().y()), markerSize,
                      color);
    drawText(painter, textBox, Qt::AlignRight, text,
             outlierClass == OutlierClass::Normal ? colors.mutedText : blendColors(color, colors.text, 0.2));

    const int reservedTextWidth = option.fontMetrics.horizontalAdvance("+00.0%") + space::tight;
    const QRect barArea(box.left(), box.center().y() - 3, textBox.width() - reservedTextWidth, 8);
    const auto [zero, end] = columns.getDeviationBar(element);
    if (std::isnan(end) || barArea.width() < space::large)
        return;
    painter.save();
    painter.setClipRect(textBox.adjusted(0, 0, -option.fontMetrics.horizontalAdvance(text) - 2, 0),
                        Qt::IntersectClip);
    painter.fillRect(barArea.left() + qRound(zero * barArea.width()), box.top(), 1, box.height(),
                     colors.getBorderColor());
    drawBar(painter, barArea, {zero, end}, color);
    painter.restore();
}

QSize TopologyDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    return {option.fontMetrics.horizontalAdvance(index.data().toString()) + 2 * padding + 2,
            option.fontMetrics.height() + space::small};
}

} // namespace toposcope
