#include "app/command.h"

namespace toposcope {

// Each is defined in its own file, with its options.
Command createWindowCommand();
Command createSummaryCommand();
Command createThreadsCommand();
Command createChartCommand();
Command createExplainCommand();
Command createFunctionsCommand();
Command createCompareCommand();
Command createReportCommand();

std::vector<Command> createCommands()
{
    return {
        createWindowCommand(),  createSummaryCommand(),   createThreadsCommand(), createChartCommand(),
        createExplainCommand(), createFunctionsCommand(), createCompareCommand(), createReportCommand(),
    };
}

} // namespace toposcope
