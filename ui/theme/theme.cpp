#include "ui/theme/theme.h"

#include "ui/theme/flat_style.h"

#include <QApplication>
#include <QStyle>
#include <QStyleHints>
#include <QToolTip>

namespace toposcope {
namespace {

QPalette createPalette(const Colors& colors)
{
    const QColor window = blendColors(colors.background, colors.normal, 0.11);
    QPalette palette(
        blendColors(colors.background, colors.normal, &colors == &Colors::getDark() ? 0.25 : 0.06), window);
    palette.setColor(QPalette::Base, colors.background);
    palette.setColor(QPalette::AlternateBase, colors.alternateBackground);
    palette.setColor(QPalette::ToolTipBase, colors.background);
    palette.setColor(QPalette::Highlight, blendColors(colors.background, colors.accent, 0.17));
    palette.setColor(QPalette::Link, colors.accent);
    palette.setColor(QPalette::PlaceholderText, colors.mutedText);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::HighlightedText, QPalette::ToolTipText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, blendColors(window, colors.text, 0.4));
    }
    return palette;
}

bool isSystemThemeDark()
{
    // Evaluated once, before the application palette replaces the desktop palette.
    static const bool wasInitiallyDark = &Colors::fromPalette(QApplication::palette()) == &Colors::getDark();
#if QT_VERSION >= QT_VERSION_CHECK(6, 5, 0)
    [[maybe_unused]] static const auto following =
        QObject::connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, qApp,
                         [] { applyTheme(Preferences().getTheme()); });
    if (const auto scheme = QGuiApplication::styleHints()->colorScheme(); scheme != Qt::ColorScheme::Unknown)
        return scheme == Qt::ColorScheme::Dark;
#endif
    return wasInitiallyDark;
}

} // namespace

void applyTheme(ThemeMode mode)
{
    const bool isDark = (isSystemThemeDark() && mode == ThemeMode::System) || mode == ThemeMode::Dark;
    if (!dynamic_cast<FlatStyle*>(QApplication::style()))
        QApplication::setStyle(new FlatStyle);
    QApplication::setPalette(createPalette(isDark ? Colors::getDark() : Colors::getLight()));
    QToolTip::setPalette(QApplication::palette());
}

} // namespace toposcope
