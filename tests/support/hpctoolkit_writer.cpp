#include "tests/support/call_tree_sample.h"

namespace toposcope::test {
namespace {

using Pointer = std::uint64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;

enum Kind : u8 { Node, Rank, Thread, Core, GpuStream };
constexpr u16 rawId = 0;
constexpr u16 inclusiveId = 1;

/// Serializes `numbers`, padded to a multiple of 8 bytes.
template <typename... Numbers>
std::string packRecord(Numbers... numbers)
{
    std::string bytes;
    (appendNumber(bytes, numbers), ...);
    bytes.append((8 - bytes.size() % 8) % 8, '\0');
    return bytes;
}

/// Builds a database file. A block is appended before any pointer to it.
class DbFile {
public:
    explicit DbFile(const std::string& kind) : m_kind(kind), m_bytes("HPCTOOLKIT" + kind + '\4')
    {
        m_bytes.resize(144);
    }

    Pointer appendBlock(const std::string& block)
    {
        m_bytes += block;
        return m_bytes.size() - block.size();
    }
    Pointer appendString(const std::string& text) { return appendBlock(text + '\0'); }
    void writeSection(std::size_t pointerOffset, const std::string& block)
    {
        const Pointer start = appendBlock(block);
        m_bytes.replace(pointerOffset - 8, 16, packRecord(Pointer{block.size()}, start));
    }
    std::string finish() const { return m_bytes + '_' + m_kind + ".db"; }

private:
    std::string m_kind;
    std::string m_bytes;
};

/// ID 0 is the whole thread, and ID 1 is its entry point.
u32 getContextId(std::size_t call)
{
    return static_cast<u32>(call + 2);
}

class MetaWriter {
public:
    explicit MetaWriter(const CallTreeSample& sample) : m_sample(sample) {}

    std::string write(const std::string& metric)
    {
        m_file.writeSection(24, packRecord(m_file.appendString(m_sample.program), Pointer{}));
        std::string kinds;
        for (const char* kind : {"NODE", "RANK", "THREAD", "CORE", "GPUSTREAM"})
            kinds += packRecord(m_file.appendString(kind));
        m_file.writeSection(40, packRecord(m_file.appendBlock(kinds), u8{5}));
        const Pointer rawValue = m_file.appendBlock(packRecord(m_file.appendString("point"), u8{1}));
        const Pointer inclusiveValue =
            m_file.appendBlock(packRecord(m_file.appendString("execution"), u8{2}));
        const Pointer variants =
            m_file.appendBlock(packRecord(rawValue, rawId) + packRecord(inclusiveValue, inclusiveId));
        const Pointer metrics =
            m_file.appendBlock(packRecord(m_file.appendString(metric), variants, Pointer{}, u16{2}));
        m_file.writeSection(56, packRecord(metrics, u32{1}, u8{32}, u8{16}));
        m_source = m_file.appendBlock(
            packRecord(Pointer{}, m_file.appendString("src" + sampleSourceDirectory + "solver.c")));
        const std::string root = encodeContext(0);
        const Pointer entry =
            m_file.appendBlock(packRecord(Pointer{root.size()}, m_file.appendBlock(root), u32{1}, u16{1},
                                          u16{}, m_file.appendString("main thread")));
        m_file.writeSection(72, packRecord(entry, u16{1}, u8{32}));
        return m_file.finish();
    }

private:
    std::string encodeContext(std::size_t index)
    {
        const SampleCall& call = m_sample.calls[index];
        std::string children;
        for (const std::size_t child : m_sample.getChildren(index))
            children += encodeContext(child);
        const std::string childrenRecord = packRecord(Pointer{children.size()}, m_file.appendBlock(children));
        const auto line = static_cast<u32>(call.line);
        if (call.kind == SampleCall::Kind::Loop)
            return childrenRecord +
                   packRecord(getContextId(index), u8{2}, u8{0}, u8{1}, u8{2}, Pointer{}, m_source, line);
        const bool isApplicationCode = call.line > 0;
        const std::string module = isApplicationCode ? m_sample.program : "libother.so.1";
        const std::string name = call.kind == SampleCall::Kind::Barrier ? "<omp barrier wait>"
                                 : isApplicationCode                    ? call.name
                                                                        : call.name + " [" + module + ']';
        const Pointer function = m_file.appendBlock(packRecord(
            m_file.appendString(name),
            m_file.appendBlock(packRecord(Pointer{}, m_file.appendString(sampleSourceDirectory + module))),
            Pointer{}, isApplicationCode ? m_source : Pointer{}, line));
        return childrenRecord +
               packRecord(getContextId(index), u8{1}, u8{1}, u8{0}, u8{1}, Pointer{}, function);
    }

    const CallTreeSample& m_sample;
    DbFile m_file{"meta"};
    Pointer m_source = 0;
};

std::string encodeIdentifierTuple(const SampleLocation& location, std::size_t index)
{
    const auto encodeIdentifier = [](Kind kind, bool isPhysical, std::size_t logical, std::size_t physical) {
        return packRecord(u8{kind}, u8{}, static_cast<u16>(isPhysical), static_cast<u32>(logical),
                          std::uint64_t{physical});
    };
    const std::size_t host = std::stoul(location.host.substr(2));
    return packRecord(u16{4}) + encodeIdentifier(Node, true, host, 0xA8C00000 + host) +
           encodeIdentifier(Rank, false, location.rank, 0) + encodeIdentifier(Core, true, 0, index) +
           encodeIdentifier(location.isGpu ? GpuStream : Thread, false, location.thread, 0);
}

std::string encodeProfileRecord(DbFile& file, const CallTreeSample& sample, std::size_t location)
{
    std::string index;
    std::string values;
    const auto addContextValues = [&](u32 context, double rawValue, double inclusiveValue) {
        appendNumber(index, context);
        appendNumber<std::uint64_t>(index, values.size() / 10);
        for (const auto& [id, value] : {std::pair(rawId, rawValue), std::pair(inclusiveId, inclusiveValue)}) {
            if (value != 0) {
                appendNumber(values, id);
                appendNumber(values, value);
            }
        }
    };
    addContextValues(0, 0, sample.getInclusiveSeconds(0, location));
    addContextValues(1, 0, sample.getInclusiveSeconds(0, location));
    for (std::size_t call = 0; call < sample.calls.size(); ++call)
        addContextValues(getContextId(call), sample.getExclusiveSeconds(call, location),
                         sample.getInclusiveSeconds(call, location));
    addContextValues(getContextId(sample.calls.size()), 1, 1); // a context that is not in the tree
    return packRecord(Pointer{values.size() / 10}, file.appendBlock(values),
                      static_cast<u32>(index.size() / 12), u32{}, file.appendBlock(index),
                      file.appendBlock(encodeIdentifierTuple(sample.locations[location], location)), u32{});
}

} // namespace

Files createHpcToolkitDatabase(const CallTreeSample& sample, const std::string& metric)
{
    DbFile file("prof");
    std::string records = std::string(40, '\0') + packRecord(u32{1}); // the summary
    // Profiles come in no particular order.
    for (std::size_t location = sample.locations.size(); location-- > 0;)
        records += encodeProfileRecord(file, sample, location);
    file.writeSection(
        24, packRecord(file.appendBlock(records), static_cast<u32>(sample.locations.size() + 1), u8{48}));
    return {{"meta.db", MetaWriter(sample).write(metric)}, {"profile.db", file.finish()}};
}

} // namespace toposcope::test
