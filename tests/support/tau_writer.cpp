#include "tests/support/call_tree_sample.h"

#include <cmath>
#include <sstream>

namespace toposcope::test {
namespace {

using Attributes = std::vector<std::pair<std::string, std::string>>;

struct TauTimer {
    std::string name;
    std::string group;
    std::vector<std::size_t> calls; ///< the calls whose times this timer sums
};

std::string formatTimerName(const SampleCall& call)
{
    if (call.kind == SampleCall::Kind::Mpi)
        return call.name + "()  ";
    if (call.kind == SampleCall::Kind::Barrier)
        return "OpenMP_Sync_Region_Barrier";
    const std::string lines =
        '{' + std::to_string(call.line) + ",1}-{" + std::to_string(call.line + 9) + ",1}";
    return call.name + " [{" + sampleSourceDirectory + "solver.c} " + lines + "]  ";
}

std::vector<TauTimer> createTimers(const CallTreeSample& sample, const TauStyle& style)
{
    std::vector<TauTimer> timers;
    std::map<std::string, std::size_t> indexByName;
    const auto addTimerCall = [&](const std::string& name, const std::string& group, std::size_t call) {
        const auto [entry, isNew] = indexByName.try_emplace(name, timers.size());
        if (isNew)
            timers.push_back({name, group, {}});
        timers[entry->second].calls.push_back(call);
    };
    for (std::size_t index = 0; index < sample.calls.size(); ++index) {
        const SampleCall& call = sample.calls[index];
        addTimerCall(formatTimerName(call), call.kind == SampleCall::Kind::Mpi ? "MPI" : "TAU_USER", index);
        if (style.hasCallPaths && call.parent >= 0)
            addTimerCall(formatTimerName(sample.calls[call.parent]) + " => " + formatTimerName(call),
                         "TAU_CALLPATH", index);
    }
    return timers;
}

struct TimerTimes {
    std::int64_t exclusive = 0;
    std::int64_t inclusive = 0;
};

TimerTimes sumTimerTimes(const CallTreeSample& sample, const TauTimer& timer, std::size_t location)
{
    TimerTimes times;
    for (const std::size_t call : timer.calls) {
        times.exclusive += std::llround(sample.getExclusiveSeconds(call, location) * 1e6);
        times.inclusive += std::llround(sample.getInclusiveSeconds(call, location) * 1e6);
    }
    return times;
}

/// Like TAU, omits the host name on rank 0's host, and all metadata that a thread shares with its main
/// thread.
Attributes createMetadata(const CallTreeSample& sample, const SampleLocation& location, const TauStyle& style)
{
    Attributes metadata = {{"Starting Timestamp", std::to_string(style.startSeconds * 1'000'000)}};
    const bool isFirstLocation = &location == &sample.locations.front();
    if (location.isGpu)
        metadata.emplace_back("CUDA Stream", "7");
    if (isFirstLocation || (location.thread == 0 && location.host != sample.locations.front().host))
        metadata.emplace_back("Hostname", location.host);
    if (isFirstLocation) {
        metadata.insert(metadata.end(), {{"CPU Type", "Chip <9000> & more"},
                                         {"CWD", sampleSourceDirectory},
                                         {"Executable", sampleSourceDirectory + sample.program},
                                         {"TAU Version", "2.33"},
                                         {"username", "alice"}});
    }
    return metadata;
}

std::string formatMetadataXml(const Attributes& metadata)
{
    std::string xml = "<metadata>";
    for (const auto& [name, value] : metadata)
        xml += "<attribute><name>" + name + "</name><value>" + escapeXml(value) + "</value></attribute>";
    return xml + "</metadata>";
}

class PpkWriter {
public:
    void writeInteger(std::size_t number)
    {
        appendNumber(bytes, static_cast<std::uint32_t>(number), std::endian::big);
    }
    void writeDouble(std::int64_t number)
    {
        appendNumber(bytes, static_cast<double>(number), std::endian::big);
    }
    void writeString(const std::string& text)
    {
        appendNumber(bytes, static_cast<std::uint16_t>(text.size()), std::endian::big);
        bytes += text;
    }
    void writeStrings(const std::vector<std::string>& strings)
    {
        writeInteger(strings.size());
        std::ranges::for_each(strings, [&](const std::string& value) { writeString(value); });
    }
    void writeLocationId(const SampleLocation& location)
    {
        for (const int number : {location.rank, 0, location.thread})
            writeInteger(number);
    }

