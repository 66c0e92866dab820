#include "tests/ui/window_fixture.h"
#include "ui/dialogs/column_mapping_dialog.h"
#include "ui/state/preferences.h"

#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>
#include <QTableWidget>

namespace toposcope::test {
namespace {

using testing::ElementsAre;

class ColumnMappingDialogTest : public WindowFixture {
protected:
    ~ColumnMappingDialogTest() override
    {
        for (const QString& key : Preferences().getSavedColumnMappings().keys())
            Preferences().saveColumnMapping(key, {});
    }

    void openTable(const std::string& name, const std::string& text)
    {
        m_files.addFiles({{name, text}});
        openReport(m_files.getPath(QString::fromStdString(name)));
    }

    static ColumnMappingDialog* findDialog()
    {
        return qobject_cast<ColumnMappingDialog*>(QApplication::activeModalWidget());
    }

    /// Selects `text` in the combo box `comboName` with key events.
    static void selectComboItem(const QString& comboName, const QString& text)
    {
        auto* combo = findDialog()->findChild<QComboBox*>(comboName);
        QTest::keyClick(combo, Qt::Key_Home);
        for (int step = 0; step < combo->count() && combo->currentText() != text; ++step)
            QTest::keyClick(combo, Qt::Key_Down);
    }

    void acceptDialog()
    {
        clickWidget(*findDialog()->findChild<QPushButton*>("open"));
        finishLoading();
    }

    const std::vector<double>& getActiveTimes() { return getSnapshot().getRun().getActiveTime().values; }

private:
    TemporaryDirectory m_files;
};

TEST_F(ColumnMappingDialogTest, PromptsOncePerHeader)
{
    openTable("a.csv", "rank,timer_a,timer_b\n0,1.5,2000\n1,2.5,3000\n");
    ASSERT_TRUE(findDialog());
    EXPECT_THAT(findDialog()->findChild<QLabel*>("doubt")->text().toStdString(),
                HasSubstr("could each be the time"));
    EXPECT_EQ(findDialog()->findChild<QTableWidget*>()->item(2, 2)->text(), "3000");
    selectComboItem("role1", "No role");
    EXPECT_FALSE(findDialog()->findChild<QPushButton*>("open")->isEnabled());
    selectComboItem("role2", "Time");
    selectComboItem("unit2", "in ms");
    EXPECT_EQ(findDialog()->getMapping().toString(), "process=rank,time=timer_b:ms");
    acceptDialog();
    EXPECT_THAT(getActiveTimes(), ElementsAre(2, 3));

    openTable("b.csv", "rank,timer_a,timer_b\n0,1.5,4000\n1,2.5,5000\n");
    EXPECT_FALSE(findDialog());
    EXPECT_THAT(getActiveTimes(), ElementsAre(4, 5));
}

TEST_F(ColumnMappingDialogTest, UnsavedMappingAppliesOnlyToCurrentReport)
{
    const std::string text = "rank,time,x\n0,1,7\n1,2,8\n";
    openTable("a.csv", text);
    pressKeys("Ctrl+Shift+K");
    finishLoading();
    ASSERT_TRUE(findDialog());
    selectComboItem("role1", "No role");
    selectComboItem("role2", "Time");
    QTest::keyClick(findDialog()->findChild<QCheckBox*>("remember"), Qt::Key_Space);
    acceptDialog();
    EXPECT_THAT(getActiveTimes(), ElementsAre(7, 8));

    getWindow().getLoader().reload();
    finishLoading();
    EXPECT_THAT(getActiveTimes(), ElementsAre(7, 8));
    openTable("b.csv", text);
    EXPECT_THAT(getActiveTimes(), ElementsAre(1, 2));
}

TEST_F(ColumnMappingDialogTest, CancelKeepsCurrentReport)
{
    const QString title = getSnapshot().getReport().title;
    openTable("a.txt", "0 1.5 2.5\n1 1.5 3.5\n");
    ASSERT_TRUE(findDialog());
    EXPECT_FALSE(findDialog()->findChild<QCheckBox*>("remember")->isEnabled());
    QTest::keyClick(findDialog(), Qt::Key_Escape);
    finishLoading();
    EXPECT_FALSE(findDialog());
    EXPECT_EQ(getSnapshot().getReport().title, title);
}

} // namespace
} // namespace toposcope::test
