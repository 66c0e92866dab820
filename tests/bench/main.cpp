#include "tests/bench/bench.h"
#include "ui/theme/theme.h"

#include <QApplication>

int main(int argc, char* argv[])
{
    benchmark::Initialize(&argc, argv);
    const QApplication application(argc, argv);
    toposcope::applyTheme(toposcope::ThemeMode::Light);
    toposcope::test::registerProcessBenchmarks();
    toposcope::test::registerProfilerBenchmarks();
    toposcope::test::registerCoreBenchmarks();
    toposcope::test::registerChartBenchmarks();
    toposcope::test::registerTableBenchmarks();
    toposcope::test::registerWindowBenchmarks();
    toposcope::test::registerFunctionViewBenchmarks();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
