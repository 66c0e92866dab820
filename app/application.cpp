#include "app/application.h"

#include <QFile>
#include <QIcon>

namespace toposcope {
namespace {

/// Suppresses the warnings that Qt prints without a desktop session, as on a cluster. They are irrelevant to
/// the user.
void suppressHarmlessWarnings()
{
    static const QtMessageHandler defaultHandler =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& text) {
            if (!text.contains(u"XDG_RUNTIME_DIR") && !text.contains(u"propagateSizeHints") &&
                !text.startsWith(u"Detected locale"))
                defaultHandler(type, context, text);
        });
}

/// `platforms` are tried in order.
std::unique_ptr<QApplication> createApplication(const QByteArrayList& platforms)
{
    // QApplication keeps references to these. The user's arguments are not passed, because it would consume
    // some of them.
    static QByteArrayList arguments;
    static std::vector<char*> argv;
    static int argc = 0;
    // Qt derives the application directory from argv[0]; a bare name would make it load plugins from the
    // working directory.
    arguments = {QFile::encodeName(QFile::symLinkTarget("/proc/self/exe")), "-platform", platforms.join(';')};
    for (QByteArray& argument : arguments)
        argv.push_back(argument.data());
    argc = static_cast<int>(argv.size());
    argv.push_back(nullptr);

    suppressHarmlessWarnings();
    QApplication::setApplicationName("toposcope");
    QApplication::setApplicationVersion(TOPOSCOPE_VERSION);
    QApplication::setDesktopFileName("zz-toposcope");
    return std::make_unique<QApplication>(argc, argv.data());
}

/// Returns the platforms in QT_QPA_PLATFORM, or else the desktop defaults, except those whose display
/// variable is unset.
QByteArrayList getWindowPlatforms()
{
    QByteArrayList platforms = qgetenv("QT_QPA_PLATFORM").split(';');
    platforms.removeAll("");
    if (platforms.isEmpty())
        platforms = {"wayland", "xcb"};
    platforms.removeIf([](const QByteArray& platform) {
        return (platform.startsWith("xcb") && qEnvironmentVariableIsEmpty("DISPLAY")) ||
               (platform.startsWith("wayland") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY"));
    });
    return platforms;
}

bool isHeadlessPlatform(const QByteArray& platform)
{
    return platform.startsWith("offscreen") || platform.startsWith("minimal");
}

} // namespace

std::unique_ptr<QApplication> createHeadlessApplication()
{
    // A desktop theme plugin would connect to the display, and its scale factor would change the image.
    qunsetenv("QT_QPA_PLATFORMTHEME");
    qunsetenv("QT_SCALE_FACTOR");
    QApplication::setDesktopSettingsAware(false);
    return createApplication({"offscreen"});
}

std::unique_ptr<QApplication> createGuiApplication()
{
    // OpenGL is not used, and probing for it is slow, especially over ssh -X.
    qputenv("QT_XCB_GL_INTEGRATION", "none");
    const QByteArrayList platforms = getWindowPlatforms();
    if (std::ranges::all_of(platforms, isHeadlessPlatform))
        qunsetenv("QT_QPA_PLATFORMTHEME"); // a desktop theme plugin would abort the program
    std::unique_ptr<QApplication> application = createApplication(platforms + QByteArrayList{"offscreen"});
    QApplication::setWindowIcon(QIcon(":/icons/toposcope.png"));
    return application;
}

bool canShowWindow()
{
    return !isHeadlessPlatform(QApplication::platformName().toLatin1());
}

} // namespace toposcope
