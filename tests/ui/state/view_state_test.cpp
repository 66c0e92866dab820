#include "tests/ui/window_fixture.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QThreadPool>
#include <format>

// Tests background analysis, the history, and which options persist across reload, compare and swap.
namespace toposcope::test {
namespace {

/// Returns a study of 1, 2 and 4 ranks with ideal strong scaling, of which a tenth is in the region
/// "check_flags".
std::string createStudyCsv(double totalSeconds)
{
    std::string csv = "run,rank,region,time\n";
    for (const int rankCount : {1, 2, 4}) {
        for (int rank = 0; rank < rankCount; ++rank)
            csv += std::format("np{0},{1},solve,{2}\nnp{0},{1},check_flags,{3}\n", rankCount, rank,
                               0.9 * totalSeconds / rankCount, 0.1 * totalSeconds / rankCount);
    }
    return csv;
}

class ViewStateTest : public WindowFixture {
protected:
    QString writeStudy(const std::string& name, double totalSeconds = 40)
    {
        return writeScratchFile(name, createStudyCsv(totalSeconds));
    }
    double getShownThreshold() { return getSnapshot().analysis->relativeThreshold; }

    void reload()
    {
        pressKeys("F5");
        finishLoading();
    }

    void compareWith(const QString& path)
    {
        getWindow().getLoader().openForComparison(path);
        finishLoading();
    }

    static AnalysisOptions createCustomOptions()
    {
        return {0.2, {"check_flags"}, ScalingKind::Weak, "active_time"};
    }

