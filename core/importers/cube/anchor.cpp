#include "core/importers/cube/anchor.h"

#include "core/importers/common/resource_limiter.h"
#include "core/io/file_system.h"
#include "core/io/profile_limits.h"
#include "core/io/read_error.h"
#include "core/io/xml_reader.h"
#include "core/util/format.h"

#include <QBuffer>
#include <QRegularExpression>

#include <algorithm>

namespace toposcope::cube {
namespace {

void readMetricField(XmlReader& xml, MetricDefinition& metric)
{
    QString* field = xml.hasName(u"uniq_name")   ? &metric.name
                     : xml.hasName(u"disp_name") ? &metric.label
                     : xml.hasName(u"dtype")     ? &metric.valueType
                     : xml.hasName(u"uom")       ? &metric.unit
                                                 : nullptr;
    if (field)
        *field = escapeUnprintable(xml.readText());
    else
        xml.skipElement();
}

void readMetrics(XmlReader& xml, std::vector<MetricDefinition>& metrics)
{
    std::vector<std::size_t> openMetrics;
    while (true) {
        if (!xml.enterNextChild()) {
            if (openMetrics.empty())
                return;
            openMetrics.pop_back();
        } else if (xml.hasName(u"metric")) {
            checkLimit(std::ssize(metrics) + 1, limits::maxFrameCount, "metrics");
            MetricDefinition& metric = metrics.emplace_back();
            metric.id = xml.getAttribute("id");
            metric.isInclusive = xml.getAttribute("type") == u"INCLUSIVE";
            metric.isSubmetric = !openMetrics.empty() || xml.getAttribute("viztype") == u"GHOST";
            openMetrics.push_back(metrics.size() - 1);
        } else if (openMetrics.empty()) {
            xml.skipElement();
        } else {
            readMetricField(xml, metrics[openMetrics.back()]);
        }
    }
}

Region readRegion(XmlReader& xml)
{
    Region region;
    const QString file = xml.getAttribute("mod");
    const int firstLine = std::max(0, xml.getAttribute("begin").toInt());
    // The attribute may hold a label, such as "MPI", instead of a file.
    if (firstLine > 0 || file.contains('.'))
        region.source = {escapeUnprintable(getFileName(file)), firstLine,
                         std::max(0, xml.getAttribute("end").toInt())};
    QString description;
    while (xml.enterNextChild()) {
        QString* field = xml.hasName(u"name")       ? &region.name
                         : xml.hasName(u"paradigm") ? &region.paradigm
                         : xml.hasName(u"role")     ? &region.role
                         : xml.hasName(u"descr")    ? &description
                                                    : nullptr;
        if (field)
            *field = escapeUnprintable(xml.readText());
        else
            xml.skipElement();
    }
    // Before Score-P 1.4 the description named the paradigm.
    if (region.paradigm.isEmpty() || region.paradigm == u"unknown")
        region.paradigm = description.toLower();
    return region;
}

void readProgram(XmlReader& xml, Anchor& anchor)
{
    QHash<QString, Index> regionById;
    Index currentPath = noIndex;
    while (true) {
        if (!xml.enterNextChild()) {
            if (currentPath == noIndex)
                return;
            currentPath = anchor.callPaths[currentPath].parent;
        } else if (xml.hasName(u"region")) {
            checkLimit(std::ssize(anchor.regions) + 1, limits::maxFrameCount, "regions");
            regionById.insert(xml.getAttribute("id"), static_cast<Index>(anchor.regions.size()));
            anchor.regions.push_back(readRegion(xml));
        } else if (xml.hasName(u"cnode")) {
            checkLimit(std::ssize(anchor.callPaths) + 1, limits::maxFrameCount, "call paths");
            const Index region = regionById.value(xml.getAttribute("calleeId"), noIndex);
            if (region == noIndex)
                xml.throwSyntaxError("a call path names a region that is not defined");
            anchor.callPaths.push_back({region, currentPath});
            currentPath = static_cast<Index>(anchor.callPaths.size() - 1);
        } else {
            xml.skipElement();
        }
    }
}

/// A machine, switch, rack or node.
struct SystemTreeNode {
    QString name;
    QString kind;
    Index node = noIndex;
};

/// The attributes common to a process and a thread.
struct LocationAttributes {
    QString name;
    QString type;
    int rank = 0;

