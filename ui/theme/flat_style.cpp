#include "ui/theme/flat_style.h"

#include "ui/theme/icons.h"
#include "ui/theme/style_primitives.h"

#include <QHeaderView>
#include <QStyleOption>
#include <QTabBar>

namespace toposcope {
namespace {

constexpr int scrollBarWidth = 11;

bool hasState(const QStyleOption& option, QStyle::State flags)
{
    return (option.state & flags) == flags;
}

bool isHovered(const QStyleOption& option)
{
    return hasState(option, QStyle::State_MouseOver | QStyle::State_Enabled);
}

QColor getFrameColor(const QStyleOption& option, const Colors& colors)
{
    if (hasState(option, QStyle::State_HasFocus))
        return colors.accent;
    return isHovered(option) ? colors.normal : colors.getBorderColor();
}

/// Draws a chevron pointing along `direction`, an axis-aligned unit vector.
void drawChevron(QPainter& painter, QPointF center, QPointF direction, const QColor& color, double size = 3.5)
{
    const QPointF perpendicular(direction.y() * size, direction.x() * size);
    const QPointF base = center - direction * size / 2;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color, 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({base + perpendicular, base + direction * size, base - perpendicular}));
    painter.restore();
}

void drawButton(QPainter& painter, const QStyleOption& option, bool hasFrame, const Colors& colors)
{
    const double overlayAlpha = hasState(option, QStyle::State_Sunken) ? 0.14 : isHovered(option) ? 0.07 : 0;
    const QColor baseColor =
        hasState(option, QStyle::State_On) ? option.palette.highlight().color() : colors.background;
    const QColor border = colors.getBorderColor();
    if (hasFrame || hasState(option, QStyle::State_On)) {
        drawSurface(painter, option.rect, blendColors(baseColor, colors.text, overlayAlpha),
                    hasFrame ? border : QColor());
    } else {
        QColor overlayColor = colors.text;
        overlayColor.setAlphaF(static_cast<float>(overlayAlpha));
        drawSurface(painter, option.rect, overlayColor);
    }
}

/// Draws ► for collapsed and ▼ for expanded, as on the profiler's HTML page.
void drawBranch(QPainter& painter, const QStyleOption& option, const Colors& colors)
{
    if (!hasState(option, QStyle::State_Children))
        return;
    const QPolygonF collapsedArrow({{-2.5, -4}, {4, 0}, {-2.5, 4}});
    const QPolygonF expandedArrow({{-4, -2.5}, {0, 4}, {4, -2.5}});
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors.mutedText);
    painter.drawPolygon((hasState(option, QStyle::State_Open) ? expandedArrow : collapsedArrow)
                            .translated(QRectF(option.rect).center()));
    painter.restore();
}

void drawTab(QPainter& painter, const QStyleOptionTab& tab, const QWidget* bar, const Colors& colors)
{
    const bool isCurrent = hasState(tab, QStyle::State_Selected);
    const QRect line(tab.rect.left() + space::small, tab.rect.bottom() - 1,
                     tab.rect.width() - 2 * space::small, 2);
    if (isCurrent || isHovered(tab))
        painter.fillRect(line, isCurrent ? colors.accent : colors.normal);
    if (hasState(tab, QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange))
        drawSurface(painter, tab.rect.adjusted(2, 4, -2, -4), {}, colors.accent);
    // A per-tab text color, such as that of a dimmed tab, is passed in the palette.
    const QColor tabColor = bar ? tab.palette.color(bar->foregroundRole()) : colors.text;
    painter.save();
    painter.setPen(isCurrent && tabColor == colors.text ? colors.accent : tabColor);
    painter.drawText(tab.rect, Qt::AlignCenter | Qt::TextShowMnemonic, tab.text);
    painter.restore();
}

void drawHeaderSection(QPainter& painter, const QStyleOption& option, bool isSection, const Colors& colors)
{
    const QRect& box = option.rect;
    painter.fillRect(box, isSection && isHovered(option) ? colors.alternateBackground : colors.background);
    painter.fillRect(box.left(), box.bottom(), box.width(), 1, colors.grid);
    if (isSection)
        painter.fillRect(box.right(), box.top() + 6, 1, box.height() - 12, colors.grid);
}

