#include "core/importers/maqao/text/concatenated_cells.h"

#include "core/importers/maqao/tree_table.h"
#include "core/io/csv/row.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

#include <charconv>

namespace toposcope {
namespace {

using Line = ConcatenatedCellParser::Line;

/// One possible split of a line into label, counts and time.
struct SplitCandidate {
    std::size_t labelEnd;
    std::size_t timeStart;
    double time;
    Id id;
};

[[noreturn]] void throwSplitError(const Line& line, bool isAmbiguous)
{
    const QString cause = isAmbiguous
                              ? "is ambiguous: its cells run together and can be parted in more than one way"
                              : "fits no reading of the rows around it: the table may be cut short, or "
                                "collapsed (then expand it)";
    throw ReadError(quoteExcerpt(line.text) + ' ' + cause +
                        ". Open topology.html, or copy the table with its tabs",
                    line.number);
}

/// Returns the offset at which the time ends. The time and all trailing columns have two decimals.
std::size_t findTimeEnd(const Line& line, std::size_t trailingColumnCount)
{
    if (line.level != Level::Thread || trailingColumnCount == 0)
        return line.text.size();
    std::size_t pointOffset = line.text.size();
    for (std::size_t column = 0; column <= trailingColumnCount; ++column) {
        const std::size_t nextPointOffset = pointOffset;
        pointOffset =
            nextPointOffset == 0 ? std::string_view::npos : line.text.rfind('.', nextPointOffset - 1);
        if (pointOffset == std::string_view::npos ||
            (column == 0 ? pointOffset + 3 != nextPointOffset : pointOffset + 3 >= nextPointOffset))
            throwSplitError(line, false);
    }
    return pointOffset + 3;
}

/// Returns every split of `line` into a valid label, `counts` and a time.
std::vector<SplitCandidate> findSplitCandidates(const Line& line, const std::string& counts)
{
    constexpr std::size_t maxDigitCount = 9;
    const std::string_view text = std::string_view(line.text).substr(0, line.timeEnd);
    std::size_t integerEnd = text.find_last_not_of("0123456789");
    integerEnd = integerEnd != std::string_view::npos && text[integerEnd] == '.' ? integerEnd : text.size();

    std::vector<SplitCandidate> splits;
    for (std::size_t digitCount = 1;
         digitCount <= std::min(maxDigitCount, integerEnd) && isDigit(text[integerEnd - digitCount]);
         ++digitCount) {
        const std::size_t start = integerEnd - digitCount;
        std::string_view label = text.substr(0, start);
        if ((digitCount > 1 && text[start] == '0') || !consumeSuffix(label, counts))
            continue;
        if (const std::optional<RowLabel> parsedLabel = parseRowLabel(label)) {
            double time = 0;
            std::from_chars(text.data() + start, text.data() + text.size(), time);
            splits.push_back({label.size(), start, time, parsedLabel->id});
        }
    }
    return splits;
}

/// Competing splits give TIDs that differ by a factor of ten, so a factor of two distinguishes them.
bool isTidNear(Id tid, Id referenceId)
{
    constexpr Id idTolerance = 256;
    constexpr Id firstIdAfterWrap = 300; // the kernel reserves lower IDs
    constexpr Id wrapWindow = 2048;
    const bool mayWrap =
        std::ranges::any_of(std::initializer_list<Id>{1 << 15, 1 << 16, 1 << 17, 1 << 22}, [&](Id pidMax) {
            return referenceId < pidMax && pidMax - referenceId < wrapWindow;
        });
    return (tid >= referenceId / 2 && (tid - idTolerance) / 2 <= referenceId) ||
           (mayWrap && tid >= firstIdAfterWrap && tid < firstIdAfterWrap + wrapWindow);
}

struct ProcessSplit {
    SplitCandidate process;
    std::vector<SplitCandidate> threads = {};
    const Line* ambiguousLine = nullptr;
};

/// Returns the splits of `threads` that are consistent with the split `process`, or nullopt.
std::optional<ProcessSplit> splitThreadLines(const SplitCandidate& process, std::span<const Line> threads)
{
    ProcessSplit result{process};
    bool reachesMaximum = false;
    Id previousId = process.id;
    for (const Line& thread : threads) {
        std::vector<SplitCandidate> splits = findSplitCandidates(thread, "");
        const bool isIdUnambiguous = splits.size() == 1;
        std::erase_if(splits, [&](const SplitCandidate& split) {
            const bool isIdPlausible =
                isIdUnambiguous || isTidNear(split.id, process.id) || isTidNear(split.id, previousId);
            return split.time > process.time || !isIdPlausible;
        });
        if (splits.empty())
            return {};
        if (splits.size() > 1 && !result.ambiguousLine)
            result.ambiguousLine = &thread;
        reachesMaximum = reachesMaximum || splits.back().time == process.time;
        previousId = splits.back().id;
        result.threads.push_back(splits.back());
    }
    return reachesMaximum ? std::optional(result) : std::nullopt;
}

void applySplit(const SplitCandidate& split, Line& line)
{
    line.labelEnd = split.labelEnd;
    line.timeStart = split.timeStart;
}

/// Splits the lines of `process` and its `threads`. Returns the process time, which is at most `maxSeconds`.
double resolveProcess(Line& process, std::span<Line> threads, double maxSeconds)
{
    std::optional<ProcessSplit> acceptedSplit;
    for (const SplitCandidate& split : findSplitCandidates(process, std::to_string(threads.size()))) {
        std::optional<ProcessSplit> candidate =
            split.time <= maxSeconds ? splitThreadLines(split, threads) : std::nullopt;
        if (candidate && (acceptedSplit || candidate->ambiguousLine))
            throwSplitError(candidate->ambiguousLine ? *candidate->ambiguousLine : process, true);
        if (candidate)
            acceptedSplit = std::move(candidate);
    }
    if (!acceptedSplit)
        throwSplitError(process, false);
    applySplit(acceptedSplit->process, process);
    for (std::size_t i = 0; i < threads.size(); ++i)
        applySplit(acceptedSplit->threads[i], threads[i]);
    return acceptedSplit->process.time;
}

void resolveNode(Line& node, const std::vector<SplitCandidate>& splits, double time)
{
    const auto matchingSplit = std::ranges::find(splits, time, &SplitCandidate::time);
    if (matchingSplit == splits.end())
        throwSplitError(node, false);
    applySplit(*matchingSplit, node);
}

std::span<Line> getThreadLines(std::span<Line> lines, std::size_t process)
{
    const std::span<Line> remainder = lines.subspan(process + 1);
    return {remainder.begin(), std::ranges::find(remainder, Level::Process, &Line::level)};
}

} // namespace

ConcatenatedCellParser::ConcatenatedCellParser(std::size_t trailingColumnCount,
                                               std::function<void(const Row&)> emitRow)
    : m_trailingColumnCount(trailingColumnCount), m_emitRow(std::move(emitRow))
{
}

void ConcatenatedCellParser::add(Level level, std::string_view text, qint64 line)
{
    if (level == Level::Node)
        finish();
    Line entry{level, std::string(trimWhitespace(text)), line};
    std::ranges::replace(entry.text, ',', '.');
    entry.timeEnd = findTimeEnd(entry, m_trailingColumnCount);
    const bool isParentMissing =
        m_lines.empty() ? level != Level::Node : m_lines.size() == 1 && level == Level::Thread;
    if (isParentMissing)
        throwSplitError(entry, false);
    if (std::ssize(m_lines) > limits::maxConcatenatedRowsPerNode ||
        std::ssize(text) > limits::maxConcatenatedLineBytes)
        throw ReadError("text without cell separators exceeds the limit of " +
                            formatCount(limits::maxConcatenatedRowsPerNode, "row") + " per node or " +
                            formatByteCount(limits::maxConcatenatedLineBytes) + " per row",
                        line);
    m_lines.push_back(std::move(entry));
}

void ConcatenatedCellParser::finish()
{
    if (m_lines.empty())
        return;
    const auto processCount = std::ranges::count(m_lines, Level::Process, &Line::level);
    const std::string processes = std::to_string(processCount);
    const std::string threads = std::to_string(std::ssize(m_lines) - 1 - processCount);
    const std::vector<SplitCandidate> nodeSplits = findSplitCandidates(m_lines.front(), processes + threads);
    if (nodeSplits.empty())
        throwSplitError(m_lines.front(), false);
    double maxProcessSeconds = 0;
    for (std::size_t i = 1; i < m_lines.size(); i += getThreadLines(m_lines, i).size() + 1)
        maxProcessSeconds = std::max(maxProcessSeconds, resolveProcess(m_lines[i], getThreadLines(m_lines, i),
                                                                       nodeSplits.back().time));
    resolveNode(m_lines.front(), nodeSplits, maxProcessSeconds);

    emitRow(m_lines.front(), processes, threads);
    for (std::size_t i = 1; i < m_lines.size(); ++i) {
        const bool isProcess = m_lines[i].level == Level::Process;
        emitRow(m_lines[i], "", isProcess ? std::to_string(getThreadLines(m_lines, i).size()) : "");
    }
    m_lines.clear();
}

void ConcatenatedCellParser::emitRow(const Line& line, std::string_view processes, std::string_view threads)
{
    const std::string_view text = line.text;
    m_cells = {text.substr(0, line.labelEnd), processes, threads,
               text.substr(line.timeStart, line.timeEnd - line.timeStart)};
    for (std::string_view remainder = text.substr(line.timeEnd); !remainder.empty();
         remainder.remove_prefix(m_cells.back().size()))
        m_cells.push_back(remainder.substr(0, remainder.find('.') + 3));
    m_emitRow({m_cells, line.number});
}

} // namespace toposcope