    void readField(XmlReader& xml)
    {
        if (xml.hasName(u"name"))
            name = xml.readText();
        else if (xml.hasName(u"type"))
            type = xml.readText().toLower();
        else if (xml.hasName(u"rank"))
            rank = xml.readText().toInt();
        else
            xml.skipElement();
    }
};

class SystemTreeReader {
public:
    SystemTreeReader(XmlReader& xml, Anchor& anchor) : m_xml(xml), m_anchor(anchor) {}

    void read()
    {
        while (true) {
            if (m_xml.enterNextChild())
                readChild();
            else if (m_openNodes.empty())
                break;
            else
                m_openNodes.pop_back();
        }
        std::ranges::sort(m_locations);
        if (m_locations != IndexRange{0, m_anchor.locationCount}.toVector())
            m_xml.throwSyntaxError("the locations are not numbered from 0 without a gap");
    }

private:
    /// Cube 4.0 and 4.1 had fixed levels: machine, node, process and thread.
    void readChild()
    {
        constexpr std::size_t maxLevelCount = 64;
        if (m_xml.hasName(u"systemtreenode") || m_xml.hasName(u"machine") || m_xml.hasName(u"node")) {
            if (m_openNodes.size() == maxLevelCount)
                m_xml.throwSyntaxError("the system has more levels than the limit of 64");
            m_openNodes.push_back({{}, m_xml.hasName(u"node") ? "node" : ""});
        } else if (!m_openNodes.empty() && m_xml.hasName(u"name")) {
            m_openNodes.back().name = escapeUnprintable(m_xml.readText());
        } else if (!m_openNodes.empty() && m_xml.hasName(u"class")) {
            m_openNodes.back().kind = m_xml.readText();
        } else if (!m_openNodes.empty() && (m_xml.hasName(u"locationgroup") || m_xml.hasName(u"process"))) {
            readProcess();
        } else {
            m_xml.skipElement();
        }
    }

    void readProcess()
    {
        const std::size_t firstThread = m_anchor.threads.size();
        const std::size_t firstOtherLocation = m_anchor.otherLocations.size();
        LocationAttributes process;
        while (m_xml.enterNextChild()) {
            if (m_xml.hasName(u"location") || m_xml.hasName(u"thread"))
                readLocation();
            else
                process.readField(m_xml);
        }
        // Since Score-P 8.0, the rank element is a sequence number that also counts GPU contexts.
        static const QRegularExpression rankInName(R"(^(?:MPI Rank|SHMEM PE) (\d{1,9})$)");
        if (const QRegularExpressionMatch match = rankInName.match(process.name); match.hasMatch())
            process.rank = match.captured(1).toInt();

        const std::span threads = std::span(m_anchor.threads).subspan(firstThread);
        m_anchor.hasRanks |= !threads.empty() && (process.rank > 0 || process.name.contains(u"Rank"));
        const bool usesOpenMp =
            std::ranges::any_of(threads, [](const CpuThread& thread) { return thread.ompRank > 0; });
        for (auto& [processNumber, threadNumber] :
             std::span(m_anchor.otherLocations).subspan(firstOtherLocation))
            processNumber = process.rank;
        for (CpuThread& thread : threads) {
            thread.node = getOrCreateNode();
            thread.process = process.rank;
            thread.ompRank = usesOpenMp && thread.thread == 0 ? 0 : thread.ompRank;
        }
    }

