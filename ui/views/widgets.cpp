#include "ui/views/widgets.h"

#include "ui/theme/icons.h"
#include "ui/theme/rich_text.h"
#include "ui/theme/style_primitives.h"

#include <QBoxLayout>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QLayout>
#include <QStyleOptionToolButton>
#include <QStylePainter>
#include <QTabBar>
#include <QToolButton>
#include <QToolTip>

namespace toposcope {
namespace {

class LinkButton final : public QToolButton {
protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QStyleOptionToolButton option;
        initStyleOption(&option);
        option.palette.setColor(QPalette::ButtonText, Colors::fromPalette(palette()).accent);
        QStylePainter(this).drawComplexControl(QStyle::CC_ToolButton, option);
    }

    /// QToolButton would propagate Enter to its parent.
    void keyPressEvent(QKeyEvent* event) override
    {
        if (isEnterKey(*event))
            click();
        else
            QToolButton::keyPressEvent(event);
    }
};

} // namespace

QLabel* createPlainLabel(const QString& objectName, QPalette::ColorRole role, TextStyle style)
{
    auto* label = new QLabel;
    label->setObjectName(objectName);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setForegroundRole(role);
    label->setFont(getStyleFont(style));
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long name without spaces must not widen the window.
    label->setMinimumWidth(1);
    return label;
}

QToolButton* createToolButton(QAction* action, Qt::ToolButtonStyle style)
{
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setToolButtonStyle(style);
    return button;
}

QToolButton* createIconButton(const QString& iconName, const QString& text)
{
    auto* button = new QToolButton;
    button->setObjectName(text);
    button->setIcon(loadIcon(iconName));
    button->setText(text);
    button->setToolTip(text);
    return button;
}

QToolButton* createLinkButton(const QString& text)
{
    auto* button = new LinkButton;
    button->setText(QString(text).replace('&', "&&"));
    button->setCursor(Qt::PointingHandCursor);
    return button;
}

ElidedLabel::ElidedLabel(const QString& objectName, QColor Colors::* color, TextStyle style,
                         Qt::TextElideMode elideMode)
    : m_color(color), m_elideMode(elideMode)
{
    setObjectName(objectName);
    setTextFormat(Qt::PlainText);
    setFont(getStyleFont(style));
}

bool ElidedLabel::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip || sizeHint().width() <= width())
        return QLabel::event(event);
    QToolTip::showText(dynamic_cast<QHelpEvent&>(*event).globalPos(), rich::formatTooltip({text()}), this);
    return true;
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setPen(Colors::fromPalette(palette()).*m_color);
    const bool textFits = sizeHint().width() <= width();
    painter.drawText(rect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                     textFits ? text() : fontMetrics().elidedText(text(), m_elideMode, width()));
}

IconLabel::IconLabel(int size, QIcon icon) : m_icon(std::move(icon))
{
    setFixedSize(size, size);
}

void IconLabel::setIcon(const QIcon& icon)
{
    m_icon = icon;
    update();
}

void IconLabel::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    m_icon.paint(&painter, rect());
}

bool isEnterKey(const QKeyEvent& event)
{
    return event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter;
}

void clearLayout(QLayout& layout)
{
    while (const std::unique_ptr<QLayoutItem> layoutItem{layout.takeAt(0)}) {
        if (QWidget* widget = layoutItem->widget()) {
            widget->hide();
            widget->deleteLater();
        }
    }
}

Pane::Pane(const QString& name)
    : m_headerLayout(createMarginlessLayout<QHBoxLayout>(nullptr, space::tight)),
      m_bodyLayout(createMarginlessLayout<QVBoxLayout>(this)),
      m_maximizeButton(createIconButton("fill", "Fill the Window"))
{
    setObjectName(name);
    setAccessibleName(name);
    auto* headerWidget = new QWidget;
    headerWidget->setFixedHeight(getPaneHeaderHeight(fontMetrics()));
    auto* row = createMarginlessLayout<QHBoxLayout>(headerWidget, space::tight);
    row->setContentsMargins(space::tight, 0, space::tight, 0);
    row->addLayout(m_headerLayout, 1);
    row->addWidget(m_maximizeButton);
    m_bodyLayout->addWidget(headerWidget);
    m_maximizeButton->setFocusPolicy(Qt::NoFocus); // F11 maximizes the focused pane
    setMaximized(false);
    connect(m_maximizeButton, &QToolButton::clicked, this, &Pane::maximizeToggled);
}

void Pane::setMaximized(bool isPaneMaximized)
{
    m_maximizeButton->setIcon(loadIcon(isPaneMaximized ? "restore" : "fill",
                                       isPaneMaximized ? &Colors::accent : &Colors::mutedText));
    m_maximizeButton->setToolTip(isPaneMaximized ? "Show all panes again (F11)" : "Fill the window (F11)");
}

QTabBar* Pane::addTabBar()
{
    auto* tabs = new QTabBar;
    tabs->setAccessibleName(accessibleName());
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    m_headerLayout->addWidget(tabs);
    connect(tabs, &QTabBar::tabBarDoubleClicked, this, &Pane::maximizeToggled);
    return tabs;
}

void Pane::paintEvent(QPaintEvent* /*event*/)
{
    const Colors& colors = Colors::fromPalette(palette());
    QPainter painter(this);
    painter.fillRect(rect(), colors.background);
    painter.fillRect(0, getPaneHeaderHeight(fontMetrics()) - 1, width(), 1, colors.grid);
}

} // namespace toposcope
