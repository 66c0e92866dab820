#include "core/importers/cube/container.h"

#include "core/importers/common/resource_limiter.h"
#include "core/io/binary_reader.h"
#include "core/io/limits.h"
#include "core/io/read_error.h"

#include <QRegularExpression>

#include <charconv>

namespace toposcope::cube {
namespace {

constexpr std::uint64_t blockBytes = 512;

QString parseMemberName(std::string_view header)
{
    const std::string_view field = header.substr(0, 100);
    const std::string_view name = field.substr(0, field.find('\0'));
    return QString::fromLatin1(name.data(), std::ssize(name));
}

std::uint64_t parseMemberSize(std::string_view header)
{
    std::string_view field = header.substr(124, 12);
    if (field.front() == '\x80') // GNU tar's encoding of sizes of 8 GiB or more
        return decodeNumber<std::uint64_t>(field.data() + 4, std::endian::big);
    field.remove_prefix(std::min(field.find_first_not_of(' '), field.size()));
    std::uint64_t size = 0;
    if (std::from_chars(field.data(), field.data() + field.size(), size, 8).ec != std::errc())
        throw ReadError("this is not a Cube profile, or a tar header has an invalid size; copy it again");
    return size;
}

/// Returns the size in a pax header, which applies to a following member that is too large for its own
/// header.
std::optional<std::uint64_t> parsePaxSize(std::string_view records)
{
    constexpr std::string_view key = " size=";
    const std::size_t position = records.find(key);
    std::uint64_t size = 0;
    if (position == std::string_view::npos ||
        std::from_chars(records.data() + position + key.size(), records.data() + records.size(), size).ec !=
            std::errc())
        return {};
    return size;
}

} // namespace

bool Container::hasSignature(QByteArrayView head)
{
    const std::string_view header(head.data(), head.size());
    return header.size() >= blockBytes && header.substr(257, 5) == "ustar" &&
           isMemberName(parseMemberName(header));
}

bool Container::isMemberName(const QString& name)
{
    static const QRegularExpression memberPattern(
        R"(^(anchor\.xml|remapping\.spec|(ghost_)?\d+\.(data|index))$)");
    return name.contains(memberPattern);
}

Container::Container(RandomAccessFile file) : m_file(std::move(file))
{
    // CubeLib 4.4 may leave one empty block between members; more are the padding at the end.
    constexpr int maxEmptyBlockCount = 8;
    std::string buffer;
    std::optional<std::uint64_t> nextSize;
    qint64 entryCount = 0;
    int emptyBlockCount = 0;
    for (std::uint64_t position = 0;
         position + blockBytes <= m_file.size() && emptyBlockCount < maxEmptyBlockCount;) {
        const std::string header(m_file.read(position, blockBytes, buffer));
        position += blockBytes;
        emptyBlockCount = header.front() == '\0' ? emptyBlockCount + 1 : 0;
        if (emptyBlockCount > 0)
            continue;
        checkLimit(++entryCount, limits::maxArchiveEntryCount, "archive members");
        const Member member{position, nextSize ? *nextSize : parseMemberSize(header)};
        checkRange(position, member.size, 1, m_file.size());
        const bool isPax = header[156] == 'x';
        nextSize = isPax ? parsePaxSize(m_file.read(position, std::min(member.size, blockBytes), buffer))
                         : std::nullopt;
        if (!isPax)
            m_members.insert(parseMemberName(header).section('/', -1), member);
        position += (member.size + blockBytes - 1) / blockBytes * blockBytes;
    }
    // A metric without members is all zero, so a file truncated between two members would be misread.
    if (emptyBlockCount == 0)
        throw ReadError("the file is cut short: its end is missing; copy it again");
}

std::optional<Container::Member> Container::findMember(const QString& name) const
{
    const auto it = m_members.constFind(name);
    return it == m_members.constEnd() ? std::nullopt : std::optional(*it);
}

std::string_view Container::read(Member member, std::uint64_t offset, std::uint64_t count,
                                 std::string& buffer) const
{
    checkRange(offset, count, 1, member.size);
    return m_file.read(member.offset + offset, count, buffer);
}

} // namespace toposcope::cube