    /// Checks that the results, and not only the request, reflect `createCustomOptions`.
    static void expectCustomOptions(const ViewSnapshot& snapshot, double usefulSeconds)
    {
        EXPECT_EQ(snapshot.analysis->relativeThreshold, 0.2);
        EXPECT_EQ(snapshot.study->relativeThreshold, 0.2);
        EXPECT_EQ(snapshot.study->kind, StudyKind::Weak);
        EXPECT_EQ(snapshot.column->metric.key, "active_time");
        EXPECT_NEAR((*snapshot.analysis->primaryMetric)[0], usefulSeconds, 1e-4);
    }
};

TEST_F(ViewStateTest, KeepsSnapshotUntilBackgroundAnalysisFinishes)
{
    openReport(writeStudy("a.csv"));
    ViewState& state = getState();
    const std::vector<std::function<void()>> actions = {[&] { state.setRelativeThreshold(0.2); },
                                                        [&] { state.setRun(1); },
                                                        [&] { state.setWaitingPatterns({"check_flags"}); },
                                                        [&] { state.setScaling(ScalingKind::Weak); },
                                                        [&] { state.setMetric("active_time"); },
                                                        [&] { state.compareReportRuns(); },
                                                        [&] { state.swapComparedRuns(); },
                                                        [&] { state.setBaseline({}); }};
    for (const auto& [index, action] : std::views::enumerate(actions)) {
        const SnapshotRequest previousRequest = getSnapshot().request;
        action();
        EXPECT_TRUE(state.isBusy()) << index;
        EXPECT_TRUE(getSnapshot().request == previousRequest) << index;
        finishAnalysis();
        EXPECT_FALSE(getSnapshot().request == previousRequest) << index;
    }
}

TEST_F(ViewStateTest, LatestRequestWinsAndIncludesEarlierOnes)
{
    openReport(writeStudy("a.csv"));
    getState().setRelativeThreshold(0.1);
    getState().setRun(0);
    getState().setRelativeThreshold(0.3);
    finishAnalysis();
    EXPECT_EQ(getShownThreshold(), 0.3);
    EXPECT_EQ(getSnapshot().getRun().name, "np1");

    getState().goBack();
    EXPECT_FALSE(getState().isBusy());
    EXPECT_EQ(getShownThreshold(), defaultRelativeThreshold);
    EXPECT_FALSE(getState().canGoBack());
}

TEST_F(ViewStateTest, EscapeAndBackCancelAnalysisAndRevertToolBar)
{
    auto& spinBox = findWidget<QDoubleSpinBox>("Outlier gap");
    for (const char* actionName : {"Show All", "Back"}) {
        spinBox.setValue(30);
        ASSERT_TRUE(getState().isBusy());
        findWidget<QAction>(actionName).trigger();
        ASSERT_TRUE(QThreadPool::globalInstance()->waitForDone(30'000));
        QApplication::processEvents();
        EXPECT_EQ(getShownThreshold(), defaultRelativeThreshold) << actionName;
        EXPECT_EQ(spinBox.value(), 5) << actionName;
    }
}

TEST_F(ViewStateTest, StopRequestAbortsComputation)
{
    std::stop_source stopSource;
    stopSource.request_stop();
    EXPECT_THROW(ViewSnapshot::compute(getSnapshot().request, {}, stopSource.get_token()), OperationCanceled);
}

TEST_F(ViewStateTest, ThresholdRecomputesStudyAndComparison)
{
    openReport(writeStudy("a.csv"));
    pressKeys("Ctrl+D");
    findWidget<QDoubleSpinBox>("Outlier gap").setValue(20);
    finishAnalysis();
    EXPECT_EQ(getSnapshot().study->relativeThreshold, 0.2);
    EXPECT_EQ(getSnapshot().comparison->before.relativeThreshold, 0.2);
}

TEST_F(ViewStateTest, InitialOptionsApplyToFirstReport)
{
    const OpenOptions options{.run = "np2", .analysis = createCustomOptions()};
    WindowDriver driver(writeStudy("a.csv"), options);
    expectCustomOptions(driver.getSnapshot(), 18);

    WindowDriver emptyDriver({}, options);
    emptyDriver.getWindow().getLoader().open(getScratchPath("a.csv"));
    emptyDriver.finishLoading();
    expectCustomOptions(emptyDriver.getSnapshot(), 18);
}

TEST_F(ViewStateTest, UnknownInitialRunOrMetricIsReported)
{
    for (const OpenOptions& options :
         {OpenOptions{.run = "absent"}, OpenOptions{.analysis = {.metricKey = "absent"}}}) {
        WindowDriver driver(getExamplePath(), options);
        EXPECT_TRUE(driver.findWidget<Banner>().isVisible());
        EXPECT_THAT(driver.findWidget<QLabel>("bannerText").text().toStdString(), HasSubstr("\"absent\""));
    }
}

TEST_F(ViewStateTest, ReloadKeepsEveryChoice)
{
    openReport(writeStudy("a.csv"));
    getState().setOptions(createCustomOptions());
    getState().setRun(1);
    finishAnalysis();
    QTest::keyClick(&findWidget<QComboBox>("picture"), Qt::Key_End);
    const QString page = findWidget<QComboBox>("picture").currentText();
    pressKeys("Ctrl+2");
    pressKeys("Alt+3");
    getState().setFilterText("rank 1");
    getState().selectElement({Level::Thread, 1});
    getState().setFocus({Level::Process, 1});

    writeStudy("a.csv", 80);
    reload();
    expectCustomOptions(getSnapshot(), 36);
    EXPECT_EQ(getState().getViewKey(), "threads");
    EXPECT_EQ(findWidget<DetailsTabs>().getCurrentTab(), DetailsTabs::Statistics);
    EXPECT_EQ(getSnapshot().matchingThreadCount, 1U);
    EXPECT_EQ(getState().getSelection(), (TopologyElement{Level::Thread, 1}));
    EXPECT_EQ(getSnapshot().focus, (TopologyElement{Level::Process, 1}));
    pressKeys("Ctrl+7");
    EXPECT_EQ(findWidget<QComboBox>("picture").currentText(), page);
}

TEST_F(ViewStateTest, ReloadKeepsOptionChangedDuringLoad)
{
    openReport(writeStudy("a.csv"));
    getWindow().getLoader().reload();
    getState().setRelativeThreshold(0.2);
    finishLoading();
    EXPECT_EQ(getShownThreshold(), 0.2);
}

TEST_F(ViewStateTest, ReloadUpdatesBaselineFromSameReport)
{
    openReport(writeStudy("a.csv"));
    pressKeys("Ctrl+D");
    writeStudy("a.csv", 80);
    reload();
    EXPECT_NEAR(getSnapshot().baseline.getRun().getActiveTime()[0], 80, 1e-4);
}

TEST_F(ViewStateTest, CompareAndSwapKeepOptionsAndSwapCanBeUndone)
{
    openReport(writeStudy("a.csv"));
    getState().setOptions(createCustomOptions());
    finishAnalysis();
    compareWith(writeStudy("b.csv", 80));
    expectCustomOptions(getSnapshot(), 18);

    getState().swapComparedRuns();
    finishAnalysis();
    expectCustomOptions(getSnapshot(), 9);
    EXPECT_TRUE(getWindow().windowTitle().startsWith("a"));
    getState().goBack();
    expectCustomOptions(getSnapshot(), 18);
    EXPECT_TRUE(getWindow().windowTitle().startsWith("b"));

    getState().setWaitingPatterns({});
    finishAnalysis();
    EXPECT_NEAR((*getSnapshot().comparison->before.primaryMetric)[0], 10, 1e-4);
    EXPECT_NEAR((*getSnapshot().comparison->after.primaryMetric)[0], 20, 1e-4);
}

TEST_F(ViewStateTest, ColumnMappingAppliesToComparedReportAndReload)
{
    const auto writeTable = [&](const std::string& name) {
        return writeScratchFile(name, "rank,time,other\n0,1,7\n1,1,7\n");
    };
    WindowDriver driver(writeTable("a.csv"),
                        {.columnMapping = ColumnMapping::parse("process=rank,time=other")});
    driver.getWindow().getLoader().openForComparison(writeTable("b.csv"));
    driver.finishLoading();
    EXPECT_EQ(driver.getSnapshot().getRun().getActiveTime()[0], 7);

    driver.getState().swapComparedRuns();
    driver.finishAnalysis();
    driver.getWindow().getLoader().reload();
    driver.finishLoading();
    EXPECT_TRUE(driver.getSnapshot().getReport().path.endsWith("a.csv"));
    EXPECT_EQ(driver.getSnapshot().getRun().getActiveTime()[0], 7);
}

TEST_F(ViewStateTest, ActionWithoutEffectKeepsForwardHistory)
{
    getState().setOutliersOnly(true);
    getState().goBack();
    getState().setFocus({});
    getState().runAsHistoryEntry([] {});
    getState().setBaseline({});
    finishAnalysis();
    EXPECT_FALSE(getState().canGoBack());
    EXPECT_TRUE(getState().canGoForward());
}

} // namespace
} // namespace toposcope::test
