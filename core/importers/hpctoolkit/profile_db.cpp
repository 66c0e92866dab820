#include "core/importers/hpctoolkit/profile_db.h"

#include "core/importers/common/cost_rows.h"
#include "core/importers/common/resource_limiter.h"
#include "core/importers/hpctoolkit/meta_db.h"
#include "core/io/read_error.h"
#include "core/util/format.h"

namespace toposcope::hpctoolkit {
namespace {

constexpr std::uint64_t indexEntryBytes = 12;
constexpr std::uint64_t valueBytes = 10;

int narrowToInt(std::uint64_t number)
{
    if (number > std::numeric_limits<int>::max())
        throwCorruptFile(QString("invalid rank or thread number %1").arg(number));
    return static_cast<int>(number);
}

} // namespace

ProfileDb::ProfileDb(const RandomAccessFile& file, const QStringList& identityKinds) : m_file(file)
{
    checkHeaderAndFooter(file, "prof");
    std::string buffer;
    const auto sectionStart = ByteReader(file.read(24, 8, buffer)).readAt<std::uint64_t>(0);
    const ByteReader section(file.read(sectionStart, 13, buffer));
    const auto first = section.readAt<std::uint64_t>(0);
    const auto count = section.readAt<std::uint32_t>(8);
    const std::uint64_t stride = section.readAt<std::uint8_t>(12);
    if (stride < 44)
        throwPrereleaseLayout();
    checkLimit(count, limits::maxThreadCount, "threads");
    const ByteReader records(file.read(first, count * stride, buffer));
    std::uint64_t blockBytes = 0;
    for (std::uint64_t position = 0; position < records.size(); position += stride) {
        const auto identityStart = records.readAt<std::uint64_t>(position + 32);
        if (identityStart == 0 && position > 0)
            throwCorruptFile(QString("profile %1 has no identifier").arg(position / stride));
        const bool isSummary = identityStart == 0 || (records.readAt<std::uint32_t>(position + 40) & 1) != 0;
        const std::optional<ThreadIdentity> identity =
            isSummary ? std::nullopt : readIdentity(identityStart, identityKinds);
        m_gpuStreamCount += !isSummary && !identity;
        if (!identity)
            continue;
        const ValueBlock block{
            records.readAt<std::uint64_t>(position), records.readAt<std::uint64_t>(position + 8),
            records.readAt<std::uint32_t>(position + 16), records.readAt<std::uint64_t>(position + 24)};
        checkRange(block.values, block.valueCount, valueBytes, file.size());
        checkRange(block.index, block.contextCount, indexEntryBytes, file.size());
        blockBytes += block.valueCount * valueBytes + block.contextCount * indexEntryBytes;
        if (blockBytes > file.size())
            throwCorruptFile("the values of its threads overlap");
        m_identities.push_back(*identity);
        m_blocks.push_back(block);
    }
}

/// Returns nullopt for a GPU stream.
std::optional<ThreadIdentity> ProfileDb::readIdentity(std::uint64_t position, const QStringList& kinds)
{
    constexpr std::uint64_t tupleEntryBytes = 16;
    const auto count = ByteReader(m_file.read(position, 8, m_indexBuffer)).readAt<std::uint16_t>(0);
    if (count == 0 || count > 64)
        throwCorruptFile(QString("a thread's identifier has %1 parts: expected 1 to 64").arg(count));
    const ByteReader tupleEntries(m_file.read(position + 8, count * tupleEntryBytes, m_indexBuffer));
    ThreadIdentity identity;
    for (std::uint64_t entryOffset = 0; entryOffset < tupleEntries.size(); entryOffset += tupleEntryBytes) {
        const auto kindIndex = tupleEntries.readAt<std::uint8_t>(entryOffset);
        const QString kind = kinds.value(kindIndex);
        if (kind.isEmpty() || kind == u"SUMMARY")
            throwCorruptFile(
                QString("a thread's identifier has a part of the invalid kind %1").arg(kindIndex));
        const auto logical = tupleEntries.readAt<std::uint32_t>(entryOffset + 4);
        const auto physical = tupleEntries.readAt<std::uint64_t>(entryOffset + 8);
        const std::uint64_t id =
            (tupleEntries.readAt<std::uint16_t>(entryOffset + 2) & 1) != 0 ? physical : logical;
        if (kind.startsWith(u"GPU"))
            return {};
        if (kind == u"NODE") {
            identity.host = id;
            identity.hostNumber = logical;
        } else if (kind == u"RANK") {
            identity.rank = narrowToInt(id);
        } else if (kind == u"THREAD") {
            identity.thread = narrowToInt(id);
        } else if (kind == u"CORE" && physical <= std::numeric_limits<std::uint16_t>::max()) {
            identity.cpu = static_cast<int>(physical);
        }
    }
    return identity;
}

/// The layout is sparse: contexts and, within each, value IDs ascend strictly, and no zero is stored.
std::span<const ProfileDb::Value> ProfileDb::readThreadValues(std::size_t thread)
{
    const ValueBlock& block = m_blocks[thread];
    const ByteReader index(m_file.read(block.index, block.contextCount * indexEntryBytes, m_indexBuffer));
    const char* values = m_file.read(block.values, block.valueCount * valueBytes, m_valueBuffer).data();
    m_values.resize(block.valueCount);
    std::uint64_t valueIndex = 0;
    for (std::uint64_t position = 0; position < index.size(); position += indexEntryBytes) {
        const auto contextId = index.readAt<std::uint32_t>(position);
        const std::uint64_t nextPosition = position + indexEntryBytes;
        const bool isLast = nextPosition == index.size();
        const std::uint64_t endIndex =
            isLast ? block.valueCount : index.readAt<std::uint64_t>(nextPosition + 4);
        if (index.readAt<std::uint64_t>(position + 4) != valueIndex || endIndex < valueIndex ||
            endIndex > block.valueCount ||
            (!isLast && index.readAt<std::uint32_t>(nextPosition) <= contextId))
            throwCorruptFile(
                QString("the context index of profile %1 is not in ascending order").arg(thread));
        for (int previousValueId = -1; valueIndex < endIndex; ++valueIndex) {
            const char* bytes = values + valueIndex * valueBytes;
            const Value value{contextId, decodeNumber<std::uint16_t>(bytes, std::endian::little),
                              decodeNumber<double>(bytes + 2, std::endian::little)};
            if (value.valueId <= std::exchange(previousValueId, value.valueId) ||
                validateProfileValue(value.value) == 0)
                throwCorruptFile(QString("profile %1 has a zero or repeated value for context %2")
                                     .arg(thread)
                                     .arg(contextId));
            m_values[valueIndex] = value;
        }
    }
    if (valueIndex != block.valueCount)
        throwCorruptFile(QString("profile %1 has values but no context index").arg(thread));
    return m_values;
}

} // namespace toposcope::hpctoolkit
