#include "app/command.h"
#include "app/console.h"
#include "core/model/display_names.h"
#include "core/report/messages/diagnostics_text.h"
#include "core/report/writers/explanation_writer.h"
#include "core/report/writers/json_writer.h"

namespace toposcope {
namespace {

struct ElementMatch {
    const Run* run;
    TopologyElement element;
};

/// Returns a predicate that compares an ID with `option`. It matches every ID if `option` is not set.
auto createIdMatcher(const Arguments& arguments, const QString& option, const Run& run)
{
    bool isNumber = false;
    const Id number = arguments.getValue(option).toLongLong(&isNumber);
    const qsizetype nameIndex = run.idNames.indexOf(arguments.getValue(option));
    const std::optional<Id> requestedId = nameIndex >= 0            ? std::optional<Id>(-nameIndex - 1)
                                          : isNumber && number >= 0 ? std::optional(number)
                                                                    : std::nullopt;
    return [requestedId, matchesAll = !arguments.hasOption(option)](Id id) {
        return matchesAll || id == requestedId;
    };
}

/// Appends to `matches`. Stops at the second match, which proves that the request is ambiguous.
void findMatches(const Arguments& arguments, const Run& run, Level level, std::vector<ElementMatch>& matches)
{
    const auto matchesProcess = createIdMatcher(arguments, "process", run);
    const auto matchesThread = createIdMatcher(arguments, "thread", run);
    const auto matchesRank = createIdMatcher(arguments, "rank", run);
    // A short host name matches a fully qualified one, unless a host has exactly that name.
    const QString node = arguments.getValue("node");
    const bool isExactName = std::ranges::find(run.nodeNames, node) != run.nodeNames.end();
    const auto matchesNode = [&, domainPrefix = node + '.'](const QString& host) {
        return node.isEmpty() || (isExactName ? host == node : host.startsWith(domainPrefix));
    };
    for (Index index = 0; index < run.getElementCount(level) && matches.size() < 2; ++index) {
        const Index thread = run.getElementThreads({level, index}).first;
        const Index process = run.processByThread[thread];
        if (matchesThread(run.tids[thread]) && matchesProcess(run.pids[process]) &&
            matchesRank(run.ranks[process]) && matchesNode(run.nodeNames[run.getThreadNode(thread)]))
            matches.push_back({&run, {level, index}});
    }
}

/// Returns the most specific option that is set, and its topology level.
std::pair<QString, Level> getElementOption(const Arguments& arguments)
{
    for (const auto& candidate : {std::pair("thread", Level::Thread), std::pair("process", Level::Process),
                                  std::pair("rank", Level::Process), std::pair("node", Level::Node)}) {
        if (arguments.hasOption(candidate.first))
            return candidate;
    }
    throw UsageError("give --thread, --process, --rank or --node");
}

ElementMatch findUniqueMatch(const Arguments& arguments, const Report& report)
{
    const auto [option, level] = getElementOption(arguments);
    std::vector<ElementMatch> matches;
    for (const Run* run : arguments.getRuns(report))
        findMatches(arguments, *run, level, matches);
    const QString requestText =
        option + ' ' + arguments.getValue(option) +
        (level != Level::Node && arguments.hasOption("node") ? " on " + arguments.getValue("node") : "");
    if (matches.empty())
        throw UsageError("found no " + requestText + "; toposcope threads lists them all");
    if (matches.size() > 1) {
        const auto formatMatch = [](const ElementMatch& match) {
            return formatQualifiedName(*match.run, match.element) + " in " + match.run->name;
        };
        throw UsageError(requestText + " is ambiguous: it could be " + formatMatch(matches[0]) + " or " +
                         formatMatch(matches[1]) + "; add --node, --process or --run");
    }
    return matches.front();
}

ExitStatus runExplainCommand(const Arguments& arguments)
{
    getElementOption(arguments);
    const double relativeThreshold = arguments.getRelativeThreshold();
    const std::size_t maxFunctionCount = arguments.getPositiveInteger("top").value_or(defaultFunctionCount);
    const std::shared_ptr<const Report> report = arguments.importReport(arguments.getReportPaths().front());
    const auto [run, element] = findUniqueMatch(arguments, *report);
    if (arguments.hasOption("json"))
        printDiagnostics(collectDiagnostics(*run));
    const Analysis analysis = analyzeRun(shareRun(report, *run), relativeThreshold);
    const Explanation explanation = explainElement(analysis, element);
    printOutput(arguments.hasOption("json")
                    ? serializeJson(createExplanationJson(analysis, explanation))
                    : formatExplanationText(analysis, explanation, maxFunctionCount).toUtf8());
    return ExitStatus::Success;
}

} // namespace

Command createExplainCommand()
{
    const Options options = {
        {"thread", "The thread to explain.", "TID"},
        {"process", "The process to explain, or the one that holds the thread.", "PID"},
        {"rank", "The same, by its MPI rank.", "N"},
        {"node", "The node to explain, or the one that holds the process or thread.", "NAME"},
        {"top", "The most functions to list as text. Default: 12.", "N"},
        createJsonOption(),
        createRunOption(),
        createThresholdOption(),
    };
    return {"explain",
            "REPORT --thread TID [--node NAME] [--json]",
            "Holds a thread, process or node against its peers: functions, categories and CPUs.",
            options,
            1,
            1,
            runExplainCommand};
}

} // namespace toposcope