    std::string bytes = {"\0P\0P\0K", 6};
};

void writeMetadata(PpkWriter& out, const CallTreeSample& sample, const TauStyle& style)
{
    out.writeInteger(0); // the bytes to skip
    out.writeInteger(0); // run-wide metadata
    out.writeInteger(sample.locations.size());
    for (const SampleLocation& location : sample.locations) {
        out.writeLocationId(location);
        const Attributes metadata = createMetadata(sample, location, style);
        out.writeInteger(metadata.size());
        for (const auto& [name, value] : metadata) {
            out.writeString(name);
            out.writeString(value);
        }
    }
}

} // namespace

Files createTauTextFiles(const CallTreeSample& sample, const TauStyle& style)
{
    const std::vector<TauTimer> timers = createTimers(sample, style);
    Files files;
    for (std::size_t index = 0; index < sample.locations.size(); ++index) {
        const SampleLocation& location = sample.locations[index];
        std::ostringstream out;
        out << timers.size() << " templated_functions_MULTI_" << style.metric
            << "\n# Name Calls Subrs Excl Incl ProfileCalls # "
            << formatMetadataXml(createMetadata(sample, location, style)) << '\n';
        for (const TauTimer& timer : timers) {
            const TimerTimes times = sumTimerTimes(sample, timer, index);
            out << '"' << timer.name << "\" " << timer.calls.size() << " 0 " << times.exclusive << ' '
                << times.inclusive << " 0 GROUP=\"" << timer.group << "\" \n";
        }
        out << "0 aggregates\n";
        files["profile." + std::to_string(location.rank) + ".0." + std::to_string(location.thread)] =
            out.str();
    }
    return files;
}

std::string createTauPacked(const CallTreeSample& sample, const TauStyle& style)
{
    const std::vector<TauTimer> timers = createTimers(sample, style);
    PpkWriter out;
    for (const int headerField : {2, 1, 0})
        out.writeInteger(headerField);
    writeMetadata(out, sample, style);
    out.writeStrings({"PAPI_TOT_INS", style.metric});
    out.writeStrings({"TAU_USER", "MPI"});
    out.writeInteger(timers.size());
    for (const TauTimer& timer : timers) {
        out.writeString(timer.name);
        out.writeInteger(1);
        out.writeInteger(timer.group == "MPI" ? 1 : 0);
    }
    out.writeStrings({"Message size"});
    out.writeInteger(sample.locations.size());
    for (std::size_t location = 0; location < sample.locations.size(); ++location) {
        out.writeLocationId(sample.locations[location]);
        out.writeInteger(timers.size());
        for (std::size_t timer = 0; timer < timers.size(); ++timer) {
            const auto [exclusive, inclusive] = sumTimerTimes(sample, timers[timer], location);
            out.writeInteger(timer);
            for (const std::int64_t number : std::initializer_list<std::int64_t>{
                     std::ssize(timers[timer].calls), 0, 2 * exclusive, 2 * inclusive, exclusive, inclusive})
                out.writeDouble(number);
        }
        out.writeInteger(1);
        out.bytes.append(40, '\0');
    }
    return out.bytes;
}

std::string createTauMergedXml(const CallTreeSample& sample, const TauStyle& style)
{
    const std::vector<TauTimer> timers = createTimers(sample, style);
    std::ostringstream out;
    out << "<profile_xml>\n<definitions thread=\"*\">\n<metric id=\"0\"><name>" << style.metric
        << "</name></metric>\n";
    for (std::size_t id = 0; id < timers.size(); ++id)
        out << "<event id=\"" << id << "\"><name><![CDATA[" << timers[id].name << "]]></name><group>"
            << timers[id].group << "</group></event>\n";
    out << "</definitions>\n</profile_xml>\n";
    for (std::size_t index = 0; index < sample.locations.size(); ++index) {
        const SampleLocation& location = sample.locations[index];
        out << '\0' << "<profile_xml>\n<thread id=\"t" << index << "\" node=\"" << location.rank
            << "\" context=\"0\" thread=\"" << location.thread << "\">\n"
            << formatMetadataXml(createMetadata(sample, location, style))
            << "\n</thread>\n<profile thread=\"t" << index << "\">\n<interval_data metrics=\"0 \">\n";
        for (std::size_t id = 0; id < timers.size(); ++id) {
            const TimerTimes times = sumTimerTimes(sample, timers[id], index);
            out << id << ' ' << timers[id].calls.size() << " 0 " << times.exclusive << ' ' << times.inclusive
                << " \n";
        }
        out << "</interval_data>\n</profile>\n</profile_xml>\n";
    }
    out << "<profile_xml><derivedprofile derivedentity=\"total\"><derivedinterval_data metrics=\"0\">0 1 1 9 "
           "9"
           "</derivedinterval_data></derivedprofile></profile_xml>\n";
    return out.str();
}

} // namespace toposcope::test
