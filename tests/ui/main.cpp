#include "ui/theme/theme.h"

#include <QApplication>
#include <QTemporaryDir>

#include <gtest/gtest.h>

namespace {

/// Gives each test an empty settings directory, isolated from the user's settings.
class SettingsIsolationListener final : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& /*test*/) override
    {
        m_settingsDirectory = std::make_unique<QTemporaryDir>();
        QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, m_settingsDirectory->path());
        toposcope::applyTheme(toposcope::ThemeMode::Light);
    }

    std::unique_ptr<QTemporaryDir> m_settingsDirectory;
};

} // namespace

/// Fontconfig keeps its caches until the process ends.
extern "C" const char* __lsan_default_suppressions() // NOLINT: the name is the sanitizer's
{
    return "leak:libfontconfig\n";
}

int main(int argc, char* argv[])
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    testing::InitGoogleTest(&argc, argv);
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    testing::UnitTest::GetInstance()->listeners().Append(new SettingsIsolationListener);
    return RUN_ALL_TESTS();
}