void drawScrollBar(QPainter& painter, const QStyleOptionSlider& bar, const QRect& handle,
                   const Colors& colors)
{
    painter.fillRect(bar.rect, colors.background);
    if (bar.minimum == bar.maximum)
        return;
    const double intensity = hasState(bar, QStyle::State_Sunken) ? 0.55 : isHovered(bar) ? 0.42 : 0.25;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(blendColors(colors.background, colors.text, intensity));
    painter.drawRoundedRect(QRectF(handle).adjusted(2.5, 2.5, -2.5, -2.5), 3, 3);
    painter.restore();
}

void drawProgress(QPainter& painter, const QStyleOptionProgressBar& bar, const Colors& colors)
{
    QRectF filledRect = bar.rect;
    filledRect.setWidth(bar.maximum > 0 ? filledRect.width() * bar.progress / bar.maximum : 0);
    painter.fillRect(bar.rect, colors.background);
    painter.fillRect(filledRect, colors.accent);
}

} // namespace

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const
{
    const Colors& colors = Colors::fromPalette(option->palette);
    const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
    const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option);
    switch (element) {
    case PE_PanelButtonCommand:
        drawButton(*painter, *option, !button || !button->features.testFlag(QStyleOptionButton::Flat),
                   colors);
        if (button && button->features.testFlag(QStyleOptionButton::DefaultButton))
            drawSurface(*painter, option->rect, {}, colors.accent);
        return;
    case PE_PanelButtonTool:
        return drawButton(*painter, *option, false, colors);
    case PE_PanelLineEdit:
        if (frame && frame->lineWidth > 0) // excludes the line edit inside a spin box
            drawSurface(*painter, option->rect, colors.background, getFrameColor(*option, colors));
        return;
    case PE_FrameFocusRect:
        if (hasState(*option, State_KeyboardFocusChange))
            drawSurface(*painter, option->rect, {}, colors.accent);
        return;
    case PE_IndicatorBranch:
        return drawBranch(*painter, *option, colors);
    case PE_IndicatorHeaderArrow: // Qt uses SortUp for descending order
        return drawChevron(*painter, QRectF(option->rect).center(),
                           {0, header && header->sortIndicator == QStyleOptionHeader::SortUp ? 1.0 : -1.0},
                           colors.accent, 3);
    case PE_IndicatorArrowDown:
        return drawChevron(*painter, QRectF(option->rect).center(), {0, 1}, colors.mutedText, 3);
    case PE_PanelScrollAreaCorner:
        return painter->fillRect(option->rect, colors.background);
    case PE_FrameTabBarBase:
    case PE_FrameStatusBarItem:
        return;
    default:
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const
{
    const Colors& colors = Colors::fromPalette(option->palette);
    const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
    const auto* menuItem = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
    if (element == CE_TabBarTab && tab) {
        drawTab(*painter, *tab, widget, colors);
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        drawHeaderSection(*painter, *option, element == CE_HeaderSection, colors);
    } else if (const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option);
               header && element == CE_HeaderLabel) {
        painter->setPen(colors.mutedText);
        painter->drawText(option->rect, static_cast<int>(header->textAlignment | Qt::AlignVCenter),
                          header->text);
    } else if (const auto* bar = qstyleoption_cast<const QStyleOptionProgressBar*>(option);
               bar && element == CE_ProgressBar) {
        drawProgress(*painter, *bar, colors);
    } else if (element == CE_Splitter) {
        painter->fillRect(option->rect, isHovered(*option) ? colors.accent : colors.getBorderColor());
    } else if (element == CE_MenuBarEmptyArea || element == CE_MenuBarItem) {
        painter->fillRect(option->rect, option->palette.window());
        if (element == CE_MenuBarItem && hasState(*option, State_Selected))
            drawSurface(*painter, option->rect, option->palette.highlight().color());
        painter->setPen(colors.text);
        if (element == CE_MenuBarItem && menuItem)
            painter->drawText(option->rect,
                              Qt::AlignCenter | (styleHint(SH_UnderlineShortcut, option, widget, nullptr)
                                                     ? Qt::TextShowMnemonic
                                                     : Qt::TextHideMnemonic),
                              menuItem->text);
    } else if (const auto* tool = qstyleoption_cast<const QStyleOptionToolButton*>(option);
               tool && element == CE_ToolButtonLabel &&
               tool->toolButtonStyle == Qt::ToolButtonTextBesideIcon) {
        QStyleOptionToolButton paddedOption = *tool;
        paddedOption.rect.setLeft(paddedOption.rect.left() + space::tight);
        paddedOption.text.prepend(' ');
        QProxyStyle::drawControl(element, &paddedOption, painter, widget);
    } else {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const
{
    const Colors& colors = Colors::fromPalette(option->palette);
    const auto getSubControlCenter = [&](SubControl part) {
        return QRectF(subControlRect(control, option, part, widget)).center();
    };
    if (control == CC_ComboBox || control == CC_SpinBox)
        drawSurface(*painter, option->rect, colors.background, getFrameColor(*option, colors));
    if (control == CC_ComboBox) {
        drawChevron(*painter, getSubControlCenter(SC_ComboBoxArrow), {0, 1}, colors.mutedText);
    } else if (control == CC_SpinBox) {
        drawChevron(*painter, getSubControlCenter(SC_SpinBoxUp) + QPointF(0, 1), {0, -1}, colors.mutedText,
                    2.5);
        drawChevron(*painter, getSubControlCenter(SC_SpinBoxDown) - QPointF(0, 1), {0, 1}, colors.mutedText,
                    2.5);
    } else if (const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
               bar && control == CC_ScrollBar) {
        drawScrollBar(*painter, *bar, subControlRect(control, option, SC_ScrollBarSlider, widget), colors);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

/// Scroll bars have no arrow buttons, so the groove spans the full length.
QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                const QWidget* widget) const
{
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control != CC_ScrollBar || !bar)
        return QProxyStyle::subControlRect(control, option, part, widget);
    if (part == SC_ScrollBarAddLine || part == SC_ScrollBarSubLine)
        return {};
    QStyleOptionSlider extendedOption = *bar;
    const QPoint arrow =
        bar->orientation == Qt::Horizontal ? QPoint(scrollBarWidth, 0) : QPoint(0, scrollBarWidth);
    extendedOption.rect.setBottomRight(bar->rect.bottomRight() + 2 * arrow);
    return QProxyStyle::subControlRect(control, &extendedOption, part, widget).translated(-arrow);
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                  const QWidget* widget) const
{
    const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    const int controlHeight = option ? option->fontMetrics.height() + space::medium : 0;
    const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
    const auto* tool = qstyleoption_cast<const QStyleOptionToolButton*>(option);
    switch (type) {
    case CT_TabBarTab:
        return tab ? QSize(option->fontMetrics.horizontalAdvance(tab->text) + 2 * space::small + space::tight,
                           getPaneHeaderHeight(option->fontMetrics))
                   : size;
    case CT_ToolButton: {
        const bool hasText = tool && (tool->toolButtonStyle != Qt::ToolButtonIconOnly || tool->icon.isNull());
        return QSize(size.width() + (hasText ? space::small : 0), contents.height() + space::tight)
            .expandedTo({controlHeight, controlHeight});
    }
    case CT_ItemViewItem:
        return size + QSize(0, 6);
    case CT_PushButton:
        return {size.width() + space::small, std::max(size.height(), controlHeight)};
    case CT_SpinBox: // the embedded line edit already includes the padding
        return {size.width(), controlHeight};
    case CT_ComboBox:
    case CT_LineEdit:
    case CT_HeaderSection:
        return {size.width(), std::max(size.height(), controlHeight)};
    default:
        return size;
    }
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const
{
    switch (metric) {
    case PM_ScrollBarExtent:
        return scrollBarWidth;
    case PM_SplitterWidth:
        return 1; // Qt enlarges the grab area of a thin handle automatically
    case PM_ButtonIconSize:
    case PM_ToolBarIconSize:
        return iconSize;
    case PM_HeaderMargin:
        return 5;
    case PM_TabBarTabOverlap:
        return 0;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* result) const
{
    switch (hint) {
    case SH_UnderlineShortcut: // only after keyboard navigation
        return !widget || widget->isWindow() || widget->window()->testAttribute(Qt::WA_KeyboardFocusChange);
    case SH_ComboBox_Popup:
    case SH_DialogButtonBox_ButtonsHaveIcons:
    case SH_ItemView_ActivateItemOnSingleClick:
    case SH_EtchDisabledText:
        return 0;
    default:
        return QProxyStyle::styleHint(hint, option, widget, result);
    }
}

QIcon FlatStyle::standardIcon(StandardPixmap kind, const QStyleOption* option, const QWidget* widget) const
{
    return kind == SP_LineEditClearButton ? loadIcon("close", &Colors::mutedText)
                                          : QProxyStyle::standardIcon(kind, option, widget);
}

void FlatStyle::polish(QWidget* widget)
{
    QProxyStyle::polish(widget);
    if (qobject_cast<QHeaderView*>(widget) || qobject_cast<QTabBar*>(widget))
        widget->setAttribute(Qt::WA_Hover);
}

} // namespace toposcope
