#pragma once

#include "ui/theme/colors.h"
#include "ui/theme/style_primitives.h"

#include <QHeaderView>
#include <QLabel>
#include <QWidget>

// Basic widgets shared by all views.
class QBoxLayout;
class QTabBar;
class QToolButton;

namespace toposcope {

/// Creates a word-wrapping label that never interprets its text as HTML.
QLabel* createPlainLabel(const QString& objectName = {}, QPalette::ColorRole role = QPalette::WindowText,
                         TextStyle style = TextStyle::Body);
QToolButton* createToolButton(QAction* action, Qt::ToolButtonStyle style = Qt::ToolButtonIconOnly);
/// `text` is both the tooltip and the object name.
QToolButton* createIconButton(const QString& iconName, const QString& text);
/// Creates a flat button in the accent color. `text` is literal, with no mnemonic.
QToolButton* createLinkButton(const QString& text);

/// A single line of plain text. If it is elided, the tooltip shows the full text.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const QString& objectName = {}, QColor Colors::* color = &Colors::text,
                         TextStyle style = TextStyle::Body, Qt::TextElideMode elideMode = Qt::ElideRight);

    QSize minimumSizeHint() const override { return {1, QLabel::minimumSizeHint().height()}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QColor Colors::* m_color;
    Qt::TextElideMode m_elideMode;
};

/// A non-interactive icon.
class IconLabel : public QWidget {
public:
    explicit IconLabel(int size, QIcon icon = {});

    void setIcon(const QIcon& icon);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon m_icon;
};

template <typename Layout>
Layout* createMarginlessLayout(QWidget* parent = nullptr, int spacing = 0)
{
    auto* layout = new Layout(parent);
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    return layout;
}

bool isEnterKey(const QKeyEvent& event);
/// Removes the widgets of `layout`. Safe to call from a click handler of one of them.
void clearLayout(QLayout& layout);

/// Returns the header width of `column`. It is narrower than Qt's size hint, which reserves space for a sort
/// indicator in every section.
inline int measureHeaderWidth(const QHeaderView& header, int column)
{
    const QString title = header.model()->headerData(column, Qt::Horizontal).toString();
    return header.fontMetrics().horizontalAdvance(title) +
           (header.sortIndicatorSection() == column ? 34 : 14);
}

/// One of the three areas of the window: a header with tabs or buttons above a body. Each pane can be
/// maximized.
class Pane : public QWidget {
    Q_OBJECT

public:
    explicit Pane(const QString& name);

    void setMaximized(bool isPaneMaximized);

signals:
    void maximizeToggled();

protected:
    QBoxLayout& getHeaderLayout() const { return *m_headerLayout; }
    QBoxLayout& getBodyLayout() const { return *m_bodyLayout; }
    /// Adds a tab bar to the header.
    QTabBar* addTabBar();
    void paintEvent(QPaintEvent* event) override;

private:
    QBoxLayout* m_headerLayout;
    QBoxLayout* m_bodyLayout;
    QToolButton* m_maximizeButton;
};

} // namespace toposcope
