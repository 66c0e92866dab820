#include "core/importers/cube/metric_rows.h"

#include "core/io/binary_reader.h"
#include "core/io/read_error.h"

#include <zlib.h>

namespace toposcope::cube {

struct MetricRows::ValueType {
    QStringView name;
    std::uint64_t bytes;
    double (*add)(const char* rawBytes, std::endian order, double weight, std::span<double> sums);
};

namespace {

constexpr std::string_view indexMagic = "CUBEX.INDEX";
constexpr std::string_view uncompressedMagic = "CUBEX.DATA";
constexpr std::string_view compressedMagic = "ZCUBEX.DATA";

template <typename Number, std::size_t stride, std::endian order>
double addValues(const char* rawBytes, double weight, std::span<double> sums)
{
    // With several totals, no addition has to wait for the one before it.
    std::array<double, 4> totals{};
    const auto addValue = [&](std::size_t i, double& total) {
        const auto value = static_cast<double>(decodeNumber<Number>(rawBytes + i * stride, order));
        sums[i] += weight * value;
        total += value;
    };
    std::size_t i = 0;
    for (; i + 4 <= sums.size(); i += 4) {
        addValue(i, totals[0]);
        addValue(i + 1, totals[1]);
        addValue(i + 2, totals[2]);
        addValue(i + 3, totals[3]);
    }
    for (; i < sums.size(); ++i)
        addValue(i, totals[0]);
    return totals[0] + totals[1] + totals[2] + totals[3];
}

template <typename Number, std::size_t stride = sizeof(Number), std::size_t offset = 0>
constexpr MetricRows::ValueType defineValueType(QStringView name)
{
    return {name, stride, [](const char* rawBytes, std::endian order, double weight, std::span<double> sums) {
                return order == std::endian::little
                           ? addValues<Number, stride, std::endian::little>(rawBytes + offset, weight, sums)
                           : addValues<Number, stride, std::endian::big>(rawBytes + offset, weight, sums);
            }};
}

const MetricRows::ValueType* findValueType(QStringView name)
{
    static constexpr std::array types = {
        defineValueType<double>(u"DOUBLE"),
        defineValueType<double>(u"FLOAT"),
        defineValueType<double>(u"MAXDOUBLE"),
        defineValueType<std::int64_t>(u"INTEGER"),
        defineValueType<std::int64_t>(u"INT64"),
        defineValueType<std::int64_t>(u"UINT64"), // no count needs the top bit, and this converts faster
        defineValueType<std::int32_t>(u"INT32"),
        defineValueType<std::uint32_t>(u"UINT32"),
        defineValueType<std::int16_t>(u"INT16"),
        defineValueType<std::uint16_t>(u"UINT16"),
        defineValueType<std::int8_t>(u"INT8"),
        defineValueType<std::uint8_t>(u"UINT8"),
        defineValueType<double, 36, 20>(u"TAU_ATOMIC"), // count, minimum, maximum, sum, sum of squares
    };
    const auto it = std::ranges::find_if(types, [&](const auto& type) { return type.name == name; });
    return it == types.end() ? nullptr : &*it;
}

/// Returns the order in which an inclusive metric numbers the call paths: each root, followed by its
/// expansion, which is all children of a path and then the expansion of each. Siblings are therefore
/// consecutive, and their groups follow the depth-first order of their parents.
std::vector<Index> computeInclusiveOrder(const std::vector<CallPath>& paths)
{
    std::vector<Index> order = IndexRange{0, static_cast<Index>(paths.size())}.toVector();
    std::ranges::stable_sort(order, {}, [&](Index path) { return std::min(path, paths[path].parent); });
    return order;
}

} // namespace

bool MetricRows::isSummable(const MetricDefinition& metric)
{
    return findValueType(metric.valueType) != nullptr && metric.valueType != u"MAXDOUBLE";
}

MetricRows::MetricRows(const Container& container, const Anchor& anchor, const MetricDefinition& metric)
    : m_container(container), m_type(findValueType(metric.valueType)), m_isInclusive(metric.isInclusive),
      m_pathCount(static_cast<Index>(anchor.callPaths.size()))
{
    if (!m_type)
        throw ReadError("the metric " + metric.name + " is stored as " +
                        quoteExcerpt(metric.valueType.toStdString()) + ", which is not read");
    const auto index = container.findMember(metric.id + ".index");
    const auto data = container.findMember(metric.id + ".data");
    if (!index && !data)
        return;
    if (!index || !data)
        throwCorruptFile("the index or the data of the metric " + metric.name + " is missing");
    m_data = *data;
    m_rowBytes = m_type->bytes * anchor.locationCount;
    constexpr std::uint64_t headerBytes = 22;
    std::string buffer;
    readIndex(
        container.read(*index, 0, std::min(index->size, headerBytes + 4 * anchor.callPaths.size()), buffer),
        anchor);
    if (!m_paths.empty())
        locateRows();
}

void MetricRows::readIndex(std::string_view bytes, const Anchor& anchor)
{
    if (!bytes.starts_with(indexMagic))
        throwCorruptFile("a metric index does not start with CUBEX.INDEX");
    const bool isLittleEndian = ByteReader(bytes).readAt<std::uint32_t>(indexMagic.size()) == 1;
    m_order = isLittleEndian ? std::endian::little : std::endian::big;
    ByteReader index(bytes.substr(indexMagic.size()), m_order);
    if (index.readNext<std::uint32_t>() != 1)
        throwCorruptFile("a metric index has an invalid byte order mark");
    if (index.readNext<std::uint16_t>() != 0)
        throw ReadError("the profile's index has a newer version than this program reads");

    std::vector<Index> order =
        m_isInclusive ? computeInclusiveOrder(anchor.callPaths) : IndexRange{0, m_pathCount}.toVector();
    constexpr std::uint8_t sparse = 1;
    constexpr std::uint8_t dense = 3;
    const auto kind = index.readNext<std::uint8_t>();
    if (kind == dense) {
        m_paths = std::move(order);
        return;
    }
    if (kind != sparse)
        throwCorruptFile(QString("a metric index has the unknown kind %1").arg(kind));
    m_paths.resize(index.readCount(4));
    for (Index& path : m_paths) {
        const auto position = index.readNext<std::uint32_t>();
        path = position < m_pathCount ? std::exchange(order[position], noIndex) : noIndex;
        if (path == noIndex)
            throwCorruptFile(
                QString("a metric index has the invalid or repeated call path %1").arg(position));
    }
}

void MetricRows::locateRows()
{
    std::string buffer;
    const std::string_view magic = m_container.read(m_data, 0, compressedMagic.size(), buffer);
    if (magic.starts_with(uncompressedMagic))
        return checkRange(uncompressedMagic.size(), size(), m_rowBytes, m_data.size);
    if (magic != compressedMagic)
        throwCorruptFile("a metric's data does not start with CUBEX.DATA");
    m_isCompressed = true;

    constexpr std::uint64_t entryBytes = 24;
    constexpr std::uint64_t tableStart = compressedMagic.size() + 8;
    constexpr std::uint64_t maxZlibRatio = 1032;
    const auto count = ByteReader(m_container.read(m_data, compressedMagic.size(), 8, buffer), m_order)
                           .readAt<std::uint64_t>(0);
    checkRange(tableStart, count, entryBytes, m_data.size);
    const ByteReader table(m_container.read(m_data, tableStart, count * entryBytes, buffer), m_order);
    const std::uint64_t rowsStart = tableStart + table.size();
    std::uint64_t compressedBytes = 0;
    for (std::uint64_t position = 0; position < table.size() && m_compressedRows.size() < size();
         position += entryBytes) {
        const Container::Member row{table.readAt<std::uint64_t>(position + 8),
                                    table.readAt<std::uint64_t>(position + 16)};
        if (row.size == 0)
            continue;
        checkRange(row.offset, row.size, 1, m_data.size - rowsStart);
        compressedBytes += row.size;
        if (row.size < m_rowBytes / maxZlibRatio || compressedBytes > m_data.size)
            throwCorruptFile("a compressed row has an impossible size");
        m_compressedRows.push_back({rowsStart + row.offset, row.size});
    }
    if (m_compressedRows.size() < size())
        throwCorruptFile("a metric has fewer rows than its index lists");
}

std::string_view MetricRows::decompressRow(Index row, Buffers& buffers) const
{
    const std::string_view compressed =
        m_container.read(m_data, m_compressedRows[row].offset, m_compressedRows[row].size, buffers.rawBytes);
    buffers.decompressed.resize(m_rowBytes);
    uLongf bytes = m_rowBytes;
    if (uncompress(reinterpret_cast<Bytef*>(buffers.decompressed.data()), &bytes,
                   reinterpret_cast<const Bytef*>(compressed.data()), compressed.size()) != Z_OK ||
        bytes != m_rowBytes)
        throwCorruptFile("a compressed row cannot be decompressed");
    return buffers.decompressed;
}

/// Returns a part of the uncompressed `row`.
std::string_view MetricRows::readColumns(Index row, std::size_t firstColumn, std::size_t columnCount,
                                         std::string& buffer) const
{
    const std::uint64_t offset = uncompressedMagic.size() + row * m_rowBytes + firstColumn * m_type->bytes;
    return m_container.read(m_data, offset, columnCount * m_type->bytes, buffer);
}

void MetricRows::setZeroCheck(std::unique_ptr<const MetricRows> activityRows, double maxSumAtZeros)
{
    if (activityRows->m_isCompressed)
        return; // then these rows are compressed too, and have checksums
    m_activityRowByPath.assign(m_pathCount, noIndex);
    for (Index row = 0; row < activityRows->size(); ++row)
        m_activityRowByPath[activityRows->getCallPath(row)] = row;
    m_activityRows = std::move(activityRows);
    m_maxSumAtZeros = maxSumAtZeros;
}

/// `rawBytes` are the values of `row` from `firstColumn` on. The activity row is read only if these contain a
/// run of zeros that a lost disk sector would leave.
void MetricRows::checkZeros(Index row, std::size_t firstColumn, std::string_view rawBytes) const
{
    constexpr std::size_t sectorBytes = 512;
    const Index activityRow = m_activityRows ? m_activityRowByPath[m_paths[row]] : noIndex;
    // A sector that spans two rows zeroes at least half of its size in one of them.
    const std::size_t zeroCount = std::min(sectorBytes / 2, rawBytes.size());
    if (activityRow == noIndex ||
        std::search_n(rawBytes.begin(), rawBytes.end(), zeroCount, '\0') == rawBytes.end())
        return;
    std::vector<double> values(rawBytes.size() / m_type->bytes);
    m_type->add(rawBytes.data(), m_order, 1, values);
    std::vector<double> activities(values.size());
    std::string buffer;
    const std::string_view activityBytes =
        m_activityRows->readColumns(activityRow, firstColumn, values.size(), buffer);
    m_activityRows->m_type->add(activityBytes.data(), m_activityRows->m_order, 1, activities);
    double sumAtZeros = 0;
    for (const auto& [value, activity] : std::views::zip(values, activities))
        sumAtZeros += value == 0 ? activity : 0;
    if (sumAtZeros > m_maxSumAtZeros)
        throwCorruptFile(
            QString("call path %1 has a time of exactly 0 s on threads that visited it").arg(m_paths[row]));
}

double MetricRows::accumulateRow(Index row, double weight, std::span<double> sums, Buffers& buffers) const
{
    if (m_isCompressed)
        return m_type->add(decompressRow(row, buffers).data(), m_order, weight, sums);

    // A chunk of this length stays in the CPU cache between the read and the sum.
    constexpr std::size_t chunkLength = 8192;
    double total = 0;
    for (std::size_t first = 0; first < sums.size(); first += chunkLength) {
        const std::span<double> chunk = sums.subspan(first, std::min(chunkLength, sums.size() - first));
        const std::string_view rawBytes = readColumns(row, first, chunk.size(), buffers.rawBytes);
        checkZeros(row, first, rawBytes);
        total += m_type->add(rawBytes.data(), m_order, weight, chunk);
    }
    return total;
}

} // namespace toposcope::cube