    void readLocation()
    {
        checkLimit(++m_anchor.locationCount, limits::maxThreadCount, "threads");
        m_locations.push_back(m_xml.getAttribute("Id").toUInt());
        LocationAttributes location;
        while (m_xml.enterNextChild())
            location.readField(m_xml);
        if (!location.type.isEmpty() && !location.type.endsWith(u"thread")) {
            m_anchor.otherLocations.emplace_back(0, location.rank);
            m_anchor.gpuStreamCount += location.type != u"metric";
            return;
        }
        m_anchor.hasAggregatedThreads |= location.name.startsWith(u"aggregat", Qt::CaseInsensitive) ||
                                         location.name.startsWith(u"cluster", Qt::CaseInsensitive);
        constexpr QStringView openMpPrefix = u"OMP thread ";
        const int ompRank =
            location.name.startsWith(openMpPrefix) ? location.name.mid(openMpPrefix.size()).toInt() : 0;
        m_anchor.threads.push_back({0, 0, location.rank, ompRank > 0 ? ompRank : noRank, m_locations.back()});
    }

    Index getOrCreateNode()
    {
        const auto isNode = [](const SystemTreeNode& level) { return level.kind == u"node"; };
        const auto it = std::ranges::find_if(m_openNodes, isNode);
        SystemTreeNode& node = it == m_openNodes.end() ? m_openNodes.back() : *it;
        if (node.node == noIndex) {
            node.node = static_cast<Index>(m_anchor.nodeNames.size());
            m_anchor.nodeNames << (isNode(node) ? getHostName(node) : formatPositionName());
        }
        return node.node;
    }

    static QString getHostName(const SystemTreeNode& node)
    {
        return node.name.startsWith(u"node ") ? node.name.mid(5) : node.name;
    }

    /// A Blue Gene has many nodes named "nodecard 2", so the name includes the enclosing levels.
    QString formatPositionName() const
    {
        QStringList levels;
        for (const SystemTreeNode& level : std::span(m_openNodes).subspan(m_openNodes.size() > 1 ? 1 : 0))
            levels << QString(level.name).remove(' ');
        return levels.join('-');
    }

    XmlReader& m_xml;
    Anchor& m_anchor;
    std::vector<SystemTreeNode> m_openNodes;
    std::vector<Index> m_locations;
};

Anchor readDocument(QIODevice& file, Progress& progress)
{
    XmlReader xml([&] { return file.read(XmlReader::chunkBytes); }, limits::maxInMemoryBytes, progress,
                  "anchor.xml");
    if (!xml.enterNextChild() || !xml.hasName(u"cube"))
        xml.throwSyntaxError("it does not describe a Cube profile");
    if (const QString version = xml.getAttribute("version"); !version.startsWith('4'))
        throw ReadError("this is version " + quoteExcerpt(version.toStdString()) +
                        " of the Cube format, and only version 4 is read; save it as that with Cube's tools");
    Anchor anchor;
    while (xml.enterNextChild()) {
        if (xml.hasName(u"attr") && xml.getAttribute("key") == u"Creator")
            anchor.creator = escapeUnprintable(xml.getAttribute("value"));
        if (xml.hasName(u"metrics"))
            readMetrics(xml, anchor.metrics);
        else if (xml.hasName(u"program"))
            readProgram(xml, anchor);
        else if (xml.hasName(u"system") && anchor.locationCount == 0)
            SystemTreeReader(xml, anchor).read();
        else
            xml.skipElement();
    }
    return anchor;
}

} // namespace

const MetricDefinition* Anchor::findMetric(QStringView name) const
{
    const auto it =
        std::ranges::find_if(metrics, [&](const MetricDefinition& metric) { return metric.name == name; });
    return it == metrics.end() ? nullptr : &*it;
}

Anchor readAnchor(const Container& container, Progress& progress)
{
    const std::optional<Container::Member> member = container.findMember("anchor.xml");
    if (!member)
        throw ReadError("the profile is incomplete: it has no anchor.xml, which Score-P writes last; "
                        "check that the run ended normally");

    std::string buffer;
    const std::string_view text = container.read(*member, 0, member->size, buffer);
    QByteArray bytes = QByteArray::fromRawData(text.data(), std::ssize(text));
    QBuffer file(&bytes);
    file.open(QIODevice::ReadOnly);
    Anchor anchor;
    readDecompressed(file, progress,
                     [&](QIODevice& decompressed) { anchor = readDocument(decompressed, progress); });
    return anchor;
}

} // namespace toposcope::cube
