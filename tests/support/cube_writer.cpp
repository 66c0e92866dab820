#include "tests/support/call_tree_sample.h"

#include <QByteArray>

#include <numeric>
#include <sstream>

namespace toposcope::test {
namespace {

using ValueGetter = std::function<double(std::size_t call, std::size_t location)>;

void writeMetric(std::ostream& xml, int id, const char* name, const char* type, const char* dtype,
                 const char* unit)
{
    xml << "<metric id=\"" << id << "\" type=\"" << type << "\">\n<disp_name>" << name
        << "</disp_name>\n<uniq_name>" << name << "</uniq_name>\n<dtype>" << dtype << "</dtype>\n<uom>"
        << unit << "</uom>\n";
}

void writeRegion(std::ostream& xml, std::size_t id, const SampleCall& call)
{
    const bool isMpi = call.kind == SampleCall::Kind::Mpi;
    const bool isBarrier = call.kind == SampleCall::Kind::Barrier;
    xml << "<region id=\"" << id << "\" mod=\""
        << (call.line > 0 ? sampleSourceDirectory + "solver.c" : "MPI") << "\" begin=\""
        << (call.line > 0 ? call.line : -1) << "\" end=\"" << (call.line > 0 ? call.line + 9 : -1)
        << "\">\n<name>" << escapeXml(call.name) << "</name>\n<paradigm>"
        << (isMpi       ? "mpi"
            : isBarrier ? "openmp"
                        : "compiler")
        << "</paradigm>\n<role>" << (isBarrier ? "implicit barrier" : "function") << "</role>\n</region>\n";
}

void writeCall(std::ostream& xml, const CallTreeSample& sample, std::size_t call)
{
    // IDs need not be in document order.
    xml << "<cnode id=\"" << sample.calls.size() - 1 - call << "\" calleeId=\"" << call << "\">\n";
    for (const std::size_t child : sample.getChildren(call))
        writeCall(xml, sample, child);
    xml << "</cnode>\n";
}

void writeSystem(std::ostream& xml, const std::vector<SampleLocation>& locations)
{
    xml << "<system>\n<systemtreenode Id=\"0\">\n<name>machine Linux</name>\n<class>machine</class>\n";
    for (std::size_t id = 0; id < locations.size(); ++id) {
        const SampleLocation& location = locations[id];
        if (id == 0 || locations[id - 1].host != location.host)
            xml << "<systemtreenode Id=\"" << id + 1 << "\">\n<name>node " << location.host
                << "</name>\n<class>node</class>\n";
        if (id == 0 || locations[id - 1].rank != location.rank)
            xml << "<locationgroup Id=\"" << location.rank << "\">\n<name>MPI Rank " << location.rank
                << "</name>\n<rank>" << location.rank << "</rank>\n<type>process</type>\n";
        xml << "<location Id=\"" << id << "\">\n<name>"
            << (location.thread == 0 ? "Master thread" : "OMP thread " + std::to_string(location.thread))
            << "</name>\n<rank>" << location.thread << "</rank>\n<type>"
            << (location.isGpu ? "gpu" : "thread") << "</type>\n</location>\n";
        if (id + 1 == locations.size() || locations[id + 1].rank != location.rank)
            xml << "</locationgroup>\n";
        if (id + 1 == locations.size() || locations[id + 1].host != location.host)
            xml << "</systemtreenode>\n";
    }
    xml << "</systemtreenode>\n</system>\n";
}

std::string createAnchorXml(const CallTreeSample& sample, const CubeStyle& style)
{
    std::ostringstream xml;
    xml << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n"
           "<attr key=\"Creator\" value=\"Score-P 8.4\"/>\n<metrics>\n";
    writeMetric(xml, 0, "visits", "EXCLUSIVE", "UINT64", "occ");
    xml << "</metric>\n";
    if (style.hasMaxTime) {
        writeMetric(xml, 3, "max_time", "EXCLUSIVE", "MAXDOUBLE", "sec");
        xml << "</metric>\n";
    }
    writeMetric(xml, 1, "time", style.hasExclusiveTime ? "EXCLUSIVE" : "INCLUSIVE", "DOUBLE", "sec");
    if (style.idleSeconds > 0) {
        writeMetric(xml, 2, "omp_idle_threads", "EXCLUSIVE", "FLOAT", "sec");
        xml << "</metric>\n";
    }
    xml << "</metric>\n</metrics>\n<program>\n";
    for (std::size_t call = 0; call < sample.calls.size(); ++call)
        writeRegion(xml, call, sample.calls[call]);
    writeCall(xml, sample, 0);
    xml << "</program>\n";
    writeSystem(xml, sample.locations);
    xml << "</cube>\n";
    return xml.str();
}

void appendInclusiveOrder(const CallTreeSample& sample, std::size_t call, std::vector<std::size_t>& order)
{
    const std::vector<std::size_t> children = sample.getChildren(call);
    order.insert(order.end(), children.begin(), children.end());
    for (const std::size_t child : children)
        appendInclusiveOrder(sample, child, order);
}

std::string createIndexFile(std::size_t rowCount, const CubeStyle& style)
{
    std::string index = "CUBEX.INDEX";
    appendNumber<std::uint32_t>(index, 1, style.byteOrder);
    appendNumber<std::uint16_t>(index, 0, style.byteOrder);
    index += style.hasDenseIndex ? '\3' : '\1';
    if (!style.hasDenseIndex) {
        appendNumber(index, static_cast<std::uint32_t>(rowCount), style.byteOrder);
        for (std::uint32_t rowIndex = 0; rowIndex < rowCount; ++rowIndex)
            appendNumber(index, rowIndex, style.byteOrder);
    }
    return index;
}

template <typename Number>
std::string createDataFile(const std::vector<std::size_t>& order, std::size_t locationCount,
                           const ValueGetter& getValue, const CubeStyle& style)
{
    std::string table = "ZCUBEX.DATA";
    appendNumber<std::uint64_t>(table, order.size(), style.byteOrder);
    std::string rows = style.isCompressed ? "" : "CUBEX.DATA";
    for (std::size_t rowIndex = 0; rowIndex < order.size(); ++rowIndex) {
        std::string row;
        for (std::size_t location = 0; location < locationCount; ++location)
            appendNumber(row, static_cast<Number>(getValue(order[rowIndex], location)), style.byteOrder);
        if (style.isCompressed) {
            // qCompress prefixes the zlib stream with a four-byte length.
            const std::string compressedRow = qCompress(QByteArray::fromStdString(row)).mid(4).toStdString();
            for (const std::uint64_t number : {rowIndex * row.size(), rows.size(), compressedRow.size()})
                appendNumber(table, number, style.byteOrder);
            row = compressedRow;
        }
        rows += row;
    }
    return style.isCompressed ? table + rows : rows;
}

std::string createTarHeader(const std::string& name, std::size_t size, bool hasWrongChecksum)
{
    std::string header(512, '\0');
    const auto writeField = [&](std::size_t offset, const std::string& text) {
        header.replace(offset, text.size(), text);
    };
    const auto formatOctal = [](std::size_t number, int digits) {
        return QByteArray::number(qulonglong{number}, 8).rightJustified(digits, '0').toStdString();
    };
    writeField(0, name);
    writeField(100, "0000600");
    writeField(124, formatOctal(size, 11));
    writeField(148, "        0");
    writeField(257, "ustar");
    writeField(263, "00");
    writeField(148,
               formatOctal(std::accumulate(header.begin(), header.end(), hasWrongChecksum ? -32 : 0), 6) +
                   '\0');
    return header;
}

} // namespace

Files createCubeMembers(const CallTreeSample& sample, const CubeStyle& style)
{
    std::vector<std::size_t> depthFirstOrder(sample.calls.size());
    std::iota(depthFirstOrder.begin(), depthFirstOrder.end(), 0);
    std::vector<std::size_t> inclusiveOrder = {0};
    appendInclusiveOrder(sample, 0, inclusiveOrder);
    const std::size_t locationCount = sample.locations.size();
    const ValueGetter getIdleSeconds = [&](std::size_t call, std::size_t location) {
        return call == 0 && sample.locations[location].thread > 0 ? style.idleSeconds : 0;
    };
    const ValueGetter getTimeSeconds = [&](std::size_t call, std::size_t location) {
        return getIdleSeconds(call, location) + (style.hasExclusiveTime
                                                     ? sample.getExclusiveSeconds(call, location)
                                                     : sample.getInclusiveSeconds(call, location));
    };
    Files members;
    members["0.data"] = createDataFile<std::uint64_t>(
        depthFirstOrder, locationCount, [](std::size_t, std::size_t) { return 1; }, style);
    members["1.data"] = createDataFile<double>(style.hasExclusiveTime ? depthFirstOrder : inclusiveOrder,
                                               locationCount, getTimeSeconds, style);
    members["0.index"] = members["1.index"] = createIndexFile(depthFirstOrder.size(), style);
    if (style.idleSeconds > 0) {
        members["2.data"] = createDataFile<double>(depthFirstOrder, locationCount, getIdleSeconds, style);
        members["2.index"] = members["0.index"];
    }
    if (style.hasMaxTime) {
        members["3.data"] = createDataFile<double>(depthFirstOrder, locationCount, getTimeSeconds, style);
        members["3.index"] = members["0.index"];
    }
    members["anchor.xml"] =
        style.isCompressed ? compressGzip(createAnchorXml(sample, style)) : createAnchorXml(sample, style);
    return members;
}

std::string createCubex(const Files& members, const CubeStyle& style)
{
    std::string tar;
    for (const auto& [name, bytes] : members) {
        tar += createTarHeader(name, bytes.size(), style.hasWrongChecksums);
        tar += bytes;
        tar.append((512 - bytes.size() % 512) % 512, '\0');
    }
    tar.append(1024, '\0');
    return tar;
}

} // namespace toposcope::test
