#include "core/importers/tau/text_file.h"

#include "core/importers/common/resource_limiter.h"
#include "core/io/csv/row.h"
#include "core/io/profile_limits.h"
#include "core/io/read_error.h"
#include "core/io/text_input.h"
#include "core/util/format.h"

#include <QXmlStreamReader>

#include <cstring>

namespace toposcope::tau {
namespace {

constexpr std::size_t npos = std::string_view::npos;

struct FileHeader {
    qint64 timerCount = 0;
    std::string_view metric;
};

/// Parses, for example, "131 templated_functions_MULTI_TIME".
std::optional<FileHeader> parseFileHeader(std::string_view line)
{
    FileHeader header;
    const auto [numberEnd, error] =
        std::from_chars(line.data(), line.data() + line.size(), header.timerCount);
    line.remove_prefix(numberEnd - line.data());
    if (error != std::errc() || header.timerCount < 0 || !consumePrefix(line, " templated_functions"))
        return {};
    if (consumePrefix(line, "_MULTI_"))
        header.metric = trimWhitespace(line);
    else
        header.metric = trimWhitespace(line) == "_hw_counters" ? "a hardware counter" : "TIME";
    return header;
}

std::string unescapeXml(std::string_view value)
{
    if (value.find('&') == npos)
        return std::string(value);
    QXmlStreamReader xml(QByteArray::fromStdString("<v>" + std::string(value) + "</v>"));
    xml.readNextStartElement();
    return xml.readElementText().toStdString();
}

/// The metadata can be most of a file and few keys are used, so it is searched instead of parsed.
void readMetadata(std::string_view line, Metadata& metadata)
{
    constexpr std::string_view openingTag = "<name>";
    for (std::size_t position = line.find(openingTag); position != npos; position = line.find(openingTag)) {
        line.remove_prefix(position + openingTag.size());
        const std::string_view keyName = line.substr(0, line.find('<'));
        line.remove_prefix(keyName.size());
        if (!consumePrefix(line, "</name><value>"))
            continue;
        const std::string_view value = line.substr(0, line.find('<'));
        if (const std::optional<Metadata::Key> key = Metadata::findKey(keyName))
            metadata.set(*key, unescapeXml(value));
        line.remove_prefix(value.size());
        consumePrefix(line, "</value></attribute><attribute>");
    }
}

/// Returns `npos` if there is none. `memrchr` is vectorized, unlike `std::string_view::rfind`.
std::size_t findLastQuote(std::string_view text)
{
    const auto* quote = static_cast<const char*>(memrchr(text.data(), '"', text.size()));
    return quote ? static_cast<std::size_t>(quote - text.data()) : npos;
}

/// Parses `"name" calls subcalls exclusive inclusive 0 GROUP="A|B"`, where the name may contain quotes.
bool readTimer(std::string_view line, TimerTable& timers, ThreadRecord& thread)
{
    line = trimWhitespace(line);
    if (!consumePrefix(line, "\""))
        return false;
    std::string_view groups;
    if (consumeSuffix(line, "\"")) {
        const std::size_t quote = findLastQuote(line);
        groups = line.substr(quote + 1);
        line = line.substr(0, quote);
        if (!consumeSuffix(line, "GROUP="))
            return false;
    }
    const std::size_t nameEnd = findLastQuote(line);
    if (nameEnd == npos)
        return false;
    std::string_view numbers = line.substr(nameEnd + 1);
    const std::optional<double> calls = consumeNumber(numbers);
    const std::optional<double> exclusive = consumeNumber(numbers) ? consumeNumber(numbers) : std::nullopt;
    if (!calls || !exclusive || numbers.empty())
        return false;
    thread.addTimer(timers, timers.intern(line.substr(0, nameEnd), groups), *calls, {&*exclusive, 1});
    return true;
}

} // namespace

bool isTextFile(QByteArrayView head)
{
    return parseFileHeader({head.data(), static_cast<std::size_t>(head.size())}).has_value();
}

QString readTextFile(QIODevice& file, Progress& progress, TimerTable& timers, ThreadRecord& thread)
{
    TextInput input(file, progress);
    const std::optional<std::string_view> firstLine = input.readLine();
    if (!firstLine)
        return {};
    const std::optional<FileHeader> header = parseFileHeader(*firstLine);
    if (!header)
        throw ReadError("this does not start as a TAU profile does, with a count and templated_functions", 1);
    checkLimit(header->timerCount, limits::maxFrameCount, "timers", 1);
    // The declared count is unverified, so only a bounded part of it is allocated in advance.
    constexpr qint64 maxReservedTimerCount = 16'384;
    const auto reservedCount =
        static_cast<std::size_t>(std::clamp<qint64>(header->timerCount, 0, maxReservedTimerCount));
    thread.callCounts.reserve(reservedCount);
    if (reservedCount > 0)
        thread.valuesByMetric.emplace_back().reserve(reservedCount);
    const QString metric = decodeInputText(header->metric);
    for (qint64 row = 0; row <= header->timerCount; ++row) {
        input.setRowDeadline(limits::maxTextBytesBetweenRows);
        const std::optional<std::string_view> line = input.readLine();
        if (!line || input.isLastLineUnterminated())
            throw ReadError(
                QString("the file is cut short: it has %1 of its %2; copy it again, or check that "
                        "the run ended normally")
                    .arg(formatInteger(std::max<qint64>(row - 1, 0)),
                         formatCount(header->timerCount, "timer")),
                row + 2);
        if (row == 0)
            readMetadata(*line, thread.metadata);
        else if (!readTimer(*line, timers, thread))
            throw ReadError("expected a timer with its calls and times, and found " + quoteExcerpt(*line),
                            row + 2);
    }
    if (const std::optional<std::string_view> line = input.readLine(); line && line->starts_with('"'))
        throw ReadError("the file has more timers than the " + formatInteger(header->timerCount) +
                            " that its first line declares",
                        header->timerCount + 3);
    return metric.isEmpty() ? "TIME" : metric;
}

} // namespace toposcope::tau
