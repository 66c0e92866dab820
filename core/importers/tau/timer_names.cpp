#include "core/importers/tau/timer_names.h"

#include "core/io/csv/row.h"
#include "core/io/file_system.h"
#include "core/util/format.h"

#include <QRegularExpression>

namespace toposcope::tau {
namespace {

constexpr std::string_view callSeparator = " => ";

bool isInGroup(const Timer& timer, std::string_view group)
{
    for (std::string_view remainder = timer.groups; !remainder.empty();) {
        const std::string_view first = remainder.substr(0, remainder.find('|'));
        if (trimWhitespace(first) == group)
            return true;
        remainder.remove_prefix(std::min(first.size() + 1, remainder.size()));
    }
    return false;
}

/// Moves "[{file} {12,1}-{30,1}]" or "[{file} {12}]" from the name to the source range. Without a line, the
/// file is a module.
void extractSourceRange(Frame& frame)
{
    static const QRegularExpression locationPattern(
        R"(^\[\{([^{}]*)\} *\{(\d+)(?:, *\d+)?\}(?:-\{(\d+), *\d+\})?\])");
    const qsizetype position = frame.name.lastIndexOf(u"[{");
    const QRegularExpressionMatch match =
        position < 0 ? QRegularExpressionMatch() : locationPattern.match(frame.name.mid(position));
    if (!match.hasMatch())
        return;
    const QString file = match.captured(1) == u"/proc/self/exe" ? QString() : getFileName(match.captured(1));
    if (const int first = match.captured(2).toInt(); first > 0)
        frame.source = {file, first, match.captured(3).toInt()};
    else
        frame.module = file;
    const QString suffix = frame.name.mid(position + match.capturedLength());
    frame.name = frame.name.left(position).trimmed();
    frame.name = (frame.name.endsWith(u") C") ? frame.name.chopped(2) : frame.name) + suffix;
}

/// Opari names a region by its construct alone, so the location stays in the name, as it does in Score-P.
void extractOpenMpLocation(Frame& frame)
{
    static const QRegularExpression locationPattern(R"(^\[OpenMP location: file:(.*) <(\d+), (\d+)>\]$)");
    const qsizetype position = frame.name.lastIndexOf(u"[OpenMP location:");
    const QRegularExpressionMatch match =
        position < 0 ? QRegularExpressionMatch() : locationPattern.match(frame.name.mid(position));
    if (!match.hasMatch())
        return;
    frame.source = {getFileName(match.captured(1)), match.captured(2).toInt(), match.captured(3).toInt()};
    frame.name = frame.name.left(position) + '@' + frame.source.file + ':' + match.captured(2);
}

Frame parseTimerName(std::string_view name)
{
    static const QRegularExpression unresolved(R"(^UNRESOLVED (\S+))");

    name = trimWhitespace(name);
    consumeSuffix(name, "[THROTTLED]");
    Frame frame{decodeInputText(trimWhitespace(name)), {}};
    extractSourceRange(frame);
    extractOpenMpLocation(frame);
    if (frame.name.endsWith(u") C"))
        frame.name.chop(2);
    frame.name = stripDirectories(frame.name);
    if (const QRegularExpressionMatch match = unresolved.match(frame.name); match.hasMatch()) {
        frame.module = match.captured(1);
        frame.name = "(unnamed code in " + frame.module + ')';
    }
    return frame;
}

/// The group OpenMP does not imply waiting, because loop bodies have it too.
Activity classifyTimer(const Timer& timer, const QString& name)
{
    // A throttled call loses its group. The parentheses exclude a program's own MPI_SETUP.
    static const QRegularExpression mpi(R"(^(MPI_[A-Z][a-z]\w*\(\)|MPI Collective Sync))");
    static const QRegularExpression openMp(
        R"((barrier|critical) enter/exit|^OpenMP_\S*(?i:barrier|wait|idle)|^OpenMP_Thread_Type_ompt_thread_worker|^omp_set_(nest_)?lock\b)");
    static const QRegularExpression pthread(
        R"(^(int )?pthread_(join|barrier_wait|cond_(timed)?wait|mutex_lock)\b)");
    if (isInGroup(timer, "MPI") || name.contains(mpi))
        return classifyFrame(name, {}) == Activity::Startup ? Activity::Startup : Activity::Mpi;
    if (name.contains(openMp))
        return Activity::OpenMp;
    if (name.contains(pthread))
        return Activity::Lock;
    return isInGroup(timer, "TAU_IO") ? Activity::Io : Activity::Compute;
}

} // namespace

Frame describeTimer(const Timer& timer)
{
    if (timer.name == rootTimerName)
        return {"(uninstrumented code)", {}};
    Frame frame = parseTimerName(timer.name);
    frame.activity = classifyTimer(timer, frame.name);
    if (frame.activity == Activity::Mpi || frame.activity == Activity::Startup)
        frame.module = "MPI";
    else if (frame.activity == Activity::OpenMp)
        frame.module = "OpenMP";
    return frame;
}

Frame describeSample(const Timer& timer)
{
    std::string_view name = splitCallPath(timer).back();
    consumePrefix(name, "[SAMPLE]");
    Frame frame = parseTimerName(name);
    // TAU times the real MPI calls itself, so one with a source line is the program's own mpi_setup_.
    frame.activity = classifyFrame(frame.name, frame.module);
    if (frame.activity == Activity::Mpi && frame.source.firstLine > 0)
        frame.activity = Activity::Compute;
    // Older thread libraries also hold read and write, so their unnamed code need not be a wait.
    if (frame.activity == Activity::Lock && !frame.name.contains(u"pthread_") &&
        !frame.name.contains(u"lll_"))
        frame.activity = Activity::System;
    return frame;
}

bool isOpenMpTimer(const Timer& timer)
{
    return isInGroup(timer, "OpenMP") || isInGroup(timer, "TAU_OPENMP");
}

bool isThreadWrapper(const Timer& timer)
{
    return timer.name == rootTimerName || timer.name.contains("taupreload_main") ||
           timer.name.starts_with("[PTHREAD]");
}

bool isProgressLoop(const Frame& frame)
{
    static const QRegularExpression progressFunction(
        R"(^(\[PTHREAD\] *)?(progress_engine|\w*_progress_thread_engine|listen_thread|ucs_async_thread_func|async_thread|ips_ptl_pollintr)\b)");
    const bool isThreadStart = frame.name.startsWith(u"addr=<") || frame.name.startsWith(u"[PTHREAD]");
    const Activity moduleActivity = isThreadStart ? classifyFrame({}, frame.module) : Activity::Compute;
    return frame.name.contains(progressFunction) || moduleActivity == Activity::Mpi ||
           moduleActivity == Activity::Background;
}

std::vector<std::string_view> splitCallPath(const Timer& path)
{
    return {std::from_range,
            path.name | std::views::split(callSeparator) |
                std::views::transform([](auto name) { return trimWhitespace(std::string_view(name)); })};
}

std::string_view parseSampleContext(const Timer& sample)
{
    for (const std::string_view tag : {"[CONTEXT]", "[INTERMEDIATE]"}) {
        if (const std::size_t position = sample.name.rfind(tag); position != std::string::npos) {
            const std::string_view remainder = std::string_view(sample.name).substr(position + tag.size());
            return trimWhitespace(remainder.substr(0, remainder.find(callSeparator)));
        }
    }
    return {};
}

} // namespace toposcope::tau
