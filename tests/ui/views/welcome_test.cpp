#include "core/importers/importer.h"
#include "tests/ui/window_fixture.h"
#include "ui/state/preferences.h"
#include "ui/state/report_loader.h"
#include "ui/views/welcome_panel.h"

#include <QSplitter>

// Tests the start page and the persistent settings.

namespace toposcope::test {
namespace {

using Welcome = WindowFixture;

TEST(WelcomePage, ListsEveryFormat)
{
    WindowDriver driver;
    QStringList texts;
    for (const QLabel* label : driver.findWidget<WelcomePanel>().findChildren<QLabel*>())
        texts << label->text();
    for (const Importer* importer : getImporters())
        EXPECT_TRUE(texts.contains(importer->getInfo().name, Qt::CaseInsensitive))
            << importer->getInfo().key.toStdString();
}

TEST(WelcomePage, OpensEachExampleOnViewWithData)
{
    for (const Example& example : getExamples()) {
        WindowDriver driver;
        QTest::keyClick(&driver.findWidget<QAbstractButton>(example.title), Qt::Key_Return);
        driver.finishLoading();
        EXPECT_EQ(driver.getState().getViewKey(), example.view);
        ASSERT_TRUE(findViewKind(example.view)) << example.view.toStdString();
        EXPECT_EQ(findViewKind(example.view)->getMissingDataMessage(driver.getSnapshot()), "");
    }
}

TEST_F(Welcome, ListsRecentReportsWithHeadlines)
{
    const QString report = writeReport("a", {createRunFromTimes({{10, 10, 20, 10}})});
    openReport(report);
    getWindow().close();
    WindowDriver secondDriver;
    auto& tile = secondDriver.findWidget<QAbstractButton>(getSnapshot().getReport().title);
    EXPECT_EQ(tile.accessibleDescription().simplified(), findWidget<QLabel>("headline").text().simplified());
    clickWidget(tile);
    secondDriver.finishLoading();
    EXPECT_EQ(secondDriver.getSnapshot().getReport().path, report);
}

/// A settings file written by version 1.0.0, with the screen width changed to that of the test platform.
constexpr const char* version1Settings = R"ini([General]
format=1
recent=/data/a.csv, /data/b
theme=dark

[columns]
hidden=distance, mpi_time

[layout]
columns=@ByteArray(\0\0\0\xff\0\0\0\x1\0\0\0\x2\0\0\xf<\0\0\x17\xd4\0\xff\xff\xff\xff\x1\0\0\0\x1\0)
rows=@ByteArray(\0\0\0\xff\0\0\0\x1\0\0\0\x2\0\0\x17p\0\0\xf\xa0\0\xff\xff\xff\xff\x1\0\0\0\x2\0)
window=@ByteArray(\x1\xd9\xd0\xcb\0\x3\0\0\0\0\0\0\0\0\0\0\0\0\x4K\0\0\x2\xbb\0\0\0\0\0\0\0\0\0\0\x4K\0\0\x2\xbb\0\0\0\0\0\0\0\0\x3 \0\0\0\0\0\0\0\0\0\0\x4K\0\0\x2\xbb)

[widths]
id=222
)ini";

TEST(Preferences, LoadsAllVersion1Settings)
{
    const TemporaryDirectory scratch(Files{{"toposcope/toposcope.ini", version1Settings}});
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, scratch.getPath());
    EXPECT_EQ(toposcope::Preferences().getTheme(), ThemeMode::Dark);
    WindowDriver driver;
    EXPECT_EQ(driver.findWidget<QAbstractButton>("a.csv").accessibleDescription(), "/data/a.csv");
    driver.getWindow().getLoader().open(getExamplePath());
    driver.finishLoading();
    EXPECT_EQ(driver.getWindow().height(), 700);
    EXPECT_TRUE(driver.getTree().isColumnHidden(TopologyColumns::Deviation));
    EXPECT_EQ(driver.getTree().columnWidth(TopologyColumns::Name), 222);
    const auto getFirstPaneFraction = [&](const QString& name) {
        const QList<int> sizes = driver.findWidget<QSplitter>(name).sizes();
        return 1.0 * sizes[0] / (sizes[0] + sizes[1]);
    };
    EXPECT_NEAR(getFirstPaneFraction("columns"), 0.39, 0.02);
    driver.pressKeys("Alt+3");
    EXPECT_NEAR(getFirstPaneFraction("rows"), 0.6, 0.02);

    driver.getWindow().close();
    EXPECT_EQ(toposcope::Preferences().getRecentReports(), QStringList({"/data/a.csv", "/data/b"}));
    EXPECT_EQ(toposcope::Preferences().getHiddenColumns(), QStringList({"distance", "mpi_time"}));
}

} // namespace
} // namespace toposcope::test
